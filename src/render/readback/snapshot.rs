//! A whole frame's stored codes, decoded normals and true normals, read back from the device.

use anyhow::Result;
use glam::{DVec3, DVec4, Vec4};
use serde::Serialize;

use super::probe::Probe;
use crate::{
    catalogue::{ErrorSummary, Format},
    gpu::{Commands, Readback},
    render::{Deadline, Renderer, Settings, Size, context::Context},
};

pub struct Snapshot {
    pub size: Size,
    format: &'static Format,
    stored: Readback,
    decoded: Readback,
    reference: Readback,
}

/// How far the light is from the true normal's, in sRGB levels of 255, with no stretch and no effects.
#[derive(Clone, Copy, Default, Serialize)]
pub struct LightError {
    pub mean_levels: f64,
    pub max_levels: f64,
}

impl Renderer {
    /// Of the main mode, over the whole frame.
    pub fn snapshot(&mut self, settings: &Settings, size: Size) -> Result<Snapshot> {
        let (all, format) = (size.into(), settings.mode.format());
        self.targets.release();
        let (settings, mut commands) =
            (Probe::settings(settings, &settings.mode), self.begin(size, Deadline::None)?);
        let Probe { stored, decoded, reference, .. } =
            Probe::draw(&mut Context::new(self, &mut commands, &settings, Deadline::None)?)?;
        commands.submit()?.wait()?;

        // A large frame takes gigabytes, so each target is freed as soon as it has been read.
        self.targets.release();
        let [stored, decoded, reference] = [stored, decoded, reference].map(|image| {
            let mut commands = Commands::begin(&self.gpu)?;
            let pixels = commands.read_back(&image, all)?;
            commands.submit()?.read(pixels)
        });
        Ok(Snapshot { size, format, stored: stored?, decoded: decoded?, reference: reference? })
    }
}

/// Each yields one item a pixel, in rows from the top.
impl Snapshot {
    pub fn stored(&self) -> Result<impl Iterator<Item = DVec4>> {
        codes(&self.stored, self.format)
    }

    /// Zero where there is no geometry.
    pub fn decoded(&self) -> Result<impl Iterator<Item = DVec3>> {
        Ok(floats(&self.decoded)?.map(DVec4::truncate))
    }

    /// Zero where there is no geometry.
    pub fn reference(&self) -> Result<impl Iterator<Item = DVec3>> {
        Ok(floats(&self.reference)?.map(DVec4::truncate))
    }
}

/// Each covers only the pixels that have geometry.
impl Snapshot {
    /// The true normal and the decoded one.
    pub fn pairs(&self) -> Result<impl Iterator<Item = (DVec3, DVec3)>> {
        Ok(self.reference()?.zip(self.decoded()?).filter(|(truth, _)| is_covered(*truth)))
    }

    pub fn error(&self) -> Result<ErrorSummary> {
        Ok(ErrorSummary::of(self.pairs()?))
    }

    pub fn light_error(&self) -> Result<LightError> {
        let (mut sum, mut max_levels, mut count) = (0.0, 0.0_f64, 0.0_f64);
        for (_, decoded) in
            self.reference()?.zip(floats(&self.decoded)?).filter(|(truth, _)| is_covered(*truth))
        {
            // A decoder's NaN is as wrong as light can be.
            let levels = decoded.w.min(255.0);
            (sum, max_levels, count) = (sum + levels, max_levels.max(levels), count + 1.0);
        }
        Ok(LightError { mean_levels: sum / count.max(1.0), max_levels })
    }

    /// The fraction of pixels whose normal is not what it is in `clean`, the same frame with no fault.
    pub fn fraction_affected(&self, clean: &Self) -> Result<f64> {
        /// As a distance between the vectors, so that a wrong length counts too. About 0.1 degrees.
        const NOTICEABLE: f64 = 0.00175;
        let (mut affected, mut count) = (0_u32, 0_u32);
        for ((_, decoded), (_, right)) in self.pairs()?.zip(clean.pairs()?) {
            affected += u32::from(decoded.distance(right) > NOTICEABLE || decoded.is_nan());
            count += 1;
        }
        Ok(f64::from(affected) / f64::from(count.max(1)))
    }
}

fn is_covered(truth: DVec3) -> bool {
    truth.length_squared() > 0.0
}

pub fn floats(readback: &Readback) -> Result<impl Iterator<Item = DVec4>> {
    Ok(readback
        .bytes()?
        .chunks_exact(size_of::<Vec4>())
        .map(|texel| bytemuck::pod_read_unaligned::<Vec4>(texel).as_dvec4()))
}

pub(super) fn codes(
    readback: &Readback,
    format: &'static Format,
) -> Result<impl Iterator<Item = DVec4>> {
    Ok(readback
        .bytes()?
        .chunks_exact(format.bytes_per_pixel() as usize)
        .map(|pixel| format.codes_in(pixel)))
}
