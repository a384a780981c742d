//! The verdict on a survey. It shows gross faults and cannot judge rounding, so depth is enough for it.

use glam::DVec3;

use super::{
    convention::Convention,
    depth::{Geometry, Lens, Point, cell_of},
    error_maps::ErrorMaps,
    fit::{Fate, Fit, Match},
    interpretation::Interpretation,
    layout::Layout,
    leftovers::{self, Cause, Compared, Leftovers},
    picture::Picture,
    report,
    survey::Survey,
    variants::Mistake,
    verdict::{Candidate, Diagnosis, Finding, Verdict},
};
use crate::{
    catalogue::{Encoding, Fault, angle_deg},
    registry::Choice,
};

/// A fit has five unknowns, so with fewer directions than this nearly anything would fit.
const FEWEST_DIRECTIONS: usize = 6;
/// Past this distance between unit vectors, about 35 degrees, a pixel is wrong and not merely bumpy.
const OUTLIER: f64 = 0.6;
/// The most that a right reading is off once bumps are averaged out: 1.5 degrees, and this share of the bumps.
const BIAS: [f64; 2] = [0.026, 0.3];

pub fn judge(
    picture: &Picture,
    geometry: &Geometry,
    survey: &Survey,
) -> (Diagnosis, Option<ErrorMaps>) {
    let count_with = |lens| count_directions(geometry, lens);
    let Some(best) = survey.best() else {
        return (report::few_directions(count_with(geometry.lenses[0])), None);
    };
    let equals = &survey.fits[..survey.equal];
    let matches: Vec<_> = geometry.points.iter().map(|it| best.match_at(picture, it)).collect();
    let relatives = best.of.faulty_relatives(picture, geometry);
    let bias = bias(best, picture, geometry);
    let is_trusted = bias < BIAS[0] + BIAS[1] * best.pose.bumps
        && best.pose.followers() > 0.6
        && best.gain() > 0.5;
    // A fit that has failed can have any lens.
    let directions = count_with(geometry.lenses[0]).min(if is_trusted {
        count_with(best.pose.lens)
    } else {
        usize::MAX
    });

    let mut diagnosis = if directions < FEWEST_DIRECTIONS {
        report::few_directions(directions)
    } else {
        Diagnosis::new(
            Verdict::Unexplained,
            "No reading of the buffer follows the depth's surfaces closely enough to be named. Strong normal maps can do that, as can a depth buffer from another frame.",
        )
    };
    let leaders = survey.fits.iter().take(report::MOST_CANDIDATES);
    diagnosis.candidates = leaders.map(|it| candidate(it, picture, geometry)).collect();
    if is_trusted || directions < FEWEST_DIRECTIONS {
        diagnosis.list_alternatives(equals.iter().map(|fit| &fit.of.mode));
    }
    let is_ruled_out = |fault: &Fault| {
        relatives
            .iter()
            .any(|it| it.mode.fault() == fault && share_changed(it, best, geometry) > 0.05)
            && equals.iter().all(|fit| fit.of.mode.fault() != fault)
    };
    diagnosis.untested = <&Fault>::all()
        .filter(|fault| ![Fault::none(), best.of.mode.fault()].contains(fault))
        .filter(|fault| !fault.is_of_tangent_frame() && !is_ruled_out(fault))
        .collect();

    if is_trusted && directions >= FEWEST_DIRECTIONS {
        diagnosis.layout = Some(best.of.place.storage.layout.clone());
        let (leftovers, cause) = left_over(best, &relatives, &matches, picture, geometry);
        (diagnosis.verdict, diagnosis.findings) = (leftovers.verdict, leftovers.findings);
        if best.of.is_faulty() {
            name_the_fault(&mut diagnosis, best, is_certain(equals, picture), &matches, geometry);
        } else {
            clear_the_codec(&mut diagnosis, equals, cause, geometry);
        }
        if best.of.place.rows_from_bottom {
            report::add_flipped_rows(
                &mut diagnosis,
                if geometry.is_of_depth() { "depth" } else { "reference" },
            );
        }
        let [bumps, bias] = [best.pose.bumps, bias].map(f64::to_degrees);
        diagnosis.paragraphs.push(if geometry.is_of_depth() {
            format!(
                "The evidence: over {directions} directions, and with a field of view of {:.0} degrees, half of the normals are within {bumps:.1} degrees of the depth's surfaces, and they are {bias:.1} off once bumps are averaged out. Depth cannot show rounding, nor that every normal is negated or mirrored.",
                best.pose.lens.fov_deg(picture.height)
            )
        } else {
            format!("The evidence: over {directions} directions, half of the normals are within {bumps:.1} degrees of what that predicts. Their rounding was not judged.")
        });
        diagnosis.paragraphs.extend(report::ties(&diagnosis));
    }

    let angles = geometry.points.iter().zip(&matches).map(|(point, it)| {
        let n = best.truth(point);
        let predicted = if it.is_faulty { best.of.seen_if_faulty(n) } else { n };
        (point.pixel, [best.seen(picture, point.pixel), predicted].map(|it| angle_deg(n, it)))
    });
    (diagnosis, Some(ErrorMaps::new(picture, &best.of.mode, angles)))
}

