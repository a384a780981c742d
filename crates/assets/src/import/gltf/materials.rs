//! glTF's materials.

use anyhow::{Context, Result, anyhow};
use glam::{DAffine2, DVec2, Vec2, Vec3, Vec4, vec2};
use gltf::{
    material::AlphaMode,
    texture::{MagFilter, WrappingMode},
};
use serde::Deserialize;
use serde_json::Value;

use super::{
    Import,
    file::{File, is_remote, read_uri, typed, unescaped},
};
use crate::{
    import::textures::{Slot, Source},
    scene::{Alpha, Map, Material, Sampling, Unread, Wrap},
};

pub struct UsedMaterial {
    pub index: u32,
    /// What its meshes must have. The normal map's comes first, since tangents follow it.
    pub uv_sets: Vec<Unwrapping>,
}

/// A set of a file's UVs, under a texture's transform.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Unwrapping {
    pub tex_coord: u32,
    transform: DAffine2,
}

impl Unwrapping {
    fn of(info: &Value) -> Result<Self> {
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        struct Transform {
            offset: [f64; 2],
            rotation: f64,
            scale: Option<[f64; 2]>,
            tex_coord: Option<u32>,
        }
        let given: Option<Transform> = typed(&info["extensions"]["KHR_texture_transform"])?;
        let Transform { offset, rotation, scale, tex_coord } = given.unwrap_or_default();
        let scale = scale.map_or(DVec2::ONE, DVec2::from);
        Ok(Self {
            tex_coord: tex_coord.or(typed(&info["texCoord"])?).unwrap_or(0),
            transform: DAffine2::from_scale_angle_translation(scale, -rotation, offset.into()),
        })
    }

    /// glTF's V runs down the image.
    pub fn with_v_up(&self, uv: DVec2) -> Vec2 {
        let [u, v] = self.transform.transform_point2(uv).as_vec2().to_array();
        vec2(u, 1.0 - v)
    }

    /// Whether U and V still run as the file's own do, and so as its tangents do.
    pub fn keeps_axes(&self) -> bool {
        let [u_to_u, u_to_v, v_to_u, v_to_v] = self.transform.matrix2.to_cols_array();
        u_to_u > 0.0 && v_to_v > 0.0 && u_to_v == 0.0 && v_to_u == 0.0
    }
}

pub fn read(import: &mut Import, file: &File, source: &gltf::Material) -> Result<UsedMaterial> {
    let mut uv_sets = Vec::new();
    let material = match source.index() {
        Some(index) => material(import, file, source, index, &mut uv_sets)
            .with_context(|| format!("material {index}"))?,
        None => Material::grey("default"),
    };
    import.materials.push(material);
    uv_sets.resize(uv_sets.len().max(1), Unwrapping::default());
    Ok(UsedMaterial { index: import.materials.len() as u32 - 1, uv_sets })
}

