//! The reference against the figures of float64 models, and the claims about `oct-warped`.

use glam::{DVec3, dvec3, dvec4};
use proptest::prelude::*;

use super::{directions::AXES, *};
use crate::{fixtures::*, registry::Choice};

/// Every encoding in every format that can hold it.
fn every_codec() -> impl Iterator<Item = Reference> {
    <&Encoding>::all().flat_map(|encoding| {
        <&Format>::all()
            .filter(|format| encoding.rejection_reason(format).is_none())
            .map(move |format| Reference::new(encoding, format, Fault::none()))
    })
}

fn error_over(codec: &Reference, normals: impl IntoIterator<Item = DVec3>) -> ErrorSummary {
    ErrorSummary::of(normals.into_iter().map(|n| (n, codec.load(codec.store(n)))))
}

fn error_at(spec: &str, n: DVec3) -> f64 {
    codec(spec).trace(n).unwrap().error_deg
}

const FIXED_POINT: DVec3 = dvec3(0.199007, -0.398015, -0.895533);

#[test]
fn the_reference_has_every_figure() {
    check_figures(|_| true, |spec, normals| error_over(&codec(spec), normals.iter().copied()));
}

#[test]
fn the_fixed_point_is_stored_exactly_and_more_bits_do_not_fix_a_missing_unfold() {
    let trace = codec("oct:rg8").trace(FIXED_POINT).unwrap();
    assert!(
        (trace.encoded[0] - 0.733333).abs() < 1e-6 && (trace.encoded[1] + 0.866667).abs() < 1e-6
    );
    assert_eq!(trace.stored, [221.0, 17.0]);
    assert!(trace.error_deg < 1e-4);
    for spec in ["oct:rg8:no-unfold", "oct:rg16:no-unfold"] {
        assert!((error_at(spec, FIXED_POINT) - 36.8005).abs() < 1e-3);
    }
}

#[test]
fn the_poles_and_the_equator_have_their_places() {
    let encoded = |n| codec("oct:rg8").trace(n).unwrap().encoded;
    assert_eq!(encoded(DVec3::Z), [0.0, 0.0]);
    assert_eq!(encoded(DVec3::NEG_Z), [1.0, 1.0]);
    assert_eq!(encoded(-DVec3::Z), [1.0, 1.0], "-0 has the sign +1 too");
    assert_eq!(
        encoded(dvec3(-3.0, 1.0, 0.0)).iter().map(|e| (e * 1e9).round() / 1e9).collect::<Vec<_>>(),
        [-0.75, 0.25]
    );
    assert!((error_at("oct:rg8", DVec3::Z) - 0.320).abs() < 1e-3);
    for spec in ["oct:rg8-snorm", "oct:rg16-snorm", "oct-warped:rg8-snorm"] {
        assert_eq!(error_over(&codec(spec), AXES).max_deg, 0.0);
    }
    for (x, y) in [(0.0, 0.0), (0.0, 255.0), (255.0, 0.0), (255.0, 255.0)] {
        assert_eq!(codec("oct:rg8").load(dvec4(x, y, 0.0, 0.0)), DVec3::NEG_Z);
    }
}

#[test]
fn the_published_sample_gives_its_results() {
    let numbers = |line: &str| {
        DVec3::from_slice(&line.split(' ').map(|word| word.parse().unwrap()).collect::<Vec<_>>())
            .normalize()
    };
    let sample: Vec<_> = include_str!("../../../../tests/data/directions-10k.txt")
        .lines()
        .skip(1)
        .map(numbers)
        .collect();
    assert_eq!(sample.iter().filter(|n| n.z < -0.05).count(), 4687);
    let error = error_over(&codec("oct:rg8"), sample.iter().copied());
    assert!(
        (error.mean_deg - 0.3356).abs() < 1e-4 && (error.max_deg - 0.9217).abs() < 1e-4,
        "{error:?}"
    );
    let broken = codec("oct:rg8:no-unfold");
    let unquantised = sample
        .iter()
        .map(|&n| (n, broken.decode(steps::padded(f64s::oct::encode(n.into())).into())));
    assert!((ErrorSummary::of(unquantised).max_deg - 54.2205).abs() < 1e-3);
}

