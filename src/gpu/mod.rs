//! Owned Vulkan objects, the pass helper and RenderDoc. Knows nothing of normals.
//!
//! One submission is in flight at most, and an object is freed only once no commands can refer to it.

mod adapter;
mod buffer;
mod commands;
pub mod compiler;
mod descriptors;
mod device;
mod image;
mod instance;
mod owned;
mod pass;
mod pipeline;
mod recorder;
mod renderdoc;
mod statistics;
mod surface;
mod swapchain;
#[cfg(test)]
pub mod tests;
mod transfer;
mod usage;

pub use adapter::Adapter;
pub use buffer::{Buffer, Transient};
pub use commands::{Commands, PassTime, Submitted};
pub use device::GpuOptions;
pub use image::{Image, Sampler};
pub use instance::{Instance, Validation};
pub use pass::{Binding, Pass};
pub use pipeline::{Blend, DepthTest, Pipeline, PipelineState, VertexStream};
pub use recorder::Gpu;
pub use renderdoc::RenderDoc;
pub use statistics::{DeviceCompiler, Statistic};
pub use surface::Surface;
pub use swapchain::Swapchain;
pub use transfer::{PendingRead, Readback};
pub use usage::Use;
