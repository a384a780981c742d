//! A render target's memory, from a capture or from an uncompressed DDS file.

use anyhow::{Result, bail};
use foldhash::HashSet;
use half::f16;

use crate::{
    catalogue::Kind,
    diagnose::model::Texture,
    import::containers::{Packing, TexelFormat, dds},
    io::limits,
};

/// `pitch` is the bytes from one row to the next.
pub fn unpack(packing: &Packing, size: [usize; 2], pitch: usize, bytes: &[u8]) -> Result<Texture> {
    let (format, mut values) = (packing.format(), Vec::new());
    packing.for_each_pixel(size, pitch, bytes, |fields| {
        values.extend(fields.iter().enumerate().map(|(channel, &field)| {
            match format.bits[channel] {
                32 => f32::from_bits(field as u32),
                _ => format.code_of_bits(channel, field) as f32,
            }
        }))
    })?;
    Ok(Texture { is_srgb: packing.is_srgb, ..Texture::of_format(size, format, values)? })
}

pub fn from_dds(bytes: &[u8]) -> Result<Texture> {
    let level = dds::read(bytes)?;
    limits::check_frame(level.size[0], level.size[1])?;
    let TexelFormat::Plain(packing) = &level.format else {
        bail!("it is compressed, and only plain, uncompressed channels can be read")
    };
    let mut packing = packing.clone();
    if packing.kind == Kind::Float && packing.bits()[0] == 16 {
        packing.kind = kind_of_halves(&level.bytes, packing.bits().len());
    }
    unpack(&packing, level.size, level.row_pitch(&packing), &level.bytes)
}

/// RenderDoc labels a typeless target of 16 bits as float, whatever its view. Integer codes give
/// themselves away: read as floats they hold NaNs of many patterns, and a device writes only a few.
fn kind_of_halves(data: &[u8], channels: usize) -> Kind {
    const MAX_NAN_PATTERNS: usize = 8;
    let words: Vec<u16> = bytemuck::pod_collect_to_vec(data);
    // Another channel may hold anything, such as an id's bits.
    let leading = words.chunks(channels).flat_map(|pixel| pixel.iter().take(2));
    let nans: HashSet<_> = leading.filter(|&&it| f16::from_bits(it).is_nan()).collect();
    if nans.len() <= MAX_NAN_PATTERNS {
        return Kind::Float;
    }
    // The search tries unsigned words as SNORM codes too.
    log::info!("the DDS is labelled float, and holds integer codes, as a typeless target does");
    Kind::Unorm
}
