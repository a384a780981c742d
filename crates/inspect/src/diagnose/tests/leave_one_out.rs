//! Each encoding and each fault is taken out of the catalogue in turn, and its data is given by each
//! route. Nothing that differs from it may be named.
//!
//! `LEAVE_OUT=1` runs every pair of a row and a route, and `SEED` picks other scenes.

use fastrand::Rng;
use glam::DMat3;

use super::{
    model::{AssumedCodec, Detail, Path, Quirks},
    scene::{Aid, Bumps, Scene, WIDTH},
    *,
};
use crate::{
    catalogue::{Domain, Encoding, Fault, angle_deg, directions},
    registry::Choice,
};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Route {
    Codes(Aid),
    Decoded(Aid),
    RoundTrip,
    Pixels,
}

const ROUTES: [Route; 8] = [
    Route::Codes(Aid::Reference),
    Route::Codes(Aid::ByteReference),
    Route::Codes(Aid::Depth),
    Route::Decoded(Aid::Reference),
    Route::Decoded(Aid::ByteReference),
    Route::Decoded(Aid::Depth),
    Route::RoundTrip,
    Route::Pixels,
];

/// The diagnosis, with the normals that went in and the codes that they became.
fn run(
    codec: &AssumedCodec,
    route: Route,
    known: Known,
    random: &mut Rng,
) -> (Diagnosis, Vec<(DVec3, DVec4)>) {
    let (reference, format) = (codec.reference(Path::Faulty), codec.format);
    let domain = codec.encoding.unwrap().domain;
    let (data, normals) = match route {
        Route::Codes(aid) | Route::Decoded(aid) => {
            let bumps =
                random.choice([Bumps::None, Bumps::Grain(0.12), Bumps::Waves(0.08)]).unwrap();
            let mut scene = Scene::new(random, bumps);
            let space = if domain == Domain::Hemisphere || random.bool() {
                scene.to_view
            } else {
                DMat3::IDENTITY
            };
            scene.hits.iter_mut().flatten().for_each(|hit| hit.normal = space * hit.normal);
            let normals: Vec<_> = scene.hits.iter().map(|hit| hit.map(|it| it.normal)).collect();
            let codes = normals.iter().map(|n| n.map(|n| reference.store(n)));
            let buffer = match route {
                Route::Codes(_) => {
                    target(WIDTH, format, &Vec::from_iter(codes.map(Option::unwrap_or_default)))
                }
                _ => floats(WIDTH, codes.map(|codes| codes.map(|it| reference.load(it)))),
            };
            (
                scene.observe(buffer, aid, random.u64(..), known),
                normals.into_iter().flatten().collect(),
            )
        }
        Route::RoundTrip | Route::Pixels => {
            let normals = if route == Route::Pixels {
                directions::uniform(6, domain)
            } else {
                RoundTrip::directions()
            };
            let stored: Vec<_> = normals.iter().map(|n| reference.store(*n)).collect();
            let decoded: Vec<_> = stored.iter().map(|it| reference.load(*it)).collect();
            let pixel = |(codes, n): (&DVec4, &DVec3)| {
                Pixel::new(format, &codes.to_array()[..format.channels()], false, *n, 4).unwrap()
            };
            let data = match route {
                Route::Pixels => load::pixels::observe(
                    format,
                    &Vec::from_iter(stored.iter().zip(&decoded).map(pixel)),
                ),
                _ => RoundTrip {
                    format,
                    normals: normals.clone(),
                    written: Vec::new(),
                    stored,
                    decoded,
                }
                .observe(&[TestedStage::Encoder, TestedStage::Decoder]),
            };
            let mut data = data.unwrap();
            (data.known.encodings, data.known.faults) = (known.encodings, known.faults);
            (data, normals)
        }
    };
    (diagnose(&data), normals.into_iter().map(|n| (n, reference.store(n))).collect())
}

