//! Cases that are too rare in the sweep, and in which a wrong account comes close.

use glam::DMat3;

use super::{
    engine::{Engine, engine},
    scene::{Aid, Bumps, HEIGHT, Hit, WIDTH},
    sweep::{Case, Extent, Outcome},
    *,
};

const OCT: Engine = engine("oct", "rg", 8, false);
const SIGNED_OCT: Engine = engine("oct", "rg", 16, true);
const XYZ: Engine = engine("xyz", "gba", 8, false);
const PACKED_XYZ: Engine = engine("xyz", "b:0-9,10-19,20-29", 10, false);
const AIDS: [Aid; 3] = [Aid::Reference, Aid::ByteReference, Aid::Depth];

fn case(seed: u64, engine: Engine, fault: &'static str, aid: Aid) -> Case {
    let (extent, bumps) = (Extent::All, Bumps::None);
    Case { seed, engine, fault, extent, bumps, is_in_view_space: false, is_decoded: false, aid }
}

/// With the buffer changed before it is saved.
fn with_buffer(case: Case, change: impl Fn(Texture) -> Texture) -> Diagnosis {
    let scene = case.scene();
    case.diagnose(&scene, change(case.buffer(&scene, &case.contents(&scene))))
}

fn diagnosis(case: Case) -> Diagnosis {
    with_buffer(case, |same| same)
}

/// With each pixel's contents made from its true normal.
fn with_contents(case: Case, content: impl Fn(&Hit) -> DVec3) -> Diagnosis {
    let scene = case.scene();
    let contents: Vec<_> =
        scene.hits.iter().map(|hit| hit.as_ref().map(&content).unwrap_or_default()).collect();
    case.diagnose(&scene, case.buffer(&scene, &contents))
}

fn stored(engine: Engine, n: DVec3) -> DVec3 {
    engine.encode(n, "none", DVec3::ZERO)
}

#[test]
fn correct_data_is_healthy_however_it_was_rounded_and_saved() {
    for (aid, rounding) in
        AIDS.into_iter().flat_map(|aid| ["dithered", "centred", "floored"].map(|it| (aid, it)))
    {
        assert_eq!(case(1, OCT, rounding, aid).outcome(), Outcome::Cleared, "{rounding}");
    }
    // Every fourth seed has the next kind of depth.
    for seed in (0..20).step_by(4) {
        assert_eq!(case(seed, XYZ, "none", Aid::Depth).outcome(), Outcome::Cleared);
    }
    let as_int64 =
        |it| load::texture_file::narrowed(Texture { element: Element::Signed(64), ..it }).unwrap();
    assert_eq!(
        answer(&with_buffer(case(1, OCT, "none", Aid::Depth), as_int64)),
        "healthy: oct rgba8 none"
    );
}

#[test]
fn a_byte_reference_does_not_take_plain_rounding_for_a_search() {
    for engine in [OCT, XYZ, engine("xyz", "rgb", 8, true)] {
        let found = diagnosis(Case {
            bumps: Bumps::Waves(0.16),
            ..case(1, engine, "none", Aid::ByteReference)
        });
        assert_eq!((found.kind(), found.candidates[0].encoding), (Kind::Healthy, engine.encoding));
    }
}

#[test]
fn two_channels_of_xyz_are_not_taken_for_an_encoding() {
    let decal =
        diagnosis(Case { is_in_view_space: true, ..case(92, XYZ, "decal", Aid::Reference) });
    assert_eq!((decal.kind(), decal.layout), (Kind::Unexplained, Some(XYZ.channels())));
    assert_eq!(case(3, XYZ, "gamma", Aid::ByteReference).outcome(), Outcome::Named);
    assert_eq!(case(611, PACKED_XYZ, "mirrored-side", Aid::Depth).outcome(), Outcome::Declined);
    let unnormalised =
        Case { is_decoded: true, ..case(591, SIGNED_OCT, "no-normalize", Aid::Depth) };
    assert_eq!(unnormalised.outcome(), Outcome::Named);
}

