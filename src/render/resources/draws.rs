//! The scene as a list of draws, each with only the streams and maps that its shaders read.

use std::{ops::Range, rc::Rc};

use anyhow::Result;
use ash::vk;

use super::{
    maps::Form,
    resident::{Stream, TangentSource},
    shaders::Shader,
    uniforms::DrawUniform,
};
use crate::{
    catalogue::Injection,
    gpu::{Binding, Image, Sampler, Transient},
    render::{
        Deadline, Mode, VertexStorage, context::Context, scene_pass::ScenePass,
        vertex_storage::Packing, view::Attribute,
    },
    scene::{Map, Material, Mesh},
};

/// The shaders get the number of each one's binding as a macro, such as `COLOR_MAP`.
/// Those numbers follow the two blocks of uniforms.
const MAPS: [&str; 5] = ["COLOR", "NORMAL", "METALLIC_ROUGHNESS", "EMISSIVE", "OCCLUSION"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Inputs {
    pub storage: VertexStorage,
    uv_sets: usize,
    tangents: bool,
    vertex_colors: bool,
    alpha_mask: bool,
    /// The set of UVs of each of [`MAPS`] that is read.
    maps: [Option<usize>; MAPS.len()],
}

const FIRST_MAP_BINDING: u32 = 2;

type SampledMap = (Rc<Image>, Rc<Sampler>);

pub struct Draw {
    pub inputs: Inputs,
    pub streams: Vec<vk::Buffer>,
    pub indices: vk::Buffer,
    pub triangles: Range<usize>,
    /// By binding.
    pub maps: Vec<(u32, SampledMap)>,
    pub cull: vk::CullModeFlags,
    pub front: vk::FrontFace,
}

/// One draw for each submesh of each instance.
pub fn draws(cx: &mut Context, pass: &ScenePass) -> Result<(Vec<Draw>, Vec<DrawUniform>)> {
    let (settings, deadline, resident) = (cx.settings, cx.deadline, &mut cx.renderer.resident);
    let (scene, &ScenePass { mode, attribute, world_to_clip, .. }) = (resident.scene.clone(), pass);
    // The true normal comes from floats.
    let storage = match attribute {
        Some(Attribute::Reference) => VertexStorage::Float,
        _ => settings.vertex_storage_in(mode),
    };
    let (mut draws, mut uniforms) = (Vec::new(), Vec::new());
    for instance in &scene.instances {
        let mesh = &scene.meshes[instance.mesh];
        for submesh in &mesh.submeshes {
            let clay = settings.clay.then(|| scene.materials[submesh.material].in_clay());
            let material = clay.as_ref().unwrap_or(&scene.materials[submesh.material]);
            let is_shadow = attribute == Some(Attribute::Shadow);
            if is_shadow && !material.casts_shadows {
                continue;
            }
            let read = maps_read(material, attribute);
            let inputs = Inputs::of(mesh, storage, material, &read, attribute);
            let normals = |map: &Map| match attribute {
                Some(Attribute::Reference) => Form::lossless(&map.texture),
                _ => Form::Normals(settings.map_storage),
            };
            let forms = [
                Form::Color,
                read[1].map_or(Form::Data, normals),
                Form::Data,
                Form::Color,
                Form::Data,
            ];
            let mut maps = Vec::new();
            for ((binding, map), form) in (FIRST_MAP_BINDING..).zip(read).zip(forms) {
                if let Some(map) = map {
                    maps.push(resident.map(map, form, deadline)?.map(|map| (binding, map)));
                }
            }
            let mut buffer = |stream| {
                let buffer = resident.buffer(instance.mesh, inputs.tangents, stream, deadline)?;
                anyhow::Ok(buffer.map(|buffer| buffer.raw()))
            };
            let streams = inputs.streams(mode).map(&mut buffer).collect::<Result<_>>()?;
            // What has missed the deadline is left out.
            let (Some(streams), Some(indices), Some(maps)) =
                (streams, buffer(Stream::Indices)?, maps.into_iter().collect())
            else {
                continue;
            };
            // A wall casts a shadow from behind too.
            let is_two_sided =
                is_shadow || settings.two_sided || settings.red_back_faces || material.two_sided;
            // FAULT, with `Winding`: a mirrored instance keeps the usual front face.
            let ignores_mirror = matches!(mode.fault().injection, Injection::Winding);
            let is_mirrored = instance.model_to_world.determinant() < 0.0 && !ignores_mirror;
            // One triangle is enough for a driver to compile its pipeline.
            let count = if deadline == Deadline::Now { 1 } else { submesh.triangles.len() };
            draws.push(Draw {
                inputs,
                streams,
                indices,
                triangles: submesh.triangles.start..submesh.triangles.start + count,
                maps,
                cull: if is_two_sided { vk::CullModeFlags::NONE } else { vk::CullModeFlags::BACK },
                front: if is_mirrored {
                    vk::FrontFace::CLOCKWISE
                } else {
                    vk::FrontFace::COUNTER_CLOCKWISE
                },
            });
            uniforms.push(DrawUniform::new(settings, world_to_clip, instance, material));
        }
    }
    Ok((draws, uniforms))
}

/// In the order of [`MAPS`]. Every pass cuts out the same pixels.
fn maps_read(material: &Material, attribute: Option<Attribute>) -> [Option<&Map>; MAPS.len()] {
    let fills_gbuffer = attribute.is_none();
    [
        (&material.color_map, fills_gbuffer || material.alpha.cutoff().is_some()),
        (
            &material.normal_map,
            matches!(
                attribute,
                None | Some(Attribute::Reference | Attribute::Unencoded | Attribute::Encoded)
            ),
        ),
        (&material.metallic_roughness_map, fills_gbuffer),
        (&material.emissive_map, fills_gbuffer && material.emissive != glam::Vec3::ZERO),
        (&material.occlusion_map, fills_gbuffer),
    ]
    .map(|(map, is_read)| map.as_ref().filter(|_| is_read))
}

impl Inputs {
    fn of(
        mesh: &Mesh,
        storage: VertexStorage,
        material: &Material,
        read: &[Option<&Map>; MAPS.len()],
        attribute: Option<Attribute>,
    ) -> Self {
        let maps = read.map(|map| map.map(|map| map.uv_set));
        let alpha_mask = material.alpha.cutoff().is_some();
        let shown_uvs = (attribute == Some(Attribute::Uv)).then_some(0);
        Self {
            storage,
            uv_sets: maps.into_iter().flatten().chain(shown_uvs).max().map_or(0, |last| last + 1),
            tangents: maps[1].is_some()
                || matches!(attribute, Some(Attribute::Tangent | Attribute::Bitangent)),
            vertex_colors: !mesh.colors.is_empty() && (attribute.is_none() || alpha_mask),
            alpha_mask,
            maps,
        }
    }

    pub fn has_normal_map(&self) -> bool {
        self.maps[1].is_some()
    }

    pub fn streams(&self, mode: &Mode) -> impl Iterator<Item = Stream> + use<> {
        let source = match mode.fault().injection {
            Injection::AveragedTangents if self.tangents => TangentSource::Averaged,
            Injection::RawTangents if self.tangents => TangentSource::Raw,
            _ => TangentSource::Own,
        };
        let (first, frames) = match Packing::of(self.storage, mode.fault()) {
            Some(packing) => (Stream::Positions, Some(Stream::PackedFrames(packing, source))),
            None => (Stream::Vertices, self.tangents.then_some(Stream::Tangents(source))),
        };
        [first]
            .into_iter()
            .chain(frames)
            .chain(self.vertex_colors.then_some(Stream::Colors))
            .chain((0..self.uv_sets).map(Stream::Uvs))
    }

    /// Tells a shader of either stage what the vertices have.
    pub fn of_vertices(&self, shader: Shader) -> Shader {
        shader
            .define("UV_SETS", self.uv_sets)
            .flag("TANGENTS", self.tangents)
            .flag("VERTEX_COLORS", self.vertex_colors)
    }

    /// Tells a fragment shader that, and what the material has.
    pub fn of_fragments(&self, shader: Shader) -> Shader {
        let mut shader = self.of_vertices(shader).flag("ALPHA_MASK", self.alpha_mask);
        for ((name, binding), set) in MAPS.into_iter().zip(FIRST_MAP_BINDING..).zip(self.maps) {
            if let Some(set) = set {
                shader = shader
                    .define(&format!("{name}_MAP"), binding)
                    .define(&format!("{name}_UVS"), set);
            }
        }
        shader
    }
}

impl Draw {
    pub fn bindings(
        &self,
        frame: Transient,
        draws: Transient,
        index: usize,
    ) -> Vec<(u32, Binding<'_>)> {
        let uniforms = [
            (0, Binding::Uniform(frame)),
            (1, Binding::Uniform(draws.element::<DrawUniform>(index))),
        ];
        let maps = self
            .maps
            .iter()
            .map(|(number, (image, sampler))| (*number, Binding::Texture(image, sampler)));
        uniforms.into_iter().chain(maps).collect()
    }
}
