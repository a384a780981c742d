//! Each export is compiled and run, and must give the test vectors.

use std::{fs, process::Command};

use glam::{DVec3, DVec4, Vec4};

use super::*;
use crate::{
    catalogue::Encoding,
    gpu::{
        compiler::{self, Compiler, ShaderStage},
        tests::with_gpu,
    },
    render::tests::{foreign::run_fragment, mode},
};

#[derive(serde::Deserialize)]
struct Vector {
    normal: [f32; 3],
    stored: Vec<f32>,
    decoded: [f64; 3],
}

struct Case {
    mode: Mode,
    prefix: String,
    vectors: Vec<Vector>,
}

impl Case {
    fn all() -> Vec<Self> {
        let own = <&Encoding>::all()
            .map(|encoding| mode(&format!("{encoding}:{}", encoding.default_format)));
        let modes = own.chain(
            [
                "oct:rg16-snorm",
                "oct-warped:rg8",
                "oct-warped:rg16f",
                "xyz:rgba16f",
                "xyz:r11g11b10f",
                "spheremap:rg16:ray",
            ]
            .map(mode),
        );
        let case = |(index, mode)| {
            let vectors = serde_json::from_str(
                &export(&mode, Language::Vectors, &Prefix::default(), &[]).unwrap(),
            )
            .unwrap();
            Self { mode, prefix: format!("c{index}_"), vectors }
        };
        modes.enumerate().map(case).collect()
    }

    fn source(&self, language: Language) -> String {
        export(&self.mode, language, &self.prefix.parse().unwrap(), &[]).unwrap()
    }

    /// Each vector's normal, and then each one's texel.
    fn inputs(&self) -> Vec<Vec4> {
        let format = self.mode.format();
        let texels = self.vectors.iter().map(|vector| {
            format
                .load(
                    format
                        .checked_codes(
                            &vector.stored.iter().copied().map(f64::from).collect::<Vec<_>>(),
                        )
                        .unwrap(),
                )
                .as_vec4()
        });
        self.vectors
            .iter()
            .map(|it| glam::Vec3::from(it.normal).extend(0.0))
            .chain(texels)
            .collect()
    }

    fn check(&self, language: &str, outputs: &[DVec4]) {
        let (Self { mode, vectors, .. }, format) = (self, self.mode.format());
        assert!(vectors.len() >= 250 && outputs.len() == 2 * vectors.len(), "{mode} in {language}");
        let tolerance = if mode.encoding().unwrap().normalizes() { 2e-6 } else { 1e-3 };
        for ((vector, written), decoded) in
            vectors.iter().zip(outputs).zip(&outputs[vectors.len()..])
        {
            let stored = format.store(*written, f64::round_ties_even).as_vec4().to_array();
            assert_eq!(
                stored[..vector.stored.len()],
                vector.stored,
                "{mode} in {language}: {:?}",
                vector.normal
            );
            assert!(
                decoded.truncate().distance(DVec3::from(vector.decoded)) < tolerance,
                "{mode} in {language}"
            );
        }
    }
}

fn shaderc(language: compiler::Language, source: &str) -> Vec<u32> {
    Compiler::new(language).unwrap().spirv("export", source, ShaderStage::Fragment).unwrap()
}

fn naga(source: &str) -> Vec<u32> {
    let module = naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let info = naga::valid::Validator::new(Default::default(), Default::default())
        .validate(&module)
        .unwrap();
    naga::back::spv::write_vec(&module, &info, &Default::default(), None).unwrap()
}

#[test]
fn shader_exports_give_the_vectors_on_the_device() {
    with_gpu(|gpu| {
        for case in Case::all() {
            let (prefix, count) = (&case.prefix, case.vectors.len());
            let (encoded, decoded) =
                (format!("{prefix}encode_normal(t.xyz)"), format!("{prefix}decode_normal(t)"));
            // ES gives a fragment shader's floats no precision, so this compiles only if each has its own.
            let glsl = format!(
                "#version 310 es\n{}layout(binding = 0) uniform highp sampler2D given;\nlayout(location = 0) out highp vec4 value;\n\
            void main() {{ highp vec4 t = texelFetch(given, ivec2(gl_FragCoord.xy), 0); value = gl_FragCoord.x < {count}.0 ? {encoded} : vec4({decoded}, 0.0); }}",
                case.source(Language::Glsl)
            );
            let hlsl = format!(
                "#define PI 3.14\n{}[[vk::binding(0)]] Texture2D<float4> given;\nfloat4 main(float4 at : SV_Position) : SV_Target0 {{\n\
            float4 t = given.Load(int3(at.xy, 0)); return at.x < {count} ? {encoded} : float4({decoded}, 0.0); }}",
                case.source(Language::Hlsl)
            );
            let wgsl = format!(
                "{}@group(0) @binding(0) var given: texture_2d<f32>;\n@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {{\n\
            let t = textureLoad(given, vec2i(at.xy), 0); if at.x < {count} {{ return {encoded}; }} return vec4f({decoded}, 0.0); }}",
                case.source(Language::Wgsl)
            );
            for (language, spirv) in [
                ("GLSL", shaderc(compiler::Language::GLSL, &glsl)),
                ("HLSL", shaderc(compiler::Language::HLSL, &hlsl)),
                ("WGSL", naga(&wgsl)),
            ] {
                case.check(language, &run_fragment(gpu, &spirv, &case.inputs()));
            }
        }
    });
}

