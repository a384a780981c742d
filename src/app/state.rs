//! All that the window shows, and how each action changes it. It needs no window and no device.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use glam::UVec2;

use super::{keys::Action, walk::Walk};
use crate::{
    catalogue::Format,
    import::Loading,
    inspect::check::CheckedModel,
    lessons::{BuiltIn, Place, Placement, Presentation},
    registry::{Choice, Cycle, others_of},
    render::{Codec, CodecFile, Compare, Effects, Light, Mode, Rounding, Size, View},
    scene::{fold, showroom},
};

/// What T turns on in a scene that has no stretch of its own.
const USUAL_STRETCH: f32 = 5.0;

pub struct Notice {
    pub text: String,
    /// `None` for a failure, which stays until something else is said or done.
    pub until: Option<Instant>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Inspector {
    Off,
    /// The last pixel that the pointer was over.
    Hovering(UVec2),
    Pinned(UVec2),
}

/// What S goes through.
#[derive(Clone, Copy, PartialEq)]
pub enum SceneChoice {
    BuiltIn(&'static BuiltIn),
    Model,
}

pub struct State {
    pub presentation: Presentation,
    pub size: Size,
    /// The formats that the device can draw to.
    pub available: Vec<&'static Format>,
    /// The user's own, kept so that the keys come back to them.
    pub model: Option<CheckedModel>,
    pub codec_files: Vec<Arc<CodecFile>>,
    /// With a placement if it came from the command line.
    pub loading: Option<(Loading<CheckedModel>, Option<Placement>)>,
    /// How many of the jobs that the picture waits for are done, and how many there are.
    pub preparing: Option<(usize, usize)>,
    pub inspector: Inspector,
    pub shows_readout: bool,
    pub shows_panel: bool,
    pub shows_help: bool,
    /// How far the fold's animation has got, while it plays.
    pub playhead: Option<f64>,
    /// Whether the lamps, or a camera that turns by itself, have been stopped.
    pub is_paused: bool,
    pub walk: Option<Walk>,
    pub notice: Option<Notice>,
    /// Actions that only the viewer can carry out.
    pub for_viewer: Vec<Action>,
    stretch_to_restore: Option<f32>,
}

impl State {
    pub fn new(presentation: Presentation, size: Size, available: Vec<&'static Format>) -> Self {
        let file_of = |mode: &Mode| match mode.codec() {
            Codec::File(file) => Some(file.clone()),
            Codec::BuiltIn(_) => None,
        };
        let mut codec_files: Vec<_> = presentation.settings.modes().filter_map(file_of).collect();
        codec_files.dedup();
        Self {
            presentation,
            size,
            available,
            model: None,
            codec_files,
            loading: None,
            preparing: None,
            inspector: Inspector::Off,
            shows_readout: false,
            shows_panel: true,
            shows_help: false,
            playhead: None,
            is_paused: false,
            walk: None,
            notice: None,
            for_viewer: Vec::new(),
            stretch_to_restore: None,
        }
    }

    pub fn mode(&self) -> &Mode {
        &self.presentation.settings.mode
    }

    pub fn title(&self) -> String {
        let mode = self.mode();
        let dither = if mode.is_dithered() { " dither" } else { "" };
        format!("octalab {} {} {}{dither}", mode.codec(), mode.format(), mode.fault())
    }

