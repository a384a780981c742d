//! Buffers: to the device, on the device, and back from it.

use std::rc::Rc;

use anyhow::{Context, Result};
use ash::vk;
use bytemuck::Pod;
use gpu_allocator::MemoryLocation;

use super::{
    Commands, Gpu, Image, Use,
    owned::{Memory, Owned},
};

pub struct Buffer {
    handle: Owned<vk::Buffer>,
    memory: Memory,
    size: usize,
}

impl Buffer {
    fn new(
        gpu: &Rc<Gpu>,
        name: &str,
        size: usize,
        usage: vk::BufferUsageFlags,
        location: MemoryLocation,
    ) -> Result<Self> {
        // Vulkan has no empty buffers.
        let info = vk::BufferCreateInfo::default().size(size.max(1) as u64).usage(usage);
        // SAFETY: the memory meets the new buffer's requirements, and is freed after it.
        unsafe {
            let handle = Owned::new(gpu, name, gpu.device.create_buffer(&info, None))?;
            let requirements = gpu.device.get_buffer_memory_requirements(handle.raw);
            let memory = Memory::new(gpu, name, requirements, location, true)?;
            gpu.device.bind_buffer_memory(
                handle.raw,
                memory.allocation.memory(),
                memory.allocation.offset(),
            )?;
            Ok(Self { handle, memory, size })
        }
    }

    /// For data that is used once. The allocator maps only coherent memory, so no flush is needed.
    pub(super) fn mapped(
        gpu: &Rc<Gpu>,
        name: &str,
        usage: vk::BufferUsageFlags,
        bytes: &[u8],
    ) -> Result<Self> {
        let mut buffer = Self::new(gpu, name, bytes.len(), usage, MemoryLocation::CpuToGpu)?;
        let mapped =
            buffer.memory.allocation.mapped_slice_mut().context("upload memory is not mapped")?;
        mapped[..bytes.len()].copy_from_slice(bytes);
        Ok(buffer)
    }

    /// Vertices or indices, copied into the device's own memory.
    pub fn geometry<T: Pod>(gpu: &Rc<Gpu>, name: &str, data: &[T]) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::TRANSFER_DST;
        let buffer = Self::new(gpu, name, size_of_val(data), usage, MemoryLocation::GpuOnly)?;
        let mut commands = Commands::begin(gpu)?;
        let staging = commands.transient("staging", Usage::TRANSFER_SRC, data)?;
        commands.pass("upload", &[], |pass| {
            let whole = vk::BufferCopy::default().size(buffer.size as u64);
            // SAFETY: both buffers are that long, and outlive the submission.
            unsafe {
                pass.device.cmd_copy_buffer(pass.commands, staging.raw(), buffer.raw(), &[whole])
            };
            let access = vk::AccessFlags2::VERTEX_ATTRIBUTE_READ | vk::AccessFlags2::INDEX_READ;
            pass.publish_copies(vk::PipelineStageFlags2::VERTEX_INPUT, access);
        });
        commands.submit()?.wait()?;
        Ok(buffer)
    }

    pub fn raw(&self) -> vk::Buffer {
        self.handle.raw
    }
}

/// Pixels on their way back from the device, in rows from the top.
pub struct Readback(Rc<Buffer>);

impl Readback {
    pub fn record(commands: &mut Commands, image: &Image, area: vk::Rect2D) -> Result<Self> {
        let size = image.bytes_in(area)?;
        let usage = vk::BufferUsageFlags::TRANSFER_DST;
        let buffer =
            Buffer::new(commands.gpu(), "readback", size, usage, MemoryLocation::GpuToCpu)?;
        let buffer = commands.keep(buffer);
        commands.pass("read back", &[(image, Use::CopySource)], |pass| {
            let region = image.copy_region(0, area);
            let layout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
            // SAFETY: the buffer was sized for the area, and the submission keeps it.
            unsafe {
                pass.device.cmd_copy_image_to_buffer(
                    pass.commands,
                    image.raw,
                    layout,
                    buffer.raw(),
                    &[region],
                )
            };
            pass.publish_copies(vk::PipelineStageFlags2::HOST, vk::AccessFlags2::HOST_READ);
        });
        Ok(Self(buffer))
    }

    /// Waits for the submission, if it is still running.
    pub fn bytes(&self) -> Result<&[u8]> {
        self.0.handle.gpu.wait()?;
        let mapped =
            self.0.memory.allocation.mapped_slice().context("readback memory is not mapped")?;
        Ok(&mapped[..self.0.size])
    }

    pub fn to_vec<T: Pod>(&self) -> Result<Vec<T>> {
        Ok(bytemuck::pod_collect_to_vec(self.bytes()?))
    }
}
