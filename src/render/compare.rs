//! Two modes in one picture. Each goes through both passes, with a whole G-buffer of its own.

use anyhow::Result;

use super::{
    Compare, CompareStyle, Renderer, Settings, gbuffer::GBuffer, shaders::Shader,
    targets::FULL_PRECISION,
};
use crate::gpu::{Binding, Commands, Image, Use};

impl Renderer {
    pub(super) fn compare(
        &mut self,
        commands: &mut Commands,
        settings: &Settings,
        compare: &Compare,
        picture: &Image,
    ) -> Result<Vec<GBuffer>> {
        let width = picture.size().width;
        let shift = if compare.style == CompareStyle::SideBySide { width as i32 / 4 } else { 0 };
        let mut main = self.gbuffer(commands, settings, "G-buffer", &settings.mode, shift)?;
        let mut other =
            self.gbuffer(commands, settings, "compared G-buffer", &compare.mode, -shift)?;
        self.geometry_pass(commands, settings, &mut main)?;
        self.geometry_pass(commands, settings, &mut other)?;

        if compare.style == CompareStyle::Difference {
            let first = self.targets.get("unrounded picture", FULL_PRECISION)?;
            let second = self.targets.get("compared unrounded picture", FULL_PRECISION)?;
            self.lighting_pass(commands, settings, &[(&main, 0..width)], &first)?;
            self.lighting_pass(commands, settings, &[(&other, 0..width)], &second)?;
            self.difference_pass(commands, [&first, &second], picture)?;
        } else {
            let divider = compare.first_column(width);
            self.lighting_pass(
                commands,
                settings,
                &[(&main, 0..divider), (&other, divider..width)],
                picture,
            )?;
        }
        Ok(vec![main, other])
    }

    fn difference_pass(
        &mut self,
        commands: &mut Commands,
        pictures: [&Image; 2],
        target: &Image,
    ) -> Result<()> {
        let fragment = Shader::of("difference.frag").define("GAIN", Compare::GAIN);
        let bindings =
            (0..).zip(pictures.map(|picture| Binding::Texture(picture, &self.nearest))).collect();
        let draw =
            self.pipelines.fullscreen("difference", fragment, bindings, &[target.format()])?;
        draw.run(commands, "difference", &[(target, Use::ReplacedColor)], target.size().into())
    }
}
