//! The layouts in which the normal may lie, whatever its encoding.

use glam::{DVec3, DVec4, IVec2};

use crate::{
    catalogue::Kind,
    diagnose::model::{Channels, Hypothesis, Layout, Observations, Sample},
    parallel,
};

/// Of the hundreds of ways to read one channel's bit fields.
const MAX_FIELDS: usize = 8;

/// Codes in the channels that the user named, or else in the first ones.
pub fn usual(data: &Observations) -> Vec<Layout> {
    let leading =
        || [3, 2].map(Channels::leading).into_iter().filter(|it| it.check(&data.texture).is_ok());
    let channels = data.known.channels.map_or_else(|| leading().collect(), |given| vec![given]);
    without_parts_of_vectors(of_codes(data, channels), data)
}

/// Codes in any whole channels, and in the bit fields that are most like a normal.
pub fn likely(data: &Observations) -> Vec<Layout> {
    if data.known.channels.is_some() {
        return usual(data);
    }
    let all = of_codes(data, Channels::all(&data.texture));
    let (fields, mut layouts): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|it| it.channels.are_fields());
    layouts.extend(likely_fields(&fields, data));
    // A near constant beside two channels adds nothing, but gives a fit more encodings to be lucky with.
    layouts.retain(|it| it.channels.count() < 3 || all_vary(it, data));
    without_parts_of_vectors(layouts, data)
}

/// Decoded normals, in each way that gives them a likely length.
pub fn of_normals(data: &Observations) -> Vec<Layout> {
    let is_leading = data.known.channels.is_none_or(|it| it == Channels::leading(3));
    let mut layouts =
        if data.is_frame() && is_leading { Layout::of_normals(&data.texture) } else { Vec::new() };
    layouts.retain(|layout| {
        layout.format.kind == Kind::Float && !layout.is_remapped()
            || has_decoded_lengths(layout, data)
    });
    in_both_row_orders(layouts, data)
}

/// Whether most lengths lie between an octahedron's least and 1.
pub fn has_decoded_lengths(layout: &Layout, data: &Observations) -> bool {
    fraction_with_length(layout, data, 0.55..1.05) > 0.5
}

/// Whether lengths jump from pixel to pixel, as when an encoder picks the one that rounds best.
fn has_scattered_lengths(layout: &Layout, data: &Observations) -> bool {
    let vector = |pixel| layout.vector(&data.texture, pixel);
    let step = if data.texture.width > 1 { IVec2::X } else { IVec2::Y };
    let pairs = data
        .first(300)
        .iter()
        .map(|it| [it.pixel, data.texture.beside(it.pixel, step)].map(vector));
    let jumps: Vec<_> = pairs
        .filter(|[a, b]| a != b)
        .map(|[a, b]| (a.length() - b.length()).abs() > 0.03)
        .collect();
    2 * jumps.iter().filter(|it| **it).count() > jumps.len()
}

fn of_codes(data: &Observations, channels: Vec<Channels>) -> Vec<Layout> {
    let texture = &data.texture;
    let pixels: Vec<_> =
        data.first(200).iter().flat_map(|it| [it.pixel, texture.upside_down(it.pixel)]).collect();
    let mut layouts: Vec<_> =
        channels.into_iter().flat_map(|it| Layout::of_codes(texture, it, &pixels)).collect();
    if let Some(format) = data.known.format.filter(|it| it.kind != Kind::Uint) {
        let is_alike = |layout: &Layout| {
            (layout.format.kind, layout.format.bits[0]) == (format.kind, format.bits[0])
                && layout.channels.count() <= format.channels()
        };
        // Two channels can be nothing but a copy of the target, however lossy.
        if texture.channels > 2 || layouts.iter().any(is_alike) {
            layouts =
                layouts.into_iter().filter(is_alike).map(|it| Layout { format, ..it }).collect();
        }
    }
    layouts.retain(|_| !data.known.is_decoded);
    in_both_row_orders(layouts, data)
}

fn in_both_row_orders(mut layouts: Vec<Layout>, data: &Observations) -> Vec<Layout> {
    if data.is_frame() && data.known.basis.is_none() {
        layouts.extend(layouts.clone().into_iter().map(|it| Layout { is_upside_down: true, ..it }));
    }
    layouts
}

