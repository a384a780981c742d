//! Graphics pipelines, for dynamic rendering.

use std::rc::Rc;

use anyhow::{Result, ensure};
use ash::vk;

use super::{
    descriptors::{MAX_BINDINGS, UNIFORM},
    device::Device,
    owned::Owned,
};

/// One vertex buffer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct VertexStream {
    pub stride: usize,
    /// The first attribute's. The others follow it.
    pub location: u32,
    /// Each attribute's format and offset.
    pub attributes: &'static [(vk::Format, usize)],
}

/// Depth is reversed: greater is nearer, and 0 is infinitely far.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum DepthTest {
    /// Keeps the nearest surface, and writes its depth.
    Nearest,
    /// Passes behind what was drawn before, and writes nothing.
    Behind,
}

/// How a colour is blended over the target, which keeps 1 - alpha of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Blend {
    /// The colour is multiplied by its alpha.
    Alpha,
    /// The shader has done that. With an alpha of zero, the colour is added.
    Premultiplied,
}

/// All of a pipeline but its shaders.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct PipelineState {
    pub streams: Vec<VertexStream>,
    pub bindings: Vec<(u32, vk::DescriptorType)>,
    pub colors: Vec<vk::Format>,
    pub depth: Option<(vk::Format, DepthTest)>,
    pub blend: Option<Blend>,
    /// The channels that are left as they are.
    pub kept: vk::ColorComponentFlags,
}

pub struct Pipeline {
    pub(super) handle: Owned<vk::Pipeline>,
    pub(super) layout: Owned<vk::PipelineLayout>,
    pub(super) bindings: Vec<(u32, vk::DescriptorType)>,
    pub(super) set_layout: Owned<vk::DescriptorSetLayout>,
}

impl Pipeline {
    /// # Safety
    /// Both shaders must be valid SPIR-V, and use only what `state` gives them.
    pub unsafe fn new(
        gpu: &Rc<Device>,
        name: &str,
        vertex: &[u32],
        fragment: &[u32],
        state: &PipelineState,
    ) -> Result<Self> {
        let (set_layout, layout) = layouts(gpu, name, state)?;
        let module = |stage: &str, code| {
            // SAFETY: passed on to the caller.
            let created = unsafe {
                gpu.device
                    .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(code), None)
            };
            Owned::new(gpu, &format!("{name} ({stage})"), created)
        };
        let modules = [module("vertex", vertex)?, module("fragment", fragment)?];
        let stage = vk::PipelineShaderStageCreateInfo::default().name(c"main");
        let stages = [
            stage.stage(vk::ShaderStageFlags::VERTEX).module(modules[0].raw),
            stage.stage(vk::ShaderStageFlags::FRAGMENT).module(modules[1].raw),
        ];

        let (mut buffers, mut attributes) = (Vec::new(), Vec::new());
        for (binding, stream) in (0..).zip(&state.streams) {
            buffers.push(
                vk::VertexInputBindingDescription::default()
                    .binding(binding)
                    .stride(stream.stride as u32),
            );
            for (location, &(format, offset)) in (stream.location..).zip(stream.attributes) {
                let offset = offset as u32;
                attributes.push(vk::VertexInputAttributeDescription {
                    location,
                    binding,
                    format,
                    offset,
                });
            }
        }
        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&buffers)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let (depth_format, test) = state.depth.unzip();
        let keeps_nearest = test == Some(DepthTest::Nearest);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(state.depth.is_some())
            .depth_write_enable(keeps_nearest)
            .depth_compare_op(if keeps_nearest {
                vk::CompareOp::GREATER
            } else {
                vk::CompareOp::LESS
            });
        let over = vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA & !state.kept)
            .blend_enable(state.blend.is_some())
            .src_color_blend_factor(match state.blend {
                Some(Blend::Alpha) => vk::BlendFactor::SRC_ALPHA,
                _ => vk::BlendFactor::ONE,
            })
            .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .dst_alpha_blend_factor(vk::BlendFactor::ONE);
        let blends = vec![over; state.colors.len()];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&[
            vk::DynamicState::VIEWPORT,
            vk::DynamicState::SCISSOR,
            vk::DynamicState::CULL_MODE,
            vk::DynamicState::FRONT_FACE,
        ]);
        let mut targets = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&state.colors)
            .depth_attachment_format(depth_format.unwrap_or_default());

        let mut flags = vk::PipelineCreateFlags::empty();
        if gpu.keeps_statistics {
            flags |= vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR;
        }
        let info = vk::GraphicsPipelineCreateInfo::default()
            .flags(flags)
            .stages(&stages)
            .vertex_input_state(&vertex_input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout.raw)
            .push_next(&mut targets);
        // SAFETY: all that `info` points to outlives the call.
        let created = unsafe {
            gpu.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None)
        };
        let handle =
            Owned::new(gpu, name, created.map(|made| made[0]).map_err(|(_, error)| error))?;
        Ok(Self { handle, layout, bindings: state.bindings.clone(), set_layout })
    }
}

/// The layout holds only what will be written: lavapipe crashes on a descriptor that was never written.
fn layouts(
    gpu: &Rc<Device>,
    name: &str,
    state: &PipelineState,
) -> Result<(Owned<vk::DescriptorSetLayout>, Owned<vk::PipelineLayout>)> {
    ensure!(
        state.bindings.len() <= MAX_BINDINGS
            && state.bindings.iter().filter(|it| it.1 == UNIFORM).count() <= MAX_BINDINGS / 2
            && state.bindings.is_sorted_by(|a, b| a.0 < b.0),
        "'{name}' has too many bindings, or they are out of order"
    );
    let describe = |&(number, kind)| {
        vk::DescriptorSetLayoutBinding::default()
            .binding(number)
            .descriptor_type(kind)
            .descriptor_count(1)
            .stage_flags(vk::ShaderStageFlags::VERTEX | vk::ShaderStageFlags::FRAGMENT)
    };
    let bindings: Vec<_> = state.bindings.iter().map(describe).collect();
    let set_info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
    // SAFETY: each info outlives its call.
    unsafe {
        let set = Owned::new(gpu, name, gpu.device.create_descriptor_set_layout(&set_info, None))?;
        let sets = [set.raw];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets);
        Ok((set, Owned::new(gpu, name, gpu.device.create_pipeline_layout(&info, None))?))
    }
}
