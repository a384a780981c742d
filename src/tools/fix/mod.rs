//! Undoes what `check` finds, in a normal map or a glTF file, and changes nothing else.

mod geometry;
mod gltf;
mod map;
#[cfg(test)]
mod tests;

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result, ensure};

use super::check::{self, Cure, Finding, Recode, Report, Severity};
use crate::{
    import::{self, Kind},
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
}

pub struct Outcome {
    pub fixed: Vec<Finding>,
    /// What `check` finds in the result.
    pub left: Vec<Finding>,
    /// The parts of the file that were not read, and so are as they were.
    pub unread: Vec<&'static str>,
    /// `None` for a format that cannot be written back.
    pub file: Option<(Vec<u8>, FileType)>,
}

/// One fault can hide another, so the result is checked and fixed again, up to this many times.
const MOST_ROUNDS: usize = 10;

/// A file's next version, which is made one finding at a time.
trait Editor {
    /// Fails with the reason why this cure is not for `fix` to make.
    fn permits(&self, cure: &Cure) -> Result<()>;
    fn apply(&mut self, cure: &Cure) -> Result<()>;
    fn finish(self: Box<Self>) -> Result<Vec<u8>>;
}

/// The file as it stands, and what `check` finds in it.
struct Version<'a> {
    /// Its extension gives the format of `bytes`.
    path: &'a Path,
    bytes: Vec<u8>,
    scene: Scene,
    report: Report,
}

pub fn fix(request: &Request) -> Result<Outcome> {
    let Request { input, out, .. } = *request;
    let (kind, original) = (Kind::of(input)?, files::read(input, limits::FILE_BYTES)?);
    let mut version = Version::read(input, original.clone(), request)?;
    let unread = version.scene.unread.iter().map(|it| it.in_words()).collect();
    let file_type = match kind {
        Kind::Map => map::file_type(input, out)?,
        Kind::Gltf => gltf::file_type(&original, out)?,
        Kind::Obj | Kind::Fbx => {
            let left = version.report.findings;
            return Ok(Outcome { fixed: Vec::new(), left, unread, file: None });
        }
    };
    // A JPEG's blocks stay in the PNG that replaces it, where `check` would not look for them.
    let is_blocks = |it: &mut Finding| it.kind == "jpeg-blocks";
    let mut left: Vec<_> = version.report.findings.extract_if(.., is_blocks).collect();

    let mut fixed = Vec::new();
    let is_settled = version.repair(request, &mut fixed)?;
    // A flip comes last, when the channels are in their places and the maps can be judged.
    if let Some(channel) = request.flip {
        ensure!(
            is_settled,
            "{}: its other faults could not be fixed first, so nothing was flipped",
            input.display()
        );
        version.report = check::report(&version.scene, request.directx_maps);
        ask_for_flip(&mut version.report, &version.scene, channel)?;
        version.repair(request, &mut fixed)?;
        left.extend(unflipped(&version.scene));
    }

    let bytes = match kind {
        Kind::Map if files::extension(version.path) != files::extension(out) => {
            version.editor(out)?.finish()?
        }
        Kind::Map if version.bytes == original => original,
        Kind::Map => map::with_notes_of(&original, &version.bytes),
        _ => gltf::moved(&version.bytes, input, out)?,
    };
    version.report.findings.retain_mut(|it| !is_blocks(it));
    left.splice(..0, version.report.findings);
    left.sort_by_key(|it| it.severity);
    Ok(Outcome { fixed, left, unread, file: Some((bytes, file_type)) })
}

impl<'a> Version<'a> {
    fn read(path: &'a Path, bytes: Vec<u8>, request: &Request) -> Result<Self> {
        let scene = import::model_from(path, bytes.clone())?;
        Ok(Self { path, bytes, report: check::report(&scene, request.directx_maps), scene })
    }

