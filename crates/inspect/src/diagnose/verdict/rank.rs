//! Scores the candidates and the leader's neighbours, and finds those that the data cannot tell apart.

use foldhash::HashMap;

use super::{
    score::{Scored, allowed_outliers},
    thresholds::*,
};
use crate::{
    catalogue::engine_faults::{NEGATED, UNCLAMPED_SQRT},
    diagnose::{
        fit::Aligner,
        model::{
            Basis, Extent, Hypothesis, Observations, Pose, Sample, Source, Status,
            bounded::{LARGE, Test},
            cell_of,
        },
    },
    parallel,
};

/// How many leaders are tried on every sample, and how many of each one's outliers the others then face.
const MAX_LEADERS: usize = 5;
const MAX_SUSPECTS: usize = 400;

/// The survivors that fit alike, simplest first, then the rest; and the number of the former.
/// The first has been tried on every sample.
pub fn rank<'a>(data: &'a Observations, candidates: &[Hypothesis]) -> (Vec<Scored<'a>>, usize) {
    let all: Vec<_> = data.samples.iter().collect();
    let mut trial: Vec<_> = data.first(data.spread).iter().chain(data.creases()).collect();
    let score = |these: &[Hypothesis], samples: &[&'a Sample]| {
        parallel::map(these, |it| Scored::new(*it, data, samples))
    };
    let mut ranked = score(candidates, &trial);
    let mut checked: Vec<Hypothesis> = Vec::new();
    let is_same = |a: &Hypothesis, b: &Hypothesis| {
        (a.layout, a.codec, a.extent, a.pose.basis.swizzle, a.pose.basis.is_mirrored())
            == (b.layout, b.codec, b.extent, b.pose.basis.swizzle, b.pose.basis.is_mirrored())
    };
    loop {
        let survivors = sort(&mut ranked, data);
        let Some(leader) = ranked.first().map(|it| it.hypothesis) else { return (ranked, 0) };
        if ranked[0].is_complete && checked.iter().any(|it| is_same(it, &leader)) {
            return (ranked, survivors);
        }
        if checked.len() >= MAX_LEADERS {
            ranked.retain(|it| it.is_complete);
        }
        if checked.len() > MAX_LEADERS {
            let survivors = sort(&mut ranked, data);
            return (ranked, survivors);
        }
        checked.push(leader);
        let leader = Scored::new(leader, data, &all);

        // A fault may touch so few pixels that only the leader's outliers show it.
        let suspects =
            leader.outcomes[data.spread..].iter().filter(|it| it.status == Status::Outlier);
        let known = trial.len();
        trial.extend(suspects.take(MAX_SUSPECTS).map(|it| it.sample));
        ranked.retain(|it| !is_same(&it.hypothesis, &leader.hypothesis));
        let mut untried = neighbours(&leader, data);
        untried.extend(
            ranked.iter().flat_map(|other| with_fault_of(&leader, &other.hypothesis, data)),
        );
        untried
            .retain(|new| ranked.iter().chain([&leader]).all(|it| !is_same(&it.hypothesis, new)));
        if data.is_statistical() {
            untried = parallel::flat_map(&untried, |it| refitted(it, data));
        }
        let is_outdated = |it: &mut Scored| trial.len() > known && it.survives && !it.is_complete;
        untried.extend(ranked.extract_if(.., is_outdated).map(|it| it.hypothesis));
        ranked.extend(score(&untried, &trial));
        ranked.push(leader);
    }
}

