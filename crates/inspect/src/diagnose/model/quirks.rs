//! The ways in which engines' and devices' codecs differ from ours that are no fault.

use crate::catalogue::{Encoding, Format, Kind, Steps};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Quirks {
    pub quantiser: Quantiser,
    /// A float target holds (e + 1) / 2, as a UNORM one must.
    pub remaps: bool,
    /// The unfold moves by saturate(-z), which differs from ours only outside the square.
    pub saturates: bool,
}

/// How a value becomes a code.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Quantiser {
    #[default]
    Nearest,
    /// The device cuts values short to a 16-bit float, as Direct3D does, and AMD before any narrow target.
    Half,
    /// A UNORM code is round((m + scale) e + m + centre), where m is half of the largest code.
    Grid {
        scale: f64,
        centre: f64,
        words: &'static str,
    },
    Dithered,
}

const GRIDS: [Quantiser; 4] = [
    Quantiser::Grid { scale: 0.5, centre: 0.0, words: "codes are floor(2^bits u)" },
    Quantiser::Grid { scale: -0.5, centre: -0.5, words: "zero is the code below the middle" },
    Quantiser::Grid { scale: -0.5, centre: 0.5, words: "zero is the code above the middle" },
    Quantiser::Grid { scale: 0.5, centre: 0.5, words: "codes are round(2^bits u)" },
];

impl Quirks {
    /// Those that change a correct codec, with none first. Only codes show where a grid lies.
    pub fn possible(
        encoding: &Encoding,
        format: &Format,
        sees_codes: bool,
        is_dithered: bool,
    ) -> Vec<Self> {
        let (is_float, is_rounded) = (format.kind == Kind::Float, encoding.is_rounded_by_target());
        let mut quantisers = vec![Quantiser::Nearest];
        if is_float && format.bits[0] < 32 || is_rounded && format.bits[0] <= 10 {
            quantisers.push(Quantiser::Half);
        }
        if sees_codes && is_rounded && !is_float {
            quantisers.extend(GRIDS.iter().filter(|_| format.kind == Kind::Unorm));
        }
        if (sees_codes || is_dithered) && is_rounded && !is_float {
            quantisers.push(Quantiser::Dithered);
        }
        let ways = [false, true].into_iter().take(1 + usize::from(is_float && is_rounded));
        let ways = ways.skip(format.is_unsigned_float().into());
        let with = |remaps| {
            quantisers.iter().map(move |&quantiser| Self { quantiser, remaps, saturates: false })
        };
        ways.flat_map(with).collect()
    }

    pub fn rounds_plainly(self) -> bool {
        matches!(self.quantiser, Quantiser::Nearest | Quantiser::Half)
    }

    pub fn steps(self, format: &'static Format) -> Steps {
        let mut steps = Steps::correct(format);
        match self.quantiser {
            Quantiser::Nearest | Quantiser::Dithered => {}
            Quantiser::Half if format.kind == Kind::Float => steps.round = f64::trunc,
            Quantiser::Half => steps = steps.through_half(),
            Quantiser::Grid { scale, centre, .. } => {
                let middle = format.codes_per_unit();
                steps.regrid = Some([1.0 + scale / middle, centre / middle]);
            }
        }
        if self.remaps {
            steps.remap = Kind::Unorm;
        }
        if self.saturates { steps.saturating() } else { steps }
    }

    pub fn describe(self) -> impl Iterator<Item = &'static str> {
        let of_quantiser = match self.quantiser {
            Quantiser::Nearest => None,
            Quantiser::Half => Some("the device truncates to 16-bit floats"),
            Quantiser::Grid { words, .. } => Some(words),
            Quantiser::Dithered => Some("dithered, or rounded twice"),
        };
        let remaps = self.remaps.then_some("stored from 0 to 1");
        [remaps, self.saturates.then_some("the unfold saturates"), of_quantiser]
            .into_iter()
            .flatten()
    }
}
