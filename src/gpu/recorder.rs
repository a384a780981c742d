//! What one submission needs, made once and reused, and the [`Gpu`] that lends it.
//!
//! A frame should not pay to make these, and validation layer 1.3.239 never frees its record of a
//! command buffer.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use anyhow::Result;
use ash::vk::{self, BufferUsageFlags as Usage};
use gpu_allocator::MemoryLocation;

use super::{
    Buffer, GpuOptions, Instance, Surface, adapter::Purpose, descriptors::DescriptorPools,
    device::Device, owned::Owned,
};

pub(super) const TIMESTAMPS: u32 = 64;
/// Room for a frame's uniforms and its panel's triangles.
const SCRATCH_BYTES: usize = 1 << 20;

/// The device, and its spare recorders. They hold the device, so it cannot hold them.
pub struct Gpu {
    shared: Rc<Device>,
    pub(super) spare_recorders: RefCell<Vec<Recorder>>,
    pub(super) recordings: Cell<u64>,
}

impl Gpu {
    pub fn headless(options: &GpuOptions) -> Result<Rc<Self>> {
        Self::new(Instance::new(options.validation.as_ref(), None)?, options, None)
    }

    pub fn new(
        instance: Rc<Instance>,
        options: &GpuOptions,
        surface: Option<&Surface>,
    ) -> Result<Rc<Self>> {
        let shared =
            Device::new(instance, options, surface.map_or(Purpose::Headless, Purpose::Window))?;
        Ok(Rc::new(Self { shared, spare_recorders: RefCell::default(), recordings: Cell::new(0) }))
    }
}

impl std::ops::Deref for Gpu {
    type Target = Rc<Device>;

    fn deref(&self) -> &Rc<Device> {
        &self.shared
    }
}

pub(super) struct Recorder {
    pool: Owned<vk::CommandPool>,
    pub buffer: vk::CommandBuffer,
    pub timestamps: Owned<vk::QueryPool>,
    pub fence: Owned<vk::Fence>,
    pub scratch: Buffer,
    pub descriptors: RefCell<DescriptorPools>,
}

impl Recorder {
    pub fn begin(gpu: &Gpu) -> Result<Self> {
        let spare = gpu.spare_recorders.borrow_mut().pop();
        let (recorder, device) = (spare.map_or_else(|| Self::new(gpu), Ok)?, &gpu.device);
        let once = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the handles are ours alone, and their last holder waited for the device.
        unsafe {
            recorder.descriptors.borrow_mut().reset()?;
            device.reset_fences(&[recorder.fence.raw])?;
            device.reset_command_pool(recorder.pool.raw, vk::CommandPoolResetFlags::empty())?;
            device.begin_command_buffer(recorder.buffer, &once)?;
            device.cmd_reset_query_pool(recorder.buffer, recorder.timestamps.raw, 0, TIMESTAMPS);
        }
        Ok(recorder)
    }

    fn new(gpu: &Gpu) -> Result<Self> {
        let device = &gpu.device;
        let pool_info = vk::CommandPoolCreateInfo::default()
            .queue_family_index(gpu.family)
            .flags(vk::CommandPoolCreateFlags::TRANSIENT);
        let query_info = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::TIMESTAMP)
            .query_count(TIMESTAMPS);
        // SAFETY: the objects are new and ours alone.
        unsafe {
            let pool =
                Owned::new(gpu, "command pool", device.create_command_pool(&pool_info, None))?;
            let one = vk::CommandBufferAllocateInfo::default()
                .command_pool(pool.raw)
                .command_buffer_count(1);
            Ok(Self {
                buffer: device.allocate_command_buffers(&one)?[0],
                pool,
                timestamps: Owned::new(
                    gpu,
                    "pass times",
                    device.create_query_pool(&query_info, None),
                )?,
                fence: Owned::new(
                    gpu,
                    "submission",
                    device.create_fence(&Default::default(), None),
                )?,
                scratch: scratch(gpu, SCRATCH_BYTES)?,
                descriptors: RefCell::default(),
            })
        }
    }
}

pub(super) fn scratch(gpu: &Gpu, size: usize) -> Result<Buffer> {
    let usage =
        Usage::UNIFORM_BUFFER | Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::TRANSFER_SRC;
    Buffer::new(gpu, "uniforms and uploads", size, usage, MemoryLocation::CpuToGpu)
}
