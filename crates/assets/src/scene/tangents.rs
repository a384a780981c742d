//! Tangent frames by MikkTSpace (Mikkelsen 2008), and the two ways of building them wrongly.

use anyhow::{Result, anyhow, bail, ensure};
use bevy_mikktspace::{Geometry, TangentSpace};
use glam::{DVec2, DVec3, DVec4, Vec2, Vec4, Vec4Swizzles};

use super::{
    Mesh, area_vector,
    mesh::{PARALLEL, first_alike, uv_tangent},
};

/// How many points MikkTSpace is given at once. It takes about 400 bytes for each triangle.
const BATCH: usize = 1 << 18;
/// MikkTSpace compares each triangle at a point with every other. Those of a fan with more than this
/// many keep their own frames.
const MAX_AT_A_POINT: u32 = 2048;

/// A tangent made perpendicular to a normal.
fn squared_to(normal: DVec3, tangent: DVec4) -> Result<DVec4> {
    let Some(normal) = normal.try_normalize() else { bail!("its normal is zero") };
    let across = tangent.xyz().reject_from_normalized(normal);
    ensure!(
        across.length() > PARALLEL * tangent.xyz().length(),
        "its tangent is parallel to its normal"
    );
    Ok(across.normalize().extend(tangent.w))
}

/// The frame of one corner of one triangle, or why it has none.
pub fn frame(positions: [DVec3; 3], uvs: [DVec2; 3], normal: DVec3) -> Result<DVec4> {
    squared_to(normal, uv_tangent(positions, uvs)?)
}

/// Some triangles' indices, and what is wrong with the first.
#[derive(Default)]
pub struct Unfit {
    pub triangles: Vec<usize>,
    pub why: String,
}

impl Unfit {
    fn note(&mut self, triangle: usize, why: &anyhow::Error) {
        if self.triangles.is_empty() {
            self.why = why.to_string();
        }
        self.triangles.push(triangle);
    }
}

/// Gives `mesh` tangents, and splits every vertex whose triangles disagree on theirs.
/// A triangle with no frame gets zeros, and is reported if `matters` says so of its index.
pub fn build(mesh: &mut Mesh, matters: impl Fn(usize) -> bool) -> Unfit {
    mesh.uvs.resize(mesh.vertices.len(), Vec2::ZERO);
    let (corners, frameless) = mikktspace(mesh, matters);
    mesh.tangents = mesh.split_by(&corners).into_iter().map(Vec4::from).collect();
    frameless
}

/// Each corner's tangent, and the triangles that have none.
pub fn mikktspace(mesh: &Mesh, matters: impl Fn(usize) -> bool) -> (Vec<[f32; 4]>, Unfit) {
    let (mut frameless, mut usable, mut in_fans) = (Unfit::default(), Vec::new(), Vec::new());
    let points = mesh.points();
    let mut meeting = vec![0_u32; points.len()];
    let point = |vertex: &u32| points[*vertex as usize] as usize;
    mesh.triangles.as_flattened().iter().for_each(|vertex| meeting[point(vertex)] += 1);
    for (index, triangle) in mesh.triangles.iter().enumerate() {
        let (positions, uvs) = (mesh.corners(triangle), mesh.corner_uvs(triangle));
        let normals = triangle.map(|vertex| mesh.vertices[vertex as usize].normal.as_dvec3());
        // One with no area covers no pixel, so its lack of a frame harms nothing.
        if area_vector(positions) == DVec3::ZERO {
            continue;
        }
        match normals.into_iter().try_for_each(|normal| frame(positions, uvs, normal).map(drop)) {
            Ok(()) if triangle.iter().any(|vertex| meeting[point(vertex)] > MAX_AT_A_POINT) => {
                let own =
                    |normal| frame(positions, uvs, normal).unwrap_or_default().as_vec4().into();
                in_fans.push((index, normals.map(own)));
            }
            Ok(()) => usable.push(index),
            Err(why) if matters(index) => frameless.note(index, &why),
            Err(_) => {}
        }
    }

    let mut corners = corner_tangents(mesh, &points, &usable, BATCH);
    in_fans.into_iter().for_each(|(index, own)| corners.as_chunks_mut::<3>().0[index] = own);
    for triangle in corners.as_chunks_mut().0 {
        if !is_one_frame(triangle.map(Vec4::from)) {
            *triangle = [[0.0; 4]; 3];
        }
    }
    (corners, frameless)
}

/// A corner's tangent depends only on the triangles around its point, so the batches' size does
/// not change the result.
fn corner_tangents(
    mesh: &Mesh,
    points: &[u32],
    usable: &[usize],
    batch_size: usize,
) -> Vec<[f32; 4]> {
    let mut corners = vec![[0.0; 4]; 3 * mesh.triangles.len()];
    for start in (0..points.len()).step_by(batch_size) {
        let batch = start..start + batch_size;
        let is_in_batch = |vertex: &u32| batch.contains(&(points[*vertex as usize] as usize));
        let touches_batch = |index: &usize| mesh.triangles[*index].iter().any(is_in_batch);
        let faces = usable.iter().copied().filter(touches_batch).collect();
        let mut mikk = Mikk { mesh, faces, is_in_batch: &is_in_batch, corners: &mut corners };
        // It fails only when given no triangles, and then zeros are right.
        let _ = bevy_mikktspace::generate_tangents(&mut mikk);
    }
    corners
}

