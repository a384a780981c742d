//! The environment's prefiltered maps, made when a frame first needs them.

use std::{rc::Rc, sync::Arc};

use anyhow::Result;
use ash::vk;
use half::{f16, slice::HalfFloatSliceExt};

use crate::{
    gpu::{Commands, Gpu, Image, Use},
    render::{
        Deadline, Environment, ShaderSources, Shading, Size, context::Context,
        passes::prefilter::prefilter,
    },
    scene::Panorama,
};

const FORMAT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;
/// As in `environment.glsl`.
const RADIANCE_SCALE: f32 = 16.0;

pub struct EnvironmentMaps {
    made_of: (Environment, ShaderSources),
    image: Rc<Image>,
}

/// `None` unless the shading reads them.
pub fn environment_maps(cx: &mut Context) -> Result<Option<Rc<Image>>> {
    let (settings, gpu) = (cx.settings, cx.renderer.gpu.clone());
    if settings.shading != Shading::Studio {
        return Ok(None);
    }
    let is_current = |EnvironmentMaps { made_of: (environment, shaders), .. }: &EnvironmentMaps| {
        environment.has_the_light_of(&settings.environment) && *shaders == settings.shaders
    };
    if !cx.renderer.environment.as_ref().is_some_and(is_current) {
        let panorama = upload(
            &gpu,
            settings
                .environment
                .panorama
                .clone()
                .unwrap_or_else(|| Arc::new(settings.environment.room.panorama())),
        )?;
        // In a submission of its own, since the frame's may never be run.
        let mut commands = Commands::begin(&gpu)?;
        let image = prefilter(
            &mut Context::new(cx.renderer, &mut commands, settings, Deadline::None)?,
            &panorama,
        )?;
        commands.pass("ready to sample", &[(&image, Use::Sampled)], |_| Ok(()))?;
        commands.submit()?.wait()?;
        let made_of = (settings.environment.clone(), settings.shaders.clone());
        cx.renderer.environment = Some(EnvironmentMaps { made_of, image: Rc::new(image) });
    }
    Ok(cx.renderer.environment.as_ref().map(|maps| maps.image.clone()))
}

fn upload(gpu: &Rc<Gpu>, panorama: Arc<Panorama>) -> Result<Image> {
    let size =
        |level: &Panorama| Size { width: 2 * level.height as u32, height: level.height as u32 };
    let image =
        Image::texture(gpu, "panorama", FORMAT, size(&panorama), panorama.height.ilog2() + 1)?;
    let levels = std::iter::successors(Some(panorama), |level| level.halved().map(Arc::new));
    let texels = |level: Arc<Panorama>| {
        let floats: Vec<_> = level
            .texels
            .iter()
            .map(|light| {
                (light / RADIANCE_SCALE).min(glam::Vec3::splat(60_000.0)).extend(1.0).to_array()
            })
            .collect();
        let mut halves = vec![f16::ZERO; 4 * floats.len()];
        halves.convert_from_f32_slice(floats.as_flattened());
        (size(&level).into(), bytemuck::cast_slice::<_, u8>(halves.reinterpret_cast()).to_vec())
    };
    image.upload(gpu, levels.map(texels))?;
    Ok(image)
}
