//! A pass that draws the scene's triangles.

use std::{collections::hash_map::Entry, rc::Rc};

use anyhow::Result;
use ash::vk;
use foldhash::HashMap;
use glam::DMat4;

use super::{
    MapStorage, Mode,
    context::Context,
    resources::{
        draws::{Inputs, draws},
        pipelines::{PipelineKey, types_of},
        resident::Stream,
        shaders::Shader,
    },
    view::Attribute,
};
use crate::{
    catalogue::Stage,
    gpu::{Binding, DepthTest, Image, Pipeline, PipelineState, Use},
};

pub struct ScenePass<'a> {
    pub label: &'static str,
    pub mode: &'a Mode,
    /// What it draws, unless it fills the G-buffer. That decides which maps and vertex streams it reads.
    pub attribute: Option<Attribute>,
    pub fragment: Shader,
    pub world_to_clip: DMat4,
}

impl ScenePass<'_> {
    pub fn draw(&self, cx: &mut Context, colors: &[&Image], depth: &Image) -> Result<()> {
        let (draws, uniforms) = draws(cx, self)?;
        let (frame, uniforms, mut pipelines) =
            (cx.uniform, cx.commands.transient(&uniforms)?, HashMap::default());
        for draw in &draws {
            if let Entry::Vacant(missing) = pipelines.entry(draw.inputs) {
                let bindings = draw.bindings(frame, uniforms, 0);
                missing.insert(self.pipeline(cx, draw.inputs, &bindings, colors, depth)?);
            }
        }

        let attachments = colors
            .iter()
            .map(|&image| (image, Use::ClearedColor))
            .chain([(depth, Use::ClearedDepth)]);
        let maps = draws
            .iter()
            .flat_map(|draw| &draw.maps)
            .map(|(_, (image, _))| (&**image, Use::Sampled));
        let uses: Vec<_> = attachments.chain(maps).collect();
        cx.commands.pass_within(self.label, &uses, cx.area, |pass| {
            let (device, commands) = (pass.device, pass.commands);
            for (index, draw) in draws.iter().enumerate() {
                let Some(pipeline) = &pipelines[&draw.inputs] else { continue };
                pass.bind(pipeline, &draw.bindings(frame, uniforms, index))?;
                pass.set_culling(draw.cull, draw.front);
                let (first, count) =
                    (3 * draw.triangles.start as u32, 3 * draw.triangles.len() as u32);
                // SAFETY: the buffers are alive, and import has checked every index.
                unsafe {
                    device.cmd_bind_vertex_buffers(
                        commands,
                        0,
                        &draw.streams,
                        &vec![0; draw.streams.len()],
                    );
                    device.cmd_bind_index_buffer(commands, draw.indices, 0, vk::IndexType::UINT32);
                    device.cmd_draw_indexed(commands, count, 1, first, 0, 0);
                }
            }
            Ok(())
        })
    }

    fn pipeline(
        &self,
        cx: &mut Context,
        inputs: Inputs,
        bindings: &[(u32, Binding)],
        colors: &[&Image],
        depth: &Image,
    ) -> Result<Option<Rc<Pipeline>>> {
        let (fault, vertex) = (
            self.mode.fault(),
            inputs.of_vertices(Shader::of("geometry.vert").choice(inputs.storage)),
        );
        let vertex = if fault.stage == Some(Stage::Vertex) { vertex.choice(fault) } else { vertex };
        // The reference reads the map as its file has it.
        let is_stored = inputs.has_normal_map() && self.attribute != Some(Attribute::Reference);
        let storage = if is_stored { cx.settings.map_storage } else { MapStorage::Rgba8 };
        let fragment = inputs.of_fragments(self.fragment.clone()).choice(storage);
        let state = PipelineState {
            streams: inputs.streams(self.mode).map(Stream::layout).collect(),
            bindings: types_of(bindings),
            colors: colors.iter().map(|image| image.format()).collect(),
            depth: Some((depth.format(), DepthTest::Nearest)),
            ..PipelineState::default()
        };
        // A reader's fault is not in this pipeline, which its modes share.
        let named =
            if fragment.has_fault() { self.mode.clone() } else { self.mode.without_fault() };
        let key = PipelineKey::new(vertex, fragment, state, &cx.settings.shaders);
        cx.renderer.pipelines.get(&format!("{}: {named}", self.label), key, cx.deadline)
    }
}
