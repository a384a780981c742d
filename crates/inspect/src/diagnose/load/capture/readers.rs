//! The events that read the normal target or a copy of it, and what their decoders return.

use std::sync::Arc;

use anyhow::Result;

use super::{
    replay::{Frame, Replay, Resource},
    targets::Target,
    traces::{self, Debugged, Writer},
};
use crate::diagnose::{
    model::{PROBES, Path, Sample, Texture},
    report::DecoderSearch,
};

const MAX_READERS: usize = 6;

pub struct Reader<'a> {
    pub event: u32,
    /// What it reads in place of the target itself.
    copy: Option<&'a Resource>,
}

/// In order. A copy is any texture like the target that is copied or resolved into, and its texels are checked later.
pub fn listed<'a>(frame: &'a Frame, target: &Target) -> Vec<Reader<'a>> {
    let (own, end) = (target.written.resource, target.last_event());
    let mut readers = Vec::new();
    for it in frame.textures.iter().filter(|it| it.size == own.size) {
        let is_alike = it.format.split('_').next() == own.format.split('_').next();
        let copy = (it.id != own.id).then_some(it);
        let copied = it.copies.iter().copied().find(|&event| event > end && is_alike);
        if let Some(since) = if copy.is_some() { copied } else { Some(end) } {
            let events = it.reads.iter().chain(&it.stores).filter(|&&event| event > since);
            readers.extend(events.map(|&event| Reader { event, copy }));
        }
    }
    readers.sort_by_key(|it| (it.event, it.copy.is_some()));
    readers.dedup_by_key(|it| it.event);
    readers
}

/// The user's event, whether or not the capture lists it, as it does not list a bindless read.
/// Or else the first few that draw at the target's own size.
pub fn chosen<'a>(
    frame: &Frame,
    target: &Target,
    mut listed: Vec<Reader<'a>>,
    wanted: Option<u32>,
) -> Vec<Reader<'a>> {
    if let Some(event) = wanted.filter(|&event| event > target.last_event()) {
        return vec![
            listed.into_iter().find(|it| it.event == event).unwrap_or(Reader { event, copy: None }),
        ];
    }
    listed.retain(|reader| {
        let outputs = frame.draw(reader.event).into_iter().flat_map(|draw| &draw.outputs);
        outputs
            .filter_map(|id| frame.resource(*id))
            .all(|it| it.size == target.written.resource.size)
    });
    listed.truncate(MAX_READERS);
    listed
}

/// One reader's outputs, with the texels that it was given. A wrong reader is taken first.
/// Those that decode correctly are taken out of `untested`.
pub fn observe(
    replay: &mut Replay,
    target: &Target,
    writer: &Writer,
    readers: &[Reader],
    untested: &mut Vec<u32>,
) -> Result<(DecoderSearch, Arc<Texture>, Vec<Sample>)> {
    let saved = &target.with_depth.texture;
    let unseen = if writer.decodes_on_fetch() {
        DecoderSearch::Trivial
    } else {
        DecoderSearch::Unseen(readers.iter().map(|it| it.event).collect())
    };
    let mut taken = (unseen, saved.clone(), Vec::new());
    for &Reader { event, copy } in readers {
        if let Some(reason) = replay.why_not_debuggable(event)? {
            if let DecoderSearch::Unseen(_) = taken.0 {
                taken.0 = DecoderSearch::NotDebuggable(event, reason);
            }
            continue;
        }
        let mut picks = target.picks();
        if let Some(copy) = copy {
            // A resolve changes the pixels at edges, and a copy of something else changes all.
            let texels = replay.texture(copy, event, &target.view)?;
            picks.retain(|&pixel| texels.as_ref().is_ok_and(|it| it.has_same_texel(saved, pixel)));
        }
        let (texture, pixels) =
            match target.view.format.ends_with("UINT").then(|| with_probes(target, writer, &picks))
            {
                Some((texture, pixels))
                    if !picks.is_empty()
                        && replay.supply(event, &target.view, &texture, &pixels)? =>
                {
                    (Arc::new(texture), pixels)
                }
                _ => (saved.clone(), picks),
            };
        let debugged = Debugged::run(replay, event, target.view.viewport, &pixels)?;
        let found =
            (debugged.pixels.len() >= 3).then(|| traces::outputs(&debugged, &texture, writer));
        let seen = || DecoderSearch::Seen { event, copy: copy.map(|it| it.name.clone()) };
        let found = found.flatten();
        untested.retain(|it| *it != event || found.is_none());
        match found {
            Some((outputs, false)) => return Ok((seen(), texture, outputs)),
            Some((outputs, true)) if taken.2.is_empty() => taken = (seen(), texture, outputs),
            _ => {}
        }
    }
    Ok(taken)
}

/// A reader that is handed its texels can be handed any, so it is tried on the whole sphere
/// whichever way the frame faces. Gives the target with those texels, and the pixels to debug.
fn with_probes(target: &Target, writer: &Writer, picks: &[usize]) -> (Texture, Vec<usize>) {
    let (data, hypothesis) = (&target.with_depth, &writer.hypothesis);
    let mut texture = Texture::clone(&data.texture);
    let spare = data.first(100).iter().map(|it| it.pixel).filter(|pixel| !picks.contains(pixel));
    let probes: Vec<_> = spare.zip(&PROBES[..2]).collect();
    for &(pixel, n) in &probes {
        hypothesis.layout.write(
            &mut texture,
            pixel,
            hypothesis.codec.reference(Path::Correct).store(*n),
        );
    }
    let kept = picks.iter().copied().take(picks.len().saturating_sub(probes.len()).max(3));
    (texture, probes.into_iter().map(|(pixel, _)| pixel).chain(kept).collect())
}
