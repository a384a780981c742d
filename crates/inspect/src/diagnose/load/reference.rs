//! The route from a buffer and its true normals.

use std::sync::Arc;

use anyhow::{Context, Result};

use crate::diagnose::model::{
    DIAGONALS, Input, Known, Layout, Noise, Observations, Sample, Source, Texture, reference_normal,
};

/// How many pixels the best hypothesis is tried on, and how many creases all are.
const MAX_SAMPLES: usize = 150_000;
const CREASES: usize = 32;

pub fn observe(buffer: Texture, mut reference: Texture, known: Known) -> Result<Observations> {
    // A flat reference can have an empty z, and is three channels all the same.
    reference.channels = reference.stride;
    let covered = |layout: Layout| {
        let has_normal = |&pixel: &usize| reference_normal(&reference, &layout, pixel).is_some();
        (layout, Vec::from_iter((0..reference.area()).filter(has_normal)))
    };
    let (layout, pixels) = Layout::of_normals(&reference)
        .into_iter()
        .map(covered)
        .rev()
        .max_by_key(|(_, pixels)| pixels.len())
        .context("a reference needs three channels, x, y and z")?;
    pixels
        .first()
        .context("the reference has no geometry: no pixel holds a normal of length near 1")?;

    let normal = |pixel| reference_normal(&reference, &layout, pixel);
    let sample = |pixel| Some(Sample { pixel, input: Input::Normal(normal(pixel)?), output: None });
    let samples: Vec<_> =
        super::some_of(pixels, MAX_SAMPLES).into_iter().filter_map(sample).collect();

    // Of the pixels with no background beside them, those that differ most from their neighbours.
    let sharpness = |sample: &Sample| {
        let gap = |step| {
            Some(normal(reference.beside(sample.pixel, step))?.distance(normal(sample.pixel)?))
        };
        Some((DIAGONALS.into_iter().map(gap).sum::<Option<f64>>()?, *sample))
    };
    let mut creases: Vec<_> = samples.iter().take(MAX_SAMPLES / 5).filter_map(sharpness).collect();
    creases.sort_by(|a, b| b.0.total_cmp(&a.0));
    let creases = creases.into_iter().take(CREASES).map(|(_, sample)| sample).collect();

    let noise = Noise::Bounded { input: layout.precision(), output: 0.0 };
    let is_cleared =
        |pixel| normal(pixel).is_none() && layout.vector(&reference, pixel).is_finite();
    let has_background =
        100 * (0..reference.area()).filter(|it| is_cleared(*it)).count() > reference.area();
    let source =
        Source::Reference { texture: Arc::new(reference), layout, creases, has_background };
    Ok(Observations::new(Arc::new(buffer), samples, source, noise, known))
}
