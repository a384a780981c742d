//! Cluster culling saves work, and changes no pixel.

use glam::{DMat4, dvec3};

use super::{
    super::culling::{Cluster, Sight},
    *,
};
use crate::{
    gpu::tests::with_gpu,
    scene::{Camera, Instance, Material, Mesh, Staging, shapes},
};

/// A ball, a mirrored and stretched one, a wavy sheet that is open at the back, and slivers.
fn scene() -> Scene {
    let mut mesh = Mesh::default();
    mesh.append(shapes::sphere(DVec3::ZERO, 1.0, 70), 0);
    let wave =
        |at: glam::DVec2| dvec3(4.0 * at.x - 2.0, 0.2 * (9.0 * at.y).sin() - 1.3, 4.0 * at.y);
    mesh.append(shapes::surface([90, 41], &wave), 0);
    let strip = |at: glam::DVec2| dvec3(4.0 * at.x - 2.0, 1.2 + at.x + 0.02 * at.y, 0.0);
    mesh.append(shapes::surface([1, 1000], &strip), 0);
    let staging = Staging::new(3.0 * DVec3::Z, DVec3::ZERO, DVec3::Y);
    let mut scene = Scene::of_one(mesh, vec![Material::grey("grey")], staging);
    let mirrored = DMat4::from_translation(dvec3(2.5, 0.0, -1.0))
        * DMat4::from_rotation_z(0.7)
        * DMat4::from_scale(dvec3(-0.4, 1.0, 0.7));
    scene.instances.push(Instance::of(0, mirrored));
    scene
}

#[test]
fn culling_changes_no_pixel_from_any_side_or_distance() {
    with_gpu(|gpu| {
        let (mut renderer, mut settings) = stage(gpu, scene());
        let mut random = fastrand::Rng::with_seed(1);
        let mut point = || 2.0 * dvec3(random.f64(), random.f64(), random.f64()) - 1.0;
        for round in 0..40 {
            settings.camera = Camera::new([0.5, 2.0, 5.0, 20.0][round % 4] * point(), point());
            settings.two_sided = round % 5 == 0;
            settings.mode =
                mode(if round % 7 == 0 { "oct:rg8:mirrored-winding" } else { "oct:rg8" });
            let [whole, culled] = [false, true].map(|culls| {
                renderer.culls_clusters = culls;
                picture(&mut renderer, &settings, SMALL)
            });
            assert!(whole == culled, "round {round}: {:?}", settings.camera);
        }
    });
}

#[test]
fn culling_leaves_out_the_far_side_and_what_is_out_of_view() {
    let ball = shapes::sphere(DVec3::ZERO, 1.0, 200);
    let (clusters, count) = (Cluster::all_of(&ball), ball.triangles.len());
    let cull = |target: DVec3| {
        let camera = Camera::new(4.0 * DVec3::Z, target);
        let (runs, coverage) =
            Sight::new(&camera, SMALL, 8, DMat4::IDENTITY, true).cull(&clusters, 0..count);
        (runs.iter().map(|run| run.len()).sum::<usize>(), coverage.in_pixels(SMALL).extent.width)
    };

    // It is 112 pixels wide.
    let (drawn, width) = cull(DVec3::ZERO);
    assert!((count / 5..count / 2).contains(&drawn), "{drawn} of {count}");
    assert!((112..130).contains(&width), "{width}");
    assert_eq!([5.0 * DVec3::Z, dvec3(0.0, 9.0, 0.0)].map(cull), [(0, 0); 2]);
}
