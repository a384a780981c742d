//! The f64 reference: one normal's way into the target and out again.

use anyhow::{Result, ensure};
use glam::{DVec3, DVec4, dvec4};

use super::{
    encoding::Encoding,
    error::angle_deg,
    f64s::steps::{from_bytes, into_bytes},
    fault::{Fault, Injection, Stage},
    format::{Format, Kind},
    steps::Steps,
};
use crate::registry::Choice;

/// An encoding's encoder and decoder on the CPU, for one format and one fault.
#[derive(Clone, Copy)]
pub struct Reference {
    encoding: &'static Encoding,
    /// The same, unless the two halves disagree.
    decoder: &'static Encoding,
    /// Apart from the reader's, because an encoder's own search decodes rightly.
    writer: Steps,
    reader: Steps,
}

/// Every value on one normal's way.
pub struct Trace {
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
    /// The caller checks `rejection_reason`. A fault that needs a whole frame has no effect here.
    pub fn new(
        encoding: &'static Encoding,
        format: &'static Format,
        fault: &'static Fault,
    ) -> Self {
        Self::with_steps(encoding, Steps::correct(format), fault)
    }

    /// The same, for an engine whose correct steps differ from ours.
    pub fn with_steps(
        encoding: &'static Encoding,
        mut reader: Steps,
        fault: &'static Fault,
    ) -> Self {
        let mut writer = reader;
        if let Injection::Codec(affect) = fault.injection {
            affect(&mut reader);
            if fault.stage == Some(Stage::Write) {
                affect(&mut writer);
            }
        }
        Self { encoding, decoder: encoding, writer, reader }
    }

    /// As on a device that cuts 16-bit floats short, which Vulkan allows.
    pub fn truncating(mut self) -> Self {
        self.writer.round = f64::trunc;
        self
    }

    pub fn decoded_as(self, decoder: &'static Encoding) -> Self {
        Self { decoder, ..self }
    }

    /// As by a pass that takes the sampled texel itself for the normal.
    pub fn read_as_raw_vector(mut self) -> Self {
        self.reader.from_target = |_, texel| texel;
        self.decoded_as(<&Encoding>::all().find(|it| it.stores_vector()).unwrap_or(self.encoding))
    }

    /// The codes that the target holds for a unit normal. Channels that it leaves free are zero.
    pub fn store(&self, n: DVec3) -> DVec4 {
        self.keep(self.written(self.encode(n)))
    }

    /// The normal that the decoder makes of stored codes.
    pub fn load(&self, codes: DVec4) -> DVec3 {
        self.decode(self.signed_values(codes))
    }

    /// What the decoder makes of stored codes before it unfolds them.
    pub fn signed_values(&self, codes: DVec4) -> DVec3 {
        self.signed(self.sample(codes))
    }

    /// The signed values that the encoder meant, with any curve that it applied undone.
    pub fn recovered_values(&self, codes: DVec4) -> DVec3 {
        self.signed(self.sample(codes).map(self.writer.recover))
    }

    /// False only under the fault that skips it.
    pub fn normalizes(&self) -> bool {
        self.reader.normalizes
    }

    pub fn encoding(&self) -> &'static Encoding {
        self.encoding
    }

    pub fn format(&self) -> &'static Format {
        self.reader.format
    }

    /// Follows a direction of any length through every step.
    pub fn trace(&self, direction: DVec3) -> Result<Trace> {
        let normal = unit_direction(direction)?;
        let Encoding { values, channels, .. } = *self.encoding;
        let encoded = self.encode(normal);
        let written = self.written(encoded);
        let stored = self.keep(written);
        let sampled = self.sample(stored);
        let signed = self.signed(sampled);
        let decoded = self.decode(signed);
        Ok(Trace {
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
        if !self.reader.clamps_root && e.truncate().length_squared() > 1.0 - f64::from(f32::EPSILON)
        {
            return DVec3::NAN;
        }
        let v = DVec3::from((self.decoder.decode)(e.into(), &self.reader));
        if self.decoder.normalizes() && self.reader.normalizes { v.normalize_or_zero() } else { v }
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

    fn encode(&self, n: DVec3) -> DVec3 {
        let n = if self.writer.negates { -n } else { n };
        (self.encoding.encode)(n.into(), &self.writer).into()
    }

    /// Signed values as the texel that is written.
    fn written(&self, e: DVec3) -> DVec4 {
        let e = self.writer.regrid.map_or(e, |[scale, offset]| e * scale + offset);
        let texel = (self.writer.to_target)(self.writer.remap, e.extend(0.0));
        let Some(quantise) = self.encoding.twelve_bits else { return texel };
        DVec3::from(into_bytes([texel.x, texel.y].map(quantise)).map(f64::from)).extend(0.0) / 255.0
    }

    /// A sampled texel as signed values.
    fn signed(&self, mut texel: DVec4) -> DVec3 {
        if self.decoder.twelve_bits.is_some() {
            let [u, v] =
                from_bytes((texel * 255.0).round().truncate().to_array().map(|code| code as u8));
            texel = dvec4(u.into(), v.into(), 0.0, 0.0) / 4095.0;
        }
        let e = (self.reader.from_target)(self.reader.remap, texel).truncate();
        self.reader.regrid.map_or(e, |[scale, offset]| (e - offset) / scale)
    }

    fn keep(&self, texel: DVec4) -> DVec4 {
        let mut codes = self.writer.format.store(texel.map(self.writer.export), self.writer.round);
        (self.encoding.channels..4).for_each(|free| codes[free] = 0.0);
        codes
    }

    fn sample(&self, mut codes: DVec4) -> DVec4 {
        if !self.reader.extends_sign {
            codes = codes.rem_euclid(2.0 * (self.reader.format.code_max() + 1.0));
        }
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
