//! Each codec's GLSL against its f64 reference.

use super::{
    shaders::{Role, Shader},
    *,
};
use crate::{
    catalogue::{Domain, Encoding, ErrorSummary, Fault, Injection, directions},
    fixtures::check_figures,
    gpu::tests::with_gpu,
};

fn error_over(trip: &mut RoundTrip, mode: &Mode, normals: &[DVec3]) -> ErrorSummary {
    let given = normals.iter().map(|n| n.as_vec3().as_dvec3());
    ErrorSummary::of(given.zip(trip.send(mode, normals).unwrap().decoded().unwrap()))
}

fn agrees_with_the_reference(trip: &mut RoundTrip, mode: &Mode) {
    let random = directions::uniform(1500, Domain::Sphere);
    let special = directions::special(Domain::Sphere);
    let normals: Vec<_> = random
        .iter()
        .chain(&special[..6])
        .chain(special.iter().step_by(29))
        .map(|n| n.as_vec3().as_dvec3())
        .collect();
    let (codec, right) = (mode.reference().unwrap(), mode.without_fault().reference().unwrap());
    let returned = trip.send(mode, &normals).unwrap();
    let is_rough = !mode.encoding().unwrap().normalizes();
    let step = if mode.format().kind == crate::catalogue::Kind::Float {
        mode.format().float_spacing(2, 1.0).max(1e-3)
            / if mode.format().is_unsigned_float() { 2.0 } else { 1.0 }
    } else {
        1.0 / mode.format().codes_per_unit()
    };

    let mut same_codes = 0;
    for (index, (mut codes, decoded)) in
        returned.stored().unwrap().zip(returned.decoded().unwrap()).enumerate()
    {
        let (n, expected) = (normals[index], codec.store(normals[index].normalize()));
        (mode.channels()..4).for_each(|free| codes[free] = 0.0);
        same_codes += usize::from(
            index < random.len()
                && (codes == expected || right.load(codes).distance(right.load(expected)) < 1e-12),
        );
        // Where f32 and f64 fall to different sides of a tie, the codes are neighbours, or as near on the sphere.
        let is_near =
            (mode.format().load(codes) - mode.format().load(expected)).abs().max_element()
                < 1.01 * step;
        // Two lengths can tie as well, and clamping then hides that they point the same way.
        let is_tie =
            mode.to_string().starts_with("best-fit") && mode.fault().name == "clamped-write";
        assert!(
            is_near || is_tie || right.load(codes).distance(right.load(expected)) < 4.3 * step,
            "{mode} stores {n} as {codes}, not {expected}"
        );

        // A broken unfold jumps at the equator, and a code that lies on it may fall to either side.
        let expected = [1.0, 1.0 + 1e-6, 1.0 - 1e-6].map(|nudge| codec.load(codes * nudge));
        let is_same = |expected: &DVec3| {
            decoded.distance(*expected) < if is_rough { 1e-3 } else { 2e-5 }
                || (*expected == DVec3::ZERO && decoded.is_nan())
        };
        assert!(
            expected.iter().any(is_same),
            "{mode} decodes {codes} to {decoded}, not {}",
            expected[0]
        );
    }
    // Vulkan lets atan be several 16-bit steps off. Lavapipe's is a tenth of one, and SwiftShader's half.
    let least = if is_rough && mode.format().bits[0] == 16 { 0.4 } else { 0.98 };
    assert!(
        same_codes as f64 >= least * random.len() as f64,
        "{mode}: only {same_codes} codes are the same"
    );
}

/// In two halves, to use two cores.
fn every_mode_agrees(half: usize) {
    with_gpu(|gpu| {
        let mut trip = RoundTrip::new(gpu).unwrap();
        for correct in drawable(gpu, Mode::all()).skip(half).step_by(2) {
            let faults = <&Fault>::all().filter(|fault| fault.check_needs_no_frame().is_ok());
            faults
                .filter_map(|fault| correct.with_fault(fault).ok())
                .for_each(|mode| agrees_with_the_reference(&mut trip, &mode));
        }
    });
}

#[test]
fn even_modes_agree_with_the_reference_under_every_fault() {
    every_mode_agrees(0);
}

#[test]
fn odd_modes_agree_with_the_reference_under_every_fault() {
    every_mode_agrees(1);
}

#[test]
fn the_device_has_every_figure() {
    with_gpu(|gpu| {
        let mut trip = RoundTrip::new(gpu).unwrap();
        check_figures(
            |spec| is_available(gpu, mode(spec).format()),
            |spec, normals| error_over(&mut trip, &mode(spec), normals),
        );
    });
}

