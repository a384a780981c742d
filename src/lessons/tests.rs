//! The explorer and the lessons.

use glam::{DVec3, dvec3};

use super::{
    explorer::{Explorer, Screen},
    *,
};
use crate::{
    catalogue::{Domain, angle_deg, directions},
    fixtures::codec,
    gpu::tests::with_gpu,
    registry::Choice,
    render::{Renderer, Size, tests::mode},
    scene::{Camera, fold},
};

#[test]
fn the_figure_opens_into_the_square_that_the_codec_stores() {
    for n in directions::uniform(500, Domain::Sphere) {
        let encoded = codec("oct:rg8").trace(n).unwrap().encoded;
        assert!(
            fold::place(n, 0.0).distance(n) < 1e-12
                && (fold::place(n, fold::OCTAHEDRON).abs().element_sum() - 1.0).abs() < 1e-12
        );
        assert!(fold::place(n, fold::SQUARE).distance(dvec3(encoded[0], encoded[1], 0.0)) < 1e-12);
    }
    let explorer = Explorer::default();
    assert!((explorer.trace(&mode("oct:rg8:no-unfold")).unwrap().error_deg - 36.8).abs() < 0.01);
    let count = |spec, bits| {
        Explorer::code_points(&mode(spec), bits).map(|codec| codec.code_points().count())
    };
    assert_eq!(
        [count("oct:rg16", 4), count("oct-warped:rg8-snorm", 4), count("xyz:rgba8", 4)],
        [Some(256), Some(225), None]
    );

    let camera = Camera::new(dvec3(1.0, -1.0, -3.0), DVec3::ZERO);
    for morph in [0.0, fold::OCTAHEDRON, fold::SQUARE] {
        let screen = Screen {
            camera: &camera,
            area: egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(1280.0, 720.0)),
            morph,
        };
        assert!(
            angle_deg(screen.pick(screen.place(explorer.direction).unwrap()), explorer.direction)
                < 0.5
        );
    }
}

#[test]
fn every_step_of_every_lesson_draws() {
    with_gpu(|gpu| {
        let size = Size { width: 160, height: 90 };
        for place in Place::all() {
            let mut presentation = Presentation::of_lesson(place, size).unwrap();
            if !presentation
                .settings
                .modes()
                .all(|it| crate::render::is_available(gpu, it.format()))
            {
                continue;
            }
            presentation.settings.taa_frames = 2;
            let mut renderer = Renderer::new(gpu, presentation.scene.clone()).unwrap();
            presentation.hand_to(&mut renderer);
            assert!(
                renderer.snapshot(&presentation.settings, size).unwrap().error().unwrap().count
                    > 1000,
                "{place:?}"
            );
            assert_ne!(
                presentation.picture(&mut renderer, size).unwrap(),
                renderer.still(&presentation.settings, size, |_| {}).unwrap()
            );
        }
    });
}

#[test]
fn lessons_keep_their_keys_and_define_each_term_where_it_first_stands() {
    let released = "banding fold missing-unfold remap sign-zero why-octahedral unity mirrored-seam better-spent";
    for (key, name) in (1..).zip(released.split(' ')) {
        assert_eq!(Lesson::on_key(&key.to_string()), Choice::named(name).ok());
    }
    let definitions = [
        ("half-Lambert", "squares it"),
        ("G-buffer", "Together they are"),
        ("rg8", "a format called"),
        ("UNORM", "0 to 1"),
        ("SNORM", "-1 to 1"),
        ("tangent", "the direction along"),
        ("fold", "This is the fold"),
        ("decod", "Getting the normal back"),
    ];
    for (term, definition) in definitions {
        let first = Place::all().map(|place| place.step().caption).find(|text| text.contains(term));
        assert!(first.unwrap().contains(definition), "{term}");
    }
}

#[test]
fn check_finds_no_fault_in_the_built_in_scenes() {
    for scene in <&BuiltIn>::all().filter(|scene| !["card", "fold"].contains(&scene.name)) {
        let report = crate::inspect::check::report(&scene.build().unwrap(), false);
        assert_eq!(report.faults(), 0, "{scene}: {}", report.findings[0].message);
    }
}
