//! An indexed triangle mesh.

use std::{hash::BuildHasher, ops::Range};

use anyhow::{Result, ensure};
use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use glam::{DMat4, DVec2, DVec3, DVec4, Vec2, Vec3, Vec4};
use hashbrown::HashTable;

use super::{MeshProblem, Shape};

/// The sine of an angle below which two vectors count as parallel. Being relative, it accepts
/// a triangle of a few texels in a large map.
pub const PARALLEL: f64 = 1e-6;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
}

/// A run of triangles with one material.
#[derive(Clone)]
pub struct Submesh {
    pub triangles: Range<usize>,
    pub material: usize,
}

/// Positions are small, and the instance's f64 transform holds any distance from the origin.
#[derive(Clone, Default)]
pub struct Mesh {
    /// Where it is in its file.
    pub name: String,
    pub vertices: Vec<Vertex>,
    /// These have one for each vertex, or none. V is up, and any texture transform has been applied.
    pub uvs: Vec<Vec2>,
    pub other_uvs: Vec<Vec<Vec2>>,
    pub colors: Vec<Vec4>,
    /// Zero where a vertex has no frame.
    pub tangents: Vec<Vec4>,
    /// Whether the file gave the tangents, for the UVs as they are here.
    pub has_given_tangents: bool,
    /// Whether the file gave no normals, so that all were computed.
    pub lacks_normals: bool,
    pub triangles: Vec<[u32; 3]>,
    pub submeshes: Vec<Submesh>,
    /// Its mesh and primitive in a glTF file, whose triangles are in the same order.
    pub primitive: Option<[usize; 2]>,
    /// Of a mesh with a skin or morph targets: as the file stores it, and then with each target.
    pub shapes: Vec<Shape>,
    /// In the order of their triangles.
    pub objects: Vec<Object>,
    pub problems: Vec<MeshProblem>,
}

/// A run of triangles that a modelling tool shows under one name.
#[derive(Clone)]
pub struct Object {
    pub first_triangle: usize,
    /// As a message gives it, such as `object 'Cube'`.
    pub label: String,
}

impl Mesh {
    #[inline]
    pub fn corners(&self, triangle: &[u32; 3]) -> [DVec3; 3] {
        triangle.map(|index| self.vertices[index as usize].position.as_dvec3())
    }

    /// Whether any triangle faces a distant eye.
    pub fn shows_a_front(&self, to_world: DMat4, to_eye: DVec3) -> bool {
        let to_eye = to_world.inverse().transform_vector3(to_eye);
        self.triangles.iter().any(|triangle| area_vector(self.corners(triangle)).dot(to_eye) > 0.0)
    }

    /// Zeros if there are none.
    pub fn corner_uvs(&self, triangle: &[u32; 3]) -> [DVec2; 3] {
        triangle.map(|index| self.uvs.get(index as usize).map_or(DVec2::ZERO, |uv| uv.as_dvec2()))
    }

    pub fn area_under(&self, to_world: DMat4) -> f64 {
        let corners =
            |triangle| self.corners(triangle).map(|point| to_world.transform_vector3(point));
        self.triangles.iter().map(|triangle| area_vector(corners(triangle)).length()).sum()
    }

    pub fn area_of(&self, triangle: usize) -> f64 {
        area_vector(self.corners(&self.triangles[triangle])).length()
    }

    /// The sign that the UVs' winding gives a triangle's frame, unless they or it have no area.
    pub fn handedness(&self, triangle: &[u32; 3]) -> Option<f64> {
        let corners = self.corners(triangle);
        let frame = uv_tangent(corners, self.corner_uvs(triangle)).ok()?;
        (area_vector(corners) != DVec3::ZERO).then_some(frame.w)
    }

    /// The label of the triangle's object or, if it has none, the mesh's place in its file.
    pub fn object_of(&self, triangle: usize) -> &str {
        let started = self.objects.partition_point(|object| object.first_triangle <= triangle);
        self.objects[..started].last().map_or(&self.name, |object| &object.label)
    }

    pub fn material_of(&self, triangle: usize) -> usize {
        let passed = self.submeshes.partition_point(|submesh| submesh.triangles.end <= triangle);
        self.submeshes[passed].material
    }

    pub fn mirrored_triangles(&self) -> usize {
        self.triangles.iter().filter(|triangle| self.handedness(triangle) == Some(-1.0)).count()
    }

    /// Appends a mesh of one material, which has UVs if this one has.
    pub fn append(&mut self, other: Self, material: usize) {
        let (base, start) = (self.vertices.len() as u32, self.triangles.len());
        self.vertices.extend(other.vertices);
        self.uvs.extend(other.uvs);
        self.triangles
            .extend(other.triangles.iter().map(|triangle| triangle.map(|index| index + base)));
        self.submeshes.push(Submesh { triangles: start..self.triangles.len(), material });
    }

