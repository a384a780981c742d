//! Turns a panorama into the prefiltered octahedral maps of `shaders/environment.glsl`.

use std::{rc::Rc, sync::Arc};

use anyhow::Result;
use ash::vk;
use half::{f16, slice::HalfFloatSliceExt};

use super::{Environment, Renderer, Settings, Size, shaders::Shader};
use crate::{
    gpu::{Binding, Commands, Image, Sampler, Transient, Use},
    scene::Panorama,
};

const FORMAT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;
/// The mirror's tile with its border, and the column of the others beside it.
const MIRROR: Size = Size { width: 1026, height: 1026 };
const ATLAS: Size = Size { width: MIRROR.width + 258, ..MIRROR };
/// As in the shader.
const RADIANCE_SCALE: f32 = 16.0;
const LEVELS: f32 = 9.0;

impl Renderer {
    /// Made when a frame first needs it, in a submission of its own.
    pub(super) fn environment_maps(&mut self, wanted: &Environment) -> Result<Rc<Image>> {
        if let Some((_, maps)) =
            self.environment.as_ref().filter(|(made, _)| made.has_the_light_of(wanted))
        {
            return Ok(maps.clone());
        }
        let panorama =
            self.upload(wanted.panorama.clone().unwrap_or_else(|| Arc::new(Panorama::studio())))?;
        let around = [vk::SamplerAddressMode::REPEAT, vk::SamplerAddressMode::CLAMP_TO_EDGE];
        let sampler = Sampler::new(&self.gpu, vk::Filter::LINEAR, around)?;
        let maps =
            Image::target(&self.gpu, "environment (octahedral, by roughness)", FORMAT, ATLAS)?;

        let column = vk::Rect2D {
            offset: vk::Offset2D { x: MIRROR.width as i32, y: 0 },
            extent: ATLAS.width(ATLAS.width - MIRROR.width),
        };
        let mut draws = Vec::new();
        for (is_mirror, area) in [(true, MIRROR.into()), (false, column)] {
            let (shader, bindings) = (
                Shader::of("prefilter.frag").flag("MIRROR", is_mirror),
                vec![(0, Binding::Texture(&panorama, &sampler))],
            );
            draws
                .push((self.pipelines.fullscreen("prefilter", shader, bindings, &[FORMAT])?, area));
        }
        let mut commands = Commands::begin(&self.gpu)?;
        let uses = [(&panorama, Use::Sampled), (&maps, Use::ReplacedColor)];
        commands.pass("prefilter", &uses, |pass| {
            draws.iter().try_for_each(|(draw, area)| draw.draw(pass, *area))
        })?;
        commands.pass("ready to sample", &[(&maps, Use::Sampled)], |_| Ok(()))?;
        commands.submit()?.wait()?;
        Ok(self.environment.insert((wanted.clone(), Rc::new(maps))).1.clone())
    }

    /// Draws the map that a surface of the settings' roughness reads, over part of `target`.
    pub(super) fn inset_pass(
        &mut self,
        commands: &mut Commands,
        settings: &Settings,
        frame: Transient,
        target: &Image,
    ) -> Result<()> {
        let Size { width, height } = target.size();
        let inset = Environment::inset(egui::Rect::from_min_max(
            egui::Pos2::ZERO,
            egui::pos2(width as f32, height as f32),
        ));
        let area = vk::Rect2D {
            offset: vk::Offset2D { x: inset.left() as i32, y: inset.top() as i32 },
            extent: Size { width: inset.width() as u32, height: inset.height() as u32 },
        };
        if area.extent.width.min(area.extent.height) == 0 {
            return Ok(());
        }
        let level = (settings.roughness.unwrap_or(0.0) * (LEVELS - 1.0)).round();
        let [x, y, side] = Environment::INSET;
        let shader = Shader::of("environment_inset.frag")
            .define("INSET", format!("vec3({x}, {y}, {side})"))
            .define("LEVEL", level)
            .flag("NO_BORDER", settings.environment.lacks_border);
        let maps = self.environment_maps(&settings.environment)?;
        let bindings =
            vec![(0, Binding::Uniform(frame)), (6, Binding::Texture(&maps, &self.linear))];
        let draw =
            self.pipelines.fullscreen("environment inset", shader, bindings, &[target.format()])?;
        draw.run(commands, "environment inset", &[(target, Use::BlendedColor)], area)
    }

    fn upload(&self, panorama: Arc<Panorama>) -> Result<Image> {
        let size =
            |level: &Panorama| Size { width: 2 * level.height as u32, height: level.height as u32 };
        let image = Image::texture(
            &self.gpu,
            "panorama",
            FORMAT,
            size(&panorama),
            panorama.height.ilog2() + 1,
        )?;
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
        image.upload(&self.gpu, levels.map(texels))?;
        Ok(image)
    }
}
