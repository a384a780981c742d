//! `octalab fix`.

use std::{io::Write, path::PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::json;

use super::{
    findings,
    output::{print, print_json},
    usage,
    values::choice,
};
use crate::{
    inspect::{
        check::{Finding, FindingKind, RepairPolicy},
        fix::{self, Channel, FixReport, Request},
    },
    io::outputs,
};

#[derive(Args)]
pub struct Fix {
    /// A normal map, a .glb or a .gltf
    file: PathBuf,
    /// Where to write the result
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Also repair the findings of these kinds, which an artist may have meant
    #[arg(long, value_name = "KIND,...", value_delimiter = ',', value_parser = choice::<FindingKind>(), hide_possible_values = true)]
    repair: Vec<FindingKind>,
    /// Leave the findings of these kinds as they are
    #[arg(long, value_name = "KIND,...", value_delimiter = ',', value_parser = choice::<FindingKind>(), hide_possible_values = true)]
    skip: Vec<FindingKind>,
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
        self.check_kinds().map_err(usage)?;
        let Self { file: input, out, repair, skip, .. } = &self;
        let request =
            Request { input, out, flip: self.flip, directx_maps: self.directx_maps, repair, skip };
        let FixReport { fixed, left, unread, file } = fix::fix(&request)?;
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
                    format!("fixed: {}, in {}", it.kind(), it.place()),
                    format!("  {}", it.change()),
                ]);
            }
            for finding in &left {
                lines.extend(findings::as_lines(finding, result));
                if file.is_some() && finding.policy() == RepairPolicy::OnRequest {
                    let (kind, change) = (finding.kind(), finding.change());
                    lines.push(format!("  If it was not meant, run `fix` on this result with --repair {kind}. It will report: {change}"));
                }
            }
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

    fn check_kinds(&self) -> Result<()> {
        for kind in &self.repair {
            ensure!(
                kind.has_a_repair(),
                "--repair {kind}: `fix` has no repair for it; `octalab check` says what to do"
            );
            ensure!(!self.skip.contains(kind), "{kind} is in both --repair and --skip");
            ensure!(
                *kind != FindingKind::GreenFlipped || self.flip.is_none(),
                "--repair {kind} and --flip would undo each other; give one"
            );
        }
        Ok(())
    }
}
