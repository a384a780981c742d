//! Nonsense gets one clear message and the right status.

use super::*;

#[test]
fn wrong_usage_has_status_2() {
    let cases = [
        ("render --out a.png --format rg9", "rg16-snorm"),
        ("render --out a.png --encoding xyz --format rg8", "rgb10a2"),
        ("render --out a.png --format rg16f --fault missing-remap", "UNORM"),
        ("render --out a.png --compare oct", "unity-accurate"),
        ("render --out a.png --size 0x10", "--size"),
        ("render --out a.png --size 100000x10", "8192"),
        ("render --out a.png --eye 1,2,3 --target 1,2,3", "on its target"),
        ("render --out a.png --eye nan,0,0", "finite"),
        ("render --out a.png --stretch nan", "--stretch"),
        ("render --out a.png --fov -5", "--fov"),
        ("render --out a.png --lesson unity --step 2", "1 step"),
        ("--format rg16 render --out a.png", "come first"),
        ("render --out a.jpg", "cannot write .jpg"),
        ("card --out card.svg", "name it .glb or .obj"),
        ("measure --plot plot.svg", "cannot write .svg"),
        ("probe 0 0 0", "zero"),
        ("probe nan 0 1", "finite"),
        ("probe 0 0 1 --fault bilinear", "only a frame"),
        ("measure --fault flip-green", "only a frame"),
        ("measure --samples 99999999999", "50000000"),
        ("export --language glsl --fault no-unfold", "--fault"),
        ("diagnose --stored 300,1 --format rg8 --decoded 0,0,1", "0 to 255"),
    ];
    let sandbox = Sandbox::new();
    for (arguments, word) in cases {
        sandbox.refuses(arguments, 2, word);
    }
}

#[test]
fn failures_have_status_1_and_name_the_file() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("folder.obj")).unwrap();
    fs::File::create(sandbox.path("huge.obj")).unwrap().set_len(3 << 30).unwrap();
    sandbox.write("rows.txt", "1 0 0\n0 0 0\n");
    fs::hard_link(sandbox.path("huge.obj"), sandbox.path("model.3ds")).unwrap();
    sandbox.write("lfs.glb", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n");
    for (name, shape) in [("tall.npy", "9000, 1, 3"), ("long.npy", "60000000, 3")] {
        let header = format!("{{'descr': '|u1', 'fortran_order': False, 'shape': ({shape})}}\n");
        sandbox.write(
            name,
            [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes()].concat(),
        );
    }
    sandbox.write("wide.obj", "mtllib wide.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    sandbox.write("wide.mtl", "newmtl m\nmap_Kd wide.png\n");
    image::RgbImage::new(16_385, 1).save(sandbox.path("wide.png")).unwrap();
    let cases = [
        ("info gone.obj", "gone.obj"),
        ("info folder.obj", "is a folder"),
        ("info huge.obj", "limit of 2.00 GiB"),
        ("info wide.obj", "limit of 16384"),
        ("info model.3ds", ".gltf"),
        ("info lfs.glb", "lfs.glb: it is a Git LFS pointer"),
        ("diagnose tall.npy", "limit of 8192"),
        ("diagnose long.npy", "limit of 50000000"),
        ("measure --directions long.npy", "limit of 50000000"),
        ("render --size 8x8 --out nowhere/a.png", "nowhere/a.png"),
        ("render --size 8x8 --out a.png --dump rows.txt", "rows.txt"),
        ("render --out a.png --compare gone.glsl:rg8", "gone.glsl"),
        ("render --out a.png --device nonesuch", "choose from: 0:"),
        ("measure --directions rows.txt", "rows.txt:2"),
    ];
    for (arguments, word) in cases {
        sandbox.refuses(arguments, 1, word);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_missing_driver_or_loader_is_named() {
    let sandbox = Sandbox::new();
    let no_driver = sandbox
        .command("render --out a.png")
        .env("VK_ICD_FILENAMES", sandbox.path("none.json"))
        .output();
    refused(no_driver.unwrap(), 1, "no Vulkan device");
    sandbox.write("libvulkan.so.1", "");
    refused(
        sandbox.command("measure").env("LD_LIBRARY_PATH", sandbox.path("")).output().unwrap(),
        1,
        "Vulkan loader",
    );
}

#[test]
#[cfg(target_os = "linux")]
fn check_needs_no_driver() {
    let sandbox = Sandbox::new();
    fs::copy(data("packed/plain.glb"), sandbox.path("model.glb")).unwrap();
    let mut check = sandbox.command("check model.glb");
    let report =
        succeeded(check.env("VK_ICD_FILENAMES", sandbox.path("none.json")).output().unwrap());
    assert!(report.contains("in the normals of model"), "{report}");
}

#[test]
fn a_closed_pipe_is_no_panic() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    refused(
        Sandbox::new().command("probe 0 0 1").stdout(writer).output().unwrap(),
        1,
        "standard output",
    );
}
