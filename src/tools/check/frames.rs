//! Faults of a mesh's UVs and stored tangents.

use glam::{Vec4, Vec4Swizzles};

use super::{Flaw, Maps, MeshCure, MeshInstance, Severity, Subject, Survey, flaw::Look};
use crate::{parallel, scene::tangents};

/// How a file's tangents compare with its UVs, under a normal map.
#[derive(Default)]
pub struct Signs {
    pub mesh: usize,
    /// With a DirectX map, some exporters negate every sign, and the two cancel.
    pub are_negated: bool,
    /// The triangles whose sign disagrees with their UVs' winding, and whose tangent does not point back.
    wrong: Vec<usize>,
    /// Those whose tangent points against U.
    reversed: Vec<usize>,
    /// Those whose tangent does not.
    forward: Vec<usize>,
}

impl Signs {
    pub fn of(instance: &MeshInstance) -> Self {
        let (mesh, mut signs) = (instance.mesh, Self { mesh: instance.index, ..Self::default() });
        let replaced_for = |kind| {
            let parts = instance
                .scene
                .repairs
                .iter()
                .filter(move |it| it.kind == kind)
                .filter_map(|it| it.part.as_ref());
            parts.filter(|it| it.0 == instance.index).flat_map(|it| &it.1)
        };
        let replaced: foldhash::HashSet<_> =
            replaced_for("tangent-sign").chain(replaced_for("unusable-tangents")).collect();
        let mut balance = 0.0;
        for index in instance
            .mapped()
            .into_iter()
            .filter(|it| mesh.has_given_tangents && !replaced.contains(it))
        {
            let triangle = &mesh.triangles[index];
            let Ok(own) = tangents::frame(
                mesh.corners(triangle),
                mesh.corner_uvs(triangle),
                instance.front(index),
            ) else {
                continue;
            };
            let stored = triangle.map(|it| mesh.tangents[it as usize].as_dvec4());
            let is_wrong = own.w * stored[0].w < 0.0;
            balance += mesh.area_of(index) * if is_wrong { 1.0 } else { -9.0 };
            if stored.iter().all(|it| it.xyz().dot(own.xyz()) < -0.5) {
                signs.reversed.push(index);
            } else {
                signs.forward.push(index);
                signs.wrong.extend(is_wrong.then_some(index));
            }
        }
        // Triangles of mixed signs lie along the border of such a fault, and are part of it.
        let bordered =
            [&mut signs.reversed, &mut signs.wrong].into_iter().find(|it| !it.is_empty());
        bordered.into_iter().for_each(|it| it.extend(replaced_for("tangent-sign")));
        Self { are_negated: balance > 0.0, ..signs }
    }
}

pub fn test(subjects: &[Subject], signs: &[Signs], maps: &Maps, survey: &mut Survey) {
    let framed: Vec<_> = subjects
        .iter()
        .zip(signs)
        .filter(|(_, it)| it.forward.len() + it.reversed.len() > 0)
        .collect();
    let is_lost = framed.iter().all(|((it, _), _)| it.mesh.tangents.iter().all(|it| it.w >= 0.0))
        && framed.iter().any(|(_, it)| !it.are_negated);
    survey.flaws.extend(parallel::flat_map(&framed, |((instance, _), signs)| {
        let flaws = match maps.cancels(instance).filter(|_| signs.are_negated && !is_lost) {
            Some(text) => vec![Flaw::on(
                instance,
                [&signs.wrong[..], &signs.reversed].concat(),
                "tangent-sign",
                Severity::Note,
                format!("{WRONG_SIGN} {text}"),
            )],
            None => vec![wrong_signs(instance, signs, is_lost), reversed_tangents(instance, signs)],
        };
        let flaws = flaws.into_iter().flatten().map(|it| {
            if it.kind == "tangent-sign" {
                it.seen(Look::Beside("oct:rg16:flip-green"))
            } else {
                it
            }
        });
        flaws.chain(differing_tangents(instance, signs))
    }));
    survey.flaws.extend(parallel::flat_map(subjects, |(instance, _)| degenerate_uvs(instance)));

    let scene = subjects.first().map(|(it, _)| it.scene);
    for repair in scene.iter().flat_map(|it| &it.repairs) {
        let Some((mesh, triangles)) = &repair.part else { continue };
        let Ok(at) = signs.binary_search_by_key(mesh, |it| it.mesh) else { continue };
        if repair.kind == "tangent-sign" && signs[at].wrong.len() + signs[at].reversed.len() > 0 {
            continue;
        }
        let flaw = Flaw::on(
            subjects[at].0,
            triangles.clone(),
            repair.kind,
            Severity::Warning,
            &repair.message,
        );
        let flaw = flaw.map(|it| Flaw { place: repair.place.clone(), ..it });
        let has_cure = repair.kind != "unusable-normals" && !signs[at].are_negated;
        survey
            .flaws
            .extend(flaw.map(|it| if has_cure { it.cured_by(MeshCure::Tangents) } else { it }));
    }
    survey.covered("stored tangents against the UVs", framed.len(), "mesh(es)");
}