#[test]
fn pixels_with_geometry_are_never_set_aside_and_the_report_says_where_they_are() {
    for aid in AIDS {
        let case = case(2, OCT, "none", aid);
        let found = with_contents(case, |hit| {
            if hit.object == 1 { DVec3::ZERO } else { stored(OCT, hit.normal) }
        });
        assert_eq!(
            (found.kind(), found.findings[0].kind),
            (Kind::Unexplained, "second-population")
        );
        let worst = found.findings[0].message.rsplit_once("at ").unwrap().1.trim_end_matches('.');
        let [x, y] = worst.split(", ").map(|it| it.parse().unwrap()).collect::<Vec<usize>>()[..]
        else {
            panic!("{worst}")
        };
        assert_eq!(case.scene().hits[y * WIDTH + x].unwrap().object, 1);
    }
    let near_cleared = case(8273, engine("xyz", "rgb", 8, false), "lost-directions", Aid::Depth);
    assert_eq!(Case { bumps: Bumps::Grain(0.12), ..near_cleared }.outcome(), Outcome::Declined);
}

#[test]
fn normals_that_are_tilted_are_never_healthy() {
    let stretch = DVec3::new(1.0, 1.0, 0.1);
    let to_view = case(3, XYZ, "none", Aid::Depth).scene().to_view;
    type Lean<'a> = &'a dyn Fn(&Hit) -> DVec3;
    let leans: [(&str, Lean); 4] = [
        ("one mesh", &|hit| {
            if hit.object == 2 { DMat3::from_rotation_x(0.25) * hit.normal } else { hit.normal }
        }),
        ("all", &|hit| DMat3::from_rotation_z(0.3) * hit.normal),
        ("mirrored", &|hit| hit.normal.with_x(-hit.normal.x)),
        ("as under a long lens", &|hit| (stretch * (to_view * hit.normal)).normalize()),
    ];
    for (aid, (name, tilt)) in AIDS.into_iter().flat_map(|aid| leans.map(|it| (aid, it))) {
        let found = with_contents(case(3, XYZ, "none", aid), |hit| stored(XYZ, tilt(hit)));
        assert!(!found.is_match(), "{name}, {aid:?}: {}", found.report()[0]);
    }
}

#[test]
fn a_left_handed_space_is_healthy_only_if_it_was_declared() {
    let case = case(3, OCT, "none", Aid::Depth);
    let scene = case.scene();
    let mirrored = |hit: &Option<Hit>| {
        hit.map(|it| stored(OCT, it.normal.with_z(-it.normal.z))).unwrap_or_default()
    };
    let buffer = case.buffer(&scene, &Vec::from_iter(scene.hits.iter().map(mirrored)));
    let [plain, declared] = [false, true].map(|is_mirrored| {
        diagnose(&scene.observe(
            buffer.clone(),
            Aid::Depth,
            0,
            Known { is_mirrored, ..Known::default() },
        ))
    });
    assert!(plain.kind() == Kind::Insufficient && plain.report()[0].contains("--mirrored"));
    assert_eq!(answer(&declared), "healthy: oct rgba8 none");
}

#[test]
fn a_camera_does_not_make_up_for_an_unknown_encoding() {
    for (seed, encoding) in [(23, "slope"), (11867, "slope"), (9067, "cylindrical")] {
        let case = case(seed, engine(encoding, "rg", 16, false), "none", Aid::Depth);
        assert_eq!(Case { is_in_view_space: true, ..case }.outcome(), Outcome::Declined);
    }
    assert_eq!(case(5, OCT, "squared", Aid::Depth).outcome(), Outcome::Declined);
}

#[test]
fn a_second_remap_is_not_taken_for_gamma() {
    let case = Case { bumps: Bumps::Waves(0.08), ..case(11, XYZ, "remapped-twice", Aid::Depth) };
    assert_eq!(Case { is_in_view_space: true, ..case }.outcome(), Outcome::Named);
    assert_eq!(Case { aid: Aid::Reference, ..case }.outcome(), Outcome::Named);
}

