//! Generated models, each healthy and with a fault planted.

use std::{
    f32::consts::{PI, TAU},
    io::Cursor,
    path::Path,
};

use fastrand::Rng;
use glam::{Mat3, Vec2, Vec3, Vec4, Vec4Swizzles, vec2, vec3};
use image::{DynamicImage, ImageFormat, Rgba32FImage, codecs::jpeg::JpegEncoder};
use serde_json::{Value, json};

use super::*;
use crate::{
    catalogue::srgb,
    import,
    io::glb::Glb,
    scene::{Mesh, Vertex, shapes, tangents},
};

/// Meshes that share one material.
#[derive(Clone)]
pub struct Model {
    pub meshes: Vec<Mesh>,
    pub map: Option<Rgba32FImage>,
    pub jpeg_quality: Option<u8>,
    /// The first mesh's morph target: how its positions and its normals move.
    pub target: Option<[Vec<Vec3>; 2]>,
    pub material: Value,
    /// How many primitives each mesh is split into. They share its vertices.
    pub primitives: usize,
}

/// A lumpy ball, whose halves have mirrored UVs.
pub fn ball(random: &mut Rng, centre: Vec3, stretch: Vec3) -> Mesh {
    let (size, phase) = (stretch * vec3(1.0, 0.8 + 0.4 * random.f32(), 1.0), TAU * random.f32());
    let point = |uv: Vec2| {
        let ((sin, cos), (ring, depth)) = ((TAU * uv.x).sin_cos(), (PI * uv.y).sin_cos());
        centre
            + size
                * vec3(ring * sin, -depth, ring * cos)
                * (1.0 + 0.1 * ring * ring * (3.0 * TAU * uv.x + phase).sin())
    };
    let mut mesh = shapes::sheet(32, 16, |uv| {
        let inner = vec2(uv.x as f32, (uv.y as f32).clamp(0.004, 0.996));
        let slope = |step: Vec2| point(inner + 0.002 * step) - point(inner - 0.002 * step);
        Vertex { position: point(inner), normal: slope(Vec2::X).cross(slope(Vec2::Y)).normalize() }
    });
    mesh.uvs.iter_mut().for_each(|uv| uv.x = (2.0 * uv.x - 1.0).abs());
    tangents::build(&mut mesh, |_| false);
    mesh
}

pub fn cube(centre: Vec3, half_side: f32) -> Mesh {
    let mut mesh = Mesh::default();
    for normal in Vec3::AXES.into_iter().flat_map(|it| [it, -it]) {
        let (a, b) = normal.any_orthonormal_pair();
        let corners =
            [a + b, a - b, -a - b, b - a].map(|it| (centre + half_side * (normal + it)).as_dvec3());
        mesh.append(shapes::facet(&corners, normal.as_dvec3()), 0);
    }
    mesh
}

/// The normals of a sum of waves.
fn relief(random: &mut Rng) -> Rgba32FImage {
    let wave = |random: &mut Rng| {
        (vec2(random.i8(-6..=6).into(), random.i8(1..=6).into()), TAU * random.f32())
    };
    let waves: Vec<_> = (0..12).map(|_| wave(random)).collect();
    Rgba32FImage::from_fn(96, 96, |x, y| {
        let uv = (vec2(x as f32, 95.0 - y as f32) + 0.5) / 96.0;
        let slope: Vec2 = waves
            .iter()
            .map(|(way, phase)| 0.16 * way.normalize() * (TAU * way.dot(uv) + phase).cos())
            .sum();
        (0.5 * (-slope).extend(1.0).normalize() + 0.5).extend(1.0).to_array().into()
    })
}

impl Model {
    pub fn of(meshes: Vec<Mesh>) -> Self {
        Self {
            meshes,
            map: None,
            jpeg_quality: None,
            target: None,
            material: json!({}),
            primitives: 1,
        }
    }

