//! Turns a panorama into the octahedral maps of `environment.glsl`, one for each roughness.

use super::prelude::*;
use crate::{gpu::Sampler, render::Size};

/// The mirror's tile with its border, and the column of the others beside it.
const MIRROR: Size = Size { width: 1026, height: 1026 };
const ATLAS: Size = Size { width: MIRROR.width + 258, ..MIRROR };

pub fn prefilter(cx: &mut Context, panorama: &Image) -> Result<Image> {
    let gpu = cx.renderer.gpu.clone();
    let around = [vk::SamplerAddressMode::REPEAT, vk::SamplerAddressMode::CLAMP_TO_EDGE];
    let sampler = Sampler::new(&gpu, vk::Filter::LINEAR, around)?;
    let maps =
        Image::target(&gpu, "environment (octahedral, by roughness)", panorama.format(), ATLAS)?;
    let column = vk::Rect2D {
        offset: vk::Offset2D { x: MIRROR.width as i32, y: 0 },
        extent: ATLAS.width(ATLAS.width - MIRROR.width),
    };
    for (is_mirror, area) in [(true, MIRROR.into()), (false, column)] {
        Fullscreen::new("prefilter", "prefilter.frag")
            .sampled("PANORAMA", panorama, &sampler)
            .flag("MIRROR", is_mirror)
            .within(area)
            .draw(cx, &[(&maps, Use::BlendedColor)])?;
    }
    Ok(maps)
}
