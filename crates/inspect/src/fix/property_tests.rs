//! `fix` does no harm, and hides nothing, on models with a seeded mix of unusual features.

use fastrand::Rng;
use glam::{Quat, Vec3, Vec4Swizzles, vec3};

use super::tests::{every_repair_but_a_flip, fixed_with, gaps};
use crate::{
    check::tests::{Model, OTHERS, REPAIRABLE, ball, kinds},
    registry::Choice,
};

type Feature = (&'static str, fn(&mut Model, &mut Rng));

const SHAPES: [Feature; 4] = [
    ("hollow", |model, random| {
        let mut cavity = Model::of(vec![ball(random, Vec3::ZERO, Vec3::splat(0.5))]);
        cavity.turn_inside_out();
        model.meshes.extend(cavity.meshes);
    }),
    ("open", |model, _| model.meshes[1].triangles.truncate(600)),
    ("shuffled", |model, random| {
        model.meshes.iter_mut().for_each(|mesh| random.shuffle(&mut mesh.triangles))
    }),
    ("split", |model, random| model.primitives = random.usize(2..6)),
];

const STYLES: [Feature; 7] = [
    ("authored tangents", |model, random| {
        let angle = 6.0 * random.f32();
        for mesh in &mut model.meshes {
            for (tangent, vertex) in mesh.tangents.iter_mut().zip(&mesh.vertices) {
                *tangent =
                    (Quat::from_axis_angle(vertex.normal, angle) * tangent.xyz()).extend(tangent.w);
            }
        }
    }),
    ("bent up", |model, random| {
        let up = 3.0 * random.f32() * Vec3::Y;
        model.normals(|normal| normal + up + 0.01);
    }),
    ("bent as on a ball", |model, random| {
        let scale = vec3(1.0, 1.5 + 3.0 * random.f32(), 1.0);
        model.normals(|normal| normal * scale);
    }),
    ("scaled normals", |model, random| {
        model.meshes[1].vertices.iter_mut().for_each(|vertex| vertex.normal *= 0.3 + random.f32());
    }),
    ("packed map", |model, _| {
        model.texels(|t| t.with_z(0.1 + 0.5 * t.y * t.x).with_w(0.3 + 0.4 * t.x))
    }),
    ("signs for a DirectX map", |model, _| {
        model.texels(|t| t.with_y(1.0 - t.y));
        model.tangents(|t| t.with_w(-t.w));
    }),
    ("seen from inside", |model, _| model.turn_inside_out()),
];

/// Also names the features that it has.
fn unusual(seed: u64, styles: &[Feature]) -> (Model, Vec<&'static str>) {
    let (mut model, mut random, mut names) =
        (Model::healthy(seed), Rng::with_seed(seed), Vec::new());
    for (name, add) in SHAPES.iter().chain(styles) {
        if random.f32() < 0.4 {
            add(&mut model, &mut random);
            names.push(*name);
        }
    }
    (model, names)
}

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("FIX_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

#[test]
fn a_sound_model_comes_out_of_a_default_fix_as_it_went_in() {
    let mut harmed = Vec::new();
    for seed in seeds(100) {
        let (model, features) = unusual(seed, &STYLES);
        let bytes = model.glb().into_bytes().unwrap();
        let outcome = fixed_with(&[("a.glb", &bytes)], "b.glb", None, &[]).unwrap().0;
        harmed.extend(
            (outcome.file.unwrap().0 != bytes)
                .then(|| format!("{seed} {features:?}: {}", kinds(&outcome.fixed))),
        );
    }
    assert!(harmed.is_empty(), "{harmed:#?}");
}

#[test]
fn a_planted_fault_is_undone_or_listed_as_left() {
    // The last two of the others replace the model, and a note is no fault.
    let faults =
        REPAIRABLE.iter().chain(&OTHERS[..OTHERS.len() - 2]).filter(|it| !it.0.starts_with("note"));
    let mut hidden = Vec::new();
    for (seed, (kind, words, plant)) in seeds(54).zip(faults.cycle()) {
        let (mut model, features) = unusual(seed, &[]);
        let fixed = |model: &Model, repair: &[_]| {
            fixed_with(&[("a.glb", &model.glb().into_bytes().unwrap())], "b.glb", None, repair)
                .unwrap()
        };
        let original = model.clone();
        plant(&mut model);
        let original =
            fixed(&Model { map: original.map.filter(|_| model.map.is_some()), ..original }, &[]).1;
        for repair in [Vec::new(), every_repair_but_a_flip()] {
            let (outcome, scene) = fixed(&model, &repair);
            let is_restored = || gaps(&scene, &original).iter().all(|gap| *gap < 0.04);
            if !outcome.left.iter().any(|it| it.is_fault() || kind.ends_with(it.kind().name()))
                && !is_restored()
            {
                let (fixed, left) = (kinds(&outcome.fixed), kinds(&outcome.left));
                hidden.push(format!("{seed} {features:?} {kind} ({words}), {} kinds asked for: fixed {fixed}; left {left}", repair.len()));
            }
        }
    }
    assert!(hidden.is_empty(), "{hidden:#?}");
}
