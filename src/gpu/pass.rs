//! What can be done inside a pass, beside ash's own calls.

use std::{cell::RefCell, collections::hash_map::Entry, rc::Rc};

use anyhow::{Context, Result, bail, ensure};
use ash::vk::{self, Handle};
use foldhash::HashMap;

use super::{
    Image, Pipeline, Sampler, Transient, Use,
    descriptors::{DescriptorPools, TEXTURE, UNIFORM},
    device::Device,
};

/// What a shader reads at one binding.
#[derive(Clone, Copy)]
pub enum Binding<'a> {
    Uniform(Transient),
    Texture(&'a Image, &'a Sampler),
}

impl<'a> Binding<'a> {
    pub fn image(&self) -> Option<&'a Image> {
        if let Self::Texture(image, _) = self { Some(image) } else { None }
    }

    pub fn descriptor_type(&self) -> vk::DescriptorType {
        match self {
            Self::Uniform(..) => UNIFORM,
            Self::Texture(..) => TEXTURE,
        }
    }
}

/// An open pass. Draw calls are ash's own, on `device` and `commands`.
pub struct Pass<'a> {
    pub device: &'a ash::Device,
    pub commands: vk::CommandBuffer,
    pub(super) gpu: &'a Rc<Device>,
    pub(super) recording: u64,
    pub(super) uses: HashMap<vk::Image, Use>,
    pub(super) pools: &'a RefCell<DescriptorPools>,
    /// By their layout and contents. Draws that differ only in their uniforms' offsets share one.
    pub(super) sets: RefCell<HashMap<Vec<[u64; 2]>, vk::DescriptorSet>>,
}

