//! All that is on show: the scene, the settings, and any lesson. The window and `render` share it.

use std::sync::Arc;

use anyhow::Result;
use egui::{Align2, Painter, Rect, vec2};
use glam::{DMat3, DVec3};

use super::{BuiltIn, Place, arrows, explorer::Explorer};
use crate::{
    catalogue::Fault,
    inspect::check::{Mark, MeshPiece, Viewpoint},
    registry::Choice,
    render::{
        Compare, CompareStyle, Effect, Effects, Light, Mode, Renderer, Settings, Shading, Size,
        Space, aspect, labels,
    },
    scene::{Scene, fold},
};

#[derive(Clone)]
pub struct Presentation {
    pub scene: Arc<Scene>,
    pub settings: Settings,
    pub explorer: Explorer,
    pub lesson: Option<Place>,
    pub mark: Option<Mark>,
    /// What the fold's figure was last built from.
    figure_of: Option<(f64, Option<(u32, Mode)>)>,
}

/// What a user has asked of the camera, the light, the stretch and the effects. The rest is the scene's own.
#[derive(Clone, Default)]
pub struct Placement {
    /// One of the model's, by its name or its index.
    pub camera: Option<String>,
    pub effects: Option<Effects>,
    pub eye: Option<DVec3>,
    pub target: Option<DVec3>,
    pub fov_deg: Option<f64>,
    pub light: Option<Light>,
    pub mark: Option<Mark>,
    pub part: Option<MeshPiece>,
    pub stretch: Option<f32>,
    pub pivot: Option<f32>,
}

/// A line of code as a mistake has it, and as it should be.
pub struct Lines {
    pub wrong: &'static str,
    pub right: &'static str,
    pub is_wrong_running: bool,
}

impl Presentation {
    /// Of the mistake that is being made or, once that is fixed, of the one that the lesson's step made.
    pub fn lines(&self) -> Option<Lines> {
        let (step, running) = (self.lesson.map(Place::step), self.settings.mode.fault());
        let of_step = step.and_then(|it| Some(Mode::from_names(it.mode).ok()?.fault()));
        match [running].into_iter().chain(of_step).find(|it| *it != Fault::none()) {
            Some(fault) if Some(fault) == of_step && step?.is_fault_harmless => None,
            Some(fault) => Some(Lines {
                wrong: fault.wrong,
                right: fault.right,
                is_wrong_running: fault == running,
            }),
            None => step.filter(|it| it.lacks_border).map(|_| Lines {
                wrong: "texel = clamp(texel, 0.5, tile.z - 0.5);",
                right: "vec2 texel = uv * tile.z;",
                is_wrong_running: self.settings.environment.lacks_border,
            }),
        }
    }

    /// Whether the two differ at most in where the camera and the lights are.
    pub fn needs_the_pipelines_of(&self, other: &Self) -> bool {
        let Settings { camera, light, exposure, frame_number, .. } = other.settings;
        Arc::ptr_eq(&self.scene, &other.scene)
            && Settings { camera, light, exposure, frame_number, ..self.settings.clone() }
                == other.settings
    }

    pub fn of(scene: Scene, size: Size) -> Self {
        let settings = Settings::of(&scene, size);
        Self {
            scene: Arc::new(scene),
            settings,
            explorer: Explorer::default(),
            lesson: None,
            mark: None,
            figure_of: None,
        }
    }

