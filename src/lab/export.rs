//! A codec as one file to paste into an engine. Every language is made from the shipped GLSL.

use anyhow::Result;
use glam::DMat3;

use super::dump::Contract;
use crate::{
    codec::{ErrorSummary, Mode},
    registry::{Choice, choices},
    render::shaders,
};

choices! {
    Language, "language" {
        Glsl = "glsl": "encode_normal and decode_normal, which --codec also accepts.",
        Hlsl = "hlsl": "The same functions, for Unity and Unreal.",
        Renderdoc = "renderdoc": "A custom visualiser for RenderDoc's texture viewer, for Vulkan and OpenGL captures.",
        RenderdocHlsl = "renderdoc-hlsl": "The same visualiser, for Direct3D captures.",
    }
}

/// The codecs keep to the part of GLSL in which only these names differ from HLSL.
const HLSL_NAMES: [(&str, &str); 14] = [
    ("vec2", "float2"),
    ("vec3", "float3"),
    ("vec4", "float4"),
    ("ivec2", "int2"),
    ("uvec2", "uint2"),
    ("uvec3", "uint3"),
    ("uvec4", "uint4"),
    ("const", "static const"),
    ("atan", "atan2"),
    ("roundEven", "round"),
    ("mix", "lerp"),
    ("fract", "frac"),
    ("floatBitsToUint", "asuint"),
    ("uintBitsToFloat", "asfloat"),
];

/// A visualiser needs no measurement, and only the decoder.
pub fn visualiser(mode: &Mode, in_hlsl: bool) -> Result<String> {
    let decoder = shaders::codec_glsl(mode, &["decode_normal"])?;
    let (frame, decoder) = match in_hlsl {
        true => (shaders::text_of("export/renderdoc.hlsl")?, hlsl(&decoder)),
        false => (shaders::text_of("export/renderdoc.glsl")?, decoder),
    };
    Ok(frame.replace("#include CODEC\n", &format!("{}\n{decoder}", contract(mode))))
}

/// `measured` says where and over what `error` was measured.
pub fn codec(mode: &Mode, in_hlsl: bool, error: &ErrorSummary, measured: &str) -> Result<String> {
    let glsl = shaders::codec_glsl(mode, &shaders::CODEC_FUNCTIONS)?;
    Ok(format!(
        "{}//   error:    mean {:.6}, max {:.6} degrees\n//             ({measured})\n//\n\
         // Write encode_normal(n) to the target, for a unit n. Give decode_normal an unfiltered texel.\n\n{}",
        contract(mode),
        error.mean_deg,
        error.max_deg,
        if in_hlsl { hlsl(&glsl) } else { glsl }
    ))
}

fn contract(mode: &Mode) -> String {
    let Contract { version, encoding, format, fold_axis, signed, bits, .. } =
        Contract::of(mode, DMat3::IDENTITY);
    let fold = fold_axis.map_or("none".into(), |axis| format!("about the {axis} axis"));
    let signed = if signed { "yes, stored as they are" } else { "no, UNORM" };
    format!(
        "// A normal codec from octalab (MIT OR Apache-2.0). Its contract:\n\
         //   version:  {version}\n//   encoding: {encoding} (domain: {})\n//   format:   {format} ({})\n\
         //   fold:     {fold}\n//   signed:   {signed}\n//   bits:     {bits}\n",
        mode.domain().name(),
        mode.format().summary
    )
}

fn hlsl(glsl: &str) -> String {
    let renamed =
        |token| HLSL_NAMES.iter().find(|(name, _)| *name == token).map_or(token, |(_, name)| *name);
    shaders::tokens(glsl).map(renamed).collect()
}
