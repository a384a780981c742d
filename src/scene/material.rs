//! Materials and their textures.

use std::sync::Arc;

use glam::{Affine2, Vec3};
use image::DynamicImage;

pub struct Texture {
    /// Its path, or where in the model's file it is.
    pub name: String,
    pub pixels: DynamicImage,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}

#[derive(Clone)]
pub struct Map {
    pub texture: Arc<Texture>,
    pub wrap: [Wrap; 2],
}

#[derive(Clone)]
pub struct Material {
    pub name: String,
    /// Linear. It multiplies the colour map.
    pub base_color: Vec3,
    pub roughness: f32,
    pub metallic: f32,
    pub color_map: Option<Map>,
    pub normal_map: Option<Map>,
    /// Multiplies the normal map's x and y.
    pub normal_scale: f32,
    /// Applies to both maps, with V up.
    pub uv_transform: Affine2,
    pub two_sided: bool,
}

impl Material {
    pub fn plain(name: &str, base_color: Vec3) -> Self {
        Self {
            name: name.into(),
            base_color,
            roughness: 0.3,
            metallic: 0.0,
            color_map: None,
            normal_map: None,
            normal_scale: 1.0,
            uv_transform: Affine2::IDENTITY,
            two_sided: false,
        }
    }

    /// For faces that name no material, or one that is missing.
    pub fn grey(name: &str) -> Self {
        Self::plain(name, Vec3::splat(0.8))
    }
}