    fn editor(&self, out: &'a Path) -> Result<Box<dyn Editor + '_>> {
        Ok(match self.scene.is_lone_map {
            true => Box::new(map::LoneMap::of(&self.scene, out)),
            false => Box::new(gltf::Document::open(self.path, &self.bytes, &self.scene)?),
        })
    }

    /// Cures its findings and reads the result back, round after round. Says whether that came to an end.
    fn repair(&mut self, request: &Request<'a>, fixed: &mut Vec<Finding>) -> Result<bool> {
        for _ in 0..MOST_ROUNDS {
            let findings = std::mem::take(&mut self.report.findings);
            let mut editor = self.editor(request.out)?;
            let (done, left) = cure(findings, editor.as_mut(), &self.scene)
                .with_context(|| request.input.display().to_string())?;
            if done.is_empty() {
                drop(editor);
                self.report.findings = left;
                return Ok(true);
            }
            fixed.extend(done);
            let path = if self.scene.is_lone_map { request.out } else { request.input };
            *self = Self::read(path, editor.finish()?, request)
                .context("the fixed file cannot be read back")?;
        }
        // What is still there was never fixed.
        fixed.retain(|it| self.report.findings.iter().all(|left| left.kind != it.kind));
        Ok(self.report.findings.iter().all(|it| it.cures.is_empty()))
    }
}

/// Gives the findings that were cured, and the rest.
fn cure(
    findings: Vec<Finding>,
    editor: &mut dyn Editor,
    scene: &Scene,
) -> Result<(Vec<Finding>, Vec<Finding>)> {
    // Each cure starts from the file as it was read, so a map or a primitive takes one finding's a round.
    let subject = |cure: &Cure| match cure {
        Cure::Map(texture, _) => (Arc::as_ptr(texture), None),
        Cure::Mesh(mesh, _) => (std::ptr::null(), scene.meshes[*mesh].primitive),
    };
    let (mut done, mut left, mut touched) = (Vec::new(), Vec::new(), foldhash::HashSet::default());
    for mut finding in findings {
        let refusal = finding.cures.iter().find_map(|it| editor.permits(it).err());
        finding.cures.retain(|it| editor.permits(it).is_ok());
        if !finding.cures.is_empty()
            && finding.cures.iter().all(|it| !touched.contains(&subject(it)))
        {
            finding.cures.iter().try_for_each(|it| editor.apply(it))?;
            touched.extend(finding.cures.iter().map(subject));
            done.push(finding);
        } else {
            finding.message.extend(refusal.map(|why| format!(" It was left, as {why}.")));
            left.push(finding);
        }
    }
    Ok((done, left))
}

/// A flip that misses some maps leaves the file with two conventions.
fn unflipped(scene: &Scene) -> Option<Finding> {
    let maps = scene.unread.iter().filter(|it| it.may_have_normal_maps());
    let maps: Vec<_> = maps.map(|it| it.in_words()).collect();
    (!maps.is_empty()).then(|| Finding {
        kind: "unread-map",
        severity: Severity::Warning,
        places: vec![scene.name.clone()],
        message: format!(
            "The flip did not reach {}. Run `octalab fix --flip` on the image of each normal map that it missed.",
            maps.join("; ")
        ),
        viewpoint: check::Viewpoint::of_all(scene),
        cures: Vec::new(),
    })
}

/// Of a model's maps, those that are seen to be right are flipped only if none is seen to be wrong.
fn ask_for_flip(report: &mut Report, scene: &Scene, channel: Channel) -> Result<()> {
    let any = |wanted| report.flips.iter().any(|(_, flip)| *flip == Some(wanted));
    let is_mixed = any(true) && any(false);
    let maps: Vec<_> = report
        .flips
        .iter()
        .filter(|(_, flip)| !is_mixed || *flip == Some(true))
        .map(|it| &it.0)
        .collect();
    ensure!(!maps.is_empty(), "{}: it has no normal map to flip", scene.name);
    report.findings.retain(|it| !it.kind.starts_with("green-"));
    let cure = |texture: &&Arc<_>| Cure::Map(Arc::clone(texture), Recode::Flip(channel as usize));
    report.findings.push(Finding {
        kind: "green-flipped",
        severity: Severity::Error,
        places: maps.iter().map(|it| it.name.clone()).collect(),
        message: format!("--flip asked for its {channel} to be inverted."),
        viewpoint: check::Viewpoint::of_all(scene),
        cures: maps.iter().map(cure).collect(),
    });
    Ok(())
}
