//! The colour targets of a capture that may hold its normals, each diagnosed beside its depth.

use std::{cmp::Reverse, collections::hash_map::Entry};

use anyhow::{Result, anyhow, ensure};
use foldhash::HashMap;
use glam::IVec2;

use super::{
    Wanted,
    replay::{Draw, Frame, ImageView, Replay, Resource},
};
use crate::diagnose::{
    diagnose,
    fit::Aligner,
    load::depth::Surfaces,
    model::{Known, Observations, Path, Sample},
    report::Diagnosis,
};

/// Of those that are drawn with depth, and of those that are written later without.
const MAX_TARGETS: [usize; 2] = [8, 6];

/// A colour target, the events that fill it, and the last draw into the depth that goes with it.
pub struct Written<'a> {
    pub resource: &'a Resource,
    pub writers: Vec<&'a Draw>,
    pub depth: (&'a Resource, &'a Draw),
}

/// The same, as the last of those events left it.
pub struct Target<'a> {
    pub written: Written<'a>,
    pub view: ImageView,
    pub with_depth: Observations,
    pub diagnosis: Diagnosis,
}

impl Target<'_> {
    pub fn last_event(&self) -> u32 {
        self.written.writers.last().map_or(0, |draw| draw.event)
    }

    /// The pixels to debug, the most telling first.
    pub fn picks(&self) -> Vec<usize> {
        let (data, best) = (&self.with_depth, self.diagnosis.best.as_ref());
        let samples = data.first(data.spread);
        let normal = |sample: &Sample| {
            best.map_or(data.rough_normal(sample), |it| it.pose.input(sample)).unwrap_or_default()
        };
        let most = |of: &dyn Fn(&Sample) -> f64, among: &[Sample]| {
            among.iter().copied().max_by(|a, b| of(a).total_cmp(&of(b)))
        };
        let mut picks: Vec<_> = samples.iter().take(1).copied().collect();
        while picks.len() < 9.min(samples.len()) {
            let gap = |sample: &Sample| {
                picks.iter().map(|it| normal(it).distance(normal(sample))).fold(f64::MAX, f64::min)
            };
            picks.extend(most(&gap, samples));
        }
        if let Some(it) = best {
            let stored = |sample: &Sample| it.measured(data, sample, Path::Correct);
            // Where every wrong unfold shows, where the codes are furthest from the depth, and where
            // they jump, as on a seam that a filter would show.
            let folded = |sample: &Sample| {
                let n = stored(sample);
                (-n.z).min(n.x.abs()).min(n.y.abs()).min((n.x.abs() - n.y.abs()).abs())
            };
            let residual = |sample: &Sample| normal(sample).distance(stored(sample));
            let jump = |sample: &Sample| {
                it.codes(data, sample.pixel)
                    .distance(it.codes(data, data.texture.beside(sample.pixel, IVec2::NEG_ONE)))
            };
            let inside: Vec<_> =
                data.samples.iter().copied().filter(|it| !it.input.is_edge()).collect();
            let telling = [most(&folded, samples), most(&residual, samples), most(&jump, &inside)];
            let at = 2.min(picks.len());
            picks.splice(at..at, telling.into_iter().flatten());
        }
        let mut known = foldhash::HashSet::default();
        picks.into_iter().map(|it| it.pixel).filter(|pixel| known.insert(*pixel)).collect()
    }

    fn is_located(&self) -> bool {
        self.diagnosis.layout.is_some()
    }

    /// A lit image follows the geometry too, but a full-screen pass drew it.
    fn likeness_to_normals(&self) -> (bool, i64) {
        let fit =
            |it| Some(Aligner::coarse(it, &self.with_depth, 600)?.evaluate(it.pose).mean_ratio());
        let ratio = self.diagnosis.best.as_ref().and_then(fit).unwrap_or(f64::MIN);
        let has_geometry = self.written.writers.iter().any(|it| it.has_geometry());
        (has_geometry || self.is_located(), (1000.0 * ratio) as i64)
    }
}

/// The likeliest first.
pub fn find<'a>(replay: &mut Replay, frame: &'a Frame, wanted: &Wanted) -> Result<Vec<Target<'a>>> {
    let (mut targets, mut depths, mut failures) = (Vec::new(), HashMap::default(), Vec::new());
    let (drawn, later): (Vec<_>, _) =
        candidates(frame, wanted)?.into_iter().partition(|it| it.writers[0].depth != 0);
    for (group, most) in [drawn, later].into_iter().zip(MAX_TARGETS) {
        if targets.iter().any(Target::is_located) {
            break;
        }
        for written in group.into_iter().take(most) {
            let name = &written.resource.name;
            log::info!("looking at '{name}' ({})", written.resource.format);
            match observe(replay, written, wanted, &mut depths)? {
                Ok(target) => targets.push(target),
                Err(error) => failures.push(error.context(format!("the target '{name}'"))),
            }
        }
    }
    if targets.is_empty() {
        return Err(failures.remove(0));
    }
    failures.iter().for_each(|error| log::warn!("skipping {error:#}"));
    targets.sort_by_cached_key(|it| Reverse(it.likeness_to_normals()));
    Ok(targets)
}

