//! The vertices that primitives share, as repairs change and split them, and their morph targets.

use anyhow::Result;
use foldhash::HashMap;
use glam::{DQuat, DVec3, DVec4, Vec4Swizzles};
use serde_json::Value;

use super::{
    corners::{Corner, transformed},
    gltf::Additions,
};
use crate::{check::MeshRepair, import::gltf::Stored, scene::area_vector};

/// A vertex of the result. The stored ones keep their places, and any copies follow them.
#[derive(Clone, Copy)]
pub struct NewVertex<'a> {
    pub source: usize,
    normal: DVec3,
    tangent: DVec4,
    /// Of a primitive that uses it.
    repairs: &'a [&'a MeshRepair],
}

pub struct Pool<'a> {
    pub stored: &'a Stored<'a>,
    /// The JSON of the first primitive, whose positions, normals, tangents and targets all of them have.
    shared: &'a Value,
    pub old: Vec<NewVertex<'a>>,
    pub vertices: Vec<NewVertex<'a>>,
    /// Of all the primitives, in the new vertices.
    pub triangles: Vec<[u32; 3]>,
}

impl<'a> Pool<'a> {
    pub fn read(stored: &'a Stored<'a>, shared: &'a Value) -> Result<Self> {
        let all = |name: &str| stored.vectors(&shared["attributes"][name], 0..stored.vertex_count);
        let (normals, tangents) = (all("NORMAL")?, all("TANGENT")?);
        let vertex = |source| NewVertex {
            source,
            normal: normals.get(source).map_or(DVec3::ZERO, |it: &DVec4| it.xyz()),
            tangent: tangents.get(source).copied().unwrap_or_default(),
            repairs: &[],
        };
        let old = Vec::from_iter((0..stored.vertex_count).map(vertex));
        Ok(Self { stored, shared, vertices: old.clone(), old, triangles: Vec::new() })
    }

    pub fn targets(&self) -> std::ops::Range<usize> {
        0..self.shared["targets"].as_array().map_or(0, Vec::len)
    }

    /// The first corner to use a vertex gives it its values, and one that disagrees gets a copy.
    pub fn place(
        &mut self,
        corner: Corner,
        repairs: &'a [&MeshRepair],
        copies: &mut HashMap<(u32, [u32; 7]), u32>,
    ) -> u32 {
        let has_tangents = !self.shared["attributes"]["TANGENT"].is_null();
        let tangent = if has_tangents { corner.tangent } else { DVec4::ZERO };
        let new =
            NewVertex { source: corner.vertex as usize, normal: corner.normal, tangent, repairs };
        let own = &mut self.vertices[new.source];
        if own.repairs.is_empty() {
            *own = new;
        }
        if own.key() == new.key() {
            return corner.vertex;
        }
        *copies.entry((corner.vertex, new.key())).or_insert_with(|| {
            self.vertices.push(new);
            self.vertices.len() as u32 - 1
        })
    }

    /// Gives new accessors to the normals and tangents that have changed.
    pub fn write_attributes(
        &self,
        additions: &mut Additions,
    ) -> Result<HashMap<(Option<usize>, &'static str), usize>> {
        let mut written = HashMap::default();
        let is_changed = |part: std::ops::Range<usize>| {
            self.vertices
                .iter()
                .any(|it| it.key()[part.clone()] != self.old[it.source].key()[part.clone()])
        };
        if is_changed(0..3) {
            let normals =
                self.vertices.iter().map(|it| unquantised(it.normal).as_vec3().to_array());
            written.insert((None, "NORMAL"), additions.floats(normals));
        }
        if is_changed(3..7) {
            let tangents =
                self.vertices.iter().map(|it| unquantised(it.tangent.xyz()).extend(it.tangent.w));
            written.insert(
                (None, "TANGENT"),
                additions.floats(tangents.map(|it| it.as_vec4().to_array())),
            );
        }
        let read = |accessor: &Value| {
            let values =
                self.stored.vectors(accessor, self.vertices.iter().map(|vertex| vertex.source))?;
            anyhow::Ok(Vec::from_iter(values.into_iter().map(DVec4::truncate)))
        };
        let positions = read(&self.shared["attributes"]["POSITION"])?;
        for target in self.targets() {
            let offsets = |name: &str| read(&self.shared["targets"][target][name]);
            let (old_normals, old_tangents) = (offsets("NORMAL")?, offsets("TANGENT")?);
            let normals =
                self.normal_offsets(target, &positions, &offsets("POSITION")?, &old_normals);
            let tangents = self.tangent_offsets(&normals, &old_tangents);
            for (name, old, new) in
                [("NORMAL", old_normals, normals), ("TANGENT", old_tangents, tangents)]
            {
                if new != old {
                    written.insert(
                        (Some(target), name),
                        additions.floats(new.iter().map(|it| it.as_vec3().to_array())),
                    );
                }
            }
        }
        Ok(written)
    }

