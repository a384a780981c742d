//! Data with a known answer, by every route that needs no device.

mod engine;
mod hard_cases;
mod leave_one_out;
mod scene;
mod sweep;
mod whole_sphere;

use glam::{DVec3, DVec4};

use super::{
    load::{depth::Surfaces, reference},
    model::{Container, Known, Texture},
    *,
};
use crate::{catalogue::Format, io::npy::Element};

fn texture(width: usize, stride: usize, element: Element, values: Vec<f32>) -> Texture {
    let shape = [width, values.len() / stride / width, stride];
    Texture::new(shape, element, Container::Npy, values).unwrap()
}

fn floats(width: usize, normals: impl Iterator<Item = Option<DVec3>>) -> Texture {
    let values = normals.flat_map(|n| n.unwrap_or_default().as_vec3().to_array());
    texture(width, 3, Element::Float(32), values.collect())
}

fn bytes(width: usize, normals: impl Iterator<Item = Option<DVec3>>) -> Texture {
    let codes = normals.map(|n| n.map_or(DVec3::ZERO, |n| (127.5 * n + 127.5).round()));
    texture(width, 3, Element::Unsigned(8), codes.flat_map(|it| it.as_vec3().to_array()).collect())
}

fn target(width: usize, format: &'static Format, codes: &[DVec4]) -> Texture {
    let values =
        codes.iter().flat_map(|it| it.as_vec4().to_array().into_iter().take(format.channels()));
    Texture::of_format([width, codes.len() / width], format, values.collect()).unwrap()
}

/// The verdict, with the first candidate if it is a match.
fn answer(found: &Diagnosis) -> String {
    match found.candidates.first().filter(|_| found.is_match()) {
        Some(best) => format!("{}: {} {} {}", found.kind(), best.encoding, best.format, best.fault),
        None => found.kind().to_string(),
    }
}

fn has_finding(found: &Diagnosis, kind: &str) -> bool {
    found.findings.iter().any(|it| it.kind == kind)
}
