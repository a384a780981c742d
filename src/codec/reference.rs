//! The f64 reference: one normal's way into the target and out again.

use anyhow::{Result, bail, ensure};
use glam::{DVec2, DVec3, DVec4};

use super::{Encoding, Format, Injection, Kind, Mode, Stage, angle_deg, fold, format::round_even};

/// The steps that encodings share. Each mirrors a named GLSL function that a fault can replace.
#[derive(Clone, Copy)]
pub struct Steps {
    pub format: &'static Format,
    /// Which kind's remap is used.
    remap: Kind,
    pub fold: fn(DVec3) -> DVec2,
    pub to_target: fn(Kind, DVec4) -> DVec4,
    pub round: fn(f64) -> f64,
    pub sample: fn(DVec4) -> DVec4,
    pub from_target: fn(Kind, DVec4) -> DVec4,
    pub unfold: fn(DVec2) -> DVec3,
    pub unit_length: fn(DVec3) -> DVec3,
}

impl Steps {
    fn right(format: &'static Format) -> Self {
        Self {
            format,
            remap: format.kind,
            fold: fold::fold,
            to_target: |kind, e| if kind == Kind::Unorm { (e + 1.0) / 2.0 } else { e },
            round: round_even,
            sample: |texel| texel,
            from_target,
            unfold: fold::unfold,
            unit_length: DVec3::normalize_or_zero,
        }
    }

    /// Signed values as the texel that is written.
    pub fn write(&self, e: DVec3) -> DVec4 {
        (self.to_target)(self.remap, e.extend(0.0))
    }

    /// A sampled texel as signed values.
    pub fn read(&self, texel: DVec4) -> DVec3 {
        (self.from_target)(self.remap, texel).truncate()
    }
}

pub fn from_target(kind: Kind, texel: DVec4) -> DVec4 {
    if kind == Kind::Unorm { 2.0 * texel - 1.0 } else { texel }
}

/// A mode's encoder and decoder on the CPU, with its fault in them.
#[derive(Clone, Copy)]
pub struct Reference {
    encoding: &'static Encoding,
    /// Apart from the reader's, because an encoder's own search decodes rightly.
    writer: Steps,
    reader: Steps,
}

/// Every value on one normal's way.
pub struct Trip {
    pub normal: DVec3,
    pub encoded: Vec<f64>,
    pub written: Vec<f64>,
    pub stored: Vec<f64>,
    pub sampled: Vec<f64>,
    pub signed: Vec<f64>,
    pub decoded: DVec3,
    pub error_deg: f64,
}

impl Reference {
    pub fn of(mode: &Mode) -> Result<Self> {
        let Some(encoding) = mode.encoding() else {
            bail!("a codec file runs only on the GPU; try `octalab measure --codec`");
        };
        let fault = mode.fault();
        fault.check_needs_no_frame()?;
        let mut reader = Steps::right(mode.format());
        let mut writer = reader;
        if let Injection::Codec(spoil) = fault.injection {
            spoil(&mut reader);
            if fault.stage == Some(Stage::Write) {
                spoil(&mut writer);
            }
        }
        Ok(Self { encoding, writer, reader })
    }

    /// As on a device that cuts 16-bit floats short, which Vulkan allows.
    pub fn truncating(mut self) -> Self {
        self.writer.round = f64::trunc;
        self
    }

    /// As in an engine that remaps to 0..1 whatever the format.
    pub fn remapping(mut self) -> Self {
        (self.writer.remap, self.reader.remap) = (Kind::Unorm, Kind::Unorm);
        self
    }

    /// With Stubbe's unfold, which moves each component towards 0 by saturate(-z).
    pub fn saturating(mut self) -> Self {
        self.reader.unfold = |e| {
            let z = fold::height(e);
            (e - (-z).clamp(0.0, 1.0) * e.map(fold::sgn)).extend(z)
        };
        self
    }

    /// The codes that the target holds for a unit normal. Channels that it leaves free are zero.
    pub fn store(&self, n: DVec3) -> DVec4 {
        let e = (self.encoding.encode)(n, &self.writer);
        self.keep((self.encoding.pack)(e, &self.writer))
    }

    /// The normal that the decoder makes of stored codes.
    pub fn load(&self, codes: DVec4) -> DVec3 {
        let e = (self.encoding.unpack)(self.sample(codes), &self.reader);
        (self.encoding.decode)(e, &self.reader)
    }

    /// Follows a direction of any length through every step.
    pub fn trip(&self, direction: DVec3) -> Result<Trip> {
        let normal = unit_direction(direction)?;
        let Encoding { values, channels, .. } = *self.encoding;
        let encoded = (self.encoding.encode)(normal, &self.writer);
        let written = (self.encoding.pack)(encoded, &self.writer);
        let stored = self.keep(written);
        let sampled = self.sample(stored);
        let signed = (self.encoding.unpack)(sampled, &self.reader);
        let decoded = (self.encoding.decode)(signed, &self.reader);
        Ok(Trip {
            normal,
            encoded: encoded.to_array()[..values].to_vec(),
            written: written.to_array()[..channels].to_vec(),
            stored: stored.to_array()[..channels].to_vec(),
            sampled: sampled.to_array()[..channels].to_vec(),
            signed: signed.to_array()[..values].to_vec(),
            decoded,
            error_deg: angle_deg(normal, decoded),
        })
    }

    /// The direction that signed values stand for, whether or not the format can hold them.
    pub fn decode(&self, e: DVec3) -> DVec3 {
        (self.encoding.decode)(e, &self.reader)
    }

    /// What each pair of codes decodes to, in a two-channel integer format.
    pub fn code_points(&self) -> impl Iterator<Item = DVec3> {
        let format = self.reader.format;
        let max = format.code_max().x as i32;
        let min = if format.kind == Kind::Unorm { 0 } else { -max };
        (min..=max).flat_map(move |y| {
            (min..=max).map(move |x| self.load(glam::ivec4(x, y, 0, 0).as_dvec4()))
        })
    }

    fn keep(&self, texel: DVec4) -> DVec4 {
        let mut codes = self.writer.format.store(texel, self.writer.round);
        (self.encoding.channels..4).for_each(|free| codes[free] = 0.0);
        codes
    }

    fn sample(&self, codes: DVec4) -> DVec4 {
        (self.reader.sample)(self.reader.format.load(codes))
    }
}

/// Normalises a direction that came from outside, and refuses one that points nowhere.
pub fn unit_direction(direction: DVec3) -> Result<DVec3> {
    ensure!(direction.is_finite(), "the direction is not finite");
    ensure!(direction != DVec3::ZERO, "the direction is zero");
    // Scaled first, so that squaring neither overflows nor underflows.
    Ok((direction / direction.abs().max_element()).normalize())
}
