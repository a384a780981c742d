//! An engine's codec, run as it is written.
//!
//! Each half is compiled alone, in its own language, as a shader that turns one `uvec4` into another.
//! That is checked, and then linked into our passes as SPIR-V, so no name of theirs meets one of ours.

mod call;
mod items;
mod link;
mod preprocess;
mod program;
mod source;
pub mod syntax;
mod wgsl;

use std::{
    fmt,
    path::{Path, PathBuf},
    str::FromStr,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
pub use link::link;
pub use program::Program;

use self::{
    call::{Half, Signature},
    source::Source,
};
use crate::{io::files, registry::choices};

choices! {
    Language, "language" {
        Glsl = "glsl": "GLSL, for desktop or ES.",
        Hlsl = "hlsl": "HLSL, as glslang reads it.",
        Wgsl = "wgsl": "WGSL.",
    }
}

impl Language {
    pub fn of_file(path: &Path) -> Option<Self> {
        match files::extension(path).as_str() {
            "glsl" | "glsli" | "frag" | "vert" | "comp" | "fs" | "vs" | "gdshaderinc" | "js" => {
                Some(Self::Glsl)
            }
            "hlsl" | "hlsli" | "ush" | "usf" | "cginc" | "fx" | "fxh" | "compute" | "slang"
            | "slangh" | "azsl" | "azsli" | "sdsl" => Some(Self::Hlsl),
            "wgsl" | "wesl" => Some(Self::Wgsl),
            _ => None,
        }
    }
}

/// `NAME` or `NAME=VALUE`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Define(String, String);

impl Define {
    /// Without any parameters.
    fn name(&self) -> &str {
        self.0.split('(').next().unwrap_or_default()
    }
}

impl FromStr for Define {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, value) = text.split_once('=').unwrap_or((text, "1"));
        ensure!(
            name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
                && !text.contains(['\n', '\r']),
            "it must be NAME or NAME=VALUE"
        );
        Ok(Self(name.into(), value.into()))
    }
}

/// All that the user has said of a codec.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Request {
    /// At least one. They are compiled as one file.
    pub paths: Vec<PathBuf>,
    pub language: Option<Language>,
    /// A function's name, or an expression.
    pub encode: Option<String>,
    pub decode: Option<String>,
    pub includes: Vec<PathBuf>,
    pub defines: Vec<Define>,
    /// Whether a missing half may be a built-in one.
    pub may_be_half: bool,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Compiled {
    pub encoder: Option<Program>,
    pub decoder: Option<Program>,
    /// Whether the texel is one `uint`.
    pub is_packed: bool,
    /// The file and all that it includes.
    pub files: Vec<PathBuf>,
}

impl Request {
    /// The file that the codec is known by.
    pub fn path(&self) -> &Path {
        self.paths.first().map_or(Path::new(""), PathBuf::as_path)
    }

    pub fn compile(&self) -> Result<Compiled> {
        let source = Source::read(self)?;
        self.halves(&source).map_err(|error| source.explained(error))
    }

    fn halves(&self, source: &Source) -> Result<Compiled> {
        let signatures = source.signatures();
        let chosen = |flag: &Option<String>, half: Half| {
            flag.clone().or_else(|| {
                signatures
                    .iter()
                    .any(|it| it.name == half.usual_name())
                    .then(|| half.usual_name().into())
            })
        };
        let (encode, decode) =
            (chosen(&self.encode, Half::Encoder), chosen(&self.decode, Half::Decoder));
        let may_be_half = self.may_be_half || self.encode.is_some() || self.decode.is_some();
        if encode.is_none() && decode.is_none()
            || (encode.is_none() || decode.is_none()) && !may_be_half
        {
            bail!(
                "{}: name its functions with --encode and --decode, or define vec4 encode_normal(vec3 n) and vec3 decode_normal(vec4 texel).\n{}",
                self.path().display(),
                Fitting(&signatures)
            );
        }
        let compile = |half: Half, given: &str, is_packed: bool| {
            let call = call::of(half, given, &signatures, is_packed, source.language).map_err(
                |error| anyhow!("{}: {error}\n{}", self.path().display(), Fitting(&signatures)),
            )?;
            Program::new(source.compile(half, &call)?)
                .with_context(|| format!("{}: {given}", self.path().display()))
        };
        let encoder = encode.map(|given| compile(Half::Encoder, &given, false)).transpose()?;
        let is_packed = encoder.as_ref().is_some_and(Program::returns_uint);
        let decoder = decode.map(|given| compile(Half::Decoder, &given, is_packed)).transpose()?;
        ensure!(
            !is_packed || decoder.is_some(),
            "{}: no built-in encoding reads a packed uint, so it needs --decode too",
            self.path().display()
        );
        Ok(Compiled { encoder, decoder, is_packed, files: source.met.files.clone() })
    }
}

/// One of our own codecs, for `--precision half`.
pub fn of_glsl(glsl: &str) -> Result<[Program; 2]> {
    let source = Source::of_glsl(glsl);
    let compile = |half: Half| {
        Program::new(source.compile(
            half,
            &call::of(half, half.usual_name(), &source.signatures(), false, Language::Glsl)?,
        )?)
    };
    Ok([compile(Half::Encoder)?, compile(Half::Decoder)?])
}

struct Fitting<'a>(&'a [Signature]);

impl fmt::Display for Fitting<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for half in [Half::Encoder, Half::Decoder] {
            let mut names: Vec<_> =
                self.0.iter().filter(|it| it.fits(half)).map(|it| it.name.as_str()).collect();
            names.dedup();
            writeln!(
                f,
                "Functions that fit {}: {}",
                half.flag(),
                if names.is_empty() { "none".into() } else { names.join(", ") }
            )?;
        }
        Ok(())
    }
}
