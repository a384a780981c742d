//! The bounded-error test: a sample is explained if some input that its file allows gives what was seen.

use glam::{DVec3, DVec4};

use super::{
    Extent, Hypothesis, Noise, Observations, Origin, Outcome, Path, Quantiser, Sample, Status, ring,
};
use crate::{
    catalogue::{Encoding, Fault, Reference},
    registry::Choice,
};

/// No rounding to 8 bits is this far off: about three degrees.
pub const LARGE: f64 = 0.05;
/// What a shader's f32 arithmetic can add to a unit vector, and what its sines and square roots can.
const ARITHMETIC: [f64; 2] = [3e-6, 1e-4];
/// Direct3D lets a conversion be 0.6 of a step off, which is 0.1 more than rounding, and a step
/// in the square is about twice as long on the sphere.
const CONVERSION_IN_STEPS: f64 = 0.2;
/// Triangular dither adds up to one step before the rounding's half.
const DITHER_IN_CODES: f64 = 1.5;
/// Twice the worst case of plain `oct`, which is 3 / sqrt(2) steps. Truncating encoders reach it.
pub const ANY_CODEC_IN_STEPS: f64 = 4.25;

pub struct Test<'a> {
    hypothesis: &'a Hypothesis,
    data: &'a Observations,
    step: f64,
    /// How far the encoder's input may be from where the observations and the basis put it.
    pub input_tolerance: f64,
    /// How far a decoder's output may be from its prediction.
    pub output_tolerance: f64,
}

impl<'a> Test<'a> {
    pub fn new(hypothesis: &'a Hypothesis, data: &'a Observations) -> Self {
        let Hypothesis { layout, codec, pose, .. } = hypothesis;
        let (input, output) = match data.noise {
            Noise::Bounded { input, .. } if !layout.holds_codes() => (input, layout.precision()),
            Noise::Bounded { input, output } => (input, output),
            Noise::Statistical => (0.0, 0.0),
        };
        let step = codec.step();
        let of_rotation = match pose.basis.origin {
            Origin::Fitted(samples) => 2.0 * (step + input + output) / (samples as f64).sqrt(),
            Origin::Axes | Origin::Contract(_) => 0.0,
        };
        let of_codec = match codec.encoding {
            Some(encoding) => ARITHMETIC[usize::from(!encoding.normalizes())],
            None => ANY_CODEC_IN_STEPS * step,
        };
        Self {
            hypothesis,
            data,
            step,
            input_tolerance: input + of_rotation + ARITHMETIC[0],
            output_tolerance: output
                + of_codec
                + if pose.basis.rotates_back { of_rotation } else { 0.0 },
        }
    }

