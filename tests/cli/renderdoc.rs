//! Captures, replayed with RenderDoc's own Python module.

use super::*;

/// Debian's module is for the system's Python.
pub fn replay(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/replay.py");
    let said = succeeded(
        sandbox.program("/usr/bin/python3").arg(script).args(arguments).output().unwrap(),
    );
    serde_json::from_str(said.lines().find(|line| line.starts_with('{')).unwrap()).unwrap()
}

#[test]
#[cfg_attr(not(feature = "desktop-tests"), ignore = "needs --features desktop-tests")]
fn a_capture_holds_the_dumps_bytes_under_the_formats_name() {
    let sandbox = Sandbox::new();
    for (format, vulkan) in [("rg8", "R8G8_UNORM"), ("rg16", "R16G16_UNORM")] {
        sandbox.text(&format!("render --scene armor --size 160x90 --format {format} --fault no-unfold --out a.png --dump d --capture a.rdc"));
        sandbox.write(
            "view.glsl",
            sandbox.text(&format!("export --language renderdoc --format {format}")),
        );
        let found = replay(&sandbox, &["a.rdc", "view.glsl"]);
        assert!(
            found["format"] == vulkan && found["name"].as_str().unwrap().contains(format),
            "{found}"
        );
        assert!(
            found["unnamed"][0].is_null()
                && found["passes"].to_string().contains(r#""geometry","lighting""#)
                && found["visualiser"] == "built",
            "{found}"
        );
        assert!(found["source"].as_str().unwrap().contains("// FAULT: z is right"));
        let bytes = fs::read(sandbox.path("normal.bin")).unwrap();
        assert!(
            bytes.len() >= 2 * 160 * 90
                && fs::read(sandbox.path("d/stored.npy")).unwrap().ends_with(&bytes)
        );
        assert_eq!(
            diagnose::verdict(&sandbox.json("diagnose normal.dds --reference d/reference.npy")),
            format!("healthy: oct {format} none")
        );
    }
}

#[test]
#[cfg_attr(not(feature = "desktop-tests"), ignore = "needs --features desktop-tests")]
fn a_capture_names_faults_of_either_pass_with_no_other_input() {
    let sandbox = Sandbox::new();
    for (flags, expected) in [
        ("--scene sphere", "healthy: oct rg8 none"),
        ("--scene axes --fault sign-zero", "fault: oct rg8 sign-zero"),
        (
            "--scene armor --space view --format rg16 --fault no-normalize",
            "fault: oct rg16 no-normalize",
        ),
        ("--scene armor", "healthy: oct rg8 none"),
        // The codec is correct, and is given normals that point into their surfaces.
        ("--scene armor --fault no-backface-flip", "unexplained"),
    ] {
        sandbox.text(&format!("render {flags} --size 320x200 --out a.png --capture a.rdc"));
        let report = sandbox.json("diagnose a.rdc --out errors.png");
        assert_eq!(diagnose::verdict(&report), expected, "{report}");
        has_keys(&report["capture"], "target format depth written_by read_by");
    }
    sandbox.refuses("diagnose a.rdc --target nonesuch", 1, "choose --target from");
    fs::copy(sandbox.path("a.png"), sandbox.path("picture.rdc")).unwrap();
    sandbox.refuses("render --out b.png --capture picture.rdc", 1, "is not a RenderDoc capture");
    sandbox.write("cut.rdc", "RDOC");
    sandbox.refuses("diagnose cut.rdc", 1, "cut.rdc: RenderDoc cannot replay");
}

#[test]
#[cfg_attr(not(feature = "desktop-tests"), ignore = "needs --features desktop-tests")]
fn a_capture_of_the_whole_frame_names_its_passes_and_is_read_rightly() {
    let sandbox = Sandbox::new();
    let capture = |flags: &str| {
        // With no --validate, which objects to how RenderDoc itself saves a texture's mip levels.
        let arguments = format!(
            "render --scene hall --size 320x192 --frames 3 {flags} --out a.png --capture a.rdc"
        );
        succeeded(
            sandbox
                .program(env!("CARGO_BIN_EXE_octalab"))
                .args(arguments.split_whitespace())
                .output()
                .unwrap(),
        );
        diagnose::verdict(&sandbox.json("diagnose a.rdc"))
    };
    assert_eq!(capture("--dump d"), "healthy: oct rg8 none");
    sandbox.write("view.glsl", sandbox.text("export --language renderdoc"));
    let found = replay(&sandbox, &["a.rdc", "view.glsl"]);
    let passes = found["passes"].as_array().unwrap();
    for pass in "geometry,shadow map,shadows,ssao,lights,lighting,ssr,taa,display".split(',') {
        assert_eq!(passes.iter().filter(|it| *it == pass).count(), 1, "{pass}: {found}");
    }
    assert!(found["unnamed"][0].is_null(), "{found}");
    let [dumped, captured] =
        ["d/stored.npy", "normal.bin"].map(|it| fs::read(sandbox.path(it)).unwrap());
    assert!(dumped.ends_with(&captured));
    assert_eq!(capture("--fault no-unfold"), "fault: oct rg8 no-unfold");
    assert_eq!(capture("--fault ssr-wrong-decoder"), "fault: oct rg8 wrong-decoder");
}

#[test]
#[cfg_attr(not(feature = "desktop-tests"), ignore = "needs --features desktop-tests")]
fn a_depth_that_renderdoc_cannot_save_is_still_read() {
    let sandbox = Sandbox::new();
    sandbox.text("render --scene sphere --size 320x200 --out a.png --capture a.rdc");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/with_d24.py");
    succeeded(sandbox.program("/usr/bin/python3").args([script, "a.rdc"]).output().unwrap());
    assert_eq!(diagnose::verdict(&sandbox.json("diagnose a.rdc")), "healthy: oct rg8 none");
}

#[test]
#[cfg_attr(not(feature = "desktop-tests"), ignore = "needs --features desktop-tests")]
fn one_frame_gives_one_verdict_by_every_route() {
    let sandbox = Sandbox::new();
    let correct = diagnose::SCALAR_STYLE;
    let flat = "vec4 encode_normal(vec3 n) { return vec4(0.5 + 0.5 * n.xy, 0, 0); }
        vec3 decode_normal(vec4 t) { vec2 e = 2.0 * t.xy - 1.0; return normalize(vec3(e, sqrt(max(1.0 - dot(e, e), 0.0)))); }";
    for (glsl, expected) in [
        (correct, "healthy: oct rg8 none"),
        (&correct.replace("abs(old)", "abs(a)"), "fault: oct rg8 unfold-in-place"),
        (flat, "fault: xy rg8 none"),
    ] {
        sandbox.write("own.glsl", glsl);
        let codec = "--codec own.glsl --format rg8";
        sandbox.text(&format!(
            "render {codec} --scene sphere --size 320x200 --out a.png --dump d --capture a.rdc"
        ));
        for route in ["d", "d/decoded.npy --reference d/reference.npy", "a.rdc", codec] {
            let report = sandbox.json(&format!("diagnose {route}"));
            assert_eq!(diagnose::verdict(&report), expected, "{route}: {report}");
            assert_eq!(report["tested"], serde_json::json!(["encoder", "decoder"]));
        }
    }
}

#[test]
#[cfg_attr(not(feature = "desktop-tests"), ignore = "needs --features desktop-tests")]
fn a_capture_clears_no_decoder_that_it_did_not_prove() {
    let sandbox = Sandbox::new();
    let signed = |decoded: &str| {
        format!(
            "vec4 encode_normal(vec3 n) {{ return vec4(n, 0); }}\nvec3 decode_normal(vec4 t) {{ return {decoded}; }}"
        )
    };
    let flipped_last = diagnose::SCALAR_STYLE
        .replace("return vec3(a, b, h) /", "vec3 n = vec3(a, b, h) /")
        .replace("h * h);", "h * h); return n * vec3(1, -1, 1);");
    for (glsl, flags) in [
        (signed("abs(normalize(t.xyz))"), "--format rgba16f"),
        (signed("normalize(t.xzy)"), "--format rgba8-snorm"),
        (flipped_last, "--format rg8"),
        // Nothing in view has z < 0.
        (diagnose::SCALAR_STYLE.replace("if (h < 0.)", "if (false)"), "--format rg8 --eye 0,0,3"),
    ]
    .into_iter()
    .filter(|it| can_draw(it.1))
    {
        sandbox.write("own.glsl", &glsl);
        sandbox.text(&format!("render --codec own.glsl {flags} --scene sphere --size 320x200 --out a.png --capture a.rdc"));
        assert_eq!(diagnose::verdict(&sandbox.json("diagnose a.rdc")), "insufficient", "{glsl}");
    }
}
