//! Where a model's files are, and how a name written on another machine is found there.

use std::{
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use anyhow::{Context, Result};
use foldhash::HashMap;
use include_dir::Dir;

use super::names::Names;
use crate::io::{files, limits};

/// A folder's entries, and their names.
type Listing = (Vec<OsString>, Names);

#[derive(Clone)]
pub enum Store {
    /// Each folder is listed once.
    Disk(Arc<Mutex<HashMap<PathBuf, Listing>>>),
    /// Built into the program.
    Embedded(&'static Dir<'static>),
}

impl Store {
    pub fn disk() -> Self {
        Self::Disk(Arc::default())
    }

    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        match self {
            Self::Disk(_) => files::read(path, limits::FILE_BYTES),
            Self::Embedded(folder) => {
                Ok(folder.get_file(path).context("an asset is missing")?.contents().into())
            }
        }
    }

    /// The file that `referrer` means by `written`. Slashes may go either way and case may differ.
    /// If the path leads nowhere, as the artist's own absolute path will, ever shorter tails of it are tried.
    pub fn find(&self, referrer: &Path, written: &str) -> Option<PathBuf> {
        let folder = referrer.parent()?;
        let written = written.replace('\\', "/");
        // Two slashes would name another machine.
        if !written.starts_with("//") && self.is_file(&folder.join(&written)) {
            return Some(folder.join(&written).components().collect());
        }
        let steps: Vec<_> = written.split('/').filter(|step| !matches!(*step, "" | ".")).collect();
        let follow = |tail: &[&str]| {
            tail.iter().try_fold(folder.to_path_buf(), |at, step| self.child(&at, step))
        };
        (0..steps.len())
            .filter_map(|skipped| follow(&steps[skipped..]))
            .find(|path| self.is_file(path))
    }

    /// Keeps outputs off a file that the model names, though nothing here may read it.
    pub fn protect(&self, referrer: &Path, written: &str) {
        if let (Self::Disk(_), Some(path)) = (self, self.find_texture(referrer, written)) {
            files::protect(&path);
        }
    }

    /// As `find`. What follows a `#` may be a comment.
    pub fn find_texture(&self, referrer: &Path, written: &str) -> Option<PathBuf> {
        let uncommented =
            || self.find(referrer, written.split_once(" #")?.0.trim_matches([' ', '"']));
        self.find(referrer, written).or_else(uncommented)
    }

    fn is_file(&self, path: &Path) -> bool {
        match self {
            Self::Disk(_) => path.is_file(),
            Self::Embedded(folder) => folder.get_file(path).is_some(),
        }
    }

    fn child(&self, folder: &Path, wanted: &str) -> Option<PathBuf> {
        let Self::Disk(listings) = self else { return None };
        if wanted == ".." {
            return Some(folder.join(wanted));
        }
        let mut listings = listings.lock().ok()?;
        let (entries, names) = listings.entry(folder.into()).or_insert_with(|| {
            let entries = fs::read_dir(folder.join(".")).into_iter().flatten().flatten();
            let entries: Vec<_> = entries.map(|entry| entry.file_name()).collect();
            let names = Names::of(entries.iter().map(|name| name.to_string_lossy()));
            (entries, names)
        });
        names.find(wanted).map(|index| folder.join(&entries[index]))
    }
}
