//! Which files to check, of the paths that a user gives.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    str::FromStr,
};

use anyhow::{Result, anyhow};
use walkdir::WalkDir;

use super::texels;
use crate::{
    import::{FileKind, images},
    io::{files, limits},
    scene::Scene,
};

/// A pattern that matches a file or folder by the end of its path. As in a `.gitignore`, one that
/// starts with a slash matches only from the folder that was named.
#[derive(Clone)]
pub struct Glob(glob::Pattern);

impl FromStr for Glob {
    type Err = glob::PatternError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        glob::Pattern::new(text.trim_start_matches("./").trim_end_matches('/')).map(Self)
    }
}

impl Glob {
    /// Whether it matches the file, or a folder that the file is in, below the one that was named.
    pub fn matches(&self, input: &InputFile) -> bool {
        let options =
            glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
        let steps = Vec::from_iter(input.path.components());
        let named = steps.len().saturating_sub(input.depth.max(1));
        (named + 1..=steps.len()).any(|end| {
            let from = |start: usize| PathBuf::from_iter(&steps[start..end]);
            let mut paths = (0..end).map(from).chain([Path::new("/").join(from(named))]);
            paths.any(|path| self.0.matches_path_with(&path, options))
        })
    }
}

#[derive(Clone)]
pub struct InputFile {
    pub path: PathBuf,
    /// How far below a folder that was named it lies. It is 0 for a file that was named itself.
    pub depth: usize,
}

#[derive(Default)]
pub struct Inputs {
    /// The files that were named, and the models in the folders that were.
    pub sure: Vec<InputFile>,
    /// The images in those folders.
    pub images: Vec<InputFile>,
    /// The folders that could not be listed, and why.
    pub unlisted: Vec<(InputFile, anyhow::Error)>,
    /// Links that lead nowhere, and are not named like a model or an image.
    pub broken_links: Vec<PathBuf>,
}

impl Inputs {
    /// Links are followed, and each file or folder is taken once, however many paths lead to it.
    pub fn of(paths: &[PathBuf], excluded: &[Glob]) -> Self {
        let (mut inputs, mut seen) = (Self::default(), BTreeSet::new());
        let (folders, named): (Vec<_>, Vec<_>) = paths.iter().partition(|path| path.is_dir());
        let named = named.into_iter().filter(|path| seen.insert(identity(path)));
        inputs.sure.extend(named.map(|path| InputFile { path: path.clone(), depth: 0 }));
        for folder in folders {
            let mut entries =
                WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
            while let Some(entry) = entries.next() {
                let input = match &entry {
                    Ok(entry) => InputFile { path: entry.path().into(), depth: entry.depth() },
                    Err(error) => InputFile {
                        path: error.path().unwrap_or(folder).into(),
                        depth: error.depth(),
                    },
                };
                let is_hidden = input
                    .path
                    .file_name()
                    .is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
                let is_left_out =
                    input.depth > 0 && (is_hidden || excluded.iter().any(|it| it.matches(&input)));
                let is_folder = entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir());
                match (entry, FileKind::of(&input.path)) {
                    (Err(error), _) if error.loop_ancestor().is_some() || is_left_out => {}
                    (Err(error), _) if input.path.exists() || !input.path.is_symlink() => {
                        let why = error.io_error().map_or(error.to_string(), ToString::to_string);
                        let error = anyhow!("cannot list {}: {why}", input.path.display());
                        inputs.unlisted.push((input, error));
                    }
                    (Err(_), Err(_)) => inputs.broken_links.push(input.path),
                    _ if is_left_out || !seen.insert(identity(&input.path)) => {
                        is_folder.then(|| entries.skip_current_dir());
                    }
                    (_, Ok(FileKind::Map)) if !is_folder => inputs.images.push(input),
                    (_, Ok(_)) if !is_folder => inputs.sure.push(input),
                    _ => {}
                }
            }
        }
        inputs
    }
}

pub fn identity(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or(path.into())
}

/// The images that a model has in its normal slots. They are judged with it, on its UVs.
pub fn maps_of(scene: &Scene) -> impl Iterator<Item = PathBuf> {
    let maps = scene.materials.iter().filter_map(|it| Some(&it.normal_map.as_ref()?.texture.name));
    let refused = scene.problems.iter().map(|problem| &problem.place);
    maps.chain(refused).map(|name| identity(Path::new(name)))
}

/// Whether an image's texels say that it is a normal map.
pub fn holds_normals(path: &Path) -> Result<bool> {
    let texture = images::decode(&path.to_string_lossy(), &files::read(path, limits::FILE_BYTES)?)?;
    Ok(texels::look_like_normals(&images::spread_of(&texture.pixels)))
}

/// That is reason to look at it, and no proof: `button-normal.png` is the state of a button.
pub fn is_named_like_normal_map(path: &Path) -> bool {
    const WORDS: [&str; 9] =
        ["normal", "normals", "normalmap", "norm", "nor", "nrm", "nml", "nm", "ddn"];
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let letters: Vec<_> = stem.chars().collect();
    // A word ends at a capital, or at anything but a letter.
    let words = letters.chunk_by(|a, b| {
        a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase())
    });
    words
        .map(|word| String::from_iter(word).to_lowercase())
        .any(|word| WORDS.contains(&word.as_str()))
        || stem.to_lowercase().ends_with("_n")
}
