//! Which format is enough for a scene: each candidate beside true normals, as FLIP (Andersson et al. 2020) sees them.

use std::sync::Arc;

use anyhow::{Result, ensure};
use glam::{DVec3, DVec4, UVec2, dvec2, uvec2};
use image::{DynamicImage, RgbaImage, imageops};
use nv_flip::FlipImageRgb8;

use super::{
    layers::{Framing, MaterialLayer},
    seen,
};
use crate::{
    catalogue::angle_deg,
    gpu::Gpu,
    parallel,
    render::{
        BACKGROUND, Mode, Renderer, RoundTrip, Settings, Shading, Size, Snapshot, Space, aspect,
        is_available,
    },
    scene::Camera,
};

/// By the bytes that their targets take, and then by preference.
const CANDIDATES: [&str; 9] = [
    "oct:rg8",
    "oct:rg8:dither",
    "spheremap:rg8:ray",
    "oct:rg16",
    "oct-packed:rgba8",
    "xyz:rgb10a2",
    "oct:rgb10a2",
    "spheremap:rg16:ray",
    "xyz:rgba16f",
];
/// Codes can be blended if no blend of them is further off than this. A cut in the encoding gives 10 to 180 degrees.
const MAX_BLEND_DEG: f64 = 5.0;
const BLEND_SAMPLES: usize = 65_536;
/// A view in which a material covers less of the frame than this says nothing of it.
const MIN_COVERAGE: f64 = 0.01;
/// Every candidate is tried on this many materials: those that the first one serves worst.
const HARDEST: usize = 3;
/// Radians to the right and upwards from the first view.
const TURNS: [(f64, f64); 4] = [(0.0, 0.0), (-1.4, -0.25), (1.7, 0.4), (3.3, -0.6)];
/// The FLIP from which a difference can be seen: on 1% of the model, or on 0.1%, such as one chrome part.
/// `docs/models.md` says how they were chosen.
pub const VISIBLE_P99: f64 = 0.06;
pub const VISIBLE_P999: f64 = 0.25;
/// Or as the mean of the worst tile, which is where a highlight breaks into blocks.
pub const VISIBLE_LOCAL: f64 = 0.04;
/// Its side in pixels. The tiles overlap by half.
const TILE: u32 = 16;
/// A crop's side in pixels.
pub(super) const CROP: u32 = 128;

/// The figures are those of the worst view of the worst material, over the pixels that have geometry.
#[derive(Clone)]
pub struct Trial {
    pub mode: Mode,
    pub material: String,
    pub flip_mean: f64,
    pub flip_p99: f64,
    pub flip_p999: f64,
    pub flip_local: f64,
    /// The largest error of a blend of two codes. `None` if the target cannot be blended.
    pub blend_deg: Option<f64>,
    /// How far a mirror's image of something distant moves on the screen, at the 99th percentile.
    pub reflection_px: f64,
    /// Where it differs most, and the same place with true normals.
    pub(super) crops: [RgbaImage; 2],
}

impl Trial {
    pub fn bytes(&self) -> u32 {
        self.mode.format().bytes_per_pixel()
    }

    /// What the target has left for other data.
    pub fn spare_bits(&self) -> u32 {
        8 * self.bytes() - self.mode.bits()
    }

    pub fn blends(&self) -> bool {
        self.blend_deg.is_some_and(|it| it <= MAX_BLEND_DEG)
    }

    pub fn is_visible(&self) -> bool {
        self.visibility() >= 1.0
    }

    fn visibility(&self) -> f64 {
        (self.flip_p99 / VISIBLE_P99)
            .max(self.flip_p999 / VISIBLE_P999)
            .max(self.flip_local / VISIBLE_LOCAL)
    }
}

pub struct Advice {
    /// One for each candidate that the device has.
    pub trials: Vec<Trial>,
    /// The first candidate on each material, the worst first.
    pub materials: Vec<Trial>,
    /// The materials that no view showed enough of.
    pub unseen: Vec<String>,
}

/// Those that the device can draw to. `space` replaces each one's own, and `own` is a user's codec.
pub fn candidates(gpu: &Gpu, space: Option<Space>, own: Option<Mode>) -> Result<Vec<Mode>> {
    let mut modes = CANDIDATES.into_iter().map(Mode::from_names).collect::<Result<Vec<_>>>()?;
    modes.retain(|mode| is_available(gpu, mode.format()));
    if let Some(own) = own {
        // If it is enough, it is preferred to others of its size. The first candidate picks the hardest materials.
        let smaller = modes
            .partition_point(|it| it.format().bytes_per_pixel() < own.format().bytes_per_pixel());
        modes.insert(smaller.max(1), own);
    }
    modes.iter_mut().for_each(|mode| mode.space = space.unwrap_or(mode.space));
    Ok(modes)
}

