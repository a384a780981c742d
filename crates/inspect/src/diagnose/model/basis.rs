//! The space that an engine encodes its normals in, against the space of the true normals.

use glam::{DMat3, DQuat, DVec3};

use crate::catalogue::axes::{axis_name, spelt};

/// How a matrix came to be known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// It swaps and negates axes, and no more.
    Axes,
    /// A dump's, with the name of its space.
    Contract(&'static str),
    /// To this many samples.
    Fitted(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Basis {
    /// From the reference's space to the engine's. It is orthogonal, and may mirror.
    pub rotation: DMat3,
    pub origin: Origin,
    /// Whether the decoded normal is rotated back, as from view space to the world.
    pub rotates_back: bool,
    /// A swizzle before the encoder that the decoder undoes, as for a fold about Y.
    pub swizzle: DMat3,
}

impl Basis {
    pub const PLAIN: Self = Self {
        rotation: DMat3::IDENTITY,
        origin: Origin::Axes,
        rotates_back: false,
        swizzle: DMat3::IDENTITY,
    };

    /// With no error.
    pub fn fitted(rotation: DMat3) -> Self {
        Self { rotation, origin: Origin::Fitted(usize::MAX), ..Self::PLAIN }
    }

    /// From the reference to what the encoder is given.
    #[inline]
    pub fn inwards(&self, n: DVec3) -> DVec3 {
        self.swizzle * (self.rotation * n)
    }

    /// From what the decoder returns to what the buffer holds.
    #[inline]
    pub fn outwards(&self, n: DVec3) -> DVec3 {
        let n = self.swizzle.transpose_mul_vec3(n);
        if self.rotates_back { self.rotation.transpose_mul_vec3(n) } else { n }
    }

    pub fn is_mirrored(&self) -> bool {
        self.rotation.determinant() < 0.0
    }

    /// Whether even a perfect codec's decoded normals would differ from the true ones.
    pub fn changes_space(&self) -> bool {
        !self.rotates_back
            && !matches!(self.origin, Origin::Contract(_))
            && self.rotation != DMat3::IDENTITY
    }

    /// The same with whole axes, if its rotation is within a few degrees of that.
    pub fn squared(&self) -> Option<Self> {
        let rotation = DMat3::from_cols_array(&self.rotation.to_cols_array().map(f64::round));
        rotation.abs_diff_eq(self.rotation, 0.05).then_some(Self {
            rotation,
            origin: Origin::Axes,
            ..*self
        })
    }

    /// How much it assumes, for putting the simplest explanation first.
    pub fn complexity(&self) -> u32 {
        let of_axes = |matrix: DMat3| {
            let negated =
                matrix.to_cols_array().iter().filter(|entry| **entry < 0.0).count() as u32;
            // Exchanging y and z is the usual way to fold about Y.
            let moved =
                [0, 1, 2].iter().filter(|&&axis| matrix.col(axis)[axis] == 0.0).count() as u32;
            if negated + moved == 0 { 0 } else { 6 + moved + 2 * negated }
        };
        let of_rotation = match self.origin {
            Origin::Axes => 2 * of_axes(self.rotation),
            Origin::Contract(_) => 0,
            Origin::Fitted(_) => 50,
        };
        of_rotation + of_axes(self.swizzle)
    }

    pub fn describe(&self, folds: bool) -> Vec<String> {
        let mut parts = Vec::new();
        match self.origin {
            Origin::Axes if self.rotation == DMat3::IDENTITY => {}
            Origin::Axes => parts.push(format!("axes {}", spelt(self.rotation))),
            Origin::Contract(space) => parts.push(space.into()),
            Origin::Fitted(_) => {
                let turn = DQuat::from_mat3(&(self.rotation * self.rotation.determinant()));
                let (axis, angle) = (turn * turn.w.signum()).to_axis_angle();
                let mirror = if self.is_mirrored() { " and negation" } else { "" };
                let angle = angle.to_degrees();
                parts.push(format!("a rotation by {angle:.1} degrees about {axis:.2}{mirror}"));
            }
        }
        if self.swizzle != DMat3::IDENTITY {
            parts.push(format!("encoded as {}", spelt(self.swizzle)));
        }
        let whole =
            if self.origin == Origin::Axes { self.swizzle * self.rotation } else { self.swizzle };
        if folds && whole.row(2) != DVec3::Z {
            parts.push(format!("so the fold is about {}", axis_name(whole.row(2)).to_uppercase()));
        }
        parts
    }
}

/// The rotation that takes one pair of directions to another.
pub fn rotation_between(from: [DVec3; 2], to: [DVec3; 2], mirrors: bool) -> Option<DMat3> {
    let frame = |[a, b]: [DVec3; 2], side: f64| {
        let (middle, across) = ((a + b).try_normalize()?, (a - b).try_normalize()?);
        Some(DMat3::from_cols(middle, across, side * middle.cross(across)))
            .filter(|frame| frame.determinant().abs() > 0.999)
    };
    Some(frame(to, if mirrors { -1.0 } else { 1.0 })? * frame(from, 1.0)?.transpose())
}
