//! The logical device, with its one queue and its allocator.

use std::{
    cell::{Cell, RefCell},
    ffi::CString,
    rc::{Rc, Weak},
};

use anyhow::{Context, Result};
use ash::{ext, khr, vk};
use gpu_allocator::{
    AllocationSizes,
    vulkan::{Allocator, AllocatorCreateDesc},
};

use super::{Adapter, Instance, Validation, adapter::Purpose};

/// RenderDoc saves whole blocks, so small ones keep captures small.
const BLOCK_BYTES: u64 = 8 << 20;

#[derive(Clone, Default)]
pub struct GpuOptions {
    /// An index, or part of a name.
    pub device: Option<String>,
    pub validation: Option<Validation>,
}

pub struct Device {
    pub adapter: Adapter,
    // Fields drop in this order: the allocator, then the device, then the instance.
    pub(super) allocator: RefCell<Allocator>,
    pub(super) device: RawDevice,
    pub(super) instance: Rc<Instance>,
    pub(super) queue: vk::Queue,
    pub(super) family: u32,
    pub(super) debug: ext::debug_utils::Device,
    pub(super) rendering: khr::dynamic_rendering::Device,
    pub(super) sync: khr::synchronization2::Device,
    pub(super) dynamic_state: ext::extended_dynamic_state::Device,
    pub(super) keeps_statistics: bool,
    /// The fence of the submission that may still be running.
    pub(super) in_flight: Cell<Option<vk::Fence>>,
    /// Alive while commands are being recorded.
    pub(super) retired: RefCell<Weak<Retired>>,
}

impl Device {
    pub(super) fn new(
        instance: Rc<Instance>,
        options: &GpuOptions,
        purpose: Purpose,
    ) -> Result<Rc<Self>> {
        let (adapter, family) = Adapter::choose(&instance, options.device.as_deref(), purpose)?;
        let portability = Some(khr::portability_subset::NAME).filter(|name| adapter.offers(name));
        let extensions: Vec<_> =
            purpose.extensions().chain(portability).map(|name| name.as_ptr()).collect();
        let keeps_statistics = matches!(purpose, Purpose::Statistics);

        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family)
            .queue_priorities(&[1.0])];
        let features = vk::PhysicalDeviceFeatures {
            texture_compression_bc: adapter.features.texture_compression_bc,
            full_draw_index_uint32: adapter.features.full_draw_index_uint32,
            ..Default::default()
        };
        let mut rendering =
            vk::PhysicalDeviceDynamicRenderingFeatures::default().dynamic_rendering(true);
        let mut sync = vk::PhysicalDeviceSynchronization2Features::default().synchronization2(true);
        let mut dynamic = vk::PhysicalDeviceExtendedDynamicStateFeaturesEXT::default()
            .extended_dynamic_state(true);
        let mut statistics = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default()
            .pipeline_executable_info(true);
        let mut info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&features)
            .push_next(&mut rendering)
            .push_next(&mut sync)
            .push_next(&mut dynamic);
        if keeps_statistics {
            info = info.push_next(&mut statistics);
        }
        // SAFETY: the adapter offers all that `info` asks for.
        let raw = unsafe { instance.raw.create_device(adapter.raw, &info, None) };
        let raw = raw.with_context(|| format!("cannot open {}", adapter.name))?;
        let device = RawDevice(raw);

        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: device.clone(),
            physical_device: adapter.raw,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(BLOCK_BYTES, BLOCK_BYTES),
        })?;
        Ok(Rc::new(Self {
            adapter,
            allocator: RefCell::new(allocator),
            // SAFETY: the device was made with this one queue.
            queue: unsafe { device.get_device_queue(family, 0) },
            family,
            debug: ext::debug_utils::Device::new(&instance.raw, &device),
            rendering: khr::dynamic_rendering::Device::new(&instance.raw, &device),
            sync: khr::synchronization2::Device::new(&instance.raw, &device),
            dynamic_state: ext::extended_dynamic_state::Device::new(&instance.raw, &device),
            keeps_statistics,
            in_flight: Cell::new(None),
            retired: RefCell::default(),
            device,
            instance,
        }))
    }

    /// Waits for the submission in flight, if there is one.
    pub fn wait(&self) -> Result<()> {
        if let Some(fence) = self.in_flight.take() {
            // SAFETY: a fence waits here before it is destroyed, so this one is alive.
            unsafe { self.device.wait_for_fences(&[fence], true, u64::MAX) }
                .context("the device failed")?;
        }
        Ok(())
    }

    /// Frees an object once no commands can refer to it: now, or after those being recorded have run.
    pub(super) fn retire(&self, free: impl FnOnce(&Self) + 'static) {
        let retired = self.retired.borrow().upgrade();
        match retired {
            Some(retired) => retired.objects.borrow_mut().push(Box::new(free)),
            None => {
                // If the wait fails the device is lost, and then freeing is allowed too.
                let _ = self.wait();
                free(self);
            }
        }
    }

    pub fn can_filter(&self, format: vk::Format) -> bool {
        self.features_of(format).contains(vk::FormatFeatureFlags::SAMPLED_IMAGE_FILTER_LINEAR)
    }

    pub fn can_blend(&self, format: vk::Format) -> bool {
        self.features_of(format).contains(vk::FormatFeatureFlags::COLOR_ATTACHMENT_BLEND)
    }

    pub fn can_draw_to(&self, format: vk::Format) -> bool {
        self.features_of(format).contains(vk::FormatFeatureFlags::COLOR_ATTACHMENT)
    }

    pub fn max_image_side(&self) -> u32 {
        self.adapter.properties.limits.max_image_dimension2_d
    }

    pub(super) fn features_of(&self, format: vk::Format) -> vk::FormatFeatureFlags {
        // SAFETY: a query on a live adapter.
        unsafe { self.instance.raw.get_physical_device_format_properties(self.adapter.raw, format) }
            .optimal_tiling_features
    }

    /// Gives an object the name that RenderDoc and validation messages show.
    pub(super) fn name(&self, handle: impl vk::Handle, name: &str) -> Result<()> {
        let name = debug_text(name);
        let info =
            vk::DebugUtilsObjectNameInfoEXT::default().object_handle(handle).object_name(&name);
        // SAFETY: callers pass a live object of this device.
        Ok(unsafe { self.debug.set_debug_utils_object_name(&info) }?)
    }
}

/// Names can come from users' files, which may hold anything.
pub(super) fn debug_text(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

type Free = Box<dyn FnOnce(&Device)>;

/// The objects that were dropped during a recording. The recording owns them until it has run.
pub(super) struct Retired {
    device: Rc<Device>,
    objects: RefCell<Vec<Free>>,
}

impl Retired {
    /// Recordings that overlap share one.
    pub fn of(device: &Rc<Device>) -> Rc<Self> {
        let shared = device.retired.borrow().upgrade();
        let retired = shared.unwrap_or_else(|| {
            Rc::new(Self { device: device.clone(), objects: RefCell::default() })
        });
        device.retired.replace(Rc::downgrade(&retired));
        retired
    }
}

impl Drop for Retired {
    fn drop(&mut self) {
        let _ = self.device.wait();
        self.objects.take().into_iter().for_each(|free| free(&self.device));
    }
}

pub(super) struct RawDevice(ash::Device);

impl std::ops::Deref for RawDevice {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        &self.0
    }
}

impl Drop for RawDevice {
    fn drop(&mut self) {
        // SAFETY: every object holds the `Device`, so none is left, and each waited for the queue.
        unsafe { self.0.destroy_device(None) };
    }
}
