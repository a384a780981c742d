//! Reads the glTF primitives that have repairs, and points them at their new accessors.

use std::collections::{BTreeMap, hash_map::Entry};

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use glam::{Vec4Swizzles, dvec2};
use serde_json::{Value, json};

use super::{
    corners::{self, Corner},
    gltf::Additions,
    pool::Pool,
};
use crate::{
    check::MeshRepair,
    import::gltf::{File, Stored},
};

/// By a primitive's mesh and its index there.
pub type Repairs<'a> = BTreeMap<[usize; 2], Vec<&'a MeshRepair>>;

struct Primitive<'a> {
    at: [usize; 2],
    repairs: &'a [&'a MeshRepair],
    stored: Stored<'a>,
    /// Those with the same number share their vertices.
    pool: usize,
    triangles: Vec<[Corner; 3]>,
}

pub fn json_of(file: &File, [mesh, primitive]: [usize; 2]) -> &Value {
    &file.json["meshes"][mesh]["primitives"][primitive]
}

pub fn apply(file: &File, repairs: &Repairs, additions: &mut Additions) -> Result<()> {
    let (mut pools, mut primitives, mut used) =
        (HashMap::default(), Vec::new(), HashSet::default());
    for (&at, repairs) in repairs {
        let (json, stored, count) = (json_of(file, at), Stored::of(file, at)?, pools.len());
        let shared = ["POSITION", "NORMAL", "TANGENT"].map(|name| &json["attributes"][name]);
        let pool = *pools.entry(json!([shared, json["targets"]]).to_string()).or_insert(count);
        used.extend(stored.triangles.as_flattened().iter().map(|&vertex| (pool, vertex)));
        primitives.push(Primitive { at, repairs, stored, pool, triangles: Vec::new() });
    }
    let mut started = HashSet::default();
    for primitive in &mut primitives {
        // A vertex that no triangle uses is repaired with its first primitive, as a triangle with no area.
        let count = if started.insert(primitive.pool) { primitive.stored.vertex_count } else { 0 };
        let pool = primitive.pool;
        let unused = (0..count as u32).filter(|&vertex| !used.contains(&(pool, vertex)));
        primitive.read(file, unused.map(|vertex| [vertex; 3]))?;
        primitive
            .repairs
            .iter()
            .for_each(|repair| corners::repair(&mut primitive.triangles, repair));
    }
    for object in primitives.chunk_by_mut(|a, b| a.at[0] == b.at[0]) {
        let computes = |primitive: &&mut Primitive| {
            primitive.repairs.iter().any(|it| matches!(it, MeshRepair::ComputeNormals(_)))
        };
        corners::fill_in_normals(
            object.iter_mut().filter(computes).map(|it| &mut it.triangles).collect(),
        );
    }
    primitives.sort_by_key(|primitive| primitive.pool);
    primitives.chunk_by(|a, b| a.pool == b.pool).try_for_each(|pool| write(file, pool, additions))
}

impl Primitive<'_> {
    fn read(&mut self, file: &File, further: impl Iterator<Item = [u32; 3]>) -> Result<()> {
        let json = json_of(file, self.at);
        let material = json["material"]
            .as_u64()
            .map_or(&Value::Null, |it| &file.json["materials"][it as usize]);
        let map = &material["normalTexture"];
        let set = map["extensions"]["KHR_texture_transform"]["texCoord"]
            .as_u64()
            .or(map["texCoord"].as_u64());
        let vertices =
            Vec::from_iter(self.stored.triangles.iter().copied().chain(further).flatten());
        let read = |name: &str| {
            self.stored.vectors(&json["attributes"][name], vertices.iter().map(|&it| it as usize))
        };
        let all = [
            read("POSITION")?,
            read("NORMAL")?,
            read("TANGENT")?,
            read(&format!("TEXCOORD_{}", set.unwrap_or(0)))?,
        ];
        let corner = |index: usize| {
            let [position, normal, tangent, uv] =
                all.each_ref().map(|it| it.get(index).copied().unwrap_or_default());
            Corner {
                vertex: vertices[index],
                position: position.xyz(),
                uv: dvec2(uv.x, 1.0 - uv.y),
                normal: normal.xyz(),
                tangent,
            }
        };
        self.triangles = (0..vertices.len() / 3)
            .map(|triangle| [0, 1, 2].map(|it| corner(3 * triangle + it)))
            .collect();
        Ok(())
    }
}

/// The primitives share their vertices, and still do afterwards.
fn write(file: &File, primitives: &[Primitive], additions: &mut Additions) -> Result<()> {
    let mut pool = Pool::read(&primitives[0].stored, json_of(file, primitives[0].at))?;
    let (mut copies, mut new_indices) = (HashMap::default(), Vec::new());
    for Primitive { repairs, stored, triangles, .. } in primitives {
        let mut triangles = Vec::from_iter(
            triangles.iter().map(|it| it.map(|corner| pool.place(corner, repairs, &mut copies))),
        );
        triangles.truncate(stored.triangles.len());
        pool.triangles.extend(&triangles);
        new_indices.push((triangles != stored.triangles).then(|| additions.indices(&triangles)));
    }

    // By the morph target and the attribute's name.
    let written = pool.write_attributes(additions)?;
    let sources = Vec::from_iter(pool.vertices.iter().map(|vertex| vertex.source));
    let mut copied = HashMap::default();
    for (Primitive { at, .. }, indices) in primitives.iter().zip(new_indices) {
        let mut primitive = json_of(file, *at).clone();
        for target in [None].into_iter().chain(pool.targets().map(Some)) {
            let attributes = match target {
                Some(target) => &mut primitive["targets"][target],
                None => &mut primitive["attributes"],
            };
            for (name, accessor) in attributes.as_object_mut().into_iter().flatten() {
                let old = accessor.as_u64().unwrap_or(u64::MAX) as usize;
                if let Some(new) = written.get(&(target, name.as_str())) {
                    *accessor = (*new).into();
                } else if sources.len() > pool.old.len() {
                    if let Entry::Vacant(missing) = copied.entry(old) {
                        missing.insert(additions.copy(old, pool.stored.elements(old, &sources)?));
                    }
                    *accessor = copied[&old].into();
                }
            }
        }
        if let Some(indices) = indices {
            primitive["indices"] = indices.into();
            // A strip or a fan is now a list.
            primitive.as_object_mut().map(|members| members.shift_remove("mode"));
        }
        additions.file.json["meshes"][at[0]]["primitives"][at[1]] = primitive;
    }
    Ok(())
}
