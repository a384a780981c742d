//! DDS, for a model's textures and for an engine's render targets. `ddsfile` reads the header.

use anyhow::{Result, anyhow, bail};
use ddsfile::Dds;

use super::{Level, Packing, TexelFormat};
use crate::catalogue::Kind;

pub const MAGIC: &[u8] = b"DDS ";

/// The caller checks the size before it decodes the texels.
pub fn read(bytes: &[u8]) -> Result<Level> {
    let file = Dds::read(bytes).map_err(|error| anyhow!("it is not a valid DDS file ({error})"))?;
    let format = match (&file.header10, &file.header.spf.fourcc) {
        (Some(header), _) => TexelFormat::named(&format!("{:?}", header.dxgi_format))?,
        (None, Some(code)) => TexelFormat::named(name_of_fourcc(code.0)?)?,
        (None, None) => TexelFormat::Plain(packing_of_masks(bytes)?),
    };
    let is_array = file.header10.as_ref().is_some_and(|header| header.array_size > 1);
    Ok(Level {
        size: [file.get_width(), file.get_height()].map(|side| side as usize),
        format,
        pitch: file.header.pitch.map(|pitch| pitch as usize),
        has_other_layers: is_array || file.get_num_array_layers() > 1 || file.get_depth() > 1,
        bytes: file.data,
    })
}

/// A header from before Direct3D 10 holds four letters, or the number of a `D3DFORMAT`.
fn name_of_fourcc(code: u32) -> Result<&'static str> {
    Ok(match (&code.to_le_bytes(), code) {
        (b"DXT1", _) => "BC1",
        (b"DXT2" | b"DXT3", _) => "BC2",
        (b"DXT4" | b"DXT5", _) => "BC3",
        (b"ATI1" | b"BC4U", _) => "BC4",
        (b"BC4S", _) => "BC4_SNORM",
        (b"ATI2" | b"BC5U", _) => "BC5",
        (b"BC5S", _) => "BC5_SNORM",
        (_, 36) => "R16G16B16A16_UNORM",
        (_, 110) => "R16G16B16A16_SNORM",
        (_, 111) => "R16_FLOAT",
        (_, 112) => "R16G16_FLOAT",
        (_, 113) => "R16G16B16A16_FLOAT",
        (_, 114) => "R32_FLOAT",
        (_, 115) => "R32G32_FLOAT",
        (_, 116) => "R32G32B32A32_FLOAT",
        (letters, _) => bail!("its format, '{}', cannot be read", letters.escape_ascii()),
    })
}

/// The oldest header has a bit mask for each channel, and DirectXTex still writes it wherever it can.
/// The masks are read directly, since RenderDoc sets the wrong flags beside them.
fn packing_of_masks(file: &[u8]) -> Result<Packing> {
    const SIGNED_MASKS: u32 = 0x8_0000;
    let word = |at: usize| bytemuck::pod_read_unaligned::<u32>(&file[at..at + 4]);
    let masks = "RGBA".chars().zip([92, 96, 100, 104].map(word)).filter(|(_, mask)| *mask != 0);
    let fields: Vec<_> =
        masks.map(|(letter, mask)| (letter, mask.trailing_zeros(), mask.count_ones())).collect();
    let is_signed = word(80) & SIGNED_MASKS != 0 && fields.iter().all(|(.., bits)| *bits < 32);
    Packing::new(fields, if is_signed { Kind::Snorm } else { Kind::Unorm }, word(88))
}
