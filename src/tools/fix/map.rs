//! Changes an image's texels, and keeps its bit depth.

use std::{io::Cursor, path::Path};

use anyhow::{Context, Result, bail, ensure};
use glam::Vec4;
use image::{ColorType, DynamicImage, ImageFormat};

use super::{Cure, Editor, Recode};
use crate::{
    io::{files, outputs::FileType},
    scene::Scene,
};

pub fn recoded(image: &DynamicImage, recode: Recode) -> DynamicImage {
    let mut texels = image.to_rgba32f();
    texels
        .pixels_mut()
        .for_each(|it| it.0 = recode.apply(Vec4::from(it.0).as_dvec4()).as_vec4().into());
    let texels = DynamicImage::from(texels);
    match (bytes_per_channel(image.color()), image.color().has_alpha()) {
        (1, false) => texels.into_rgb8().into(),
        (1, true) => texels.into_rgba8().into(),
        (2, false) => texels.into_rgb16().into(),
        (2, true) => texels.into_rgba16().into(),
        (_, false) => texels.into_rgb32f().into(),
        (_, true) => texels,
    }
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

/// If both are PNGs, gives the new one the old one's texts and resolution. Its colour space is left
/// behind, since normals have none.
pub fn with_notes_of(old: &[u8], new: &[u8]) -> Vec<u8> {
    const KEPT: [&[u8]; 5] = [b"tEXt", b"zTXt", b"iTXt", b"pHYs", b"eXIf"];
    /// The signature and the IHDR chunk.
    const HEADER: usize = 33;
    let is_png = |file: &[u8]| file.starts_with(b"\x89PNG") && file.len() > HEADER;
    if !is_png(old) || !is_png(new) {
        return new.into();
    }
    let mut rest = &old[HEADER..];
    let chunks = std::iter::from_fn(|| {
        let length = u32::from_be_bytes(*rest.first_chunk()?) as usize;
        rest.split_off(..length + 12)
    });
    let kept = chunks.filter(|it| KEPT.contains(&&it[4..8]));
    [&new[..HEADER]].into_iter().chain(kept).chain([&new[HEADER..]]).flatten().copied().collect()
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

pub struct LoneMap<'a> {
    /// `None` for an image that is no normal map.
    image: Option<DynamicImage>,
    out: &'a Path,
}

impl<'a> LoneMap<'a> {
    pub fn of(scene: &Scene, out: &'a Path) -> Self {
        Self {
            image: scene.materials[0].normal_map.as_ref().map(|it| it.texture.pixels.clone()),
            out,
        }
    }
}

impl Editor for LoneMap<'_> {
    fn permits(&self, _: &Cure) -> Result<()> {
        Ok(())
    }

    fn apply(&mut self, cure: &Cure) -> Result<()> {
        if let Cure::Map(texture, recode) = cure {
            self.image = Some(recoded(&texture.pixels, *recode));
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Vec<u8>> {
        let image = self
            .image
            .context("it is a height map, so there is no normal map to write; bake one from it")?;
        let format = ImageFormat::from_path(self.out)
            .ok()
            .filter(|it| !matches!(it, ImageFormat::Jpeg | ImageFormat::Dds));
        format
            .context(LOSSLESS)
            .and_then(|it| encoded(&image, it))
            .with_context(|| format!("cannot write {}", self.out.display()))
    }
}