#[test]
fn warped_codes_are_within_0_52_degrees_on_the_device() {
    with_gpu(|gpu| {
        let normals =
            [directions::uniform(1_000_000, Domain::Sphere), directions::special(Domain::Sphere)]
                .concat();
        for mode in drawable(gpu, [mode("oct-warped:rg8-snorm")]) {
            let error = error_over(&mut RoundTrip::new(gpu).unwrap(), &mode, &normals);
            assert!(error.max_deg <= 0.52, "{error:?}");
        }
    });
}

#[test]
fn a_device_either_rounds_or_truncates_half_floats() {
    with_gpu(|gpu| {
        let unsnapped = mode("oct:rg16f").with_rounding(Rounding::Device).unwrap();
        let error = error_over(
            &mut RoundTrip::new(gpu).unwrap(),
            &unsnapped,
            &directions::uniform(200_000, Domain::Sphere),
        );
        assert!(
            [0.015, 0.035].iter().any(|mean| (error.mean_deg / mean - 1.0).abs() < 0.02),
            "{error:?}"
        );
    });
}

#[test]
fn the_lines_that_a_fault_quotes_are_the_ones_that_run() {
    let text = |mode: &Mode| {
        let shaders = [
            Shader::of("geometry.vert").choice(mode.fault()).choice(VertexStorage::OctDiamond),
            Shader::of("geometry.frag").codec(mode, Role::Writer),
            Shader::of("round_trip.frag").define("DIRECTIONS", 1).codec(mode, Role::Reader),
        ];
        shaders
            .map(|shader| {
                shader
                    .flag("UVS", true)
                    .flag("TANGENTS", true)
                    .flag("NORMAL_MAP", true)
                    .listing()
                    .unwrap()
            })
            .concat()
    };
    let correct = text(&Mode::default());
    assert!(
        !correct.contains("FAULT") && !correct.contains("#if") && !correct.contains("#include")
    );
    for fault in <&Fault>::all().filter(|fault| {
        matches!(
            fault.injection,
            Injection::Codec(_)
                | Injection::Filter
                | Injection::Surface
                | Injection::UndecodedFrame
        )
    }) {
        let broken = text(&Mode::default().with_fault(fault).unwrap());
        assert!(
            correct.contains(fault.right)
                && broken.contains(fault.wrong)
                && broken.contains("FAULT"),
            "{fault}"
        );
    }
}

#[test]
fn each_codec_file_works_as_it_is_pasted() {
    with_gpu(|gpu| {
        let (mut trip, normals) =
            (RoundTrip::new(gpu).unwrap(), directions::uniform(2000, Domain::Sphere));
        let own_formats = <&Encoding>::all().map(|it| mode(&format!("{it}:{}", it.default_format)));
        for built_in in drawable(gpu, own_formats) {
            let encoding = built_in.encoding().unwrap();
            let path = format!("{}/shaders/codecs/{encoding}.glsl", env!("CARGO_MANIFEST_DIR"));
            let file = CodecFile::plain(&path).unwrap();
            let glsl = std::fs::read_to_string(path).unwrap();
            assert!(!glsl.contains("FAULT") && !glsl.contains("#include"));
            let pasted =
                built_in.changed(Codec::File(file), built_in.format(), Fault::none()).unwrap();
            let [own, ours] = [&pasted, &built_in].map(|mode| trip.send(mode, &normals).unwrap());
            assert!(
                own.stored().unwrap().eq(ours.stored().unwrap())
                    && own.decoded().unwrap().eq(ours.decoded().unwrap()),
                "{encoding}"
            );
        }
    });
}

#[test]
fn the_public_library_stores_what_the_shaders_do() {
    with_gpu(|gpu| {
        let mut trip = RoundTrip::new(gpu).unwrap();
        for mode in drawable(gpu, Mode::all()) {
            let (encoding, normals) =
                (mode.encoding().unwrap(), directions::uniform(1000, mode.domain()));
            let returned = trip.send(&mode, &normals).unwrap();
            let is_same = |((n, stored), decoded): &((&DVec3, glam::DVec4), DVec3)| {
                let (codes, own) = encoding.through_library(n.as_vec3(), mode.format());
                stored.to_array().starts_with(&codes) && own.as_dvec3().distance(*decoded) < 1e-3
            };
            let same = normals
                .iter()
                .zip(returned.stored().unwrap())
                .zip(returned.decoded().unwrap())
                .filter(is_same)
                .count();
            let is_rough = !encoding.normalizes() && mode.format().bits[0] == 16;
            assert!(same >= if is_rough { 400 } else { 980 }, "{mode}: {same}");
        }
    });
}

#[test]
fn an_error_in_our_own_shader_names_its_file_and_line() {
    let broken = Shader::of("lighting.frag")
        .codec(&Mode::default(), Role::Reader)
        .choice(Shading::Lambert)
        .define("NORMAL_TARGET", 1)
        .define("COLOR_TARGET", 2)
        .define("DEPTH_TARGET", 3);
    let said = broken
        .define("FREE_CHANNELS", 1)
        .define("max", "oops")
        .spirv(crate::gpu::compiler::ShaderStage::Fragment)
        .unwrap_err()
        .to_string();
    let line = include_str!("../../../shaders/shading.glsl")
        .lines()
        .position(|line| line.contains("return max(dot("))
        .unwrap()
        + 1;
    assert!(said.contains(&format!("shading.glsl:{line}: error")), "{said}");
}

