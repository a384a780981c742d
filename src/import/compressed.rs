//! DDS and KTX2: the first level of the first layer, with its codes as they are stored.

use std::{borrow::Cow, io::Read};

use anyhow::{Context, Result, anyhow, bail, ensure};
use basisu::{DecodeFlags, TargetFormat, Transcoder};
use ddsfile::{D3DFormat, Dds, DxgiFormat};
use image::{DynamicImage, Limits, Pixel, Primitive, Rgba, Rgba32FImage, RgbaImage};
use image_dds::{ImageFormat as Stored, Surface};
use ktx2::SupercompressionScheme;

pub fn dds(bytes: &[u8], limits: &Limits) -> Result<DynamicImage> {
    use DxgiFormat::*;
    let file = Dds::read(bytes).map_err(|error| anyhow!("it is not a valid DDS file ({error})"))?;
    limits.check_dimensions(file.get_width(), file.get_height())?;
    let code = file.header.spf.fourcc.as_ref().map(|it| it.0.to_le_bytes());
    let format = match (code.as_ref(), file.get_dxgi_format(), file.get_d3d_format()) {
        (Some(b"ATI2" | b"BC5U"), ..) | (_, Some(BC5_Typeless | BC5_UNorm), _) => {
            Stored::BC5RgUnorm
        }
        (Some(b"BC5S"), ..) | (_, Some(BC5_SNorm), _) => Stored::BC5RgSnorm,
        (Some(b"ATI1" | b"BC4U"), ..) | (_, Some(BC4_Typeless | BC4_UNorm), _) => Stored::BC4RUnorm,
        (_, Some(BC1_Typeless | BC1_UNorm | BC1_UNorm_sRGB), _) => Stored::BC1RgbaUnorm,
        (_, Some(BC2_Typeless | BC2_UNorm | BC2_UNorm_sRGB), _) => Stored::BC2RgbaUnorm,
        (_, Some(BC3_Typeless | BC3_UNorm | BC3_UNorm_sRGB), _) => Stored::BC3RgbaUnorm,
        (_, Some(BC7_Typeless | BC7_UNorm | BC7_UNorm_sRGB), _) => Stored::BC7RgbaUnorm,
        (_, Some(R8_UNorm), _) | (.., Some(D3DFormat::L8)) => Stored::R8Unorm,
        (_, Some(R8G8_UNorm), _) => Stored::Rg8Unorm,
        (_, Some(R8G8_SNorm), _) => Stored::Rg8Snorm,
        (_, Some(R16G16_UNorm), _) | (.., Some(D3DFormat::G16R16)) => Stored::Rg16Unorm,
        (_, Some(R16G16_SNorm), _) => Stored::Rg16Snorm,
        (_, Some(R16G16B16A16_UNorm), _) | (.., Some(D3DFormat::A16B16G16R16)) => {
            Stored::Rgba16Unorm
        }
        (_, Some(R8G8B8A8_UNorm | R8G8B8A8_UNorm_sRGB), _) | (.., Some(D3DFormat::A8B8G8R8)) => {
            Stored::Rgba8Unorm
        }
        (_, Some(B8G8R8A8_UNorm | B8G8R8A8_UNorm_sRGB), _) | (.., Some(D3DFormat::A8R8G8B8)) => {
            Stored::Bgra8Unorm
        }
        (.., Some(D3DFormat::R8G8B8)) => Stored::Bgr8Unorm,
        (_, Some(B8G8R8X8_UNorm | B8G8R8X8_UNorm_sRGB), _) | (.., Some(D3DFormat::X8R8G8B8)) => {
            let pixels =
                decoded(Stored::Bgra8Unorm, file.get_width(), file.get_height(), &file.data)?;
            return Ok(pixels.into_rgb8().into());
        }
        _ => bail!("its format is not BC1 to BC5, BC7, or plain with 8 or 16 bits"),
    };
    decoded(format, file.get_width(), file.get_height(), &file.data)
}

