//! One mode's normals and light in full precision, for the dumps, the readout and the inspector.

use std::rc::Rc;

use anyhow::Result;

use crate::{
    gpu::Image,
    registry::Choice,
    render::{
        Environment, Mode, Settings,
        context::Context,
        frame::{Output, draw_mode},
        passes::{
            attribute::attribute,
            decoded::decoded,
            lighting::{LightingInputs, lighting},
        },
        resources::targets::FULL_PRECISION,
        view::Attribute,
    },
    scene::Stretch,
};

pub struct Probe {
    /// The G-buffer's normal target.
    pub stored: Rc<Image>,
    pub reference: Rc<Image>,
    /// With the light's error in alpha.
    pub decoded: Rc<Image>,
    /// Linear.
    pub light: Rc<Image>,
}

impl Probe {
    /// The settings to probe a mode with. They leave out whatever only changes how it is shown.
    pub fn settings(shown: &Settings, mode: &Mode) -> Settings {
        let environment = Environment { has_inset: false, ..shown.environment.clone() };
        let own = shown.with_only(mode.clone());
        Settings {
            view: Choice::first(),
            stretch: Stretch::NONE,
            effects: own.effects.with(shown.view.effect).of_gbuffer(),
            environment,
            ..own
        }
    }

    pub fn draw(cx: &mut Context) -> Result<Self> {
        let output = Output::LinearLight(FULL_PRECISION);
        let (gbuffer, light) = draw_mode(cx, output)?;
        let reference = attribute(cx, Attribute::Reference)?;
        let true_light = lighting(
            cx,
            &gbuffer,
            &LightingInputs { true_normals: Some(reference.clone()), ..LightingInputs::default() },
            output,
        )?;
        let decoded = decoded(cx, &gbuffer, [&light, &true_light.light])?;
        Ok(Self { stored: gbuffer.normal, reference, decoded, light })
    }
}
