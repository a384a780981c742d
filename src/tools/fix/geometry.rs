//! Changes a glTF primitive's normals, tangents and winding, in the pose that the file stores.

use anyhow::Result;
use glam::{DMat3, DVec3, DVec4, Vec4, Vec4Swizzles, vec2};
use serde_json::{Value, json};

use crate::{
    import::gltf::Stored,
    io::glb::Glb,
    scene::{Mesh, Vertex, tangents},
    tools::check::MeshCure,
};

struct Primitive<'a> {
    file: &'a mut Glb,
    stored: &'a Stored<'a>,
    /// Its own JSON, which is put back at the end.
    json: Value,
    /// For each new vertex, the stored one that it is made from.
    sources: Vec<usize>,
}

pub fn apply(
    file: &mut Glb,
    stored: &Stored,
    [mesh, index]: [usize; 2],
    cure: &MeshCure,
) -> Result<()> {
    let json = file.json["meshes"][mesh]["primitives"][index].take();
    let mut primitive =
        Primitive { file, stored, json, sources: (0..stored.vertex_count).collect() };
    match cure {
        MeshCure::Transform { matrix, target: None } => primitive.transform(*matrix)?,
        MeshCure::Transform { matrix, target: Some(target) } => {
            let offsets = primitive.read(Some(*target), "NORMAL")?;
            primitive.write(Some(*target), "NORMAL", offsets.iter().map(|it| *matrix * it.xyz()));
        }
        MeshCure::Turn { normals, winding } => {
            primitive.rebuild(normals, winding, &[&normals[..], winding].concat(), &[])?
        }
        MeshCure::Signs(triangles) => primitive.rebuild(&[], &[], triangles, &[])?,
        MeshCure::Tangents(triangles) => primitive.rebuild(&[], &[], &[], triangles)?,
    }
    file.json["meshes"][mesh]["primitives"][index] = primitive.json;
    Ok(())
}

