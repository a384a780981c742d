//! Where RenderDoc may be installed, beside the system's own search paths.

use std::{env, path::PathBuf};

/// Names RenderDoc's folder, or a file in it.
pub const VARIABLE: &str = "OCTALAB_RENDERDOC";

pub fn chosen_folder() -> Option<PathBuf> {
    let path = std::path::absolute(env::var_os(VARIABLE)?).ok()?;
    Some(if path.is_file() { path.parent()?.into() } else { path })
}

/// Those that may hold its programs, its library and its Python module.
pub fn folders() -> Vec<PathBuf> {
    // Its Windows installer does not put it on the search path.
    let installed = || Some(PathBuf::from(env::var_os("ProgramFiles")?).join("RenderDoc"));
    let root = chosen_folder().or_else(installed);
    let within = |root: PathBuf| ["", "bin", "lib", "../lib", "pymodules"].map(|it| root.join(it));
    root.into_iter().flat_map(within).filter(|folder| folder.is_dir()).collect()
}
