//! Tables, JSON, the log and progress bars.

use std::io::{IsTerminal, Write};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};

pub fn start_log() {
    env_logger::Builder::new()
        .filter_module("octalab", log::LevelFilter::Info)
        .format(|out, record| {
            let prefix = match record.level() {
                log::Level::Error => "error: ",
                log::Level::Warn => "warning: ",
                _ => "",
            };
            let lines: Vec<_> = record.args().to_string().lines().map(printable).collect();
            writeln!(out, "{prefix}{}", lines.join("\n"))
        })
        .try_init()
        .ok();
}

/// A name from a user's file must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() })
        .collect()
}

/// Unlike `print!`, this does not panic on a closed pipe or a full disk.
pub fn print(text: &str) -> Result<()> {
    let mut out = std::io::stdout().lock();
    out.write_all(text.as_bytes())
        .and_then(|()| out.flush())
        .context("cannot write to standard output")
}

pub fn print_json(document: &serde_json::Value) -> Result<()> {
    print(&format!("{document:#}\n"))
}

/// A bar on a terminal. In a log, a long run says how far it is every few seconds.
pub struct Progress {
    bar: ProgressBar,
    last_line: std::cell::Cell<u64>,
}

impl Progress {
    pub fn new(what: &'static str, total: usize) -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}% ({eta} left)")
            .unwrap_or(ProgressStyle::default_bar());
        Self {
            bar: ProgressBar::new(total as u64).with_style(style).with_message(what),
            last_line: 0.into(),
        }
    }

    pub fn advance(&self, amount: usize) {
        const SECONDS_BETWEEN_LINES: u64 = 3;
        self.bar.inc(amount as u64);
        let period = self.bar.elapsed().as_secs() / SECONDS_BETWEEN_LINES;
        if !std::io::stderr().is_terminal() && self.last_line.replace(period) != period {
            log::info!(
                "{}: {}%",
                self.bar.message(),
                100 * self.bar.position() / self.bar.length().unwrap_or(1).max(1)
            );
        }
    }
}

/// Rows of cells. Where there is a header, it is the first row.
#[derive(Default)]
pub struct Table(Vec<Vec<String>>);

impl Table {
    pub fn row<T: ToString>(&mut self, cells: impl IntoIterator<Item = T>) {
        self.0.push(cells.into_iter().map(|cell| printable(&cell.to_string())).collect());
    }

    pub fn text(&self) -> String {
        let width = |column: usize| {
            self.0
                .iter()
                .filter_map(|row| row.get(column))
                .map(|cell| cell.chars().count())
                .max()
                .unwrap_or(0)
        };
        let widths: Vec<_> =
            (0..self.0.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
        let line = |row: &Vec<String>| {
            let padded: Vec<_> =
                row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}")).collect();
            padded.join("  ").trim_end().to_owned() + "\n"
        };
        self.0.iter().map(line).collect()
    }

    pub fn markdown(&self) -> String {
        let escaped = |cell: &String| {
            cell.chars()
                .flat_map(|c| ["\\|*_<>[]`&".contains(c).then_some('\\'), Some(c)])
                .flatten()
                .collect::<String>()
        };
        let mut lines: Vec<_> = self
            .0
            .iter()
            .map(|row| format!("| {} |\n", row.iter().map(escaped).collect::<Vec<_>>().join(" | ")))
            .collect();
        if let Some(header) = self.0.first() {
            lines.insert(1, format!("|{}\n", "---|".repeat(header.len())));
        }
        lines.concat()
    }

    pub fn csv(&self) -> Result<String> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        // The first column can be a file's name, which a spreadsheet must not run as a formula.
        let as_text = |(column, cell): (usize, &String)| {
            if column == 0 && cell.starts_with(['=', '+', '-', '@']) {
                format!("'{cell}")
            } else {
                cell.clone()
            }
        };
        self.0
            .iter()
            .try_for_each(|row| writer.write_record(row.iter().enumerate().map(as_text)))?;
        Ok(String::from_utf8(writer.into_inner()?)?)
    }
}

/// Four significant digits, with no exponent.
pub fn figure(value: f64) -> String {
    let decimals = if value > 0.0 { (3.0 - value.log10().floor()).clamp(0.0, 9.0) } else { 0.0 };
    format!("{value:.0$}", decimals as usize)
}
