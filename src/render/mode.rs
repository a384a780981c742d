//! A mode: how normals are encoded, where they are stored, and what is broken on the way.

use std::{fmt, path::Path};

use anyhow::{Result, bail, ensure};
use ash::vk;

use super::{Codec, CodecFile};
use crate::{
    catalogue::{Domain, Encoding, Fault, Format, Kind, Preset, Reference},
    registry::{Choice, choices, names},
    user_codec::Language,
};

choices! {
    /// The space that the normal is in when it is encoded.
    Space, "space" {
        World = "world": "Right-handed, with Y up.",
        View = "view": "The camera's axes: +Z points back along the line of sight.",
        Ray = "ray": "+Z is each pixel's own direction to the eye. With spheremap, its codes can be blended.",
    }
}

choices! {
    /// How the stored code is picked. Vulkan lets a device take either neighbour.
    Rounding, "rounding" {
        Grid = "grid": "The shader quantises to the nearest code, so that every device stores the same.",
        Device = "device": "The device converts the value, as it does in an engine.",
        TowardZero = "toward-zero": "As grid, but 16-bit floats are cut short, as on Direct3D.",
        Dither = "dither": "As grid, after noise of up to half a step, which turns bands into grain.",
    }
}

impl Rounding {
    /// Why it has no meaning for a codec in a format, if it has none.
    pub fn rejection_reason(self, codec: &Codec, format: &Format) -> Option<&'static str> {
        match format.kind {
            _ if self != Self::Dither => None,
            Kind::Uint => Some("the target holds one packed word"),
            Kind::Float => Some("a float format has no fixed grid"),
            _ => (!codec.encoding().is_none_or(Encoding::is_rounded_by_target))
                .then_some("the encoder picks whole codes, which leaves nothing to round"),
        }
    }
}

choices! {
    /// How wide the floats of the codec's own arithmetic are.
    Precision, "precision" {
        Full = "full": "32 bits.",
        Half = "half": "Each result is rounded to 16 bits, as mediump and half are on phones.",
    }
}

/// The codec, format, fault and rounding always work together, since no setter lets them differ.
#[derive(Clone, Debug, PartialEq)]
pub struct Mode {
    codec: Codec,
    format: &'static Format,
    fault: &'static Fault,
    rounding: Rounding,
    pub space: Space,
    pub precision: Precision,
}

impl Default for Mode {
    /// The first row of each table: `oct` in `rg8`, with no fault.
    fn default() -> Self {
        Self {
            codec: Codec::BuiltIn(Choice::first()),
            format: Choice::first(),
            fault: Fault::none(),
            space: Space::World,
            rounding: Rounding::Grid,
            precision: Precision::Full,
        }
    }
}

impl Mode {
    /// Refuses a combination that cannot work, with the reason and the ones that can.
    pub fn new(codec: Codec, format: &'static Format, fault: &'static Fault) -> Result<Self> {
        if let Some(reason) = codec.rejection_reason(format) {
            let usable = names(codec.formats());
            bail!("{codec} cannot be stored in {format}: {reason}. Formats that work: {usable}");
        }
        if let Some(reason) = fault.rejection_reason(codec.encoding(), format) {
            let works = |fault: &&Fault| fault.rejection_reason(codec.encoding(), format).is_none();
            let usable = names(<&Fault>::all().filter(works));
            bail!(
                "{fault} has no meaning for {codec} in {format}: {reason}. Faults that do: {usable}"
            );
        }
        Ok(Self { codec, format, fault, ..Self::default() })
    }

    /// Another combination, in this mode's space and rounding.
    pub fn changed(
        &self,
        codec: Codec,
        format: &'static Format,
        fault: &'static Fault,
    ) -> Result<Self> {
        let new = Self::new(codec, format, fault)?;
        Self { space: self.space, precision: self.precision, ..new }.with_rounding(self.rounding)
    }

    pub fn of_preset(preset: &Preset) -> Result<Self> {
        let space = if preset.in_view_space { Space::View } else { Space::World };
        Ok(Self { space, ..Self::from_names(preset.spec)? })
    }

    pub fn with_rounding(&self, rounding: Rounding) -> Result<Self> {
        let Self { codec, format, .. } = self;
        if let Some(reason) = rounding.rejection_reason(codec, format) {
            bail!("{rounding} has no meaning for {codec} in {format}: {reason}");
        }
        Ok(Self { rounding, ..self.clone() })
    }

    pub fn is_dithered(&self) -> bool {
        self.rounding == Rounding::Dither
    }

    pub fn without_dither(&self) -> Self {
        let rounding = if self.is_dithered() { Rounding::Grid } else { self.rounding };
        Self { rounding, ..self.clone() }
    }

    pub fn with_fault(&self, fault: &'static Fault) -> Result<Self> {
        self.changed(self.codec.clone(), self.format, fault)
    }

    pub fn without_fault(&self) -> Self {
        Self { fault: Fault::none(), ..self.clone() }
    }

