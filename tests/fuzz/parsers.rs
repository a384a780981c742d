//! One target for all the parsers, so that they share one build. `PARSER` chooses.

#![no_main]

use std::sync::LazyLock;

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("PARSER").unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| octalab::fuzz::parse(&PARSER, bytes));
