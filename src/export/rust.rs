//! The public library's own source, cut down to one encoding and freed of `libm`.

use anyhow::{Context, Result};

use super::{RAY_FUNCTIONS, each_line, renamed};
use crate::{
    catalogue::{Encoding, Format, Kind, LIBRARY},
    render::{
        listing::{self, Item, code_lines, declared_name},
        shaders::CODEC_FUNCTIONS,
    },
};

pub fn items(encoding: &Encoding, format: &Format, has_ray_space: bool) -> Result<Vec<Item>> {
    const NAMES: [(&str, &str); 8] = [
        ("axes", "ray_axes"),
        ("from_world", "world_to_ray"),
        ("to_world", "ray_to_world"),
        ("Real", "f32"),
        ("Math", "f32"),
        ("rint", "round_ties_even"),
        ("consts", "std::f32::consts"),
        ("Channel", "Option<f32>"),
    ];
    let read = |module: &str| {
        let file = LIBRARY.get_file(format!("{}.rs", module.replace('-', "_")));
        Ok(file
            .and_then(|file| file.contents_utf8())
            .context("the library lacks this encoding")?
            .replace('\r', ""))
    };
    let [own, channel, steps, rays]: [Result<String>; 4] =
        [encoding.name, "channel", "steps", "ray_space"].map(read);
    let own = own?;
    let heading =
        own.lines().map_while(|line| line.strip_prefix("//! ")).map(|line| format!("// {line}\n"));
    let library = each_line(&[channel?, steps?, own.clone(), rays?].join("\n"), |line| {
        renamed(
            &line
                .replace("pub(crate) ", "")
                .replace("pub ", "")
                .replace("channel.codes_per_unit", "channel"),
            &NAMES,
        )
    });

    let library = RAY_FUNCTIONS
        .iter()
        .fold(library, |text, name| text.replace(&format!("fn {name}"), &format!("pub fn {name}")));
    let mut items = vec![Item { name: None, text: heading.collect() }];
    let source = format!("{library}\n{}", entry_points(&own, encoding, format));
    for text in source.split("\n\n") {
        let first = code_lines(text)
            .next()
            .filter(|line| line.starts_with("fn ") || line.starts_with("pub fn "));
        items.extend(
            first
                .and_then(declared_name)
                .map(|name| Item { name: Some(name.into()), text: format!("{}\n", text.trim()) }),
        );
    }
    Ok(listing::needed(
        items,
        &[&CODEC_FUNCTIONS[..], if has_ray_space { &RAY_FUNCTIONS } else { &[] }].concat(),
    ))
}

/// The two functions that fit the library's to a texel.
fn entry_points(source: &str, encoding: &Encoding, format: &Format) -> String {
    let takes_channel = |function: &str| {
        source.lines().any(|line| line.starts_with(function) && line.contains("Channel"))
    };
    let [for_encode, for_decode] = ["pub fn encode", "pub fn decode"].map(|function| {
        if takes_channel(function) { format!(", {:?}", format.grid()) } else { String::new() }
    });
    let (written, read) = match format.remap() {
        _ if encoding.values != encoding.channels => {
            (".map(|byte| f32::from(byte) / 255.0)", ".map(|u| (255.0 * u).round() as u8)")
        }
        Kind::Unorm => (".map(|e| 0.5 * e + 0.5)", ".map(|u| 2.0 * u - 1.0)"),
        _ => ("", ""),
    };
    let (used, free) =
        if encoding.channels == 2 { ("r, g", "0.0, 0.0") } else { ("r, g, b", "0.0") };
    format!(
        "/// What to write to the target, for a unit vector.\n\
         pub fn encode_normal(n: [f32; 3]) -> [f32; 4] {{\n    let [{used}] = encode(n{for_encode}){written};\n    [{used}, {free}]\n}}\n\n\
         /// The unit vector for what the sampler returns.\n\
         pub fn decode_normal(texel: [f32; 4]) -> [f32; 3] {{\n    let [{used}, ..] = texel;\n    decode([{used}]{read}{for_decode})\n}}\n"
    )
}