/// Builds one program of all the cases, which their prefixes keep apart. It reads and writes raw floats.
fn check_program(cases: &[Case], compiler: &str, file: &str, source: &str) {
    let outputs =
        run_program(compiler, file, source, &Vec::from_iter(cases.iter().flat_map(Case::inputs)));
    let mut outputs = outputs.into_iter();
    for case in cases {
        case.check(file, &outputs.by_ref().take(2 * case.vectors.len()).collect::<Vec<_>>());
    }
}

fn run_program(compiler: &str, file: &str, source: &str, inputs: &[Vec4]) -> Vec<DVec4> {
    let folder = tempfile::tempdir().unwrap();
    let run = |command: &mut Command| {
        let output = command.current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    };
    let path = |name| folder.path().join(name);
    fs::write(path(file), source).unwrap();
    fs::write(path("in"), bytemuck::cast_slice(inputs)).unwrap();
    let words: Vec<_> = compiler.split(' ').chain([file, "-o", "program"]).collect();
    run(Command::new(words[0]).args(&words[1..]));
    run(Command::new(path("program"))
        .stdin(fs::File::open(path("in")).unwrap())
        .stdout(fs::File::create(path("out")).unwrap()));
    let outputs: Vec<Vec4> = bytemuck::pod_collect_to_vec(&fs::read(path("out")).unwrap());
    outputs.iter().map(|output| output.as_dvec4()).collect()
}

fn check_cpp(file: &str, header: impl Fn(&Case) -> String) {
    let cases = Case::all();
    let headers: String =
        cases.iter().map(|case| header(case).replace("#pragma once", "")).collect();
    let calls: String = cases
        .iter()
        .map(|Case { prefix, vectors, .. }| {
            format!(
                "run({0}, {prefix}encode_normal); run({0}, {prefix}decode_normal);\n",
                vectors.len()
            )
        })
        .collect();
    let source = format!(
        "{headers}#include <cstdio>\nvoid run(int count, void (*f)(const float*, float*)) {{\n\
        for (float in[4], out[4] = {{}}; count-- && fread(in, 4, 4, stdin); fwrite(out, 4, 4, stdout)) f(in, out);\n}}\nint main() {{ {calls} }}"
    );
    check_program(
        &cases,
        "c++ -std=c++11 -pedantic -Wall -Wextra -Wdouble-promotion -Werror",
        file,
        &source,
    );
}

#[test]
#[cfg_attr(target_env = "msvc", ignore = "needs a `c++` with GCC's flags")]
fn the_cpp_export_gives_the_vectors() {
    check_cpp("export.cpp", |case| case.source(Language::Cpp));
}

/// Metal is C++ with a library, and the C++ export's vectors stand in for that.
#[test]
#[cfg_attr(target_env = "msvc", ignore = "needs a `c++` with GCC's flags")]
fn the_metal_export_gives_the_vectors_as_cpp() {
    const LIBRARY: [(&str, &str); 8] = [
        ("float2", "vec2"),
        ("float3", "vec3"),
        ("float4", "vec4"),
        ("constant", "const"),
        ("uint", "uint32_t"),
        ("abs", "fabs"),
        ("min", "fmin"),
        ("max", "fmax"),
    ];
    check_cpp("metal.cpp", |case| {
        let metal = case
            .source(Language::Msl)
            .replace("as_type<uint>", "floatBitsToUint")
            .replace("as_type<float>", "uintBitsToFloat");
        let code = each_line(metal.split_once("using namespace metal;").unwrap().1, |line| {
            c_family::with_cpp_expressions(&renamed(line, &LIBRARY))
        });
        include_str!("templates/codec.hpp")
            .replace("PREFIX_", &case.prefix)
            .replace("// THE CODEC", &code)
    });
}

