//! The changes that undo what `check` finds. They are only data, and `fix` makes them.

use glam::{DMat3, DVec4, Vec4Swizzles, dvec2};

use crate::catalogue::srgb;

#[derive(Clone)]
pub enum Repair {
    /// Of this material's normal map.
    Map(usize, Recode),
    Mesh(usize, MeshRepair),
}

/// A plain list holds triangles.
#[derive(Clone)]
pub enum MeshRepair {
    /// Multiply the normals, or only one morph target's offsets.
    Transform {
        matrix: DMat3,
        target: Option<usize>,
    },
    /// Make normals and winding agree, by negating some normals and reversing some triangles.
    Reconcile {
        negated_corners: Vec<usize>,
        rewound: Vec<usize>,
    },
    /// Reverse both the winding and the normals.
    TurnOver(Vec<usize>),
    Normalize(Vec<usize>),
    /// Also replaces any normal that is zero or not finite.
    ComputeNormals(Vec<usize>),
    /// Give the tangents the signs that the UVs ask for, and a direction where they have none.
    SetSigns(Vec<usize>),
    ComputeTangents(Vec<usize>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Recode {
    ToLinear,
    FromLinear,
    /// Take x and y from these channels, and rebuild z.
    Channels([usize; 2]),
    Exchange([usize; 2]),
    Flip(usize),
}

impl Repair {
    pub fn in_words(&self) -> &'static str {
        match self {
            Self::Map(_, Recode::ToLinear | Recode::FromLinear) => "The sRGB curve was undone.",
            Self::Map(_, Recode::Channels([0, 1])) => "z was rebuilt in blue.",
            Self::Map(_, Recode::Channels(_)) => {
                "x and y were moved to red and green, and z was rebuilt in blue."
            }
            Self::Map(_, Recode::Exchange([0, 1])) => {
                "Red and green were exchanged. Look at the result: if bumps have become dents, flip both red and green."
            }
            Self::Map(_, Recode::Exchange(_)) => "Red and blue were exchanged.",
            Self::Map(_, Recode::Flip(0)) => {
                "Red was inverted. Look at the result: bumps should be bright on the side that faces the light."
            }
            Self::Map(_, Recode::Flip(_)) => {
                "Green was inverted. Look at the result: bumps should be bright on the side that faces the light."
            }
            Self::Mesh(_, repair) => match repair {
                MeshRepair::Transform { .. } => "The normals were turned back to the surface.",
                MeshRepair::Reconcile { rewound, .. } if rewound.is_empty() => {
                    "The normals were negated."
                }
                MeshRepair::Reconcile { .. } => {
                    "The winding was reversed, to agree with the normals."
                }
                MeshRepair::TurnOver(_) => "Those faces of closed shells were turned outwards.",
                MeshRepair::Normalize(_) => "The normals were given unit length.",
                MeshRepair::ComputeNormals(_) => {
                    "The normals were computed again, smooth up to a crease of 60 degrees."
                }
                MeshRepair::SetSigns(_) => {
                    "The tangents' signs were set by the UVs, and any unusable tangent was replaced by MikkTSpace's."
                }
                MeshRepair::ComputeTangents(_) => "The tangents were replaced by MikkTSpace's.",
            },
        }
    }
}

impl Recode {
    /// Of a texel from 0 to 1. Alpha stays, unless it held x or y.
    pub fn apply(self, mut texel: DVec4) -> DVec4 {
        match self {
            Self::ToLinear => return texel.xyz().map(srgb::to_linear).extend(texel.w),
            Self::FromLinear => return texel.xyz().map(srgb::from_linear).extend(texel.w),
            Self::Channels([x, y]) => {
                let xy = dvec2(texel[x], texel[y]);
                let z = (1.0 - (2.0 * xy - 1.0).length_squared()).max(0.0).sqrt();
                texel = xy.extend(0.5 * z + 0.5).extend(if x.max(y) == 3 { 1.0 } else { texel.w });
            }
            Self::Exchange([a, b]) => (texel[a], texel[b]) = (texel[b], texel[a]),
            Self::Flip(channel) => texel[channel] = 1.0 - texel[channel],
        }
        texel
    }
}
