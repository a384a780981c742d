//! Uncompressed DDS files. `ddsfile` reads the container.

use anyhow::{Result, anyhow, bail};
use ddsfile::{D3DFormat, Dds};
use foldhash::HashSet;
use half::f16;

use super::texels::Packing;
use crate::tools::diagnose::model::Texture;
use crate::{catalogue::Kind, io::limits};

pub fn parse(bytes: &[u8]) -> Result<Texture> {
    let dds = Dds::read(bytes).map_err(|error| anyhow!("it is not a valid DDS file: {error}"))?;
    let (width, height) = (dds.get_width() as usize, dds.get_height() as usize);
    limits::check_frame(width, height)?;
    let mut packing = match (&dds.header10, dds.get_d3d_format()) {
        (Some(header), _) => Packing::named(&format!("{:?}", header.dxgi_format)),
        (_, Some(D3DFormat::A16B16G16R16)) => Packing::named("R16G16B16A16_UNORM"),
        (_, Some(D3DFormat::Q16W16V16U16)) => Packing::named("R16G16B16A16_SNORM"),
        (_, Some(D3DFormat::R16F)) => Packing::named("R16_FLOAT"),
        (_, Some(D3DFormat::G16R16F)) => Packing::named("R16G16_FLOAT"),
        (_, Some(D3DFormat::A16B16G16R16F)) => Packing::named("R16G16B16A16_FLOAT"),
        (_, Some(D3DFormat::R32F)) => Packing::named("R32_FLOAT"),
        (_, Some(D3DFormat::G32R32F)) => Packing::named("R32G32_FLOAT"),
        (_, Some(D3DFormat::A32B32G32R32F)) => Packing::named("R32G32B32A32_FLOAT"),
        _ if dds.header.spf.fourcc.is_some() => {
            bail!("it is compressed, or of a format that cannot be read")
        }
        _ => of_masks(bytes),
    }?;
    if packing.kind == Kind::Float && packing.bits()[0] == 16 {
        packing.kind = kind_of_halves(&dds.data, packing.bits().len());
    }
    let row_bytes = width * packing.pixel_bytes;
    let pitch = dds.header.pitch.map(|pitch| pitch as usize);
    let pitch = pitch.filter(|&pitch| pitch > row_bytes && pitch * height <= dds.data.len());
    packing.unpack([width, height], pitch.unwrap_or(row_bytes), &dds.data)
}

/// The oldest header has masks. RenderDoc's flags beside them are not to be trusted.
fn of_masks(file: &[u8]) -> Result<Packing> {
    const SIGNED_MASKS: u32 = 0x8_0000;
    let word = |at: usize| bytemuck::pod_read_unaligned::<u32>(&file[at..at + 4]);
    let masks = "RGBA".chars().zip([92, 96, 100, 104].map(word)).filter(|(_, mask)| *mask != 0);
    let fields: Vec<_> =
        masks.map(|(letter, mask)| (letter, mask.trailing_zeros(), mask.count_ones())).collect();
    let is_signed = word(80) & SIGNED_MASKS != 0 && fields.iter().all(|(.., bits)| *bits < 32);
    Packing::new(fields, if is_signed { Kind::Snorm } else { Kind::Unorm }, word(88))
}

/// RenderDoc labels a typeless target of 16 bits as float, whatever its view. Integer codes give
/// themselves away: read as floats they hold NaNs of many patterns, and a device writes only a few.
fn kind_of_halves(data: &[u8], channels: usize) -> Kind {
    const MOST_NAN_PATTERNS: usize = 8;
    let words: Vec<u16> = bytemuck::pod_collect_to_vec(data);
    // Another channel may hold anything, such as an id's bits.
    let leading = words.chunks(channels).flat_map(|pixel| pixel.iter().take(2));
    let nans: HashSet<_> = leading.filter(|&&it| f16::from_bits(it).is_nan()).collect();
    if nans.len() <= MOST_NAN_PATTERNS {
        return Kind::Float;
    }
    // Read with the wrong sign, neighbours jump by almost the whole range. Zero is the background.
    let jumps = |sign: u16| {
        let pairs = words.iter().zip(&words[channels..]).filter(|(a, b)| **a != 0 && **b != 0);
        pairs.filter(|(a, b)| (*a ^ sign).abs_diff(*b ^ sign) > 0xC000).count()
    };
    let kind = if jumps(0x8000) < jumps(0) { Kind::Snorm } else { Kind::Unorm };
    log::info!("the DDS is labelled float, and holds {kind:?} codes, as a typeless target does");
    kind
}
