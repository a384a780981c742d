//! Which way triangles face: against their own normals, and against the shell that they are part of.

use foldhash::HashSet;

use super::{
    Cause, Defect, MeshRepair, Model, PlacedMesh, Results, Triangle, percent,
    shells::{Shell, Shells},
};
use crate::parallel;

/// Finding what a shell lies in looks at all the others, so only this many of the largest are asked.
const MAX_ASKED: usize = 200;

/// What a shell's shape says about its winding and its normals.
#[derive(Clone, Copy, Default)]
struct Facing {
    /// The fraction of its area whose normals point behind the triangles.
    inverted: f64,
    /// Where normals and winding disagree, whether it is the winding of most of it that is wrong.
    is_wound_wrongly: bool,
    /// Whether no design could have meant the other.
    is_proven: bool,
    /// It lies in a solid, where an inner wall rightly faces inwards.
    is_in_solid: bool,
    /// It holds things that face outwards, so it may be meant to be seen from inside.
    is_room: bool,
}

pub fn test(model: &Model, shells: &Shells, meshes: &[&PlacedMesh], results: &mut Results) {
    let facings = facings(model, shells);
    results.defects.extend(parallel::flat_map(meshes, |placed| inverted(placed, shells, &facings)));
    let judged: HashSet<_> = meshes.iter().map(|placed| placed.index).collect();
    let defects = inside_out(model, shells, &facings).into_iter();
    results
        .defects
        .extend(defects.filter(|it| it.parts.iter().all(|part| judged.contains(&part.0))));

    results.covered("winding against normals", meshes.len(), "mesh(es)");
    let (closed, open): (Vec<&Shell>, _) =
        shells.all.iter().partition(|it| it.faces_inwards.is_some());
    results.covered("closed shells face outwards", closed.len(), "shell(s)");
    let open: f64 = open.iter().map(|shell| shell.share).sum();
    if open > 0.01 {
        let open = percent(open);
        results
            .untested
            .push(format!("which side is outside, on the {open} of its area that is not closed"));
    }
}

impl Triangle<'_> {
    /// The mean cosine between its front and its normals.
    fn agreement(self) -> f64 {
        self.normals().into_iter().sum::<glam::DVec3>().dot(self.front()) / 3.0
    }

    fn has_normals_behind(self) -> bool {
        let front = self.front();
        self.normals().iter().all(|normal| normal.dot(front) < 0.0)
    }
}

fn facings(model: &Model, shells: &Shells) -> Vec<Facing> {
    let mut facings = parallel::map(&shells.all, |shell| {
        let behind =
            shell.triangles.iter().copied().filter(|&it| model.triangle(it).agreement() < 0.0);
        Facing { inverted: model.share(behind) / shell.share, ..Facing::default() }
    });
    let (mut asked, mut rewound_balance) = (0, 0.0);
    for (index, shell) in shells.all.iter().enumerate() {
        let Some(faces_inwards) = shell.faces_inwards else { continue };
        let (mut facing, is_inverted) = (facings[index], facings[index].inverted > 0.5);
        asked += usize::from(is_inverted || faces_inwards);
        let is_asked = (is_inverted || faces_inwards) && asked <= MAX_ASKED;
        let around = is_asked.then(|| shells.around(model, index)).flatten();
        facing.is_in_solid = around.is_some_and(|(_, is_solid)| is_solid);
        facing.is_room = is_asked && !facing.is_in_solid && holds_things(model, shells, index);
        let is_alike = |&outer: &usize| {
            facings[outer].inverted > 0.5 && shells.all[outer].faces_inwards.is_some()
        };
        (facing.is_wound_wrongly, facing.is_proven) = match around.map(|it| it.0).filter(is_alike) {
            _ if !is_inverted => (false, true),
            // The inner wall of something hollow has the fault of its outer wall.
            Some(outer) => (facings[outer].is_wound_wrongly, facings[outer].is_proven),
            // Inward normals may be right for a room, and its winding wrong.
            None if facing.is_room && !faces_inwards => (true, false),
            // A sky or an outline may be wound inwards on purpose, and keep its normals.
            None => (faces_inwards && !facing.is_in_solid, !faces_inwards && !facing.is_in_solid),
        };
        // Bent normals lie at every angle to their triangles, and inverted ones only ahead or behind.
        let oblique = shell
            .triangles
            .iter()
            .copied()
            .filter(|&it| model.triangle(it).agreement().abs() < 0.5);
        facing.is_proven &= facing.inverted == 0.0 || model.share(oblique) < 0.05 * shell.share;
        if is_inverted {
            rewound_balance += if facing.is_wound_wrongly { shell.share } else { -shell.share };
        }
        facings[index] = facing;
    }
    // An open shell proves nothing, but probably has the fault of the closed ones.
    for (facing, _) in facings.iter_mut().zip(&shells.all).filter(|it| it.1.faces_inwards.is_none())
    {
        facing.is_wound_wrongly = facing.inverted > 0.5 && rewound_balance > 0.0;
    }
    facings
}

