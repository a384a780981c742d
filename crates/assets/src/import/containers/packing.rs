//! Uncompressed texels, under a format's name as Direct3D and RenderDoc spell it. The name spells the bits.

use anyhow::{Context, Result, ensure};

use crate::catalogue::{Format, Kind};

/// A channel's letter, its lowest bit and its width.
pub type Field = (char, u32, u32);

/// Where a pixel's channels lie. Of a depth target, only the depth is kept.
#[derive(Clone)]
pub struct Packing {
    fields: Vec<Field>,
    pub kind: Kind,
    pub pixel_bytes: usize,
    pub is_srgb: bool,
}

impl Packing {
    /// `R10G10B10A2_UNORM` lists its channels from the lowest bit up.
    pub fn named(name: &str) -> Result<Self> {
        let upper = name.to_uppercase();
        let (mut fields, mut low) = (Vec::new(), 0);
        for (at, letter) in upper.match_indices(['R', 'G', 'B', 'A', 'D', 'S', 'X']) {
            let digits = upper[at + 1..].split(|next: char| !next.is_ascii_digit()).next();
            if let Some(bits) = digits.and_then(|it| it.parse::<u8>().ok()).map(u32::from) {
                fields.extend(letter.chars().map(|letter| (letter, low, bits)));
                low += bits;
            }
        }
        let starts_with = |starts: &[&str]| starts.iter().any(|it| upper.starts_with(it));
        let is_depth = starts_with(&["D", "R24G8", "R32G8X24"]) || upper.ends_with("DEPTH");
        if is_depth {
            fields = Vec::from_iter(fields.first().map(|&(_, low, bits)| ('R', low, bits)));
        }
        if starts_with(&[
            "BC", "R8G8_B8", "G8R8_G8", "R9", "ETC", "EAC", "ASTC", "G8B8", "B8G8R8G8",
        ]) {
            fields.clear();
        }
        let kind = match fields.first() {
            _ if upper.contains("FLOAT") => Kind::Float,
            Some((.., 32)) if is_depth => Kind::Float,
            Some((.., ..32)) if upper.contains("SNORM") || upper.ends_with("SINT") => Kind::Snorm,
            _ => Kind::Unorm,
        };
        let packing =
            Self::new(fields, kind, low).with_context(|| format!("its format is {name}"))?;
        Ok(Self { is_srgb: upper.ends_with("SRGB"), ..packing })
    }

    pub fn new(mut fields: Vec<Field>, kind: Kind, pixel_bits: u32) -> Result<Self> {
        fields.retain(|(letter, ..)| "RGBA".contains(*letter));
        fields.sort_by_key(|(letter, ..)| "RGBA".find(*letter));
        let fits = |&(_, low, bits): &Field| {
            let is_usual = kind != Kind::Float || [10, 11, 16, 32].contains(&bits);
            is_usual && (1..=32).contains(&bits) && low + bits <= pixel_bits
        };
        ensure!(
            (1..=4).contains(&fields.len())
                && fields.iter().all(fits)
                && pixel_bits <= 128
                && pixel_bits.is_multiple_of(8),
            "only plain, uncompressed channels can be read"
        );
        Ok(Self { fields, kind, pixel_bytes: pixel_bits as usize / 8, is_srgb: false })
    }

    pub fn bits(&self) -> Vec<u32> {
        self.fields.iter().map(|(.., bits)| *bits).collect()
    }

    pub fn format(&self) -> &'static Format {
        Format::with_exact_bits(self.kind, &self.bits())
    }

    /// Gives `take` a word for each channel, whose lowest bits are the channel's. `pitch` is the
    /// bytes from one row to the next.
    pub fn for_each_pixel(
        &self,
        [width, height]: [usize; 2],
        pitch: usize,
        bytes: &[u8],
        mut take: impl FnMut(&[u64]),
    ) -> Result<()> {
        let mut words = vec![0; self.fields.len()];
        for row in 0..height {
            let row =
                bytes.get(row * pitch..).and_then(|rest| rest.get(..width * self.pixel_bytes));
            for pixel in row.context("it is cut short")?.chunks(self.pixel_bytes) {
                let all = pixel.iter().rfold(0, |all, &byte| all << 8 | u128::from(byte));
                for (word, (_, low, _)) in words.iter_mut().zip(&self.fields) {
                    *word = (all >> low) as u64;
                }
                take(&words);
            }
        }
        Ok(())
    }
}