    pub fn healthy(seed: u64) -> Self {
        let (twin, mut random) = (
            ball(&mut Rng::with_seed(seed), Vec3::ZERO, vec3(1.0, 0.3, 2.0)),
            Rng::with_seed(seed),
        );
        let meshes = vec![
            ball(&mut random, Vec3::ZERO, Vec3::ONE),
            ball(&mut random, 4.0 * Vec3::X, Vec3::ONE),
        ];
        // MikkTSpace may number the two shapes' vertices differently, so they are matched by their corners.
        let mut target = [(); 2].map(|()| vec![Vec3::ZERO; meshes[0].vertices.len()]);
        for (&own, &its) in
            meshes[0].triangles.as_flattened().iter().zip(twin.triangles.as_flattened())
        {
            let (from, to) = (meshes[0].vertices[own as usize], twin.vertices[its as usize]);
            (target[0][own as usize], target[1][own as usize]) =
                (to.position - from.position, to.normal - from.normal);
        }
        Self { map: Some(relief(&mut random)), target: Some(target), ..Self::of(meshes) }
    }

    pub fn normals(&mut self, change: impl Fn(Vec3) -> Vec3) {
        self.meshes
            .iter_mut()
            .flat_map(|it| &mut it.vertices)
            .for_each(|it| it.normal = change(it.normal).normalize_or_zero());
        self.target = None;
    }

    pub fn tangents(&mut self, change: impl Fn(Vec4) -> Vec4) {
        self.meshes.iter_mut().flat_map(|it| &mut it.tangents).for_each(|it| *it = change(*it));
    }

    pub fn texels(&mut self, change: impl Fn(Vec4) -> Vec4) {
        self.map
            .iter_mut()
            .flat_map(|it| it.pixels_mut())
            .for_each(|it| it.0 = change(it.0.into()).into());
    }

    fn rewind(&mut self) {
        self.meshes.iter_mut().flat_map(|it| &mut it.triangles).for_each(|it| it.swap(1, 2));
    }

    pub fn turn_inside_out(&mut self) {
        self.normals(|it| -it);
        self.tangents(|it| it.with_w(-it.w));
        self.rewind();
    }

    pub fn image(&self) -> Option<Vec<u8>> {
        let (image, mut file) = (DynamicImage::from(self.map.clone()?), Cursor::new(Vec::new()));
        match self.jpeg_quality {
            Some(quality) => image
                .into_rgb8()
                .write_with_encoder(JpegEncoder::new_with_quality(&mut file, quality)),
            None => image.into_rgba16().write_to(&mut file, ImageFormat::Png),
        }
        .unwrap();
        Some(file.into_inner())
    }

    pub fn glb(&self) -> Glb {
        let json = json!({ "asset": { "version": "2.0" }, "scenes": [{ "nodes": Vec::from_iter(0..self.meshes.len()) }], "materials": [self.material] });
        let mut file = Glb { json, buffer: Vec::new(), index: 0 };
        for (index, mesh) in self.meshes.iter().enumerate() {
            let of = |part: fn(&Vertex) -> Vec3| {
                Vec::from_iter(mesh.vertices.iter().map(|it| part(it).to_array()))
            };
            let attributes = json!({ "POSITION": file.positions(&of(|it| it.position)), "NORMAL": file.accessor(&of(|it| it.normal)) });
            let mut primitive = json!({ "attributes": attributes, "material": 0 });
            if !mesh.uvs.is_empty() {
                primitive["attributes"]["TEXCOORD_0"] = file
                    .accessor(&Vec::from_iter(mesh.uvs.iter().map(|it| [it.x, 1.0 - it.y])))
                    .into();
            }
            if !mesh.tangents.is_empty() {
                primitive["attributes"]["TANGENT"] =
                    file.accessor::<f32, 4>(bytemuck::cast_slice(&mesh.tangents)).into();
            }
            if let Some(target) = self.target.as_ref().filter(|_| index == 0) {
                let [moves, turns] =
                    target.each_ref().map(|it| file.positions(bytemuck::cast_slice(it)));
                primitive["targets"] = json!([{ "POSITION": moves, "NORMAL": turns }]);
            }
            let runs = mesh.triangles.chunks(mesh.triangles.len().div_ceil(self.primitives));
            let primitives = Vec::from_iter(runs.map(|run| {
                primitive["indices"] =
                    file.accessor::<u32, 1>(run.as_flattened().as_chunks().0).into();
                primitive.clone()
            }));
            file.push("meshes", json!({ "primitives": primitives }));
            file.push("nodes", json!({ "mesh": index }));
        }
        if let Some(image) = self.image() {
            file.json["images"] =
                json!([{ "bufferView": file.view(&image), "mimeType": "image/png" }]);
            (file.json["textures"], file.json["materials"][0]["normalTexture"]) =
                (json!([{ "source": 0 }]), json!({ "index": 0 }));
        }
        file
    }

