//! Buffers made from every encoding and fault, under random bases, and some that must not match.

use glam::{DMat3, DQuat, dvec3};

use super::{
    model::{AssumedCodec, Basis, Path, Quantiser, Quirks, axis_changes},
    *,
};
use crate::{
    catalogue::{Domain, Encoding, Fault, Reference, directions},
    fixtures::codec,
    registry::Choice,
};

const WIDTH: usize = 64;
const HEIGHT: usize = 56;

/// A map of the whole sphere, with background round it and a strip of axial faces below it.
fn normals() -> Vec<Option<DVec3>> {
    let at = |x: usize, y: usize| match (x, y) {
        (0..3, _) | (_, 0..2) => None,
        (_, 53..) => Some([&directions::AXES[..], &[dvec3(0.0, 0.6, -0.8)]].concat()[x / 10]),
        _ => {
            let ((sin, cos), z) = (
                (x as f64 * 0.1031).sin_cos(),
                (y as f64 * 0.0593 + x as f64 * 0.0007 - 0.1).cos(),
            );
            Some((dvec3(cos, sin, 0.0) * (1.0 - z * z).sqrt() + z * DVec3::Z).normalize())
        }
    };
    (0..WIDTH * HEIGHT).map(|pixel| at(pixel % WIDTH, pixel / WIDTH)).collect()
}

fn against(buffer: Texture, normals: impl Iterator<Item = Option<DVec3>>) -> Diagnosis {
    diagnose(&reference::observe(buffer, floats(WIDTH, normals), Known::default()).unwrap())
}

/// Of the sphere's normals, after `change`.
fn of_decoded(change: impl Fn(DVec3) -> DVec3) -> Diagnosis {
    against(floats(WIDTH, normals().into_iter().map(|n| n.map(&change))), normals().into_iter())
}

fn stored(codec: &Reference) -> Texture {
    let codes: Vec<_> =
        normals().iter().map(|n| n.map_or(DVec4::ZERO, |n| codec.store(n))).collect();
    target(WIDTH, codec.format(), &codes)
}

/// `spec` is ENCODING:FORMAT:FAULT.
fn with_quirks(spec: &str, quirks: Quirks) -> AssumedCodec {
    let [encoding, format, fault] = spec.split(':').collect::<Vec<_>>()[..] else {
        panic!("{spec}")
    };
    let correct =
        AssumedCodec::new(Choice::named(encoding).unwrap(), Choice::named(format).unwrap(), quirks);
    correct
        .with_faults(&Known::default())
        .into_iter()
        .find(|it| it.fault.name == fault)
        .unwrap_or(correct)
}

fn random_rotation(random: &mut fastrand::Rng) -> Basis {
    Basis::fitted(DMat3::from_quat(
        DQuat::from_array([(); 4].map(|()| random.f64() - 0.5)).normalize(),
    ))
}

/// The codec must be the first candidate, or fit as well. The verdict must be the true one, or doubt it.
fn objection(codec: &AssumedCodec, basis: Basis, is_stored: bool) -> Option<String> {
    let (encoding, own) = (codec.encoding.unwrap(), codec.reference(Path::Faulty));
    let normals: Vec<_> =
        normals().into_iter().map(|n| n.filter(|n| encoding.domain.holds(*n))).collect();
    let codes: Vec<_> = normals.iter().map(|n| n.map_or(DVec4::ZERO, |n| own.store(n))).collect();
    let sampled = |pixel: usize| match codec.filter() {
        Some(_) => [0, 1, WIDTH, WIDTH + 1]
            .map(|back| codes[pixel.saturating_sub(back)] / 4.0)
            .iter()
            .sum(),
        None => codes[pixel],
    };
    let decoded = (0..codes.len()).map(|pixel| Some(basis.outwards(own.load(sampled(pixel)))));
    let buffer =
        if is_stored { target(WIDTH, codec.format, &codes) } else { floats(WIDTH, decoded) };
    let outwards = (basis.swizzle * basis.rotation).transpose();
    let found = against(buffer, normals.into_iter().map(|n| n.map(|n| outwards * n)));

    let has_encoding = found.candidates.first().is_some_and(|it| it.encoding == encoding.name)
        || found.alternatives.contains(&encoding.name);
    let is_found = has_encoding && found.candidates[0].fault == codec.fault.name;
    let is_hidden = found.untested.contains(&codec.fault);
    let is_right = match found.kind() {
        Kind::Healthy => is_found && !codec.is_faulty() || is_hidden && !codec.is_large,
        Kind::Fault => is_found && codec.is_faulty(),
        // A change of space may be the mistake, and signed components may be the target's own.
        Kind::Insufficient | Kind::Unexplained => {
            (is_found || is_hidden) && basis.rotation != DMat3::IDENTITY && !basis.rotates_back
                || encoding.stores_vector() && codec.fault.name == "no-normalize"
        }
    };
    let (format, fault) = (codec.format, codec.fault);
    (!is_right).then(|| {
        format!(
            "{encoding} {format} {fault} {:?}, stored {is_stored}, {:?}: {}",
            codec.detail,
            basis.describe(true),
            found.report()[0]
        )
    })
}

