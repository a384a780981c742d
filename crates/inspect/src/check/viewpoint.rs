//! How to look at a finding: its part alone, in clay under a raking light, with back faces in red.

use std::path::Path;

use anyhow::{Context, Result};
use glam::DVec3;

use super::{Cause, FindingKind, PlacedMesh, Topology};
use crate::scene::{Camera, Instance, Mesh, Scene, Submesh, area_vector, bounds};

#[derive(Clone, Copy)]
pub struct Viewpoint {
    pub camera: Camera,
    pub view: &'static str,
    /// A mode to compare with [`Viewpoint::MODE`], whose fault undoes the model's.
    pub beside: Option<&'static str>,
    pub mark: Option<Mark>,
    pub part: Option<MeshPiece>,
    pub directx_maps: bool,
}

/// A sphere in the world, to draw a ring round.
#[derive(Clone, Copy, PartialEq)]
pub struct Mark {
    pub centre: DVec3,
    pub radius: f64,
}

/// A mesh, or only its connected piece that has this triangle.
#[derive(Clone, Copy, PartialEq)]
pub struct MeshPiece {
    pub mesh: usize,
    pub triangle: Option<usize>,
}

impl MeshPiece {
    /// The triangles, in order. `None` if the scene has no such part.
    fn triangles(self, scene: &Scene) -> Option<Vec<usize>> {
        let mesh = scene.meshes.get(self.mesh)?;
        let Some(wanted) = self.triangle else { return Some((0..mesh.triangles.len()).collect()) };
        let pieces = Topology::of_mesh(mesh).pieces().into_iter();
        let mut pieces = pieces.map(|piece| Vec::from_iter(piece.iter().map(|it| it.0)));
        let mut piece = pieces.find(|piece| piece.contains(&wanted))?;
        piece.sort_unstable();
        Some(piece)
    }

    /// A scene of the part alone, where its first instance stands.
    pub fn alone(self, scene: &Scene) -> Result<Scene> {
        let triangles = self.triangles(scene).with_context(|| {
            format!("{} has no such part: take --part from what `octalab check` prints", scene.name)
        })?;
        let (whole, mut end) = (&scene.meshes[self.mesh], 0);
        let submesh = |run: &[usize]| {
            end += run.len();
            Submesh { triangles: end - run.len()..end, material: whole.material_of(run[0]) }
        };
        let submeshes = triangles
            .chunk_by(|a, b| whole.material_of(*a) == whole.material_of(*b))
            .map(submesh)
            .collect();
        let triangles = triangles.iter().map(|&index| whole.triangles[index]).collect();
        let mut mesh = Mesh { triangles, submeshes, ..whole.clone() };
        mesh.weld();
        let first = scene.instances.iter().find(|instance| instance.mesh == self.mesh);
        Ok(Scene {
            name: scene.name.clone(),
            instances: Vec::from_iter(first.map(|first| Instance { mesh: 0, ..first.clone() })),
            ..Scene::of_one(mesh, scene.materials.clone(), scene.staging)
        })
    }
}

impl Viewpoint {
    /// Fine enough that only the model's own faults show.
    pub const MODE: &str = "oct:rg16";

    pub fn of_all(scene: &Scene) -> Self {
        let camera = scene.framed(scene.staging.camera, 1.0);
        Self { camera, view: "lit", beside: None, mark: None, part: None, directx_maps: false }
    }

