//! Direction files, exports, the explorer and the lessons.

use std::sync::Arc;

use glam::{DVec3, dvec3};
use proptest::prelude::*;

use super::{
    explorer::{Explorer, Screen},
    *,
};
use crate::{
    codec::{
        Codec, CodecFile, Domain, Encoding, ErrorSummary, Fault, Mode, Rounding, angle_deg,
        directions,
        tests::{codec, mode, seeded},
    },
    gpu::{self, Language, ShaderStage, tests::with_gpu},
    registry::Choice,
    render::{Renderer, RoundTrip, Size, tests::hlsl::round_trip_in_hlsl},
    scene::{Camera, fold},
};

#[test]
fn direction_rows_are_read_as_people_save_them() {
    let forms = [
        "0 0.6 -0.8\n1 0 0",
        "# comment\r\n\r\nx,y,z\r\n0,0.6,-0.8\r\n,,\r\n1, 0, 0 # note\r\n",
        "Normals of run 2\n\"nx\"\t\"ny\"\t\"nz\"\n0\t6e-1\t-.8\r1\t0\t0\n",
        "Normals (2024)\n(0, 0.6, -0.8)\n(1,0,0) #1\n",
        "x;y;z\n0;0,6;-0,8\n1;0;0\n",
        "\"0\",\"0,6\",\"-0,8\"\n[2, 0, 0],\n",
    ];
    for form in forms {
        let read = direction_file::from_text(form, "a").unwrap();
        assert!(
            read.len() == 2
                && read[0].distance(dvec3(0.0, 0.6, -0.8)) < 1e-15
                && read[1] == DVec3::X,
            "{form:?}"
        );
    }
    for (text, message) in [
        ("1 0 0\n\n0 0 0", "a:3: the direction is zero"),
        ("nan 0 1", "a:1: the direction is not finite"),
        ("1 0 0\n1 0", "a:2: a row needs three"),
        ("1 o 0", "a:1: 'o'"),
        ("o 1 0", "a:1: 'o'"),
        ("z,y,x", "order"),
        ("1,0,(0.5)", "a:1: '(0.5)' may mean -0.5"),
        ("1,0,0\n#DIV/0!,0,1", "a:2: '#DIV/0!'"),
        ("0 1 -1.#IND", "a:1: '#IND'"),
    ] {
        assert!(
            format!("{:#}", direction_file::from_text(text, "a").unwrap_err()).contains(message),
            "{text}"
        );
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_rows_give_unit_directions_or_an_error(text in "((-?[0-9](\\.[0-9])?(e-?300)?|nan|x|é|#)[ ,;\t]?){0,4}(\r?\n(-?[0-9][ ,]){3}){0,4}") {
        prop_assert!(direction_file::from_text(&text, "a").unwrap_or_default().iter().all(|n| n.is_normalized()));
    }
}

fn default_modes() -> impl Iterator<Item = Mode> {
    let own =
        <&Encoding>::all().map(|encoding| mode(&format!("{encoding}:{}", encoding.default_format)));
    own.chain(["oct:rg16-snorm", "oct-warped:rg8", "oct-warped:rg16f"].map(mode))
}

#[test]
fn exported_glsl_runs_as_the_built_in_codec_does() {
    with_gpu(|gpu| {
        let (mut trip, normals) =
            (RoundTrip::new(gpu).unwrap(), directions::uniform(5000, Domain::Sphere));
        for built_in in default_modes() {
            let glsl = export::codec(&built_in, false, &ErrorSummary::default(), "").unwrap();
            assert!(!glsl.contains('#') && glsl.lines().count() < 130, "{built_in}");
            let file = Codec::File(Arc::new(CodecFile { path: "own.glsl".into(), glsl }));
            let [own, ours] =
                [&Mode::new(file, built_in.format(), Fault::none()).unwrap(), &built_in]
                    .map(|mode| trip.send(mode, &normals).unwrap());
            assert!(
                own.stored().unwrap().eq(ours.stored().unwrap())
                    && own.decoded().unwrap().eq(ours.decoded().unwrap()),
                "{built_in}"
            );
        }
    });
}

#[test]
fn exported_hlsl_runs_as_the_built_in_codec_does() {
    with_gpu(|gpu| {
        let normals =
            [directions::AXES.to_vec(), directions::uniform(4090, Domain::Sphere)].concat();
        for mut mode in default_modes() {
            // An engine leaves the rounding to the device.
            mode.rounding = Rounding::Device;
            let own = round_trip_in_hlsl(
                gpu,
                &export::codec(&mode, true, &ErrorSummary::default(), "").unwrap(),
                mode.format(),
                &normals,
            );
            let built_in = RoundTrip::new(gpu).unwrap().send(&mode, &normals).unwrap();
            let same = own
                .into_iter()
                .zip(built_in.decoded().unwrap())
                .filter(|(own, ours)| own.distance(*ours) < 1e-5);
            assert!(same.count() >= 4090, "{mode}");
        }
    });
}

#[test]
fn every_visualiser_compiles() {
    for mode in default_modes() {
        for (in_hlsl, language) in [(false, Language::GLSL), (true, Language::HLSL)] {
            gpu::compile(
                "visualiser",
                &export::visualiser(&mode, in_hlsl).unwrap(),
                ShaderStage::Fragment,
                language,
            )
            .unwrap();
        }
    }
}

#[test]
fn the_figure_opens_into_the_square_that_the_codec_stores() {
    for n in directions::uniform(500, Domain::Sphere) {
        let encoded = codec("oct:rg8").trip(n).unwrap().encoded;
        assert!(
            fold::place(n, 0.0).distance(n) < 1e-12
                && (fold::place(n, fold::OCTAHEDRON).abs().element_sum() - 1.0).abs() < 1e-12
        );
        assert!(fold::place(n, fold::SQUARE).distance(dvec3(encoded[0], encoded[1], 0.0)) < 1e-12);
    }
    let explorer = Explorer::default();
    assert!((explorer.trip(&mode("oct:rg8:no-unfold")).unwrap().error_deg - 36.8).abs() < 0.01);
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
fn every_step_of_the_nine_lessons_draws() {
    with_gpu(|gpu| {
        let size = Size { width: 160, height: 90 };
        assert_eq!(<&Lesson>::all().count(), 9);
        for (lesson, step) in <&Lesson>::all()
            .flat_map(|lesson| (0..lesson.step_count()).map(move |step| (lesson, step)))
        {
            let mut exhibit = lesson.exhibit(step, size).unwrap();
            let mut renderer = Renderer::new(gpu, exhibit.scene.clone()).unwrap();
            exhibit.hand_to(&mut renderer);
            assert!(
                renderer.snapshot(&exhibit.settings, size).unwrap().error().unwrap().count > 1000,
                "{lesson} {step}"
            );
            assert_ne!(
                exhibit.picture(&mut renderer, size).unwrap(),
                renderer.still(&exhibit.settings, size, |_| {}).unwrap()
            );
        }
    });
}
