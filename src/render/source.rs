//! Assembles one self-contained GLSL source from the files in `shaders/`.
//!
//! Includes are pasted, `#if` branches are chosen, a fault's functions replace those of the same
//! names, and what nothing calls is dropped. A capture then shows only the code that runs.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::{Context, Result};
use foldhash::HashSet;
use include_dir::{Dir, include_dir};

use crate::{codec::CodecFile, files};

static SHADERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/shaders");

/// What a user's file defines.
pub const CODEC_FUNCTIONS: [&str; 2] = ["encode_normal", "decode_normal"];
pub const CODEC_DECLARATIONS: &str = "vec4 encode_normal(vec3 n);\nvec3 decode_normal(vec4 texel);";

/// The recipe for a source. It is cheap to make and to compare, so it also keys the pipeline cache.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Source {
    pub file: &'static str,
    /// `#if NAME` holds if it is here, and any other use of NAME becomes its value.
    values: BTreeMap<&'static str, String>,
    pub patch: Option<String>,
    pub codec_file: Option<Arc<CodecFile>>,
}

impl Source {
    pub fn of(file: &'static str) -> Self {
        Self { file, ..Self::default() }
    }

    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.values.insert(name, value.to_string());
        self
    }

    /// Makes `#include NAME` mean this file.
    pub fn including(self, name: &'static str, file: &str) -> Self {
        self.with(name, format!("#include \"{file}\""))
    }

    pub fn flag(self, name: &'static str, on: bool) -> Self {
        if on { self.with(name, true) } else { self }
    }

    /// A whole shader.
    pub fn shader(&self) -> Result<String> {
        let ours = self.functions(&["main"])?;
        Ok(match &self.codec_file {
            None => format!("#version 450\n\n{ours}"),
            // Last, so that its macros reach none of our code, and numbered as in its own file.
            Some(file) => format!(
                "#version 450\n#extension GL_GOOGLE_cpp_style_line_directive : require\n\n{ours}\n#line 1 \"{}\"\n{}",
                file.path.to_string_lossy().replace('\\', "/").replace(['"', '\n', '\r'], "_"),
                kept_apart(&file.glsl, &ours)
            ),
        })
    }

    /// The `roots`, and all that they need.
    pub fn functions(&self, roots: &[&str]) -> Result<String> {
        let mut items = self.items_of(self.file)?;
        for replacement in
            self.patch.iter().map(|file| self.items_of(file)).collect::<Result<Vec<_>>>()?.concat()
        {
            if let Some(item) =
                items.iter_mut().find(|item| defined_name(item) == defined_name(&replacement))
            {
                *item = replacement;
            }
        }
        // GLSL defines before it uses, so one walk backwards finds all that is needed.
        let mut needed: HashSet<&str> = roots.iter().copied().collect();
        let mut kept = Vec::new();
        for item in items.iter().rev() {
            if defined_name(item).is_none_or(|name| needed.contains(name)) {
                needed.extend(code_lines(item).flat_map(tokens));
                kept.push(item.as_str());
            }
        }
        kept.reverse();
        Ok(kept.join("\n"))
    }

    /// A file's top-level paragraphs: each a function, a constant, declarations or a comment.
    fn items_of(&self, file: &str) -> Result<Vec<String>> {
        let mut text = String::new();
        self.expand(read(file)?, &mut HashSet::default(), &mut text)?;
        let mut items = vec![String::new()];
        let mut in_braces = false;
        for line in text.lines() {
            in_braces = line.ends_with('{') || (in_braces && !line.starts_with('}'));
            match items.last_mut() {
                Some(item) if in_braces || !line.is_empty() => item.extend([line, "\n"]),
                _ => items.push(String::new()),
            }
        }
        items.retain(|item| !item.is_empty());
        Ok(items)
    }

    fn expand<'a>(
        &'a self,
        text: &'a str,
        included: &mut HashSet<&'a str>,
        out: &mut String,
    ) -> Result<()> {
        let mut active = true;
        for line in text.lines() {
            match line.split_once(' ').unwrap_or((line, "")) {
                ("#if", name) => active = self.values.contains_key(name),
                ("#else", _) => active = !active,
                ("#endif", _) => active = true,
                ("#include", name) if active && included.insert(name) => {
                    let text = self
                        .values
                        .get(name)
                        .map_or_else(|| read(name.trim_matches('"')), |text| Ok(text))?;
                    self.expand(text, included, out)?;
                    out.push('\n');
                }
                ("#include", _) => {}
                _ if active => {
                    let (code, comment) = line.split_at(line.find("//").unwrap_or(line.len()));
                    let value = |token| self.values.get(token).map_or(token, String::as_str);
                    out.extend(tokens(code).map(value).chain([comment, "\n"]));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

pub fn read(file: &str) -> Result<&'static str> {
    SHADERS
        .get_file(file)
        .and_then(|file| file.contents_utf8())
        .with_context(|| format!("there is no shaders/{file}"))
}

/// Splits text into identifiers and what lies between them.
pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let mut start = 0;
    text.as_bytes().chunk_by(move |a, b| is_word(a) == is_word(b)).map(move |run| {
        start += run.len();
        &text[start - run.len()..start]
    })
}

fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.trim_start().starts_with("//"))
}

/// The name that a top-level line declares.
fn declared_name(line: &str) -> Option<&str> {
    let line = if line.starts_with("layout") { line.split_once(')')?.1 } else { line };
    line.split(['(', '=', ';', '{', '[']).next()?.split_whitespace().next_back()
}

/// The name of the function or constant that an item defines.
fn defined_name(item: &str) -> Option<&str> {
    let first = code_lines(item).next()?;
    (first.starts_with("const ") || first.ends_with(") {")).then(|| declared_name(first))?
}

/// A user's GLSL, with a suffix on any name that our own code also declares, such as `PI`.
fn kept_apart(theirs: &str, ours: &str) -> String {
    let top_level = code_lines(ours).filter(|line| !line.starts_with(' '));
    let taken: HashSet<_> = top_level
        .filter_map(declared_name)
        .filter(|name| !CODEC_FUNCTIONS.contains(name))
        .collect();
    let mut text = String::new();
    for (_, line) in files::numbered_lines(theirs) {
        if !line.trim_start().starts_with("#version") {
            text.extend(tokens(line).flat_map(|token| match token {
                // They would not match our declarations of the two functions.
                "lowp" | "mediump" => ["highp", ""],
                _ => [token, if taken.contains(token) && token != "}" { "_own" } else { "" }],
            }));
        }
        text.push('\n');
    }
    text
}