#[test]
fn snorm_maxima_meet_their_closed_forms() {
    let normals = directions::uniform(1_000_000, Domain::Sphere);
    for (spec, radians) in [
        ("oct:rg8-snorm", 3.0 / (2f64.sqrt() * 127.0)),
        ("oct-precise:rg8-snorm", 2f64.sqrt() / 127.0),
    ] {
        let ratio =
            error_over(&codec(spec), normals.iter().copied()).max_deg / radians.to_degrees();
        assert!((0.98..=1.0001).contains(&ratio), "{spec}: {ratio}");
    }
}

#[test]
fn the_lower_bound_has_its_values() {
    for (bits, mean, max) in
        [(16, 0.2993, 0.4922), (24, 0.01870, 0.03076), (32, 0.001169, 0.001923)]
    {
        assert!((lower_bound_mean_deg(bits, Domain::Sphere) / mean - 1.0).abs() < 5e-4);
        assert!((lower_bound_max_deg(bits, Domain::Sphere) / max - 1.0).abs() < 5e-4);
        assert!(
            (lower_bound_max_deg(bits, Domain::Hemisphere) * 2f64.sqrt() / max - 1.0).abs() < 5e-4
        );
    }
}

#[test]
fn each_fault_has_its_signature_and_none_has_none_of_them() {
    let normals = directions::uniform(20_000, Domain::Sphere);
    let over = |fault: &str, keep: fn(&DVec3) -> bool| {
        error_over(&codec(&format!("oct:rg8:{fault}")), normals.iter().copied().filter(keep))
    };
    for fault in ["no-unfold", "no-swap", "unfold-in-place"] {
        assert!(over(fault, |n| n.z > 0.01).max_deg < 0.95, "{fault}");
        assert!(over(fault, |n| n.z < 0.0).mean_deg > 15.0, "{fault}");
        assert!(over(fault, |_| true).max_length_error < 1e-12, "{fault}");
    }
    assert!(over("clamped-write", |n| n.x > 0.0 && n.y > 0.0).max_deg < 0.5);
    assert!((over("no-normalize", |_| true).max_length_error - 0.4226).abs() < 1e-3);
    assert!(error_at("oct:rg8:sign-zero", DVec3::NEG_Z) > 179.0);
    assert!((error_at("oct:rg8:sign-zero", dvec3(0.0, 0.6, -0.8)) - 53.0).abs() < 0.5);
    let bias = |spec| {
        let offsets = normals
            .iter()
            .map(|&n| codec(spec).trace(n).unwrap())
            .map(|trace| trace.stored[0] - 255.0 * trace.written[0]);
        offsets.sum::<f64>() / normals.len() as f64
    };
    assert!((bias("oct:rg8:truncate") + 0.5).abs() < 0.01 && bias("oct:rg8").abs() < 0.01);

    let correct = error_over(
        &codec("oct:rg8"),
        normals.iter().copied().chain(directions::special(Domain::Sphere)),
    );
    assert!(correct.max_deg < 0.95 && correct.max_length_error < 1e-12);
}

#[test]
fn hemisphere_encodings_lose_the_sign_and_xy_is_worst_at_the_equator() {
    for spec in ["hemi-oct:rg8-snorm", "xy:rg8"] {
        assert!(error_at(spec, DVec3::NEG_Z) > 179.0);
    }
    assert!(
        error_over(&codec("xy:rg8"), directions::uniform(100_000, Domain::Hemisphere)).worst.z
            < 0.12
    );
}

#[test]
fn stereographic_codes_hold_z_down_to_their_margin() {
    let at = |z: f64| error_at("stereographic:rg16", dvec3((1.0 - z * z).sqrt(), 0.0, z));
    assert!(at(-0.51) < 0.002 && at(-0.53) > 0.5);
}

