//! What OBJ and MTL have in common: a keyword and its arguments, as exporters really write them.

use std::borrow::Cow;

use crate::io::files;

pub struct Statement<'a> {
    /// Where it starts: its line, and its byte.
    pub line: u32,
    pub offset: usize,
    text: Cow<'a, str>,
}

/// The statements of a file, with continued lines joined, and no blank lines or comment lines.
pub fn statements(text: &str) -> impl Iterator<Item = Statement<'_>> {
    let mut lines =
        files::numbered_lines(text).map(|(number, line)| (number, trim(line))).peekable();
    std::iter::from_fn(move || {
        let (line, first) =
            lines.find(|(_, line)| line.bytes().next().is_some_and(|it| it != b'#'))?;
        let offset = first.as_ptr().addr() - text.as_ptr().addr();
        let mut text = Cow::Borrowed(first);
        let mut last = first;
        // A backslash that ends a comment is part of a Windows path.
        while last.as_bytes().last() == Some(&b'\\') && !last.contains('#') {
            last =
                lines.next_if(|(_, next)| !starts_a_statement(next)).map_or("", |(_, next)| next);
            let joined = text.to_mut();
            joined.pop();
            joined.extend([" ", last]);
        }
        Some(Statement { line, offset, text })
    })
}

fn trim(line: &str) -> &str {
    match line.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => line,
        // Files that were joined together have byte order marks inside, and DOS ends them with Ctrl-Z.
        _ => line.trim_matches(|c: char| c.is_whitespace() || c.is_control() || c == '\u{feff}'),
    }
}

/// After a name that ends in a backslash, as `g parts\` does, the next line stands on its own.
fn starts_a_statement(line: &str) -> bool {
    const KEYWORDS: [&str; 20] = [
        "v", "vt", "vn", "f", "g", "o", "s", "l", "usemtl", "mtllib", "newmtl", "ka", "kd", "ks",
        "ns", "pr", "pm", "bump", "norm", "illum",
    ];
    let word = first_word(line).0.to_ascii_lowercase();
    KEYWORDS.contains(&word.as_str())
        || word.starts_with("map_") && word != line.to_ascii_lowercase()
}

impl Statement<'_> {
    /// The keyword in lower case, and all that follows it.
    #[inline]
    pub fn split(&self) -> (Cow<'_, str>, &str) {
        let (keyword, rest) = first_word(&self.text);
        let upper = keyword.bytes().any(|letter| letter.is_ascii_uppercase());
        (if upper { keyword.to_ascii_lowercase().into() } else { keyword.into() }, rest)
    }
}

#[inline]
pub fn first_word(text: &str) -> (&str, &str) {
    // Nearly all of a large file is plain words, and bytes are far quicker to scan than letters.
    let plain = text.bytes().position(|byte| !byte.is_ascii_graphic()).unwrap_or(text.len());
    match text.as_bytes()[plain..] {
        [] => (text, ""),
        [b' ', b'!'..=b'~', ..] => (&text[..plain], &text[plain + 1..]),
        _ => split_at_whitespace(text),
    }
}

fn split_at_whitespace(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}

/// Arguments that are numbers or indices, up to any comment.
pub fn values(arguments: &str) -> impl Iterator<Item = &str> {
    // MSVC prints non-finite numbers as 1.#INF, 1.#QNAN and the like.
    let is_comment = |&at: &usize| {
        !(arguments[..at].ends_with("1.") && arguments[at + 1..].starts_with(['I', 'Q', 'S']))
    };
    let end = memchr::memchr_iter(b'#', arguments.as_bytes()).find(is_comment);
    let mut rest = arguments[..end.unwrap_or(arguments.len())].trim_start();
    std::iter::from_fn(move || {
        let word;
        (word, rest) = first_word(rest);
        (!word.is_empty()).then(|| word.trim_end_matches([',']))
    })
}

/// An argument that is a name, up to a `#` that stands alone. Any other `#` may be part of it.
pub fn name(arguments: &str) -> &str {
    let is_edge = |next: Option<char>| next.is_none_or(char::is_whitespace);
    let stands_alone = |&at: &usize| {
        is_edge(arguments[..at].chars().next_back()) && is_edge(arguments[at + 1..].chars().next())
    };
    let end = arguments.match_indices('#').map(|(at, _)| at).find(stands_alone);
    arguments[..end.unwrap_or(arguments.len())].trim()
}

/// A number as Rust reads it: with a decimal point for a comma.
pub fn with_point(word: &str) -> Cow<'_, str> {
    if word.bytes().any(|byte| byte == b',') { word.replace(',', ".").into() } else { word.into() }
}

pub fn number(word: &str) -> Option<f64> {
    with_point(word).parse().ok().filter(|value: &f64| value.is_finite())
}
