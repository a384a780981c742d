//! What is wrong with a model's normals. `docs/models.md` gives each test and its limits.

mod blocks;
mod cure;
mod edges;
mod flaw;
mod frames;
mod green;
pub mod inputs;
mod instance;
mod maps;
mod needs;
mod patches;
mod shells;
mod surface;
#[cfg(test)]
pub mod tests;
mod texels;
mod topology;
mod viewpoint;

use std::{path::PathBuf, sync::Arc};

pub use cure::{Cure, MeshCure, Recode};
pub use needs::Need;
pub use viewpoint::{Mark, Viewpoint};

use self::{flaw::Flaw, instance::MeshInstance, maps::Maps, topology::Topology};
use crate::{
    import::Loading,
    parallel,
    scene::{Scene, Texture},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
    Note,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

/// One cause, wherever it shows.
pub struct Finding {
    pub kind: &'static str,
    pub severity: Severity,
    /// Meshes or textures.
    pub places: Vec<String>,
    pub message: String,
    pub viewpoint: Viewpoint,
    /// What `fix` can do about it.
    pub cures: Vec<Cure>,
}

impl Finding {
    pub fn is_fault(&self) -> bool {
        self.severity != Severity::Note
    }

    /// What its cures do.
    pub fn change(&self) -> String {
        let mut changes: Vec<_> = self.cures.iter().map(Cure::in_words).collect();
        changes.sort_unstable();
        changes.dedup();
        changes.join(" ")
    }

    pub fn place(&self) -> String {
        match &self.places[..] {
            [first, second, _, _, ..] => {
                format!("{first}, {second} and {} more", self.places.len() - 2)
            }
            few => few.join(", "),
        }
    }
}

#[derive(Default)]
pub struct Report {
    /// The worst come first.
    pub findings: Vec<Finding>,
    /// What a pass covers.
    pub checked: Vec<String>,
    /// What could not be judged, and why.
    pub untested: Vec<String>,
    pub needs: Vec<Need>,
    /// Each normal map, and whether it has a flipped axis, if that shows.
    pub flips: Vec<(Arc<Texture>, Option<bool>)>,
}

impl Report {
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|it| it.severity == severity).count()
    }

    pub fn faults(&self) -> usize {
        self.findings.iter().filter(|it| it.is_fault()).count()
    }
}

/// The tests' results, before flaws with one cause are made one finding.
#[derive(Default)]
struct Survey {
    flaws: Vec<Flaw>,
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
    let mut survey = Survey { untested, ..Survey::default() };
    let instances = MeshInstance::all(scene);
    let topologies = parallel::map(&instances, |it| Topology::of(it.mesh));

    // A mesh whose normals are off its surface would fail every later test too, for that one cause.
    let mut sound: Vec<_> = instances.iter().zip(&topologies).collect();
    if !scene.is_lone_map {
        surface::test(&sound, &mut survey);
        survey.drop_faulty(&mut sound);
        shells::test(&sound, &mut survey);
        survey.drop_faulty(&mut sound);
        if sound.len() < instances.len() {
            survey.untested.push("the edges and tangents of the meshes whose normals are wrong; check again once they are fixed".into());
        }
    }
    let signs = parallel::map(&sound, |(instance, _)| frames::Signs::of(instance));
    let maps = Maps::test(&instances, &topologies, &signs, directx_maps, &mut survey);
    if !scene.is_lone_map {
        frames::test(&sound, &signs, &maps, &mut survey);
        edges::test(&sound, &mut survey);
    }
    survey.flaws.extend(scene.repairs.iter().filter(|it| it.part.is_none()).map(Flaw::of_repair));

    let mut findings = flaw::findings(survey.flaws, scene, &instances);
    findings.iter_mut().for_each(|it| it.viewpoint.directx_maps = directx_maps);
    let Survey { checked, untested, .. } = survey;
    Report { findings, checked, untested, needs: Need::of(scene), flips: maps.flips }
}

/// The images in normal slots that cannot be drawn as normals. It is quick.
pub fn unusable_maps(scene: &Scene) -> Vec<Finding> {
    if !scene.has_normal_maps() {
        return Vec::new();
    }
    let instances = MeshInstance::all(scene);
    flaw::findings(maps::unusable(&instances), scene, &instances)
}

/// A mesh that is still under test.
type Subject<'a> = (&'a MeshInstance<'a>, &'a Topology);

impl Survey {
    fn drop_faulty(&self, subjects: &mut Vec<Subject>) {
        let faulty =
            self.flaws.iter().filter(|it| it.severity != Severity::Note && it.fraction > 0.4);
        let faulty: foldhash::HashSet<_> =
            faulty.filter_map(|it| Some(it.part.as_ref()?.0)).collect();
        subjects.retain(|(instance, _)| !faulty.contains(&instance.index));
    }

    /// Says that a test covered `count` things, if it covered any.
    fn covered(&mut self, what: &str, count: usize, things: &str) {
        self.checked.extend((count > 0).then(|| format!("{what}: {count} {things}")));
    }
}

fn percent(fraction: f64) -> String {
    if fraction < 0.01 { "under 1%".into() } else { format!("{:.0}%", 100.0 * fraction) }
}
