//! One account of the observations, and what it predicts for a sample.

use glam::{DMat3, DQuat, DVec3, DVec4};

use super::{
    AssumedCodec, Basis, Camera, Content, Detail, Layout, Observations, Path, Quirks, Sample,
    Source,
};
use crate::{
    catalogue::{Encoding, Format, Kind},
    registry::Choice,
};

#[derive(Clone, Copy)]
pub struct Hypothesis {
    pub layout: Layout,
    pub codec: AssumedCodec,
    pub extent: Extent,
    pub pose: Pose,
}

/// Which pixels have the fault.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub enum Extent {
    Whole,
    Part,
}

/// Everything that is fitted.
#[derive(Clone, Copy)]
pub struct Pose {
    pub basis: Basis,
    pub camera: Option<Camera>,
    /// The median distance from a prediction to the data.
    pub noise_scale: f64,
    /// Of the samples, by path. The rest are outliers.
    pub fractions: [f64; 2],
}

/// How one sample compares with its prediction.
#[derive(Clone, Copy)]
pub struct Outcome<'a> {
    pub sample: &'a Sample,
    pub predicted: DVec3,
    pub measured: DVec3,
    pub path: Path,
    pub status: Status,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Status {
    Inlier,
    /// An inlier that would not be one without the fault.
    Affected,
    /// Outside the tolerance, by no more than a few steps.
    Imprecise,
    Outlier,
}

impl Outcome<'_> {
    /// Whether the measured normal is less than 100 degrees from the predicted one.
    pub fn faces_outwards(&self) -> bool {
        self.predicted.dot(self.measured) > -0.17
    }

    pub fn is_explained(&self) -> bool {
        self.status <= Status::Affected
    }
}

impl Pose {
    pub const UNKNOWNS: usize = 7;

    pub fn new(basis: Basis, camera: Option<Camera>) -> Self {
        Self { basis, camera, noise_scale: 0.2, fractions: [0.4; 2] }
    }

    /// The normal that goes into the encoder.
    #[inline]
    pub fn input(&self, sample: &Sample) -> Option<DVec3> {
        Some(self.basis.inwards(sample.input.normal(self.camera.as_ref())?))
    }

    /// Which of the unknowns of [`Self::moved`] a fit may change.
    pub fn unknowns(&self) -> [bool; Self::UNKNOWNS] {
        let [focal, far, across, up] = self.camera.map_or([false; 4], |camera| camera.unknowns());
        [true, true, true, focal, far, across, up]
    }

    /// By a rotation vector, and by a step for each of the camera's unknowns.
    pub fn moved(mut self, [x, y, z, of_camera @ ..]: [f64; Self::UNKNOWNS]) -> Self {
        let turn = DMat3::from_quat(DQuat::from_scaled_axis(DVec3::new(x, y, z)));
        self.basis.rotation = turn * self.basis.rotation;
        Self { camera: self.camera.map(|it| it.adjusted(of_camera)), ..self }
    }
}

impl Hypothesis {
    pub fn new(layout: Layout, codec: AssumedCodec, data: &Observations) -> Self {
        let basis = data.known.basis.unwrap_or(Basis::PLAIN);
        let pose = Pose::new(basis, data.cameras().first().copied());
        Self { layout, codec, extent: Extent::Whole, pose }
    }

    /// Every correct codec in a layout.
    pub fn all_correct(layout: &Layout, data: &Observations) -> Vec<Self> {
        let codecs = AssumedCodec::all(layout, &data.known).into_iter();
        codecs.map(|codec| Self::new(*layout, codec, data)).collect()
    }

