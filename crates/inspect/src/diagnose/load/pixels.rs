//! The route from single pixels in a shader debugger: their codes, and what the decoder made of them.

use std::sync::Arc;

use anyhow::{Result, ensure};
use glam::{DVec3, DVec4};

use crate::{
    catalogue::{Format, Kind},
    diagnose::model::{Channels, Input, Known, Noise, Observations, Sample, Source, Texture},
};

pub struct Pixel {
    codes: DVec4,
    channels: usize,
    decoded: DVec3,
    /// How far `decoded` may be from the shader's value.
    tolerance: f64,
}

impl Pixel {
    /// `stored` is codes or, with `has_point`, perhaps the floats that a debugger shows for them.
    /// `decoded` was given to `decimals` places.
    pub fn new(
        format: &Format,
        stored: &[f64],
        has_point: bool,
        decoded: DVec3,
        decimals: usize,
    ) -> Result<Self> {
        ensure!(stored.len() >= 2, "--stored needs the codes of at least two channels");
        // A debugger shows four components, whatever the format has.
        let stored = match stored {
            [_, _, 0.0, 1.0] => &stored[..format.channels()],
            _ => stored,
        };
        let scaled: Vec<_> = stored
            .iter()
            .zip(format.code_max().to_array())
            .map(|(value, max)| value * max)
            .collect();
        let is_sampled = format.kind != Kind::Float
            && stored.len() <= format.channels()
            && has_point
            && scaled.iter().all(|code| (code - code.round()).abs() < 0.3 || format.bits[0] == 16)
            && stored.iter().all(|value| value.abs() <= 1.0);
        let codes = if is_sampled {
            scaled.iter().map(|code| code.round()).collect()
        } else {
            stored.to_vec()
        };
        let tolerance = (1.75 * 0.1_f64.powi(decimals as i32)).clamp(3e-4, 0.012);
        Ok(Self {
            codes: format.checked_codes(&codes)?,
            channels: stored.len(),
            decoded,
            tolerance,
        })
    }
}

pub fn observe(format: &'static Format, pixels: &[Pixel]) -> Result<Observations> {
    let codes = pixels
        .iter()
        .flat_map(|it| it.codes.as_vec4().to_array().into_iter().take(format.channels()));
    let texture = Texture::of_format([1, pixels.len()], format, codes.collect())?;
    let sample = |(pixel, given): (usize, &Pixel)| Sample {
        pixel,
        input: Input::Unseen,
        output: Some(given.decoded),
    };
    let noise = Noise::Bounded {
        input: 0.0,
        output: pixels.iter().map(|it| it.tolerance).fold(0.0, f64::max),
    };
    let channels = pixels.iter().any(|it| it.channels < 3).then(|| Channels::leading(2));
    let known = Known { channels, format: Some(format), ..Known::default() };
    Ok(Observations::new(
        Arc::new(texture),
        pixels.iter().enumerate().map(sample).collect(),
        Source::Pixels,
        noise,
        known,
    ))
}
