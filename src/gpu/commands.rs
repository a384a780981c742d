//! Recording and submitting. [`Commands::pass`] makes a pass's barriers, label and timestamps.

use std::{cell::Cell, rc::Rc};

use anyhow::{Context, Result, ensure};
use ash::vk;
use bytemuck::Pod;
use foldhash::HashMap;

use super::{
    Gpu, Image, Pass, Transient, Use,
    device::{Retired, debug_text},
    pass::check_uses,
    recorder::{self, Recorder, TIMESTAMPS},
};

/// Passes past this many in one submission are not timed.
const TIMED_PASSES: usize = TIMESTAMPS as usize / 2;

/// An image's state within one recording. It takes effect only if that is submitted.
struct Tracked {
    image: Rc<Cell<Use>>,
    at_start: Use,
    now: Use,
}

/// A recorder, until it goes back to the spare ones.
struct Lent(Option<Recorder>, Rc<Gpu>);

impl Drop for Lent {
    fn drop(&mut self) {
        // If the wait fails the device is lost, and nothing will run on it again.
        let _ = self.1.wait();
        self.1.spare_recorders.borrow_mut().extend(self.0.take());
    }
}

pub struct Commands {
    lent: Lent,
    pub(super) id: u64,
    scratch_used: usize,
    timed_passes: Vec<&'static str>,
    images: HashMap<vk::Image, Tracked>,
    retired: Rc<Retired>,
}

impl Commands {
    pub fn begin(gpu: &Rc<Gpu>) -> Result<Self> {
        Ok(Self {
            lent: Lent(Some(Recorder::begin(gpu)?), gpu.clone()),
            id: gpu.recordings.replace(gpu.recordings.get() + 1),
            scratch_used: 0,
            timed_passes: Vec::new(),
            images: HashMap::default(),
            retired: Retired::of(gpu),
        })
    }

    pub fn gpu(&self) -> &Rc<Gpu> {
        &self.lent.1
    }

    fn recorder(&self) -> &Recorder {
        self.lent.0.as_ref().expect("it is lent until the drop")
    }

    /// Uniforms, vertices or texels for these commands alone.
    pub fn transient<T: Pod>(&mut self, data: &[T]) -> Result<Transient> {
        let (bytes, Lent(recorder, gpu)): (&[u8], _) = (bytemuck::cast_slice(data), &mut self.lent);
        let shared = &mut recorder.as_mut().expect("it is lent until the drop").scratch;
        // No device asks for a coarser alignment of uniforms.
        let start = self.scratch_used.next_multiple_of(256);
        let (buffer, offset) = if start + bytes.len() < shared.bytes()?.len() {
            self.scratch_used = start + bytes.len();
            (shared, start)
        } else {
            (&mut recorder::scratch(gpu, bytes.len())?, 0)
        };
        buffer.bytes_mut()?[offset..][..bytes.len()].copy_from_slice(bytes);
        Ok(Transient {
            buffer: buffer.raw(),
            offset: offset as u64,
            size: bytes.len() as u64,
            recording: self.id,
        })
    }

    /// Brings each image to its use and records a pass. Colour attachments are bound in the order given.
    pub fn pass(
        &mut self,
        name: &'static str,
        uses: &[(&Image, Use)],
        record: impl FnOnce(&Pass) -> Result<()>,
    ) -> Result<()> {
        self.pass_within(name, uses, None, record)
    }

    /// The same, for only an area of the attachments, if one is given. The rest is left undefined.
    pub fn pass_within(
        &mut self,
        name: &'static str,
        uses: &[(&Image, Use)],
        area: Option<vk::Rect2D>,
        record: impl FnOnce(&Pass) -> Result<()>,
    ) -> Result<()> {
        let by_image = check_uses(uses, area).with_context(|| format!("the pass '{name}'"))?;
        let barrier = |&(image, next): &(&Image, Use)| {
            let last = image.last_use.get();
            let untouched = || Tracked { image: image.last_use.clone(), at_start: last, now: last };
            let tracked = self.images.entry(image.raw).or_insert_with(untouched);
            image.barrier(std::mem::replace(&mut tracked.now, next), next)
        };
        let barriers: Vec<_> = uses.iter().filter_map(barrier).collect();
        let (gpu, raw, label) = (&**self.gpu(), self.recorder(), debug_text(name));
        let pass = Pass {
            device: &gpu.device,
            commands: raw.buffer,
            gpu,
            recording: self.id,
            uses: by_image,
            pools: &raw.descriptors,
            sets: Default::default(),
        };
        let timed = self.timed_passes.len() < TIMED_PASSES && timestamp_bits(gpu) > 0;
        let first_query = 2 * self.timed_passes.len() as u32;
        let stamp = |query| {
            if timed {
                let stage = vk::PipelineStageFlags2::ALL_COMMANDS;
                // SAFETY: the query is within the pool, was reset, and is written once.
                unsafe {
                    gpu.sync.cmd_write_timestamp2(raw.buffer, stage, raw.timestamps.raw, query)
                };
            }
        };
        // SAFETY: the buffer is recording, the uses are checked, and each begin is matched by its end.
        let recorded = unsafe {
            gpu.debug.cmd_begin_debug_utils_label(
                raw.buffer,
                &vk::DebugUtilsLabelEXT::default().label_name(&label),
            );
            gpu.sync.cmd_pipeline_barrier2(
                raw.buffer,
                &vk::DependencyInfo::default().image_memory_barriers(&barriers),
            );
            stamp(first_query);
            let rendering = pass.begin_rendering(uses, area);
            let recorded = record(&pass);
            if rendering {
                gpu.rendering.cmd_end_rendering(raw.buffer);
            }
            stamp(first_query + 1);
            gpu.debug.cmd_end_debug_utils_label(raw.buffer);
            recorded
        };
        self.timed_passes.extend(timed.then_some(name));
        recorded.with_context(|| format!("the pass '{name}'"))
    }

