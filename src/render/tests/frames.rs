//! Whole frames: the G-buffer, the light, the views and the debug views.

use glam::{UVec2, dvec3};

use super::*;
use crate::{
    catalogue::{Encoding, ErrorSummary, Fault, angle_deg, srgb},
    gpu::tests::with_gpu,
};

const FULL: Size = Size { width: 1280, height: 720 };

#[test]
fn the_default_frame_bands_in_rg8_and_not_in_rg16() {
    with_gpu(|gpu| {
        // The rows of the showroom are those of its clay.
        // TAA spreads a band's edge over two pixels.
        for (scene, rows, effects, span) in [
            ("banding", FULL.height, "none", 1),
            ("showroom", 410, "none", 1),
            ("showroom", 410, "all", 2),
        ] {
            let (mut renderer, mut settings) = built_in(gpu, scene);
            settings.effects = Effects::from_names(effects).unwrap();
            let [coarse, fine] = ["oct:rg8", "oct:rg16"].map(|spec| {
                let picture = picture(&mut renderer, &settings.with_only(mode(spec)), FULL);
                let luma = |x, y| {
                    glam::Vec4::from(picture[(x, y)].0.map(f32::from))
                        .dot(glam::vec4(0.2126, 0.7152, 0.0722, 0.0))
                };
                let step = |x: u32, y: u32| {
                    (luma(x, y) - luma(x - span, y))
                        .abs()
                        .max((luma(x, y) - luma(x, y - span)).abs())
                };
                (span..rows)
                    .flat_map(|y| (span..FULL.width).map(move |x| step(x, y)))
                    .collect::<Vec<_>>()
            });
            let only_in = |a: &[f32], b: &[f32]| {
                a.iter().zip(b).filter(|(a, b)| **a >= 4.0 && **b <= 1.0).count()
            };
            let (bands, reverse) = (only_in(&coarse, &fine), only_in(&fine, &coarse));
            assert!(
                100 * bands >= 1280 * 720 && 10 * reverse < bands,
                "{scene}: {bands} and {reverse}"
            );
        }
    });
}

#[test]
fn every_scene_but_the_flat_card_shows_both_sides_of_z() {
    with_gpu(|gpu| {
        for scene in <&BuiltIn>::all().filter(|it| it.name != "card") {
            let (mut renderer, settings) = built_in(gpu, scene.name);
            let pairs = pairs(&mut renderer, &settings);
            for side in [-1.0, 1.0] {
                assert!(
                    50 * pairs.iter().filter(|(truth, _)| side * truth.z > 0.1).count()
                        > pairs.len(),
                    "{scene} {side}"
                );
            }
        }
    });
}

#[test]
fn a_frame_stores_and_decodes_as_the_reference_does_in_both_spaces() {
    with_gpu(|gpu| {
        let (mut renderer, settings) = built_in(gpu, "sphere");
        let in_own_format = <&Encoding>::all()
            .map(|encoding| mode(&format!("{encoding}:{}", encoding.default_format)));
        let in_every_format =
            Mode::all().filter(|mode| ["oct", "xyz"].contains(&mode.encoding().unwrap().name));
        let with_faults = <&Fault>::all()
            .filter(|fault| fault.check_needs_no_frame().is_ok())
            .map(|fault| Mode::default().with_fault(fault).unwrap());
        for (index, mut mode) in
            drawable(gpu, in_own_format.chain(in_every_format).chain(with_faults)).enumerate()
        {
            mode.space = [Space::World, Space::View][index % 2];
            let to_stored = if mode.space == Space::View {
                glam::DMat3::from_mat4(settings.camera.world_to_view())
            } else {
                glam::DMat3::IDENTITY
            };
            let (codec, snapshot) = (
                mode.reference().unwrap(),
                renderer.snapshot(&settings.with_only(mode.clone()), SMALL).unwrap(),
            );
            let pixels = snapshot
                .reference()
                .unwrap()
                .zip(snapshot.decoded().unwrap())
                .zip(snapshot.stored().unwrap());
            let (mut count, mut as_predicted) = (0, 0);
            for ((truth, decoded), codes) in pixels.filter(|((truth, _), _)| *truth != DVec3::ZERO)
            {
                assert!((to_stored * decoded).distance(codec.load(codes)) < 1e-3, "{mode}");
                count += 1;
                as_predicted += usize::from(
                    codec
                        .load(codes)
                        .distance(codec.load(codec.store(to_stored * truth.normalize())))
                        < 1e-12,
                );
            }
            assert!(
                count > 10_000 && as_predicted * 100 > count * 98,
                "{mode}: {as_predicted} of {count}"
            );
        }
    });
}

