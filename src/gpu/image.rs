//! Images, which remember their last use so that a pass can make the right barrier, and samplers.

use std::{cell::Cell, rc::Rc};

use anyhow::{Context, Result, bail, ensure};
use ash::vk;
use gpu_allocator::MemoryLocation;

use super::{
    Use,
    device::Device,
    owned::{Memory, Owned},
};

pub struct Image {
    format: vk::Format,
    size: vk::Extent2D,
    usage: vk::ImageUsageFlags,
    pub(super) raw: vk::Image,
    pub(super) levels: u32,
    /// As the last submission left it.
    pub(super) last_use: Rc<Cell<Use>>,
    /// `None` for the swapchain's images, which are only copied to.
    own: Option<(Owned<vk::ImageView>, Owned<vk::Image>, Memory)>,
}

impl Image {
    /// An attachment that can also be sampled and copied.
    pub fn target(
        gpu: &Rc<Device>,
        name: &str,
        format: vk::Format,
        size: vk::Extent2D,
    ) -> Result<Self> {
        let usage = match aspect(format) {
            vk::ImageAspectFlags::DEPTH => vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT,
            _ => {
                vk::ImageUsageFlags::COLOR_ATTACHMENT
                    | vk::ImageUsageFlags::TRANSFER_SRC
                    | vk::ImageUsageFlags::TRANSFER_DST
            }
        };
        Self::new(gpu, name, format, size, 1, usage)
    }

    /// A texture to upload to.
    pub fn texture(
        gpu: &Rc<Device>,
        name: &str,
        format: vk::Format,
        size: vk::Extent2D,
        levels: u32,
    ) -> Result<Self> {
        Self::new(gpu, name, format, size, levels, vk::ImageUsageFlags::TRANSFER_DST)
    }

