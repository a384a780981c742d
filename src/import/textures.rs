//! Decodes a model's textures, once each.

use std::{io::Cursor, path::Path, sync::Arc};

use anyhow::{Context, Result, anyhow, bail};
use basisu::{DecodeFlags, TargetFormat, Transcoder};
use foldhash::HashMap;
use glam::Vec3;
use image::{
    DynamicImage, GenericImageView, ImageError, ImageFormat, ImageReader, Limits, RgbaImage,
    error::LimitErrorKind,
};

use super::Import;
use crate::{
    io::{limits, panics},
    scene::{Repair, Texture},
};

/// By name. `None` for one that could not be used, and has been warned of.
pub type Textures = HashMap<String, Option<Arc<Texture>>>;

impl Import<'_> {
    /// The texture that the file `referrer` names at `place`. Only one past the limit is an error.
    pub fn texture_file(
        &mut self,
        referrer: &Path,
        written: &str,
        place: &str,
    ) -> Result<Option<Arc<Texture>>> {
        match self.store.find_texture(referrer, written) {
            Some(path) => self.texture(&path.to_string_lossy(), |import| import.store.read(&path)),
            None => {
                self.warnings.push(format!(
                    "{place}: the texture '{written}' is missing; put it beside the model"
                ));
                Ok(None)
            }
        }
    }

    pub fn texture(
        &mut self,
        name: &str,
        bytes: impl FnOnce(&Self) -> Result<Vec<u8>>,
    ) -> Result<Option<Arc<Texture>>> {
        if let Some(known) = self.textures.get(name) {
            return Ok(known.clone());
        }
        let texture = match bytes(self).and_then(|bytes| panics::as_errors(|| decode(name, &bytes)))
        {
            Ok(pixels) => Some(Arc::new(Texture { name: name.into(), pixels })),
            Err(error) if is_too_large(&error) => {
                bail!(
                    "{name}: the texture is wider or taller than the limit of {}",
                    limits::TEXTURE_SIDE
                )
            }
            Err(error) => {
                self.warnings.push(format!(
                    "{name}: the texture was left out: {}. It must be a whole PNG, JPEG, TGA, WebP or KTX2", error.root_cause()
                ));
                None
            }
        };
        self.textures.insert(name.into(), texture.clone());
        Ok(texture)
    }

    /// Turns a height map away.
    pub fn accepts_as_normal_map(&mut self, texture: &Texture) -> bool {
        // JPEG tints grey by a few levels.
        let is_grey =
            spread_of(&texture.pixels).all(|it| it.max_element() - it.min_element() < 0.04);
        if is_grey && self.said_once.insert(texture.name.clone()) {
            self.repaired(Repair {
                kind: "not-a-normal-map",
                place: texture.name.clone(),
                message: "it is grey, so it is a height map and not a normal map, and was left out: \
                          read as normals it would tilt the whole surface. Bake a normal map from it".into(),
                part: None,
            });
        }
        !is_grey
    }
}

fn decode(name: &str, bytes: &[u8]) -> Result<DynamicImage> {
    if bytes.starts_with(b"\xABKTX 20") {
        return transcode(bytes);
    }
    anyhow::ensure!(!is_jpeg_cut_short(bytes), "the JPEG is cut short");
    // TGA has no signature of its own.
    let by_name = ImageFormat::from_path(name).unwrap_or(ImageFormat::Png);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), by_name).with_guessed_format()?;
    reader.limits(size_limits());
    let pixels = reader.decode()?;
    anyhow::ensure!(pixels.width() > 0 && pixels.height() > 0, "it has no texels");
    Ok(pixels)
}

/// The decoder would fill in the rest with grey. A thumbnail among the headers has its own end mark.
fn is_jpeg_cut_short(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xDA;
    let Some(mut rest) = bytes.strip_prefix(b"\xFF\xD8") else { return false };
    while let [0xFF, marker @ 0xC0..=0xFE, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    !rest.windows(2).any(|pair| pair == b"\xFF\xD9")
}

/// KTX2 with Basis Universal.
fn transcode(bytes: &[u8]) -> Result<DynamicImage> {
    let unreadable = |error| anyhow!("it is not a whole Basis Universal image ({error:?})");
    // The transcoder takes memory for whatever size a level claims.
    let reader = ktx2::Reader::new(bytes)
        .map_err(|error| anyhow!("it is not a whole KTX2 file ({error})"))?;
    let ktx2::Header { pixel_width, pixel_height, .. } = reader.header();
    size_limits().check_dimensions(pixel_width, pixel_height)?;
    let most = 16 * u64::from(pixel_width + 4) * u64::from(pixel_height + 4);
    anyhow::ensure!(
        reader.levels().all(|it| it.uncompressed_byte_length <= most),
        "a level is larger than its image"
    );
    let file = Transcoder::new(bytes).map_err(unreadable)?;
    let (width, height) = file.base_dimensions();
    let texels = file.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(unreadable)?;
    let pixels = RgbaImage::from_raw(width, height, texels).filter(|it| !it.is_empty());
    Ok(pixels.context("it has no texels")?.into())
}

fn size_limits() -> Limits {
    let mut most = Limits::no_limits();
    (most.max_image_width, most.max_image_height) =
        (Some(limits::TEXTURE_SIDE), Some(limits::TEXTURE_SIDE));
    most
}

fn is_too_large(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(ImageError::Limits(limit)) if limit.kind() == LimitErrorKind::DimensionError)
}

/// A grid of texels from all over an image.
fn spread_of(image: &DynamicImage) -> impl Iterator<Item = Vec3> {
    const SIDE: u32 = 61;
    let texel = |k: u32| {
        image.get_pixel(k % SIDE * image.width() / SIDE, k / SIDE * image.height() / SIDE).0
    };
    (0..SIDE * SIDE).map(move |k| Vec3::from_slice(&texel(k).map(f32::from)) / 255.0)
}