/// How often [`advise`] calls `advance`.
pub fn steps(renderer: &Renderer, modes: &[Mode]) -> usize {
    let count = MaterialLayer::all(renderer.scene()).len();
    count + count.min(HARDEST) * (modes.len() - 1)
}

/// With `keeps_camera`, a material is seen from where `settings` say, if enough of it shows from there.
pub fn advise(
    renderer: &mut Renderer,
    settings: &Settings,
    modes: &[Mode],
    size: Size,
    keeps_camera: bool,
    advance: impl Fn(),
) -> Result<Advice> {
    let scene = renderer.scene().clone();
    let (mut judged, mut unseen) = (Vec::new(), Vec::new());
    for layer in MaterialLayer::all(&scene) {
        renderer.set_scene(Arc::new(layer.alone(&scene)));
        let (framing, name) = (Framing::of(renderer.scene()), layer.name(&scene));
        let turned = TURNS.map(|(right, up)| {
            let mut camera = settings.camera;
            (right != 0.0).then(|| camera.orbit(dvec2(right, up)));
            camera
        });
        let framed: Vec<_> =
            turned.iter().filter_map(|it| framing.seen_as_by(*it, aspect(size))).collect();
        let mut worst = None;
        for cameras in [&turned[..], &framed].into_iter().skip(usize::from(!keeps_camera)) {
            if worst.is_none() {
                worst = worst_view(
                    renderer,
                    &settings.with_only(modes[0].clone()),
                    cameras,
                    size,
                    &name,
                )?
                .map(|it| (it, cameras.to_vec()));
            }
        }
        match worst {
            Some((trial, cameras)) => judged.push((trial, layer, cameras)),
            None => unseen.push(name),
        }
        advance();
    }
    ensure!(
        !judged.is_empty(),
        "too little of it is in view from any side to judge; pass --two-sided, or a larger --size"
    );
    judged.sort_by(|a, b| b.0.visibility().total_cmp(&a.0.visibility()));

    let mut trials = vec![judged[0].0.clone()];
    for (first, layer, cameras) in judged.iter().take(HARDEST) {
        renderer.set_scene(Arc::new(layer.alone(&scene)));
        for (index, mode) in modes.iter().enumerate().skip(1) {
            let trial = worst_view(
                renderer,
                &settings.with_only(mode.clone()),
                cameras,
                size,
                &first.material,
            )?;
            match (trials.get_mut(index), trial) {
                (Some(known), Some(trial)) if trial.visibility() > known.visibility() => {
                    *known = trial
                }
                (None, trial) => trials.extend(trial),
                _ => {}
            }
            advance();
        }
    }
    // It depends on the format far more than on the view, so the whole scene's first view is enough.
    renderer.set_scene(scene);
    let camera = if keeps_camera {
        None
    } else {
        Framing::of(renderer.scene()).seen_as_by(settings.camera, aspect(size))
    };
    let (mut trip, views) = (RoundTrip::new(&renderer.gpu)?, seen::views(BLEND_SAMPLES));
    for trial in &mut trials {
        trial.blend_deg = seen::blend_error(&mut trip, &trial.mode.without_dither(), &views)?
            .map(|it| it.max_deg);
        let camera = camera.unwrap_or(settings.camera);
        let plain = Settings {
            shading: Shading::HalfLambert,
            camera,
            ..settings.with_only(trial.mode.clone())
        };
        trial.reflection_px = reflection_shift(&renderer.snapshot(&plain, size)?, &camera)?;
    }
    Ok(Advice { trials, materials: judged.into_iter().map(|it| it.0).collect(), unseen })
}

fn worst_view(
    renderer: &mut Renderer,
    settings: &Settings,
    cameras: &[Camera],
    size: Size,
    material: &str,
) -> Result<Option<Trial>> {
    let draw = |&camera: &Camera| {
        renderer.with_and_without_loss(&Settings { camera, ..settings.clone() }, size)
    };
    let frames = cameras.iter().map(draw).collect::<Result<Vec<_>>>()?;
    let mode = &settings.mode;
    let trials = parallel::flat_map(&frames, |pictures| judged(mode, material, pictures));
    Ok(trials.into_iter().max_by(|a, b| a.visibility().total_cmp(&b.visibility())))
}

