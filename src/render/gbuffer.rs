//! The G-buffer: which targets a mode needs, and what each channel holds.

use std::rc::Rc;

use anyhow::{Result, ensure};
use ash::vk;

use super::{Mode, context::Context, resources::targets::DEPTH};
use crate::{
    catalogue::{Format, Kind},
    gpu::{Gpu, Image},
    scene::Scene,
};

const BASE_COLOR: vk::Format = vk::Format::R8G8B8A8_SRGB;
const MATERIAL: vk::Format = vk::Format::R8G8_UNORM;

/// Only for a scene that has emission or occlusion.
const EMISSION: vk::Format = vk::Format::R16G16B16A16_SFLOAT;

pub fn vulkan_format(format: &Format) -> vk::Format {
    match (format.bits, format.kind) {
        ([8, 8], Kind::Unorm) => vk::Format::R8G8_UNORM,
        ([8, 8], Kind::Snorm) => vk::Format::R8G8_SNORM,
        ([16, 16], Kind::Unorm) => vk::Format::R16G16_UNORM,
        ([16, 16], Kind::Snorm) => vk::Format::R16G16_SNORM,
        ([16, 16], Kind::Float) => vk::Format::R16G16_SFLOAT,
        ([8, 8, 8, 8], Kind::Unorm) => vk::Format::R8G8B8A8_UNORM,
        ([8, 8, 8, 8], Kind::Snorm) => vk::Format::R8G8B8A8_SNORM,
        ([10, 10, 10, 2], Kind::Unorm) => vk::Format::A2B10G10R10_UNORM_PACK32,
        ([16, 16, 16, 16], Kind::Unorm) => vk::Format::R16G16B16A16_UNORM,
        ([16, 16, 16, 16], Kind::Float) => vk::Format::R16G16B16A16_SFLOAT,
        ([11, 11, 10], Kind::Float) => vk::Format::B10G11R11_UFLOAT_PACK32,
        ([32], Kind::Uint) => vk::Format::R32_UINT,
        _ => vk::Format::UNDEFINED,
    }
}

/// Filtering and blending are asked for too, since faults do both.
pub fn is_available(gpu: &Gpu, format: &Format) -> bool {
    gpu.can_draw_to(vulkan_format(format))
        && (format.kind == Kind::Uint || gpu.can_filter(vulkan_format(format)))
        && (!format.can_be_blended() || gpu.can_blend(vulkan_format(format)))
}

pub(super) fn check_available(gpu: &Gpu, mode: &Mode) -> Result<()> {
    let format = mode.format();
    ensure!(
        is_available(gpu, format),
        "{} cannot draw to {format} ({}); `octalab list` shows what it can",
        gpu.adapter.name,
        format.summary
    );
    Ok(())
}

/// Where roughness and metallic go. Making room for them is why engines pack normals at all.
#[derive(Clone, Copy, PartialEq)]
pub enum GBufferLayout {
    /// The normal leaves no channel free, so they need a target of their own.
    OwnTarget,
    /// Metallic, which needs the fewest bits, takes the one free channel.
    OneFree,
    TwoFree,
}

pub struct TargetRow {
    pub format: String,
    pub holds: &'static str,
    pub bytes: u32,
}

impl GBufferLayout {
    pub fn of(mode: &Mode) -> Self {
        match mode.free_channels() {
            0 => Self::OwnTarget,
            1 => Self::OneFree,
            _ => Self::TwoFree,
        }
    }

    /// The targets, for people to read.
    pub fn rows(mode: &Mode, scene: &Scene) -> Vec<TargetRow> {
        let row = |format: vk::Format, holds, bytes| TargetRow {
            format: format!("{format:?}"),
            holds,
            bytes,
        };
        let (beside_normal, beside_color, material) = match Self::of(mode) {
            Self::OwnTarget => ("normal", "colour", Some(row(MATERIAL, "rough, metal", 2))),
            Self::OneFree => ("normal, metal", "colour, rough", None),
            Self::TwoFree => ("normal, rough, metal", "colour", None),
        };
        let normal =
            row(vulkan_format(mode.format()), beside_normal, mode.format().bytes_per_pixel());
        [
            Some(normal),
            Some(row(BASE_COLOR, beside_color, 4)),
            material,
            scene.has_emission_or_occlusion().then(|| row(EMISSION, "emit, AO", 8)),
            Some(row(DEPTH, "depth", 4)),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    pub fn bytes_per_pixel(mode: &Mode, scene: &Scene) -> u32 {
        Self::rows(mode, scene).iter().map(|row| row.bytes).sum()
    }
}

pub struct GBuffer {
    pub mode: Mode,
    pub normal: Rc<Image>,
    pub base_color: Rc<Image>,
    pub material: Option<Rc<Image>>,
    pub emission: Option<Rc<Image>>,
    pub depth: Rc<Image>,
}

impl GBuffer {
    pub fn new(cx: &mut Context) -> Result<Self> {
        let (mode, format) = (&cx.settings.mode, cx.settings.mode.format());
        check_available(&cx.renderer.gpu, mode)?;
        let (has_material, has_emission) = (
            GBufferLayout::of(mode) == GBufferLayout::OwnTarget,
            cx.renderer.scene().has_emission_or_occlusion(),
        );
        let mut target = |name: &str, format| cx.target(&format!("G-buffer {name}"), format);
        Ok(Self {
            mode: mode.clone(),
            normal: target(
                &format!("normal ({format}, {})", format.summary),
                vulkan_format(format),
            )?,
            base_color: target("base colour", BASE_COLOR)?,
            material: has_material
                .then(|| target("roughness and metallic", MATERIAL))
                .transpose()?,
            emission: has_emission
                .then(|| target("emission and occlusion", EMISSION))
                .transpose()?,
            depth: target("depth", DEPTH)?,
        })
    }

    /// In the order of the geometry shader's outputs.
    pub fn colors(&self) -> Vec<&Image> {
        [&self.normal, &self.base_color]
            .into_iter()
            .chain(&self.material)
            .chain(&self.emission)
            .map(|image| &**image)
            .collect()
    }
}
