//! The built-in scenes. Each but the card opens from the side, so that normals on both sides of z = 0 show.
//! From -X, those with z < 0 are on the left, which is the side that a compare gives the main mode.

use std::f64::consts::FRAC_PI_2;

use anyhow::Result;
use glam::{DMat4, DVec2, DVec3, Vec3, dvec2, dvec3, vec3};
use include_dir::{Dir, include_dir};

use crate::{
    import,
    inspect::card,
    registry::table,
    scene::{
        Instance, Material, Mesh, Scene, Staging, Stretch, decals, fold, hall, shapes, showroom,
    },
};

pub struct BuiltIn {
    pub name: &'static str,
    pub summary: &'static str,
    build: fn() -> Result<Scene>,
}

static SCENES: &[BuiltIn] = &[
    BuiltIn {
        name: "banding",
        summary: "A gentle swell under a contrast stretch, where 8-bit normals show as bands.",
        build: banding,
    },
    BuiltIn {
        name: "sphere",
        summary: "A unit sphere at the origin: every normal once.",
        build: sphere,
    },
    BuiltIn {
        name: "axes",
        summary: "A bevelled cube, whose normals lie exactly on the axes and on the fold's seams.",
        build: axes,
    },
    BuiltIn {
        name: "armor",
        summary: "Normal-mapped plates with mirrored UVs, mirrored and stretched instances, and a two-sided banner.",
        build: armor,
    },
    BuiltIn {
        name: decals::NAME,
        summary: "A room with the same decal on every wall, where blended codes break on some walls.",
        build: || Ok(decals::scene()),
    },
    BuiltIn {
        name: fold::NAME,
        summary: "The sphere becomes an octahedron, and opens into the square.",
        build: || Ok(fold::scene(&fold::Figure::default())),
    },
    BuiltIn {
        name: card::NAME,
        summary: "The test card. Its balls look alike until a fault breaks some of them.",
        build: test_card,
    },
    BuiltIn {
        name: showroom::NAME,
        summary: "A clay teapot that shows bands, on a glossy tray with jagged reflections, in studio light.",
        build: || Ok(showroom::scene()),
    },
    BuiltIn {
        name: hall::NAME,
        summary: "The whole deferred frame: a vaulted hall with a polished floor, brass, the sun, and hundreds of lamps.",
        build: || Ok(hall::scene()),
    },
];

table!(BuiltIn, "scene", SCENES);

impl BuiltIn {
    pub fn build(&self) -> Result<Scene> {
        Ok(Scene { name: self.name.into(), ..(self.build)()? })
    }
}

/// Bands need a surface that turns by about one code in a dozen pixels, and a light that grazes it,
/// where brightness changes fastest. The ball is dark so that the stretch does not burn it out.
fn banding() -> Result<Scene> {
    /// Each wave's direction and frequency, its height and its phase.
    const WAVES: [(DVec2, f64, f64); 3] = [
        (dvec2(-0.52, 0.3), 0.15, 0.9),
        (dvec2(0.25, 0.55), 0.13, 2.2),
        (dvec2(-0.95, -0.35), 0.022, 1.0),
    ];
    let ground = shapes::sheet(96, 96, |uv| {
        let at = dvec2(30.0 * uv.x - 10.0, 17.0 - 32.0 * uv.y);
        let (mut height, mut slope) = (0.0, DVec2::ZERO);
        for (wave, amplitude, phase) in WAVES {
            let (sin, cos) = (wave.dot(at) + phase).sin_cos();
            height += amplitude * sin;
            slope += amplitude * cos * wave;
        }
        shapes::vertex(dvec3(at.x, height, at.y), dvec3(-slope.x, 1.0, -slope.y))
    });
    let mut mesh = Mesh::default();
    mesh.append(ground, 0);
    mesh.append(shapes::sphere(dvec3(0.0, 1.15, 0.0), 1.0, 48), 1);
    let materials = vec![
        Material::plain("sea", vec3(0.3, 0.352, 0.4)),
        Material::plain("ball", vec3(0.25, 0.2, 0.15)),
    ];
    let staging =
        Staging::new(dvec3(-4.3, 3.9, -0.9), dvec3(0.0, 1.0, 0.0), dvec3(-1.0, 0.27, -0.1));
    Ok(Scene::of_one(
        mesh,
        materials,
        Staging { stretch: Stretch { factor: 8.0, pivot: 0.13 }, ..staging },
    ))
}

