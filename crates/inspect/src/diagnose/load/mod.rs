//! The routes, by what the user has. Each makes observations, and judges nothing.

pub mod buffers;
pub mod capture;
pub mod corner;
pub mod depth;
mod exr;
pub mod pixels;
pub mod reference;
pub mod round_trip;
pub mod texels;
pub mod texture_file;

/// Up to `most` of the pixels, in random order. The choice is the same on every run.
fn some_of(mut pixels: Vec<usize>, most: usize) -> Vec<usize> {
    let (count, mut random) = (pixels.len(), fastrand::Rng::with_seed(1));
    (0..count.min(most)).for_each(|at| pixels.swap(at, random.usize(at..count)));
    pixels.truncate(most);
    pixels
}
