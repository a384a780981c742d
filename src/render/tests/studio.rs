//! Studio light, the octahedral environment, the stretch and the first screen.

use glam::{Vec3, dvec3, vec3};

use super::*;
use crate::{
    catalogue::srgb,
    gpu::tests::with_gpu,
    scene::{Camera, Panorama, Texture},
};

fn ball_under(gpu: &Rc<Gpu>, light_from: impl Fn(Vec3) -> Vec3 + Sync) -> (Renderer, Settings) {
    let (renderer, mut settings) = built_in(gpu, "sphere");
    (settings.shading, settings.mode) = (Shading::Studio, mode("oct:rg16"));
    settings.environment.panorama = Some(Arc::new(Panorama::of(256, light_from)));
    (renderer, settings)
}

#[test]
fn a_white_ball_vanishes_in_a_white_furnace() {
    with_gpu(|gpu| {
        let (mut renderer, mut settings) = ball_under(gpu, |_| Vec3::splat(0.5));
        let normals: Vec<_> =
            renderer.snapshot(&settings, SMALL).unwrap().reference().unwrap().collect();
        // The tone map takes 0.04 from the furnace's 0.5, and sRGB makes 180.6 of that.
        for (metallic, roughness) in [0.0, 1.0]
            .into_iter()
            .flat_map(|metallic| [0.0, 0.2, 0.55, 1.0].map(|roughness| (metallic, roughness)))
        {
            (settings.metallic, settings.roughness) = (Some(metallic), Some(roughness));
            let picture = picture(&mut renderer, &settings, SMALL);
            let mut ball = picture.pixels().zip(&normals).filter(|(_, n)| **n != DVec3::ZERO);
            assert!(
                ball.all(|(pixel, _)| (180..=181).contains(&pixel[1])),
                "{metallic} {roughness}"
            );
        }
    });
}

#[test]
fn reflections_come_from_the_right_side_and_have_no_seam_unless_the_border_is_missing() {
    with_gpu(|gpu| {
        let (mut renderer, mut settings) = ball_under(gpu, |l| 0.4 + 0.3 * vec3(l.x, l.y, 0.0));
        // From -Z the cuts cross in the middle of the picture. So close, a smooth step is under a level.
        (settings.camera, settings.metallic) =
            (Camera { fov_deg: 9.0, ..Camera::new(dvec3(0.0, 0.0, -3.0), DVec3::ZERO) }, Some(1.0));
        let mut steepest = |roughness, lacks_border| {
            (settings.roughness, settings.environment.lacks_border) =
                (Some(roughness), lacks_border);
            let picture = picture(&mut renderer, &settings, SMALL);
            assert!(
                picture[(70, 90)][0] > picture[(250, 90)][0] + 8
                    && picture[(160, 0)][1] > picture[(160, 179)][1] + 8
            );
            let step = |a: (u32, u32), b: (u32, u32)| {
                (0..3)
                    .map(|channel| picture[a][channel].abs_diff(picture[b][channel]))
                    .max()
                    .unwrap()
            };
            (0..180)
                .map(|at| step((159, at), (160, at)).max(step((70 + at, 89), (70 + at, 90))))
                .max()
                .unwrap()
        };
        for roughness in [0.0, 0.125, 0.25, 0.3, 0.375, 0.5, 0.7, 1.0] {
            assert!(steepest(roughness, false) <= 1, "{roughness}");
        }
        assert!(steepest(0.5, true) >= 3);
    });
}

#[test]
fn the_stretch_keeps_the_hue_and_clips_nothing() {
    with_gpu(|gpu| {
        let (mut renderer, settings) = built_in(gpu, "banding");
        let picture = picture(&mut renderer, &settings.with_only(mode("oct:rg16")), SMALL);
        let light = |pixel: &image::Rgba<u8>| {
            Vec3::from_slice(&pixel.0.map(|code| srgb::to_linear(f64::from(code) / 255.0) as f32))
                .normalize()
        };
        let hues = [vec3(0.3, 0.352, 0.4), vec3(0.25, 0.2, 0.15)].map(Vec3::normalize);
        for pixel in picture.pixels().filter(|pixel| pixel[1] > 60) {
            assert!(
                hues.iter().any(|hue| hue.distance(light(pixel)) < 0.03)
                    && pixel.0[..3].iter().all(|&level| level < 255),
                "{pixel:?}"
            );
        }
    });
}

#[test]
fn colour_mipmaps_keep_the_light() {
    let chequers =
        image::GrayImage::from_fn(2, 2, |x, y| image::Luma([if x == y { 255 } else { 0 }]));
    let levels = resources::maps::levels(&Texture::of("", chequers), resources::maps::Form::Color);
    assert_eq!(levels[1].1, [188, 188, 188, 255]);
}

#[test]
fn a_frame_with_a_deadline_leaves_out_what_is_not_ready_and_then_catches_up() {
    with_gpu(|gpu| {
        let (mut renderer, mut settings) = built_in(gpu, "armor");
        settings.map_storage = MapStorage::Bc5;
        let whole = picture(&mut built_in(gpu, "armor").0, &settings, SMALL);
        for frame in 0.. {
            let deadline = Deadline::ForUploads(std::time::Instant::now());
            let Frame { mut commands, picture, .. } =
                renderer.record_by(&settings, SMALL, deadline).unwrap();
            let pixels = commands.read_back(&picture, SMALL.into()).unwrap();
            let picture: Vec<u8> =
                commands.submit().unwrap().read(pixels).unwrap().to_vec().unwrap();
            let is_done = renderer.pending_uploads().is_none();
            assert_eq!(picture == *whole, is_done);
            if is_done {
                return assert!(frame > 0);
            }
        }
    });
}
