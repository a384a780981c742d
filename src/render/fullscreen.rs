//! A pass that runs one fragment shader for each pixel of its targets.
//!
//! Each input has a name, which the shader gets as a macro that holds the binding's number:
//! `.texture("LIGHT", &light)` is `layout(binding = LIGHT) uniform sampler2D light;`.

use anyhow::Result;
use ash::vk;
use glam::{Vec2, Vec3, vec3};

use super::{
    Mode,
    context::Context,
    gbuffer::GBuffer,
    resources::{
        pipelines::{PipelineKey, types_of},
        shaders::{Role, Shader},
    },
};
use crate::{
    catalogue::Injection,
    gpu::{Binding, Blend, DepthTest, Image, PipelineState, Sampler, Transient, Use, VertexStream},
    registry::Choice,
};

/// The lowest and the highest corner, from -1 to 1 across the target.
pub type Rectangle = [Vec2; 2];

/// As `rectangle.vert` reads them.
const CORNERS: VertexStream = VertexStream {
    location: 0,
    stride: size_of::<Vec3>(),
    attributes: &[(vk::Format::R32G32B32_SFLOAT, 0)],
};

enum Input<'a> {
    Nearest(&'a Image),
    Linear(&'a Image),
    Bound(Binding<'a>),
}

pub struct Fullscreen<'a> {
    label: &'static str,
    pipeline_name: String,
    shader: Shader,
    /// Their bindings start at 1, after the frame's uniforms.
    inputs: Vec<Input<'a>>,
    depth: Option<&'a Image>,
    area: Option<vk::Rect2D>,
    rectangles: Option<Vec<Rectangle>>,
    blend: Option<Blend>,
    kept: vk::ColorComponentFlags,
}

impl<'a> Fullscreen<'a> {
    /// `label` names the pass in RenderDoc and in the pass times.
    pub fn new(label: &'static str, file: &'static str) -> Self {
        Self {
            label,
            pipeline_name: label.into(),
            shader: Shader::of(file),
            inputs: Vec::new(),
            depth: None,
            area: None,
            rectangles: None,
            blend: None,
            kept: Default::default(),
        }
    }

    /// Gives the shader the mode's `encode_normal` and `decode_normal`.
    pub fn codec(self, mode: &Mode, role: Role) -> Self {
        Self {
            pipeline_name: format!("{}: {mode}", self.label),
            shader: self.shader.codec(mode, role),
            ..self
        }
    }

    /// Gives the shader all that `gbuffer.glsl` reads, and the decoder.
    pub fn gbuffer(self, gbuffer: &'a GBuffer) -> Self {
        let normal = match gbuffer.mode.fault().injection {
            Injection::Filter => Input::Linear(&gbuffer.normal),
            _ => Input::Nearest(&gbuffer.normal),
        };
        self.codec(&gbuffer.mode, Role::Reader)
            .input("NORMAL_TARGET", Some(normal))
            .texture("COLOR_TARGET", &*gbuffer.base_color)
            .texture("DEPTH_TARGET", &*gbuffer.depth)
            .texture("MATERIAL_TARGET", gbuffer.material.as_deref())
            .texture("EMISSION_TARGET", gbuffer.emission.as_deref())
    }

    /// With `None` the macro is not defined, so `#if NAME` tells whether there is one.
    pub fn texture(self, name: &str, image: impl Into<Option<&'a Image>>) -> Self {
        self.input(name, image.into().map(Input::Nearest))
    }

    /// The same, with a bilinear sampler.
    pub fn filtered(self, name: &str, image: impl Into<Option<&'a Image>>) -> Self {
        self.input(name, image.into().map(Input::Linear))
    }

    pub fn sampled(self, name: &str, image: &'a Image, sampler: &'a Sampler) -> Self {
        self.input(name, Some(Input::Bound(Binding::Texture(image, sampler))))
    }

    pub fn uniform(self, name: &str, block: Transient) -> Self {
        self.input(name, Some(Input::Bound(Binding::Uniform(block))))
    }

    fn input(mut self, name: &str, input: Option<Input<'a>>) -> Self {
        let Some(input) = input else { return self };
        self.inputs.push(input);
        Self { shader: self.shader.define(name, self.inputs.len()), ..self }
    }

    pub fn define(self, name: &str, value: impl ToString) -> Self {
        Self { shader: self.shader.define(name, value), ..self }
    }

    pub fn flag(self, name: &str, on: bool) -> Self {
        Self { shader: self.shader.flag(name, on), ..self }
    }

    pub fn choice(self, row: impl Choice) -> Self {
        Self { shader: self.shader.choice(row), ..self }
    }

    /// Lets the depth test skip the pixels that have no geometry.
    pub fn skipping_background(self, gbuffer: &'a GBuffer) -> Self {
        Self { depth: Some(&gbuffer.depth), ..self }
    }

    pub fn within(self, area: vk::Rect2D) -> Self {
        Self { area: Some(area), ..self }
    }

    /// Draws only these, and tells the shader which one each pixel is in.
    pub fn in_rectangles(self, rectangles: Vec<Rectangle>) -> Self {
        Self { rectangles: Some(rectangles), ..self }
    }

    pub fn blended(self, how: Blend) -> Self {
        Self { blend: Some(how), ..self }
    }

    pub fn writing_only(self, channels: vk::ColorComponentFlags) -> Self {
        Self { kept: !channels, ..self }
    }

    /// `targets` are in the order of the shader's outputs.
    pub fn draw(self, cx: &mut Context, targets: &[(&Image, Use)]) -> Result<()> {
        let corners = self.rectangles.map(|all| Vec::from_iter((0..).zip(all).flat_map(corners)));
        let vertices = corners.as_ref().map(|it| cx.commands.transient(it)).transpose()?;
        let renderer = &mut *cx.renderer;
        let inputs = self.inputs.iter().map(|input| match *input {
            Input::Nearest(image) => Binding::Texture(image, &renderer.nearest),
            Input::Linear(image) => Binding::Texture(image, &renderer.linear),
            Input::Bound(binding) => binding,
        });
        let bindings =
            Vec::from_iter((0..).zip([Binding::Uniform(cx.uniform)].into_iter().chain(inputs)));
        let state = PipelineState {
            bindings: types_of(&bindings),
            colors: targets.iter().map(|(image, _)| image.format()).collect(),
            depth: self.depth.map(|image| (image.format(), DepthTest::Behind)),
            streams: Vec::from_iter(vertices.map(|_| CORNERS)),
            blend: self.blend,
            kept: self.kept,
        };
        let key = PipelineKey::new(
            Shader::of(if vertices.is_some() { "rectangle.vert" } else { "fullscreen.vert" }),
            self.shader,
            state,
            &cx.settings.shaders,
        );
        let pipeline = renderer.pipelines.get(&self.pipeline_name, key, cx.deadline)?;

        let textures = bindings.iter().filter_map(|(_, binding)| binding.image());
        let sampled =
            textures.filter(|image| self.depth.is_none_or(|depth| !std::ptr::eq(*image, depth)));
        let read = sampled
            .map(|image| (image, Use::Sampled))
            .chain(self.depth.map(|it| (it, Use::TestedDepth)));
        let uses = Vec::from_iter(targets.iter().copied().chain(read));
        cx.commands.pass_within(self.label, &uses, self.area.or(cx.area), |pass| {
            let Some(pipeline) = pipeline else { return Ok(()) };
            pass.bind(&pipeline, &bindings)?;
            let count = corners.as_ref().map_or(3, Vec::len) as u32;
            // SAFETY: the pass is rendering, and the pipeline reads a vertex buffer only if one is bound here.
            unsafe {
                if let Some((buffer, offset)) = vertices.map(|it| it.raw()) {
                    pass.device.cmd_bind_vertex_buffers(pass.commands, 0, &[buffer], &[offset]);
                }
                pass.device.cmd_draw(pass.commands, count, 1, 0, 0);
            }
            Ok(())
        })
    }
}

/// Two triangles.
fn corners((number, [low, high]): (u16, Rectangle)) -> [Vec3; 6] {
    let at = |x: Vec2, y: Vec2| vec3(x.x, y.y, number.into());
    [at(low, low), at(high, low), at(low, high), at(low, high), at(high, low), at(high, high)]
}
