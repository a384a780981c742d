//! Which way triangles face: against their own normals, and against the closed shell that they are part of.

use std::f64::consts::PI;

use glam::DVec3;

use super::{
    Flaw, MeshCure, MeshInstance, Severity, Subject, Survey, flaw::Look, percent, topology::next,
};
use crate::{
    parallel,
    scene::{area_vector, bounds},
};

/// A connected piece of a mesh.
struct Shell<'a> {
    instance: &'a MeshInstance<'a>,
    triangles: Vec<usize>,
    /// Those that are wound inwards. `None` unless the shell is closed.
    inward: Option<Vec<usize>>,
    /// Of the model's area.
    share: f64,
    /// In the world.
    bounds: (DVec3, DVec3),
}

/// Each question about what a shell holds looks at all the others.
const MOST_ASKED: usize = 200;

pub fn test(subjects: &[Subject], survey: &mut Survey) {
    let by_mesh = parallel::map(subjects, |subject| {
        subject.1.pieces().into_iter().map(|piece| Shell::of(subject, piece)).collect::<Vec<_>>()
    });
    let all: Vec<_> = by_mesh.iter().flatten().collect();
    let mut shares: Vec<_> = all.iter().filter(|it| it.is_inward()).map(|it| it.share).collect();
    shares.sort_by(|a, b| b.total_cmp(a));
    let least_asked = shares.get(MOST_ASKED).copied().unwrap_or(-1.0);

    for ((instance, _), shells) in subjects.iter().zip(&by_mesh) {
        survey.flaws.extend(inverted_normals(instance, shells));
        let (mut wrong, mut meant) = (Vec::new(), Vec::new());
        for shell in shells {
            let mut inward = shell.inward.clone().unwrap_or_default();
            inward.retain(|&it| !is_behind(instance, it));
            let is_asked = shell.is_inward() && shell.share > least_asked;
            match inward.first() {
                None => {}
                Some(_) if is_asked && shell.is_cavity(&all) => {}
                Some(&first) if instance.material(first).two_sided => meant.extend(inward),
                Some(_) if is_asked && shell.is_room(&all) => meant.extend(inward),
                Some(_) => wrong.extend(inward),
            }
        }
        let turn =
            |triangles: Vec<_>| MeshCure::Turn { normals: triangles.clone(), winding: triangles };
        let flaws = [
            Flaw::on(instance, wrong, "inside-out", Severity::Warning, "face into the closed shell that they are part of, so it is culled from outside. Unless it is a room or a sky, flip those faces. Open parts cannot be judged, and may need it too.").map(|it| it.cured_by(turn)),
            Flaw::on(instance, meant, "inside-out", Severity::Note, "face into the closed shell that they are part of. That is right for a room or a sky, which it seems to be, and does not show on a two-sided material."),
        ];
        survey.flaws.extend(flaws.into_iter().flatten().map(|it| it.seen(Look::Culled)));
    }

    survey.covered("winding against normals", subjects.len(), "mesh(es)");
    survey.covered(
        "closed shells face outwards",
        all.iter().filter(|it| it.inward.is_some()).count(),
        "shell(s)",
    );
    let open: f64 = all.iter().filter(|it| it.inward.is_none()).map(|it| it.share).sum();
    if open > 0.01 {
        survey.untested.push(format!(
            "which side is outside, on the {} of its area that is not closed",
            percent(open)
        ));
    }
}

fn is_behind(instance: &MeshInstance, triangle: usize) -> bool {
    let front = instance.front(triangle);
    instance.normals(triangle).iter().all(|normal| normal.dot(front) < 0.0)
}

fn inverted_normals(instance: &MeshInstance, shells: &[Shell]) -> Option<Flaw> {
    let mut behind = instance.triangles();
    behind.retain(|&it| is_behind(instance, it));
    // Foliage has normals that point anywhere, on purpose. A flipped face's point straight back.
    let is_opposite = |&it: &usize| {
        instance.normals(it).into_iter().sum::<DVec3>().dot(instance.front(it)) < -1.5
    };
    let opposite: Vec<_> = behind.iter().copied().filter(is_opposite).collect();
    let is_flipped = instance.fraction(&opposite) > 0.75 * instance.fraction(&behind)
        && !instance.is_foliage(*behind.first()?);

    // Only a closed shell says whether the winding or the normals are wrong.
    let (mut normals, mut winding) = (Vec::new(), Vec::new());
    for (shell, inward) in shells.iter().filter_map(|it| Some((it, it.inward.as_ref()?))) {
        for &triangle in shell.triangles.iter().filter(|it| behind.binary_search(it).is_ok()) {
            if inward.binary_search(&triangle).is_ok() { &mut winding } else { &mut normals }
                .push(triangle);
        }
    }
    let severity = if is_flipped { Severity::Error } else { Severity::Note };
    let flaw = Flaw::on(
        instance,
        behind,
        "inverted-normals",
        severity,
        "have normals that point behind their winding's front, so they are culled or lit from the wrong side. Unless that is meant, recalculate the normals outside, and apply any negative scale.",
    )?;
    Some(match normals.len() + winding.len() {
        0 => flaw,
        _ => flaw.cured_by(|_| MeshCure::Turn { normals, winding }),
    })
}

