//! Tangent frames, normal maps and their faults, through the device.

use std::sync::Arc;

use glam::{DMat4, dvec3};

use super::*;
use crate::{
    catalogue::{ErrorSummary, Fault, angle_deg},
    fixtures::{load, triangle_as_gltf},
    gpu::tests::with_gpu,
    scene::{Camera, Map, Texture},
};

const TILTED: DVec3 = dvec3(0.2, 0.8, 0.56);

/// A triangle in z = 0 whose U runs along +X, or against it, with a 16-bit map of one normal.
fn triangle(second_u: f64, mapped: DVec3) -> Scene {
    let mut scene = load(&[("a.obj", format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt {second_u} 0\nvt 0 1\nvn 0 0 1\nf 1/1/1 2/2/1 3/3/1\n"))]).unwrap();
    put_map(&mut scene, mapped);
    scene
}

fn put_map(scene: &mut Scene, mapped: DVec3) {
    let texel =
        ((0.5 * mapped.normalize() + 0.5) * 65535.0).round().to_array().map(|code| code as u16);
    let texture = Arc::new(Texture {
        is_jpeg: false,
        omitted: None,
        name: "map".into(),
        pixels: image::ImageBuffer::from_pixel(4, 4, image::Rgb(texel)).into(),
    });
    scene.materials[0].normal_map = Some(Map::of(texture, Default::default()));
}

/// The true and the decoded normal of a flat scene, seen from the side that `z` is on.
fn normals(
    gpu: &Rc<Gpu>,
    scene: Scene,
    fault: &str,
    z: f64,
    change: impl Fn(&mut Settings),
) -> (DVec3, DVec3) {
    let (mut renderer, mut settings) = stage(gpu, scene);
    (settings.mode, settings.camera) =
        (mode(&format!("oct:rg16:{fault}")), Camera::new(DVec3::Z * 4.0 * z, DVec3::ZERO));
    change(&mut settings);
    let pairs = pairs(&mut renderer, &settings);
    pairs[pairs.len() / 2]
}

/// What storing the map in 8 bits costs.
const RGBA8_DEG: f64 = 0.4;

#[test]
fn both_sides_of_a_mirror_decode_alike_unless_the_sign_is_lost() {
    with_gpu(|gpu| {
        let mirrored = || triangle(-1.0, TILTED.with_x(-TILTED.x));
        for scene in [triangle(1.0, TILTED), mirrored()] {
            let (truth, decoded) = normals(gpu, scene, "none", 1.0, |_| {});
            assert!(angle_deg(truth, TILTED) < 0.01 && angle_deg(decoded, TILTED) < RGBA8_DEG);
        }
        let (truth, decoded) = normals(gpu, mirrored(), "no-tangent-sign", 1.0, |_| {});
        assert!(
            angle_deg(truth, TILTED) < 0.01
                && angle_deg(decoded, dvec3(0.2006, -0.8026, 0.5618)) < RGBA8_DEG
        );
        assert!((angle_deg(truth, decoded) - 106.75).abs() < RGBA8_DEG);
        assert!(
            angle_deg(
                normals(gpu, triangle(1.0, TILTED), "no-tangent-sign", 1.0, |_| {}).1,
                TILTED
            ) < RGBA8_DEG
        );
    });
}

#[test]
fn faults_of_the_map_and_the_transform_have_their_angles() {
    with_gpu(|gpu| {
        let off = |scene, fault: &str, z| {
            let (truth, decoded) =
                normals(gpu, scene, fault, z, |settings| settings.two_sided = z < 0.0);
            angle_deg(truth, decoded)
        };
        let transformed = |mapped, by: DMat4| {
            let mut scene = triangle(1.0, mapped);
            scene.instances[0].model_to_world = by * scene.instances[0].model_to_world;
            scene
        };
        let mirror = DMat4::from_scale(dvec3(-1.0, 1.0, 1.0));
        // A normal at 45 degrees to the stretched axis is the worst case.
        let stretch =
            DMat4::from_scale(dvec3(2.0, 1.0, 1.0)) * DMat4::from_rotation_y(45f64.to_radians());
        let green_flipped = 2.0 * TILTED.normalize().y.asin().to_degrees();
        let cases: [(&str, &dyn Fn() -> Scene, f64, f64); 5] = [
            ("flip-green", &|| triangle(1.0, TILTED), 1.0, green_flipped),
            ("srgb-normal-map", &|| triangle(1.0, DVec3::Z), 1.0, 38.8),
            ("model-matrix-normal", &|| transformed(DVec3::Z, stretch), 1.0, 36.9),
            ("ignore-negative-scale", &|| transformed(TILTED, mirror), 1.0, green_flipped),
            ("no-backface-flip", &|| triangle(1.0, TILTED), -1.0, 180.0),
        ];
        for (fault, scene, z, angle) in cases {
            assert!((off(scene(), fault, z) - angle).abs() < RGBA8_DEG, "{fault}");
            assert!(off(scene(), "none", z) < RGBA8_DEG, "{fault}");
        }
        for fault in [
            "ignore-negative-scale",
            "no-backface-flip",
            "model-matrix-normal",
            "no-orthogonalize",
            "shared-seam-vertex",
        ] {
            assert!(off(triangle(1.0, TILTED), fault, 1.0) < RGBA8_DEG, "{fault}");
        }
        assert!(
            angle_deg(
                normals(gpu, transformed(TILTED, mirror), "none", 1.0, |_| {}).0,
                TILTED.with_x(-TILTED.x)
            ) < 0.01
        );
        assert!(
            angle_deg(
                normals(gpu, triangle(1.0, TILTED), "none", 1.0, |it| it.directx_maps = true).0,
                TILTED.with_y(-TILTED.y)
            ) < 0.01
        );
    });
}

#[test]
fn back_faces_are_culled_and_a_frameless_triangle_keeps_its_vertex_normal() {
    with_gpu(|gpu| {
        let (mut renderer, mut settings) = stage(gpu, triangle(1.0, TILTED));
        settings.camera = Camera::new(dvec3(0.0, 0.0, -4.0), DVec3::ZERO);
        assert!(pairs(&mut renderer, &settings).is_empty());
        assert_eq!(normals(gpu, triangle(0.0, TILTED), "none", 1.0, |_| {}).0, DVec3::Z);
    });
}

#[test]
fn gltf_gives_the_normals_that_obj_does() {
    with_gpu(|gpu| {
        for (second_u, supplies_tangents) in
            [(1.0, false), (-1.0, false), (1.0, true), (-1.0, true)]
        {
            let mut scene =
                load(&[("a.gltf", triangle_as_gltf(second_u, supplies_tangents).to_string())])
                    .unwrap();
            put_map(&mut scene, TILTED);
            let as_obj = triangle(second_u.into(), TILTED);
            assert_eq!(scene.meshes[0].tangents, as_obj.meshes[0].tangents);
            assert_eq!(
                normals(gpu, scene, "none", 1.0, |_| {}),
                normals(gpu, as_obj, "none", 1.0, |_| {})
            );
        }
    });
}

#[test]
fn each_fault_is_plain_to_see_in_the_armor_and_leaves_the_reference_alone() {
    with_gpu(|gpu| {
        let (mut renderer, settings) = built_in(gpu, "armor");
        let (correct, lit) =
            (pairs(&mut renderer, &settings), picture(&mut renderer, &settings, SMALL));
        assert!(ErrorSummary::of(correct.iter().copied()).max_deg < 0.96);
        for fault in <&Fault>::all().filter(|fault| fault.scene == "armor") {
            let settings = settings.with_only(settings.mode.with_fault(fault).unwrap());
            let broken = pairs(&mut renderer, &settings);
            assert!(
                broken.iter().zip(&correct).all(|(broken, correct)| broken.0 == correct.0),
                "{fault}"
            );
            let turned =
                broken.iter().filter(|(truth, decoded)| angle_deg(*truth, *decoded) > 10.0).count();
            let relit = picture(&mut renderer, &settings, SMALL)
                .pixels()
                .zip(lit.pixels())
                .filter(|(a, b)| a[2].abs_diff(b[2]) >= 10)
                .count();
            assert!(
                100 * turned.min(relit) > correct.len(),
                "{fault}: {turned} and {relit} of {}",
                correct.len()
            );
        }
    });
}

#[test]
fn compression_shows_as_error_against_the_files_own_map() {
    with_gpu(|gpu| {
        let (mut renderer, settings) = built_in(gpu, "armor");
        let mut mean = |map_storage| {
            ErrorSummary::of(pairs(
                &mut renderer,
                &Settings { map_storage, ..settings.with_only(mode("oct:rg16")) },
            ))
            .mean_deg
        };
        assert!(mean(MapStorage::Rgba8) < 0.002);
        for storage in [MapStorage::Bc5, MapStorage::Bc5HemiOct] {
            assert!((0.2..4.0).contains(&mean(storage)), "{storage}");
        }
    });
}
