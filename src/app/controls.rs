//! A setting's controls, each a row of a grid with a tooltip.

use std::ops::RangeInclusive;

use egui::{Button, ComboBox, Slider, SliderClamping, Ui, emath::Numeric};

use super::widgets::row;
use crate::registry::Choice;

/// One entry of a drop-down list. With a reason for rejection, it cannot be chosen and says why.
pub struct Entry<T> {
    pub value: T,
    pub name: String,
    pub summary: &'static str,
    pub rejection: Option<&'static str>,
}

impl<T: Choice> Entry<T> {
    pub fn of(value: T, rejection: Option<&'static str>) -> Self {
        Self { value, name: value.name().into(), summary: value.summary(), rejection }
    }
}

/// Gives the entry that was clicked. With no `current` one, it reads "none".
pub fn list<T>(
    ui: &mut Ui,
    name: &str,
    tip: &str,
    current: &str,
    entries: impl Iterator<Item = Entry<T>>,
) -> Option<T> {
    let (mut chosen, shown) = (None, if current.is_empty() { "none" } else { current });
    row(ui, name, tip, |ui| {
        let list = ComboBox::from_id_salt(name).selected_text(shown).width(170.0).height(480.0);
        list.truncate().show_ui(ui, |ui| {
            for entry in entries {
                let button = ui.add_enabled(
                    entry.rejection.is_none(),
                    Button::selectable(entry.name == current, &entry.name),
                );
                let button = button
                    .on_hover_text(entry.summary)
                    .on_disabled_hover_text(entry.rejection.unwrap_or_default());
                if button.clicked() {
                    chosen = Some(entry.value);
                }
            }
        });
    });
    chosen
}

pub fn choose<T: Choice>(ui: &mut Ui, name: &str, tip: &str, value: &mut T) {
    let entries = T::all().map(|row| Entry::of(row, None));
    *value = list(ui, name, tip, value.name(), entries).unwrap_or(*value);
}

/// A flag may have set a value outside the slider's range, which only an edit should change.
pub fn slider<T: Numeric>(value: &mut T, range: RangeInclusive<T>) -> Slider<'_> {
    Slider::new(value, range).clamping(SliderClamping::Edits)
}

/// Gives whether it was changed.
pub fn number(ui: &mut Ui, name: &str, tip: &str, slider: Slider) -> bool {
    row(ui, name, tip, |ui| ui.add(slider)).changed()
}

pub fn switch(ui: &mut Ui, name: &str, tip: &str, value: &mut bool) {
    row(ui, "", tip, |ui| ui.checkbox(value, name));
}

/// A value that is set only while its box is ticked. A range that starts above zero is logarithmic.
pub fn optional(
    ui: &mut Ui,
    name: &str,
    tip: &str,
    value: &mut Option<f32>,
    usual: f32,
    range: RangeInclusive<f32>,
) {
    row(ui, name, tip, |ui| {
        let (mut is_set, mut number) = (value.is_some(), value.unwrap_or(usual));
        ui.checkbox(&mut is_set, "");
        ui.spacing_mut().slider_width = 84.0;
        let logarithmic = *range.start() > 0.0;
        is_set |= ui.add(slider(&mut number, range).logarithmic(logarithmic)).changed();
        *value = is_set.then_some(number);
    });
}