    /// A target's offsets usually have the fault of the mesh's own normals. They are kept as they
    /// are only if that fits the target's surface much better.
    fn normal_offsets(
        &self,
        target: usize,
        positions: &[DVec3],
        moves: &[DVec3],
        offsets: &[DVec3],
    ) -> Vec<DVec3> {
        let fronts = |moves: &[DVec3]| {
            let mut sums = vec![DVec3::ZERO; positions.len()];
            for triangle in self.triangles.iter().map(|it| it.map(|vertex| vertex as usize)) {
                let front = area_vector(
                    triangle.map(|it| positions[it] + moves.get(it).copied().unwrap_or_default()),
                );
                triangle.into_iter().for_each(|vertex| sums[vertex] += front);
            }
            Vec::from_iter(sums.into_iter().map(DVec3::normalize_or_zero))
        };
        let (at_rest, morphed) = (fronts(&[]), fronts(moves));
        let carried = |(index, (vertex, &offset)): (usize, (&NewVertex, &DVec3))| {
            let old = self.old[vertex.source].normal;
            vertex.repairs.iter().fold(offset, |offset, repair| match **repair {
                MeshRepair::Transform { matrix, target: Some(own) } if own == target => {
                    matrix * offset
                }
                MeshRepair::Transform { matrix, target: None } => {
                    transformed(matrix, old + offset) - vertex.normal
                }
                _ if vertex.normal == old => offset,
                MeshRepair::Normalize(_) => offset / old.length(),
                MeshRepair::ComputeNormals(_) => {
                    turn(at_rest[index], morphed[index]) * vertex.normal - vertex.normal
                }
                _ => -offset,
            })
        };
        let carried = Vec::from_iter(self.vertices.iter().zip(offsets).enumerate().map(carried));
        let misfit = |offsets: &[DVec3]| {
            let vertices = self
                .vertices
                .iter()
                .zip(offsets)
                .zip(&morphed)
                .filter(|(_, front)| **front != DVec3::ZERO);
            vertices
                .map(|((vertex, offset), front)| {
                    (vertex.normal + offset).normalize_or_zero().distance_squared(*front)
                })
                .sum::<f64>()
        };
        if !moves.is_empty() && misfit(offsets) < 0.5 * misfit(&carried) {
            offsets.into()
        } else {
            carried
        }
    }

    /// A tangent that was built anew turns as its normal does.
    fn tangent_offsets(&self, normal_offsets: &[DVec3], offsets: &[DVec3]) -> Vec<DVec3> {
        let carried = |(index, (vertex, &offset)): (usize, (&NewVertex, &DVec3))| {
            let (tangent, normal) = (vertex.tangent.xyz(), vertex.normal);
            let morphed = normal + normal_offsets.get(index).copied().unwrap_or_default();
            let old = self.old[vertex.source].tangent.xyz();
            let is_unchanged = tangent.abs_diff_eq(old, 1e-6);
            match vertex.repairs {
                _ if is_unchanged => offset,
                [MeshRepair::Transform { matrix, .. }] => {
                    transformed(matrix.inverse().transpose(), old + offset) - tangent
                }
                _ => turn(normal, morphed) * tangent - tangent,
            }
        };
        self.vertices.iter().zip(offsets).enumerate().map(carried).collect()
    }
}

impl NewVertex<'_> {
    /// Its normal and tangent as they will be written. Adding zero turns -0 into +0.
    fn key(&self) -> [u32; 7] {
        let (n, t) = (self.normal, self.tangent);
        [n.x, n.y, n.z, t.x, t.y, t.z, t.w].map(|value| (value as f32 + 0.0).to_bits())
    }
}

fn turn(from: DVec3, to: DVec3) -> DQuat {
    from.try_normalize()
        .zip(to.try_normalize())
        .map_or(DQuat::IDENTITY, |(from, to)| DQuat::from_rotation_arc(from, to))
}

/// A vector that was stored in bytes is up to 1% from unit length, which glTF does not allow in floats.
fn unquantised(vector: DVec3) -> DVec3 {
    if (1e-4..0.02).contains(&(vector.length() - 1.0).abs()) { vector.normalize() } else { vector }
}
