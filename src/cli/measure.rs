//! `octalab measure`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};

use super::{
    arguments::ModeFlags,
    output::{Progress, Table, figure, print, print_json},
    usage,
    values::{self, within},
};
use crate::{
    catalogue::{Fault, lower_bound_mean_deg, probe},
    gpu::{Gpu, GpuOptions},
    io::{
        limits,
        outputs::{self, PNG},
    },
    measure::{DEFAULT_SAMPLES, Directions, Measurement, direction_file, measure, plots, seen},
    registry::Choice,
    render::{Precision, RoundTrip, is_available},
};

#[derive(Args)]
pub struct Measure {
    /// Every encoding in every format that it can use; --encoding and --format narrow it
    #[arg(long, conflicts_with = "preset")]
    all: bool,
    /// How many seeded, uniform directions
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SAMPLES, allow_hyphen_values = true, value_parser = within(1..=limits::SAMPLES))]
    samples: usize,
    /// Your own directions: rows of x y z, or an N x 3 .npy
    #[arg(long, value_name = "FILE", conflicts_with = "samples")]
    directions: Option<PathBuf>,
    /// Also measure the error after the device has blended a decal's code with the stored one
    #[arg(long, conflicts_with = "directions")]
    blend: bool,
    /// Also measure how far a decoded normal jumps between two frames, when the camera turns and when it moves
    #[arg(long, conflicts_with = "directions")]
    turn: bool,
    /// Draw the error over the sphere or, with --all, against bits
    #[arg(long, value_name = "FILE.png", value_parser = values::png)]
    plot: Option<PathBuf>,
    /// The width of the floats that the codec computes with
    #[arg(long, default_value = "full", value_parser = values::choice::<Precision>())]
    precision: Precision,
    /// Make the status 1 if any error is above this, also on the axes and the seams, or if a codec gives NaN
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true, value_parser = within(0.0..=180.0))]
    max_error: Option<f64>,
    /// Print one JSON document
    #[arg(long, group = "style")]
    json: bool,
    /// Print the table as CSV
    #[arg(long, group = "style")]
    csv: bool,
    /// Print the table as Markdown
    #[arg(long, group = "style")]
    markdown: bool,
    #[command(flatten)]
    mode: ModeFlags,
}

impl Measure {
    pub fn run(self, options: &GpuOptions) -> Result<()> {
        self.mode.fault.map_or(Ok(()), Fault::check_needs_no_frame).map_err(usage)?;
        let one = (!self.all).then(|| self.mode.mode()).transpose()?;
        let sample =
            self.directions.as_deref().map_or(Ok(Directions::Uniform(self.samples)), |path| {
                direction_file::read(path).map(Directions::Given)
            })?;
        self.plot.iter().try_for_each(|path| outputs::check(path, PNG))?;
        let gpu = Gpu::headless(options)?;
        let mut modes = one.map_or_else(
            || self.mode.all_modes(|it| is_available(&gpu, it)),
            |mode| Ok(vec![mode]),
        )?;

        modes.iter_mut().for_each(|mode| mode.precision = self.precision);
        RoundTrip::try_out(&gpu, &modes[0])?;
        let mut trip = RoundTrip::new(&gpu)?;
        let progress = Progress::new("measuring", modes.len() * sample.count());
        let mut results = measure(&mut trip, &modes, &sample, |done| progress.advance(done))?;
        drop(progress);
        if self.blend || self.turn {
            let (views, progress) =
                (seen::views(sample.count()), Progress::new("blending and turning", results.len()));
            for Measurement { mode, visible, blended, motion, .. } in &mut results {
                *visible = Some(seen::visible_error(&mut trip, mode, &views)?);
                *blended =
                    self.blend.then(|| seen::blend_error(&mut trip, mode, &views)).transpose()?;
                *motion =
                    self.turn.then(|| seen::motion_errors(&mut trip, mode, &views)).transpose()?;
                progress.advance(1);
            }
        }
        if let Some(path) = &self.plot {
            let plot = if self.all {
                plots::against_bits(&gpu.adapter.name, &results)
            } else {
                plots::over_sphere(&mut trip, &modes[0])?
            };
            outputs::write_png(path, plot)?;
        }

        let (device, samples, table) =
            (&gpu.adapter.name, sample.count(), table(&results, &sample, self.csv));
        match (self.json, self.csv, self.markdown) {
            (true, ..) => print_json(
                &json!({ "device": device, "samples": samples, "results": results.iter().map(as_json).collect::<Value>() }),
            ),
            (_, true, _) => print(&table.csv()?),
            (.., true) => print(&table.markdown()),
            _ => print(&format!(
                "Errors in degrees over {samples} directions, on {device}.\n\
                 The seams' max is over a separate set: the axes, the equator and the fold's seams.{}\n\n{}",
                if results[0].visible.is_some() {
                    "\nThe columns from visible max on are over the normals that a camera can see."
                } else {
                    ""
                },
                table.text()
            )),
        }?;
        let gate = |limit| results.iter().try_for_each(|it| it.check(&mut trip, &sample, limit));
        self.max_error.map_or(Ok(()), gate)
    }
}

