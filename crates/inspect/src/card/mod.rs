//! The test card: flat discs whose final normals are all one dome, each reached by another code path.
//! In a correct engine they look alike under any light, so a screenshot shows which path is broken.
//!
//! This file is the layout, which the model and the reader share. Screenshots of every version must stay
//! readable, so nothing here may move. Lengths are in cells, from the bottom left.

mod lettering;
mod model;
mod obj;

use glam::{DMat2, DMat3, DVec2, DVec3, dvec2, dvec3};
pub use model::glb;
pub use obj::obj_files;
use qrcodegen::{QrCode, QrCodeEcc};

pub const NAME: &str = "card";
/// Five rows of cells, and a heading.
pub const SIZE: DVec2 = dvec2(7.0, 5.6);
pub const RADIUS: f64 = 0.37;
/// The sine of the dome's steepest slope, which is 49 degrees.
pub const RIM: f64 = 0.75;
/// A textured quad in the heading, by its corners. Its left half is light, and its right half dark.
pub const SWATCH: [DVec2; 2] = [dvec2(5.5, 5.12), dvec2(6.98, 5.48)];
/// The side of a marker's modules, of which it has 21.
pub const MODULE: f64 = 0.96 / 25.0;
pub const MARKER_PREFIX: &str = "OCTALAB CARD ";
pub const MARKERS: [DVec2; 4] =
    [dvec2(0.5, 4.5), dvec2(6.5, 4.5), dvec2(6.5, 0.5), dvec2(0.5, 0.5)];

#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    /// It is only read, and no longer written.
    One,
    Two,
    /// The tiles of version 2 that an OBJ file can hold.
    Obj,
}

#[derive(Clone, Copy)]
pub struct Tile {
    pub name: &'static str,
    pub code_path: CodePath,
    /// The node's rotation and scale.
    pub node: DMat3,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CodePath {
    VertexNormals,
    Map { uvs: Uvs, has_tangents: bool },
    BackFace,
    Skin,
    Morph,
}

/// How the map lies in the world.
#[derive(Clone, Copy, PartialEq)]
pub enum Uvs {
    Upright,
    Turned,
    Mirrored,
    /// The left half mirrors the right, and they share their vertices.
    Seam,
}

pub const QUARTER_TURN: DMat3 = DMat3::from_cols(DVec3::Y, DVec3::NEG_X, DVec3::Z);
const MIRROR: DMat3 = scale(-1.0, 1.0, 1.0);
const HALF_SIZE: DMat3 = scale(0.5, 0.5, 0.5);
pub static PLAIN: Tile = tile("plain", CodePath::VertexNormals, DMat3::IDENTITY);

/// In reading order. Each has plain tiles for its neighbours.
const TILES: [Tile; 14] = [
    tile("normal-map", mapped(Uvs::Upright, true), DMat3::IDENTITY),
    tile("no-tangents", mapped(Uvs::Upright, false), DMat3::IDENTITY),
    tile("turned-map", mapped(Uvs::Turned, true), QUARTER_TURN),
    tile("mirrored-uvs", mapped(Uvs::Mirrored, true), DMat3::IDENTITY),
    tile("mirror-seam", mapped(Uvs::Seam, false), DMat3::IDENTITY),
    tile("turned", CodePath::VertexNormals, QUARTER_TURN),
    // Every usual mistake flattens this one, so its wrong normals are still among the plain tile's.
    tile("stretched", CodePath::VertexNormals, scale(0.45, 0.55, 1.0)),
    tile("scaled", CodePath::VertexNormals, HALF_SIZE),
    tile("scaled-map", mapped(Uvs::Upright, true), HALF_SIZE),
    tile("mirrored", CodePath::VertexNormals, MIRROR),
    tile("mirrored-map", mapped(Uvs::Mirrored, true), MIRROR),
    tile("back-face", CodePath::BackFace, DMat3::IDENTITY),
    tile("skinned", CodePath::Skin, DMat3::IDENTITY),
    tile("morphed", CodePath::Morph, DMat3::IDENTITY),
];

const TILES_OF_VERSION_1: [Tile; 14] = {
    let mut tiles = TILES;
    tiles[2] = tile("turned-uvs", mapped(Uvs::Turned, true), DMat3::IDENTITY);
    tiles
};

const TILES_OF_OBJ: [Tile; 4] = [
    tile("normal-map", mapped(Uvs::Upright, false), DMat3::IDENTITY),
    tile("turned-uvs", mapped(Uvs::Turned, false), DMat3::IDENTITY),
    tile("mirrored-uvs", mapped(Uvs::Mirrored, false), DMat3::IDENTITY),
    tile("mirror-seam", mapped(Uvs::Seam, false), DMat3::IDENTITY),
];

const fn tile(name: &'static str, code_path: CodePath, node: DMat3) -> Tile {
    Tile { name, code_path, node }
}

const fn mapped(uvs: Uvs, has_tangents: bool) -> CodePath {
    CodePath::Map { uvs, has_tangents }
}

const fn scale(x: f64, y: f64, z: f64) -> DMat3 {
    DMat3::from_diagonal(dvec3(x, y, z))
}

impl Uvs {
    /// The directions in which U and V grow, at a point of the unit disc.
    pub fn axes(self, at: DVec2) -> DMat2 {
        match self {
            Self::Turned => DMat2::from_mat3(QUARTER_TURN),
            Self::Mirrored => DMat2::from_mat3(MIRROR),
            Self::Seam if at.x < 0.0 => DMat2::from_mat3(MIRROR),
            Self::Upright | Self::Seam => DMat2::IDENTITY,
        }
    }
}

/// The centres of the discs, like the squares of one colour on a chessboard, in reading order.
fn centres(are_plain: bool) -> impl Iterator<Item = DVec2> {
    let cells =
        (0..35).filter(move |cell| (cell % 2 == 1) == are_plain && ![0, 6, 28, 34].contains(cell));
    cells.map(|cell| dvec2(f64::from(cell % 7) + 0.5, 4.6 - f64::from(cell / 7)))
}

impl Version {
    pub const ALL: [Self; 3] = [Self::One, Self::Two, Self::Obj];

