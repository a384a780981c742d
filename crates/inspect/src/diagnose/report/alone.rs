//! What one buffer's codes show with nothing beside them.

use foldhash::HashSet;
use glam::{DVec2, DVec4, IVec2};

use super::{Candidate, DataFinding, Diagnosis};
use crate::{
    catalogue::{Encoding, Format, Kind},
    diagnose::model::{Channels, Layout, Observations, Texture, count_directions},
};

pub fn describe(data: &Observations, diagnosis: &mut Diagnosis) {
    let (texture, pixels) = (&*data.texture, data.texture.foreground());
    let some: Vec<_> = pixels.iter().copied().step_by(pixels.len() / 2000 + 1).collect();
    let channels = data.known.channels.map_or_else(|| Channels::all(texture), |given| vec![given]);
    let layouts: Vec<_> =
        channels.into_iter().flat_map(|it| Layout::of_codes(texture, it, &some)).collect();
    let is_unsigned =
        |it: &Layout| some.iter().all(|&pixel| it.codes(texture, pixel).min_element() >= 0.0);
    let layouts: Vec<_> = layouts
        .into_iter()
        .map(
            |it| if it.format.kind == Kind::Float && is_unsigned(&it) { it.remapped() } else { it },
        )
        .collect();

    let recognised =
        unit_vectors(texture, &layouts, &some).or_else(|| fold(texture, &layouts, &some, &pixels));
    let Some(layout) =
        recognised.as_ref().map(|it| &it.layout).or(layouts.first()).filter(|_| !pixels.is_empty())
    else {
        return;
    };
    if let Some(Recognised { findings, fits, .. }) = &recognised {
        let encodings = data
            .known
            .encodings
            .iter()
            .filter(|it| fits(it) && it.rejection_reason(layout.format).is_none());
        diagnosis.candidates = encodings
            .map(|encoding| Candidate {
                encoding: encoding.name,
                format: layout.format.name,
                fault: "none",
                convention: "unknown".into(),
                error: None,
                explained: None,
            })
            .collect();
        diagnosis.alternatives =
            diagnosis.candidates.iter().skip(1).map(|it| it.encoding).collect();
        diagnosis.layout = Some(layout.channels);
        diagnosis.findings.extend(findings.iter().cloned());
    }

    let codes: Vec<_> = pixels
        .iter()
        .map(|&pixel| layout.codes(texture, pixel))
        .filter(|it| it.is_finite())
        .collect();
    let (low, high) = codes
        .iter()
        .fold((DVec4::MAX, DVec4::MIN), |(low, high), it| (low.min(*it), high.max(*it)));
    let ranges =
        (0..layout.channels.count()).map(|at| format!("{} to {}", low[at] as f32, high[at] as f32));
    let ranges = Vec::from_iter(ranges).join(", and from ");
    let message =
        format!("As {}, the channels {} run from {ranges}.", layout.format, layout.channels);
    diagnosis.findings.push(DataFinding::new("range", 1.0, message));
    diagnosis.findings.extend(coarseness(texture, layout, &pixels));
    let fraction = |count: usize| count as f64 / pixels.len() as f64;
    let at_zero = fraction(codes.iter().filter(|it| (it.x == 0.0) != (it.y == 0.0)).count());
    if layout.format.kind == Kind::Unorm && at_zero > 0.15 && recognised.is_none() {
        let message =
            "One channel is exactly 0 here, as when signed values are written to a UNORM target.";
        diagnosis.findings.push(DataFinding::new("clamped", at_zero, message));
    }
    if codes.len() < pixels.len() {
        diagnosis.findings.insert(
            0,
            DataFinding::new(
                "not-finite",
                fraction(pixels.len() - codes.len()),
                "These pixels hold NaN or infinity.",
            ),
        );
    }
}

/// Whether the codes lie on a coarser grid than their format's, as after a pass through fewer bits.
pub fn coarseness(texture: &Texture, layout: &Layout, pixels: &[usize]) -> Option<DataFinding> {
    let (own, per_unit) = (layout.format.bits[0], layout.format.grid()?);
    let values: HashSet<_> =
        pixels.iter().map(|&pixel| layout.vector(texture, pixel).x.to_bits()).collect();
    let is_on_grid = |bits: &u32| {
        [Kind::Unorm, Kind::Snorm].into_iter().any(|kind| {
            let coarse = Format::with_bits(kind, &[*bits; 2]).codes_per_unit();
            let mut steps = values.iter().map(|&value| (f64::from_bits(value) + 1.0) * coarse);
            steps.all(|steps| (steps - steps.round()).abs() <= 0.51 * coarse / per_unit)
        })
    };
    let bits = (4..own - 1).filter(|_| values.len() >= 14).find(is_on_grid)?;
    let message = format!(
        "The codes use only {bits} of their {own} bits a channel, so they were rounded before they were stored."
    );
    Some(DataFinding::new("coarser-than-format", 1.0, message))
}