/// Whether the fault of the first of these `equals` is the only account of the buffer.
fn is_certain(equals: &[Fit], picture: &Picture) -> bool {
    let best = &equals[0].of;
    let agrees = |Fit { of, .. }: &Fit| {
        let layout = &of.place.storage.layout;
        of.fault_name() == best.fault_name()
            && (matches!(layout, Layout::Channels(_)) || *layout == best.place.storage.layout)
    };
    let is_undone_by_view = picture.is_srgb && best.variants.mistake == Some(Mistake::Gamma);
    equals.iter().all(agrees) && !best.may_have_lost_z(picture) && !is_undone_by_view
}

/// The share of the samples that a fault would plainly change.
fn share_changed(of: &Interpretation, fit: &Fit, geometry: &Geometry) -> f64 {
    let is_plain = |it: &&Point| is_changed(of, fit.truth(it), 0.1 + 2.0 * fit.pose.bumps);
    geometry.samples.iter().filter(is_plain).count() as f64 / geometry.samples.len() as f64
}

fn is_changed(of: &Interpretation, n: DVec3, by: f64) -> bool {
    of.seen_if_faulty(n).distance(n) > by
}

/// What can be said of the pixels that `best` does not explain, and the name of any fault that does.
fn left_over(
    best: &Fit,
    relatives: &[Interpretation],
    matches: &[Match],
    picture: &Picture,
    geometry: &Geometry,
) -> (Leftovers, Option<&'static str>) {
    let folds = best.of.mode.encoding().is_some_and(Encoding::folds);
    let compare = |(index, it): (usize, &Match)| {
        let (place, truth) = (&best.of.place, it.predicted);
        let [codes, left, above] = [0, 1, picture.width]
            .map(|back| place.codes(picture, geometry.points[index].pixel.saturating_sub(back)));
        let is_on_seam = folds && truth.z < 0.0 && truth.truncate().abs().min_element() < 0.06;
        Compared {
            index,
            truth,
            seen: if place.is_written(codes) { it.seen } else { DVec3::ZERO },
            is_wrong: truth.distance(it.seen) > OUTLIER.max(0.3 + 2.5 * best.pose.bumps),
            is_edge: is_on_seam && [left, above] != [codes; 2],
        }
    };
    let compared: Vec<_> = matches.iter().enumerate().map(compare).collect();
    let near = 0.08 + 2.0 * best.pose.bumps.min(0.2);
    let mut causes = vec![Cause::negation(|it| it.truth.distance(-it.seen) < OUTLIER)];
    causes.extend(relatives.iter().map(|of| Cause {
        name: of.fault_name(),
        message: report::what_is_wrong(&of.mode, of.variants.mistake),
        explains: Box::new(move |it| {
            let codes = of.place.codes(picture, geometry.points[it.index].pixel);
            of.spoiled(it.truth).distance(of.undone(codes)) < near
        }),
    }));
    // A lossy fault makes bumps larger too.
    let leftovers =
        leftovers::explain(&compared, &causes, if best.of.is_lossy() { 0.02 } else { 0.003 });
    let cause = leftovers.cause.map(|index| causes[index].name);
    (leftovers, cause)
}

fn name_the_fault(
    diagnosis: &mut Diagnosis,
    best: &Fit,
    is_certain: bool,
    matches: &[Match],
    geometry: &Geometry,
) {
    let Fit { of, .. } = best;
    let changed: Vec<_> = geometry
        .points
        .iter()
        .zip(matches)
        .filter(|(point, _)| is_changed(of, best.truth(point), 0.05))
        .collect();
    let affected = changed.iter().filter(|(_, it)| it.is_faulty).count();
    let message = report::what_is_wrong(&of.mode, of.variants.mistake);
    let share = affected as f64 / matches.len() as f64;
    diagnosis.findings.insert(0, Finding::new(of.fault_name(), share, message));
    let (verdict, is) = if is_certain && diagnosis.verdict == Verdict::Healthy {
        (Verdict::Fault, "is")
    } else {
        (Verdict::Insufficient, "may be")
    };
    let extent = if 10 * affected < 9 * changed.len() { " on part of the frame" } else { "" };
    diagnosis
        .conclude(verdict, format!("It {is} {}, with {}{extent}.", of.describe(), of.fault_name()));
    diagnosis.paragraphs.extend(report::cure(&of.mode));
}

