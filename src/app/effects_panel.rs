//! The panel's rows for the effects, and for what each pass costs.

use std::iter::repeat;

use egui::Ui;

use super::{
    controls::{number, slider},
    state::State,
    widgets::{Readings, grid, reading, row},
};
use crate::{gpu::PassTime, io::limits, registry::Choice, render::Effect};

pub fn switches(ui: &mut Ui, state: &mut State) {
    let effects = &mut state.presentation.settings.effects;
    let hint = "The other passes of a deferred frame. Click one to turn it on or off.";
    for (three, name) in
        Vec::from_iter(Effect::all()).chunks(3).zip(["effects (X)"].into_iter().chain(repeat("")))
    {
        row(ui, name, hint, |ui| {
            for &effect in three {
                let is_on = effects.has(effect);
                if ui
                    .selectable_label(is_on, effect.name())
                    .on_hover_text(effect.summary())
                    .clicked()
                {
                    *effects = if is_on {
                        effects.filtered(|it| it != effect)
                    } else {
                        effects.with([effect])
                    };
                }
            }
        });
    }
    lamp_count(ui, state);
}

pub fn lamp_count(ui: &mut Ui, state: &mut State) {
    if state.presentation.scene.has_moving_lamps() {
        let count = slider(&mut state.presentation.settings.lamp_count, 1..=limits::LAMPS);
        number(ui, "lamps", "How many lamps the hall has.", count.logarithmic(true));
    }
}

pub fn pass_times(ui: &mut Ui, readings: &Readings) {
    let is_of_frame =
        |time: &PassTime| !["read back", "upload", "centre", "present"].contains(&time.name);
    grid(ui, "times", |ui| {
        for time in PassTime::by_name(&readings.times).into_iter().filter(is_of_frame) {
            reading(ui, time.name, format!("{:7.2} ms", time.ms));
        }
    });
    ui.small(&readings.device);
}