#[test]
fn the_sphere_is_lit_by_half_lambert_and_stretched_before_it_is_rounded() {
    with_gpu(|gpu| {
        let (mut renderer, mut settings) = built_in(gpu, "sphere");
        let snapshot = renderer.snapshot(&settings, SMALL).unwrap();
        let centre = snapshot.reference().unwrap().nth(90 * 320 + 160).unwrap();
        assert!(angle_deg(centre, settings.camera.eye) < 1.0);
        for factor in [1.0, 6.0] {
            settings.stretch.factor = factor;
            let picture = picture(&mut renderer, &settings, SMALL);
            for (n, pixel) in
                snapshot.decoded().unwrap().zip(picture.pixels()).filter(|(n, _)| *n != DVec3::ZERO)
            {
                let offset = (0.5 * n.dot(settings.to_light()) + 0.5).powi(2) - 0.18;
                let (factor, room) = (f64::from(factor), if offset > 0.0 { 0.82 } else { 0.18 });
                let light = 0.18 + factor * offset / (1.0 + (factor - 1.0) * offset.abs() / room);
                let encoded = srgb::from_linear(light);
                assert!(
                    (f64::from(pixel[1]) - 255.0 * encoded).abs() < 0.65,
                    "{pixel:?} for {light}"
                );
            }
        }
    });
}

#[test]
fn the_highlight_lies_where_the_rebuilt_position_puts_it() {
    with_gpu(|gpu| {
        let (mut renderer, mut settings) = built_in(gpu, "sphere");
        (settings.shading, settings.roughness, settings.metallic, settings.mode) =
            (Shading::Ggx, Some(0.15), Some(1.0), mode("oct:rg16"));
        let normals: Vec<_> =
            renderer.snapshot(&settings, SMALL).unwrap().reference().unwrap().collect();
        let picture = picture(&mut renderer, &settings, SMALL);
        let n = picture
            .pixels()
            .zip(normals)
            .filter(|(pixel, _)| pixel[0] == 255)
            .map(|(_, n)| n)
            .sum::<DVec3>()
            .normalize();
        assert!(angle_deg(n, (settings.camera.eye - n).normalize() + settings.to_light()) < 1.0);
    });
}

#[test]
fn roughness_and_metallic_survive_in_every_layout() {
    with_gpu(|gpu| {
        let (mut renderer, mut settings) = built_in(gpu, "sphere");
        (settings.roughness, settings.metallic) = (Some(0.6), Some(1.0 / 3.0));
        let layouts = [
            ("oct:rg8", 12),
            ("oct:rg16", 14),
            ("oct:rgba8", 12),
            ("oct:rgb10a2", 12),
            ("xyz:rgb10a2", 12),
            ("oct:rgba8-snorm", 12),
            ("xyz:rgba16f", 16),
        ];
        for (spec, bytes) in layouts.into_iter().filter(|it| is_available(gpu, mode(it.0).format()))
        {
            assert_eq!(
                GBufferLayout::bytes_per_pixel(&mode(spec), &crate::scene::Scene::empty()),
                bytes
            );
            for (view, level) in [("roughness", 153), ("metallic", 85), ("base-color", 255)] {
                (settings.mode, settings.view) = (mode(spec), Choice::named(view).unwrap());
                assert!(
                    picture(&mut renderer, &settings, SMALL)[(160, 90)][0].abs_diff(level) <= 1,
                    "{spec} {view}"
                );
            }
        }
        let packed = renderer
            .snapshot(&settings.with_only(mode("oct:rgba8")), SMALL)
            .unwrap()
            .stored()
            .unwrap()
            .nth(90 * 320 + 160)
            .unwrap();
        assert_eq!((packed.z, packed.w), (153.0, 85.0));
    });
}