#[test]
fn the_pipelines_of_a_replaced_codec_file_are_freed() {
    with_gpu(|gpu| {
        let (mut renderer, settings) = built_in(gpu, "axes");
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("own.glsl");
        for save in 0..5 {
            std::fs::write(&path, format!("vec2 encode_normal(vec3 n) {{ return n.xy; }} vec3 decode_normal(vec2 t) {{ return vec3(t, {save}); }}")).unwrap();
            picture(&mut renderer, &settings.with_only(mode(path.to_str().unwrap())), SMALL);
            assert_eq!(renderer.pipelines.count(), 2);
        }
    });
}

/// The model rounds as NumPy's float16 does: after every operation, with `normalize` as one.
#[test]
fn half_precision_rounds_each_step_to_16_bits() {
    use half::f16;
    let model = |n: DVec3| {
        let [one, half, two] = [1.0, 0.5, 2.0].map(f16::from_f32);
        let (abs, sign) =
            (|t: f16| t.copysign(one), |t: f16| if t >= f16::ZERO { one } else { -one });
        let mirrored = |x: f16, y: f16, z: f16| {
            if z >= f16::ZERO {
                [x, y]
            } else {
                [(one - abs(y)) * sign(x), (one - abs(x)) * sign(y)]
            }
        };
        let [x, y, z] = n.as_vec3().to_array().map(f16::from_f32);
        let sum = abs(x) + abs(y) + abs(z);
        let codes = mirrored(x / sum, y / sum, z / sum)
            .map(|e| ((half * e + half).to_f32() * 65535.0).round_ties_even());
        let [u, v] = codes.map(|code| two * f16::from_f32(code / 65535.0) - one);
        let z = one - abs(u) - abs(v);
        let [x, y] = mirrored(u, v, z);
        glam::Vec3::from([x, y, z].map(f16::to_f32))
            .normalize()
            .map(|t| f16::from_f32(t).into())
            .as_dvec3()
    };
    with_gpu(|gpu| {
        let (mut mode, normals) = (mode("oct:rg16"), directions::uniform(20_000, Domain::Sphere));
        mode.precision = Precision::Half;
        let returned = RoundTrip::new(gpu).unwrap().send(&mode, &normals).unwrap();
        let same = normals
            .iter()
            .zip(returned.decoded().unwrap())
            .filter(|(n, decoded)| model(**n) == *decoded)
            .count();
        assert!(same > 19_900, "{same}");
    });
}

/// The validation layer checks each linked module as the driver gets it.
#[test]
fn linking_keeps_precise_and_capabilities() {
    use rspirv::{dr::Operand, spirv::Decoration};
    let folder = tempfile::tempdir().unwrap();
    let glsl = "vec4 encode_normal(vec3 n) { precise vec3 e = n * 0.5 + 0.5; return vec4(e, dFdxFine(n.x)); }
        vec3 decode_normal(vec4 t) { return normalize(2.0 * t.xyz - 1.0); }";
    let hlsl = glsl.replace("vec", "float").replace("dFdxFine", "ddx_fine");
    with_gpu(|gpu| {
        for (name, text, precision) in [
            ("a.glsl", glsl, Precision::Half),
            ("a.glsl", glsl, Choice::first()),
            ("a.hlsl", &hlsl, Choice::first()),
        ] {
            std::fs::write(folder.path().join(name), text).unwrap();
            let codec = Codec::File(CodecFile::plain(folder.path().join(name)).unwrap());
            let mut mode =
                Mode::new(codec, Choice::named("rgba8").unwrap(), Fault::none()).unwrap();
            mode.precision = precision;
            RoundTrip::try_out(gpu, &mode).unwrap();

            let shader = shaders::Shader::of("round_trip.frag")
                .define("DIRECTIONS", 1)
                .codec(&mode, shaders::Role::Writer);
            let module = rspirv::dr::load_words(
                shader.spirv(crate::gpu::compiler::ShaderStage::Fragment).unwrap(),
            )
            .unwrap();
            let is_precise = |id| {
                module.annotations.iter().any(|annotation| {
                    annotation.operands
                        == [Operand::IdRef(id), Operand::Decoration(Decoration::NoContraction)]
                })
            };
            let precise = module.all_inst_iter().filter(|it| it.result_id.is_some_and(is_precise));
            assert_eq!(
                Vec::from_iter(precise.map(|it| it.class.opname)),
                ["VectorTimesScalar", "FAdd"],
                "{name}"
            );
        }
    });
}
