//! What is wrong with a model's normals. `docs/models.md` gives each test and its limits.

mod batch;
mod blocks;
mod defect;
mod edges;
mod facing;
mod fit;
mod green;
pub mod inputs;
mod kinds;
mod maps;
mod model;
mod needs;
mod patches;
mod repair;
mod shells;
mod surface;
mod tangents;
#[cfg(test)]
pub mod tests;
mod texels;
mod topology;
mod viewpoint;

use std::{path::PathBuf, sync::Arc};

pub use batch::{Batch, Ignore};
pub use kinds::{Cause, FindingKind, RepairPolicy, Severity};
pub use maps::MapVerdict;
pub use needs::Need;
pub use repair::{MeshRepair, Recode, Repair};
pub use viewpoint::{Mark, MeshPiece, Viewpoint};

use self::{
    defect::Defect,
    maps::Maps,
    model::{Model, PlacedMesh, Triangle},
    shells::Shells,
    topology::Topology,
};
use crate::{
    import::Loading,
    parallel,
    scene::{FileProblem, ProblemKind, Scene},
};

/// One cause, wherever it shows.
pub struct Finding {
    pub cause: Cause,
    pub severity: Severity,
    /// Any textures, and then the objects with their materials.
    pub places: Vec<String>,
    pub message: String,
    pub viewpoint: Viewpoint,
    pub repairs: Vec<Repair>,
    /// What probably has the same cause, and is still there once the repairs are made.
    pub remainder: Option<Box<Finding>>,
}

impl Finding {
    /// One that no test made.
    pub fn of(scene: &Scene, cause: Cause, detail: &str, places: Vec<String>) -> Self {
        let (message, viewpoint) = (cause.text().replace("{}", detail), Viewpoint::of_all(scene));
        Self {
            cause,
            severity: cause.severity(),
            places,
            message,
            viewpoint,
            repairs: Vec::new(),
            remainder: None,
        }
    }

    pub fn kind(&self) -> FindingKind {
        self.cause.kind()
    }

    pub fn is_fault(&self) -> bool {
        self.severity != Severity::Note
    }

    pub fn policy(&self) -> RepairPolicy {
        if self.repairs.is_empty() { RepairPolicy::Manual } else { self.cause.policy() }
    }

    /// What its repairs do.
    pub fn change(&self) -> String {
        let mut changes: Vec<_> = self.repairs.iter().map(Repair::in_words).collect();
        changes.sort_unstable();
        changes.dedup();
        changes.join(" ")
    }

    pub fn place(&self) -> String {
        match &self.places[..] {
            [first, second, _, _, ..] => {
                format!("{first}; {second}; and {} more", self.places.len() - 2)
            }
            few => few.join("; "),
        }
    }
}

#[derive(Default)]
pub struct Report {
    /// The worst come first.
    pub findings: Vec<Finding>,
    /// The findings that the user has accepted.
    pub ignored: Vec<Finding>,
    /// What a pass covers.
    pub checked: Vec<String>,
    /// What could not be judged, and why.
    pub untested: Vec<String>,
    pub needs: Vec<Need>,
    pub maps: Vec<MapVerdict>,
}

impl Report {
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|it| it.severity == severity).count()
    }

    pub fn faults(&self) -> usize {
        self.findings.iter().filter(|it| it.is_fault()).count()
    }
}

/// The tests' results, before defects with one cause are made one finding.
#[derive(Default)]
struct Results {
    defects: Vec<Defect>,
    checked: Vec<String>,
    untested: Vec<String>,
}

pub struct CheckedModel {
    pub scene: Arc<Scene>,
    pub report: Report,
}

impl CheckedModel {
    pub fn load(path: PathBuf, directx_maps: bool) -> Loading<Self> {
        Loading::start(path, move |scene| Self {
            report: report(&scene, directx_maps),
            scene: Arc::new(scene),
        })
    }
}

