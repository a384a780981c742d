//! Replaces several files of a folder together, through a hidden folder inside it.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use super::interrupts::Deferred;

/// How the names of our temporary files and folders start. Six random letters follow.
pub(super) const TEMPORARY: &str = ".octalab";
/// Locked for as long as the folder's process runs.
const LOCK: &str = "lock";

/// Has `fill` write the files `names` into an empty folder, and then moves them all into `folder`.
/// The last one leaves first and arrives last, so while it is there the rest belong with it.
pub fn replace_together(
    folder: &Path,
    names: &[&str],
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<()> {
    let _whole_or_absent = Deferred::begin();
    fs::create_dir_all(folder)?;
    let mut staging = tempfile::Builder::new().prefix(TEMPORARY).tempdir_in(folder)?;
    let lock = File::create(staging.path().join(LOCK))?;
    // Some network drives have no locks.
    let _ = lock.lock();
    fill(staging.path())?;

    let mut moves = Vec::new();
    for name in names.iter().rev() {
        if let Ok(old) = fs::metadata(folder.join(name)) {
            fs::set_permissions(staging.path().join(name), old.permissions())?;
            moves.push((folder.join(name), staging.path().join(format!("old-{name}"))));
        }
    }
    moves.extend(names.iter().map(|name| (staging.path().join(name), folder.join(name))));
    for (done, (from, to)) in moves.iter().enumerate() {
        if let Err(error) = fs::rename(from, to) {
            let undone = undo(&moves[..done]);
            staging.disable_cleanup(undone.is_err());
            undone.with_context(|| format!("the old files are in {}", staging.path().display()))?;
            return Err(error).with_context(|| format!("cannot move {}", from.display()));
        }
    }
    for entry in fs::read_dir(folder)?.flatten() {
        if entry.path() != staging.path() && is_abandoned(&entry.path(), names) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
    Ok(())
}

fn undo(moves: &[(PathBuf, PathBuf)]) -> std::io::Result<()> {
    moves.iter().rev().try_for_each(|(from, to)| fs::rename(to, from))
}

/// Whether this is a staging folder whose process was killed.
fn is_abandoned(path: &Path, names: &[&str]) -> bool {
    let name_of = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let is_temporary = |name: &str| name.strip_prefix(TEMPORARY).is_some_and(|it| it.len() == 6);
    let is_ours = |name: String| {
        name == LOCK || is_temporary(&name) || names.contains(&name.trim_start_matches("old-"))
    };
    is_temporary(&name_of(path))
        && fs::read_dir(path).is_ok_and(|all| all.flatten().all(|it| is_ours(name_of(&it.path()))))
        && File::open(path.join(LOCK)).map_or(true, |lock| lock.try_lock().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names_in(folder: &Path) -> Vec<String> {
        let entries = fs::read_dir(folder).unwrap().flatten();
        let mut names: Vec<_> = entries.map(|it| it.file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    #[test]
    fn a_failure_at_any_step_leaves_the_old_files_and_nothing_else() -> Result<()> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("a"), "old")?;
        let fill_fails = replace_together(folder.path(), &["a", "b"], |staging| {
            fs::write(staging.join("a"), "new")?;
            anyhow::bail!("the disk is full")
        });
        // There is no `b` to move, and by then `a` has been replaced.
        let rename_fails = replace_together(folder.path(), &["a", "b"], |staging| {
            Ok(fs::write(staging.join("a"), "new")?)
        });
        assert!(fill_fails.is_err() && rename_fails.is_err());
        assert_eq!(fs::read_to_string(folder.path().join("a"))?, "old");
        assert_eq!(names_in(folder.path()), ["a"]);
        Ok(())
    }

    #[test]
    fn only_abandoned_staging_folders_are_removed() -> Result<()> {
        let folder = tempfile::tempdir()?;
        for path in [".octalabKilled/a", ".octalabActive/lock", ".octalabMyOwn1/notes"] {
            let path = folder.path().join(path);
            fs::create_dir(path.parent().unwrap())?;
            fs::write(path, "")?;
        }
        let lock = File::open(folder.path().join(".octalabActive/lock"))?;
        lock.lock()?;
        replace_together(folder.path(), &["a"], |staging| Ok(fs::write(staging.join("a"), "")?))?;
        assert_eq!(names_in(folder.path()), [".octalabActive", ".octalabMyOwn1", "a"]);
        Ok(())
    }
}
