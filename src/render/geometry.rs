//! The passes that draw the scene's triangles: into the G-buffer, or into a debug view's target.

use std::{collections::hash_map::Entry, rc::Rc};

use anyhow::Result;
use ash::vk;
use foldhash::{HashMap, HashSet};

use super::{
    MapStorage, Mode, Renderer, Settings,
    culling::Coverage,
    draws::Inputs,
    gbuffer::GBuffer,
    pipelines::{PipelineKey, types_of},
    resident::Stream,
    shaders::{Role, Shader},
    targets::{DEPTH, FULL_PRECISION},
    view::Attribute,
};
use crate::{
    catalogue::Stage,
    gpu::{Binding, Commands, DepthTest, Image, Pipeline, PipelineState, Use},
};

/// One run over the scene.
struct Job<'a> {
    name: &'static str,
    mode: &'a Mode,
    /// `None` fills the G-buffer.
    attribute: Option<Attribute>,
    fragment: Shader,
    colors: Vec<&'a Image>,
    depth: &'a Image,
    area: vk::Rect2D,
}

impl Renderer {
    pub(super) fn geometry_pass(
        &mut self,
        commands: &mut Commands,
        settings: &Settings,
        gbuffer: &mut GBuffer,
    ) -> Result<()> {
        let job = Job {
            name: "geometry",
            mode: &gbuffer.mode,
            attribute: None,
            fragment: Shader::with_codec("geometry.frag", &gbuffer.mode, Role::Writer)
                .flag("EMISSION_TARGET", gbuffer.emission.is_some())
                .flag("CLAY", settings.clay)
                .flag("RED_BACK_FACES", settings.red_back_faces),
            colors: gbuffer.colors(),
            depth: &gbuffer.depth,
            area: self.targets.size.into(),
        };
        gbuffer.coverage = self.draw_scene(commands, settings, gbuffer, &job)?;
        Ok(())
    }

    /// Draws `attribute` in full precision, within `area`.
    pub(super) fn attribute_pass(
        &mut self,
        commands: &mut Commands,
        settings: &Settings,
        gbuffer: &GBuffer,
        attribute: Attribute,
        area: vk::Rect2D,
    ) -> Result<Rc<Image>> {
        let mode = if attribute == Attribute::Reference { &Mode::default() } else { &gbuffer.mode };
        let name = attribute.name();
        let purpose = if area.extent == self.targets.size { gbuffer.name } else { "the inspector" };
        let target = self.targets.get(&format!("{name} for {purpose}"), FULL_PRECISION)?;
        let depth = self.targets.get("debug view depth", DEPTH)?;
        let fragment = Shader::with_codec("attribute.frag", mode, Role::Writer)
            .flag(&format!("ATTRIBUTE_{}", name.to_uppercase()), true);
        let job = Job {
            name,
            mode,
            attribute: Some(attribute),
            fragment,
            colors: vec![&target],
            depth: &depth,
            area,
        };
        self.draw_scene(commands, settings, gbuffer, &job)?;
        Ok(target)
    }

    fn draw_scene(
        &mut self,
        commands: &mut Commands,
        settings: &Settings,
        gbuffer: &GBuffer,
        job: &Job,
    ) -> Result<Coverage> {
        let (mut draws, uniforms) = self.draws(settings, job.mode, job.attribute)?;
        if self.pipelines.is_prewarming {
            let mut seen = HashSet::default();
            draws.retain(|draw| seen.insert(draw.inputs));
        }
        let uniforms = commands.transient(&uniforms)?;
        let mut pipelines = HashMap::default();
        for draw in &draws {
            if let Entry::Vacant(missing) = pipelines.entry(draw.inputs) {
                let bindings = draw.bindings(gbuffer.uniform, uniforms, 0);
                missing.insert(self.scene_pipeline(settings, job, draw.inputs, &bindings)?);
            }
        }

        let attachments = job
            .colors
            .iter()
            .map(|&image| (image, Use::ClearedColor))
            .chain([(job.depth, Use::ClearedDepth)]);
        let maps = draws
            .iter()
            .flat_map(|draw| &draw.maps)
            .map(|(_, (image, _))| (&**image, Use::Sampled));
        let uses: Vec<_> = attachments.chain(maps).collect();
        commands.pass_within(job.name, &uses, Some(job.area), |pass| {
            let (device, commands) = (pass.device, pass.commands);
            for (index, draw) in draws.iter().enumerate() {
                pass.bind(
                    &pipelines[&draw.inputs],
                    &draw.bindings(gbuffer.uniform, uniforms, index),
                )?;
                pass.set_culling(draw.cull, draw.front);
                // SAFETY: the buffers are alive, and import has checked every index.
                unsafe {
                    device.cmd_bind_vertex_buffers(
                        commands,
                        0,
                        &draw.streams,
                        &vec![0; draw.streams.len()],
                    );
                    device.cmd_bind_index_buffer(commands, draw.indices, 0, vk::IndexType::UINT32);
                    for run in &draw.runs {
                        let (first, count) = (3 * run.start as u32, 3 * run.len() as u32);
                        device.cmd_draw_indexed(commands, count, 1, first, 0, 0);
                    }
                }
            }
            Ok(())
        })?;
        Ok(draws.iter().map(|draw| draw.coverage).fold(Coverage::NONE, Coverage::union))
    }

    fn scene_pipeline(
        &mut self,
        settings: &Settings,
        job: &Job,
        inputs: Inputs,
        bindings: &[(u32, Binding)],
    ) -> Result<Rc<Pipeline>> {
        let (fault, vertex) = (
            job.mode.fault(),
            inputs.of_vertices(Shader::of("geometry.vert").choice(inputs.storage)),
        );
        let vertex = if fault.stage == Some(Stage::Vertex) { vertex.choice(fault) } else { vertex };
        // The reference reads the map as its file has it.
        let is_stored = inputs.has_normal_map() && job.attribute != Some(Attribute::Reference);
        let storage = if is_stored { settings.map_storage } else { MapStorage::Rgba8 };
        let fragment = inputs.of_fragments(job.fragment.clone()).choice(storage);
        let state = PipelineState {
            streams: inputs.streams(job.mode).map(Stream::layout).collect(),
            bindings: types_of(bindings),
            colors: job.colors.iter().map(|image| image.format()).collect(),
            depth: Some((job.depth.format(), DepthTest::Nearest)),
            blend: false,
        };
        // A reader's fault is not in this pipeline, which its modes share.
        let named = if fragment.has_fault() { job.mode.clone() } else { job.mode.without_fault() };
        self.pipelines
            .get(&format!("{}: {named}", job.name), PipelineKey { vertex, fragment, state })
    }
}
