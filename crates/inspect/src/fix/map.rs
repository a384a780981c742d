//! Changes an image's texels, and keeps its bit depth.

use std::{io::Cursor, path::Path, sync::Arc};

use anyhow::{Context, Result, bail, ensure};
use glam::DVec4;
use image::{ColorType, DynamicImage, ImageFormat};
use rayon::prelude::*;

use super::{Editor, Recode, Repair};
use crate::{
    io::{files, outputs::FileType},
    scene::{Omitted, Scene, Texture},
};

pub fn texture_of(scene: &Scene, material: usize) -> Result<&Arc<Texture>> {
    let map = scene.materials[material].normal_map.as_ref();
    Ok(&map
        .context("it is a height map, so there is no normal map to write; bake one from it")?
        .texture)
}

/// The maps that have a repair, taken out of the scene and changed in place.
pub fn recoded(scene: Scene, repairs: &[&Repair]) -> Result<Vec<Texture>> {
    let mut textures = Vec::new();
    for repair in repairs {
        if let Repair::Map(material, recode) = **repair {
            textures.push((texture_of(&scene, material)?.clone(), recode));
        }
    }
    drop(scene);
    let changed = |(texture, recode)| {
        let texture: Texture = Arc::into_inner(texture).context("a map has two repairs")?;
        Ok(Texture { pixels: recoded_image(texture.pixels, recode), ..texture })
    };
    textures.into_iter().map(changed).collect()
}

pub fn recoded_image(image: DynamicImage, recode: Recode) -> DynamicImage {
    fn each<T: Copy + Send + Into<f64>>(
        values: &mut [T],
        channels: u8,
        one: f64,
        recode: Recode,
        stored: fn(f64) -> T,
    ) {
        values.par_chunks_exact_mut(channels.into()).for_each(|texel| {
            let old = DVec4::from(
                [0, 1, 2, 3].map(|at| texel.get(at).map_or(1.0, |&value| value.into() / one)),
            );
            texel
                .iter_mut()
                .zip(recode.apply(old).to_array())
                .for_each(|(value, new)| *value = stored(new * one));
        });
    }
    let mut image = match image {
        DynamicImage::ImageLuma8(_) | DynamicImage::ImageLumaA8(_) => image.into_rgba8().into(),
        DynamicImage::ImageLuma16(_) | DynamicImage::ImageLumaA16(_) => image.into_rgba16().into(),
        colored => colored,
    };
    let channels = image.color().channel_count();
    match &mut image {
        DynamicImage::ImageRgb8(it) => {
            each(it, channels, 255.0, recode, |value| value.round() as u8)
        }
        DynamicImage::ImageRgba8(it) => {
            each(it, channels, 255.0, recode, |value| value.round() as u8)
        }
        DynamicImage::ImageRgb16(it) => {
            each(it, channels, 65535.0, recode, |value| value.round() as u16)
        }
        DynamicImage::ImageRgba16(it) => {
            each(it, channels, 65535.0, recode, |value| value.round() as u16)
        }
        DynamicImage::ImageRgb32F(it) => each(it, channels, 1.0, recode, |value| value as f32),
        DynamicImage::ImageRgba32F(it) => each(it, channels, 1.0, recode, |value| value as f32),
        _ => unreachable!("grey has become colour"),
    }
    image
}

fn bytes_per_channel(color: ColorType) -> u8 {
    color.bytes_per_pixel() / color.channel_count()
}

/// Refuses a format that would lose something.
pub fn encoded(image: &DynamicImage, format: ImageFormat) -> Result<Vec<u8>> {
    let depths: &[u8] = match format {
        ImageFormat::Tga | ImageFormat::Bmp | ImageFormat::WebP => &[1],
        ImageFormat::Png => &[1, 2],
        ImageFormat::Tiff => &[1, 2, 4],
        ImageFormat::OpenExr => &[4],
        _ => &[],
    };
    let depth = bytes_per_channel(image.color());
    ensure!(
        depths.contains(&depth),
        "its texels of {} bits cannot be written as {format:?} without loss",
        8 * depth
    );
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format)?;
    Ok(bytes.into_inner())
}

/// The signature and the IHDR chunk.
const PNG_HEADER: usize = 33;

fn is_png(file: &[u8]) -> bool {
    file.starts_with(b"\x89PNG") && file.len() > PNG_HEADER
}

/// A PNG's texts and resolution. Its colour space is left behind, since normals have none.
pub fn png_notes(file: &[u8]) -> Vec<u8> {
    const KEPT: [&[u8]; 5] = [b"tEXt", b"zTXt", b"iTXt", b"pHYs", b"eXIf"];
    let mut rest = if is_png(file) { &file[PNG_HEADER..] } else { &[] };
    let chunks = std::iter::from_fn(|| {
        let length = u32::from_be_bytes(*rest.first_chunk()?) as usize;
        rest.split_off(..length + 12)
    });
    chunks.filter(|chunk| KEPT.contains(&&chunk[4..8])).flatten().copied().collect()
}

pub fn add_png_notes(file: &mut Vec<u8>, notes: &[u8]) {
    if is_png(file) {
        file.splice(PNG_HEADER..PNG_HEADER, notes.iter().copied());
    }
}

pub fn file_type(input: &Path, out: &Path) -> Result<FileType> {
    let (name, magic): (_, &[u8]) = match files::extension(out).as_str() {
        "png" => ("a PNG", b"\x89PNG"),
        // It has no signature, but none of ours has an ID.
        "tga" => ("a TGA", b"\0"),
        "bmp" => ("a BMP", b"BM"),
        "tif" | "tiff" => ("a TIFF", b"II"),
        "webp" => ("a WebP", b"RIFF"),
        "exr" => ("an EXR", b"v/1"),
        // These can only be copied.
        same @ ("jpg" | "jpeg") if same == files::extension(input) => ("a JPEG", b"\xFF\xD8"),
        "dds" if files::extension(input) == "dds" => ("a DDS", b"DDS "),
        "ktx2" if files::extension(input) == "ktx2" => ("a KTX2", b"\xABKTX"),
        _ => bail!("{}: {LOSSLESS}", out.display()),
    };
    Ok(FileType { name, magic })
}

const LOSSLESS: &str =
    "a map is written without loss, so name it .png, .tga, .bmp, .tif, .webp or .exr";

/// Writes a lone map in the format that this path names.
pub struct LoneMap<'a>(pub &'a Path);

impl Editor for LoneMap<'_> {
    fn permits(&self, _: &Scene, _: &Repair) -> Result<()> {
        Ok(())
    }

    fn edited(self: Box<Self>, scene: Scene, repairs: &[&Repair]) -> Result<Vec<u8>> {
        match texture_of(&scene, 0)?.omitted {
            Some(Omitted::Channels) => bail!(
                "it has channels besides those of its normals, which would be lost, so nothing was written. Save the normals as an image of their own, and fix that"
            ),
            Some(Omitted::Layers) => bail!(
                "it has further layers, faces, frames or pages, which would be lost, so nothing was written. Save each as an image of its own, and fix those"
            ),
            None => {}
        }
        let format = ImageFormat::from_path(self.0)
            .ok()
            .filter(|it| !matches!(it, ImageFormat::Jpeg | ImageFormat::Dds));
        let written = format.context(LOSSLESS).and_then(|format| match repairs {
            [] => encoded(&texture_of(&scene, 0)?.pixels, format),
            _ => encoded(&recoded(scene, repairs)?[0].pixels, format),
        });
        written.with_context(|| format!("cannot write {}", self.0.display()))
    }
}
