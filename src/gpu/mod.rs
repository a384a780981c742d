//! Owned Vulkan objects, the pass helper, shader compilation and RenderDoc. Knows nothing of normals.
//!
//! One submission is in flight at most, and every object waits for it before it frees itself.

mod adapter;
mod buffer;
mod commands;
mod compile;
mod device;
mod image;
mod instance;
mod owned;
mod pass;
mod pipeline;
mod recorder;
mod renderdoc;
mod swapchain;
#[cfg(test)]
pub mod tests;
mod usage;

pub use adapter::Adapter;
pub use buffer::{Buffer, Readback};
pub use commands::{Commands, PassTime, Submitted};
pub use compile::{Language, ShaderStage, compile};
pub use device::{Gpu, GpuOptions};
pub use image::{Image, Sampler};
pub use instance::{Instance, Validation};
pub use pass::{Binding, Pass};
pub use pipeline::{Pipeline, PipelineState, VertexStream};
pub use renderdoc::RenderDoc;
pub use swapchain::{Surface, Swapchain};
pub use usage::Use;
