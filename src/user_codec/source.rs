//! A user's file, preprocessed, and the small shader that is made around each half of its codec.

use std::cell::RefCell;

use anyhow::{Result, anyhow, bail};

use super::{
    Define, Language, Request,
    call::{Call, Half, Signature},
    items::{self, Item},
    preprocess::{self, Met, text_of},
    wgsl,
};
use crate::gpu::compiler::{Compiler, ShaderStage};

/// The result is passed as bits. An encoder that returns a `uint` also reads `octalab_is_uint`, which gives it away.
const GLSL: &str = "layout(location = 30) flat in uvec4 octalab_input; layout(location = 31) flat in uint octalab_is_uint; \
    layout(location = 7) out uvec4 octalab_output; uvec4 octalab_bits(vec4 v) { return floatBitsToUint(v); } \
    uvec4 octalab_bits(vec3 v) { return octalab_bits(vec4(v, 0)); } uvec4 octalab_bits(vec2 v) { return octalab_bits(vec4(v, 0, 0)); } \
    uvec4 octalab_bits(float v) { return octalab_bits(vec4(v, 0, 0, 0)); } uvec4 octalab_bits(uint v) { return uvec4(v, octalab_is_uint, 0, 0); } \
    void main() { ARGUMENT; BEFORE octalab_output = octalab_bits(RESULT); }";
const HLSL: &str = "uint4 octalab_bits(float4 v, uint u) { return asuint(v); } uint4 octalab_bits(float3 v, uint u) { return asuint(float4(v, 0)); } \
    uint4 octalab_bits(float2 v, uint u) { return asuint(float4(v, 0, 0)); } uint4 octalab_bits(float v, uint u) { return asuint(float4(v, 0, 0, 0)); } \
    uint4 octalab_bits(uint v, uint u) { return uint4(v, u, 0, 0); } \
    void main(nointerpolation uint4 octalab_input : A, nointerpolation uint octalab_is_uint : B, out uint4 octalab_output : SV_Target0) \
    { ARGUMENT; BEFORE octalab_output = octalab_bits(RESULT, octalab_is_uint); }";

pub struct Source {
    pub language: Language,
    pub met: Met,
    text: String,
    /// The text as it would be if a missing include defined each of these macros.
    variants: Vec<(String, String)>,
}

impl Source {
    pub fn read(request: &Request) -> Result<Self> {
        let language =
            request.language.or(Language::of_file(request.path())).unwrap_or(Language::Glsl);
        let met = RefCell::new(Met::default());
        let text = if language == Language::Wgsl {
            met.borrow_mut().files = request.paths.clone();
            request
                .paths
                .iter()
                .map(|it| wgsl::preprocess(it, &text_of(it)?, &request.defines))
                .collect()
        } else {
            preprocess::run(request, language, &met)
        };
        let (met, mut variants) = (met.take(), Vec::new());
        for name in met.unknown_macros() {
            let mut request = request.clone();
            request.defines.push(Define(name.clone(), "1".into()));
            variants.extend(
                preprocess::run(&request, language, &RefCell::default())
                    .map(|text| (name.clone(), text)),
            );
        }
        let source = Self { language, met, text: String::new(), variants };
        Ok(Self { text: text.map_err(|error| source.explained(error))?, ..source })
    }

    pub fn of_glsl(glsl: &str) -> Self {
        Self {
            language: Language::Glsl,
            met: Met::default(),
            variants: Vec::new(),
            text: format!(
                "#version 450\n#extension GL_GOOGLE_include_directive : enable\n{}",
                items::without_comments(glsl)
            ),
        }
    }

    pub fn signatures(&self) -> Vec<Signature> {
        items::split(&self.text).iter().filter_map(Signature::of).collect()
    }

