//! glTF files as exporters write them.

use glam::{DVec3, Vec3, Vec4, dvec3, vec2};
use serde_json::json;

use crate::{
    fixtures::Gltf,
    import,
    scene::{Scene, bounds},
};

fn reach(scene: &Scene) -> [DVec3; 2] {
    bounds(scene.points()).into()
}

#[test]
fn a_skin_rests_where_its_joints_are_and_morphs_have_their_default_weights() {
    let mut file = Gltf::triangle();
    file.attribute("JOINTS_0", [[0.0, 1.0, 0.0, 0.0]; 3]);
    file.attribute("WEIGHTS_0", [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.5, 0.5, 0.0, 0.0]]);
    let unbind = file.accessor([glam::Mat4::from_translation(Vec3::NEG_Y).to_cols_array(); 2]);
    let target = file.accessor([[0.0, 0.0, 4.0]; 3]);
    file.0["skins"] = json!([{ "joints": [1, 2], "inverseBindMatrices": unbind }]);
    file.0["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": target }]);
    file.0["meshes"][0]["weights"] = json!([0.25]);
    file.0["nodes"] = json!([
        { "mesh": 0, "skin": 0, "translation": [100, 0, 0] },
        { "translation": [0, 1, 0], "children": [2] },
        { "translation": [2, 0, 0] },
    ]);
    let scene = file.scene();
    assert_eq!(
        (reach(&scene), scene.area(), scene.warnings.len()),
        ([DVec3::Z, dvec3(3.0, 1.0, 1.0)], 1.5, 0)
    );
    file.0["nodes"][0]["weights"] = json!([0.5]);
    assert_eq!(reach(&file.scene())[0].z, 2.0);
}

#[test]
fn nodes_keep_their_digits_their_instances_and_their_normals_when_flat() {
    let mut file = Gltf::triangle();
    let places = file.accessor([[0.0, 0.0, 0.0], [5.0, 0.0, 0.0]]);
    file.0["nodes"] = json!([{
        "mesh": 0, "translation": [6_378_137.123, 0, 0], "scale": [1, 1, 0],
        "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": places } } },
    }]);
    let scene = file.scene();
    let [low, high] = reach(&scene);
    assert!((low.x - 6_378_137.123).abs() < 1e-6 && (high.x - low.x - 6.0).abs() < 1e-6);
    let to_normal = scene.instances[1].model_to_world.inverse().transpose();
    assert_eq!(
        (scene.triangle_count(), to_normal.transform_vector3(DVec3::Z).normalize()),
        (2, DVec3::Z)
    );
}

#[test]
fn each_texture_has_its_own_uvs_and_transform() {
    let mut file = Gltf::triangle();
    file.attribute("TEXCOORD_0", [[0.0, 1.0], [1.0, 1.0], [0.0, 0.0]]);
    file.attribute("TEXCOORD_1", [[0.25, 0.5]; 3]);
    let (mut normal, mut color) =
        (file.texture(1, &[[128, 128, 255, 255]]), file.texture(1, &[[9; 4]]));
    normal["texCoord"] = json!(1);
    normal["extensions"]["KHR_texture_transform"] =
        json!({ "texCoord": 0, "rotation": std::f64::consts::FRAC_PI_2 });
    color["texCoord"] = json!(1);
    color["extensions"]["KHR_texture_transform"] = json!({ "offset": [0.5, 0], "scale": [2, 0.5] });
    file.0["materials"] =
        json!([{ "normalTexture": normal, "pbrMetallicRoughness": { "baseColorTexture": color } }]);
    let scene = file.scene();
    let mesh = &scene.meshes[0];
    assert_eq!(
        (scene.materials[0].color_map.as_ref().unwrap().uv_set, mesh.other_uvs[0][0]),
        (1, vec2(1.0, 0.75))
    );
    // The picture turns clockwise on the surface, and its U with it.
    assert!(
        mesh.tangents[0].abs_diff_eq(Vec4::new(0.0, -1.0, 0.0, 1.0), 1e-6),
        "{}",
        mesh.tangents[0]
    );
}

