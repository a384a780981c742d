//! Cluster culling: leaves out runs of triangles that face away or are out of view, before any vertex is shaded.

use std::ops::Range;

use ash::vk;
use glam::{DMat3, DMat4, DVec2, DVec3, DVec4, Vec4Swizzles, dvec2};

use super::{Size, aspect};
use crate::scene::{Camera, Mesh, area_vector};

const CLUSTER_TRIANGLES: usize = 32;
/// Drawing fewer triangles than this costs less than starting another draw.
const LEAST_GAP: usize = 128;

/// Triangles that follow each other in a mesh, in its own space.
pub struct Cluster {
    centre: DVec3,
    half_size: DVec3,
    /// Their normals lie in a cone about this axis, whose half angle has this cosine and sine.
    axis: DVec3,
    spread: DVec2,
    /// The least height of a triangle's plane above the centre.
    height: f64,
    /// The least width of a triangle.
    thinnest: f64,
}

/// One instance as the camera sees it.
pub struct Sight {
    model_to_clip: DMat4,
    /// In the model's space. `None` if back faces are drawn too.
    eye: Option<DVec3>,
    /// In radians from there: a thinner triangle may turn round when its corners snap to the sub-pixel grid.
    least_width: f64,
}

/// A rectangle in normalised device coordinates.
#[derive(Clone, Copy)]
pub struct Coverage(DVec2, DVec2);

impl Cluster {
    pub fn all_of(mesh: &Mesh) -> Vec<Self> {
        mesh.triangles.chunks(CLUSTER_TRIANGLES).map(|run| Self::of(mesh, run)).collect()
    }

    fn of(mesh: &Mesh, triangles: &[[u32; 3]]) -> Self {
        let (mut low, mut high) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        let mut thinnest = f64::INFINITY;
        // Each as its normal and a point on it.
        let mut planes = Vec::with_capacity(triangles.len());
        for triangle in triangles {
            let corners @ [a, b, c] = mesh.corners(triangle);
            (low, high) = (low.min(a).min(b).min(c), high.max(a).max(b).max(c));
            // With two corners at one point, it is never drawn.
            if a != b && b != c && c != a {
                let area = area_vector(corners);
                let longest =
                    a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
                thinnest = thinnest.min(2.0 * (area.length_squared() / longest).sqrt());
                planes.push((area.normalize_or_zero(), a));
            }
        }
        let centre = low.midpoint(high);
        let axis = planes.iter().map(|(normal, _)| normal).sum::<DVec3>().normalize_or(DVec3::Z);
        let cosine = planes.iter().map(|(normal, _)| normal.dot(axis)).fold(1.0, f64::min);
        let heights = planes.iter().map(|(normal, point)| normal.dot(*point - centre));
        Self {
            centre,
            half_size: (high - low) / 2.0,
            axis,
            spread: dvec2(cosine, (1.0 - cosine * cosine).sqrt()),
            height: heights.fold(f64::INFINITY, f64::min),
            thinnest,
        }
    }

    /// Whether the eye is behind every triangle's plane, and sees none thinner than `least_width`.
    fn faces_away(&self, eye: DVec3, least_width: f64) -> bool {
        let from_eye = self.centre - eye;
        // For the normal in the cone that leans furthest towards the eye.
        let behind = self.axis.dot(from_eye) * self.spread.x
            - self.axis.cross(from_eye).length() * self.spread.y;
        let furthest = from_eye.length() + self.half_size.length();
        let cosine = (behind + self.height) / furthest;
        self.spread.x > 0.0 && cosine * self.thinnest / furthest > least_width
    }

    /// `None` if it is out of view.
    fn coverage(&self, to_clip: &DMat4) -> Option<Coverage> {
        // The vertex shader works in f32.
        let rounding = 1e-6 * (self.centre.abs() + self.half_size).extend(1.0);
        let reach = to_clip.abs() * (self.half_size.extend(0.0) + rounding);
        let centre: DVec4 = *to_clip * self.centre.extend(1.0);
        let (low, high) = (centre - reach, centre + reach);
        if low.w <= 0.0 {
            return (high.w > 0.0).then_some(Coverage::ALL);
        }
        let least = (low.xy() / low.w).min(low.xy() / high.w);
        let most = (high.xy() / low.w).max(high.xy() / high.w);
        (least.max_element() <= 1.0 && most.min_element() >= -1.0).then_some(Coverage(least, most))
    }
}

impl Sight {
    pub fn new(
        camera: &Camera,
        size: Size,
        subpixel_bits: u32,
        to_world: DMat4,
        culls_backs: bool,
    ) -> Self {
        let (view_to_clip, to_model) = (camera.view_to_clip(aspect(size)), to_world.inverse());
        let pixel_angle = 2.0 / (view_to_clip.y_axis.y.abs() * f64::from(size.height));
        // An uneven scale narrows an angle by less than this.
        let squares =
            |it: DMat4| DMat3::from_mat4(it).to_cols_array().map(|x| x * x).iter().sum::<f64>();
        let unevenness = (squares(to_world) * squares(to_model)).sqrt();
        Self {
            model_to_clip: view_to_clip * camera.world_to_view() * to_world,
            eye: culls_backs.then(|| to_model.transform_point3(camera.eye)),
            least_width: 1.5 * unevenness * pixel_angle / f64::from(subpixel_bits).exp2(),
        }
    }

    /// The runs of `triangles` that may show, and the part of the picture that they may cover.
    pub fn cull(
        &self,
        clusters: &[Cluster],
        triangles: Range<usize>,
    ) -> (Vec<Range<usize>>, Coverage) {
        let (mut runs, mut all) = (Vec::<Range<usize>>::new(), Coverage::NONE);
        let first = triangles.start / CLUSTER_TRIANGLES;
        let starts = (first * CLUSTER_TRIANGLES..triangles.end).step_by(CLUSTER_TRIANGLES);
        for (start, cluster) in starts.zip(&clusters[first..]) {
            if !self.eye.is_some_and(|eye| cluster.faces_away(eye, self.least_width))
                && let Some(coverage) = cluster.coverage(&self.model_to_clip)
            {
                all = all.union(coverage);
                let end = triangles.end.min(start + CLUSTER_TRIANGLES);
                match runs.last_mut() {
                    Some(last) if start < last.end + LEAST_GAP => last.end = end,
                    _ => runs.push(start.max(triangles.start)..end),
                }
            }
        }
        (runs, all)
    }
}

impl Coverage {
    pub const ALL: Self = Self(DVec2::NEG_ONE, DVec2::ONE);
    pub const NONE: Self = Self(DVec2::ONE, DVec2::NEG_ONE);

    pub fn union(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    pub fn in_pixels(self, size: Size) -> vk::Rect2D {
        let size = dvec2(size.width.into(), size.height.into());
        let pixel = |point: DVec2| (size * (0.5 * point + 0.5)).clamp(DVec2::ZERO, size);
        let corner = pixel(self.0).floor();
        let extent = (pixel(self.1).ceil() - corner).as_uvec2();
        vk::Rect2D {
            offset: vk::Offset2D { x: corner.x as i32, y: corner.y as i32 },
            extent: vk::Extent2D { width: extent.x, height: extent.y },
        }
    }
}
