//! A scene's data on the device. Nothing is built or uploaded until a draw needs it.

use std::{
    cell::OnceCell, collections::hash_map::Entry, hash::Hash, mem::offset_of, rc::Rc, sync::Arc,
};

use anyhow::Result;
use ash::vk;
use foldhash::HashMap;
use glam::{Vec2, Vec3, Vec4};

use super::{
    jobs::Jobs,
    maps::{self, Form},
};
use crate::{
    gpu::{Buffer, Gpu, Image, Sampler, VertexStream},
    render::{Deadline, vertex_storage::Packing},
    scene::{Map, Mesh, Sampling, Scene, SceneBounds, Texture, Vertex, Wrap, tangents},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stream {
    Indices,
    /// Positions with their normals, in floats.
    Vertices,
    Tangents(TangentSource),
    Positions,
    PackedFrames(Packing, TangentSource),
    Uvs(usize),
    Colors,
}

/// The mesh's own tangents, or those that a fault builds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TangentSource {
    Own,
    Averaged,
    Raw,
}

impl Stream {
    /// As `geometry.vert` reads it. The streams are apart, so that a draw fetches only what it needs.
    pub fn layout(self) -> VertexStream {
        const VEC3: vk::Format = vk::Format::R32G32B32_SFLOAT;
        let (location, stride, attributes): (_, _, &[_]) = match self {
            Self::Indices | Self::Vertices => (
                0,
                size_of::<Vertex>(),
                &[(VEC3, offset_of!(Vertex, position)), (VEC3, offset_of!(Vertex, normal))],
            ),
            Self::Positions => (0, size_of::<Vec3>(), &[(VEC3, 0)]),
            Self::PackedFrames(packing, _) => return packing.layout(),
            Self::Tangents(_) => (2, size_of::<Vec4>(), &[(vk::Format::R32G32B32A32_SFLOAT, 0)]),
            Self::Colors => (3, size_of::<Vec4>(), &[(vk::Format::R32G32B32A32_SFLOAT, 0)]),
            Self::Uvs(set) => {
                (4 + set as u32, size_of::<Vec2>(), &[(vk::Format::R32G32_SFLOAT, 0)])
            }
        };
        VertexStream { location, stride, attributes }
    }
}

#[derive(PartialEq, Eq, Hash)]
pub enum Job {
    Tangents(usize),
    Frames(usize, bool, Stream),
    Mipmaps(*const Texture, Form),
}

pub struct Resident {
    pub jobs: Jobs<Job>,
    gpu: Rc<Gpu>,
    pub scene: Arc<Scene>,
    bounds: OnceCell<SceneBounds>,
    /// Copies with tangents, of meshes that came without. Their vertices are split differently.
    with_tangents: HashMap<usize, Arc<Mesh>>,
    buffers: HashMap<(usize, bool, Stream), Rc<Buffer>>,
    images: HashMap<(*const Texture, Form), Rc<Image>>,
    samplers: HashMap<Sampling, Rc<Sampler>>,
}

impl Resident {
    pub fn new(gpu: &Rc<Gpu>, scene: Arc<Scene>) -> Self {
        let (bounds, with_tangents, buffers, images, samplers) = Default::default();
        Self {
            jobs: Jobs::new(),
            gpu: gpu.clone(),
            scene,
            bounds,
            with_tangents,
            buffers,
            images,
            samplers,
        }
    }

    pub fn bounds(&self) -> SceneBounds {
        *self.bounds.get_or_init(|| self.scene.bounds())
    }

