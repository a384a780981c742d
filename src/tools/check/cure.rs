//! The changes that undo what `check` finds. `fix` makes them.

use std::sync::Arc;

use glam::{DMat3, DVec4, Vec4Swizzles, dvec2};

use crate::{catalogue::srgb, scene::Texture};

#[derive(Clone)]
pub enum Cure {
    Map(Arc<Texture>, Recode),
    Mesh(usize, MeshCure),
}

#[derive(Clone)]
pub enum MeshCure {
    /// Multiply the normals, or only one morph target's offsets.
    Transform { matrix: DMat3, target: Option<usize> },
    /// Negate the normals of some triangles, and reverse the winding of some.
    Turn { normals: Vec<usize>, winding: Vec<usize> },
    /// Give these triangles the tangent signs that their UVs ask for.
    Signs(Vec<usize>),
    /// Give these triangles MikkTSpace's tangents.
    Tangents(Vec<usize>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Recode {
    ToLinear,
    FromLinear,
    /// Take x and y from these channels, and rebuild z.
    Channels([usize; 2]),
    Exchange,
    Flip(usize),
}

impl Cure {
    pub fn in_words(&self) -> &'static str {
        match self {
            Self::Map(_, Recode::ToLinear | Recode::FromLinear) => "The sRGB curve was undone.",
            Self::Map(_, Recode::Channels([0, 1])) => "z was rebuilt in blue.",
            Self::Map(_, Recode::Channels(_)) => {
                "x and y were moved to red and green, and z was rebuilt in blue."
            }
            Self::Map(_, Recode::Exchange) => {
                "Red and green were exchanged. A map that was turned gives the same evidence, so look at the result: if bumps have become dents, flip both red and green."
            }
            Self::Map(_, Recode::Flip(0)) => {
                "Red was inverted. Look at the result: bumps should be bright on the side that faces the light."
            }
            Self::Map(_, Recode::Flip(_)) => {
                "Green was inverted. Look at the result: bumps should be bright on the side that faces the light."
            }
            Self::Mesh(_, MeshCure::Transform { .. }) => {
                "The normals were turned back to the surface."
            }
            Self::Mesh(_, MeshCure::Turn { .. }) => {
                "Those faces of closed shells were turned outwards."
            }
            Self::Mesh(_, MeshCure::Signs(_)) => "The tangents' signs were set by the UVs.",
            Self::Mesh(_, MeshCure::Tangents(_)) => "The tangents were replaced by MikkTSpace's.",
        }
    }
}

impl Recode {
    /// Of a texel from 0 to 1. Alpha stays, unless it held x or y.
    pub fn apply(self, mut texel: DVec4) -> DVec4 {
        match self {
            Self::ToLinear => texel.xyz().map(srgb::to_linear).extend(texel.w),
            Self::FromLinear => texel.xyz().map(srgb::from_linear).extend(texel.w),
            Self::Channels([x, y]) => {
                let xy = dvec2(texel[x], texel[y]);
                let z = (1.0 - (2.0 * xy - 1.0).length_squared()).max(0.0).sqrt();
                xy.extend(0.5 * z + 0.5).extend(if x.max(y) == 3 { 1.0 } else { texel.w })
            }
            Self::Exchange => texel.yxzw(),
            Self::Flip(channel) => {
                texel[channel] = 1.0 - texel[channel];
                texel
            }
        }
    }
}
