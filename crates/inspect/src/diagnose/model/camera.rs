//! A surface's normal, from the slope of a depth buffer and an unknown projection.
//!
//! On a plane, the inverse depth w = 1 / z is affine in the pixel's position (u, v), and the
//! view-space normal is along (-f dw/du, -f dw/dv, w - u dw/du - v dw/dv). A device's depth is w
//! but for a scale and an offset, so that offset and the focal length f are all that is unknown.

use glam::{DVec2, DVec3};

/// What a depth buffer's values are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DepthKind {
    Reversed,
    Standard,
    Linear,
    /// Along the ray, as a path tracer writes it.
    Distance,
}

impl DepthKind {
    /// Something that grows with w, and is affine in it unless this is `Distance`.
    pub fn inverse(self, depth: f64) -> f64 {
        match self {
            Self::Reversed => depth,
            Self::Standard => 1.0 - depth,
            Self::Linear | Self::Distance => 1.0 / depth,
        }
    }
}

/// The depth buffer around one pixel.
#[derive(Clone, Copy)]
pub struct Slope {
    pub position: DVec2,
    pub depth: f64,
    /// Per pixel: of the depth, and of its reciprocal.
    pub gradients: [DVec2; 2],
    /// Whether the next pixel lies on another surface.
    pub is_edge: bool,
}

#[derive(Clone, Copy)]
pub struct Camera {
    pub kind: DepthKind,
    /// In half heights of the screen.
    focal: f64,
    half_height: f64,
    pub is_fov_given: bool,
    /// The inverse depth of the farthest point with no far plane, and how many times more it really is.
    farthest: f64,
    far_scale: f64,
    /// Where the view's axis meets the texture, in pixels from its middle, and the box in which a fit may move that.
    pub centre: DVec2,
    centre_bounds: Option<[DVec2; 2]>,
}

impl Camera {
    /// A far plane only adds to w, so the scale is at least 1. The rest is room for a fit's noise.
    const MIN_FAR_SCALE: f64 = 0.7;

    /// The cameras that a fit starts from.
    pub fn guesses(
        kind: DepthKind,
        farthest: f64,
        height: usize,
        fov_deg: Option<f64>,
    ) -> Vec<Self> {
        let camera = |fov: f64| Self {
            kind,
            focal: 1.0 / (fov.to_radians() / 2.0).tan(),
            half_height: height as f64 / 2.0,
            is_fov_given: fov_deg.is_some(),
            farthest,
            far_scale: 1.0,
            centre: DVec2::ZERO,
            centre_bounds: None,
        };
        fov_deg
            .map_or(vec![50.0, 28.0, 80.0], |given| vec![given])
            .into_iter()
            .map(camera)
            .collect()
    }

    #[inline]
    pub fn normal(&self, slope: &Slope) -> DVec3 {
        let (focal, w) = (self.focal * self.half_height, self.kind.inverse(slope.depth));
        let offset = self.farthest * (self.far_scale - 1.0);
        let Slope { position, gradients: [of_depth, of_reciprocal], .. } = *slope;
        let position = position - self.centre;
        let (w, gradient) = match self.kind {
            DepthKind::Reversed => (w + offset, of_depth),
            DepthKind::Standard => (w + offset, -of_depth),
            DepthKind::Linear => (w, of_reciprocal),
            // The true w is this one times the ray's length, which drops out but for its slope.
            DepthKind::Distance => {
                (w, of_reciprocal + w * position / (focal * focal + position.length_squared()))
            }
        };
        (-focal * gradient).extend(w - position.dot(gradient)).normalize_or(DVec3::Z)
    }

    /// For a viewport of unknown place, and of about this height.
    pub fn off_centre(self, start: DVec2, bounds @ [low, high]: [DVec2; 2], height: f64) -> Self {
        let (centre, centre_bounds) = (start.clamp(low, high), Some(bounds));
        Self { centre, centre_bounds, half_height: height / 2.0, is_fov_given: false, ..self }
    }

    /// Whether a fit may change the focal length, the offset, and the centre's x and y.
    pub fn unknowns(&self) -> [bool; 4] {
        let is_free = self.centre_bounds.is_some();
        [
            !self.is_fov_given,
            matches!(self.kind, DepthKind::Reversed | DepthKind::Standard),
            is_free,
            is_free,
        ]
    }

    /// With the first two scaled by e^step, and the centre moved by focal lengths.
    pub fn adjusted(self, [focal, far, x, y]: [f64; 4]) -> Self {
        let far_scale = (self.far_scale * far.exp()).max(Self::MIN_FAR_SCALE);
        let moved = self.centre + DVec2::new(x, y) * self.focal * self.half_height;
        let centre = self.centre_bounds.map_or(self.centre, |[low, high]| moved.max(low).min(high));
        Self { focal: self.focal * focal.exp(), far_scale, centre, ..self }
    }

    /// From the top of the screen to its bottom.
    pub fn fov_deg(&self) -> f64 {
        2.0 * self.focal.recip().atan().to_degrees()
    }
}
