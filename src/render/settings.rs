//! Everything about a frame but its scene.

use std::sync::Arc;

use ash::vk;
use glam::DVec3;

use super::{Effect, Effects, MapStorage, Mode, ShaderSources, VertexStorage, View};
use crate::{
    registry::{Choice, choices},
    scene::{Camera, Panorama, Room, Scene, Stretch, hall},
};

pub type Size = vk::Extent2D;

/// What lights the `studio` shading.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    /// The only light, if there is one. Otherwise the key light shines in the built-in `room`.
    pub panorama: Option<Arc<Panorama>>,
    pub room: Room,
    /// The mistake of sampling the maps as if they had none.
    pub lacks_border: bool,
    /// Whether its map is shown in the picture.
    pub has_inset: bool,
}

impl Environment {
    /// The inset's top left corner from the picture's centre, and its side, in heights of the picture.
    pub(super) const INSET: [f32; 3] = [0.08, -0.28, 0.56];

    /// Where its map is shown, in a picture that covers `whole`.
    pub(super) fn inset(whole: egui::Rect) -> egui::Rect {
        let [x, y, side] = Self::INSET.map(|it| it * whole.height());
        let corner = whole.center() + egui::vec2(x, y);
        egui::Rect::from_min_size(corner, egui::Vec2::splat(side)).intersect(whole)
    }

    pub(super) fn has_the_light_of(&self, other: &Self) -> bool {
        self.panorama.as_ref().map(Arc::as_ptr) == other.panorama.as_ref().map(Arc::as_ptr)
            && self.room == other.room
    }
}

impl PartialEq for Environment {
    fn eq(&self, other: &Self) -> bool {
        self.has_the_light_of(other)
            && (self.lacks_border, self.has_inset) == (other.lacks_border, other.has_inset)
    }
}

choices! {
    /// Each is a branch of `shaders/shading.glsl`.
    Shading, "shading" {
        HalfLambert = "half-lambert": "(0.5 N.L + 0.5)^2, which lights every side.",
        Lambert = "lambert": "max(N.L, 0).",
        Ggx = "ggx": "Lambert and a GGX highlight. The smoother the surface, the more bits it needs.",
        Stripes = "stripes": "Reflected stripes, where quantisation shows most.",
        Studio = "studio": "Half-Lambert and GGX reflections of a studio's strip lights, or of --environment.",
    }
}

