//! Temporal anti-aliasing, against frames with many more pixels.

use glam::dvec2;
use image::RgbaImage;

use super::*;
use crate::{catalogue::srgb, gpu::tests::with_gpu};

fn with_only_taa(gpu: &Rc<Gpu>, scene: &str) -> (Renderer, Settings) {
    let (renderer, settings) = built_in(gpu, scene);
    (renderer, Settings { effects: Effects::from_names("taa").unwrap(), ..settings })
}

/// The root mean square of the difference, in levels.
fn distance(a: &RgbaImage, b: &RgbaImage) -> f64 {
    let squares = a
        .pixels()
        .zip(b.pixels())
        .flat_map(|(a, b)| (0..3).map(|it| f64::from(a[it].abs_diff(b[it])).powi(2)));
    (squares.sum::<f64>() / f64::from(3 * a.width() * a.height())).sqrt()
}

/// With no effects, and 36 samples in each pixel.
fn supersampled(renderer: &mut Renderer, settings: &Settings) -> RgbaImage {
    let plain = Settings { effects: Effects::NONE, ..settings.clone() };
    let large =
        picture(renderer, &plain, Size { width: 6 * SMALL.width, height: 6 * SMALL.height });
    let linear = Vec::from_iter((0..=255).map(|level| srgb::to_linear(f64::from(level) / 255.0)));
    RgbaImage::from_fn(SMALL.width, SMALL.height, |x, y| {
        image::Rgba(std::array::from_fn(|channel| {
            let samples = (0..36)
                .map(|it| linear[usize::from(large[(6 * x + it % 6, 6 * y + it / 6)][channel])]);
            (255.0 * srgb::from_linear(samples.sum::<f64>() / 36.0)).round() as u8
        }))
    })
}

/// As the window draws it: one frame, after whatever came before.
fn next_frame(renderer: &mut Renderer, settings: &Settings) -> RgbaImage {
    let mut frame = renderer.record(settings, SMALL).unwrap();
    let pixels = frame.commands.read_back(&frame.picture, SMALL.into()).unwrap();
    let bytes = frame.commands.submit().unwrap().read(pixels).unwrap().to_vec().unwrap();
    RgbaImage::from_raw(SMALL.width, SMALL.height, bytes).unwrap()
}

#[test]
fn it_comes_near_a_supersampled_frame_also_while_the_camera_moves() {
    with_gpu(|gpu| {
        let (mut renderer, mut settings) = with_only_taa(gpu, "axes");
        let still = picture(&mut renderer, &settings, SMALL);
        let first = picture(&mut renderer, &Settings { taa_frames: 1, ..settings.clone() }, SMALL);
        let truth = supersampled(&mut renderer, &settings);
        let [settled, aliased] = [&still, &first].map(|it| distance(it, &truth));
        assert!(settled < 0.35 * aliased, "{settled} {aliased}");

        let moving = (0..12).map(|_| {
            settings.camera.orbit(dvec2(0.01, 0.003));
            next_frame(&mut renderer, &settings)
        });
        let moving = moving.reduce(|_, next| next).unwrap();
        let moving = distance(&moving, &supersampled(&mut renderer, &settings));
        assert!(moving < 0.8 * aliased, "{moving} {aliased}");
    });
}

#[test]
fn it_settles_and_rests_and_a_change_leaves_no_ghost() {
    with_gpu(|gpu| {
        let (mut renderer, settings) = with_only_taa(gpu, "sphere");
        let frames = Vec::from_iter(
            (0..18).map(|_| (next_frame(&mut renderer, &settings), renderer.frames_left())),
        );
        assert_eq!([frames[0].1, frames[14].1, frames[15].1, frames[17].1], [15, 1, 0, 0]);
        assert!(frames[14].0 != frames[15].0 && frames[15].0 == frames[17].0);

        let broken = Settings { mode: mode("oct:rg8:no-swap"), ..settings.clone() };
        let at_once = next_frame(&mut renderer, &broken);
        assert!(at_once == picture(&mut renderer, &Settings { taa_frames: 1, ..broken }, SMALL));

        // A still picture does not depend on what was drawn before it.
        let mut moved = settings.clone();
        moved.camera.orbit(dvec2(0.02, 0.0));
        next_frame(&mut renderer, &moved);
        next_frame(&mut renderer, &settings);
        assert!(picture(&mut renderer, &settings, SMALL) == frames[15].0);
    });
}

#[test]
fn dither_changes_with_each_frame_so_its_average_beats_eight_bits() {
    with_gpu(|gpu| {
        let (mut renderer, settings) = with_only_taa(gpu, "banding");
        let mut error_of = |spec, taa_frames| {
            let [own, exact] = [spec, "oct:rg16"].map(|it| {
                picture(
                    &mut renderer,
                    &Settings { mode: mode(it), taa_frames, ..settings.clone() },
                    SMALL,
                )
            });
            distance(&own, &exact)
        };
        let [banded, grainy, averaged] = [
            error_of("oct:rg8", 16),
            error_of("oct:rg8:dither", 1),
            error_of("oct:rg8:dither", 16),
        ];
        assert!(grainy > banded && averaged < 0.5 * banded, "{banded} {grainy} {averaged}");
    });
}

#[test]
fn errors_describe_the_gbuffer_with_no_jitter_and_no_effects() {
    with_gpu(|gpu| {
        let (mut renderer, settings) = built_in(gpu, "showroom");
        (0..3).for_each(|_| drop(next_frame(&mut renderer, &settings)));
        assert!(
            pairs(&mut renderer, &settings)
                == pairs(&mut renderer, &Settings { effects: Effects::NONE, ..settings.clone() })
        );
    });
}