    /// Gives each corner a value, and splits the vertices whose corners disagree on it.
    /// Returns each vertex's value, which is zeros where no triangle uses it.
    pub fn split_by<const N: usize>(&mut self, corner_values: &[[f32; N]]) -> Vec<[f32; N]> {
        let mut values = vec![None; self.vertices.len()];
        let mut copies = HashMap::default();
        for (index, &value) in self.triangles.as_flattened_mut().iter_mut().zip(corner_values) {
            let original = *index as usize;
            if key(*values[original].get_or_insert(value)) != key(value) {
                *index = *copies.entry((original, key(value))).or_insert_with(|| {
                    self.vertices.push(self.vertices[original]);
                    for uvs in self.other_uvs.iter_mut().chain([&mut self.uvs]) {
                        uvs.extend(uvs.get(original).copied());
                    }
                    self.colors.extend(self.colors.get(original).copied());
                    self.tangents.extend(self.tangents.get(original).copied());
                    values.push(Some(value));
                    values.len() as u32 - 1
                });
            }
        }
        values.into_iter().map(|value| value.unwrap_or([0.0; N])).collect()
    }

    /// Merges vertices that are alike in every way, and drops those that no triangle uses.
    pub fn weld(&mut self) {
        let mut ids = first_alike(self.vertices.len(), |index| {
            let [tangent, color] = [&self.tangents, &self.colors]
                .map(|values| key(values.get(index).copied().unwrap_or_default().to_array()));
            (self.key_without_tangent(index), tangent, color)
        });
        for uvs in &self.other_uvs {
            ids = first_alike(ids.len(), |index| (ids[index], key(uvs[index].to_array())));
        }
        let mut renumbered = vec![u32::MAX; ids.len()];
        let mut kept = Vec::new();
        for index in self.triangles.as_flattened_mut() {
            let first = ids[*index as usize] as usize;
            if renumbered[first] == u32::MAX {
                renumbered[first] = kept.len() as u32;
                kept.push(first);
            }
            *index = renumbered[first];
        }
        self.vertices = picked(&self.vertices, &kept);
        for uvs in self.other_uvs.iter_mut().chain([&mut self.uvs]) {
            *uvs = picked(uvs, &kept);
        }
        self.colors = picked(&self.colors, &kept);
        self.tangents = picked(&self.tangents, &kept);
    }

    pub(super) fn key_without_tangent(&self, index: usize) -> ([u32; 6], [u32; 2]) {
        let uv = self.uvs.get(index).copied().unwrap_or_default();
        (key(bytemuck::cast(self.vertices[index])), key(uv.to_array()))
    }

    /// For each vertex, the first one at the same position.
    pub fn points(&self) -> Vec<u32> {
        first_alike(self.vertices.len(), |index| key(self.vertices[index].position.to_array()))
    }
}

/// For each of `count` things, the first one with the same key.
pub fn first_alike<K: std::hash::Hash + Eq>(count: usize, key_of: impl Fn(usize) -> K) -> Vec<u32> {
    // Hashing first leaves a short loop, whose cache misses overlap.
    let hasher = foldhash::fast::RandomState::default();
    let hashes = Vec::from_iter((0..count).map(|index| hasher.hash_one(key_of(index))));
    // Only indices are kept, which for a large scan is a tenth of the memory that keys would take.
    let mut firsts = HashTable::with_capacity(count);
    let first = |(index, &hash): (usize, &u64)| {
        let is_alike = |&other: &u32| {
            hashes[other as usize] == hash && key_of(other as usize) == key_of(index)
        };
        *firsts.entry(hash, is_alike, |&other| hashes[other as usize]).or_insert(index as u32).get()
    };
    hashes.iter().enumerate().map(first).collect()
}

/// Numbers `count` things from 0 by their keys. Also gives the first thing with each number.
pub fn numbered<K: std::hash::Hash + Eq>(
    count: usize,
    key_of: impl Fn(usize) -> K,
) -> (Vec<u32>, Vec<u32>) {
    let (mut numbers, mut firsts) = (first_alike(count, key_of), Vec::new());
    for index in 0..count {
        let first = numbers[index] as usize;
        if first == index {
            firsts.push(index as u32);
        }
        numbers[index] = if first == index { firsts.len() as u32 - 1 } else { numbers[first] };
    }
    (numbers, firsts)
}

/// Floats as something to hash. Adding zero turns -0 into +0.
fn key<const N: usize>(values: [f32; N]) -> [u32; N] {
    values.map(|value| (value + 0.0).to_bits())
}

fn picked<T: Copy>(values: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().filter_map(|&index| values.get(index).copied()).collect()
}

/// Along the triangle's normal, and as long as its area.
#[inline]
pub fn area_vector([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a) / 2.0
}

/// The direction in which U grows over a triangle, and w: -1 if its UVs are mirrored.
pub(super) fn uv_tangent([a, b, c]: [DVec3; 3], [uv_a, uv_b, uv_c]: [DVec2; 3]) -> Result<DVec4> {
    let (first, second) = (uv_b - uv_a, uv_c - uv_a);
    let area = first.perp_dot(second);
    ensure!(area.abs() > PARALLEL * first.length() * second.length(), "its UVs have no area");
    let along_u = ((b - a) * second.y - (c - a) * first.y) / area;
    Ok(along_u.normalize_or_zero().extend(area.signum()))
}

/// The corners of the axis-aligned box around the points.
pub fn bounds(points: impl Iterator<Item = DVec3>) -> (DVec3, DVec3) {
    points.fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(low, high), point| {
        (low.min(point), high.max(point))
    })
}
