//! The part of a target that was drawn to. Editors and dynamic resolution use only a corner.

use std::{fmt, str::FromStr};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::Texture;

/// In pixels, from the top left.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
pub struct Viewport {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
}

impl Viewport {
    /// Where a pixel of the cropped texture lies in the whole one.
    pub fn place(&self, pixel: usize) -> [usize; 2] {
        [self.x + pixel % self.width, self.y + pixel / self.width]
    }
}

impl FromStr for Viewport {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers = text.split(['x', 'X', '+']).map(|it| it.parse::<u16>().ok().map(usize::from));
        let viewport = match numbers.collect::<Option<Vec<_>>>().as_deref() {
            Some(&[width, height]) => Some(Self { x: 0, y: 0, width, height }),
            Some(&[width, height, x, y]) => Some(Self { x, y, width, height }),
            _ => None,
        };
        viewport
            .filter(|it| it.width * it.height > 0)
            .context("it must be WxH or WxH+X+Y, as in 1280x720+0+360")
    }
}

impl fmt::Display for Viewport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{}+{}+{}", self.width, self.height, self.x, self.y)
    }
}

impl Texture {
    pub fn cropped(self, viewport: Option<Viewport>) -> Result<Self> {
        let Some(viewport @ Viewport { x, y, width, height }) = viewport else { return Ok(self) };
        ensure!(
            x + width <= self.width && y + height <= self.height,
            "it is {}x{}, and the viewport {viewport} does not lie within that",
            self.width,
            self.height
        );
        let rows = self.values.chunks(self.width * self.stride).skip(y).take(height);
        let values =
            rows.flat_map(|row| &row[x * self.stride..][..width * self.stride]).copied().collect();
        Ok(Self { width, height, values, ..self })
    }
}
