//! WGSL, through naga, with the directives that Bevy adds to it.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use naga::{back::spv, valid::Validator};

use super::{
    Define,
    call::{Call, Half},
    items::without_comments,
    preprocess::text_of,
};

/// Picks the branches of `#ifdef`, and blanks `#import` and the like.
pub fn preprocess(path: &Path, text: &str, defines: &[Define]) -> Result<String> {
    let value = |name: &str| defines.iter().find(|it| it.0 == name).map(|it| it.1.as_str());
    // For each open conditional: whether this branch is taken, and whether one has been.
    let (mut result, mut open, mut import_depth) = (String::new(), Vec::<(bool, bool)>::new(), 0);
    for (number, line) in (1..).zip(without_comments(text).lines()) {
        let words: Vec<_> = line
            .trim_start()
            .strip_prefix('#')
            .map_or(Vec::new(), |rest| rest.split_whitespace().collect());
        let holds = |words: &[&str]| {
            Ok(match *words {
                [] => true,
                ["ifdef", name] => value(name).is_some(),
                ["ifndef", name] => value(name).is_none(),
                ["if", name, comparison, other] => value(name).is_some_and(|own| {
                    match own
                        .parse::<i64>()
                        .ok()
                        .zip(other.parse().ok())
                        .map_or(own.cmp(other), |(own, other)| own.cmp(&other))
                    {
                        std::cmp::Ordering::Equal => {
                            comparison.ends_with('=') && comparison != "!="
                        }
                        std::cmp::Ordering::Less => comparison.starts_with(['<', '!']),
                        std::cmp::Ordering::Greater => comparison.starts_with(['>', '!']),
                    }
                }),
                _ => bail!("{}:{number}: this condition cannot be read", path.display()),
            })
        };
        match words[..] {
            ["ifdef" | "ifndef" | "if", ..] => open.push((holds(&words)?, holds(&words)?)),
            ["else" | "endif", ..] => {
                let Some((_, was_taken)) = open.pop() else {
                    bail!("{}:{number}: no #ifdef is open", path.display())
                };
                if words[0] == "else" {
                    open.push((
                        !was_taken && holds(&words[1..])?,
                        was_taken || holds(&words[1..])?,
                    ));
                }
            }
            _ if import_depth > 0 || words.first() == Some(&"import") => {
                import_depth = (import_depth + line.matches('{').count())
                    .saturating_sub(line.matches('}').count())
            }
            [] if open.iter().all(|(is_taken, _)| *is_taken) => result += line,
            _ => {}
        }
        result.push('\n');
    }
    ensure!(open.is_empty(), "{}: an #ifdef has no #endif", path.display());
    Ok(result)
}

/// `text` is the files, one after another.
pub fn compile(files: &[PathBuf], text: &str, half: Half, call: &Call) -> Result<Vec<u32>> {
    let argument = match half {
        Half::Encoder => "n = bitcast<vec3f>(octalab_input.xyz)",
        Half::Decoder if call.takes_uint => "texel = octalab_input.x",
        Half::Decoder => "texel = bitcast<vec4f>(octalab_input)",
    };
    let explain = |place: Option<naga::SourceLocation>, message: String| {
        let place = place
            .and_then(|it| place_of(files, it.line_number as usize))
            .unwrap_or(half.flag().into());
        let is_unknown = message.contains("no definition in scope")
            || message.contains("\"::\"")
            || message.contains("\":\"");
        anyhow!(
            "{place}: {message}{}",
            if is_unknown {
                "\n#import lines are not resolved: what the codec calls must be in the files that --codec names"
            } else {
                ""
            }
        )
    };
    let build = |(kind, bits): (&str, &str)| {
        let source = format!(
            "{text}\n@fragment fn main(@location(0) @interpolate(flat) octalab_input: vec4u, @location(1) @interpolate(flat) octalab_is_uint: u32) -> @location(0) vec4u \
             {{ let {argument}; let octalab_result: {kind} = {}; let v = octalab_result; return {bits}; }}",
            call.result
        );
        let module = naga::front::wgsl::parse_str(&source)
            .map_err(|error| explain(error.location(&source), error.message().into()))?;
        let info = Validator::new(Default::default(), Default::default())
            .validate(&module)
            .map_err(|error| {
                explain(error.location(&source), format!("{:#}", anyhow!(error.as_inner().clone())))
            })?;
        let options = spv::Options {
            flags: spv::WriterFlags::DEBUG | spv::WriterFlags::LABEL_VARYINGS,
            force_loop_bounding: false,
            ..Default::default()
        };
        // Every input is loaded whether it is used or not, so this one is named only where it counts.
        let mut module = module;
        module.entry_points[0].function.arguments[1].name =
            Some(if kind == "u32" { "octalab_is_uint" } else { "octalab_unused" }.into());
        anyhow::Ok(spv::write_vec(&module, &info, &options, None)?)
    };
    // WGSL has no overloads, so each type of result is tried.
    let floats = [("vec3f", "v, 0"), ("vec2f", "v, 0, 0"), ("vec4f", "v"), ("f32", "v, 0, 0, 0")]
        .map(|(kind, parts)| (kind, format!("bitcast<vec4u>(vec4f({parts}))")));
    let mut tries = floats
        .iter()
        .map(|(kind, bits)| (*kind, bits.as_str()))
        .chain([("u32", "vec4u(v, octalab_is_uint, 0, 0)")])
        .map(build);
    let first = tries.next().unwrap_or_else(|| bail!("there is no type to try"));
    first.or_else(|error| tries.find(Result::is_ok).unwrap_or(Err(error)))
}

fn place_of(files: &[PathBuf], mut line: usize) -> Option<String> {
    for path in files {
        match line.checked_sub(text_of(path).ok()?.lines().count()) {
            None | Some(0) => return Some(format!("{}:{line}", path.display())),
            Some(rest) => line = rest,
        }
    }
    None
}
