//! `octalab bench`.

use std::time::Instant;

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};

use super::{
    arguments::Show,
    output::{Progress, Table, print, print_json},
    values::within,
};
use crate::{
    gpu::GpuOptions,
    io::limits,
    measure::bench::{self, Timing},
    registry::Choice,
    render::is_available,
};

#[derive(Args)]
pub struct Bench {
    /// Every encoding in every format, in interleaved rounds; --encoding and --format narrow it
    #[arg(long, conflicts_with_all = ["preset", "compare"])]
    all: bool,
    /// How many frames to time for each mode, after a fixed warm-up
    #[arg(long, value_name = "N", default_value_t = 30, allow_hyphen_values = true, value_parser = within(1..=limits::BENCH_FRAMES))]
    frames: usize,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    show: Show,
}

impl Bench {
    pub fn run(self, options: &GpuOptions, started: Instant) -> Result<()> {
        let (presentation, mut renderer) = self.show.open(options, Choice::first())?;
        let (settings, size, gpu) =
            (&presentation.settings, self.show.size(), renderer.gpu.clone());
        // A compare's two modes take turns, each over the whole frame.
        let modes = if self.all {
            self.show.mode.all_modes(|it| is_available(&gpu, it))?
        } else {
            settings.modes().cloned().collect()
        };
        let progress = Progress::new("timing", modes.len() * self.frames);
        let report =
            bench::run(&mut renderer, settings, size, &modes, self.frames, started, || {
                progress.advance(1)
            })?;
        drop(progress);

        let (device, triangles) = (&gpu.adapter, presentation.scene.triangle_count());
        if device.is_cpu() {
            log::warn!(
                "{} is a CPU, so these times show arithmetic, not a GPU's bandwidth",
                device.name
            );
        }
        if self.json {
            return print_json(&json!({
                "device": device.name,
                "device_is_cpu": device.is_cpu(),
                "triangles": triangles,
                "frames": self.frames,
                "first_frame_ms": report.first_frame_ms,
                "results": report.timings.iter().map(as_json).collect::<Value>(),
            }));
        }
        let ms = |time: f64| format!("{time:.3}");
        let mut table = Table::default();
        table.row([
            "encoding",
            "format",
            "bytes",
            "G-buffer bytes",
            "geometry",
            "lighting",
            "frame",
            "middle half",
            "first use",
        ]);
        for timing @ Timing { mode, spread_ms: [low, high], .. } in &report.timings {
            let mut row = vec![mode.codec().to_string(), mode.format().to_string()];
            row.extend(
                [mode.format().bytes_per_pixel(), timing.gbuffer_bytes_per_pixel]
                    .map(|bytes| bytes.to_string()),
            );
            row.extend(
                ["geometry", "lighting"].map(|pass| timing.pass_ms(pass).map_or("-".into(), ms)),
            );
            row.extend([
                ms(timing.frame_ms),
                format!("{} to {}", ms(*low), ms(*high)),
                ms(timing.first_use_ms),
            ]);
            table.row(row);
        }
        let mut text = table.text();
        if let [first, ..] = &report.timings[..]
            && first.passes.len() > 2
        {
            let mut passes = Table::default();
            passes.row(
                ["pass".into()]
                    .into_iter()
                    .chain(report.timings.iter().map(|it| it.mode.to_string())),
            );
            for pass in &first.passes {
                let times =
                    report.timings.iter().map(|it| it.pass_ms(pass.name).map_or("-".into(), ms));
                passes.row([pass.name.into()].into_iter().chain(times));
            }
            text = format!("{text}\n{}", passes.text());
        }
        print(&format!(
            "Median milliseconds over {} frames of {triangles} triangles at {}x{}, on {} ({}).\n\
             Modes whose middle halves overlap are not told apart. The first frame was done after {:.0} ms.\n\n{}",
            self.frames,
            size.width,
            size.height,
            device.name,
            device.kind(),
            report.first_frame_ms,
            text
        ))
    }
}

fn as_json(timing: &Timing) -> Value {
    let mode = &timing.mode;
    json!({
        "encoding": mode.codec().to_string(),
        "format": mode.format().name,
        "bytes_per_pixel": mode.format().bytes_per_pixel(),
        "gbuffer_bytes_per_pixel": timing.gbuffer_bytes_per_pixel,
        "geometry_ms": timing.pass_ms("geometry"),
        "lighting_ms": timing.pass_ms("lighting"),
    "passes": Value::from_iter(timing.passes.iter().map(|pass| (pass.name, pass.ms))),
        "frame_ms": timing.frame_ms,
        "frame_ms_quartiles": timing.spread_ms,
        "first_use_ms": timing.first_use_ms,
    })
}