    pub fn submit(self) -> Result<Submitted> {
        self.submit_between(&[], &[])
    }

    pub(super) fn submit_between(
        self,
        wait: &[vk::SemaphoreSubmitInfo],
        signal: &[vk::SemaphoreSubmitInfo],
    ) -> Result<Submitted> {
        let (gpu, raw) = (self.gpu(), self.recorder());
        let is_current = |tracked: &Tracked| tracked.image.get() == tracked.at_start;
        ensure!(
            self.images.values().all(is_current),
            "an image was used by other commands during this recording"
        );
        gpu.wait()?;
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(raw.buffer)];
        let submit = vk::SubmitInfo2::default()
            .wait_semaphore_infos(wait)
            .command_buffer_infos(&buffers)
            .signal_semaphore_infos(signal);
        // SAFETY: whatever the commands use waits for this fence before it is destroyed.
        unsafe {
            gpu.device.end_command_buffer(raw.buffer)?;
            gpu.sync
                .queue_submit2(gpu.queue, &[submit], raw.fence.raw)
                .context("the device failed")?;
        }
        gpu.in_flight.set(Some(raw.fence.raw));
        self.images.values().for_each(|tracked| tracked.image.set(tracked.now));
        // With no other recording open, what is dropped from now on need only wait for the fence.
        if Rc::strong_count(&self.retired) == 1 {
            gpu.retired.take();
        }
        Ok(Submitted { commands: self })
    }
}

/// Commands that the device may still be running. Dropping this waits for them.
pub struct Submitted {
    pub(super) commands: Commands,
}

#[derive(Clone, Copy)]
pub struct PassTime {
    pub name: &'static str,
    pub ms: f64,
}

impl PassTime {
    /// One total for each name, in the order in which each first ran.
    pub fn by_name(times: &[Self]) -> Vec<Self> {
        let mut totals: Vec<Self> = Vec::new();
        for time in times {
            match totals.iter_mut().find(|total| total.name == time.name) {
                Some(total) => total.ms += time.ms,
                None => totals.push(*time),
            }
        }
        totals
    }
}

impl Submitted {
    pub fn wait(&self) -> Result<()> {
        self.commands.gpu().wait()
    }

    /// Each pass's time by the device's clock. Empty if it has none.
    pub fn times(&self) -> Result<Vec<PassTime>> {
        self.wait()?;
        let (recorder, timed_passes) = (self.commands.recorder(), &self.commands.timed_passes);
        let gpu = self.commands.gpu();
        if timed_passes.is_empty() {
            return Ok(Vec::new());
        }
        let mut ticks = vec![0_u64; 2 * timed_passes.len()];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: exactly these queries were written, and the submission is done.
        unsafe {
            gpu.device.get_query_pool_results(recorder.timestamps.raw, 0, &mut ticks, flags)
        }?;
        let valid = u64::MAX >> (64 - timestamp_bits(gpu));
        let ms_per_tick = f64::from(gpu.adapter.properties.limits.timestamp_period) / 1e6;
        let ms = ticks
            .chunks(2)
            .map(|pair| (pair[1].wrapping_sub(pair[0]) & valid) as f64 * ms_per_tick);
        Ok(timed_passes.iter().zip(ms).map(|(name, ms)| PassTime { name, ms }).collect())
    }
}

fn timestamp_bits(gpu: &Gpu) -> u32 {
    gpu.adapter.families[gpu.family as usize].timestamp_valid_bits
}