#[test]
fn short_normals_in_an_integer_target_are_not_cleared() {
    let found =
        with_contents(case(6, XYZ, "none", Aid::Depth), |hit| stored(XYZ, 0.8 * hit.normal));
    assert_eq!((found.kind(), found.findings[0].kind), (Kind::Unexplained, "not-unit"));
}

#[test]
fn nans_are_found_in_halves_that_are_packed_into_an_integer() {
    let found = with_buffer(case(4, SIGNED_OCT, "none", Aid::Depth), |buffer| {
        let word = |pixel: usize| {
            let half = |channel| {
                if pixel.is_multiple_of(997) { f64::NAN } else { buffer.texel(pixel, channel) }
            };
            let [x, y] =
                [0, 1].map(|channel| u32::from(half::f16::from_f64(half(channel)).to_bits()));
            f32::from_bits(x | y << 16)
        };
        texture(WIDTH, 1, Element::Unsigned(32), (0..buffer.area()).map(word).collect())
    });
    assert_eq!((found.kind(), found.findings[0].kind), (Kind::Fault, "not-finite"));
}

#[test]
fn a_channel_of_small_values_is_not_taken_for_a_clamped_one() {
    assert_eq!(
        case(5141, engine("oct", "rg", 16, false), "clamped-write", Aid::Depth).outcome(),
        Outcome::Named
    );
}

#[test]
fn xyz_in_sixteen_bit_integers_is_not_taken_for_decoded_normals() {
    for engine in [engine("xyz", "rgb", 16, true), engine("xyz", "gba", 16, false)] {
        assert_eq!(case(5, engine, "none", Aid::Reference).outcome(), Outcome::Cleared);
    }
}

#[test]
fn a_material_that_completes_the_floor_to_a_unit_vector_is_not_its_third_channel() {
    let case = case(0, engine("oct", "ba", 8, false), "none", Aid::Reference);
    let mut scene = case.scene();
    // All but four rows face +y, and have a material near the code for 0.
    let floor = Hit { normal: DVec3::Y, distance: 5.0, ray_length: 5.0, object: 9 };
    let is_floor = |pixel: &usize| !(80..84).contains(&(pixel / WIDTH));
    (0..WIDTH * HEIGHT).filter(is_floor).for_each(|pixel| scene.hits[pixel] = Some(floor));
    let found = case.diagnose(&scene, case.buffer(&scene, &case.contents(&scene)));
    assert_eq!((found.kind(), found.layout), (Kind::Healthy, Some(case.engine.channels())));
}

#[test]
fn sampled_floats_give_their_format_encoding_and_fault_with_depth() {
    let sampled = |buffer: Texture| {
        let texels = (0..buffer.values.len()).map(|at| buffer.texel(at / 4, at % 4) as f32);
        texture(WIDTH, 4, Element::Float(32), texels.collect())
    };
    for (fault, expected) in [("none", "healthy"), ("gamma", "fault"), ("clamped-write", "fault")] {
        let found = with_buffer(case(7, OCT, fault, Aid::Depth), sampled);
        assert_eq!(answer(&found), format!("{expected}: oct rgba8 {fault}"));
    }
}

#[test]
fn decoded_normals_in_halves_are_not_taken_for_sixteen_bit_codes() {
    let found = with_buffer(
        Case { is_decoded: true, ..case(8, OCT, "none", Aid::ByteReference) },
        |buffer| {
            texture(
                WIDTH,
                3,
                Element::Float(16),
                buffer.values.iter().map(|it| half::f16::from_f32(*it).into()).collect(),
            )
        },
    );
    assert_eq!((found.candidates[0].encoding, found.candidates[0].format), ("oct", "rg8"));
}

#[test]
fn normals_that_were_never_rounded_are_given_no_encoding() {
    let exact = |aid| {
        with_contents(Case { is_decoded: true, ..case(8, OCT, "none", aid) }, |hit| hit.normal)
    };
    let found = exact(Aid::ByteReference);
    assert_eq!(
        (answer(&found).as_str(), found.tested()),
        ("healthy: unknown unknown none", &[TestedStage::Encoder][..])
    );
    assert_eq!(answer(&exact(Aid::Reference)), "insufficient");
}

