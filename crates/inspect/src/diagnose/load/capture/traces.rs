//! Finds the encoder's input and the decoder's output among the vectors that a shader computed.
//!
//! No names are needed. The input is the first vector that some encoder turns into the stored codes in
//! every pixel, and the output is the last that some decoder makes of them.

use std::sync::Arc;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use glam::DVec3;

use super::replay::{Replay, Trace};
use crate::{
    catalogue::{Encoding, Kind, engine_faults::NEGATED},
    diagnose::model::{
        Basis, Hypothesis, Input, Known, Layout, Noise, Observations, Sample, Source, Texture,
        Viewport, axis_changes, bounded::Test, count_directions,
    },
};

/// The debugger's arithmetic is not the device's.
pub const EXACTLY: Noise = Noise::Bounded { input: 4e-6, output: 4e-5 };
/// It also filters a normal map in its own way, and then its normal is only near the device's.
pub const ROUGHLY: Noise = Noise::Bounded { input: 0.04, output: 4e-5 };

/// One event's shader, run on some pixels.
pub struct Debugged {
    pub pixels: Vec<usize>,
    /// Each vector that all of them computed, with its value in each, in the shader's order.
    vectors: Vec<Vec<DVec3>>,
}

/// An encoder that the writers' shaders were seen to have.
pub struct Writer {
    pub hypothesis: Hypothesis,
    pub inputs: Vec<Sample>,
    pub noise: Noise,
}

impl Writer {
    /// Signed components are the normal as soon as they are fetched, so every reader has it, however broken.
    pub fn decodes_on_fetch(&self) -> bool {
        let Hypothesis { layout, codec, .. } = self.hypothesis;
        layout.format.kind != Kind::Unorm
            && !codec.quirks.remaps
            && codec.is(Encoding::stores_vector)
    }
}

impl Debugged {
    pub fn run(
        replay: &mut Replay,
        event: u32,
        viewport: Viewport,
        pixels: &[usize],
    ) -> Result<Self> {
        log::info!("debugging pixels of event {event}");
        let trace = |&pixel: &usize| Ok((pixel, replay.debug(event, viewport.place(pixel))?));
        pixels.iter().map(trace).collect::<Result<_>>().map(Self::new)
    }

    fn new(mut traces: Vec<(usize, Trace)>) -> Self {
        // A shader that left early, as for the sky, has little in common with the rest.
        let longest = traces.iter().map(|(_, trace)| trace.len()).max().unwrap_or(0);
        traces.retain(|(_, trace)| 3 * trace.len() > longest);
        let by_name: Vec<HashMap<_, _>> = traces
            .iter()
            .map(|(_, trace)| trace.iter().map(|(name, vector)| (name, *vector)).collect())
            .collect();
        let everywhere = |(name, _): &(String, DVec3)| {
            by_name.iter().map(|vectors| vectors.get(name).copied()).collect::<Option<Vec<_>>>()
        };
        let mut seen = HashSet::default();
        let is_new = |values: &Vec<DVec3>| {
            seen.insert(Vec::from_iter(values.iter().map(|it| it.to_array().map(f64::to_bits))))
        };
        let first = traces.first().into_iter().flat_map(|(_, trace)| trace);
        let vectors = first.filter_map(everywhere).filter(is_new).collect();
        Self { pixels: traces.iter().map(|(pixel, _)| *pixel).collect(), vectors }
    }

    fn unit_vectors(&self, tolerance: f64) -> impl Iterator<Item = &Vec<DVec3>> {
        self.vectors
            .iter()
            .filter(move |values| values.iter().all(|n| (n.length() - 1.0).abs() < tolerance))
    }

    fn samples(
        &self,
        values: &[DVec3],
        sample: fn(usize, DVec3) -> Sample,
    ) -> impl Iterator<Item = Sample> {
        self.pixels.iter().zip(values).map(move |(&pixel, &value)| sample(pixel, value))
    }
}

fn as_input(pixel: usize, n: DVec3) -> Sample {
    Sample { pixel, input: Input::Normal(n.normalize()), output: None }
}

fn as_output(pixel: usize, n: DVec3) -> Sample {
    Sample { pixel, input: Input::Unseen, output: Some(n) }
}

