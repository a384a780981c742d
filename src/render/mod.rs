//! [`Settings`] and a scene in, an offscreen image out. Knows nothing of windows.
//!
//! Start with `frame`, which reads from top to bottom as the frame is drawn.

mod codec;
mod compare;
pub mod cost;
mod culling;
mod draws;
pub mod dump;
mod environment;
mod frame;
mod gbuffer;
mod geometry;
mod inspector;
mod jobs;
pub mod labels;
mod lighting;
pub mod listing;
mod maps;
mod mode;
mod overlay;
mod pipelines;
mod prewarm;
mod resident;
mod round_trip;
mod settings;
pub mod shaders;
mod snapshot;
mod still;
mod targets;
#[cfg(test)]
pub mod tests;
mod uniforms;
mod vertex_storage;
mod view;

use std::{rc::Rc, sync::Arc, time::Duration};

use anyhow::Result;
use ash::vk;
pub use codec::{Codec, CodecFile};
pub use frame::Frame;
pub use gbuffer::{Layout, is_available};
pub use inspector::{Inspection, PendingInspection};
pub use maps::MapStorage;
pub use mode::{Mode, Precision, Rounding, Space};
pub use overlay::Overlay;
pub use round_trip::RoundTrip;
pub use settings::{
    Compare, CompareStyle, Environment, ErrorScale, Light, Settings, Shading, Size, aspect,
};
pub use snapshot::{LightError, Snapshot};
pub use uniforms::BACKGROUND;
pub use vertex_storage::VertexStorage;
pub use view::View;

use self::{pipelines::Pipelines, resident::Resident, targets::Targets};
use crate::{
    gpu::{Gpu, Image, RenderDoc, Sampler},
    scene::Scene,
};

/// The window, `render`, the tests and the benchmark all draw through this.
pub struct Renderer {
    pub gpu: Rc<Gpu>,
    pipelines: Pipelines,
    targets: Targets,
    resident: Resident,
    culls_clusters: bool,
    environment: Option<(Environment, Rc<Image>)>,
    nearest: Sampler,
    linear: Sampler,
}

impl Renderer {
    pub fn new(gpu: &Rc<Gpu>, scene: Arc<Scene>) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            pipelines: Pipelines::new(gpu),
            targets: Targets::new(gpu),
            resident: Resident::new(gpu, scene),
            // A GPU drops back faces faster than we could, and a capture should show whole meshes.
            culls_clusters: gpu.adapter.is_cpu() && RenderDoc::attached().is_none(),
            environment: None,
            nearest: Sampler::clamped(gpu, vk::Filter::NEAREST)?,
            linear: Sampler::clamped(gpu, vk::Filter::LINEAR)?,
        })
    }

    pub fn scene(&self) -> &Arc<Scene> {
        &self.resident.scene
    }

    pub fn set_scene(&mut self, scene: Arc<Scene>) {
        self.resident = Resident::new(&self.gpu, scene);
    }

    /// Lets the next frame wait only so long for mipmaps and tangents, and leave out what lacks them.
    pub fn hurry(&mut self, timeout: Duration) {
        self.resident.jobs.deadline = Some(std::time::Instant::now() + timeout);
    }

    /// Ends the hurry. If anything was left out, gives how many jobs are done, and how many there are.
    pub fn unfinished(&mut self) -> Option<(usize, usize)> {
        self.resident.jobs.unfinished()
    }
}
