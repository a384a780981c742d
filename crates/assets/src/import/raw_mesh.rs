//! Triangles as a file gave them, and the repairs that make a mesh of them.

use anyhow::{Result, bail};
use glam::{DVec3, Vec2, Vec3, Vec4};

use super::{Import, Tangents, face::Face, normals, winding};
use crate::{
    io::limits,
    parallel,
    scene::{Mesh, MeshProblem, Object, ProblemKind, Submesh, Vertex, bounds, tangents},
};

#[derive(Default)]
pub enum GivenTangents {
    #[default]
    None,
    WithoutSigns,
    Whole {
        values: Vec<Vec4>,
        follow_uvs: bool,
    },
}

#[derive(Default)]
pub struct RawMesh {
    pub positions: Vec<DVec3>,
    /// From [`RawMesh::normal`].
    pub normals: Vec<Vec3>,
    /// One set or more. NaN where the file gave none.
    pub uvs: Vec<Vec<Vec2>>,
    /// Empty if the file gave none.
    pub colors: Vec<Vec4>,
    pub tangents: GivenTangents,
    pub triangles: Vec<[u32; 3]>,
    /// One for each triangle.
    pub faces: Vec<Face>,
    /// The place of each object's first face, rising, and its label.
    pub objects: Vec<(u32, String)>,
}

impl RawMesh {
    /// NaN for the stand-in of a missing normal, and zero for one that cannot be used. Any other is
    /// normalised, unless it is so far from unit length that [`RawMesh::finish`] should report it.
    pub fn normal(given: DVec3) -> Vec3 {
        /// Normals that were rounded to 8 bits are within a third of this.
        const TOLERANCE: f64 = 0.02;
        let length = given.length();
        let kept = if (length - 1.0).abs() > TOLERANCE { length.clamp(0.5, 2.0) } else { 1.0 };
        if given.is_nan() { Vec3::NAN } else { (kept * given.normalize_or_zero()).as_vec3() }
    }

    /// The mesh, and where its origin lies in the file's coordinates. `locate` names a face's place.
    pub fn finish(
        mut self,
        import: &mut Import,
        locate: &dyn Fn(u32) -> String,
    ) -> Result<(Mesh, DVec3)> {
        let is_usable = |index: &u32| {
            self.positions[*index as usize].abs().cmplt(DVec3::splat(limits::COORDINATE)).all()
        };
        if let Some(index) =
            self.triangles.iter().position(|triangle| !triangle.iter().all(is_usable))
        {
            bail!(
                "{}: a corner is not finite, or lies past {:e}",
                locate(self.faces[index].place),
                limits::COORDINATE
            );
        }
        self.sort_by_material();
        let non_unit = self.normalize();
        let Self { positions, normals, mut uvs, colors, tangents, triangles, faces, objects } =
            self;
        let (low, high) =
            bounds(triangles.as_flattened().iter().map(|&index| positions[index as usize]));
        let origin = low.midpoint(high);
        let vertex = |(position, normal): (DVec3, Vec3)| Vertex {
            position: (position - origin).as_vec3(),
            normal,
        };
        let vertices = positions.into_iter().zip(normals).map(vertex).collect();
        let has_uvs =
            |triangle: &[u32; 3]| triangle.iter().any(|&index| !uvs[0][index as usize].is_nan());
        let unwrapped: Vec<_> = triangles.iter().map(has_uvs).collect();
        uvs.iter_mut().flatten().filter(|uv| !uv.is_finite()).for_each(|uv| *uv = Vec2::ZERO);
        let (first_uvs, other_uvs) = (uvs.remove(0), uvs);
        let uvs = if unwrapped.contains(&true) { first_uvs } else { Vec::new() };
        let submeshes = submeshes(&faces);
        let mut mesh =
            Mesh { vertices, uvs, other_uvs, colors, triangles, submeshes, ..Mesh::default() };
        mesh.objects = object_runs(&objects, &faces);
        mesh.lacks_normals = mesh.vertices.iter().all(|vertex| vertex.normal.is_nan());
        let lacks_signs = matches!(tangents, GivenTangents::WithoutSigns);
        if let GivenTangents::Whole { values, follow_uvs } = tangents {
            (mesh.tangents, mesh.has_given_tangents) = (values, follow_uvs);
        }

        let material_of = |triangle: usize| &import.materials[faces[triangle].material as usize];
        let is_mapped = |triangle: usize| material_of(triangle).normal_map.is_some();
        let has_map = mesh.submeshes.iter().any(|submesh| is_mapped(submesh.triangles.start));
        // Each with its kind, unless `check` has a test of its own for it, or it harms nothing.
        let mut faults: Vec<(Option<ProblemKind>, Vec<usize>, String)> = Vec::new();
        let ((points, triangles), (against_normals, unusable)) = parallel::join(
            faces.len(),
            || (mesh.points(), mesh.triangles.clone()),
            || (winding::against_normals(&mesh), normals::unusable(&mesh)),
        );
        let (against_neighbours, ()) = parallel::join(
            faces.len(),
            || winding::against_neighbours(triangles, &points),
            || {
                normals::fill_in(&mut mesh, &faces, &points);
                mesh.weld();
            },
        );
        let may_be_culled = |&triangle: &usize| {
            (against_normals[triangle] || against_neighbours[triangle])
                && !material_of(triangle).two_sided
        };
        faults.push((
            None,
            (0..faces.len()).filter(may_be_culled).collect(),
            "are wound against their neighbours or their normals, and may be culled; this is the first. \
             Make the winding consistent, or pass --two-sided".into(),
        ));
        faults.push((
            Some(ProblemKind::UnusableNormals),
            unusable,
            "have zero or non-finite normals, which were computed afresh; this is the first".into(),
        ));

        let replaced = |why: &str| {
            format!(
                "were given MikkTSpace's tangents in place of the file's; this is the first, and {why}. Export the tangents again"
            )
        };
        if lacks_signs {
            let why = "its tangents are VEC3, with no sign";
            faults.push((
                has_map.then_some(ProblemKind::UnusableTangents),
                (0..faces.len()).collect(),
                replaced(why),
            ));
        }
        if !mesh.tangents.is_empty() {
            let unfit = tangents::adopt(&mut mesh)
                .into_iter()
                .zip([ProblemKind::UnusableTangents, ProblemKind::MixedTangentSigns]);
            faults.extend(
                unfit.map(|(it, kind)| (has_map.then_some(kind), it.triangles, replaced(&it.why))),
            );
            mesh.weld();
        } else if has_map || import.tangents == Tangents::Always {
            // UVs that pick colours from a palette have no area on purpose.
            let matters = |triangle| {
                is_mapped(triangle)
                    || unwrapped[triangle] && material_of(triangle).color_map.is_none()
            };
            let frameless = tangents::build(&mut mesh, matters);
            let outcome = if has_map {
                "and are drawn without a normal map"
            } else {
                "which harms nothing while they have no normal map"
            };
            let advice = if has_map { ". Unwrap them again" } else { "" };
            let text = format!(
                "have no tangent frame, {outcome}; this is the first, and {}{advice}",
                frameless.why
            );
            faults.push((None, frameless.triangles, text));
        }

        for (kind, triangles, message) in faults.into_iter().filter(|fault| !fault.1.is_empty()) {
            let place = locate(faces[triangles[0]].place);
            import.warnings.push(format!("{place}: {} triangle(s) {message}", triangles.len()));
            mesh.problems.extend(kind.map(|kind| MeshProblem { kind, triangles }));
        }
        if !non_unit.is_empty() {
            mesh.problems
                .push(MeshProblem { kind: ProblemKind::NonUnitNormals, triangles: non_unit });
        }
        Ok((mesh, origin))
    }

