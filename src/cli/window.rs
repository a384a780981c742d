//! `octalab` with no command.

use anyhow::Result;
use clap::Args;

use super::{arguments::Show, output::print};
use crate::{
    app,
    gpu::{GpuOptions, RenderDoc},
    inspect::check::CheckedModel,
    io::outputs,
    registry::Choice,
    scene::showroom,
};

#[derive(Args, Default, PartialEq)]
pub struct Window {
    /// Load RenderDoc, so that R captures a frame
    #[arg(long)]
    renderdoc: bool,
    #[command(flatten)]
    show: Show,
}

impl Window {
    pub fn run(self, options: &GpuOptions) -> Result<()> {
        let (size, scene) = (self.show.size(), Choice::named(showroom::NAME)?);
        if !app::has_display() {
            let (presentation, mut renderer) = self.show.open(options, scene)?;
            let picture = presentation.picture(&mut renderer, size)?;
            let path = outputs::write_new_png(picture)?;
            return print(&format!(
                "There is no display, so the frame was written to {}\n",
                path.display()
            ));
        }
        let presentation = self.show.presentation(scene)?;
        let renderdoc = match RenderDoc::attached() {
            None if self.renderdoc => Some(RenderDoc::load_for_window()?),
            attached => attached,
        };
        let directx_maps = presentation.settings.directx_maps;
        let model = self
            .show
            .model
            .clone()
            .map(|path| (CheckedModel::load(path, directx_maps), self.show.placement()));
        app::run(app::Start { presentation, model, size, renderdoc, options: options.clone() })
    }
}
