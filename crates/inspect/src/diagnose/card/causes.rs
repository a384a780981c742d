//! The mistakes that the card can name, and what each set of them does to a tile.

use glam::{DMat3, DVec2, DVec3, dvec3};

use crate::{
    card::{self, CodePath, QUARTER_TURN, Tile, Uvs, Version},
    catalogue::{Fault, engine_faults, srgb},
    registry::Choice,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Mistake {
    FlipGreen,
    FlipRed,
    SrgbMap,
    MapIgnored,
    UpsideDown,
    /// The map's x and y are multiplied by this.
    Strength(f64),
    SwappedTangents,
    /// The same, where a derived bitangent points down and green is negated to match, as in three.js.
    SwappedDownwardTangents,
    TransposedTbn,
    /// Normals and tangents are read from 0 to 1, as they are stored.
    Biased,
    /// The vertex's own sign is dropped, and the node's is kept.
    NoStoredSign,
    NoSign,
    SharedSeam,
    /// In any other shape.
    DamagedSeam,
    ModelMatrix,
    NoMatrix,
    /// Nor is the tangent transformed.
    NoMatrixAtAll,
    /// Both are scaled, and neither is rotated or mirrored.
    NoRotation,
    IgnoreNegativeScale,
    MirroredCulled,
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
pub struct CardCause {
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
    /// Anything but these.
    Unlike(Vec<Vec<DVec3>>),
    /// These normals, most of which may be outside what the plain tiles show.
    Partly(Vec<DVec3>),
}

impl CardCause {
    /// glTF gives the bitangent's formula with no space, so it does not require the sign of a mirrored node.
    pub fn is_note(&self) -> bool {
        self.mistake == Mistake::IgnoreNegativeScale
    }

    /// With another cause, biased normals fall outside what the plain tiles show, where they would fit anything.
    pub fn combines(&self) -> bool {
        self.mistake != Mistake::Biased
    }

    /// A picture that cannot rule it out can still be healthy, within the tolerance that it states.
    pub fn is_subtle(&self) -> bool {
        self.is_note() || matches!(self.mistake, Mistake::Strength(_))
    }
}

/// A fault's wrong and right line, in the names that most shaders use.
pub fn lines(fault: &Fault) -> [&'static str; 2] {
    const SAMPLE: &str = "vec3 n = texture(normalMap, uv).rgb * 2.0 - 1.0;";
    const NORMAL: &str = "N = normalize(transpose(inverse(mat3(model))) * normal);";
    const SIGN: &str = "B = cross(N, T) * tangent.w;";
    match fault.name {
        "flip-green" => {
            ["n.y = -n.y;  // or B = cross(T, N)", "// no flip, and B = cross(N, T) * tangent.w"]
        }
        "flip-red" => ["n.x = -n.x;", "// no flip"],
        "srgb-normal-map" => ["format = R8G8B8A8_SRGB;", "format = R8G8B8A8_UNORM;"],
        "map-ignored" => ["N = normalize(N);", "N = normalize(TBN * n);"],
        "texture-upside-down" => {
            ["vec3 n = texture(normalMap, vec2(uv.x, 1.0 - uv.y)).rgb * 2.0 - 1.0;", SAMPLE]
        }
        "map-strength" => ["n.xy *= strength;", "n.xy *= normalScale;  // 1 on this card"],
        "swapped-tangents" => ["TBN = mat3(B, T, N);", "TBN = mat3(T, B, N);"],
        "transposed-tbn" => [
            "N = normalize(n * TBN);",
            "N = normalize(TBN * n);  // mul(n, TBN) in HLSL, whose float3x3 takes rows",
        ],
        "undecoded-normal" => ["N = normal;", "N = normal * 2.0 - 1.0;"],
        "no-tangent-sign" => ["B = cross(N, T);", SIGN],
        "ignore-negative-scale" => {
            [SIGN, "B = cross(N, T) * tangent.w * sign(determinant(mat3(model)));"]
        }
        "model-matrix-normal" => ["N = normalize(mat3(model) * normal);", NORMAL],
        "no-normal-matrix" => ["N = normal;", NORMAL],
        "unnormalized-normal" => {
            ["N = normalMatrix * normal;", "N = normalize(normalMatrix * normal);"]
        }
        "mirrored-winding" => {
            ["frontFace = CCW;", "frontFace = determinant(model) < 0.0 ? CW : CCW;"]
        }
        "no-backface-flip" => ["N = normalize(N);", "N = normalize(gl_FrontFacing ? N : -N);"],
        "unskinned-normal" => ["N = normal;", "N = mat3(skinMatrix) * normal;"],
        "unmorphed-normal" => ["N = normal;", "N = normalize(normal + weight * targetNormal);"],
        "shared-seam-vertex" => [
            "tangents[vertex] += faceTangent;",
            "// split the vertices where the UVs are mirrored, as MikkTSpace does",
        ],
        _ => [fault.wrong, fault.right],
    }
}

pub fn all(version: Version) -> Vec<CardCause> {
    use {Mistake::*, Scope::*};
    const ANY: &[Scope] = &[Everywhere, StoredTangents, NoTangents];
    let rows: [(&str, &[Mistake], &[Scope]); 21] = [
        (
            "texture-upside-down",
            if version == Version::One { &[] } else { &[UpsideDown] },
            &[Everywhere],
        ),
        (
            "map-strength",
            &[Strength(0.2), Strength(0.5), Strength(2.0), Strength(3.0)],
            &[Everywhere],
        ),
        ("swapped-tangents", &[SwappedTangents, SwappedDownwardTangents], &[Everywhere]),
        ("transposed-tbn", &[TransposedTbn], &[Everywhere]),
        // Only tiles with stored vectors can prove it.
        ("undecoded-normal", if version == Version::Obj { &[] } else { &[Biased] }, &[Everywhere]),
        ("flip-green", &[FlipGreen], ANY),
        ("flip-red", &[FlipRed], ANY),
        ("srgb-normal-map", &[SrgbMap], &[Everywhere]),
        ("map-ignored", &[MapIgnored], ANY),
        ("no-tangent-sign", &[NoSign, NoStoredSign], &[Everywhere, StoredTangents]),
        ("no-tangent-sign", &[NoSign], &[NoTangents]),
        ("shared-seam-vertex", &[SharedSeam, DamagedSeam], &[Everywhere]),
        ("model-matrix-normal", &[ModelMatrix], &[Everywhere]),
        ("no-normal-matrix", &[NoMatrix, NoMatrixAtAll, NoRotation], &[Everywhere]),
        ("ignore-negative-scale", &[IgnoreNegativeScale], &[Everywhere]),
        ("mirrored-winding", &[MirroredCulled], &[Everywhere]),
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
            mistakes.iter().map(move |&mistake| CardCause { fault, mistake, scope })
        }));
    }
    causes
}

