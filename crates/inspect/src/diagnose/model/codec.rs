//! A codec that an engine may have: an encoding in a format, with its quirks and at most one fault.

use glam::{DVec3, DVec4, IVec2, dvec3};

use super::{DIAGONALS, Known, Layout, Quirks, quirks::Quantiser};
use crate::{
    catalogue::{Encoding, Fault, Format, Injection, Kind, Reference, engine_faults::NEGATED},
    registry::Choice,
};

/// Every large fault moves one of these.
pub const PROBES: [DVec3; 4] = [
    dvec3(0.2, -0.4, -0.894_427_190_999_916),
    dvec3(-0.48, -0.64, -0.6),
    dvec3(-0.6, 0.48, 0.64),
    dvec3(0.36, 0.8, 0.48),
];

/// A fault may touch only some pixels, so each pixel takes one of two paths.
#[derive(Clone, Copy, PartialEq)]
pub enum Path {
    Correct,
    Faulty,
}

/// What a fault's row leaves open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Detail {
    None,
    /// A cast to a signed integer truncates towards zero, not downwards.
    TowardZero,
    Decoder(&'static Encoding),
    /// Packed bytes are taken for x, y and z, with no remap.
    RawTexel,
    /// The diagonal neighbour that the sampler blends in.
    Filter(IVec2),
}

#[derive(Clone, Copy)]
pub struct AssumedCodec {
    /// `None` is any codec that returns its input, within what the format allows.
    pub encoding: Option<&'static Encoding>,
    pub format: &'static Format,
    pub quirks: Quirks,
    pub fault: &'static Fault,
    pub detail: Detail,
    /// Whether the fault changes normals by far more than rounding does.
    pub is_large: bool,
    /// Whether it also cannot be undone.
    pub is_lossy: bool,
    references: [Reference; 2],
}

impl PartialEq for AssumedCodec {
    fn eq(&self, other: &Self) -> bool {
        let key = |it: &Self| (it.encoding, it.format, it.quirks, it.fault, it.detail);
        key(self) == key(other)
    }
}

impl AssumedCodec {
    pub fn new(encoding: &'static Encoding, format: &'static Format, quirks: Quirks) -> Self {
        let (fault, detail) = (Fault::none(), Detail::None);
        let references = [Reference::with_steps(encoding, quirks.steps(format), fault); 2];
        let (encoding, is_large, is_lossy) = (Some(encoding), false, false);
        Self { encoding, format, quirks, fault, detail, is_large, is_lossy, references }
    }

    /// It is modelled as three full floats, which lose nothing.
    pub fn unknown(format: &'static Format) -> Self {
        let xyz = <&Encoding>::all().find(|it| it.stores_vector()).unwrap_or(Choice::first());
        let exact = Self::new(xyz, Format::with_bits(Kind::Float, &[32; 3]), Quirks::default());
        Self { encoding: None, format, ..exact }
    }

    /// Every correct codec that could have filled a layout.
    pub fn all(layout: &Layout, known: &Known) -> Vec<Self> {
        let given = if layout.holds_codes() { Some(layout.format) } else { known.format };
        let mut all = Vec::new();
        for &encoding in &known.encodings {
            let mut formats = given.map_or_else(|| <&Format>::all().collect(), |given| vec![given]);
            formats.retain(|format| {
                encoding.rejection_reason(format).is_none()
                    && (!layout.holds_codes() || encoding.channels == layout.channels.count())
            });
            for (at, &format) in formats.iter().enumerate() {
                // Formats that differ only in their free channels predict alike.
                if formats[..at]
                    .iter()
                    .all(|it| (it.kind, it.bits[0]) != (format.kind, format.bits[0]))
                {
                    let quirks =
                        Quirks::possible(encoding, format, layout.holds_codes(), known.is_dithered);
                    let fits =
                        |it: &Quirks| !known.is_dithered || it.quantiser == Quantiser::Dithered;
                    all.extend(
                        quirks.into_iter().filter(fits).map(|it| Self::new(encoding, format, it)),
                    );
                }
            }
        }
        all
    }

    /// The same codec with each of the faults that it can have.
    pub fn with_faults(&self, known: &Known) -> Vec<Self> {
        let mut all = Vec::new();
        for &fault in known.faults.iter().filter(|fault| self.can_have(fault)) {
            match fault.injection {
                Injection::Filter => {
                    all.extend(
                        DIAGONALS.map(|diagonal| self.with(fault, Detail::Filter(diagonal))),
                    );
                }
                Injection::OtherDecoder => {
                    let others = known.encodings.iter().filter(|it| self.is_confused_with(it));
                    all.extend(others.map(|other| self.with(fault, Detail::Decoder(other))));
                    all.extend(
                        self.is(|it| it.values != it.channels)
                            .then(|| self.with(fault, Detail::RawTexel)),
                    );
                }
                _ if fault.is_of_rounding() && self.format.kind == Kind::Snorm => {
                    all.extend([Detail::None, Detail::TowardZero].map(|it| self.with(fault, it)));
                }
                _ => {
                    let faulty = self.with(fault, Detail::None);
                    let quirks = Quirks { saturates: true, ..self.quirks };
                    all.push(faulty);
                    all.extend(
                        faulty
                            .leaves_the_square()
                            .then(|| Self { quirks, ..*self }.with(fault, Detail::None)),
                    );
                }
            }
        }
        all
    }

