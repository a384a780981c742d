//! Descriptor sets that last for one recording.

use std::rc::Rc;

use anyhow::Result;
use ash::vk;

use super::{device::Device, owned::Owned};

pub(super) const UNIFORM: vk::DescriptorType = vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC;
pub(super) const TEXTURE: vk::DescriptorType = vk::DescriptorType::COMBINED_IMAGE_SAMPLER;
/// In one set. Every device allows this many textures, and half as many uniform blocks.
pub(super) const MAX_BINDINGS: usize = 16;
const SETS_PER_POOL: usize = 64;

/// Each pool has room for its sets at their largest, so none runs out early.
#[derive(Default)]
pub(super) struct DescriptorPools {
    pools: Vec<Owned<vk::DescriptorPool>>,
    allocated: usize,
}

impl DescriptorPools {
    pub fn allocate(
        &mut self,
        gpu: &Rc<Device>,
        layout: &Owned<vk::DescriptorSetLayout>,
    ) -> Result<vk::DescriptorSet> {
        let index = self.allocated / SETS_PER_POOL;
        if index == self.pools.len() {
            let descriptor_count = (SETS_PER_POOL * MAX_BINDINGS) as u32;
            let sizes =
                [UNIFORM, TEXTURE].map(|ty| vk::DescriptorPoolSize { ty, descriptor_count });
            let info = vk::DescriptorPoolCreateInfo::default()
                .max_sets(SETS_PER_POOL as u32)
                .pool_sizes(&sizes);
            // SAFETY: `info` uses no optional feature.
            let created = unsafe { gpu.device.create_descriptor_pool(&info, None) };
            self.pools.push(Owned::new(gpu, "descriptor pool", created)?);
        }
        self.allocated += 1;
        let layouts = [layout.raw];
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(self.pools[index].raw)
            .set_layouts(&layouts);
        // SAFETY: the pool and the layout are alive.
        Ok(unsafe { gpu.device.allocate_descriptor_sets(&info) }?[0])
    }

    /// # Safety
    /// No commands that may still run refer to the sets.
    pub unsafe fn reset(&mut self) -> Result<()> {
        self.pools.truncate(std::mem::take(&mut self.allocated).div_ceil(SETS_PER_POOL).max(1));
        for pool in &self.pools {
            // SAFETY: passed on to the caller.
            unsafe { pool.gpu.device.reset_descriptor_pool(pool.raw, Default::default()) }?;
        }
        Ok(())
    }
}
