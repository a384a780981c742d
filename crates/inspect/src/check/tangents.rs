//! Faults of a mesh's UVs and stored tangents.

use foldhash::HashSet;
use glam::{Vec4, Vec4Swizzles};

use super::{Cause, Defect, MeshRepair, PlacedMesh, Results, Topology, maps::Maps};
use crate::{
    parallel,
    scene::{ProblemKind, tangents},
};

/// How a mesh's stored tangents compare with its UVs, under a normal map.
#[derive(Default)]
pub struct Signs {
    /// With a DirectX map, some exporters negate every sign, and the two cancel.
    are_negated: bool,
    /// The triangles, in order, whose sign disagrees with their UVs' winding.
    pub against: Vec<usize>,
    /// Those, in order, whose tangent points against U.
    reversed: Vec<usize>,
    /// Those, in order, whose tangent does not.
    forward: Vec<usize>,
}

fn triangles_with(placed: &PlacedMesh, kind: ProblemKind) -> Vec<usize> {
    let problem = placed.mesh.problems.iter().find(|problem| problem.kind == kind);
    problem.map(|problem| problem.triangles.clone()).unwrap_or_default()
}

impl Signs {
    pub fn of(placed: &PlacedMesh) -> Self {
        let (mesh, mut signs, mut balance) = (placed.mesh, Self::default(), 0.0);
        let [mixed, unusable] = [ProblemKind::MixedTangentSigns, ProblemKind::UnusableTangents]
            .map(|it| triangles_with(placed, it));
        let replaced: HashSet<_> = mixed.iter().chain(&unusable).collect();
        for index in placed
            .mapped()
            .into_iter()
            .filter(|it| mesh.has_given_tangents && !replaced.contains(it))
        {
            let triangle = placed.triangle(index);
            let uvs = mesh.corner_uvs(&triangle.vertices());
            let Ok(own) = tangents::frame(triangle.corners(), uvs, triangle.front()) else {
                continue;
            };
            let stored = triangle.vertices().map(|it| mesh.tangents[it as usize].as_dvec4());
            let is_against = own.w * stored[0].w < 0.0;
            // Nine tenths of the area must be against the UVs.
            balance += mesh.area_of(index) * if is_against { 1.0 } else { -9.0 };
            if stored.iter().all(|it| it.xyz().dot(own.xyz()) < -0.5) {
                signs.reversed.push(index);
            } else {
                signs.forward.push(index);
                signs.against.extend(is_against.then_some(index));
            }
        }
        // Triangles of mixed signs lie along the border of such a fault, and are part of it.
        if let Some(bordered) =
            [&mut signs.reversed, &mut signs.against].into_iter().find(|it| !it.is_empty())
        {
            bordered.extend(mixed);
            bordered.sort_unstable();
        }
        Self { are_negated: balance > 0.0, ..signs }
    }

    /// Whether the triangle reads its map with green the other way up from what its UVs say.
    pub fn negates_green(&self, triangle: usize) -> bool {
        self.are_negated || self.against.binary_search(&triangle).is_ok()
    }
}

/// `signs` has one for each of `meshes`.
pub fn test(
    meshes: &[&PlacedMesh],
    signs: &[Signs],
    maps: &Maps,
    topology: &Topology,
    results: &mut Results,
) {
    let all: Vec<_> = meshes.iter().zip(signs).collect();
    let framed = || all.iter().filter(|(_, signs)| signs.forward.len() + signs.reversed.len() > 0);
    let is_sign_lost = framed()
        .all(|(placed, _)| placed.mesh.tangents.iter().all(|it| it.w >= 0.0))
        && framed().any(|(_, signs)| !signs.are_negated);
    results.defects.extend(parallel::flat_map(&all, |(placed, signs)| {
        let reversed = Defect::on(placed, signs.reversed.clone(), Cause::TangentsReversed);
        wrong_signs(placed, signs, maps, is_sign_lost)
            .into_iter()
            .chain([reversed.repaired_by(MeshRepair::ComputeTangents), degenerate_uvs(placed)])
            .chain(differing_tangents(placed, signs, topology))
            .chain(undefined_tangents(placed, signs))
    }));
    results.covered("stored tangents against the UVs", framed().count(), "mesh(es)");
}

