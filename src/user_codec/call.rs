//! How to call a user's function, whatever its shape.

use anyhow::{Context, Result, ensure};

use super::{
    Language,
    items::{Item, function_name, is_name},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Half {
    Encoder,
    Decoder,
}

impl Half {
    pub fn usual_name(self) -> &'static str {
        if self == Self::Encoder { "encode_normal" } else { "decode_normal" }
    }

    pub fn flag(self) -> &'static str {
        if self == Self::Encoder { "--encode" } else { "--decode" }
    }

    /// What an expression calls its argument.
    pub fn argument(self) -> &'static str {
        if self == Self::Encoder { "n" } else { "texel" }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Floats(usize),
    Uint,
}

impl Type {
    /// The first type among some tokens. WGSL's `vec3<u32>` is none.
    fn among(tokens: &[&str]) -> Option<Self> {
        let of = |token: &&str| match *token {
            "uint" | "u32" | "dword" | "uint32_t" => Some(Self::Uint),
            "f32" => Some(Self::Floats(1)),
            "vec2" | "vec3" | "vec4" if tokens.contains(&"u32") || tokens.contains(&"i32") => {
                Some(Self::Floats(0))
            }
            _ => {
                let size = ["vec", "float", "half", "min16float", "min10float"]
                    .iter()
                    .find_map(|base| token.strip_prefix(base))?;
                if size.is_empty() { Some(1) } else { size.trim_end_matches('f').parse().ok() }
                    .map(Self::Floats)
            }
        };
        tokens.iter().find_map(of).filter(|it| *it != Self::Floats(0))
    }

    fn size(self) -> usize {
        if let Self::Floats(size) = self { size } else { 0 }
    }
}

struct Parameter {
    kind: Option<Type>,
    is_read: bool,
    is_written: bool,
}

pub struct Signature {
    pub name: String,
    returned: Option<Type>,
    parameters: Vec<Parameter>,
}

/// Statements to run first, and then the result.
pub struct Call {
    pub before: String,
    pub result: String,
    pub takes_uint: bool,
}

impl Signature {
    pub fn of(item: &Item) -> Option<Self> {
        let (tokens, at) = (&item.tokens, function_name(&item.tokens)?);
        let close = at + tokens[at..].iter().position(|token| *token == ")")?;
        let after = &tokens[close..tokens.iter().position(|token| *token == "{")?.max(close)];
        // One with a default value is left to it.
        let given = tokens[at + 2..close]
            .split(|token| *token == ",")
            .filter(|words| !words.is_empty() && !words.contains(&"=") && **words != ["void"]);
        let parameter = |words: &[&str]| Parameter {
            kind: Type::among(words),
            is_read: !words.contains(&"out") || words.contains(&"in"),
            is_written: words.contains(&"out") || words.contains(&"inout"),
        };
        Some(Self {
            name: format!("{}{}", item.scope, tokens[at]),
            returned: Type::among(&tokens[..at]).or(Type::among(after)),
            parameters: given.map(parameter).collect(),
        })
    }

    fn inputs(&self) -> Vec<Type> {
        self.parameters.iter().filter(|it| it.is_read).filter_map(|it| it.kind).collect()
    }

    fn outputs(&self) -> Vec<Type> {
        self.returned.map_or_else(
            || self.parameters.iter().filter(|it| it.is_written).filter_map(|it| it.kind).collect(),
            |returned| vec![returned],
        )
    }

    pub fn fits(&self, half: Half) -> bool {
        let size = |types: &[Type]| {
            if types.contains(&Type::Uint) { 0 } else { types.iter().map(|it| it.size()).sum() }
        };
        let is_texel = |types: &[Type]| types == [Type::Uint] || (1..=4).contains(&size(types));
        let (inputs, outputs) = (self.inputs(), self.outputs());
        self.parameters.iter().all(|it| it.kind.is_some())
            && match half {
                Half::Encoder => size(&inputs) == 3 && is_texel(&outputs),
                Half::Decoder => is_texel(&inputs) && (3..=4).contains(&size(&outputs)),
            }
    }
}

/// `given` is a function's name, or an expression.
pub fn of(
    half: Half,
    given: &str,
    signatures: &[Signature],
    is_packed: bool,
    language: Language,
) -> Result<Call> {
    let given = given.trim();
    if !given.split("::").all(is_name) || given == half.argument() {
        return Ok(Call {
            before: String::new(),
            result: given.replace(['\n', '\r'], " "),
            takes_uint: is_packed,
        });
    }
    let named: Vec<_> = signatures.iter().filter(|it| it.name == given).collect();
    ensure!(!named.is_empty(), "it has no function '{given}'");
    let fitting = named
        .into_iter()
        .filter(|it| it.fits(half))
        .min_by_key(|it| (it.inputs() == [Type::Uint]) != is_packed);
    let signature = fitting.with_context(|| format!("'{given}' does not fit {}; give an expression in {1} that calls it, as in '{given}({1}, 1.0)'", half.flag(), half.argument()))?;
    let takes_uint = signature.inputs() == [Type::Uint];
    ensure!(
        takes_uint == is_packed,
        "'{given}' takes {}, and the encoder does not give that",
        if takes_uint { "a uint" } else { "floats" }
    );

    let vector = |size: usize| match (size, language) {
        (0, _) => "uint".into(),
        (1, _) => "float".into(),
        (_, Language::Hlsl) => format!("float{size}"),
        _ => format!("vec{size}"),
    };
    let (mut before, mut arguments, mut written, mut used) =
        (String::new(), Vec::new(), Vec::new(), 0);
    for (index, parameter) in signature.parameters.iter().enumerate() {
        let size = parameter.kind.map_or(0, Type::size);
        let value = parameter.is_read.then(|| {
            if size == 0 {
                "texel".into()
            } else {
                used += size;
                format!("{}.{}", half.argument(), &"xyzw"[used - size..used])
            }
        });
        if parameter.is_written {
            before += &format!(
                "{} octalab_{index}{}; ",
                vector(size),
                value.map(|value| format!(" = {value}")).unwrap_or_default()
            );
            written.push(format!("octalab_{index}"));
            arguments.push(format!("octalab_{index}"));
        } else {
            arguments.extend(value);
        }
    }
    let call = format!("{given}({})", arguments.join(", "));
    Ok(match signature.returned {
        Some(_) => Call { before, result: call, takes_uint },
        None => Call {
            before: format!("{before}{call};"),
            result: format!(
                "{}({})",
                vector(signature.outputs().iter().map(|it| it.size()).sum()),
                written.join(", ")
            ),
            takes_uint,
        },
    })
}
