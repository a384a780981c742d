//! The passes that read the G-buffer: lighting, and its full-precision twin for the debug views.

use std::{ops::Range, rc::Rc};

use anyhow::Result;
use ash::vk;

use super::{
    BACKGROUND, Renderer, Settings, Shading,
    gbuffer::GBuffer,
    shaders::{Role, Shader},
};
use crate::{
    catalogue::Injection,
    gpu::{Binding, Commands, Image, Sampler, Use},
};

impl Renderer {
    /// Shows each G-buffer in its columns of `target`.
    pub(super) fn lighting_pass(
        &mut self,
        commands: &mut Commands,
        settings: &Settings,
        sides: &[(&GBuffer, Range<u32>)],
        target: &Image,
    ) -> Result<()> {
        let sides: Vec<_> = sides.iter().filter(|(_, columns)| !columns.is_empty()).collect();
        let mut attributes = Vec::new();
        for (gbuffer, _) in &sides {
            let draw = |attribute| {
                self.attribute_pass(commands, settings, gbuffer, attribute, target.size().into())
            };
            attributes.push(settings.view.attribute.map(draw).transpose()?);
        }

        let environment = self.environment_for(settings)?;
        // Where the picture lines up with one G-buffer, the depth test skips the background.
        let depth = match sides[..] {
            [(gbuffer, _)] if gbuffer.shift == 0 && !settings.view.is_tiled() => {
                Some(&*gbuffer.depth)
            }
            _ => None,
        };
        let mut draws = Vec::new();
        for ((gbuffer, columns), attribute) in sides.iter().zip(&attributes) {
            let attribute = attribute.as_deref();
            let fragment = reader("lighting.frag", settings, gbuffer, attribute.is_some())
                .choice(settings.view)
                .flag("DEPTH_TESTED", depth.is_some())
                .flag("STRETCH", settings.stretch.factor != 1.0);
            let bindings =
                bindings(gbuffer, attribute, environment.as_deref(), &self.nearest, &self.linear);
            let draw = self.pipelines.where_covered(
                &format!("lighting: {}", gbuffer.mode),
                fragment,
                bindings,
                &[target.format()],
                depth,
            )?;
            let area = match depth {
                Some(_) => gbuffer.coverage.in_pixels(target.size()),
                None => vk::Rect2D {
                    offset: vk::Offset2D { x: columns.start as i32, y: 0 },
                    extent: target.size().width(columns.end - columns.start),
                },
            };
            draws.push((draw, area));
        }
        let sampled = draws.iter().flat_map(|(draw, _)| draw.uses());
        let uses: Vec<_> = match depth {
            Some(depth) => sampled
                .filter(|(image, _)| !std::ptr::eq(*image, depth))
                .chain([(target, Use::FilledColor(BACKGROUND)), (depth, Use::TestedDepth)])
                .collect(),
            None => sampled.chain([(target, Use::ReplacedColor)]).collect(),
        };
        commands.pass("lighting", &uses, |pass| {
            draws.iter().try_for_each(|(draw, area)| draw.draw(pass, *area))
        })?;
        if settings.shows_environment() {
            self.inset_pass(commands, settings, sides[0].0.uniform, target)?;
        }
        Ok(())
    }

    fn environment_for(&mut self, settings: &Settings) -> Result<Option<Rc<Image>>> {
        (settings.shading == Shading::Studio)
            .then(|| self.environment_maps(&settings.environment))
            .transpose()
    }

    /// Writes the decoded normal and the light's error to the first target, and the light to any second.
    pub(super) fn decoded_pass(
        &mut self,
        commands: &mut Commands,
        settings: &Settings,
        gbuffer: &GBuffer,
        reference: &Image,
        targets: &[&Image],
        area: vk::Rect2D,
    ) -> Result<()> {
        let fragment =
            reader("decoded.frag", settings, gbuffer, true).flag("LIGHT_TARGET", targets.len() > 1);
        let environment = self.environment_for(settings)?;
        let bindings =
            bindings(gbuffer, Some(reference), environment.as_deref(), &self.nearest, &self.linear);
        let formats: Vec<_> = targets.iter().map(|target| target.format()).collect();
        let draw = self.pipelines.fullscreen(
            &format!("decoded: {}", gbuffer.mode),
            fragment,
            bindings,
            &formats,
        )?;
        let cleared: Vec<_> = targets.iter().map(|&target| (target, Use::ClearedColor)).collect();
        draw.run(commands, "decoded normal", &cleared, area)
    }
}

fn reader(
    file: &'static str,
    settings: &Settings,
    gbuffer: &GBuffer,
    has_attribute: bool,
) -> Shader {
    Shader::with_codec(file, &gbuffer.mode, Role::Reader)
        .choice(settings.shading)
        .flag("EMISSION_TARGET", gbuffer.emission.is_some())
        .flag("ATTRIBUTE_TARGET", has_attribute)
        .flag("KEY_LIGHT", settings.environment.panorama.is_none())
        .flag("NO_BORDER", settings.environment.lacks_border)
}

/// As `gbuffer.glsl` numbers them.
fn bindings<'a>(
    gbuffer: &'a GBuffer,
    attribute: Option<&'a Image>,
    environment: Option<&'a Image>,
    nearest: &'a Sampler,
    linear: &'a Sampler,
) -> Vec<(u32, Binding<'a>)> {
    let filters = matches!(gbuffer.mode.fault().injection, Injection::Filter);
    let mut bindings = vec![
        (0, Binding::Uniform(gbuffer.uniform)),
        (1, Binding::Texture(&gbuffer.normal, if filters { linear } else { nearest })),
        (2, Binding::Texture(&gbuffer.base_color, nearest)),
        (3, Binding::Texture(&gbuffer.depth, nearest)),
    ];
    bindings.extend(gbuffer.material.as_ref().map(|image| (4, Binding::Texture(image, nearest))));
    bindings.extend(attribute.map(|image| (5, Binding::Texture(image, nearest))));
    bindings.extend(environment.map(|image| (6, Binding::Texture(image, linear))));
    bindings.extend(gbuffer.emission.as_ref().map(|image| (7, Binding::Texture(image, nearest))));
    bindings
}
