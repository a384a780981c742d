//! The panel on the left: every setting, the current fault, the G-buffer and the pass times.

use egui::{Button, CollapsingHeader, RichText, Ui};

use super::{
    controls::{Entry, choose, list, number, optional, slider, switch},
    effects_panel,
    keys::Action,
    lesson_panel, model_panel,
    state::{Inspector, SceneChoice, State},
    widgets::{self, Readings, WARNING, grid, heading},
};
use crate::{
    catalogue::{Fault, Format, Preset},
    registry::{Choice, Cycle},
    render::{Codec, Compare, ErrorScale, GBufferLayout, Light, Mode, Rounding, VertexStorage},
    scene::{from_angles, showroom, to_angles},
};

pub fn show(ui: &mut Ui, state: &mut State, readings: &Readings) {
    if let Some(failure) = state.notice.as_ref().filter(|notice| notice.until.is_none()) {
        ui.add_space(6.0);
        ui.colored_label(WARNING, &failure.text);
        ui.separator();
    }
    if let Some(place) = state.presentation.lesson {
        lesson_panel::show(ui, state, place, readings);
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
    ui.horizontal_wrapped(|ui| tools(ui, state));
    if let Some(compare) = &mut state.presentation.settings.compare {
        grid(ui, "compare", |ui| compared(ui, compare, &state.available));
    }

    heading(
        ui,
        &format!(
            "G-buffer: {} bytes a pixel",
            GBufferLayout::bytes_per_pixel(state.mode(), &state.presentation.scene)
        ),
    );
    grid(ui, "layout", |ui| {
        for target in GBufferLayout::rows(state.mode(), &state.presentation.scene) {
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
    CollapsingHeader::new("Pass times")
        .show_unindented(ui, |ui| effects_panel::pass_times(ui, readings));
    CollapsingHeader::new("Keys").show_unindented(ui, widgets::keys);
}

fn tools(ui: &mut Ui, state: &mut State) {
    let tools = [
        (
            "Compare (C)",
            "Pin this mode on the right, and change the left.",
            state.presentation.settings.compare.is_some(),
            Action::ToggleCompare,
        ),
        (
            "Inspect (I)",
            "Read one pixel's codes and normal back.",
            state.inspector != Inspector::Off,
            Action::ToggleInspector,
        ),
        (
            "Measure (M)",
            "Show the frame's error, in degrees.",
            state.shows_readout,
            Action::ToggleReadout,
        ),
        ("Capture (R)", "Save this frame for RenderDoc.", false, Action::Capture),
        ("Screenshot (P)", "Save the picture as a PNG.", false, Action::Screenshot),
        ("Help (H)", "List the keys.", state.shows_help, Action::ToggleHelp),
    ];
    for (name, tip, is_on, action) in tools {
        if ui.add(Button::new(name).selected(is_on)).on_hover_text(tip).clicked() {
            state.apply(action);
        }
    }
}

const UNAVAILABLE: &str = "unavailable on this device";

fn presets(available: &[&'static Format]) -> impl Iterator<Item = Entry<&'static Preset>> {
    let is_missing = |preset: &Preset| {
        !Mode::of_preset(preset).is_ok_and(|mode| available.contains(&mode.format()))
    };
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
    if let Some(codec) = list(
        ui,
        "encoding (E)",
        "How a normal becomes two or three numbers.",
        &mode.codec().to_string(),
        codecs,
    ) {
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
    if let Some(format) = list(
        ui,
        "format (F)",
        "The channels and bits of the target that holds them.",
        mode.format().name,
        <&Format>::all().map(format_entry),
    ) {
        state.set_codec_and_format(mode.codec(), format);
    }
    let faults = <&Fault>::all()
        .map(|fault| Entry::of(fault, fault.rejection_reason(mode.encoding(), mode.format())));
    let with_fault =
        list(ui, "fault (B)", "A mistake to make on purpose.", mode.fault().name, faults)
            .map(|fault| mode.with_fault(fault));
    let preset = list(
        ui,
        "engine",
        "Store normals as this engine does.",
        mode.preset().map_or("", Choice::name),
        presets(&state.available),
    )
    .map(|preset| mode.beside(preset.name));
    choose(
        ui,
        "space",
        "The axes that a normal is in when it is encoded.",
        &mut state.presentation.settings.mode.space,
    );
    let roundings =
        Rounding::all().map(|it| Entry::of(it, it.rejection_reason(mode.codec(), mode.format())));
    let rounded = list(
        ui,
        "rounding",
        "How the stored code is picked. N turns dither on and off.",
        mode.rounding().name(),
        roundings,
    )
    .map(|it| mode.with_rounding(it));
    if let Some(chosen) = with_fault.or(preset).or(rounded) {
        state.attempt(|state| chosen.map(|mode| state.presentation.settings.mode = mode));
    }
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
    if state.presentation.lesson.is_none() {
        state.presentation.lines().inspect(|it| widgets::lines(ui, it));
    }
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
    if let Some(scene) =
        list(ui, "scene (S)", "What is drawn.", &state.presentation.scene.name, scenes)
    {
        state.set_scene(scene);
    }
    let scene = state.presentation.scene.clone();
    if !scene.cameras.is_empty() {
        let cameras = scene.cameras.iter().map(|it| Entry {
            value: it.camera,
            name: it.names.join(" "),
            summary: "",
            rejection: it.camera.is_none().then_some("it is orthographic"),
        });
        let camera = &mut state.presentation.settings.camera;
        let current =
            scene.cameras.iter().find(|it| it.camera == Some(*camera)).map(|it| it.names.join(" "));
        *camera = list(
            ui,
            "camera",
            "The cameras of the model's file.",
            &current.unwrap_or_default(),
            cameras,
        )
        .flatten()
        .unwrap_or(*camera);
    }
    effects_panel::switches(ui, state);
    let settings = &mut state.presentation.settings;
    choose(ui, "view (V)", "The lit picture, or something that goes into it.", &mut settings.view);
    choose(ui, "shading (L)", "The lighting model.", &mut settings.shading);
    let stretch = slider(&mut settings.stretch.factor, 1.0..=40.0).logarithmic(true);
    number(
        ui,
        "stretch (T)",
        "Magnifies the contrast of diffuse light, so that bands show.",
        stretch,
    );
    if settings.view.is_error() || state.shows_readout {
        let mut linear =
            if let ErrorScale::UpTo(high) = settings.error_scale { Some(high) } else { None };
        optional(
            ui,
            "linear error",
            "A linear scale up to this many degrees, in place of the logarithmic one.",
            &mut linear,
            1.0,
            0.001..=180.0,
        );
        settings.error_scale = linear.map_or(ErrorScale::Logarithmic, ErrorScale::UpTo);
    }
    // The first screen is kept simple.
    let current = settings.vertex_storage_in(&settings.mode);
    if state.presentation.scene.name != showroom::NAME || current != VertexStorage::Float {
        let is_fixed = VertexStorage::of_fault(settings.mode.fault()).is_some();
        let storages = VertexStorage::all().map(|storage| {
            Entry::of(
                storage,
                (is_fixed && storage != current).then_some("the fault needs its own storage"),
            )
        });
        let chosen = list(
            ui,
            "vertices",
            "How vertex buffers hold normals and tangents.",
            current.name(),
            storages,
        );
        settings.vertex_storage = chosen.unwrap_or(settings.vertex_storage);
    }
    if state.presentation.scene.has_normal_maps() {
        choose(ui, "normal maps", "How they are stored on the device.", &mut settings.map_storage);
        switch(
            ui,
            "DirectX maps (+Y down)",
            "Read the maps' green the other way up.",
            &mut settings.directx_maps,
        );
    }
}

fn compared(ui: &mut Ui, compare: &mut Compare, available: &[&'static Format]) {
    let current = compare.mode.preset().map_or(compare.mode.to_string(), ToString::to_string);
    if let Some(preset) =
        list(ui, "other side", "The mode on the right.", &current, presets(available))
        && let Ok(mode) = compare.mode.beside(preset.name)
    {
        compare.mode = mode;
    }
    let mut style = compare.style;
    choose(ui, "shown as (D)", "How the two modes share the picture.", &mut style);
    if style != compare.style {
        compare.restyle(style);
    }
}

fn stage(ui: &mut Ui, state: &mut State) {
    let settings = &mut state.presentation.settings;
    let mut angles = to_angles(settings.to_light()).map(f64::to_degrees);
    let around = number(
        ui,
        "light around",
        "The light's bearing, in degrees.",
        slider(&mut angles.x, -180.0..=180.0).max_decimals(0),
    );
    let above = number(
        ui,
        "light above",
        "The light's height, in degrees.",
        slider(&mut angles.y, -90.0..=90.0).max_decimals(0),
    );
    if around || above {
        settings.light = Light::From(from_angles(angles.map(f64::to_radians)));
    }
    number(
        ui,
        "field of view",
        "From top to bottom, in degrees.",
        slider(&mut settings.camera.fov_deg, 1.0..=120.0),
    );
    number(
        ui,
        "stretch pivot",
        "The luminance that the stretch leaves as it is.",
        slider(&mut settings.stretch.pivot, 0.0..=1.0),
    );
    number(
        ui,
        "exposure",
        "In stops. Each doubles the light.",
        slider(&mut settings.exposure, -4.0..=4.0),
    );
    let tip = "In place of every material's own.";
    optional(ui, "roughness", tip, &mut settings.roughness, 0.3, 0.0..=1.0);
    optional(ui, "metallic", tip, &mut settings.metallic, 0.0, 0.0..=1.0);
    switch(
        ui,
        "clay",
        "Draw every material as plain clay, with its normal map.",
        &mut settings.clay,
    );
    switch(
        ui,
        "two-sided",
        "Draw back faces too, with their normals flipped.",
        &mut settings.two_sided,
    );
    switch(
        ui,
        "red back faces",
        "Draw in red the faces whose winding or normals point away from the camera.",
        &mut settings.red_back_faces,
    );
}