#[test]
fn a_negated_wall_is_named_unless_it_is_a_folds_pole() {
    let with_wall = |engine: Engine, facing: DVec3| {
        let case = case(6, engine, "none", Aid::Reference);
        let mut scene = case.scene();
        let wall = Hit { normal: facing, ..scene.hits.iter().find_map(|it| *it).unwrap() };
        scene.hits.iter_mut().flatten().for_each(|it| it.normal = (it.normal + 1e-3).normalize());
        scene.hits[..8 * WIDTH].fill(Some(wall));
        let mut contents = case.contents(&scene);
        contents[..8 * WIDTH].fill(stored(engine, -facing));
        case.diagnose(&scene, case.buffer(&scene, &contents))
    };
    for facing in [DVec3::Z, DVec3::NEG_Z, DVec3::X] {
        assert_eq!(answer(&with_wall(XYZ, facing)), "fault: xyz rgba8 negated");
    }
    let report = with_wall(SIGNED_OCT, DVec3::NEG_Z).report();
    assert!(
        ["cannot tell", "negated", "sign-zero"].iter().all(|it| report[0].contains(it)),
        "{report:?}"
    );
}

#[test]
fn the_sign_of_z_in_another_channel_is_not_called_lost() {
    let case = case(3, XYZ, "none", Aid::Reference);
    let with_blue = |blue: fn(f64) -> f64| {
        with_contents(case, |hit| stored(XYZ, hit.normal.with_z(blue(hit.normal.z))))
    };
    assert_ne!(with_blue(f64::signum).kind(), Kind::Fault);
    let lost = with_blue(|_| 0.0);
    assert!(
        lost.kind() == Kind::Fault && lost.report()[0].contains("hemisphere only"),
        "{:?}",
        lost.report()
    );
}

#[test]
fn floats_in_view_space_are_given_no_codec_and_no_fault() {
    for aid in [Aid::Reference, Aid::ByteReference] {
        let case = Case { is_decoded: true, ..case(8, OCT, "none", aid) };
        let to_view = case.scene().to_view;
        let found = with_contents(case, |hit| to_view * hit.normal);
        assert!(
            found.kind() != Kind::Fault && found.candidates[0].encoding == "unknown",
            "{:?}",
            found.report()
        );
    }
}

#[test]
fn directions_that_are_always_wrong_are_no_outliers() {
    // The few normals that face downwards lose the sign of y.
    let found = with_contents(case(1, XYZ, "none", Aid::Depth), |hit| {
        stored(
            XYZ,
            if hit.normal.y < -0.45 { hit.normal.with_y(-hit.normal.y) } else { hit.normal },
        )
    });
    assert_eq!(answer(&found), "unexplained");
}

#[test]
fn a_cast_to_a_signed_integer_is_truncation() {
    let signed = engine("xyz", "rgb", 8, true);
    let found =
        with_contents(case(1, signed, "none", Aid::Reference), |hit| (127.0 * hit.normal).trunc());
    assert_eq!(answer(&found), "fault: xyz rgba8-snorm truncate");
}

#[test]
fn a_fault_on_part_of_the_frame_is_tried_in_each_encoding_that_fits_the_rest() {
    let case = case(20160, engine("oct", "rg", 16, false), "no-unfold", Aid::Reference);
    assert_eq!(Case { extent: Extent::Part, is_decoded: true, ..case }.outcome(), Outcome::Named);
}

#[test]
fn a_codec_that_the_data_cannot_show_does_not_stand_in_for_one_that_it_does() {
    let case = case(30834, engine("oct", "rg", 16, false), "no-swap", Aid::ByteReference);
    let outcome = Case { bumps: Bumps::Waves(0.08), is_decoded: true, ..case }.outcome();
    assert!(!matches!(outcome, Outcome::Wrong(_)), "{outcome:?}");
}

