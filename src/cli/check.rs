//! `octalab check`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::{Value, json};

use super::{
    findings,
    output::{Progress, Table, print, print_json},
};
use crate::{
    import::FileKind,
    inspect::check::{
        Batch, Finding, Ignore, Need, Report, Severity,
        inputs::{Glob, Inputs},
    },
    registry::Choice,
};

#[derive(Args)]
pub struct Check {
    /// Models (.obj, .gltf, .glb, .fbx), normal maps, and folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The normal maps should be DirectX-style, with +Y down
    #[arg(long)]
    directx_maps: bool,
    /// Make the status 1 if there is an error or a warning
    #[arg(long)]
    strict: bool,
    /// Accept the findings of this kind, in the files that match or in all; repeat it for more
    #[arg(long, value_name = "KIND[:GLOB]")]
    ignore: Vec<Ignore>,
    /// Leave out the files of a folder that match; repeat it for more
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<Glob>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn run(self) -> Result<()> {
        let inputs = Inputs::of(&self.paths, &self.exclude);
        let progress = Progress::new("checking", inputs.sure.len() + inputs.images.len());
        let mut batch =
            Batch::check(inputs, self.directx_maps, &self.ignore, |done| progress.advance(done));
        drop(progress);
        batch.skipped.iter().for_each(|why| log::warn!("passed over {why}"));
        ensure!(
            !batch.files.is_empty(),
            "{}: there is no model or normal map in it",
            self.paths[0].display()
        );
        let is_one_file = matches!(&self.paths[..], [path] if !path.is_dir());
        if is_one_file && batch.files[0].1.is_err() {
            return batch.files.remove(0).1.map(drop);
        }
        if self.json {
            print_json(&as_json(&batch, is_one_file))?;
        } else {
            let shown = batch.reports().filter(|(_, report)| is_one_file || report.faults() > 0);
            let mut parts: Vec<_> = shown
                .map(|(path, report)| findings::text(&as_lines(path, report, is_one_file)))
                .collect();
            parts.extend((!is_one_file).then(|| summary(&batch)));
            print(&parts.join("\n"))?;
        }

        let unread: Vec<_> =
            batch.files.iter().filter_map(|(_, report)| report.as_ref().err()).collect();
        unread.iter().for_each(|error| log::error!("{error:#}"));
        ensure!(unread.is_empty(), "{} file(s) or folder(s) could not be read", unread.len());
        let faults: usize = batch.reports().map(|(_, report)| report.faults()).sum();
        let subject =
            if is_one_file { format!("{}: ", self.paths[0].display()) } else { String::new() };
        ensure!(!self.strict || faults == 0, "{subject}{faults} error(s) or warning(s)");
        Ok(())
    }
}

fn as_lines(path: &Path, report: &Report, says_all: bool) -> Vec<String> {
    let mut lines = vec![match (report.faults(), report.count(Severity::Note)) {
        (0, 0) => format!("No fault was found in the normals of {}.", path.display()),
        (0, notes) => format!(
            "No fault was found in the normals of {}, but read the {notes} note(s).",
            path.display()
        ),
        (faults, _) => format!("{faults} fault(s) in the normals of {}.", path.display()),
    }];
    let listed = report.findings.iter().filter(|finding| says_all || finding.is_fault());
    lines.extend(listed.flat_map(|finding| findings::as_lines(finding, path)));
    if !says_all {
        return lines;
    }
    let needs = report.needs.iter().map(|need| format!("{need}: {}", need.summary())).collect();
    let ignored =
        report.ignored.iter().map(|it| format!("{}, in {}", it.kind(), it.place())).collect();
    for (heading, items) in [
        ("Ignored:", &ignored),
        ("Checked:", &report.checked),
        ("Not judged:", &report.untested),
        (
            "It asks these of an engine. If it looks wrong in yours, test that with `octalab card`:",
            &needs,
        ),
    ] {
        lines.extend([String::new(), heading.into()].into_iter().filter(|_| !items.is_empty()));
        lines.extend(items.iter().map(|item| format!("  {item}")));
    }
    if report.faults() > 0 && matches!(FileKind::of(path), Ok(FileKind::Gltf | FileKind::Map)) {
        lines.extend([
            String::new(),
            "`octalab fix FILE --out FILE` makes the repairs that are safe, and says how to ask for the others.".into(),
        ]);
    }
    lines
}