    pub fn report(&self) -> Report {
        report(&scene_of(self.glb()), false)
    }
}

fn scene_of(file: Glb) -> Scene {
    import::model_from(Path::new("a.glb"), &file.into_bytes().unwrap()).unwrap()
}

pub fn kinds(findings: &[Finding]) -> String {
    Vec::from_iter(findings.iter().map(|it| format!("{} {}", it.severity.name(), it.kind())))
        .join(", ")
}

fn curved(curve: fn(f64) -> f64) -> impl Fn(Vec4) -> Vec4 {
    move |it| it.xyz().as_dvec3().map(curve).as_vec3().extend(it.w)
}

/// What is found, some words of its message, and how it is planted.
pub type Planted = (&'static str, &'static str, fn(&mut Model));

pub const REPAIRABLE: [Planted; 20] = [
    ("warning non-unit-normals", "unit length", |model| {
        model.meshes.iter_mut().flat_map(|it| &mut it.vertices).for_each(|it| it.normal *= 0.25);
        model.target.iter_mut().flat_map(|it| &mut it[1]).for_each(|it| *it *= 0.25);
    }),
    ("error normals-off-surface", "as (x, z, y)", |it| it.normals(|n| vec3(n.x, n.z, n.y))),
    ("error normals-off-surface", "as (x, z, -y)", |model| {
        model.normals(|n| vec3(n.x, -n.z, n.y));
        model.tangents(|t| Vec4::new(t.x, -t.z, t.y, t.w));
    }),
    ("warning normals-off-surface", "scaled by (1.00, 0.3", |model| {
        model.normals(|n| n * vec3(1.0, 3.0, 1.0))
    }),
    ("warning normals-off-surface", "the matrix", |model| {
        model.normals(|n| Mat3::from_rotation_y(0.6) * n)
    }),
    ("error normals-off-surface", "Morph targets", |model| {
        model.target.as_mut().unwrap()[1].iter_mut().for_each(|n| *n = vec3(n.x, -n.z, n.y))
    }),
    ("error inverted-normals", "behind", |it| it.normals(|n| -n)),
    ("error inverted-normals", "behind", |model| {
        model.rewind();
        model.target = None;
    }),
    ("warning inside-out", "2 meshes", Model::turn_inside_out),
    ("error tangent-sign", "lost", |it| it.tangents(|t| t.with_w(1.0))),
    ("error tangent-sign", "upside down", |it| it.tangents(|t| t.with_w(-t.w))),
    ("warning tangent-sign", "MikkTSpace", |it| it.tangents(|t| t.with_w(0.0))),
    ("error tangents-differ", "against U", |it| it.tangents(|t| -t)),
    ("warning tangents-differ", "15 degrees", |it| it.tangents(|t| t.with_y(0.9))),
    ("error gamma-map", "saved with", |it| it.texels(curved(srgb::from_linear))),
    ("error gamma-map", "read as", |it| it.texels(curved(srgb::to_linear))),
    ("error swizzled-map", "DXT5nm", |it| it.texels(|t| t.yyyx())),
    ("error swizzled-map", "Basis", |it| it.texels(|t| t.xxxy())),
    ("error swizzled-map", "exchanged", |it| it.texels(|t| t.yxzw())),
    ("error not-a-normal-map", "blue is empty", |it| it.texels(|t| t.with_z(0.0))),
];

