//! Shows a finished image in a window, pixel for pixel.

use std::rc::Rc;

use super::{Commands, Gpu, Image, Submitted, Surface, Use, owned::Owned};
use anyhow::{Context, Result, ensure};
use ash::{khr, vk};

/// The frame is sRGB-encoded already, and an SRGB swapchain format would encode it again.
const FORMATS: [vk::Format; 4] = [
    vk::Format::B8G8R8A8_UNORM,
    vk::Format::R8G8B8A8_UNORM,
    vk::Format::A2B10G10R10_UNORM_PACK32,
    vk::Format::A2R10G10B10_UNORM_PACK32,
];

pub struct Swapchain {
    raw: vk::SwapchainKHR,
    functions: khr::swapchain::Device,
    /// Each image has its own semaphore, which is free again only once that image is acquired again.
    images: Vec<(Image, Owned<vk::Semaphore>)>,
    acquired: Owned<vk::Semaphore>,
    /// The window's size when the images were made. Wayland never says that they are out of date.
    made_for: Option<vk::Extent2D>,
    surface: Surface,
    gpu: Rc<Gpu>,
}

impl Swapchain {
    pub fn new(gpu: &Rc<Gpu>, surface: Surface) -> Result<Self> {
        Ok(Self {
            raw: vk::SwapchainKHR::null(),
            functions: khr::swapchain::Device::new(&gpu.instance.raw, &gpu.device),
            images: Vec::new(),
            acquired: semaphore(gpu, "image acquired")?,
            made_for: None,
            surface,
            gpu: gpu.clone(),
        })
    }

    /// The size to draw at, after following any resize. `None` while the window has no area.
    pub fn size(&mut self) -> Result<Option<vk::Extent2D>> {
        let winit::dpi::PhysicalSize { width, height } = self.surface.window.inner_size();
        let wanted = vk::Extent2D { width, height };
        if width == 0 || height == 0 || (self.made_for != Some(wanted) && !self.remake(wanted)?) {
            return Ok(None);
        }
        Ok(self.images.first().map(|(image, _)| image.size()))
    }

    /// Whether the last frame was lost or misfitted, so that another must be drawn.
    pub fn is_stale(&self) -> bool {
        self.made_for.is_none()
    }

    /// Submits `commands`, with a copy of `frame` to the window at their end.
    pub fn present(&mut self, mut commands: Commands, frame: &Image) -> Result<Submitted> {
        ensure!(!self.images.is_empty(), "the window has no area");
        // The last submission must have consumed `acquired` before it is signalled again.
        self.gpu.wait()?;
        // SAFETY: `size` has made the swapchain, and the semaphore is unsignalled.
        let acquired = unsafe {
            self.functions.acquire_next_image(
                self.raw,
                u64::MAX,
                self.acquired.raw,
                vk::Fence::null(),
            )
        };
        let index = match acquired {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => {
                self.made_for = None;
                return commands.submit();
            }
            other => other.context("cannot draw to the window")?.0,
        };
        let (image, drawn) = &self.images[index as usize];
        image.last_use.set(Use::Nothing);
        commands.blit("copy to window", frame, image, 0)?;
        commands.pass("present", &[(image, Use::Present)], |_| Ok(()))?;

        let at = |semaphore, usage: Use| {
            [vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(usage.scope().0)]
        };
        let submitted = commands
            .submit_between(&at(self.acquired.raw, Use::Nothing), &at(drawn.raw, Use::Present))?;
        let (waits, swapchains, indices) = ([drawn.raw], [self.raw], [index]);
        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(&waits)
            .swapchains(&swapchains)
            .image_indices(&indices);
        self.surface.window.pre_present_notify();
        // SAFETY: the image was acquired above, and the submission signals its semaphore.
        match unsafe { self.functions.queue_present(self.gpu.queue, &info) } {
            // Some displays call every swapchain suboptimal, and a new one helps only at a new size.
            Ok(true) if image_size(&self.limits()?, frame.size()) != frame.size() => {
                self.made_for = None
            }
            Ok(_) => {}
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.made_for = None,
            Err(error) => return Err(error).context("cannot present to the window"),
        }
        Ok(submitted)
    }