/// Whether what a shell surrounds mostly faces outwards, and is not just its own inner wall.
fn holds_things(model: &Model, shells: &Shells, index: usize) -> bool {
    let outer = &shells.all[index];
    let material = |&number: &usize| std::ptr::from_ref(model.triangle(number).material());
    let materials = HashSet::from_iter(outer.triangles.iter().map(material));
    let shares_material =
        |inner: &Shell| inner.triangles.iter().any(|it| materials.contains(&material(it)));
    let vote = |inner: &Shell| match inner.faces_inwards {
        Some(true) => -inner.share,
        // An outline's hull fits as closely, but has a material of its own.
        Some(false) if inner.size() > 0.6 * outer.size() && shares_material(inner) => 0.0,
        _ => inner.share,
    };
    shells.inside(model, index).map(vote).sum::<f64>() > 0.0
}

fn inverted(placed: &PlacedMesh, shells: &Shells, facings: &[Facing]) -> Vec<Defect> {
    let mut behind = placed.indices();
    behind.retain(|&index| placed.triangle(index).has_normals_behind());
    if behind.is_empty() {
        return Vec::new();
    }
    let facing = |triangle: Triangle| facings[shells.index_of(triangle.number())];
    let is_open =
        |triangle: Triangle| shells.of_triangle(triangle.number()).faces_inwards.is_none();
    // In a shell that is inverted throughout, the few triangles that seem right are folds.
    let is_all_inverted = |triangle: Triangle| facing(triangle).inverted > 0.98;
    let is_rewound = |triangle: Triangle| {
        shells.is_reversed[triangle.number()] != facing(triangle).is_wound_wrongly
            && (is_all_inverted(triangle) || triangle.agreement() < 0.0)
    };
    // All the triangles at a vertex vote on its normal, so that one fold cannot overrule them.
    let mut votes = vec![0.0; placed.mesh.vertices.len()];
    for triangle in placed.triangles() {
        let front = if is_rewound(triangle) { -triangle.front() } else { triangle.front() };
        for (vertex, normal) in triangle.vertices().into_iter().zip(triangle.normals()) {
            votes[vertex as usize] += triangle.share() * (normal.dot(front) + 0.25);
        }
    }
    // Foliage has normals that point anywhere, on purpose. A flipped face's point straight back.
    let open_behind = |is: &dyn Fn(Triangle) -> bool| {
        let triangles = behind.iter().map(|&index| placed.triangle(index));
        triangles.filter(|it| is_open(*it) && is(*it)).map(Triangle::share).sum::<f64>()
    };
    let are_open_faces_flipped = open_behind(&|it| it.agreement() < -0.5 && !it.is_cut_out())
        > 0.75 * open_behind(&|_| true);

    let (mut groups, mut bent) = (<[[Vec<usize>; 3]; 2]>::default(), Vec::new());
    for triangle in placed.triangles() {
        let is_negated = |&corner: &usize| match is_all_inverted(triangle) {
            true => !is_rewound(triangle),
            false => votes[triangle.vertices()[corner] as usize] < 0.0,
        };
        let is_wrong = is_rewound(triangle) || (0..3).any(|corner| is_negated(&corner));
        if is_wrong && (!is_open(triangle) || are_open_faces_flipped) {
            let [triangles, negated, rewound] =
                &mut groups[usize::from(facing(triangle).is_proven)];
            triangles.push(triangle.index);
            negated.extend((0..3).filter(is_negated).map(|corner| 3 * triangle.index + corner));
            rewound.extend(is_rewound(triangle).then_some(triangle.index));
        } else if triangle.has_normals_behind() {
            bent.push(triangle.index);
        }
    }
    let defects = [Cause::InvertedUndecided, Cause::InvertedOnSolid].into_iter().zip(groups);
    let defects = defects.map(|(cause, [triangles, negated_corners, rewound])| {
        Defect::on(placed, triangles, cause)
            .repaired_by(|_| MeshRepair::Reconcile { negated_corners, rewound })
    });
    defects.chain([Defect::on(placed, bent, Cause::InvertedByBending)]).collect()
}

