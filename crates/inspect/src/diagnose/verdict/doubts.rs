//! The reasons for which a hypothesis that fits is not yet a verdict.

use foldhash::HashSet;
use glam::{DVec3, DVec4};

use super::{
    score::{Scored, strays},
    space,
    thresholds::*,
};
use crate::{
    catalogue::{Encoding, Fault, engine_faults::NEGATED},
    diagnose::model::{
        Camera, Extent, Hypothesis, Observations, Origin, Path, Sample, Source, Status,
        count_directions,
    },
};

#[derive(Clone, PartialEq)]
pub enum Doubt {
    Blank,
    NoGeometry,
    FewDirections(usize),
    StrongNormalMaps,
    ImplausibleCamera,
    /// The picture fits as a viewport in a corner, whose size the data does not pin down.
    OffCentre,
    /// Another encoding would fit with another camera, and move the normals by this much.
    AmbiguousEncoding(f64),
    /// The survivor at this place names other faults.
    Conflict(usize),
    FaultOnFewDirections,
    SignMayBeElsewhere,
    NoLowerHemisphere,
    SrgbTarget,
    MayBeTexels,
    NeverStored,
    /// A decoder with any of these faults would give the same.
    DecoderUnproven(Vec<&'static Fault>),
    DecoderNotSeen,
    OtherSpace,
    Mirrored,
    Leaning,
    Card(CardDoubt),
}

/// What is wrong with a screenshot of the test card.
#[derive(Clone, Copy, PartialEq)]
pub enum CardDoubt {
    Partial,
    TooSmall,
    BurntOut,
    TooDark,
    Light,
}

/// Whether the data could have refuted a hypothesis at all.
pub fn about_power(data: &Observations, best: Option<&Scored>) -> Option<Doubt> {
    match data.source {
        Source::Pixels => return None,
        _ if data.texture.is_blank() => return Some(Doubt::Blank),
        Source::Alone => return Some(Doubt::NoGeometry),
        _ => {}
    }
    let best = best.map(|it| &it.hypothesis);
    let is_free = |it: &Hypothesis| {
        matches!(it.pose.basis.origin, Origin::Fitted(_))
            || it.codec.is_faulty() && it.pose.basis.complexity() > 0
    };
    let (fewest, separation) = match data.source {
        Source::Depth { .. } => DEPTH_DIRECTIONS,
        Source::Reference { .. } if best.is_some_and(is_free) => FITTED_DIRECTIONS,
        _ => EXACT_DIRECTIONS,
    };
    let camera = best.and_then(|it| it.pose.camera).filter(|it| FOV_DEG.contains(&it.fov_deg()));
    let camera = camera.as_ref().or(data.cameras().first());
    let count = count_directions(
        data.first(data.spread).iter().filter_map(|it| it.input.normal(camera)),
        separation,
    );
    (count < fewest).then_some(Doubt::FewDirections(count))
}

/// Whether the best survivor's encoding and fault could be others.
pub fn about_name(
    data: &Observations,
    survivors: &[Scored],
    ambiguity: Option<[f64; 2]>,
    loses_normals: bool,
) -> Option<Doubt> {
    let (best, it) = (&survivors[0], &survivors[0].hypothesis);
    let fault_directions = match it.extent {
        _ if data.is_statistical() => FAULT_DIRECTIONS[1],
        // A NaN for just the codes outside the disc is no chance, even at one pole.
        _ if !it.codec.is_large => (0, 0.0),
        // An exact code for the opposite normal is no chance, even on one face.
        Extent::Part if *it.codec.fault != NEGATED || it.codec.encoding.is_none() => {
            FAULT_DIRECTIONS[0]
        }
        _ => (0, 0.0),
    };
    let is_depth = data.is_statistical();
    let is_implausible = |it: Camera| !it.is_fov_given && !FOV_DEG.contains(&it.fov_deg());
    let conflict = survivors.iter().position(|other| conflicts(other, best, data));
    let is_weak = || !best.affects(data, fault_directions) || ignores_codes(data, it);
    let keeps_length =
        it.codec.is(Encoding::stores_vector) && !it.codec.reference(Path::Faulty).normalizes();
    let is_off_centre = |it: Camera| it.centre.length() > OFF_CENTRE * data.texture.height as f64;
    let doubts = [
        it.pose.camera.is_some_and(is_off_centre).then_some(Doubt::OffCentre),
        it.pose.camera.is_some_and(is_implausible).then_some(Doubt::ImplausibleCamera),
        (is_depth && it.pose.noise_scale > MOST_NOISE).then_some(Doubt::StrongNormalMaps),
        (!data.has_inputs() && !space::is_usual(it.pose.basis.swizzle))
            .then_some(Doubt::OtherSpace),
        conflict.map(Doubt::Conflict),
        ambiguity
            .filter(|it| !(it[0] <= AMBIGUITY[0] && it[1] <= AMBIGUITY[1]))
            .map(|it| Doubt::AmbiguousEncoding(it[1])),
        (it.codec.is_faulty() && is_weak()).then_some(Doubt::FaultOnFewDirections),
        (is_depth && (loses_normals || may_drop_sign(data, best)))
            .then_some(Doubt::NoLowerHemisphere),
        (loses_normals && sign_may_be_elsewhere(data, it)).then_some(Doubt::SignMayBeElsewhere),
        (data.texture.is_srgb && it.codec.fault.name == "gamma").then_some(Doubt::SrgbTarget),
        (keeps_length && !data.known.is_decoded && data.is_frame()).then_some(Doubt::MayBeTexels),
    ];
    doubts.into_iter().flatten().next()
}

/// Whether a survivor with no fault could still be wrong.
pub fn about_health(data: &Observations, survivors: &[Scored]) -> Option<Doubt> {
    let (best, it) = (&survivors[0], &survivors[0].hypothesis);
    let survives = |fault: &&'static Fault| {
        let mut whole =
            survivors.iter().map(|it| &it.hypothesis).filter(|it| it.extent == Extent::Whole);
        fault.is_of_decoder() && whole.any(|it| it.codec.fault == *fault && it.codec.is_large)
    };
    let unproven: Vec<_> = Fault::of_codecs().filter(survives).collect();
    let results = || best.outcomes.iter().map(|it| it.measured);
    let (is_unknown, sees_decoder) = (it.codec.encoding.is_none(), it.sees_decoder(data));
    // Nothing is known of how an unknown decoder goes wrong, so it must be seen in every octant.
    let octants =
        || results().filter(|n| n.abs().min_element() > 0.1).map(|n| n.cmplt(DVec3::ZERO));
    let is_unproven = match is_unknown {
        true => data.known.is_decoded && octants().collect::<HashSet<_>>().len() < 8,
        false => sees_decoder && !unproven.is_empty(),
    };
    let is_exact = || best.outcomes.iter().all(|it| it.measured.distance(it.predicted) < 1e-6);
    let doubts = [
        (is_unknown && data.is_frame() && is_exact()).then_some(Doubt::NeverStored),
        (matches!(data.source, Source::Shaders) && !sees_decoder).then_some(Doubt::DecoderNotSeen),
        is_unproven.then_some(Doubt::DecoderUnproven(unproven)),
    ];
    doubts.into_iter().flatten().next().or_else(|| space::doubt(data, it))
}

