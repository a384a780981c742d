//! The frame, from top to bottom.

use std::rc::Rc;

use anyhow::Result;
use ash::vk;

use super::{
    CompareStyle, Deadline, Renderer, Settings, Size,
    context::Context,
    gbuffer::GBuffer,
    passes::{
        compare::compare,
        environment_inset::environment_inset,
        geometry::geometry,
        lighting::{LightingInputs, lighting},
        view::view,
    },
    resources::targets::{FULL_PRECISION, PICTURE, Targets},
};
use crate::gpu::{Commands, Image};

/// Draws the scene in the one mode that the settings name. The window, each side of a compare, the
/// inspector and the dumps all come through here.
pub(super) fn draw_mode(cx: &mut Context, output: Output) -> Result<(GBuffer, Rc<Image>)> {
    // Draw the triangles, and encode each pixel's normal into the G-buffer.
    let gbuffer = geometry(cx)?;

    // Fetch each normal, decode it, and shade.
    let mut picture = lighting(cx, &gbuffer, LightingInputs::default(), output)?;

    if !cx.settings.view.is_lit() {
        picture = view(cx, &gbuffer, &picture)?;
    }
    if cx.settings.shows_environment() {
        environment_inset(cx, &picture)?;
    }
    Ok((gbuffer, picture))
}

/// What a target of colour holds, and in which format.
#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    /// Exposed, tone mapped and sRGB-encoded.
    Picture(vk::Format),
    LinearLight(vk::Format),
}

/// A frame that is recorded, and open for an overlay or a readback. The caller then copies its picture
/// to the window or to a PNG.
pub struct Frame {
    pub commands: Commands,
    pub picture: Rc<Image>,
    pub(super) deadline: Deadline,
}

impl Renderer {
    pub fn record(&mut self, settings: &Settings, size: Size) -> Result<Frame> {
        self.record_by(settings, size, Deadline::None)
    }

    pub fn record_by(
        &mut self,
        settings: &Settings,
        size: Size,
        deadline: Deadline,
    ) -> Result<Frame> {
        let mut commands = self.begin(size, deadline)?;
        // A difference is amplified, so it is taken before any rounding.
        let is_difference =
            settings.compare.as_ref().is_some_and(|it| it.style == CompareStyle::Difference);
        let output = Output::Picture(if is_difference { FULL_PRECISION } else { PICTURE });
        let mut pictures = Vec::new();
        for (mode, prefix) in settings.modes().zip(["", "compared "]) {
            let settings = settings.with_only(mode.clone());
            let cx = Context::new(self, &mut commands, &settings, deadline)?;
            pictures.push(draw_mode(&mut Context { prefix, ..cx }, output)?.1);
        }
        let picture = match &settings.compare {
            Some(how) => compare(
                &mut Context::new(self, &mut commands, settings, deadline)?,
                how,
                &pictures,
            )?,
            None => pictures.remove(0),
        };
        Ok(Frame { commands, picture, deadline })
    }

    /// Gets the pipelines of these settings ready, so that a key seldom waits for the compiler. It draws a
    /// tiny frame, since a driver may compile only at the first draw. Call it again until it gives `true`.
    pub fn prewarm(&mut self, settings: &Settings) -> Result<bool> {
        /// Lavapipe compiles other code for sizes that are powers of two, which windows seldom are.
        const TINY: Size = Size { width: 3, height: 3 };
        let on_show = std::mem::replace(&mut self.targets, Targets::new(&self.gpu));
        let drawn = self
            .record_by(settings, TINY, Deadline::Now)
            .and_then(|it| it.commands.submit()?.wait());
        self.targets = on_show;
        drawn.map(|()| !self.pipelines.is_compiling())
    }

    /// Moves a frame's picture to the right, to centre it beside a panel. What it uncovers is undefined.
    pub fn shift(&mut self, frame: &mut Frame, pixels: i32) -> Result<()> {
        if pixels != 0 {
            let centred = self.targets.get("centred picture".into(), PICTURE, self.targets.size)?;
            frame.commands.blit("centre", &frame.picture, &centred, pixels)?;
            frame.picture = centred;
        }
        Ok(())
    }

    /// Lets go of what the last frame did not use, and starts recording.
    pub(super) fn begin(&mut self, size: Size, deadline: Deadline) -> Result<Commands> {
        if deadline != Deadline::Now {
            self.pipelines.trim();
        }
        self.targets.start_frame(size);
        Commands::begin(&self.gpu)
    }
}