    pub fn of_lesson(place: Place, size: Size) -> Result<Self> {
        let step = place.step();
        let mut presentation = Self::of(<&BuiltIn>::named(step.scene)?.build()?, size);
        let settings = &mut presentation.settings;
        settings.mode.space = step.space;
        settings.mode = settings.mode.beside(step.mode)?;
        settings.compare = step
            .compare
            .map(|spec| Mode::beside(&settings.mode, spec))
            .transpose()?
            .map(Compare::with);
        settings.view = Choice::named(step.view)?;
        settings.shading = step.shading.unwrap_or(settings.shading);
        settings.effects = step.effects.map_or(Ok(settings.effects), Effects::from_names)?;
        settings.vertex_storage = step.vertex_storage;
        settings.environment.has_inset = step.shows_environment;
        settings.environment.lacks_border = step.lacks_border;
        settings.error_scale = step.error_scale;
        settings.camera = step.camera.unwrap_or(settings.camera);
        settings.light = step.to_light.map_or(settings.light, |it| Light::From(it.normalize()));
        settings.stretch.factor = step.stretch.unwrap_or(settings.stretch.factor);
        (settings.roughness, settings.metallic) =
            step.metal_of_roughness.map(|roughness| (roughness, 1.0)).unzip();
        settings.directx_maps = step.directx_maps;
        (presentation.explorer.morph, presentation.explorer.code_bits) =
            (step.morph, step.code_bits);
        presentation.lesson = Some(place);
        Ok(presentation)
    }

    /// Shows another scene from its own camera, in the same mode.
    pub fn set_scene(&mut self, scene: Arc<Scene>, size: Size) {
        if self.lesson.is_some() {
            self.settings = Settings {
                mode: self.settings.mode.clone(),
                shaders: self.settings.shaders.clone(),
                ..Settings::of(&self.scene, size)
            };
        }
        // The effects and the studio shading come and go with the scenes that are made for them.
        if Effects::of(&scene) != Effects::of(&self.scene) {
            self.settings.effects = Effects::of(&scene);
        }
        if scene.staging.room != self.scene.staging.room
            && self.settings.environment.panorama.is_none()
        {
            self.settings.shading = Settings::of(&scene, size).shading;
        }
        self.settings.restage(&scene, size);
        (self.scene, self.lesson, self.mark, self.figure_of) = (scene, None, None, None);
    }

    /// Goes on to the next frame, if anything moves by itself, and gives whether it does.
    pub fn advance(&mut self) -> bool {
        let has_lamps = self.settings.effects_in(&self.scene).has(Effect::Lights)
            && self.settings.lamp_count > 0;
        let turns = self.lesson.is_some_and(|place| place.step().camera_turns);
        if turns {
            // A twentieth of a degree in each frame, up and down.
            let speed = 0.05_f64.to_radians()
                * (f64::from(self.settings.frame_number) / 40.0).cos().signum();
            self.settings.camera.look(speed * glam::dvec2(0.5, 1.0));
        }
        let moves = turns || has_lamps && self.scene.has_moving_lamps();
        self.settings.frame_number = self.settings.frame_number.wrapping_add(moves.into());
        moves
    }

    pub fn is_fold(&self) -> bool {
        self.scene.name == fold::NAME
    }

    pub fn place(&mut self, placement: &Placement, size: Size) -> Result<()> {
        if let Some(part) = placement.part.filter(|_| !self.scene.instances.is_empty()) {
            self.scene = Arc::new(part.alone(&self.scene)?);
        }
        let Settings { camera, light, stretch, effects, .. } = &mut self.settings;
        *effects = placement.effects.unwrap_or(*effects);
        let own = placement.camera.as_ref().filter(|_| !self.scene.instances.is_empty());
        let own = own.map(|name| self.scene.camera_named(name)).transpose()?;
        *camera = own.unwrap_or(*camera);
        camera.fov_deg = placement.fov_deg.unwrap_or(camera.fov_deg);
        if own.is_none() {
            *camera = self.scene.framed(*camera, aspect(size));
        }
        camera.eye = placement.eye.unwrap_or(camera.eye);
        camera.target = placement.target.unwrap_or(camera.target);
        *light = placement.light.unwrap_or(*light);
        self.mark = placement.mark;
        stretch.factor = placement.stretch.unwrap_or(stretch.factor);
        stretch.pivot = placement.pivot.unwrap_or(stretch.pivot);
        camera.check()
    }

