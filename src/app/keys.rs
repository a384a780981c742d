//! The keys, and the actions that they stand for.

use winit::{
    event::KeyEvent,
    keyboard::{Key, KeyCode, NamedKey, PhysicalKey},
};

use crate::{lessons::Lesson, registry::Cycle};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Format(Cycle),
    Encoding(Cycle),
    Fault(Cycle),
    Scene(Cycle),
    View(Cycle),
    Shading(Cycle),
    CompareStyle(Cycle),
    NoFault,
    Lesson(&'static Lesson),
    Step(Cycle),
    LeaveLesson,
    ToggleCompare,
    ToggleEffects,
    ToggleDither,
    ToggleStretch,
    ToggleInspector,
    ToggleReadout,
    TogglePlaying,
    TogglePanel,
    ToggleHelp,
    ResetCamera,
    Open,
    Capture,
    Screenshot,
    Escape,
    Quit,
}

pub struct Hotkey {
    pub name: &'static str,
    pub does: &'static str,
    code: KeyCode,
    action: fn(Cycle) -> Action,
}

const fn key(
    name: &'static str,
    code: KeyCode,
    does: &'static str,
    action: fn(Cycle) -> Action,
) -> Hotkey {
    Hotkey { name, does, code, action }
}

/// F10 to F12 and Print Screen are left to RenderDoc and debuggers.
pub static HOTKEYS: &[Hotkey] = &[
    key("F", KeyCode::KeyF, "next format", Action::Format),
    key("E", KeyCode::KeyE, "next encoding", Action::Encoding),
    key("B", KeyCode::KeyB, "next fault", Action::Fault),
    key("S", KeyCode::KeyS, "next scene", Action::Scene),
    key("V", KeyCode::KeyV, "next view", Action::View),
    key("L", KeyCode::KeyL, "next lighting model", Action::Shading),
    key("X", KeyCode::KeyX, "all effects on or off", |_| Action::ToggleEffects),
    key("C", KeyCode::KeyC, "compare two modes side by side, or stop", |_| Action::ToggleCompare),
    key("D", KeyCode::KeyD, "change how the two are compared", Action::CompareStyle),
    key("T", KeyCode::KeyT, "contrast stretch on or off", |_| Action::ToggleStretch),
    key("N", KeyCode::KeyN, "dither on or off", |_| Action::ToggleDither),
    key("I", KeyCode::KeyI, "pixel inspector", |_| Action::ToggleInspector),
    key("M", KeyCode::KeyM, "measure the frame's error", |_| Action::ToggleReadout),
    key("R", KeyCode::KeyR, "RenderDoc capture", |_| Action::Capture),
    key("P", KeyCode::KeyP, "screenshot", |_| Action::Screenshot),
    key("H", KeyCode::KeyH, "help", |_| Action::ToggleHelp),
    key("Right", KeyCode::ArrowRight, "start the lessons, or the next step", |_| {
        Action::Step(Cycle::Next)
    }),
    key("Left", KeyCode::ArrowLeft, "the step before", |_| Action::Step(Cycle::Previous)),
    key("Space", KeyCode::Space, "play or pause what moves", |_| Action::TogglePlaying),
    key("Tab", KeyCode::Tab, "hide or show the panel", |_| Action::TogglePanel),
    key("Home", KeyCode::Home, "reset the camera and the light", |_| Action::ResetCamera),
    key("Esc", KeyCode::Escape, "close the help, or quit", |_| Action::Escape),
];

/// What the table cannot say, for the help.
pub const OTHER_INPUT: [(&str, &str); 9] = [
    ("Shift", "with a \"next\" key: previous"),
    ("0", "no fault"),
    ("G, 1 to 9, J, K, O, Y, U, Q, Z, A", "a lesson; again for the next step"),
    ("drag", "orbit"),
    ("right drag", "pan"),
    ("right button, W A S D", "walk; drag to look around"),
    ("wheel", "zoom"),
    ("Shift drag", "move the light"),
    ("drop a file", "open a model or a codec"),
];

pub fn action_of(event: &KeyEvent, shift: bool) -> Option<Action> {
    let code = match event.physical_key {
        PhysicalKey::Code(code) => Some(code),
        PhysicalKey::Unidentified(_) => None,
    };
    action_for(&event.logical_key, code, if shift { Cycle::Previous } else { Cycle::Next })
}

/// Digits go by their place, since AZERTY shifts them. Letters go by what they type, or by their
/// place where that is not Latin.
pub fn action_for(typed: &Key, code: Option<KeyCode>, cycle: Cycle) -> Option<Action> {
    use KeyCode::*;
    let row = [Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9];
    let text = typed.to_text().unwrap_or_default();
    let digit = row.iter().position(|&digit| Some(digit) == code).map(|digit| digit.to_string());
    let by_place = [
        (KeyG, "G"),
        (KeyJ, "J"),
        (KeyK, "K"),
        (KeyO, "O"),
        (KeyY, "Y"),
        (KeyU, "U"),
        (KeyQ, "Q"),
        (KeyZ, "Z"),
        (KeyA, "A"),
    ]
    .into_iter()
    .find(|(key, _)| Some(*key) == code && !text.is_ascii());
    match digit.as_deref().or(by_place.map(|(_, name)| name)).unwrap_or(text) {
        "0" => return Some(Action::NoFault),
        key if let Some(lesson) = Lesson::on_key(key) => return Some(Action::Lesson(lesson)),
        _ => {}
    }
    let hotkey = match typed {
        Key::Character(_) if text.is_ascii() && text != " " => {
            HOTKEYS.iter().find(|key| key.name.eq_ignore_ascii_case(text))
        }
        Key::Named(NamedKey::Escape) => HOTKEYS.iter().find(|key| key.code == Escape),
        _ => HOTKEYS.iter().find(|key| Some(key.code) == code),
    };
    hotkey.map(|key| (key.action)(cycle))
}
