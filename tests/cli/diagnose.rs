//! `diagnose` on real files, and on GLSL in styles other than ours.

use serde_json::json;

use super::*;

/// The verdict, with the first candidate if it names one.
pub fn verdict(report: &Value) -> String {
    let (verdict, best) = (report["verdict"].as_str().unwrap(), &report["candidates"][0]);
    let is_match = ["healthy", "fault"].contains(&verdict);
    assert_eq!(report["match"], is_match);
    assert_eq!(report["tested"].as_array().unwrap().is_empty(), !is_match);
    if !is_match {
        return verdict.into();
    }
    has_keys(best, "convention explained");
    has_keys(&best["error"], ERROR_KEYS);
    let named = ["encoding", "format", "fault"].map(|key| best[key].as_str().unwrap());
    format!("{verdict}: {}", named.join(" "))
}

fn expected(codec: &str, fault: &str) -> String {
    format!("{}: {codec} {fault}", if fault == "none" { "healthy" } else { "fault" })
}

#[test]
fn the_renderers_own_faults_are_named_from_its_dumps() {
    let sandbox = Sandbox::new();
    let faults = "none no-unfold no-swap unfold-in-place double-remap missing-remap clamped-write truncate srgb-read bilinear no-normalize";
    for (scene, fault) in
        faults.split(' ').map(|fault| ("sphere", fault)).chain([("axes", "sign-zero")])
    {
        sandbox.text(&format!(
            "render --scene {scene} --size 160x120 --fault {fault} --out a.png --dump d"
        ));
        assert_eq!(
            verdict(&sandbox.json("diagnose d/decoded.npy --reference d/reference.npy")),
            expected("oct rg8", fault)
        );
    }
    sandbox.text("render --scene sphere --eye 0,0,-3 --size 160x120 --out a.png --dump d");
    let report = sandbox.json("diagnose d/stored.npy");
    assert!(
        report["verdict"] == "insufficient" && report["findings"][0]["kind"] == "range",
        "{report}"
    );
    assert_eq!(report["candidates"], json!([]));
    sandbox.text("render --scene sphere --size 160x120 --preset godot --out a.png --dump d");
    let whole = sandbox.json("diagnose d --out errors.png");
    assert_eq!(verdict(&whole), "healthy: best-fit rgba8 none");
    assert_eq!(whole["tested"], json!(["encoder", "decoder"]));
    assert!(sandbox.picture("errors.png").width() > 500);
    let stored = sandbox.json("diagnose d/stored.npy --reference d/reference.npy");
    assert_eq!(verdict(&stored), "healthy: best-fit rgba8 none");
    assert!(stored["candidates"][0]["convention"].as_str().unwrap().contains("(z, y, -x)"));
    let untested = stored["untested"].as_array().unwrap();
    assert!(untested.contains(&json!("missing-remap")) && !untested.contains(&json!("no-unfold")));
    assert_eq!(stored["tested"], json!(["encoder"]));
}

/// It was written by version 1 of the dump's format, and every later release must read it.
#[test]
fn a_released_dump_still_opens() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("d")).unwrap();
    for member in fs::read_dir(data("dump-v1")).unwrap().map(Result::unwrap) {
        fs::copy(member.path(), sandbox.path("d").join(member.file_name())).unwrap();
    }
    assert_eq!(verdict(&sandbox.json("diagnose d")), "fault: oct-warped rg8-snorm no-swap");
}

