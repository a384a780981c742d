//! RenderDoc's in-application API.

use std::{
    ffi::{CStr, CString, c_int, c_void},
    path::{Path, PathBuf},
    ptr::null_mut,
    time::{SystemTime, UNIX_EPOCH},
};

use anyhow::{Context, Result, ensure};
use libloading::Library;
use renderdoc_sys as sys;

use crate::io::renderdoc;

pub struct RenderDoc(sys::RENDERDOC_API_1_4_1);

/// Calls a function of the API. All of them are there in the version that was asked for.
macro_rules! call {
    ($api:expr, $($function:ident).+($($argument:expr),*)) => {
        // SAFETY: the library is never unloaded, and each pointer is null or outlives the call.
        unsafe { $api.0.$($function).+.map(|function| function($($argument),*)).unwrap_or_default() }
    };
}

impl RenderDoc {
    pub const HOW_TO_GET: &str = "get it from renderdoc.org (Debian 12: renderdoccmd and qrenderdoc), or set OCTALAB_RENDERDOC to its folder";

    /// The RenderDoc that launched this program, if one did.
    pub fn attached() -> Option<Self> {
        Self::connect(already_loaded()?).ok()
    }

    /// Loads RenderDoc. It can only hook a Vulkan instance that is made afterwards.
    pub fn load() -> Result<Self> {
        let name = PathBuf::from(libloading::library_filename("renderdoc"));
        let installed = Vec::from_iter(renderdoc::folders().iter().map(|it| it.join(&name)));
        // SAFETY: the library is RenderDoc's, by its name and its place.
        let library =
            installed.into_iter().chain([name]).find_map(|path| unsafe { Library::new(path) }.ok());
        Self::connect(
            library.with_context(|| format!("cannot load RenderDoc; {}", Self::HOW_TO_GET))?,
        )
    }

    /// Loads RenderDoc, and has it save captures in the current folder.
    pub fn load_for_window() -> Result<Self> {
        let api = Self::load()?;
        // Its overlay would print over the panel.
        call!(api, MaskOverlayBits(0, 0));
        // It would overwrite an earlier run's capture of the same frame number.
        let now = SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs();
        api.set_path_prefix(&std::path::absolute(format!(
            "octalab-{now}-{}",
            std::process::id()
        ))?)?;
        Ok(api)
    }

    fn connect(library: Library) -> Result<Self> {
        type GetApi = unsafe extern "C" fn(sys::RENDERDOC_Version, *mut *mut c_void) -> c_int;
        // Its hooks are in place by now, so it must stay.
        let library = Box::leak(Box::new(library));
        let mut table = null_mut();
        // SAFETY: this is the entry point's documented type, and on success it points to that table.
        let api = unsafe {
            let found = library.get::<GetApi>("RENDERDOC_GetAPI")?(
                sys::eRENDERDOC_API_Version_1_4_1,
                &mut table,
            );
            ensure!(found == 1, "this RenderDoc is too old; {}", Self::HOW_TO_GET);
            Self(*table.cast())
        };
        // By default it swallows the validation layer's messages, and tests would check nothing.
        call!(api, SetCaptureOptionU32(sys::eRENDERDOC_Option_DebugOutputMute, 0));
        Ok(api)
    }

    /// Captures are named by this path, with a frame number and `.rdc` added.
    pub fn set_path_prefix(&self, prefix: &Path) -> Result<()> {
        let prefix = CString::new(prefix.as_os_str().as_encoded_bytes())?;
        call!(self, __bindgen_anon_2.SetCaptureFilePathTemplate(prefix.as_ptr()));
        Ok(())
    }

    /// Captures the next frame that is presented.
    pub fn trigger(&self) {
        call!(self, TriggerCapture());
    }

    /// Captures whatever `work` submits, with no window.
    pub fn capture<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<(T, PathBuf)> {
        let index = self.capture_count();
        call!(self, StartFrameCapture(null_mut(), null_mut()));
        let result = work();
        call!(self, EndFrameCapture(null_mut(), null_mut()));
        Ok((
            result?,
            self.capture_path(index)
                .context("RenderDoc made no capture; is its Vulkan layer installed?")?,
        ))
    }

    pub fn capture_count(&self) -> u32 {
        call!(self, GetNumCaptures())
    }

    pub fn capture_path(&self, index: u32) -> Option<PathBuf> {
        let mut length = 0;
        call!(self, GetCapture(index, null_mut(), &mut length, null_mut()));
        let mut path = vec![0_u8; length as usize + 1];
        let found =
            call!(self, GetCapture(index, path.as_mut_ptr().cast(), &mut length, null_mut()));
        let path = CStr::from_bytes_until_nul(&path).ok()?.to_str().ok()?;
        std::path::absolute(path).ok().filter(|_| found == 1)
    }
}

#[cfg(unix)]
fn already_loaded() -> Option<Library> {
    use libloading::os::unix;
    let name = libloading::library_filename("renderdoc");
    // SAFETY: with RTLD_NOLOAD nothing is loaded, so no initialiser runs.
    unsafe { unix::Library::open(Some(name), unix::RTLD_NOW | libc::RTLD_NOLOAD) }
        .ok()
        .map(Into::into)
}

#[cfg(windows)]
fn already_loaded() -> Option<Library> {
    libloading::os::windows::Library::open_already_loaded("renderdoc.dll").ok().map(Into::into)
}
