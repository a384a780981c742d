//! The light from every direction, as an equirectangular picture whose middle is +X and whose top is +Y.

use std::{
    f32::consts::{PI, TAU},
    io::Cursor,
    path::Path,
};

use anyhow::{Context, Result, ensure};
use glam::{Vec3, vec3};
use image::{ImageFormat, ImageReader};

use crate::{
    io::{files, limits},
    parallel,
};

/// Finer than the octahedral map that is made from it. It is twice as wide as it is high.
const HEIGHT: usize = 1024;

/// A built-in panorama.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Room {
    #[default]
    Studio,
    Hall,
}

impl Room {
    pub fn panorama(self) -> Panorama {
        match self {
            Self::Studio => Panorama::studio(),
            Self::Hall => Panorama::of(HEIGHT / 4, super::hall::light_from),
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct Panorama {
    pub height: usize,
    /// Linear, in rows from the top.
    pub texels: Vec<Vec3>,
}

impl Panorama {
    pub fn read(path: &Path) -> Result<Self> {
        let mut reader = ImageReader::new(Cursor::new(files::read(path, limits::FILE_BYTES)?))
            .with_guessed_format()?;
        let decode = || {
            ensure!(
                matches!(reader.format(), Some(ImageFormat::Hdr | ImageFormat::OpenExr)),
                "it is not a Radiance .hdr or an .exr picture"
            );
            reader.no_limits();
            let decoder = reader.into_decoder()?;
            let (width, height) = image::ImageDecoder::dimensions(&decoder);
            ensure!(
                width <= limits::TEXTURE_SIDE,
                "it is {width} texels wide, past the limit of {}",
                limits::TEXTURE_SIDE
            );
            ensure!(
                height > 0 && width.abs_diff(2 * height) <= 1,
                "it is {width}x{height}, but an equirectangular picture is twice as wide as it is high"
            );
            let pixels = image::DynamicImage::from_decoder(decoder)?.into_rgb32f();
            let broken =
                pixels.enumerate_pixels().find(|(.., texel)| !Vec3::from(texel.0).is_finite());
            broken.map_or(Ok(()), |(x, y, _)| {
                Err(anyhow::anyhow!("the texel at {x}, {y} is NaN or infinite"))
            })?;
            let at =
                |x: usize, y: usize| Vec3::from(pixels[(x as u32, y as u32)].0).max(Vec3::ZERO);
            Ok(Self::resampled(
                [width as usize, height as usize],
                (height as usize).next_power_of_two().min(HEIGHT),
                at,
            ))
        };
        decode().with_context(|| path.display().to_string())
    }

    /// A dark room with strip lights: five tubes high on the +X side, and a soft box opposite.
    pub fn studio() -> Self {
        let strip = |angle: f32, middle: f32, half_width: f32| {
            let t = ((half_width - (angle - middle).abs()) / 0.018 + 0.5).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        };
        Self::of(HEIGHT / 2, |l| {
            // The angle up from +X. Each tube slants across Z, and fades at its ends.
            let (over, along) = (l.y.atan2(l.x) + 0.3 * l.z, (1.0 - (l.z / 0.92).powi(8)).max(0.0));
            let tubes: f32 =
                if (0.48..1.28).contains(&over) { strip(over % 0.16, 0.08, 0.02) } else { 0.0 };
            let soft_box = l.dot(vec3(-0.8, 0.36, -0.48)).max(0.0).powi(24);
            let walls = 0.24 + 0.13 * (6.0 * l.y).clamp(-1.0, 1.0);
            Vec3::splat(20.0 * tubes * along + 2.0 * soft_box + walls)
        })
    }

    pub fn of(height: usize, light_from: impl Fn(Vec3) -> Vec3 + Sync) -> Self {
        let longitudes: Vec<_> = (0..2 * height)
            .map(|x| (TAU * (x as f32 + 0.5) / (2 * height) as f32 - PI).sin_cos())
            .collect();
        let row = |y: usize| {
            let ((ring, up), light_from) =
                ((PI * (y as f32 + 0.5) / height as f32).sin_cos(), &light_from);
            longitudes.iter().map(move |(sin, cos)| light_from(vec3(ring * cos, up, ring * sin)))
        };
        Self { height, texels: parallel::flat_map(&Vec::from_iter(0..height), |&y| row(y)) }
    }

    /// The next mip level.
    pub fn halved(&self) -> Option<Self> {
        let width = 2 * self.height;
        (self.height > 1).then(|| {
            Self::resampled([width, self.height], self.height / 2, |x, y| {
                self.texels[y * width + x]
            })
        })
    }

    /// Each texel is the mean of what it covers, by solid angle, so that a sun keeps its power.
    fn resampled(
        from: [usize; 2],
        height: usize,
        at: impl Fn(usize, usize) -> Vec3 + Sync,
    ) -> Self {
        let covered = |index: usize, from: usize, to: usize| -> Vec<_> {
            let (start, end) = (index * from, (index + 1) * from);
            (start / to..end.div_ceil(to))
                .map(|source| {
                    (source, (end.min((source + 1) * to) - start.max(source * to)) as f32)
                })
                .collect()
        };
        let columns: Vec<_> = (0..2 * height).map(|x| covered(x, from[0], 2 * height)).collect();
        let row = |y: usize| {
            let (mut rows, at) = (covered(y, from[1], height), &at);
            rows.iter_mut()
                .for_each(|(y, weight)| *weight *= (PI * (*y as f32 + 0.5) / from[1] as f32).sin());
            columns.iter().map(move |columns| {
                let weighted = rows.iter().flat_map(|&(y, tall)| {
                    columns.iter().map(move |&(x, wide)| at(x, y).extend(1.0) * tall * wide)
                });
                let sum: glam::Vec4 = weighted.sum();
                sum.truncate() / sum.w
            })
        };
        Self { height, texels: parallel::flat_map(&Vec::from_iter(0..height), |&y| row(y)) }
    }
}
