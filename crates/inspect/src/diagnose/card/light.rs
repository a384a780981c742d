//! The colour that a normal would have anywhere on the card, learnt from the plain tiles.

use std::sync::LazyLock;

use glam::{DVec2, DVec3, dvec2};

use super::view::CardView;
use crate::{
    card::{self, RADIUS, RIM},
    diagnose::fit::NormalEquations,
};

/// Nearer the rim than this, a JPEG's ringing and the board mix in.
const INSIDE: f64 = 0.84;
/// The table has this many steps from its centre to the rim.
const STEPS: i32 = 10;
/// How far, in cells, a plain tile's weight falls to 1/e.
const REACH: f64 = 1.5;

/// The points of the unit disc at which tiles are compared. None lies on the mirror seam.
pub static POINTS: LazyLock<Vec<DVec2>> =
    LazyLock::new(|| grid().filter(|it| it.length() < INSIDE && it.x != 0.0).collect());

fn grid() -> impl Iterator<Item = DVec2> {
    (-STEPS..=STEPS)
        .flat_map(|y| (-STEPS..=STEPS).map(move |x| dvec2(x.into(), y.into()) / f64::from(STEPS)))
}

/// Averaged a little, so that dither and noise go.
fn color(view: &CardView, centre: DVec2, at: DVec2) -> DVec3 {
    let taps = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y];
    taps.iter().map(|tap| view.color(centre + RADIUS * (at + 0.04 * *tap))).sum::<DVec3>() / 4.0
}

pub fn colors(view: &CardView, centre: DVec2) -> Vec<DVec3> {
    POINTS.iter().map(|&at| color(view, centre, at)).collect()
}

/// Whether a tile's place has the colour of the board beside it.
fn shows_board(view: &CardView, centre: DVec2) -> bool {
    let board = [-1.0, 1.0].map(|side| view.color(centre + dvec2(side * 0.44, -0.2)));
    board.iter().any(|board| size(colors(view, centre).into_iter().map(|it| it - board)) < 2.5)
}

/// Each plain tile's centre, and its colours over the grid.
pub struct PlainTiles(Vec<(DVec2, Vec<DVec3>)>);

/// For each normal of the grid: its colour on a plain tile at one place, and how that changes along x and y.
pub struct Light(Vec<[DVec3; 3]>);

impl PlainTiles {
    pub fn of(view: &CardView) -> Self {
        Self(
            card::plain_tiles()
                .filter(|centre| !shows_board(view, *centre))
                .map(|centre| (centre, grid().map(|at| color(view, centre, at)).collect()))
                .collect(),
        )
    }

    /// Of those that were drawn.
    pub fn centres(&self) -> impl Iterator<Item = DVec2> {
        self.0.iter().map(|it| it.0)
    }

    /// A lamp nearby lights each place differently, so a quadratic is fitted to the plain tiles around.
    /// A plain tile at the place itself is left out, so that predicting it tests the fit.
    pub fn light_at(&self, place: DVec2) -> Light {
        let terms = |DVec2 { x, y }| [1.0, x, y, x * x, x * y, y * y];
        let weight = |offset: DVec2| {
            f64::from(offset != DVec2::ZERO) * (-offset.length_squared() / (REACH * REACH)).exp()
        };
        let mut equations = NormalEquations::new();
        for (centre, _) in &self.0 {
            equations.add(
                weight(centre - place),
                &terms(centre - place).map(|it| it * DVec3::X),
                DVec3::ZERO,
            );
        }
        let mut table = vec![[DVec3::ZERO; 3]; grid().count()];
        for (centre, colors) in &self.0 {
            let shares = equations
                .solve_for(terms(centre - place).map(|it| it * weight(centre - place)), 1e-6);
            for (sums, color) in table.iter_mut().zip(colors) {
                (0..3).for_each(|term| sums[term] += shares[term] * color);
            }
        }
        Light(table)
    }
}

impl Light {
    /// At a point of the tile. `None` for a normal that no plain tile has.
    pub fn color(&self, normal: DVec3, at: DVec2) -> Option<DVec3> {
        let own = normal.truncate() / RIM;
        (normal.z > 0.0 && own.length() <= INSIDE).then(|| {
            let (cell, moved) = ((own + 1.0) * f64::from(STEPS), RADIUS * (at - own));
            let entry = |right: usize, up: usize| {
                let [color, along_x, along_y] = self.0
                    [(cell.y as usize + up) * (2 * STEPS as usize + 1) + cell.x as usize + right];
                color + moved.x * along_x + moved.y * along_y
            };
            let row = |up| entry(0, up).lerp(entry(1, up), cell.x.fract());
            row(0).lerp(row(1), cell.y.fract()).clamp(DVec3::ZERO, DVec3::splat(255.0))
        })
    }

    /// What a correct tile looks like here.
    pub fn plain(&self) -> Vec<DVec3> {
        POINTS.iter().map(|&at| self.color(card::dome(at), at).unwrap_or_default()).collect()
    }
}

/// The RMS in levels, without the worst twentieth, which may be a gizmo or a grid line.
pub fn size(residuals: impl Iterator<Item = DVec3>) -> f64 {
    let mut squares = Vec::from_iter(residuals.map(|it| it.length_squared() / 3.0));
    squares.sort_by(f64::total_cmp);
    squares.truncate(squares.len() - squares.len() / 20);
    (squares.iter().sum::<f64>() / squares.len() as f64).sqrt()
}

/// The same, about their mean.
pub fn spread(values: &[DVec3]) -> f64 {
    let mean = values.iter().sum::<DVec3>() / values.len() as f64;
    size(values.iter().map(|it| it - mean))
}