pub fn named(name: &str) -> &'static Fault {
    let mut all = <&Fault>::all().chain(Fault::of_codecs()).chain(&engine_faults::OF_THE_CARD);
    all.find(|it| it.name == name).expect("the card's faults are in the catalogue")
}

/// The vertex and fragment shaders of an engine that makes these mistakes, at some points of the unit disc.
pub fn predict(tile: &Tile, causes: &[CardCause], points: &[DVec2]) -> PredictedTile {
    use Mistake::*;
    let lacks_tangents = matches!(tile.code_path, CodePath::Map { has_tangents: false, .. });
    let elsewhere = if lacks_tangents { Scope::StoredTangents } else { Scope::NoTangents };
    let has = |mistake| causes.iter().any(|it| it.mistake == mistake && it.scope != elsewhere);
    let (node, is_mirrored) = (tile.node, tile.node.determinant() < 0.0);
    let scale = DMat3::from_diagonal(DVec3::from([0, 1, 2].map(|it| node.col(it).length())));
    let as_read = |v: DVec3| if has(Biased) { v / 2.0 + 0.5 } else { v };
    let strength = causes
        .iter()
        .find_map(|it| if let Strength(factor) = it.mistake { Some(factor) } else { None });
    let normal_matrix = match () {
        _ if has(NoRotation) => scale.inverse(),
        _ if has(NoMatrix) || has(NoMatrixAtAll) => DMat3::IDENTITY,
        _ if has(ModelMatrix) => node,
        _ => node.inverse().transpose(),
    };
    let to_world = |n: DVec3| normal_matrix * as_read((node.transpose() * n).normalize());

    let mapped = |at: DVec2, uvs: Uvs, has_no_sign: bool| {
        let (axes, sign) = (uvs.axes(at), |is_negative: bool| if is_negative { -1.0 } else { 1.0 });
        let texel = if has(UpsideDown) { card::ridge } else { card::dome }(axes.transpose() * at)
            / 2.0
            + 0.5;
        let texel = 2.0 * if has(SrgbMap) { texel.map(srgb::to_linear) } else { texel } - 1.0;
        let own_tangent = (node.inverse() * axes.x_axis.extend(0.0)).normalize();
        let texel = (strength.unwrap_or(1.0) * texel).with_z(texel.z);
        let texel = match (has(SwappedTangents), has(SwappedDownwardTangents)) {
            (false, false) => texel,
            (_, true) if lacks_tangents => dvec3(-texel.y, -texel.x, texel.z),
            _ => dvec3(texel.y, texel.x, texel.z),
        };
        let tangent = match () {
            _ if has(NoMatrixAtAll) => own_tangent,
            _ if has(NoRotation) => scale * own_tangent,
            _ => node * as_read(own_tangent),
        };
        let tangent = if has(LongFrame) { tangent } else { tangent.normalize() };
        let normal = to_world(DVec3::Z);
        let normal = if has(LongNormal) || has(LongFrame) { normal } else { normal.normalize() };
        let is_flipped = (axes.determinant() < 0.0) != is_mirrored && !has(NoStoredSign);
        let w = sign(!has_no_sign && is_flipped != (is_mirrored && !has(IgnoreNegativeScale)));
        // The tangent and its sign fade to the average of both sides, which is zero.
        let fade = if has(SharedSeam) && uvs == Uvs::Seam {
            at.x.abs() / (1.0 - at.y * at.y).sqrt()
        } else {
            1.0
        };
        let w = if has_no_sign { w } else { w * fade };
        // Biased vectors are not at right angles.
        let bitangent = normal.cross(tangent);
        let bitangent = if has(Biased) { bitangent.normalize() } else { bitangent };
        let (across, up) = (sign(has(FlipRed)) * tangent, sign(has(FlipGreen)) * w * bitangent);
        let tbn = DMat3::from_cols(fade * across, fade * up, normal);
        match () {
            _ if has(MapIgnored) => normal,
            _ if has(TransposedTbn) => tbn.transpose() * texel,
            _ => tbn * texel,
        }
    };
    let normal = |&at: &DVec2| match tile.code_path {
        CodePath::Map { uvs, .. } => mapped(at, uvs, has(NoSign)),
        CodePath::Skin if has(UnskinnedNormal) => QUARTER_TURN.transpose() * card::dome(at),
        CodePath::Morph if has(UnmorphedNormal) => DVec3::Z,
        _ => to_world(card::dome(at)),
    };
    // Rounded, so that equal predictions compare equal.
    let at_points = |normal: &dyn Fn(&DVec2) -> DVec3| {
        Vec::from_iter(points.iter().map(|at| (normal(at).normalize() * 1e6).round() / 1e6))
    };
    let is_scaled = node.determinant().abs() != 1.0 && has(NeverNormalized);
    match tile.code_path {
        _ if is_mirrored && has(MirroredCulled) => PredictedTile::NotDrawn,
        CodePath::BackFace if has(NoBackFlip) => PredictedTile::Inverted,
        CodePath::VertexNormals if is_scaled && node.x_axis.x == node.z_axis.z => {
            PredictedTile::Rescaled
        }
        _ if is_scaled => PredictedTile::Unpredictable,
        CodePath::Map { uvs: Uvs::Seam, .. } if has(DamagedSeam) => PredictedTile::Unlike(
            [false, true]
                .map(|has_no_sign| at_points(&|at| mapped(*at, Uvs::Seam, has_no_sign)))
                .into(),
        ),
        CodePath::VertexNormals | CodePath::Map { has_tangents: true, .. } if has(Biased) => {
            PredictedTile::Partly(at_points(&|at| unbiased(normal(at).normalize())))
        }
        _ if has(Biased) => PredictedTile::Unpredictable,
        _ => PredictedTile::Normals(at_points(&normal)),
    }
}

/// The plain tiles are biased too. This is the normal of theirs that comes out in a direction, or else one that faces away.
fn unbiased(direction: DVec3) -> DVec3 {
    let sum = direction.element_sum();
    if sum > 2_f64.sqrt() {
        (sum + (sum * sum - 2.0).sqrt()) * direction - 1.0
    } else {
        DVec3::NEG_Z
    }
}