/// What is wrong with the diagnosis, if anything.
fn objection(
    codec: &AssumedCodec,
    route: Route,
    found: &Diagnosis,
    samples: &[(DVec3, DVec4)],
) -> Option<&'static str> {
    let named = found.best.filter(|_| found.is_match())?;
    let is_rough = matches!(route, Route::Codes(Aid::Depth) | Route::Decoded(Aid::Depth));
    let [correct, own] = [Path::Correct, Path::Faulty].map(|path| codec.reference(path));
    let lit = |&(n, codes): &(DVec3, DVec4)| match route {
        Route::Codes(_) => (n, correct.load(codes)),
        Route::Pixels => (correct.load(codes), own.load(codes)),
        _ => (n, own.load(codes)),
    };
    let is_wrong = |(n, lit): &(DVec3, DVec3)| {
        angle_deg(*n, *lit) > if is_rough { 20.0 } else { 12.0 } || lit.length() < 0.8
    };
    let wrong = samples.iter().map(lit).filter(is_wrong).count();
    if found.kind() == Kind::Healthy && wrong * if is_rough { 100 } else { 1000 } > samples.len() {
        return Some("wrong normals are called healthy");
    }
    let loses_normals = codec.encoding.unwrap().domain == Domain::Hemisphere
        && samples.iter().any(|(n, _)| n.z < 0.0);
    // Two faults may give the same decoded normals.
    let theirs = named.codec.reference(Path::Faulty);
    let is_same =
        |n: &DVec3| theirs.load(theirs.store(*n)).distance(own.load(own.store(*n))) < 0.05;
    let is_twin = matches!(route, Route::Decoded(_))
        && codec.is_large
        && directions::uniform(200, Domain::Sphere).iter().all(is_same);
    if !is_twin
        && (named.codec.is_faulty()
            || named.layout.is_upside_down
            || found.kind() == Kind::Fault && !loses_normals)
    {
        return Some("a fault is named that it does not have");
    }
    // No rotation changes the distance between two normals.
    let as_named = |codes: DVec4| named.codec.reference(Path::Correct).load(codes);
    let mut distinct: Vec<_> = samples.iter().step_by(7).map(|(_, codes)| *codes).collect();
    distinct.dedup();
    let gaps = distinct.iter().zip(distinct.iter().cycle().skip(distinct.len() / 3));
    let squares = gaps.map(|(a, b)| {
        (as_named(*a).distance(as_named(*b)) - correct.load(*a).distance(correct.load(*b))).powi(2)
    });
    let difference = (squares.sum::<f64>() / distinct.len() as f64).sqrt().to_degrees();
    (!matches!(route, Route::Decoded(_))
        && named.predicts_codes()
        && difference > if is_rough { 8.0 } else { 1.0 })
    .then_some("another encoding is named")
}

#[test]
fn nothing_else_is_named_for_a_row_that_is_left_out() {
    let variable = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let (one_in, mut random) = (variable("LEAVE_OUT", 6), Rng::with_seed(variable("SEED", 1)));
    let plain = |encoding: &'static Encoding, format| {
        AssumedCodec::new(encoding, <&Format>::named(format).unwrap(), Quirks::default())
    };
    let mut rows: Vec<_> = <&Encoding>::all().map(|it| plain(it, it.default_format)).collect();
    for fault in Fault::of_codecs() {
        let hosts =
            [("oct", "rg8"), ("oct", "rg16-snorm"), ("spheremap", "rg16"), ("xyz", "rgba8")];
        let hosts = hosts.map(|(encoding, format)| plain(Choice::named(encoding).unwrap(), format));
        // A filter needs the neighbours of each pixel, which most routes lack.
        let faulty = hosts.iter().flat_map(|it| it.with_faults(&Known::default()));
        rows.extend(random.choice(Vec::from_iter(
            faulty.filter(|it| it.fault == fault && it.filter().is_none()),
        )));
    }

    let (mut failures, mut count) = (Vec::new(), 0);
    for (codec, route) in rows.iter().flat_map(|it| ROUTES.map(|route| (it, route))) {
        // Two pairings are left out. Pixels cannot show an encoder's fault. And with `wrong-decoder` out of
        // the catalogue, a pixel of it is rightly taken for the other encoding's correct one.
        let is_in_decoder = codec.fault.is_of_decoder() && codec.detail == Detail::None;
        if random.u64(..one_in) > 0 || route == Route::Pixels && codec.is_faulty() && !is_in_decoder
        {
            continue;
        }
        let mut known = Known::default();
        known.faults.retain(|it| *it != codec.fault);
        known.encodings.retain(|it| codec.is_faulty() || Some(*it) != codec.encoding);
        let (found, samples) = run(codec, route, known, &mut random);
        count += 1;
        failures.extend(objection(codec, route, &found, &samples).map(|objection| {
            format!(
                "{:?} {} {} {:?} by {route:?}: {objection}\n    {}",
                codec.encoding,
                codec.format,
                codec.fault,
                codec.detail,
                found.report()[0]
            )
        }));
    }
    println!("{count} cases, {} wrong", failures.len());
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
