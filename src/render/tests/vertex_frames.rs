//! Packed vertex frames: the GLSL against the library, and what each costs.

use glam::{DMat3, DQuat, Vec3, dvec3};

use super::*;
use crate::{
    catalogue::{ErrorSummary, angle_deg},
    codec::vertex::{TangentFrame, oct_diamond, qtangent, snorm8},
    gpu::tests::with_gpu,
    scene::{Camera, Map, Material, Mesh, Staging, Texture, shapes},
};

type ThroughLibrary = fn(TangentFrame) -> TangentFrame;

/// Each with the worst error of its normal and of its tangent, in degrees.
const STORAGES: [(VertexStorage, ThroughLibrary, [f64; 2]); 3] = [
    (VertexStorage::Snorm8, |it| snorm8::decode(snorm8::encode(it)), [0.4, 0.4]),
    (VertexStorage::QTangent, |it| qtangent::decode(qtangent::encode(it)), [0.005, 0.005]),
    (VertexStorage::OctDiamond, |it| oct_diamond::decode(oct_diamond::encode(it)), [0.24, 0.34]),
];

/// Half are random, and half are turned by eighths of a circle, which puts them on every seam.
fn frames(count: usize) -> Vec<TangentFrame> {
    let mut random = fastrand::Rng::with_seed(1);
    let frame = |index: usize| {
        let mut angle = || {
            std::f64::consts::TAU
                * if index.is_multiple_of(2) {
                    random.f64()
                } else {
                    f64::from(random.u8(..8)) / 8.0
                }
        };
        let axes =
            DMat3::from_quat(DQuat::from_euler(Default::default(), angle(), angle(), angle()));
        let sign = if random.bool() { 1.0 } else { -1.0 };
        TangentFrame {
            normal: axes.z_axis.as_vec3().into(),
            tangent: axes.x_axis.as_vec3().into(),
            sign,
        }
    };
    (0..count).map(frame).collect()
}

fn axes(frame: TangentFrame) -> DMat3 {
    let [normal, tangent] = [frame.normal, frame.tangent].map(|it| Vec3::from(it).as_dvec3());
    DMat3::from_cols(tangent, f64::from(frame.sign) * normal.cross(tangent), normal)
}

#[test]
fn the_library_keeps_each_frame_within_its_bound() {
    for frame in frames(50_000) {
        for (storage, round_trip, [normal, tangent]) in STORAGES {
            let (given, back) = (axes(frame), axes(round_trip(frame)));
            assert!(
                angle_deg(given.z_axis, back.z_axis) < normal
                    && angle_deg(given.x_axis, back.x_axis) < tangent
                    && round_trip(frame).sign == frame.sign,
                "{storage}: {frame:?} came back as {:?}",
                round_trip(frame)
            );
        }
    }
}

#[test]
fn the_shaders_decode_what_the_library_does() {
    const TEXEL: [u8; 3] = [180, 210, 210];
    let (frames, mut mesh) = (frames(SMALL.width as usize), Mesh::default());
    let camera = Camera {
        fov_deg: 90.0,
        ..Camera::new(DVec3::Z * f64::from(SMALL.height) / 2.0, DVec3::ZERO)
    };
    // One frame fills each column of pixels.
    for (column, frame) in frames.iter().enumerate() {
        let left = column as f64 - f64::from(SMALL.width) / 2.0;
        let mut strip = shapes::sheet(1, 1, |uv| {
            shapes::vertex(dvec3(left + uv.x, 400.0 * uv.y - 200.0, 0.0), DVec3::Z)
        });
        strip.vertices.iter_mut().for_each(|it| it.normal = frame.normal.into());
        mesh.append(strip, 0);
        mesh.tangents.extend([Vec3::from(frame.tangent).extend(frame.sign); 4]);
    }
    let map = Texture::of("map", image::RgbImage::from_pixel(1, 1, TEXEL.into()));
    let material = Material {
        normal_map: Some(Map::of(Arc::new(map), Default::default())),
        ..Material::grey("mapped")
    };
    let scene =
        Scene::of_one(mesh, vec![material], Staging::new(camera.eye, camera.target, DVec3::Z));
    let mapped = |frame| axes(frame) * (DVec3::from(TEXEL.map(f64::from)) / 127.5 - 1.0);
    with_gpu(|gpu| {
        let (mut renderer, settings) = stage(gpu, scene);
        for (vertex_storage, round_trip, _) in STORAGES {
            let settings =
                Settings { vertex_storage, camera, ..settings.with_only(mode("oct:rg16")) };
            let pairs = pairs(&mut renderer, &settings);
            assert_eq!(pairs.len() as u32, SMALL.width * SMALL.height);
            for ((truth, decoded), &frame) in pairs.into_iter().zip(&frames) {
                assert!(angle_deg(truth, mapped(frame)) < 0.002, "{vertex_storage}: {frame:?}");
                assert!(
                    angle_deg(decoded, mapped(round_trip(frame))) < 0.006,
                    "{vertex_storage}: {frame:?}"
                );
            }
        }
    });
}

#[test]
fn a_mesh_with_no_tangents_is_packed_too() {
    with_gpu(|gpu| {
        let (mut renderer, settings) = built_in(gpu, "sphere");
        for (vertex_storage, _, [bound, _]) in STORAGES {
            let settings = Settings { vertex_storage, ..settings.with_only(mode("oct:rg16")) };
            let error = ErrorSummary::of(pairs(&mut renderer, &settings)).max_deg;
            assert!((0.3 * bound..bound + 0.004).contains(&error), "{vertex_storage}: {error}");
        }
    });
}
