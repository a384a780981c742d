//! Which files to check, of the paths that a user gives.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::{instance::has_word, texels};
use crate::{
    import::{Kind, images},
    io::{files, limits},
    scene::Scene,
};

#[derive(Default)]
pub struct Inputs {
    /// The files that were named, and the models in the folders that were.
    pub sure: Vec<PathBuf>,
    /// The images in those folders.
    pub images: Vec<PathBuf>,
}

impl Inputs {
    pub fn of(paths: &[PathBuf]) -> Result<Self> {
        let (mut inputs, mut seen) = (Self::default(), BTreeSet::new());
        let (folders, named): (Vec<_>, Vec<_>) = paths.iter().partition(|it| it.is_dir());
        inputs.sure.extend(named.into_iter().filter(|it| seen.insert(identity(it))).cloned());
        let is_shown = |it: &walkdir::DirEntry| {
            it.depth() == 0 || !it.file_name().to_string_lossy().starts_with('.')
        };
        for folder in folders {
            for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_shown)
            {
                let path =
                    entry.with_context(|| format!("cannot list {}", folder.display()))?.into_path();
                match Kind::of(&path) {
                    Ok(_) if !path.is_file() || !seen.insert(identity(&path)) => {}
                    Ok(Kind::Map) => inputs.images.push(path),
                    Ok(_) => inputs.sure.push(path),
                    Err(_) => {}
                }
            }
        }
        Ok(inputs)
    }

    /// A model's own maps are judged with it, on its UVs.
    pub fn leave_out_maps_of(&mut self, scene: &Scene) {
        let maps =
            scene.materials.iter().filter_map(|it| Some(&it.normal_map.as_ref()?.texture.name));
        let refused = scene.repairs.iter().filter(|it| it.part.is_none()).map(|it| &it.place);
        let used: BTreeSet<_> = maps.chain(refused).map(|name| identity(Path::new(name))).collect();
        let names: BTreeSet<_> = used.iter().map(|it| it.file_name()).collect();
        self.images.retain(|it| !names.contains(&it.file_name()) || !used.contains(&identity(it)));
    }
}

fn identity(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or(path.into())
}

/// Whether an image's name or its content says that it is a normal map.
pub fn is_normal_map(path: &Path) -> bool {
    const WORDS: [&str; 9] =
        ["normal", "normals", "normalmap", "norm", "nor", "nrm", "nml", "nm", "ddn"];
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let read = || images::decode(&path.to_string_lossy(), &files::read(path, limits::FILE_BYTES)?);
    // There "_n" is north, and has a west beside it.
    let is_side_of_a_sky = || {
        let west = format!("{}w.{}", &stem[..stem.len() - 1], files::extension(path));
        path.with_file_name(west).exists()
    };
    has_word(&stem, &WORDS)
        || stem.to_lowercase().ends_with("_n") && !is_side_of_a_sky()
        || read().is_ok_and(|it| texels::look_like_normals(&images::spread_of(&it.pixels)))
}
