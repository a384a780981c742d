//! What the keys do, with no window.

use winit::keyboard::{Key, KeyCode};

use super::{
    keys::{Action, action_for},
    state::State,
    *,
};
use crate::{
    catalogue::Format,
    lessons::BuiltIn,
    registry::{Choice, Cycle},
};

fn state_without(missing: &[&str]) -> State {
    let size = Size { width: 1280, height: 720 };
    let available = <&Format>::all().filter(|format| !missing.contains(&format.name)).collect();
    State::new(Presentation::of(<&BuiltIn>::first().build().unwrap(), size), size, available)
}

/// A capital is that key with Shift. Returns the title.
fn press(state: &mut State, keys: &str) -> String {
    for key in keys.chars() {
        let cycle = if key.is_uppercase() { Cycle::Previous } else { Cycle::Next };
        state.apply(action_for(&Key::Character(key.to_string().into()), None, cycle).unwrap());
    }
    state.title()
}

#[test]
fn the_mode_keys_walk_only_what_works_and_keep_the_camera() {
    let mut state = state_without(&[]);
    state.presentation.settings.camera.zoom(2.0);
    let camera = state.presentation.settings.camera;
    assert_eq!(press(&mut state, "fb"), "octalab oct rg16 no-unfold");
    assert_eq!(press(&mut state, "e"), "octalab oct-precise rg16 no-unfold");
    assert_eq!(press(&mut state, "EE"), "octalab best-fit rgba8 none");
    assert_eq!(press(&mut state, "fb"), "octalab best-fit rgba8-snorm double-remap");
    assert_eq!(press(&mut state, "b"), "octalab best-fit rgba8-snorm bilinear");
    assert_eq!(press(&mut state, "0ff"), "octalab best-fit rgba8 none");
    assert_eq!(press(&mut state, "B"), "octalab best-fit rgba8 undecoded-normal");
    assert_eq!(state.presentation.settings.camera, camera);
}

#[test]
fn dither_follows_the_mode_only_where_it_has_a_meaning() {
    let mut state = state_without(&[]);
    assert_eq!(press(&mut state, "nf"), "octalab oct rg16 none dither");
    assert_eq!(press(&mut state, "e"), "octalab oct-precise rg16 none");
    assert!(state.notice.take().unwrap().text.starts_with("dither was turned off"));
    assert_eq!(press(&mut state, "n"), "octalab oct-precise rg16 none");
    assert!(state.notice.take().unwrap().text.contains("nothing to round"));
}

#[test]
fn a_lesson_keeps_its_faults_lines_and_says_which_is_running() {
    let mut state = state_without(&[]);
    for keys in ["3", "oo"] {
        press(&mut state, keys);
        let broken = state.presentation.lines().unwrap();
        press(&mut state, "0");
        let fixed = state.presentation.lines().unwrap();
        assert!(broken.is_wrong_running && !fixed.is_wrong_running && broken.wrong == fixed.wrong);
    }
    let border = state.presentation.lines().unwrap();
    let shader = include_str!("../../shaders/environment.glsl");
    assert!(shader.contains(border.wrong) && shader.contains(border.right));
}

#[test]
fn a_format_that_the_device_lacks_is_skipped() {
    let mut state = state_without(&["rg16", "rg8-snorm", "rgba8"]);
    assert_eq!(press(&mut state, "f"), "octalab oct rg16-snorm none");
    assert!((0..40).all(|_| !press(&mut state, "e").contains("oct-packed")
        && state.available.contains(&state.mode().format())));
}

#[test]
fn compare_stretch_and_lessons_toggle_and_step() {
    let mut state = state_without(&[]);
    press(&mut state, "cft");
    assert_eq!(state.presentation.settings.compare.as_ref().unwrap().mode.to_string(), "oct rg8");
    assert_eq!(state.presentation.settings.stretch.factor, 1.0);
    press(&mut state, "ct");
    assert_eq!(
        (&state.presentation.settings.compare, state.presentation.settings.stretch),
        (&None, state.presentation.scene.staging.stretch)
    );
    assert_eq!(press(&mut state, "33"), "octalab oct rg8 no-unfold");
    let place = |state: &State| {
        state
            .presentation
            .lesson
            .map(|place| format!("{} {}", place.lesson, place.progress()))
            .unwrap()
    };
    assert_eq!(place(&state), "missing-unfold lesson 3, step 2 of 2");
    state.apply(Action::Step(Cycle::Next));
    assert_eq!(place(&state), "remap lesson 4, step 1 of 2");
    state.apply(Action::Step(Cycle::Previous));
    assert_eq!(place(&state), "missing-unfold lesson 3, step 2 of 2");
    press(&mut state, "h");
    state.apply(Action::Escape);
    assert!(!state.shows_help && state.for_viewer.is_empty());
    press(&mut state, "s");
    assert_eq!((state.presentation.lesson, state.presentation.scene.name.as_str()), (None, "axes"));
}

#[test]
fn keys_work_on_other_layouts() {
    let action =
        |typed: &str, code| action_for(&Key::Character(typed.into()), Some(code), Cycle::Next);
    assert_eq!(action("à", KeyCode::Digit0), Some(Action::NoFault));
    assert_eq!(action("а", KeyCode::KeyF), Some(Action::Format(Cycle::Next)));
    assert_eq!(action("f", KeyCode::KeyY), Some(Action::Format(Cycle::Next)));
    assert_eq!(action("w", KeyCode::KeyF), None);
}

#[test]
fn a_dropped_model_replaces_the_scene_unless_it_fails() {
    let mut state = state_without(&[]);
    for (file, scene, notice) in
        [("index-out-of-range.obj", "banding", true), ("plain.obj", "plain.obj", false)]
    {
        state.load(format!("{}/tests/data/obj-cases/{file}", env!("CARGO_MANIFEST_DIR")).into());
        while state.loading.is_some() {
            state.finish_loading().unwrap();
        }
        assert_eq!(state.presentation.scene.name, scene);
        assert_eq!(
            state.notice.as_ref().is_some_and(|notice| notice.text.contains("out of range")),
            notice
        );
    }
    press(&mut state, "sS");
    assert_eq!(state.presentation.scene.name, "plain.obj");
}

#[test]
fn every_mode_that_a_key_leads_to_is_a_neighbour() {
    let (mut state, mut random) = (state_without(&[]), fastrand::Rng::with_seed(3));
    for _ in 0..200 {
        let neighbours = state.neighbours();
        press(&mut state, random.choice(["f", "F", "e", "E", "b", "B", "0"]).unwrap());
        assert!(neighbours.contains(state.mode()), "{}", state.mode());
    }
}

#[test]
fn lessons_pass_over_steps_that_the_device_cannot_draw() {
    let mut state = state_without(&["rg8-snorm"]);
    press(&mut state, "4");
    assert_eq!(state.presentation.lesson.unwrap().lesson.name, "sign-zero");
    assert!(state.notice.as_ref().unwrap().text.contains("cannot draw to rg8-snorm"));
    state.apply(Action::Step(Cycle::Previous));
    assert_eq!(state.presentation.lesson.unwrap().lesson.name, "missing-unfold");
}
