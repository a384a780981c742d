//! Codecs in other engines' styles, from `tests/data/codecs`. Each has a fault under `BROKEN`.

use super::*;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    succeeded(sandbox.program("cp").arg("-r").arg(data("codecs/.")).arg(".").output().unwrap());
    sandbox
}

const UNITY: &str = "--codec unity/Normals.hlsl --define real=half";
const BEVY: &str = "--codec bevy.wgsl --encode to_word";

#[test]
fn each_style_has_the_built_in_figures_and_its_fault_is_named() {
    let sandbox = sandbox();
    let styles = [
        (
            &*format!("{UNITY} --encode ToSquare --decode FromSquare --format rg8-snorm"),
            "--format rg8-snorm",
            "no-unfold",
        ),
        (
            &format!("{UNITY} --decode FromSquare(texel.xy*2-1) --format rg8"),
            "--format rg8",
            "no-unfold",
        ),
        (
            "--codec unreal.ush --encode StoreNormal --decode LoadNormal --format rg16",
            "--format rg16",
            "no-swap",
        ),
        (
            "--codec falcor.slang --encode toWord --decode fromWord",
            "--format rg16-snorm",
            "no-sign-extension",
        ),
        (
            "--codec godot.glsl --encode to_square --decode from_square --format rg8",
            "--format rg8",
            "sign-zero",
        ),
        (
            "--codec three.glsl.js --encode toColor --decode fromColor --format rgba8",
            "--encoding xyz",
            "missing-remap",
        ),
        (
            &format!("{BEVY} --decode from_word --format r32ui"),
            "--encoding oct-packed",
            "no-unfold",
        ),
    ];
    for (flags, built_in, fault) in styles.into_iter().filter(|it| can_draw(it.1)) {
        let [own, ours] = [flags, built_in].map(|flags| number(&sandbox.json(&format!("measure --samples 20000 {flags}"))["results"][0]["error"]["mean_deg"]));
        assert!((own / ours - 1.0).abs() < 0.005, "{flags}: {own} and {ours}");
        assert_eq!(sandbox.json(&format!("diagnose {flags} --strict"))["verdict"], "healthy");
        let broken = sandbox.json(&format!("diagnose {flags} --define BROKEN"));
        assert!(
            broken["verdict"] == "fault" && broken["candidates"][0]["fault"] == fault,
            "{flags}: {broken}"
        );
    }
    let drawn = sandbox.json(&format!("render {BEVY} --decode from_word --scene sphere --view stored --size 64x64 --out a.png --dump d"));
    assert!(drawn["format"] == "r32ui" && number(&drawn["error"]["max_deg"]) < 0.06);
    assert_eq!(
        sandbox.json("diagnose d/stored.npy --reference d/reference.npy")["layout"],
        "r:0-11,12-23"
    );
}

#[test]
fn what_cannot_run_is_refused_by_name() {
    let sandbox = sandbox();
    let whole = |body: &str| {
        format!(
            "vec3 encode_normal(vec3 n) {{\n{body}\nreturn n; }}\nvec3 decode_normal(vec3 t) {{ return t; }}"
        )
    };
    sandbox.write("endless.glsl", whole("while (true) { n.x += 1.0; }"));
    sandbox.write(
        "endless.hlsl",
        whole("do { n.x = sin(n.x); } while (n.x < 2);").replace("vec3", "float3"),
    );
    sandbox.write("endless.wgsl", "fn spin(n: vec3f) -> vec3f { var v = n; loop { v *= 0.5; if v.x > 2 { break; } } return v; }");
    sandbox.write("pasted.glsl", whole("float\u{a0}a = 1.0;"));
    sandbox.write("lost.hlsl", "\n#include \"Gone.hlsl\"\n");
    sandbox.write("circle.glsl", "#include \"circle.glsl\"\n");
    let cases = [
        ("--codec unreal.ush", "fit --encode: StoreNormal"),
        (&format!("{UNITY} --decode Strengthened"), "'_Strength'"),
        (&format!("{UNITY} --decode Strengthened"), "'_Lookup'"),
        (&format!("{UNITY} --decode SampleBumps"), "unity/Normals.hlsl:9"),
        ("--codec three.glsl.js --decode fromScreen", "'gain', 'tNormal', 'vUv'"),
        (&format!("{BEVY} --decode amplified"), "'gain'"),
        (&format!("{BEVY} --decode turned"), "#import lines are not resolved"),
        ("--codec endless.glsl", "does not end"),
        ("--codec endless.hlsl", "does not end"),
        ("--codec endless.wgsl --encode spin", "does not end"),
        ("--codec pasted.glsl", "pasted.glsl:2: a no-break space"),
        ("--codec lost.hlsl", "lost.hlsl:2"),
        ("--codec circle.glsl", "circle"),
    ];
    for (flags, words) in cases {
        sandbox.refuses(&format!("render --size 8x8 --out a.png {flags}"), 1, words);
    }
}