/// The leader's codec with no fault, and with each fault on all of the frame or on part.
fn neighbours(leader: &Scored, data: &Observations) -> Vec<Hypothesis> {
    let hypothesis = leader.hypothesis;
    let whole = hypothesis.with_faults(data);
    let may_be_part = data.has_inputs()
        && data.spread > 100
        && (data.is_statistical() || leader.count(Status::Outlier) > 0);
    // Rounding that is wrong on some pixels could be any fault's.
    let parts = whole
        .iter()
        .filter(|it| may_be_part && (it.codec.is_large || *it.codec.fault == UNCLAMPED_SQRT));
    let parts: Vec<_> = parts.map(|it| Hypothesis { extent: Extent::Part, ..*it }).collect();
    // Either part may be the negated one, and all of it is only another basis.
    let is_negated = |it: &&Hypothesis| *it.codec.fault == NEGATED;
    let is_mixed = !hypothesis.codec.is_faulty()
        && leader.count(Status::Outlier) > 10 * allowed_outliers(data);
    let opposite = Basis { rotation: -hypothesis.pose.basis.rotation, ..hypothesis.pose.basis };
    let opposites = parts
        .iter()
        .filter(is_negated)
        .filter(|_| is_mixed && hypothesis.pose.basis.complexity() > 0)
        .map(|it| it.under(opposite));
    let whole = whole.iter().filter(|it| !is_negated(it) || it.pose.basis.complexity() == 0);
    let correct =
        Hypothesis { codec: hypothesis.codec.without_fault(), extent: Extent::Whole, ..hypothesis };
    // With depth as the reference, correct decoded normals are only `xyz`.
    let correct = (hypothesis.layout.holds_codes() || !data.is_statistical()).then_some(correct);
    whole.chain(&parts).copied().chain(opposites).chain(correct).collect()
}

/// The search finds no fault on part of a frame with a reference, so the leader's is tried in other encodings too.
fn with_fault_of(leader: &Scored, other: &Hypothesis, data: &Observations) -> Vec<Hypothesis> {
    let Hypothesis { layout, codec, extent, .. } = leader.hypothesis;
    let is_alternative = other.layout == layout && other.codec.encoding != codec.encoding;
    if data.is_statistical() || extent == Extent::Whole || !is_alternative {
        return Vec::new();
    }
    let same = other.with_faults(data).into_iter().filter(|it| it.codec.fault == codec.fault);
    same.map(|it| Hypothesis { extent, ..it }).collect()
}

fn refitted(hypothesis: &Hypothesis, data: &Observations) -> Option<Hypothesis> {
    let start = Pose { fractions: [0.45; 2], ..hypothesis.pose };
    Some(Aligner::coarse(hypothesis, data, 600)?.fit([start], 6)?.hypothesis)
}

/// Gives the number of survivors that fit as well as the best.
fn sort(ranked: &mut Vec<Scored>, data: &Observations) -> usize {
    // A filter has more ways to be right at each pixel, an unknown codec has any number, and a fault
    // that changes nothing in smooth data has only had its pose fitted once more. None may win by its loss.
    let handicap = |scored: &Scored| {
        let Hypothesis { codec, pose, .. } = scored.hypothesis;
        let is_idle = codec.is_faulty()
            && pose.noise_scale < SMOOTH
            && data.is_statistical()
            && scored.count(Status::Affected) == 0;
        (codec.encoding.is_none(), codec.filter().is_some() || is_idle)
    };
    let best = ranked
        .iter()
        .filter(|it| it.survives)
        .min_by(|a, b| handicap(a).cmp(&handicap(b)).then(a.mean_loss().total_cmp(&b.mean_loss())));
    // A survivor that is far less likely than a hypothesis which failed has only hidden the same misfit in more noise.
    let is_outdone = |scored: &Scored| {
        let mut others =
            ranked.iter().filter(|other| other.hypothesis.layout == scored.hypothesis.layout);
        others.any(|other| other.mean_loss() + 2.0 * RATIO_SLACK.end() < scored.mean_loss())
    };
    let best = best.filter(|it| !(data.is_statistical() && is_outdone(it)));
    let mut is_tied: Vec<_> = ranked
        .iter()
        .map(|scored| {
            best.is_some_and(|best| {
                scored.survives
                    && handicap(scored).0 == handicap(best).0
                    && fits_as_well(scored, best, data)
            })
        })
        .collect();
    // On a symmetric object, flipped rows under a mirrored basis are the same as neither.
    let is_upright = |at: usize| is_tied[at] && !ranked[at].hypothesis.layout.is_upside_down;
    if (0..ranked.len()).any(is_upright) {
        for (is_tied, Scored { hypothesis: it, .. }) in is_tied.iter_mut().zip(ranked.iter()) {
            *is_tied &=
                !it.layout.is_upside_down || it.pose.basis.is_mirrored() == data.known.is_mirrored;
        }
    }
    let mut order: Vec<_> = is_tied.into_iter().zip(ranked.drain(..)).collect();
    order.sort_by_cached_key(|(is_tied, scored)| {
        let misfit = if *is_tied { 0 } else { (50.0 * misfit(scored, data)) as i64 };
        (!is_tied, misfit, scored.hypothesis.complexity(data))
    });
    let count = order.iter().filter(|(is_tied, _)| *is_tied).count();
    ranked.extend(order.into_iter().map(|(_, it)| it));
    count
}

