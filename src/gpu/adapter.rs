//! The physical devices, and the choice of one.

use std::ffi::CStr;

use anyhow::{Context, Result, bail, ensure};
use ash::{ext, khr, vk};

use super::{Instance, Surface, instance::NO_DEVICE};

/// What a device is opened for.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    Headless,
    Window(&'a Surface),
    /// Its compiler's statistics.
    Statistics,
}

impl Purpose<'_> {
    /// Asked for as extensions, not as Vulkan 1.3: RenderDoc and MoltenVK may report an older version.
    /// Each guarantees the feature of the same name.
    pub(super) fn extensions(self) -> impl Iterator<Item = &'static CStr> {
        let own = match self {
            Self::Headless => None,
            Self::Window(_) => Some(khr::swapchain::NAME),
            Self::Statistics => Some(khr::pipeline_executable_properties::NAME),
        };
        [
            khr::dynamic_rendering::NAME,
            khr::synchronization2::NAME,
            ext::extended_dynamic_state::NAME,
        ]
        .into_iter()
        .chain(own)
    }
}

pub struct Adapter {
    pub name: String,
    pub(super) raw: vk::PhysicalDevice,
    pub(super) properties: vk::PhysicalDeviceProperties,
    pub(super) features: vk::PhysicalDeviceFeatures,
    pub(super) families: Vec<vk::QueueFamilyProperties>,
    extensions: Vec<vk::ExtensionProperties>,
}

impl Adapter {
    pub fn all(instance: &Instance) -> Result<Vec<Self>> {
        let instance = &instance.raw;
        // SAFETY: queries on a live instance, and on the handles that it returned.
        unsafe {
            let describe = |raw| {
                let properties = instance.get_physical_device_properties(raw);
                Ok(Self {
                    name: properties.device_name_as_c_str()?.to_string_lossy().into_owned(),
                    raw,
                    properties,
                    features: instance.get_physical_device_features(raw),
                    families: instance.get_physical_device_queue_family_properties(raw),
                    extensions: instance.enumerate_device_extension_properties(raw)?,
                })
            };
            instance
                .enumerate_physical_devices()
                .context(NO_DEVICE)?
                .into_iter()
                .map(describe)
                .collect()
        }
    }

    /// The best device that `wanted` allows, by index or by part of its name, and its queue family.
    pub(super) fn choose(
        instance: &Instance,
        wanted: Option<&str>,
        purpose: Purpose,
    ) -> Result<(Self, u32)> {
        let mut adapters: Vec<_> = Self::all(instance)?.into_iter().enumerate().collect();
        ensure!(!adapters.is_empty(), NO_DEVICE);
        if let Some(wanted) = wanted {
            let known: Vec<_> =
                adapters.iter().map(|(index, it)| format!("{index}: {}", it.name)).collect();
            adapters.retain(|(index, adapter)| match wanted.parse::<usize>() {
                Ok(number) if number < known.len() => number == *index,
                Ok(0..100) => false,
                _ => adapter.name.to_lowercase().contains(&wanted.to_lowercase()),
            });
            ensure!(
                !adapters.is_empty(),
                "there is no device '{wanted}'; choose from: {}",
                known.join("; ")
            );
        }
        adapters.sort_by_key(|(_, adapter)| adapter.rank_and_kind());
        let mut reasons = Vec::new();
        for (_, adapter) in adapters {
            match adapter.queue_family(purpose) {
                Ok(family) => return Ok((adapter, family)),
                Err(rejection) => reasons.push(format!("{} {rejection}", adapter.name)),
            }
        }
        bail!("no Vulkan device is suitable: {}", reasons.join("; "))
    }

    pub fn kind(&self) -> &'static str {
        self.rank_and_kind().1
    }

    pub fn is_cpu(&self) -> bool {
        self.properties.device_type == vk::PhysicalDeviceType::CPU
    }

    fn rank_and_kind(&self) -> (u8, &'static str) {
        match self.properties.device_type {
            vk::PhysicalDeviceType::DISCRETE_GPU => (0, "discrete GPU"),
            vk::PhysicalDeviceType::INTEGRATED_GPU => (1, "integrated GPU"),
            vk::PhysicalDeviceType::VIRTUAL_GPU => (2, "virtual GPU"),
            vk::PhysicalDeviceType::CPU => (4, "CPU"),
            _ => (3, "other device"),
        }
    }

    pub(super) fn offers(&self, extension: &CStr) -> bool {
        self.extensions.iter().any(|offer| offer.extension_name_as_c_str() == Ok(extension))
    }

    fn queue_family(&self, purpose: Purpose) -> Result<u32> {
        ensure!(self.properties.api_version >= vk::API_VERSION_1_2, "lacks Vulkan 1.2");
        if let Some(missing) = purpose.extensions().find(|name| !self.offers(name)) {
            bail!("lacks {}", missing.to_string_lossy());
        }
        let draws = |family: &u32| {
            self.families[*family as usize].queue_flags.contains(vk::QueueFlags::GRAPHICS)
        };
        let mut drawing = (0..self.families.len() as u32).filter(draws);
        match purpose {
            Purpose::Window(surface) => drawing
                .find(|&family| surface.accepts(self.raw, family))
                .context("cannot present to this display"),
            _ => drawing.next().context("cannot draw"),
        }
    }
}
