//! Ray-cast scenes: balls and boxes on a floor, in a room or under the sky.

use std::f64::consts::TAU;

use fastrand::Rng;
use glam::{DMat3, DQuat, DVec3, dvec3};

use super::*;

pub const WIDTH: usize = 240;
pub const HEIGHT: usize = 160;
/// The objects are numbered from 0, and the floor and the walls from here.
pub const FLOOR: usize = 4;

#[derive(Clone, Copy)]
pub struct Hit {
    /// In the world, and with its bumps.
    pub normal: DVec3,
    /// Along the view's axis, and along the ray.
    pub distance: f64,
    pub ray_length: f64,
    pub object: usize,
}

pub struct Scene {
    pub hits: Vec<Option<Hit>>,
    pub to_view: DMat3,
}

#[derive(Clone, Copy, Debug)]
pub enum Bumps {
    None,
    /// Each pixel has its own.
    Grain(f64),
    /// About a dozen pixels wide, as in a normal map.
    Waves(f64),
}

struct Solid {
    centre: DVec3,
    /// From the world to the unit ball or cube.
    to_unit: DMat3,
    is_box: bool,
}

impl Solid {
    /// The distance along the ray, and the normal.
    fn hit(&self, eye: DVec3, ray: DVec3) -> (f64, DVec3) {
        let (eye, ray) = (self.to_unit * (eye - self.centre), self.to_unit * ray);
        let (distance, normal) = if self.is_box {
            let (enters, leaves) = ((-ray.signum() - eye) / ray, (ray.signum() - eye) / ray);
            let (axis, is_inside) =
                (enters.max_position(), enters.max_element() < leaves.min_element());
            (if is_inside { enters[axis] } else { f64::NAN }, -DVec3::AXES[axis] * ray.signum())
        } else {
            let along = -eye.dot(ray) / ray.length_squared();
            let distance = along
                - ((1.0 - (eye + along * ray).length_squared()) / ray.length_squared()).sqrt();
            (distance, eye + distance * ray)
        };
        (distance, (self.to_unit.transpose() * normal).normalize())
    }
}

/// What was saved beside the buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aid {
    Reference,
    ByteReference,
    Depth,
}

impl Scene {
    /// `variant` picks the kind of depth.
    pub fn observe(&self, buffer: Texture, aid: Aid, variant: u64, known: Known) -> Observations {
        let normals = self.hits.iter().map(|hit| hit.map(|it| it.normal));
        let kinds: [fn(Hit) -> f64; 5] = [
            |it| 0.1 / it.distance,
            |it| (1.0 - 0.1 / it.distance) * 30.0 / 29.9,
            |it| it.distance,
            |it| -it.distance,
            |it| it.ray_length,
        ];
        let (kind, sky) = (
            kinds[variant as usize % 5],
            [0.0, 1.0, 30.0, 0.0, f64::INFINITY][variant as usize % 5],
        );
        let depths = self.hits.iter().map(|hit| hit.map_or(sky, kind) as f32);
        match aid {
            Aid::Reference => reference::observe(buffer, floats(WIDTH, normals), known).unwrap(),
            Aid::ByteReference => reference::observe(buffer, bytes(WIDTH, normals), known).unwrap(),
            Aid::Depth => {
                Surfaces::new(&texture(WIDTH, 1, Element::Float(32), depths.collect()), None)
                    .unwrap()
                    .observe(buffer, known)
            }
        }
    }

    pub fn new(random: &mut Rng, bumps: Bumps) -> Self {
        let mut between = |low: f64, high: f64| low + (high - low) * random.f64();
        let around = DQuat::from_rotation_y(between(0.0, TAU));
        let to_world = DMat3::from_quat(around * DQuat::from_rotation_x(between(-0.6, -0.05)));
        let (eye, focal) =
            (to_world * dvec3(0.0, 0.0, 5.5), HEIGHT as f64 / 2.0 / between(0.3, 0.8));
        let solids = [-2.4, -0.8, 0.8, 2.4].map(|x| {
            let turn = DQuat::from_scaled_axis([(); 3].map(|()| between(-2.0, 2.0)).into());
            let radii = DVec3::from([(); 3].map(|()| between(0.6, 1.0)));
            let is_box = f64::abs(x) > 1.0 && between(0.0, 1.0) < 0.5;
            Solid {
                centre: around * dvec3(x, between(-0.2, 0.4), between(-0.8, 0.8)),
                to_unit: DMat3::from_diagonal(if is_box { 1.5 } else { 1.0 } / radii)
                    * DMat3::from_quat(turn),
                is_box,
            }
        });
        let mut planes = vec![(DVec3::Y, 1.2)];
        if between(0.0, 1.0) < 0.6 {
            planes.extend([DVec3::X, DVec3::Z].into_iter().flat_map(|n| [(n, 7.0), (-n, 7.0)]));
        }
        let waves =
            [(); 6].map(|()| [(); 2].map(|()| DVec3::from([(); 3].map(|()| between(-1.0, 1.0)))));

        let mut hit = |pixel: usize| {
            let (x, y) = ((pixel % WIDTH) as f64 + 0.5, (pixel / WIDTH) as f64 + 0.5);
            let ray =
                to_world * dvec3(x - WIDTH as f64 / 2.0, HEIGHT as f64 / 2.0 - y, -focal) / focal;
            let on_planes =
                planes.iter().map(|&(n, offset)| (-(eye.dot(n) + offset) / ray.dot(n), n));
            let all = solids.iter().map(|it| it.hit(eye, ray)).chain(on_planes).enumerate();
            let (object, (distance, normal)) = all
                .filter(|(_, (distance, _))| (0.0..25.0).contains(distance))
                .min_by(|a, b| a.1.0.total_cmp(&b.1.0))?;
            let wave =
                |[along, tilt]: &[DVec3; 2]| (20.0 * along.dot(eye + distance * ray)).sin() * *tilt;
            let bump = match bumps {
                Bumps::None => DVec3::ZERO,
                Bumps::Grain(size) => size * DVec3::from([(); 3].map(|()| between(-1.0, 1.0))),
                Bumps::Waves(size) => size / 1.4 * waves.iter().map(wave).sum::<DVec3>(),
            };
            Some(Hit {
                normal: (normal + bump).normalize(),
                distance,
                ray_length: distance * ray.length(),
                object,
            })
        };
        Self { hits: (0..WIDTH * HEIGHT).map(&mut hit).collect(), to_view: to_world.transpose() }
    }
}
