//! The panel's rows for the effects, and for what each pass costs.

use egui::{Grid, Ui};

use super::{
    controls::{number, slider},
    state::State,
    widgets::{Readings, grid, reading, row},
};
use crate::{gpu::PassTime, io::limits, registry::Choice, render::Effect};

pub fn switches(ui: &mut Ui, state: &mut State) {
    let effects = &mut state.presentation.settings.effects;
    row(
        ui,
        "effects (X)",
        "The other passes of a deferred frame. Click one to turn it on or off.",
        |ui| {
            Grid::new("effects").spacing([3.0, 3.0]).show(ui, |ui| {
                for (effect, place) in Effect::all().zip(1..) {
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
                    if place % 3 == 0 {
                        ui.end_row();
                    }
                }
            });
        },
    );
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
