//! Materials and their textures.

use std::sync::Arc;

use glam::Vec3;
use image::DynamicImage;

pub struct Texture {
    /// Its path, or where in the model's file it is.
    pub name: String,
    pub pixels: DynamicImage,
    pub is_jpeg: bool,
    pub omitted: Option<Omitted>,
}

/// What an image's file holds that its pixels do not.
#[derive(Clone, Copy, PartialEq)]
pub enum Omitted {
    /// Data for the same texels, such as a height beside the normal.
    Channels,
    /// Other images: the rest of an array or a cube map, or further pages.
    Layers,
}

impl Texture {
    pub fn of(name: &str, pixels: impl Into<DynamicImage>) -> Self {
        Self { name: name.into(), pixels: pixels.into(), is_jpeg: false, omitted: None }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Sampling {
    pub wrap: [Wrap; 2],
    pub is_nearest: bool,
}

#[derive(Clone)]
pub struct Map {
    pub texture: Arc<Texture>,
    pub sampling: Sampling,
    /// Which of the mesh's sets of UVs it takes. A normal map takes the first.
    pub uv_set: usize,
    /// Its index among a glTF file's images.
    pub image: Option<usize>,
    /// Whether its slot is one that takes a height map as well as a normal map.
    pub is_in_bump_slot: bool,
}

impl Map {
    pub fn of(texture: Arc<Texture>, wrap: Wrap) -> Self {
        let sampling = Sampling { wrap: [wrap; 2], is_nearest: false };
        Self { texture, sampling, uv_set: 0, image: None, is_in_bump_slot: false }
    }
}

/// What the colour's alpha means. `factor` multiplies it.
#[derive(Clone, Copy, PartialEq)]
pub enum Alpha {
    Opaque,
    Mask { factor: f32, cutoff: f32 },
    Blend { factor: f32 },
}

impl Alpha {
    /// As glTF spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Opaque => "OPAQUE",
            Self::Mask { .. } => "MASK",
            Self::Blend { .. } => "BLEND",
        }
    }

    /// The least alpha of the map and the vertices that is drawn. A G-buffer cannot blend.
    pub fn cutoff(self) -> Option<f32> {
        match self {
            Self::Opaque => None,
            Self::Mask { factor, cutoff } => Some(cutoff / factor.max(1e-6)),
            Self::Blend { factor } => Some(if factor > 0.0 { 0.5 } else { f32::MAX }),
        }
    }
}

/// Colours are linear, and each factor multiplies its map.
#[derive(Clone)]
pub struct Material {
    pub name: String,
    pub base_color: Vec3,
    pub color_map: Option<Map>,
    pub alpha: Alpha,
    pub roughness: f32,
    pub metallic: f32,
    /// Roughness in green, and metallic in blue.
    pub metallic_roughness_map: Option<Map>,
    /// Of the normal map's x and y.
    pub normal_scale: f32,
    pub normal_map: Option<Map>,
    pub emissive: Vec3,
    pub emissive_map: Option<Map>,
    pub occlusion_strength: f32,
    pub occlusion_map: Option<Map>,
    pub two_sided: bool,
    pub casts_shadows: bool,
    /// Of a clear coat, if it has one. The coat is not drawn, but `advise` judges it.
    pub coat_roughness: Option<f32>,
}

impl Material {
    pub const CLAY: Vec3 = Vec3::new(0.75, 0.68, 0.6);

    pub fn plain(name: &str, base_color: Vec3) -> Self {
        Self {
            name: name.into(),
            base_color,
            roughness: 0.3,
            metallic: 0.0,
            color_map: None,
            normal_map: None,
            normal_scale: 1.0,
            alpha: Alpha::Opaque,
            metallic_roughness_map: None,
            emissive: Vec3::ZERO,
            emissive_map: None,
            occlusion_strength: 1.0,
            occlusion_map: None,
            two_sided: false,
            casts_shadows: true,
            coat_roughness: None,
        }
    }

    /// Plain and matt, so that only the normals show. The colour map stays where it cuts holes.
    pub fn in_clay(&self) -> Self {
        Self {
            roughness: 0.6,
            color_map: self.alpha.cutoff().and(self.color_map.clone()),
            alpha: self.alpha,
            normal_scale: self.normal_scale,
            normal_map: self.normal_map.clone(),
            two_sided: self.two_sided,
            casts_shadows: self.casts_shadows,
            ..Self::plain(&self.name, Self::CLAY)
        }
    }

    /// For faces that name no material, or one that is missing.
    pub fn grey(name: &str) -> Self {
        Self::plain(name, Vec3::splat(0.8))
    }
}