    pub fn number(self) -> u32 {
        if self == Self::One { 1 } else { 2 }
    }

    /// As its markers spell it. They have room for one character.
    pub fn letter(self) -> &'static str {
        match self {
            Self::One => "1",
            Self::Two => "2",
            Self::Obj => "O",
        }
    }

    pub fn tiles(self) -> impl Iterator<Item = (&'static Tile, DVec2)> {
        let tiles: &[_] = match self {
            Self::One => &TILES_OF_VERSION_1,
            Self::Two => &TILES,
            Self::Obj => &TILES_OF_OBJ,
        };
        tiles.iter().zip(centres(false))
    }
}

pub fn plain_tiles() -> impl Iterator<Item = DVec2> {
    centres(true)
}

/// The normal at a point of the unit disc.
pub fn dome(at: DVec2) -> DVec3 {
    let xy = RIM * at.clamp_length_max(1.3);
    xy.extend((1.0 - xy.length_squared()).sqrt())
}

/// The normal map has the dome in its upper half and this in its lower half, so a map that is upside down shows.
/// Version 1 had only the dome, which upside down is exactly a flip of green.
pub fn ridge(at: DVec2) -> DVec3 {
    dome(at.with_y(0.0))
}

/// A shadow and a missing flip both make the back face dark. So there is a second back face, from version 2 on, which is lit
/// only if it is not flipped. These are its corners, from the tile's centre.
pub const WITNESS: [DVec2; 2] = [dvec2(0.33, 0.27), dvec2(0.55, 0.42)];

/// Behind each tile is a cross, which shows if the tile is not drawn. These are its arms' half sizes, in radii.
pub const CROSS: DVec2 = dvec2(0.7, 0.2);

/// A QR code, which carries the version and the corner. Modules run from the top left, and round them are light ones.
pub fn marker(version: Version, corner: usize) -> impl Fn(i32, i32) -> bool {
    let text = format!("{MARKER_PREFIX}{} {corner}", version.letter());
    let code =
        QrCode::encode_text(&text, QrCodeEcc::Quartile).expect("the text fits the smallest code");
    move |x, y| code.get_module(x, y)
}

/// Where a corner of that grid of modules lies on the card.
pub fn in_marker(corner: usize, x: f64, y: f64) -> DVec2 {
    MARKERS[corner] + MODULE * dvec2(x - 10.5, 10.5 - y)
}
