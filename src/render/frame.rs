//! The frame, from top to bottom.

use std::rc::Rc;

use anyhow::Result;

use super::{Renderer, Settings, Size, gbuffer::GBuffer, targets::PICTURE};
use crate::gpu::{Commands, Image};

/// A frame that is recorded, and open for an overlay or a readback before it is presented.
pub struct Frame {
    pub commands: Commands,
    pub picture: Rc<Image>,
    /// One, or one for each side of a compare.
    pub(super) gbuffers: Vec<GBuffer>,
}

impl Renderer {
    pub fn record(&mut self, settings: &Settings, size: Size) -> Result<Frame> {
        let mut commands = self.begin(size)?;
        let picture = self.targets.get("picture", PICTURE)?;
        if let Some(compare) = &settings.compare {
            let gbuffers = self.compare(&mut commands, settings, compare, &picture)?;
            return Ok(Frame { commands, picture, gbuffers });
        }

        // Geometry: draw the scene, and encode each pixel's normal into the G-buffer.
        let mut gbuffer = self.gbuffer(&mut commands, settings, "G-buffer", &settings.mode, 0)?;
        self.geometry_pass(&mut commands, settings, &mut gbuffer)?;

        // Lighting: fetch each normal, decode it, and shade.
        self.lighting_pass(&mut commands, settings, &[(&gbuffer, 0..size.width)], &picture)?;

        // Present: the caller copies the picture to the window (`Swapchain::present`) or to a PNG.
        Ok(Frame { commands, picture, gbuffers: vec![gbuffer] })
    }

    /// Moves a frame's picture to the right, to centre it beside a panel. What it uncovers is undefined.
    pub fn shift(&mut self, frame: &mut Frame, pixels: i32) -> Result<()> {
        if pixels != 0 {
            let centred = self.targets.get("centred picture", PICTURE)?;
            frame.commands.blit("centre", &frame.picture, &centred, pixels)?;
            frame.picture = centred;
        }
        Ok(())
    }

    /// Lets go of what the last frame did not use, and starts recording.
    pub(super) fn begin(&mut self, size: Size) -> Result<Commands> {
        self.pipelines.trim();
        self.targets.start_frame(size);
        Commands::begin(&self.gpu)
    }
}
