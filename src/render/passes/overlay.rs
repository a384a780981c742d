//! The pass that draws egui's output: the panel and the labels.
//!
//! It is ours and not egui-ash-renderer's so that its objects have names in a capture, as all others do.

use std::{mem::offset_of, rc::Rc};

use anyhow::{Context, Result};
use ash::vk;
use egui::{
    ClippedPrimitive, ImageData, TextureId, TexturesDelta,
    epaint::{Primitive, Vertex},
};
use foldhash::HashMap;

use crate::{
    gpu::{
        Binding, Blend, Commands, Gpu, Image, PipelineState, Sampler, Transient, Use, VertexStream,
    },
    render::{
        Deadline, ShaderSources, Size,
        resources::{
            pipelines::{PipelineKey, Pipelines, types_of},
            shaders::Shader,
            targets::PICTURE,
        },
    },
};

const VERTICES: VertexStream = VertexStream {
    location: 0,
    stride: size_of::<Vertex>(),
    attributes: &[
        (vk::Format::R32G32_SFLOAT, offset_of!(Vertex, pos)),
        (vk::Format::R32G32_SFLOAT, offset_of!(Vertex, uv)),
        (vk::Format::R8G8B8A8_UNORM, offset_of!(Vertex, color)),
    ],
};

/// One run of egui, as triangles.
pub struct Drawing {
    primitives: Vec<ClippedPrimitive>,
    pixels_per_point: f32,
}

pub struct Overlay {
    gpu: Rc<Gpu>,
    pipelines: Pipelines,
    textures: HashMap<TextureId, Rc<Image>>,
    sampler: Sampler,
}

impl Overlay {
    pub fn new(gpu: &Rc<Gpu>) -> Result<Self> {
        let sampler = Sampler::clamped(gpu, vk::Filter::LINEAR)?;
        Ok(Self {
            gpu: gpu.clone(),
            pipelines: Pipelines::new(gpu),
            textures: HashMap::default(),
            sampler,
        })
    }

    /// Takes the shapes and the texture changes out of egui's output.
    pub fn prepare(
        &mut self,
        context: &egui::Context,
        output: &mut egui::FullOutput,
    ) -> Result<Drawing> {
        let updated = self.update(&output.textures_delta);
        output.textures_delta.clear();
        updated?;
        let pixels_per_point = output.pixels_per_point;
        Ok(Drawing {
            primitives: context.tessellate(std::mem::take(&mut output.shapes), pixels_per_point),
            pixels_per_point,
        })
    }

    /// The font atlas is the only texture, and egui never frees that.
    fn update(&mut self, changes: &TexturesDelta) -> Result<()> {
        for (id, change) in changes
            .set
            .iter()
            .flat_map(|(id, changes)| changes.iter().map(move |change| (id, change)))
        {
            let ImageData::Color(pixels) = &change.image;
            let extent = Size { width: pixels.width() as u32, height: pixels.height() as u32 };
            if change.is_whole() {
                self.textures.insert(
                    *id,
                    Rc::new(Image::texture(&self.gpu, "font atlas", PICTURE, extent, 1)?),
                );
            }
            let [x, y] = change.pos.unwrap_or_default().map(|at| at as i32);
            let image =
                self.textures.get(id).context("egui changed a texture that it never made")?;
            image.upload(
                &self.gpu,
                [(vk::Rect2D { offset: vk::Offset2D { x, y }, extent }, pixels.as_raw())],
            )?;
        }
        Ok(())
    }

    pub fn draw(
        &mut self,
        commands: &mut Commands,
        drawing: &Drawing,
        target: &Image,
    ) -> Result<()> {
        let (mut vertices, mut indices, mut draws) =
            (Vec::<Vertex>::new(), Vec::<u32>::new(), Vec::new());
        let size = egui::vec2(target.size().width as f32, target.size().height as f32);
        for ClippedPrimitive { clip_rect, primitive } in &drawing.primitives {
            let [low, high] = [clip_rect.min, clip_rect.max].map(|at| {
                (at * drawing.pixels_per_point).round().clamp(egui::Pos2::ZERO, size.to_pos2())
            });
            if let Primitive::Mesh(mesh) = primitive
                && let Some(texture) = self.textures.get(&mesh.texture_id)
            {
                let extent =
                    Size { width: (high.x - low.x) as u32, height: (high.y - low.y) as u32 };
                let clip = vk::Rect2D {
                    offset: vk::Offset2D { x: low.x as i32, y: low.y as i32 },
                    extent,
                };
                draws.push((
                    &**texture,
                    clip,
                    mesh.indices.len() as u32,
                    indices.len() as u32,
                    vertices.len() as i32,
                ));
                vertices.extend(&mesh.vertices);
                indices.extend(&mesh.indices);
            }
        }
        if draws.is_empty() {
            return Ok(());
        }
        let (vertices, indices) =
            (commands.transient(&vertices)?.raw(), commands.transient(&indices)?.raw());
        let points = size / drawing.pixels_per_point;
        let screen = commands.transient(&[points.x, points.y, 0.0, 0.0])?;
        let state = PipelineState {
            streams: vec![VERTICES],
            bindings: types_of(&self.bindings(screen, draws[0].0)),
            colors: vec![target.format()],
            blend: Some(Blend::Premultiplied),
            ..PipelineState::default()
        };
        let key = PipelineKey::new(
            Shader::of("overlay.vert"),
            Shader::of("overlay.frag"),
            state,
            &ShaderSources::default(),
        );
        let Some(pipeline) = self.pipelines.get("overlay", key, Deadline::None)? else {
            return Ok(());
        };

        let textures = self.textures.values().map(|texture| (&**texture, Use::Sampled));
        commands.pass(
            "overlay",
            &textures.chain([(target, Use::BlendedColor)]).collect::<Vec<_>>(),
            |pass| {
                for (texture, clip, count, first_index, first_vertex) in draws {
                    pass.bind(&pipeline, &self.bindings(screen, texture))?;
                    // SAFETY: both buffers are this recording's, and egui's indices lie within its own mesh.
                    unsafe {
                        pass.device.cmd_bind_vertex_buffers(
                            pass.commands,
                            0,
                            &[vertices.0],
                            &[vertices.1],
                        );
                        pass.device.cmd_bind_index_buffer(
                            pass.commands,
                            indices.0,
                            indices.1,
                            vk::IndexType::UINT32,
                        );
                        pass.device.cmd_set_scissor(pass.commands, 0, &[clip]);
                        pass.device.cmd_draw_indexed(
                            pass.commands,
                            count,
                            1,
                            first_index,
                            first_vertex,
                            0,
                        );
                    }
                }
                Ok(())
            },
        )
    }

    fn bindings<'a>(&'a self, screen: Transient, texture: &'a Image) -> [(u32, Binding<'a>); 2] {
        [(0, Binding::Uniform(screen)), (1, Binding::Texture(texture, &self.sampler))]
    }
}
