//! The Vulkan loader, the instance, and the validation layer's messages.

use std::{
    ffi::{CStr, c_void},
    rc::Rc,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use anyhow::{Context, Result, ensure};
use ash::{ext, khr, vk};
use winit::raw_window_handle::RawDisplayHandle;

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

pub(super) const NO_DEVICE: &str = "no Vulkan device was found. Install your GPU's Vulkan driver, \
    or Mesa's lavapipe to run on the CPU (Debian: mesa-vulkan-drivers)";

/// Counts the validation layer's messages. It outlives the instance, whose end reports any leaks.
#[derive(Clone, Default)]
pub struct Validation(Arc<AtomicUsize>);

impl Validation {
    pub fn check(&self) -> Result<()> {
        let count = self.0.load(Ordering::Relaxed);
        ensure!(count == 0, "the validation layer reported {count} message(s)");
        Ok(())
    }
}

pub struct Instance {
    pub(super) raw: ash::Instance,
    pub(super) entry: ash::Entry,
    messenger: Option<(vk::DebugUtilsMessengerEXT, Validation)>,
}

impl Instance {
    /// With a `display`, the instance can make surfaces on it.
    pub fn new(
        validation: Option<&Validation>,
        display: Option<RawDisplayHandle>,
    ) -> Result<Rc<Self>> {
        let entry = load()?;
        let mut extensions = vec![ext::debug_utils::NAME.as_ptr()];
        if let Some(display) = display {
            let display = super::surface::as_xcb(display).unwrap_or(display);
            extensions.extend(ash_window::enumerate_required_extensions(display)?);
        }
        let mut flags = vk::InstanceCreateFlags::empty();
        if offers(&entry, khr::portability_enumeration::NAME)? {
            extensions.push(khr::portability_enumeration::NAME.as_ptr());
            flags |= vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }

        let application = vk::ApplicationInfo::default()
            .application_name(c"octalab")
            .api_version(vk::API_VERSION_1_2);
        let mut info =
            vk::InstanceCreateInfo::default().application_info(&application).flags(flags);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut features =
            vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        // Chained to the instance, it also hears of objects that are still alive at the end.
        let mut listener = validation.map(messenger_info);
        if let Some(listener) = &mut listener {
            extensions.push(ext::validation_features::NAME.as_ptr());
            info = info.enabled_layer_names(&layers).push_next(&mut features).push_next(listener);
        }

        // SAFETY: all that `info` points to outlives the call, and the counter outlives the instance.
        let raw = match unsafe {
            entry.create_instance(&info.enabled_extension_names(&extensions), None)
        } {
            Err(vk::Result::ERROR_LAYER_NOT_PRESENT) => {
                anyhow::bail!(
                    "--validate needs the Khronos validation layer (Debian: vulkan-validationlayers)"
                )
            }
            created => created.context(NO_DEVICE)?,
        };
        let mut instance = Self { raw, entry, messenger: None };
        if let Some(validation) = validation {
            // SAFETY: the counter is kept beside the messenger.
            let messenger = unsafe {
                instance
                    .debug_utils()
                    .create_debug_utils_messenger(&messenger_info(validation), None)
            }?;
            instance.messenger = Some((messenger, validation.clone()));
        }
        Ok(Rc::new(instance))
    }

    /// RenderDoc hides the Wayland extension, and the window must then be made on X11.
    #[cfg(target_os = "linux")]
    pub fn supports_wayland() -> Result<bool> {
        offers(&load()?, khr::wayland_surface::NAME)
    }

    fn debug_utils(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(&self.entry, &self.raw)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: devices and surfaces hold the instance, so none is left.
        unsafe {
            if let Some((messenger, _)) = self.messenger {
                self.debug_utils().destroy_debug_utils_messenger(messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

fn load() -> Result<ash::Entry> {
    // SAFETY: the system's Vulkan loader is trusted, and the entry outlives all that it makes.
    unsafe { ash::Entry::load() }
        .context("cannot load Vulkan. Install the Vulkan loader (Debian: libvulkan1)")
}

fn offers(entry: &ash::Entry, extension: &CStr) -> Result<bool> {
    // SAFETY: a query with no inputs.
    let offered =
        unsafe { entry.enumerate_instance_extension_properties(None) }.context(NO_DEVICE)?;
    Ok(offered.iter().any(|offer| offer.extension_name_as_c_str() == Ok(extension)))
}

fn messenger_info(validation: &Validation) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
    use vk::{
        DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Type,
    };
    vk::DebugUtilsMessengerCreateInfoEXT::default()
        .message_severity(Severity::WARNING | Severity::ERROR)
        // Not GENERAL, where the loader chats about drivers for hardware that is not there.
        .message_type(Type::VALIDATION | Type::PERFORMANCE)
        .pfn_user_callback(Some(on_message))
        .user_data(Arc::as_ptr(&validation.0).cast_mut().cast())
}

unsafe extern "system" fn on_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    counter: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the pointer that `messenger_info` gave it.
    let (message, counter) =
        unsafe { ((*data).message_as_c_str(), &*counter.cast::<AtomicUsize>()) };
    counter.fetch_add(1, Ordering::Relaxed);
    log::error!("validation: {}", message.unwrap_or_default().to_string_lossy());
    vk::FALSE
}