#[test]
fn the_rust_export_gives_the_vectors() {
    let cases = Case::all();
    let files: String = cases.iter().map(|case| case.source(Language::Rust)).collect();
    let calls: String = cases.iter().map(|Case { prefix, vectors, .. }| format!(
        "run({0}, |[x, y, z, _]| {prefix}encode_normal([x, y, z])); run({0}, |t| {{ let [x, y, z] = {prefix}decode_normal(t); [x, y, z, 0.0] }});\n", vectors.len())).collect();
    let source = format!(
        "{files}use std::io::*;\nfn run(count: usize, f: fn([f32; 4]) -> [f32; 4]) {{ for _ in 0..count {{\n\
        let given = [[0; 4]; 4].map(|mut bytes| {{ stdin().read_exact(&mut bytes).unwrap(); f32::from_ne_bytes(bytes) }});\n\
        stdout().write_all(&f(given).map(f32::to_ne_bytes).concat()).unwrap(); }} }}\nfn main() {{ {calls} }}"
    );
    check_program(&cases, "rustc --edition 2021 -D warnings", "export.rs", &source);
}

#[test]
fn every_visualiser_compiles() {
    for case in Case::all() {
        for kind in ["TARGET 0", "TARGET 1", "TARGET 2"] {
            let source = |language| case.source(language).replace("TARGET 0", kind);
            shaderc(compiler::Language::GLSL, &source(Language::Renderdoc));
            shaderc(compiler::Language::HLSL, &source(Language::RenderdocHlsl));
        }
    }
}

/// Each input is a normal, and its own components in another order are the direction to the eye.
#[test]
#[cfg_attr(target_env = "msvc", ignore = "needs a `c++` with GCC's flags")]
fn every_language_has_the_same_ray_space() {
    use crate::catalogue::{Domain, directions, ray_space};
    let source = |language| {
        export(&mode("spheremap:rg16:ray"), language, &"r_".parse().unwrap(), &[]).unwrap()
    };
    let normals = [&directions::AXES[..], &directions::uniform(200, Domain::Sphere)].concat();
    let inputs = Vec::from_iter(normals.iter().map(|n| n.as_vec3().extend(0.0)));
    for (name, expected) in [
        ("r_world_to_ray", ray_space::from_world as fn(_, _) -> _),
        ("r_ray_to_world", ray_space::to_world),
    ] {
        let glsl = format!(
            "#version 450\n{}layout(binding = 0) uniform sampler2D given;\nlayout(location = 0) out vec4 value;\n\
            void main() {{ vec4 t = texelFetch(given, ivec2(gl_FragCoord.xy), 0); value = vec4({name}(t.xyz, t.zxy), 0.0); }}",
            source(Language::Glsl)
        );
        let hlsl = format!(
            "{}[[vk::binding(0)]] Texture2D<float4> given;\nfloat4 main(float4 at : SV_Position) : SV_Target0 {{\n\
            float4 t = given.Load(int3(at.xy, 0)); return float4({name}(t.xyz, t.zxy), 0.0); }}",
            source(Language::Hlsl)
        );
        let wgsl = format!(
            "{}@group(0) @binding(0) var given: texture_2d<f32>;\n@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {{\n\
            let t = textureLoad(given, vec2i(at.xy), 0); return vec4f({name}(t.xyz, t.zxy), 0.0); }}",
            source(Language::Wgsl)
        );
        let cpp = format!(
            "{}#include <cstdio>\nint main() {{ for (float t[4], out[4] = {{}}; fread(t, 4, 4, stdin); fwrite(out, 4, 4, stdout)) {{\n\
            const float to_eye[3] = {{t[2], t[0], t[1]}}; {name}(t, to_eye, out); }} }}",
            source(Language::Cpp).replace("#pragma once", "")
        );
        let rust = format!(
            "{}use std::io::*;\nfn main() {{ for _ in 0..{} {{\n\
            let [x, y, z, _] = [[0; 4]; 4].map(|mut bytes| {{ stdin().read_exact(&mut bytes).unwrap(); f32::from_ne_bytes(bytes) }});\n\
            let [x, y, z] = {name}([x, y, z], [z, x, y]); stdout().write_all(&[x, y, z, 0.0].map(f32::to_ne_bytes).concat()).unwrap(); }} }}",
            source(Language::Rust),
            inputs.len()
        );
        let mut outputs = vec![
            run_program("c++ -std=c++11", "ray.cpp", &cpp, &inputs),
            run_program("rustc --edition 2021", "ray.rs", &rust, &inputs),
        ];
        with_gpu(|gpu| {
            let programs = [
                shaderc(compiler::Language::GLSL, &glsl),
                shaderc(compiler::Language::HLSL, &hlsl),
                naga(&wgsl),
            ];
            outputs.extend(programs.map(|spirv| run_fragment(gpu, &spirv, &inputs)));
        });
        for (language, outputs) in outputs.iter().enumerate() {
            assert_eq!(outputs.len(), normals.len());
            for (n, output) in normals.iter().zip(outputs) {
                let expected = DVec3::from(expected(n.to_array(), [n.z, n.x, n.y]));
                assert!(
                    output.truncate().distance(expected) < 1e-5,
                    "{name} in language {language}: {n}"
                );
            }
        }
    }
}