/// The first of the `equals` is a right codec. `cause` is a fault of its leftovers.
fn clear_the_codec(
    diagnosis: &mut Diagnosis,
    equals: &[Fit],
    cause: Option<&'static str>,
    geometry: &Geometry,
) {
    let own = equals[0].of.describe();
    report::conclude_from_leftovers(diagnosis, &own, cause);
    if diagnosis.verdict != Verdict::Healthy {
        return;
    }
    let is_rival = |it: &&Fit| {
        it.of.is_fault_of(&equals[0].of)
            || it.pose.share_of(Fate::Faulty) * share_changed(&it.of, it, geometry) > 0.1
    };
    match equals.iter().find(is_rival) {
        Some(Fit { of, .. }) => diagnosis.conclude(
            Verdict::Insufficient,
            format!(
                "It may be a right {own}. But {}, with {}, fits as well.",
                of.describe(),
                of.fault_name()
            ),
        ),
        None => diagnosis.conclude(
            Verdict::Healthy,
            format!("The normals follow the geometry, as {own}. Depth shows only gross faults."),
        ),
    }
}

fn candidate(fit: &Fit, picture: &Picture, geometry: &Geometry) -> Candidate {
    let matches: Vec<_> = geometry.samples.iter().map(|it| fit.match_at(picture, it)).collect();
    let convention = Convention {
        rows_from_bottom: fit.of.place.rows_from_bottom,
        ..Convention::fitted(fit.pose.rotation)
    };
    let space = if !geometry.is_of_depth() {
        convention.squared().unwrap_or(convention).describe(false)
    } else if convention.squared().is_some() {
        "view space".into()
    } else {
        format!(
            "from view space, {}",
            convention.describe(false).replace(", as into view space", "")
        )
    };
    let explained = matches.iter().filter(|it| it.predicted.distance(it.seen) < OUTLIER).count();
    Candidate {
        mode: fit.of.mode.clone(),
        mistake: fit.of.variants.mistake.map(Mistake::name),
        convention: fit.of.variants.describe(space),
        error: report::misfit(matches.iter().map(|it| (it.predicted, it.seen))),
        explained: explained as f64 / matches.len() as f64,
    }
}

/// How far off the fit is, in radians, once bumps and facets are averaged out. A wrong encoding moves like
/// directions alike wherever they are, and a bump does not, so pixels that lie far apart are multiplied.
fn bias(fit: &Fit, picture: &Picture, geometry: &Geometry) -> f64 {
    let offset = |point: &Point| {
        let Match { predicted, seen, .. } = fit.match_at(picture, point);
        let place = picture.place_of(point.pixel);
        let is_written = fit.of.place.is_written(fit.of.place.codes(picture, point.pixel));
        (is_written && predicted.distance(seen) < OUTLIER).then(|| {
            (
                fit.truth(point),
                place / picture.height as f64,
                (seen - predicted).reject_from_normalized(predicted.normalize_or_zero()),
            )
        })
    };
    let all: Vec<_> = geometry.samples.iter().filter_map(offset).collect();
    let (mut products, mut weights) = (0.0, 0.0);
    for (at, (n, place, offset)) in all.iter().enumerate() {
        for other in all[..at].iter().filter(|other| other.0.distance_squared(*n) < 0.3 * 0.3) {
            let weight = other.1.distance(*place).min(0.25).powi(2);
            (products, weights) = (products + weight * offset.dot(other.2), weights + weight);
        }
    }
    if weights == 0.0 { OUTLIER } else { (products / weights).max(0.0).sqrt() }
}

fn count_directions(geometry: &Geometry, lens: Lens) -> usize {
    let mut directions: Vec<DVec3> = Vec::new();
    for n in geometry.samples.iter().map(|point| lens.normal(point)) {
        if directions.iter().all(|known| cell_of(*known) != cell_of(n) && known.distance(n) > 0.25)
        {
            directions.push(n);
        }
    }
    directions.len()
}
