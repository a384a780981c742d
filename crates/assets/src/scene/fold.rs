//! The fold as geometry: a sphere that becomes an octahedron, and opens into the square.

use std::f64::consts::PI;

use glam::{DQuat, DVec2, DVec3, Vec3, Vec3Swizzles, dvec3, vec3};

use super::{Material, Mesh, Scene, Staging, area_vector, shapes};

pub const NAME: &str = "fold";

/// The morph runs from the sphere at 0, through the octahedron, to the square.
pub const OCTAHEDRON: f64 = 1.0;
pub const SQUARE: f64 = 2.0;

/// The faces that swing open are those with z < 0, so they are watched from there.
pub const EYE_ON_THE_OPENING: DVec3 = dvec3(1.7, -1.3, -3.3);

/// Each quadrant has one of Okabe and Ito's hues, which colour-blind viewers can tell apart.
/// The upper octant is light and the lower one dark. Linear, in the order of [`octants`].
const HUES: [Vec3; 4] =
    [vec3(0.79, 0.35, 0.0), vec3(0.09, 0.46, 0.81), vec3(0.0, 0.34, 0.17), vec3(0.6, 0.19, 0.39)];
const LINE_COLORS: [Vec3; 2] = [Vec3::splat(1.0), Vec3::splat(0.004)];
const EQUATOR: usize = 8;
const INK: usize = 9;

#[derive(Default)]
pub struct Figure {
    pub morph: f64,
    /// Directions to mark with small dots, and the dots' radius.
    pub dots: Vec<DVec3>,
    pub dot_radius: f64,
}

/// The signs of each octant, upper ones first.
pub fn octants() -> impl Iterator<Item = DVec3> {
    let sign = |bit: usize| if bit == 0 { 1.0 } else { -1.0 };
    (0..8).map(move |k| dvec3(sign(k & 1), sign(k & 2), sign(k & 4)))
}

pub fn octant_of(n: DVec3) -> DVec3 {
    n.map(|component| if component >= 0.0 { 1.0 } else { -1.0 })
}

pub fn octant_color(octant: DVec3) -> Vec3 {
    let hue = HUES[usize::from(octant.x < 0.0) + 2 * usize::from(octant.y < 0.0)];
    if octant.z > 0.0 { hue.lerp(Vec3::ONE, 0.3) } else { hue * 0.55 }
}

/// Where direction `n` lies at this stage of the morph.
pub fn place(n: DVec3, morph: f64) -> DVec3 {
    place_in(octant_of(n), n.abs(), morph)
}

/// The same, for the direction with these signs and sizes. A seam belongs to two octants.
fn place_in(octant: DVec3, sizes: DVec3, morph: f64) -> DVec3 {
    let p = sizes / sizes.element_sum();
    if morph <= OCTAHEDRON {
        return octant * sizes.normalize().lerp(p, morph);
    }
    // The upper face sinks onto the diamond. The lower one swings about the equator's edge.
    let opening = morph - OCTAHEDRON;
    let mut flattened = p.with_z(p.z * (1.0 - opening) * octant.z);
    if octant.z < 0.0 {
        let hinge = DQuat::from_axis_angle(dvec3(1.0, -1.0, 0.0).normalize(), PI * opening);
        flattened = DVec3::X + hinge * (flattened - DVec3::X);
    }
    flattened * octant.with_z(1.0)
}

/// The outward normal of the figure there.
pub fn normal_at(n: DVec3, morph: f64) -> DVec3 {
    normal_in(octant_of(n), n.abs(), morph)
}

fn normal_in(octant: DVec3, sizes: DVec3, morph: f64) -> DVec3 {
    let face = area_vector(DVec3::AXES.map(|axis| place_in(octant, axis, morph)))
        * octant.element_product();
    (octant * sizes.normalize()).lerp(face.normalize(), morph.min(1.0)).normalize()
}

pub fn scene(figure: &Figure) -> Scene {
    let morph = figure.morph;
    let mut mesh = Mesh::default();
    for (index, octant) in octants().enumerate() {
        // Mirroring an odd number of axes turns the winding round.
        let wound = |uv: DVec2| if octant.element_product() > 0.0 { uv.x } else { 1.0 - uv.x };
        let patch = |columns, lift: f64, sizes_at: &dyn Fn(f64, f64) -> DVec3| {
            let at = |uv: DVec2| {
                let sizes = sizes_at(wound(uv), uv.y);
                let normal = normal_in(octant, sizes, morph);
                shapes::vertex(place_in(octant, sizes, morph) + lift * normal, normal)
            };
            Mesh { uvs: Vec::new(), ..shapes::sheet(32, columns, at) }
        };
        let towards_pole =
            |along: f64, up: f64| dvec3((1.0 - along) * (1.0 - up), along * (1.0 - up), up);
        mesh.append(patch(32, 0.0, &towards_pole), index);
        mesh.append(patch(1, 0.002, &|along, up| towards_pole(along, 0.012 * up)), EQUATOR);
        // The seams are the lower faces' other edges, where the square is cut open.
        if octant.z < 0.0 {
            mesh.append(
                patch(1, 0.003, &|along, up| towards_pole(along, 0.012 * up).yzx().yzx()),
                INK,
            );
            mesh.append(patch(1, 0.003, &|along, up| towards_pole(along, 0.012 * up).yzx()), INK);
        }
    }
    let mut dots = Mesh::default();
    figure.dots.iter().for_each(|&n| dots.append(dot(n, figure), INK));
    if !figure.dots.is_empty() {
        mesh.append(dots, INK);
    }

    let colors = octants().map(octant_color).chain(LINE_COLORS);
    let materials = colors
        .map(|color| Material { two_sided: true, ..Material::plain("fold", color) })
        .collect();
    let staging = Staging::new(dvec3(3.0, -1.3, 1.9), DVec3::ZERO, dvec3(0.55, -0.1, 0.6));
    Scene { name: NAME.into(), ..Scene::of_one(mesh, materials, staging) }
}

fn dot(n: DVec3, figure: &Figure) -> Mesh {
    let normal = normal_at(n, figure.morph);
    let centre = place(n, figure.morph) + 0.004 * normal;
    let (across, up) = normal.any_orthonormal_pair();
    let corner = |k: u32| {
        let (sin, cos) = (f64::from(k) * PI / 3.0).sin_cos();
        centre + figure.dot_radius * (across * cos + up * sin)
    };
    shapes::facet(&[0, 1, 2, 3, 4, 5].map(corner), normal)
}