/// The signs were compared with the UVs, so it is the map that must confirm that they are wrong.
fn wrong_signs(placed: &PlacedMesh, signs: &Signs, maps: &Maps, is_sign_lost: bool) -> Vec<Defect> {
    let advice = match is_sign_lost {
        true => {
            "Every w is +1, so the sign was lost, and mirrored parts are lit upside down. Export tangents with four components, or none."
        }
        false => {
            "Their relief is lit upside down. Export the tangents again, after any mirroring or flip of V."
        }
    };
    let cause = |index: &usize| match maps.is_flipped_under_negated_signs(placed.triangle(*index)) {
        Some(true) => Cause::SignCancelsGreen,
        Some(false) => Cause::WrongSign,
        None if signs.are_negated && !is_sign_lost => Cause::SignMayCancelGreen,
        None => Cause::WrongSignUnconfirmed,
    };
    let defect = |triangles: &[usize]| {
        let defect = Defect::on(placed, triangles.into(), cause(&triangles[0])).detailed(advice);
        defect.repaired_by(MeshRepair::SetSigns)
    };
    signs.against.chunk_by(|a, b| cause(a) == cause(b)).map(defect).collect()
}

/// Those that the importer had to replace.
fn undefined_tangents(placed: &PlacedMesh, signs: &Signs) -> [Defect; 2] {
    let is_reported = signs.against.len() + signs.reversed.len() > 0;
    let mixed = if is_reported {
        Vec::new()
    } else {
        triangles_with(placed, ProblemKind::MixedTangentSigns)
    };
    let unusable = triangles_with(placed, ProblemKind::UnusableTangents);
    [(mixed, Cause::MixedSigns), (unusable, Cause::UnusableTangents)].map(|(triangles, cause)| {
        let defect = Defect::on(placed, triangles, cause);
        // New signs would follow the UVs, where those around them do not.
        if signs.are_negated { defect } else { defect.repaired_by(MeshRepair::SetSigns) }
    })
}

fn degenerate_uvs(placed: &PlacedMesh) -> Defect {
    let (mesh, mut flat) = (placed.mesh, placed.mapped());
    flat.retain(|&index| {
        mesh.area_of(index) > 0.0 && mesh.handedness(&mesh.triangles[index]).is_none()
    });
    Defect::on(placed, flat, Cause::DegenerateUv)
}

/// A file's tangents are right for a map that was baked with them, so only a wide gap is a warning.
fn differing_tangents(placed: &PlacedMesh, signs: &Signs, topology: &Topology) -> Option<Defect> {
    signs.forward.first().filter(|_| signs.reversed.is_empty())?;
    let mesh = placed.mesh;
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
    let (mut near, far, whole) =
        (further_than(3.0), further_than(15.0), placed.fraction(&placed.mapped()));
    // An exporter may have built them across the primitives of an object, which moves them a little along the borders.
    let is_border = |edge: &usize| {
        topology
            .twin(3 * placed.first + edge)
            .is_some_and(|it| !placed.numbers().contains(&(it / 3)))
    };
    let on_border: HashSet<_> = (0..3 * mesh.triangles.len())
        .filter(is_border)
        .flat_map(|edge| mesh.triangles[edge / 3])
        .collect();
    near.retain(|&index| !mesh.triangles[index].iter().any(|vertex| on_border.contains(vertex)));
    let defect = match placed.fraction(&far) > 0.5 * whole {
        true => Defect::on(placed, far, Cause::TangentsFar),
        false if placed.fraction(&near) > 0.1 * whole => {
            Defect::on(placed, near, Cause::TangentsNear)
        }
        false => return None,
    };
    Some(defect.repaired_by(|_| MeshRepair::ComputeTangents(placed.indices())))
}
