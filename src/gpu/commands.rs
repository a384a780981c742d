//! Recording and submitting. [`Commands::pass`] makes a pass's barriers, label and timestamps.

use std::{any::Any, rc::Rc};

use anyhow::{Context, Result};
use ash::vk;
use bytemuck::Pod;

use super::{
    Buffer, Gpu, Image, Pass, Use,
    device::debug_text,
    owned::Owned,
    recorder::{Recorder, TIMESTAMPS},
};

/// Passes past this many in one submission are not timed.
const TIMED_PASSES: usize = TIMESTAMPS as usize / 2;

pub struct Commands {
    recorder: Recorder,
    timed_passes: Vec<&'static str>,
    kept: Vec<Rc<dyn Any>>,
}

impl Commands {
    pub fn begin(gpu: &Rc<Gpu>) -> Result<Self> {
        Ok(Self { recorder: Recorder::begin(gpu)?, timed_passes: Vec::new(), kept: Vec::new() })
    }

    pub fn gpu(&self) -> &Rc<Gpu> {
        &self.recorder.gpu
    }

    /// Keeps an object alive until these commands have run.
    pub fn keep<T: 'static>(&mut self, object: T) -> Rc<T> {
        let object = Rc::new(object);
        self.kept.push(object.clone());
        object
    }

    /// A buffer of data for these commands alone.
    pub fn transient<T: Pod>(
        &mut self,
        name: &str,
        usage: vk::BufferUsageFlags,
        data: &[T],
    ) -> Result<Rc<Buffer>> {
        Ok(self.keep(Buffer::mapped(self.gpu(), name, usage, bytemuck::cast_slice(data))?))
    }

    /// Brings each image to its use and records a pass. Colour attachments are bound in the order given.
    pub fn pass(&mut self, name: &'static str, uses: &[(&Image, Use)], record: impl FnOnce(&Pass)) {
        self.pass_within(name, uses, None, record);
    }

    /// The same, for only an area of the attachments, if one is given. The rest is left undefined.
    pub fn pass_within(
        &mut self,
        name: &'static str,
        uses: &[(&Image, Use)],
        area: Option<vk::Rect2D>,
        record: impl FnOnce(&Pass),
    ) {
        let (gpu, raw) = (&*self.recorder.gpu, self.recorder.raw);
        let pass = Pass { device: &gpu.device, commands: raw.buffer, gpu };
        let label = debug_text(name);
        let barriers: Vec<_> =
            uses.iter().filter_map(|(image, next)| image.barrier_to(*next)).collect();
        let timed = self.timed_passes.len() < TIMED_PASSES && timestamp_bits(gpu) > 0;
        let first_query = 2 * self.timed_passes.len() as u32;
        let stamp = |query| {
            if timed {
                let stage = vk::PipelineStageFlags2::ALL_COMMANDS;
                // SAFETY: the query is within the pool, was reset, and is written once.
                unsafe { gpu.sync.cmd_write_timestamp2(raw.buffer, stage, raw.timestamps, query) };
            }
        };
        // SAFETY: the buffer is recording, and each begin is matched by its end.
        unsafe {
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
            record(&pass);
            if rendering {
                gpu.rendering.cmd_end_rendering(raw.buffer);
            }
            stamp(first_query + 1);
            gpu.debug.cmd_end_debug_utils_label(raw.buffer);
        }
        self.timed_passes.extend(timed.then_some(name));
    }

    pub fn submit(self) -> Result<Submitted> {
        self.submit_between(&[], &[])
    }

    pub(super) fn submit_between(
        self,
        wait: &[vk::SemaphoreSubmitInfo],
        signal: &[vk::SemaphoreSubmitInfo],
    ) -> Result<Submitted> {
        let (gpu, raw) = (self.gpu(), self.recorder.raw);
        gpu.wait()?;
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(raw.buffer)];
        let submit = vk::SubmitInfo2::default()
            .wait_semaphore_infos(wait)
            .command_buffer_infos(&buffers)
            .signal_semaphore_infos(signal);
        // SAFETY: whatever the commands use waits for this fence before it is destroyed.
        let fence = unsafe {
            let fence =
                Owned::new(gpu, "submission", gpu.device.create_fence(&Default::default(), None))?;
            gpu.device.end_command_buffer(raw.buffer)?;
            gpu.sync.queue_submit2(gpu.queue, &[submit], fence.raw).context("the device failed")?;
            fence
        };
        gpu.in_flight.set(Some(fence.raw));
        Ok(Submitted { _fence: fence, commands: self })
    }
}

/// Commands that the device may still be running. Dropping this waits for them.
pub struct Submitted {
    _fence: Owned<vk::Fence>,
    commands: Commands,
}

#[derive(Clone, Copy)]
pub struct PassTime {
    pub name: &'static str,
    pub ms: f64,
}

impl Submitted {
    pub fn wait(&self) -> Result<()> {
        self.commands.gpu().wait()
    }

    /// Each pass's time by the device's clock. Empty if it has none.
    pub fn times(&self) -> Result<Vec<PassTime>> {
        self.wait()?;
        let Commands { recorder, timed_passes, .. } = &self.commands;
        let gpu = self.commands.gpu();
        if timed_passes.is_empty() {
            return Ok(Vec::new());
        }
        let mut ticks = vec![0_u64; 2 * timed_passes.len()];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: exactly these queries were written, and the submission is done.
        unsafe {
            gpu.device.get_query_pool_results(recorder.raw.timestamps, 0, &mut ticks, flags)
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
