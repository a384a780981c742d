//! What is wrong with the user's model. A click shows the place.

use std::sync::Arc;

use egui::{CollapsingHeader, RichText, ScrollArea, Ui};

use super::{
    state::{SceneChoice, State},
    widgets::WARNING,
};
use crate::inspect::check::CheckedModel;

/// A list any longer would slow every frame. `octalab check` gives them all.
const MAX_SHOWN: usize = 50;
/// In points. The settings below stay in sight.
const LIST_HEIGHT: f32 = 260.0;

pub fn show(ui: &mut Ui, state: &mut State) {
    let Some(CheckedModel { scene, report }) =
        state.model.as_ref().filter(|_| state.scene_choice() == SceneChoice::Model)
    else {
        return;
    };
    let title = match (report.faults(), report.findings.len() - report.faults()) {
        (0, 0) => RichText::new("No fault found in its normals"),
        (0, notes) => RichText::new(format!("No fault found; {notes} note(s)")),
        (faults, _) => RichText::new(format!("{faults} fault(s) in its normals")).color(WARNING),
    };
    let mut clicked = None;
    CollapsingHeader::new(title).default_open(report.faults() > 0).show_unindented(ui, |ui| {
        scrolling(ui, |ui| {
            for finding in report.findings.iter().take(MAX_SHOWN) {
                if ui
                    .button(format!("Show {}: {}", finding.severity.name(), finding.kind()))
                    .clicked()
                {
                    clicked = Some(finding.viewpoint);
                }
                let place = finding.place();
                let file = if place.contains(&scene.name) {
                    String::new()
                } else {
                    format!("{}: ", scene.name)
                };
                ui.strong(file + &place);
                ui.label(&finding.message);
            }
            for (heading, items) in [("Checked", &report.checked), ("Not judged", &report.untested)]
            {
                items.first().map(|_| ui.weak(format!("{heading}: {}.", items.join("; "))));
            }
        })
    });
    if !scene.warnings.is_empty() {
        let title = RichText::new(format!("{} warning(s) on reading it", scene.warnings.len()))
            .color(WARNING);
        CollapsingHeader::new(title).show_unindented(ui, |ui| {
            scrolling(ui, |ui| {
                scene.warnings.iter().take(MAX_SHOWN).for_each(|it| drop(ui.label(it)))
            })
        });
    }
    let (model, is_part) = (scene.clone(), !Arc::ptr_eq(scene, &state.presentation.scene));
    if is_part && ui.button("Show the whole model").clicked() {
        state.set_scene(SceneChoice::Model);
    }
    if let Some(viewpoint) = clicked {
        state.attempt(|state| state.presentation.look_at(model, &viewpoint));
    }
}

fn scrolling(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
    ScrollArea::vertical().max_height(LIST_HEIGHT).auto_shrink([false, true]).show(ui, contents);
}
