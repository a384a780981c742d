//! Marble and brick, made from noise. Both tile.

use std::sync::Arc;

use glam::{IVec2, Vec2, Vec3, ivec2, vec2, vec3};
use image::RgbImage;

use super::building::REPEAT;
use crate::{
    parallel,
    scene::{Map, Texture, Wrap},
};

const SIDE: u32 = 512;
/// How many bricks one repeat has, across and up.
const BRICKS: IVec2 = ivec2(5, 14);

/// Pale, with grey veins.
pub fn marble() -> Map {
    map("marble", |uv| {
        let vein =
            |period, seed| (1.0 - 9.0 * (fractal(uv, period, seed) - 0.5).abs()).max(0.0).powi(5);
        Vec3::splat(0.88 + 0.12 * fractal(uv, 8, 1) - 0.2 * vein(2, 2) - 0.1 * vein(4, 3))
    })
}

/// The colour map and the normal map.
pub fn brick() -> [Map; 2] {
    let color = |uv| {
        let (brick, face) = brick_at(uv);
        let clay = vec3(0.6, 0.42, 0.34).lerp(vec3(0.76, 0.62, 0.5), hash(brick, 4));
        vec3(0.5, 0.47, 0.43).lerp(clay * (0.8 + 0.3 * fractal(uv, 32, 5)), face)
    };
    // In metres.
    let height = |uv| {
        let (brick, face) = brick_at(uv);
        face * (0.007 + 0.004 * hash(brick, 6))
            + 0.006 * noise(uv, 40, 7)
            + 0.002 * noise(uv, 128, 8)
    };
    let normal = |uv: Vec2| {
        let step = 1.0 / SIDE as f32;
        let slope = |along: Vec2| {
            (height(uv + step * along) - height(uv - step * along)) / (2.0 * step * REPEAT as f32)
        };
        0.5 * vec3(-slope(Vec2::X), -slope(Vec2::Y), 1.0).normalize() + 0.5
    };
    [map("brick", color), map("brick normals", normal)]
}

/// Which brick is there, and a value that rises from 0 in the mortar to 1 on its face.
fn brick_at(uv: Vec2) -> (IVec2, f32) {
    let row = (uv.y * BRICKS.y as f32).floor();
    let at = uv * BRICKS.as_vec2() + vec2(0.5 * row.rem_euclid(2.0), 0.0);
    let to_edge = (0.5 - (at - at.floor() - 0.5).abs()) * REPEAT as f32 / BRICKS.as_vec2();
    let t = ((to_edge.min_element() - 0.004) / 0.014).clamp(0.0, 1.0);
    (at.floor().as_ivec2().rem_euclid(BRICKS), t * t * (3.0 - 2.0 * t))
}

/// `texel` gives the stored values, from 0 to 1, for a UV whose V is up.
fn map(name: &str, texel: impl Fn(Vec2) -> Vec3 + Sync) -> Map {
    let row = |y: &u32| {
        let (v, texel) = (1.0 - (*y as f32 + 0.5) / SIDE as f32, &texel);
        (0..SIDE).flat_map(move |x| {
            texel(vec2((x as f32 + 0.5) / SIDE as f32, v))
                .to_array()
                .map(|it| (255.0 * it + 0.5) as u8)
        })
    };
    let bytes = parallel::flat_map(&Vec::from_iter(0..SIDE), row);
    let pixels =
        RgbImage::from_raw(SIDE, SIDE, bytes).expect("there are three bytes for each texel");
    Map::of(Arc::new(Texture::of(name, pixels)), Wrap::Repeat)
}

/// Four octaves of noise, from 0 to 1.
fn fractal(uv: Vec2, period: i32, seed: u64) -> f32 {
    (0..4).map(|octave| noise(uv, period << octave, seed) * f32::from(8_u8 >> octave) / 15.0).sum()
}

/// Value noise with `period` cells across the texture.
fn noise(uv: Vec2, period: i32, seed: u64) -> f32 {
    // A whole repeat is added, so that the cast rounds down.
    let at = (uv + 1.0) * period as f32;
    let (cell, t) = (at.as_ivec2(), at - at.as_ivec2().as_vec2());
    let t = t * t * (3.0 - 2.0 * t);
    let [a, b, c, d] = [ivec2(0, 0), ivec2(1, 0), ivec2(0, 1), ivec2(1, 1)]
        .map(|it| hash((cell + it) % period, seed));
    (a + (b - a) * t.x) * (1.0 - t.y) + (c + (d - c) * t.x) * t.y
}

fn hash(cell: IVec2, seed: u64) -> f32 {
    fastrand::Rng::with_seed(seed << 40 ^ (cell.x as u64) << 20 ^ cell.y as u64).f32()
}
