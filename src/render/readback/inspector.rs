//! One pixel's way through the pipeline. The copies ride along with the frame, and are read a frame later.

use anyhow::{Context as _, Result};
use ash::vk;
use glam::{DVec3, DVec4, UVec2};

use super::{
    probe::Probe,
    snapshot::{codes, floats},
};
use crate::{
    gpu::{Image, PendingRead, Submitted},
    render::{
        Frame, Mode, Renderer, Settings, context::Context, passes::attribute::attribute,
        view::Attribute,
    },
};

/// How many pixels the magnifier shows to each side of the one in question.
const REACH: u32 = 7;

pub struct PendingInspection {
    mode: Mode,
    at: UVec2,
    pixel: UVec2,
    /// The true normal, the encoder's output, the decoded normal and the light.
    values: [PendingRead; 4],
    stored: PendingRead,
    /// Whole rows of the picture, from this one down.
    first_row: u32,
    width: u32,
    rows: PendingRead,
}

pub struct Inspection {
    pub mode: Mode,
    /// Where it is in the picture, and in the G-buffer. They differ only side by side.
    pub at: UVec2,
    pub pixel: UVec2,
    /// In world space. Zero where there is no geometry.
    pub truth: DVec3,
    /// What the shader writes to the target, with any remap and before rounding.
    pub written: DVec4,
    pub stored: DVec4,
    pub decoded: DVec3,
    /// Linear, before the stretch.
    pub light: DVec3,
    first_row: u32,
    rows: Vec<Vec<[u8; 4]>>,
}

impl Renderer {
    /// Adds the passes and copies for the pixel `at`. Call it before anything is drawn over the picture.
    pub fn inspect(
        &mut self,
        frame: &mut Frame,
        settings: &Settings,
        at: UVec2,
    ) -> Result<PendingInspection> {
        let (commands, size) = (&mut frame.commands, frame.picture.size());
        let last = UVec2::new(size.width, size.height) - 1;
        let at = at.min(last);
        let (mode, shift) = match &settings.compare {
            Some(other) if at.x >= other.first_column(size.width) => {
                (&other.mode, -other.shift(size.width))
            }
            other => (&settings.mode, other.as_ref().map_or(0, |other| other.shift(size.width))),
        };
        let pixel = at.with_x(at.x.saturating_add_signed(shift)).min(last);
        // A filtered fetch also reads the pixels above and to the left.
        let corner = pixel.saturating_sub(UVec2::ONE);
        let (settings, area) =
            (Probe::settings(settings, mode), Some(rect(corner, pixel - corner + 1)));
        let cx = &mut Context {
            prefix: "inspected ",
            area,
            ..Context::new(self, commands, &settings, frame.deadline)?
        };
        let (probe, encoded) = (Probe::draw(cx)?, attribute(cx, Attribute::Encoded)?);

        let mut read = |image: &Image| commands.read_back(image, rect(pixel, UVec2::ONE));
        let values =
            [read(&probe.reference)?, read(&encoded)?, read(&probe.decoded)?, read(&probe.light)?];
        let stored = read(&probe.stored)?;
        let (first_row, last_row) = (at.y.saturating_sub(REACH), last.y.min(at.y + REACH));
        let band = rect(UVec2::new(0, first_row), UVec2::new(size.width, last_row - first_row + 1));
        let rows = commands.read_back(&frame.picture, band)?;
        Ok(PendingInspection {
            mode: mode.clone(),
            at,
            pixel,
            values,
            stored,
            first_row,
            width: size.width,
            rows,
        })
    }
}

fn rect(corner: UVec2, size: UVec2) -> vk::Rect2D {
    vk::Rect2D {
        offset: vk::Offset2D { x: corner.x as i32, y: corner.y as i32 },
        extent: vk::Extent2D { width: size.x, height: size.y },
    }
}

impl PendingInspection {
    pub fn read(self, submitted: &Submitted) -> Result<Inspection> {
        let values: Vec<_> =
            self.values.into_iter().map(|value| submitted.read(value)).collect::<Result<_>>()?;
        let value = |index: usize| floats(&values[index])?.next().context("the readback is empty");
        let stored = codes(&submitted.read(self.stored)?, self.mode.format())?
            .next()
            .context("the readback is empty")?;
        Ok(Inspection {
            truth: value(0)?.truncate(),
            written: value(1)?,
            decoded: value(2)?.truncate(),
            light: value(3)?.truncate(),
            stored,
            rows: submitted
                .read(self.rows)?
                .to_vec()?
                .chunks(self.width as usize)
                .map(<[_]>::to_vec)
                .collect(),
            first_row: self.first_row,
            mode: self.mode,
            at: self.at,
            pixel: self.pixel,
        })
    }
}

impl Inspection {
    pub const REACH: i32 = REACH as i32;

    /// The picture's colour this far from the pixel, if that was read back.
    pub fn color_at(&self, right: i32, down: i32) -> Option<[u8; 4]> {
        let row = self.at.y.checked_add_signed(down)?.checked_sub(self.first_row)?;
        self.rows.get(row as usize)?.get(self.at.x.checked_add_signed(right)? as usize).copied()
    }
}