pub const OTHERS: [Planted; 13] = [
    ("error green-flipped", "flipped red", |it| it.texels(|t| t.with_y(1.0 - t.y))),
    ("error green-flipped", "flipped red", |it| it.texels(|t| t.with_x(1.0 - t.x))),
    ("note green-unknown", "cannot tell", |it| it.texels(|_| Vec4::new(0.5, 0.5, 1.0, 1.0))),
    ("note green-unknown", "cannot tell", |it| it.texels(|_| Vec4::new(0.5, 0.19, 0.89, 1.0))),
    ("note tangent-sign", "makes up for", |model| {
        model.texels(|t| t.with_y(1.0 - t.y));
        model.tangents(|t| t.with_w(-t.w));
        model.meshes[1].tangents.iter_mut().step_by(90).for_each(|t| t.w = -t.w);
    }),
    ("error not-a-normal-map", "height map", |it| it.texels(|t| t.zzzw())),
    ("error not-a-normal-map", "a colour", |model| {
        model.texels(|t| Vec4::new(0.6 * t.x, 0.4, 0.2 * t.y, 1.0))
    }),
    ("error not-a-normal-map", "object or world", |model| {
        model.texels(|t| Vec4::new(t.x, t.z, 1.0 - t.y, 1.0))
    }),
    ("warning jpeg-blocks", "degrees", |it| it.jpeg_quality = Some(15)),
    ("error normals-off-surface", "shuffled", |model| {
        for mesh in &mut model.meshes {
            let mut normals = Vec::from_iter(mesh.vertices.iter().map(|it| it.normal));
            Rng::with_seed(1).shuffle(&mut normals);
            mesh.vertices
                .iter_mut()
                .zip(normals)
                .for_each(|(vertex, normal)| vertex.normal = normal);
        }
        model.map = None;
    }),
    ("note normals-off-surface", "as they were", |model| {
        model.target.as_mut().unwrap()[1].fill(Vec3::ZERO)
    }),
    ("warning smoothed-edges", "55 degrees", |model| {
        *model = Model::of(vec![cube(Vec3::ZERO, 1.0)]);
        model.meshes[0].vertices.iter_mut().for_each(|it| it.normal = it.position.normalize());
    }),
    ("note faceted", "gentle", |model| {
        let (mut flat, mesh) = (Mesh::default(), &model.meshes[0]);
        for corners in mesh.triangles.iter().map(|it| mesh.corners(it)) {
            flat.append(shapes::facet(&corners, crate::scene::area_vector(corners)), 0);
        }
        *model = Model::of(vec![flat]);
    }),
];

