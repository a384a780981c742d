//! KTX2, with the orientation and the swizzle that it declares.

use std::io::Read;

use anyhow::{Context, Result, anyhow, bail, ensure};
use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::{DynamicImage, Limits, metadata::Orientation};
use ktx2::SupercompressionScheme;

use super::{Level, TexelFormat, UNSWIZZLED, image_of};

pub const MAGIC: &[u8] = b"\xABKTX 2";

/// Also says whether the file has further layers.
pub fn read(bytes: &[u8], limits: &Limits) -> Result<(DynamicImage, bool)> {
    let file = ktx2::Reader::new(bytes)
        .map_err(|error| anyhow!("it is not a whole KTX2 file ({error})"))?;
    let header = file.header();
    let (width, height) = (header.pixel_width, header.pixel_height.max(1));
    limits.check_dimensions(width, height)?;
    let size = [width, height].map(|side| side as usize);
    let layers = [header.layer_count, header.face_count, header.pixel_depth];
    let layers =
        layers.iter().fold(1, |all: u64, count| all.saturating_mul((*count).max(1).into()));
    let value = |key| file.key_value_data().find(|(name, _)| *name == key).map(|(_, text)| text);
    let swizzle = value("KTXswizzle").and_then(<[u8]>::first_chunk).map_or(UNSWIZZLED, |it| *it);

    // A decompressor takes memory for whatever size a level claims.
    let max_layer_bytes = 16 * u64::from(width + 4) * u64::from(height + 4);
    let max_level_bytes =
        max_layer_bytes.saturating_mul(layers).min(2 * crate::io::limits::FILE_BYTES);
    ensure!(
        file.levels().all(|level| level.uncompressed_byte_length <= max_level_bytes),
        "a level is larger than its image"
    );
    let mut pixels = match header.format {
        None => image_of(size, transcoded(bytes)?, 4, swizzle)?,
        Some(format) => {
            let name = format!("{format:?}");
            // Their names list the channels from the highest bit down.
            ensure!(!name.contains("PACK"), "its format, {name}, cannot be read");
            let format = TexelFormat::named(&name)?;
            let stored = file.levels().next().context("it has no texels")?.data;
            let first_layer: Box<dyn Read> = match header.supercompression_scheme {
                None => Box::new(stored),
                Some(SupercompressionScheme::Zstandard) => {
                    Box::new(ruzstd::StreamingDecoder::new(stored)?)
                }
                Some(other) => {
                    bail!("its supercompression is {other:?}, and only Zstandard is read")
                }
            };
            let mut bytes = Vec::new();
            first_layer.take(max_layer_bytes).read_to_end(&mut bytes)?;
            Level { size, format, pitch: None, bytes, has_other_layers: layers > 1 }
                .swizzled_pixels(swizzle)?
        }
    };
    pixels.apply_orientation(match value("KTXorientation") {
        Some([b'l', b'u', ..]) => Orientation::Rotate180,
        Some([b'l', ..]) => Orientation::FlipHorizontal,
        Some([_, b'u', ..]) => Orientation::FlipVertical,
        _ => Orientation::NoTransforms,
    });
    Ok((pixels, layers > 1))
}

fn transcoded(bytes: &[u8]) -> Result<Vec<u8>> {
    let unreadable = |error| anyhow!("it is not a whole Basis Universal image ({error:?})");
    let file = Transcoder::new(bytes).map_err(unreadable)?;
    file.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(unreadable)
}
