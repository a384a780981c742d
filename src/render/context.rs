//! What every pass is given.

use std::{rc::Rc, time::Instant};

use anyhow::Result;
use ash::vk;
use glam::DMat4;

use super::{Renderer, Settings, Size, aspect, resources::uniforms::FrameUniform};
use crate::gpu::{Commands, Image, Transient};

/// How long a frame waits for work on other threads. A draw that is not ready in time is left out.
#[derive(Clone, Copy, PartialEq)]
pub enum Deadline {
    None,
    /// For mipmaps and tangents. Shaders are always waited for.
    ForUploads(Instant),
    /// Not even for shaders. Such a frame is drawn only to get its pipelines ready.
    Now,
}

/// One mode of one frame, while it is being recorded.
pub struct Context<'a> {
    pub renderer: &'a mut Renderer,
    pub commands: &'a mut Commands,
    pub settings: &'a Settings,
    pub deadline: Deadline,
    /// What the names of its targets start with, so that each mode of a frame has its own.
    pub prefix: &'static str,
    /// The only pixels that are needed, unless all are.
    pub area: Option<vk::Rect2D>,
    /// The block of `frame.glsl`.
    pub uniform: Transient,
}

impl<'a> Context<'a> {
    pub fn new(
        renderer: &'a mut Renderer,
        commands: &'a mut Commands,
        settings: &'a Settings,
        deadline: Deadline,
    ) -> Result<Self> {
        let uniform = commands.transient(&[FrameUniform::new(settings, renderer.targets.size)])?;
        Ok(Self { renderer, commands, settings, deadline, prefix: "", area: None, uniform })
    }

    pub fn size(&self) -> Size {
        self.renderer.targets.size
    }

    pub fn world_to_clip(&self) -> DMat4 {
        self.settings.camera.view_to_clip(aspect(self.size()))
            * self.settings.camera.world_to_view()
    }

    /// A render target of the frame's size. It is the same image in every frame that asks for it.
    pub fn target(&mut self, name: &str, format: vk::Format) -> Result<Rc<Image>> {
        self.target_of_size(name, format, self.size())
    }

    pub fn target_of_size(
        &mut self,
        name: &str,
        format: vk::Format,
        size: Size,
    ) -> Result<Rc<Image>> {
        self.renderer.targets.get(format!("{}{name}", self.prefix), format, size)
    }
}