#[test]
fn a_gate_fails_past_its_limit() {
    let sandbox = sandbox();
    let status = |arguments: &str| sandbox.command(arguments).output().unwrap().status.code();
    assert_eq!(status("measure --format rg16 --samples 5000 --max-error 0.01"), Some(0));
    assert_eq!(
        status("measure --format rg16 --samples 5000 --max-error 0.01 --precision half"),
        Some(1)
    );
    // Random directions never lie on an axis. The second's NaN is stored as the right code.
    let on_axis = |result: &str| {
        let first = format!("vec4 encode_normal(vec3 v) {{ if (v.z == -1.) return {result};");
        diagnose::SCALAR_STYLE.replace("vec4 encode_normal(vec3 v) {", &first)
    };
    for (result, expected) in [("vec4(0)", 0), ("vec4(.5)", 1), ("vec4(sqrt(v.z))", 1)] {
        sandbox.write("own.glsl", on_axis(result));
        let gate = "measure --codec own.glsl --format rg16 --samples 5000 --max-error 0.01";
        assert_eq!(status(gate), Some(expected), "{result}");
    }
    assert_eq!(
        status("diagnose --strict --format rg8 --stored 221,17 --decoded 0.571,-0.675,-0.467"),
        Some(1)
    );
}

const XYZ: &str = "float4 encode_normal(float3 n) { return float4(n * 0.5 + 0.5, 0); }
    float3 decode_normal(float4 t) { return normalize(t.xyz * 2 - 1); }\n";

fn as_glsl(hlsl: &str) -> String {
    hlsl.replace("float3", "vec3").replace("float4", "vec4")
}

#[test]
fn what_the_codec_does_not_call_is_never_in_the_way() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("José")).unwrap();
    let unused = "static const Unknown m = MISSING;\nstatic const float unused = undefined();\n";
    let scaled = XYZ.replace("* 0.5", "* half_of(1.0)");
    for (name, text) in [
        ("José/c.glsl", as_glsl(XYZ)),
        ("José/Maßstab.hlsl", "float half_of(float x) { return x / 2; }".into()),
        ("José/c.azsli", format!("#include \"Maßstab.hlsl\"\n{scaled}")),
        ("variadic.slang", format!("#define INFO(T, ...) \\\n  T(__VA_ARGS__)\nINFO(a, b, c)\n{XYZ}")),
        ("namespace.hlsli", format!("namespace wi {{ {unused} static const float half_unit = 0.5; }}\n{}", XYZ.replace("* 0.5", "* wi::half_unit"))),
        ("stride.sdsl", format!("namespace A.B {{ shader Pack : Base<4> {{ stage stream Odd o : O;\n{} }}; }}", XYZ.replacen("float4", "stage float4", 1))),
        ("missing.glsl", format!("#include \"gonePS\"\n#ifdef FOG\nvec3 fog() {{ return gone(); }}\n#endif\n{}", as_glsl(XYZ))),
        ("uses.glsl", as_glsl(&scaled)),
        ("helper.glsl", "float half_of(float x) { return x / 2.0; }".into()),
        ("uses.wgsl", "fn encode_normal(n: vec3f) -> vec3f { return n * HALF + HALF; }".into()),
        ("more.wgsl", "const HALF = 0.5;\nfn decode_normal(t: vec3f) -> vec3f { return normalize(t * 2 - 1); }".into()),
        ("own.glsl", format!("#define HALF 0.25\n#if !VULKAN && GL_ES && __VERSION__ == 100\n{}\n#endif", as_glsl(XYZ).replace("0.5", "HALF"))),
    ] {
        sandbox.write(name, text);
    }
    for codec in [
        "José/c.glsl",
        "José/c.azsli",
        "variadic.slang",
        "namespace.hlsli",
        "stride.sdsl",
        "missing.glsl",
        "uses.glsl --codec helper.glsl",
        "helper.glsl --codec uses.glsl",
        "uses.wgsl --codec more.wgsl",
        "own.glsl --define HALF=0.5 --define VULKAN=0 --define GL_ES --define __VERSION__=100",
    ] {
        sandbox.text(&format!(
            "measure --codec {codec} --format rgba16 --samples 500 --max-error 0.002"
        ));
    }

    let render = "render --size 8x8 --out a.png --codec";
    sandbox.write(
        "chooses.glsl",
        format!("#include \"config\"\n#ifdef FLIP\n#define n m\n#endif\n{}", as_glsl(XYZ)),
    );
    sandbox.refuses(&format!("{render} chooses.glsl"), 1, "depends on the macro FLIP");
    sandbox.write("calls.hlsl", format!("#define half_of(...) 0.5\n{scaled}"));
    sandbox.refuses(&format!("{render} calls.hlsl"), 1, "half_of is a variadic macro");
}
