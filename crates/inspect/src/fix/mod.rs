//! Undoes what `check` finds, in a normal map or a glTF file, and changes nothing else.

mod corners;
mod geometry;
mod gltf;
mod map;
mod moved;
mod pool;
#[cfg(test)]
mod property_tests;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use foldhash::{HashMap, HashSet};

use super::check::{
    self, Cause, Finding, FindingKind, Recode, Repair, RepairPolicy, Report, Severity,
};
use crate::{
    import::{self, FileKind},
    io::{files, limits, outputs::FileType},
    registry::choices,
    scene::Scene,
};

choices! {
    Channel, "channel" {
        Red = "red": "x, along U.",
        Green = "green": "y, along V.",
    }
}

pub struct Request<'a> {
    pub input: &'a Path,
    pub out: &'a Path,
    pub flip: Option<Channel>,
    pub directx_maps: bool,
    /// The kinds to repair although an artist may have meant them.
    pub repair: &'a [FindingKind],
    pub skip: &'a [FindingKind],
}

#[derive(Default)]
pub struct FixReport {
    pub fixed: Vec<Finding>,
    /// What `check` finds in the result, and what a repair could not reach.
    pub left: Vec<Finding>,
    /// The parts of the file that were not read.
    pub unread: Vec<String>,
    /// `None` for a format that cannot be written back.
    pub file: Option<(Vec<u8>, FileType)>,
}

/// Makes a file's next version.
trait Editor {
    /// Fails with the reason why this repair cannot be made in this file.
    fn permits(&self, scene: &Scene, repair: &Repair) -> Result<()>;
    /// It takes the scene, so that a large map is changed in place.
    fn edited(self: Box<Self>, scene: Scene, repairs: &[&Repair]) -> Result<Vec<u8>>;
}

/// The file as it stands, and what `check` finds in it.
struct Version<'a> {
    /// Its extension gives the format of `bytes`.
    path: &'a Path,
    bytes: Vec<u8>,
    scene: Scene,
    report: Report,
}

/// What a repair changes. It is the same in every version of a file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum RepairTarget {
    MapOfMaterial(usize),
    Primitive(Option<[usize; 2]>),
}

struct Fixer<'a> {
    request: &'a Request<'a>,
    outcome: FixReport,
    /// No repair is made twice, so the rounds come to an end.
    made: HashSet<(Cause, RepairTarget)>,
    /// For each cause, whether it was a note beside a fault of its kind when it was first found.
    is_side_note: HashMap<Cause, bool>,
}

pub fn fix(request: &Request) -> Result<FixReport> {
    let Request { input, out, .. } = *request;
    let (kind, bytes) = (FileKind::of(input)?, files::read(input, limits::FILE_BYTES)?);
    let (notes, mut version) = (map::png_notes(&bytes), Version::read(input, bytes, request)?);
    let unread = version.scene.unread.iter().map(|it| it.in_words().into()).collect();
    let file_type = match kind {
        FileKind::Map => map::file_type(input, out)?,
        FileKind::Gltf => gltf::file_type(&version.bytes, out)?,
        FileKind::Obj | FileKind::Fbx => {
            return Ok(FixReport { left: version.report.findings, unread, ..FixReport::default() });
        }
    };
    // The model moves first, so that what is left is found where the result will be.
    if kind == FileKind::Gltf
        && let Some(bytes) = moved::moved(&version.bytes, input, out)?
    {
        drop(version);
        version = Version::read(out, bytes, request)?;
    }
    // A JPEG's blocks stay in the PNG that replaces it, where `check` would not look for them.
    let is_blocks = |finding: &mut Finding| finding.cause == Cause::JpegBlocks;
    let left = version.report.findings.extract_if(.., is_blocks).collect();

    let outcome = FixReport { left, unread, ..FixReport::default() };
    let mut fixer =
        Fixer { request, outcome, made: HashSet::default(), is_side_note: HashMap::default() };
    version = fixer.repaired(version)?;
    // A flip comes last, when the channels are in their places and the maps can be judged.
    if let Some(channel) = request.flip {
        version.report.findings = vec![flip(&version, channel)?];
        fixer.made.retain(|(cause, _)| cause.kind() != FindingKind::TangentSign);
        version = fixer.repaired(version)?;
        fixer.outcome.left.extend(unflipped(&version.scene));
    }

    let (Version { path, mut bytes, scene, mut report }, mut outcome) = (version, fixer.outcome);
    if kind == FileKind::Map && files::extension(path) != files::extension(out) {
        bytes = Box::new(map::LoneMap(out))
            .edited(scene, &[])
            .with_context(|| input.display().to_string())?;
    } else if !outcome.fixed.is_empty() {
        map::add_png_notes(&mut bytes, &notes);
    }
    report.findings.retain_mut(|finding| !is_blocks(finding));
    outcome.left.splice(..0, report.findings);
    outcome.left.sort_by_key(|finding| finding.severity);
    Ok(FixReport { file: Some((bytes, file_type)), ..outcome })
}

impl<'a> Version<'a> {
    fn read(path: &'a Path, bytes: Vec<u8>, request: &Request) -> Result<Self> {
        let scene = import::model_from(path, &bytes)?;
        Ok(Self { path, bytes, report: check::report(&scene, request.directx_maps), scene })
    }
}

