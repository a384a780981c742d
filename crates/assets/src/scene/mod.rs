//! Meshes, tangents, materials, the camera and generated shapes.
//! Knows nothing of Vulkan, codecs or model files.

mod camera;
pub mod decals;
pub mod fold;
pub mod hall;
mod lights;
mod material;
mod mesh;
mod panorama;
mod problem;
mod shape;
pub mod shapes;
pub mod showroom;
pub mod tangents;
mod unread;

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
pub use camera::{Camera, NamedCamera, from_angles, to_angles};
use glam::{DMat4, DVec3, Vec3};
pub use lights::{Cone, Lamp, Lamps, Lights, Sun};
pub use material::{Alpha, Map, Material, Omitted, Sampling, Texture, Wrap};
pub use mesh::{Mesh, Object, Submesh, Vertex, area_vector, bounds, numbered};
pub use panorama::{Panorama, Room};
pub use problem::{FileProblem, MeshProblem, ProblemKind};
pub use shape::{Facet, Shape, seed_of};
pub use unread::Unread;

pub struct Scene {
    pub name: String,
    pub meshes: Vec<Mesh>,
    pub instances: Vec<Instance>,
    pub materials: Vec<Material>,
    pub staging: Staging,
    /// They replace the key light while the effect `lights` is on.
    pub lights: Option<Lights>,
    pub cameras: Vec<NamedCamera>,
    pub decals: Option<decals::Decals>,
    /// What was repaired or left out, in words that say what to fix.
    pub warnings: Vec<String>,
    pub problems: Vec<FileProblem>,
    pub unread: BTreeSet<Unread>,
    /// Whether the file is only a normal map, which the first mesh shows flat.
    pub is_lone_map: bool,
}

#[derive(Clone)]
pub struct Instance {
    pub mesh: usize,
    pub model_to_world: DMat4,
    pub tint: Vec3,
}

impl Instance {
    pub fn of(mesh: usize, model_to_world: DMat4) -> Self {
        Self { mesh, model_to_world, tint: Vec3::ONE }
    }
}

/// How a scene is first shown.
#[derive(Clone, Copy)]
pub struct Staging {
    pub camera: Camera,
    /// Whether the camera moves along its line of sight until the scene fills the frame.
    pub is_framed: bool,
    pub to_light: DVec3,
    pub stretch: Stretch,
    /// What its glossy surfaces reflect, if it is made for the studio shading and the effects.
    pub room: Option<Room>,
}

impl Staging {
    pub fn new(eye: DVec3, target: DVec3, to_light: DVec3) -> Self {
        Self {
            camera: Camera::new(eye, target),
            is_framed: false,
            to_light: to_light.normalize(),
            stretch: Stretch::NONE,
            room: None,
        }
    }
}

/// A contrast stretch of diffuse light, whose slope is `factor` at the luminance `pivot`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    pub factor: f32,
    pub pivot: f32,
}

impl Stretch {
    /// The pivot is a photographer's middle grey.
    pub const NONE: Self = Self { factor: 1.0, pivot: 0.18 };
}

/// Boxes in the world, each by its lowest and its highest corner.
#[derive(Clone, Copy)]
pub struct SceneBounds {
    pub whole: (DVec3, DVec3),
    /// Round all that can cast a shadow. A flat ground under everything else cannot, however wide it is.
    pub casters: (DVec3, DVec3),
}

impl Scene {
    pub fn of_one(mesh: Mesh, materials: Vec<Material>, staging: Staging) -> Self {
        let instances = vec![Instance::of(0, DMat4::IDENTITY)];
        Self {
            name: String::new(),
            meshes: vec![mesh],
            instances,
            materials,
            staging,
            lights: None,
            cameras: Vec::new(),
            decals: None,
            warnings: Vec::new(),
            problems: Vec::new(),
            unread: BTreeSet::new(),
            is_lone_map: false,
        }
    }

    /// What is shown while a model loads.
    pub fn empty() -> Self {
        let staging = Staging::new(DVec3::Z, DVec3::ZERO, DVec3::Y);
        Self { instances: Vec::new(), ..Self::of_one(Mesh::default(), Vec::new(), staging) }
    }

    pub fn triangle_count(&self) -> usize {
        self.placed_meshes().map(|(mesh, _)| mesh.triangles.len()).sum()
    }

    pub fn area(&self) -> f64 {
        self.placed_meshes().map(|(mesh, to_world)| mesh.area_under(to_world)).sum()
    }

    pub fn has_normal_maps(&self) -> bool {
        self.materials.iter().any(|material| material.normal_map.is_some())
    }

    pub fn camera_named(&self, name: &str) -> Result<Camera> {
        let file = &self.name;
        ensure!(!self.cameras.is_empty(), "{file} has no cameras");
        let found = self.cameras.iter().find(|it| it.names.iter().any(|own| own == name));
        let known =
            || Vec::from_iter(self.cameras.iter().map(|it| it.names.join(" or "))).join(", ");
        found
            .with_context(|| format!("{file} has no camera '{name}'; choose from: {}", known()))?
            .camera
            .with_context(|| format!("{file}: the camera '{name}' is orthographic, and octalab draws only in perspective"))
    }

    pub fn has_moving_lamps(&self) -> bool {
        matches!(self.lights, Some(Lights { lamps: Lamps::Moving(_), .. }))
    }

    /// Whether the G-buffer needs a target for emission and occlusion.
    pub fn has_emission_or_occlusion(&self) -> bool {
        self.materials.iter().any(|it| it.emissive != Vec3::ZERO || it.occlusion_map.is_some())
    }

    /// Every vertex, in the world.
    pub fn points(&self) -> impl Iterator<Item = DVec3> {
        self.placed_meshes().flat_map(|(mesh, to_world)| {
            mesh.vertices
                .iter()
                .map(move |vertex| to_world.transform_point3(vertex.position.as_dvec3()))
        })
    }

    pub fn bounds(&self) -> SceneBounds {
        let mut boxes = Vec::from_iter(self.placed_meshes().map(|(mesh, to_world)| {
            bounds(mesh.vertices.iter().map(|it| to_world.transform_point3(it.position.as_dvec3())))
        }));
        // A mesh with no vertices has no box.
        boxes.retain(|(low, _)| low.is_finite());
        let whole @ (bottom, top) = bounds(boxes.iter().flat_map(|it| [it.0, it.1]));
        let is_ground = |(low, high): &&(DVec3, DVec3)| {
            high.y - bottom.y < (0.01 * low.distance(*high)).min(0.25 * (top.y - bottom.y))
        };
        let casters = bounds(boxes.iter().filter(|it| !is_ground(it)).flat_map(|it| [it.0, it.1]));
        SceneBounds { whole, casters }
    }

    /// `camera`, at the distance from which a model fills the frame. A built-in scene's stays.
    pub fn framed(&self, camera: Camera, aspect: f64) -> Camera {
        if !self.staging.is_framed {
            return camera;
        }
        camera.framing(self.points(), aspect, 0.2 * self.staging.camera.distance())
    }

    pub fn placed_meshes(&self) -> impl Iterator<Item = (&Mesh, DMat4)> {
        self.instances.iter().map(|instance| (&self.meshes[instance.mesh], instance.model_to_world))
    }
}
