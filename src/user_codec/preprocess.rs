//! A user's GLSL or HLSL files through shaderc's preprocessor, less the directives that it would stop at.

use std::{
    cell::RefCell,
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use foldhash::HashMap;

use super::{Define, Language, Request, items, syntax::pieces};
use crate::{
    gpu::compiler::{self, Compiler},
    io::{files, limits},
};

const ENTRY: &str = "--codec";

/// What was met on the way.
#[derive(Default)]
pub struct Met {
    pub files: Vec<PathBuf>,
    /// Each with the place that names it. It is taken to be empty.
    pub missing_includes: Vec<String>,
    /// glslang has no variadic macros.
    pub variadic_macros: BTreeSet<String>,
    tested_macros: BTreeSet<String>,
    defined_macros: BTreeSet<String>,
}

impl Met {
    /// The macros that choose code here, and that a missing include may have defined.
    pub fn unknown_macros(&self) -> impl Iterator<Item = &String> {
        let unknown = self.tested_macros.difference(&self.defined_macros);
        unknown.filter(|name| !self.missing_includes.is_empty() && !is_predefined(name))
    }
}

impl From<Language> for compiler::Language {
    fn from(language: Language) -> Self {
        if language == Language::Hlsl { Self::HLSL } else { Self::GLSL }
    }
}

pub fn run(request: &Request, language: Language, met: &RefCell<Met>) -> Result<String> {
    // By the names in `#line` marks.
    let (named, roots) =
        (RefCell::new(HashMap::<_, PathBuf>::default()), in_order(&request.paths)?);
    let mut compiler = Compiler::new(language.into())?;
    for define @ Define(name, value) in &request.defines {
        met.borrow_mut().defined_macros.insert(define.name().into());
        compiler.define(&alias(name), value);
        // Unity's `real` comes with `real2` to `real4`.
        let vectors = (2..=4)
            .map(|size| (format!("{name}{size}"), format!("{value}{size}")))
            .filter(|_| ["float", "half", "min16float"].contains(&value.as_str()));
        vectors
            .filter(|(name, _)| request.defines.iter().all(|other| other.0 != *name))
            .for_each(|(name, value)| compiler.define(&name, &value));
    }
    compiler.include_with(|name, from| {
        let (met, includer) = (&mut *met.borrow_mut(), named.borrow().get(from).cloned());
        let found = match &includer {
            Some(includer) => find(name, includer, &request.includes),
            None => Some(roots[name.parse::<usize>()?].clone()),
        };
        let Some(path) = found else {
            let lines = includer.as_deref().map(text_of).transpose()?.unwrap_or_default();
            let line = lines.lines().position(|it| it.contains("include") && it.contains(name));
            met.missing_includes.push(format!("{from}:{}: '{name}'", line.unwrap_or(0) + 1));
            return Ok((ENTRY.into(), String::new()));
        };
        let text = text_of(&path)?;
        let is_known =
            met.files.iter().any(|known| same_file::is_same_file(known, &path).unwrap_or(false));
        met.files.extend((!is_known).then(|| path.clone()));
        let is_once = roots
            .iter()
            .any(|root| same_file::is_same_file(root, &path).unwrap_or(false))
            && roots.len() > 1
            || text.lines().any(|line| directive(line) == Some("pragma") && line.contains("once"));
        let shown = path.to_string_lossy().replace('\\', "/").replace(['"', '\n', '\r'], "_");
        named.borrow_mut().insert(shown.clone(), path);
        Ok((
            shown,
            if is_known && is_once { String::new() } else { tidied(&text, &request.defines, met) },
        ))
    });
    let version = if language == Language::Glsl { "#version 450\n" } else { "" };
    let includes = (0..roots.len()).map(|index| format!("#include \"{index}\"\n"));
    compiler.preprocess(ENTRY, &[version.into()].into_iter().chain(includes).collect::<String>())
}

/// A file comes after those that define what it calls.
fn in_order(paths: &[PathBuf]) -> Result<Vec<&PathBuf>> {
    let texts: Vec<_> =
        paths.iter().map(|it| Ok(items::without_comments(&text_of(it)?))).collect::<Result<_>>()?;
    let (mut left, mut ordered) = (Vec::from_iter(0..paths.len()), Vec::new());
    while !left.is_empty() {
        let is_ready = |&own: &usize| {
            left.iter().all(|&other| other == own || !items::calls_into(&texts[own], &texts[other]))
        };
        ordered.push(&paths[left.remove(left.iter().position(is_ready).unwrap_or(0))]);
    }
    Ok(ordered)
}

/// Every line keeps its number.
fn tidied(text: &str, defines: &[Define], met: &mut Met) -> String {
    let is_given = |name: &str| defines.iter().any(|it| it.name() == name);
    let (mut result, mut is_left_out) = (String::new(), false);
    for line in text.lines() {
        let code = items::without_comments(line);
        let words =
            Vec::from_iter(items::tokens(code.trim_start().trim_start_matches('#')).skip(1));
        is_left_out |= match (directive(&code), &words[..]) {
            (Some("define" | "undef"), [name, ..]) if is_given(name) => true,
            (Some("define"), [name, rest @ ..]) => {
                met.defined_macros.insert(name.to_string());
                let is_variadic = rest.first() == Some(&"(")
                    && code.split(')').next().is_some_and(|it| it.contains("..."));
                met.variadic_macros.extend(is_variadic.then(|| name.to_string()));
                is_variadic
            }
            (Some(word), _) if word.starts_with("if") || word.starts_with("elif") => {
                let names = words.iter().filter(|it| items::is_name(it) && **it != "defined");
                met.tested_macros.extend(names.map(|it| it.to_string()));
                false
            }
            (Some("version" | "extension" | "pragma"), _) => true,
            // Godot's `#[vertex]` and `#VERSION_DEFINES` are for its own tools.
            (Some(word), _) => word.starts_with(|first: char| first == '[' || first.is_uppercase()),
            (None, _) => false,
        };
        if !is_left_out {
            for piece in pieces(line) {
                result += &if is_given(piece) { alias(piece) } else { piece.into() };
            }
        }
        result.push('\n');
        is_left_out &= line.ends_with('\\');
    }
    result
}

fn is_predefined(name: &str) -> bool {
    ["VULKAN", "GL_", "__"].iter().any(|start| name.starts_with(start))
}

/// glslang lets nobody define its own macros, so one that the user gives goes by another name.
fn alias(name: &str) -> String {
    if is_predefined(name) { format!("octalab_{}", name.replace("__", "_0")) } else { name.into() }
}

fn directive(line: &str) -> Option<&str> {
    line.trim_start().strip_prefix('#')?.split_whitespace().next()
}

pub fn text_of(path: &Path) -> Result<String> {
    let bytes = files::read(path, limits::CODEC_BYTES)?;
    let text: String =
        files::numbered_lines(&files::text(&bytes)).flat_map(|(_, line)| [line, "\n"]).collect();
    ensure!(!text.contains('\0'), "{} holds a zero byte, so it is not text", path.display());
    // three.js keeps each chunk in a template string.
    let is_script = files::extension(path) == "js";
    Ok(text
        .split('`')
        .enumerate()
        .map(|(index, part)| {
            if is_script && index % 2 == 0 {
                "\n".repeat(part.matches('\n').count())
            } else {
                part.into()
            }
        })
        .collect())
}

/// Beside the file that names it, or under `--include`. An engine's virtual path, such as
/// `/Engine/Private/Common.ush`, is tried with ever fewer of its leading folders.
fn find(name: &str, includer: &Path, includes: &[PathBuf]) -> Option<PathBuf> {
    let name = name.replace('\\', "/");
    let folders = || {
        [includer.parent().unwrap_or(Path::new(""))]
            .into_iter()
            .chain(includes.iter().map(PathBuf::as_path))
    };
    let tails =
        [name.as_str()].into_iter().chain(name.match_indices('/').map(|(at, _)| &name[at + 1..]));
    let mut paths = tails.flat_map(|tail| {
        folders().flat_map(move |folder| {
            ["", ".glsl", ".glsl.js"].map(|suffix| folder.join(format!("{tail}{suffix}")))
        })
    });
    paths.find(|path| path.is_file())
}
