//! Finds triangles that face the wrong way.

use crate::scene::{Mesh, area_vector};

/// For each triangle, whether all its normals point behind it.
pub fn against_normals(mesh: &Mesh) -> Vec<bool> {
    let is_against = |triangle: &[u32; 3]| {
        let front = area_vector(mesh.corners(triangle));
        let normal = |vertex: u32| mesh.vertices[vertex as usize].normal.as_dvec3();
        triangle.iter().all(|&vertex| normal(vertex).dot(front) < 0.0)
    };
    mesh.triangles.iter().map(is_against).collect()
}

/// For each triangle, whether it is wound against a neighbour. `points` says which vertices share a position.
pub fn against_neighbours(mut triangles: Vec<[u32; 3]>, points: &[u32]) -> Vec<bool> {
    triangles.as_flattened_mut().iter_mut().for_each(|corner| *corner = points[*corner as usize]);
    let clashes = clashing_edges(&triangles, points.len());
    let is_clash = |edge: &Edge| clashes.binary_search(edge).is_ok();
    triangles
        .iter()
        .map(|triangle| edges(triangle).is_some_and(|it| it.iter().any(is_clash)))
        .collect()
}

/// An edge's lower point, and its higher point with one last bit for its direction.
type Edge = (usize, u32);

/// Two triangles that agree run along their shared edge in opposite directions. Where more than
/// two meet, nothing can be told.
fn clashing_edges(triangles: &[[u32; 3]], points: usize) -> Vec<Edge> {
    let all = || triangles.iter().filter_map(edges).flatten();
    // A counting sort by the lower point, which leaves only a few edges in each bucket.
    let (mut ends, mut count) = (vec![0u32; points], 0);
    all().for_each(|(lower, _)| ends[lower] += 1);
    for end in &mut ends {
        (*end, count) = (count, count + *end);
    }
    let mut buckets = vec![0; count as usize];
    all().for_each(|(lower, higher)| {
        buckets[ends[lower] as usize] = higher;
        ends[lower] += 1;
    });

    let (mut clashes, mut start) = (Vec::new(), 0);
    for (lower, end) in ends.into_iter().enumerate() {
        let bucket = &mut buckets[std::mem::replace(&mut start, end as usize)..end as usize];
        bucket.sort_unstable();
        let shared = bucket.chunk_by(|a, b| a >> 1 == b >> 1);
        let clashing = shared.filter(|uses| uses.len() == 2 && uses[0] == uses[1]);
        clashes.extend(clashing.map(|uses| (lower, uses[0])));
    }
    clashes
}

/// `None` for a triangle that has no three points.
fn edges(&[a, b, c]: &[u32; 3]) -> Option<[Edge; 3]> {
    let edge =
        |from: u32, to: u32| (from.min(to) as usize, from.max(to) << 1 | u32::from(from < to));
    (a != b && b != c && c != a).then(|| [edge(a, b), edge(b, c), edge(c, a)])
}
