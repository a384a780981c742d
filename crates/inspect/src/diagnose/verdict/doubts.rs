//! The reasons for which a hypothesis that fits is not yet a verdict.

use crate::catalogue::Fault;

#[derive(Clone, PartialEq)]
pub enum Doubt {
    Blank,
    NoGeometry,
    FewDirections(usize),
    StrongNormalMaps,
    ImplausibleCamera,
    /// The picture fits as a viewport in a corner, whose size the data does not pin down.
    OffCentre,
    /// Another encoding would fit with another camera, and move the normals by this much.
    AmbiguousEncoding(f64),
    /// The survivor at this place names other faults.
    Conflict(usize),
    FaultOnFewDirections,
    SignMayBeElsewhere,
    NoLowerHemisphere,
    SrgbTarget,
    MayBeTexels,
    NeverStored,
    /// A decoder with any of these faults would give the same.
    DecoderUnproven(Vec<&'static Fault>),
    DecoderNotSeen,
    /// In a capture: depth has no objection, and the shader debugger showed no encoder.
    EncoderNotSeen,
    OtherSpace,
    Mirrored,
    Tilted,
    /// The normals are in world space, and their reference is in view space.
    WorldAgainstView,
    /// Three components that are neither normalised nor known to be a normal.
    MayNotBeNormals,
    Card(CardDoubt),
}

/// What is wrong with a screenshot of the test card.
#[derive(Clone, Copy, PartialEq)]
pub enum CardDoubt {
    NotFound,
    Partial,
    Several,
    /// No tile is in its place.
    NoNodeTransforms,
    PlainTilesMissing,
    FlatShading,
    Noise,
    /// The light is good, and still two sets of causes fit.
    SeveralCauses,
    /// In a normal view, against what the user has said.
    Handedness,
    TooSmall,
    BurntOut,
    TooDark,
    Light,
    /// A normal view that several faults would give alike.
    AmbiguousColors,
}
