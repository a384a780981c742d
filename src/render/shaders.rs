//! Which shader files make up each mode.

use anyhow::Result;

use super::source::{self, Source};
pub use super::source::{CODEC_FUNCTIONS, tokens};
use crate::codec::{Codec, Fault, Injection, Kind, Mode, Rounding, Space, Stage};

/// Whether a shader fills the normal target or reads it. A reader's fault must stay out of the
/// writer, whose search for the best code also decodes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Writer,
    Reader,
}

/// `file`, with `#include CODEC` set to the mode's, and the mode's fault patched in.
pub(super) fn with_codec(file: &'static str, mode: &Mode, role: Role) -> Source {
    let format = mode.format();
    let storage = match format.kind {
        Kind::Unorm => "unorm",
        Kind::Snorm => "snorm",
        Kind::Float => "float",
    };
    let (codec, codec_file) = match mode.codec() {
        Codec::BuiltIn(encoding) => (format!("#include \"codecs/{encoding}.glsl\""), None),
        Codec::File(file) => (source::CODEC_DECLARATIONS.into(), Some(file.clone())),
    };
    let [r, g, b, a] = format.code_max().to_array();
    let code_max = format!(
        "// The code that stands for 1 in each channel of {}.\nconst vec4 CODE_MAX = vec4({r}, {g}, {b}, {a});",
        format.summary
    );
    let mut source = Source::of(file)
        .with("CODEC", format!("{code_max}\n\n#include \"storage/{storage}.glsl\"\n{codec}"))
        .flag("UNORM", format.kind == Kind::Unorm)
        .flag("VIEW_SPACE", mode.space == Space::View)
        .flag("SNAP", role == Role::Writer && mode.rounding == Rounding::Grid);
    let fault = mode.fault();
    let applies = match role {
        Role::Writer => fault.stage == Some(Stage::Write) || fault.is_of_tangent_frame(),
        Role::Reader => !fault.is_of_tangent_frame(),
    };
    source.patch = patch_of(fault).filter(|_| applies);
    source.codec_file = codec_file;
    source
}

pub(super) fn patch_of(fault: &Fault) -> Option<String> {
    let is_glsl =
        matches!(fault.injection, Injection::Codec(_) | Injection::Filter | Injection::Surface);
    is_glsl.then(|| format!("faults/{fault}.glsl"))
}

/// Some of a built-in codec's functions and what they call, as the passes compile them.
pub fn codec_glsl(mode: &Mode, functions: &[&str]) -> Result<String> {
    with_codec("export/codec.glsl", mode, Role::Reader).functions(functions)
}

/// A file of `shaders/` as it stands.
pub fn text_of(file: &str) -> Result<&'static str> {
    source::read(file)
}
