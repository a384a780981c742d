//! WGSL, whose declarations are written the other way round, and which has no `?:`.
//!
//! naga's translation drops the comments, and gives every value a temporary.

use super::{each_line, renamed};

const TYPES: [(&str, &str); 7] = [
    ("bool", "bool"),
    ("int", "i32"),
    ("uint", "u32"),
    ("float", "f32"),
    ("vec2", "vec2f"),
    ("vec3", "vec3f"),
    ("vec4", "vec4f"),
];
const FUNCTIONS: [(&str, &str); 4] = [
    ("atan", "atan2"),
    ("roundEven", "round"),
    ("floatBitsToUint", "bitcast<u32>"),
    ("uintBitsToFloat", "bitcast<f32>"),
];

pub fn from_glsl(glsl: &str) -> String {
    let function = |text: &str| {
        each_line(text, |line| {
            let line = with_selects(line.into());
            renamed(&renamed(&declaration(&line, text).unwrap_or(line), &TYPES), &FUNCTIONS)
        })
    };
    glsl.split_inclusive("\n}\n").map(function).collect()
}

/// The line as WGSL, if it declares something. `scope` is the function that it stands in.
fn declaration(line: &str, scope: &str) -> Option<String> {
    let start = ["const ", "for ("].iter().find_map(|lead| Some(line.find(lead)? + lead.len()));
    let (lead, statement) = line.split_at(start.unwrap_or(line.len() - line.trim_start().len()));
    let (kind, rest) =
        statement.split_once(' ').filter(|(kind, _)| TYPES.iter().any(|(name, _)| name == kind))?;
    if let Some((name, value)) = rest.split_once(" = ") {
        let changes = lead.ends_with('(')
            || ["=", "+=", "-="].iter().any(|sign| scope.contains(&format!("  {name} {sign} ")));
        let keyword = match (lead, changes) {
            ("const ", _) => "",
            (_, true) => "var ",
            (_, false) => "let ",
        };
        return Some(format!("{lead}{keyword}{name}: {kind} = {value}"));
    }
    let (name, parameters) = rest.strip_suffix(") {")?.split_once('(')?;
    let parameters: Vec<_> = parameters
        .split(", ")
        .filter_map(|it| it.split_once(' '))
        .map(|(kind, name)| format!("{name}: {kind}"))
        .collect();
    Some(format!("fn {name}({}) -> {kind} {{", parameters.join(", ")))
}

/// `c ? a : b` becomes `select(b, a, c)`.
fn with_selects(mut line: String) -> String {
    while let Some(question) = line.find(" ? ")
        && let Some(colon) = line[question..].find(" : ").map(|at| question + at)
    {
        let after = |marker: &str| line[..question].rfind(marker).map_or(0, |at| at + marker.len());
        let start = (question - operand_length(line[..question].bytes().rev(), *b")("))
            .max(after(" = "))
            .max(after("return "));
        let start = start + usize::from(line[start..].starts_with(' '));
        let end = colon + operand_length(line[colon..].bytes(), *b"()");
        let select = format!(
            "select({}, {}, {})",
            &line[colon + 3..end],
            &line[question + 3..colon],
            &line[start..question]
        );
        line.replace_range(start..end, &select);
    }
    line
}

/// How far it is to a comma, a semicolon or a bracket that was not opened on the way.
fn operand_length(bytes: impl Iterator<Item = u8>, [open, close]: [u8; 2]) -> usize {
    let mut depth = 0;
    bytes
        .take_while(|&byte| {
            depth += i32::from(byte == open) - i32::from(byte == close);
            depth > 0 || depth == 0 && !b",;".contains(&byte)
        })
        .count()
}
