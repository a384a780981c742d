//! The little that is known here of a shader's text: its words, and which items a function needs.

use foldhash::{HashMap, HashSet};

pub fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Words, and every other character by itself. Joined again, they give the text.
pub fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let word = text.find(|next| !is_word(next)).unwrap_or(text.len());
        let piece;
        (piece, text) = text.split_at(word.max(first.len_utf8()));
        Some(piece)
    })
}

/// The indices of the items that define a name in `wanted`, and of all that those use in turn.
/// `definitions` has each name with the index of an item that defines it.
pub fn reachable<'a, Uses: IntoIterator<Item = &'a str>>(
    definitions: impl Iterator<Item = (&'a str, usize)>,
    mut wanted: Vec<&'a str>,
    uses: impl Fn(usize) -> Uses,
) -> HashSet<usize> {
    let mut definers: HashMap<_, Vec<_>> = HashMap::default();
    definitions.for_each(|(name, index)| definers.entry(name).or_default().push(index));
    let mut reached = HashSet::default();
    while let Some(name) = wanted.pop() {
        for index in definers.remove(name).unwrap_or_default() {
            reached.insert(index);
            wanted.extend(uses(index));
        }
    }
    reached
}