#[test]
fn what_is_left_out_or_replaced_is_warned_of_once() {
    let mut file = Gltf::triangle();
    file.attribute("TANGENT", [[1.0, 0.0, 0.0]; 3]);
    file.0["extensionsUsed"] =
        json!(["KHR_materials_sheen", "KHR_materials_transmission", "KHR_texture_transform"]);
    file.0["extensionsRequired"] = json!(["KHR_materials_sheen"]);
    file.0["materials"] = json!([{ "alphaMode": "BLEND" }, { "alphaMode": "BLEND" }]);
    let plain = |material, mode| json!({ "attributes": { "POSITION": 0 }, "material": material, "mode": mode });
    file.0["meshes"][0]["primitives"].as_array_mut().unwrap().extend([
        plain(1, 4),
        plain(0, 1),
        plain(0, 0),
    ]);
    let warnings = file.scene().warnings;
    for word in ["sheen", "transmissive", "blended", "VEC3", "points and lines"] {
        assert_eq!(
            warnings.iter().filter(|it| it.contains(word)).count(),
            1,
            "{word}: {warnings:?}"
        );
    }
    assert_eq!(warnings.len(), 5);
}

/// `scripts/make-packed-models.sh` made them from the plate, with other people's encoders.
#[test]
fn packed_files_hold_what_the_plain_one_does() {
    let open = |name: &str| {
        let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("../../tests/data/packed")
            .join(name);
        import::model(&path, import::Tangents::WhereMapped, &Default::default()).unwrap()
    };
    let vertices = |scene: &Scene| {
        let (mesh, to_world) = scene.placed_meshes().next().unwrap();
        let vertex = |(vertex, uv): (&crate::scene::Vertex, &glam::Vec2)| {
            (to_world.transform_point3(vertex.position.into()), vertex.normal, *uv)
        };
        mesh.vertices.iter().zip(&mesh.uvs).map(vertex).collect::<Vec<_>>()
    };
    let texels =
        |scene: &Scene| scene.materials[0].normal_map.as_ref().unwrap().texture.pixels.to_rgb8();
    let plain = open("plain.glb");
    for name in ["draco.glb", "meshopt.glb", "quantised.glb", "webp.glb", "etc1s.glb", "uastc.glb"]
    {
        let packed = open(name);
        assert_eq!(
            (packed.triangle_count(), &packed.warnings),
            (plain.triangle_count(), &vec![]),
            "{name}"
        );
        let right = vertices(&plain);
        for (position, normal, uv) in vertices(&packed) {
            let is_it = |vertex: &(DVec3, Vec3, glam::Vec2)| {
                vertex.0.distance(position) < 2e-3
                    && vertex.1.distance(normal) < 0.02
                    && vertex.2.distance(uv) < 2e-3
            };
            assert!(right.iter().any(is_it), "{name}: {position} {normal} {uv}");
        }
        let gap: u32 = texels(&plain)
            .iter()
            .zip(texels(&packed).iter())
            .map(|(a, b)| u32::from(a.abs_diff(*b)))
            .sum();
        assert!(gap < 8 * texels(&plain).len() as u32, "{name}: {gap}");
    }
}

