//! Cuts a preprocessed shader down to what a codec needs.
//!
//! An engine's file is full of code that compiles only within that engine, and none of that is in the way then.

use std::ops::Range;

use foldhash::HashSet;

use super::syntax::{is_word, pieces, reachable};

/// A top-level function or declaration.
pub struct Item<'a> {
    pub span: Range<usize>,
    pub tokens: Vec<&'a str>,
    /// The namespaces around it, each followed by `::`.
    pub scope: String,
    /// Whether it is the start or the end of a namespace, which stays round whatever is kept.
    is_bracket: bool,
}

/// Every line keeps its number.
pub fn without_comments(mut text: &str) -> String {
    let mut code = String::new();
    while let Some(start) =
        text.match_indices('/').map(|(at, _)| at).find(|&at| text[at + 1..].starts_with(['/', '*']))
    {
        let (before, comment) = text.split_at(start);
        let end = if comment.starts_with("//") {
            comment.find('\n')
        } else {
            comment[2..].find("*/").map(|at| at + 4)
        }
        .unwrap_or(comment.len());
        code.extend([before, " "].into_iter().chain(comment[..end].matches('\n')));
        text = &comment[end..];
    }
    code + text
}

/// Words and single marks, without the lines that are directives.
pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let code = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    code.flat_map(pieces).filter(|piece| !piece.trim().is_empty())
}

pub fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && token.chars().all(is_word)
}

pub fn split(text: &str) -> Vec<Item<'_>> {
    let offset = |token: &str| token.as_ptr().addr() - text.as_ptr().addr();
    let (mut items, mut open, mut depth) = (Vec::new(), Vec::new(), 0_usize);
    let (mut all, mut scopes) = (tokens(text).peekable(), Vec::<Option<&str>>::new());
    while let Some(token) = all.next() {
        open.push(token);
        let scope = || scopes.iter().flatten().map(|name| format!("{name}::")).collect();
        let span = offset(open[0])..offset(token) + token.len();
        // glslang knows a plain namespace. Stride's dotted ones and its `shader` blocks are left out.
        let (opens, closes) =
            (token == "{" && ["namespace", "shader"].contains(&open[0]), open == ["}"]);
        if opens || closes {
            let name = if let ["namespace", name, "{"] = open[..] { Some(name) } else { None };
            let (scope, is_bracket) =
                (scope(), if opens { name.is_some() } else { scopes.pop().flatten().is_some() });
            scopes.extend(opens.then_some(name));
            items.push(Item { span, tokens: vec![token], scope, is_bracket });
            open.clear();
            continue;
        }
        depth = match token {
            "{" => depth + 1,
            "}" => depth.saturating_sub(1),
            _ => depth,
        };
        // A block's or a struct's instance may follow its brace, but nothing follows a function's.
        let may_go_on = || {
            open.contains(&"uniform") && !is_function(&open)
                || open[0] == "struct" && all.peek() == Some(&";")
                || !is_function(&open)
                    && open.iter().take_while(|it| **it != "{").any(|it| *it == "=")
        };
        let is_whole =
            token == ";" || token == "}" && !{ may_go_on }() || is_macro_call(&open, all.peek());
        if depth == 0 && is_whole || all.peek().is_none() {
            items.push(Item {
                span,
                tokens: std::mem::take(&mut open),
                scope: scope(),
                is_bracket: false,
            });
        }
    }
    items
}

/// `CBUFFER_START(Name)`, where that macro is not known, stands alone without a semicolon.
fn is_macro_call(tokens: &[&str], next: Option<&&str>) -> bool {
    let count = |mark| tokens.iter().filter(|it| **it == mark).count();
    matches!(tokens, [name, "(", .., ")"] if !name.contains(char::is_lowercase))
        && count("(") == count(")")
        && next.is_some_and(|it| is_name(it) || *it == "}")
}

/// Whether `text` names a function that only `other` defines.
pub fn calls_into(text: &str, other: &str) -> bool {
    let functions = |text| {
        HashSet::from_iter(
            split(text).into_iter().filter_map(|it| Some(it.tokens[function_name(&it.tokens)?])),
        )
    };
    let (own, theirs) = (functions(text), functions(other));
    tokens(text).any(|it| theirs.contains(it) && !own.contains(it))
}

fn is_function(tokens: &[&str]) -> bool {
    function_name(tokens).is_some()
}

/// Where a function's name stands. Attributes, `layout` and `register` have brackets too.
pub fn function_name(tokens: &[&str]) -> Option<usize> {
    let head = tokens.iter().position(|token| ["{", "=", ";", ":"].contains(token))?;
    let is_call = |&at: &usize| {
        tokens[at + 1] == "("
            && is_name(tokens[at])
            && tokens[at] != "layout"
            && at > 0
            && !["@", "["].contains(&tokens[at - 1])
    };
    (0..head).find(is_call)
}

impl<'a> Item<'a> {
    /// What it defines. A few too many do no harm.
    fn names(&self) -> Vec<&'a str> {
        let tokens = &self.tokens;
        if let Some(at) = function_name(tokens) {
            return vec![tokens[at]];
        }
        if tokens[0] == "struct" {
            return tokens.iter().copied().skip(1).take(1).collect();
        }
        let is_declared =
            |pair: &&[&str]| is_name(pair[0]) && [";", ",", "=", "[", ":"].contains(&pair[1]);
        let mut depth = 0;
        let mut is_value = false;
        let outside_values = |pair: &&[&str]| {
            match pair[0] {
                // A block's `: register(b0)` ends at its brace.
                "{" if tokens[0] == "cbuffer" => is_value = false,
                "(" | "[" | "{" if is_value => depth += 1,
                ")" | "]" | "}" if is_value && depth > 0 => depth -= 1,
                "=" | ":" => is_value = true,
                "," | ";" | ")" if depth == 0 => is_value = false,
                _ => {}
            }
            !is_value
        };
        tokens.windows(2).filter(outside_values).filter(is_declared).map(|pair| pair[0]).collect()
    }
}

/// `text` with each item as `keep` rewrites it, if `code` needs it. Every line keeps its number.
pub fn needed_by(text: &str, code: &str, keep: impl Fn(&Item, &str) -> String) -> String {
    let items = split(text);
    let definitions = items.iter().enumerate().flat_map(|(index, item)| {
        item.names().into_iter().filter(|name| *name != "main").map(move |name| (name, index))
    });
    let kept = reachable(definitions, tokens(code).collect(), |index| items[index].tokens.clone());
    let (mut result, mut end) = (String::new(), 0);
    for (index, item) in items.iter().enumerate() {
        let own = &text[item.span.clone()];
        result += &text[std::mem::replace(&mut end, item.span.end)..item.span.start];
        if item.is_bracket {
            result += own
        } else if kept.contains(&index) {
            result += &keep(item, own)
        } else {
            result.extend(own.split_inclusive('\n').map(|line| {
                if line.starts_with('#') {
                    line
                } else if line.ends_with('\n') {
                    "\n"
                } else {
                    ""
                }
            }));
        }
    }
    result + &text[end..]
}