/// The simplest encoder that makes a layout's codes from some vector of each draw.
pub fn writer(
    draws: &[Debugged],
    texture: &Arc<Texture>,
    layout: Layout,
    noise: Noise,
) -> Option<Writer> {
    let data = Observations::new(
        texture.clone(),
        vec![as_input(0, DVec3::Z)],
        Source::Shaders,
        noise,
        Known::default(),
    );
    let mut all = Hypothesis::all_correct(&layout, &data);
    all.retain(|it| it.codec.quirks.rounds_plainly());
    all.extend(
        all.clone()
            .iter()
            .flat_map(|it| it.with_faults(&data))
            .filter(|it| *it.codec.fault != NEGATED),
    );
    all.sort_by_cached_key(|it| it.complexity(&data));
    all.iter().find_map(|it| {
        // The places in the shaders of the first vectors that fit, and their values.
        let under = |swizzle| {
            let hypothesis = it.under(Basis { swizzle, ..Basis::PLAIN });
            let test = Test::new(&hypothesis, &data);
            let in_draw = |draw: &Debugged| {
                let fits = |(_, values): &(_, &Vec<_>)| {
                    draw.samples(values, as_input).all(|it| test.explains(&it))
                };
                let (place, values) = draw.unit_vectors(2e-3).enumerate().find(fits)?;
                Some((place, Vec::from_iter(draw.samples(values, as_input))))
            };
            let (places, inputs): (Vec<usize>, Vec<_>) =
                draws.iter().map(in_draw).collect::<Option<_>>()?;
            Some((
                places.iter().sum::<usize>(),
                Writer { hypothesis, inputs: inputs.concat(), noise },
            ))
        };
        let (_, writer) = axis_changes().filter_map(under).min_by_key(|(places, _)| *places)?;
        // With fewer directions, chance could do that.
        let normals = writer.inputs.iter().filter_map(|it| it.input.normal(None));
        (count_directions(normals, 0.06) >= 3).then_some(writer)
    })
}

/// What a reader made of the codes, and whether that is what the writer's own decoder gives.
pub fn outputs(
    reader: &Debugged,
    texture: &Arc<Texture>,
    writer: &Writer,
) -> Option<(Vec<Sample>, bool)> {
    let seen = vec![as_input(0, DVec3::Z), as_output(0, DVec3::Z)];
    let data =
        Observations::new(texture.clone(), seen, Source::Shaders, writer.noise, Known::default());
    let correct =
        Hypothesis { codec: writer.hypothesis.codec.without_fault(), ..writer.hypothesis };
    let explains = |hypothesis: &Hypothesis, values: &[DVec3]| {
        let test = Test::new(hypothesis, &data);
        reader.samples(values, as_output).all(|it| test.explains(&it))
    };
    // A correct normal that is mirrored afterwards was only a step on the way.
    let mirrored = axis_changes().map(|swizzle| correct.under(Basis { swizzle, ..Basis::PLAIN }));
    let faulty = correct.with_faults(&data).into_iter().filter(|it| it.codec.fault.is_of_decoder());
    let faulty = faulty.flat_map(|it| [it, it.under(Basis::PLAIN)]);
    let decoders: Vec<_> = mirrored.chain(faulty).collect();
    let is_decoded = |values: &&Vec<DVec3>| decoders.iter().any(|it| explains(it, values));
    let unit = reader.unit_vectors(1e-5).filter(is_decoded).last();
    let mut values = unit.or_else(|| reader.vectors.iter().rfind(is_decoded))?.clone();

    // A decoder may rotate its vector before it normalises it, which keeps the angles between pixels.
    let angles = |values: &[DVec3]| {
        Vec::from_iter(values.windows(2).map(|it| it[0].normalize().dot(it[1].normalize())))
    };
    let has_same_angles = |other: &Vec<_>| {
        angles(other).iter().zip(angles(&values)).all(|(a, b)| (a - b).abs() < 3e-4)
    };
    if unit.is_none() && reader.unit_vectors(1e-5).any(has_same_angles) {
        values.iter_mut().for_each(|n| *n = n.normalize());
    }
    let is_texel = |sample: Sample| {
        sample.output.is_some_and(|n| {
            n.distance(correct.layout.vector(texture, sample.pixel).normalize()) < 0.02
        })
    };
    let proves_nothing =
        writer.decodes_on_fetch() && reader.samples(&values, as_output).all(is_texel);
    (!proves_nothing)
        .then(|| (reader.samples(&values, as_output).collect(), explains(&correct, &values)))
}
