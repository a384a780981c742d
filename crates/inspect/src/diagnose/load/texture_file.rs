//! A buffer as RenderDoc or a script saved it. Each kind of file is read by its library.

use std::{io::Cursor, path::Path};

use anyhow::{Context, Result, anyhow, bail, ensure};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbImage};

use super::{
    exr::{self, Layers},
    texels,
};
use crate::{
    catalogue::{Format, Kind},
    diagnose::model::{Container, Texture},
    import::containers::dds,
    io::{
        files, limits,
        npy::{self, Element},
        panics,
    },
};

pub enum TextureFile {
    Plain(Texture),
    Layered(Layers),
}

impl TextureFile {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = files::read(path, limits::FILE_BYTES)?;
        Self::parse(&bytes).with_context(|| path.display().to_string())
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        panics::as_errors(|| match bytes {
            _ if bytes.starts_with(exr::MAGIC) => Layers::parse(bytes).map(Self::Layered),
            _ if bytes.starts_with(npy::NPY.magic) => from_npy(bytes).map(Self::Plain),
            _ if bytes.starts_with(dds::MAGIC) => texels::from_dds(bytes).map(Self::Plain),
            _ => from_image(bytes).map(Self::Plain),
        })
    }

    /// `layer` is the user's name for them.
    pub fn normals(self, layer: Option<&str>) -> Result<Texture> {
        let mut texture = match self {
            Self::Layered(layers) => layers.normals(layer)?,
            Self::Plain(texture) if layer.is_none() => texture,
            Self::Plain(_) => bail!("it has no layers for --target to choose from"),
        };
        // RenderDoc labels a typeless word as a float, and one float holds no normal.
        if (texture.container, texture.stride, texture.element)
            == (Container::Dds, 1, Element::Float(32))
        {
            let word = Format::with_exact_bits(Kind::Unorm, &[32]);
            texture = Texture::of_format([texture.width, texture.height], word, texture.values)?;
        }
        narrowed(texture)
    }

    pub fn depth(self) -> Result<Texture> {
        match self {
            Self::Layered(layers) => layers.only_depth(),
            Self::Plain(texture) => Ok(texture),
        }
    }

    /// The depth that was saved together with the normals, if any was.
    pub fn own_depth(&self, normals: Option<&str>) -> Result<Option<Texture>> {
        if let Self::Layered(layers) = self { layers.depth(normals) } else { Ok(None) }
    }
}

/// Whole numbers in a file that has no format are codes of the narrowest usual width that holds them,
/// whatever type a script saved them in.
pub fn narrowed(mut texture: Texture) -> Result<Texture> {
    let is_word = texture.element == Element::Unsigned(32);
    let number = |value: &f32| if is_word { value.to_bits() as f32 } else { *value };
    if texture.format.is_some()
        || texture.bits(0) <= 8
        || texture.values.iter().any(|it| number(it).fract() != 0.0)
    {
        return Ok(texture);
    }
    let (low, high) = texture
        .values
        .iter()
        .map(number)
        .fold((0.0, 0.0), |(low, high), it| (it.min(low), it.max(high)));
    let is_signed = low < 0.0 || texture.element == Element::Signed(16);
    let holds = |bits: &u32| high.max(-low - 1.0) < (1 << (bits - u32::from(is_signed))) as f32;
    let is_exact = high < (1 << f32::MANTISSA_DIGITS) as f32 && !is_signed;
    match ([8, 10, 12, 16].into_iter().find(holds), texture.element) {
        // These are the components of axes.
        (_, Element::Float(_)) if high.max(-low) <= 1.0 => {}
        (_, Element::Signed(32..)) if high.max(-low) <= 1.0 => texture.element = Element::Float(32),
        (Some(bits), _) if texture.stride > 1 => {
            texture.values = texture.values.iter().map(number).collect();
            texture.element =
                if is_signed { Element::Signed(bits) } else { Element::Unsigned(bits) };
        }
        (_, Element::Signed(32..)) => {
            ensure!(is_exact, "its integers are wider than a code: save packed words as uint32");
            texture.values.iter_mut().for_each(|it| *it = f32::from_bits(*it as u32));
            texture.element = Element::Unsigned(32);
        }
        _ => {}
    }
    Ok(texture)
}

fn from_npy(bytes: &[u8]) -> Result<Texture> {
    let array = npy::parse(bytes, |shape| {
        let [width, height, channels] = match *shape {
            [height, width, channels @ 1..=4] => [width, height, channels],
            [count, channels @ 2..=4] => {
                ensure!(
                    count <= limits::SAMPLES,
                    "it has more rows than the limit of {}",
                    limits::SAMPLES
                );
                return Ok([1, count, channels]);
            }
            [height, width] => [width, height, 1],
            _ => bail!("its shape is {shape:?}, not H x W x C with 1 to 4 channels"),
        };
        limits::check_frame(width, height).map(|()| [width, height, channels])
    })?;
    Texture::new(array.shape, array.element, Container::Npy, array.values)
}

/// `None` for a file that is no picture.
pub fn screenshot(path: &Path) -> Result<Option<(RgbImage, ImageFormat)>> {
    use ImageFormat::*;
    let bytes = if path.is_dir() { Vec::new() } else { files::read(path, limits::FILE_BYTES)? };
    // A TGA file has no mark at its start.
    let format = ImageFormat::from_path(path)
        .ok()
        .filter(|it| *it == Tga)
        .or(image::guess_format(&bytes).ok());
    let Some(format @ (Png | Jpeg | WebP | Bmp | Tga)) = format else { return Ok(None) };
    let picture = panics::as_errors(|| decoded(&bytes, format))
        .with_context(|| path.display().to_string())?;
    Ok(Some((picture.into_rgb8(), format)))
}

fn decoded(bytes: &[u8], format: ImageFormat) -> Result<DynamicImage> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.no_limits();
    let decoder = reader.into_decoder().map_err(|error| anyhow!("{error}"))?;
    let (width, height) = decoder.dimensions();
    limits::check_frame(width as usize, height as usize)?;
    DynamicImage::from_decoder(decoder).map_err(|error| anyhow!("{error}"))
}

fn from_image(bytes: &[u8]) -> Result<Texture> {
    let image = match image::guess_format(bytes) {
        Ok(ImageFormat::Png) => decoded(bytes, ImageFormat::Png)?,
        _ => bail!(
            "it is not a .npy, PNG, EXR or DDS file. A JPEG, WebP, BMP or TGA is read only as a screenshot of the test card"
        ),
    };
    let shape =
        [image.width() as usize, image.height() as usize, image.color().channel_count().into()];
    let (element, values) = match image.as_flat_samples_u16() {
        Some(wide) => {
            (Element::Unsigned(16), wide.samples.iter().map(|&value| value.into()).collect())
        }
        None => {
            (Element::Unsigned(8), image.as_bytes().iter().map(|&value| value.into()).collect())
        }
    };
    Texture::new(shape, element, Container::Png, values)
}
