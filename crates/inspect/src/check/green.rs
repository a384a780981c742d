//! Which way a map's axes run, by two cues. Each asks which reading of red and green gives a real surface.

use glam::{DVec2, DVec3};

use super::{
    Topology,
    patches::{MappedSurface, Patch, READINGS},
    topology::next,
};

/// How badly each of [`READINGS`] fits at one place.
type Misfits = [f64; READINGS.len()];

/// How far the curl must favour one side to decide one map, and a model's maps that all favour the same.
const ALONE: f64 = 0.12;
const TOGETHER: f64 = 0.05;

pub struct Axes {
    pub are_exchanged: Option<bool>,
    /// Once any exchange is undone.
    y_up: Cues,
}

/// Each runs from 1, if only the first of two readings makes sense, to -1.
#[derive(Clone, Copy)]
struct Cues {
    curl: Option<f64>,
    seams: Option<f64>,
}

impl Axes {
    /// `None` if next to none of the surface can show them.
    pub fn of(surface: &MappedSurface, topology: &Topology) -> Option<Self> {
        let mut samples = surface.samples();
        let count = samples.len();
        samples.retain(|(patch, _)| patch.shows_axes());
        if 10 * samples.len() <= count {
            return None;
        }
        let by_scale = [0.75, 1.5, 3.0, 6.0].map(|reach| {
            samples.iter().filter_map(|(patch, uv)| curls(patch, *uv, reach)).collect::<Vec<_>>()
        });
        let gaps = seam_gaps(surface, topology);
        let cues = |pair| {
            let votes: Vec<_> = by_scale.iter().filter_map(|it| vote(it, pair, 0.06)).collect();
            // A fine, regular pattern aliases, and then gives another answer at each scale.
            let loudest = votes.iter().fold(0.0, |most, it| it.abs().max(most));
            let loud: Vec<_> = votes.iter().filter(|it| it.abs() > 0.25 * loudest).collect();
            let agree = loud.len() > 1 && loud.iter().all(|it| *it * loud[0] > 0.0);
            let curl = agree.then(|| votes.iter().sum::<f64>() / votes.len() as f64);
            Cues { curl, seams: vote(&gaps, pair, 0.05) }
        };
        let [plain, exchanged] = [[0, 1], [2, 3]].map(cues);
        let best = |cues: Cues, first: usize| first + usize::from(cues.tilt() < 0.0);
        let are_exchanged = cues([best(exchanged, 2), best(plain, 0)]).verdict(2.0 * ALONE);
        // Stripes of the wrong channel would fit too, so the exchanged map must be a surface in both directions.
        let are_exchanged = are_exchanged.filter(|it| !it || exchanged.verdict(ALONE).is_some());
        Some(Self {
            are_exchanged,
            y_up: if are_exchanged == Some(true) { exchanged } else { plain },
        })
    }

    /// Whether the slopes are those of a real surface, with green one way or the other.
    pub fn make_a_surface(&self) -> bool {
        self.y_up.verdict(ALONE).is_some()
    }

    pub fn evidence(&self, directx_maps: bool) -> String {
        let sign = if directx_maps { -1.0 } else { 1.0 };
        let [curl, seams] = [self.y_up.curl, self.y_up.seams]
            .map(|cue| cue.map_or("nothing".into(), |cue| format!("{:+.2}", sign * cue)));
        format!(
            "from -1 for flipped to +1 for right, its slopes say {curl} and its UV seams say {seams}"
        )
    }
}

/// Whether each map's +Y is up. A model's maps mostly come from one tool, so weak cues count if all agree.
pub fn pooled(maps: &[Option<Axes>]) -> Vec<Option<bool>> {
    let verdicts =
        |least| maps.iter().map(|it| it.as_ref()?.y_up.verdict(least)).collect::<Vec<_>>();
    let (sure, leaning) = (verdicts(ALONE), verdicts(TOGETHER));
    let ways: Vec<_> = leaning.iter().flatten().collect();
    let is_enough = ways.len() >= 3 || sure.iter().any(Option::is_some);
    if is_enough && ways.iter().all(|it| *it == ways[0]) { leaning } else { sure }
}

impl Cues {
    /// A tiled map does not match across seams either way, so seams are the weaker witness.
    fn tilt(self) -> f64 {
        self.curl.unwrap_or(0.0) + 0.5 * self.seams.unwrap_or(0.0)
    }