#[test]
fn every_view_and_shading_draws_a_picture_of_its_own() {
    with_gpu(|gpu| {
        let (mut renderer, settings) = built_in(gpu, "armor");
        // The effects have tests of their own, in a scene that has work for them.
        let views = <&View>::all().filter(|view| view.effect.is_none());
        let views = views.map(|view| Settings { view, ..settings.clone() });
        let shadings =
            Shading::all().skip(1).map(|shading| Settings { shading, ..settings.clone() });
        let pictures: Vec<_> = views
            .chain(shadings)
            .map(|settings| picture(&mut renderer, &settings, SMALL))
            .collect();
        for (index, picture) in pictures.iter().enumerate() {
            assert!(!pictures[..index].contains(picture), "picture {index}");
        }
    });
}

#[test]
fn the_stored_and_error_views_show_the_numbers() {
    with_gpu(|gpu| {
        let (mut renderer, mut settings) = built_in(gpu, "sphere");
        settings.mode = mode("oct:rg8:no-unfold");
        let snapshot = renderer.snapshot(&settings, SMALL).unwrap();
        let [stored, error] = ["stored", "error"].map(|view| {
            picture(
                &mut renderer,
                &Settings { view: Choice::named(view).unwrap(), ..settings.clone() },
                SMALL,
            )
        });
        let values = snapshot
            .reference()
            .unwrap()
            .zip(snapshot.decoded().unwrap())
            .zip(snapshot.stored().unwrap());
        for (((truth, decoded), codes), (stored, error)) in values
            .zip(stored.pixels().zip(error.pixels()))
            .filter(|(((truth, _), _), _)| *truth != DVec3::ZERO)
        {
            assert_eq!(stored.0[..3], [codes.x as u8, codes.y as u8, 0]);
            let legend =
                ErrorScale::color(ErrorScale::Logarithmic.place(angle_deg(truth, decoded) as f32));
            assert!(
                (0..3).all(|channel| error[channel].abs_diff(legend[channel]) <= 6),
                "{error:?} {legend:?}"
            );
        }
    });
}

#[test]
fn sign_zero_shows_on_the_axes_and_not_on_a_sphere() {
    with_gpu(|gpu| {
        let worst = |scene, spec| {
            let (mut renderer, settings) = built_in(gpu, scene);
            ErrorSummary::of(pairs(&mut renderer, &settings.with_only(mode(spec))))
        };
        // The closed form, which the cube's corners attain.
        let bound = (3.0 / (2f64.sqrt() * 127.5)).to_degrees();
        let broken = worst("axes", "oct:rg8:sign-zero");
        assert!(broken.max_deg > 179.0 && broken.worst == dvec3(0.0, 0.0, -1.0));
        assert!(
            worst("axes", "oct:rg8").max_deg < bound
                && worst("sphere", "oct:rg8:sign-zero").max_deg < bound
        );
    });
}

#[test]
fn bilinear_averages_four_codes_and_tears_only_the_lower_seams() {
    with_gpu(|gpu| {
        let (mut renderer, settings) = built_in(gpu, "sphere");
        for correct in
            drawable(gpu, Mode::all()).filter(|mode| mode.encoding().unwrap().name == "oct")
        {
            let snapshot = renderer
                .snapshot(
                    &settings
                        .with_only(correct.with_fault(Choice::named("bilinear").unwrap()).unwrap()),
                    SMALL,
                )
                .unwrap();
            let (codes, truths): (Vec<_>, Vec<_>) =
                snapshot.stored().unwrap().zip(snapshot.reference().unwrap()).unzip();
            let (codec, mut torn) = (correct.reference().unwrap(), 0);
            for (pixel, decoded) in snapshot.decoded().unwrap().enumerate().skip(321) {
                let four = [pixel, pixel - 1, pixel - 320, pixel - 321];
                if four.iter().all(|&at| truths[at].x < -0.5) {
                    assert!(
                        angle_deg(
                            codec.load(four.iter().map(|&at| codes[at]).sum::<glam::DVec4>() / 4.0),
                            decoded
                        ) < 2.0,
                        "{correct}"
                    );
                    if angle_deg(truths[pixel], decoded) > 5.0 {
                        assert!(truths[pixel].z < 0.0 && truths[pixel].y.abs() < 0.03, "{correct}");
                        torn += 1;
                    }
                }
            }
            assert!(torn > 30, "{correct}");
        }
    });
}

