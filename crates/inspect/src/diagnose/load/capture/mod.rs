//! The route from a RenderDoc capture. Depth finds the normal target, and the shader debugger shows
//! what went into its encoder and what came out of its decoder.

mod readers;
mod replay;
mod script;
mod targets;
mod traces;

use std::{collections::hash_map::Entry, path::Path, time::Duration};

use anyhow::Result;
use foldhash::HashMap;
use serde::Serialize;

use self::{
    replay::Replay,
    targets::Target,
    traces::{Debugged, Writer},
};
use crate::{
    catalogue::engine_faults::NEGATED,
    diagnose::{
        self,
        model::{Channels, Known, Layout, Observations, Source, Viewport},
        report::Diagnosis,
        search::layouts,
    },
};

/// How many of the passes that write targets are debugged.
const MAX_PASSES: usize = 2;

/// What the user has said of a capture.
pub struct Wanted<'a> {
    pub target: Option<&'a str>,
    pub event: Option<u32>,
    pub channels: Option<Channels>,
    pub fov_deg: Option<f64>,
    pub is_mirrored: bool,
    pub viewport: Option<Viewport>,
    /// For each of RenderDoc's answers.
    pub timeout: Duration,
}

/// Where the normals were found.
#[derive(Serialize)]
pub struct Located {
    target: String,
    format: String,
    depth: String,
    written_by: Vec<u32>,
    read_by: Vec<u32>,
}

pub fn diagnose(path: &Path, wanted: &Wanted) -> Result<(Diagnosis, Located)> {
    log::info!("replaying {}", path.display());
    let (mut replay, frame) = Replay::open(path, wanted.timeout)?;
    let mut targets = targets::find(&mut replay, &frame, wanted)?;
    let choices: Vec<_> = targets.iter().map(|it| it.written.resource.to_string()).collect();
    let found = find_writer(&mut replay, &targets)?;
    let mut target = targets.swap_remove(found.as_ref().map_or(0, |(index, _)| *index));
    let (end, listed, viewport) =
        (target.last_event(), readers::listed(&frame, &target), target.view.viewport);
    let is_cropped = [viewport.width, viewport.height] != target.written.resource.size;
    let located = Located {
        target: target.written.resource.name.clone(),
        format: target.view.format.clone(),
        depth: target.written.depth.0.name.clone(),
        written_by: target.written.writers.iter().map(|draw| draw.event).collect(),
        read_by: listed.iter().map(|it| it.event).collect(),
    };

    let mut diagnosis = match found {
        Some((_, writer)) => {
            let readers = readers::chosen(&frame, &target, listed, wanted.event);
            let mut untested = located.read_by.clone();
            let (reading, texture, outputs) =
                readers::observe(&mut replay, &target, &writer, &readers, &mut untested)?;
            let Layout { channels, format, .. } = writer.hypothesis.layout;
            let known =
                Known { channels: Some(channels), format: Some(format), ..target.with_depth.known };
            let samples = [writer.inputs, outputs].concat();
            let data = Observations::new(texture, samples, Source::Shaders, writer.noise, known);
            let of_shaders = diagnose::diagnose(&data);
            // With the codec known, depth is asked only about the normals that go into it.
            let encodings = Vec::from_iter(of_shaders.best.and_then(|it| it.codec.encoding));
            target.with_depth.known = Known { encodings, faults: vec![&NEGATED], ..data.known };
            of_shaders
                .with_reading(reading, &untested)
                .with_depth(diagnose::diagnose(&target.with_depth))
        }
        None => {
            let largest = target
                .written
                .writers
                .iter()
                .max_by_key(|it| it.indices)
                .map_or(end, |it| it.event);
            target.diagnosis.without_shaders(largest, replay.why_not_debuggable(largest)?, &choices)
        }
    };
    diagnosis.add(format!(
        "The target is '{}' ({}), with the depth '{}'. It is written by {} draw(s), up to event {end}, and read by the events {:?}.",
        located.target, located.format, located.depth, located.written_by.len(), located.read_by
    ));
    if is_cropped {
        diagnosis.add(format!(
            "Only the viewport {viewport} was judged. Places on screen count from its corner."
        ));
    }
    Ok((diagnosis, located))
}

/// The first target whose writers' shaders can be seen to encode a normal, with its place among `targets`.
/// A fault can hide the normals from the depth's test, so all the outputs of the leading passes get their turn.
fn find_writer(replay: &mut Replay, targets: &[Target]) -> Result<Option<(usize, Writer)>> {
    let mut passes = foldhash::HashSet::default();
    for leader in targets.iter().filter(|it| passes.insert(it.last_event())).take(MAX_PASSES) {
        let draws = debug_writers(replay, leader)?;
        let of_target = |(index, target): (usize, &Target)| {
            let data = &target.with_depth;
            let fitted = target
                .diagnosis
                .best
                .iter()
                .map(|it| Layout { is_upside_down: false, ..it.layout });
            let mut layouts: Vec<_> =
                fitted.filter(Layout::holds_codes).chain(layouts::likely(data)).collect();
            layouts.retain(|it| !it.is_upside_down);
            // A few pixels fit some far-fetched layout roughly, so that is asked only of the likeliest.
            let exact = layouts.iter().map(|it| (*it, traces::EXACTLY));
            let mut tries = exact.chain(layouts.first().map(|it| (*it, traces::ROUGHLY)));
            Some((
                index,
                tries.find_map(|(layout, noise)| {
                    traces::writer(&draws, &data.texture, layout, noise)
                })?,
            ))
        };
        let mut of_pass =
            targets.iter().enumerate().filter(|(_, it)| it.last_event() == leader.last_event());
        if let Some(found) = of_pass.find_map(of_target) {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

/// Each pixel is debugged in the draw that last changed it, which a binary search finds.
fn debug_writers(replay: &mut Replay, target: &Target) -> Result<Vec<Debugged>> {
    let (texture, picks, writers) =
        (&*target.with_depth.texture, target.picks(), &target.written.writers);
    let mut final_after = HashMap::default();
    let mut by_draw: Vec<(u32, Vec<usize>)> = Vec::new();
    for &pixel in &picks {
        let (mut low, mut high) = (0, writers.len() - 1);
        while low < high {
            let middle = low.midpoint(high);
            if let Entry::Vacant(unread) = final_after.entry(middle) {
                let earlier = replay.texture(
                    target.written.resource,
                    writers[middle].event,
                    &target.view,
                )??;
                unread.insert(Vec::from_iter(
                    picks.iter().copied().filter(|&it| earlier.has_same_texel(texture, it)),
                ));
            }
            if final_after[&middle].contains(&pixel) { high = middle } else { low = middle + 1 }
        }
        match by_draw.iter_mut().find(|(known, _)| *known == writers[low].event) {
            Some((_, pixels)) => pixels.push(pixel),
            None => by_draw.push((writers[low].event, vec![pixel])),
        }
    }
    let mut all = Vec::new();
    for (event, pixels) in by_draw {
        if replay.why_not_debuggable(event)?.is_none() {
            all.push(Debugged::run(replay, event, target.view.viewport, &pixels)?);
        }
    }
    all.retain(|it| !it.pixels.is_empty());
    Ok(all)
}
