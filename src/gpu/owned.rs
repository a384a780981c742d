//! Handles and memory that free themselves.

use std::rc::Rc;

use anyhow::{Context, Result};
use ash::{prelude::VkResult, vk};
use gpu_allocator::{
    MemoryLocation,
    vulkan::{Allocation, AllocationCreateDesc, AllocationScheme},
};

use super::device::Device;

pub trait Destroy: vk::Handle + Copy + 'static {
    /// # Safety
    /// The handle must belong to `device` and be out of use.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! destroyed_by {
    ($($handle:ident: $function:ident,)+) => {$(
        impl Destroy for vk::$handle {
            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: passed on to the caller.
                unsafe { device.$function(self, None) }
            }
        }
    )+};
}

destroyed_by! {
    Buffer: destroy_buffer,
    CommandPool: destroy_command_pool,
    DescriptorPool: destroy_descriptor_pool,
    DescriptorSetLayout: destroy_descriptor_set_layout,
    Fence: destroy_fence,
    Image: destroy_image,
    ImageView: destroy_image_view,
    Pipeline: destroy_pipeline,
    PipelineLayout: destroy_pipeline_layout,
    QueryPool: destroy_query_pool,
    Sampler: destroy_sampler,
    Semaphore: destroy_semaphore,
    ShaderModule: destroy_shader_module,
}

pub struct Owned<T: Destroy> {
    pub raw: T,
    pub gpu: Rc<Device>,
}

impl<T: Destroy> Owned<T> {
    /// Takes the result of a `create_*` call on this device, and names it.
    pub fn new(gpu: &Rc<Device>, name: &str, created: VkResult<T>) -> Result<Self> {
        let raw = created.with_context(|| format!("cannot create '{name}' on the device"))?;
        let owned = Self { raw, gpu: gpu.clone() };
        gpu.name(raw, name)?;
        Ok(owned)
    }
}

impl<T: Destroy> Drop for Owned<T> {
    fn drop(&mut self) {
        let raw = self.raw;
        // SAFETY: the handle is ours alone, and `retire` calls this once no commands refer to it.
        self.gpu.retire(move |gpu| unsafe { raw.destroy(&gpu.device) });
    }
}

pub struct Memory {
    pub allocation: Allocation,
    gpu: Rc<Device>,
}

impl Memory {
    /// `linear` is true for buffers, which some devices must keep apart from images.
    pub fn new(
        gpu: &Rc<Device>,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Self> {
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let wanted =
            AllocationCreateDesc { name, requirements, location, linear, allocation_scheme };
        let allocation = gpu.allocator.borrow_mut().allocate(&wanted);
        let megabytes = requirements.size >> 20;
        let allocation = allocation
            .with_context(|| format!("the device has no room for '{name}' ({megabytes} MiB)"))?;
        Ok(Self { allocation, gpu: gpu.clone() })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let allocation = std::mem::take(&mut self.allocation);
        self.gpu.retire(|gpu| {
            if let Err(error) = gpu.allocator.borrow_mut().free(allocation) {
                log::error!("cannot free device memory: {error}");
            }
        });
    }
}
