//! Decodes the image formats that artists hold.

use std::io::Cursor;

use anyhow::{Result, ensure};
use glam::{DVec4, dvec2};
use image::{
    DynamicImage, GenericImageView, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits,
    codecs::{png::PngDecoder, webp::WebPDecoder},
    error::LimitErrorKind,
    metadata::Orientation,
};

use super::containers::{dds, ktx2};
use crate::{
    io::{limits, panics},
    scene::{Omitted, Texture},
};

pub const EXTENSIONS: [&str; 11] =
    ["png", "jpg", "jpeg", "tga", "webp", "bmp", "tif", "tiff", "dds", "ktx2", "exr"];
pub const FORMATS: &str = "PNG, JPEG, TGA, WebP, BMP, TIFF, DDS, KTX2 or EXR";

const JPEG: &[u8] = b"\xFF\xD8";

pub fn decode(name: &str, bytes: &[u8]) -> Result<Texture> {
    let (pixels, omitted) = panics::as_errors(|| {
        let layers = |has_others: bool| has_others.then_some(Omitted::Layers);
        if bytes.starts_with(dds::MAGIC) {
            let level = dds::read(bytes)?;
            size_limits().check_dimensions(level.size[0] as u32, level.size[1] as u32)?;
            Ok((level.pixels()?, layers(level.has_other_layers)))
        } else if bytes.starts_with(ktx2::MAGIC) {
            ktx2::read(bytes, &size_limits()).map(|(pixels, others)| (pixels, layers(others)))
        } else {
            plain(name, bytes)
        }
    })?;
    ensure!(pixels.width() > 0 && pixels.height() > 0, "it has no texels");
    Ok(Texture { is_jpeg: bytes.starts_with(JPEG), omitted, ..Texture::of(name, pixels) })
}

fn plain(name: &str, bytes: &[u8]) -> Result<(DynamicImage, Option<Omitted>)> {
    ensure!(!is_jpeg_cut_short(bytes), "the JPEG is cut short");
    // TGA has no signature of its own.
    let by_name = ImageFormat::from_path(name).unwrap_or(ImageFormat::Png);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), by_name).with_guessed_format()?;
    reader.limits(size_limits());
    let (format, mut decoder) = (reader.format(), reader.into_decoder()?);
    let channels = usize::from(decoder.color_type().channel_count());
    // Engines ignore the Exif orientation of other formats, so only a TIFF's own is applied.
    let mut orientation = Orientation::NoTransforms;
    let file = Cursor::new(bytes);
    let (stored_channels, has_more_images) = match format {
        Some(ImageFormat::Tiff) => {
            let mut file = tiff::decoder::Decoder::new(file)?;
            let stored = file.find_tag_unsigned(tiff::tags::Tag::SamplesPerPixel)?.unwrap_or(1);
            orientation = decoder.orientation()?;
            (stored, file.more_images())
        }
        Some(ImageFormat::OpenExr) => {
            let parts = exr::meta::MetaData::read_from_buffered(file, false)?.headers;
            (parts.iter().map(|part| part.channels.list.len()).sum(), false)
        }
        Some(ImageFormat::Png) => (channels, PngDecoder::new(file)?.is_apng()?),
        Some(ImageFormat::WebP) => (channels, WebPDecoder::new(file)?.has_animation()),
        _ => (channels, false),
    };
    let omitted = (channels < stored_channels).then_some(Omitted::Channels);
    let omitted = omitted.or(has_more_images.then_some(Omitted::Layers));
    let mut pixels = DynamicImage::from_decoder(decoder)?;
    pixels.apply_orientation(orientation);
    Ok((pixels, omitted))
}

/// The decoder would fill in the rest with grey. A thumbnail among the headers has its own end mark.
fn is_jpeg_cut_short(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xDA;
    let Some(mut rest) = bytes.strip_prefix(JPEG) else { return false };
    while let [0xFF, marker @ 0xC0..=0xFE, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    !rest.windows(2).any(|pair| pair == b"\xFF\xD9")
}

fn size_limits() -> Limits {
    let mut most = Limits::no_limits();
    (most.max_image_width, most.max_image_height) =
        (Some(limits::TEXTURE_SIDE), Some(limits::TEXTURE_SIDE));
    most
}

pub(super) fn is_too_large(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(ImageError::Limits(limit)) if limit.kind() == LimitErrorKind::DimensionError)
}

/// From 0 to 1.
pub fn texel(image: &DynamicImage, x: u32, y: u32) -> DVec4 {
    DVec4::from(image.get_pixel(x, y).0.map(f64::from)) / 255.0
}

/// A grid of texels from all over an image.
pub fn spread_of(image: &DynamicImage) -> Vec<DVec4> {
    let along = |side: u32| (0..side.min(61)).map(move |step| step * side / side.min(61));
    let row = |y| along(image.width()).map(move |x| texel(image, x, y));
    along(image.height()).flat_map(row).collect()
}

/// Whether two channels could be the x and y of normals: within the unit disc, and about its centre.
pub fn holds_slopes(texels: &[DVec4], [x, y]: [usize; 2]) -> bool {
    let slopes = || texels.iter().map(|it| 2.0 * dvec2(it[x], it[y]) - 1.0);
    let count = texels.len() as f64;
    (slopes().sum::<glam::DVec2>() / count).length() < 0.2
        && slopes().filter(|it| it.length() > 1.05).count() as f64 <= 0.03 * count
}
