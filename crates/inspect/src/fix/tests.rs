//! The faults that `check`'s tests plant, fixed.

use std::fs;

use glam::Vec3;
use serde_json::{Value, json};

use super::*;
use crate::{
    check::tests::{Model, REPAIRABLE, ball, cube, kinds},
    import::gltf::File,
    io::glb,
    registry::Choice,
};

/// The files are written to a folder, and the first is fixed.
pub fn fixed_with(
    files: &[(&str, &[u8])],
    out: &str,
    flip: Option<Channel>,
    repair: &[FindingKind],
) -> Result<(FixReport, Scene)> {
    let folder = tempfile::tempdir()?;
    let (input, out) = (folder.path().join(files[0].0), folder.path().join(out));
    fs::create_dir_all(files::folder_of(&out))?;
    files.iter().try_for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes))?;
    let outcome =
        fix(&Request { input: &input, out: &out, flip, directx_maps: false, repair, skip: &[] })?;
    let scene = import::model_from(&out, &outcome.file.as_ref().unwrap().0)?;
    Ok((outcome, scene))
}

pub fn every_repair_but_a_flip() -> Vec<FindingKind> {
    FindingKind::all().filter(|kind| *kind != FindingKind::GreenFlipped).collect()
}

fn fixed(files: &[(&str, &[u8])], out: &str, flip: Option<Channel>) -> (FixReport, Scene) {
    fixed_with(files, out, flip, &every_repair_but_a_flip()).unwrap()
}

/// The mean gaps between two scenes' normals, tangents and texels.
pub fn gaps(a: &Scene, b: &Scene) -> [f32; 3] {
    let corners = |scene: &Scene| {
        let of = |mesh: &crate::scene::Mesh| {
            Vec::from_iter(mesh.triangles.as_flattened().iter().map(|&vertex| {
                (
                    mesh.vertices[vertex as usize].normal,
                    mesh.tangents.get(vertex as usize).copied().unwrap_or_default(),
                )
            }))
        };
        Vec::from_iter(scene.meshes.iter().flat_map(of))
    };
    let texels = |scene: &Scene| {
        scene.materials[0]
            .normal_map
            .as_ref()
            .map_or(vec![0.0], |map| map.texture.pixels.to_rgba32f().into_raw())
    };
    let mean = |gaps: Vec<f32>| gaps.iter().sum::<f32>() / gaps.len() as f32;
    let pairs = || corners(a).into_iter().zip(corners(b));
    [
        mean(pairs().map(|(a, b)| a.0.distance(b.0)).collect()),
        mean(pairs().map(|(a, b)| a.1.distance(b.1)).collect()),
        mean(texels(a).iter().zip(texels(b)).map(|(a, b)| (a - b).abs()).collect()),
    ]
}

