//! Makes the preprocessor's output fit to read, for captures and exports.
//!
//! That output has only the branches that run, but no comments, and every function of every
//! include. This puts the comments back, and leaves out what nothing calls.

use foldhash::HashSet;

use crate::user_codec::syntax::{pieces, reachable};

/// A function, a constant, a declaration or a file's heading, with its comments.
#[derive(Default)]
pub struct Item {
    /// Of a function or a constant. The others are always kept.
    pub name: Option<String>,
    pub text: String,
}

/// `preprocessed` began as the file `entry`, and `text_of` gives the text of each file that it names.
pub fn items<'a>(
    preprocessed: &'a str,
    entry: &'a str,
    text_of: impl Fn(&str) -> &'a str,
) -> Vec<Item> {
    let (mut items, mut open, mut headed) = (Vec::new(), Item::default(), HashSet::default());
    let (mut file, mut original, mut number) = (entry, Vec::from_iter(text_of(entry).lines()), 0);
    let mut depth = 0;
    for line in preprocessed.lines().map(str::trim) {
        number += 1;
        let is_headed = file == entry && !entry.ends_with(".glsl") || file.contains('/');
        if is_headed && headed.insert(file) {
            let heading = original
                .iter()
                .skip_while(|line| !is_comment(line))
                .take_while(|line| is_comment(line));
            items.push(Item { name: None, text: heading.flat_map(|line| [line, "\n"]).collect() });
        }
        if let Some((next, name)) =
            line.strip_prefix("#line ").and_then(|mark| mark.split_once(' '))
        {
            (file, number) = (
                name.trim_matches('"'),
                next.parse().map_or(0, |next: usize| next.saturating_sub(1)),
            );
            original = text_of(file).lines().collect();
        } else if !line.is_empty() && !line.starts_with('#') {
            let (above, own) = (&original[..number - 1], original[number - 1]);
            let comments =
                above.len() - above.iter().rev().take_while(|line| is_comment(line)).count();
            if depth > 0 && above[..comments].last() == Some(&"") {
                open.text.push('\n');
            }
            open.text.extend(above[comments..].iter().flat_map(|line| [line, "\n"]));
            let own = &as_written(line, own);
            open.text.extend([own, "\n"]);
            if depth == 0 && (own.starts_with("const ") || own.replace(' ', "").ends_with("){")) {
                open.name = declared_name(own).map(String::from);
            }
            depth = depth + line.matches('{').count() - line.matches('}').count();
            items.extend(
                (depth == 0 && line.ends_with([';', '}'])).then(|| std::mem::take(&mut open)),
            );
        }
    }
    items
}

/// The `roots` and all that they need, in the order given.
pub fn needed(items: Vec<Item>, roots: &[&str]) -> Vec<Item> {
    let uses = |index: usize| code_lines(&items[index].text).flat_map(pieces);
    let definitions = (0..items.len()).filter_map(|at| Some((items[at].name.as_deref()?, at)));
    let unnamed = (0..items.len()).filter(|&at| items[at].name.is_none());
    let kept = reachable(definitions, unnamed.flat_map(uses).chain(roots.to_vec()).collect(), uses);
    let is_kept = |(index, item): &(usize, Item)| item.name.is_none() || kept.contains(index);
    items.into_iter().enumerate().filter(is_kept).map(|(_, item)| item).collect()
}

/// With a blank line between items, unless both are a single line.
pub fn joined(items: &[Item]) -> String {
    let mut text = String::new();
    for (index, item) in items.iter().enumerate() {
        let is_short = |item: &Item| item.text.lines().count() == 1 && !is_comment(&item.text);
        text.extend([
            if index == 0 || is_short(item) && is_short(&items[index - 1]) { "" } else { "\n" },
            &item.text,
        ]);
    }
    text
}

/// The preprocessor changes the spacing, so the file's own line is taken unless a macro has changed it.
fn as_written(preprocessed: &str, own: &str) -> String {
    if preprocessed.replace(' ', "") == own.replace(' ', "") {
        return own.into();
    }
    let indent = &own[..own.len() - own.trim_start().len()];
    format!("{indent}{}", preprocessed.replace(" . ", ".").replace("). ", ")."))
}

pub fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with("//")
}

pub fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !is_comment(line))
}

/// The name that a top-level line declares.
pub fn declared_name(line: &str) -> Option<&str> {
    line.split(['(', '=', ';', '{', '[', '<']).next()?.split_whitespace().next_back()
}
