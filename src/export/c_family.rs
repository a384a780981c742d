//! The languages whose statements are GLSL's. The codecs keep to the part in which only names differ.

use super::{each_line, renamed};
use crate::user_codec::syntax::pieces;

const FLOAT_VECTORS: [(&str, &str); 4] =
    [("vec2", "float2"), ("vec3", "float3"), ("vec4", "float4"), ("atan", "atan2")];

/// Phones compute `mediump` in 16 bits. A `precision` statement would change the rest of the user's
/// shader too, so each declaration says `highp` itself.
pub fn glsl(glsl: &str) -> String {
    each_line(glsl, |line| {
        let tokens: Vec<_> = pieces(line).chain([""]).collect();
        let is_declaration = |pair: &[&str]| {
            ["int", "float", "vec2", "vec3", "vec4"].contains(&pair[0]) && pair[1] == " "
        };
        tokens
            .windows(2)
            .flat_map(|pair| [if is_declaration(pair) { "highp " } else { "" }, pair[0]])
            .collect()
    })
}

pub fn hlsl(glsl: &str) -> String {
    const NAMES: [(&str, &str); 4] = [
        ("const", "static const"),
        ("roundEven", "round"),
        ("floatBitsToUint", "asuint"),
        ("uintBitsToFloat", "asfloat"),
    ];
    each_line(glsl, |line| {
        // A constructor takes no lone scalar.
        let splats = (2..=4).flat_map(|size| ["-1.0", "0.0", "1.0"].map(|value| (size, value)));
        let line = splats.fold(line.to_owned(), |line, (size, value)| {
            line.replace(
                &format!("vec{size}({value})"),
                &format!("vec{size}({})", vec![value; size].join(", ")),
            )
        });
        renamed(&line, &[FLOAT_VECTORS, NAMES].concat())
    })
}

pub fn msl(glsl: &str) -> String {
    const NAMES: [(&str, &str); 4] = [
        ("const", "constant"),
        ("roundEven", "rint"),
        ("floatBitsToUint", "as_type<uint>"),
        ("uintBitsToFloat", "as_type<float>"),
    ];
    let code = each_line(glsl, |line| inlined(renamed(line, &[FLOAT_VECTORS, NAMES].concat())));
    format!("#include <metal_stdlib>\nusing namespace metal;\n\n{code}")
}

pub fn cpp(glsl: &str, prefix: &str, has_ray_space: bool) -> String {
    // `min` and `max` are macros in Windows' headers.
    const NAMES: [(&str, &str); 6] = [
        ("abs", "fabs"),
        ("min", "fmin"),
        ("max", "fmax"),
        ("atan", "atan2"),
        ("roundEven", "rint"),
        ("uint", "uint32_t"),
    ];
    let code = each_line(glsl, |line| inlined(with_cpp_expressions(&renamed(line, &NAMES))));
    let ray_space = if has_ray_space { include_str!("templates/ray_space.hpp") } else { "" };
    [include_str!("templates/codec.hpp"), ray_space]
        .concat()
        .replace('\r', "")
        .replace("PREFIX_", prefix)
        .replace("// THE CODEC\n", &code)
}

/// Swizzles become calls, and literals stay 32-bit.
pub(super) fn with_cpp_expressions(line: &str) -> String {
    let tokens: Vec<_> = ["", ""].into_iter().chain(pieces(line)).collect();
    let is_digits = |token: &str| token.parse::<u64>().is_ok();
    let suffix = |window: &[&str]| match *window {
        [_, dot, "xy" | "yx" | "xyz"] if dot.ends_with('.') => "()",
        [whole, ".", part] if is_digits(whole) && is_digits(part) => "f",
        ["1e", "-", _] => "f",
        _ => "",
    };
    tokens.windows(3).flat_map(|window| [window[2], suffix(window)]).collect()
}

/// So that several files of one program can include it.
fn inlined(line: String) -> String {
    if line.ends_with(") {") && !line.starts_with(' ') { format!("inline {line}") } else { line }
}
