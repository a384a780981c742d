//! The uniform blocks, laid out as std140 lays out their twins in `frame.glsl` and `draw.glsl`.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DMat4, DVec2, Mat4, Vec2, Vec3, Vec4, dvec2};

use super::history::TaaSample;

use crate::{
    render::{ErrorScale, Settings, Size, aspect},
    scene::{Camera, Instance, Material, Scene},
};

/// How many points of the error view's colour map the shader blends between.
const COLOR_STOPS: usize = 17;
/// sRGB-encoded.
pub const BACKGROUND: [u8; 3] = [20, 22, 28];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct FrameUniform {
    world_to_view: Mat4,
    error_colors: [Vec4; COLOR_STOPS],
    place_to_ray: Vec4,
    to_light_ws: Vec3,
    focus_distance: f32,
    background: Vec3,
    stretch_factor: f32,
    sun: Vec3,
    near: f32,
    ambient: Vec3,
    noise_phase: f32,
    size: Vec2,
    stretch_pivot: f32,
    error_low_deg: f32,
    error_high_deg: f32,
    exposure: f32,
    padding: Vec2,
}

impl FrameUniform {
    pub fn new(settings: &Settings, scene: &Scene, size: Size, sample: TaaSample) -> Self {
        let color = |stop| {
            Vec3::from(ErrorScale::color(stop as f32 / (COLOR_STOPS - 1) as f32).map(f32::from))
                / 255.0
        };
        let (error_low_deg, error_high_deg) = settings.error_scale.range_deg();
        // Rows run downwards, and y upwards.
        let (camera, lights) = (&settings.camera, scene.lights.as_ref());
        let scale = dvec2(2.0, -2.0) * camera.half_height() / f64::from(size.height);
        let offset = -scale * (pixels(size) / 2.0 + sample.jitter());
        Self {
            world_to_view: settings.camera.world_to_view().as_mat4(),
            place_to_ray: scale.extend(offset.x).extend(offset.y).as_vec4(),
            sun: lights.and_then(|it| it.sun).map_or(Vec3::ZERO, |sun| sun.illuminance),
            near: camera.near() as f32,
            // An environment's file is the ambient light, at its own strength.
            ambient: lights
                .filter(|_| settings.environment.panorama.is_none())
                .map_or(Vec3::ONE, |it| it.ambient),
            noise_phase: sample.noise_phase(),
            error_colors: std::array::from_fn(|stop| color(stop).extend(1.0)),
            to_light_ws: settings.to_light().as_vec3(),
            focus_distance: settings.camera.distance() as f32,
            background: Vec3::from(BACKGROUND.map(f32::from)) / 255.0,
            stretch_factor: settings.stretch.factor,
            size: pixels(size).as_vec2(),
            stretch_pivot: settings.stretch.pivot,
            error_low_deg,
            error_high_deg,
            exposure: settings.exposure.exp2(),
            padding: Vec2::ZERO,
        }
    }
}

fn pixels(size: Size) -> DVec2 {
    dvec2(size.width.into(), size.height.into())
}

pub fn view_to_clip(camera: &Camera, size: Size, sample: TaaSample) -> DMat4 {
    let jitter = 2.0 * sample.jitter() / pixels(size);
    DMat4::from_translation(jitter.extend(0.0)) * camera.view_to_clip(aspect(size))
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct DrawUniform {
    model_to_clip: Mat4,
    model_to_world: Mat4,
    normal_to_world: Mat4,
    emissive: Vec3,
    occlusion_strength: f32,
    material_map_weights: Vec2,
    alpha_cutoff: f32,
    normal_matrix_scale: f32,
    base_color: Vec3,
    roughness: f32,
    metallic: f32,
    normal_scale: f32,
    green_sign: f32,
    determinant_sign: f32,
}

// No device asks for a coarser alignment of uniform offsets, so an array of these suits them all.
const _: () = assert!(size_of::<DrawUniform>().is_multiple_of(256));

impl DrawUniform {
    pub fn new(
        settings: &Settings,
        world_to_clip: DMat4,
        instance: &Instance,
        material: &Material,
    ) -> Self {
        let to_world = instance.model_to_world;
        let to_normal = DMat3::from_mat4(to_world).inverse().transpose();
        Self {
            // Multiplied in f64, where the camera's distance from the origin cancels the model's.
            model_to_clip: (world_to_clip * to_world).as_mat4(),
            model_to_world: near_unit_size(DMat3::from_mat4(to_world)),
            normal_to_world: near_unit_size(to_normal),
            emissive: material.emissive,
            occlusion_strength: material.occlusion_strength,
            material_map_weights: Vec2::from(
                [settings.roughness, settings.metallic].map(|given| f32::from(given.is_none())),
            ),
            alpha_cutoff: material.alpha.cutoff().unwrap_or_default(),
            normal_matrix_scale: size_of_matrix(to_normal) as f32,
            base_color: material.base_color * if settings.clay { Vec3::ONE } else { instance.tint },
            roughness: settings.roughness.unwrap_or(material.roughness),
            metallic: settings.metallic.unwrap_or(material.metallic),
            normal_scale: material.normal_scale,
            green_sign: if settings.directx_maps { -1.0 } else { 1.0 },
            determinant_sign: to_world.determinant().signum() as f32,
        }
    }
}

/// For directions, whose squares must fit a float. A power of two changes no digit.
fn near_unit_size(matrix: DMat3) -> Mat4 {
    DMat4::from_mat3(matrix / size_of_matrix(matrix)).as_mat4()
}

fn size_of_matrix(matrix: DMat3) -> f64 {
    matrix.abs().to_cols_array().into_iter().fold(f64::MIN_POSITIVE, f64::max).log2().round().exp2()
}
