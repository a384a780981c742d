//! Checks the files and folders that a user names.

use std::{collections::BTreeSet, path::PathBuf, str::FromStr};

use anyhow::Result;

use super::{
    FindingKind, Report, Severity,
    inputs::{self, Glob, InputFile, Inputs},
    report,
};
use crate::{
    import::{self, Store},
    parallel,
    registry::Choice,
};

/// Findings of one kind that a user accepts, in the files that match or in all.
#[derive(Clone)]
pub struct Ignore(FindingKind, Option<Glob>);

impl FromStr for Ignore {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (kind, glob) =
            text.split_once(':').map_or((text, None), |(kind, glob)| (kind, Some(glob)));
        Ok(Self(FindingKind::named(kind)?, glob.map(str::parse).transpose()?))
    }
}

#[derive(Default)]
pub struct Batch {
    /// Each file's report, or why it could not be read.
    pub files: Vec<(PathBuf, Result<Report>)>,
    /// How many images were not normal maps.
    pub other_images: usize,
    /// What may hold a normal map, and could not be opened, with the reason.
    pub skipped: Vec<String>,
}

impl Batch {
    /// `advance` is told how many more of the inputs are done.
    pub fn check(
        inputs: Inputs,
        directx_maps: bool,
        ignored: &[Ignore],
        advance: impl Fn(usize),
    ) -> Self {
        let (mut batch, store, mut used_maps) = (Self::default(), Store::disk(), BTreeSet::new());
        let mut files: Vec<_> =
            inputs.unlisted.into_iter().map(|(input, error)| (input, Err(error))).collect();
        batch.skipped.extend(
            inputs
                .broken_links
                .iter()
                .map(|it| format!("{}: it is a link to nothing", it.display())),
        );
        for input in inputs.sure {
            let report = import::model_in(&store, &input.path).map(|scene| {
                scene.warnings.iter().for_each(|warning| log::info!("on reading {warning}"));
                used_maps.extend(inputs::maps_of(&scene));
                report(&scene, directx_maps)
            });
            files.push((input, report));
            advance(1);
        }
        // A few at a time, so that a folder's textures are not all in memory at once.
        for images in inputs.images.chunks(rayon::current_num_threads()) {
            let unused = Vec::from_iter(
                images.iter().filter(|it| !used_maps.contains(&inputs::identity(&it.path))),
            );
            for (&image, outcome) in
                unused.iter().zip(parallel::map(&unused, |it| check_image(it, directx_maps)))
            {
                match outcome {
                    Ok(Some(report)) => files.push((image.clone(), Ok(report))),
                    Ok(None) => batch.other_images += 1,
                    Err(error) if inputs::is_named_like_normal_map(&image.path) => {
                        files.push((image.clone(), Err(error)))
                    }
                    Err(error) => batch.skipped.push(format!(
                        "{}: {}",
                        image.path.display(),
                        error.root_cause()
                    )),
                }
            }
            advance(images.len());
        }
        for (input, mut outcome) in files {
            let is_ignored = |kind| {
                ignored
                    .iter()
                    .any(|it| it.0 == kind && it.1.as_ref().is_none_or(|glob| glob.matches(&input)))
            };
            if let Ok(report) = &mut outcome {
                report.findings.iter_mut().for_each(|finding| finding.repairs.truncate(1));
                report.ignored =
                    report.findings.extract_if(.., |it| is_ignored(it.kind())).collect();
            }
            batch.files.push((input.path, outcome));
        }
        batch
    }

    pub fn reports(&self) -> impl Iterator<Item = (&std::path::Path, &Report)> {
        self.files.iter().filter_map(|(path, report)| Some((path.as_path(), report.as_ref().ok()?)))
    }
}

/// Of an image that no model uses. `None` if nothing says that it is a normal map.
fn check_image(image: &InputFile, directx_maps: bool) -> Result<Option<Report>> {
    let holds_normals = inputs::holds_normals(&image.path);
    if !inputs::is_named_like_normal_map(&image.path) && !holds_normals.as_ref().is_ok_and(|it| *it)
    {
        return holds_normals.map(|_| None);
    }
    let mut report = report(&import::model_in(&Store::disk(), &image.path)?, directx_maps);
    // Slopes that make a surface prove it too, even in the wrong channels or with a curve.
    if !holds_normals? && report.maps.iter().all(|map| map.is_flipped.is_none()) {
        for finding in &mut report.findings {
            finding.severity = Severity::Note;
            finding.message += " Only its name says that it is a normal map.";
        }
    }
    Ok(Some(report))
}