    pub fn apply(&mut self, action: Action) {
        self.notice.take_if(|notice| notice.until.is_none());
        let is_fold = self.presentation.is_fold();
        let (mode, settings) = (self.mode().clone(), &mut self.presentation.settings);
        match action {
            Action::Format(cycle) => {
                self.set_codec_and_format(mode.codec(), self.next_format(cycle))
            }
            Action::Encoding(cycle) => self.set_codec(&self.next_codec(cycle)),
            Action::Fault(cycle) => settings.mode = with_next_fault(&mode, cycle),
            Action::NoFault => {
                (settings.mode, settings.environment.lacks_border) = (mode.without_fault(), false);
                settings.directx_maps &= self.presentation.lesson.is_none();
            }
            Action::Scene(cycle) => {
                let next = others_of(self.scenes(), &self.scene_choice(), cycle).next();
                self.set_scene(next.unwrap_or(self.scene_choice()));
            }
            Action::View(cycle) => {
                let is_on = |view: &&View| view.effect.is_none_or(|it| settings.effects.has(it));
                settings.view = settings.view.others(cycle).find(is_on).unwrap_or(settings.view);
            }
            Action::ToggleEffects if settings.effects == Effects::NONE => {
                settings.effects = Effects::all()
            }
            Action::ToggleEffects => settings.effects = Effects::NONE,
            Action::Shading(cycle) => settings.shading = settings.shading.cycled(cycle),
            Action::CompareStyle(cycle) => match &mut settings.compare {
                Some(compare) => compare.restyle(compare.style.cycled(cycle)),
                None => self.say("Press C first, to pin a mode to compare with.".into()),
            },
            Action::ToggleCompare => {
                settings.compare = settings.compare.is_none().then(|| Compare::with(mode))
            }
            Action::ToggleDither => match with_dither_toggled(&mode) {
                Ok(mode) => settings.mode = mode,
                Err(reason) => self.say(format!("{reason}.")),
            },
            Action::ToggleStretch if settings.stretch.factor == 1.0 => {
                settings.stretch.factor = self.stretch_to_restore.unwrap_or(USUAL_STRETCH);
            }
            Action::ToggleStretch => {
                self.stretch_to_restore = Some(std::mem::replace(&mut settings.stretch.factor, 1.0))
            }
            Action::ResetCamera => {
                let stretch = settings.stretch;
                settings.restage(&self.presentation.scene, self.size);
                settings.stretch = stretch;
            }
            Action::Lesson(lesson) => {
                let next = self
                    .presentation
                    .lesson
                    .filter(|place| place.lesson == lesson)
                    .and_then(Place::next);
                self.go_to(
                    next.filter(|place| place.lesson == lesson).or(Some(lesson.start())),
                    Place::next,
                );
            }
            Action::Step(cycle) => {
                let step = if cycle == Cycle::Next { Place::next } else { Place::previous };
                let first = self
                    .presentation
                    .lesson
                    .map_or(Place::all().next().filter(|_| cycle == Cycle::Next), step);
                self.go_to(first, step);
            }
            Action::LeaveLesson => {
                settings.mode = Mode::default();
                self.playhead = None;
                self.set_scene(
                    Choice::named(showroom::NAME).map_or(SceneChoice::Model, SceneChoice::BuiltIn),
                );
            }
            Action::Escape if self.shows_help => self.shows_help = false,
            Action::Escape => self.for_viewer.push(Action::Quit),
            Action::ToggleInspector if self.inspector == Inspector::Off => {
                self.inspector =
                    Inspector::Hovering(UVec2::new(self.size.width, self.size.height) / 2);
            }
            Action::ToggleInspector => self.inspector = Inspector::Off,
            Action::ToggleReadout => self.shows_readout ^= true,
            Action::TogglePanel => self.shows_panel ^= true,
            Action::ToggleHelp => self.shows_help ^= true,
            Action::TogglePlaying if !is_fold => self.is_paused ^= true,
            Action::TogglePlaying => {
                self.playhead = self.playhead.is_none().then_some(self.presentation.explorer.morph);
                if self.playhead.is_some() && settings.camera.eye.z > 0.0 {
                    settings.camera.eye = fold::EYE_ON_THE_OPENING;
                    settings.light = Light::From(fold::EYE_ON_THE_OPENING.normalize());
                }
            }
            Action::Open | Action::Capture | Action::Screenshot | Action::Quit => {
                self.for_viewer.push(action)
            }
        }
    }

    fn next_format(&self, cycle: Cycle) -> &'static Format {
        let mode = self.mode();
        let next = mode.format().others(cycle).find(|format| self.can_store(mode.codec(), format));
        next.unwrap_or(mode.format())
    }

    fn next_codec(&self, cycle: Cycle) -> Codec {
        let codec = self.mode().codec();
        let next = others_of(self.codecs(), codec, cycle).find(|it| self.format_for(it).is_some());
        next.unwrap_or(codec.clone())
    }

    /// The modes that are one key away, the likeliest first.
    pub fn neighbours(&self) -> Vec<Mode> {
        let mode = self.mode();
        let changed = |codec: &Codec, format| carried_over(mode, codec, format).0.ok();
        let beside = |cycle| {
            let codec = self.next_codec(cycle);
            [
                changed(mode.codec(), self.next_format(cycle)),
                Some(with_next_fault(mode, cycle)),
                self.format_for(&codec).and_then(|format| changed(&codec, format)),
            ]
        };
        let cycled = [Cycle::Next, Cycle::Previous].into_iter().flat_map(beside).flatten();
        cycled.chain([mode.without_fault()]).chain(with_dither_toggled(mode)).collect()
    }

    pub fn codecs(&self) -> Vec<Codec> {
        Codec::built_in().chain(self.codec_files.iter().cloned().map(Codec::File)).collect()
    }

    pub fn can_store(&self, codec: &Codec, format: &'static Format) -> bool {
        self.available.contains(&format) && codec.rejection_reason(format).is_none()
    }

    /// The current format if it fits, or else the codec's own, or else any.
    pub fn format_for(&self, codec: &Codec) -> Option<&'static Format> {
        let preferred = [self.mode().format()].into_iter().chain(codec.default_format().ok());
        preferred.chain(<&Format>::all()).find(|format| self.can_store(codec, format))
    }

    pub fn set_codec(&mut self, codec: &Codec) {
        self.set_codec_and_format(codec, self.format_for(codec).unwrap_or(self.mode().format()));
    }

    pub fn set_codec_and_format(&mut self, codec: &Codec, format: &'static Format) {
        let (changed, notices) = carried_over(self.mode(), codec, format);
        if !notices.is_empty() {
            self.say(notices.join(" "));
        }
        self.attempt(|state| changed.map(|mode| state.presentation.settings.mode = mode));
    }

