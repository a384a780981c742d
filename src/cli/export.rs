//! `octalab export`.

use anyhow::{Result, anyhow};
use clap::Args;

use super::{arguments::ModeFlags, output::print, usage, values::choice};
use crate::{
    catalogue::{Fault, Kind, directions},
    export::{self, Language, Prefix},
    gpu::{Gpu, GpuOptions},
    measure::{DEFAULT_SAMPLES, error_over},
    render::{RoundTrip, Rounding},
};

#[derive(Args)]
pub struct Export {
    /// What to print
    #[arg(long, value_parser = choice::<Language>())]
    language: Language,
    /// Start every name in the file with this, as in oct_
    #[arg(long, value_name = "NAME")]
    prefix: Option<Prefix>,
    #[command(flatten)]
    mode: ModeFlags,
}

impl Export {
    pub fn run(self, options: &GpuOptions) -> Result<()> {
        let mode = self.mode.mode()?;
        if mode.fault() != Fault::none() || mode.encoding().is_none() {
            return Err(usage(anyhow!(
                "only built-in codecs are exported, and only when they are right: leave out --fault and --codec"
            )));
        }
        if mode.is_dithered() {
            return Err(usage(anyhow!(
                "dither is not part of a codec: add its noise to what the encoder returns, as shaders/target.glsl does"
            )));
        }
        let mut errors = Vec::new();
        if self.language.encodes() {
            // The exported code leaves the rounding to the target, and floats are rounded in two ways.
            let roundings: &[_] = match mode.format().kind {
                Kind::Float => &[
                    (Rounding::TowardZero, "; rounded toward zero, as by Direct3D and AMD"),
                    (Rounding::Grid, "; where the target rounds to nearest"),
                ],
                _ => &[(Rounding::Grid, "")],
            };
            let mut trip = RoundTrip::new(&Gpu::headless(options)?)?;
            let directions = directions::uniform(DEFAULT_SAMPLES, mode.domain());
            for (rounding, condition) in roundings {
                let mode = mode.with_rounding(*rounding)?;
                let error = error_over(&mut trip, &mode, &directions, |_| {})?;
                errors.push((
                    error,
                    format!(
                        "{DEFAULT_SAMPLES} directions, on {}{condition}",
                        trip.gpu.adapter.name
                    ),
                ));
            }
        }
        print(&export::export(&mode, self.language, &self.prefix.unwrap_or_default(), &errors)?)
    }
}
