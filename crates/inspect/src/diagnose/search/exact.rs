//! The exact search: the whole catalogue under ever more bases, by the bounded-error test.

use glam::DMat3;

use super::{
    Stage, coarse, layouts, rotated,
    shortlist::{catalogue, has_close_fit, polished, shortlist},
};
use crate::{
    catalogue::Kind,
    diagnose::model::{
        Basis, Container, Hypothesis, Layout, Observations, Source, axis_changes,
        bounded::{Test, distance},
    },
    io::npy::Element,
    parallel,
};

/// How many of the coarse search's results are followed up.
const MAX_LEADS: usize = 4;

pub const STAGES: &[Stage] = &[
    |data| with_plain_axes(&usual_codes(data), data),
    |data| with_plain_axes(&catalogue(&layouts::of_normals(data), data), data),
    |data| with_other_axes(&usual_codes(data), data),
    |data| with_other_axes(&catalogue(&layouts::of_normals(data), data), data),
    codes_anywhere,
    rotated::by_consensus,
    rotated::by_lattice,
    rotated::by_trial,
    last_resort,
];

fn usual_codes(data: &Observations) -> Vec<Hypothesis> {
    let mut usual = layouts::usual(data);
    // Three full floats from a script may be decoded normals, even if they lie on a format's grid.
    let texture = &data.texture;
    if usual.iter().any(|it| it.format.kind == Kind::Snorm)
        && (texture.container, texture.stride) == (Container::Npy, 3)
        && matches!(texture.element, Element::Float(32..))
    {
        usual.extend(layouts::of_normals(data));
    }
    catalogue(&usual, data)
}

/// In the layouts, and under the rotations, that the coarse search finds.
fn codes_anywhere(data: &Observations) -> Vec<Hypothesis> {
    if !(data.is_frame() || matches!(data.source, Source::RoundTrip)) {
        return Vec::new();
    }
    let (mut found, mut leads) = (Vec::new(), Vec::<Hypothesis>::new());
    for lead in coarse::finalists(data) {
        let Hypothesis { layout, codec, pose, .. } = lead;
        let is_same = |hypothesis: &Hypothesis| {
            hypothesis.layout == layout
                && hypothesis.pose.basis.rotation.abs_diff_eq(pose.basis.rotation, 0.05)
        };
        if leads.iter().any(is_same) {
            continue;
        }
        let mut all = catalogue(&[layout], data);
        // A decoder may undo the encoder's change of axes, which the fit did not look at.
        let may_rotate = data.is_frame() && data.known.basis.is_none();
        all.extend((may_rotate && codec.is_faulty()).then_some(lead));
        found.extend(if may_rotate {
            shortlist(&all, pose.basis.squared().as_slice(), data)
        } else {
            with_plain_axes(&all, data)
        });
        if !has_close_fit(&found, data) {
            let rotated: Vec<_> = all.iter().map(|it| it.under(pose.basis)).collect();
            found.extend(if may_rotate {
                polished(&rotated, data)
            } else {
                with_other_axes(&all, data)
            });
        }
        // A later lead is only a near miss of one that holds.
        leads.push(lead);
        if leads.len() == MAX_LEADS || has_close_fit(&found, data) {
            break;
        }
    }
    found
}

/// A codec outside the catalogue, wherever both ends of the chain were seen, and the nearest misses.
fn last_resort(data: &Observations) -> Vec<Hypothesis> {
    let (normals, codes) = (layouts::of_normals(data), layouts::usual(data));
    let mut ends = normals.clone();
    if matches!(data.source, Source::RoundTrip) {
        ends.push(Layout::as_stored(&data.texture));
    }
    let unknown = ends.into_iter().map(|layout| Hypothesis::unknown(layout, data));
    let mut all: Vec<_> =
        unknown.flat_map(|it| [vec![it], with_other_axes(&[it], data)].concat()).collect();

    all.extend(rotated::unknown(data));

    let misses = catalogue(if normals.is_empty() { &codes } else { &[] }, data);
    let mut misses = parallel::map(&misses, |hypothesis| {
        let test = Test::new(hypothesis, data);
        let each = data.first(50).iter().map(|sample| test.compare(sample));
        (each.map(|it| distance(it.predicted, it.measured).min(1.0)).sum::<f64>(), *hypothesis)
    });
    misses.sort_by(|a, b| a.0.total_cmp(&b.0));
    all.extend(misses.into_iter().take(3).map(|(_, it)| it));
    all
}

fn with_plain_axes(all: &[Hypothesis], data: &Observations) -> Vec<Hypothesis> {
    shortlist(all, &[data.known.basis.unwrap_or(Basis::PLAIN)], data)
}

/// Axes may be changed by the encoder alone, by both halves, or by the decoder alone.
fn with_other_axes(all: &[Hypothesis], data: &Observations) -> Vec<Hypothesis> {
    let mut bases = Vec::new();
    let sees_decoder = all.iter().any(|it| it.sees_decoder(data));
    for axes in axis_changes().skip(1).filter(|_| data.known.basis.is_none()) {
        // With all three negated it is no convention, but the fault of that name.
        let changes_space = data.has_inputs() && axes != -DMat3::IDENTITY;
        bases.extend(changes_space.then_some(Basis { rotation: axes, ..Basis::PLAIN }));
        bases.extend(sees_decoder.then_some(Basis { swizzle: axes, ..Basis::PLAIN }));
        let by_decoder = Basis { rotation: axes, swizzle: axes.transpose(), ..Basis::PLAIN };
        bases.extend((data.has_inputs() && sees_decoder && !data.is_frame()).then_some(by_decoder));
    }
    shortlist(all, &bases, data)
}
