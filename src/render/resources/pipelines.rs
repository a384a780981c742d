//! Pipelines, made when they are first needed.

use std::{rc::Rc, sync::Arc, thread::JoinHandle};

use anyhow::Result;
use ash::vk;
use foldhash::HashMap;

use super::{
    shaders::Shader,
    sources::{ShaderSources, check_bindings},
};
use crate::{
    gpu::{Binding, Gpu, Pipeline, PipelineState, compiler::ShaderStage},
    render::Deadline,
};

/// Beside the last frame's own. Enough for the modes that are one key away, and on lavapipe each takes over 2 MB.
const SPARE: usize = 32;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PipelineKey {
    vertex: Shader,
    fragment: Shader,
    state: PipelineState,
}

impl PipelineKey {
    pub fn new(
        vertex: Shader,
        fragment: Shader,
        state: PipelineState,
        sources: &ShaderSources,
    ) -> Self {
        Self { vertex: vertex.from(sources), fragment: fragment.from(sources), state }
    }

    fn spirv(&self) -> Result<Stages> {
        let stage = |shader: &Shader, stage| {
            let spirv = shader.spirv(stage)?;
            check_bindings(shader, &spirv, &self.state).map(|()| spirv)
        };
        Ok([
            stage(&self.vertex, ShaderStage::Vertex)?,
            stage(&self.fragment, ShaderStage::Fragment)?,
        ])
    }
}

type Stages = [Vec<u32>; 2];

pub struct Pipelines {
    gpu: Rc<Gpu>,
    /// Each with the time of its last use, which counts the requests.
    made: HashMap<PipelineKey, (Rc<Pipeline>, u64)>,
    clock: u64,
    trimmed_at: u64,
    compiling: Option<(PipelineKey, JoinHandle<Result<Stages>>)>,
}

impl Pipelines {
    pub fn new(gpu: &Rc<Gpu>) -> Self {
        Self {
            gpu: gpu.clone(),
            made: HashMap::default(),
            clock: 0,
            trimmed_at: 0,
            compiling: None,
        }
    }

    /// `None` if its shaders miss the deadline. Another thread then compiles them.
    pub fn get(
        &mut self,
        name: &str,
        key: PipelineKey,
        deadline: Deadline,
    ) -> Result<Option<Rc<Pipeline>>> {
        self.clock += 1;
        if let Some((pipeline, used_at)) = self.made.get_mut(&key) {
            *used_at = self.clock;
            return Ok(Some(pipeline.clone()));
        }
        let may_wait = deadline != Deadline::Now;
        let is_over = |(wanted, thread): &mut (_, JoinHandle<_>)| {
            thread.is_finished() || may_wait && *wanted == key
        };
        let [vertex, fragment] = match self.compiling.take_if(is_over) {
            Some((wanted, thread)) if wanted == key => {
                thread.join().unwrap_or_else(|_| key.spirv())?
            }
            _ if may_wait => key.spirv()?,
            _ => {
                self.compiling
                    .get_or_insert_with(|| (key.clone(), std::thread::spawn(move || key.spirv())));
                return Ok(None);
            }
        };
        // SAFETY: both are valid, each pass gives the state that its shaders declare, and a user's
        // codec or shader is refused if it reads anything else.
        let pipeline =
            Rc::new(unsafe { Pipeline::new(&self.gpu, name, &vertex, &fragment, &key.state) }?);
        self.made.insert(key, (pipeline.clone(), self.clock));
        Ok(Some(pipeline))
    }

    pub fn is_compiling(&self) -> bool {
        self.compiling.is_some()
    }

    /// Before a frame, drops those of a codec file that has been replaced, and those unused for longest.
    pub fn trim(&mut self) {
        let mut holders: HashMap<_, (usize, usize)> = HashMap::default();
        for file in self.made.keys().filter_map(|key| key.fragment.codec_file.as_ref()) {
            holders.entry(Arc::as_ptr(file)).or_insert((0, Arc::strong_count(file))).0 += 1;
        }
        self.made.retain(|key, _| {
            let holders = key.fragment.codec_file.as_ref().map(|file| holders[&Arc::as_ptr(file)]);
            holders.is_none_or(|(here, all)| here < all)
        });
        let last_trim = std::mem::replace(&mut self.trimmed_at, self.clock);
        let mut times =
            Vec::from_iter(self.made.values().map(|it| it.1).filter(|it| *it <= last_trim));
        times.sort_unstable();
        let oldest_kept = times.iter().rev().nth(SPARE - 1).copied().unwrap_or(0);
        self.made.retain(|_, (_, used_at)| *used_at >= oldest_kept);
    }

    #[cfg(test)]
    pub fn count(&self) -> usize {
        self.made.len()
    }
}

pub fn types_of(bindings: &[(u32, Binding)]) -> Vec<(u32, vk::DescriptorType)> {
    bindings.iter().map(|(number, binding)| (*number, binding.descriptor_type())).collect()
}

impl Drop for Pipelines {
    /// shaderc's statics must not be destroyed under a thread that uses them.
    fn drop(&mut self) {
        self.compiling.take().map(|(_, thread)| thread.join());
    }
}