/// Scripts read the CSV's header, so that keeps its words.
fn table(results: &[Measurement], sample: &Directions, is_csv: bool) -> Table {
    let is_short = |result: &Measurement| !is_csv && result.error.max_length_error > 0.01;
    let has_fault = results.iter().any(|it| it.mode.fault() != Fault::none() || is_short(it));
    let mut table = Table::default();
    let header = [
        "encoding",
        "format",
        "domain",
        "bits",
        "bytes",
        "spare bits",
        "mean",
        "RMS",
        "p99",
        "max",
        if is_csv { "max / floor" } else { "max / bound" },
        "seams' max",
        "worst direction",
    ];
    let (has_blend, has_motion) = (results[0].blended.is_some(), results[0].motion.is_some());
    let more = [
        (has_fault, &["fault", "length error"][..]),
        (has_blend || has_motion, &["space", "visible max"]),
        (has_blend, &["blended p99", "blended max"]),
        (has_motion, &["turn p99", "turn max", "move p99", "move max"]),
    ];
    table.row(
        header.into_iter().chain(more.into_iter().filter(|it| it.0).flat_map(|it| it.1).copied()),
    );
    for result @ Measurement { mode, error, special, visible, blended, motion } in results {
        let domain =
            if matches!(sample, Directions::Given(_)) { "given" } else { mode.domain().name() };
        let mut row = vec![mode.codec().to_string(), mode.format().to_string(), domain.into()];
        row.extend(
            [mode.bits(), mode.format().bytes_per_pixel(), result.spare_bits()]
                .map(|count| count.to_string()),
        );
        row.extend([error.mean_deg, error.rms_deg, error.p99_deg, error.max_deg].map(figure));
        row.push(format!("{:.2}", error.max_deg / result.lower_bound_max_deg()));
        row.extend([
            figure(special.max_deg),
            probe::vector(&error.worst.to_array(), 3).replace(',', ""),
        ]);
        if has_fault {
            row.extend([mode.fault().to_string(), format!("{:.4}", error.max_length_error)]);
        }
        row.extend(visible.iter().flat_map(|it| [mode.space.to_string(), figure(it.max_deg)]));
        for error in blended.iter().copied().chain(motion.iter().flatten().map(|it| Some(*it))) {
            row.extend(
                error.map_or(["-".into(), "-".into()], |it| [it.p99_deg, it.max_deg].map(figure)),
            );
        }
        table.row(row);
    }
    table
}

fn as_json(result: &Measurement) -> Value {
    let mode = &result.mode;
    let mut json = json!({
        "encoding": mode.codec().to_string(),
        "format": mode.format().name,
        "fault": mode.fault().name,
        "rounding": mode.rounding().name(),
    "space": mode.space.name(),        "precision": mode.precision.name(),
        "domain": mode.domain().name(),
        "bits": mode.bits(),
        "spare_bits": result.spare_bits(),
        "bytes_per_pixel": mode.format().bytes_per_pixel(),
        "error": result.error,
        "worst_direction": result.error.worst.to_array(),
        "seams_error": result.special,
        "floor_max_deg": result.lower_bound_max_deg(),
        "floor_mean_deg": lower_bound_mean_deg(mode.bits(), mode.domain()),
    });
    if let Some(error) = result.visible {
        json["visible_error"] = json!(error);
    }
    if let Some(error) = result.blended {
        json["blend_error"] = json!(error);
    }
    if let Some([turn, slide]) = result.motion {
        (json["turn_error"], json["move_error"]) = (json!(turn), json!(slide));
    }
    json
}
