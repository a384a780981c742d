//! Pipelines, made when they are first needed.

use std::{rc::Rc, sync::Arc, thread::JoinHandle};

use anyhow::{Result, anyhow};
use ash::vk;
use foldhash::HashMap;

use super::shaders::Shader;
use crate::gpu::{
    self, Binding, DepthTest, Gpu, Image, Pass, Pipeline, PipelineState, Use, compiler::ShaderStage,
};

/// Enough for every mode that a person goes back and forth between, and few enough to bound memory.
const KEPT: usize = 192;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PipelineKey {
    pub vertex: Shader,
    pub fragment: Shader,
    pub state: PipelineState,
}

impl PipelineKey {
    fn spirv(&self) -> Result<Stages> {
        Ok([self.vertex.spirv(ShaderStage::Vertex)?, self.fragment.spirv(ShaderStage::Fragment)?])
    }
}

type Stages = [Vec<u32>; 2];

/// What a prewarm gets in place of a pipeline whose shaders are not compiled yet.
#[derive(Debug)]
pub struct StillCompiling;

impl std::fmt::Display for StillCompiling {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("the shaders are still being compiled")
    }
}

pub struct Pipelines {
    /// While set, new shaders are compiled on another thread and not waited for.
    pub is_prewarming: bool,
    compiling: Option<(PipelineKey, JoinHandle<Result<Stages>>)>,
    gpu: Rc<Gpu>,
    /// Each with the value of `clock` when it was last asked for.
    made: HashMap<PipelineKey, (Rc<Pipeline>, u64)>,
    clock: u64,
}

impl Pipelines {
    pub fn new(gpu: &Rc<Gpu>) -> Self {
        Self {
            is_prewarming: false,
            compiling: None,
            gpu: gpu.clone(),
            made: HashMap::default(),
            clock: 0,
        }
    }

    pub fn get(&mut self, name: &str, key: PipelineKey) -> Result<Rc<Pipeline>> {
        self.clock += 1;
        if let Some((pipeline, used)) = self.made.get_mut(&key) {
            *used = self.clock;
            return Ok(pipeline.clone());
        }
        let [vertex, fragment] = self.compiled(&key)?;
        // SAFETY: both are valid, each pass gives the state that its shaders declare, and a user's
        // codec is refused if it reads anything else.
        let pipeline =
            Rc::new(unsafe { Pipeline::new(&self.gpu, name, &vertex, &fragment, &key.state) }?);
        self.made.insert(key, (pipeline.clone(), self.clock));
        Ok(pipeline)
    }

    fn compiled(&mut self, key: &PipelineKey) -> Result<Stages> {
        let is_over = |(wanted, thread): &mut (PipelineKey, JoinHandle<_>)| {
            thread.is_finished() || !self.is_prewarming && wanted == key
        };
        match self.compiling.take_if(is_over) {
            Some((wanted, thread)) if wanted == *key => {
                thread.join().unwrap_or_else(|_| key.spirv())
            }
            _ if self.is_prewarming => {
                let own = key.clone();
                self.compiling
                    .get_or_insert_with(|| (key.clone(), std::thread::spawn(move || own.spirv())));
                Err(anyhow!(StillCompiling))
            }
            _ => key.spirv(),
        }
    }

    /// Drops those of a codec file that has been replaced, and those unused for longest.
    pub fn trim(&mut self) {
        let mut holders: HashMap<_, (usize, usize)> = HashMap::default();
        for file in self.made.keys().filter_map(|key| key.fragment.codec_file.as_ref()) {
            holders.entry(Arc::as_ptr(file)).or_insert((0, Arc::strong_count(file))).0 += 1;
        }
        self.made.retain(|key, _| {
            key.fragment
                .codec_file
                .as_ref()
                .map(|file| holders[&Arc::as_ptr(file)])
                .is_none_or(|(here, all)| here < all)
        });
        if self.made.len() > KEPT {
            let mut times: Vec<_> = self.made.values().map(|(_, used)| *used).collect();
            let oldest_kept = *times.select_nth_unstable(self.made.len() - KEPT).1;
            self.made.retain(|_, (_, used)| *used >= oldest_kept);
        }
    }

    #[cfg(test)]
    pub fn count(&self) -> usize {
        self.made.len()
    }

    /// A draw that runs `fragment` once for each pixel.
    pub fn fullscreen<'a>(
        &mut self,
        name: &str,
        fragment: Shader,
        bindings: Vec<(u32, Binding<'a>)>,
        colors: &[vk::Format],
    ) -> Result<Fullscreen<'a>> {
        self.where_covered(name, fragment, bindings, colors, None)
    }

    /// The same. With a `depth` attachment, only for the pixels that have geometry.
    pub fn where_covered<'a>(
        &mut self,
        name: &str,
        fragment: Shader,
        bindings: Vec<(u32, Binding<'a>)>,
        colors: &[vk::Format],
        depth: Option<&Image>,
    ) -> Result<Fullscreen<'a>> {
        let state = PipelineState {
            bindings: types_of(&bindings),
            colors: colors.into(),
            depth: depth.map(|image| (image.format(), DepthTest::Behind)),
            ..Default::default()
        };
        let pipeline =
            self.get(name, PipelineKey { vertex: Shader::of("fullscreen.vert"), fragment, state })?;
        Ok(Fullscreen { pipeline, bindings })
    }
}

pub fn types_of(bindings: &[(u32, Binding)]) -> Vec<(u32, vk::DescriptorType)> {
    bindings.iter().map(|(number, binding)| (*number, binding.descriptor_type())).collect()
}

pub struct Fullscreen<'a> {
    pipeline: Rc<Pipeline>,
    bindings: Vec<(u32, Binding<'a>)>,
}

impl<'a> Fullscreen<'a> {
    /// The images that it samples, for the pass's barriers.
    pub fn uses(&self) -> impl Iterator<Item = (&'a Image, Use)> {
        self.bindings.iter().filter_map(|(_, binding)| match binding {
            Binding::Texture(image, _) => Some((*image, Use::Sampled)),
            Binding::Uniform(..) => None,
        })
    }

    pub fn draw(&self, pass: &Pass, area: vk::Rect2D) -> Result<()> {
        pass.bind(&self.pipeline, &self.bindings)?;
        // SAFETY: the pass is rendering, and the pipeline reads no vertex buffer.
        unsafe {
            pass.device.cmd_set_scissor(pass.commands, 0, &[area]);
            pass.device.cmd_draw(pass.commands, 3, 1, 0, 0);
        }
        Ok(())
    }

    /// A pass that is this draw alone.
    pub fn run(
        &self,
        commands: &mut gpu::Commands,
        name: &'static str,
        targets: &[(&'a Image, Use)],
        area: vk::Rect2D,
    ) -> Result<()> {
        let uses: Vec<_> = targets.iter().copied().chain(self.uses()).collect();
        commands.pass_within(name, &uses, Some(area), |pass| self.draw(pass, area))
    }
}

impl Drop for Pipelines {
    /// shaderc's statics must not be destroyed under a thread that uses them.
    fn drop(&mut self) {
        self.compiling.take().map(|(_, thread)| thread.join());
    }
}