/// With `directx_maps`, a normal map is right if its +Y is down.
pub fn report(scene: &Scene, directx_maps: bool) -> Report {
    let untested = scene.unread.iter().map(|it| it.in_words().into()).collect();
    let (model, mut results) = (Model::of(scene), Results { untested, ..Results::default() });
    let topology = Topology::of(&model);
    let shells = Shells::of(&model, &topology);

    // A mesh whose normals are off its surface would fail every later test too, for that one cause.
    let mut sound: Vec<_> = model.meshes.iter().collect();
    if !scene.is_lone_map {
        surface::test(&model, &topology, &shells, &mut results);
        results.drop_faulty(&model, &mut sound);
        facing::test(&model, &shells, &sound, &mut results);
        results.drop_faulty(&model, &mut sound);
        if sound.len() < model.meshes.len() {
            results.untested.push("the edges and tangents of the meshes whose normals are wrong; check again once they are fixed".into());
        }
    }
    let signs = parallel::map(&sound, |placed| tangents::Signs::of(placed));
    let maps = Maps::test(&model, &topology, &sound, &signs, directx_maps, &mut results);
    if !scene.is_lone_map {
        tangents::test(&sound, &signs, &maps, &topology, &mut results);
        edges::test(&model, &topology, &shells, &sound, &mut results);
    }
    results.defects.extend(found_on_import(&model));

    let Results { defects, checked, untested } = results;
    let mut findings = defect::findings(defects, &model);
    findings.iter_mut().for_each(|it| it.viewpoint.directx_maps = directx_maps);
    Report {
        findings,
        ignored: Vec::new(),
        checked,
        untested,
        needs: Need::of(scene),
        maps: maps.verdicts,
    }
}

/// The images in normal slots that cannot be drawn as normals. It is quick.
pub fn unusable_maps(scene: &Scene) -> Vec<Finding> {
    if !scene.has_normal_maps() {
        return Vec::new();
    }
    let model = Model::of(scene);
    defect::findings(maps::unusable(&model), &model)
}

/// The problems of tangents are left to their own test.
fn found_on_import(model: &Model) -> Vec<Defect> {
    let (mut defects, mut users) = (Vec::new(), vec![Vec::new(); model.scene.materials.len()]);
    for placed in &model.meshes {
        placed
            .mesh
            .submeshes
            .iter()
            .for_each(|it| users[it.material].push((placed.index, it.triangles.clone())));
        defects.extend(placed.mesh.problems.iter().filter_map(|problem| {
            let defect = |cause| Defect::on(placed, problem.triangles.clone(), cause);
            match (problem.kind, placed.mesh.primitive) {
                (ProblemKind::NonUnitNormals, None) => Some(defect(Cause::NonUnitInOtherFormat)),
                (kind @ ProblemKind::NonUnitNormals, _) => {
                    Some(defect(kind.into()).repaired_by(MeshRepair::Normalize))
                }
                (kind @ ProblemKind::UnusableNormals, _) => Some(
                    defect(kind.into()).repaired_by(|_| MeshRepair::ComputeNormals(Vec::new())),
                ),
                _ => None,
            }
        }));
    }
    for FileProblem { kind, place, message, material } in &model.scene.problems {
        let users = material.iter().flat_map(|material| &users[*material]);
        let parts = users.map(|(mesh, triangles)| (*mesh, triangles.clone().collect())).collect();
        defects.push(Defect::in_file(place, parts, (*kind).into()).detailed(message));
    }
    defects
}

impl Results {
    fn drop_faulty(&self, model: &Model, meshes: &mut Vec<&PlacedMesh>) {
        let is_fault = |it: &&Defect| it.cause.severity() != Severity::Note && !it.is_remainder;
        let faulty = self.defects.iter().filter(is_fault).filter(|it| it.fraction(model) > 0.4);
        let faulty: foldhash::HashSet<_> = faulty.map(|defect| defect.parts[0].0).collect();
        meshes.retain(|placed| !faulty.contains(&placed.index));
    }

    /// Says that a test covered `count` things, if it covered any.
    fn covered(&mut self, what: &str, count: usize, things: &str) {
        self.checked.extend((count > 0).then(|| format!("{what}: {count} {things}")));
    }
}

fn percent(fraction: f64) -> String {
    if fraction < 0.01 { "under 1%".into() } else { format!("{:.0}%", 100.0 * fraction) }
}
