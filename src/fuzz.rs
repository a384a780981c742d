//! The engine's own parsers, for `scripts/fuzz.sh`. It exists only in builds for fuzzing.

use crate::{io::files, measure::direction_file, render::Mode};

/// Gives the bytes to the named parser, and panics if it breaks a promise.
pub fn parse(parser: &str, bytes: &[u8]) {
    match parser {
        "directions" => {
            let directions = direction_file::from_text(&files::text(bytes), "rows");
            assert!(directions.unwrap_or_default().iter().all(|n| n.is_normalized()));
        }
        // A path would have the fuzzer opening files of its own choice.
        _ if bytes.contains(&b'/') => {}
        _ => drop(Mode::default().beside(&files::text(bytes))),
    }
}
