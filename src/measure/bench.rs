//! Times frames that are really drawn, one at a time.

use std::time::Instant;

use anyhow::Result;

use crate::{
    gpu::PassTime,
    render::{GBufferLayout, Mode, Renderer, Settings, Size},
};

/// Untimed frames before a mode's first round, and before each later one.
const WARM_UP: usize = 5;
const SETTLE: usize = 1;
/// The modes take turns, so that a slow spell of the machine falls on all of them.
const FRAMES_IN_A_ROUND: usize = 5;

pub struct Timing {
    pub mode: Mode,
    pub gbuffer_bytes_per_pixel: u32,
    /// The mode's very first frame, which compiles its pipelines.
    pub first_use_ms: f64,
    /// Medians. The passes' are by the device's clock, if it has one.
    pub passes: Vec<PassTime>,
    pub frame_ms: f64,
    /// The first and third quartiles of the frame's time.
    pub spread_ms: [f64; 2],
}

impl Timing {
    pub fn pass_ms(&self, name: &str) -> Option<f64> {
        self.passes.iter().find(|pass| pass.name == name).map(|pass| pass.ms)
    }
}

pub struct Report {
    /// From `started` until the first frame was finished.
    pub first_frame_ms: f64,
    pub timings: Vec<Timing>,
}

#[derive(Default)]
struct Samples {
    first_use: Option<f64>,
    frame: Vec<f64>,
    /// In the order in which they run.
    passes: Vec<(&'static str, Vec<f64>)>,
}

/// Times `frames` frames of each mode. `advance` is told of each.
pub fn run(
    renderer: &mut Renderer,
    settings: &Settings,
    size: Size,
    modes: &[Mode],
    frames: usize,
    started: Instant,
    advance: impl Fn(),
) -> Result<Report> {
    let ms_since = |start: Instant| start.elapsed().as_secs_f64() * 1e3;
    let mut first_frame_ms = None;
    let mut all: Vec<_> = modes.iter().map(|_| Samples::default()).collect();
    for done in (0..frames).step_by(FRAMES_IN_A_ROUND) {
        for (mode, samples) in modes.iter().zip(&mut all) {
            let mut settings = settings.with_only(mode.clone());
            let untimed = if done == 0 { WARM_UP } else { SETTLE };
            for frame in 0..untimed + FRAMES_IN_A_ROUND.min(frames - done) {
                // Time passes, so that lamps move and TAA does all its work.
                settings.frame_number = (done + frame) as u32;
                let start = Instant::now();
                let submitted = renderer.record(&settings, size)?.commands.submit()?;
                submitted.wait()?;
                let frame_ms = ms_since(start);
                first_frame_ms.get_or_insert_with(|| ms_since(started));
                samples.first_use.get_or_insert(frame_ms);
                if frame >= untimed {
                    samples.frame.push(frame_ms);
                    for (index, PassTime { name, ms }) in
                        PassTime::by_name(&submitted.times()?).into_iter().enumerate()
                    {
                        if index == samples.passes.len() {
                            samples.passes.push((name, Vec::new()));
                        }
                        samples.passes[index].1.push(ms);
                    }
                    advance();
                }
            }
        }
    }
    let timing = |(mode, mut samples): (&Mode, Samples)| Timing {
        mode: mode.clone(),
        gbuffer_bytes_per_pixel: GBufferLayout::bytes_per_pixel(mode, renderer.scene()),
        first_use_ms: samples.first_use.unwrap_or_default(),
        passes: samples
            .passes
            .iter_mut()
            .filter_map(|(name, times)| Some(PassTime { name, ms: quantile(times, 0.5)? }))
            .collect(),
        frame_ms: quantile(&mut samples.frame, 0.5).unwrap_or_default(),
        spread_ms: [0.25, 0.75]
            .map(|fraction| quantile(&mut samples.frame, fraction).unwrap_or_default()),
    };
    Ok(Report {
        first_frame_ms: first_frame_ms.unwrap_or_default(),
        timings: modes.iter().zip(all).map(timing).collect(),
    })
}

fn quantile(values: &mut [f64], fraction: f64) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    let at = fraction * values.len().checked_sub(1)? as f64;
    Some(values[at.floor() as usize].midpoint(values[at.ceil() as usize]))
}