    fn new(
        gpu: &Rc<Device>,
        name: &str,
        format: vk::Format,
        size: vk::Extent2D,
        levels: u32,
        usage: vk::ImageUsageFlags,
    ) -> Result<Self> {
        let (vk::Extent2D { width, height }, limit) = (size, gpu.max_image_side());
        ensure!(
            width.max(height) <= limit,
            "'{name}' is {width}x{height}, past this device's limit of {limit}"
        );
        ensure!(
            width.min(height) > 0 && (1..=width.max(height).ilog2() + 1).contains(&levels),
            "'{name}' has no such size"
        );
        let usage = usage | vk::ImageUsageFlags::SAMPLED;
        // SAFETY: a query on a live adapter.
        let _limits = unsafe {
            let (kind, tiling) = (vk::ImageType::TYPE_2D, vk::ImageTiling::OPTIMAL);
            let (instance, flags) = (&gpu.instance.raw, vk::ImageCreateFlags::empty());
            instance.get_physical_device_image_format_properties(
                gpu.adapter.raw,
                format,
                kind,
                tiling,
                usage,
                flags,
            )
        }
        .with_context(|| format!("{} cannot make '{name}' in {format:?}", gpu.adapter.name))?;
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(size.into())
            .mip_levels(levels)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage);
        // SAFETY: the memory meets the new image's requirements, and is bound before the view is made.
        unsafe {
            let image = Owned::new(gpu, name, gpu.device.create_image(&info, None))?;
            let requirements = gpu.device.get_image_memory_requirements(image.raw);
            let memory = Memory::new(gpu, name, requirements, MemoryLocation::GpuOnly, false)?;
            gpu.device.bind_image_memory(
                image.raw,
                memory.allocation.memory(),
                memory.allocation.offset(),
            )?;
            let borrowed = Self::borrowed(image.raw, format, size);
            let view_info = vk::ImageViewCreateInfo::default()
                .image(image.raw)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(format)
                .subresource_range(borrowed.all_levels());
            let view = Owned::new(
                gpu,
                &format!("{name} view"),
                gpu.device.create_image_view(&view_info, None),
            )?;
            Ok(Self { levels, usage, own: Some((view, image, memory)), ..borrowed })
        }
    }

    pub(super) fn borrowed(raw: vk::Image, format: vk::Format, size: vk::Extent2D) -> Self {
        let (usage, last_use) =
            (vk::ImageUsageFlags::TRANSFER_DST, Rc::new(Cell::new(Use::Nothing)));
        Self { format, size, usage, raw, levels: 1, last_use, own: None }
    }

    pub fn format(&self) -> vk::Format {
        self.format
    }

    pub fn size(&self) -> vk::Extent2D {
        self.size
    }

    pub(super) fn allows(&self, usage: Use) -> bool {
        match usage {
            Use::Nothing => false,
            Use::Present => self.own.is_none(),
            _ => self.usage.contains(usage.needs()),
        }
    }

    /// How many bytes an area of one mip level takes when it is copied.
    pub(super) fn bytes_in(&self, level: u32, area: vk::Rect2D) -> Result<usize> {
        use vk::Format as F;
        ensure!(self.holds(level, area), "the area lies outside the image");
        let (block_side, block_bytes) = match self.format {
            F::R8G8_UNORM | F::R8G8_SNORM => (1, 2),
            F::R8G8B8A8_UNORM | F::R8G8B8A8_SNORM | F::R8G8B8A8_SRGB => (1, 4),
            F::R16G16_UNORM | F::R16G16_SNORM | F::R16G16_SFLOAT => (1, 4),
            F::A2B10G10R10_UNORM_PACK32 | F::B10G11R11_UFLOAT_PACK32 | F::R32_UINT => (1, 4),
            F::R16G16B16A16_UNORM | F::R16G16B16A16_SFLOAT => (1, 8),
            F::R32G32B32A32_SFLOAT => (1, 16),
            F::BC5_UNORM_BLOCK => (4, 16),
            other => bail!("{other:?} images cannot be copied"),
        };
        let blocks = |side: u32| side.div_ceil(block_side) as usize;
        Ok(blocks(area.extent.width) * blocks(area.extent.height) * block_bytes)
    }

    pub(super) fn holds(&self, level: u32, vk::Rect2D { offset, extent }: vk::Rect2D) -> bool {
        let fits = |start: i32, length: u32, side: u32| {
            start >= 0 && start as u64 + u64::from(length) <= u64::from((side >> level).max(1))
        };
        level < self.levels
            && extent.width.min(extent.height) > 0
            && fits(offset.x, extent.width, self.size.width)
            && fits(offset.y, extent.height, self.size.height)
    }

    pub(super) fn view(&self) -> vk::ImageView {
        self.own.as_ref().map_or(vk::ImageView::null(), |(view, ..)| view.raw)
    }

    pub(super) fn level(&self, level: u32) -> vk::ImageSubresourceLayers {
        vk::ImageSubresourceLayers::default()
            .aspect_mask(aspect(self.format))
            .mip_level(level)
            .layer_count(1)
    }

    pub(super) fn copy_region(&self, level: u32, area: vk::Rect2D) -> vk::BufferImageCopy {
        vk::BufferImageCopy::default()
            .image_subresource(self.level(level))
            .image_offset(vk::Offset3D { x: area.offset.x, y: area.offset.y, z: 0 })
            .image_extent(area.extent.into())
    }

    /// The barrier from the last use to the next. Reading twice needs none.
    pub(super) fn barrier(&self, last: Use, next: Use) -> Option<vk::ImageMemoryBarrier2<'static>> {
        if last == next && matches!(next, Use::Sampled | Use::CopySource) {
            return None;
        }
        let (src_stage_mask, src_access_mask, last_layout) = last.scope();
        let (dst_stage_mask, dst_access_mask, new_layout) = next.scope();
        Some(vk::ImageMemoryBarrier2 {
            src_stage_mask,
            src_access_mask,
            dst_stage_mask,
            dst_access_mask,
            old_layout: if next.discards_contents() {
                vk::ImageLayout::UNDEFINED
            } else {
                last_layout
            },
            new_layout,
            src_queue_family_index: vk::QUEUE_FAMILY_IGNORED,
            dst_queue_family_index: vk::QUEUE_FAMILY_IGNORED,
            image: self.raw,
            subresource_range: self.all_levels(),
            ..Default::default()
        })
    }

    fn all_levels(&self) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange::default()
            .aspect_mask(aspect(self.format))
            .level_count(vk::REMAINING_MIP_LEVELS)
            .layer_count(1)
    }
}

fn aspect(format: vk::Format) -> vk::ImageAspectFlags {
    match format {
        vk::Format::D32_SFLOAT => vk::ImageAspectFlags::DEPTH,
        _ => vk::ImageAspectFlags::COLOR,
    }
}

pub struct Sampler(pub(super) Owned<vk::Sampler>);

impl Sampler {
    pub fn new(
        gpu: &Rc<Device>,
        filter: vk::Filter,
        [u, v]: [vk::SamplerAddressMode; 2],
    ) -> Result<Self> {
        let between_levels = match filter {
            vk::Filter::LINEAR => vk::SamplerMipmapMode::LINEAR,
            _ => vk::SamplerMipmapMode::NEAREST,
        };
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(filter)
            .min_filter(filter)
            .mipmap_mode(between_levels)
            .address_mode_u(u)
            .address_mode_v(v)
            .max_lod(vk::LOD_CLAMP_NONE);
        // SAFETY: `info` uses no optional feature.
        let created = unsafe { gpu.device.create_sampler(&info, None) };
        Ok(Self(Owned::new(gpu, &format!("{filter:?} sampler"), created)?))
    }

    pub fn clamped(gpu: &Rc<Device>, filter: vk::Filter) -> Result<Self> {
        Self::new(gpu, filter, [vk::SamplerAddressMode::CLAMP_TO_EDGE; 2])
    }
}
