//! The mistakes that the card can name, and what each set of them does to a tile.

use glam::{DMat3, DVec2, DVec3};

use crate::{
    card::{self, CodePath, QUARTER_TURN, Tile, Uvs},
    catalogue::{Fault, engine_faults, srgb},
    registry::Choice,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Mistake {
    FlipGreen,
    FlipRed,
    SrgbMap,
    MapIgnored,
    /// The vertex's own sign is dropped, and the node's is kept.
    NoStoredSign,
    NoSign,
    SharedSeam,
    ModelMatrix,
    NoMatrix,
    /// Nor is the tangent transformed.
    NoMatrixAtAll,
    IgnoreNegativeScale,
    MirroredCulled,
    MirroredInverted,
    NoBackFlip,
    /// The normal keeps its scale until the map has been applied.
    LongNormal,
    /// So does the tangent.
    LongFrame,
    NeverNormalized,
    UnskinnedNormal,
    UnmorphedNormal,
}

/// Engines often have one path for stored tangents, and another for meshes with none.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Everywhere,
    StoredTangents,
    NoTangents,
}

/// One way in which a fault shows.
#[derive(Clone, Copy)]
pub struct Cause {
    pub fault: &'static Fault,
    pub mistake: Mistake,
    pub scope: Scope,
}

#[derive(Clone, PartialEq)]
pub enum PredictedTile {
    Normals(Vec<DVec3>),
    NotDrawn,
    /// Its normals face away, where the plain tiles cannot follow.
    Inverted,
    /// Its directions are right, and its lengths are not 1.
    Rescaled,
    Unpredictable,
}

pub fn all() -> Vec<Cause> {
    use {Mistake::*, Scope::*};
    const ANY: &[Scope] = &[Everywhere, StoredTangents, NoTangents];
    let rows: [(&str, &[Mistake], &[Scope]); 16] = [
        ("flip-green", &[FlipGreen], ANY),
        ("flip-red", &[FlipRed], ANY),
        ("srgb-normal-map", &[SrgbMap], &[Everywhere]),
        ("map-ignored", &[MapIgnored], ANY),
        ("no-tangent-sign", &[NoSign, NoStoredSign], &[Everywhere, StoredTangents]),
        ("no-tangent-sign", &[NoSign], &[NoTangents]),
        ("shared-seam-vertex", &[SharedSeam], &[Everywhere]),
        ("model-matrix-normal", &[ModelMatrix], &[Everywhere]),
        ("no-normal-matrix", &[NoMatrix, NoMatrixAtAll], &[Everywhere]),
        ("ignore-negative-scale", &[IgnoreNegativeScale], &[Everywhere]),
        ("mirrored-winding", &[MirroredCulled, MirroredInverted], &[Everywhere]),
        ("no-backface-flip", &[NoBackFlip], &[Everywhere]),
        ("unnormalized-normal", &[LongNormal, LongFrame], &[Everywhere]),
        ("unnormalized-normal", &[NeverNormalized], &[Everywhere]),
        ("unskinned-normal", &[UnskinnedNormal], &[Everywhere]),
        ("unmorphed-normal", &[UnmorphedNormal], &[Everywhere]),
    ];
    let mut causes = Vec::new();
    for (name, mistakes, scopes) in rows {
        let fault = named(name);
        causes.extend(scopes.iter().flat_map(|&scope| {
            mistakes.iter().map(move |&mistake| Cause { fault, mistake, scope })
        }));
    }
    causes
}

pub fn named(name: &str) -> &'static Fault {
    let mut all = <&Fault>::all().chain(Fault::of_codecs()).chain(&engine_faults::OF_THE_CARD);
    all.find(|it| it.name == name).expect("the card's faults are in the catalogue")
}

/// The vertex and fragment shaders of an engine that makes these mistakes, at some points of the unit disc.
pub fn predict(tile: &Tile, causes: &[Cause], points: &[DVec2]) -> PredictedTile {
    use Mistake::*;
    let lacks_tangents = matches!(tile.code_path, CodePath::Map { has_tangents: false, .. });
    let elsewhere = if lacks_tangents { Scope::StoredTangents } else { Scope::NoTangents };
    let has = |mistake| causes.iter().any(|it| it.mistake == mistake && it.scope != elsewhere);
    let (node, is_mirrored) = (tile.node, tile.node.determinant() < 0.0);
    let normal_matrix = match () {
        _ if has(NoMatrix) || has(NoMatrixAtAll) => DMat3::IDENTITY,
        _ if has(ModelMatrix) => node,
        _ => node.inverse().transpose(),
    };
    let to_world = |n: DVec3| normal_matrix * (node.transpose() * n).normalize();

    let mapped = |at: DVec2, uvs: Uvs| {
        let (axes, sign) = (uvs.axes(at), |is_negative: bool| if is_negative { -1.0 } else { 1.0 });
        let texel = card::dome(axes.transpose() * at) / 2.0 + 0.5;
        let texel = 2.0 * if has(SrgbMap) { texel.map(srgb::to_linear) } else { texel } - 1.0;
        let own_tangent = (node.inverse() * axes.x_axis.extend(0.0)).normalize();
        let tangent = if has(NoMatrixAtAll) { own_tangent } else { node * own_tangent };
        let tangent = if has(LongFrame) { tangent } else { tangent.normalize() };
        let normal = to_world(DVec3::Z);
        let normal = if has(LongNormal) || has(LongFrame) { normal } else { normal.normalize() };
        let is_flipped = (axes.determinant() < 0.0) != is_mirrored && !has(NoStoredSign);
        let w = sign(!has(NoSign) && is_flipped != (is_mirrored && !has(IgnoreNegativeScale)));
        // The tangent and its sign fade to the average of both sides, which is zero.
        let fade = if has(SharedSeam) && uvs == Uvs::Seam {
            at.x.abs() / (1.0 - at.y * at.y).sqrt()
        } else {
            1.0
        };
        let w = if has(NoSign) { w } else { w * fade };
        let relief = sign(has(FlipRed)) * texel.x * tangent
            + sign(has(FlipGreen)) * texel.y * w * normal.cross(tangent);
        if has(MapIgnored) { normal } else { fade * relief + texel.z * normal }
    };
    let normal = |&at: &DVec2| match tile.code_path {
        CodePath::Map { uvs, .. } => mapped(at, uvs),
        CodePath::Skin if has(UnskinnedNormal) => QUARTER_TURN.transpose() * card::dome(at),
        CodePath::Morph if has(UnmorphedNormal) => DVec3::Z,
        _ => to_world(card::dome(at)),
    };
    let is_scaled = node.determinant().abs() != 1.0 && has(NeverNormalized);
    match tile.code_path {
        _ if is_mirrored && has(MirroredCulled) => PredictedTile::NotDrawn,
        _ if is_mirrored && has(MirroredInverted) => PredictedTile::Inverted,
        CodePath::BackFace if has(NoBackFlip) => PredictedTile::Inverted,
        CodePath::VertexNormals if is_scaled && node.x_axis.x == node.z_axis.z => {
            PredictedTile::Rescaled
        }
        _ if is_scaled => PredictedTile::Unpredictable,
        // Rounded, so that equal predictions compare equal.
        _ => PredictedTile::Normals(
            points.iter().map(|at| (normal(at).normalize() * 1e6).round() / 1e6).collect(),
        ),
    }
}
