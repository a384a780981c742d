//! The panel on the left: every setting, the current fault, the G-buffer and the pass times.

use egui::{CollapsingHeader, ComboBox, RichText, Slider, SliderClamping, Ui};

use super::{
    keys::Action,
    lesson_panel, model_panel,
    state::{Inspector, SceneChoice, State},
    widgets::{self, Readings, WARNING, grid, heading, reading, row},
};
use crate::{
    catalogue::{Fault, Format, Preset},
    registry::{Choice, Cycle},
    render::{Codec, Compare, ErrorScale, Layout, Light},
    scene::{from_angles, to_angles},
};

/// One entry of a drop-down list. With a reason for rejection, it cannot be chosen and says why.
struct Entry<T> {
    value: T,
    name: String,
    summary: &'static str,
    rejection: Option<&'static str>,
}

impl<T: Choice> Entry<T> {
    fn of(value: T, rejection: Option<&'static str>) -> Self {
        Self { value, name: value.name().into(), summary: value.summary(), rejection }
    }
}

fn list<T>(
    ui: &mut Ui,
    name: &str,
    current: &str,
    entries: impl Iterator<Item = Entry<T>>,
) -> Option<T> {
    let mut chosen = None;
    row(ui, name, |ui| {
        ComboBox::from_id_salt(name)
            .selected_text(current)
            .width(170.0)
            .height(480.0)
            .truncate()
            .show_ui(ui, |ui| {
                for entry in entries {
                    let button = ui.add_enabled(
                        entry.rejection.is_none(),
                        egui::Button::selectable(entry.name == current, &entry.name),
                    );
                    if button
                        .on_hover_text(entry.summary)
                        .on_disabled_hover_text(entry.rejection.unwrap_or_default())
                        .clicked()
                    {
                        chosen = Some(entry.value);
                    }
                }
            });
    });
    chosen
}

fn choose<T: Choice>(ui: &mut Ui, name: &str, value: &mut T) {
    *value =
        list(ui, name, value.name(), T::all().map(|row| Entry::of(row, None))).unwrap_or(*value);
}

/// A flag may have set a value outside the slider's range, which only an edit should change.
fn slider<T: egui::emath::Numeric>(
    value: &mut T,
    range: std::ops::RangeInclusive<T>,
) -> Slider<'_> {
    Slider::new(value, range).clamping(SliderClamping::Edits)
}

fn toggle(ui: &mut Ui, state: &mut State, mut is_on: bool, text: &str, action: Action) {
    if ui.toggle_value(&mut is_on, text).changed() {
        state.apply(action);
    }
}

pub fn show(ui: &mut Ui, state: &mut State, readings: &Readings) {
    if let Some(failure) = state.notice.as_ref().filter(|notice| notice.until.is_none()) {
        ui.add_space(6.0);
        ui.colored_label(WARNING, &failure.text);
        ui.separator();
    }
    if let Some(place) = state.presentation.lesson {
        lesson_panel::show(ui, state, place);
        CollapsingHeader::new("Settings").show_unindented(ui, |ui| settings(ui, state, readings));
    } else {
        ui.add_space(8.0);
        ui.horizontal(|ui| {
            if ui.button("Start the lessons").clicked() {
                state.apply(Action::Step(Cycle::Next));
            }
            lesson_panel::menu(ui, state);
            if ui.button("Open").on_hover_text("A model, or a codec's file").clicked() {
                state.apply(Action::Open);
            }
        });
        model_panel::show(ui, state);
        settings(ui, state, readings);
    }
}