    /// A codec outside the catalogue. With no format it is held to the coarsest in use.
    pub fn unknown(layout: Layout, data: &Observations) -> Self {
        let format = data
            .known
            .format
            .filter(|it| it.kind != Kind::Uint || layout.holds_codes())
            .unwrap_or(Choice::first());
        if format.kind != Kind::Uint {
            return Self::new(layout, AssumedCodec::unknown(format), data);
        }
        // A packed word has at most three values, in the bits that vary.
        let word = |sample: &Sample| data.texture.word(sample.pixel, 0);
        let varying =
            data.samples.iter().fold(0, |bits, it| bits | (word(it) ^ word(&data.samples[0])));
        let width = varying.count_ones() / 3;
        Self::new(
            layout,
            AssumedCodec::unknown(Format::with_bits(Kind::Unorm, &[width.max(8); 3])),
            data,
        )
    }

    pub fn under(&self, basis: Basis) -> Self {
        Self { pose: Pose { basis, ..self.pose }, ..*self }
    }

    /// The same with each fault that the observations can show, on every pixel.
    pub fn with_faults(&self, data: &Observations) -> Vec<Self> {
        let mut all = self.own_faults(data);
        // Fine vectors with depth as the reference may be what a decoder returned, from an unknown format.
        let may_be_decoded = data.is_statistical()
            && self.codec.is(Encoding::stores_vector)
            && self.layout.format.bits[0] >= 16;
        let oct = data.known.encodings.iter().find(|it| it.folds() && it.is_rounded_by_target());
        if let Some(oct) = oct.filter(|_| may_be_decoded) {
            let layout = Layout {
                content: Content::Normals { remapped: self.codec.quirks.remaps },
                ..self.layout
            };
            let [unsigned, signed] = [Kind::Unorm, Kind::Snorm].map(|kind| Self {
                layout,
                codec: AssumedCodec::new(oct, Format::with_bits(kind, &[16; 2]), Quirks::default()),
                ..*self
            });
            all.extend(unsigned.own_faults(data));
            all.extend(
                signed
                    .own_faults(data)
                    .into_iter()
                    .filter(|it| !unsigned.codec.can_have(it.codec.fault)),
            );
        }
        all
    }

    fn own_faults(&self, data: &Observations) -> Vec<Self> {
        let (has_inputs, has_outputs) = (data.has_inputs(), self.sees_decoder(data));
        let has_neighbours = data.texture.width > 1 && !matches!(data.source, Source::Pixels);
        let can_show = |codec: &AssumedCodec| match codec.fault {
            _ if data.is_statistical() && !codec.is_large => false,
            _ if codec.filter().is_some() => has_outputs && has_neighbours,
            // Without the input, a wrong decoder is another encoding's correct one.
            fault if fault.is_of_decoder() => {
                has_outputs && (has_inputs || !matches!(codec.detail, Detail::Decoder(_)))
            }
            _ => has_inputs && (self.layout.holds_codes() || !data.is_statistical()),
        };
        let codecs =
            self.codec.without_fault().with_faults(&data.known).into_iter().filter(can_show);
        codecs.map(|codec| Self { codec, extent: Extent::Whole, ..*self }).collect()
    }

    pub fn sees_decoder(&self, data: &Observations) -> bool {
        !self.layout.holds_codes() || data.first(64).iter().any(|it| it.output.is_some())
    }

    /// Whether it predicts codes, and not only what comes out of the decoder.
    #[inline]
    pub fn predicts_codes(&self) -> bool {
        self.layout.holds_codes() && self.codec.encoding.is_some()
    }

    /// A large fault of the encoder is named from the codes, whatever becomes of them.
    pub fn skips_decoder(&self) -> bool {
        self.predicts_codes() && self.codec.is_large && !self.codec.fault.is_of_decoder()
    }

    /// Whether a verdict on it covers the decoder.
    pub fn tests_decoder(&self, data: &Observations) -> bool {
        match self.codec.encoding {
            Some(_) => self.sees_decoder(data) && !self.skips_decoder(),
            // Normals that show no known codec may never have been through one.
            None => data.known.is_decoded || matches!(data.source, Source::RoundTrip),
        }
    }

