//! Runs an HLSL codec through a real attachment.

use super::{gbuffer::vulkan_format, snapshot::floats, source::Source, targets::FULL_PRECISION, *};
use crate::{
    codec::Format,
    gpu::{
        self, Binding, Commands, Image, Language, Pipeline, PipelineState, Readback, ShaderStage,
        Use,
    },
};

pub fn round_trip_in_hlsl(
    gpu: &Rc<Gpu>,
    hlsl: &str,
    format: &Format,
    normals: &[DVec3],
) -> Vec<DVec3> {
    let size = Size { width: normals.len() as u32, height: 1 };
    let input = Image::texture(gpu, "normals", FULL_PRECISION, size, 1).unwrap();
    let texels: Vec<_> = normals.iter().map(|n| n.as_vec3().extend(0.0)).collect();
    input.write(gpu, 0, size.into(), bytemuck::cast_slice(&texels)).unwrap();
    let [target, output] = [vulkan_format(format), FULL_PRECISION]
        .map(|format| Image::target(gpu, "target", format, size).unwrap());
    let sampler = Sampler::clamped(gpu, vk::Filter::NEAREST).unwrap();
    let vertex = gpu::compile(
        "vertex",
        &Source::of("fullscreen.vert").shader().unwrap(),
        ShaderStage::Vertex,
        Language::GLSL,
    )
    .unwrap();

    let mut commands = Commands::begin(gpu).unwrap();
    for (result, from, to) in [
        ("encode_normal(t.xyz)", &input, &target),
        ("float4(decode_normal(t), 0.0)", &target, &output),
    ] {
        let main = format!(
            "{hlsl}\n[[vk::binding(0)]] Texture2D<float4> given;\n\
             float4 main(float4 at : SV_Position) : SV_Target0 {{ float4 t = given.Load(int3(at.xy, 0)); return {result}; }}"
        );
        let fragment =
            gpu::compile("export.hlsl", &main, ShaderStage::Fragment, Language::HLSL).unwrap();
        let bindings = [(0, Binding::Texture(from, &sampler))];
        let state = PipelineState {
            bindings: pipelines::types_of(&bindings),
            colors: vec![to.format],
            ..Default::default()
        };
        let pipeline =
            commands.keep(Pipeline::new(gpu, "export", &vertex, &fragment, &state).unwrap());
        commands.pass("export", &[(from, Use::Sampled), (to, Use::ReplacedColor)], |pass| {
            pass.bind(&pipeline, &bindings);
            // SAFETY: the pass is rendering, and the pipeline reads no vertex buffer.
            unsafe { pass.device.cmd_draw(pass.commands, 3, 1, 0, 0) };
        });
    }
    let decoded = Readback::record(&mut commands, &output, size.into()).unwrap();
    commands.submit().unwrap().wait().unwrap();
    floats(&decoded).unwrap().map(glam::DVec4::truncate).collect()
}