/// The inner error is this target's alone, and the outer the replay's.
fn observe<'a>(
    replay: &mut Replay,
    written: Written<'a>,
    wanted: &Wanted,
    depths: &mut HashMap<(u32, u32), Result<Surfaces>>,
) -> Result<Result<Target<'a>>> {
    let Written { resource, ref writers, depth: (depth, depth_draw) } = written;
    let last = writers[writers.len() - 1].event;
    // A gizmo may come last, in a viewport of its own.
    let largest = writers.iter().copied().filter(|it| it.depth != 0).max_by_key(|it| it.indices);
    let largest = largest.unwrap_or(depth_draw).event;
    let viewport = wanted.viewport.map_or_else(|| replay.viewport(resource, largest), Ok)?;
    let view = replay.view(resource, last, viewport)?;
    let texture = replay.texture(resource, last, &view)?;
    let surfaces = match depths.entry((depth_draw.event, largest)) {
        Entry::Occupied(read) => read.into_mut(),
        Entry::Vacant(unread) => {
            let view = replay.view(depth, depth_draw.event, viewport)?;
            let saved = replay.texture(depth, depth_draw.event, &view)?;
            unread.insert(saved.and_then(|it| Surfaces::new(&it, wanted.fov_deg)))
        }
    };
    Ok(texture.and_then(|texture| {
        wanted.channels.map_or(Ok(()), |channels| channels.check(&texture))?;
        ensure!(depth.size == resource.size, "its depth has another size");
        let surfaces = surfaces.as_ref().map_err(|error| anyhow!("its depth: {error:#}"))?;
        let known = Known {
            channels: wanted.channels,
            is_mirrored: wanted.is_mirrored,
            ..Known::default()
        };
        let with_depth = surfaces.observe(texture, known);
        Ok(Target { written, view, diagnosis: diagnose(&with_depth), with_depth })
    }))
}

fn candidates<'a>(frame: &'a Frame, wanted: &Wanted) -> Result<Vec<Written<'a>>> {
    ensure!(
        wanted.event.is_none_or(|event| frame.draw(event).is_some()),
        "it has no draw or dispatch at that --event"
    );
    let mut found =
        Vec::from_iter(frame.textures.iter().filter_map(|it| written(frame, it, wanted.event)));
    ensure!(
        !found.is_empty(),
        "nothing in it writes a colour target together with depth, or after it, so it has no G-buffer"
    );
    if let Some(name) = wanted.target {
        let choices: Vec<_> = found.iter().map(|it| it.resource.to_string()).collect();
        let is_exact = |Written { resource, .. }: &Written| {
            resource.name == name || name.rsplit(':').next() == Some(&resource.id.to_string())
        };
        let has_exact = found.iter().any(is_exact);
        found.retain(|written| {
            if has_exact {
                is_exact(written)
            } else {
                written.resource.name.to_lowercase().contains(&name.to_lowercase())
            }
        });
        ensure!(
            !found.is_empty(),
            "it has no target '{name}'; choose --target from: {}",
            choices.join("; ")
        );
    }
    // A G-buffer is large, read later, drawn to with others, and filled early.
    found.sort_by_key(|Written { resource, writers, .. }| {
        let indices: u64 = writers.iter().map(|draw| u64::from(draw.indices)).sum();
        let likelihood = (
            !resource.reads.is_empty(),
            writers[0].outputs.len() > 1,
            resource.size[0] * resource.size[1],
            indices,
        );
        (Reverse(likelihood), writers[0].event)
    });
    Ok(found)
}

/// Draws with depth fill most G-buffers. A dispatch or a full-screen pass fills the rest, after a depth pass.
fn written<'a>(
    frame: &'a Frame,
    resource: &'a Resource,
    until: Option<u32>,
) -> Option<Written<'a>> {
    let draws = || frame.draws.iter().filter(|draw| until.is_none_or(|until| draw.event <= until));
    let mut writers = Vec::from_iter(
        draws()
            .filter(|it| it.outputs.contains(&resource.id) || resource.stores.contains(&it.event)),
    );
    let is_drawn = |draw: &&Draw| draw.depth != 0 && draw.outputs.contains(&resource.id);
    if writers.iter().any(is_drawn) {
        writers.retain(is_drawn);
    }
    // A target may be used again for something else, once it has been read.
    let first = writers.first()?.event;
    let read = resource.reads.iter().find(|&&event| event > first && until.is_none());
    writers.retain(|draw| read.is_none_or(|&read| draw.event < read));

    let last = *writers.last()?;
    let with_depth = |draw: &'a Draw| Some((frame.resource(draw.depth)?, draw));
    let earlier = draws().rev().filter(|it| it.event < last.event && it.has_geometry());
    let mut earlier = earlier.filter_map(with_depth).filter(|(it, _)| it.size == resource.size);
    Some(Written { resource, depth: with_depth(last).or_else(|| earlier.next())?, writers })
}
