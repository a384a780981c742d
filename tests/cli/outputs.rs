//! No output costs the user a file.

use super::*;

const RENDER: &str = "render --size 8x8";

fn with_a_model() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.obj", "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    sandbox.write("a.mtl", "newmtl m\nmap_Kd skin.png\n");
    image::RgbImage::new(2, 2).save(sandbox.path("skin.png")).unwrap();
    sandbox
}

/// The command is refused, and `name` stays as it was.
fn spares(sandbox: &Sandbox, name: &str, arguments: &str, word: &str) {
    let before = fs::read(sandbox.path(name)).unwrap();
    sandbox.refuses(arguments, 1, word);
    assert_eq!(fs::read(sandbox.path(name)).unwrap(), before, "{arguments}");
}

#[test]
fn an_input_or_a_file_of_another_type_is_never_replaced() {
    let sandbox = with_a_model();
    fs::hard_link(sandbox.path("skin.png"), sandbox.path("linked.png")).unwrap();
    // Under their own names, the extension would refuse these first.
    fs::hard_link(sandbox.path("a.obj"), sandbox.path("model")).unwrap();
    fs::hard_link(sandbox.path("a.mtl"), sandbox.path("materials")).unwrap();
    sandbox.write("notes.png", "not a picture");
    for (name, arguments, word) in [
        ("a.obj", "render a.obj --out model", "it is the input a.obj"),
        ("skin.png", "render a.obj --out ./skin.png", "it is the input skin.png"),
        ("linked.png", "advise a.obj --out linked.png", "it is the input skin.png"),
        ("notes.png", "render --out notes.png", "is not a PNG"),
        ("a.mtl", "measure --plot materials", "is not a PNG"),
    ] {
        spares(&sandbox, name, arguments, word);
    }
    sandbox.text(&format!("{RENDER} --out skin.png"));
    assert_eq!(sandbox.picture("skin.png").width(), 8);
}

#[test]
fn a_dump_replaces_only_an_earlier_dump() {
    let sandbox = Sandbox::new();
    sandbox.text(&format!("{RENDER} --out a.png --dump d"));
    sandbox.write("d/notes.txt", "mine");
    sandbox.text("render --size 9x9 --out a.png --dump d");
    assert_eq!(sandbox.array::<f32>("d/reference.npy").0, [9, 9, 3]);
    assert_eq!(fs::read_dir(sandbox.path("d")).unwrap().count(), 5);

    let again = format!("{RENDER} --out b.png --dump d");
    sandbox.write("d/contract.json", r#"{"tenant": "me"}"#);
    spares(&sandbox, "d/contract.json", &again, "not part of an earlier dump");
    fs::remove_file(sandbox.path("d/contract.json")).unwrap();
    spares(&sandbox, "d/stored.npy", &again, "not part of an earlier dump");
    assert!(!sandbox.path("b.png").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn modes_links_devices_and_logs_are_respected() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = with_a_model();
    let set_mode =
        |mode| fs::set_permissions(sandbox.path("skin.png"), fs::Permissions::from_mode(mode));
    symlink("skin.png", sandbox.path("link.png")).unwrap();
    spares(&sandbox, "skin.png", "render a.obj --out link.png", "it is the input");
    set_mode(0o444).unwrap();
    spares(&sandbox, "skin.png", "render --out link.png", "read-only");
    set_mode(0o640).unwrap();
    sandbox.text(&format!("{RENDER} --out link.png"));
    assert!(sandbox.path("link.png").is_symlink() && sandbox.picture("skin.png").width() == 8);
    assert_eq!(sandbox.path("skin.png").metadata().unwrap().permissions().mode() & 0o777, 0o640);

    sandbox.refuses(&format!("{RENDER} --out /dev/full"), 1, "No space");
    sandbox.write("log", "earlier\n");
    let log = fs::File::options().append(true).open(sandbox.path("log")).unwrap();
    succeeded(
        sandbox.command(&format!("{RENDER} --out /dev/stdout")).stdout(log).output().unwrap(),
    );
    assert!(fs::read(sandbox.path("log")).unwrap().starts_with(b"earlier\n\x89PNG"));
}

#[test]
fn a_texture_that_is_named_and_not_read_is_never_replaced() {
    let sandbox = with_a_model();
    for statement in ["map_Ks skin.png", "map_d -clamp on SKIN.png", "newmtl unused\nnorm skin.png"]
    {
        sandbox.write("a.mtl", format!("newmtl m\n{statement}\n"));
        spares(&sandbox, "skin.png", "render a.obj --out skin.png", "it is the input");
    }
    sandbox.write(
        "a.bin",
        [0_f32, 0., 0., 1., 0., 0., 0., 1., 0.].map(f32::to_le_bytes).as_flattened(),
    );
    sandbox.write("a.gltf", r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "images": [{"uri": "sk%69n.png"}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "a.bin", "byteLength": 36}]}"#);
    spares(&sandbox, "skin.png", "render a.gltf --out skin.png", "it is the input");
}

#[test]
fn two_outputs_with_one_path_write_nothing() {
    let sandbox = Sandbox::new();
    for flags in [
        "--out same --capture ./same",
        "--out d.png --dump d.png",
        "--out a.png --dump d --capture d",
    ] {
        sandbox.refuses(&format!("{RENDER} {flags}"), 1, "another output has that path");
    }
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 0);
}

#[test]
#[cfg(unix)]
fn an_interrupted_dump_is_whole_and_leaves_nothing_hidden() {
    use std::os::unix::process::ExitStatusExt;
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("render --size 1500x1500 --scene axes --out a.png --dump d");
    let mut program = command.stdout(std::process::Stdio::null()).spawn().unwrap();
    let entries = || fs::read_dir(sandbox.path("d")).map_or(0, Iterator::count);
    while entries() == 0 && program.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    sandbox.program("sh").args(["-c", &format!("kill {}", program.id())]).status().unwrap();
    let status = program.wait().unwrap();
    assert!(status.signal() == Some(15) || status.success());
    assert!(entries() == 4 && sandbox.path("d/contract.json").exists());
}