    pub fn can_have(&self, fault: &Fault) -> bool {
        let steps = self.quirks.steps(self.format);
        // Truncating to one grid is rounding to another.
        (self.quirks.rounds_plainly() || !fault.is_of_rounding())
            && self
                .encoding
                .map_or(*fault == NEGATED, |encoding| fault.applies_to(encoding, &steps))
    }

    pub fn without_fault(&self) -> Self {
        Self { quirks: Quirks { saturates: false, ..self.quirks }, ..*self }
            .with(Fault::none(), Detail::None)
    }

    pub fn is_faulty(&self) -> bool {
        self.fault.stage.is_some()
    }

    pub fn filter(&self) -> Option<IVec2> {
        if let Detail::Filter(tilt) = self.detail { Some(tilt) } else { None }
    }

    pub fn is(&self, property: fn(&Encoding) -> bool) -> bool {
        self.encoding.is_some_and(property)
    }

    pub fn reference(&self, path: Path) -> &Reference {
        &self.references[path as usize]
    }

    /// The signed values that the encoder meant by some codes.
    pub fn values(&self, path: Path, codes: DVec4) -> DVec3 {
        self.reference(if self.fault.is_of_decoder() { Path::Correct } else { path })
            .recovered_values(codes)
    }

    /// The vector that codes stand for, in which equivalent codes are equal. It keeps a stored length.
    pub fn meaning(&self, path: Path, codes: DVec4) -> DVec3 {
        let values = self.values(path, codes);
        if !codes.is_finite() {
            DVec3::NAN
        } else if self.is(|it| it.stores_vector() && !it.searches()) {
            values
        } else {
            self.reference(Path::Correct).decode(values)
        }
    }

    /// Whether the fault leaves the decoder as it is, so that its outputs stay on their grid.
    pub fn has_correct_decoder(&self) -> bool {
        let [correct, faulty] = &self.references;
        PROBES
            .map(|n| correct.store(n))
            .into_iter()
            .all(|codes| faulty.load(codes) == correct.load(codes))
    }

    /// Whether a normal comes back from its correct path within a few steps. Near the rim of a disc, the
    /// error is the root of a step. A normal that the encoding cannot hold is judged elsewhere.
    pub fn returns(&self, n: DVec3) -> bool {
        let (correct, step) = (self.reference(Path::Correct), self.step().max(1e-6));
        let limit = if self.is(Encoding::fills_disc) { 3.0 * step.sqrt() } else { 6.0 * step };
        self.encoding.is_none_or(|it| !it.domain.holds(n))
            || correct.load(correct.store(n)).distance(n) < limit
    }

    /// The gap between codes, as a signed value.
    pub fn step(&self) -> f64 {
        match self.encoding {
            Some(it) if it.values != it.channels => 2.0 / f64::from((it.bits)(8) / 2).exp2(),
            _ if self.format.kind == Kind::Float => {
                self.format.float_spacing(0, 0.5)
                    * if self.quirks.remaps || self.encoding.is_none() { 2.0 } else { 1.0 }
            }
            _ => 1.0 / self.format.codes_per_unit(),
        }
    }

    fn with(&self, fault: &'static Fault, detail: Detail) -> Self {
        let correct = self.references[0];
        let steps = self.quirks.steps(correct.format());
        let faulty = Reference::with_steps(correct.encoding(), steps, fault);
        let faulty = match detail {
            Detail::TowardZero => faulty.truncating(),
            Detail::Decoder(decoder) => faulty.decoded_as(decoder),
            Detail::RawTexel => faulty.read_as_raw_vector(),
            Detail::None | Detail::Filter(_) => faulty,
        };
        let codec = Self { fault, detail, references: [correct, faulty], ..*self };
        let moves = |result: &dyn Fn(DVec4) -> DVec3| {
            let is_moved =
                |n| result(faulty.store(n)).distance(correct.load(correct.store(n))) > 0.1;
            PROBES.into_iter().any(is_moved)
        };
        let is_large = moves(&|codes| faulty.load(codes));
        let is_lossy = is_large
            && (fault.is_of_decoder() || moves(&|codes| codec.meaning(Path::Faulty, codes)));
        Self { is_large, is_lossy, ..codec }
    }

    /// Encoders that search have decoders that others share, and only a fold has near relatives.
    fn is_confused_with(&self, other: &'static Encoding) -> bool {
        self.encoding.is_some_and(|own| {
            own != other
                && !own.searches()
                && other.is_rounded_by_target()
                && (own.folds() || other.folds())
        })
    }

    /// Whether the fault hands the unfold values from outside the square.
    fn leaves_the_square(&self) -> bool {
        let values = |n| self.references[1].signed_values(self.references[1].store(n)).truncate();
        self.is(Encoding::folds) && PROBES.into_iter().any(|n| values(n).abs().max_element() > 1.1)
    }
}