    /// Faces a large one of the triangles, with all of those on its part in the frame.
    pub(super) fn of(placed: &PlacedMesh, triangles: &[usize], cause: Cause) -> Self {
        let (scene, staged) = (placed.scene, placed.scene.staging.camera);
        let corners = |index: usize| placed.triangle(index).wound_world_corners();
        let centre = |index| corners(index).into_iter().sum::<DVec3>() / 3.0;
        let (low, high) = bounds(placed.triangles().flat_map(|triangle| triangle.world_corners()));
        let outwards = |index| (centre(index) - low.midpoint(high)) / low.distance(high);
        // A face that is turned the wrong way is seen from outside, where it is red.
        let is_turned =
            matches!(cause.kind(), FindingKind::InsideOut | FindingKind::InvertedNormals);
        let side = |index| {
            let front = area_vector(corners(index)).normalize_or_zero();
            if is_turned && front.dot(outwards(index)) < -1e-3 { -front } else { front }
        };
        // An outer triangle is less likely to be hidden, and one that faces the usual camera is easier to place.
        let usual = (staged.eye - staged.target).normalize();
        let appeal = |&index: &usize| {
            placed.mesh.area_of(index).powf(0.25)
                * (1.2 + side(index).dot(usual))
                * (1.0 + 2.0 * outwards(index).dot(side(index))).max(0.1)
        };
        let best = triangles.iter().map(|it| (appeal(it), *it)).max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, best)) = best else { return Self::of_all(scene) };

        // Other pieces of the mesh could hide the fault, unless they have it too.
        let is_partial = triangles.len() < placed.mesh.triangles.len();
        let part = MeshPiece { mesh: placed.index, triangle: is_partial.then_some(best) };
        let drawn = part.triangles(scene).unwrap_or_default();
        let shown = Vec::from_iter(triangles.iter().filter(|it| drawn.binary_search(it).is_ok()));
        let points = || shown.iter().flat_map(|&&index| corners(index));
        let (near, far) = bounds(points());
        let (target, radius) = (near.midpoint(far), near.distance(far) / 2.0);
        // A little off its normal, where a flat face shows its shape.
        let to_eye =
            if scene.is_lone_map { usual } else { (side(best) + 0.5 * usual).normalize_or(usual) };
        let (low, high) = bounds(drawn.iter().flat_map(|&index| corners(index)));
        let size = low.distance(high).max(1e-9 * staged.distance());
        let camera = Camera::new(target + size * to_eye, target).framing(points(), 1.0, 0.3 * size);

        let mark = match radius < 0.1 * size {
            true => Mark { centre: target, radius },
            false => Mark {
                centre: centre(best),
                radius: corners(best)[0].distance(centre(best)).clamp(0.1 * radius, 0.4 * radius),
            },
        };
        let (view, beside) = match cause.kind() {
            FindingKind::TangentsDiffer | FindingKind::UnusableTangents => ("tangent", None),
            FindingKind::DegenerateUv => ("uv", None),
            FindingKind::TangentSign | FindingKind::GreenFlipped | FindingKind::GreenUnknown => {
                ("lit", Some("oct:rg16:flip-green"))
            }
            _ => ("lit", (cause == Cause::SavedAsSrgb).then_some("oct:rg16:srgb-normal-map")),
        };
        let (mark, part) =
            ((shown.len() < drawn.len()).then_some(mark), (!scene.is_lone_map).then_some(part));
        Self { camera, view, beside, mark, part, directx_maps: false }
    }

    /// The command that opens the window so.
    pub fn command(&self, model: &Path) -> String {
        let decimals = (3.0 - self.camera.distance().log10()).ceil().clamp(0.0, 20.0) as usize;
        let point = |at: DVec3| at.to_array().map(|value| format!("{value:.decimals$}")).join(",");
        let mut model = model.to_string_lossy();
        if model.starts_with('-') {
            model = format!("./{model}").into();
        }
        let model = if cfg!(windows) {
            format!("\"{model}\"").into()
        } else {
            shlex::try_quote(&model).unwrap_or_default()
        };
        let flags = [
            self.part.map(|MeshPiece { mesh, triangle }| {
                format!("--part {mesh}{}", triangle.map_or(String::new(), |it| format!(":{it}")))
            }),
            self.directx_maps.then(|| "--directx-maps".into()),
            (self.view != "lit").then(|| format!("--view {}", self.view)),
            Some(format!(
                "--eye {} --target {}",
                point(self.camera.eye),
                point(self.camera.target)
            )),
            self.mark.map(|it| format!("--mark {},{:.decimals$}", point(it.centre), it.radius)),
            self.beside.map(|mode| format!("--compare {mode} --compare-style flicker")),
        ];
        let flags: Vec<_> = flags.into_iter().flatten().collect();
        format!(
            "octalab {model} --format rg16 --clay --raking --red-back-faces {}",
            flags.join(" ")
        )
    }
}