#[test]
fn pngs_and_exrs_are_read_as_they_are_saved() {
    let sandbox = Sandbox::new();
    sandbox.text("render --scene sphere --size 160x120 --format rg16 --out a.png --dump d");
    let (codes, normals) =
        (sandbox.array::<u16>("d/stored.npy").1, sandbox.array::<f32>("d/reference.npy").1);
    let texels: Vec<_> =
        codes.chunks(2).flat_map(|pixel| [pixel[0], pixel[1], 0, u16::MAX]).collect();
    let stored =
        image::DynamicImage::ImageRgba16(image::ImageBuffer::from_raw(160, 120, texels).unwrap());
    let mut halves = stored.to_rgba32f();
    halves.iter_mut().for_each(|value| *value = half::f16::from_f32(*value).into());
    stored.flipv().save(sandbox.path("wide.png")).unwrap();
    stored.to_rgb8().save(sandbox.path("narrow.png")).unwrap();
    halves.save(sandbox.path("halves.exr")).unwrap();
    let remapped = normals.iter().map(|value| (32767.5 * value + 32767.5).round() as u16).collect();
    image::ImageBuffer::<image::Rgb<u16>, Vec<_>>::from_raw(160, 120, remapped)
        .unwrap()
        .save(sandbox.path("truth.png"))
        .unwrap();
    image::Rgb32FImage::from_raw(160, 120, normals)
        .unwrap()
        .save(sandbox.path("truth.exr"))
        .unwrap();

    let wide = sandbox.json("diagnose wide.png --reference truth.png");
    assert_eq!(
        (verdict(&wide).as_str(), &wide["candidates"][0]["convention"]),
        ("fault: oct rg16 none", &json!("rows from the bottom"))
    );
    for (lossy, seems) in [("narrow.png", "oct in rg8."), ("halves.exr", "oct in rg16")] {
        let report = sandbox.text(&format!("diagnose {lossy} --reference truth.exr"));
        assert!(
            report.contains(seems)
                && report.contains("DDS")
                && report.contains("decoder was not tested"),
            "{report}"
        );
    }

    image::RgbImage::new(160, 120).save(sandbox.path("black.png")).unwrap();
    image::RgbImage::new(16, 12).save(sandbox.path("small.png")).unwrap();
    sandbox.write("cut.npy", &fs::read(sandbox.path("d/stored.npy")).unwrap()[..999]);
    sandbox.refuses("diagnose wide.png --reference black.png", 1, "no geometry");
    sandbox.refuses("diagnose small.png --reference truth.exr", 1, "16x12");
    sandbox.refuses("diagnose cut.npy --reference truth.exr", 1, "cut.npy: it is cut short");
}

#[test]
fn pixels_are_taken_as_a_debugger_shows_them() {
    let sandbox = Sandbox::new();
    let signed = sandbox
        .json("diagnose --stored 0x5D,0x92 --format rg8-snorm --decoded 0.2001,-0.4001,-0.8944");
    assert_eq!(verdict(&signed), "healthy: oct rg8-snorm none");
    for stored in [
        "221,17",
        "0xDD,0x11",
        "0.86667,0.06667",
        "0.86667,0.06667,0,1",
        "float2(0.86667,0.06667)",
        "0x3F5DDDDE,0x3D888889",
    ] {
        assert_eq!(
            verdict(&sandbox.json(&format!(
                "diagnose --stored {stored} --format rg8 --decoded 0.571,-0.675,-0.467"
            ))),
            "fault: oct rg8 no-unfold"
        );
    }
    // Several wrong decoders also give -Z for this corner.
    let corner = sandbox
        .json("diagnose --stored 1.00,1.00 --format rg8 --decoded float3(0.000,0.000,-1.000)");
    assert!(verdict(&corner) == "insufficient" && corner["candidates"][0]["encoding"] == "oct");
    let broken = sandbox.json("diagnose --stored 221,17 --format rg8 --decoded nan");
    assert!(broken["verdict"] == "unexplained" && broken["findings"][0]["kind"] == "not-finite");
    let y_up = sandbox.json("diagnose --format rg8-snorm --stored -127,0 --decoded -1,0,0 --stored 93,-110 --decoded 0.2001,-0.8944,-0.4001");
    assert!(
        verdict(&y_up) == "healthy: oct rg8-snorm none"
            && y_up["candidates"][0]["convention"].as_str().unwrap().contains("about Y"),
        "{y_up}"
    );
}

