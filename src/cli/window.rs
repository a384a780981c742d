//! `octalab` with no command.

use anyhow::Result;
use clap::Args;

use super::{arguments::Show, output::print};
use crate::{
    app, files,
    gpu::{GpuOptions, RenderDoc},
    scene::import::Loading,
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
        let size = self.show.size();
        if !app::has_display() {
            let (exhibit, mut renderer) = self.show.open(options)?;
            let picture = exhibit.picture(&mut renderer, size)?;
            let path = files::write_new("octalab", "png", files::png(picture))?;
            return print(&format!(
                "There is no display, so the frame was written to {}\n",
                path.display()
            ));
        }
        let exhibit = self.show.exhibit()?;
        let renderdoc = match RenderDoc::attached() {
            None if self.renderdoc => Some(RenderDoc::load_for_window()?),
            attached => attached,
        };
        let model =
            self.show.model.clone().map(|path| (Loading::start(path), self.show.placement()));
        app::run(app::Start { exhibit, model, size, renderdoc, options: options.clone() })
    }
}
