//! Copies to the device and back.

use std::rc::Rc;

use anyhow::{Result, ensure};
use ash::vk::{self, BufferUsageFlags as Usage};
use bytemuck::Pod;
use gpu_allocator::MemoryLocation;

use super::{Buffer, Commands, Gpu, Image, Submitted, Use};

impl Buffer {
    /// Vertices or indices, copied into the device's own memory.
    pub fn geometry<T: Pod>(gpu: &Rc<Gpu>, name: &str, data: &[T]) -> Result<Self> {
        let usage = Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::TRANSFER_DST;
        let buffer = Self::new(gpu, name, size_of_val(data), usage, MemoryLocation::GpuOnly)?;
        let mut commands = Commands::begin(gpu)?;
        let staging = commands.transient(data)?;
        commands.pass("upload", &[], |pass| {
            let whole =
                vk::BufferCopy::default().src_offset(staging.offset).size(staging.size.max(1));
            // SAFETY: both buffers are that long.
            unsafe {
                pass.device.cmd_copy_buffer(pass.commands, staging.buffer, buffer.raw(), &[whole])
            };
            let access = vk::AccessFlags2::VERTEX_ATTRIBUTE_READ | vk::AccessFlags2::INDEX_READ;
            pass.publish_copies(vk::PipelineStageFlags2::VERTEX_INPUT, access);
            Ok(())
        })?;
        commands.submit()?.wait()?;
        Ok(buffer)
    }
}

impl Image {
    /// Fills it in a submission of its own, as [`Commands::upload`] does.
    pub fn upload(
        &self,
        gpu: &Rc<Gpu>,
        levels: impl IntoIterator<Item = (vk::Rect2D, impl AsRef<[u8]>)>,
    ) -> Result<()> {
        let mut commands = Commands::begin(gpu)?;
        commands.upload(self, levels)?;
        commands.pass("ready to sample", &[(self, Use::Sampled)], |_| Ok(()))?;
        commands.submit()?.wait()
    }
}

/// A copy that has been recorded. Only [`Submitted::read`] opens it.
pub struct PendingRead {
    buffer: Buffer,
    recording: u64,
}

/// Pixels that have come back from the device, in rows from the top.
pub struct Readback(Buffer);

impl Commands {
    /// Copies rows of texels into an area of each mip level in turn.
    pub fn upload(
        &mut self,
        image: &Image,
        levels: impl IntoIterator<Item = (vk::Rect2D, impl AsRef<[u8]>)>,
    ) -> Result<()> {
        let mut copies = Vec::new();
        for (level, (area, bytes)) in (0..).zip(levels) {
            ensure!(
                bytes.as_ref().len() == image.bytes_in(level, area)?,
                "the texels do not fill their area"
            );
            let staging = self.transient(bytes.as_ref())?;
            copies.push((
                staging.buffer,
                image.copy_region(level, area).buffer_offset(staging.offset),
            ));
        }
        self.pass("upload", &[(image, Use::CopyTarget)], |pass| {
            let layout = vk::ImageLayout::TRANSFER_DST_OPTIMAL;
            for (buffer, region) in copies {
                // SAFETY: the bytes fill the area, which lies within the level.
                unsafe {
                    pass.device.cmd_copy_buffer_to_image(
                        pass.commands,
                        buffer,
                        image.raw,
                        layout,
                        &[region],
                    )
                };
            }
            Ok(())
        })
    }

    /// Copies an image into another of its size, `shift` pixels further right.
    pub fn blit(&mut self, name: &'static str, from: &Image, to: &Image, shift: i32) -> Result<()> {
        ensure!(
            from.size() == to.size() && shift.unsigned_abs() < to.size().width,
            "the images do not fit each other"
        );
        let can = |image: &Image, feature| {
            // Integers cannot be converted.
            image.format() != vk::Format::R32_UINT
                && self.gpu().features_of(image.format()).contains(feature)
        };
        ensure!(
            can(from, vk::FormatFeatureFlags::BLIT_SRC)
                && can(to, vk::FormatFeatureFlags::BLIT_DST),
            "{:?} cannot be copied to {:?}",
            from.format(),
            to.format()
        );
        self.pass(name, &[(from, Use::CopySource), (to, Use::CopyTarget)], |pass| {
            let (width, height) = (to.size().width as i32, to.size().height as i32);
            let corners = |shift: i32| {
                [
                    vk::Offset3D { x: shift.max(0), y: 0, z: 0 },
                    vk::Offset3D { x: width + shift.min(0), y: height, z: 1 },
                ]
            };
            let area = vk::ImageBlit {
                src_subresource: from.level(0),
                src_offsets: corners(-shift),
                dst_subresource: to.level(0),
                dst_offsets: corners(shift),
            };
            let (read, written) = (Use::CopySource.scope().2, Use::CopyTarget.scope().2);
            // SAFETY: the area lies within both images. A blit, unlike a copy, reorders the channels.
            unsafe {
                pass.device.cmd_blit_image(
                    pass.commands,
                    from.raw,
                    read,
                    to.raw,
                    written,
                    &[area],
                    vk::Filter::NEAREST,
                )
            };
            Ok(())
        })
    }

    pub fn read_back(&mut self, image: &Image, area: vk::Rect2D) -> Result<PendingRead> {
        let size = image.bytes_in(0, area)?;
        let buffer = Buffer::new(
            self.gpu(),
            "readback",
            size,
            Usage::TRANSFER_DST,
            MemoryLocation::GpuToCpu,
        )?;
        self.pass("read back", &[(image, Use::CopySource)], |pass| {
            let (layout, region) =
                (vk::ImageLayout::TRANSFER_SRC_OPTIMAL, image.copy_region(0, area));
            // SAFETY: the buffer was sized for the area, which lies within the image.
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
            Ok(())
        })?;
        Ok(PendingRead { buffer, recording: self.id })
    }
}

impl Submitted {
    /// Waits for these commands, if they are still running.
    pub fn read(&self, pending: PendingRead) -> Result<Readback> {
        ensure!(pending.recording == self.commands.id, "the copy belongs to other commands");
        self.wait()?;
        Ok(Readback(pending.buffer))
    }
}

impl Readback {
    pub fn bytes(&self) -> Result<&[u8]> {
        self.0.bytes()
    }

    pub fn to_vec<T: Pod>(&self) -> Result<Vec<T>> {
        Ok(bytemuck::pod_collect_to_vec(self.bytes()?))
    }
}
