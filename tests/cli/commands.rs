//! The flags, keys and files that scripts rely on.

use serde_json::json;

use super::*;

#[test]
fn list_names_everything() {
    let list = Sandbox::new().json("list");
    for section in ["encodings", "formats", "faults", "presets", "scenes", "views", "devices"] {
        let rows = list[section].as_array().unwrap();
        assert!(
            !rows.is_empty()
                && rows.iter().all(|row| row["name"].is_string() && row["summary"].is_string()),
            "{section}"
        );
    }
}

#[test]
fn probe_takes_negative_numbers_and_prints_each_step() {
    let sandbox = Sandbox::new();
    let probe = sandbox.json("probe 0.199007 -3.98015e-1 -.895533 --fault no-unfold");
    has_keys(&probe, "normal encoded decoded");
    assert_eq!(probe["stored"], json!([221, 17]));
    assert!((number(&probe["error_deg"]) - 36.8005).abs() < 1e-3);
    assert!(sandbox.text("probe -2 -4 -9").contains("0x22, 0x11"));
    assert_eq!(sandbox.json("probe 0 0 -1 --encoding oct-warped")["stored"], json!([127, 127]));
    assert_eq!(sandbox.json("probe 0 0 1 --preset unreal")["stored"], json!([512, 512, 1023]));
}

#[test]
fn render_dumps_what_it_reports() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("render --scene sphere --size 96x64 --eye -3,1,-1 --space view --compare unreal --out a.png --dump d");
    has_keys(&report, "encoding format fault device");
    has_keys(&report["error"], ERROR_KEYS);
    assert_eq!(sandbox.picture("a.png").dimensions(), (96, 64));
    let ((shape, reference), (_, decoded)) =
        (sandbox.array::<f32>("d/reference.npy"), sandbox.array::<f32>("d/decoded.npy"));
    assert_eq!((shape, sandbox.array::<u8>("d/stored.npy").0), (vec![64, 96, 3], vec![64, 96, 2]));
    let vectors = |values: &[f32]| {
        values.chunks(3).map(|n| glam::Vec3::from_slice(n).as_dvec3()).collect::<Vec<_>>()
    };
    let pairs = vectors(&reference)
        .into_iter()
        .zip(vectors(&decoded))
        .filter(|(truth, _)| truth.length() > 0.0);
    let angles: Vec<_> =
        pairs.map(|(a, b)| a.cross(b).length().atan2(a.dot(b)).to_degrees()).collect();
    assert_eq!(report["pixels"], angles.len());
    assert!(
        (number(&report["error"]["mean_deg"]) - angles.iter().sum::<f64>() / angles.len() as f64)
            .abs()
            < 1e-9
    );
    assert!(reference[(12 * 96 + 48) * 3 + 1] > 0.7, "rows run from the top");

    let contract: Value =
        serde_json::from_slice(&fs::read(sandbox.path("d/contract.json")).unwrap()).unwrap();
    for (key, value) in json!({ "version": 2, "rounding": "grid", "fov_deg": 45.0, "encoding": "oct", "format": "rg8", "fault": "none", "fold_axis": "z", "signed": false, "bits": 16, "space": "view" }).as_object().unwrap() {
        assert_eq!(&contract[key], value);
    }
    assert!(
        (number(&contract["world_to_view"][2][0]) + 3.0 / 11f64.sqrt()).abs() < 1e-9,
        "the last row points to the eye"
    );

    let dump = |format: &str| {
        sandbox.text(&format!("render --size 8x4 --format {format} --out a.png --dump {format}"))
    };
    for format in
        ["rg8-snorm", "rg16-snorm", "rgb10a2", "rgba16f"].into_iter().filter(|it| can_draw(it))
    {
        dump(format);
    }
    if can_draw("snorm") {
        assert_eq!(sandbox.array::<i8>("rg8-snorm/stored.npy").0, [4, 8, 2]);
        assert_eq!(sandbox.array::<i16>("rg16-snorm/stored.npy").0, [4, 8, 2]);
    }
    assert_eq!(sandbox.array::<u16>("rgb10a2/stored.npy").0, [4, 8, 4]);
    assert_eq!(sandbox.array::<half::f16>("rgba16f/stored.npy").0, [4, 8, 4]);
}

