//! The frame, from top to bottom.

use std::rc::Rc;

use anyhow::Result;
use ash::vk;

use super::{
    CompareStyle, Deadline, Effect, Renderer, Settings, Size,
    context::Context,
    gbuffer::GBuffer,
    passes::{
        bulbs::bulbs,
        compare::compare,
        decals::decals,
        display::display,
        environment_inset::environment_inset,
        geometry::geometry,
        lighting::{LightingInputs, lighting},
        lights::lights,
        shadows::shadows,
        ssao::ssao,
        ssr::ssr,
        taa::taa,
        view::view,
    },
    resources::{
        history::History,
        targets::{FULL_PRECISION, HIGH_RANGE, PICTURE, Targets},
    },
};
use crate::gpu::{Commands, Image};

/// Draws the scene in the one mode that the settings name. The window, each side of a compare, the
/// inspector and the dumps all come through here.
pub(super) fn draw_mode(cx: &mut Context, output: Output) -> Result<(GBuffer, Rc<Image>)> {
    // Draw the triangles, and encode each pixel's normal into the G-buffer.
    let gbuffer = geometry(cx)?;
    cx.effect(Effect::Decals, |cx| decals(cx, &gbuffer))?;

    // Each of these passes fetches the normals again, and decodes them for itself.
    let inputs = LightingInputs {
        shadow_mask: cx.effect(Effect::Shadows, |cx| shadows(cx, &gbuffer))?,
        occlusion: cx.effect(Effect::Ssao, |cx| ssao(cx, &gbuffer))?,
        lamp_light: cx.effect(Effect::Lights, |cx| lights(cx, &gbuffer))?,
        true_normals: None,
    };

    let mut picture = if cx.effects == cx.effects.of_gbuffer() {
        // Fetch each normal, decode it, and shade. That is already the picture.
        lighting(cx, &gbuffer, &inputs, output)?.light
    } else {
        // The same, but the light stays linear and in high range until the last pass.
        let lit = lighting(cx, &gbuffer, &inputs, Output::LinearLight(HIGH_RANGE))?;
        let light = cx.effect(Effect::Ssr, |cx| ssr(cx, &gbuffer, &lit))?.unwrap_or(lit.light);
        bulbs(cx, &gbuffer, &light)?;
        let average = cx.effect(Effect::Taa, |cx| taa(cx, &gbuffer, &light))?;
        display(cx, &average.unwrap_or(light), output)?
    };

    if !cx.settings.view.is_lit() {
        picture = view(cx, &gbuffer, &picture)?;
    }
    if cx.settings.shows_environment() {
        environment_inset(cx, &picture)?;
    }
    Ok((gbuffer, picture))
}

/// What a target of colour holds, and in which format.
#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    /// Exposed, tone mapped and sRGB-encoded.
    Picture(vk::Format),
    LinearLight(vk::Format),
}

/// A frame that is recorded, and open for an overlay or a readback. The caller then copies its picture
/// to the window or to a PNG.
pub struct Frame {
    pub commands: Commands,
    pub picture: Rc<Image>,
    pub(super) deadline: Deadline,
}

impl Renderer {
    pub fn record(&mut self, settings: &Settings, size: Size) -> Result<Frame> {
        self.record_by(settings, size, Deadline::None)
    }

    pub fn record_by(
        &mut self,
        settings: &Settings,
        size: Size,
        deadline: Deadline,
    ) -> Result<Frame> {
        let mut commands = self.begin(size, deadline)?;
        // A difference is amplified, so it is taken before any rounding.
        let is_difference =
            settings.compare.as_ref().is_some_and(|it| it.style == CompareStyle::Difference);
        let output = Output::Picture(if is_difference { FULL_PRECISION } else { PICTURE });
        let (mut pictures, mut histories) = (Vec::new(), std::mem::take(&mut self.histories));
        for (side, (mode, prefix)) in settings.modes().zip(["", "compared "]).enumerate() {
            let settings = settings.with_only(mode.clone());
            let has_taa = settings.effects_in(self.scene()).has(Effect::Taa);
            let history = has_taa.then(|| History::after(histories[side].take(), &settings, size));
            let cx = Context::with_history(self, &mut commands, &settings, deadline, history)?;
            let mut cx = Context { prefix, ..cx };
            pictures.push(draw_mode(&mut cx, output)?.1);
            histories[side] = cx.history;
        }
        histories[1].take_if(|_| settings.compare.is_none());
        let picture = match &settings.compare {
            Some(how) => compare(
                &mut Context::new(self, &mut commands, settings, deadline)?,
                how,
                &pictures,
            )?,
            None => pictures.remove(0),
        };
        self.histories = histories;
        Ok(Frame { commands, picture, deadline })
    }

    /// Draws all but the last of the frames that TAA averages into a still picture.
    pub(super) fn settle(&mut self, settings: &Settings, size: Size) -> Result<()> {
        let sides = Vec::from_iter(settings.modes().map(|mode| settings.with_only(mode.clone())));
        let is_begun = |(side, history): (_, &Option<History>)| {
            history.as_ref().is_some_and(|it| it.is_only_of(side, size))
        };
        let left = if sides.iter().zip(&self.histories).all(is_begun) {
            self.frames_left()
        } else {
            self.histories = Default::default();
            if sides[0].effects_in(self.scene()).has(Effect::Taa) { settings.taa_frames } else { 0 }
        };
        (1..left).try_for_each(|_| self.record(settings, size)?.commands.submit()?.wait())
    }

    /// Gets the pipelines of these settings ready, so that a key seldom waits for the compiler. It draws a
    /// tiny frame, since a driver may compile only at the first draw. Call it again until it gives `true`.
    pub fn prewarm(&mut self, settings: &Settings) -> Result<bool> {
        /// Lavapipe compiles other code for sizes that are powers of two, which windows seldom are.
        const TINY: Size = Size { width: 3, height: 3 };
        let on_show = (
            std::mem::replace(&mut self.targets, Targets::new(&self.gpu)),
            std::mem::take(&mut self.histories),
        );
        let drawn = self
            .record_by(settings, TINY, Deadline::Now)
            .and_then(|it| it.commands.submit()?.wait());
        (self.targets, self.histories) = on_show;
        drawn.map(|()| !self.pipelines.is_compiling())
    }

    /// Moves a frame's picture to the right, to centre it beside a panel. What it uncovers is undefined.
    pub fn shift(&mut self, frame: &mut Frame, pixels: i32) -> Result<()> {
        if pixels != 0 {
            let centred = self.targets.get("centred picture".into(), PICTURE, self.targets.size)?;
            frame.commands.blit("centre", &frame.picture, &centred, pixels)?;
            frame.picture = centred;
        }
        Ok(())
    }

    /// Lets go of what the last frame did not use, and starts recording.
    pub(super) fn begin(&mut self, size: Size, deadline: Deadline) -> Result<Commands> {
        if deadline != Deadline::Now {
            self.pipelines.trim();
        }
        self.targets.start_frame(size);
        Commands::begin(&self.gpu)
    }
}
