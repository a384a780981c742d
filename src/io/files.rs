//! Reading users' files.

use std::{
    borrow::Cow,
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use anyhow::{Context, Result, ensure};
use indicatif::HumanBytes;

/// Every file that has been read, or that a model names, so that no output replaces one.
static INPUTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// Reads a regular file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let checked = || {
        let about = fs::metadata(path)?;
        ensure!(!about.is_dir(), "it is a folder");
        ensure!(about.is_file(), "it is not a regular file");
        ensure!(
            about.len() <= limit,
            "it holds {}, past the limit of {}",
            HumanBytes(about.len()),
            HumanBytes(limit)
        );
        let bytes = fs::read(path)?;
        ensure!(
            !text(&bytes[..bytes.len().min(128)]).starts_with("version https://git-lfs"),
            "it is a Git LFS pointer, not the file itself; run `git lfs pull`"
        );
        protect(path);
        Ok(bytes)
    };
    checked().with_context(|| format!("cannot read {}", path.display()))
}

/// Keeps every output from replacing this file.
pub fn protect(path: &Path) {
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner).insert(path.into());
}

/// The name under which this file was read, if it was, by whatever path or link.
pub(super) fn as_input(path: &Path) -> Option<PathBuf> {
    let inputs = INPUTS.lock().unwrap_or_else(PoisonError::into_inner);
    inputs.iter().find(|input| same_file::is_same_file(input, path).unwrap_or(false)).cloned()
}

/// UTF-8, or UTF-16 if a byte order mark says so. Other bytes become U+FFFD.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Lines with their numbers from 1, whether they end in LF, CRLF or CR.
pub fn numbered_lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    let mut rest = Some(text);
    (1..).zip(std::iter::from_fn(move || {
        let text = rest?;
        let (line, after) =
            text.split_at(memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len()));
        // Text that was converted twice has several CRs before each LF.
        rest = match after.as_bytes() {
            [b'\r', ..]
                if let Some(next) = after.trim_start_matches(['\r']).strip_prefix(['\n']) =>
            {
                Some(next)
            }
            _ => after.get(1..),
        };
        Some(line)
    }))
}

/// The lower-case extension.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