/// The files with faults, and a count of the rest, so that many notes cannot bury a few errors.
fn summary(batch: &Batch) -> String {
    let mut table = Table::default();
    table.row(["file", "errors", "warnings", "notes", "faults"]);
    let mut listed = 0;
    for (path, report) in &batch.files {
        let cells = match report {
            Ok(report) if report.faults() == 0 => continue,
            Ok(report) => {
                let counts = [Severity::Error, Severity::Warning, Severity::Note]
                    .map(|it| report.count(it).to_string());
                [&counts[..], &[counted(report.findings.iter().filter(|it| it.is_fault()))]]
                    .concat()
            }
            Err(_) => ["-", "-", "-", "it could not be read"].map(String::from).to_vec(),
        };
        table.row([path.display().to_string()].into_iter().chain(cells));
        listed += 1;
    }
    let mut lines = Vec::from_iter((listed > 0).then(|| table.text()));
    lines.push(format!(
        "No fault was found in {} of {} file(s).",
        batch.files.len() - listed,
        batch.files.len()
    ));
    let notes = counted(
        batch.reports().flat_map(|(_, report)| &report.findings).filter(|it| !it.is_fault()),
    );
    let ignored = counted(batch.reports().flat_map(|(_, report)| &report.ignored));
    lines.extend((!notes.is_empty()).then(|| format!("Notes: {notes}.")));
    lines.extend((!ignored.is_empty()).then(|| format!("Ignored: {ignored}.")));
    let others = batch.other_images;
    lines.extend(
        (others > 0).then(|| format!("{others} other image(s) were not taken for normal maps.")),
    );
    lines.join("\n") + "\nCheck one file alone to see its notes, and what was and was not judged.\n"
}

/// As in `2 faceted, 1 inside-out`.
fn counted<'a>(findings: impl Iterator<Item = &'a Finding>) -> String {
    let mut kinds = Vec::from_iter(findings.map(|finding| finding.kind().name()));
    kinds.sort_unstable();
    Vec::from_iter(kinds.chunk_by(PartialEq::eq).map(|same| format!("{} {}", same.len(), same[0])))
        .join(", ")
}

fn as_json(batch: &Batch, is_one_file: bool) -> Value {
    let reports = || batch.reports();
    let listed = |of: fn(&Report) -> &Vec<Finding>| {
        Vec::from_iter(
            reports()
                .flat_map(|(path, report)| of(report).iter().map(|it| findings::as_json(it, path))),
        )
    };
    let lines = |of: fn(&Report) -> &Vec<String>| {
        let named = |path: &Path, line: &String| {
            if is_one_file { line.clone() } else { format!("{}: {line}", path.display()) }
        };
        reports()
            .flat_map(|(path, report)| of(report).iter().map(move |it| named(path, it)))
            .collect::<Vec<_>>()
    };
    let file = |(path, report): &(PathBuf, Result<Report>)| match report {
        Ok(report) => json!({
            "file": path.to_string_lossy(),
            "errors": report.count(Severity::Error),
            "warnings": report.count(Severity::Warning),
            "notes": report.count(Severity::Note),
            "needs": report.needs.iter().map(|it| it.name()).collect::<Vec<_>>(),
        }),
        Err(error) => json!({ "file": path.to_string_lossy(), "unread": format!("{error:#}") }),
    };
    let needs = Need::all().filter(|need| reports().any(|(_, report)| report.needs.contains(need)));
    json!({
        "findings": listed(|it| &it.findings),
        "ignored": listed(|it| &it.ignored),
        "checked": lines(|it| &it.checked),
        "untested": lines(|it| &it.untested),
        "needs": needs.map(Need::name).collect::<Vec<_>>(),
        "skipped": batch.skipped,
        "files": batch.files.iter().map(file).collect::<Vec<_>>(),
    })
}
