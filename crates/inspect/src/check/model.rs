//! A model's meshes, each placed once. Triangles are also numbered through the whole model, so that
//! a test can follow a surface from one mesh into the next.

use std::ops::Range;

use glam::{DMat3, DMat4, DVec3};

use crate::{
    parallel,
    scene::{Material, Mesh, Scene, area_vector},
};

pub struct Model<'a> {
    pub scene: &'a Scene,
    pub meshes: Vec<PlacedMesh<'a>>,
}

/// A mesh with its first instance's transform.
pub struct PlacedMesh<'a> {
    pub scene: &'a Scene,
    pub index: usize,
    pub mesh: &'a Mesh,
    pub to_world: DMat4,
    pub is_mirrored: bool,
    /// The same for all the primitives of one glTF mesh.
    pub object: usize,
    /// The number of its first triangle in the model.
    pub first: usize,
    /// Its fraction of the model's area, with every instance counted.
    pub share: f64,
    area: f64,
}

impl<'a> Model<'a> {
    pub fn of(scene: &'a Scene) -> Self {
        let volume = |to_world: DMat4| DMat3::from_mat4(to_world).determinant();
        let mut placements = vec![(None, 0.0); scene.meshes.len()];
        for instance in &scene.instances {
            let (first, copies) = &mut placements[instance.mesh];
            let first = *first.get_or_insert(instance.model_to_world);
            *copies += (volume(instance.model_to_world) / volume(first)).abs().powf(2.0 / 3.0);
        }
        let count = if scene.is_lone_map { 1 } else { usize::MAX };
        let placements: Vec<_> = placements.into_iter().enumerate().take(count).collect();
        let mut meshes = parallel::map(&placements, |&(index, (to_world, copies))| {
            let (mesh, to_world) = (&scene.meshes[index], to_world.unwrap_or_default());
            PlacedMesh {
                scene,
                index,
                mesh,
                to_world,
                is_mirrored: volume(to_world) < 0.0,
                object: index,
                first: 0,
                share: copies * mesh.area_under(to_world),
                area: mesh.area_under(DMat4::IDENTITY).max(f64::MIN_POSITIVE),
            }
        });
        let whole = meshes.iter().map(|placed| placed.share).sum::<f64>().max(f64::MIN_POSITIVE);
        let is_next_primitive = |a: &PlacedMesh, b: &PlacedMesh| {
            a.mesh.primitive.zip(b.mesh.primitive).is_some_and(|(a, b)| a[0] == b[0] && a[1] < b[1])
        };
        let mut first = 0;
        for (object, primitives) in meshes.chunk_by_mut(is_next_primitive).enumerate() {
            for placed in primitives {
                (placed.object, placed.first, placed.share) = (object, first, placed.share / whole);
                first += placed.mesh.triangles.len();
            }
        }
        Self { scene, meshes }
    }

    pub fn triangle_count(&self) -> usize {
        self.meshes.last().map_or(0, |placed| placed.numbers().end)
    }

    /// By its number in the model.
    pub fn triangle(&self, number: usize) -> Triangle<'_> {
        let placed = &self.meshes[self.meshes.partition_point(|placed| placed.first <= number) - 1];
        placed.triangle(number - placed.first)
    }

    pub fn share(&self, numbers: impl IntoIterator<Item = usize>) -> f64 {
        numbers.into_iter().map(|number| self.triangle(number).share()).sum()
    }

    /// The meshes that have some of these triangles, each with its own indices of them.
    pub fn by_mesh(&self, mut numbers: Vec<usize>) -> Vec<(&PlacedMesh<'a>, Vec<usize>)> {
        numbers.sort_unstable();
        numbers.dedup();
        let mesh_of = |number: &usize| self.triangle(*number).placed.index;
        let own = |run: &[usize]| {
            let placed = &self.meshes[mesh_of(&run[0])];
            (placed, run.iter().map(|number| number - placed.first).collect())
        };
        numbers.chunk_by(|a, b| mesh_of(a) == mesh_of(b)).map(own).collect()
    }
}

impl PlacedMesh<'_> {
    pub fn triangle(&self, index: usize) -> Triangle<'_> {
        Triangle { placed: self, index }
    }

    pub fn triangles(&self) -> impl Iterator<Item = Triangle<'_>> {
        (0..self.mesh.triangles.len()).map(|index| self.triangle(index))
    }

    pub fn indices(&self) -> Vec<usize> {
        (0..self.mesh.triangles.len()).collect()
    }

    /// Of its triangles, in the model.
    pub fn numbers(&self) -> Range<usize> {
        self.first..self.first + self.mesh.triangles.len()
    }

    /// Of the mesh's area.
    pub fn fraction(&self, indices: &[usize]) -> f64 {
        indices.iter().map(|&index| self.mesh.area_of(index)).sum::<f64>() / self.area
    }

    /// The triangles that have a normal map.
    pub fn mapped(&self) -> Vec<usize> {
        let submeshes = self.mesh.submeshes.iter();
        let mapped = submeshes.filter(|it| self.scene.materials[it.material].normal_map.is_some());
        mapped.flat_map(|submesh| submesh.triangles.clone()).collect()
    }
}

#[derive(Clone, Copy)]
pub struct Triangle<'a> {
    pub placed: &'a PlacedMesh<'a>,
    /// In its mesh.
    pub index: usize,
}

impl<'a> Triangle<'a> {
    pub fn number(self) -> usize {
        self.placed.first + self.index
    }

    pub fn vertices(self) -> [u32; 3] {
        self.placed.mesh.triangles[self.index]
    }

    pub fn corners(self) -> [DVec3; 3] {
        self.placed.mesh.corners(&self.vertices())
    }

    pub fn world_corners(self) -> [DVec3; 3] {
        self.corners().map(|corner| self.placed.to_world.transform_point3(corner))
    }

    /// In the order that is counter-clockwise from the front, even where the instance is mirrored.
    pub fn wound_world_corners(self) -> [DVec3; 3] {
        let [a, b, c] = self.world_corners();
        if self.placed.is_mirrored { [a, c, b] } else { [a, b, c] }
    }

    /// Zero if it has no area.
    pub fn front(self) -> DVec3 {
        area_vector(self.corners()).normalize_or_zero()
    }

    pub fn normals(self) -> [DVec3; 3] {
        self.vertices().map(|vertex| self.placed.mesh.vertices[vertex as usize].normal.as_dvec3())
    }

    /// Of the model's area.
    pub fn share(self) -> f64 {
        self.placed.share * self.placed.fraction(&[self.index])
    }

    pub fn material(self) -> &'a Material {
        &self.placed.scene.materials[self.placed.mesh.material_of(self.index)]
    }

    /// Whether a texture cuts its outline, as it does for leaves and hair.
    pub fn is_cut_out(self) -> bool {
        self.material().alpha.cutoff().is_some() && self.material().color_map.is_some()
    }
}