/// The first with no visible difference, or else the best. Only the need to blend is worth another space.
pub fn recommended(trials: &[Trial], must_blend: bool) -> &Trial {
    let is_eligible = |trial: &&Trial| {
        if must_blend { trial.blends() } else { trial.mode.space == trials[0].mode.space }
    };
    let mut eligible = trials.iter().filter(is_eligible);
    let best = eligible.clone().min_by(|a, b| a.visibility().total_cmp(&b.visibility()));
    eligible.find(|trial| !trial.is_visible()).or(best).unwrap_or(&trials[0])
}

/// The angle between the true and the decoded mirror rays, in pixels.
fn reflection_shift(snapshot: &Snapshot, camera: &Camera) -> Result<f64> {
    let size = uvec2(snapshot.size.width, snapshot.size.height);
    let focal = f64::from(size.y) / 2.0 / (camera.fov_deg.to_radians() / 2.0).tan();
    let to_world = camera.world_to_view().transpose();
    let shift = |(index, (truth, decoded)): (u32, (DVec3, DVec3))| {
        let pixel = uvec2(index % size.x, index / size.x);
        let from_centre = pixel.as_dvec2() + 0.5 - size.as_dvec2() / 2.0;
        let ray = (to_world * DVec4::new(from_centre.x, -from_centre.y, -focal, 0.0)).truncate();
        let angle = angle_deg(ray.reflect(truth.normalize()), ray.reflect(decoded.normalize()));
        (angle.to_radians() * focal) as f32
    };
    let pairs = (0..).zip(snapshot.reference()?.zip(snapshot.decoded()?));
    let covered = pairs.filter(|(_, (truth, _))| truth.length_squared() > 0.0);
    Ok(quantile(&mut covered.map(shift).collect::<Vec<_>>(), 0.99))
}

/// `None` if too little is in view.
fn judged(mode: &Mode, material: &str, pictures: &[RgbaImage; 2]) -> Option<Trial> {
    let covered = pictures[1].enumerate_pixels().filter(|(.., color)| color.0[..3] != BACKGROUND);
    let covered: Vec<_> = covered.map(|(x, y, _)| uvec2(x, y)).collect();
    if covered.len() as f64 <= MIN_COVERAGE * f64::from(pictures[1].width() * pictures[1].height())
    {
        return None;
    }
    // FLIP is slow, so it sees only the part of the frame that has geometry.
    let (size, pixels) = (UVec2::from(pictures[0].dimensions()), || covered.iter().copied());
    let low = pixels().fold(size, UVec2::min).saturating_sub(UVec2::splat(CROP / 8));
    let extent = (pixels().fold(low, UVec2::max) + CROP / 8).min(size) - low;
    let [lossy, lossless] = pictures.each_ref().map(|picture| {
        let part = DynamicImage::from(
            imageops::crop_imm(picture, low.x, low.y, extent.x, extent.y).to_image(),
        );
        FlipImageRgb8::with_data(extent.x, extent.y, &part.into_rgb8())
    });
    let map = nv_flip::flip(lossless, lossy, nv_flip::DEFAULT_PIXELS_PER_DEGREE).to_vec();
    let mut errors: Vec<_> =
        pixels().map(|at| map[((at.y - low.y) * extent.x + at.x - low.x) as usize]).collect();

    let mut tiles = foldhash::HashMap::<_, f64>::default();
    for (pixel, error) in pixels().zip(&errors) {
        for overlap in [[0, 0], [1, 0], [0, 1], [1, 1]].map(UVec2::from) {
            *tiles.entry((pixel / (TILE / 2) + overlap).to_array()).or_default() +=
                f64::from(*error) / f64::from(TILE * TILE);
        }
    }
    let (worst, flip_local) = tiles
        .into_iter()
        .max_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)))
        .unwrap_or_default();
    let corner = (UVec2::from(worst) * TILE / 2)
        .saturating_sub(UVec2::splat(CROP / 2))
        .min(size.saturating_sub(UVec2::splat(CROP)));
    Some(Trial {
        mode: mode.clone(),
        material: material.into(),
        flip_mean: errors.iter().copied().map(f64::from).sum::<f64>() / errors.len() as f64,
        flip_p99: quantile(&mut errors, 0.99),
        flip_p999: quantile(&mut errors, 0.999),
        flip_local,
        blend_deg: None,
        reflection_px: 0.0,
        crops: pictures
            .each_ref()
            .map(|picture| imageops::crop_imm(picture, corner.x, corner.y, CROP, CROP).to_image()),
    })
}

fn quantile(values: &mut [f32], fraction: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    f64::from(*values.select_nth_unstable_by((fraction * last as f64) as usize, f32::total_cmp).1)
}