impl<'a> Shell<'a> {
    fn of(&(instance, topology): &Subject<'a>, mut piece: Vec<(usize, bool)>) -> Self {
        piece.sort_unstable();
        let mesh = instance.mesh;
        let corners = |triangle: usize| mesh.corners(&mesh.triangles[triangle]);
        let points = || piece.iter().flat_map(|it| corners(it.0));
        let (low, high) = bounds(points());
        let (mut area, mut volume, mut border) = (0.0, 0.0, 0.0);
        for &(triangle, is_reversed) in &piece {
            let (at, front) = (corners(triangle), area_vector(corners(triangle)));
            area += front.length();
            volume += front.dot(at[0] - low.midpoint(high)) / if is_reversed { -3.0 } else { 3.0 };
            let open = (0..3).filter(|edge| topology.across(3 * triangle + edge).is_none());
            border += open.map(|edge| at[edge].distance(at[next(edge)])).sum::<f64>();
        }
        // Small holes are allowed, while no lid on them could change the volume's sign.
        let doubt = border * border / (4.0 * PI) * low.distance(high) / 6.0 + 1e-4 * area.powf(1.5);
        let is_closed = border * border < 0.5 * area && volume.abs() > doubt;
        let inward = piece.iter().filter(|(_, is_reversed)| *is_reversed == (volume > 0.0));
        let triangles: Vec<_> = piece.iter().map(|it| it.0).collect();
        Self {
            instance,
            inward: is_closed.then(|| inward.map(|it| it.0).collect()),
            share: instance.weight * instance.fraction(&triangles),
            bounds: bounds(points().map(|it| instance.to_world.transform_point3(it))),
            triangles,
        }
    }

    fn is_inward(&self) -> bool {
        self.inward.as_ref().is_some_and(|it| 2 * it.len() > self.triangles.len())
    }

    /// By the solid angle that it fills round a point (Van Oosterom and Strackee 1983).
    fn surrounds(&self, point: DVec3) -> bool {
        let (mesh, point) =
            (self.instance.mesh, self.instance.to_world.inverse().transform_point3(point));
        let half_angle = |&triangle: &usize| {
            let [a, b, c] =
                mesh.corners(&mesh.triangles[triangle]).map(|it| (it - point).normalize_or_zero());
            a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
        };
        self.triangles.iter().map(half_angle).sum::<f64>().abs() > PI
    }

    fn is_within_bounds_of(&self, other: &Self) -> bool {
        let slack = 0.01 * (other.bounds.1 - other.bounds.0);
        !std::ptr::eq(self, other)
            && self.bounds.0.cmpge(other.bounds.0 - slack).all()
            && self.bounds.1.cmple(other.bounds.1 + slack).all()
    }

    /// Whether `other` surrounds most of a few points of this one.
    fn lies_in(&self, other: &Self) -> bool {
        let MeshInstance { mesh, to_world, .. } = self.instance;
        let centre = |&it: &usize| {
            to_world.transform_point3(
                mesh.corners(&mesh.triangles[it]).into_iter().sum::<DVec3>() / 3.0,
            )
        };
        let probes = self.triangles.iter().step_by(self.triangles.len().div_ceil(5));
        let count = probes.len();
        self.is_within_bounds_of(other)
            && 2 * probes.filter(|it| other.surrounds(centre(it))).count() > count
    }

    /// The inner wall of something hollow rightly faces inwards.
    fn is_cavity(&self, all: &[&Self]) -> bool {
        let mut around: Vec<_> =
            all.iter().filter(|it| it.inward.is_some() && self.is_within_bounds_of(it)).collect();
        around.sort_by(|a, b| a.share.total_cmp(&b.share));
        around.into_iter().take(4).find(|it| self.lies_in(it)).is_some_and(|it| !it.is_inward())
    }

    fn is_room(&self, all: &[&Self]) -> bool {
        const WORDS: [&str; 12] = [
            "sky",
            "skybox",
            "skydome",
            "dome",
            "room",
            "interior",
            "cave",
            "tunnel",
            "background",
            "environment",
            "panorama",
            "outline",
        ];
        let mut held: Vec<_> = all.iter().filter(|it| it.is_within_bounds_of(self)).collect();
        held.sort_by(|a, b| b.share.total_cmp(&a.share));
        let held: Vec<_> = held.into_iter().take(8).filter(|it| it.lies_in(self)).collect();
        let share = |inward| {
            held.iter().filter(|it| it.is_inward() == inward).map(|it| it.share).sum::<f64>()
        };
        self.instance.is_named(self.triangles[0], &WORDS) || share(false) > share(true)
    }
}
