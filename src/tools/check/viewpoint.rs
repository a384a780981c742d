//! How to look at a finding: in clay, under a raking light, with the place marked.

use std::path::Path;

use glam::{DMat3, DVec3};

use super::{MeshInstance, flaw::Look};
use crate::scene::{Camera, Scene, bounds};

#[derive(Clone, Copy)]
pub struct Viewpoint {
    pub camera: Camera,
    pub view: &'static str,
    /// A mode to compare with [`Viewpoint::MODE`], whose fault undoes the model's.
    pub beside: Option<&'static str>,
    pub mark: Option<Mark>,
    pub two_sided: bool,
    pub directx_maps: bool,
}

/// A sphere in the world, to draw a ring round.
#[derive(Clone, Copy, PartialEq)]
pub struct Mark {
    pub centre: DVec3,
    pub radius: f64,
}

impl Viewpoint {
    /// Fine enough that only the model's own faults show.
    pub const MODE: &str = "oct:rg16";

    pub fn of_all(scene: &Scene) -> Self {
        let camera = scene.framed(scene.staging.camera, 1.0);
        Self { camera, view: "lit", beside: None, mark: None, two_sided: true, directx_maps: false }
    }

    /// Faces a large one of the triangles, with all of them in the frame.
    pub(super) fn of(instance: &MeshInstance, triangles: &[usize], look: Look) -> Self {
        let MeshInstance { scene, mesh, to_world, .. } = *instance;
        let corners = |triangle: usize| {
            mesh.corners(&mesh.triangles[triangle]).map(|it| to_world.transform_point3(it))
        };
        let points = || triangles.iter().flat_map(|&it| corners(it));
        let (low, high) = bounds(points());
        let (target, staged) = (low.midpoint(high), scene.staging.camera);

        // An outer triangle is less likely to be hidden, and one that faces the usual camera is easier to place.
        let side = if matches!(look, Look::Culled) { -1.0 } else { 1.0 };
        let to_normal = DMat3::from_mat4(to_world).inverse().transpose();
        let front = |triangle| side * (to_normal * instance.front(triangle)).normalize_or_zero();
        let centre = |triangle| corners(triangle).into_iter().sum::<DVec3>() / 3.0;
        let usual = (staged.eye - staged.target).normalize();
        let appeal = |&it: &usize| {
            let outwards = (centre(it) - staged.target).dot(front(it)) / staged.distance();
            mesh.area_of(it).powf(0.25)
                * (1.2 + front(it).dot(usual))
                * (1.0 + 2.0 * outwards).max(0.1)
        };
        let Some(best) = triangles.iter().copied().max_by(|a, b| appeal(a).total_cmp(&appeal(b)))
        else {
            return Self::of_all(scene);
        };
        // A little off its normal, where a flat face shows its shape.
        let to_eye =
            if scene.is_lone_map { usual } else { (front(best) + 0.5 * usual).normalize_or(usual) };
        let camera = Camera::new(target + staged.distance() * to_eye, target);
        let mut viewpoint = Self {
            camera: camera.framing(points(), 1.0, 0.2 * staged.distance()),
            ..Self::of_all(scene)
        };

        let whole = Mark { centre: target, radius: low.distance(high) / 2.0 };
        let one = Mark {
            centre: centre(best),
            radius: (corners(best)[0].distance(centre(best)))
                .clamp(0.1 * whole.radius, 0.4 * whole.radius),
        };
        viewpoint.mark = Some(if whole.radius < 0.05 * staged.distance() { whole } else { one })
            .filter(|_| !scene.is_lone_map);
        match look {
            Look::Lit => {}
            Look::View(view) => viewpoint.view = view,
            Look::Beside(mode) => viewpoint.beside = Some(mode),
            Look::Culled => viewpoint.two_sided = false,
        }
        viewpoint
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
            self.two_sided.then(|| "--two-sided".into()),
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
        format!("octalab {model} --format rg16 --clay --raking {}", flags.join(" "))
    }
}
