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
    pub unread: Vec<String>,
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

pub fn fix(request: &Request) -> Result<Outcome> {
    let Request { input, out, directx_maps, .. } = *request;
    let kind = Kind::of(input)?;
    let (mut path, mut bytes) = (input, files::read(input, limits::FILE_BYTES)?);
    let mut scene = import::model_from(path, bytes.clone())?;
    let mut report = check::report(&scene, directx_maps);
    let file_type = match kind {
        Kind::Map => map::file_type(input, out)?,
        Kind::Gltf => gltf::file_type(&bytes, out)?,
        Kind::Obj | Kind::Fbx => {
            return Ok(Outcome {
                fixed: Vec::new(),
                left: report.findings,
                unread: scene.unread,
                file: None,
            });
        }
    };

    let (mut fixed, mut lasting, mut flip) = (Vec::new(), Vec::new(), request.flip);
    for round in 0..=MOST_ROUNDS {
        let mut editor: Box<dyn Editor> = match kind {
            Kind::Map => Box::new(map::LoneMap::of(&scene, out)),
            _ => Box::new(gltf::Document::open(path, &bytes, &scene)?),
        };
        let (done, left) = cure(report.findings, editor.as_mut(), &scene, round < MOST_ROUNDS)
            .with_context(|| input.display().to_string())?;
        // A JPEG's blocks stay in the PNG that replaces it, where `check` would not look for them.
        let (blocks, mut left): (Vec<_>, _) =
            left.into_iter().partition(|it| it.kind == "jpeg-blocks");
        lasting = if round == 0 { blocks } else { lasting };
        // A flip comes last, when the channels are in their places and the maps can be judged.
        if let Some(channel) = flip.take_if(|_| done.is_empty()) {
            ensure!(
                round < MOST_ROUNDS,
                "{}: its other faults could not be fixed first, so nothing was flipped",
                input.display()
            );
            report = check::report(&scene, directx_maps);
            ask_for_flip(&mut report, &scene, channel)?;
            continue;
        }
        if done.is_empty() {
            let bytes = match kind {
                Kind::Map if files::extension(path) != files::extension(out) => editor.finish()?,
                Kind::Map if fixed.is_empty() => bytes.clone(),
                Kind::Map => map::with_notes_of(&files::read(input, limits::FILE_BYTES)?, &bytes),
                _ => gltf::moved(&bytes, input, out)?,
            };
            // What was not cured by the last round was never fixed.
            fixed.retain(|it: &Finding| {
                !left.iter().any(|other: &Finding| round == MOST_ROUNDS && other.kind == it.kind)
            });
            left.extend(lasting);
            left.extend(request.flip.and_then(|_| unflipped(&scene)));
            left.sort_by_key(|it| it.severity);
            return Ok(Outcome {
                fixed,
                left,
                unread: scene.unread.clone(),
                file: Some((bytes, file_type)),
            });
        }
        fixed.extend(done);
        (path, bytes) = (if kind == Kind::Map { out } else { input }, editor.finish()?);
        scene = import::model_from(path, bytes.clone())
            .context("the fixed file cannot be read back")?;
        report = check::report(&scene, directx_maps);
    }
    unreachable!("the last round cures nothing")
}

/// Gives the findings that were cured, and the rest.
fn cure(
    findings: Vec<Finding>,
    editor: &mut dyn Editor,
    scene: &Scene,
    may_cure: bool,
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
        if may_cure
            && !finding.cures.is_empty()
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
    let maps = Vec::from_iter(scene.unread.iter().filter(|it| it.contains("normal map")).cloned());
    (!maps.is_empty()).then(|| Finding {
        kind: "unread-map",
        severity: Severity::Warning,
        places: vec![scene.name.clone()],
        message: format!(
            "These were not flipped: {}. Run `octalab fix --flip` on each of their images.",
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
    let flip = Finding {
        kind: "green-flipped",
        severity: Severity::Error,
        places: maps.iter().map(|it| it.name.clone()).collect(),
        message: format!("--flip asked for its {channel} to be inverted."),
        viewpoint: check::Viewpoint::of_all(scene),
        cures: maps.iter().map(cure).collect(),
    };
    report.findings.push(flip);
    Ok(())
}
