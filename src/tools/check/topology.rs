//! Which triangles meet. Corner `3 t + k` of a mesh also names the edge from it to the next corner.

use crate::scene::{Mesh, bounds, numbered};

pub struct Topology {
    /// For each corner, its vertex's point. Vertices that lie together share one.
    points: Vec<u32>,
    /// For each edge, the one other that joins the same points.
    across: Vec<u32>,
}

const NONE: u32 = u32::MAX;

pub fn next(corner: usize) -> usize {
    corner - corner % 3 + (corner + 1) % 3
}

impl Topology {
    pub fn of(mesh: &Mesh) -> Self {
        // The two sides of a seam may differ by rounding.
        let position = |vertex: usize| mesh.vertices[vertex].position.as_dvec3();
        let (low, high) = bounds((0..mesh.vertices.len()).map(position));
        let cell = 2e-6 * low.distance(high);
        let key = |vertex| (position(vertex) / cell).round().as_ivec3().to_array();
        let of_vertex = numbered(mesh.vertices.len(), key).0;
        let points: Vec<_> =
            mesh.triangles.as_flattened().iter().map(|&it| of_vertex[it as usize]).collect();

        let mut edges = Vec::with_capacity(points.len());
        for corner in (0..points.len()).filter(|corner| !is_collapsed(&points, corner / 3)) {
            let (from, to) = (points[corner], points[next(corner)]);
            edges.push((from.min(to), from.max(to), corner as u32));
        }
        edges.sort_unstable();
        let mut across = vec![NONE; points.len()];
        for uses in edges.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            if let [(.., one), (.., other)] = *uses {
                (across[one as usize], across[other as usize]) = (other, one);
            }
        }
        Self { points, across }
    }

    /// `None` on a border, and where more than two triangles meet.
    pub fn across(&self, edge: usize) -> Option<usize> {
        (self.across[edge] != NONE).then(|| self.across[edge] as usize)
    }

    /// Neighbours that are wound alike run along their edge in opposite directions.
    pub fn clashes(&self, edge: usize, other: usize) -> bool {
        self.points[edge] == self.points[other]
    }

    /// Each edge between two triangles that are wound alike, once, with its twin.
    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        let pairs = (0..self.across.len()).filter_map(|edge| Some([edge, self.across(edge)?]));
        pairs.filter(|&[edge, other]| edge < other && !self.clashes(edge, other))
    }

    /// The connected pieces. Each triangle has whether it is wound against its piece's first.
    pub fn pieces(&self) -> Vec<Vec<(usize, bool)>> {
        let count = self.points.len() / 3;
        let mut seen: Vec<_> = (0..count).map(|it| is_collapsed(&self.points, it)).collect();
        let mut pieces = Vec::new();
        for first in 0..count {
            if std::mem::replace(&mut seen[first], true) {
                continue;
            }
            let (mut piece, mut done) = (vec![(first, false)], 0);
            while let Some(&(triangle, is_reversed)) = piece.get(done) {
                for edge in 3 * triangle..3 * triangle + 3 {
                    if let Some(other) = self.across(edge)
                        && !std::mem::replace(&mut seen[other / 3], true)
                    {
                        piece.push((other / 3, is_reversed != self.clashes(edge, other)));
                    }
                }
                done += 1;
            }
            pieces.push(piece);
        }
        pieces
    }
}

fn is_collapsed(points: &[u32], triangle: usize) -> bool {
    (3 * triangle..3 * triangle + 3).any(|corner| points[corner] == points[next(corner)])
}