#[test]
fn no_healthy_verdict_comes_with_an_error_above_a_few_steps() {
    type Damage = fn(DVec3, f64) -> DVec3;
    let damages: [Damage; 7] = [
        |n, _| n,
        |n, _| n.max(DVec3::ZERO),
        |n, _| n.with_z(n.z.abs()),
        |n, size| n.with_x(n.x * (1.0 - size)),
        |n, size| (n / size).round() * size,
        |n, size| n.min(DVec3::splat(1.0 - size)),
        |n, size| if n.y < size - 0.5 { DVec3::NAN } else { n },
    ];
    let mut healthy = 0;
    for seed in 0..28 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let (engine, size) = (
            random.choice([OCT, SIGNED_OCT, XYZ, PACKED_XYZ]).unwrap(),
            0.4 * random.f64().powi(2) + 0.002,
        );
        let (case, damage) =
            (case(seed, engine, "none", Aid::Reference), damages[seed as usize % 7]);
        let content = |hit: &Hit| stored(engine, damage(hit.normal, size).normalize_or_zero());
        if with_contents(case, content).kind() == Kind::Healthy {
            let step = 2.0 / f64::from(1 << engine.bits);
            let is_near =
                |hit: &Hit| engine.decode(content(hit), "none").distance(hit.normal) < 5.0 * step;
            assert!(case.scene().hits.iter().flatten().all(is_near), "{case:?}");
            healthy += 1;
        }
    }
    assert!(healthy >= 4);
}

#[test]
fn gentle_bumps_on_some_objects_are_healthy_beside_depth() {
    for (seed, size) in [(1, 0.05), (2, 0.02), (3, 0.1)] {
        let case = case(seed, OCT, "none", Aid::Depth);
        let scene = case.scene();
        let content = |(pixel, hit): (usize, &Option<Hit>)| {
            let Some(hit) = hit else { return DVec3::ZERO };
            let [x, y] =
                [pixel % WIDTH, pixel / WIDTH].map(|it| (it as f64 / (size * WIDTH as f64)).sin());
            let (across, up) = hit.normal.any_orthonormal_pair();
            let height = if hit.object % 2 == 0 { 0.1 } else { 0.0 };
            stored(OCT, (hit.normal + height * (x * across + y * up)).normalize())
        };
        let contents = Vec::from_iter(scene.hits.iter().enumerate().map(content));
        let found = case.diagnose(&scene, case.buffer(&scene, &contents));
        assert_eq!(answer(&found), "healthy: oct rgba8 none", "{:?}", found.report());
    }
}

#[test]
fn nans_among_decoded_normals_are_a_fault() {
    for aid in AIDS {
        assert_eq!(
            Case { is_decoded: true, ..case(1, OCT, "not-finite", aid) }.outcome(),
            Outcome::Named
        );
    }
}

#[test]
fn depth_passes_neither_a_tilted_mesh_under_bumps_nor_a_few_blended_edges() {
    for case in [1373, 1577, 1619].map(Case::of) {
        assert_eq!(case.outcome(), Outcome::Declined, "{case:?}");
    }
}

#[test]
fn a_coarse_reference_is_not_reported_as_the_error_of_a_fine_format() {
    let first_line = |aid| diagnosis(case(1, SIGNED_OCT, "none", aid)).report()[0].clone();
    assert!(first_line(Aid::Reference).contains("The largest error is 0.003"));
    assert!(first_line(Aid::ByteReference).contains("known only to 0.39"));
}

#[test]
fn a_fault_in_unrounded_normals_gives_them_no_encoding() {
    let with_damage = |damage: fn(DVec3) -> DVec3| {
        let content = |hit: &Hit| if hit.object == 1 { damage(hit.normal) } else { hit.normal };
        with_contents(Case { is_decoded: true, ..case(8, OCT, "none", Aid::Reference) }, content)
    };
    assert_eq!(answer(&with_damage(|n| -n)), "fault: unknown unknown negated");
    let with_nans = with_damage(|n| if n.y > 0.9 { DVec3::NAN } else { n });
    assert_eq!(answer(&with_nans), "fault: unknown unknown none");
    assert!(has_finding(&with_nans, "not-finite"));
}