pub fn ktx2(bytes: &[u8], limits: &Limits) -> Result<DynamicImage> {
    use ktx2::Format as Vk;
    let file = ktx2::Reader::new(bytes)
        .map_err(|error| anyhow!("it is not a whole KTX2 file ({error})"))?;
    let header = file.header();
    let (width, height) = (header.pixel_width, header.pixel_height.max(1));
    limits.check_dimensions(width, height)?;
    // A decompressor takes memory for whatever size a level claims.
    let most = 16 * u64::from(width + 4) * u64::from(height + 4);
    ensure!(
        file.levels().all(|it| it.uncompressed_byte_length <= most),
        "a level is larger than its image"
    );
    let Some(format) = header.format else { return basis(bytes) };

    let level = file.levels().next().context("it has no texels")?.data;
    let data = match header.supercompression_scheme {
        None => Cow::Borrowed(level),
        Some(SupercompressionScheme::Zstandard) => {
            let mut data = Vec::new();
            ruzstd::StreamingDecoder::new(level)?.take(most).read_to_end(&mut data)?;
            data.into()
        }
        Some(other) => bail!("its supercompression is {other:?}, and only Zstandard is read"),
    };
    let format = match format {
        Vk::R8G8B8_UNORM | Vk::R8G8B8_SRGB => {
            let pixels = image::RgbImage::from_raw(width, height, data.into());
            return Ok(pixels.context("it is cut short")?.into());
        }
        Vk::R8_UNORM => Stored::R8Unorm,
        Vk::R8G8_UNORM => Stored::Rg8Unorm,
        Vk::R8G8_SNORM => Stored::Rg8Snorm,
        Vk::R16G16_UNORM => Stored::Rg16Unorm,
        Vk::R16G16_SNORM => Stored::Rg16Snorm,
        Vk::R8G8B8A8_UNORM | Vk::R8G8B8A8_SRGB => Stored::Rgba8Unorm,
        Vk::B8G8R8A8_UNORM | Vk::B8G8R8A8_SRGB => Stored::Bgra8Unorm,
        Vk::R16G16B16A16_UNORM => Stored::Rgba16Unorm,
        Vk::BC1_RGB_UNORM_BLOCK
        | Vk::BC1_RGB_SRGB_BLOCK
        | Vk::BC1_RGBA_UNORM_BLOCK
        | Vk::BC1_RGBA_SRGB_BLOCK => Stored::BC1RgbaUnorm,
        Vk::BC3_UNORM_BLOCK | Vk::BC3_SRGB_BLOCK => Stored::BC3RgbaUnorm,
        Vk::BC4_UNORM_BLOCK => Stored::BC4RUnorm,
        Vk::BC5_UNORM_BLOCK => Stored::BC5RgUnorm,
        Vk::BC5_SNORM_BLOCK => Stored::BC5RgSnorm,
        Vk::BC7_UNORM_BLOCK | Vk::BC7_SRGB_BLOCK => Stored::BC7RgbaUnorm,
        other => bail!("its format, {other:?}, is not read"),
    };
    decoded(format, width, height, &data)
}

fn basis(bytes: &[u8]) -> Result<DynamicImage> {
    let unreadable = |error| anyhow!("it is not a whole Basis Universal image ({error:?})");
    let file = Transcoder::new(bytes).map_err(unreadable)?;
    let (width, height) = file.base_dimensions();
    let texels = file.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(unreadable)?;
    Ok(RgbaImage::from_raw(width, height, texels).context("it has no texels")?.into())
}

/// A format of two channels can only mean x and y, so z is rebuilt, as its engine would.
fn decoded(image_format: Stored, width: u32, height: u32, data: &[u8]) -> Result<DynamicImage> {
    use Stored::*;
    let surface = Surface { width, height, depth: 1, layers: 1, mipmaps: 1, image_format, data };
    let lacks_z = matches!(
        image_format,
        BC5RgUnorm | BC5RgSnorm | Rg8Unorm | Rg8Snorm | Rg16Unorm | Rg16Snorm
    );
    if matches!(image_format, Rg16Unorm | Rg16Snorm | Rgba16Unorm) {
        let mut texels = surface.decode_rgbaf32()?.data;
        if image_format == Rg16Snorm {
            texels.iter_mut().for_each(|it| *it = 0.5 * *it + 0.5);
        }
        let pixels = Rgba32FImage::from_raw(width, height, texels).context("it is cut short")?;
        let mut pixels = DynamicImage::from(pixels).into_rgba16();
        pixels.pixels_mut().filter(|_| lacks_z).for_each(rebuild_z);
        return Ok(pixels.into());
    }
    let mut pixels = RgbaImage::from_raw(width, height, surface.decode_rgba8()?.data)
        .context("it is cut short")?;
    pixels.pixels_mut().filter(|_| lacks_z).for_each(rebuild_z);
    Ok(pixels.into())
}

fn rebuild_z<T: Primitive + Into<f32> + TryFrom<u32>>(texel: &mut Rgba<T>)
where
    Rgba<T>: Pixel,
{
    let full = T::DEFAULT_MAX_VALUE;
    let [x, y] = [texel[0], texel[1]].map(|it| 2.0 * it.into() / full.into() - 1.0);
    let z = (1.0 - x * x - y * y).max(0.0).sqrt();
    texel[2] = T::try_from(((0.5 * z + 0.5) * full.into()).round() as u32).unwrap_or(full);
    texel[3] = full;
}
