//! One target for all the readers of files, so that they share one build. `PARSER` chooses.

#![no_main]

use std::{fs, sync::LazyLock};

use octalab_assets::{
    import::{self, Progress, Tangents},
    io::npy::NPY,
};
use octalab_inspect::diagnose::TextureFile;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| parse(&PARSER, bytes));

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("PARSER").unwrap());
static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

/// Gives the bytes to the named parser, and panics if it breaks a promise.
fn parse(parser: &str, bytes: &[u8]) {
    match parser {
        "obj" => obj(bytes),
        "gltf" => model("a.glb", bytes),
        "fbx" => model("a.fbx", bytes),
        "dds" => {
            texture(b"DDS ", bytes);
            map(bytes);
        }
        "ktx2" => map(bytes),
        "npy" => texture(NPY.magic, bytes),
        #[cfg(feature = "octalab")]
        "directions" | "spec" => octalab::fuzz::parse(parser, bytes),
        other => panic!("there is no reader '{other}'"),
    }
}

fn texture(magic: &[u8], bytes: &[u8]) {
    let file = bytes.starts_with(magic).then(|| TextureFile::parse(bytes));
    if let Some(Ok(it)) = file.map(|file| file?.normals(None)) {
        assert_eq!(it.values.len(), it.area() * it.stride);
        it.texel(it.area() - 1, it.channels - 1);
    }
}

/// A panic that the reader turns into an error still stops the fuzzer.
fn map(bytes: &[u8]) {
    if [&b"DDS "[..], b"\xABKTX"].iter().any(|magic| bytes.starts_with(magic)) {
        import::images::decode("a map", bytes)
            .iter()
            .for_each(|it| drop(import::images::spread_of(&it.pixels)));
    }
}

/// The bytes are an OBJ, and after the first 0xFF, its MTL.
fn obj(bytes: &[u8]) {
    let mut parts = bytes.splitn(2, |&byte| byte == 0xFF);
    let obj = [b"mtllib a.mtl\n", parts.next().unwrap_or_default()].concat();
    fs::write(FOLDER.path().join("a.mtl"), parts.next().unwrap_or_default()).unwrap();
    model("a.obj", &obj);
}

fn model(name: &str, bytes: &[u8]) {
    let path = FOLDER.path().join(name);
    fs::write(&path, bytes).unwrap();
    for mesh in import::model(&path, Tangents::Always, &Progress::default())
        .iter()
        .flat_map(|scene| &scene.meshes)
    {
        assert!(
            mesh.vertices
                .iter()
                .all(|vertex| vertex.position.is_finite() && vertex.normal.is_normalized())
        );
        assert!(
            mesh.triangles
                .as_flattened()
                .iter()
                .all(|&index| (index as usize) < mesh.vertices.len())
        );
    }
}