impl Primitive<'_> {
    fn targets(&self) -> impl Iterator<Item = Option<usize>> + use<> {
        (0..self.json["targets"].as_array().map_or(0, Vec::len)).map(Some)
    }

    /// Its own attributes, or a morph target's.
    fn attributes(&mut self, target: Option<usize>) -> &mut Value {
        match target {
            Some(target) => &mut self.json["targets"][target],
            None => &mut self.json["attributes"],
        }
    }

    /// Empty if there is no such attribute.
    fn read(&mut self, target: Option<usize>, name: &str) -> Result<Vec<DVec4>> {
        let accessor = self.attributes(target).get(name).and_then(Value::as_u64);
        accessor.map_or(Ok(Vec::new()), |it| self.stored.vectors(it as usize))
    }

    fn write(&mut self, target: Option<usize>, name: &str, values: impl Iterator<Item = DVec3>) {
        let values: Vec<_> = values.map(|it| it.as_vec3().to_array()).collect();
        if !values.is_empty() {
            self.attributes(target)[name] = self.file.accessor(&values).into();
        }
    }

    fn write_tangents(&mut self, tangents: impl Iterator<Item = Vec4>) {
        // glTF wants a unit vector and a sign even where there is no frame.
        let valid = |it: Vec4| {
            it.xyz()
                .normalize_or(glam::Vec3::X)
                .extend(if it.w < 0.0 { -1.0 } else { 1.0 })
                .to_array()
        };
        self.json["attributes"]["TANGENT"] =
            self.file.accessor(&tangents.map(valid).collect::<Vec<_>>()).into();
    }

    /// With the normal map's UVs.
    fn mesh(&mut self) -> Result<Mesh> {
        let material = self.json["material"]
            .as_u64()
            .map_or(&Value::Null, |it| &self.file.json["materials"][it as usize]);
        let map = &material["normalTexture"];
        let set = map["extensions"]["KHR_texture_transform"]["texCoord"]
            .as_u64()
            .or(map["texCoord"].as_u64());
        let uvs = self.read(None, &format!("TEXCOORD_{}", set.unwrap_or(0)))?;
        let (positions, normals) = (self.read(None, "POSITION")?, self.read(None, "NORMAL")?);
        let vertex = |(index, position): (usize, &DVec4)| Vertex {
            position: position.xyz().as_vec3(),
            normal: normals
                .get(index)
                .map_or(DVec3::ZERO, |it| it.xyz().normalize_or_zero())
                .as_vec3(),
        };
        Ok(Mesh {
            vertices: positions.iter().enumerate().map(vertex).collect(),
            uvs: uvs.iter().map(|it| vec2(it.x as f32, 1.0 - it.y as f32)).collect(),
            tangents: self.read(None, "TANGENT")?.iter().map(|it| it.as_vec4()).collect(),
            triangles: self.stored.triangles.clone(),
            ..Mesh::default()
        })
    }

    fn transform(&mut self, matrix: DMat3) -> Result<()> {
        let (mesh, normals) = (self.mesh()?, self.read(None, "NORMAL")?);
        let moved = |normal: DVec4| (matrix * normal.xyz()).normalize_or_zero();
        self.write(None, "NORMAL", normals.iter().map(|it| moved(*it)));
        for target in self.targets() {
            let offsets = self.read(target, "NORMAL")?;
            self.write(
                target,
                "NORMAL",
                normals
                    .iter()
                    .zip(offsets)
                    .map(|(normal, offset)| moved(normal + offset) - moved(*normal)),
            );
        }

        // The tangents may have gone astray with the normals, or with the positions.
        let for_tangents = matrix.inverse().transpose().as_mat3();
        let (mut as_stored, mut as_moved) = (0.0, 0.0);
        for triangle in mesh.triangles.iter().filter(|_| !mesh.tangents.is_empty()) {
            let normal = moved(normals[triangle[0] as usize]);
            if let Ok(own) =
                tangents::frame(mesh.corners(triangle), mesh.corner_uvs(triangle), normal)
            {
                let (own, stored) =
                    (own.xyz().as_vec3(), mesh.tangents[triangle[0] as usize].xyz());
                as_stored += own.dot(stored.normalize_or_zero());
                as_moved += own.dot((for_tangents * stored).normalize_or_zero());
            }
        }
        if as_moved > as_stored {
            self.write_tangents(
                mesh.tangents.iter().map(|it| (for_tangents * it.xyz()).extend(it.w)),
            );
        }
        Ok(())
    }

    /// Each list holds triangles. A vertex whose triangles then disagree is split.
    fn rebuild(
        &mut self,
        negated: &[usize],
        rewound: &[usize],
        signed: &[usize],
        framed: &[usize],
    ) -> Result<()> {
        let mut mesh = self.mesh()?;
        rewound.iter().for_each(|&it| mesh.triangles[it].swap(1, 2));
        let corners_of = |triangle: usize| 3 * triangle..3 * triangle + 3;
        let tangent =
            |vertex: &u32| mesh.tangents.get(*vertex as usize).copied().unwrap_or_default();
        let mut corners: Vec<_> =
            mesh.triangles.as_flattened().iter().map(|it| (1.0, tangent(it))).collect();
        negated.iter().flat_map(|&it| corners_of(it)).for_each(|corner| corners[corner].0 = -1.0);
        for &triangle in signed.iter().filter(|_| !mesh.tangents.is_empty()) {
            if let Some(sign) = mesh.handedness(&mesh.triangles[triangle]) {
                corners_of(triangle).for_each(|corner| corners[corner].1.w = sign as f32);
            }
        }
        if !framed.is_empty() {
            let built = tangents::mikktspace(&mesh, |_| false).0;
            for corner in
                framed.iter().flat_map(|&it| corners_of(it)).filter(|&it| built[it][3] != 0.0)
            {
                corners[corner].1 = built[corner].into();
            }
        }

        let unsplit = mesh.triangles.concat();
        let corners =
            Vec::from_iter(corners.iter().map(|(side, it)| [*side, it.x, it.y, it.z, it.w]));
        let values = mesh.split_by(&corners);
        let is_split = values.len() > self.sources.len();
        self.sources.resize(values.len(), 0);
        for (&vertex, source) in mesh.triangles.as_flattened().iter().zip(unsplit) {
            self.sources[vertex as usize] = source as usize;
        }
        let value = |(vertex, [side, tangent @ ..]): (usize, [f32; 5])| match side {
            // No triangle uses it.
            0.0 => (1.0, mesh.tangents.get(vertex).copied().unwrap_or_default()),
            _ => (side, tangent.into()),
        };
        let values: Vec<_> = values.into_iter().enumerate().map(value).collect();

        for target in [None].into_iter().chain(self.targets()) {
            let normals = self.read(target, "NORMAL")?;
            if is_split {
                self.copy_attributes(target)?;
            }
            if !negated.is_empty() && !normals.is_empty() {
                let turned = self
                    .sources
                    .iter()
                    .zip(&values)
                    .map(|(&source, it)| f64::from(it.0) * normals[source].xyz());
                let turned: Vec<_> = turned
                    .map(|it| if target.is_none() { it.normalize_or_zero() } else { it })
                    .collect();
                self.write(target, "NORMAL", turned.into_iter());
            }
        }
        if !mesh.tangents.is_empty() {
            self.write_tangents(values.iter().map(|it| it.1));
        }
        if mesh.triangles != self.stored.triangles {
            self.json["indices"] =
                self.file.accessor::<u32, 1>(mesh.triangles.as_flattened().as_chunks().0).into();
            // A strip or a fan is now a list.
            self.json.as_object_mut().map(|it| it.shift_remove("mode"));
        }
        Ok(())
    }

    /// Gives every attribute an element for each new vertex, in its own format.
    fn copy_attributes(&mut self, target: Option<usize>) -> Result<()> {
        for (name, index) in self.attributes(target).as_object().cloned().unwrap_or_default() {
            let index = index.as_u64().unwrap_or(u64::MAX) as usize;
            let (bytes, stride) = self.stored.elements(index, &self.sources)?;
            let view = self.file.view(&bytes);
            self.file.json["bufferViews"][view]["byteStride"] = stride.into();
            let mut accessor = self.file.json["accessors"][index].clone();
            accessor.as_object_mut().map(|it| it.shift_remove("sparse"));
            (accessor["bufferView"], accessor["byteOffset"], accessor["count"]) =
                (json!(view), json!(0), json!(self.sources.len()));
            self.attributes(target)[name] = self.file.push("accessors", accessor).into();
        }
        Ok(())
    }
}
