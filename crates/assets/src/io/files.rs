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
    let (mut rest, mut blank_lines) = (Some(text), 0..0);
    (1..).zip(std::iter::from_fn(move || {
        if blank_lines.next().is_some() {
            return Some("");
        }
        let text = rest?;
        let (line, after) =
            text.split_at(memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len()));
        // Text that was converted twice has several CRs before each LF. With no LF, each ends a line.
        let returns = after.bytes().take_while(|&byte| byte == b'\r').count();
        (rest, blank_lines) = match after.as_bytes().get(returns) {
            Some(b'\n') => (Some(&after[returns + 1..]), 0..0),
            _ => ((returns > 0).then(|| &after[returns..]), 1..returns),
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

#[test]
fn lines_are_numbered_whatever_ends_them() {
    let lines = Vec::from_iter(numbered_lines("a\nb\r\nc\r\r\nd\r\re\r"));
    assert_eq!(lines, [(1, "a"), (2, "b"), (3, "c"), (4, "d"), (5, ""), (6, "e"), (7, "")]);
    let returns = "\r".repeat(1 << 20) + "end";
    assert_eq!(numbered_lines(&returns).last(), Some((1 + (1 << 20), "end")));
}