fn settings(ui: &mut Ui, state: &mut State, readings: &Readings) {
    heading(ui, "Mode");
    grid(ui, "mode", |ui| mode(ui, state));
    fault(ui, state);
    heading(ui, "Picture");
    grid(ui, "picture", |ui| picture(ui, state));
    ui.horizontal_wrapped(|ui| {
        toggle(
            ui,
            state,
            state.presentation.settings.compare.is_some(),
            "Compare (C)",
            Action::ToggleCompare,
        );
        toggle(
            ui,
            state,
            state.inspector != Inspector::Off,
            "Inspect (I)",
            Action::ToggleInspector,
        );
        toggle(ui, state, state.shows_readout, "Measure (M)", Action::ToggleReadout);
        toggle(ui, state, false, "Capture (R)", Action::Capture);
        toggle(ui, state, false, "Screenshot (P)", Action::Screenshot);
        toggle(ui, state, state.shows_help, "Help (H)", Action::ToggleHelp);
    });
    if let Some(compare) = &mut state.presentation.settings.compare {
        grid(ui, "compare", |ui| compared(ui, compare, &state.available));
    }

    heading(
        ui,
        &format!(
            "G-buffer: {} bytes a pixel",
            Layout::bytes_per_pixel(state.mode(), &state.presentation.scene)
        ),
    );
    grid(ui, "layout", |ui| {
        for target in Layout::rows(state.mode(), &state.presentation.scene) {
            ui.label(
                RichText::new(format!(
                    "{}  {}",
                    target.bytes,
                    target.format.trim_end_matches("_PACK32")
                ))
                .monospace()
                .size(10.5),
            );
            ui.label(target.holds);
            ui.end_row();
        }
    });
    ui.add_space(4.0);
    CollapsingHeader::new("Light, camera and material")
        .show_unindented(ui, |ui| grid(ui, "stage", |ui| stage(ui, state)));
    CollapsingHeader::new("Pass times").show_unindented(ui, |ui| {
        let passes = readings
            .times
            .iter()
            .filter(|time| !["read back", "centre", "present"].contains(&time.name));
        grid(ui, "times", |ui| {
            passes.for_each(|time| reading(ui, time.name, format!("{:7.2} ms", time.ms)))
        });
        ui.small(&readings.device);
    });
    CollapsingHeader::new("Keys").show_unindented(ui, widgets::keys);
}

const UNAVAILABLE: &str = "unavailable on this device";

