//! DDS and KTX2, the containers of GPU textures: the first mip level of the first layer.

pub mod dds;
pub mod ktx2;
mod packing;

use anyhow::{Context, Result, bail, ensure};
use image::{DynamicImage, ImageBuffer, Pixel, Primitive, Rgba};
use image_dds::{ImageFormat as Compression, Surface};
pub use packing::Packing;

use crate::catalogue::Kind;

/// One image, with its texels as the container stores them.
pub struct Level {
    pub size: [usize; 2],
    pub format: TexelFormat,
    /// The bytes from one row to the next, if the rows are padded.
    pub pitch: Option<usize>,
    pub bytes: Vec<u8>,
    pub has_other_layers: bool,
}

pub enum TexelFormat {
    Plain(Packing),
    Blocks(Compression),
}

impl TexelFormat {
    /// By its name in Direct3D or Vulkan, such as `BC5_SNorm` or `R8G8_UNORM`.
    fn named(name: &str) -> Result<Self> {
        let is_signed = name.to_uppercase().contains("SNORM");
        Ok(Self::Blocks(match name.get(..3) {
            Some("BC1") => Compression::BC1RgbaUnorm,
            Some("BC2") => Compression::BC2RgbaUnorm,
            Some("BC3") => Compression::BC3RgbaUnorm,
            Some("BC4") if is_signed => Compression::BC4RSnorm,
            Some("BC4") => Compression::BC4RUnorm,
            Some("BC5") if is_signed => Compression::BC5RgSnorm,
            Some("BC5") => Compression::BC5RgUnorm,
            Some("BC7") => Compression::BC7RgbaUnorm,
            _ => return Packing::named(name).map(Self::Plain),
        }))
    }
}

/// Where red, green, blue and alpha come from: each is one of `rgba01`, as KTX2 writes it.
type Swizzle = [u8; 4];

const UNSWIZZLED: Swizzle = *b"rgba";

impl Level {
    pub fn row_pitch(&self, packing: &Packing) -> usize {
        let unpadded = self.size[0] * packing.pixel_bytes;
        // Some writers put the size of the whole image there.
        let fits = |&pitch: &usize| pitch > unpadded && pitch * self.size[1] <= self.bytes.len();
        self.pitch.filter(fits).unwrap_or(unpadded)
    }

    pub fn pixels(&self) -> Result<DynamicImage> {
        self.swizzled_pixels(UNSWIZZLED)
    }

    fn swizzled_pixels(&self, swizzle: Swizzle) -> Result<DynamicImage> {
        let [width, height] = self.size.map(|side| side as u32);
        let packing = match &self.format {
            TexelFormat::Plain(packing) => packing,
            &TexelFormat::Blocks(image_format) => {
                let data = &self.bytes;
                let surface =
                    Surface { width, height, depth: 1, layers: 1, mipmaps: 1, image_format, data };
                let channels = match image_format {
                    Compression::BC4RUnorm | Compression::BC4RSnorm => 1,
                    Compression::BC5RgUnorm | Compression::BC5RgSnorm => 2,
                    _ => 4,
                };
                return image_of(self.size, surface.decode_rgba8()?.data, channels, swizzle);
            }
        };
        match (packing.kind, packing.bits().into_iter().max()) {
            (Kind::Float, _) | (_, Some(17..)) => {
                bail!("its format is not BC1 to BC5, BC7, or plain with integers of up to 16 bits")
            }
            (_, Some(9..)) => self.plain_pixels::<u16>(packing, swizzle),
            _ => self.plain_pixels::<u8>(packing, swizzle),
        }
    }

    fn plain_pixels<T: Channel>(&self, packing: &Packing, swizzle: Swizzle) -> Result<DynamicImage>
    where
        Rgba<T>: Pixel<Subpixel = T>,
        DynamicImage: From<ImageBuffer<Rgba<T>, Vec<T>>>,
    {
        let (format, mut values) = (packing.format(), Vec::new());
        let (code_max, channels) = (format.code_max(), format.channels());
        packing.for_each_pixel(self.size, self.row_pitch(packing), &self.bytes, |fields| {
            values.extend((0..4).map(|channel| {
                let Some(&field) = fields.get(channel) else { return T::DEFAULT_MAX_VALUE };
                let value = format.code_of_bits(channel, field) / code_max[channel];
                T::of_fraction(if packing.kind == Kind::Snorm { 0.5 * value + 0.5 } else { value })
            }))
        })?;
        image_of(self.size, values, channels, swizzle)
    }
}

trait Channel: Primitive + Into<f64> {
    fn of_fraction(fraction: f64) -> Self;
}

impl Channel for u8 {
    fn of_fraction(fraction: f64) -> Self {
        (fraction * f64::from(Self::MAX) + 0.5) as Self
    }
}

impl Channel for u16 {
    fn of_fraction(fraction: f64) -> Self {
        (fraction * f64::from(Self::MAX) + 0.5) as Self
    }
}

/// `values` has four for each texel, of which the format stores the first `channels`. One channel
/// is grey. Two can only mean x and y, so z is rebuilt, as an engine would.
fn image_of<T: Channel>(
    [width, height]: [usize; 2],
    mut values: Vec<T>,
    channels: usize,
    swizzle: Swizzle,
) -> Result<DynamicImage>
where
    Rgba<T>: Pixel<Subpixel = T>,
    DynamicImage: From<ImageBuffer<Rgba<T>, Vec<T>>>,
{
    ensure!(swizzle.iter().all(|letter| b"rgba01".contains(letter)), "its swizzle is not valid");
    let [red, green, blue, alpha] =
        swizzle.map(|letter| UNSWIZZLED[..channels].iter().position(|known| *known == letter));
    let full = T::DEFAULT_MAX_VALUE;
    for texel in values.as_chunks_mut::<4>().0 {
        let read = |source: Option<usize>| source.map(|channel| texel[channel]);
        let x = read(red).unwrap_or(T::DEFAULT_MIN_VALUE);
        let z = |y: T| {
            let [x, y] = [x, y].map(|code| 2.0 * code.into() / full.into() - 1.0);
            T::of_fraction(0.5 * (1.0 - x * x - y * y).max(0.0).sqrt() + 0.5)
        };
        let [y, z] = read(green).map_or([x, x], |y| [y, read(blue).unwrap_or_else(|| z(y))]);
        *texel = [x, y, z, read(alpha).unwrap_or(full)];
    }
    let image = ImageBuffer::<Rgba<T>, _>::from_raw(width as u32, height as u32, values);
    Ok(image.context("it is cut short")?.into())
}