fn material(
    import: &mut Import,
    file: &File,
    source: &gltf::Material,
    index: usize,
    uv_sets: &mut Vec<Unwrapping>,
) -> Result<Material> {
    let name = source.name().map_or_else(|| format!("material {index}"), String::from);
    let (json, surface) = (&file.json["materials"][index], source.pbr_metallic_roughness());
    let (mut color, mut color_texture) =
        (surface.base_color_factor(), &json["pbrMetallicRoughness"]["baseColorTexture"]);
    let (mut roughness, mut metallic) = (surface.roughness_factor(), surface.metallic_factor());
    let glossy = &json["extensions"]["KHR_materials_pbrSpecularGlossiness"];
    if glossy.is_object() && color_texture.is_null() {
        (color, color_texture) = (
            typed::<Option<_>>(&glossy["diffuseFactor"])?.unwrap_or([1.0; 4]),
            &glossy["diffuseTexture"],
        );
        // The factor only bounds a texture's glossiness.
        let fraction = if glossy["specularGlossinessTexture"].is_null() { 1.0 } else { 0.5 };
        (roughness, metallic) =
            (1.0 - fraction * glossy["glossinessFactor"].as_f64().unwrap_or(1.0) as f32, 0.0);
    }
    let strength = &json["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"];

    let coat = &json["extensions"]["KHR_materials_clearcoat"];
    if coat["clearcoatNormalTexture"].is_object() {
        import.unread.insert(Unread::ClearCoats);
    }
    // A texture scales the factor down, perhaps to a mirror.
    let coat_roughness = match coat["clearcoatRoughnessTexture"].is_null() {
        true => coat["clearcoatRoughnessFactor"].as_f64().unwrap_or(0.0).clamp(0.0, 1.0) as f32,
        false => 0.0,
    };

    let normal_map = map(import, file, Slot::Normal, &json["normalTexture"], uv_sets)?;
    let mut map = |info: &Value| map(import, file, Slot::Other, info, uv_sets);
    Ok(Material {
        normal_map,
        coat_roughness: (coat["clearcoatFactor"].as_f64() > Some(0.0)).then_some(coat_roughness),
        color_map: map(color_texture)?,
        metallic_roughness_map: map(&json["pbrMetallicRoughness"]["metallicRoughnessTexture"])?,
        emissive_map: map(&json["emissiveTexture"])?,
        occlusion_map: map(&json["occlusionTexture"])?,
        normal_scale: source.normal_texture().map_or(1.0, |info| info.scale()),
        occlusion_strength: source.occlusion_texture().map_or(1.0, |info| info.strength()),
        emissive: Vec3::from(source.emissive_factor()) * strength.as_f64().unwrap_or(1.0) as f32,
        roughness: roughness.clamp(0.0, 1.0),
        metallic: metallic.clamp(0.0, 1.0),
        two_sided: source.double_sided(),
        alpha: match source.alpha_mode() {
            AlphaMode::Opaque => Alpha::Opaque,
            AlphaMode::Mask => {
                Alpha::Mask { factor: color[3], cutoff: source.alpha_cutoff().unwrap_or(0.5) }
            }
            AlphaMode::Blend => {
                import.warn_once("a G-buffer holds one surface a pixel, so blended materials are cut out where their texture's or vertices' alpha is under a half, and are otherwise opaque");
                Alpha::Blend { factor: color[3] }
            }
        },
        ..Material::plain(&name, Vec4::from(color).truncate())
    })
}

fn map(
    import: &mut Import,
    file: &File,
    slot: Slot,
    info: &Value,
    uv_sets: &mut Vec<Unwrapping>,
) -> Result<Option<Map>> {
    let Some(index) = typed::<Option<usize>>(&info["index"])? else { return Ok(None) };
    let texture = file.document.textures().nth(index);
    let sampler = texture.with_context(|| format!("texture {index} is out of range"))?.sampler();
    let json = &file.json["textures"][index];
    let image = images_of(json).next();
    let model = import.path.display().to_string();
    let inside = |bytes| {
        let name = image.map_or(format!("texture{index}"), |image| format!("image{image}"));
        Source::Embedded { name: format!("{model}#{name}"), bytes }
    };
    let json = image.map_or(&Value::Null, |image| &file.json["images"][image]);
    let source = match (json["bufferView"].as_u64(), json["uri"].as_str()) {
        (Some(view), _) => inside(Box::new(move |_| Ok(file.view_numbered(view as usize)?.into()))),
        (_, Some(uri)) if uri.starts_with("data:") || is_remote(uri) => {
            inside(Box::new(|import| read_uri(import, uri)))
        }
        (_, Some(uri)) => Source::file(import.path, &unescaped(uri)),
        _ => inside(Box::new(|_| Err(anyhow!("it has no image with a uri or a bufferView")))),
    };
    let Some(texture) = import.texture(slot, source, &model)? else { return Ok(None) };

    let unwrapping = Unwrapping::of(info)?;
    let uv_set = uv_sets.iter().position(|known| *known == unwrapping).unwrap_or_else(|| {
        uv_sets.push(unwrapping);
        uv_sets.len() - 1
    });
    let wrap = [sampler.wrap_s(), sampler.wrap_t()].map(|mode| match mode {
        WrappingMode::Repeat => Wrap::Repeat,
        WrappingMode::MirroredRepeat => Wrap::Mirror,
        WrappingMode::ClampToEdge => Wrap::Clamp,
    });
    let is_nearest = sampler.mag_filter() == Some(MagFilter::Nearest);
    Ok(Some(Map {
        texture,
        sampling: Sampling { wrap, is_nearest },
        uv_set,
        image,
        is_in_bump_slot: false,
    }))
}

/// A texture's own image, and then any that its extensions offer in its place.
pub fn images_of(texture: &Value) -> impl Iterator<Item = usize> {
    let extensions = texture["extensions"].as_object().into_iter().flat_map(|all| all.values());
    [texture].into_iter().chain(extensions).filter_map(|it| Some(it["source"].as_u64()? as usize))
}
