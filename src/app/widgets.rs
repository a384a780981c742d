//! What the panels share.

use egui::{Color32, RichText, Sense, Ui};

use super::{
    keys::{HOTKEYS, OTHER_INPUT},
    readout::Readout,
};
use crate::{gpu::PassTime, lessons::Lines, render::Inspection};

pub const WARNING: Color32 = Color32::from_rgb(255, 190, 90);

/// What the device has reported.
#[derive(Default)]
pub struct Readings {
    pub device: String,
    pub times: Vec<PassTime>,
    pub inspection: Option<Inspection>,
    pub readouts: Vec<Readout>,
}

pub fn keys(ui: &mut Ui) {
    let rows = HOTKEYS.iter().map(|key| (key.name, key.does)).chain(OTHER_INPUT);
    grid(ui, "keys", |ui| {
        for (key, does) in rows {
            ui.strong(key);
            ui.add(egui::Label::new(does).wrap_mode(egui::TextWrapMode::Extend));
            ui.end_row();
        }
    });
}

pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(6.0);
    ui.label(RichText::new(text).strong().size(14.0));
}

pub fn grid(ui: &mut Ui, id: impl std::hash::Hash + std::fmt::Debug, rows: impl FnOnce(&mut Ui)) {
    egui::Grid::new(id).num_columns(2).min_row_height(14.0).show(ui, rows);
}

/// A row of a [`grid`], with a setting's widget and its tooltip.
pub fn row<T>(ui: &mut Ui, name: &str, tip: &str, widget: impl FnOnce(&mut Ui) -> T) -> T {
    let (label, widget) = (ui.label(name), ui.horizontal(widget));
    let both = label.rect.union(widget.response.rect);
    ui.interact(both, label.id.with("tooltip"), Sense::hover()).on_hover_text(tip);
    ui.end_row();
    widget.inner
}

pub fn lines(ui: &mut Ui, lines: &Lines) {
    let sides = [
        ("wrong", lines.wrong, lines.is_wrong_running, Color32::from_rgb(84, 36, 36)),
        ("right", lines.right, !lines.is_wrong_running, Color32::from_rgb(26, 66, 44)),
    ];
    ui.add_space(4.0);
    for (name, line, is_running, fill) in sides {
        egui::Frame::new().fill(fill).inner_margin(5).corner_radius(3).show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.label(if is_running {
                RichText::new(format!("{name}, and running now")).strong()
            } else {
                RichText::new(name)
            });
            ui.label(RichText::new(line).monospace().size(11.5).color(Color32::WHITE));
        });
    }
}

/// A row of a [`grid`], with numbers to read.
pub fn reading(ui: &mut Ui, name: &str, values: impl Into<String>) {
    ui.label(name);
    ui.label(RichText::new(values).monospace().size(11.0).color(Color32::WHITE));
    ui.end_row();
}
