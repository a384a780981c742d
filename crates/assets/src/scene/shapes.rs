//! Simple generated meshes.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, dvec2, dvec3};

use super::{Mesh, Vertex, area_vector};

pub fn vertex(position: DVec3, normal: DVec3) -> Vertex {
    Vertex { position: position.as_vec3(), normal: normal.normalize().as_vec3() }
}

/// A grid over the unit square of UVs. Its front is the side from which U runs right and V up.
pub fn sheet(columns: u32, rows: u32, at: impl Fn(DVec2) -> Vertex) -> Mesh {
    let mut mesh = Mesh::default();
    for row in 0..=rows {
        for column in 0..=columns {
            let uv =
                dvec2(f64::from(column) / f64::from(columns), f64::from(row) / f64::from(rows));
            mesh.vertices.push(at(uv));
            mesh.uvs.push(uv.as_vec2());
            if row < rows && column < columns {
                let here = row * (columns + 1) + column;
                let above = here + columns + 1;
                mesh.triangles.extend([[here, here + 1, above + 1], [here, above + 1, above]]);
            }
        }
    }
    mesh
}

/// A [`sheet`] of so many columns and rows, with the normals of the smooth surface that `point` gives.
pub fn surface([columns, rows]: [u32; 2], point: &dyn Fn(DVec2) -> DVec3) -> Mesh {
    sheet(columns, rows, |uv| {
        // A pole has no slope.
        let uv = uv.with_y(uv.y.clamp(1e-4, 1.0 - 1e-4));
        let slope = |step: DVec2| point(uv + 1e-5 * step) - point(uv - 1e-5 * step);
        vertex(point(uv), slope(DVec2::X).cross(slope(DVec2::Y)))
    })
}

/// A cubic B-spline, which runs from the first point at 0 to the last at 1.
pub fn spline<const N: usize>(points: &[[f64; N]], at: f64) -> [f64; N] {
    let last = points.len() - 1;
    let span = ((at * last as f64) as usize).min(last - 1);
    let t = at * last as f64 - span as f64;
    std::array::from_fn(|axis| {
        let (b, c) = (points[span][axis], points[span + 1][axis]);
        let a = if span == 0 { 2.0 * b - c } else { points[span - 1][axis] };
        let d = points.get(span + 2).map_or(2.0 * c - b, |it| it[axis]);
        let weight = |t: f64| 3.0 * t.powi(3) - 6.0 * t * t + 4.0;
        ((1.0 - t).powi(3) * a + weight(t) * b + weight(1.0 - t) * c + t.powi(3) * d) / 6.0
    })
}

pub fn sphere(centre: DVec3, radius: f64, rows: u32) -> Mesh {
    sheet(2 * rows, rows, |uv| {
        let ((sin, cos), (ring, depth)) = ((TAU * uv.x).sin_cos(), (PI * uv.y).sin_cos());
        let normal = dvec3(ring * sin, -depth, ring * cos);
        vertex(centre + radius * normal, normal)
    })
}

/// A flat convex polygon whose corners are in order, either way round. It has no UVs.
pub fn facet(corners: &[DVec3], normal: DVec3) -> Mesh {
    let forwards = area_vector([corners[0], corners[1], corners[2]]).dot(normal) > 0.0;
    let fan = (2..corners.len() as u32)
        .map(|last| if forwards { [0, last - 1, last] } else { [0, last, last - 1] });
    let vertices = corners.iter().map(|&corner| vertex(corner, normal)).collect();
    Mesh { vertices, triangles: fan.collect(), ..Mesh::default() }
}
