//! A window, as Vulkan knows it.

use std::{ffi::c_void, num::NonZeroU32, ptr::NonNull, rc::Rc, sync::Arc};

use anyhow::{Context, Result};
use ash::{khr, vk};
use winit::{
    raw_window_handle::{
        HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle, XcbDisplayHandle,
        XcbWindowHandle,
    },
    window::Window,
};

use super::Instance;

pub struct Surface {
    pub(super) raw: vk::SurfaceKHR,
    pub(super) functions: khr::surface::Instance,
    _instance: Rc<Instance>,
    pub(super) window: Arc<Window>,
}

impl Surface {
    pub fn new(instance: &Rc<Instance>, window: &Arc<Window>) -> Result<Self> {
        let display = window.display_handle()?.as_raw();
        let (display, handle) = match (as_xcb(display), window.window_handle()?.as_raw()) {
            (Some(xcb), RawWindowHandle::Xlib(it)) => {
                let id = NonZeroU32::new(it.window as u32).context("the window has no id")?;
                (xcb, XcbWindowHandle::new(id).into())
            }
            (_, handle) => (display, handle),
        };
        // SAFETY: the surface holds the window and the instance, so both outlive it.
        let raw = unsafe {
            ash_window::create_surface(&instance.entry, &instance.raw, display, handle, None)
        }?;
        let functions = khr::surface::Instance::new(&instance.entry, &instance.raw);
        Ok(Self { raw, functions, _instance: instance.clone(), window: window.clone() })
    }

    pub(super) fn accepts(&self, adapter: vk::PhysicalDevice, family: u32) -> bool {
        // SAFETY: a query on live objects of one instance.
        unsafe { self.functions.get_physical_device_surface_support(adapter, family, self.raw) }
            .unwrap_or(false)
    }
}

/// winit names an X11 display as Xlib does, and SwiftShader has only XCB surfaces.
pub(super) fn as_xcb(display: RawDisplayHandle) -> Option<RawDisplayHandle> {
    type GetConnection = unsafe extern "C" fn(NonNull<c_void>) -> Option<NonNull<c_void>>;
    let RawDisplayHandle::Xlib(xlib) = display else { return None };
    // SAFETY: winit keeps this library loaded and the display open, and this is the function's type.
    let connection = unsafe {
        let library = libloading::Library::new("libX11-xcb.so.1").ok()?;
        library.get::<GetConnection>("XGetXCBConnection").ok()?(xlib.display?)
    };
    Some(XcbDisplayHandle::new(connection, xlib.screen).into())
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: the swapchain owns its surface, and is destroyed first.
        unsafe { self.functions.destroy_surface(self.raw, None) };
    }
}
