//! Matching a name to the one that was meant.

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

/// Ways to spell a name, from the strictest to the loosest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Spelling {
    Exact,
    Folded,
    Uncommented,
    Ascii,
    /// The same, of a name that has lost letters.
    Damaged,
}

/// Under each spelling, the places of the first two names that have it.
pub struct Names(HashMap<(Spelling, String), Vec<usize>>);

impl Names {
    pub fn of(known: impl Iterator<Item = impl AsRef<str>>) -> Self {
        let mut places: HashMap<_, Vec<_>> = HashMap::default();
        for (place, name) in known.enumerate() {
            let name = name.as_ref();
            let spellings = [
                (Spelling::Exact, name.into()),
                (Spelling::Folded, folded(name)),
                (Spelling::Uncommented, folded(uncommented(name))),
                (Spelling::Ascii, ascii_parts(name)),
            ];
            let damaged = has_lost_letters(name).then(|| (Spelling::Damaged, ascii_parts(name)));
            for spelling in spellings.into_iter().chain(damaged) {
                let alike = places.entry(spelling).or_default();
                alike.extend((alike.len() < 2).then_some(place));
            }
        }
        Self(places)
    }

    /// Which is `wanted`: exactly, or else the only one that fits a looser reading.
    pub fn find(&self, wanted: &str) -> Option<usize> {
        let places = |spelling| self.0.get(&spelling).into_iter().flatten().copied();
        let only = |spellings: Vec<_>| {
            let mut fitting = spellings.into_iter().flat_map(places);
            fitting.next().filter(|first| fitting.all(|other| other == *first))
        };
        let legacy = if has_lost_letters(wanted) { Spelling::Ascii } else { Spelling::Damaged };
        places((Spelling::Exact, wanted.into()))
            .next()
            .or_else(|| only(vec![(Spelling::Folded, folded(wanted))]))
            .or_else(|| {
                only(vec![
                    (Spelling::Uncommented, folded(wanted)),
                    (Spelling::Folded, folded(uncommented(wanted))),
                ])
            })
            .or_else(|| only(vec![(legacy, ascii_parts(wanted))]))
    }
}

fn has_lost_letters(name: &str) -> bool {
    name.contains(char::REPLACEMENT_CHARACTER)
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
fn ascii_parts(name: &str) -> String {
    let mut letters: Vec<_> =
        folded(name).chars().map(|c| if c.is_ascii() { c } else { '\0' }).collect();
    letters.dedup_by(|a, b| *a == '\0' && *b == '\0');
    letters.into_iter().collect()
}