#[test]
fn what_points_nowhere_and_codes_outside_the_square_are_refused() {
    for bad in [DVec3::ZERO, DVec3::NAN, dvec3(f64::INFINITY, 0.0, 1.0)] {
        assert!(codec("oct:rg8").trace(bad).is_err());
    }
    assert_eq!(codec("oct:rg8").trace(FIXED_POINT * 1e300).unwrap().stored, [221.0, 17.0]);
    for (spec, codes) in [
        ("oct:rg8", [256.0, 0.0]),
        ("oct:rg8", [-1.0, 0.0]),
        ("oct:rg8", [1.5, 0.0]),
        ("oct:rg8-snorm", [0.0, 128.0]),
        ("oct:rg16f", [1.5, 0.0]),
    ] {
        assert!(codec(spec).format().checked_codes(&codes).is_err(), "{spec} {codes:?}");
    }
}

#[test]
fn twelve_bit_codes_lie_in_their_bytes() {
    // e = (0.733333, -0.866667) is (3549, 273) = (0xDDD, 0x111).
    assert_eq!(codec("oct-packed:rgba8").trace(FIXED_POINT).unwrap().stored, [221.0, 17.0, 29.0]);
    assert_eq!(codec("oct-packed:rgba8").trace(DVec3::Z).unwrap().stored, [0.0, 0.0, 136.0]);
    assert_eq!(codec("oct-unity:rgba8").trace(DVec3::Z).unwrap().stored, [255.0, 255.0, 119.0]);
}

/// The library is released, and so are its bytes.
#[test]
fn the_library_gives_these_exact_bytes() {
    use crate::codec::Channel;
    let n = glam::vec3(0.3, -0.5, 0.7).normalize();
    let codes = |encoding: &'static Encoding| {
        let n = if encoding.domain == Domain::Sphere { n.with_z(-n.z) } else { n };
        let format = Choice::named(encoding.default_format).unwrap();
        let codes = encoding.through_library(n, format).0;
        let reference = Reference::new(encoding, format, Fault::none());
        assert!(reference.store(n.as_dvec3()).to_array().starts_with(&codes));
        format!("{encoding} {}", probe::hex(format, &codes).replace("0x", "").replace(", ", ""))
    };
    assert_eq!(
        <&Encoding>::all().map(codes).collect::<Vec<_>>(),
        [
            "oct D41A",
            "oct-precise D419",
            "oct-warped 5697",
            "oct-equal-area 5796",
            "fibonacci CCE1",
            "spherical 56C7",
            "spheremap BD19",
            "stereographic 8D69",
            "hemi-oct EF44",
            "xy A93A",
            "oct-packed 549A1D",
            "oct-unity 54991D",
            "oct-signed 1BB0EF000",
            "xyz A93A1E",
            "best-fit B42805"
        ]
    );
    for bits in (0..=0x3C00).chain(0x8000..=0xBC00) {
        assert_eq!(Channel::HALF.unpack(bits), half::f16::from_bits(bits).to_f32());
        assert_eq!(Channel::HALF.pack(Channel::HALF.unpack(bits)), bits);
    }
    for encoding in <&Encoding>::all() {
        for bad in [glam::Vec3::ZERO, glam::Vec3::NAN, glam::Vec3::INFINITY, glam::Vec3::MAX] {
            assert!(
                <&Format>::all().filter(|format| format.kind != Kind::Uint).all(|format| encoding
                    .through_library(bad, format)
                    .0
                    .len()
                    == encoding.channels)
            );
        }
    }
}

/// What the codes mean is released, and must never change.
#[test]
fn warped_codes_keep_their_meaning() {
    let p = dvec3(32.0, -64.0, 31.0) / 127.0;
    let expected = (p * (1.0 - 0.8028 * p.abs() + 0.488 * p * p)).normalize();
    assert!(
        codec("oct-warped:rg8-snorm").load(dvec4(32.0, -64.0, 0.0, 0.0)).distance(expected) < 1e-15
    );
}