    /// All the streams of one draw must agree on `needs_tangents`. `None` while a job is still at it.
    pub fn buffer(
        &mut self,
        index: usize,
        needs_tangents: bool,
        stream: Stream,
        deadline: Deadline,
    ) -> Result<Option<Rc<Buffer>>> {
        let (scene, is_copy) =
            (self.scene.clone(), needs_tangents && self.scene.meshes[index].tangents.is_empty());
        if is_copy && !self.with_tangents.contains_key(&index) {
            let scene = scene.clone();
            let copy = move || {
                let mut mesh = scene.meshes[index].clone();
                tangents::build(&mut mesh, |_| false);
                Arc::new(mesh)
            };
            let Some(mesh) = self.jobs.result(Job::Tangents(index), deadline, copy)? else {
                return Ok(None);
            };
            self.with_tangents.insert(index, mesh);
        }
        let copy = self.with_tangents.get(&index).filter(|_| is_copy);
        let mesh = copy.map_or(&self.scene.meshes[index], |copy| copy);
        cached(&mut self.buffers, (index, is_copy, stream), || {
            let (gpu, name) = (&self.gpu, &format!("{} mesh {index} {stream:?}", scene.name));
            match stream {
                Stream::Indices => Buffer::geometry(gpu, name, &mesh.triangles),
                Stream::Vertices => Buffer::geometry(gpu, name, &mesh.vertices),
                Stream::Uvs(0) if mesh.uvs.is_empty() => {
                    Buffer::geometry(gpu, name, &vec![Vec2::ZERO; mesh.vertices.len()])
                }
                Stream::Uvs(0) => Buffer::geometry(gpu, name, &mesh.uvs),
                Stream::Uvs(set) => Buffer::geometry(gpu, name, &mesh.other_uvs[set - 1]),
                Stream::Colors => Buffer::geometry(gpu, name, &mesh.colors),
                Stream::Tangents(TangentSource::Own) => Buffer::geometry(gpu, name, &mesh.tangents),
                Stream::Positions => Buffer::geometry(
                    gpu,
                    name,
                    &Vec::from_iter(mesh.vertices.iter().map(|it| it.position)),
                ),
                Stream::Tangents(source) | Stream::PackedFrames(_, source) => {
                    let copy = copy.cloned();
                    let work = move || {
                        let mesh = copy.as_deref().unwrap_or(&scene.meshes[index]);
                        let tangents = match source {
                            TangentSource::Own => &mesh.tangents,
                            TangentSource::Averaged => &tangents::averaged(mesh),
                            TangentSource::Raw => &tangents::raw(mesh),
                        };
                        match stream {
                            Stream::PackedFrames(packing, _) => {
                                packing.bytes(&mesh.vertices, tangents)
                            }
                            _ => bytemuck::cast_slice(tangents).to_vec(),
                        }
                    };
                    let Some(bytes) =
                        self.jobs.result(Job::Frames(index, is_copy, stream), deadline, work)?
                    else {
                        return Ok(None);
                    };
                    Buffer::geometry(gpu, name, &bytes)
                }
            }
            .map(Some)
        })
    }

    pub fn map(
        &mut self,
        map: &Map,
        form: Form,
        deadline: Deadline,
    ) -> Result<Option<(Rc<Image>, Rc<Sampler>)>> {
        let address = map.sampling.wrap.map(|wrap| match wrap {
            Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
            Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
            Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        });
        let (texture, id) = (map.texture.clone(), Arc::as_ptr(&map.texture));
        let image = cached(&mut self.images, (id, form), || {
            let levels = self
                .jobs
                .result(Job::Mipmaps(id, form), deadline, move || maps::levels(&texture, form))?;
            levels
                .map(|levels| maps::upload(&self.gpu, &map.texture.name, form, levels))
                .transpose()
        })?;
        let sampler = cached(&mut self.samplers, map.sampling, || {
            let filter =
                if map.sampling.is_nearest { vk::Filter::NEAREST } else { vk::Filter::LINEAR };
            Sampler::new(&self.gpu, filter, address).map(Some)
        })?;
        Ok(image.zip(sampler))
    }
}

fn cached<K: Hash + Eq, V>(
    cache: &mut HashMap<K, Rc<V>>,
    key: K,
    make: impl FnOnce() -> Result<Option<V>>,
) -> Result<Option<Rc<V>>> {
    Ok(match cache.entry(key) {
        Entry::Occupied(entry) => Some(entry.get().clone()),
        Entry::Vacant(entry) => make()?.map(|made| entry.insert(Rc::new(made)).clone()),
    })
}