/// What orders the hypotheses that did not survive. One that assumes more must explain much more.
fn misfit(scored: &Scored, data: &Observations) -> f64 {
    let Hypothesis { codec, extent, .. } = scored.hypothesis;
    let assumptions = u8::from(codec.is_faulty()) + u8::from(extent == Extent::Part);
    let explained = scored.explained(data.spread);
    match codec.encoding {
        // Only NaNs are wrong with it.
        _ if scored.holds_where_finite && !codec.is_faulty() && !data.is_statistical() => {
            f64::from(codec.encoding.is_none()) - 10.0
        }
        // It fits any scattered normals a little, and the report finds those that really are negated.
        _ if *codec.fault == NEGATED && extent == Extent::Part => f64::MAX,
        _ if data.is_statistical() => scored.mean_loss() + 0.1 * f64::from(assumptions),
        Some(_) if scored.count(Status::Affected) == 0 && scored.is_unrounded(data) => 0.0,
        // Codes that are nearly right show at least where the normal lies.
        Some(_) if scored.hypothesis.predicts_codes() => {
            0.1 * f64::from(assumptions) - explained.max(0.3 * scored.near(data.spread, LARGE))
        }
        Some(_) => 0.1 * f64::from(assumptions) - explained,
        None => 0.02 * f64::from(assumptions) - 0.1 - 0.1 * explained,
    }
}

/// Whether `it` falls short of `best` by no more than chance, or the data's last digits, would explain.
fn fits_as_well(scored: &Scored, best: &Scored, data: &Observations) -> bool {
    // Neighbours share a bump, so with depth as the reference it is groups of like directions that vary independently.
    let (excess, mut groups) =
        (scored.mean_loss() - best.mean_loss(), HashMap::<_, f64>::default());
    for ((sample, own), best) in data.samples.iter().zip(&scored.losses).zip(&best.losses) {
        let cell = data.rough_normal(sample).filter(|_| data.is_statistical()).map(cell_of);
        *groups.entry(cell.ok_or(sample.pixel)).or_default() += own - best - excess;
    }
    let by_chance = STANDARD_ERRORS * groups.values().map(|sum| sum * sum).sum::<f64>().sqrt()
        / scored.losses.len() as f64;
    if data.is_statistical() {
        // A fault's gain lies in few groups, and yet is no chance.
        let lacks_fault = !scored.hypothesis.codec.is_faulty()
            && best.count(Status::Affected) > allowed_outliers(data) / 4;
        return excess
            <= RATIO_SLACK.start()
                + by_chance.min(if lacks_fault { 0.0 } else { *RATIO_SLACK.end() });
    }
    // A search rounds the reference less than a plain encoder does, and is nearer by that even if it is wrong.
    let test = Test::new(&best.hypothesis, data);
    let head_start = match best.hypothesis.codec.encoding.filter(|it| it.searches()) {
        Some(encoding) if encoding.stores_vector() => 0.25,
        Some(_) => 0.02,
        None => 0.0,
    };
    // Typed digits say no more than that they are within their tolerance.
    matches!(data.source, Source::Pixels)
        || excess <= by_chance + 0.02 * test.output_tolerance + head_start * test.input_tolerance
}
