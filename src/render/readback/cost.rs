//! What a codec costs, by the counts of a device's own compiler.

use anyhow::Result;
use ash::vk;

use crate::{
    gpu::{DeviceCompiler, PipelineState, Statistic, compiler::ShaderStage},
    render::{
        Mode,
        shaders::{Role, Shader},
    },
};

/// Each half's statistics, less those of a shader that only loads and stores.
pub struct Cost {
    pub mode: Mode,
    pub encode: Vec<Statistic>,
    pub decode: Vec<Statistic>,
}

pub fn costs(compiler: &DeviceCompiler, modes: &[Mode], advance: impl Fn()) -> Result<Vec<Cost>> {
    let vertex = Shader::of("fullscreen.vert").spirv(ShaderStage::Vertex)?;
    let state = PipelineState {
        bindings: vec![(0, vk::DescriptorType::COMBINED_IMAGE_SAMPLER)],
        colors: vec![vk::Format::R32G32B32A32_SFLOAT],
        ..PipelineState::default()
    };
    let of = |shader: Shader| {
        // SAFETY: both are valid, `state` is what cost.frag declares, and a user's codec is refused if it
        // reads anything else.
        unsafe { compiler.statistics(&vertex, &shader.spirv(ShaderStage::Fragment)?, &state) }
    };
    let shader = |mode, role| Shader::of("cost.frag").codec(mode, role);
    let plain = Mode::default();
    let empty = of(shader(&plain, Role::Reader))?;
    let beyond_empty = |shader| {
        let less = |statistic: Statistic| {
            let base = empty.iter().find(|base| base.name == statistic.name)?;
            let is_count = !statistic.name.to_lowercase().contains("hash");
            is_count.then_some(Statistic { value: statistic.value - base.value, ..statistic })
        };
        anyhow::Ok(of(shader)?.into_iter().filter_map(less).collect())
    };
    let mut costs = Vec::new();
    for mode in modes {
        let encode = beyond_empty(shader(mode, Role::Writer).flag("ENCODE", true))?;
        let decode = beyond_empty(shader(mode, Role::Reader).flag("DECODE", true))?;
        costs.push(Cost { mode: mode.clone(), encode, decode });
        advance();
    }
    Ok(costs)
}
