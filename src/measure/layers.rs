//! A scene's materials one at a time, each framed by itself, so that a large floor cannot outvote a small chrome part.

use glam::DVec3;

use crate::scene::{Camera, Instance, Material, Scene, area_vector, bounds};

/// One layer of one material.
#[derive(Clone, Copy)]
pub struct MaterialLayer {
    material: usize,
    is_coat: bool,
}

impl MaterialLayer {
    pub fn all(scene: &Scene) -> Vec<Self> {
        let submeshes = scene.placed_meshes().flat_map(|(mesh, _)| &mesh.submeshes);
        let used: std::collections::BTreeSet<_> = submeshes.map(|it| it.material).collect();
        let layers = |material: usize| {
            let has_coat = scene.materials[material].coat_roughness.is_some();
            [false, true]
                .into_iter()
                .take(1 + usize::from(has_coat))
                .map(move |is_coat| Self { material, is_coat })
        };
        used.into_iter().flat_map(layers).collect()
    }

    pub fn name(self, scene: &Scene) -> String {
        format!(
            "{}{}",
            scene.materials[self.material].name,
            if self.is_coat { " (clear coat)" } else { "" }
        )
    }

    /// The scene with nothing else in it.
    pub fn alone(self, scene: &Scene) -> Scene {
        let mut material = scene.materials[self.material].clone();
        if let Some(roughness) = material.coat_roughness.filter(|_| self.is_coat) {
            // The coat lies over the normal map, and reflects as paint does.
            material = Material {
                roughness,
                metallic: 0.0,
                metallic_roughness_map: None,
                normal_map: None,
                ..material
            };
        }
        let mut alone = Scene {
            materials: vec![material],
            meshes: Vec::new(),
            staging: scene.staging,
            ..Scene::empty()
        };
        for (index, mesh) in scene.meshes.iter().enumerate() {
            if mesh.submeshes.iter().any(|it| it.material == self.material) {
                let mut mesh = mesh.clone();
                mesh.submeshes.retain(|it| it.material == self.material);
                mesh.submeshes.iter_mut().for_each(|it| it.material = 0);
                let placed = scene.instances.iter().filter(|it| it.mesh == index);
                alone
                    .instances
                    .extend(placed.map(|it| Instance { mesh: alone.meshes.len(), ..*it }));
                alone.meshes.push(mesh);
            }
        }
        alone
    }
}

/// The part of a scene that is worth looking at: all of it, unless it is specks in a void.
pub struct Framing(Vec<DVec3>);

impl Framing {
    /// A sphere has eight times this area for the square of its bounds' radius, and a square four times.
    const MIN_DENSITY: f64 = 0.5;
    const MAX_TRIANGLES: usize = 50_000;

    pub fn of(scene: &Scene) -> Self {
        let all = scene.placed_meshes().flat_map(|(mesh, to_world)| {
            let triangles =
                mesh.submeshes.iter().flat_map(|it| &mesh.triangles[it.triangles.clone()]);
            triangles
                .map(move |it| mesh.corners(it).map(|corner| to_world.transform_point3(corner)))
        });
        let step = scene.triangle_count().div_ceil(Self::MAX_TRIANGLES).max(1);
        let area = |it: &[DVec3; 3]| step as f64 * area_vector(*it).length();
        let mut kept: Vec<_> = all.step_by(step).filter(|it| area(it) > 0.0).collect();
        // Keeps the larger half, along the longest side, until what is left fills its bounds.
        loop {
            let (low, high) = bounds(kept.iter().flatten().copied());
            let axis = (high - low).max_position();
            let is_low =
                |it: &[DVec3; 3]| it.iter().sum::<DVec3>()[axis] / 3.0 < low.midpoint(high)[axis];
            let halves: (Vec<_>, Vec<_>) = kept.iter().partition(|it| is_low(it));
            let [lower, upper] =
                [&halves.0, &halves.1].map(|half| half.iter().map(area).sum::<f64>());
            if lower.min(upper) == 0.0
                || lower + upper > Self::MIN_DENSITY * low.distance_squared(high) / 4.0
            {
                return Self(kept.into_flattened());
            }
            kept = if lower > upper { halves.0 } else { halves.1 };
        }
    }

    /// From the same side as `camera`. `None` if there is nothing to see.
    pub fn seen_as_by(&self, camera: Camera, aspect: f64) -> Option<Camera> {
        let (low, high) = bounds(self.0.iter().copied());
        let target = low.midpoint(high);
        let moved = Camera {
            eye: target + (camera.eye - camera.target).normalize() * low.distance(high),
            target,
            ..camera
        };
        moved
            .check()
            .ok()
            .map(|()| moved.framing(self.0.iter().copied(), aspect, 0.1 * low.distance(high)))
    }
}
