//! A command buffer and its timestamps, borrowed from the device for one submission.
//!
//! They are reused because a frame should not pay to make them, and because validation layer
//! 1.3.239 never frees its record of a command buffer.

use std::rc::Rc;

use anyhow::Result;
use ash::vk;

use super::{
    Gpu,
    owned::{Destroy, Owned},
};

pub(super) const TIMESTAMPS: u32 = 64;

/// Bare handles: the device keeps the spare ones, so they cannot hold the device in turn.
#[derive(Clone, Copy)]
pub(super) struct Handles {
    pool: vk::CommandPool,
    pub buffer: vk::CommandBuffer,
    pub timestamps: vk::QueryPool,
}

impl Handles {
    fn new(gpu: &Rc<Gpu>) -> Result<Self> {
        let device = &gpu.device;
        let pool_info = vk::CommandPoolCreateInfo::default()
            .queue_family_index(gpu.family)
            .flags(vk::CommandPoolCreateFlags::TRANSIENT);
        let query_info = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::TIMESTAMP)
            .query_count(TIMESTAMPS);
        // SAFETY: the pools are new and ours alone.
        unsafe {
            let pool =
                Owned::new(gpu, "command pool", device.create_command_pool(&pool_info, None))?;
            let timestamps =
                Owned::new(gpu, "pass times", device.create_query_pool(&query_info, None))?;
            let one = vk::CommandBufferAllocateInfo::default()
                .command_pool(pool.raw)
                .command_buffer_count(1);
            let buffer = device.allocate_command_buffers(&one)?[0];
            Ok(Self { pool: pool.into_raw(), buffer, timestamps: timestamps.into_raw() })
        }
    }

    /// # Safety
    /// The handles must belong to `device` and be out of use.
    pub unsafe fn destroy(self, device: &ash::Device) {
        // SAFETY: passed on to the caller.
        unsafe {
            self.pool.destroy(device);
            self.timestamps.destroy(device);
        }
    }
}

pub(super) struct Recorder {
    pub raw: Handles,
    pub gpu: Rc<Gpu>,
}

impl Recorder {
    pub fn begin(gpu: &Rc<Gpu>) -> Result<Self> {
        let device = &gpu.device;
        let spare = device.spare_recorders.borrow_mut().pop();
        let raw = spare.map_or_else(|| Handles::new(gpu), Ok)?;
        let recorder = Self { raw, gpu: gpu.clone() };
        let once = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the handles are ours alone, and their last holder waited for the device.
        unsafe {
            device.reset_command_pool(raw.pool, vk::CommandPoolResetFlags::empty())?;
            device.begin_command_buffer(raw.buffer, &once)?;
            device.cmd_reset_query_pool(raw.buffer, raw.timestamps, 0, TIMESTAMPS);
        }
        Ok(recorder)
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        // If the wait fails the device is lost, and nothing will run on it again.
        let _ = self.gpu.wait();
        self.gpu.device.spare_recorders.borrow_mut().push(self.raw);
    }
}