/// Two components of a unit vector are no encoding of their own, although they would hide a fault of the third.
fn without_parts_of_vectors(mut layouts: Vec<Layout>, data: &Observations) -> Vec<Layout> {
    let is_unit = |layout: &Layout| {
        fraction_with_length(layout, data, 0.98 - layout.precision()..1.02 + layout.precision())
            > 0.5
    };
    let holds_vectors = |layout: &Layout| {
        layout.channels.count() == 3
            && (is_unit(layout) || is_unit(&layout.remapped()))
            && all_vary(layout, data)
    };
    let vectors: Vec<_> = layouts.iter().copied().filter(holds_vectors).collect();
    layouts.retain(|it| vectors.iter().all(|vector| !vector.extends(it)));
    layouts
}

fn fraction_with_length(layout: &Layout, data: &Observations, range: std::ops::Range<f64>) -> f64 {
    let has_it = |it: &&Sample| range.contains(&layout.vector(&data.texture, it.pixel).length());
    data.first(300).iter().filter(has_it).count() as f64 / data.first(300).len() as f64
}

fn all_vary(layout: &Layout, data: &Observations) -> bool {
    let codes = data.first(1500).iter().map(|it| layout.codes(&data.texture, it.pixel));
    let codes = codes.filter(|it| *it != DVec4::ZERO).map(DVec4::truncate);
    let range = codes.clone().reduce(DVec3::min).zip(codes.reduce(DVec3::max));
    range.is_some_and(|(low, high)| (high - low).min_element() > 0.03 * (high - low).max_element())
}

/// In their own order, which has the usual ones first.
fn likely_fields(all: &[Layout], data: &Observations) -> Vec<Layout> {
    let twins = if all.is_empty() { Vec::new() } else { twins(data) };
    let mut ranked = parallel::map(all, |it| (likeness(it, data, &twins), it));
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    // Each channel has its own leaders, or a material's would take every place.
    let mut leaders: [Vec<&Layout>; 4] = Default::default();
    let is_same =
        |a: &Layout, b: &Layout| (a.channels, a.is_upside_down) == (b.channels, b.is_upside_down);
    for (_, layout) in ranked {
        let leaders = &mut leaders[layout.channels.parts()[0].channel];
        if leaders.len() < MAX_FIELDS && !leaders.iter().any(|it| is_same(it, layout)) {
            leaders.push(layout);
        }
    }
    // Two fields of `xyz` are as like a normal as all three.
    let is_likely = |layout: &&Layout| {
        leaders.iter().flatten().any(|leader| is_same(layout, leader) || layout.extends(leader))
    };
    all.iter().filter(is_likely).copied().collect()
}

/// Some pairs of pixels that face nearly the same way.
fn twins(data: &Observations) -> Vec<[usize; 2]> {
    let normal = |it: &Sample| Some((it.pixel, data.rough_normal(it)?));
    let samples: Vec<_> = data.first(1500).iter().filter_map(normal).collect();
    let twin = |&(own, n): &(usize, DVec3)| {
        let other = samples.iter().find(|other| (0.02..0.15).contains(&other.1.distance(n)))?;
        Some([own, other.0])
    };
    samples.iter().filter_map(twin).take(200).collect()
}

/// Under any encoding or fault, pixels that face nearly alike have nearly the same codes. A material's
/// are the very same, and those of a misplaced field are as far apart as any two.
fn likeness(layout: &Layout, data: &Observations, twins: &[[usize; 2]]) -> f64 {
    let codes: Vec<_> =
        twins.iter().map(|pair| pair.map(|pixel| layout.codes(&data.texture, pixel))).collect();
    let of_part = |part: usize| {
        let gaps = |shift: usize| {
            let pairs = codes.iter().zip(codes.iter().cycle().skip(shift));
            pairs.map(move |(a, b)| (a[0] - b[1])[part].abs()).filter(|gap| *gap > 0.0)
        };
        let any = || gaps(codes.len() / 2);
        let usual = any().sum::<f64>() / any().count() as f64;
        // The maximum drops a NaN.
        let closeness = |gap: f64| (1.0 - 2.0 * gap / usual).max(0.0);
        (gaps(0).map(closeness).sum::<f64>() - any().map(closeness).sum::<f64>()).max(0.0)
    };
    let parts = layout.channels.count();
    (0..parts).map(|part| (1.0 + of_part(part)).ln()).sum::<f64>() / parts as f64
}

/// The correct codecs that a layout may hold.
pub fn hypotheses(layout: &Layout, data: &Observations) -> Vec<Hypothesis> {
    let mut all = Hypothesis::all_correct(layout, data);
    // An encoder that picks a length would excuse any length at all.
    if layout.holds_codes() && data.is_frame() && !has_scattered_lengths(layout, data) {
        all.retain(|it| !it.codec.is(|it| it.stores_vector() && it.searches()));
    }
    all
}
