//! Test vectors: what a correct port stores and decodes, whatever its last digits.

use glam::{DVec3, Vec3};

use crate::{
    catalogue::{Domain, Encoding, Format, Kind, directions, probe},
    codec::ray_space,
};

const RANDOM: usize = 250;

/// With `has_ray_space`, each row also has a direction to the eye, and the world-space normal that goes with it.
pub fn json(encoding: &'static Encoding, format: &'static Format, has_ray_space: bool) -> String {
    let through = |n: Vec3| encoding.through_library(n, format);
    // Near a tie, rounding errors decide the code. A zero is exact in every port, so it is not moved.
    let is_clear = |n: &Vec3| {
        let nudges = (0..27).map(|k| glam::ivec3(k % 3, k / 3 % 3, k / 9).as_vec3() - 1.0);
        let tolerance = if encoding.normalizes() { 2e-6 } else { 6e-6 };
        let has_tie =
            encoding.searches() && (n.abs().min_element() == 0.0) && format.kind != Kind::Snorm;
        !has_tie
            && nudges
                .map(|nudge| (n + n.abs().ceil() * tolerance * nudge).normalize())
                .all(|near| through(near).0 == through(*n).0)
    };
    let special = directions::special(encoding.domain);
    let special = special
        .iter()
        .enumerate()
        .filter(|(index, _)| *index < 6 || index % 401 == 0)
        .map(|(_, n)| n.as_vec3());
    let random = directions::uniform(100 * RANDOM, encoding.domain).into_iter().map(DVec3::as_vec3);
    let row = |(n, to_eye): (Vec3, DVec3)| {
        let to_eye = to_eye.as_vec3().to_array();
        let rays = if has_ray_space {
            format!(
                ", \"to_eye\": {to_eye:?}, \"world\": {:?}",
                ray_space::to_world(n.into(), to_eye)
            )
        } else {
            String::new()
        };
        let (codes, decoded) = through(n);
        let stored = if format.kind == Kind::Float {
            format!("{codes:?}")
        } else {
            format!("[{}]", probe::vector(&codes, 0))
        };
        format!(
            "  {{\"normal\": {:?}, \"stored\": {stored}, \"decoded\": {:?}{rays}}}",
            n.to_array(),
            decoded.to_array()
        )
    };
    let to_eye = directions::AXES
        .into_iter()
        .chain(directions::uniform(RANDOM, Domain::Sphere).into_iter().rev())
        .cycle();
    let rows: Vec<_> = special
        .filter(is_clear)
        .chain(random.filter(is_clear).take(RANDOM))
        .zip(to_eye)
        .map(row)
        .collect();
    format!("[\n{}\n]\n", rows.join(",\n"))
}
