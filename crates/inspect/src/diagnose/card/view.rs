//! A picture, seen through the homography from the card's cells to its pixels.

use glam::{DMat3, DVec2, DVec3, dvec2, dvec3};
use image::RgbImage;

use crate::{card::SIZE, diagnose::fit::NormalEquations};

/// A point of the card, and its pixel.
pub type Match = (DVec2, DVec2);

#[derive(Clone, Copy)]
pub struct CardView<'a> {
    picture: &'a RgbImage,
    homography: DMat3,
}

/// By linear least squares, with the last element fixed at 1.
fn homography(matches: &[Match]) -> DMat3 {
    // About their means, the equations are well conditioned.
    let sums =
        matches.iter().fold((DVec2::ZERO, DVec2::ZERO), |sums, it| (sums.0 + it.0, sums.1 + it.1));
    let (middle, middle_pixel) = (sums.0 / matches.len() as f64, sums.1 / matches.len() as f64);
    let mut equations = NormalEquations::<8>::new();
    for (at, pixel) in matches {
        let DVec2 { x, y } = at - middle;
        let (to, u, v) = ((pixel - middle_pixel).extend(0.0), DVec3::X, DVec3::Y);
        equations.add(1.0, &[x * u, x * v, -x * to, y * u, y * v, -y * to, u, v], to);
    }
    let [a, b, c, d, e, f, g, h] = equations.solve(1e-12);
    DMat3::from_translation(middle_pixel)
        * DMat3::from_cols_array(&[a, b, c, d, e, f, g, h, 1.0])
        * DMat3::from_translation(-middle)
}

/// 0 if either is constant.
pub fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let [mean_a, mean_b] = [a, b].map(|it| it.iter().sum::<f64>() / it.len() as f64);
    let products = a.iter().zip(b).map(|(a, b)| (a - mean_a, b - mean_b));
    let sums: DVec3 = products.map(|(a, b)| dvec3(a * b, a * a, b * b)).sum();
    sums.x / (sums.y * sums.z + 1e-9).sqrt()
}

/// Black outside the picture.
pub fn bilinear(picture: &RgbImage, pixel: DVec2) -> DVec3 {
    let at = pixel - 0.5;
    let (corner, texel) = (at.as_ivec2(), |x: i32, y: i32| {
        picture
            .get_pixel_checked(x as u32, y as u32)
            .map_or(DVec3::ZERO, |it| it.0.map(f64::from).into())
    });
    let fraction = (at - corner.as_dvec2()).clamp(DVec2::ZERO, DVec2::ONE);
    let row = |y| texel(corner.x, y).lerp(texel(corner.x.saturating_add(1), y), fraction.x);
    row(corner.y).lerp(row(corner.y.saturating_add(1)), fraction.y)
}

impl<'a> CardView<'a> {
    pub fn through(picture: &'a RgbImage, matches: &[Match]) -> Self {
        Self { picture, homography: homography(matches) }
    }

    pub fn pixel(&self, at: DVec2) -> DVec2 {
        let projected = self.homography * at.extend(1.0);
        projected.truncate() / projected.z
    }

    /// From 0 to 255.
    pub fn color(&self, at: DVec2) -> DVec3 {
        bilinear(self.picture, self.pixel(at))
    }

    /// The point of the card at the centre of the nearest pixel, where no filter blurs the colour.
    pub fn snapped(&self, at: DVec2) -> DVec2 {
        let back = self.homography.inverse() * (self.pixel(at).floor() + 0.5).extend(1.0);
        back.truncate() / back.z
    }

    /// How a cell's sides look at the card's centre, with y up.
    fn cell(&self) -> [DVec2; 2] {
        DVec2::AXES.map(|side| {
            (self.pixel((SIZE + side) / 2.0) - self.pixel((SIZE - side) / 2.0)) * dvec2(1.0, -1.0)
        })
    }

    pub fn is_mirrored(&self) -> bool {
        self.cell()[0].perp_dot(self.cell()[1]) < 0.0
    }

    /// Whether a cell looks square, as it does within about 15 degrees of the axis.
    pub fn is_head_on(&self) -> bool {
        let [across, up] = self.cell();
        2.0 * across.perp_dot(up).abs() > 0.9994 * (across.length_squared() + up.length_squared())
    }

    /// In pixels, along the side that is foreshortened more.
    pub fn width(&self) -> f64 {
        SIZE.x * self.cell()[0].length().min(self.cell()[1].length())
    }
}