#[test]
fn each_side_of_a_compare_is_its_own_modes_picture() {
    with_gpu(|gpu| {
        let (mut renderer, mut settings) = built_in(gpu, "banding");
        let other = mode("xyz:rgba8:missing-remap");
        let (left, right) = (
            picture(&mut renderer, &settings, SMALL),
            picture(&mut renderer, &settings.with_only(other.clone()), SMALL),
        );
        for style in CompareStyle::all() {
            settings.compare =
                Some(Compare { style, divider: 0.25, ..Compare::with(other.clone()) });
            for (x, y, pixel) in picture(&mut renderer, &settings, SMALL).enumerate_pixels() {
                match style {
                    CompareStyle::Split => {
                        assert_eq!(*pixel, if x < 80 { left[(x, y)] } else { right[(x, y)] })
                    }
                    CompareStyle::SideBySide => assert_eq!(
                        *pixel,
                        if x < 160 { left[(x + 80, y)] } else { right[(x - 80, y)] }
                    ),
                    CompareStyle::Flicker => assert_eq!(*pixel, right[(x, y)]),
                    CompareStyle::Difference => assert!(
                        pixel[1].abs_diff(
                            left[(x, y)][1].abs_diff(right[(x, y)][1]).saturating_mul(16)
                        ) <= 17
                    ),
                }
            }
        }
    });
}

#[test]
fn the_inspector_reads_what_the_dump_holds() {
    with_gpu(|gpu| {
        let (mut renderer, mut settings) = built_in(gpu, "sphere");
        let (main, other) = (mode("oct:rg8:no-unfold"), mode("oct:rgb10a2"));
        settings.mode = main.clone();
        settings.compare =
            Some(Compare { style: CompareStyle::SideBySide, ..Compare::with(other.clone()) });
        let shown = picture(&mut renderer, &settings, SMALL);
        for (at, pixel, mode) in [
            ([50, 70], [130, 70], &main),
            ([250, 110], [170, 110], &other),
            ([0, 0], [80, 0], &main),
            ([319, 179], [239, 179], &other),
        ] {
            let mut frame = renderer.record(&settings, SMALL).unwrap();
            let pending = renderer.inspect(&mut frame, &settings, UVec2::from(at)).unwrap();
            let running = frame.commands.submit().unwrap();
            let (seen, index) =
                (pending.read(&running).unwrap(), (pixel[1] * SMALL.width + pixel[0]) as usize);
            let dump = renderer.snapshot(&settings.with_only(mode.clone()), SMALL).unwrap();
            assert_eq!((seen.pixel, &seen.mode), (pixel.into(), mode));
            assert_eq!(Some(seen.stored), dump.stored().unwrap().nth(index));
            assert_eq!(Some(seen.truth), dump.reference().unwrap().nth(index));
            assert_eq!(Some(seen.decoded), dump.decoded().unwrap().nth(index));
            assert_eq!(seen.color_at(0, 0), Some(shown[(at[0], at[1])].0));
            assert_eq!(mode.format().store(seen.written, f64::round).x, seen.stored.x);
            assert!(
                seen.truth == DVec3::ZERO
                    || (seen.light.x - (0.5 * seen.decoded.dot(settings.to_light()) + 0.5).powi(2))
                        .abs()
                        < 1e-4
            );
        }
    });
}

#[test]
fn a_plain_frame_runs_two_passes_and_no_debug_view() {
    with_gpu(|gpu| {
        let (mut renderer, settings) = built_in(gpu, "sphere");
        let times =
            renderer.record(&settings, SMALL).unwrap().commands.submit().unwrap().times().unwrap();
        assert_eq!(
            times.iter().map(|time| time.name).collect::<Vec<_>>(),
            ["geometry", "lighting"]
        );
    });
}

#[test]
fn a_prewarmed_mode_needs_no_new_pipeline() {
    with_gpu(|gpu| {
        let (mut renderer, settings) = built_in(gpu, "sphere");
        let settings = settings.with_only(mode("oct-warped:rg16:no-unfold"));
        assert!(!renderer.prewarm(&settings).unwrap());
        while !renderer.prewarm(&settings).unwrap() {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        let count = renderer.pipelines.count();
        let first = picture(&mut renderer, &settings, SMALL);
        assert_eq!(renderer.pipelines.count(), count);
        assert!(first == picture(&mut built_in(gpu, "sphere").0, &settings, SMALL));
    });
}