    /// Takes a codec file, in place of any older text from the same path.
    pub fn adopt(&mut self, file: &Arc<CodecFile>) {
        self.codec_files.retain(|known| known.request != file.request);
        self.codec_files.push(file.clone());
        let settings = &mut self.presentation.settings;
        for mode in [&mut settings.mode]
            .into_iter()
            .chain(settings.compare.as_mut().map(|compare| &mut compare.mode))
        {
            if matches!(mode.codec(), Codec::File(known) if known.request == file.request)
                && let Ok(renewed) =
                    mode.changed(Codec::File(file.clone()), mode.format(), mode.fault())
            {
                *mode = renewed;
            }
        }
    }

    pub fn scenes(&self) -> Vec<SceneChoice> {
        <&BuiltIn>::all()
            .map(SceneChoice::BuiltIn)
            .chain(self.model.as_ref().map(|_| SceneChoice::Model))
            .collect()
    }

    pub fn scene_choice(&self) -> SceneChoice {
        Choice::named(&self.presentation.scene.name)
            .map_or(SceneChoice::Model, SceneChoice::BuiltIn)
    }

    pub fn set_scene(&mut self, choice: SceneChoice) {
        self.attempt(|state| {
            let scene = match choice {
                SceneChoice::BuiltIn(scene) => Arc::new(scene.build()?),
                SceneChoice::Model => {
                    state.model.as_ref().map_or(&state.presentation.scene, |it| &it.scene).clone()
                }
            };
            state.presentation.set_scene(scene, state.size);
            Ok(())
        });
    }

    pub fn load(&mut self, path: PathBuf) {
        self.loading =
            Some((CheckedModel::load(path, self.presentation.settings.directx_maps), None));
    }

    /// Shows a model that has finished loading. Only the command line's may end the program.
    pub fn finish_loading(&mut self) -> Result<()> {
        let Some((loading, placement)) = self.loading.take_if(|(loading, _)| loading.is_done())
        else {
            return Ok(());
        };
        match loading.finish() {
            Ok(model) => {
                model.scene.warnings.iter().for_each(|warning| log::warn!("{warning}"));
                self.notice = None;
                self.model = Some(model);
                self.set_scene(SceneChoice::Model);
                self.presentation.place(&placement.unwrap_or_default(), self.size)?;
            }
            Err(error) if placement.is_some() => return Err(error),
            Err(error) => self.fail(&error),
        }
        Ok(())
    }

    /// Steps that the device cannot draw are passed over.
    fn go_to(&mut self, first: Option<Place>, step: fn(Place) -> Option<Place>) {
        self.attempt(|state| {
            for place in std::iter::successors(first, |place| step(*place)) {
                let presentation = Presentation::of_lesson(place, state.size)?;
                let lacking = presentation
                    .settings
                    .modes()
                    .map(Mode::format)
                    .find(|it| !state.available.contains(it));
                if let Some(format) = lacking {
                    state.say(format!("A step was skipped: this device cannot draw to {format}."));
                    continue;
                }
                (state.playhead, state.inspector, state.shows_readout) =
                    (None, Inspector::Off, false);
                state.is_paused = false;
                let shaders = state.presentation.settings.shaders.clone();
                state.presentation = presentation;
                state.presentation.settings.shaders = shaders;
                break;
            }
            Ok(())
        });
    }

    pub fn say(&mut self, text: String) {
        log::info!("{text}");
        self.notice = Some(Notice { text, until: Some(Instant::now() + Duration::from_secs(8)) });
    }

    pub fn fail(&mut self, error: &anyhow::Error) {
        log::error!("{error:#}");
        self.notice = Some(Notice { text: format!("{error:#}"), until: None });
    }

    pub fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) {
        if let Err(error) = work(self) {
            self.fail(&error);
        }
    }
}

/// The fault and the dither stay if they still have a meaning. A notice names each that does not.
fn carried_over(
    mode: &Mode,
    codec: &Codec,
    format: &'static Format,
) -> (Result<Mode>, Vec<String>) {
    let (mut kept, mut notices) = (mode.clone(), Vec::new());
    if let Some(reason) = mode.fault().rejection_reason(codec.encoding(), format) {
        notices.push(format!("{} was turned off: {reason}.", mode.fault()));
        kept = kept.without_fault();
    }
    if let Some(reason) = mode.rounding().rejection_reason(codec, format) {
        notices.push(format!("{} was turned off: {reason}.", mode.rounding()));
        kept = kept.without_dither();
    }
    (kept.changed(codec.clone(), format, kept.fault()), notices)
}

fn with_dither_toggled(mode: &Mode) -> Result<Mode> {
    mode.with_rounding(if mode.is_dithered() { Rounding::Grid } else { Rounding::Dither })
}

fn with_next_fault(mode: &Mode, cycle: Cycle) -> Mode {
    mode.fault().others(cycle).find_map(|fault| mode.with_fault(fault).ok()).unwrap_or(mode.clone())
}
