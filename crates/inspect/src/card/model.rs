//! The card as a binary glTF.
//!
//! Ink stands on a dark board whose normal is tilted, so the two differ in a normal view as well.

use std::{f64::consts::FRAC_PI_2, io::Cursor};

use anyhow::Result;
use glam::{DMat3, DMat4, DQuat, DVec2, DVec3, dvec2, dvec3};
use image::{ImageFormat, Rgb, RgbImage};
use serde_json::{Value, json};

use super::*;
use crate::{
    io::glb::Glb,
    scene::{Mesh, shapes},
};

const METRES_PER_CELL: f64 = 0.25;
/// How far the board is behind the rest, in cells. The crosses are halfway.
const DEPTH: f64 = 0.04;
const BOARD_NORMAL: DVec3 = dvec3(-0.6, -0.72, 0.35);
const LABEL_HEIGHT: f64 = 0.098;
const BARS: [[u8; 3]; 8] = [
    [255, 255, 255],
    [255, 235, 90],
    [120, 235, 245],
    [140, 235, 120],
    [130, 30, 120],
    [140, 25, 25],
    [25, 35, 140],
    [10, 10, 10],
];

/// In the order of the file's materials.
#[derive(Clone, Copy)]
enum Paint {
    Grey,
    Mapped,
    TwoSided,
    Ink,
    Board,
    Bars,
}

pub fn glb() -> Result<Vec<u8>> {
    glb_of(Version::Two)
}

pub(super) fn glb_of(version: Version) -> Result<Vec<u8>> {
    let matt = |name: &str, grey: f64| {
        let color = [grey, grey, grey, 1.0];
        json!({ "name": name, "pbrMetallicRoughness": { "baseColorFactor": color, "metallicFactor": 0, "roughnessFactor": 1 } })
    };
    let mut json = json!({
        "asset": { "version": "2.0", "generator": format!("octalab test card {}", version.number()) },
        "scene": 0,
        "materials": [matt("plain", 0.6), matt("mapped", 0.6), matt("two-sided", 0.6), matt("ink", 0.85), matt("board", 0.015), matt("bars", 0.85)],
        "samplers": [{ "magFilter": 9729, "minFilter": 9729, "wrapS": 33071, "wrapT": 33071 }],
    });
    json["materials"][Paint::Mapped as usize]["normalTexture"] = json!({ "index": 0 });
    json["materials"][Paint::TwoSided as usize]["doubleSided"] = true.into();
    json["materials"][Paint::Bars as usize]["pbrMetallicRoughness"]["baseColorTexture"] =
        json!({ "index": 1 });
    let mut file = Glb { json, buffer: Vec::new(), index: 0 };
    // Engines that derive tangents in the fragment shader need U and V to have one scale.
    let normal = |x: u32, y: u32| {
        let at = dvec2(f64::from(x) - 127.5, 63.5 - f64::from(y % 128)) / 64.0;
        if y < 128 { dome(at) } else { ridge(at) }
    };
    let code = |n: DVec3| Rgb((127.5 * n + 128.0).to_array().map(|it| it as u8));
    add_texture(&mut file, RgbImage::from_fn(256, 256, |x, y| code(normal(x, y))))?;
    add_texture(&mut file, RgbImage::from_fn(256, 4, |x, _| Rgb(BARS[x as usize / 32])))?;

    add_print(&mut file, version);
    // Each has a mesh of its own, since some engines lose the places of a mesh's instances.
    for centre in plain_tiles() {
        let mesh = add_disc(&mut file, &PLAIN);
        add_node(&mut file, PLAIN.name, mesh, DMat3::IDENTITY, centre.extend(0.0));
    }
    for (tile, centre) in version.tiles() {
        let mesh = add_disc(&mut file, tile);
        match tile.code_path {
            CodePath::Skin => add_skin(&mut file, mesh, centre),
            _ => drop(add_node(&mut file, tile.name, mesh, tile.node, centre.extend(0.0))),
        }
    }
    let nodes = 0..file.json["nodes"].as_array().map_or(0, Vec::len);
    file.json["scenes"] = json!([{ "name": "octalab test card", "nodes": Vec::from_iter(nodes) }]);
    file.into_bytes()
}

/// The card stands on the floor, so that an editor's grid does not cross it.
fn in_world(at: DVec3) -> DVec3 {
    METRES_PER_CELL * (at - DVec3::X * SIZE.x / 2.0)
}

