//! Which triangles meet, within a mesh and between meshes. Corner `3 t + k` also names the edge
//! from it to the next corner.

use foldhash::HashMap;
use glam::{DVec3, IVec3};

use super::Model;
use crate::{
    parallel,
    scene::{Mesh, bounds, numbered},
};

/// For each edge, the one other edge that joins the same two points.
pub struct Topology(Vec<u32>);

const NO_TWIN: u32 = u32::MAX;
/// Set where an edge's triangle is wound against its twin's.
const CLASH: u32 = 1 << 31;
/// How far the two sides of a seam may differ by rounding, as a fraction of the whole size.
const SEAM_TOLERANCE: f64 = 2e-6;

/// An edge's lower and higher point, its number, and whether it runs from the lower to the higher.
type Edge = ([u32; 2], u32, bool);

pub fn next(corner: usize) -> usize {
    corner - corner % 3 + (corner + 1) % 3
}

impl Topology {
    /// Edges are numbered through the whole model. Only what is open within its own mesh is joined
    /// to another, so that solids which touch stay apart.
    pub fn of(model: &Model) -> Self {
        let (mut twins, mut borders) = (Vec::new(), Vec::new());
        let by_mesh = parallel::map(&model.meshes, |placed| Self::with_border(placed.mesh));
        for (placed, (own, border)) in model.meshes.iter().zip(by_mesh) {
            let first = 3 * placed.first as u32;
            twins.extend(own.0.iter().map(|twin| twin.saturating_add(first)));
            borders.extend(border.iter().map(|edge| edge + first));
        }
        let mut topology = Self(twins);
        if model.meshes.len() > 1 {
            topology.join_borders(model, &borders);
        }
        topology
    }

    pub fn of_mesh(mesh: &Mesh) -> Self {
        Self::with_border(mesh).0
    }

    /// Also gives the edges that only one triangle has.
    fn with_border(mesh: &Mesh) -> (Self, Vec<u32>) {
        let position = |vertex: usize| mesh.vertices[vertex].position.as_dvec3();
        let (low, high) = bounds((0..mesh.vertices.len()).map(position));
        let cell = SEAM_TOLERANCE * low.distance(high);
        let key = |vertex| (position(vertex) / cell).round().as_ivec3().to_array();
        let points = numbered(mesh.vertices.len(), key).0;
        let mut edges = Vec::with_capacity(3 * mesh.triangles.len());
        for (first, triangle) in (0..).step_by(3).zip(&mesh.triangles) {
            let [a, b, c] = triangle.map(|vertex| points[vertex as usize]);
            if a != b && b != c && c != a {
                edges.extend([edge(a, b, first), edge(b, c, first + 1), edge(c, a, first + 2)]);
            }
        }
        let mut topology = Self(vec![NO_TWIN; 3 * mesh.triangles.len()]);
        let border = topology.pair(edges, |_, _| true);
        (topology, border)
    }

    fn join_borders(&mut self, model: &Model, borders: &[u32]) {
        let triangle = |edge: u32| model.triangle(edge as usize / 3);
        let (low, high) = bounds(borders.iter().flat_map(|&it| triangle(it).world_corners()));
        let (tolerance, mut cells) =
            (0.5 * SEAM_TOLERANCE * low.distance(high), HashMap::default());
        // Each mesh was rounded about its own centre, so a point near a cell's wall is looked for beyond it too.
        let mut point = |at: DVec3| {
            let cell = |offset: f64| ((at - low + offset) / (8.0 * tolerance)).round().as_ivec3();
            let (below, above, count) = (cell(-tolerance), cell(tolerance), cells.len() as u32);
            let corner =
                |bits: i32| below + (above - below) * (IVec3::new(bits, bits >> 1, bits >> 2) & 1);
            let known = (0..if below == above { 0 } else { 8 })
                .find_map(|bits| cells.get(&corner(bits)).copied());
            known.unwrap_or_else(|| *cells.entry(cell(0.0)).or_insert(count))
        };
        let placed = |&number: &u32| {
            let (corners, side) = (triangle(number).world_corners(), number as usize % 3);
            let (from, to) = (point(corners[side]), point(corners[next(side)]));
            if triangle(number).placed.is_mirrored {
                edge(to, from, number)
            } else {
                edge(from, to, number)
            }
        };
        // Two objects that clash along a border are more often layers or variants than one surface.
        self.pair(borders.iter().map(placed).collect(), |a, b| {
            a.2 != b.2 || triangle(a.1).placed.object == triangle(b.1).placed.object
        });
    }

    /// Makes twins of the edges that come in twos, and gives those that are alone.
    fn pair(&mut self, mut edges: Vec<Edge>, may_join: impl Fn(Edge, Edge) -> bool) -> Vec<u32> {
        edges.sort_unstable();
        let mut alone = Vec::new();
        for uses in edges.chunk_by(|a, b| a.0 == b.0) {
            match *uses {
                [only] => alone.push(only.1),
                [a, b] if may_join(a, b) => {
                    // Neighbours that are wound alike run along their edge in opposite directions.
                    let clash = if a.2 == b.2 { CLASH } else { 0 };
                    (self.0[a.1 as usize], self.0[b.1 as usize]) = (b.1 | clash, a.1 | clash);
                }
                _ => {}
            }
        }
        alone
    }

    /// `None` on a border, and where more than two triangles meet.
    pub fn twin(&self, edge: usize) -> Option<usize> {
        (self.0[edge] != NO_TWIN).then(|| (self.0[edge] & !CLASH) as usize)
    }

    /// A triangle's edges that it shares with a later triangle of the same winding, each with its twin.
    pub fn pairs(&self, triangle: usize) -> impl Iterator<Item = [usize; 2]> {
        let edges = (3 * triangle..3 * triangle + 3).filter(|&edge| self.0[edge] & CLASH == 0);
        edges.map(|edge| [edge, self.0[edge] as usize]).filter(|[edge, twin]| edge < twin)
    }

    /// The connected pieces. Each triangle has whether it is wound against its piece's first.
    pub fn pieces(&self) -> Vec<Vec<(usize, bool)>> {
        let (mut seen, mut pieces) = (vec![false; self.0.len() / 3], Vec::new());
        for first in 0..seen.len() {
            if std::mem::replace(&mut seen[first], true) {
                continue;
            }
            let (mut piece, mut done) = (vec![(first, false)], 0);
            while let Some(&(triangle, is_reversed)) = piece.get(done) {
                for edge in 3 * triangle..3 * triangle + 3 {
                    if let Some(twin) = self.twin(edge)
                        && !std::mem::replace(&mut seen[twin / 3], true)
                    {
                        piece.push((twin / 3, is_reversed != (self.0[edge] & CLASH != 0)));
                    }
                }
                done += 1;
            }
            pieces.push(piece);
        }
        pieces
    }
}

fn edge(from: u32, to: u32, number: u32) -> Edge {
    ([from.min(to), from.max(to)], number, from < to)
}
