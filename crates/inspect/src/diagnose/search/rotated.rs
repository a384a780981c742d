//! The stages for decoded normals whose encoder was given another space than the reference's.

use glam::DMat3;

use super::{
    lattice, layouts,
    shortlist::{catalogue, has_close_fit, polished, shortlist},
};
use crate::{
    catalogue::{Encoding, Format, Kind},
    diagnose::{
        fit::Aligner,
        model::{
            AssumedCodec, Basis, Detail, Hypothesis, Layout, Observations, Origin, Pose, Sample,
            axis_changes, reorderings,
        },
    },
    parallel,
};

/// Decoded normals in another space. Most faults leave enough of them right to show the rotation.
pub fn by_consensus(data: &Observations) -> Vec<Hypothesis> {
    let of_layout = |layout: Layout| {
        let rotation = rotation_of(layout, data)?.rotation;
        // It may be a step off, since no codec's own rounding went into it.
        let fitted =
            |swizzle| Basis { swizzle, origin: Origin::Fitted(4), ..Basis::fitted(rotation) };
        let all = catalogue(&[layout], data);
        let square: Vec<_> = axis_changes().filter_map(|it| fitted(it).squared()).collect();
        let on_axes = shortlist(&all, &square, data);
        if has_close_fit(&on_axes, data) {
            return Some(on_axes);
        }
        let (filters, others): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|it| it.codec.filter().is_some());
        let mut near = shortlist(&others, &Vec::from_iter(reorderings().map(fitted)), data);
        if !has_close_fit(&near, data) {
            // A filter shifts the image, which looks like a little more rotation.
            let plain = filters.iter().filter(|hypothesis| {
                !hypothesis.codec.is(Encoding::searches)
                    && hypothesis.codec.quirks == Default::default()
            });
            near.extend(plain.map(|it| it.under(fitted(DMat3::IDENTITY))));
        }
        Some(polished(&near, data))
    };
    free_normals(data).into_iter().filter_map(of_layout).flatten().collect()
}

/// Normals that were stored in view space, and decoded back to the world.
pub fn by_lattice(data: &Observations) -> Vec<Hypothesis> {
    let of_layout = |layout: Layout| {
        let neighbours = lattice::neighbours(&layout, data)?;
        Some(parallel::flat_map(&layouts::hypotheses(&layout, data), |correct| {
            let bases = lattice::bases(correct, neighbours, data);
            let faulty = if bases.is_empty() { Vec::new() } else { correct.with_faults(data) };
            shortlist(&[vec![*correct], faulty].concat(), &bases[..bases.len().min(48)], data)
        }))
    };
    free_normals(data).into_iter().filter_map(of_layout).flatten().collect()
}

/// For a fault that leaves too little right: the best of many rotations.
pub fn by_trial(data: &Observations) -> Vec<Hypothesis> {
    let mut wrong = free_normals(data);
    let is_mostly_right = |layout: &Layout| {
        let basis = consensus(*layout, data).map_or(Basis::PLAIN, |it| it.pose.basis);
        let is_right = |sample: &&Sample| {
            data.rough_normal(sample).is_some_and(|n| {
                basis.inwards(n).distance(layout.vector(&data.texture, sample.pixel)) < 0.1
            })
        };
        4 * data.first(200).iter().filter(is_right).count() > 3 * data.first(200).len()
    };
    if wrong.iter().any(is_mostly_right) {
        wrong.clear();
    }
    let mut all = catalogue(&wrong, data);
    // A fault turns the length that `best-fit` has picked into noise, which no rotation fits.
    all.retain(|hypothesis| {
        hypothesis.codec.is_large
            && hypothesis.codec.detail == Detail::None
            && !hypothesis.codec.is(|it| it.stores_vector() && it.searches())
    });
    // Formats of one kind go wrong alike, so the first of each finds the rotation for the others.
    let family = |hypothesis: &Hypothesis| {
        let is_remapped =
            hypothesis.codec.format.kind == Kind::Unorm || hypothesis.codec.quirks.remaps;
        (
            hypothesis.layout,
            hypothesis.codec.encoding,
            hypothesis.codec.fault,
            is_remapped,
            hypothesis.codec.quirks.saturates,
        )
    };
    let is_first = |&at: &usize| all[..at].iter().all(|it| family(it) != family(&all[at]));
    let trials = (0..all.len()).filter(is_first).flat_map(|at| {
        [false, true].map(|rotates_back| all[at].under(Basis { rotates_back, ..Basis::PLAIN }))
    });
    parallel::flat_map(&Vec::from_iter(trials), |first| {
        let fit = Aligner::coarse(first, data, 48).and_then(|it| it.fit(it.starts(None, 4), 14));
        let pose = fit
            .map(|it| it.hypothesis.pose)
            .filter(|it| it.noise_scale < 0.03 && it.fractions[1] > 0.7);
        let relatives = |basis| {
            all.iter().filter(|it| family(it) == family(first)).map(move |it| it.under(basis))
        };
        pose.map(|pose| polished(&Vec::from_iter(relatives(pose.basis)), data)).unwrap_or_default()
    })
}

/// The layouts of decoded normals, if their basis is not known.
fn free_normals(data: &Observations) -> Vec<Layout> {
    if data.known.basis.is_some() { Vec::new() } else { layouts::of_normals(data) }
}

/// Any correct codec, under the rotation that most normals agree on.
pub fn unknown(data: &Observations) -> Vec<Hypothesis> {
    let under = |layout| Some(Hypothesis::unknown(layout, data).under(rotation_of(layout, data)?));
    free_normals(data).into_iter().filter_map(under).collect()
}

/// The consensus made exact, if there is one and it turns them at all.
fn rotation_of(layout: Layout, data: &Observations) -> Option<Basis> {
    let rough = consensus(layout, data).filter(|it| it.pose.noise_scale < 0.05)?;
    let basis = Aligner::fine(&rough, data, 800).fit([rough.pose], 12)?.hypothesis.pose.basis;
    Some(basis).filter(|it| !it.rotation.abs_diff_eq(DMat3::IDENTITY, 0.005))
}

/// The pose that carries most true normals onto the decoded ones.
fn consensus(layout: Layout, data: &Observations) -> Option<Hypothesis> {
    let any = Hypothesis::new(
        layout,
        AssumedCodec::unknown(Format::with_bits(Kind::Unorm, &[16; 2])),
        data,
    );
    let aligner = Aligner::coarse(&any, data, 256)?;
    let starts = aligner.starts(None, 12).into_iter().map(|it| Pose { noise_scale: 0.03, ..it });
    Some(aligner.fit(starts, 8)?.hypothesis)
}
