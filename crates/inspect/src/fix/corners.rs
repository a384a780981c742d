//! What each repair does to the normals and tangents at the corners of a primitive's triangles.

use glam::{DMat3, DVec2, DVec3, DVec4, Vec3, Vec4, Vec4Swizzles};

use crate::{
    check::MeshRepair,
    import::normals,
    scene::{Mesh, Vertex, area_vector, tangents},
};

#[derive(Clone, Copy)]
pub struct Corner {
    /// The stored vertex that it comes from.
    pub vertex: u32,
    pub position: DVec3,
    /// Of the normal map, with V up.
    pub uv: DVec2,
    pub normal: DVec3,
    /// Zero if the primitive has none.
    pub tangent: DVec4,
}

/// `ComputeNormals` only clears them, and [`fill_in_normals`] must follow.
pub fn repair(triangles: &mut [[Corner; 3]], repair: &MeshRepair) {
    match repair {
        MeshRepair::Transform { target: Some(_), .. } => {}
        MeshRepair::Transform { matrix, target: None } => {
            let for_tangents = tangent_matrix(triangles, *matrix);
            for corner in triangles.as_flattened_mut() {
                corner.normal = transformed(*matrix, corner.normal);
                corner.tangent =
                    transformed(for_tangents, corner.tangent.xyz()).extend(corner.tangent.w);
            }
        }
        // Either the normals or the winding was wrong alone, so the tangents' signs were right.
        MeshRepair::Reconcile { negated_corners, rewound } => {
            negated_corners
                .iter()
                .for_each(|&corner| triangles.as_flattened_mut()[corner].normal *= -1.0);
            rewound.iter().for_each(|&triangle| triangles[triangle].swap(1, 2));
        }
        MeshRepair::TurnOver(listed) => {
            listed.iter().for_each(|&triangle| triangles[triangle].swap(1, 2));
            // The sign turns with the normal, so that the bitangent still follows V.
            each_corner(triangles, listed, |_, corner| {
                (corner.normal, corner.tangent.w) = (-corner.normal, -corner.tangent.w)
            });
        }
        MeshRepair::Normalize(listed) => {
            each_corner(triangles, listed, |_, it| it.normal = it.normal.normalize_or(it.normal));
        }
        MeshRepair::ComputeNormals(listed) => {
            each_corner(triangles, listed, |_, corner| corner.normal = DVec3::ZERO)
        }
        MeshRepair::SetSigns(listed) | MeshRepair::ComputeTangents(listed) => {
            let mesh = as_mesh(triangles);
            let built = tangents::mikktspace(&mesh, |_| false).0;
            each_corner(triangles, listed, |index, corner| {
                let (built, own) = (Vec4::from(built[index]).as_dvec4(), corner.tangent.xyz());
                // One that is only reversed keeps its own line.
                let built = if own.normalize().dot(built.xyz()) < -0.95 {
                    (-own).extend(built.w)
                } else {
                    built
                };
                let is_usable = own.normalize().cross(corner.normal.normalize()).length() > 1e-3;
                let is_kept =
                    is_usable && (built.w == 0.0 || matches!(repair, MeshRepair::SetSigns(_)));
                // glTF wants a unit vector and a sign even where the UVs give neither.
                let any = corner.normal.normalize_or(DVec3::Z).any_orthonormal_vector();
                let sign = mesh.handedness(&mesh.triangles[index / 3]);
                corner.tangent = (if is_kept { own } else { built.xyz().normalize_or(any) })
                    .extend(sign.unwrap_or(if corner.tangent.w < 0.0 { -1.0 } else { 1.0 }));
            });
        }
    }
}

/// Over all the primitives of an object at once, so that it gets no crease where they meet.
pub fn fill_in_normals(primitives: Vec<&mut Vec<[Corner; 3]>>) {
    let all = Vec::from_iter(primitives.iter().flat_map(|it| it.iter().copied()));
    let mut mesh = as_mesh(&all);
    normals::fill_in_smoothly(&mut mesh);
    let corners = primitives.into_iter().flatten().flatten().zip(&mesh.vertices);
    for (corner, computed) in corners.filter(|(it, _)| it.normal.try_normalize().is_none()) {
        corner.normal = computed.normal.as_dvec3();
        let along = corner.tangent.xyz();
        corner.tangent =
            along.reject_from(corner.normal).normalize_or(along).extend(corner.tangent.w);
    }
}

/// Its length stays, since that may carry data.
pub fn transformed(matrix: DMat3, vector: DVec3) -> DVec3 {
    (matrix * vector).try_normalize().map_or(vector, |direction| direction * vector.length())
}

/// The tangents may have gone astray with the normals, or have stayed with the positions. The right
/// ones lie in their triangles, and only where both do can the UVs decide.
fn tangent_matrix(triangles: &[[Corner; 3]], for_normals: DMat3) -> DMat3 {
    let misfit = |matrix: DMat3| {
        let of_triangle = |corners: &[Corner; 3]| {
            let positions = corners.map(|corner| corner.position);
            let front = area_vector(positions).normalize_or_zero();
            let along_u = tangents::frame(positions, corners.map(|corner| corner.uv), front)
                .unwrap_or_default();
            let tangent = corners
                .iter()
                .map(|it| matrix * it.tangent.xyz())
                .sum::<DVec3>()
                .normalize_or_zero();
            10.0 * tangent.dot(front).abs() - tangent.dot(along_u.xyz())
        };
        triangles.iter().map(of_triangle).sum::<f64>()
    };
    let with_normals = for_normals.inverse().transpose();
    if misfit(with_normals) < misfit(DMat3::IDENTITY) { with_normals } else { DMat3::IDENTITY }
}

fn each_corner(
    triangles: &mut [[Corner; 3]],
    listed: &[usize],
    mut change: impl FnMut(usize, &mut Corner),
) {
    for index in listed.iter().flat_map(|triangle| 3 * triangle..3 * triangle + 3) {
        change(index, &mut triangles.as_flattened_mut()[index]);
    }
}

/// With a vertex for each corner.
fn as_mesh(triangles: &[[Corner; 3]]) -> Mesh {
    let corners = triangles.as_flattened();
    let vertex = |corner: &Corner| Vertex {
        position: corner.position.as_vec3(),
        normal: corner.normal.try_normalize().map_or(Vec3::ZERO, DVec3::as_vec3),
    };
    Mesh {
        vertices: corners.iter().map(vertex).collect(),
        uvs: corners.iter().map(|corner| corner.uv.as_vec2()).collect(),
        triangles: (0..triangles.len() as u32).map(|it| [3 * it, 3 * it + 1, 3 * it + 2]).collect(),
        ..Mesh::default()
    }
}