struct Recognised {
    layout: Layout,
    findings: Vec<DataFinding>,
    fits: fn(&Encoding) -> bool,
}

fn unit_vectors(texture: &Texture, layouts: &[Layout], pixels: &[usize]) -> Option<Recognised> {
    let unit_fraction = |layout: &Layout| {
        let vectors = pixels.iter().map(|&pixel| layout.vector(texture, pixel));
        let unit: Vec<_> =
            vectors.filter(|n| (n.length() - 1.0).abs() < 0.005 + layout.precision()).collect();
        let is_varied =
            2 * unit.len() > pixels.len() && count_directions(unit.iter().copied(), 0.06) >= 4;
        is_varied.then(|| (unit.len() as f64 / pixels.len() as f64, *layout))
    };
    let vectors = layouts.iter().filter(|it| it.channels.count() == 3).filter_map(unit_fraction);
    let (fraction, layout) = vectors.rev().max_by(|a, b| a.0.total_cmp(&b.0))?;
    let how = if layout.is_remapped() { ", once 2u - 1 is applied" } else { "" };
    let message = format!(
        "The channels {} hold unit vectors{how}: xyz, or normals that were decoded.",
        layout.channels
    );
    let mut findings = vec![DataFinding::new("unit-length", fraction, message)];
    let message = "These vectors have other lengths: they were blended, or are not normals. Turn blending off for this target.";
    findings
        .extend((fraction < 0.97).then(|| DataFinding::new("not-unit", 1.0 - fraction, message)));
    Some(Recognised { layout, findings, fits: |it| it.stores_vector() && !it.searches() })
}

fn fold(
    texture: &Texture,
    layouts: &[Layout],
    some: &[usize],
    pixels: &[usize],
) -> Option<Recognised> {
    let pair = |layout: &Layout, pixel, step| {
        [pixel, texture.beside(pixel, step)].map(|it| layout.vector(texture, it).truncate())
    };
    // Bits that are cut out at the wrong place wrap round from pixel to pixel.
    let is_smooth = |layout: &Layout| {
        let jumps = some
            .iter()
            .map(|&pixel| pair(layout, pixel, IVec2::NEG_X))
            .filter(|[a, b]| a.distance(*b) > 0.1);
        !layout.channels.are_fields() || 12 * jumps.count() < some.len()
    };
    let crossings =
        |layout: &Layout| {
            seam_crossings(pixels.iter().flat_map(|&pixel| {
                [IVec2::NEG_X, IVec2::NEG_Y].map(|step| pair(layout, pixel, step))
            }))
        };
    let pairs = layouts.iter().filter(|it| it.channels.count() == 2 && is_smooth(it));
    let (count, layout) = pairs
        .map(|it| (crossings(it), *it))
        .rev()
        .max_by_key(|(count, _)| *count)
        .filter(|(count, _)| *count >= 8)?;
    let message = format!(
        "In the channels {}, codes jump to their mirror image at the square's edge: the seams of an octahedral fold.",
        layout.channels
    );
    let findings =
        vec![DataFinding::new("fold-seams", count as f64 / pixels.len() as f64, message)];
    Some(Recognised { layout, findings, fits: |it| it.folds() && it.channels == 2 })
}

/// In how many places neighbours lie at one edge of the square, with their other coordinates opposite.
fn seam_crossings(neighbours: impl Iterator<Item = [DVec2; 2]>) -> usize {
    let (mut places, mut crossings, mut jumps) = (HashSet::default(), 0, 0);
    for [a, b] in neighbours {
        jumps += usize::from(a.distance(b) > 0.2);
        for (edge, along) in [(0, 1), (1, 0)] {
            let is_at_edge = a[edge].abs() > 0.96 && (a[edge] - b[edge]).abs() < 0.03;
            if is_at_edge && a[along].abs() > 0.1 && (a[along] + b[along]).abs() < 0.03 {
                crossings += 1;
                places.insert((edge, (a[along] * 100.0) as i32));
            }
        }
    }
    // Noise has a few by chance.
    if 100 * crossings > jumps { places.len() } else { 0 }
}