fn check_all(is_stored: bool) {
    let mut random =
        fastrand::Rng::with_seed(std::env::var("SEED").map_or(7, |it| it.parse().unwrap()));
    let mut failures = Vec::new();
    for (encoding, fault) in
        <&Encoding>::all().flat_map(|it| <&Fault>::all().map(move |fault| (it, fault)))
    {
        let formats = <&Format>::all().filter(|format| {
            encoding
                .rejection_reason(format)
                .or(fault.rejection_reason(Some(encoding), format))
                .is_none()
        });
        let can_show = !(fault.is_of_tangent_frame()
            || fault.is_of_effect()
            || is_stored && fault.is_of_decoder());
        // A third of the pairs, to keep the test quick.
        let Some(format) =
            random.choice(Vec::from_iter(formats)).filter(|_| can_show && random.usize(..3) == 0)
        else {
            continue;
        };
        let codec = with_quirks(&format!("{encoding}:{format}:{fault}"), Quirks::default());
        // These turn the codes into noise, which leaves nothing to fit a rotation to. So they are tried
        // only under changes of axes, and docs/diagnose-method.md lists them.
        let is_scrambled = match fault.name {
            "none" | "truncate" => false,
            "bilinear" | "srgb-read" | "clamped-write" if !encoding.stores_coordinates() => true,
            _ => encoding.name == "best-fit" && !is_stored,
        };
        let axes = random
            .choice(Vec::from_iter(axis_changes().filter(|it| *it != -DMat3::IDENTITY)))
            .unwrap();
        let basis = match random.usize(..if is_scrambled { 3 } else { 4 }) {
            0 => Basis::PLAIN,
            1 if !is_stored => Basis { swizzle: axes, ..Basis::PLAIN },
            1 | 2 => Basis { rotation: axes, ..Basis::PLAIN },
            _ => random_rotation(&mut random),
        };
        failures.extend(objection(&codec, basis, is_stored));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn stored_buffers_give_their_encoding_and_fault() {
    check_all(true);
}

#[test]
fn decoded_buffers_give_their_encoding_and_fault() {
    check_all(false);
}

#[test]
fn normals_that_were_rotated_back_from_view_space_give_theirs() {
    let mut random = fastrand::Rng::with_seed(8);
    let specs = [
        "oct:rg8:none",
        "oct-warped:rg8-snorm:none",
        "oct:rg8:truncate",
        "oct:rg8:no-normalize",
        "oct:rg8:no-unfold",
        "oct:rg16:no-swap",
        "oct:rg8:missing-remap",
        "oct:rg8:srgb-read",
    ];
    let mut basis = || Basis { rotates_back: true, ..random_rotation(&mut random) };
    let failures: Vec<_> = specs
        .iter()
        .filter_map(|it| objection(&with_quirks(it, Quirks::default()), basis(), false))
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_coarse_reference_still_tells_rounding_from_truncation_and_from_a_search() {
    let cases = [
        ("oct:rg8", "healthy: oct rg8 none"),
        ("oct:rg8:truncate", "fault: oct rg8 truncate"),
        ("oct-precise:rg8", "healthy: oct-precise rg8 none"),
    ];
    for (spec, expected) in cases {
        let data = reference::observe(
            stored(&codec(spec)),
            bytes(WIDTH, normals().into_iter()),
            Known::default(),
        );
        let found = diagnose(&data.unwrap());
        assert_eq!(
            (answer(&found).as_str(), found.tested()),
            (expected, &[TestedStage::Encoder][..])
        );
        assert!(
            found.untested.iter().any(|it| it.name == "no-unfold")
                && found.report()[0].contains("decoder was not tested")
        );
    }
}

#[test]
fn only_faults_that_the_encoding_can_have_are_listed_as_untested() {
    let found = against(stored(&codec("xyz:rgba8-snorm")), normals().into_iter());
    let untested: Vec<_> = found.untested.iter().map(|it| it.name).collect();
    assert_eq!(
        untested,
        ["double-remap", "bilinear", "no-normalize", "no-sign-extension", "wrong-decoder"]
    );
}

#[test]
fn a_faults_first_line_gives_its_size() {
    for (spec, size) in
        [("oct:rg16:truncate", "up to 0.006"), ("oct:rg8:no-swap", "up to 90 degrees")]
    {
        let report = of_decoded(|n| codec(spec).load(codec(spec).store(n))).report();
        assert!(report[0].starts_with("Fault.") && report[0].contains(size), "{report:?}");
    }
}

#[test]
fn a_buffer_with_no_lower_normals_cannot_clear_a_decoder() {
    let upper = || normals().into_iter().map(|n| n.filter(|n| n.z > 0.05));
    for decoder in ["oct:rg8", "oct:rg8:no-unfold"].map(codec) {
        let found = against(
            floats(WIDTH, upper().map(|n| n.map(|n| decoder.load(decoder.store(n))))),
            upper(),
        );
        assert_eq!(answer(&found), "insufficient");
        assert!(
            found.untested.iter().any(|it| it.name == "no-unfold")
                && found.report()[0].contains("z < 0")
        );
    }
}

#[test]
fn quirks_are_no_fault_and_hide_none() {
    let truncating = Quirks { quantiser: Quantiser::Half, ..Quirks::default() };
    for (spec, expected) in [
        ("oct:rg16f:none", "healthy: oct rg16f none"),
        ("xyz:rgb10a2:none", "healthy: xyz rgb10a2 none"),
    ] {
        let buffer = stored(with_quirks(spec, truncating).reference(Path::Correct));
        assert_eq!(answer(&against(buffer, normals().into_iter())), expected);
    }
    let cases = [
        ("oct:rg16f:no-unfold", Quirks { remaps: true, ..Quirks::default() }, "from 0 to 1"),
        ("oct:rg8:double-remap", Quirks { saturates: true, ..Quirks::default() }, "saturates"),
    ];
    for (spec, quirks, word) in cases {
        let codec = with_quirks(spec, quirks);
        let (theirs, n) = (codec.reference(Path::Faulty), dvec3(-0.7, -0.3, -0.6).normalize());
        let decoded = |n| theirs.load(theirs.store(n));
        let pixel =
            Pixel::new(codec.format, &theirs.store(n).to_array()[..2], false, decoded(n), 6)
                .unwrap();
        for found in [of_decoded(decoded), of_pixels(codec.format, None, &[pixel]).unwrap()] {
            assert_eq!(
                answer(&found),
                format!("fault: {}", spec.replace(':', " ")),
                "{:?}",
                found.report()
            );
            assert!(found.candidates[0].convention.contains(word));
        }
    }
}

#[test]
fn three_stored_components_are_not_taken_for_two() {
    let upper = || normals().into_iter().map(|n| n.filter(|n| n.z > 0.05));
    for spec in ["xyz:rgba8", "xyz:rgba16f", "xy:rgba8"] {
        assert_eq!(
            answer(&against(stored(&codec(spec)), upper())),
            format!("healthy: {} none", spec.replace(':', " "))
        );
    }
}

#[test]
fn a_hemisphere_that_is_lost_is_a_fault_by_every_route() {
    for encoding in <&Encoding>::all().filter(|it| it.domain == Domain::Hemisphere) {
        let codec = codec(&format!("{encoding}:rg8"));
        let directions = RoundTrip::directions();
        let codes: Vec<_> = directions.iter().map(|n| codec.store(*n)).collect();
        let trip = RoundTrip {
            format: codec.format(),
            normals: directions,
            written: codes.iter().map(|it| codec.format().load(*it)).collect(),
            decoded: codes.iter().map(|it| codec.load(*it)).collect(),
            stored: codes,
        };
        let routes = [
            against(stored(&codec), normals().into_iter()),
            of_decoded(|n| codec.load(codec.store(n))),
            of_round_trip(&trip).unwrap(),
        ];
        for report in routes.map(|it| it.report()) {
            assert!(
                report[0].starts_with("Fault.") && report[0].contains("hemisphere only"),
                "{report:?}"
            );
        }
    }
}

#[test]
fn noise_and_mistakes_outside_the_catalogue_match_nothing() {
    let (oct, random) = (codec("oct:rg8"), std::cell::RefCell::new(fastrand::Rng::with_seed(9)));
    let noise = || DVec3::from([(); 3].map(|()| random.borrow_mut().f64() - 0.5));
    let correct = |n| oct.load(oct.store(n));
    let mistakes: [(&str, &dyn Fn(DVec3) -> DVec3); 9] = [
        ("not been through a codec", &|n| n),
        ("disagree about the axes", &|n| correct(n) * dvec3(1.0, -1.0, 1.0)),
        ("octants", &|_| noise().normalize()),
        ("degrees off", &|n| (n + 0.08 * noise()).normalize()),
        ("-x+y-z", &|n| if n.z < 0.0 && n.x < 0.0 { correct(n).with_x(-n.x) } else { correct(n) }),
        ("constant bias", &|n| (correct(n) + dvec3(0.05, 0.0, 0.0)).normalize()),
        ("lengths are not 1", &|n| 0.8 * correct(n)),
        ("constant bias", &|n| oct.load(oct.store(n) * 255.0 / 256.0)),
        ("x 3 to 9 and y 53 to 55", &|n| if n == DVec3::X { DVec3::Z } else { correct(n) }),
    ];
    for (words, mistake) in mistakes {
        let found = of_decoded(mistake);
        assert!(
            !found.is_match() && found.report().concat().contains(words),
            "{words}: {:?}",
            found.report()
        );
    }
    for channels in [2, 3] {
        let codes =
            (0..WIDTH * HEIGHT * channels).map(|_| (255.0 * (noise().x + 0.5)).round() as f32);
        assert!(
            !against(
                texture(WIDTH, channels, Element::Unsigned(8), codes.collect()),
                normals().into_iter()
            )
            .is_match()
        );
    }
}

#[test]
fn nans_round_one_pole_are_a_fault_of_their_own() {
    let oct = codec("oct:rg8");
    let found = of_decoded(|n: DVec3| if n.z < -0.9 { DVec3::NAN } else { oct.load(oct.store(n)) });
    assert_eq!(answer(&found), "fault: oct rg8 none");
    assert!(has_finding(&found, "not-finite"));
}

#[test]
fn blank_or_flat_data_cannot_tell() {
    let flat = || (0..WIDTH * HEIGHT).map(|pixel| Some([DVec3::Y, DVec3::X][pixel % 2]));
    let black = texture(WIDTH, 4, Element::Unsigned(8), vec![0.0; 4 * WIDTH * HEIGHT]);
    for (found, kind) in [
        (against(black, normals().into_iter()), "blank"),
        (against(floats(WIDTH, flat()), flat()), "few-directions"),
    ] {
        assert_eq!((found.kind(), found.findings[0].kind), (Kind::Insufficient, kind));
    }
}

#[test]
fn eight_bits_in_sixteen_are_not_healthy() {
    let values = stored(&codec("xyz:rgba8")).values.iter().map(|code| 257.0 * code).collect();
    let found = against(texture(WIDTH, 4, Element::Unsigned(16), values), normals().into_iter());
    assert!(
        !found.is_match() && found.findings[0].kind == "coarser-than-format",
        "{:?}",
        found.report()
    );
}

#[test]
fn dds_formats_are_read_by_their_names_with_any_pitch() {
    use ddsfile::DxgiFormat::*;
    let cases = [
        (R11G11B10_Float, &[0xC0, 0x03, 0x1C, 0x68][..], &[1.0, 0.5, 0.25][..]),
        (B8G8R8A8_UNorm_sRGB, &[1, 2, 3, 4], &[3.0, 2.0, 1.0, 4.0]),
        (R10G10B10A2_Typeless, &[0x01, 0x08, 0x30, 0xC0], &[1.0, 2.0, 3.0, 3.0]),
        (R8G8_SNorm, &[0xFF, 0x7F], &[-1.0, 127.0]),
        (D24_UNorm_S8_UInt, &[1, 0, 1, 9], &[65537.0]),
        (D32_Float_S8X24_UInt, &[0, 0, 0, 0x3F, 9, 0, 0, 0], &[0.5]),
    ];
    for (format, pixel, expected) in cases {
        let mut file = ddsfile::Dds::new_dxgi(ddsfile::NewDxgiParams {
            height: 2,
            width: 1,
            depth: None,
            format,
            mipmap_levels: None,
            array_layers: None,
            caps2: None,
            is_cubemap: false,
            resource_dimension: ddsfile::D3D10ResourceDimension::Texture2D,
            alpha_mode: ddsfile::AlphaMode::Unknown,
        })
        .unwrap();
        (file.data, file.header.pitch) =
            ([pixel, &[0xEE; 3]].concat().repeat(2), Some(pixel.len() as u32 + 3));
        let mut bytes = Vec::new();
        file.write(&mut bytes).unwrap();
        assert_eq!(
            load::texels::from_dds(&bytes).unwrap().values,
            expected.repeat(2),
            "{format:?}"
        );
        assert!(load::texels::from_dds(&bytes[..bytes.len() - 7 - pixel.len()]).is_err());
    }
}

#[test]
fn one_pixel_names_each_decoders_fault_or_asks_for_a_better_one() {
    let format = Choice::first();
    let pixel = |spec: &str, n: DVec3| {
        let trip = codec(spec).trace(n).unwrap();
        Pixel::new(format, &trip.stored, false, (trip.decoded * 1e4).round() / 1e4, 4).unwrap()
    };
    let (lower, upper) = (dvec3(0.2, -0.4, -0.9), dvec3(0.2, 0.4, 0.9));
    let of = |spec: &str, normals: &[DVec3]| {
        of_pixels(format, None, &Vec::from_iter(normals.iter().map(|n| pixel(spec, *n)))).unwrap()
    };
    for fault in
        <&Fault>::all().filter(|it| it.is_of_decoder() && it.check_needs_no_frame().is_ok())
    {
        assert_eq!(
            answer(&of(&format!("oct:rg8:{fault}"), &[lower])),
            format!("fault: oct rg8 {fault}")
        );
    }
    let healthy = of("oct:rg8", &[lower]);
    assert_eq!(
        (answer(&healthy).as_str(), healthy.tested()),
        ("healthy: oct rg8 none", &[TestedStage::Decoder][..])
    );
    let unsure = of("oct:rg8:no-unfold", &[upper]);
    assert!(
        unsure.kind() == Kind::Insufficient
            && unsure.untested.iter().any(|it| it.name == "no-unfold")
    );
    assert!(unsure.report().concat().contains("Next try a pixel that faces -Z"));
    assert_eq!(answer(&of("oct:rg8:no-unfold", &[upper, lower])), "fault: oct rg8 no-unfold");
    for decoded in [dvec3(0.6, 0.0, 0.8), dvec3(0.199, -0.398, 0.896), DVec3::X, DVec3::NEG_Z] {
        let found = of_pixels(
            format,
            None,
            &[Pixel::new(format, &[221.0, 17.0], false, decoded, 3).unwrap()],
        )
        .unwrap();
        assert!(!found.is_match(), "{:?}", found.report());
    }
}
