//! `octalab fix`.

use std::{io::Write, path::PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::json;

use super::{
    findings,
    output::{print, print_json},
    values::choice,
};
use crate::{
    io::outputs,
    tools::{
        check::Finding,
        fix::{self, Channel, Outcome, Request},
    },
};

#[derive(Args)]
pub struct Fix {
    /// A normal map, a .glb or a .gltf
    file: PathBuf,
    /// Where to write the result
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Also invert this channel of the normal maps; green turns DirectX's into OpenGL's, and back
    #[arg(long, value_name = "CHANNEL", value_parser = choice::<Channel>())]
    flip: Option<Channel>,
    /// The result's normal maps should be DirectX-style, with +Y down
    #[arg(long)]
    directx_maps: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

impl Fix {
    pub fn run(self) -> Result<()> {
        let Self { file: input, out, flip, directx_maps, .. } = &self;
        let Outcome { fixed, left, unread, file } =
            fix::fix(&Request { input, out, flip: *flip, directx_maps: *directx_maps })?;
        if let Some((bytes, kind)) = &file {
            outputs::write(out, *kind, |file| Ok(file.write_all(bytes)?))?;
        }
        let result = if file.is_some() { out } else { input };
        if self.json {
            let list = |all: &[Finding], path| {
                all.iter().map(|it| findings::as_json(it, path)).collect::<Vec<_>>()
            };
            print_json(
                &json!({ "fixed": list(&fixed, input), "left": list(&left, result), "untested": unread }),
            )?;
        } else {
            let faults = left.iter().filter(|it| it.is_fault()).count();
            let mut lines = vec![format!(
                "{} fault(s) were fixed, and {faults} are left, in {}.",
                fixed.len(),
                result.display()
            )];
            for it in &fixed {
                lines.extend([
                    String::new(),
                    format!("fixed: {}, in {}", it.kind, it.place()),
                    format!("  {}", it.change()),
                ]);
            }
            lines.extend(left.iter().flat_map(|it| findings::as_lines(it, result)));
            lines.extend(
                unread.iter().flat_map(|it| [String::new(), format!("Not looked at: {it}.")]),
            );
            print(&findings::text(&lines))?;
        }
        ensure!(
            file.is_some(),
            "{}: nothing was written, as OBJ and FBX cannot be saved again without loss. Make the changes in your modelling tool, run `octalab fix` on each map, or export a .glb and fix that",
            input.display()
        );
        Ok(())
    }
}
