//! Pipelines, made when they are first needed.

use std::{rc::Rc, sync::Arc, thread::JoinHandle};

use anyhow::{Result, anyhow};
use ash::vk;
use foldhash::HashMap;

use super::shaders::Shader;
use crate::gpu::{
    self, Binding, DepthTest, Gpu, Image, Pass, Pipeline, PipelineState, Use, compiler::ShaderStage,
};

/// Beside the last frame's own. Enough for the modes that are one key away, and on lavapipe each takes over 2 MB.
const SPARE: usize = 32;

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
    made: HashMap<PipelineKey, Made>,
    /// It counts the requests.
    clock: u64,
}

struct Made {
    pipeline: Rc<Pipeline>,
    used_at: u64,
    /// Whether the last frame that was no prewarm used it.
    is_on_show: bool,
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
        let (used_at, is_on_show) = (self.clock, !self.is_prewarming);
        if let Some(made) = self.made.get_mut(&key) {
            (made.used_at, made.is_on_show) = (used_at, made.is_on_show || is_on_show);
            return Ok(made.pipeline.clone());
        }
        let [vertex, fragment] = self.compiled(&key)?;
        // SAFETY: both are valid, each pass gives the state that its shaders declare, and a user's
        // codec is refused if it reads anything else.
        let pipeline =
            Rc::new(unsafe { Pipeline::new(&self.gpu, name, &vertex, &fragment, &key.state) }?);
        self.made.insert(key, Made { pipeline: pipeline.clone(), used_at, is_on_show });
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

    /// Before a frame, drops those of a codec file that has been replaced, and those unused for longest.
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
        let spare = self.made.values().filter(|it| !it.is_on_show);
        let mut times = Vec::from_iter(spare.map(|it| it.used_at));
        times.sort_unstable();
        let oldest_kept = times.iter().rev().nth(SPARE - 1).copied().unwrap_or(0);
        self.made.retain(|_, it| it.is_on_show || it.used_at >= oldest_kept);
        self.made.values_mut().for_each(|it| it.is_on_show &= self.is_prewarming);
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