    /// Reads `ENCODING:FORMAT[:FAULT][:dither][:SPACE]`, where the encoding may be a codec's file.
    pub fn from_names(spec: &str) -> Result<Self> {
        if let Some((plain, space)) = split_space(spec) {
            return Ok(Self { space, ..Self::from_names(plain)? });
        }
        if let Some(plain) = spec.strip_suffix(":dither") {
            return Self::from_names(plain)?.with_rounding(Rounding::Dither);
        }
        // A path may hold colons of its own.
        let path_end = spec
            .match_indices(':')
            .map(|(at, _)| at)
            .chain([spec.len()])
            .rfind(|&end| Language::of_file(Path::new(&spec[..end])).is_some());
        let (first, rest) = spec.split_at(path_end.or(spec.find(':')).unwrap_or(spec.len()));
        let (format, fault) = match rest.split(':').collect::<Vec<_>>()[..] {
            [""] if path_end.is_some() => (None, Fault::none()),
            ["", format] => (Some(Choice::named(format)?), Fault::none()),
            ["", format, fault] => (Some(Choice::named(format)?), Choice::named(fault)?),
            _ => {
                let presets = names(<&Preset>::all());
                bail!(
                    "'{spec}' is neither ENCODING:FORMAT[:FAULT][:dither][:SPACE] nor one of the presets: {presets}"
                );
            }
        };
        let codec = match path_end {
            Some(_) => Codec::File(CodecFile::plain(first)?),
            None => Codec::BuiltIn(Choice::named(first)?),
        };
        let format = format.map_or_else(|| codec.default_format(), Ok)?;
        Self::new(codec, format, fault)
    }

    /// Reads the other side of a compare. It has this mode's space, unless it names one or is a preset. It has
    /// this mode's rounding, but is dithered only if it says so.
    pub fn beside(&self, spec: &str) -> Result<Self> {
        if let Some((plain, space)) = split_space(spec) {
            return Ok(Self { space, ..self.beside(plain)? });
        }
        let other = match <&Preset>::named(spec) {
            Ok(preset) => Mode::of_preset(preset)?,
            Err(_) => Self { space: self.space, ..Self::from_names(spec)? },
        };
        other.with_rounding(if other.is_dithered() {
            other.rounding
        } else {
            self.without_dither().rounding
        })
    }

    /// Every built-in encoding in every format that it can use, with no fault.
    #[cfg(test)]
    pub fn all() -> impl Iterator<Item = Self> {
        Codec::built_in().flat_map(|codec| {
            <&Format>::all()
                .filter_map(move |format| Self::new(codec.clone(), format, Fault::none()).ok())
        })
    }

    pub fn codec(&self) -> &Codec {
        &self.codec
    }

    pub fn encoding(&self) -> Option<&'static Encoding> {
        self.codec.encoding()
    }

    pub fn format(&self) -> &'static Format {
        self.format
    }

    pub fn fault(&self) -> &'static Fault {
        self.fault
    }

    pub fn rounding(&self) -> Rounding {
        self.rounding
    }

    /// This mode on the CPU. A codec file has no reference, nor has a fault that needs a whole frame.
    pub fn reference(&self) -> Result<Reference> {
        let Some(encoding) = self.encoding() else {
            bail!("a codec file runs only on the GPU; try `octalab measure --codec`");
        };
        self.fault.check_needs_no_frame()?;
        ensure!(
            !self.is_dithered(),
            "dither differs from pixel to pixel, so only a frame shows it: try `octalab --rounding dither`"
        );
        let reference = Reference::new(encoding, self.format, self.fault);
        let truncates = self.rounding == Rounding::TowardZero && self.format.kind == Kind::Float;
        Ok(if truncates { reference.truncating() } else { reference })
    }

    /// The engine that stores its normals this way, if there is one.
    pub fn preset(&self) -> Option<&'static Preset> {
        let stores = |mode: &Self| (mode.encoding(), mode.format, mode.space);
        <&Preset>::all()
            .find(|preset| Mode::of_preset(preset).is_ok_and(|mode| stores(&mode) == stores(self)))
    }

    /// How many channels hold the normal. A file may use them all.
    pub fn channels(&self) -> usize {
        self.codec.built_in_part().map_or(self.format.channels(), |encoding| encoding.channels)
    }

    /// How many channels are left for other data. The three of R11G11B10 have no alpha to put it in.
    pub fn free_channels(&self) -> usize {
        if self.format.channels() == 4 { 4 - self.channels() } else { 0 }
    }

    /// The channels that a decal writes.
    pub fn write_mask(&self) -> vk::ColorComponentFlags {
        vk::ColorComponentFlags::from_raw((1 << self.channels()) - 1)
    }

    /// How many bits hold the normal.
    pub fn bits(&self) -> u32 {
        self.codec.built_in_part().map_or(self.format.bytes_per_pixel() * 8, |encoding| {
            (encoding.bits)(self.format.bits[0])
                .min(self.format.bits[..encoding.channels].iter().sum())
        })
    }

    pub fn domain(&self) -> Domain {
        self.codec.built_in_part().map_or(Domain::Sphere, |encoding| encoding.domain)
    }
}

fn split_space(spec: &str) -> Option<(&str, Space)> {
    let (plain, name) = spec.rsplit_once(':')?;
    Some((plain, Space::named(name).ok()?))
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.codec, self.format)?;
        if self.fault != Fault::none() {
            write!(f, " {}", self.fault)?;
        }
        if self.is_dithered() {
            write!(f, " {}", self.rounding)?;
        }
        Ok(())
    }
}
