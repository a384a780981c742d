//! The facts that one buffer's codes show with nothing beside them. No encoding is guessed.

use foldhash::HashSet;
use glam::DVec4;

use super::{DataFinding, Diagnosis, NO_CARD};
use crate::{
    catalogue::{Format, Kind},
    diagnose::model::{Channels, Container, Layout, Observations, Texture, count_directions},
};

pub fn describe(data: &Observations, diagnosis: &mut Diagnosis) {
    let (texture, pixels) = (&*data.texture, data.texture.foreground());
    if texture.container == Container::Png {
        diagnosis.add(format!("If this is a screenshot: {NO_CARD}"));
    }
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

    let recognised = unit_vectors(texture, &layouts, &some);
    let layout = recognised.as_ref().map(|it| &it.0).or(layouts.first());
    let Some(layout) = layout.filter(|_| !pixels.is_empty()) else { return };
    if let Some((_, findings)) = &recognised {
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

fn unit_vectors(
    texture: &Texture,
    layouts: &[Layout],
    pixels: &[usize],
) -> Option<(Layout, Vec<DataFinding>)> {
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
    Some((layout, findings))
}