pub const SCALAR_STYLE: &str = "
vec4 encode_normal(vec3 v) {
    float sum = abs(v[0]) + abs(v[1]) + abs(v[2]), a = v[0] / sum, b = v[1] / sum;
    if (v[2] < 0.) { float kept = a; a = (1. - abs(b)) * (a < 0. ? -1. : 1.); b = (1. - abs(kept)) * (b < 0. ? -1. : 1.); }
    return vec4(a / 2. + .5, b / 2. + .5, 0, 1);
}
vec3 decode_normal(vec4 c) {
    float a = c.r + c.r - 1., b = c.g + c.g - 1., h = 1. - abs(a) - abs(b), old = a;
    if (h < 0.) { a = (1. - abs(b)) * (a < 0. ? -1. : 1.); b = (1. - abs(old)) * (b < 0. ? -1. : 1.); }
    return vec3(a, b, h) / sqrt(a * a + b * b + h * h);
}";

const Y_UP_STYLE: &str = "
vec2 wrap(vec2 p, float depth) { return p + clamp(depth, 0.0, 1.0) * (2.0 * step(0.0, p) - 1.0); }
vec4 encode_normal(vec3 n) { n /= dot(abs(n), vec3(1)); return fma(wrap(n.xz, -n.y), vec2(0.5), vec2(0.5)).xyxy; }
vec3 decode_normal(vec4 t) {
    vec2 p = mix(vec2(-1), vec2(1), t.xy);
    float up = 1.0 - dot(abs(p), vec2(1));
    p -= wrap(p, -up) - p;
    return normalize(vec3(p.x, up, p.y));
}";

#[test]
fn codecs_are_judged_by_what_they_do() {
    let sandbox = Sandbox::new();
    let cases = [
        (SCALAR_STYLE.into(), "healthy: oct rg8 none", "both correct"),
        (
            SCALAR_STYLE.replace("abs(old)", "abs(a)"),
            "fault: oct rg8 unfold-in-place",
            "in the decoder",
        ),
        (
            SCALAR_STYLE.replace("vec4(a / 2. + .5, b / 2. + .5", "vec4(a, b"),
            "fault: oct rg8 clamped-write",
            "outside the range",
        ),
        (
            SCALAR_STYLE.replace("abs(kept)) * (b < 0. ? -1. : 1.)", "abs(kept))"),
            "unexplained",
            "encoder is at fault",
        ),
        (
            SCALAR_STYLE.replace("vec3(a, b, h) /", "vec3(a, b, sqrt(h)) /"),
            "unexplained",
            "returns NaN",
        ),
        (
            SCALAR_STYLE.replace("vec3(a, b, h) /", "vec3(a, -b, h) /"),
            "unexplained",
            "disagree about the axes",
        ),
        (
            format!(
                "precision mediump float;{}",
                SCALAR_STYLE.replace("(vec4 c)", "(lowp vec4 c)")
            ),
            "healthy: oct rg8 none",
            "both correct",
        ),
        (Y_UP_STYLE.into(), "healthy: oct rg8 none", "fold is about Y"),
        (
            Y_UP_STYLE.replace("p -= wrap(p, -up) - p;", ""),
            "fault: oct rg8 no-unfold",
            "in the decoder",
        ),
        (
            Y_UP_STYLE.replace("(2.0 * step(0.0, p) - 1.0)", "sign(p)"),
            "fault: oct rg8 sign-zero",
            "in the encoder",
        ),
    ];
    for (glsl, expected, said) in cases {
        sandbox.write("own.glsl", glsl);
        let report = sandbox.json("diagnose --codec own.glsl --format rg8");
        assert!(
            verdict(&report) == expected && report["report"].to_string().contains(said),
            "{expected}, {said}: {}",
            report["report"]
        );
    }
}

