//! Decals, blended codes and ray space.

use glam::{DQuat, dvec3};

use super::*;
use crate::{
    catalogue::{Domain, Encoding, ErrorSummary, angle_deg, directions, ray_space},
    gpu::tests::with_gpu,
    measure::seen,
    scene::Camera,
};

#[test]
fn ray_space_is_the_shortest_rotation_from_up_to_the_eye() {
    for to_eye in directions::uniform(200, Domain::Sphere) {
        let turn = DQuat::from_rotation_arc(DVec3::Y, to_eye);
        let axes = ray_space::axes(to_eye.into()).map(DVec3::from);
        assert!(
            axes.iter()
                .zip([DVec3::Z, DVec3::X, DVec3::Y])
                .all(|(axis, own)| axis.distance(turn * own) < 1e-9)
        );
    }
}

#[test]
fn decals_are_correct_in_every_encoding_and_space_and_leave_the_material_alone() {
    with_gpu(|gpu| {
        let (mut renderer, settings) = built_in(gpu, "decals");
        let bare = pairs(&mut renderer, &Settings { effects: Effects::NONE, ..settings.clone() });
        let own = <&Encoding>::all().map(|it| mode(&format!("{it}:{}:ray", it.default_format)));
        for mode in
            drawable(gpu, own.chain(["oct:rg16", "oct:rgba8:view", "xyz:r11g11b10f"].map(mode)))
        {
            let settings = settings.with_only(mode.clone());
            let pairs = pairs(&mut renderer, &settings);
            let bent = pairs
                .iter()
                .zip(&bare)
                .filter(|(now, before)| angle_deg(now.0, before.0) > 3.0)
                .count();
            // The wall's normal and the blend are each rounded once. A hemisphere loses what faces away.
            let error = ErrorSummary::of(pairs);
            let most = if mode.domain() == Domain::Hemisphere { 10.0 } else { 2.0 };
            assert!(bent > 3000 && error.p99_deg < most, "{mode}: {bent} {error:?}");
        }
        for spec in ["oct:rgba8", "oct:rgba8:blended-codes", "xyz:rgba8:blended-codes"] {
            for view in ["roughness", "metallic"] {
                let settings = Settings {
                    view: Choice::named(view).unwrap(),
                    ..settings.with_only(mode(spec))
                };
                let bare = Settings {
                    effects: Effects::NONE,
                    mode: settings.mode.without_fault(),
                    ..settings.clone()
                };
                assert!(
                    picture(&mut renderer, &settings, SMALL)
                        == picture(&mut renderer, &bare, SMALL),
                    "{spec}"
                );
            }
        }
    });
}

#[test]
fn blended_codes_break_on_the_wall_that_faces_minus_z_at_any_number_of_bits() {
    with_gpu(|gpu| {
        let (mut renderer, settings) = built_in(gpu, "decals");
        let walls = pairs(&mut renderer, &Settings { effects: Effects::NONE, ..settings.clone() });
        let mut worst = |spec, wall: DVec3| {
            let pairs = pairs(&mut renderer, &settings.with_only(mode(spec)));
            ErrorSummary::of(
                pairs.into_iter().zip(&walls).filter(|it| it.1.0.dot(wall) > 0.9).map(|it| it.0),
            )
            .max_deg
        };
        for spec in ["oct:rg8:blended-codes", "oct:rg16:blended-codes"] {
            assert!(worst(spec, DVec3::NEG_Z) > 170.0 && worst(spec, DVec3::Z) < 5.0, "{spec}");
        }
        assert!(worst("oct-packed:rgba8:blended-codes", DVec3::Z) > 90.0);
        assert!(worst("xyz:rgb10a2:blended-codes", DVec3::NEG_Z) < 0.3);
        assert!(worst("spheremap:rg16:blended-codes:ray", DVec3::NEG_Z) < 3.0);
    });
}

/// The figures are those of a model in f64, with cameras that are uniform over all rotations.
#[test]
fn blending_and_turning_on_the_device_agree_with_the_model() {
    with_gpu(|gpu| {
        let (mut trip, views) = (RoundTrip::new(gpu).unwrap(), seen::views(60_000));
        for (spec, visible_max, blended_p99, turn_max) in [
            ("oct:rg16:world", 0.0037, 79.0, 0.0),
            ("oct:rg16:view", 0.0037, 15.0, 0.0067),
            ("oct:rg16:ray", 0.0037, 5.5, 0.0),
            ("oct:rg8:view", 0.95, 15.0, 1.9),
            ("xyz:rgb10a2:world", 0.095, 0.097, 0.0),
            ("spheremap:rg16:view", 0.0066, 2.2, 0.012),
            ("spheremap:rg16:ray", 0.0037, 1.0, 0.0),
        ] {
            let mode = mode(spec);
            let is_near = |found: f64, model: f64| (0.72..1.2).contains(&(found / model));
            let visible = seen::visible_error(&mut trip, &mode, &views).unwrap();
            let blended = seen::blend_error(&mut trip, &mode, &views).unwrap().unwrap();
            let [turn, slide] = seen::motion_errors(&mut trip, &mode, &views).unwrap();
            assert!(
                is_near(visible.max_deg, visible_max) && is_near(blended.p99_deg, blended_p99),
                "{spec}: {visible:?} {blended:?}"
            );
            // In 32-bit floats a rare code flips although its ray is the same.
            assert!(
                if turn_max == 0.0 { turn.p99_deg < 1e-4 } else { is_near(turn.max_deg, turn_max) },
                "{spec}: {turn:?}"
            );
            assert_eq!(slide.p99_deg > 1e-3, mode.space == Space::Ray, "{spec}: {slide:?}");
        }
    });
}

#[test]
fn ray_space_is_exact_straight_overhead_and_under_jitter_and_only_a_filter_minds_its_twist() {
    with_gpu(|gpu| {
        let (mut renderer, mut settings) = built_in(gpu, "sphere");
        // An odd size puts one pixel exactly on the axis.
        let (size, ray) = (Size { width: 161, height: 91 }, mode("spheremap:rg16:ray"));
        settings.camera =
            Camera { fov_deg: 5.0, ..Camera::new(dvec3(0.6, -3.0, 0.0), dvec3(0.6, 1.0, 0.0)) };
        let mut error = |mode| {
            renderer.snapshot(&settings.with_only(mode), size).unwrap().error().unwrap().max_deg
        };
        assert!(error(ray.clone()) < 0.01);
        assert!(
            error(mode("spheremap:rg16:bilinear:ray"))
                > 100.0 * error(mode("spheremap:rg16:bilinear:view"))
        );

        let (mut renderer, mut settings) = built_in(gpu, "showroom");
        (settings.effects, settings.taa_frames) =
            (Effects::from_names("taa,ssao,shadows").unwrap(), 4);
        let [in_rays, in_world] = [ray, mode("oct:rg16")]
            .map(|it| picture(&mut renderer, &settings.with_only(it), SMALL));
        assert!(
            in_rays.iter().zip(in_world.iter()).filter(|(a, b)| a.abs_diff(**b) > 2).count() < 100
        );
    });
}