choices! {
    CompareStyle, "compare style" {
        Split = "split": "One picture, cut by a divider.",
        SideBySide = "side-by-side": "The middle of each picture, next to the other.",
        Flicker = "flicker": "Each picture in turn.",
        Difference = "difference": "The amplified difference of the two pictures.",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Compare {
    pub mode: Mode,
    pub style: CompareStyle,
    /// The fraction of the width that the main mode has, on the left. Flicker sets it to 0 and 1 in turn.
    pub divider: f32,
    /// The fraction of the width that no panel covers.
    pub visible: f32,
}

impl Compare {
    /// What the difference style multiplies by.
    pub const GAIN: u32 = 16;

    pub fn with(mode: Mode) -> Self {
        Self { mode, style: CompareStyle::Split, divider: 0.5, visible: 1.0 }
    }

    pub fn restyle(&mut self, style: CompareStyle) {
        *self = Self { style, ..Self::with(self.mode.clone()) };
    }

    /// Side by side, how far each picture moves outwards, so that its middle shows.
    pub fn shift(&self, width: u32) -> i32 {
        let quarter = (self.visible * width as f32) as i32 / 4;
        if self.style == CompareStyle::SideBySide { quarter } else { 0 }
    }

    /// The first column that shows this side.
    pub fn first_column(&self, width: u32) -> u32 {
        match self.style {
            CompareStyle::Split => (self.divider * width as f32).round() as u32,
            CompareStyle::SideBySide => width / 2,
            CompareStyle::Flicker if self.divider < 0.5 => 0,
            CompareStyle::Flicker | CompareStyle::Difference => width,
        }
    }
}

/// How the error view turns an angle into a colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ErrorScale {
    /// From below a 16-bit format's error to the largest there is, so that any two modes compare.
    Logarithmic,
    UpTo(f32),
}

impl ErrorScale {
    pub fn range_deg(self) -> (f32, f32) {
        match self {
            Self::Logarithmic => (0.001, 180.0),
            Self::UpTo(high) => (0.0, high),
        }
    }

    /// Where an angle lies on the scale, from 0 to 1.
    pub fn place(self, angle: f32) -> f32 {
        let (low, high) = self.range_deg();
        match self {
            Self::Logarithmic => (angle.max(low) / low).log(high / low),
            Self::UpTo(_) => angle / high,
        }
        .min(1.0)
    }

    /// Viridis, which is perceptually even and keeps its order for colour-blind viewers.
    pub fn color(place: f32) -> [u8; 3] {
        colorous::VIRIDIS.eval_continuous(place.into()).into_array()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Light {
    /// A unit direction in the world.
    From(DVec3),
    /// The scene's sun while its own lights are on, and otherwise its key light.
    OfScene { sun: DVec3, key: DVec3 },
    /// Across the view, wherever the camera goes, which shows relief best.
    Raking,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub mode: Mode,
    pub compare: Option<Compare>,
    pub view: &'static View,
    pub error_scale: ErrorScale,
    pub shading: Shading,
    pub effects: Effects,
    /// How many frames TAA averages before the picture rests.
    pub taa_frames: u32,
    /// These two are for a scene whose lamps move.
    pub lamp_count: usize,
    pub frame_number: u32,
    pub environment: Environment,
    pub camera: Camera,
    pub light: Light,
    /// In stops.
    pub exposure: f32,
    pub stretch: Stretch,
    /// These two stand in for every material's own.
    pub roughness: Option<f32>,
    pub metallic: Option<f32>,
    pub clay: bool,
    pub two_sided: bool,
    pub red_back_faces: bool,
    pub vertex_storage: VertexStorage,
    pub map_storage: MapStorage,
    pub directx_maps: bool,
    pub shaders: ShaderSources,
}

impl Settings {
    pub fn of(scene: &Scene, size: Size) -> Self {
        let (staging, sun) = (scene.staging, scene.lights.as_ref().and_then(|it| it.sun));
        Self {
            mode: Mode::default(),
            compare: None,
            view: Choice::first(),
            error_scale: ErrorScale::Logarithmic,
            shading: staging.room.map_or(Shading::HalfLambert, |_| Shading::Studio),
            effects: Effects::of(scene),
            taa_frames: 16,
            lamp_count: hall::LAMPS,
            frame_number: 0,
            environment: Environment {
                room: staging.room.unwrap_or_default(),
                ..Environment::default()
            },
            camera: scene.framed(staging.camera, aspect(size)),
            light: Light::OfScene {
                sun: sun.map_or(staging.to_light, |it| it.to_light),
                key: staging.to_light,
            },
            exposure: 0.0,
            stretch: staging.stretch,
            roughness: None,
            metallic: None,
            clay: false,
            two_sided: false,
            red_back_faces: false,
            vertex_storage: VertexStorage::Float,
            map_storage: MapStorage::Rgba8,
            directx_maps: false,
            shaders: ShaderSources::default(),
        }
    }

    pub fn to_light(&self) -> DVec3 {
        /// In view space: from the upper left, 27 degrees off the picture's plane.
        const RAKING: DVec3 = DVec3::new(-0.6, 0.66, 0.452);
        match self.light {
            Light::OfScene { sun, .. } if self.effects.has(Effect::Lights) => sun,
            Light::OfScene { key: direction, .. } | Light::From(direction) => direction,
            Light::Raking => self.camera.world_to_view().transpose().transform_vector3(RAKING),
        }
    }

    /// The effects that the view shows, and that have something to do in this scene.
    pub fn effects_in(&self, scene: &Scene) -> Effects {
        let (view, wanted) = (self.view, self.effects.with(self.view.effect));
        let lights = scene.lights.as_ref().filter(|_| wanted.has(Effect::Lights));
        let has_sun = lights.map_or(self.environment.panorama.is_none(), |it| it.sun.is_some());
        wanted.filtered(|effect| match effect {
            Effect::Decals => scene.decals.is_some(),
            _ if !view.is_lit() && !view.is_tiled() && view.effect.is_none() => false,
            Effect::Lights => lights.is_some(),
            Effect::Shadows => has_sun && !scene.instances.is_empty(),
            // Any other view describes the G-buffer, which must not jitter.
            Effect::Taa => view.is_lit() || view.effect == Some(effect),
            _ => true,
        })
    }

    pub(super) fn shows_environment(&self) -> bool {
        self.environment.has_inset && self.shading == Shading::Studio && self.view.is_lit()
    }

    /// A fault of one storage brings that storage with it.
    pub fn vertex_storage_in(&self, mode: &Mode) -> VertexStorage {
        VertexStorage::of_fault(mode.fault()).unwrap_or(self.vertex_storage)
    }

    /// The main mode, and then any that it is compared with.
    pub fn modes(&self) -> impl Iterator<Item = &Mode> {
        [&self.mode].into_iter().chain(self.compare.as_ref().map(|compare| &compare.mode))
    }

    /// These settings, for one mode over the whole frame. A fault of an effect turns that effect on, for every mode.
    pub fn with_only(&self, mode: Mode) -> Self {
        let effects = self.effects.with(self.modes().filter_map(|it| Effect::of_fault(it.fault())));
        Self { mode, compare: None, effects, ..self.clone() }
    }

    /// Takes another scene's camera, light and stretch, and keeps the rest.
    pub fn restage(&mut self, scene: &Scene, size: Size) {
        Self { camera: self.camera, light: self.light, stretch: self.stretch, .. } =
            Self::of(scene, size);
        self.environment.room = scene.staging.room.unwrap_or_default();
    }
}

pub fn aspect(size: Size) -> f64 {
    f64::from(size.width) / f64::from(size.height)
}