impl<'a> Fixer<'a> {
    /// One fault can hide another, so each round's result is read back and checked again.
    fn repaired(&mut self, mut version: Version<'a>) -> Result<Version<'a>> {
        loop {
            let Version { path, bytes, scene, mut report } = version;
            let (editor, next_path): (Box<dyn Editor>, _) = match scene.is_lone_map {
                true => (Box::new(map::LoneMap(self.request.out)), self.request.out),
                false => (Box::new(gltf::Document::open(path, &bytes, &scene)?), path),
            };
            let mut chosen = self.choose(&mut report.findings, &scene, editor.as_ref());
            if chosen.is_empty() {
                drop(editor);
                return Ok(Version { path, bytes, scene, report });
            }
            let repairs = Vec::from_iter(chosen.iter().flat_map(|finding| &finding.repairs));
            let edited = editor
                .edited(scene, &repairs)
                .with_context(|| self.request.input.display().to_string())?;
            drop(bytes);
            version = Version::read(next_path, edited, self.request)
                .context("the fixed file cannot be read back")?;
            // A refused flip is no finding of the next version, so it is kept here.
            self.outcome
                .left
                .extend(report.findings.into_iter().filter(|it| it.cause == Cause::FlipRequested));
            self.outcome
                .left
                .extend(chosen.iter_mut().filter_map(|finding| Some(*finding.remainder.take()?)));
            self.outcome.fixed.extend(chosen);
        }
    }

    /// Takes out the findings to repair in this round. Each repair starts from the file as it was
    /// read, so a map or a primitive takes only one finding's.
    fn choose(
        &mut self,
        findings: &mut Vec<Finding>,
        scene: &Scene,
        editor: &dyn Editor,
    ) -> Vec<Finding> {
        let target = |repair: &Repair| match *repair {
            Repair::Map(material, _) => RepairTarget::MapOfMaterial(material),
            Repair::Mesh(mesh, _) => RepairTarget::Primitive(scene.meshes[mesh].primitive),
        };
        let is_fault = |finding: &&Finding| finding.cause.severity() != Severity::Note;
        let faulty: HashSet<_> = findings.iter().filter(is_fault).map(Finding::kind).collect();
        for finding in findings.iter() {
            self.is_side_note
                .entry(finding.cause)
                .or_insert(!is_fault(&finding) && faulty.contains(&finding.kind()));
        }
        let mut busy = HashSet::default();
        let is_chosen = |finding: &mut Finding| {
            let (cause, is_wanted) = (finding.cause, self.wants(finding.cause));
            if let Some(why) = finding.repairs.iter().find_map(|it| editor.permits(scene, it).err())
            {
                finding.message += &format!(" `fix` cannot repair it, as {why}.");
            }
            finding.repairs.retain(|repair| {
                editor.permits(scene, repair).is_ok()
                    && !self.made.contains(&(cause, target(repair)))
            });
            let targets = Vec::from_iter(finding.repairs.iter().map(target));
            let is_chosen =
                is_wanted && !targets.is_empty() && !targets.iter().any(|it| busy.contains(it));
            if is_chosen {
                self.made.extend(targets.iter().map(|target| (cause, *target)));
                busy.extend(targets);
            }
            is_chosen
        };
        findings.extract_if(.., is_chosen).collect()
    }

    fn wants(&self, cause: Cause) -> bool {
        let (Request { repair, skip, .. }, kind) = (self.request, cause.kind());
        match cause.policy() {
            _ if cause == Cause::FlipRequested => true,
            _ if skip.contains(&kind) => false,
            RepairPolicy::Safe => true,
            // Someone who asks for the warning about a crate to be repaired does not mean the note about the sky.
            RepairPolicy::OnRequest => repair.contains(&kind) && !self.is_side_note[&cause],
            RepairPolicy::Manual => false,
        }
    }
}

/// Of a model's maps, those that are seen to be right are flipped only if none is seen to be wrong.
fn flip(Version { scene, report, .. }: &Version, channel: Channel) -> Result<Finding> {
    let any = |wanted| report.maps.iter().any(|map| map.is_flipped == Some(wanted));
    let is_mixed = any(true) && any(false);
    let maps = report.maps.iter().filter(|map| !is_mixed || map.is_flipped == Some(true));
    let materials = Vec::from_iter(maps.map(|map| map.material));
    ensure!(!materials.is_empty(), "{}: it has no normal map to flip", scene.name);
    let maps =
        materials.iter().filter_map(|&material| scene.materials[material].normal_map.as_ref());
    let places = maps.map(|map| map.texture.name.clone()).collect();
    let repairs = materials
        .iter()
        .map(|&material| Repair::Map(material, Recode::Flip(channel as usize)))
        .collect();
    Ok(Finding {
        repairs,
        ..Finding::of(scene, Cause::FlipRequested, &channel.to_string(), places)
    })
}

/// A flip that misses some maps leaves the file with two conventions.
fn unflipped(scene: &Scene) -> Option<Finding> {
    let maps = scene.unread.iter().filter(|it| it.may_have_normal_maps());
    let maps: Vec<_> = maps.map(|it| it.in_words()).collect();
    (!maps.is_empty()).then(|| {
        Finding::of(scene, Cause::UnflippedMaps, &maps.join("; "), vec![scene.name.clone()])
    })
}
