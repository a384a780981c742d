//! What every pass is given.

use std::{rc::Rc, time::Instant};

use anyhow::Result;
use ash::vk;
use glam::{DMat4, Vec4};

use super::{
    Effect, Effects, Renderer, Settings, Size,
    resources::{
        history::History,
        targets::FULL_PRECISION,
        uniforms::{FrameUniform, view_to_clip},
    },
};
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
    /// Those that are on, and have something to do.
    pub effects: Effects,
    /// Only with TAA.
    pub history: Option<History>,
    /// What the effect that the view shows has drawn.
    pub viewed: Option<Rc<Image>>,
    /// The block of `frame.glsl`.
    pub uniform: Transient,
}

impl<'a> Context<'a> {
    /// For a frame that stands alone, and so has no TAA.
    pub fn new(
        renderer: &'a mut Renderer,
        commands: &'a mut Commands,
        settings: &'a Settings,
        deadline: Deadline,
    ) -> Result<Self> {
        Self::with_history(renderer, commands, settings, deadline, None)
    }

    pub fn with_history(
        renderer: &'a mut Renderer,
        commands: &'a mut Commands,
        settings: &'a Settings,
        deadline: Deadline,
        history: Option<History>,
    ) -> Result<Self> {
        let (scene, size) = (renderer.scene(), renderer.targets.size);
        let effects =
            settings.effects_in(scene).filtered(|it| it != Effect::Taa || history.is_some());
        let sample = history.as_ref().map(|it| it.sample).unwrap_or_default();
        let uniform = commands.transient(&[FrameUniform::new(settings, scene, size, sample)])?;
        let (prefix, area, viewed) = Default::default();
        Ok(Self {
            renderer,
            commands,
            settings,
            deadline,
            prefix,
            area,
            effects,
            history,
            viewed,
            uniform,
        })
    }

    /// Runs an effect's pass if it is on, and gives the target that it wrote.
    pub fn effect(
        &mut self,
        effect: Effect,
        pass: impl FnOnce(&mut Self) -> Result<Rc<Image>>,
    ) -> Result<Option<Rc<Image>>> {
        let result = self.effects.has(effect).then(|| pass(self)).transpose()?;
        if self.settings.view.effect == Some(effect) {
            self.viewed = result.clone();
        }
        Ok(result)
    }

    pub fn size(&self) -> Size {
        self.renderer.targets.size
    }

    /// With TAA's jitter.
    pub fn world_to_clip(&self) -> DMat4 {
        let sample = self.history.as_ref().map(|it| it.sample).unwrap_or_default();
        view_to_clip(&self.settings.camera, self.size(), sample)
            * self.settings.camera.world_to_view()
    }

    /// A texture with one row of vectors for each item, which is how a shader gets a long list.
    pub fn list<const N: usize>(&mut self, name: &str, rows: &[[Vec4; N]]) -> Result<Rc<Image>> {
        let size = Size { width: N as u32, height: rows.len() as u32 };
        let image = self.target_of_size(name, FULL_PRECISION, size)?;
        self.commands
            .upload(&image, [(size.into(), bytemuck::cast_slice::<_, u8>(rows.as_flattened()))])?;
        Ok(image)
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
