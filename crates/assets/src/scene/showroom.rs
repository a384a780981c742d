//! The first screen: a clay teapot and two cups, on a glossy tray.
//!
//! A fault shows where one code covers many pixels, so the teapot's side and the tray are nearly flat.
//! Both straddle z = 0, so that each side of a compare, and each half of the fold, has some of both.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3, dvec3, vec3};

use super::{
    Material, Mesh, Room, Scene, Staging, Stretch,
    shapes::{self, spline},
};

pub const NAME: &str = "showroom";

/// How far back on the tray the teapot stands.
const TEAPOT_X: f64 = 0.62;

pub fn scene() -> Scene {
    let cups = [-1.5, 1.5].map(|z| dvec3(-0.2, -0.04, z));
    let parts = [
        ("clay", vec3(0.8, 0.52, 0.34), 1.0, teapot()),
        ("porcelain", Vec3::splat(0.8), 0.05, cups.map(cup).into()),
        ("tea", vec3(0.12, 0.03, 0.004), 0.0, cups.map(tea).into()),
        ("lacquer", vec3(0.004, 0.07, 0.24), 0.0, vec![tray()]),
    ];
    let (mut mesh, mut materials) = (Mesh::default(), Vec::new());
    for (name, color, roughness, shapes) in parts {
        shapes.into_iter().for_each(|shape| mesh.append(shape, materials.len()));
        materials.push(Material { roughness, ..Material::plain(name, color) });
    }
    let mut staging =
        Staging::new(dvec3(-6.4, 3.9, -0.5), dvec3(0.0, 0.62, 0.0), dvec3(-0.26, 0.42, -0.87));
    staging.camera.fov_deg = 25.5;
    let stretch = Stretch { factor: 15.0, pivot: 0.228 };
    Scene::of_one(mesh, materials, Staging { stretch, room: Some(Room::Studio), ..staging })
}

#[rustfmt::skip]
fn teapot() -> Vec<Mesh> {
    const BODY: &[[f64; 2]] = &[
        [0.0, -0.36], [0.45, -0.36], [0.76, -0.36], [0.88, -0.36], [0.98, -0.31], [1.04, 0.0],
        [0.98, 0.31], [0.88, 0.36], [0.76, 0.36], [0.45, 0.36], [0.0, 0.36],
    ];
    const LID: &[[f64; 2]] = &[
        [0.42, 1.39], [0.42, 1.53], [0.47, 1.55], [0.47, 1.6], [0.4, 1.61], [0.25, 1.68], [0.06, 1.7],
        [0.04, 1.74], [0.13, 1.79], [0.11, 1.88], [0.0, 1.88],
    ];
    const FOOT: &[[f64; 2]] = &[[0.62, -0.02], [0.62, 0.03], [0.55, 0.06], [0.55, 0.18]];
    const SPOUT: &[[f64; 3]] = &[
        [-1.0, 0.55, 0.24], [-1.45, 0.53, 0.21], [-1.63, 0.82, 0.14], [-1.67, 1.15, 0.1],
        [-1.85, 1.36, 0.085], [-2.0, 1.4, 0.08], [-2.004, 1.401, 0.08], [-2.008, 1.402, 0.08],
        [-2.012, 1.403, 0.001],
    ];
    const HANDLE: &[[f64; 3]] = &[
        [1.0, 1.12, 0.1], [1.45, 1.33, 0.08], [1.9, 1.2, 0.08], [1.9, 0.7, 0.075], [1.45, 0.42, 0.07],
        [1.05, 0.4, 0.09],
    ];
    // It is a flask, turned about X. Its side looks along -X, so the fold's seam at y = 0 runs across it.
    let flask = |at: DVec3| {
        let depth = at.y * (1.0 - 0.045 * at.x * at.x - 0.2 * at.z * at.z);
        dvec3(TEAPOT_X - depth + 0.006 * at.x, 0.79 + 0.77 * at.x, 1.33 * at.z)
    };
    let oval = |depth: f64| move |at: DVec3| at.with_x(TEAPOT_X + depth * at.x);
    vec![
        lathe([64, 40], BODY, 2.7, &flask),
        lathe([32, 24], LID, 2.0, &oval(0.62)),
        lathe([32, 6], FOOT, 2.0, &oval(0.48)),
        tube(SPOUT),
        tube(HANDLE),
    ]
}

#[rustfmt::skip]
fn cup(foot: DVec3) -> Mesh {
    const PROFILE: &[[f64; 2]] = &[
        [0.13, 0.0], [0.15, 0.03], [0.13, 0.05], [0.26, 0.12], [0.31, 0.3], [0.33, 0.4], [0.305, 0.41],
        [0.285, 0.3], [0.25, 0.2],
    ];
    lathe([28, 16], PROFILE, 2.0, &|at| foot + at)
}

fn tea(foot: DVec3) -> Mesh {
    lathe([28, 1], &[[0.295, 0.3], [0.0, 0.3]], 2.0, &|at| foot + at)
}

#[rustfmt::skip]
fn tray() -> Mesh {
    const PROFILE: &[[f64; 2]] = &[
        [0.0, -0.14], [0.5, -0.14], [0.95, -0.14], [1.02, -0.02], [1.04, 0.09], [0.985, 0.11], [0.965, 0.0],
        [0.92, 0.0], [0.8, 0.0], [0.6, 0.0], [0.4, 0.0], [0.2, 0.0], [0.0, 0.0],
    ];
    // Within its rim it is a little domed and wavy, which sweeps its reflection across the strip lights.
    lathe([72, 48], PROFILE, 4.0, &|DVec3 { x, y, z }| {
        let swell = 0.011 * (5.0 * z + 1.5 * x).cos() - 0.085 * (x - 0.35).powi(2) - 0.02 * z * z;
        let within = (1.0 - x.powi(4) - z.powi(4)).max(0.0);
        dvec3(1.3 * x - 0.15, y + within * swell, 1.95 * z)
    })
}

/// A profile of radii and heights, turned about Y. At a radius of 1 its outline is |x|^power + |z|^power = 1.
fn lathe(grid: [u32; 2], profile: &[[f64; 2]], power: f64, place: &dyn Fn(DVec3) -> DVec3) -> Mesh {
    shapes::surface(grid, &|uv| {
        let ([radius, height], (sin, cos)) = (spline(profile, uv.y), (TAU * uv.x).sin_cos());
        // Rings ease from that outline to circles, so the middle has no crease.
        let outline = (sin.abs().powf(power) + cos.abs().powf(power)).powf(-1.0 / power);
        let radius = radius * (1.0 + (outline - 1.0) * radius.min(1.0).powi(4));
        place(dvec3(radius * sin, height, radius * cos))
    })
}

/// Along a path in the teapot's own plane. Each point is z, y and a radius.
fn tube(path: &[[f64; 3]]) -> Mesh {
    shapes::surface([16, 40], &|uv| {
        let [[z, y, radius], ahead] = [0.0, 1e-4].map(|step| spline(path, uv.y + step));
        let along = dvec3(0.0, ahead[1] - y, ahead[0] - z).normalize();
        let (sin, cos) = (TAU * uv.x).sin_cos();
        dvec3(TEAPOT_X, y, z) + radius * (sin * DVec3::X + cos * DVec3::X.cross(along))
    })
}
