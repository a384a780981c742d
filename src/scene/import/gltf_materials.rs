//! glTF's materials.

use anyhow::Result;
use glam::{Affine2, Vec2, Vec4, vec2};
use gltf::{image::Source, texture::WrappingMode};

use super::{
    Import,
    gltf::{is_remote, read_uri, unescaped, view_bytes},
};
use crate::scene::{Map, Material, Wrap};

/// A mesh keeps one set of UVs: the normal map's, since its tangents follow them.
pub fn uv_set(source: &gltf::Material) -> u32 {
    let of_color =
        || source.pbr_metallic_roughness().base_color_texture().map(|info| info.tex_coord());
    source.normal_texture().map(|info| info.tex_coord()).or_else(of_color).unwrap_or(0)
}

pub fn read(import: &mut Import, source: &gltf::Material, buffers: &[Vec<u8>]) -> Result<Material> {
    let Some(index) = source.index() else { return Ok(Material::grey("default")) };
    let name = source.name().map_or_else(|| format!("material {index}"), String::from);
    let surface = source.pbr_metallic_roughness();
    let mut material = Material {
        roughness: surface.roughness_factor().clamp(0.0, 1.0),
        metallic: surface.metallic_factor().clamp(0.0, 1.0),
        two_sided: source.double_sided(),
        ..Material::plain(&name, Vec4::from(surface.base_color_factor()).truncate())
    };
    match surface.base_color_texture() {
        Some(info) if info.tex_coord() != uv_set(source) => import.warnings.push(format!(
            "{}: the colour texture of '{name}' was left out, as it uses other UVs than the normal map",
            import.path.display()
        )),
        Some(info) => {
            material.color_map = map(import, &info.texture(), buffers)?;
            if let Some(moved) = info.texture_transform() {
                let v_down = Affine2::from_scale_angle_translation(moved.scale().into(), -moved.rotation(), moved.offset().into());
                let flip = Affine2::from_scale_angle_translation(vec2(1.0, -1.0), 0.0, Vec2::Y);
                material.uv_transform = flip * v_down * flip;
            }
        }
        None => {}
    }
    if let Some(info) = source.normal_texture() {
        material.normal_scale = info.scale();
        material.normal_map = map(import, &info.texture(), buffers)?
            .filter(|map| import.accepts_as_normal_map(&map.texture));
    }
    Ok(material)
}

fn map(import: &mut Import, texture: &gltf::Texture, buffers: &[Vec<u8>]) -> Result<Option<Map>> {
    let (model, image) = (import.path, texture.source());
    let inside = format!("{}#image{}", model.display(), image.index());
    let loaded = match image.source() {
        Source::View { view, .. } => {
            import.texture(&inside, || Ok(view_bytes(&view, buffers)?.into()))?
        }
        Source::Uri { uri, .. } if uri.starts_with("data:") || is_remote(uri) => {
            let bytes = read_uri(import, uri);
            import.texture(&inside, || bytes)?
        }
        Source::Uri { uri, .. } => {
            import.texture_file(model, &unescaped(uri), &model.display().to_string())?
        }
    };
    let wrap = [texture.sampler().wrap_s(), texture.sampler().wrap_t()].map(|mode| match mode {
        WrappingMode::Repeat => Wrap::Repeat,
        WrappingMode::MirroredRepeat => Wrap::Mirror,
        WrappingMode::ClampToEdge => Wrap::Clamp,
    });
    Ok(loaded.map(|texture| Map { texture, wrap }))
}