#[test]
fn each_repairable_fault_is_undone_and_a_healthy_file_is_copied() {
    let bytes = Model::healthy(5).glb().into_bytes().unwrap();
    let (outcome, healthy) = fixed(&[("a.glb", &bytes)], "b.glb", None);
    assert!(outcome.fixed.is_empty() && outcome.file.unwrap().0 == bytes);
    let mut wrong = Vec::new();
    for (kind, words, plant) in REPAIRABLE {
        let mut model = Model::healthy(5);
        plant(&mut model);
        let (outcome, scene) =
            fixed(&[("a.glb", &model.glb().into_bytes().unwrap())], "b.glb", None);
        let (left, gaps) = (kinds(&check::report(&scene, false).findings), gaps(&scene, &healthy));
        if !kinds(&outcome.fixed).starts_with(kind)
            || !left.is_empty()
            || !outcome.left.is_empty()
            || gaps[0].max(gaps[1]) > 0.04
            || gaps[2] > 1e-4
        {
            wrong.push(format!(
                "{kind} ({words}): fixed {}; left {left}; {gaps:?}",
                kinds(&outcome.fixed)
            ));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn following_all_of_the_advice_leaves_a_correct_model() {
    let mut model = Model::healthy(6);
    let healthy = fixed(&[("a.glb", &model.glb().into_bytes().unwrap())], "b.glb", None).1;
    model.normals(|n| glam::vec3(n.x, n.z, n.y));
    model.texels(|t| glam::vec4(1.0, 1.0 - t.y, 1.0, t.x));
    model.meshes.iter_mut().flat_map(|it| &mut it.tangents).for_each(|it| it.w = 1.0);
    let bytes = model.glb().into_bytes().unwrap();
    assert_eq!(
        kinds(&fixed(&[("a.glb", &bytes)], "b.glb", None).0.left),
        "error green-flipped, note tangent-sign"
    );
    let (outcome, scene) = fixed(&[("a.glb", &bytes)], "b.glb", Some(Channel::Green));
    assert!(
        outcome.left.is_empty() && gaps(&scene, &healthy).iter().all(|it| *it < 0.01),
        "{}",
        kinds(&outcome.left)
    );
}

/// Every value of `old` is still there, but at the `changed` paths.
fn assert_kept(old: &Value, new: &Value, path: &str, changed: &[&str]) {
    match old {
        _ if changed.iter().any(|it| path.ends_with(it)) => {}
        Value::Object(members) => members
            .iter()
            .for_each(|(key, it)| assert_kept(it, &new[key], &format!("{path}/{key}"), changed)),
        Value::Array(all) => all
            .iter()
            .enumerate()
            .for_each(|(at, it)| assert_kept(it, &new[at], &format!("{path}/{at}"), changed)),
        _ => assert_eq!(old, new, "{path}"),
    }
}

#[test]
fn everything_else_survives_exactly() {
    let mut model = Model::healthy(7);
    model.meshes.iter_mut().flat_map(|it| &mut it.tangents).for_each(|it| it.w = 1.0);
    // Welding the mirror seam leaves vertices that must be split again.
    model.meshes[1].tangents.iter_mut().for_each(|it| *it = glam::Vec4::new(1.0, 0.0, 0.0, 0.0));
    model.meshes[1].weld();
    model.texels(|t| t.with_z(0.0).with_w(0.3 + 0.1 * t.x));
    let mut file = model.glb();
    let count = model.meshes[1].vertices.len();
    let attributes = [
        ("JOINTS_0", file.accessor(&vec![[0_u16; 4]; count])),
        ("WEIGHTS_0", file.accessor(&vec![[1.0_f32, 0.0, 0.0, 0.0]; count])),
        (
            "_ID",
            file.accessor(&Vec::from_iter(
                model.meshes[1].vertices.iter().map(|it| [(100.0 * it.position.x) as u16]),
            )),
        ),
    ];
    attributes.iter().for_each(|(name, index)| {
        file.json["meshes"][1]["primitives"][0]["attributes"][name] = json!(index)
    });
    let joint = file.push("nodes", json!({ "name": "Hüfte", "rotation": [0.0, 0.6, 0.0, 0.8], "extras": { "weight": 0.1 + 0.2, "id": u64::MAX } }));
    (file.json["skins"], file.json["nodes"][1]["skin"]) =
        (json!([{ "joints": [joint] }]), json!(0));
    let sampler =
        json!({ "input": file.accessor(&[[0.0_f32]]), "output": file.accessor(&[[1.0_f32; 3]]) });
    file.json["animations"] = json!([{ "samplers": [sampler], "channels": [{ "sampler": 0, "target": { "node": joint, "path": "scale" } }] }]);
    file.json["extensions"] = json!({ "ACME_unknown": { "list": [1, 2.5e-300, null] } });
    file.push("scenes", json!({ "name": "empty" }));
    file.push("images", json!({ "uri": "other%20image.png" }));
    let (buffer, mut json) = (file.buffer, file.json);
    json["buffers"] = json!([{ "byteLength": buffer.len() }]);
    let binary = glb::assembled(&json, Some(&buffer), b"\x04\0\0\0ACMEdata").unwrap();
    json["buffers"][0]["uri"] = "a.bin".into();

    for (name, bytes, out) in
        [("a.glb", binary, "b.glb"), ("a.gltf", json.to_string().into(), "out/b.gltf")]
    {
        let (outcome, scene) = fixed(&[(name, &bytes), ("a.bin", &buffer)], out, None);
        assert_eq!(kinds(&outcome.left), "");
        let written = outcome.file.unwrap().0;
        let ((old, _), (new, blob)) =
            (File::parse(&bytes).unwrap(), File::parse(&written).unwrap());
        let split = "meshes/1/primitives/0";
        assert_kept(
            &old.json,
            &new.json,
            "",
            &["TANGENT", "images/0/bufferView", "buffers/0/byteLength", "uri", split],
        );
        match blob {
            Some(blob) => assert!(blob.starts_with(&buffer) && written.ends_with(b"ACMEdata")),
            None => assert_eq!(
                [&new.json["buffers"][0]["uri"], &new.json["images"][1]["uri"]],
                ["../a.bin", "../other%20image.png"]
            ),
        }

        let texels =
            scene.materials[0].normal_map.as_ref().unwrap().texture.pixels.as_rgba16().unwrap();
        let before = image::load_from_memory(&model.image().unwrap()).unwrap().into_rgba16();
        assert!(
            texels
                .pixels()
                .zip(before.pixels())
                .all(|(a, b)| [0, 1, 3].iter().all(|&it| a[it] == b[it]))
        );
        if name == "a.glb" {
            let file = File::open(Path::new(name), &written).unwrap();
            let stored = import::gltf::Stored::of(&file, [1, 0]).unwrap();
            let read = |name| {
                stored
                    .vectors(
                        &file.json["meshes"][1]["primitives"][0]["attributes"][name],
                        0..stored.vertex_count,
                    )
                    .unwrap()
            };
            assert!(stored.vertex_count > count);
            assert!(
                read("POSITION")
                    .iter()
                    .zip(read("_ID"))
                    .all(|(at, id)| f64::from((100.0 * at.x as f32) as u16) == id.x)
            );
        }
    }
}

#[test]
fn what_cannot_be_kept_whole_is_left_with_the_reason() {
    let mut model = Model::healthy(8);
    model.texels(|t| t.with_z(0.0));
    let mut file = model.glb();
    file.json["materials"][0]["occlusionTexture"] = json!({ "index": 0 });
    let bytes = file.into_bytes().unwrap();
    let outcome = fixed(&[("a.glb", &bytes)], "b.glb", None).0;
    assert!(outcome.left[0].message.contains("another slot") && outcome.file.unwrap().0 == bytes);

    let blocky = Model { jpeg_quality: Some(15), ..Model::healthy(8) }.image().unwrap();
    let outcome = fixed(&[("a.jpg", &blocky)], "b.png", None).0;
    assert_eq!(kinds(&outcome.left), "warning jpeg-blocks");
}

#[test]
fn a_flip_says_which_maps_it_missed_and_a_png_keeps_its_text() {
    let mut file = Model::healthy(8).glb();
    file.json["materials"][0]["extensions"] = json!({ "KHR_materials_clearcoat": { "clearcoatFactor": 1, "clearcoatNormalTexture": { "index": 1 } } });
    let copy = file.json["images"][0].clone();
    file.push("images", copy);
    file.push("textures", json!({ "source": 1 }));
    let outcome = fixed(&[("a.glb", &file.into_bytes().unwrap())], "b.glb", Some(Channel::Green)).0;
    assert!(kinds(&outcome.left).contains("warning unread-map"), "{}", kinds(&outcome.left));

    // Its length, its type, its text and its checksum.
    let note = b"\0\0\0\x09tEXtAuthor\0me\x06\x20\x70\xfa";
    let png = Model::healthy(8).image().unwrap();
    let noted = [&png[..33], note, &png[33..]].concat();
    let flipped = fixed(&[("a.png", &noted)], "b.png", Some(Channel::Green)).0.file.unwrap().0;
    assert!(flipped != noted && flipped.windows(note.len()).filter(|it| it == note).count() == 1);
}

#[test]
fn shared_accessors_stay_shared_and_morph_targets_follow() {
    let healthy = Model { primitives: 40, ..Model::healthy(9) };
    let mut model = healthy.clone();
    let turned = |it: glam::Vec3| glam::vec3(it.x, -it.z, it.y);
    model
        .meshes
        .iter_mut()
        .flat_map(|it| &mut it.vertices)
        .for_each(|it| it.normal = turned(it.normal));
    model.target.as_mut().unwrap()[1].iter_mut().for_each(|it| *it = turned(*it));
    model.tangents(|it| turned(it.truncate()).extend(it.w));
    let mut file = model.glb();
    // Any offsets will do for the tangents, so they get those of the normals.
    for primitive in file.json["meshes"][0]["primitives"].as_array_mut().unwrap() {
        primitive["targets"][0]["TANGENT"] = primitive["targets"][0]["NORMAL"].clone();
    }
    let bytes = file.into_bytes().unwrap();
    let written = fixed_with(&[("a.glb", &bytes)], "b.glb", None, &[]).unwrap().0.file.unwrap().0;
    let file = File::open(Path::new("b.glb"), &written).unwrap();
    let primitives = file.json["meshes"][0]["primitives"].as_array().unwrap();
    assert!(
        primitives
            .iter()
            .all(|it| ["attributes", "targets"].iter().all(|key| it[key] == primitives[0][key]))
    );
    let stored = import::gltf::Stored::of(&file, [0, 0]).unwrap();
    for name in ["NORMAL", "TANGENT"] {
        let offsets =
            stored.vectors(&primitives[0]["targets"][0][name], 0..stored.vertex_count).unwrap();
        let mut pairs = offsets.iter().zip(&healthy.target.as_ref().unwrap()[1]);
        assert!(pairs.all(|(a, b)| a.truncate().as_vec3().distance(*b) < 1e-5), "{name}");
    }
}

#[test]
fn a_texture_that_was_found_loosely_is_found_from_another_folder() {
    let model = Model::healthy(9);
    for uri in ["textures/N.png", "C:%5CUsers%5Cme%5Cn.png", "/home/me/n.png"] {
        let mut file = model.glb();
        file.json["images"] = json!([{ "uri": uri }]);
        let files =
            [("a.glb", &file.into_bytes().unwrap()[..]), ("n.png", &model.image().unwrap())];
        assert!(fixed(&files, "out/b.glb", None).1.has_normal_maps(), "{uri}");
    }
}

#[test]
fn a_map_with_channels_that_would_be_lost_is_refused() {
    use exr::prelude::*;
    let channel = |name, value: f32| AnyChannel::new(name, FlatSamples::F32(vec![value; 64]));
    let channels =
        [channel("R", 0.5), channel("G", 0.5), channel("B", 1.0), channel("height.Y", 0.3)];
    let mut file = std::io::Cursor::new(Vec::new());
    Image::from_channels((8, 8), AnyChannels::sort(channels.into_iter().collect()))
        .write()
        .to_buffered(&mut file)
        .unwrap();
    let error =
        fixed_with(&[("a.exr", file.get_ref())], "b.exr", Some(Channel::Green), &[]).err().unwrap();
    assert!(format!("{error:#}").contains("would be lost"), "{error:#}");
}

fn kinds_fixed_by_default(name: &str, bytes: &[u8]) -> String {
    kinds(&fixed_with(&[(name, bytes)], &format!("fixed-{name}"), None, &[]).unwrap().0.fixed)
}

#[test]
fn a_rooms_normals_and_a_grass_cards_are_not_changed_unasked() {
    let mut room = Model::of(vec![cube(Vec3::ZERO, 5.0)]);
    room.normals(|n| -n);
    let solid = room.glb().into_bytes().unwrap();
    room.meshes.push(cube(Vec3::ZERO, 1.0));
    assert_eq!(kinds_fixed_by_default("a.glb", &solid), "error inverted-normals");
    assert_eq!(kinds_fixed_by_default("a.glb", &room.glb().into_bytes().unwrap()), "");

    // The ball's change of axes would turn the card's upward normal to its front.
    let mut meadow = Model::of(vec![ball(&mut fastrand::Rng::with_seed(1), Vec3::ZERO, Vec3::ONE)]);
    meadow.normals(|n| glam::vec3(n.x, n.z, -n.y));
    let corners =
        [[2.0, 0.0], [3.0, 0.0], [3.0, 1.0], [2.0, 1.0]].map(|[x, y]| glam::dvec3(x, y, 0.0));
    let mut card = crate::scene::shapes::facet(&corners, glam::DVec3::Z);
    card.vertices.iter_mut().for_each(|it| it.normal = Vec3::Y);
    meadow.meshes.push(card);
    meadow.material = json!({ "doubleSided": true });
    let (outcome, scene) =
        fixed_with(&[("a.glb", &meadow.glb().into_bytes().unwrap())], "b.glb", None, &[]).unwrap();
    assert_eq!(kinds(&outcome.fixed), "error normals-off-surface");
    assert!(scene.meshes[1].vertices.iter().all(|it| it.normal == Vec3::Y));
}

#[test]
fn blue_is_filled_only_if_it_is_empty_and_the_slopes_make_a_surface() {
    let fixed = |change: fn(glam::Vec2, glam::Vec2) -> Vec3| {
        let mut map = Model::healthy(1).map.unwrap();
        for (x, y, texel) in map.enumerate_pixels_mut() {
            let place = std::f32::consts::TAU * glam::vec2(x as f32, y as f32) / 48.0;
            texel.0 = change(glam::vec2(texel[0], texel[1]), place).extend(1.0).to_array();
        }
        let pixels = image::DynamicImage::from(map).into_rgb8().into();
        kinds_fixed_by_default("a.png", &map::encoded(&pixels, image::ImageFormat::Png).unwrap())
    };
    assert_eq!(fixed(|xy, _| xy.extend(0.0)), "error not-a-normal-map");
    assert_eq!(fixed(|xy, place| xy.extend(0.012 + 0.01 * place.x.sin())), "", "a faint height");
    let flow = |_, place: glam::Vec2| {
        glam::vec3(0.5 + 0.2 * place.y.sin(), 0.5 + 0.2 * (2.0 * place.x).cos(), 0.0)
    };
    assert_eq!(fixed(flow), "", "a flow map");
}
