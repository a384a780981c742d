//! A rotation or a mirror that fits may be the engine's convention, or the very mistake.

use foldhash::HashMap;
use glam::{DMat3, DVec3, dvec3};

use super::{Doubt, thresholds::*};
use crate::{
    catalogue::Encoding,
    diagnose::model::{Basis, Hypothesis, Observations, Origin, Sample, Source, reorderings},
};

pub fn doubt(data: &Observations, hypothesis: &Hypothesis) -> Option<Doubt> {
    let basis = hypothesis.pose.basis;
    // Three components have no pole to move, so other axes are no way to encode them.
    let is_convention = basis.rotation == DMat3::IDENTITY
        || is_usual(basis.rotation) && !hypothesis.codec.is(Encoding::stores_vector);
    let is_plausible = match data.source {
        // A reader may change space, and its result cannot be told from the decoder's.
        Source::Shaders => return basis.changes_space().then_some(Doubt::OtherSpace),
        _ if hypothesis.tests_decoder(data) => {
            return (basis.changes_space() && basis.origin != Origin::Axes)
                .then_some(Doubt::OtherSpace);
        }
        _ if matches!(basis.origin, Origin::Contract(_)) || is_convention => return None,
        _ if basis.is_mirrored() != data.known.is_mirrored => return Some(Doubt::Mirrored),
        Source::Depth { .. } => {
            is_view_space(hypothesis)
                || is_level(basis.rotation, data, hypothesis) && has_level_planes(data, hypothesis)
        }
        _ if is_level(basis.rotation.transpose(), data, hypothesis)
            && faces_the_camera(data, basis) =>
        {
            true
        }
        _ if is_level(basis.rotation, data, hypothesis) => return Some(Doubt::WorldAgainstView),
        _ => false,
    };
    (!is_plausible).then_some(Doubt::Tilted)
}

/// Exchanging y and z, with or without a sign, is the usual way between Y up and Z up.
pub fn is_usual(axes: DMat3) -> bool {
    let unsigned = DMat3::from_cols(axes.x_axis, axes.y_axis.abs(), axes.z_axis.abs());
    axes == DMat3::IDENTITY
        || reorderings().nth(1) == Some(unsigned) && axes.y_axis.z + axes.z_axis.y >= 0.0
}

fn level_tolerance(hypothesis: &Hypothesis) -> f64 {
    LEVEL + BIAS_WITH_DEPTH[1] * hypothesis.pose.noise_scale
}

/// With depth as the reference: whether the axes are the screen's, with y and z either way.
pub fn is_view_space(hypothesis: &Hypothesis) -> bool {
    let rotation = hypothesis.pose.basis.rotation;
    let signs = dvec3(1.0, rotation.y_axis.y.signum(), rotation.z_axis.z.signum());
    rotation.abs_diff_eq(DMat3::from_diagonal(signs), level_tolerance(hypothesis))
}

/// Whether a camera with these axes is upright and not rolled, in a world with Y or Z up.
fn is_level(camera: DMat3, data: &Observations, hypothesis: &Hypothesis) -> bool {
    // An image may be mirrored by being upside down.
    let up = if data.known.is_mirrored { camera.y_axis.abs() } else { camera.y_axis };
    [1, 2].into_iter().any(|axis| {
        camera.x_axis[axis].abs() < level_tolerance(hypothesis)
            && up[axis] > level_tolerance(hypothesis)
    })
}

/// In a world's space, one of the large planes faces along an axis, if there are any.
fn has_level_planes(data: &Observations, hypothesis: &Hypothesis) -> bool {
    let normals: Vec<_> = data
        .samples
        .iter()
        .rev()
        .take(2000)
        .filter_map(|sample| hypothesis.pose.input(sample))
        .collect();
    let mut counts: HashMap<_, usize> = HashMap::default();
    normals.iter().for_each(|n| *counts.entry((50.0 * n).round().as_ivec3()).or_default() += 1);
    let is_on_axis = |n: &&DVec3| n.abs().max_element() > level_tolerance(hypothesis).cos();
    counts.values().all(|count| 10 * count < normals.len())
        || 40 * normals.iter().filter(is_on_axis).count() > normals.len()
}

/// In view space no visible surface faces away, and more would without the rotation.
fn faces_the_camera(data: &Observations, basis: Basis) -> bool {
    let samples = || data.samples.iter().step_by(data.samples.len() / 5000 + 1);
    let turned_away = |rotation: DMat3, margin: f64| {
        let of_fov = |fov: f64| {
            let focal = data.texture.height as f64 / 2.0 / (fov.to_radians() / 2.0).tan();
            let facing = |sample: &Sample| {
                let to_eye = (-data.texture.position(sample.pixel)).extend(focal).normalize();
                Some((rotation * data.rough_normal(sample)?).dot(to_eye))
            };
            samples().filter_map(facing).filter(|facing| *facing < -margin).count()
        };
        [20.0, 35.0, 50.0, 70.0, 100.0].map(of_fov).into_iter().min().unwrap_or(0)
    };
    let rotation = DMat3::from_diagonal(dvec3(1.0, 1.0, basis.rotation.determinant().signum()))
        * basis.rotation;
    // Normal maps turn some normals away, but few by more than 15 degrees.
    100 * turned_away(rotation, 0.25) <= samples().count()
        && turned_away(rotation, 0.0) < turned_away(DMat3::IDENTITY, 0.0)
}