fn sphere() -> Result<Scene> {
    let mut mesh = Mesh::default();
    mesh.append(shapes::sphere(DVec3::ZERO, 1.0, 96), 0);
    let staging = Staging::new(dvec3(-3.2, 0.0, 0.0), DVec3::ZERO, dvec3(-0.35, 0.85, 0.4));
    Ok(Scene::of_one(mesh, vec![Material::plain("white", Vec3::ONE)], staging))
}

fn axes() -> Result<Scene> {
    /// Half the width of a face, where the cube's own half width is 1.
    const FACE: f64 = 0.55;
    let mut mesh = Mesh::default();
    // A face for every direction whose components are -1, 0 or 1.
    for normal in (0..27).map(|k| glam::ivec3(k % 3, k / 3 % 3, k / 9).as_dvec3() - 1.0) {
        let (used, free): (Vec<_>, Vec<_>) =
            DVec3::AXES.into_iter().partition(|axis| axis.dot(normal) != 0.0);
        let out = |axis: DVec3| normal * (FACE + (1.0 - FACE) * axis);
        let corners = match (&used[..], &free[..]) {
            (&[a], &[b, c]) => {
                [b + c, b - c, -b - c, c - b].map(|along| out(a) + FACE * along).to_vec()
            }
            (&[a, b], &[c]) => {
                vec![out(a) + FACE * c, out(a) - FACE * c, out(b) - FACE * c, out(b) + FACE * c]
            }
            (&[a, b, c], _) => vec![out(a), out(b), out(c)],
            _ => continue,
        };
        mesh.append(shapes::facet(&corners, normal), used.len() - 1);
    }
    let colors = [
        ("axis", vec3(0.95, 0.6, 0.2)),
        ("seam", vec3(0.35, 0.62, 0.9)),
        ("corner", Vec3::splat(0.8)),
    ];
    let materials = colors.map(|(name, color)| Material::plain(name, color)).to_vec();
    let staging = Staging::new(dvec3(-4.3, 1.7, -1.9), DVec3::ZERO, dvec3(-0.4, 0.55, -0.75));
    Ok(Scene::of_one(mesh, materials, staging))
}

fn armor() -> Result<Scene> {
    static ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets");
    let asset = |name: &str| import::model_in(&import::Store::Embedded(&ASSETS), name.as_ref());
    let (mut scene, mut banner) = (asset("plate.obj")?, asset("banner.obj")?);
    for submesh in banner.meshes.iter_mut().flat_map(|mesh| &mut mesh.submeshes) {
        submesh.material += scene.materials.len();
    }
    scene.materials.extend(
        banner.materials.into_iter().map(|material| Material { two_sided: true, ..material }),
    );
    scene.meshes.append(&mut banner.meshes);

    // The models face +Z, and are laid out that way before all are turned to face +X.
    let as_imported = [scene.instances[0].model_to_world, banner.instances[0].model_to_world];
    let place = |mesh: usize, x, y, scale, tint| {
        let placed = DMat4::from_translation(dvec3(x, y, 0.0)) * DMat4::from_scale(scale);
        Instance {
            mesh,
            model_to_world: DMat4::from_rotation_y(FRAC_PI_2) * placed * as_imported[mesh],
            tint,
        }
    };
    scene.instances = vec![
        place(0, -0.55, 0.0, DVec3::ONE, Vec3::ONE),
        place(0, 1.1, 0.55, dvec3(-0.55, 0.55, 0.55), vec3(1.0, 0.5, 0.25)),
        place(0, 1.1, -0.62, dvec3(0.9, 0.45, 0.45), vec3(1.0, 0.8, 0.35)),
        place(1, 2.25, 0.0, DVec3::ONE, Vec3::ONE),
    ];
    scene.staging = Staging::new(dvec3(3.9, 0.0, 0.0), DVec3::ZERO, dvec3(0.4, 0.85, 0.35));
    Ok(scene)
}

/// The very file that `octalab card` writes.
fn test_card() -> Result<Scene> {
    let scene = import::model_from(std::path::Path::new("card.glb"), &card::glb()?)?;
    let centre = scene.staging.camera.target;
    let staging = Staging::new(centre + DVec3::Z, centre, dvec3(-0.75, 0.45, 0.6));
    Ok(Scene { staging: Staging { is_framed: true, ..staging }, ..scene })
}
