//! `octalab export`.

use anyhow::{Result, anyhow};
use clap::Args;

use super::{arguments::ModeFlags, output::print, usage, values::choice};
use crate::{
    codec::{Fault, directions},
    gpu::{Gpu, GpuOptions},
    lab::{
        export::{self, Language},
        measure::{DEFAULT_SAMPLES, error_over},
    },
    render::RoundTrip,
};

#[derive(Args)]
pub struct Export {
    /// What to print
    #[arg(long, value_parser = choice::<Language>())]
    language: Language,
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
        let in_hlsl = matches!(self.language, Language::Hlsl | Language::RenderdocHlsl);
        if matches!(self.language, Language::Renderdoc | Language::RenderdocHlsl) {
            return print(&export::visualiser(&mode, in_hlsl)?);
        }
        let gpu = Gpu::headless(options)?;
        let error = error_over(
            &mut RoundTrip::new(&gpu)?,
            &mode,
            &directions::uniform(DEFAULT_SAMPLES, mode.domain()),
            |_| {},
        )?;
        print(&export::codec(
            &mode,
            in_hlsl,
            &error,
            &format!("{DEFAULT_SAMPLES} directions, on {}", gpu.adapter.name),
        )?)
    }
}
