//! Runs a fragment shader that is not one of ours.

use super::{
    readback::snapshot::floats,
    resources::{pipelines, targets::FULL_PRECISION},
    shaders::Shader,
    *,
};
use crate::gpu::{Binding, Commands, Image, Pipeline, PipelineState, Use, compiler::ShaderStage};

/// What it writes for each of `texels`, which it reads from binding 0.
pub fn run_fragment(gpu: &Rc<Gpu>, spirv: &[u32], texels: &[glam::Vec4]) -> Vec<glam::DVec4> {
    let size = Size { width: texels.len() as u32, height: 1 };
    let input = Image::texture(gpu, "input", FULL_PRECISION, size, 1).unwrap();
    input.upload(gpu, [(size.into(), bytemuck::cast_slice::<_, u8>(texels))]).unwrap();
    let output = Image::target(gpu, "output", FULL_PRECISION, size).unwrap();
    let sampler = Sampler::clamped(gpu, vk::Filter::NEAREST).unwrap();
    let bindings = [(0, Binding::Texture(&input, &sampler))];
    let state = PipelineState {
        bindings: pipelines::types_of(&bindings),
        colors: vec![output.format()],
        ..Default::default()
    };
    let vertex = Shader::of("fullscreen.vert").spirv(ShaderStage::Vertex).unwrap();
    // SAFETY: the validation layer checks the shader against this state.
    let pipeline = unsafe { Pipeline::new(gpu, "foreign", &vertex, spirv, &state) }.unwrap();
    let mut commands = Commands::begin(gpu).unwrap();
    commands
        .pass("foreign", &[(&input, Use::Sampled), (&output, Use::ReplacedColor)], |pass| {
            pass.bind(&pipeline, &bindings)?;
            // SAFETY: the pass is rendering, and the pipeline reads no vertex buffer.
            unsafe { pass.device.cmd_draw(pass.commands, 3, 1, 0, 0) };
            Ok(())
        })
        .unwrap();
    let written = commands.read_back(&output, size.into()).unwrap();
    floats(&commands.submit().unwrap().read(written).unwrap()).unwrap().collect()
}