#[test]
fn lights_keep_their_ratios_and_none_is_dropped_silently() {
    let mut file = Gltf::triangle();
    let light = |index: u32| json!({ "KHR_lights_punctual": { "light": index } });
    let down = [-std::f64::consts::FRAC_1_SQRT_2, 0.0, 0.0, std::f64::consts::FRAC_1_SQRT_2];
    file.0["extensions"] = json!({ "KHR_lights_punctual": { "lights": [
        { "type": "directional", "intensity": 1000 },
        { "type": "directional", "intensity": 250 },
        { "type": "spot", "intensity": 400, "range": 9, "spot": { "outerConeAngle": 0.5 } },
        { "type": "point", "intensity": 100, "color": [1, 0, 0] },
    ] } });
    file.0["nodes"] = json!([
        { "mesh": 0 },
        { "extensions": light(0), "rotation": down },
        { "extensions": light(1) },
        { "extensions": light(2), "translation": [0, 0, 2], "children": [4] },
        { "extensions": light(3), "translation": [0, 0, -1] },
        { "extensions": light(7) },
    ]);
    file.0["scenes"] = json!([{ "nodes": [0, 1, 2, 3, 5] }]);
    let scene = file.scene();
    assert!(
        scene.warnings.concat().contains("the light of node 5 was left out: there is no light 7")
    );
    let lights = scene.lights.unwrap();
    let (sun, lamps) = (lights.sun.unwrap(), lights.lamps.in_frame(0, 0));
    assert!(sun.to_light.distance(DVec3::Y) < 1e-6 && (0.5..=1.0).contains(&sun.illuminance.x));
    let in_lux = |at| {
        Vec::from_iter(
            lamps.iter().map(|it| (1000.0 * it.illuminance_at(at).x / sun.illuminance.x).round()),
        )
    };
    assert_eq!(
        [in_lux(DVec3::ZERO), in_lux(dvec3(2.0, 0.0, 0.0))],
        [[100.0, 100.0, 250.0], [0.0, 20.0, 250.0]]
    );
}

#[test]
fn a_camera_is_found_by_its_index_or_a_name_and_keeps_its_roll() {
    let mut file = Gltf::triangle();
    let turn = glam::DQuat::from_euler(glam::EulerRot::YXZ, 0.4, -0.3, 0.7);
    file.0["cameras"] = json!([
        { "type": "orthographic", "orthographic": { "xmag": 1, "ymag": 1, "znear": 0, "zfar": 9 } },
        { "type": "perspective", "name": "wide", "perspective": { "yfov": 1.0, "znear": 0.1 } },
    ]);
    file.0["nodes"] = json!([
        { "mesh": 0 },
        { "camera": 0 },
        { "camera": 1, "name": "rig", "translation": [1, 2, 3], "rotation": turn.to_array() },
    ]);
    file.0["scenes"] = json!([{ "nodes": [0, 1, 2] }]);
    let scene = file.scene();
    for name in ["1", "wide", "rig"] {
        let camera = scene.camera_named(name).unwrap();
        let to_world = glam::DMat4::from_rotation_translation(turn, dvec3(1.0, 2.0, 3.0));
        assert!(
            camera.world_to_view().inverse().abs_diff_eq(to_world, 1e-9)
                && camera.fov_deg == 1_f64.to_degrees()
        );
    }
    let refusal = |name| scene.camera_named(name).err().unwrap().to_string();
    assert!(
        refusal("0").contains("orthographic")
            && refusal("2").ends_with("choose from: 0, 1 or wide or rig")
    );
}

#[test]
fn a_lamp_near_a_large_triangle_does_not_burn_it_out_and_a_mirrored_camera_stays_upright() {
    let mut file = Gltf::triangle();
    file.0["extensions"] = json!({ "KHR_lights_punctual": { "lights": [{ "type": "point" }] } });
    file.0["cameras"] =
        json!([{ "type": "perspective", "perspective": { "yfov": 1, "znear": 1 } }]);
    file.0["nodes"] = json!([
        { "mesh": 0 },
        { "extensions": { "KHR_lights_punctual": { "light": 0 } }, "translation": [0.3, 0.3, 0.15] },
        { "camera": 0, "translation": [0, 0, 3], "scale": [-1, 1, 1] },
    ]);
    file.0["scenes"] = json!([{ "nodes": [0, 1, 2] }]);
    let scene = file.scene();
    let lamp = scene.lights.as_ref().unwrap().lamps.in_frame(0, 0)[0];
    assert!((1.0..3.0).contains(&lamp.illuminance_at(dvec3(0.3, 0.3, 0.0)).x));
    assert!(scene.cameras[0].camera.unwrap().roll.abs() < 1e-9);
}
