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
    import::{self, Kind, Tangents},
    parallel,
    registry::Choice,
    tools::check::{
        self, Need, Report, Severity,
        inputs::{self, Inputs},
    },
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
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

/// A file's report, or why it could not be read.
type Checked = (PathBuf, Result<Report>);

impl Check {
    pub fn run(self) -> Result<()> {
        let (mut files, passed_over) = self.check_all()?;
        ensure!(
            !files.is_empty(),
            "{}: there is no model or normal map in it",
            self.paths[0].display()
        );
        let is_one_file = matches!(&self.paths[..], [path] if !path.is_dir());
        if is_one_file && files[0].1.is_err() {
            return files.remove(0).1.map(drop);
        }
        let reports = || {
            files.iter().filter_map(|(path, report)| Some((path.as_path(), report.as_ref().ok()?)))
        };
        if self.json {
            print_json(&as_json(&files, is_one_file))?;
        } else {
            let shown = reports().filter(|(_, report)| is_one_file || !report.findings.is_empty());
            let mut parts: Vec<_> = shown
                .map(|(path, report)| findings::text(&as_lines(path, report, is_one_file)))
                .collect();
            parts.extend((!is_one_file).then(|| summary(&files, passed_over)));
            print(&parts.join("\n"))?;
        }

        let unread: Vec<_> = files.iter().filter_map(|(_, report)| report.as_ref().err()).collect();
        unread.iter().for_each(|error| log::error!("{error:#}"));
        ensure!(unread.is_empty(), "{} file(s) could not be read", unread.len());
        let faults: usize = reports().map(|(_, report)| report.faults()).sum();
        let subject =
            if is_one_file { format!("{}: ", self.paths[0].display()) } else { String::new() };
        ensure!(!self.strict || faults == 0, "{subject}{faults} error(s) or warning(s)");
        Ok(())
    }

    /// Also counts the images that are not normal maps.
    fn check_all(&self) -> Result<(Vec<Checked>, usize)> {
        let mut inputs = Inputs::of(&self.paths)?;
        let progress = Progress::new("checking", inputs.sure.len() + inputs.images.len());
        let load = |path: &Path| import::model(path, Tangents::WhereMapped, &Default::default());
        let mut files = Vec::new();
        for path in inputs.sure.clone() {
            let report = load(&path).map(|scene| {
                scene.warnings.iter().for_each(|warning| log::info!("on reading {warning}"));
                inputs.leave_out_maps_of(&scene);
                check::report(&scene, self.directx_maps)
            });
            files.push((path, report.map(without_maps)));
            progress.advance(1);
        }
        let named = files.len();
        for batch in inputs.images.chunks(rayon::current_num_threads()) {
            files.extend(parallel::flat_map(batch, |path| {
                let report = || {
                    load(path).map(|scene| without_maps(check::report(&scene, self.directx_maps)))
                };
                inputs::is_normal_map(path).then(|| (path.clone(), report()))
            }));
            progress.advance(batch.len());
        }
        let passed_over = inputs.images.len() - (files.len() - named);
        Ok((files, passed_over))
    }
}

/// So that a folder's textures are not all in memory at once.
fn without_maps(mut report: Report) -> Report {
    report.flips.clear();
    report.findings.iter_mut().for_each(|it| it.cures.clear());
    report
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
    lines.extend(report.findings.iter().flat_map(|it| findings::as_lines(it, path)));
    if !says_all {
        return lines;
    }
    let needs = report.needs.iter().map(|need| format!("{need}: {}", need.summary())).collect();
    for (heading, items) in [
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
    if report.faults() > 0 && matches!(Kind::of(path), Ok(Kind::Gltf | Kind::Map)) {
        lines.extend([
            String::new(),
            "`octalab fix FILE --out FILE` repairs what it can, and says what it left.".into(),
        ]);
    }
    lines
}

fn summary(files: &[Checked], passed_over: usize) -> String {
    let mut table = Table::default();
    table.row(["file", "errors", "warnings", "notes", "not judged", "found"]);
    for (path, report) in files {
        let cells = match report {
            Ok(report) => {
                let mut kinds: Vec<_> = report.findings.iter().map(|it| it.kind).collect();
                kinds.sort_unstable();
                kinds.dedup();
                let counts =
                    [Severity::Error, Severity::Warning, Severity::Note].map(|it| report.count(it));
                counts
                    .into_iter()
                    .chain([report.untested.len()])
                    .map(|it| it.to_string())
                    .chain([kinds.join(", ")])
                    .collect()
            }
            Err(_) => ["-", "-", "-", "-", "it could not be read"].map(String::from).to_vec(),
        };
        table.row([path.display().to_string()].into_iter().chain(cells));
    }
    let others = (passed_over > 0)
        .then(|| format!("{passed_over} other image(s) were not taken for normal maps. "));
    format!(
        "{}\n{}Check one file alone to see what was and was not judged.\n",
        table.text(),
        others.unwrap_or_default()
    )
}

fn as_json(files: &[Checked], is_one_file: bool) -> Value {
    let reports = || files.iter().filter_map(|(path, report)| Some((path, report.as_ref().ok()?)));
    let lines = |of: fn(&Report) -> &Vec<String>| {
        let named = |path: &Path, line: &String| {
            if is_one_file { line.clone() } else { format!("{}: {line}", path.display()) }
        };
        reports()
            .flat_map(|(path, report)| of(report).iter().map(move |it| named(path, it)))
            .collect::<Vec<_>>()
    };
    let file = |(path, report): &Checked| match report {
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
        "findings": reports().flat_map(|(path, report)| report.findings.iter().map(|it| findings::as_json(it, path))).collect::<Vec<_>>(),
        "checked": lines(|it| &it.checked),
        "untested": lines(|it| &it.untested),
        "needs": needs.map(Need::name).collect::<Vec<_>>(),
        "files": files.iter().map(file).collect::<Vec<_>>(),
    })
}
