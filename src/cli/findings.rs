//! A finding of `check` or `fix`, as text and as JSON.

use std::path::Path;

use serde_json::{Value, json};

use super::output::printable;
use crate::{inspect::check::Finding, registry::Choice};

pub fn as_json(finding: &Finding, file: &Path) -> Value {
    json!({
        "kind": finding.kind().name(),
        "severity": finding.severity.name(),
        "file": file.to_string_lossy(),
        "where": finding.place(),
        "places": finding.places,
        "message": finding.message,
        "repair": finding.policy().name(),
        "show": finding.viewpoint.command(file),
    })
}

pub fn as_lines(finding: &Finding, file: &Path) -> [String; 4] {
    [
        String::new(),
        format!("{}: {}, in {}", finding.severity.name(), finding.kind(), finding.place()),
        format!("  {}", finding.message),
        format!("  To see it: {}", finding.viewpoint.command(file)),
    ]
}

pub fn text(lines: &[String]) -> String {
    lines.iter().map(|line| printable(line) + "\n").collect()
}
