//! The panel while a lesson runs: its text, and the way back and on.

use egui::{Align, Button, ComboBox, Layout, RichText, Ui, vec2};

use super::{
    effects_panel,
    keys::Action,
    state::State,
    widgets::{Readings, WARNING, grid, lines},
};
use crate::{
    lessons::{Lesson, Place},
    registry::{Choice, Cycle},
};

pub fn show(ui: &mut Ui, state: &mut State, place: Place, readings: &Readings) {
    ui.add_space(10.0);
    ui.label(RichText::new(place.lesson.summary).strong().size(17.0));
    ui.label(place.progress());
    ui.add_space(4.0);
    // Above the text, so that they stay under the pointer from step to step.
    ui.horizontal(|ui| {
        let button = |text| Button::new(RichText::new(text).size(15.0)).min_size(vec2(80.0, 28.0));
        if ui.add_enabled(place.previous().is_some(), button("Back")).clicked() {
            state.apply(Action::Step(Cycle::Previous));
        }
        let next = place
            .next()
            .map(|next| if next.lesson == place.lesson { "Next" } else { "Next lesson" });
        if ui.add(button(next.unwrap_or("Finish")).selected(true)).clicked() {
            state.apply(next.map_or(Action::LeaveLesson, |_| Action::Step(Cycle::Next)));
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if ui.button("Leave").clicked() {
                state.apply(Action::LeaveLesson)
            }
        });
    });
    ui.small("or use the arrow keys");
    ui.add_space(8.0);
    ui.label(RichText::new(place.step().caption).size(15.0).color(egui::Color32::from_gray(235)));
    state.presentation.lines().inspect(|it| lines(ui, it));
    ui.add_space(10.0);
    ui.label(RichText::new(format!("Try it: {}", place.step().try_this)).size(15.0).color(WARNING));
    if place.step().shows_costs {
        ui.add_space(10.0);
        grid(ui, "lamps", |ui| effects_panel::lamp_count(ui, state));
        ui.push_id("lesson", |ui| effects_panel::pass_times(ui, readings));
    }
    ui.add_space(14.0);
    ui.separator();
    menu(ui, state);
}

pub fn menu(ui: &mut Ui, state: &mut State) {
    ComboBox::from_id_salt("lessons").selected_text("All lessons").height(480.0).show_ui(
        ui,
        |ui| {
            for lesson in <&Lesson>::all() {
                let is_current =
                    state.presentation.lesson.is_some_and(|place| place.lesson == lesson);
                if ui
                    .selectable_label(is_current, format!("{}   {}", lesson.key, lesson.summary))
                    .clicked()
                {
                    state.apply(Action::Lesson(lesson));
                }
            }
        },
    );
}
