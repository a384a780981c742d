//! Files as exporters write them, and what must come of them.

use std::io::Cursor;

use base64::Engine;
use glam::{DVec3, Vec3, Vec4, dvec2, vec3, vec4};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

use super::*;
use crate::{
    fixtures::{load, triangle_as_gltf},
    scene::tangents,
};

pub fn asset(name: &str) -> Result<Scene> {
    model(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("../../assets").join(name),
        Tangents::WhereMapped,
        &Progress::default(),
    )
}

fn obj(text: &str) -> Scene {
    load(&[("a.obj", text)]).unwrap()
}

fn refusal(name: &str, bytes: impl AsRef<[u8]>) -> String {
    format!("{:#}", load(&[(name, bytes)]).err().expect("it should be refused"))
}

fn image_file(texel: [u8; 3], format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::RgbImage::from_pixel(8, 8, image::Rgb(texel)).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n";
const FACE: &str = "f 1/1 2/2 3/3 4/4\n";

fn with_material(name: impl AsRef<[u8]>, mtl: impl AsRef<[u8]>, texture: (&str, Vec<u8>)) -> Scene {
    let obj =
        [b"mtllib A.mtl\n", SQUARE.as_bytes(), b"usemtl ", name.as_ref(), b"\n", FACE.as_bytes()]
            .concat();
    load(&[("a.obj", obj), ("a.mtl", mtl.as_ref().into()), texture]).unwrap()
}

#[test]
fn frames_have_their_fixed_points_and_degenerate_ones_are_errors() {
    let positions = [DVec3::ZERO, DVec3::X, DVec3::Y];
    let uvs = |second_u| [dvec2(0.0, 0.0), dvec2(second_u, 0.0), dvec2(0.0, 1.0)];
    let tilted = dvec3(0.2, 0.8, 0.56).normalize();
    for w in [1.0, -1.0] {
        let frame = tangents::frame(positions, uvs(w), DVec3::Z).unwrap();
        let (tangent, unsigned) = (frame.truncate(), DVec3::Z.cross(frame.truncate()));
        assert_eq!((tangent, frame.w, frame.w * unsigned), (w * DVec3::X, w, DVec3::Y));
        let in_world =
            |bitangent: DVec3| w * tilted.x * tangent + tilted.y * bitangent + tilted.z * DVec3::Z;
        assert!((in_world(w * unsigned).dot(tilted) - 1.0).abs() < 1e-12);
        assert!(
            (in_world(unsigned).dot(tilted) - if w < 0.0 { -0.2882448 } else { 1.0 }).abs() < 1e-7
        );
        let built =
            obj(&format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt {w} 0\nvt 0 1\nf 1/1 2/2 3/3\n"));
        assert_eq!(built.meshes[0].tangents, [frame.as_vec4(); 3]);
    }
    assert!(tangents::frame(positions, uvs(1.0), DVec3::ZERO).is_err());
    assert!(tangents::frame(positions, uvs(0.0), DVec3::Z).is_err());
    assert!(tangents::frame(positions, uvs(1.0), DVec3::X).is_err());
    assert!(
        tangents::frame(positions, uvs(1.0).map(|uv| 0.5 + uv * 2.0 / 4096.0), DVec3::Z).is_ok()
    );
}

#[test]
fn the_plates_seam_is_split_and_the_mesh_faults_undo_that() {
    let scene = asset("plate.obj").unwrap();
    let mesh = &scene.meshes[0];
    assert!(scene.warnings.is_empty() && asset("banner.obj").unwrap().warnings.is_empty());
    assert_eq!(
        (mesh.vertices.len(), 2 * mesh.mirrored_triangles()),
        (12 * 25, mesh.triangles.len())
    );
    assert!(mesh.triangles.iter().all(|triangle| {
        triangle
            .iter()
            .all(|&at| mesh.tangents[at as usize].w == mesh.tangents[triangle[0] as usize].w)
    }));
    for (vertex, averaged) in mesh.vertices.iter().zip(tangents::averaged(mesh)) {
        assert_eq!(averaged.w == 0.0, vertex.position.x == 0.0);
    }
    let banner = &asset("banner.obj").unwrap().meshes[0];
    let tilt = |tangents: &[Vec4]| {
        banner
            .vertices
            .iter()
            .zip(tangents)
            .map(|(vertex, tangent)| vertex.normal.dot(tangent.truncate()).abs())
            .fold(0.0, f32::max)
    };
    assert!(tilt(&banner.tangents) < 1e-5 && tilt(&tangents::raw(banner)) > 0.7);
}

#[test]
fn normals_follow_smoothing_groups_or_else_the_crease() {
    let roof = |degrees: f64, first: &str, second: &str| {
        let (height, reach) = degrees.to_radians().sin_cos();
        let text = format!(
            "v -1 0 0\nv -1 1 0\nv 0 0 0\nv 0 1 0\nv {reach} 0 -{height}\nv {reach} 1 -{height}\n{first}\nf 1 3 4 2\n{second}\nf 3 5 6 4\n"
        );
        obj(&text).meshes[0].vertices.len()
    };
    assert_eq!([roof(59.0, "", ""), roof(60.0, "", ""), roof(61.0, "", "")], [6, 6, 8]);
    assert_eq!(
        [
            roof(90.0, "s 1", ""),
            roof(90.0, "S ON", ""),
            roof(10.0, "s 1", "s 2"),
            roof(10.0, "s 0", "")
        ],
        [6, 6, 8, 8]
    );
    // Each face counts by its angle, however it was cut.
    let corner = obj(
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv 1 1 0\ns 1\nf 1 2 5\nf 1 5 3\nf 1 3 4\nf 1 4 2\n",
    );
    assert!(corner.meshes[0].vertices[0].normal.distance(Vec3::ONE.normalize()) < 1e-6);
}

#[test]
fn exporters_spellings_change_nothing() {
    let plain = format!("{SQUARE}{FACE}");
    let variants = [
        plain.replace('\n', "\r"),
        plain.replace('\n', " \t\r\n\r\n"),
        plain.to_uppercase().replace(' ', "\t "),
        plain.replace('\n', "#note\n"),
        plain.replace('\n', " # C:\\models\\\n"),
        plain.replace(" 1 ", " \\ \r\n 1,0e0 "),
        plain.replace("v 1 1 0", "v 1, 1, 0").replace("vt 1 0", "vt 1"),
        plain.replace("v 1 1 0", "v 2 2 0 2").replace("v 0 1 0", "v 0 1 0 .5 .5 .5 1"),
        format!("{SQUARE}f -4/-4/ -3/-3/ -2/-2/ -1/-1/\n\u{1a}"),
        format!("{SQUARE}g parts\\\n{FACE}"),
        format!("{FACE}\u{feff}{SQUARE}g\nl 1 2\np 1\n"),
    ];
    let contents = |scene: &Scene| {
        format!(
            "{:?}",
            (
                &scene.meshes[0].vertices,
                &scene.meshes[0].uvs,
                &scene.meshes[0].triangles,
                &scene.warnings
            )
        )
    };
    for variant in variants {
        assert_eq!(contents(&obj(&variant)), contents(&obj(&plain)), "{variant:?}");
    }
    for spelling in ["nan", "-NaN(ind)", "1.#QNAN0", "-1.#IND00", "inf", "0"] {
        let scene =
            obj(&format!("{SQUARE}vn {spelling} {spelling} {spelling}\nf 1//1 2//1 3//1\n"));
        assert!(
            scene.warnings[0].contains("a.obj:10") && scene.meshes[0].vertices[0].normal == Vec3::Z,
            "{spelling}"
        );
    }
}

#[test]
fn broken_objs_are_refused_with_the_line_and_the_cause() {
    let cases = [
        ("v 0 0\n", "a.obj:9: a vertex needs three"),
        ("v 0 x 0\n", "a.obj:9: 'x' is not a number"),
        ("v 0 nan 0\n", "a.obj:9: 'nan' is not a finite"),
        ("\nvn 0 1\n", "a.obj:10:"),
        ("f 1 2 5\nf 1 2 3\n", "a.obj:9: vertex 5 is out of range"),
        ("f 1/9 2/1 3/1\n", "a.obj:9: texture coordinate 9 is out of range"),
        ("f 1//2 2//1 3//1\nvn 0 0 1\n", "a.obj:9: normal 2 is out of range"),
        ("f 1 2 -5\n", "a.obj:9: vertex -5 is out of range"),
        ("f 0 1 2\n", "a.obj:9: a corner has no vertex"),
        ("f 1 2 3.5\n", "a.obj:9: '3.5' is not a vertex index"),
        ("f 1 2 3\nf 1 3", "a.obj:10: the file ends in the middle"),
        ("v 1e999 0 0\nf 1 2 5\n", "a.obj:10: a corner is not finite"),
    ];
    for (ending, message) in cases {
        let said = refusal("a.obj", format!("{SQUARE}{ending}"));
        assert!(said.contains(message), "{said}");
    }
}

#[test]
fn indices_of_absent_attributes_are_warned_of_and_vertex_colours_are_read() {
    for colors in [["1 0 0", "0.5 0.5 0.5"], ["255 0 0", "127.5 127.5 127.5"]] {
        let scene = obj(&format!(
            "v 0 0 0 {}\nv 1 0 0 {}\nv 0 1 0\nf 1/1/1 2/2/2 3/3/3\n",
            colors[0], colors[1]
        ));
        assert!(
            scene.warnings.len() == 2 && scene.warnings[1].contains("a.obj:4: its faces have 'vn'")
        );
        let [red, grey, none] = scene.meshes[0].colors[..] else { panic!() };
        assert!(
            (red, none) == (vec4(1.0, 0.0, 0.0, 1.0), Vec4::ONE) && (grey.x - 0.214).abs() < 1e-3
        );
    }
    let png = image_file([128, 128, 255], image::ImageFormat::Png);
    assert!(with_material("m", "newmtl m\nbump -bm n.png\n", ("n.png", png)).has_normal_maps());
}

#[test]
fn inconsistent_winding_is_warned_of() {
    for faces in ["f 1 2 3\nf 1 4 3\n", "vn 0 0 -1\nf 1//1 2//1 3//1\n"] {
        assert!(obj(&format!("{SQUARE}{faces}")).warnings[0].contains("--two-sided"));
    }
    assert!(obj(&format!("{SQUARE}f 1 2 3\nf 3 2 1\n")).warnings.is_empty());
}

#[test]
fn names_are_matched_however_they_were_saved() {
    let png = || image_file([200, 60, 40], image::ImageFormat::Png);
    let cases: [(&[u8], &[u8], &str); 7] = [
        (
            b"Material #25",
            b"newmtl Material #26\nnewmtl Material #25\nKD 1,0 0 0\nmap_kd A#1.png",
            "a#1.png",
        ),
        (
            b"red # note",
            b"newmtl RED #note\nKd 1 0 0\nmap_Kd -s 1 1 1 -clamp on my map.png # note",
            "my map.png",
        ),
        (
            b"gr\xFCn",
            "newmtl grün\nKd 1 0 0\nmap_Kd \"Würfel.PNG\"".as_bytes(),
            "wu\u{308}rfel.png",
        ),
        ("grün".as_bytes(), b"newmtl gr\xFCn\rKd 1 0 0\rmap_Kd w\xFCrfel.png", "würfel.png"),
        (b"a  b", b"newmtl\ta b\nKd 1 0 0\nmap_Kd C:\\Users\\me\\Maps\\a.png -bm 1", "maps/a.png"),
        (
            "红".as_bytes(),
            "newmtl 蓝\nKd 0 0 1\nnewmtl 红\nKd 1 0 0\nmap_Kd .\\a.png".as_bytes(),
            "a.png",
        ),
        (b"", b"newmtl\nKd 1 0 0\nKs 0\nillum x\nmap_Kd a.png", "a.png"),
    ];
    for (name, mtl, file) in cases {
        let scene = with_material(name, mtl, (file, png()));
        assert_eq!((scene.materials[0].base_color, &scene.warnings), (Vec3::X, &vec![]), "{file}");
        assert!(scene.materials[0].color_map.as_ref().unwrap().texture.name.ends_with(file));
    }
}

#[test]
fn normal_maps_are_read_in_each_format_and_height_maps_are_not() {
    for (name, format) in [
        ("n.png", image::ImageFormat::Png),
        ("n.jpg", image::ImageFormat::Jpeg),
        ("n.tga", image::ImageFormat::Tga),
    ] {
        let with = |texel| {
            with_material(
                "m",
                format!("newmtl m\nbump -bm 0,5 {name}\n"),
                (name, image_file(texel, format)),
            )
        };
        let (normals, heights) = (with([128, 128, 255]), with([90, 90, 90]));
        assert!(
            normals.has_normal_maps()
                && normals.warnings.is_empty()
                && normals.materials[0].normal_scale == 0.5
        );
        assert!(!heights.has_normal_maps() && heights.warnings[0].contains("height map"));
    }
    assert!(
        with_material("m", "newmtl m\nmap_Kd n.png\n", ("n.png", b"\x89PNG".into())).warnings[0]
            .contains("n.png")
    );
}

#[test]
fn gltf_nodes_materials_and_supplied_tangents_are_honoured() {
    let mut document = triangle_as_gltf(-1.0, true);
    let map = base64::engine::general_purpose::STANDARD
        .encode(image_file([128, 128, 255], image::ImageFormat::Png));
    document["nodes"] =
        json!([{ "children": [1], "translation": [5, 0, 0] }, { "mesh": 0, "scale": [-2, 3, 1] }]);
    document["meshes"][0]["primitives"][0]["material"] = json!(0);
    // These UVs would give other tangents than the supplied ones.
    document["accessors"][2]["byteOffset"] = json!(0);
    document["materials"] = json!([{ "doubleSided": true, "normalTexture": { "index": 0, "scale": 2 }, "pbrMetallicRoughness": { "baseColorFactor": [0.5, 0.25, 1, 1] } }]);
    (document["textures"], document["images"]) =
        (json!([{ "source": 0 }]), json!([{ "uri": format!("data:image/png;base64,{map}") }]));
    let mut text = document.to_string();
    text += &" ".repeat(4 - text.len() % 4);
    let header = [0x4654_6C67, 2, 20 + text.len() as u32, text.len() as u32, 0x4E4F_534A]
        .map(u32::to_le_bytes)
        .concat();
    for file in
        [("a.gltf", text.clone().into_bytes()), ("a.GLB", [header, text.into_bytes()].concat())]
    {
        let scene = load(&[file]).unwrap();
        let material = &scene.materials[0];
        assert!(material.two_sided && material.normal_map.is_some());
        assert_eq!(
            (material.base_color, material.normal_scale, scene.area()),
            (vec3(0.5, 0.25, 1.0), 2.0, 3.0)
        );
        assert_eq!(
            (scene.staging.camera.target, scene.meshes[0].tangents[0]),
            (dvec3(4.0, 1.5, 0.0), vec4(-1.0, 0.0, 0.0, -1.0))
        );
    }
}

#[test]
fn gltf_opens_with_custom_attributes_and_with_no_scene() {
    let mut document = triangle_as_gltf(1.0, false);
    document["meshes"][0]["primitives"][0]["attributes"]["_BATCHID"] = json!(0);
    document.as_object_mut().unwrap().retain(|key, _| !key.starts_with("scene"));
    assert_eq!(load(&[("a.gltf", document.to_string())]).unwrap().area(), 0.5);
}

#[test]
fn the_camera_starts_in_front_of_a_sheet_wherever_it_is() {
    for (face, side) in [("f 1 2 3", 1.0), ("f 3 2 1", -1.0)] {
        let Staging { camera, to_light, .. } = obj(&format!("{SQUARE}{face}\n")).staging;
        assert!(side * camera.eye.z > 0.0 && side * to_light.z > 0.0);
    }
    obj("v 1e13 0 0\nv 1e13 1 0\nv 1e13 0 1\nf 1 2 3\n").staging.camera.check().unwrap();
}

#[test]
fn broken_gltf_is_refused_with_the_cause() {
    let cases = [
        ("/asset", json!(3), "not valid glTF"),
        ("/buffers/0/uri", json!("https://example.invalid/a.bin"), "nothing is fetched"),
        ("/buffers/0/uri", json!("gone.bin"), "'gone.bin' is missing"),
        ("/accessors/0/byteOffset", json!(140), "past the end"),
        ("/accessors/1/type", json!("VEC2"), "wrong type"),
        ("/accessors/0/count", json!(90_000_000), "limit of 20000000"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(9), "accessor 9"),
        ("/nodes/0", json!({ "mesh": 0, "scale": [1e30, 1, 1] }), "node 0: its transform"),
        (
            "/nodes/0",
            json!({ "mesh": 0, "matrix": [1, 0, 0, 1e9, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1] }),
            "last row",
        ),
        ("/nodes/0", json!({ "children": [0] }), "its own ancestor"),
    ];
    for (pointer, value, message) in cases {
        let mut document = triangle_as_gltf(1.0, false);
        *document.pointer_mut(pointer).unwrap() = value;
        let said = refusal("a.gltf", document.to_string());
        assert!(said.contains(message) && said.contains("a.gltf"), "{said}");
    }
    let mut document = triangle_as_gltf(1.0, false);
    document["extensionsRequired"] = json!(["EXT_unheard_of"]);
    assert!(refusal("a.gltf", document.to_string()).contains("EXT_unheard_of"));
    assert!(refusal("a.glb", b"glTF\x02\0\0\0\x04\0\0\0").contains("cut short"));
}

#[test]
fn a_texture_that_is_not_all_there_is_left_out_with_the_cause() {
    let whole = image_file([200, 40, 40], image::ImageFormat::Jpeg);
    let warnings = |bytes: &[u8]| {
        with_material("m", "newmtl m\nmap_Kd a.jpg\n", ("a.jpg", bytes.into())).warnings.concat()
    };
    assert_eq!(warnings(&[&whole[..], b"\xFF\xDA, and a phone's video"].concat()), "");
    let thumbnail = b"\xFF\xE1\x00\x04\xFF\xD9";
    let cut = [&whole[..2], thumbnail, &whole[2..whole.len() - 4]].concat();
    assert!(warnings(&cut).contains("the JPEG is cut short"));
    assert!(warnings(b"version https://git-lfs.github.com/spec/v1\n").contains("Git LFS"));
}

#[test]
fn a_huge_fan_has_right_tangents_and_a_huge_concave_face_is_refused() {
    let disc = |corners: usize, dent: f64| {
        let corner = |k: usize| {
            let turn = std::f64::consts::TAU * k as f64 / corners as f64;
            let (x, y) = (glam::DVec2::from_angle(turn) * (1.0 - dent * (k % 2) as f64)).into();
            format!("v {x} {y} 0\nvt {x} {y}\n")
        };
        let face: String = (1..=corners).map(|k| format!(" {k}/{k}")).collect();
        format!("{}f{face}\n", (0..corners).map(corner).collect::<String>())
    };
    let is_right = |tangent: &Vec4| tangent.abs_diff_eq(vec4(1.0, 0.0, 0.0, 1.0), 1e-3);
    assert!(obj(&disc(2500, 0.0)).meshes[0].tangents.iter().all(is_right));
    assert!(refusal("a.obj", disc(20_002, 0.5)).contains("a.obj:40005: this concave face"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_statements_give_a_correct_mesh_or_an_error(
        obj in "((v|vt|vn|f|s|usemtl|#)( (-?[0-4]|[1-4]/[0-4]?/[0-2]?|0,5|nan|é|\\\\|#)){0,5}(\n|\r)){0,8}",
        mtl in "((newmtl|Kd|Ns|map_Kd|bump)( (1|-bm|-s|é|\"|#)){0,4}\n){0,6}",
    ) {
        if let Ok(scene) = load(&[("a.obj", format!("mtllib a.mtl\n{SQUARE}vn 0 0 1\nvn 0 1 0\n{obj}{FACE}")), ("a.mtl", mtl)]) {
            let mesh = &scene.meshes[0];
            prop_assert!(mesh.vertices.iter().all(|vertex| vertex.position.is_finite() && vertex.normal.is_normalized()));
            prop_assert!(mesh.triangles.as_flattened().iter().all(|&index| (index as usize) < mesh.vertices.len()));
            prop_assert!(mesh.tangents.len() == mesh.vertices.len() && mesh.tangents.iter().all(|tangent| tangent.is_finite()));
        }
    }

    #[test]
    fn a_polygon_keeps_its_area_and_its_front_in_any_plane(radii in prop::collection::vec(0.2..1.0_f64, 4..12), tilt in 0.0..6.3_f64) {
        let turn = glam::DQuat::from_axis_angle(dvec3(0.6, 0.8, 0.0), tilt);
        let step = std::f64::consts::TAU / radii.len() as f64;
        let points = radii.iter().enumerate().map(|(k, radius)| turn * (glam::DVec2::from_angle(k as f64 * step) * radius).extend(0.0));
        let text: String = points.map(|p| format!("v {} {} {}\n", p.x, p.y, p.z)).collect();
        let scene = obj(&format!("{text}f {}\n", (1..=radii.len()).map(|k| format!("{k} ")).collect::<String>()));
        let area: f64 = (0..radii.len()).map(|k| radii[k] * radii[(k + 1) % radii.len()] * step.sin() / 2.0).sum();
        prop_assert!((scene.area() - area).abs() < 1e-5 && scene.warnings.is_empty());
        prop_assert!(scene.meshes[0].vertices[0].normal.as_dvec3().distance(turn * DVec3::Z) < 1e-5);
    }
}