/// Squares a file's own tangents to their normals. A triangle whose tangents cannot be used gets
/// MikkTSpace's. Those whose signs are at fault are reported second.
pub fn adopt(mesh: &mut Mesh) -> [Unfit; 2] {
    let (mut unfit, mut corners) = <([Unfit; 2], Vec<_>)>::default();
    for (index, triangle) in mesh.triangles.iter().enumerate() {
        let squared = triangle.map(|vertex| {
            let (normal, tangent) =
                (mesh.vertices[vertex as usize].normal, mesh.tangents[vertex as usize]);
            squared_to(normal.as_dvec3(), tangent.as_dvec4()).map(|it| it.as_vec4())
        });
        let mut tangents = squared.each_ref().map(|it| *it.as_ref().unwrap_or(&Vec4::ZERO));
        if !is_one_frame(tangents) {
            tangents = [Vec4::ZERO; 3];
            match squared.into_iter().find_map(Result::err) {
                _ if mesh.area_of(index) == 0.0 => {}
                Some(why) => unfit[0].note(index, &why),
                None => {
                    unfit[1].note(index, &anyhow!("its tangents' signs are not all +1 or all -1"))
                }
            }
        }
        corners.extend(tangents.map(<[f32; 4]>::from));
    }
    if unfit.iter().any(|it| !it.triangles.is_empty()) {
        let built = mikktspace(mesh, |_| false).0;
        corners
            .iter_mut()
            .zip(built)
            .filter(|(own, _)| own[3] == 0.0)
            .for_each(|(own, built)| *own = built);
    }
    mesh.tangents = mesh.split_by(&corners).into_iter().map(Vec4::from).collect();
    unfit
}

/// w is interpolated across a triangle, so its corners must agree.
fn is_one_frame(corners: [Vec4; 3]) -> bool {
    corners
        .iter()
        .all(|tangent| tangent.is_finite() && tangent.w.abs() == 1.0 && tangent.w == corners[0].w)
}

/// The `shared-seam-vertex` fault: what the tangents would be if no vertex had been split.
pub fn averaged(mesh: &Mesh) -> Vec<Vec4> {
    let unsplit = first_alike(mesh.vertices.len(), |index| mesh.key_without_tangent(index));
    let mut sums = vec![(Vec4::ZERO, 0.0); unsplit.len()];
    for (&first, tangent) in
        unsplit.iter().zip(&mesh.tangents).filter(|(_, tangent)| tangent.w != 0.0)
    {
        let (sum, count) = &mut sums[first as usize];
        *sum += tangent;
        *count += 1.0;
    }
    let mean = |(&first, own): (&u32, &Vec4)| {
        let (sum, count) = sums[first as usize];
        if own.w == 0.0 { Vec4::ZERO } else { sum / count }
    };
    unsplit.iter().zip(&mesh.tangents).map(mean).collect()
}

/// The `no-orthogonalize` fault: the direction of growing U, whatever the normal is.
pub fn raw(mesh: &Mesh) -> Vec<Vec4> {
    let mut sums = vec![DVec3::ZERO; mesh.vertices.len()];
    for triangle in &mesh.triangles {
        let tangent =
            uv_tangent(mesh.corners(triangle), mesh.corner_uvs(triangle)).unwrap_or_default();
        triangle.iter().for_each(|&vertex| sums[vertex as usize] += tangent.xyz());
    }
    let with_sign = |(sum, right): (&DVec3, &Vec4)| {
        (sum.normalize_or_zero().as_vec3() * right.w.abs()).extend(right.w)
    };
    sums.iter().zip(&mesh.tangents).map(with_sign).collect()
}

struct Mikk<'a> {
    mesh: &'a Mesh,
    faces: Vec<usize>,
    is_in_batch: &'a dyn Fn(&u32) -> bool,
    corners: &'a mut [[f32; 4]],
}

impl Mikk<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.mesh.triangles[self.faces[face]][corner] as usize
    }
}

impl Geometry for Mikk<'_> {
    fn num_faces(&self) -> usize {
        self.faces.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.vertices[self.vertex(face, corner)].position.into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.vertices[self.vertex(face, corner)].normal.into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        self.mesh.uvs[self.vertex(face, corner)].into()
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        if (self.is_in_batch)(&(self.vertex(face, corner) as u32)) {
            self.corners[3 * self.faces[face] + corner] =
                space.map_or([0.0; 4], |space| space.tangent_encoded());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::import;

    #[test]
    fn batches_do_not_change_a_tangent() {
        let mesh = &import::tests::asset("plate.obj").unwrap().meshes[0];
        let all: Vec<_> = (0..mesh.triangles.len()).collect();
        let whole = corner_tangents(mesh, &mesh.points(), &all, mesh.vertices.len());
        assert!(whole.iter().any(|tangent| tangent[3] == -1.0));
        assert!(whole == corner_tangents(mesh, &mesh.points(), &all, 37));
    }
}
