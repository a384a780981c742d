//! [`Settings`] and a scene in, an offscreen image out. Knows nothing of windows.
//!
//! Start with `frame`, which reads from top to bottom as the frame is drawn. Each of its passes is
//! a file of `passes`, beside a shader of the same name.

mod codec;
mod context;
mod effects;
mod frame;
mod fullscreen;
mod gbuffer;
pub mod labels;
mod mode;
mod passes;
mod readback;
mod resources;
mod scene_pass;
mod settings;
#[cfg(test)]
pub mod tests;
mod vertex_storage;
mod view;

use std::{rc::Rc, sync::Arc};

use anyhow::Result;
use ash::vk;

use self::resources::{
    environment::EnvironmentMaps, history::History, pipelines::Pipelines, resident::Resident,
    targets::Targets,
};
pub use self::{
    codec::{Codec, CodecFile},
    context::Deadline,
    effects::{Effect, Effects},
    frame::Frame,
    gbuffer::{GBufferLayout, is_available},
    mode::{Mode, Precision, Rounding, Space},
    passes::overlay::Overlay,
    readback::{
        cost, dump,
        inspector::{Inspection, PendingInspection},
        round_trip::{RoundTrip, Sight},
        snapshot::{LightError, Snapshot},
    },
    resources::{listing, maps::MapStorage, shaders, sources::ShaderSources, uniforms::BACKGROUND},
    settings::{
        Compare, CompareStyle, Environment, ErrorScale, Light, Settings, Shading, Size, aspect,
    },
    vertex_storage::VertexStorage,
    view::View,
};
use crate::{
    gpu::{Gpu, Sampler},
    scene::Scene,
};

/// All that lasts from one frame to the next. The window, `render`, the tests and the benchmark all draw through it.
pub struct Renderer {
    pub gpu: Rc<Gpu>,
    pipelines: Pipelines,
    targets: Targets,
    resident: Resident,
    environment: Option<EnvironmentMaps>,
    /// Of the main mode and of the compared one.
    histories: [Option<History>; 2],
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
            environment: None,
            histories: Default::default(),
            nearest: Sampler::clamped(gpu, vk::Filter::NEAREST)?,
            linear: Sampler::clamped(gpu, vk::Filter::LINEAR)?,
        })
    }

    pub fn scene(&self) -> &Arc<Scene> {
        &self.resident.scene
    }

    pub fn set_scene(&mut self, scene: Arc<Scene>) {
        (self.resident, self.histories) = (Resident::new(&self.gpu, scene), Default::default());
    }

    /// If uploads have missed a deadline since the last call: how many are done, and how many there are.
    pub fn pending_uploads(&mut self) -> Option<(usize, usize)> {
        // A frame that lacked some draws must not stay in the average.
        self.resident.jobs.pending().inspect(|_| self.histories = Default::default())
    }

    /// How many more frames TAA needs before the picture rests.
    pub fn frames_left(&self) -> u32 {
        self.histories.iter().flatten().map(History::frames_left).max().unwrap_or(0)
    }
}