fn presets(available: &[&'static Format]) -> impl Iterator<Item = Entry<&'static Preset>> {
    let is_missing =
        |preset: &Preset| !preset.mode().is_ok_and(|mode| available.contains(&mode.format()));
    <&Preset>::all().map(move |preset| Entry::of(preset, is_missing(preset).then_some(UNAVAILABLE)))
}

fn mode(ui: &mut Ui, state: &mut State) {
    let mode = state.mode().clone();
    let codecs = state.codecs().into_iter().map(|codec| Entry {
        name: codec.to_string(),
        summary: if let Codec::BuiltIn(encoding) = codec {
            encoding.summary
        } else {
            "Your own codec."
        },
        rejection: state.format_for(&codec).is_none().then_some(UNAVAILABLE),
        value: codec,
    });
    if let Some(codec) = list(ui, "encoding (E)", &mode.codec().to_string(), codecs) {
        state.set_codec(&codec);
    }
    let format_entry = |format| {
        Entry::of(
            format,
            mode.codec()
                .rejection_reason(format)
                .or((!state.available.contains(&format)).then_some(UNAVAILABLE)),
        )
    };
    if let Some(format) =
        list(ui, "format (F)", mode.format().name, <&Format>::all().map(format_entry))
    {
        state.set_codec_and_format(mode.codec(), format);
    }
    let faults = <&Fault>::all()
        .map(|fault| Entry::of(fault, fault.rejection_reason(mode.encoding(), mode.format())));
    let with_fault =
        list(ui, "fault (B)", mode.fault().name, faults).map(|fault| mode.with_fault(fault));
    let preset =
        list(ui, "engine", mode.preset().map_or("", Choice::name), presets(&state.available))
            .map(|preset| mode.beside(preset.name));
    if let Some(chosen) = with_fault.or(preset) {
        state.attempt(|state| chosen.map(|mode| state.presentation.settings.mode = mode));
    }
    choose(ui, "space", &mut state.presentation.settings.mode.space);
    choose(ui, "rounding", &mut state.presentation.settings.mode.rounding);
}

/// The fault's text or, with none, the preset's.
fn fault(ui: &mut Ui, state: &mut State) {
    let fault = state.mode().fault();
    if fault == Fault::none() {
        state.mode().preset().inspect(|preset| {
            drop(ui.label(format!("Read from: {} {}", preset.read_from, preset.differs)))
        });
        return;
    }
    ui.add_space(4.0);
    ui.colored_label(WARNING, fault.summary);
    ui.label(fault.symptom);
    ui.label(format!("Fix: {}", fault.fix));
    if state.presentation.scene.name == fault.scene {
        ui.label(RichText::new(fault.look).strong());
    } else if ui
        .button(format!("Show it in the {} scene", fault.scene))
        .on_hover_text(fault.look)
        .clicked()
        && let Ok(scene) = Choice::named(fault.scene)
    {
        state.set_scene(SceneChoice::BuiltIn(scene));
    }
}

fn picture(ui: &mut Ui, state: &mut State) {
    let scenes = state.scenes().into_iter().map(|value| {
        let (name, summary) = match value {
            SceneChoice::BuiltIn(scene) => (scene.name.into(), scene.summary),
            SceneChoice::Model => (
                state.model.as_ref().map(|model| model.scene.name.clone()).unwrap_or_default(),
                "Your own model.",
            ),
        };
        Entry { value, name, summary, rejection: None }
    });
    if let Some(scene) = list(ui, "scene (S)", &state.presentation.scene.name, scenes) {
        state.set_scene(scene);
    }
    let settings = &mut state.presentation.settings;
    choose(ui, "view (V)", &mut settings.view);
    choose(ui, "shading (L)", &mut settings.shading);
    row(ui, "stretch (T)", |ui| {
        ui.add(slider(&mut settings.stretch.factor, 1.0..=40.0).logarithmic(true))
    });
    if settings.view.is_error() || state.shows_readout {
        let mut linear =
            if let ErrorScale::UpTo(high) = settings.error_scale { Some(high) } else { None };
        optional(ui, "linear error", &mut linear, 1.0, 0.001..=180.0);
        settings.error_scale = linear.map_or(ErrorScale::Logarithmic, ErrorScale::UpTo);
    }
    if state.presentation.scene.has_normal_maps() {
        choose(ui, "normal maps", &mut settings.map_storage);
        row(ui, "", |ui| ui.checkbox(&mut settings.directx_maps, "DirectX maps (+Y down)"));
    }
}

fn compared(ui: &mut Ui, compare: &mut Compare, available: &[&'static Format]) {
    let current = compare.mode.preset().map_or(compare.mode.to_string(), ToString::to_string);
    if let Some(preset) = list(ui, "other side", &current, presets(available))
        && let Ok(mode) = compare.mode.beside(preset.name)
    {
        compare.mode = mode;
    }
    let mut style = compare.style;
    choose(ui, "shown as (D)", &mut style);
    if style != compare.style {
        compare.restyle(style);
    }
}

fn stage(ui: &mut Ui, state: &mut State) {
    let settings = &mut state.presentation.settings;
    let mut angles = to_angles(settings.to_light()).map(f64::to_degrees);
    let around =
        row(ui, "light around", |ui| ui.add(slider(&mut angles.x, -180.0..=180.0).max_decimals(0)));
    let above =
        row(ui, "light above", |ui| ui.add(slider(&mut angles.y, -90.0..=90.0).max_decimals(0)));
    if (around | above).changed() {
        settings.light = Light::From(from_angles(angles.map(f64::to_radians)));
    }
    row(ui, "field of view", |ui| ui.add(slider(&mut settings.camera.fov_deg, 1.0..=120.0)));
    row(ui, "stretch pivot", |ui| ui.add(slider(&mut settings.stretch.pivot, 0.0..=1.0)));
    optional(ui, "roughness", &mut settings.roughness, 0.3, 0.0..=1.0);
    optional(ui, "metallic", &mut settings.metallic, 0.0, 0.0..=1.0);
    row(ui, "exposure", |ui| ui.add(slider(&mut settings.exposure, -4.0..=4.0)));
    row(ui, "", |ui| ui.checkbox(&mut settings.clay, "clay"));
    row(ui, "", |ui| ui.checkbox(&mut settings.two_sided, "two-sided"));
}

/// A value that is set only while its box is ticked. A range that starts above zero is logarithmic.
fn optional(
    ui: &mut Ui,
    name: &str,
    value: &mut Option<f32>,
    usual: f32,
    range: std::ops::RangeInclusive<f32>,
) {
    row(ui, name, |ui| {
        let (mut is_set, mut number) = (value.is_some(), value.unwrap_or(usual));
        ui.checkbox(&mut is_set, "");
        ui.spacing_mut().slider_width = 84.0;
        let logarithmic = *range.start() > 0.0;
        is_set |= ui.add(slider(&mut number, range).logarithmic(logarithmic)).changed();
        *value = is_set.then_some(number);
    });
}
