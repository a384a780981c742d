//! `octalab card`.

use std::{io::Write, path::PathBuf};

use anyhow::Result;
use clap::Args;

use super::output::print;
use crate::{
    inspect::card,
    io::{glb::GLB, outputs},
};

#[derive(Args)]
pub struct Card {
    /// Where to write the model
    #[arg(long, value_name = "FILE.glb")]
    out: PathBuf,
}

impl Card {
    pub fn run(self) -> Result<()> {
        outputs::write(&self.out, GLB, |file| Ok(file.write_all(&card::glb()?)?))?;
        print(&format!(
            "Open {} in your engine, and light it from one of its corners. It faces +Z.\nTake a screenshot in which it is at least 600 pixels wide, and then run: octalab diagnose screenshot.png\n",
            self.out.display()
        ))
    }
}