    fn verdict(self, least: f64) -> Option<bool> {
        let [curl, seams] =
            [self.curl, self.seams].map(|cue| self.tilt().signum() * cue.unwrap_or(0.0));
        let shows = curl > least && seams > -0.25 || seams > 0.5 && curl > -0.05;
        shows.then_some(self.tilt() > 0.0)
    }
}

/// Each place votes between two readings, and counts once their misfits are well above `noise`.
/// `None` if too few places have anything to say.
fn vote(misfits: &[Misfits], [first, second]: [usize; 2], noise: f64) -> Option<f64> {
    const MIN_VOTES: f64 = 20.0;
    let (mut balance, mut votes) = (0.0, 0.0);
    for (first, second) in misfits.iter().map(|it| (it[first].powi(2), it[second].powi(2))) {
        let weight = 1.0 / (first + second + 4.0 * noise * noise);
        if first + second > noise * noise && (first + second).is_finite() {
            (balance, votes) =
                (balance + weight * (second - first), votes + weight * (second + first));
        }
    }
    // Less what chance alone could give, at two standard deviations.
    let sure = (balance.abs() - 2.0 * votes.sqrt()).max(0.0);
    (votes > MIN_VOTES).then(|| sure.copysign(balance) / votes)
}

/// The slopes of a height over the triangle's plane have no curl. Taking the whole normal, and not the
/// map alone, allows for a coarse mesh's own curvature and for stretched UVs.
fn curls(patch: &Patch, uv: DVec2, reach_in_texels: f64) -> Option<Misfits> {
    let step = reach_in_texels * patch.texel_size();
    let [along_u, along_v] = patch.axes();
    let (along_u, along_v) = (along_u * step.x, along_v * step.y);
    let face = along_u.cross(along_v).try_normalize()?;
    let around =
        [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|to| patch.normals(uv + to * step));
    let edges = [along_v, -along_u, -along_v, along_u];
    // Once round a small loop, the height must come back to where it was.
    let rise = |n: DVec3, edge: DVec3| n.dot(edge) / n.dot(face).abs().max(0.2);
    let size = (along_u.length() * along_v.length()).sqrt();
    Some(std::array::from_fn(|reading| {
        around.iter().zip(edges).map(|(n, edge)| rise(n[reading], edge)).sum::<f64>() / size
    }))
}

/// A baked normal is the same on both sides of a smooth UV seam.
fn seam_gaps(surface: &MappedSurface, topology: &Topology) -> Vec<Misfits> {
    let mut gaps = Vec::new();
    for own in surface.triangles() {
        for [edge, twin] in topology.pairs(own.number()) {
            let other =
                surface.triangle(twin / 3).filter(|it| it.placed.object == own.placed.object);
            let Some(other) = other else { continue };
            let (edge, twin) = (edge % 3, twin % 3);
            let ends = [(edge, next(twin)), (next(edge), twin)];
            let [own_uvs, other_uvs] =
                [own, other].map(|it| it.placed.mesh.corner_uvs(&it.vertices()));
            if ends.iter().any(|&(a, b)| own_uvs[a] != other_uvs[b])
                && ends.iter().all(|&(a, b)| own.normals()[a].dot(other.normals()[b]) > 0.99)
                && let [Some(own), Some(other)] =
                    [own, other].map(|it| surface.patch(it).filter(Patch::shows_axes))
            {
                gaps.extend([0.2, 0.5, 0.8].map(|fraction| {
                    let (own, other) = (
                        just_inside(&own, edge, fraction),
                        just_inside(&other, twin, 1.0 - fraction),
                    );
                    std::array::from_fn(|reading| own[reading].distance(other[reading]))
                }));
            }
        }
    }
    gaps
}

/// The normals a texel in from a point of an edge, where no other island bleeds in.
fn just_inside(patch: &Patch, edge: usize, fraction: f64) -> [DVec3; READINGS.len()] {
    let [from, to, opposite] = [edge, next(edge), next(next(edge))].map(|corner| patch.uvs[corner]);
    let on_edge = from.lerp(to, fraction);
    patch.normals(
        on_edge
            + (opposite - on_edge).reject_from(to - from).normalize_or_zero() * patch.texel_size(),
    )
}