fn add_print(file: &mut Glb, version: Version) {
    let (title, tiles) = (format!("octalab test card {}", version.number()), || version.tiles());
    let mut ink = lettering::quads(&title, dvec2(0.05, 5.3), 0.17);
    ink.extend(lettering::quads(
        "in a correct engine every ball looks the same",
        dvec2(0.05, 5.11),
        0.1,
    ));
    ink.extend(tiles().flat_map(|(tile, centre)| label(tile.name, centre, LABEL_HEIGHT)));
    ink.extend(plain_tiles().flat_map(|centre| label(PLAIN.name, centre, 0.07)));
    for corner in 0..MARKERS.len() {
        let is_dark = marker(version, corner);
        for y in -2..23 {
            let row = Vec::from_iter(-2..23);
            for run in row
                .chunk_by(|a, b| is_dark(*a, y) == is_dark(*b, y))
                .filter(|it| !is_dark(it[0], y))
            {
                let point = |x: i32, y: i32| in_marker(corner, x.into(), y.into());
                ink.push(rectangle([point(run[0], y + 1), point(run[run.len() - 1] + 1, y)]));
            }
        }
    }
    let arms = |centre: DVec2| {
        [CROSS, dvec2(CROSS.y, CROSS.x)]
            .map(|arm| rectangle([centre - RADIUS * arm, centre + RADIUS * arm]))
    };
    let board = rectangle([DVec2::splat(-0.1), SIZE + dvec2(0.1, 0.0)]);
    let mut bars = flat(vec![rectangle(SWATCH)], 0.0, DVec3::Z);
    bars.uvs = rectangle([DVec2::ZERO, DVec2::ONE]).map(|it| it.as_vec2()).into();
    for (name, mesh, paint) in [
        ("board", flat(vec![board], -DEPTH, BOARD_NORMAL), Paint::Board),
        (
            "crosses",
            flat(tiles().flat_map(|it| arms(it.1)).collect(), -DEPTH / 2.0, DVec3::Z),
            Paint::Ink,
        ),
        ("print", flat(ink, 0.0, DVec3::Z), Paint::Ink),
        ("bars", bars, Paint::Bars),
    ] {
        let mesh = add_mesh(file, name, &mesh, paint);
        add_node(file, name, mesh, DMat3::IDENTITY, DVec3::ZERO);
    }
    for (_, centre) in tiles().filter(|(tile, _)| tile.code_path == CodePath::BackFace) {
        let mut witness = flat(vec![rectangle(WITNESS.map(|it| centre + it))], 0.0, DVec3::Z);
        witness.triangles.iter_mut().for_each(|it| it.reverse());
        let mesh = add_mesh(file, "back-face witness", &witness, Paint::TwoSided);
        add_node(file, "back-face witness", mesh, DMat3::IDENTITY, DVec3::ZERO);
    }
}

fn label(name: &str, centre: DVec2, height: f64) -> Vec<[DVec2; 4]> {
    lettering::quads(
        name,
        centre - dvec2(lettering::width(name, height) / 2.0, RADIUS + 0.05 + height),
        height,
    )
}

fn rectangle([low, high]: [DVec2; 2]) -> [DVec2; 4] {
    [low, dvec2(high.x, low.y), high, dvec2(low.x, high.y)]
}

fn flat(quads: Vec<[DVec2; 4]>, z: f64, normal: DVec3) -> Mesh {
    let mut mesh = Mesh::default();
    for quad in quads {
        let mut facet = shapes::facet(&quad.map(|it| METRES_PER_CELL * it.extend(z)), DVec3::Z);
        facet.vertices.iter_mut().for_each(|it| it.normal = normal.normalize().as_vec3());
        mesh.append(facet, 0);
    }
    mesh
}

