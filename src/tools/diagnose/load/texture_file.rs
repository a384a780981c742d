//! A buffer as RenderDoc or a script saved it. Each kind of file is read by its library.

use std::{io::Cursor, path::Path};

use anyhow::{Context, Result, anyhow, bail, ensure};
use image::{DynamicImage, ImageDecoder, ImageReader};

use super::dds;
use crate::io::{
    files, limits,
    npy::{self, Element},
    panics,
};
use crate::tools::diagnose::model::{Container, Texture};

pub fn read(path: &Path) -> Result<Texture> {
    let bytes = files::read(path, limits::FILE_BYTES)?;
    parse(&bytes).with_context(|| path.display().to_string())
}

pub fn parse(bytes: &[u8]) -> Result<Texture> {
    panics::as_errors(|| match bytes {
        bytes if bytes.starts_with(npy::NPY.magic) => from_npy(bytes),
        bytes if bytes.starts_with(b"DDS ") => dds::parse(bytes),
        bytes if bytes.starts_with(b"v/1\x01") => from_exr(bytes),
        bytes => from_image(bytes),
    })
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

fn from_image(bytes: &[u8]) -> Result<Texture> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    ensure!(
        reader.format() == Some(image::ImageFormat::Png),
        "it is not a .npy, PNG, EXR or DDS file"
    );
    reader.no_limits();
    let decoder = reader.into_decoder().map_err(|error| anyhow!("{error}"))?;
    let (width, height) = decoder.dimensions();
    limits::check_frame(width as usize, height as usize)?;
    let image = DynamicImage::from_decoder(decoder).map_err(|error| anyhow!("{error}"))?;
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

fn from_exr(bytes: &[u8]) -> anyhow::Result<Texture> {
    use exr::prelude::*;
    let headers = MetaData::read_from_buffered(bytes, false)?.headers;
    headers.iter().try_for_each(|it| limits::check_frame(it.layer_size.0, it.layer_size.1))?;
    let reader = read()
        .no_deep_data()
        .largest_resolution_level()
        .all_channels()
        .first_valid_layer()
        .all_attributes();
    let Layer { channel_data, size, .. } = reader.from_buffered(Cursor::new(bytes))?.layer_data;
    // The file has them in the order of the alphabet.
    let mut channels: Vec<_> = channel_data.list.into_iter().collect();
    channels.sort_by_key(|channel| {
        channel
            .name
            .to_string()
            .to_uppercase()
            .chars()
            .next_back()
            .and_then(|last| "RGBXYZAW".find(last))
    });
    let value = |samples: &FlatSamples, pixel: usize| match samples.value_by_flat_index(pixel) {
        Sample::U32(word) => f32::from_bits(word),
        float => float.to_f32(),
    };
    let values: Vec<_> = (0..size.area())
        .flat_map(|pixel| channels.iter().map(move |channel| value(&channel.sample_data, pixel)))
        .collect();
    // Other programs widen half floats, so those are known by their values.
    let element = match channels.first().map(|channel| &channel.sample_data) {
        Some(FlatSamples::U32(_)) => Element::Unsigned(32),
        _ if values
            .iter()
            .all(|&value| value.is_nan() || f16::from_f32(value).to_f32() == value) =>
        {
            Element::Float(16)
        }
        _ => Element::Float(32),
    };
    Texture::new([size.0, size.1, channels.len()], element, Container::Exr, values)
}
