//! The passes that read the G-buffer: lighting, and its full-precision twin for the instruments.

use std::ops::Range;

use anyhow::Result;
use ash::vk;

use super::{
    Compare, Layout, Renderer, Settings,
    frame::Side,
    shaders::{self, Role},
    source::Source,
    uniforms::{COLOR_STOPS, FrameUniform},
};
use crate::{
    codec::Injection,
    gpu::{Binding, Commands, Image, Sampler, Use},
};

impl Renderer {
    /// Shows each side in its columns of `target`.
    pub(super) fn lighting_pass(
        &mut self,
        commands: &mut Commands,
        settings: &Settings,
        sides: &[(&Side, Range<u32>)],
        target: &Image,
    ) -> Result<()> {
        let mut draws = Vec::new();
        for (side, columns) in sides.iter().filter(|(_, columns)| !columns.is_empty()) {
            let attribute = side.attribute.as_deref();
            let fragment = reader("lighting.frag", settings, side, attribute.is_some())
                .including("VIEW", &format!("views/{}.glsl", settings.view.shader));
            let bindings = bindings(side, attribute, &self.nearest, &self.linear);
            let draw = self.pipelines.fullscreen(
                &format!("lighting: {}", side.mode),
                fragment,
                bindings,
                &[target.format],
            )?;
            let offset = vk::Offset2D { x: columns.start as i32, y: 0 };
            draws.push((
                draw,
                vk::Rect2D { offset, extent: target.size.width(columns.end - columns.start) },
            ));
        }
        let sampled = draws.iter().flat_map(|(draw, _)| draw.uses());
        let uses: Vec<_> = sampled.chain([(target, Use::ReplacedColor)]).collect();
        commands.pass("lighting", &uses, |pass| {
            draws.iter().for_each(|(draw, area)| draw.draw(pass, *area))
        });
        Ok(())
    }

    pub(super) fn difference_pass(
        &mut self,
        commands: &mut Commands,
        pictures: [&Image; 2],
        target: &Image,
    ) -> Result<()> {
        let fragment = Source::of("difference.frag").with("GAIN", Compare::GAIN);
        let bindings =
            (0..).zip(pictures.map(|picture| Binding::Texture(picture, &self.nearest))).collect();
        let draw = self.pipelines.fullscreen("difference", fragment, bindings, &[target.format])?;
        draw.run(commands, "difference", &[(target, Use::ReplacedColor)], target.size.into());
        Ok(())
    }

    /// Writes the decoded normal and the light's error to the first target, and the light to any second.
    pub(super) fn decoded_pass(
        &mut self,
        commands: &mut Commands,
        settings: &Settings,
        side: &Side,
        reference: &Image,
        targets: &[&Image],
        area: vk::Rect2D,
    ) -> Result<()> {
        let fragment =
            reader("decoded.frag", settings, side, true).flag("LIGHT_TARGET", targets.len() > 1);
        let bindings = bindings(side, Some(reference), &self.nearest, &self.linear);
        let formats: Vec<_> = targets.iter().map(|target| target.format).collect();
        let draw = self.pipelines.fullscreen(
            &format!("decoded: {}", side.mode),
            fragment,
            bindings,
            &formats,
        )?;
        let cleared: Vec<_> = targets.iter().map(|&target| (target, Use::ClearedColor)).collect();
        draw.run(commands, "decoded normal", &cleared, area);
        Ok(())
    }
}

fn reader(file: &'static str, settings: &Settings, side: &Side, has_attribute: bool) -> Source {
    Layout::of(&side.mode)
        .applied_to(shaders::with_codec(file, &side.mode, Role::Reader))
        .including("SHADING", &format!("shading/{}.glsl", settings.shading))
        .flag("ATTRIBUTE_TARGET", has_attribute)
        .with("FORMAT_CHANNELS", side.mode.format().channels())
        .with("COLOR_STOPS", COLOR_STOPS)
}

/// As `gbuffer.glsl` numbers them.
fn bindings<'a>(
    side: &'a Side,
    attribute: Option<&'a Image>,
    nearest: &'a Sampler,
    linear: &'a Sampler,
) -> Vec<(u32, Binding<'a>)> {
    let gbuffer = &side.gbuffer;
    let filters = matches!(side.mode.fault().injection, Injection::Filter);
    let mut bindings = vec![
        (0, Binding::element::<FrameUniform>(&side.uniform, 0)),
        (1, Binding::Texture(&gbuffer.normal, if filters { linear } else { nearest })),
        (2, Binding::Texture(&gbuffer.base_color, nearest)),
        (3, Binding::Texture(&gbuffer.depth, nearest)),
    ];
    bindings.extend(gbuffer.material.as_ref().map(|image| (4, Binding::Texture(image, nearest))));
    bindings.extend(attribute.map(|image| (5, Binding::Texture(image, nearest))));
    bindings
}