/// An encoder that drops the sign of z mirrors the normals that face -Z, as a left-handed space does.
fn may_drop_sign(data: &Observations, best: &Scored) -> bool {
    let (it, lower) = (&best.hypothesis, best.outcomes.iter().filter(|it| it.measured.z < -0.1));
    it.layout.channels.count() == 2
        && it.pose.basis.is_mirrored()
        && !space::is_view_space(it)
        && lower.count() <= strays(data)
}

fn conflicts(other: &Scored, best: &Scored, data: &Observations) -> bool {
    let (own, its) = (&best.hypothesis, &other.hypothesis);
    // A fault that changes nothing here is only untested.
    let affected = other.count(Status::Affected);
    let shows = match its.extent {
        Extent::Whole => affected > strays(data),
        Extent::Part => {
            affected >= 5.max(4 * other.count(Status::Outlier))
                && other.affects(data, FAULT_DIRECTIONS[0])
        }
    };
    let is_same_place = own.layout.channels == its.layout.channels
        || own.layout.extends(&its.layout)
        || its.layout.extends(&own.layout);
    own.layout.is_upside_down != its.layout.is_upside_down
        || own.codec.fault != its.codec.fault && (own.codec.is_faulty() || shows)
        || own.codec.is_faulty() && !is_same_place
}

/// Whether a decoder gives each sample's result for other codes too, as one that clamps them does.
fn ignores_codes(data: &Observations, it: &Hypothesis) -> bool {
    let (decoder, step) = (it.codec.reference(Path::Faulty), 0.02 * it.codec.format.code_max());
    let ignores = |codes| {
        [DVec4::X, DVec4::Y]
            .iter()
            .all(|way| decoder.load(codes + way * step).distance(decoder.load(codes)) < 1e-6)
    };
    !data.has_inputs() && data.samples.iter().all(|sample| ignores(it.codes(data, sample.pixel)))
}

/// Whether some bit outside the layout tells the two hemispheres apart, or a clamp may have emptied it.
fn sign_may_be_elsewhere(data: &Observations, it: &Hypothesis) -> bool {
    let is_lower = |sample: &Sample| {
        Some((sample.pixel, it.pose.input(sample).filter(|n| n.z.abs() > 0.05)?.z < 0.0))
    };
    let samples: Vec<_> = data.first(500).iter().filter_map(is_lower).collect();
    let tells = |(channel, bit): (usize, u32)| {
        let agrees = |&&(pixel, is_lower): &&(usize, bool)| {
            (data.texture.word(pixel, channel) >> bit & 1 == 1) == is_lower
        };
        let count = samples.iter().filter(agrees).count();
        100 * count.min(samples.len() - count) <= samples.len()
    };
    let mut bits =
        (0..data.texture.channels).flat_map(|channel| (0..32).map(move |bit| (channel, bit)));
    let may_be_empty =
        it.codec.is_lossy && !it.codec.fault.is_of_decoder() || samples.iter().all(|it| it.1);
    let has_spare_channel = data.texture.channels > it.layout.channels.count();
    // A decoder that was seen has shown what becomes of the sign.
    !it.sees_decoder(data) && if may_be_empty { has_spare_channel } else { bits.any(tells) }
}
