//! `octalab card`.

use std::{io::Write, path::PathBuf};

use anyhow::Result;
use clap::Args;

use super::{output::print, values};
use crate::{
    inspect::card,
    io::{files, glb::GLB, outputs},
};

#[derive(Args)]
pub struct Card {
    /// Where to write the model. An .obj has fewer tiles, and gets an .mtl and two PNGs beside it
    #[arg(long, value_name = "FILE.glb|FILE.obj", value_parser = values::named(&["glb", "obj"]))]
    out: PathBuf,
}

impl Card {
    pub fn run(self) -> Result<()> {
        let files = if files::extension(&self.out) == "obj" {
            // An OBJ file's loaders split a file's name at its spaces.
            let stem = self
                .out
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .replace(char::is_whitespace, "-");
            let mut files = card::obj_files(&stem)?
                .into_iter()
                .map(|(name, kind, bytes)| (self.out.with_file_name(name), kind, bytes));
            let obj = files.next().map(|(_, kind, bytes)| (self.out.clone(), kind, bytes));
            files.chain(obj).collect()
        } else {
            vec![(self.out.clone(), GLB, card::glb()?)]
        };
        // If one is refused, none is written.
        files.iter().try_for_each(|(path, kind, _)| outputs::check(path, *kind))?;
        for (path, kind, bytes) in files {
            outputs::write(&path, kind, |file| Ok(file.write_all(&bytes)?))?;
        }
        print(&format!(
            "Open {} in your engine, and light it from one of its corners. It faces +Z.\nTake a screenshot in which it is at least 600 pixels wide, and then run: octalab diagnose screenshot.png\n",
            self.out.display()
        ))
    }
}