/// Whatever its node, skin or morph does to it, the result is a disc that has the dome's normals.
fn add_disc(file: &mut Glb, tile: &Tile) -> usize {
    let uvs = if let CodePath::Map { uvs, .. } = tile.code_path { Some(uvs) } else { None };
    let point = |grid: DVec2| {
        let (y, width) = (0.97 * FRAC_PI_2 * (2.0 * grid.y - 1.0)).sin_cos();
        dvec2((2.0 * grid.x - 1.0) * width, y)
    };
    // An engine that has no skins or morphs leaves those discs behind the board.
    let (to_world, behind) = match tile.code_path {
        CodePath::Skin => (QUARTER_TURN, 2.0 * DEPTH),
        CodePath::Morph => (tile.node, 2.0 * DEPTH),
        _ => (tile.node, 0.0),
    };
    let side = if tile.code_path == CodePath::BackFace { -1.0 } else { 1.0 };
    let mut disc = shapes::sheet(if uvs.is_some() { 2 } else { 14 }, 24, |grid| {
        let normal = if uvs.is_some() || tile.code_path == CodePath::Morph {
            DVec3::Z
        } else {
            dome(point(grid))
        };
        let position = METRES_PER_CELL * (RADIUS * point(grid)).extend(-behind);
        shapes::vertex(to_world.inverse() * position, to_world.transpose() * normal * side)
    });
    let points = Vec::from_iter(disc.uvs.drain(..).map(|it| point(it.as_dvec2())));
    if side * to_world.determinant() < 0.0 {
        disc.triangles.iter_mut().for_each(|it| it.reverse());
    }
    if let CodePath::Map { uvs, has_tangents } = tile.code_path {
        let axes = uvs.axes(DVec2::ZERO);
        let tangent = (to_world.inverse() * axes.x_axis.extend(0.0)).normalize();
        let sign = (axes.determinant() * to_world.determinant()).signum();
        disc.uvs.extend(
            points
                .iter()
                .map(|&at| (uvs.axes(at).transpose() * at / 4.0 + dvec2(0.5, 0.75)).as_vec2()),
        );
        disc.tangents =
            vec![tangent.extend(sign).as_vec4(); if has_tangents { points.len() } else { 0 }];
    }
    let paint = match tile.code_path {
        CodePath::Map { .. } => Paint::Mapped,
        CodePath::BackFace => Paint::TwoSided,
        _ => Paint::Grey,
    };
    let mesh = add_mesh(file, tile.name, &disc, paint);
    if tile.code_path == CodePath::Skin {
        let joints = file.accessor(&vec![[0_u16; 4]; points.len()]);
        let weights = file.accessor(&vec![[1.0, 0.0, 0.0, 0.0]; points.len()]);
        let attributes = &mut file.json["meshes"][mesh]["primitives"][0]["attributes"];
        (attributes["JOINTS_0"], attributes["WEIGHTS_0"]) = (joints.into(), weights.into());
    } else if tile.code_path == CodePath::Morph {
        let forwards =
            file.positions(&vec![[0.0, 0.0, (METRES_PER_CELL * behind) as f32]; points.len()]);
        let bends =
            Vec::from_iter(points.iter().map(|&at| (dome(at) - DVec3::Z).as_vec3().to_array()));
        let target = json!([{ "POSITION": forwards, "NORMAL": file.accessor(&bends) }]);
        file.json["meshes"][mesh]["primitives"][0]["targets"] = target;
        file.json["meshes"][mesh]["weights"] = json!([1]);
    }
    mesh
}

/// The disc is bound behind the board, to one joint that turns it and brings it forward.
fn add_skin(file: &mut Glb, mesh: usize, centre: DVec2) {
    let unbind = DMat4::from_translation(DVec3::Z * METRES_PER_CELL * 2.0 * DEPTH);
    let unbind = file.accessor(&[unbind.as_mat4().to_cols_array()]);
    let joint = add_node(file, "joint", Value::Null, QUARTER_TURN, centre.extend(0.0));
    let skin = file.push("skins", json!({ "joints": [joint], "inverseBindMatrices": unbind }));
    file.push("nodes", json!({ "name": "skinned", "mesh": mesh, "skin": skin }));
}

fn add_mesh(file: &mut Glb, name: &str, mesh: &Mesh, paint: Paint) -> usize {
    let mut attributes = json!({
        "POSITION": file.positions(&Vec::from_iter(mesh.vertices.iter().map(|it| it.position.to_array()))),
        "NORMAL": file.accessor(&Vec::from_iter(mesh.vertices.iter().map(|it| it.normal.to_array()))),
    });
    // Some engines draw a mesh with no UVs black, since they can make no tangents for it.
    let projected = || mesh.vertices.iter().map(|it| it.position.truncate()).collect();
    let uvs = if mesh.uvs.is_empty() { &projected() } else { &mesh.uvs };
    attributes["TEXCOORD_0"] =
        file.accessor(&Vec::from_iter(uvs.iter().map(|it| [it.x, 1.0 - it.y]))).into();
    if !mesh.tangents.is_empty() {
        attributes["TANGENT"] =
            file.accessor(&Vec::from_iter(mesh.tangents.iter().map(|it| it.to_array()))).into();
    }
    let indices =
        file.accessor(&Vec::from_iter(mesh.triangles.as_flattened().iter().map(|&it| [it as u16])));
    let primitive =
        json!({ "attributes": attributes, "indices": indices, "material": paint as usize });
    file.push("meshes", json!({ "name": name, "primitives": [primitive] }))
}

/// The node is turned or scaled, and never both.
fn add_node(file: &mut Glb, name: &str, mesh: impl Into<Value>, linear: DMat3, at: DVec3) -> usize {
    let mut node = json!({ "name": name, "translation": in_world(at).to_array() });
    if linear == QUARTER_TURN {
        node["rotation"] = json!(DQuat::from_mat3(&linear).to_array());
    } else if linear != DMat3::IDENTITY {
        node["scale"] = json!((linear * DVec3::ONE).to_array());
    }
    Some(mesh.into()).filter(Value::is_number).into_iter().for_each(|mesh| node["mesh"] = mesh);
    file.push("nodes", node)
}

fn add_texture(file: &mut Glb, texels: RgbImage) -> Result<()> {
    let mut png = Cursor::new(Vec::new());
    texels.write_to(&mut png, ImageFormat::Png)?;
    let view = file.view(png.get_ref());
    let source = file.push("images", json!({ "bufferView": view, "mimeType": "image/png" }));
    file.push("textures", json!({ "source": source, "sampler": 0 }));
    Ok(())
}