#[test]
fn with_no_display_the_demo_writes_a_new_picture_each_time() {
    let sandbox = Sandbox::new();
    for name in ["octalab-1.png", "octalab-2.png"] {
        assert!(sandbox.text("--size 64x36").contains(name));
        assert_eq!(sandbox.picture(name).dimensions(), (64, 36));
    }
}

#[test]
fn measure_reads_directions_and_prints_each_style() {
    let sandbox = Sandbox::new();
    fs::copy(data("directions-10k.txt"), sandbox.path("rows.txt")).unwrap();
    let report = sandbox.json("measure --directions rows.txt --plot sphere.png");
    let result = &report["results"][0];
    has_keys(result, "encoding format fault bits bytes_per_pixel floor_max_deg");
    assert_eq!(report["samples"], 10_000);
    assert!(
        (number(&result["error"]["mean_deg"]) - 0.3356).abs() < 2e-4
            && (number(&result["error"]["max_deg"]) - 0.9217).abs() < 2e-4
    );

    // In Fortran order, so that it is (0, 0, -1) and (1, 0, 0).
    let mut npy =
        b"\x93NUMPY\x01\x00\x39\x00{'descr': '<f8', 'fortran_order': True, 'shape': (2, 3)}\n"
            .to_vec();
    npy.extend([0.0_f64, 1.0, 0.0, 0.0, -1.0, 0.0].map(f64::to_le_bytes).concat());
    sandbox.write("rows.npy", npy);
    assert_eq!(
        sandbox.json("measure --directions rows.npy --format rg16f --fault sign-zero")["results"]
            [0]["worst_direction"],
        json!([0.0, 0.0, -1.0])
    );

    let hidden = &sandbox.json("measure --samples 5000 --fault sign-zero")["results"][0];
    assert!(
        number(&hidden["error"]["max_deg"]) < 1.0
            && number(&hidden["seams_error"]["max_deg"]) > 179.0
    );

    let all = sandbox.json("measure --all --format rgba8 --samples 5000 --plot bits.png");
    let order: Vec<_> = all["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| (number(&it["bits"]), number(&it["error"]["max_deg"])))
        .collect();
    assert!(order.len() >= 15 && order.is_sorted());
    assert!(
        sandbox.picture("sphere.png").width() > 500 && sandbox.picture("bits.png").width() > 500
    );
    assert!(sandbox.text("measure --samples 9 --csv").contains("\noct,rg8,sphere,16,2,0,"));
    assert!(
        sandbox.text("measure --samples 9 --markdown").contains("\n| oct | rg8 | sphere | 16 |")
    );
}

#[test]
fn bench_times_each_mode() {
    let report =
        Sandbox::new().json("bench --scene axes --size 64x64 --all --encoding xyz --frames 7");
    assert!(number(&report["first_frame_ms"]) > 0.0);
    let formats = if can_draw("snorm") { 6 } else { 5 };
    assert_eq!(report["results"].as_array().unwrap().len(), formats);
    for result in report["results"].as_array().unwrap() {
        has_keys(result, "encoding format bytes_per_pixel geometry_ms lighting_ms passes");
        assert!(number(&result["frame_ms_quartiles"][0]) <= number(&result["frame_ms"]));
    }
}

#[test]
fn a_codec_file_works_wherever_an_encoding_does() {
    let sandbox = Sandbox::new();
    let exported = sandbox.text("export --language glsl --format rg16");
    assert!(exported.contains("version:  1") && exported.contains("mean 0.0013"));
    // As a Windows editor saves it, and with names that the passes also use.
    let own = format!(
        "\u{feff}#version 330\n#define surface 1\nconst float PI = 3.0;\nfloat frame(float uv) {{ return uv; }}\n{exported}"
    );
    sandbox.write("own.glsl", own.replace('\n', "\r\n"));
    let errors = ["--codec own.glsl", ""].map(|codec| {
        sandbox.json(&format!(
                "render --scene armor --size 64x64 --format rg16 {codec} --out a.png"
            ))["error"]
                .clone()
    });
    assert_eq!(errors[0], errors[1]);
    sandbox.text("render --size 64x64 --view error --compare own.glsl:rg16 --out a.png");
    assert!(
        number(
            &sandbox.json("measure --codec own.glsl --format rg16 --samples 999")["results"][0]["error"]
                ["max_deg"]
        ) < 0.004
    );
    assert_eq!(
        sandbox.json("bench --codec own.glsl --size 8x8 --frames 1")["results"][0]["encoding"],
        "own.glsl"
    );

    sandbox.write("bad.glsl", "vec4 encode_normal(vec3 n) {\n    return vec4(n, 0.0);\n}\nvec3 decode_normal(vec4 t) { return oops; }\n");
    sandbox.refuses("render --codec bad.glsl --out a.png", 1, "bad.glsl:4: error: 'oops'");
    sandbox.write("half.glsl", "vec4 encode_normal(vec3 n) { return n.xyzz; }");
    sandbox.refuses("measure --codec half.glsl --samples 9", 1, "vec3 decode_normal(vec4 texel)");
    sandbox.write("narrow.glsl", "vec2 encode_normal(vec3 n) { return n.xy; }\n");
    sandbox.refuses("measure --codec narrow.glsl --samples 9", 1, "vec4 encode_normal(vec3 n)");
    assert!(!sandbox.text("export --language glsl").contains("true"));
}

#[test]
fn an_export_states_the_error_that_its_own_code_has() {
    let sandbox = Sandbox::new();
    let text = sandbox.text("export --language wgsl --format rg16f --prefix oct_");
    let (truncated, nearest) = (text.find("max 0.11").unwrap(), text.find("max 0.058").unwrap());
    assert!(
        truncated < nearest && text.contains("fn oct_fold(") && !text.contains("fn fold"),
        "{text}"
    );
    sandbox.refuses("export --language cpp --prefix 9-", 2, "must be a letter");
}

#[test]
fn an_environment_file_is_the_only_light() {
    let sandbox = Sandbox::new();
    let red = image::Rgb32FImage::from_pixel(30, 15, image::Rgb([0.5, 0.0, 0.0]));
    for name in ["red.hdr", "red.exr"] {
        red.save(sandbox.path(name)).unwrap();
        sandbox
            .text(&format!("render --scene sphere --environment {name} --size 32x32 --out a.png"));
        let [red, green, blue] = sandbox.picture("a.png")[(16, 16)].0;
        assert!(red.abs_diff(188) <= 1 && (green, blue) == (0, 0), "{red} {green} {blue}");
    }
    image::Rgb32FImage::new(8, 8).save(sandbox.path("square.hdr")).unwrap();
    sandbox.refuses("render --environment square.hdr --out a.png", 1, "square.hdr: it is 8x8");
    sandbox.refuses("render --environment a.png --out b.png", 1, "a.png: it is not a Radiance");
}

#[test]
fn completions_know_the_tables() {
    assert!(Sandbox::new().text("completions bash").contains("oct-warped"));
}

#[test]
fn dither_and_packed_vertices_are_flags_that_say_where_they_cannot_work() {
    let sandbox = Sandbox::new();
    let render = |flags: &str| format!("render --scene sphere --size 96x96 --out a.png {flags}");
    let mean = |flags| number(&sandbox.json(&render(flags))["error"]["mean_deg"]);
    assert!(mean("--rounding dither --compare oct:rg8") > 1.1 * mean("--compare oct:rg8:dither"));
    assert!(mean("--format rg16 --vertex-storage snorm8") > 0.05);
    sandbox.refuses(&render("--encoding oct-precise --rounding dither"), 2, "nothing to round");
    sandbox.refuses("probe 0 0 1 --rounding dither", 2, "only a frame");
    sandbox.refuses(
        &render("--vertex-storage snorm8 --fault qtangent-zero-w"),
        2,
        "--vertex-storage qtangent",
    );
}
