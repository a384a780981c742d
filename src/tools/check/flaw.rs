//! What a test found in one mesh or one map. Flaws with the same cause make one finding.

use foldhash::HashMap;

use super::{Cure, Finding, MeshCure, MeshInstance, Severity, Viewpoint, percent};
use crate::scene::{Repair, Scene};

pub struct Flaw {
    pub kind: &'static str,
    pub severity: Severity,
    /// The cause and the advice, with nothing in it of this one place.
    pub text: String,
    /// What was measured here.
    pub figures: String,
    pub place: String,
    /// The mesh and the triangles that show it.
    pub part: Option<(usize, Vec<usize>)>,
    /// Of the mesh's area. A map's flaw has none.
    pub fraction: f64,
    pub cure: Option<Cure>,
    pub look: Look,
}

/// What shows a flaw.
#[derive(Clone, Copy)]
pub enum Look {
    Lit,
    View(&'static str),
    /// In turn with a mode whose fault undoes it.
    Beside(&'static str),
    /// From behind the triangles, with back faces culled.
    Culled,
}

impl Flaw {
    pub fn at(
        place: &str,
        kind: &'static str,
        severity: Severity,
        text: impl Into<String>,
    ) -> Self {
        let (text, figures, place) = (text.into(), String::new(), place.into());
        Self {
            kind,
            severity,
            text,
            figures,
            place,
            part: None,
            fraction: 0.0,
            cure: None,
            look: Look::Lit,
        }
    }

    pub fn of_repair(repair: &Repair) -> Self {
        Self::at(&repair.place, repair.kind, Severity::Error, &repair.message)
    }

    /// `text` follows a count of triangles. `None` if they have next to no area.
    pub fn on(
        instance: &MeshInstance,
        triangles: Vec<usize>,
        kind: &'static str,
        severity: Severity,
        text: impl Into<String>,
    ) -> Option<Self> {
        let fraction = instance.fraction(&triangles);
        let part = Some((instance.index, triangles));
        (fraction > 0.001).then(|| Self {
            part,
            fraction,
            ..Self::at(&instance.mesh.name, kind, severity, text)
        })
    }

    pub fn cured_by(self, cure: impl FnOnce(Vec<usize>) -> MeshCure) -> Self {
        let cure = self.part.clone().map(|(mesh, triangles)| Cure::Mesh(mesh, cure(triangles)));
        Self { cure, ..self }
    }

    pub fn seen(self, look: Look) -> Self {
        Self { look, ..self }
    }

    pub fn measured(self, figures: String) -> Self {
        Self { figures, ..self }
    }
}

pub fn findings(flaws: Vec<Flaw>, scene: &Scene, instances: &[MeshInstance]) -> Vec<Finding> {
    let (mut groups, mut indices) = (Vec::<Vec<Flaw>>::new(), HashMap::default());
    for flaw in flaws {
        let index = *indices.entry((flaw.kind, flaw.text.clone())).or_insert(groups.len());
        groups.resize_with(groups.len().max(index + 1), Vec::new);
        groups[index].push(flaw);
    }
    let mut findings: Vec<_> =
        groups.into_iter().map(|group| merged(group, scene, instances)).collect();
    findings.sort_by_key(|finding| finding.severity);
    findings
}

fn merged(mut flaws: Vec<Flaw>, scene: &Scene, instances: &[MeshInstance]) -> Finding {
    let share =
        |flaw: &Flaw| flaw.part.as_ref().map_or(0.0, |it| flaw.fraction * instances[it.0].weight);
    flaws.sort_by(|a, b| a.severity.cmp(&b.severity).then(share(b).total_cmp(&share(a))));
    let mut seen = foldhash::HashSet::default();
    let distinct: Vec<_> = flaws.iter().filter(|it| seen.insert(&it.place)).collect();
    let (first, of_model) = (&flaws[0], distinct.iter().map(|it| share(it)).sum::<f64>());
    // Real exports have a few odd triangles, so a fault on a small part of a mesh is only a note.
    let is_notable = |it: &&Flaw| {
        it.fraction == 0.0 || it.fraction >= 0.4 || it.fraction >= 0.02 && of_model >= 0.005
    };
    let severity =
        flaws.iter().filter(is_notable).map(|it| it.severity).min().unwrap_or(Severity::Note);

    let count: usize = distinct.iter().filter_map(|it| Some(it.part.as_ref()?.1.len())).sum();
    let (subject, of_first) = match distinct.len() {
        1 => (format!("{count} triangle(s), {} of its area, ", percent(first.fraction)), ""),
        meshes => (
            format!(
                "{count} triangles in {meshes} meshes, {} of the model's area, ",
                percent(of_model)
            ),
            "in the first, ",
        ),
    };
    let mut message = if first.fraction > 0.0 { subject + &first.text } else { first.text.clone() };
    if !first.figures.is_empty() {
        message += &format!(" ({of_first}{})", first.figures);
    }
    let viewpoint = match &first.part {
        Some((mesh, triangles)) => Viewpoint::of(&instances[*mesh], triangles, first.look),
        None => Viewpoint::of_all(scene),
    };
    let (kind, places) = (first.kind, distinct.iter().map(|it| it.place.clone()).collect());
    let cures =
        flaws.into_iter().filter(|it| it.severity != Severity::Note && severity != Severity::Note);
    Finding {
        kind,
        severity,
        places,
        message,
        viewpoint,
        cures: cures.filter_map(|it| it.cure).collect(),
    }
}
