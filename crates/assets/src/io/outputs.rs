//! Writing our files. Each is whole or absent, and replaces only an earlier file of its own type.

use std::{
    fs::{self, File, Permissions},
    io::{BufWriter, ErrorKind, Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use image::{DynamicImage, RgbaImage, codecs::png::PngEncoder};
use same_file::Handle;
use tempfile::NamedTempFile;

use super::{
    files,
    interrupts::Deferred,
    staging::{self, TEMPORARY},
};

/// A type of file, known by how it starts.
#[derive(Clone, Copy)]
pub struct FileType {
    pub name: &'static str,
    pub magic: &'static [u8],
}

pub const PNG: FileType = FileType { name: "a PNG", magic: b"\x89PNG" };
pub const CAPTURE: FileType = FileType { name: "a RenderDoc capture", magic: b"RDOC" };

enum Destination {
    /// The file behind any links, and the mode of the one that it replaces.
    Whole(PathBuf, Option<Permissions>),
    /// Where the shell has sent our output, which may be a log that others also write to.
    Stream(Handle),
    /// A device, a pipe or a link to nothing yet, which renaming would replace.
    Through,
}

impl Destination {
    fn of(path: &Path, kind: FileType) -> Result<Self> {
        let about = match fs::metadata(path) {
            Ok(about) if about.is_file() => about,
            Ok(about) if about.is_dir() => bail!("it is a folder"),
            Err(_) if !path.is_symlink() => return Ok(Self::Whole(path.into(), None)),
            _ => return Ok(Self::Through),
        };
        if let Some(input) = files::as_input(path) {
            bail!("it is the input {}; choose another name", input.display());
        }
        let file = Handle::from_path(path)?;
        let mut streams = [Handle::stdout(), Handle::stderr()].into_iter().flatten();
        if let Some(stream) = streams.find(|stream| *stream == file) {
            return Ok(Self::Stream(stream));
        }
        let mut start = Vec::new();
        file.as_file().take(kind.magic.len() as u64).read_to_end(&mut start)?;
        ensure!(
            start.is_empty() || start == kind.magic,
            "it exists, and is not {}; choose another name, or delete it first",
            kind.name
        );
        // A rename asks only the folder's permission.
        let is_writable = File::options().write(true).open(path).is_ok();
        ensure!(is_writable && !about.permissions().readonly(), "it is read-only");
        Ok(Self::Whole(fs::canonicalize(path)?, Some(about.permissions())))
    }
}

fn cannot_write(path: &Path) -> impl FnOnce() -> String {
    move || format!("cannot write {}", path.display())
}

/// Refuses what [`write`] would, before the work is done.
pub fn check(path: &Path, kind: FileType) -> Result<()> {
    Destination::of(path, kind).map(drop).with_context(cannot_write(path))
}

/// Refuses two outputs that would be one file, whether or not it exists yet.
pub fn check_distinct(paths: &[PathBuf]) -> Result<()> {
    for (index, path) in paths.iter().enumerate() {
        ensure!(
            paths[..index].iter().all(|other| identity(other) != identity(path)),
            "cannot write {}: another output has that path; choose another name",
            path.display()
        );
    }
    Ok(())
}

/// The path with its links followed, as far as it exists.
fn identity(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    // A link may lead to nothing yet, or round in a circle.
    for _ in 0..40 {
        let Ok(target) = fs::read_link(&path) else { break };
        path = files::folder_of(&path).join(target);
    }
    let resolved = fs::canonicalize(&path).unwrap_or_else(|_| match path.file_name() {
        Some(name) => identity(files::folder_of(&path)).join(name),
        None => path.clone(),
    });
    let ignores_case = cfg!(any(windows, target_os = "macos"));
    if ignores_case { resolved.as_os_str().to_ascii_lowercase().into() } else { resolved }
}

/// Writes `path` whole, or leaves it as it was.
pub fn write(
    path: &Path,
    kind: FileType,
    fill: impl FnOnce(&mut BufWriter<&File>) -> Result<()>,
) -> Result<()> {
    let replace = || match Destination::of(path, kind)? {
        Destination::Stream(stream) => fill_file(stream.as_file(), fill),
        Destination::Through => fill_file(&File::create(path)?, fill),
        Destination::Whole(path, mode) => {
            let _whole_or_absent = Deferred::begin();
            let temporary = temporary_in(files::folder_of(&path))?;
            mode.map_or(Ok(()), |mode| temporary.as_file().set_permissions(mode))?;
            fill_file(temporary.as_file(), fill)?;
            temporary.persist(path).map_err(|failure| failure.error)?;
            Ok(())
        }
    };
    replace().with_context(cannot_write(path))
}

pub fn write_png(path: &Path, image: RgbaImage) -> Result<()> {
    write(path, PNG, opaque_png(image))
}

/// Has `fill` write the `members` into an empty folder, and then moves all or none of them into `folder`.
pub fn write_together(
    folder: &Path,
    members: &[(&str, FileType)],
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<()> {
    members.iter().try_for_each(|(name, kind)| check(&folder.join(name), *kind))?;
    let names: Vec<_> = members.iter().map(|(name, _)| *name).collect();
    staging::replace_together(folder, &names, fill).with_context(cannot_write(folder))
}

/// Writes `octalab-1.png` in the current folder, or the next such name that is free.
pub fn write_new_png(image: RgbaImage) -> Result<PathBuf> {
    let create = || {
        let _whole_or_absent = Deferred::begin();
        let mut temporary = temporary_in(Path::new("."))?;
        fill_file(temporary.as_file(), opaque_png(image))?;
        let mut number = 0;
        loop {
            number += 1;
            let path = std::path::absolute(format!("octalab-{number}.png"))?;
            match temporary.persist_noclobber(&path) {
                Ok(_) => return anyhow::Ok(path),
                Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => {
                    temporary = failure.file
                }
                Err(failure) => return Err(failure.error.into()),
            }
        }
    };
    create().context("cannot write octalab-N.png in the current folder")
}

fn opaque_png(image: RgbaImage) -> impl FnOnce(&mut BufWriter<&File>) -> Result<()> {
    move |file| {
        Ok(DynamicImage::from(image).into_rgb8().write_with_encoder(PngEncoder::new(file))?)
    }
}

fn temporary_in(folder: &Path) -> Result<NamedTempFile> {
    ensure!(folder.is_dir(), "there is no folder {}", folder.display());
    // Made as any other file, so that it gets the user's usual permissions.
    Ok(tempfile::Builder::new().prefix(TEMPORARY).make_in(folder, |path| File::create_new(path))?)
}

fn fill_file(file: &File, fill: impl FnOnce(&mut BufWriter<&File>) -> Result<()>) -> Result<()> {
    let mut writer = BufWriter::new(file);
    fill(&mut writer)?;
    Ok(writer.flush()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: &[u8] = b"\x89PNG, the old picture";

    /// No `ulimit -f` on a whole command: Mesa 26 keeps device memory in a file, and dies of it.
    #[test]
    fn a_write_that_fails_halfway_leaves_the_old_file_and_no_temporary() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("a.png");
        fs::write(&path, OLD)?;
        let full = || Err(std::io::Error::from(ErrorKind::StorageFull).into());

        let alone = write(&path, PNG, |file| {
            file.write_all(b"half of the new")?;
            file.flush()?;
            full()
        });

        assert_eq!(alone.unwrap_err().to_string(), format!("cannot write {}", path.display()));
        assert_eq!(fs::read(&path)?, OLD);
        assert_eq!(fs::read_dir(&folder)?.count(), 1);
        Ok(())
    }
}
