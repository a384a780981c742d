//! What a lesson is, and the way from step to step. The text is in `text`.

use anyhow::{Result, ensure};
use glam::DVec3;

use crate::{
    registry::Choice,
    render::{ErrorScale, Shading, Space, VertexStorage},
    scene::Camera,
};

pub struct Lesson {
    pub name: &'static str,
    /// Its title.
    pub summary: &'static str,
    pub key: &'static str,
    pub(super) steps: &'static [Step],
}

/// What is not given is the scene's own.
pub struct Step {
    pub caption: &'static str,
    /// What to try, beside going on.
    pub try_this: &'static str,
    pub scene: &'static str,
    pub mode: &'static str,
    /// Whether the mode's fault is no mistake in that mode, so that no line of code is called wrong.
    pub is_fault_harmless: bool,
    pub compare: Option<&'static str>,
    pub space: Space,
    pub view: &'static str,
    pub shading: Option<Shading>,
    pub effects: Option<&'static str>,
    /// Whether the panel shows the number of lamps and the pass times.
    pub shows_costs: bool,
    pub error_scale: ErrorScale,
    pub camera: Option<Camera>,
    pub camera_turns: bool,
    pub to_light: Option<DVec3>,
    pub stretch: Option<f32>,
    pub metal_of_roughness: Option<f32>,
    pub directx_maps: bool,
    pub vertex_storage: VertexStorage,
    pub shows_environment: bool,
    pub lacks_border: bool,
    /// Draws some normals of the unit sphere as arrows.
    pub has_arrows: bool,
    pub morph: f64,
    pub code_bits: Option<u32>,
}

impl Step {
    pub fn speaks_of_axes(&self) -> bool {
        [self.caption, self.try_this]
            .into_iter()
            .flat_map(|text| text.split(|it: char| !it.is_alphanumeric()))
            .any(|word| ["x", "y", "z", "X", "Y", "Z"].contains(&word))
    }
}

impl Lesson {
    pub fn on_key(key: &str) -> Option<&'static Self> {
        <&Self>::all().find(|lesson| lesson.key.eq_ignore_ascii_case(key))
    }

    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    pub fn at(&'static self, index: usize) -> Result<Place> {
        ensure!(index < self.steps.len(), "the lesson {self} has {} step(s)", self.steps.len());
        Ok(Place { lesson: self, index })
    }

    pub fn start(&'static self) -> Place {
        Place { lesson: self, index: 0 }
    }
}

/// A step that exists.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    pub lesson: &'static Lesson,
    index: usize,
}

impl Place {
    pub fn all() -> impl Iterator<Item = Self> {
        <&Lesson>::all()
            .flat_map(|lesson| (0..lesson.steps.len()).map(move |index| Self { lesson, index }))
    }

    pub fn step(self) -> &'static Step {
        &self.lesson.steps[self.index]
    }

    /// A lesson's last step leads to the next lesson.
    pub fn next(self) -> Option<Self> {
        Self::all().skip_while(|place| *place != self).nth(1)
    }

    pub fn previous(self) -> Option<Self> {
        Self::all().take_while(|place| *place != self).last()
    }

    pub fn progress(self) -> String {
        format!(
            "lesson {}, step {} of {}",
            self.lesson.key,
            self.index + 1,
            self.lesson.steps.len()
        )
    }

    /// All of its text, for a picture with no panel.
    pub fn caption(self) -> String {
        format!(
            "{}: {}\n{}",
            self.lesson.summary,
            self.progress(),
            self.step().caption.replace("\n\n", " ")
        )
    }
}
