//! Which modes exist, and how they are named.

use proptest::prelude::*;

use super::*;
use crate::{catalogue::Preset, fixtures::seeded};

#[test]
fn impossible_modes_are_refused_with_the_possible_ones() {
    for (spec, word) in [
        ("xyz:rg8", "rgb10a2"),
        ("oct:rg8-snorm:missing-remap", "UNORM"),
        ("xyz:rgba8:no-unfold", "no fold"),
        ("oct:rg9", "rg16"),
        ("oct", "unity"),
    ] {
        assert!(Mode::from_names(spec).unwrap_err().to_string().contains(word), "{spec}");
    }
    for preset in <&Preset>::all() {
        assert_eq!(Mode::of_preset(preset).unwrap().preset(), Some(preset));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_spec_is_read_as_written_or_refused(spec in "(oct|xyz|xy|é|)(:(rg8|rgba8|none|no-unfold|\\PC{0,3})){0,3}") {
        if let Ok(mode) = Mode::from_names(&spec) {
            prop_assert_eq!(mode.to_string().replace(' ', ":"), spec.trim_end_matches(":none"));
        }
    }
}
