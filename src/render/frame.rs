//! The frame, from top to bottom.

use std::rc::Rc;

use anyhow::Result;
use ash::vk;

use super::{
    CompareStyle, Renderer, Settings, Size, check_available,
    gbuffer::GBuffer,
    targets::{FULL_PRECISION, PICTURE},
    uniforms::FrameUniform,
};
use crate::{
    codec::Mode,
    gpu::{Buffer, Commands, Image},
};

/// One mode's share of a frame. A compare has two, each with a whole G-buffer of its own.
pub struct Side {
    pub name: &'static str,
    pub mode: Mode,
    pub gbuffer: GBuffer,
    pub uniform: Rc<Buffer>,
    /// Added to a column of the picture to find its column of the G-buffer.
    pub shift: i32,
    /// What the view needs beside the G-buffer, if anything.
    pub attribute: Option<Rc<Image>>,
}

/// A frame that is recorded, and open for an overlay or a readback before it is submitted.
pub struct Frame {
    pub commands: Commands,
    pub picture: Rc<Image>,
    pub(super) sides: Vec<Side>,
}

impl Renderer {
    pub fn record(&mut self, settings: &Settings, size: Size) -> Result<Frame> {
        let mut commands = self.begin(size)?;
        let picture = self.targets.get("picture", PICTURE)?;
        let style = settings.compare.as_ref().map(|compare| compare.style);
        let shift = if style == Some(CompareStyle::SideBySide) { size.width as i32 / 4 } else { 0 };

        // Fill a G-buffer for each side.
        let mut sides =
            vec![self.side(&mut commands, settings, "G-buffer", &settings.mode, shift)?];
        if let Some(compare) = &settings.compare {
            sides.push(self.side(
                &mut commands,
                settings,
                "compared G-buffer",
                &compare.mode,
                -shift,
            )?);
        }
        for side in &mut sides {
            self.geometry_pass(&mut commands, settings, side)?;
            if let Some(attribute) = settings.view.attribute {
                side.attribute = Some(self.attribute_pass(
                    &mut commands,
                    settings,
                    side,
                    attribute,
                    size.into(),
                )?);
            }
        }

        // Decode, light and show them.
        match (&settings.compare, &sides[..]) {
            (Some(_), [main, other]) if style == Some(CompareStyle::Difference) => {
                let first = self.targets.get("unrounded picture", FULL_PRECISION)?;
                let second = self.targets.get("compared unrounded picture", FULL_PRECISION)?;
                self.lighting_pass(&mut commands, settings, &[(main, 0..size.width)], &first)?;
                self.lighting_pass(&mut commands, settings, &[(other, 0..size.width)], &second)?;
                self.difference_pass(&mut commands, [&first, &second], &picture)?;
            }
            (Some(compare), [main, other]) => {
                let divider = compare.first_column(size.width);
                self.lighting_pass(
                    &mut commands,
                    settings,
                    &[(main, 0..divider), (other, divider..size.width)],
                    &picture,
                )?;
            }
            _ => self.lighting_pass(
                &mut commands,
                settings,
                &[(&sides[0], 0..size.width)],
                &picture,
            )?,
        }
        Ok(Frame { commands, picture, sides })
    }

    /// Lets go of what the last frame did not use, and starts recording.
    pub(super) fn begin(&mut self, size: Size) -> Result<Commands> {
        self.pipelines.trim();
        self.targets.start_frame(size);
        Commands::begin(&self.gpu)
    }

    pub(super) fn side(
        &mut self,
        commands: &mut Commands,
        settings: &Settings,
        name: &'static str,
        mode: &Mode,
        shift: i32,
    ) -> Result<Side> {
        check_available(&self.gpu, mode)?;
        let uniform = [FrameUniform::new(settings, self.targets.size, shift)];
        let uniform =
            commands.transient("frame uniform", vk::BufferUsageFlags::UNIFORM_BUFFER, &uniform)?;
        let gbuffer = GBuffer::new(&mut self.targets, name, mode)?;
        Ok(Side { name, mode: mode.clone(), gbuffer, uniform, shift, attribute: None })
    }
}
