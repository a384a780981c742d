//! glTF's materials, through the G-buffer.

use glam::dvec3;
use serde_json::json;

use super::*;
use crate::{fixtures::Gltf, gpu::tests::with_gpu, render::Light, scene::Camera};

/// A square that fills the frame, with U to the right in its first UVs and to the left in its second.
fn square() -> Gltf {
    let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
    let mut file = Gltf::of_triangles(corners.map(|[x, y]| [2.0 * x - 1.0, 2.0 * y - 1.0, 0.0]));
    file.attribute("TEXCOORD_0", corners);
    file.attribute("TEXCOORD_1", corners.map(|[u, v]| [1.0 - u, v]));
    file
}

/// A pixel of the left half, and one of the right.
fn seen(gpu: &Rc<Gpu>, file: &Gltf, view: &str, change: impl Fn(&mut Settings)) -> [[u8; 3]; 2] {
    let (scene, size) = (Arc::new(file.scene()), Size { width: 16, height: 16 });
    let mut settings = Settings::of(&scene, size);
    (settings.camera, settings.light) =
        (Camera::new(dvec3(0.0, 0.0, 2.0), DVec3::ZERO), Light::From(DVec3::Z));
    (settings.view, settings.mode) = (Choice::named(view).unwrap(), mode("oct:rg16"));
    change(&mut settings);
    let picture = Renderer::new(gpu, scene).unwrap().still(&settings, size, |_| {}).unwrap();
    [3, 12].map(|x| std::array::from_fn(|channel| picture[(x, 8)].0[channel]))
}

#[test]
fn each_map_reaches_the_picture_by_its_own_uvs() {
    with_gpu(|gpu| {
        let mut file = square();
        let mut by_second_uvs = file.texture(2, &[[0, 50, 255, 255], [255, 200, 0, 255]]);
        by_second_uvs["texCoord"] = json!(1);
        file.0["materials"][0] = json!({ "pbrMetallicRoughness": { "metallicRoughnessTexture": by_second_uvs, "roughnessFactor": 0.5 } });
        assert_eq!(seen(gpu, &file, "roughness", |_| {}), [[100; 3], [25; 3]]);
        assert_eq!(seen(gpu, &file, "metallic", |_| {}), [[0; 3], [255; 3]]);
        assert_eq!(seen(gpu, &file, "roughness", |it| it.roughness = Some(0.2)), [[51; 3]; 2]);

        file.0["materials"][0] = json!({ "occlusionTexture": by_second_uvs });
        assert_eq!(seen(gpu, &file, "lit", |_| {}), [[255; 3], [0; 3]]);
        file.attribute("COLOR_0", [[0.0, 0.0, 0.0]; 6]);
        file.0["materials"][0] =
            json!({ "emissiveTexture": by_second_uvs, "emissiveFactor": [1, 0, 1] });
        for spec in ["oct:rg8", "xyz:rgb10a2", "oct:rgba8"] {
            assert_eq!(
                seen(gpu, &file, "lit", |it| it.mode = mode(spec)),
                [[255, 0, 0], [0, 0, 255]]
            );
        }
    });
}

#[test]
fn alpha_cuts_out_the_same_pixels_in_every_pass() {
    with_gpu(|gpu| {
        let mut file = square();
        let texture = file.texture(2, &[[255, 255, 255, 100], [255; 4]]);
        for (alpha_mode, cutoff, left) in [
            ("MASK", 0.5, BACKGROUND),
            ("MASK", 0.3, [255; 3]),
            ("BLEND", 0.0, BACKGROUND),
            ("OPAQUE", 0.5, [255; 3]),
        ] {
            file.0["materials"][0] = json!({ "alphaMode": alpha_mode, "alphaCutoff": cutoff, "pbrMetallicRoughness": { "baseColorTexture": texture } });
            assert_eq!(seen(gpu, &file, "base-color", |_| {}), [left, [255; 3]]);
            let (mut renderer, settings) = stage(gpu, file.scene());
            assert!(renderer.snapshot(&settings, SMALL).unwrap().error().unwrap().max_deg < 1.0);
        }
    });
}
