//! What a test found in one mesh or one map. Defects with the same cause make one finding.

use foldhash::{HashMap, HashSet};

use super::{Cause, Finding, MeshRepair, Model, PlacedMesh, Repair, Severity, Viewpoint, percent};

/// A fault on less of the model's area than this is only a note.
const TINY_SHARE: f64 = 0.01;
/// Real exports have a few odd triangles, so a fault on less of every mesh than this is not reported:
/// of its area, and of its triangles.
const NEGLIGIBLE: [f64; 2] = [0.001, 0.05];

/// It follows the count of triangles in place of the cause's own text.
const REMAINDER: &str = "{triangles} may have the same fault as those that were repaired. Their shape cannot confirm it, so they were left as they are, and `check` will not find them. Look at them, and correct them in your modelling tool.";

pub struct Defect {
    pub cause: Cause,
    /// What completes the cause's text, such as a change of axes.
    pub detail: String,
    /// What was measured here.
    pub figures: String,
    /// The texture or the file that it is in, unless it is in a mesh.
    pub file: Option<String>,
    /// The meshes that show it, each with its triangles that do.
    pub parts: Vec<(usize, Vec<usize>)>,
    pub repair: Option<Repair>,
    /// It cannot be judged by itself, but is likely if the cause is repaired elsewhere.
    pub is_remainder: bool,
}

impl Defect {
    pub fn in_file(file: &str, parts: Vec<(usize, Vec<usize>)>, cause: Cause) -> Self {
        let (detail, figures, repair, is_remainder) = Default::default();
        Self { cause, detail, figures, file: Some(file.into()), parts, repair, is_remainder }
    }

    /// With no triangles, it makes no finding.
    pub fn on(placed: &PlacedMesh, triangles: Vec<usize>, cause: Cause) -> Self {
        Self { file: None, ..Self::in_file("", vec![(placed.index, triangles)], cause) }
    }

    /// `repair` is given the defect's triangles.
    pub fn repaired_by(self, repair: impl FnOnce(Vec<usize>) -> MeshRepair) -> Self {
        let (mesh, triangles) = self.parts[0].clone();
        Self { repair: Some(Repair::Mesh(mesh, repair(triangles))), ..self }
    }

    pub fn detailed(self, detail: &str) -> Self {
        Self { detail: detail.into(), ..self }
    }

    pub fn measured(self, figures: String) -> Self {
        Self { figures, ..self }
    }

    pub fn into_remainder(self) -> Self {
        Self { is_remainder: true, ..self }
    }

    /// Of the area of the mesh that it covers most of.
    pub fn fraction(&self, model: &Model) -> f64 {
        self.parts
            .iter()
            .map(|(mesh, triangles)| model.meshes[*mesh].fraction(triangles))
            .fold(0.0, f64::max)
    }
}

/// The worst come first.
pub fn findings(defects: Vec<Defect>, model: &Model) -> Vec<Finding> {
    let (mut groups, mut indices) = (Vec::<Vec<Defect>>::new(), HashMap::default());
    for defect in defects.into_iter().filter(|it| it.file.is_some() || !it.parts[0].1.is_empty()) {
        let index = *indices.entry((defect.cause, defect.detail.clone())).or_insert(groups.len());
        groups.resize_with(groups.len().max(index + 1), Vec::new);
        groups[index].push(defect);
    }
    let finding = |group: Vec<Defect>| {
        let (remainder, own) = group.into_iter().partition(|defect| defect.is_remainder);
        Some(Finding { remainder: merged(remainder, model).map(Box::new), ..merged(own, model)? })
    };
    let mut findings: Vec<_> = groups.into_iter().filter_map(finding).collect();
    findings.sort_by_key(|finding| finding.severity);
    findings
}

fn merged(defects: Vec<Defect>, model: &Model) -> Option<Finding> {
    let counts = |(mesh, triangles): &(usize, Vec<usize>)| {
        let placed = &model.meshes[*mesh];
        placed.fraction(triangles) > NEGLIGIBLE[0]
            || triangles.len() as f64 > NEGLIGIBLE[1] * placed.numbers().len() as f64
    };
    defects.iter().find(|it| it.file.is_some() || it.parts.iter().any(counts))?;
    let mut parts = Vec::new();
    for defect in &defects {
        parts.extend(defect.parts.iter().map(|(mesh, triangles)| {
            let placed = &model.meshes[*mesh];
            (placed.share * placed.fraction(triangles), placed, &triangles[..], defect)
        }));
    }
    parts.sort_by(|a, b| b.0.total_cmp(&a.0));
    // Each morph target of a mesh gives the same part again.
    let mut seen = HashSet::default();
    parts.retain(|(_, placed, triangles, _)| seen.insert((placed.index, triangles.first())));
    let share: f64 = parts.iter().map(|part| part.0).sum();
    let first = parts.first().map_or(&defects[0], |part| part.3);

    let files = parts.iter().map(|part| part.3).chain(&defects).filter_map(|it| it.file.clone());
    let objects =
        parts.iter().filter(|_| !model.scene.is_lone_map).flat_map(|it| places(it.1, it.2));
    let mut seen = HashSet::default();
    let places: Vec<_> = files.chain(objects).filter(|place| seen.insert(place.clone())).collect();

    let count: usize = parts.iter().map(|part| part.2.len()).sum();
    let meshes =
        if parts.len() > 1 { format!(" in {} meshes", parts.len()) } else { String::new() };
    let subject = format!("{count} triangle(s){meshes}, {} of the model's area,", percent(share));
    let text = if first.is_remainder { REMAINDER } else { first.cause.text() };
    let mut message = text.replace("{triangles}", &subject).replace("{}", &first.detail);
    if !first.figures.is_empty() {
        message += &format!(
            " ({}{})",
            if defects.len() > 1 { "in the first, " } else { "" },
            first.figures
        );
    }
    let severity = match (first.is_remainder, first.cause.severity()) {
        (_, Severity::Error | Severity::Warning) if !parts.is_empty() && share < TINY_SHARE => {
            if first.file.is_some() {
                message += " It covers only a tiny part of the model.";
            }
            Severity::Note
        }
        (true, _) => Severity::Warning,
        (false, severity) => severity,
    };
    let viewpoint = match parts.first() {
        Some(&(_, placed, triangles, _)) => Viewpoint::of(placed, triangles, first.cause),
        None => Viewpoint::of_all(model.scene),
    };
    let cause = first.cause;
    let repairs = defects.into_iter().filter_map(|defect| defect.repair).collect();
    Some(Finding { cause, severity, places, message, viewpoint, repairs, remainder: None })
}

/// The objects and materials of some triangles, as a modelling tool names them.
fn places(placed: &PlacedMesh, triangles: &[usize]) -> Vec<String> {
    let mesh = placed.mesh;
    let mut names: Vec<_> = Vec::new();
    for &triangle in triangles {
        let name = (mesh.object_of(triangle), mesh.material_of(triangle));
        names.extend((names.last() != Some(&name)).then_some(name));
    }
    let material = |index: usize| &placed.scene.materials[index].name;
    names
        .into_iter()
        .map(|(object, index)| format!("{object}, material '{}'", material(index)))
        .collect()
}