    /// Gives the triangles that had a normal of another length than 1.
    fn normalize(&mut self) -> Vec<usize> {
        let is_off = |normal: Vec3| normal.length_squared() > 0.0 && !normal.is_normalized();
        if !self.normals.iter().copied().any(is_off) {
            return Vec::new();
        }
        let mut triangles: Vec<_> = (0..self.triangles.len()).collect();
        triangles.retain(|&triangle| {
            self.triangles[triangle].iter().any(|&vertex| is_off(self.normals[vertex as usize]))
        });
        self.normals.iter_mut().filter(|it| is_off(**it)).for_each(|it| *it = it.normalize());
        triangles
    }

    /// So that each material is one draw. The sort is stable, which keeps a polygon's triangles together.
    fn sort_by_material(&mut self) {
        if !self.faces.is_sorted_by_key(|face| face.material) {
            let mut both: Vec<_> = self.faces.drain(..).zip(self.triangles.drain(..)).collect();
            both.sort_by_key(|(face, _)| face.material);
            (self.faces, self.triangles) = both.into_iter().unzip();
        }
    }
}

fn submeshes(faces: &[Face]) -> Vec<Submesh> {
    let mut end = 0;
    let submesh = |run: &[Face]| {
        end += run.len();
        Submesh { triangles: end - run.len()..end, material: run[0].material as usize }
    };
    faces.chunk_by(|a, b| a.material == b.material).map(submesh).collect()
}

fn object_runs(objects: &[(u32, String)], faces: &[Face]) -> Vec<Object> {
    let (mut runs, mut last) = (Vec::new(), 0);
    for (first_triangle, face) in faces.iter().enumerate().filter(|_| !objects.is_empty()) {
        let started = objects.partition_point(|(place, _)| *place <= face.place);
        if std::mem::replace(&mut last, started) != started {
            let label = objects[..started].last().map_or("no object", |(_, label)| label);
            runs.push(Object { first_triangle, label: label.into() });
        }
    }
    runs
}
