//! Textures on the device, with their mipmaps, and the ways in which a normal map can be stored.

use std::{borrow::Cow, rc::Rc};

use anyhow::{Result, ensure};
use ash::vk;
use glam::{DVec2, DVec3, Vec3Swizzles};
use image::DynamicImage;

use crate::{
    catalogue::{hemi_oct, srgb},
    gpu::{Gpu, Image},
    registry::choices,
    scene::Texture,
};

choices! {
    /// `shaders/surface.glsl` reads each.
    MapStorage, "map storage" {
        Rgba8 = "rgba8": "x, y and z in 8 bits each: 4 bytes a texel.",
        Bc5 = "bc5": "x and y, block-compressed to 1 byte a texel, with z rebuilt.",
        Bc5HemiOct = "bc5-hemi-oct": "Hemi-octahedral codes, block-compressed to 1 byte a texel.",
    }
}

/// The form that a texture takes on the device.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Form {
    Color,
    /// Linear channels.
    Data,
    Normals(MapStorage),
    /// A 16-bit map as its file has it, for the reference.
    WideNormals,
}

impl Form {
    /// The form that loses nothing of a normal map.
    pub fn lossless(texture: &Texture) -> Self {
        let color = texture.pixels.color();
        if color.bytes_per_pixel() > color.channel_count() {
            Self::WideNormals
        } else {
            Self::Normals(MapStorage::Rgba8)
        }
    }

    fn format(self) -> vk::Format {
        match self {
            Self::Color => vk::Format::R8G8B8A8_SRGB,
            Self::Data | Self::Normals(MapStorage::Rgba8) => vk::Format::R8G8B8A8_UNORM,
            Self::Normals(MapStorage::Bc5 | MapStorage::Bc5HemiOct) => vk::Format::BC5_UNORM_BLOCK,
            Self::WideNormals => vk::Format::R16G16B16A16_UNORM,
        }
    }

    fn bytes(self, level: &DynamicImage) -> Vec<u8> {
        match self {
            Self::Color | Self::Data | Self::Normals(MapStorage::Rgba8) => {
                level.to_rgba8().into_raw()
            }
            Self::Normals(MapStorage::Bc5) => bc5(level, |n| n.xy()),
            Self::Normals(MapStorage::Bc5HemiOct) => {
                bc5(level, |n| hemi_oct::encode(n.into()).into())
            }
            Self::WideNormals => bytemuck::pod_collect_to_vec(&level.to_rgba16()),
        }
    }
}

/// Each mip level's area and bytes.
type Levels = Vec<(vk::Rect2D, Vec<u8>)>;

pub fn levels(texture: &Texture, form: Form) -> Levels {
    let smaller = |level: &Cow<DynamicImage>| {
        let (width, height) = ((level.width() / 2).max(1), (level.height() / 2).max(1));
        (level.width().max(level.height()) > 1).then(|| {
            Cow::Owned(match form {
                Form::Color => averaged_as_light(level, width, height),
                Form::Data | Form::Normals(_) | Form::WideNormals => {
                    level.thumbnail_exact(width, height)
                }
            })
        })
    };
    let area =
        |level: &DynamicImage| vk::Extent2D { width: level.width(), height: level.height() }.into();
    std::iter::successors(Some(Cow::Borrowed(&texture.pixels)), smaller)
        .map(|level| (area(&level), form.bytes(&level)))
        .collect()
}

pub fn upload(gpu: &Rc<Gpu>, name: &str, form: Form, levels: Levels) -> Result<Image> {
    let format = form.format();
    ensure!(gpu.can_filter(format), "{} cannot sample {format:?} textures", gpu.adapter.name);
    let image = Image::texture(gpu, name, format, levels[0].0.extent, levels.len() as u32)?;
    image.upload(gpu, levels)?;
    Ok(image)
}

/// The mean of sRGB codes is darker than the mean of their light.
fn averaged_as_light(level: &DynamicImage, width: u32, height: u32) -> DynamicImage {
    let light: Vec<_> =
        (0..=u8::MAX).map(|code| srgb::to_linear(f64::from(code) / 255.0) as f32).collect();
    let halfway: Vec<_> = light.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect();
    let level = level.as_rgba8().map_or_else(|| Cow::Owned(level.to_rgba8()), Cow::Borrowed);
    let texel = |x: u32, y: u32| {
        let covered = |at: u32, from: u32, to: u32| at * from / to..(at + 1) * from / to;
        let texels = covered(y, level.height(), height)
            .flat_map(|y| covered(x, level.width(), width).map(move |x| (x, y)));
        let (mut sum, mut alpha, mut count) = (glam::Vec3::ZERO, 0, 0);
        for [r, g, b, a] in texels.map(|at| level[at].0) {
            sum += glam::Vec3::from([r, g, b].map(|code| light[usize::from(code)]));
            (alpha, count) = (alpha + u32::from(a), count + 1);
        }
        let [r, g, b] = (sum / count as f32)
            .to_array()
            .map(|mean| halfway.partition_point(|&edge| edge < mean) as u8);
        image::Rgba([r, g, b, ((alpha + count / 2) / count) as u8])
    };
    image::RgbaImage::from_fn(width, height, texel).into()
}

/// Compresses two signed values for each texel. Averaging has shortened a mip level's normals,
/// and two channels cannot say so, so they are normalised first.
fn bc5(level: &DynamicImage, encode: fn(DVec3) -> DVec2) -> Vec<u8> {
    let codes = |texel: &image::Rgb<u16>| {
        let n = DVec3::from(texel.0.map(f64::from)) / f64::from(u16::MAX) * 2.0 - 1.0;
        let [red, green] = (127.5 * encode(n.normalize_or(DVec3::Z)) + 127.5).round().to_array();
        [red as u8, green as u8, 0, u8::MAX]
    };
    let texels: Vec<_> = level.to_rgb16().pixels().map(codes).collect();
    let (format, width, height) =
        (texpresso::Format::Bc5, level.width() as usize, level.height() as usize);
    let mut blocks = vec![0; format.compressed_size(width, height)];
    format.compress(texels.as_flattened(), width, height, Default::default(), &mut blocks);
    blocks
}
