//! Frames that are read back to the CPU, with their labels.

use anyhow::{Context as _, Result};
use image::RgbaImage;

use crate::{
    gpu::{Commands, Image, Readback},
    render::{
        Deadline, Effects, Overlay, Renderer, Settings, Size,
        context::Context,
        frame::{Output, draw_mode},
        passes::{
            attribute::attribute,
            lighting::{LightingInputs, lighting},
        },
        resources::targets::PICTURE,
        view::Attribute,
    },
};

impl Renderer {
    /// The frame, with whatever `paint` draws over it. One point is one pixel.
    pub fn still(
        &mut self,
        settings: &Settings,
        size: Size,
        paint: impl Fn(&egui::Painter),
    ) -> Result<RgbaImage> {
        self.settle(settings, size)?;
        let frame = self.record(settings, size)?;
        finish(frame.commands, &frame.picture, paint)
    }

    /// The lit frame with no effects, and the same G-buffer lit with the normals that its encoder was given, so that nothing else differs.
    pub fn with_and_without_loss(
        &mut self,
        settings: &Settings,
        size: Size,
    ) -> Result<[RgbaImage; 2]> {
        let settings = &Settings { effects: Effects::NONE, ..settings.clone() };
        let (mut commands, output) = (self.begin(size, Deadline::None)?, Output::Picture(PICTURE));
        let cx = &mut Context::new(self, &mut commands, settings, Deadline::None)?;
        let ((gbuffer, picture), normals) =
            (draw_mode(cx, output)?, attribute(cx, Attribute::Unencoded)?);
        let lossless = lighting(
            cx,
            &gbuffer,
            &LightingInputs { true_normals: Some(normals), ..LightingInputs::default() },
            output,
        )?;
        let [lossy, lossless] =
            [&picture, &lossless.light].map(|it| commands.read_back(it, size.into()));
        let done = commands.submit()?;
        Ok([image_of(&done.read(lossy?)?, size)?, image_of(&done.read(lossless?)?, size)?])
    }
}

fn finish(
    mut commands: Commands,
    picture: &Image,
    paint: impl Fn(&egui::Painter),
) -> Result<RgbaImage> {
    let Size { width, height } = picture.size();
    let screen =
        egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(width as f32, height as f32));
    let context = egui::Context::default();
    let input = egui::RawInput { screen_rect: Some(screen), ..Default::default() };
    let mut output = context.run_ui(input, |ui| paint(&ui.painter().with_clip_rect(screen)));
    let mut overlay = Overlay::new(commands.gpu())?;
    let drawing = overlay.prepare(&context, &mut output)?;
    overlay.draw(&mut commands, &drawing, picture)?;
    let pixels = commands.read_back(picture, picture.size().into())?;
    image_of(&commands.submit()?.read(pixels)?, picture.size())
}

fn image_of(pixels: &Readback, size: Size) -> Result<RgbaImage> {
    RgbaImage::from_raw(size.width, size.height, pixels.to_vec()?)
        .context("the readback has the wrong size")
}