const WRONG_SIGN: &str = "have a tangent sign that disagrees with the winding of their UVs.";

fn wrong_signs(instance: &MeshInstance, signs: &Signs, is_lost: bool) -> Option<Flaw> {
    let cause = match is_lost {
        true => {
            "Every w is +1, so the sign was lost, and mirrored parts are lit upside down. Export tangents with four components, or none."
        }
        false => {
            "Their relief is lit upside down. Export the tangents again, after any mirroring or flip of V."
        }
    };
    let flaw = Flaw::on(
        instance,
        signs.wrong.clone(),
        "tangent-sign",
        Severity::Error,
        format!("{WRONG_SIGN} {cause}"),
    );
    flaw.map(|it| it.cured_by(MeshCure::Signs))
}

fn reversed_tangents(instance: &MeshInstance, signs: &Signs) -> Option<Flaw> {
    let flaw = Flaw::on(
        instance,
        signs.reversed.clone(),
        "tangents-differ",
        Severity::Error,
        "have tangents that point against U, so their relief is mirrored left to right. Export the tangents again.",
    );
    flaw.map(|it| it.cured_by(MeshCure::Tangents).seen(Look::View("tangent")))
}

fn degenerate_uvs(instance: &MeshInstance) -> Option<Flaw> {
    let (mesh, mut flat) = (instance.mesh, instance.mapped());
    flat.retain(|&index| {
        mesh.area_of(index) > 0.0 && mesh.handedness(&mesh.triangles[index]).is_none()
    });
    let flaw = Flaw::on(
        instance,
        flat,
        "degenerate-uv",
        Severity::Warning,
        "have a normal map but UVs with no area, so the map has no directions there. Unwrap them again.",
    );
    flaw.map(|it| it.seen(Look::View("uv")))
}

/// A file's tangents are right for a map that was baked with them, so only a wide gap is a warning.
fn differing_tangents(instance: &MeshInstance, signs: &Signs) -> Option<Flaw> {
    let mesh = instance.mesh;
    let built = tangents::mikktspace(mesh, |_| false).0;
    let gap = |corner: usize| {
        let (own, built) = (
            mesh.tangents[mesh.triangles.as_flattened()[corner] as usize],
            Vec4::from(built[corner]),
        );
        if built.w == 0.0 { 0.0 } else { own.xyz().angle_between(built.xyz()).to_degrees() }
    };
    let further_than = |degrees: f32| {
        let differs = |index: &usize| {
            (0..3).map(|corner| gap(3 * index + corner)).sum::<f32>() > 3.0 * degrees
        };
        signs.forward.iter().copied().filter(differs).collect::<Vec<_>>()
    };
    let (near, far, whole) =
        (further_than(3.0), further_than(15.0), instance.fraction(&instance.mapped()));
    let (severity, triangles, degrees) = match instance.fraction(&far) > 0.5 * whole {
        true => (Severity::Warning, far, 15),
        false if instance.fraction(&near) > 0.1 * whole => (Severity::Note, near, 3),
        false => return None,
    };
    let flaw = Flaw::on(
        instance,
        triangles,
        "tangents-differ",
        severity,
        "have other tangents than MikkTSpace's, which bakers assume. Unless the map was baked with these, export MikkTSpace's, or none.",
    )?;
    let flaw = flaw.measured(format!("over {degrees} degrees apart")).seen(Look::View("tangent"));
    Some(flaw.cured_by(|_| MeshCure::Tangents(instance.triangles())))
}