    pub fn compare<'s>(&self, sample: &'s Sample) -> Outcome<'s> {
        let outcome = self.along(sample, Path::Faulty);
        let may_be_spared = self.hypothesis.extent == Extent::Part;
        if !self.hypothesis.codec.is_faulty() || !(outcome.is_explained() || may_be_spared) {
            return outcome;
        }
        let correct = self.along(sample, Path::Correct);
        match (outcome.is_explained(), correct.is_explained()) {
            (true, false) if outcome.path == Path::Faulty => {
                Outcome { status: Status::Affected, ..outcome }
            }
            (false, true) => correct,
            _ => outcome,
        }
    }

    /// The same as an outcome's `is_explained`, but quick to refuse: it looks for no seam.
    pub fn explains(&self, sample: &Sample) -> bool {
        let hypothesis @ Hypothesis { pose, extent, .. } = self.hypothesis;
        let explains_on = |path| {
            let is_far = hypothesis
                .predicted_codes(self.data, pose, (sample, path), |n| n)
                .is_some_and(|codes| {
                    distance(
                        hypothesis.result_of(&pose.basis, path, codes),
                        hypothesis.measured(self.data, sample, path),
                    ) > 4.0 * self.near()
                });
            !is_far && self.along(sample, path).is_explained()
        };
        explains_on(Path::Faulty) || *extent == Extent::Part && explains_on(Path::Correct)
    }

    /// A larger residual is no matter of rounding.
    pub fn near(&self) -> f64 {
        let tolerance = self.input_tolerance + self.output_tolerance;
        let is_exact = self.hypothesis.codec.encoding.is_some();
        if is_exact { LARGE.min(10.0 * (self.step + tolerance)).max(tolerance) } else { tolerance }
    }

    /// Each half of the chain that was seen must hold.
    fn along<'s>(&self, sample: &'s Sample, path: Path) -> Outcome<'s> {
        let codec = &self.hypothesis.codec;
        let judges_decoder = self.hypothesis.predicts_codes()
            && (path == Path::Correct || !self.hypothesis.skips_decoder());
        let of_decoder =
            sample.output.filter(|_| judges_decoder).map(|it| self.of_decoder(sample, path, it));
        match (self.of_encoder(sample, path), of_decoder) {
            (Some(encoder), Some(decoder))
                if !encoder.is_explained()
                    || decoder.is_explained() && !codec.fault.is_of_decoder() =>
            {
                encoder
            }
            (_, Some(outcome)) | (Some(outcome), None) => outcome,
            // Nothing is predicted, so the sample is no evidence for the fault.
            (None, None) => {
                let measured = self.hypothesis.measured(self.data, sample, Path::Correct);
                Outcome {
                    sample,
                    predicted: measured,
                    measured,
                    path: Path::Correct,
                    status: Status::Inlier,
                }
            }
        }
    }

    /// From the input to the codes or, if those were not seen, to the output.
    fn of_encoder<'s>(&self, sample: &'s Sample, path: Path) -> Option<Outcome<'s>> {
        let (hypothesis, pose) = (self.hypothesis, &self.hypothesis.pose);
        let codes_for = |nudge: &dyn Fn(DVec3) -> DVec3| {
            hypothesis.predicted_codes(self.data, pose, (sample, path), nudge)
        };
        let result_of = |codes| hypothesis.result_of(&pose.basis, path, codes);
        let (codes, n) = (codes_for(&|n| n)?, pose.input(sample)?);
        let (predicted, measured) =
            (result_of(codes), hypothesis.measured(self.data, sample, path));
        let tolerance =
            if hypothesis.predicts_codes() { ARITHMETIC[0] } else { self.output_tolerance };
        let residual = distance(predicted, measured);

        // Faces that lie on an axis lose their exact zeros in a coarse or a rotated reference.
        let on_axis = n.map(|part| if part.abs() <= self.input_tolerance { 0.0 } else { part });
        let is_on_axis = || {
            let codes = (on_axis != n && hypothesis.codec.filter().is_none())
                .then(|| codes_for(&|_| on_axis.normalize()));
            codes.flatten().is_some_and(|codes| distance(result_of(codes), measured) <= tolerance)
        };
        let radius = 1.1
            * (self.input_tolerance
                + if hypothesis.codec.encoding.is_some() {
                    CONVERSION_IN_STEPS * self.step
                } else {
                    0.0
                });
        let is_reached = |ways| {
            let mut nudged =
                ring(n, ways).filter_map(|way| codes_for(&|n| (n + radius * way).normalize()));
            nudged.any(|codes| match distance(result_of(codes), predicted) {
                // A jump, as across a seam, excuses only what lies at one of its ends.
                LARGE.. => residual.min(distance(result_of(codes), measured)) <= LARGE + tolerance,
                wobble => residual <= wobble + tolerance,
            })
        };
        // A coarse reference reaches just into the corners of other codes' cells.
        let is_coarse = self.input_tolerance > 0.1 * self.step && residual < self.near();
        // The search for a length is slow, and has neither seams nor cells to speak of.
        let has_cells = !hypothesis.codec.is(|it| it.stores_vector() && it.searches());
        let is_next_code = || {
            let step = |it: i32| glam::ivec4(it % 3 - 1, it / 3 % 3 - 1, it / 9 - 1, 0).as_dvec4();
            hypothesis.codec.quirks.quantiser == Quantiser::Dithered
                && (0..27).any(|it| distance(result_of(codes + step(it)), measured) <= tolerance)
        };
        let is_explained = residual <= tolerance
            || is_on_axis()
            || hypothesis.predicts_codes() && self.is_dithered(sample, n, path)
            || !hypothesis.predicts_codes() && is_next_code()
            || !hypothesis.predicts_codes() && self.is_rounded_blend(path, codes, measured)
            || (has_cells || residual < self.near()) && is_reached(8)
            || has_cells && is_coarse && is_reached(37);
        Some(Outcome {
            sample,
            predicted,
            measured,
            path,
            status: self.status(is_explained, residual),
        })
    }

    /// From the codes to the output.
    fn of_decoder<'s>(&self, sample: &'s Sample, path: Path, measured: DVec3) -> Outcome<'s> {
        let hypothesis = self.hypothesis;
        let stored = |pixel| Some(hypothesis.codes(self.data, pixel));
        let filtered =
            hypothesis.filtered(self.data, sample.pixel, stored).filter(|_| path == Path::Faulty);
        let codes = filtered.unwrap_or_else(|| hypothesis.codes(self.data, sample.pixel));
        let predicted =
            hypothesis.pose.basis.outwards(hypothesis.codec.reference(path).load(codes));
        let residual = distance(predicted, measured);
        // A decoder that clamps to its disc gives one result for codes that its encoder never writes.
        let is_written = !hypothesis.codec.is(Encoding::fills_disc)
            || hypothesis.codec.values(Path::Correct, codes).truncate().length()
                < 1.0 + 2.0 * self.step;
        let is_explained =
            residual <= self.output_tolerance || self.is_rounded_blend(path, codes, measured);
        Outcome {
            sample,
            predicted,
            measured,
            path,
            status: self.status(is_explained && is_written, residual),
        }
    }

    fn status(&self, is_explained: bool, residual: f64) -> Status {
        match is_explained {
            true => Status::Inlier,
            false if residual <= self.near() => Status::Imprecise,
            false => Status::Outlier,
        }
    }

    /// Whether each stored code is near enough to the predicted one for dither to have moved it there.
    fn is_dithered(&self, sample: &Sample, n: DVec3, path: Path) -> bool {
        let codec = &self.hypothesis.codec;
        codec.quirks.quantiser == Quantiser::Dithered && {
            let gaps =
                codec.reference(path).store(n) - self.hypothesis.codes(self.data, sample.pixel);
            gaps.abs().max_element() <= DITHER_IN_CODES + self.input_tolerance / self.step
        }
    }

    /// Some samplers round to a code after each axis of a filter, which can add up to a whole one.
    fn is_rounded_blend(&self, path: Path, codes: DVec4, measured: DVec3) -> bool {
        let Hypothesis { codec, pose, .. } = self.hypothesis;
        let Some(encoding) =
            codec.encoding.filter(|_| codec.filter().is_some() && path == Path::Faulty)
        else {
            return false;
        };
        let ways = [|code: f64| code.ceil() - 1.0, f64::round, |code: f64| code.floor() + 1.0];
        let rounded = ways.map(|round| codec.format.store(codec.format.load(codes), round));
        (0..3_usize.pow(encoding.channels as u32)).any(|mix| {
            let codes = [0, 1, 2, 3].map(|at| rounded[mix / 3_usize.pow(at as u32) % 3][at]);
            let decoded = pose.basis.outwards(codec.reference(path).load(codes.into()));
            distance(decoded, measured) <= self.output_tolerance
        })
    }

    /// Whether decoded normals that the fault spares point where codes do, which no error in the
    /// input changes. `None` if the data is too coarse to show that.
    pub fn is_on_grid(&self) -> Option<bool> {
        let hypothesis @ Hypothesis { codec, pose, .. } = self.hypothesis;
        let finder = self.grid_finder()?;
        let snapped = |n| finder.load(finder.store(n)).normalize_or_zero();
        let spares_all = codec.is_large && codec.has_correct_decoder();
        let spared = self.data.first(64).iter().filter_map(|sample| {
            let (n, output) =
                (pose.input(sample)?, hypothesis.output(self.data, sample)?.try_normalize()?);
            let output = if pose.basis.rotates_back {
                pose.basis.inwards(output)
            } else {
                pose.basis.swizzle * output
            };
            let is_spared = || !codec.is_large || snapped(n).distance(n) < 2.0 * self.step;
            (spares_all || output.distance(n) < 2.0 * LARGE && is_spared()).then_some(output)
        });
        let (mut count, mut misses) = (0, 0);
        for n in spared.take(16) {
            count += 1;
            // A sample may only seem spared in a coarse reference, and be moved to another code.
            let correct = codec.reference(Path::Correct);
            let gap = snapped(n).distance(n).min(correct.load(correct.store(n)).distance(n));
            misses += u32::from(gap > self.grid_tolerance());
            if misses > 4 {
                break;
            }
        }
        (count >= 4).then_some(4 * misses <= count)
    }

    /// Whether decoded normals that were never rounded would fit it just as well.
    pub fn is_finer_than_data(&self) -> bool {
        let Hypothesis { layout, codec, .. } = self.hypothesis;
        !layout.holds_codes()
            && codec.encoding.is_some()
            && self.hides_rounding()
            && self.grid_finder().is_none()
    }

    /// Whether the files' own precision is not well below the codec's.
    pub fn hides_rounding(&self) -> bool {
        self.input_tolerance + self.hypothesis.layout.precision() > 0.25 * self.step
    }

    fn grid_tolerance(&self) -> f64 {
        (if self.hypothesis.pose.basis.rotates_back { 6.0 } else { 2.0 }) * self.output_tolerance
            + 0.002 * self.step
    }

    /// A codec that returns this one's outputs unchanged.
    fn grid_finder(&self) -> Option<Reference> {
        let Hypothesis { layout, codec, .. } = self.hypothesis;
        let can_show = !layout.holds_codes()
            && codec.filter().is_none()
            && self.grid_tolerance() < 0.4 * self.step;
        if !codec.encoding.filter(|_| can_show)?.stores_vector() {
            return Some(*codec.reference(if codec.is_large && !codec.has_correct_decoder() {
                Path::Faulty
            } else {
                Path::Correct
            }));
        }
        // A stored vector has a length too, so only a search of the lengths finds its code again.
        let searches = |encoding: &&Encoding| {
            encoding.stores_vector()
                && encoding.searches()
                && encoding.rejection_reason(codec.format).is_none()
        };
        // Its directions lie far closer together than a step.
        let is_sparse = self.grid_tolerance() < 0.3 * self.step.powf(1.5);
        let finder = <&Encoding>::all().find(searches).filter(|_| is_sparse && !codec.is_large)?;
        Some(Reference::new(finder, codec.format, Fault::none()))
    }
}

/// A shader that normalises zero gets NaN, and NaN is far from everything else.
pub fn distance(predicted: DVec3, measured: DVec3) -> f64 {
    if measured.is_nan() && (predicted == DVec3::ZERO || predicted.is_nan()) {
        0.0
    } else {
        predicted.distance(measured).min(4.0)
    }
}
