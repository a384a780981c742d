//! Computes the normals that a file lacks, weighting faces by their angle (Thürmer and Wüthrich 1998).

use glam::{DVec3, Vec3};

use super::face::{Face, Smoothing};
use crate::scene::{Mesh, area_vector};

/// The cosine of 60 degrees, less enough that a hexagonal prism's exact 60 counts as smooth.
const CREASE_COSINE: f32 = 0.5 - 1e-4;
/// Each corner at a point is compared with every other, so a cone's tip uses only this many.
const MAX_NEIGHBOURS: usize = 256;

/// The triangles with a normal that was given but is no use.
pub fn unusable(mesh: &Mesh) -> Vec<usize> {
    let is_zero = |&index: &u32| mesh.vertices[index as usize].normal == Vec3::ZERO;
    (0..mesh.triangles.len())
        .filter(|&triangle| mesh.triangles[triangle].iter().any(is_zero))
        .collect()
}

/// Replaces each normal that is not of unit length, smoothing up to a crease of 60 degrees.
pub fn fill_in_smoothly(mesh: &mut Mesh) {
    let face = |place| Face { place, material: 0, smoothing: Smoothing::UpToCrease };
    let faces: Vec<_> = (0..mesh.triangles.len() as u32).map(face).collect();
    fill_in(mesh, &faces, &mesh.points());
}

/// `points` says which vertices share a position.
pub(super) fn fill_in(mesh: &mut Mesh, faces: &[Face], points: &[u32]) {
    if mesh.vertices.iter().all(|vertex| vertex.normal.is_normalized()) {
        return;
    }
    let vertex_at = mesh.triangles.as_flattened();
    let face_normals = face_normals(mesh, faces);
    let weighted = |corner: usize| {
        let [at, next, last] =
            [0, 1, 2].map(|step| mesh.corners(&mesh.triangles[corner / 3])[(corner + step) % 3]);
        let angle = (next - at).cross(last - at).length().atan2((next - at).dot(last - at));
        (corner / 3, face_normals[corner / 3] * angle as f32)
    };
    let joins = |own: usize, other: usize| match faces[own].smoothing {
        Smoothing::Flat => false,
        group @ Smoothing::Group(_) => group == faces[other].smoothing,
        Smoothing::UpToCrease => face_normals[own].dot(face_normals[other]) >= CREASE_COSINE,
    };

    let mut by_point: Vec<_> = (0..)
        .zip(vertex_at)
        .map(|(corner, &vertex): (u32, _)| (points[vertex as usize], corner))
        .collect();
    by_point.sort_unstable();
    let mut normals: Vec<_> =
        vertex_at.iter().map(|&vertex| mesh.vertices[vertex as usize].normal).collect();
    let mut around = Vec::new();
    for meeting in by_point.chunk_by(|a, b| a.0 == b.0) {
        let corners = meeting.iter().map(|&(_, corner)| corner as usize);
        around.clear();
        around
            .extend(corners.clone().step_by(meeting.len().div_ceil(MAX_NEIGHBOURS)).map(weighted));
        for corner in corners {
            if !normals[corner].is_normalized() {
                let own = corner / 3;
                let sum: Vec3 = around
                    .iter()
                    .filter(|(other, _)| joins(own, *other))
                    .map(|(_, share)| share)
                    .sum();
                // Faces back to back cancel, and leave only rounding.
                let normal = if sum.length() > 1e-4 { sum } else { face_normals[own] };
                normals[corner] = normal.normalize_or(Vec3::Y);
            }
        }
    }
    drop(by_point);
    let normals = mesh.split_by::<3>(bytemuck::cast_slice(&normals));
    mesh.vertices
        .iter_mut()
        .zip(normals)
        .for_each(|(vertex, normal)| vertex.normal = normal.into());
}

/// For each triangle, the normal of the whole polygon that it was cut from.
fn face_normals(mesh: &Mesh, faces: &[Face]) -> Vec<Vec3> {
    let mut normals = Vec::with_capacity(faces.len());
    for polygon in faces.chunk_by(|a, b| a.place == b.place) {
        let triangles = &mesh.triangles[normals.len()..][..polygon.len()];
        let area: DVec3 =
            triangles.iter().map(|triangle| area_vector(mesh.corners(triangle))).sum();
        normals.extend(std::iter::repeat_n(area.normalize_or_zero().as_vec3(), polygon.len()));
    }
    normals
}
