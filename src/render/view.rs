//! What the picture can show.

use std::sync::LazyLock;

use super::Effect;
use crate::registry::{Choice, table};

/// A property of the surface that the G-buffer does not hold. `attribute.frag` draws each.
#[derive(Clone, Copy, PartialEq)]
pub enum Attribute {
    /// The true normal: no fault of any stage, and the normal map as its file has it.
    Reference,
    /// What the encoder is given.
    Unencoded,
    Encoded,
    GeometricNormal,
    Tangent,
    Bitangent,
    Uv,
    /// Only the depth, as the sun sees it.
    Shadow,
}

impl Attribute {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Reference => "reference_normal",
            Self::Unencoded => "unencoded_normal",
            Self::Encoded => "encoded_normal",
            Self::GeometricNormal => "geometric_normal",
            Self::Tangent => "tangent",
            Self::Bitangent => "bitangent",
            Self::Uv => "uv",
            Self::Shadow => "shadow map",
        }
    }
}

/// Each is a branch of `shaders/view.frag`.
pub struct View {
    pub name: &'static str,
    pub summary: &'static str,
    pub(super) attribute: Option<Attribute>,
    /// The effect whose target it shows.
    pub effect: Option<Effect>,
}

/// In the order of the V key.
static VIEWS: &[View] = &[
    of_gbuffer("lit", "The shaded picture."),
    of_gbuffer("normals", "The decoded world normal, as colour."),
    of_gbuffer("stored", "The raw channels of the normal target."),
    of_surface("error", "The angle from the true normal to the decoded one.", Attribute::Reference),
    of_gbuffer("base-color", "The G-buffer's base colour."),
    of_gbuffer("roughness", "The G-buffer's roughness."),
    of_gbuffer("metallic", "The G-buffer's metallic."),
    of_gbuffer("depth", "The distance that the depth buffer gives; near is white."),
    of_surface(
        "geometric-normal",
        "The interpolated vertex normal, before the map.",
        Attribute::GeometricNormal,
    ),
    of_surface("tangent", "The world tangent: the direction in which U grows.", Attribute::Tangent),
    of_surface(
        "bitangent",
        "The world bitangent: the direction in which V grows.",
        Attribute::Bitangent,
    ),
    of_surface(
        "handedness",
        "The tangent's sign: blue is +1, and orange, -1, is mirrored.",
        Attribute::Tangent,
    ),
    of_surface("uv", "The texture coordinates.", Attribute::Uv),
    of_gbuffer("targets", "The G-buffer's normal, colour and depth, beside the shaded picture."),
];
static OF_EFFECTS: LazyLock<Vec<View>> = LazyLock::new(|| {
    Effect::all()
        .map(|it| View { effect: Some(it), ..of_gbuffer(it.name(), it.summary()) })
        .collect()
});
table!(View, "view", VIEWS.iter().chain(OF_EFFECTS.iter()));

const fn of_gbuffer(name: &'static str, summary: &'static str) -> View {
    View { name, summary, attribute: None, effect: None }
}

const fn of_surface(name: &'static str, summary: &'static str, attribute: Attribute) -> View {
    View { name, summary, attribute: Some(attribute), effect: None }
}

impl View {
    pub fn is_lit(&self) -> bool {
        self.name == "lit"
    }

    pub fn is_tiled(&self) -> bool {
        self.name == "targets"
    }

    pub fn is_error(&self) -> bool {
        self.attribute == Some(Attribute::Reference)
    }
}