    pub fn compile(&self, half: Half, call: &Call) -> Result<Vec<u32>> {
        let code = format!("{} {}", call.before, call.result);
        let needed = |keep: fn(&Item, &str) -> String| items::needed_by(&self.text, &code, keep);
        for (name, variant) in &self.variants {
            let [own, other] =
                [&self.text, variant].map(|it| items::needed_by(it, &code, |_, text| text.into()));
            if !items::tokens(&own).eq(items::tokens(&other)) {
                bail!("the codec depends on the macro {name}, which a missing include may define");
            }
        }
        let (kept, main, [three, four, floats]) = match self.language {
            Language::Wgsl => {
                return wgsl::compile(&self.met.files, &needed(|_, text| text.into()), half, call);
            }
            Language::Glsl => (needed(for_vulkan), GLSL, ["vec3", "vec4", "uintBitsToFloat"]),
            Language::Hlsl => (needed(for_glslang), HLSL, ["float3", "float4", "asfloat"]),
        };
        let argument = match half {
            Half::Encoder => format!("{three} n = {floats}(octalab_input.xyz)"),
            Half::Decoder if call.takes_uint => "uint texel = octalab_input.x".into(),
            Half::Decoder => format!("{four} texel = {floats}(octalab_input)"),
        };
        let main = main
            .replace("ARGUMENT", &argument)
            .replacen("RESULT", &call.result, 1)
            .replacen("BEFORE", &call.before, 1);
        let mut compiler = Compiler::new(self.language.into())?;
        compiler.define("texture2D(map, uv)", "texture(map, uv)");
        compiler.spirv(
            half.flag(),
            &format!("{kept}\n#line 1 \"{}\"\n{main}\n", half.flag()),
            ShaderStage::Fragment,
        )
    }

    /// Adds the likely cause that compilers do not name.
    pub fn explained(&self, error: anyhow::Error) -> anyhow::Error {
        const PASTED: [(char, &str); 5] = [
            ('\u{a0}', "a no-break space"),
            ('\u{202f}', "a narrow no-break space"),
            ('\u{200b}', "a zero-width space"),
            ('\u{2212}', "a typographic minus"),
            ('\u{2013}', "a dash"),
        ];
        let pasted = self.met.files.iter().find_map(|path| {
            let text = items::without_comments(&text_of(path).ok()?);
            let (line, (mark, name)) = (1..).zip(text.lines()).find_map(|(number, line)| {
                Some((number, PASTED.into_iter().find(|(mark, _)| line.contains(*mark))?))
            })?;
            Some(format!(
                "{}:{line}: {name} (U+{:04X}), as web pages have, stands in the code. Type it anew",
                path.display(),
                u32::from(mark)
            ))
        });
        let said = format!("{error:#}");
        let missing = self
            .met
            .missing_includes
            .iter()
            .map(|it| format!("{it} is not beside the file; give its folder with --include"));
        let variadic =
            self.met.variadic_macros.iter().filter(|name| said.contains(&format!("'{name}'")));
        let variadic = variadic.map(|name| {
            format!("{name} is a variadic macro, which glslang lacks; replace it with --define")
        });
        let causes = Vec::from_iter(pasted.into_iter().chain(variadic).chain(missing));
        if causes.is_empty() { error } else { anyhow!("{}\n{said}", causes.join("\n")) }
    }
}

/// Vulkan has no `varying`, and no uniform outside a block.
fn for_vulkan(item: &Item, text: &str) -> String {
    let is_opaque = |token: &&str| {
        ["sampler", "texture", "image"].iter().any(|kind| {
            token.trim_start_matches(['i', 'u']).starts_with(kind) || token.starts_with(kind)
        })
    };
    match text.split_once("uniform") {
        Some((_, rest))
            if item.tokens.contains(&"uniform")
                && !text.contains('{')
                && !item.tokens[..item.tokens.len() - 2].iter().any(is_opaque) =>
        {
            let (declaration, value) = rest.split_at(rest.find(['=', ';']).unwrap_or(rest.len()));
            format!(
                "uniform octalab_block{} {{ {declaration}; }};{}",
                item.span.start,
                "\n".repeat(value.matches('\n').count())
            )
        }
        _ if ["varying", "attribute"].contains(&item.tokens[0]) => {
            text.replacen(item.tokens[0], "in", 1)
        }
        _ => text.into(),
    }
}

/// Without the words by which Stride says how a member is inherited.
fn for_glslang(item: &Item, text: &str) -> String {
    let words =
        item.tokens.iter().take_while(|it| ["stage", "override", "internal", "clone"].contains(it));
    words.fold(text.into(), |text, word| text.replacen(word, "", 1))
}