fn inside_out(model: &Model, shells: &Shells, facings: &[Facing]) -> Vec<Defect> {
    let mut by_cause = [(Cause::InsideOut, Vec::new()), (Cause::InwardByDesign, Vec::new())];
    for (shell, facing) in
        shells.all.iter().zip(facings).filter(|(_, it)| it.inverted <= 0.5 || it.inverted.is_nan())
    {
        let Some(faces_inwards) = shell.faces_inwards else { continue };
        let is_mostly_wrong = faces_inwards && !facing.is_in_solid;
        for triangle in shell.triangles.iter().map(|&number| model.triangle(number)) {
            // A triangle whose own normals disagree with it is reported for that.
            let is_whole = facing.inverted < 0.02 && is_mostly_wrong || triangle.agreement() >= 0.0;
            if shells.is_reversed[triangle.number()] != is_mostly_wrong && is_whole {
                let may_be_meant = facing.is_room || triangle.material().two_sided;
                by_cause[usize::from(may_be_meant)].1.push(triangle.number());
            }
        }
    }
    let mut defects = Vec::new();
    for (cause, triangles) in by_cause.into_iter().filter(|(_, triangles)| !triangles.is_empty()) {
        let remainder = model.by_mesh(unjudged_beside(model, shells, &triangles)).into_iter();
        defects.extend(
            remainder.map(|(placed, indices)| Defect::on(placed, indices, cause).into_remainder()),
        );
        defects.extend(model.by_mesh(triangles).into_iter().map(|(placed, indices)| {
            Defect::on(placed, indices, cause).repaired_by(MeshRepair::TurnOver)
        }));
    }
    defects
}

/// The triangles that may have been turned inside out together with these, and cannot be judged:
/// those of open shells, and of the shells within.
fn unjudged_beside(model: &Model, shells: &Shells, triangles: &[usize]) -> Vec<usize> {
    let object = |number: usize| {
        let Triangle { placed, index } = model.triangle(number);
        (placed.object, placed.mesh.object_of(index))
    };
    let turned: std::collections::BTreeSet<_> = triangles
        .iter()
        .filter(|&&it| !shells.is_reversed[it])
        .map(|&it| shells.index_of(it))
        .collect();
    let objects: HashSet<_> =
        turned.iter().map(|&it| object(shells.all[it].triangles[0])).collect();
    let closed: f64 =
        shells.all.iter().filter(|it| it.faces_inwards.is_some()).map(|it| it.share).sum();
    let is_most_of_model = model.share(triangles.iter().copied()) > 0.5 * closed;
    let is_suspect = |(index, shell): &(usize, &Shell)| {
        let is_held = || {
            turned
                .iter()
                .take(MAX_ASKED)
                .any(|&outer| shell.is_within_bounds_of(&shells.all[outer]))
        };
        !turned.contains(index)
            && (is_most_of_model || objects.contains(&object(shell.triangles[0])))
            && (shell.faces_inwards.is_none() || is_held())
    };
    shells
        .all
        .iter()
        .enumerate()
        .filter(is_suspect)
        .flat_map(|(_, shell)| shell.triangles.clone())
        .collect()
}
