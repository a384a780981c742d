//! A codec as one file to take into an engine.
//!
//! Shader languages and C++ are made from the shipped GLSL line by line, so names and comments stay.
//! Rust and the test vectors are made from the public library.

mod c_family;
mod rust;
#[cfg(test)]
mod tests;
mod vectors;
mod wgsl;

use std::str::FromStr;

use anyhow::{Context, Result, ensure};

use crate::{
    catalogue::{ErrorSummary, Kind},
    io::dump::Contract,
    registry::{Choice, choices},
    render::{
        Mode, Space, dump,
        listing::{self, Item, is_comment},
        shaders::{CODEC_FUNCTIONS, Role, Shader},
    },
    scene::Scene,
    user_codec::syntax::pieces,
};

/// Of the contract at the top of each file.
const VERSION: u32 = 1;
const RAY_FUNCTIONS: [&str; 2] = ["world_to_ray", "ray_to_world"];

choices! {
    Language, "language" {
        Glsl = "glsl": "encode_normal and decode_normal, for desktop and ES. --codec also accepts it.",
        Hlsl = "hlsl": "The same functions, for Unity and Unreal.",
        Wgsl = "wgsl": "The same, for WebGPU and Bevy.",
        Msl = "msl": "The same, for Metal.",
        Cpp = "cpp": "The same, as one C++11 header.",
        Rust = "rust": "The same, as one file with no dependencies.",
        Vectors = "vectors": "Normals, their codes and what those decode to, as JSON, to test a port.",
        Renderdoc = "renderdoc": "A custom visualiser for RenderDoc's texture viewer, for Vulkan and OpenGL captures.",
        RenderdocHlsl = "renderdoc-hlsl": "The same visualiser, for Direct3D captures.",
    }
}

impl Language {
    /// Whether the file has an encoder, and so states an error.
    pub fn encodes(self) -> bool {
        !matches!(self, Self::Vectors | Self::Renderdoc | Self::RenderdocHlsl)
    }
}

/// What every name in the file starts with.
#[derive(Clone, Default)]
pub struct Prefix(String);

impl FromStr for Prefix {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_name = text.starts_with(|first: char| first.is_ascii_alphabetic())
            && text.chars().all(|next| next.is_ascii_alphanumeric() || next == '_');
        ensure!(
            is_name || text.is_empty(),
            "it must be a letter, and then letters, digits or _, as in oct_"
        );
        ensure!(
            !text.contains("__") && !text.starts_with("gl_"),
            "shader languages reserve names with __ or gl_"
        );
        Ok(Self(text.into()))
    }
}

impl Prefix {
    /// The items as one text, with the prefix on each name that they define.
    fn applied_to(&self, items: &[Item]) -> String {
        let is_defined = |token: &str| items.iter().any(|item| item.name.as_deref() == Some(token));
        each_line(&listing::joined(items), |line| {
            pieces(line)
                .flat_map(|token| [if is_defined(token) { &self.0 } else { "" }, token])
                .collect()
        })
    }
}

/// `errors` are what the code achieves, each with the condition under which it does.
pub fn export(
    mode: &Mode,
    language: Language,
    prefix: &Prefix,
    errors: &[(ErrorSummary, String)],
) -> Result<String> {
    let encoding = mode.encoding().context("only built-in codecs are exported")?;
    let is_of_rays = mode.space == Space::Ray && language.encodes();
    let glsl = |roots| {
        let mut items = Shader::of("codec.glsl").codec(mode, Role::Reader).items(roots)?;
        if is_of_rays {
            items.extend(Shader::of("ray_space.glsl").items(&RAY_FUNCTIONS)?);
        }
        anyhow::Ok(prefix.applied_to(&items))
    };
    let (mut head, name) = (contract(mode), &prefix.0);
    let [r, g, b, a] = mode.format().code_max().to_array();
    let visualiser = |template: &str, decoder: String| {
        template
            .replace('\r', "")
            .replace("CODE_MAX", &format!("{r}, {g}, {b}, {a}"))
            .replace("decode_normal", &format!("{name}decode_normal"))
            .replace("// THE DECODER\n", &format!("{head}\n{decoder}"))
    };
    let (both, decoder) = (&CODEC_FUNCTIONS[..], &CODEC_FUNCTIONS[1..]);
    let code = match language {
        Language::Glsl => c_family::glsl(&glsl(both)?),
        Language::Hlsl => c_family::hlsl(&glsl(both)?),
        Language::Msl => c_family::msl(&glsl(both)?),
        Language::Cpp => c_family::cpp(&glsl(both)?, name, is_of_rays),
        Language::Wgsl => wgsl::from_glsl(&glsl(both)?),
        Language::Rust => prefix.applied_to(&rust::items(encoding, mode.format(), is_of_rays)?),
        Language::Vectors => {
            return Ok(vectors::json(encoding, mode.format(), mode.space == Space::Ray));
        }
        Language::Renderdoc => {
            return Ok(visualiser(include_str!("templates/renderdoc.glsl"), glsl(decoder)?));
        }
        Language::RenderdocHlsl => {
            return Ok(visualiser(
                include_str!("templates/renderdoc.hlsl"),
                c_family::hlsl(&glsl(decoder)?),
            ));
        }
    };
    for (ErrorSummary { mean_deg, max_deg, .. }, condition) in errors {
        head += &format!(
            "//   error:    mean {mean_deg:.6}, max {max_deg:.6} degrees\n//             ({condition})\n"
        );
    }
    let usage = if is_of_rays {
        head += "//             These include normals that face away from the eye, which a camera does not see.\n";
        format!(
            "Write {name}encode_normal({name}world_to_ray(n, to_eye)) to the target, for a unit n in world space.\n// Read it back with {name}ray_to_world({name}decode_normal(texel), to_eye)."
        )
    } else {
        format!(
            "Write {name}encode_normal(n) to the target, for a unit n. Give {name}decode_normal an unfiltered texel."
        )
    };
    Ok(format!("{head}//\n// {usage}\n\n{code}"))
}

fn contract(mode: &Mode) -> String {
    let Contract { encoding, format, fold_axis, signed, bits, .. } =
        dump::contract(mode, &Scene::empty().staging.camera);
    let space = if mode.space == Space::Ray { "//   space:    ray\n" } else { "" };
    let fold = fold_axis.map_or("none".into(), |axis| format!("about the {axis} axis"));
    let signed = match mode.format().kind {
        _ if signed => "yes, stored as they are",
        Kind::Float => "no, stored from 0 to 1",
        _ => "no, UNORM",
    };
    format!(
        "// A normal codec from octalab (MIT OR Apache-2.0). Its contract:\n\
         //   version:  {VERSION}\n//   encoding: {encoding} (domain: {})\n//   format:   {format} ({})\n\
         //   fold:     {fold}\n//   signed:   {signed}\n//   bits:     {bits}\n{space}",
        mode.domain().name(),
        mode.format().summary
    )
}

/// Rewrites each line that is not a comment.
fn each_line(text: &str, mut rewrite: impl FnMut(&str) -> String) -> String {
    text.lines()
        .map(|line| if is_comment(line) { line.into() } else { rewrite(line) } + "\n")
        .collect()
}

fn renamed(line: &str, names: &[(&str, &str)]) -> String {
    pieces(line)
        .map(|token| names.iter().find(|(from, _)| *from == token).map_or(token, |(_, to)| to))
        .collect()
}