#[test]
fn each_planted_fault_is_one_finding_and_its_healthy_twin_has_none() {
    let mut wrong = Vec::new();
    for seed in 0..3 {
        assert_eq!(kinds(&Model::healthy(seed).report().findings), "");
        for (kind, words, plant) in REPAIRABLE.into_iter().chain(OTHERS) {
            let mut model = Model::healthy(seed);
            plant(&mut model);
            let found = model.report().findings;
            if kinds(&found) != kind || !found[0].message.contains(words) {
                wrong.push(format!(
                    "{seed}: {kind} ({words}): {}: {:?}",
                    kinds(&found),
                    found.first().map(|it| &it.message)
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn what_artists_do_on_purpose_raises_no_warning() {
    let mut random = Rng::with_seed(1);
    let inverted = |half_side| {
        let mut model = Model::of(vec![cube(Vec3::ZERO, half_side)]);
        model.turn_inside_out();
        model.meshes.remove(0)
    };
    let mut bush = Mesh::default();
    for _ in 0..200 {
        let mut point = || vec3(random.f32(), random.f32(), random.f32()).as_dvec3() - 0.5;
        let centre = 4.0 * point();
        let mut leaf =
            shapes::facet(&[centre + point(), centre + point(), centre + point()], centre);
        leaf.vertices.iter_mut().for_each(|it| it.normal = it.position.normalize());
        bush.append(leaf, 0);
    }
    let mut grass = bush.clone();
    grass.vertices.iter_mut().for_each(|it| it.normal = Vec3::Y);
    let mut low_poly =
        Model { map: Model::healthy(1).map, ..Model::of(vec![cube(Vec3::ZERO, 1.0)]) };
    low_poly.meshes[0].vertices.iter_mut().for_each(|it| it.normal = it.position.normalize());
    low_poly.meshes[0].uvs = [Vec2::ONE, Vec2::X, Vec2::ZERO, Vec2::Y].repeat(6);
    let changed = |change: fn(Vec4) -> Vec4| {
        let mut model = Model::healthy(1);
        model.texels(change);
        model
    };
    let models = [
        ("bush", Model::of(vec![bush])),
        ("grass", Model::of(vec![grass])),
        ("room", Model::of(vec![inverted(5.0), cube(-4.0 * Vec3::Y, 1.0)])),
        ("sky", Model::of(vec![inverted(50.0), cube(Vec3::ZERO, 1.0)])),
        ("hollow", Model::of(vec![inverted(0.9), cube(Vec3::ZERO, 1.0)])),
        ("fine JPEG", Model { jpeg_quality: Some(97), ..Model::healthy(1) }),
        ("low-poly", low_poly),
        (
            "not normalised",
            changed(|t| (0.5 + 3.0 * (t - 0.5)).clamp(Vec4::ZERO, Vec4::ONE).with_z(1.0)),
        ),
        (
            "shrunk",
            changed(|t| {
                let noise = 0.3 * ((9973.0 * t.x).fract() - 0.5);
                (0.5 + 0.3 * (t - 0.5) + noise).with_z(0.75).with_w(1.0)
            }),
        ),
    ];
    for (name, model) in models {
        let report = model.report();
        assert_eq!(report.faults(), 0, "{name}: {}", report.findings[0].message);
    }
}

#[test]
fn a_pass_says_what_it_covered_and_what_the_file_asks_of_an_engine() {
    let mut file = Model::healthy(0).glb();
    file.json["nodes"][1]["scale"] = json!([-1.0, 2.0, 1.0]);
    let sound = report(&scene_of(file), false);
    assert_eq!(sound.needs, [Need::MirroredNode, Need::NonUniformScale, Need::MirroredUv]);
    assert!(sound.checked.contains(&"normal maps' axes: 1 map(s)".into()), "{:?}", sound.checked);

    let mut file = Model::healthy(0).glb();
    file.json["images"] = json!([{ "uri": "lost.png" }]);
    let unread = report(&scene_of(file), false);
    assert!(
        kinds(&unread.findings) == "error unread-map" && !unread.checked.concat().contains("map")
    );
    assert_eq!(
        kinds(&report(&scene_of(Model::healthy(0).glb()), true).findings),
        "error green-flipped"
    );
}

#[test]
fn a_pass_owns_up_to_faults_that_it_would_not_have_seen() {
    let untested = |model: Model| {
        let report = report(&scene_of(model.glb()), false);
        assert_eq!(report.faults(), 0, "{}", kinds(&report.findings));
        ["baked scale", "JPEG"].map(|words| report.untested.concat().contains(words))
    };
    let coarse = Model::of(vec![shapes::sphere(glam::DVec3::ZERO, 1.0, 3)]);

    assert_eq!(untested(Model::healthy(0)), [false, false]);
    assert_eq!(untested(coarse), [true, false]);
    assert_eq!(untested(Model { jpeg_quality: Some(100), ..Model::healthy(0) }), [false, true]);
}

#[test]
fn a_finding_is_seen_from_its_front_with_its_place_marked() {
    let mut model = Model::healthy(0);
    model.meshes[1].uvs.iter_mut().filter(|uv| uv.y > 0.7).for_each(|uv| *uv = vec2(0.5, 0.7));
    let found = model.report().findings;
    let Viewpoint { camera, mark, .. } =
        found.iter().find(|it| it.kind() == FindingKind::DegenerateUv).unwrap().viewpoint;
    let mark = mark.unwrap().centre;
    assert!(mark.x > 3.0 && mark.y > 0.4 && camera.eye.y > mark.y, "{mark} {camera:?}");
}

#[test]
fn a_name_or_an_alpha_mode_switches_no_test_off() {
    for material in [
        json!({ "name": "Toon_Leaf_Sky" }),
        json!({ "alphaMode": "MASK", "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }),
    ] {
        let mut model = Model { material, ..Model::healthy(2) };
        let mut turned = model.clone();
        model.normals(|n| -n);
        turned.turn_inside_out();
        assert_eq!(
            [model, turned].map(|it| kinds(&it.report().findings)),
            ["error inverted-normals", "warning inside-out"]
        );
    }
}

#[test]
fn the_verdict_depends_neither_on_the_order_of_triangles_nor_on_the_primitives() {
    let mut wrong = Vec::new();
    for (seed, (kind, words, plant)) in (0..).zip(REPAIRABLE.into_iter().chain(OTHERS)) {
        let mut model = Model { primitives: 2 + seed as usize % 3, ..Model::healthy(seed) };
        plant(&mut model);
        let in_order = kinds(&model.report().findings);
        model.meshes.iter_mut().for_each(|mesh| Rng::with_seed(seed).shuffle(&mut mesh.triangles));
        let shuffled = kinds(&model.report().findings);
        wrong.extend(
            (in_order != kind || shuffled != kind)
                .then(|| format!("{kind} ({words}): {in_order}; {shuffled}")),
        );
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn signs_that_cancel_a_shared_map_and_a_fault_on_a_speck_are_notes() {
    let mut shared = Model::healthy(3);
    shared.texels(|t| t.with_y(1.0 - t.y));
    shared.tangents(|t| t.with_w(-t.w));
    assert_eq!(kinds(&shared.report().findings), "note tangent-sign");

    let mut speck = Model::of(vec![cube(Vec3::ZERO, 0.01)]);
    speck.normals(|n| -n);
    speck.meshes.push(cube(5.0 * Vec3::X, 1.0));
    let mut file = speck.glb();
    (file.json["nodes"][0]["name"], file.json["materials"][0]["name"]) =
        ("Rivet".into(), "Brass".into());
    let found = report(&scene_of(file), false).findings;
    assert_eq!(kinds(&found), "note inverted-normals");
    assert!(
        found[0].place().contains("'Rivet'") && found[0].place().contains("'Brass'"),
        "{}",
        found[0].place()
    );
}

#[test]
fn a_room_is_told_from_a_hollow_solid_and_a_dense_speck_is_not_lost() {
    let pair = |inner: f32| {
        let mut outer = Model::of(vec![cube(Vec3::ZERO, 1.0)]);
        outer.turn_inside_out();
        outer.meshes.push(cube(Vec3::ZERO, inner));
        // The outer shell's first half has another material than the rest.
        let mut file = Model { primitives: 2, ..outer }.glb();
        file.json["meshes"][0]["primitives"][0]["material"] =
            file.push("materials", json!({})).into();
        kinds(&report(&scene_of(file), false).findings)
    };
    assert_eq!([0.2, 0.8].map(pair), ["note inside-out", "warning inside-out"]);

    let mut speck = Model::of(vec![ball(&mut Rng::with_seed(1), Vec3::ZERO, Vec3::splat(0.01))]);
    speck.normals(|n| -n);
    speck.meshes[0].append(cube(5.0 * Vec3::X, 1.0), 0);
    (speck.meshes[0].uvs, speck.meshes[0].tangents) = Default::default();
    assert_eq!(kinds(&speck.report().findings), "note inverted-normals");
}
