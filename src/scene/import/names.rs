//! Matching a name to the one that was meant.

use unicode_normalization::UnicodeNormalization;

/// Which of `known` is `wanted`: exactly, or else the only one that fits a looser reading.
pub fn find(wanted: &str, known: &[impl AsRef<str>]) -> Option<usize> {
    let known = || known.iter().map(AsRef::as_ref).enumerate();
    let only = |fits: &dyn Fn(&str) -> bool| {
        let mut fitting = known().filter(|(_, name)| fits(name));
        fitting.next().filter(|_| fitting.next().is_none()).map(|(index, _)| index)
    };
    let exact = known().find(|(_, name)| *name == wanted).map(|(index, _)| index);
    let lost_letters = |name: &str| name.contains(char::REPLACEMENT_CHARACTER);
    exact
        .or_else(|| only(&|name| folded(name) == folded(wanted)))
        .or_else(|| {
            only(&|name| {
                folded(uncommented(name)) == folded(wanted)
                    || folded(name) == folded(uncommented(wanted))
            })
        })
        .or_else(|| {
            only(&|name| {
                (lost_letters(name) || lost_letters(wanted))
                    && ascii_parts(name) == ascii_parts(wanted)
            })
        })
}

/// Without differences of case, spacing, quotes, or how accents are composed.
fn folded(name: &str) -> String {
    let words: Vec<_> = name.trim_matches('"').split_whitespace().collect();
    words.join(" ").nfc().flat_map(char::to_lowercase).collect()
}

/// `Material #25` is a name as 3ds Max writes them, so a comment is only the second guess.
fn uncommented(name: &str) -> &str {
    name.split('#').next().unwrap_or(name)
}

/// What is left to compare once a name in a legacy code page has lost its accented letters.
fn ascii_parts(name: &str) -> Vec<char> {
    let mut letters: Vec<_> =
        folded(name).chars().map(|c| if c.is_ascii() { c } else { '\0' }).collect();
    letters.dedup_by(|a, b| *a == '\0' && *b == '\0');
    letters
}