impl Pass<'_> {
    /// Binds a pipeline, and something to each of its numbered bindings.
    pub fn bind(&self, pipeline: &Pipeline, bindings: &[(u32, Binding)]) -> Result<()> {
        let types = bindings.iter().map(|(number, binding)| (*number, binding.descriptor_type()));
        ensure!(
            types.eq(pipeline.bindings.iter().copied()),
            "these are not the pipeline's bindings"
        );
        let (mut key, mut offsets) = (vec![[pipeline.set_layout.raw.as_raw(), 0]], Vec::new());
        for (_, binding) in bindings {
            key.push(match *binding {
                Binding::Uniform(Transient { buffer, offset, size, recording }) => {
                    ensure!(recording == self.recording, "the uniforms belong to other commands");
                    offsets.push(u32::try_from(offset)?);
                    [buffer.as_raw(), size]
                }
                Binding::Texture(image, sampler) => [image.raw.as_raw(), sampler.0.raw.as_raw()],
            });
        }
        let set = match self.sets.borrow_mut().entry(key) {
            Entry::Occupied(written) => *written.get(),
            Entry::Vacant(unwritten) => *unwritten.insert(self.write_set(pipeline, bindings)?),
        };
        let (point, layout) = (vk::PipelineBindPoint::GRAPHICS, pipeline.layout.raw);
        // SAFETY: the buffer is recording, and the set was made for this pipeline's layout.
        unsafe {
            self.device.cmd_bind_pipeline(self.commands, point, pipeline.handle.raw);
            self.device.cmd_bind_descriptor_sets(self.commands, point, layout, 0, &[set], &offsets);
        }
        Ok(())
    }

    fn write_set(
        &self,
        pipeline: &Pipeline,
        bindings: &[(u32, Binding)],
    ) -> Result<vk::DescriptorSet> {
        let set = self.pools.borrow_mut().allocate(self.gpu, &pipeline.set_layout)?;
        for &(number, binding) in bindings {
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(number)
                .descriptor_type(binding.descriptor_type());
            let (buffers, images);
            let write = match binding {
                Binding::Uniform(Transient { buffer, size, .. }) => {
                    let most = self.gpu.adapter.properties.limits.max_uniform_buffer_range;
                    ensure!((1..=most.into()).contains(&size), "the uniforms have no such size");
                    buffers = [vk::DescriptorBufferInfo { buffer, offset: 0, range: size }];
                    write.buffer_info(&buffers)
                }
                Binding::Texture(image, sampler) => {
                    let usage = self.uses.get(&image.raw).context("the pass lacks this texture")?;
                    let (Use::Sampled | Use::TestedDepth) = usage else {
                        bail!("a texture cannot be sampled while its use is {usage:?}")
                    };
                    images = [vk::DescriptorImageInfo {
                        sampler: sampler.0.raw,
                        image_view: image.view(),
                        image_layout: usage.scope().2,
                    }];
                    write.image_info(&images)
                }
            };
            // SAFETY: the set is new, and has this binding.
            unsafe { self.device.update_descriptor_sets(&[write], &[]) };
        }
        Ok(set)
    }

    pub fn set_culling(&self, cull: vk::CullModeFlags, front: vk::FrontFace) {
        // SAFETY: every pipeline has both as dynamic state.
        unsafe {
            self.gpu.dynamic_state.cmd_set_cull_mode(self.commands, cull);
            self.gpu.dynamic_state.cmd_set_front_face(self.commands, front);
        }
    }

    /// Makes the buffer copies so far visible to a later reader.
    pub(super) fn publish_copies(&self, stage: vk::PipelineStageFlags2, access: vk::AccessFlags2) {
        let barriers = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::TRANSFER)
            .src_access_mask(vk::AccessFlags2::TRANSFER_WRITE)
            .dst_stage_mask(stage)
            .dst_access_mask(access)];
        // SAFETY: a pass that copies has no attachments, so this is outside rendering.
        unsafe {
            self.gpu.sync.cmd_pipeline_barrier2(
                self.commands,
                &vk::DependencyInfo::default().memory_barriers(&barriers),
            )
        };
    }

    /// Starts rendering to the attachments among `uses`, if there are any.
    ///
    /// # Safety
    /// They are in their layouts, and have passed [`check_uses`].
    pub(super) unsafe fn begin_rendering(
        &self,
        uses: &[(&Image, Use)],
        area: Option<vk::Rect2D>,
    ) -> bool {
        let (mut colors, mut depth, mut size) = (Vec::new(), None, None);
        for &(image, usage) in uses {
            let Some(attachment) = usage.attachment() else { continue };
            let attachment = attachment.image_view(image.view());
            match usage {
                Use::ClearedDepth | Use::TestedDepth => depth = Some(attachment),
                _ => colors.push(attachment),
            }
            size = Some(image.size());
        }
        let Some(size) = size else { return false };
        let area = area.unwrap_or(size.into());
        let mut info = vk::RenderingInfo::default()
            .render_area(area)
            .layer_count(1)
            .color_attachments(&colors);
        if let Some(depth) = &depth {
            info = info.depth_attachment(depth);
        }
        let viewport = vk::Viewport::default()
            .width(size.width as f32)
            .height(size.height as f32)
            .max_depth(1.0);
        // SAFETY: passed on to the caller.
        unsafe {
            self.gpu.rendering.cmd_begin_rendering(self.commands, &info);
            self.device.cmd_set_viewport(self.commands, 0, &[viewport]);
            self.device.cmd_set_scissor(self.commands, 0, &[area]);
        }
        self.set_culling(vk::CullModeFlags::NONE, vk::FrontFace::COUNTER_CLOCKWISE);
        true
    }
}

/// Each image's one use, if it was made for that and the attachments cover the area.
pub(super) fn check_uses(
    uses: &[(&Image, Use)],
    area: Option<vk::Rect2D>,
) -> Result<HashMap<vk::Image, Use>> {
    let (mut by_image, mut size) = (HashMap::default(), None);
    for &(image, usage) in uses {
        ensure!(image.allows(usage), "an image was not made for the use {usage:?}");
        let other = by_image.insert(image.raw, usage);
        ensure!(
            other.is_none() || other == Some(usage) && usage == Use::Sampled,
            "an image has two uses"
        );
        if usage.attachment().is_some() {
            let fits = *size.get_or_insert(image.size()) == image.size()
                && area.is_none_or(|area| image.holds(0, area));
            ensure!(fits, "the attachments do not cover the area");
        }
    }
    Ok(by_image)
}
