//! A mesh with its first instance's transform.

use glam::{DMat4, DVec3};

use crate::{
    parallel,
    scene::{Material, Mesh, Scene, area_vector},
};

#[derive(Clone, Copy)]
pub struct MeshInstance<'a> {
    pub scene: &'a Scene,
    pub index: usize,
    pub mesh: &'a Mesh,
    pub to_world: DMat4,
    /// Its fraction of the area of all the meshes.
    pub weight: f64,
    whole_area: f64,
}

impl<'a> MeshInstance<'a> {
    pub fn all(scene: &'a Scene) -> Vec<Self> {
        let mut placed: Vec<_> =
            (0..scene.meshes.len()).map(|index| (index, DMat4::IDENTITY)).collect();
        scene.instances.iter().rev().for_each(|it| placed[it.mesh].1 = it.model_to_world);
        placed.truncate(if scene.is_lone_map { 1 } else { usize::MAX });
        let mut all = parallel::map(&placed, |&(index, to_world)| {
            let mesh = &scene.meshes[index];
            let (weight, whole_area) =
                (mesh.area_under(to_world), mesh.area_under(DMat4::IDENTITY));
            Self { scene, index, mesh, to_world, weight, whole_area }
        });
        let whole = all.iter().map(|it| it.weight).sum::<f64>().max(f64::MIN_POSITIVE);
        all.iter_mut().for_each(|it| it.weight /= whole);
        all
    }

    pub fn triangles(&self) -> Vec<usize> {
        (0..self.mesh.triangles.len()).collect()
    }

    /// Of the mesh's area.
    pub fn fraction(&self, triangles: &[usize]) -> f64 {
        let area: f64 = triangles.iter().map(|&triangle| self.mesh.area_of(triangle)).sum();
        area / self.whole_area.max(f64::MIN_POSITIVE)
    }

    pub fn material(&self, triangle: usize) -> &'a Material {
        let submeshes = &self.mesh.submeshes;
        &self.scene.materials
            [submeshes[submeshes.partition_point(|it| it.triangles.end <= triangle)].material]
    }

    /// The triangles that have a normal map.
    pub fn mapped(&self) -> Vec<usize> {
        let submeshes = self.mesh.submeshes.iter();
        let mapped = submeshes.filter(|it| self.scene.materials[it.material].normal_map.is_some());
        mapped.flat_map(|submesh| submesh.triangles.clone()).collect()
    }

    /// Zero for a triangle with no area.
    pub fn front(&self, triangle: usize) -> DVec3 {
        area_vector(self.mesh.corners(&self.mesh.triangles[triangle])).normalize_or_zero()
    }

    pub fn normals(&self, triangle: usize) -> [DVec3; 3] {
        self.mesh.triangles[triangle].map(|it| self.mesh.vertices[it as usize].normal.as_dvec3())
    }

    /// Whether one of these is a word in the name of the triangle's mesh or material.
    pub fn is_named(&self, triangle: usize, words: &[&str]) -> bool {
        // An OBJ's one mesh has its path for a name.
        let mesh = self.mesh.name.rsplit(['/', '\\']).next().unwrap_or_default();
        [mesh, &self.material(triangle).name].into_iter().any(|name| has_word(name, words))
    }

    /// Foliage and hair have normals that leave the surface on purpose.
    pub fn is_foliage(&self, triangle: usize) -> bool {
        const WORDS: [&str; 9] =
            ["hair", "fur", "foliage", "leaf", "leaves", "grass", "bush", "canopy", "toon"];
        self.material(triangle).alpha.cutoff().is_some()
            && self.material(triangle).color_map.is_some()
            || self.is_named(triangle, &WORDS)
    }
}

/// Words end at a capital, or at anything but a letter.
pub fn has_word(name: &str, words: &[&str]) -> bool {
    let letters: Vec<_> = name.chars().collect();
    let runs = letters.chunk_by(|a, b| {
        a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase())
    });
    runs.map(|run| String::from_iter(run).to_lowercase()).any(|word| words.contains(&word.as_str()))
}