    pub fn is_cleared(&self, data: &Observations, sample: &Sample) -> bool {
        self.codes(data, sample.pixel) == DVec4::ZERO
    }

    pub fn codes(&self, data: &Observations, pixel: usize) -> DVec4 {
        self.layout.codes(&data.texture, pixel)
    }

    pub fn output(&self, data: &Observations, sample: &Sample) -> Option<DVec3> {
        let saved = || self.layout.vector(&data.texture, sample.pixel);
        sample.output.or((!self.layout.holds_codes()).then(saved))
    }

    /// The first thing that was seen after the encoder: what its codes mean, or else the decoder's output.
    pub fn measured(&self, data: &Observations, sample: &Sample, path: Path) -> DVec3 {
        if self.predicts_codes() {
            self.codec.meaning(path, self.codes(data, sample.pixel))
        } else {
            self.output(data, sample).unwrap_or(DVec3::NAN)
        }
    }

    /// What that would be for some codes.
    pub fn result_of(&self, basis: &Basis, path: Path, codes: DVec4) -> DVec3 {
        if self.predicts_codes() {
            self.codec.meaning(path, codes)
        } else {
            basis.outwards(self.codec.reference(path).load(codes))
        }
    }

    /// What that would be under a perfect codec, for the input `n`.
    #[inline]
    pub fn ideal(&self, basis: &Basis, n: DVec3) -> DVec3 {
        if self.predicts_codes() { n } else { basis.outwards(n) }
    }

    /// The codes that the decoder is given, with each input moved by `nudge`. A filter's result at a
    /// silhouette depends on the background, which is not known.
    pub fn predicted_codes(
        &self,
        data: &Observations,
        pose: &Pose,
        (sample, path): (&Sample, Path),
        nudge: impl Fn(DVec3) -> DVec3,
    ) -> Option<DVec4> {
        let store = |n| self.codec.reference(path).store(nudge(n));
        match self.codec.filter().filter(|_| path == Path::Faulty && !self.predicts_codes()) {
            None => pose.input(sample).map(store),
            Some(_) => self.filtered(data, sample.pixel, |pixel| {
                Some(store(pose.basis.inwards(data.normal_at(pixel)?)))
            }),
        }
    }

    /// The mean of the four texels that the fault's filter blends.
    pub fn filtered(
        &self,
        data: &Observations,
        pixel: usize,
        codes: impl Fn(usize) -> Option<DVec4>,
    ) -> Option<DVec4> {
        let tilt = self.codec.filter()?;
        let steps = [glam::IVec2::ZERO, tilt, tilt.with_x(0), tilt.with_y(0)].into_iter();
        steps.map(|step| Some(codes(data.texture.beside(pixel, step))? / 4.0)).sum()
    }

    /// Whether the encoding cannot hold a sample's input, so that it comes back far from where it was.
    pub fn loses(&self, sample: &Sample) -> bool {
        let correct = self.codec.reference(Path::Correct);
        self.pose.input(sample).is_some_and(|n| {
            !correct.encoding().domain.holds(n) && correct.load(correct.store(n)).distance(n) > 0.1
        })
    }

    /// How much it assumes, for putting the simplest first. Among equals, the tables' order decides.
    pub fn complexity(&self, data: &Observations) -> impl Ord + use<> {
        let Self { layout, codec, pose, .. } = self;
        (
            (codec.encoding.is_none(), codec.is_faulty(), layout.is_upside_down, self.extent),
            data.known.encoding.is_some_and(|it| Some(it) != codec.encoding),
            (data.first(100).iter().any(|it| self.loses(it)), pose.basis.complexity()),
            pose.basis.is_mirrored() != data.known.is_mirrored,
            // `xy` predicts two of the codes of `xyz`, and the third is no chance.
            3 - layout.channels.count(),
            codec.quirks.describe().count(),
            <&Encoding>::all().position(|it| Some(it) == codec.encoding),
        )
    }
}