    /// As [`Viewpoint::command`] would open it.
    pub fn look_at(&mut self, model: Arc<Scene>, viewpoint: &Viewpoint) -> Result<()> {
        self.scene =
            viewpoint.part.map(|part| part.alone(&model)).transpose()?.map_or(model, Arc::new);
        let settings = &mut self.settings;
        settings.mode = Mode::from_names(Viewpoint::MODE)?;
        let flickering = |mode| Compare { style: CompareStyle::Flicker, ..Compare::with(mode) };
        settings.compare = viewpoint.beside.map(Mode::from_names).transpose()?.map(flickering);
        (settings.camera, settings.view) = (viewpoint.camera, Choice::named(viewpoint.view)?);
        (settings.red_back_faces, settings.directx_maps) = (true, viewpoint.directx_maps);
        (settings.clay, settings.light, settings.shading, settings.effects) =
            (true, Light::Raking, Shading::HalfLambert, Effects::NONE);
        self.mark = viewpoint.mark;
        Ok(())
    }

    /// Brings the fold's figure up to date, and gives the renderer this scene.
    pub fn hand_to(&mut self, renderer: &mut Renderer) {
        let mode = &self.settings.mode;
        let figure = Some((
            self.explorer.morph,
            self.explorer.code_bits.map(|bits| (bits, mode.without_fault())),
        ));
        if self.is_fold() && self.figure_of != figure {
            self.scene = Arc::new(self.explorer.scene(mode));
            self.figure_of = figure;
        }
        if !Arc::ptr_eq(renderer.scene(), &self.scene) {
            renderer.set_scene(self.scene.clone());
        }
    }

    /// Whether the two give the same frame, labels aside.
    pub fn draws_as(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.scene, &other.scene) && self.settings == other.settings
    }

    /// Whether the two give the same errors, which neither the divider nor the moving lamps change.
    pub fn measures_as(&self, other: &Self) -> bool {
        let mut settings =
            Settings { frame_number: other.settings.frame_number, ..self.settings.clone() };
        if let Some((own, other)) = settings.compare.as_mut().zip(other.settings.compare.as_ref()) {
            own.divider = other.divider;
        }
        Arc::ptr_eq(&self.scene, &other.scene) && settings == other.settings
    }

    /// The frame with its labels, from a renderer that has been handed this presentation.
    pub fn picture(&self, renderer: &mut Renderer, size: Size) -> Result<image::RgbaImage> {
        renderer
            .still(&self.settings, size, |painter| self.paint(painter, painter.clip_rect(), true))
    }

    /// The labels, the explorer's markers and the caption. `free` is what nothing else covers.
    pub fn paint(&self, painter: &Painter, mut free: Rect, has_caption: bool) {
        if self.is_fold() && self.explorer.code_bits.is_none() {
            self.explorer.paint(painter, &self.settings.camera, &self.settings.mode);
        }
        if let Some(mark) = self.mark {
            arrows::ring(painter, &self.settings.camera, mark);
        }
        if self.lesson.is_some_and(|place| place.step().has_arrows) {
            arrows::normals(painter, &self.settings.camera);
        }
        if let Some(place) = self.lesson.filter(|_| has_caption) {
            let at = free.center_bottom() - vec2(0.0, labels::MARGIN);
            let width = (free.width() - 2.0 * labels::MARGIN).min(1100.0);
            free.max.y =
                labels::tag(painter, at, Align2::CENTER_BOTTOM, &place.caption(), 15.0, width)
                    .top();
        }
        if self.lesson.is_some_and(|place| place.step().speaks_of_axes() || self.is_fold()) {
            let to_view = match self.settings.mode.space {
                Space::World => DMat3::from_mat4(self.settings.camera.world_to_view()),
                Space::View | Space::Ray => DMat3::IDENTITY,
            };
            arrows::axes(
                painter,
                free.left_bottom() + vec2(1.0, -1.0) * (arrows::AXES_REACH + labels::MARGIN),
                to_view,
            );
        }
        labels::paint(painter, &self.settings, free);
    }
}