/// The codes' own grid cuts the sphere into triangles. No point of a triangle is further from its
/// corners than its circumradius, which bounds the covering radius from above. The largest
/// circumcircle holds no other code, so its centre attains the bound.
#[test]
fn the_covering_radius_of_warped_codes_is_under_0_52_degrees() {
    let codec = codec("oct-warped:rg8-snorm");
    let point = |x: i32, y: i32| codec.load(glam::ivec4(x, y, 0, 0).as_dvec4());
    let (mut radius, mut centre, mut area) = (0.0, DVec3::ZERO, 0.0);
    for (x, y) in (-127..127).flat_map(|x| (-127..127).map(move |y| (x, y))) {
        let mut cell = [point(x, y), point(x + 1, y), point(x + 1, y + 1), point(x, y + 1)];
        // The cut must run along the equator's direction in this quadrant.
        cell.rotate_left(usize::from((x >= 0) == (y >= 0)));
        for [a, b, c] in [[cell[0], cell[1], cell[2]], [cell[0], cell[2], cell[3]]] {
            area += 2.0 * a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a));
            let pole = (b - a).cross(c - a).normalize();
            if angle_deg(a, pole) > radius {
                (radius, centre) = (angle_deg(a, pole), pole);
            }
        }
    }
    assert!((area - Domain::Sphere.solid_angle()).abs() < 1e-9, "the triangles tile the sphere");
    assert!((radius - 0.5175).abs() < 1e-4, "{radius}");
    assert!(codec.code_points().all(|point| angle_deg(point, centre) > radius - 1e-9));
}

#[test]
fn searching_encoders_find_the_nearest_of_all_codes() {
    let random = directions::uniform(1500, Domain::Sphere);
    let near_poles = random[..300].iter().map(|n| (0.03 * n + DVec3::Z * n.z.signum()).normalize());
    let on_seams = directions::special(Domain::Sphere).into_iter().step_by(25);
    let normals: Vec<_> = random.iter().copied().chain(near_poles).chain(on_seams).collect();
    for spec in ["oct-warped:rg8-snorm", "fibonacci:rg8"] {
        let codec = codec(spec);
        let points: Vec<_> = codec.code_points().collect();
        for &n in &normals {
            let nearest =
                points.iter().map(|point| point.distance_squared(n)).fold(f64::MAX, f64::min);
            assert!(
                codec.load(codec.store(n)).distance_squared(n) <= nearest + 1e-15,
                "{spec} at {n}"
            );
        }
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_mode_round_trips_and_stays_put(components in [prop_oneof![4 => -1.0..1.0, 1 => Just(0.0)], prop_oneof![4 => -1.0..1.0, 1 => Just(0.0)], prop_oneof![4 => -1.0..1.0, 1 => Just(0.0)]]) {
        let Ok(n) = unit_direction(components.into()) else { return Ok(()) };
        for codec in every_codec().filter(|codec| codec.encoding().domain.holds(n)) {
            let (encoding, format) = (codec.encoding(), codec.format());
            let trace = codec.trace(n).unwrap();
            let is_singular = ["xy", "spheremap"].contains(&encoding.name);
            let limit = match encoding.name {
                _ if is_singular => 13.0,
                "stereographic" => 1.14,
                _ => 0.96,
            };
            // Its floats have 7 bits for the upper half of their range, and 6 in blue.
            let limit = if format.is_unsigned_float() { limit * if is_singular { 1.5 } else { 2.0 } } else { limit };
            prop_assert!(trace.error_deg < limit, "{encoding} {format}");
            prop_assert!((trace.decoded.length() - 1.0).abs() < 1e-12, "{encoding} {format}");
            prop_assert!(format.checked_codes(&trace.stored).is_ok(), "{encoding} {format}");
            if encoding.channels == 2 && !is_singular {
                prop_assert!(codec.trace(trace.decoded).unwrap().error_deg < 1e-6, "{encoding} {format}");
            }
        }
    }
}