    fn limits(&self) -> Result<vk::SurfaceCapabilitiesKHR> {
        let (adapter, Surface { raw, functions, .. }) = (self.gpu.adapter.raw, &self.surface);
        // SAFETY: a query on live objects.
        Ok(unsafe { functions.get_physical_device_surface_capabilities(adapter, *raw) }?)
    }

    /// False if the surface has no area just now.
    fn remake(&mut self, wanted: vk::Extent2D) -> Result<bool> {
        let (gpu, Surface { raw: surface, functions, .. }) = (&self.gpu, &self.surface);
        // SAFETY: a query on live objects. Waiting for idle also covers presents, which no fence does.
        let formats = unsafe {
            gpu.device.device_wait_idle()?;
            functions.get_physical_device_surface_formats(gpu.adapter.raw, *surface)?
        };
        let limits = self.limits()?;
        let size = image_size(&limits, wanted);
        if size.width == 0 || size.height == 0 {
            return Ok(false);
        }
        let color_space = vk::ColorSpaceKHR::SRGB_NONLINEAR;
        let offered =
            |&format: &vk::Format| formats.contains(&vk::SurfaceFormatKHR { format, color_space });
        let format =
            FORMATS.into_iter().find(offered).context("the display offers no UNORM format")?;
        let usage = vk::ImageUsageFlags::TRANSFER_DST;
        ensure!(
            limits.supported_usage_flags.contains(usage),
            "the display's images cannot be copied to"
        );
        let most = if limits.max_image_count == 0 { u32::MAX } else { limits.max_image_count };
        // The lowest bit is OPAQUE where that is offered. The frame's alpha is 1, so any is right.
        let alpha = 1 << limits.supported_composite_alpha.as_raw().trailing_zeros();
        // The frame is drawn upright, so a rotated display is left to the compositor.
        let transform = Some(vk::SurfaceTransformFlagsKHR::IDENTITY)
            .filter(|upright| limits.supported_transforms.contains(*upright))
            .unwrap_or(limits.current_transform);
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(*surface)
            .min_image_count((limits.min_image_count + 1).min(most))
            .image_format(format)
            .image_color_space(color_space)
            .image_extent(size)
            .image_array_layers(1)
            .image_usage(usage)
            .pre_transform(transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alpha))
            .present_mode(vk::PresentModeKHR::FIFO)
            .clipped(true)
            .old_swapchain(self.raw);
        // SAFETY: `info` is within the surface's limits, and the old swapchain is idle.
        let images = unsafe {
            let new = self
                .functions
                .create_swapchain(&info, None)
                .context("cannot make the window's images")?;
            self.functions.destroy_swapchain(std::mem::replace(&mut self.raw, new), None);
            self.functions.get_swapchain_images(new)?
        };
        self.images.clear();
        for (index, raw) in images.into_iter().enumerate() {
            gpu.name(raw, &format!("window image {index}"))?;
            self.images.push((Image::borrowed(raw, format, size), semaphore(gpu, "image drawn")?));
        }
        self.made_for = Some(wanted);
        Ok(true)
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // SAFETY: once the device is idle, or lost, nothing uses the images.
        unsafe {
            let _ = self.gpu.device.device_wait_idle();
            self.functions.destroy_swapchain(self.raw, None);
        }
    }
}

/// Wayland leaves the size to us.
fn image_size(limits: &vk::SurfaceCapabilitiesKHR, wanted: vk::Extent2D) -> vk::Extent2D {
    let (least, most) = (limits.min_image_extent, limits.max_image_extent);
    match limits.current_extent.width {
        u32::MAX => vk::Extent2D {
            width: wanted.width.clamp(least.width, most.width),
            height: wanted.height.clamp(least.height, most.height),
        },
        _ => limits.current_extent,
    }
}

fn semaphore(gpu: &Rc<Gpu>, name: &str) -> Result<Owned<vk::Semaphore>> {
    // SAFETY: a plain binary semaphore.
    Owned::new(gpu, name, unsafe { gpu.device.create_semaphore(&Default::default(), None) })
}
