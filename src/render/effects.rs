//! The passes that can be turned on and off.

use std::fmt;

use anyhow::Result;

use crate::{
    catalogue::{Fault, Injection},
    registry::{Choice, choices},
    scene::Scene,
};

choices! {
    /// Each is a file of `passes` and a shader of the same name, and has a view of the target that it writes.
    Effect, "effect" {
        Lights = "lights": "The scene's own sun, and its point and spot lights.",
        Shadows = "shadows": "The shadows of the sun or of the key light.",
        Ssao = "ssao": "Screen-space ambient occlusion, which darkens corners.",
        Ssr = "ssr": "Screen-space reflections, which fall back to the environment.",
        Taa = "taa": "Temporal anti-aliasing, which averages frames.",
        Decals = "decals": "Projected normal maps, which are blended into the G-buffer.",
    }
}

impl Effect {
    /// The one whose shader makes this mistake.
    pub fn of_fault(fault: &Fault) -> Option<Self> {
        let Injection::Effect(name) = fault.injection else { return None };
        Self::named(name).ok()
    }
}

/// A set of effects.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Effects(u32);

impl Effects {
    pub const NONE: Self = Self(0);

    pub fn all() -> Self {
        Effect::all().collect()
    }

    /// Those that a scene opens with.
    pub fn of(scene: &Scene) -> Self {
        match (scene.staging.room, &scene.decals) {
            (Some(_), _) => Self::all(),
            (None, Some(_)) => Self::all().of_gbuffer(),
            (None, None) => Self::NONE,
        }
    }

    /// Reads names with commas between them, or `all`, or `none`.
    pub fn from_names(list: &str) -> Result<Self> {
        match list {
            "all" => Ok(Self::all()),
            "none" => Ok(Self::NONE),
            _ => list.split(',').map(|name| Effect::named(name.trim())).collect(),
        }
    }

    pub fn has(self, effect: Effect) -> bool {
        self.0 >> effect as u32 & 1 == 1
    }

    pub fn iter(self) -> impl Iterator<Item = Effect> {
        Effect::all().filter(move |effect| self.has(*effect))
    }

    pub fn with(self, more: impl IntoIterator<Item = Effect>) -> Self {
        self.iter().chain(more).collect()
    }

    /// Those that change the G-buffer itself. The others only read it.
    pub fn of_gbuffer(self) -> Self {
        self.filtered(|effect| effect == Effect::Decals)
    }

    pub fn filtered(self, keeps: impl Fn(Effect) -> bool) -> Self {
        self.iter().filter(|effect| keeps(*effect)).collect()
    }
}

impl FromIterator<Effect> for Effects {
    fn from_iter<T: IntoIterator<Item = Effect>>(effects: T) -> Self {
        Self(effects.into_iter().fold(0, |bits, effect| bits | 1 << effect as u32))
    }
}

impl fmt::Display for Effects {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names = Vec::from_iter(self.iter().map(Effect::name));
        f.pad(&if names.is_empty() { "none".into() } else { names.join(",") })
    }
}