#[test]
fn a_codec_is_judged_first_by_its_round_trip() {
    let sandbox = Sandbox::new();
    let codec = |encode: &str, decode: &str| {
        format!(
            "vec4 encode_normal(vec3 n) {{ {encode} }}\nvec3 decode_normal(vec4 t) {{ {decode} }}"
        )
    };
    let on_cube = codec(
        "vec3 a = abs(n); return vec4(0.5 + 0.5 * n / max(a.x, max(a.y, a.z)), 0);",
        "return normalize(2.0 * t.xyz - 1.0);",
    );
    let flat = codec(
        "return vec4(0.5 + 0.5 * n.xy, 0, 0);",
        "vec2 e = 2.0 * t.xy - 1.0; return normalize(vec3(e, sqrt(max(1.0 - dot(e, e), 0.0))));",
    );
    let disc = codec(
        "return vec4(0.5 + 0.5 * (n.xy == vec2(0) ? vec2(1, 0) : normalize(n.xy)) * distance(n, vec3(0, 0, 1)) / 2.0, 0, 0);",
        "vec2 e = 2.0 * t.xy - 1.0; return vec3(2.0 * e * sqrt(1.0 - dot(e, e)), 1.0 - 2.0 * dot(e, e));",
    );
    let signed = SCALAR_STYLE
        .replace("a / 2. + .5, b / 2. + .5", "a, b")
        .replace("c.r + c.r - 1.", "c.r")
        .replace("c.g + c.g - 1.", "c.g");
    let cases = [
        (&on_cube, "--format rgba8", "healthy: unknown rgba8 none", "largest error", 0.2..0.4),
        (&on_cube, "", "healthy: unknown rgba8 none", "both correct", 0.2..0.4),
        (&on_cube, "--format rg16", "unexplained", "degrees off", 90.0..180.1),
        (&signed, "", "healthy: oct rg8-snorm none", "both correct", 0.8..1.0),
        (&flat, "--format rg8", "fault: xy rg8 none", "hemisphere only", 179.0..180.1),
        (&disc, "--format rg16", "fault: spheremap rg16 unclamped-sqrt", "NaN", 179.0..180.1),
    ];
    for (glsl, flags, expected, words, worst) in cases.into_iter().filter(|it| can_draw(it.2)) {
        sandbox.write("own.glsl", glsl);
        let command = format!("diagnose --codec own.glsl {flags}");
        let report = sandbox.json(command.trim_end());
        assert!(
            verdict(&report) == expected
                && report["report"][0].as_str().unwrap().contains(words)
                && worst.contains(&number(&report["round_trip"]["error"]["max_deg"])),
            "{expected}: {report}"
        );
        let strict = sandbox.command(&format!("{} --strict", command.trim_end())).output().unwrap();
        assert_eq!(strict.status.success(), expected.starts_with("healthy"));
    }
}

#[test]
fn blended_codes_are_named_and_not_taken_for_negated_normals() {
    let sandbox = Sandbox::new();
    sandbox.text("render --scene decals --size 320x180 --fault blended-codes --out a.png --dump d");
    let report = sandbox.json("diagnose d");
    let kinds = Vec::from_iter(report["findings"].as_array().unwrap().iter().map(|it| &it["kind"]));
    assert!(
        kinds.contains(&&json!("blended-codes")) && !kinds.contains(&&json!("negated")),
        "{report}"
    );
}

#[test]
fn a_pixel_that_fits_two_causes_is_named_only_once_its_encoding_is_given() {
    let (sandbox, pixel) = (
        Sandbox::new(),
        "diagnose --stored 154,72,154 --format rgba8 --decoded 0.6714,0.3139,0.6714",
    );
    assert_eq!(verdict(&sandbox.json(pixel)), "insufficient");
    let given = sandbox.json(&format!("{pixel} --encoding oct-unity"));
    assert_eq!(verdict(&given), "fault: oct-unity rgba8 wrong-decoder");
}

#[test]
fn dither_changes_no_verdict_and_a_coarse_format_is_said_to_band() {
    let sandbox = Sandbox::new();
    for (fault, expected, words) in
        [("none", "healthy", "will band"), ("no-unfold", "fault", "no-unfold")]
    {
        sandbox.text(&format!("render --scene sphere --size 160x120 --rounding dither --fault {fault} --out a.png --dump d"));
        let report = sandbox.json("diagnose d");
        assert!(
            report["verdict"] == expected && report["report"][0].as_str().unwrap().contains(words),
            "{report}"
        );
    }
}
