//! A scene's data on the device. Nothing is built or uploaded until a draw needs it.

use std::{collections::hash_map::Entry, hash::Hash, rc::Rc, sync::Arc};

use anyhow::Result;
use ash::vk;
use foldhash::HashMap;
use glam::Vec2;

use super::maps::{self, Form};
use crate::{
    gpu::{Buffer, Gpu, Image, Sampler},
    scene::{Map, Mesh, Scene, Texture, Wrap, tangents},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stream {
    Indices,
    Vertices,
    Uvs,
    Tangents,
    AveragedTangents,
    RawTangents,
}

pub struct Resident {
    gpu: Rc<Gpu>,
    pub scene: Rc<Scene>,
    /// Copies with tangents, of meshes that came without. Their vertices are split differently.
    framed: HashMap<usize, Rc<Mesh>>,
    buffers: HashMap<(usize, bool, Stream), Rc<Buffer>>,
    images: HashMap<(*const Texture, Form), Rc<Image>>,
    samplers: HashMap<[Wrap; 2], Rc<Sampler>>,
}

impl Resident {
    pub fn new(gpu: &Rc<Gpu>, scene: Rc<Scene>) -> Self {
        let (framed, buffers, images, samplers) = Default::default();
        Self { gpu: gpu.clone(), scene, framed, buffers, images, samplers }
    }

    /// All the streams of one draw must agree on `with_tangents`.
    pub fn buffer(
        &mut self,
        index: usize,
        with_tangents: bool,
        stream: Stream,
    ) -> Result<Rc<Buffer>> {
        let imported = &self.scene.meshes[index];
        let is_copy = with_tangents && imported.tangents.is_empty();
        let copy = || {
            let mut mesh = imported.clone();
            tangents::build(&mut mesh, |_| false);
            Rc::new(mesh)
        };
        let mesh =
            if is_copy { &**self.framed.entry(index).or_insert_with(copy) } else { imported };
        cached(&mut self.buffers, (index, is_copy, stream), || {
            let (gpu, name) = (&self.gpu, &format!("{} mesh {index} {stream:?}", self.scene.name));
            match stream {
                Stream::Indices => Buffer::geometry(gpu, name, &mesh.triangles),
                Stream::Vertices => Buffer::geometry(gpu, name, &mesh.vertices),
                Stream::Uvs if mesh.uvs.is_empty() => {
                    Buffer::geometry(gpu, name, &vec![Vec2::ZERO; mesh.vertices.len()])
                }
                Stream::Uvs => Buffer::geometry(gpu, name, &mesh.uvs),
                Stream::Tangents => Buffer::geometry(gpu, name, &mesh.tangents),
                Stream::AveragedTangents => Buffer::geometry(gpu, name, &tangents::averaged(mesh)),
                Stream::RawTangents => Buffer::geometry(gpu, name, &tangents::raw(mesh)),
            }
        })
    }

    pub fn map(&mut self, map: &Map, form: Form) -> Result<(Rc<Image>, Rc<Sampler>)> {
        let address = map.wrap.map(|wrap| match wrap {
            Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
            Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
            Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        });
        Ok((
            cached(&mut self.images, (Arc::as_ptr(&map.texture), form), || {
                maps::upload(&self.gpu, &map.texture, form)
            })?,
            cached(&mut self.samplers, map.wrap, || {
                Sampler::new(&self.gpu, vk::Filter::LINEAR, address)
            })?,
        ))
    }
}

fn cached<K: Hash + Eq, V>(
    cache: &mut HashMap<K, Rc<V>>,
    key: K,
    make: impl FnOnce() -> Result<V>,
) -> Result<Rc<V>> {
    Ok(match cache.entry(key) {
        Entry::Occupied(entry) => entry.get().clone(),
        Entry::Vacant(entry) => entry.insert(Rc::new(make()?)).clone(),
    })
}
