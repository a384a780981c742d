//! A model's connected surfaces: whether each is closed, which way it faces, and what it lies in.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use super::{Model, Topology, topology::next};
use crate::{
    parallel,
    scene::{area_vector, bounds},
};

pub struct Shells {
    /// The largest come first, so a shell comes after any that surrounds it.
    pub all: Vec<Shell>,
    /// For each triangle of the model, its shell.
    index_of: Vec<u32>,
    /// For each triangle of the model, whether it is wound against most of its shell.
    pub is_reversed: Vec<bool>,
}

pub struct Shell {
    pub triangles: Vec<usize>,
    /// Which way most of it is wound. `None` unless it is closed.
    pub faces_inwards: Option<bool>,
    /// Of the model's area.
    pub share: f64,
    bounds: (DVec3, DVec3),
}

impl Shells {
    pub fn of(model: &Model, topology: &Topology) -> Self {
        let pieces = topology.pieces();
        let mut measured =
            parallel::map(&pieces, |piece| (Shell::of(model, topology, piece), piece));
        measured.sort_by(|(a, _), (b, _)| b.0.size().total_cmp(&a.0.size()));
        let count = model.triangle_count();
        let mut shells =
            Self { all: Vec::new(), index_of: vec![0; count], is_reversed: vec![false; count] };
        for ((shell, is_mostly_reversed), piece) in measured {
            for &(triangle, is_reversed) in piece {
                shells.index_of[triangle] = shells.all.len() as u32;
                shells.is_reversed[triangle] = is_reversed != is_mostly_reversed;
            }
            shells.all.push(shell);
        }
        shells
    }

    pub fn index_of(&self, triangle: usize) -> usize {
        self.index_of[triangle] as usize
    }

    pub fn of_triangle(&self, triangle: usize) -> &Shell {
        &self.all[self.index_of(triangle)]
    }

    /// The smallest shell that surrounds this one, and whether that faces outwards, as a solid does.
    /// It may have an opening, as a bottle has.
    pub fn around(&self, model: &Model, index: usize) -> Option<(usize, bool)> {
        let larger = self.all[..index].iter().enumerate().rev();
        let boxing = larger.filter(|(_, outer)| self.all[index].is_within_bounds_of(outer));
        boxing.take(8).find_map(|(at, outer)| Some((at, self.all[index].side_of(model, outer)?)))
    }

    /// The largest few of the shells that this one surrounds.
    pub fn inside(&self, model: &Model, index: usize) -> impl Iterator<Item = &Shell> {
        let outer = &self.all[index];
        let boxed = self.all[index + 1..].iter().filter(|inner| inner.is_within_bounds_of(outer));
        boxed.take(8).filter(move |inner| inner.side_of(model, outer).is_some())
    }
}

impl Shell {
    /// Also says whether most of it is wound against its first triangle.
    fn of(model: &Model, topology: &Topology, piece: &[(usize, bool)]) -> (Self, bool) {
        let (low, high) = bounds(piece.iter().flat_map(|it| model.triangle(it.0).world_corners()));
        let (mut areas, mut volume, mut border, mut share) = ([0.0; 2], 0.0, 0.0, 0.0);
        for &(number, is_reversed) in piece {
            let triangle = model.triangle(number);
            let corners = triangle.world_corners();
            let front = area_vector(corners);
            areas[usize::from(is_reversed)] += front.length();
            share += triangle.share();
            let sign = if is_reversed == triangle.placed.is_mirrored { 1.0 } else { -1.0 };
            volume += sign * front.dot(corners[0] - low.midpoint(high)) / 3.0;
            let open = (0..3).filter(|side| topology.twin(3 * number + side).is_none());
            border += open.map(|side| corners[side].distance(corners[next(side)])).sum::<f64>();
        }
        let (area, is_mostly_reversed) = (areas[0] + areas[1], areas[1] > areas[0]);
        // Small holes are allowed, while no lid on them could change the volume's sign.
        let doubt = border * border / (4.0 * PI) * low.distance(high) / 6.0 + 1e-4 * area.powf(1.5);
        let is_closed = border * border < 0.5 * area && volume.abs() > doubt;
        let shell = Self {
            triangles: piece.iter().map(|(number, _)| *number).collect(),
            faces_inwards: is_closed.then_some((volume < 0.0) != is_mostly_reversed),
            share,
            bounds: (low, high),
        };
        (shell, is_mostly_reversed)
    }

    pub fn size(&self) -> f64 {
        self.bounds.0.distance(self.bounds.1)
    }

    pub fn is_within_bounds_of(&self, outer: &Self) -> bool {
        let slack = 0.01 * (outer.bounds.1 - outer.bounds.0);
        self.bounds.0.cmpge(outer.bounds.0 - slack).all()
            && self.bounds.1.cmple(outer.bounds.1 + slack).all()
    }

    /// How many times it winds round a point: 1 inside a solid, -1 inside a room and 0 outside.
    /// That is the solid angle that it fills (Van Oosterom and Strackee 1983).
    fn winding_number(&self, model: &Model, point: DVec3) -> f64 {
        let half_angle = |&number: &usize| {
            let corners = model.triangle(number).wound_world_corners();
            let [a, b, c] = corners.map(|corner| (corner - point).normalize_or_zero());
            a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
        };
        self.triangles.iter().map(half_angle).sum::<f64>() / TAU
    }

    /// Whether its furthest points lie behind the faces of `outer`. `None` unless that surrounds most of them.
    fn side_of(&self, model: &Model, outer: &Self) -> Option<bool> {
        let centres = || {
            let centre = |&number: &usize| {
                model.triangle(number).world_corners().into_iter().sum::<DVec3>() / 3.0
            };
            self.triangles.iter().map(centre)
        };
        // Skewed, so that the triangles of a flat face do not tie.
        let directions = DVec3::AXES.map(|axis| axis + DVec3::new(0.011, 0.017, 0.023));
        let probes = directions.into_iter().flat_map(|it| [it, -it]).filter_map(|direction| {
            centres().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)))
        });
        let windings = probes.map(|probe| outer.winding_number(model, probe));
        let surrounded: Vec<_> = windings.filter(|winding| winding.abs() > 0.5).collect();
        (surrounded.len() > 3).then(|| surrounded[0] > 0.0)
    }
}
