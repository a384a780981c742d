//! Where in a pixel the normal lies: in some channels, or in bit fields of one.

use std::{fmt, str::FromStr};

use anyhow::{Context, Result, ensure};

use super::Texture;
use crate::io::npy::Element;

/// The widths that a stored value may have.
pub const WIDTHS: std::ops::RangeInclusive<u32> = 4..=16;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Component {
    pub channel: usize,
    /// Its lowest bit and its width. `None` is the whole channel.
    pub field: Option<(u8, u8)>,
}

/// Two or three components.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Channels {
    parts: [Component; 3],
    count: usize,
}

impl Channels {
    fn new(given: impl IntoIterator<Item = Component>) -> Self {
        let (mut parts, mut count) = ([Component::default(); 3], 0);
        for part in given.into_iter().take(3) {
            (parts[count], count) = (part, count + 1);
        }
        Self { parts, count }
    }

    pub fn leading(count: usize) -> Self {
        Self::new((0..count).map(|channel| Component { channel, field: None }))
    }

    /// The usual ones first. Another order only mirrors the normals, which a fit finds.
    pub fn all(texture: &Texture) -> Vec<Self> {
        let whole = ["rgb", "rg", "ba", "gb", "gba", "rb", "ra", "ga", "rga", "rba"];
        let mut all: Vec<Self> = whole.into_iter().flat_map(str::parse).collect();
        let pairs = [12, 16, 8, 10, 11, 15, 14, 13, 9].map(|width| vec![width; 2]);
        let triples = [[10; 3], [11, 11, 10], [10, 11, 11], [8; 3]].map(Vec::from);
        for widths in pairs.into_iter().chain(triples) {
            for lowest in 0..=32 - widths.iter().sum::<u8>() {
                let field = |at: usize| (lowest + widths[..at].iter().sum::<u8>(), widths[at]);
                all.extend((0..4).map(|channel| {
                    Self::new(
                        (0..widths.len()).map(|at| Component { channel, field: Some(field(at)) }),
                    )
                }));
            }
        }
        all.retain(|it| it.rejection_reason(texture).is_none());
        all
    }

    pub fn parts(&self) -> &[Component] {
        &self.parts[..self.count]
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn are_fields(&self) -> bool {
        self.parts[0].field.is_some()
    }

    /// Whether this is `other` and one part more.
    pub fn extend(&self, other: &Self) -> bool {
        self.count > other.count && other.parts().iter().all(|part| self.parts().contains(part))
    }

    pub fn check(&self, texture: &Texture) -> Result<()> {
        let reason = self.rejection_reason(texture);
        ensure!(reason.is_none(), "'{self}' cannot be read: {}", reason.unwrap_or_default());
        Ok(())
    }

    fn rejection_reason(&self, texture: &Texture) -> Option<&'static str> {
        self.parts().iter().find_map(|part| match (part.field, texture.element) {
            _ if part.channel >= texture.channels => Some("it has fewer channels with data"),
            (None, Element::Unsigned(32)) => {
                Some("its channels are 32-bit integers: name bit fields, as in a:0-11,12-23")
            }
            (Some(_), Element::Float(_)) => Some("only integers have bit fields"),
            (Some((low, width)), _) if u32::from(low + width) > texture.bits(part.channel) => {
                Some("that channel has fewer bits")
            }
            _ => None,
        })
    }
}

impl FromStr for Channels {
    type Err = anyhow::Error;

    fn from_str(spec: &str) -> Result<Self> {
        let field = |text: &str| {
            let (low, high) = text.split_once('-')?;
            let [low, high] =
                [low, high].map(|bit| bit.trim().parse().ok().filter(|bit| *bit < 64));
            let width = u8::checked_sub(high?, low?)? + 1;
            WIDTHS.contains(&width.into()).then_some((low?, width))
        };
        let parse = || {
            let (letters, fields) = spec.split_once(':').unzip();
            let letters = letters.unwrap_or(spec).trim().to_lowercase();
            let channel = |letter| "rgba".find(letter).or("xyzw".find(letter));
            let channels: Vec<_> = letters.chars().map(channel).collect::<Option<_>>()?;
            let parts: Vec<_> = match (fields, &channels[..]) {
                (None, _) => {
                    channels.iter().map(|&channel| Component { channel, field: None }).collect()
                }
                (Some(fields), &[channel]) => {
                    let part = |text| Some(Component { channel, field: Some(field(text)?) });
                    fields.split(',').map(part).collect::<Option<_>>()?
                }
                _ => return None,
            };
            let are_distinct = (1..parts.len()).all(|at| !parts[..at].contains(&parts[at]));
            // An alpha channel that is named with the rest holds nothing of the normal.
            let most = if fields.is_some() { 3 } else { 4 };
            (are_distinct && (2..=most).contains(&parts.len())).then(|| Self::new(parts))
        };
        parse().context("it must be two or three channels, as in ba, or one with bit fields of 4 to 16 bits, as in a:0-11,12-23")
    }
}

impl fmt::Display for Channels {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.parts().iter().enumerate().try_for_each(|(at, part)| {
            let letter = &"rgba"[part.channel..=part.channel];
            match part.field {
                None => f.write_str(letter),
                Some((low, width)) if at == 0 => write!(f, "{letter}:{low}-{}", low + width - 1),
                Some((low, width)) => write!(f, ",{low}-{}", low + width - 1),
            }
        })
    }
}
