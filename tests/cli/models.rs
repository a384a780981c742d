//! `info`, `check`, `fix` and `advise`. The OBJ cases are tried as they are and with other line ends.

use std::f32::consts::PI;

use serde_json::json;

use super::*;

#[test]
fn every_case_gives_its_expected_result() {
    let (sandbox, cases) = (Sandbox::new(), data("obj-cases"));
    succeeded(sandbox.program("cp").arg("-r").arg(cases.join(".")).arg(".").output().unwrap());
    let expected: Value =
        serde_json::from_slice(&fs::read(cases.join("expected.json")).unwrap()).unwrap();
    for line_end in [&b"\n"[..], b"\r\n", b" \r"] {
        for path in fs::read_dir(&cases)
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .filter(|path| path.is_file() && !path.ends_with("utf16.obj"))
        {
            let lines: Vec<_> =
                fs::read(&path).unwrap().split(|&byte| byte == b'\n').map(<[u8]>::to_vec).collect();
            sandbox.write(path.file_name().unwrap().to_str().unwrap(), lines.join(line_end));
        }
        for (name, expected) in expected.as_object().unwrap() {
            match expected["refused"].as_str() {
                Some(word) => sandbox.refuses(&format!("info {name}"), 1, word),
                None => check(name, &sandbox.json(&format!("info {name}")), expected),
            }
        }
    }
}

fn check(name: &str, info: &Value, expected: &Value) {
    assert_eq!(info["warnings"][0].is_string(), expected["warns"] == true, "{name}: {info}");
    let material = &info["materials"][0];
    for (key, value) in expected.as_object().unwrap() {
        let is_right = match key.as_str() {
            "warns" => true,
            "area" => (number(&info[key]) / number(value) - 1.0).abs() < 1e-4,
            "base_color" => {
                (0..3).all(|channel| number(&material[key][channel]) == number(&value[channel]))
            }
            "base_color_texture" | "normal_texture" => {
                material[key].as_str().unwrap().ends_with(value.as_str().unwrap())
            }
            _ => info[key] == *value,
        };
        assert!(is_right, "{name}: {key} in {info}");
    }
}

#[test]
fn a_model_far_from_the_origin_is_drawn_as_it_is_at_the_origin() {
    let sandbox = Sandbox::new();
    fs::copy(data("obj-cases/far-from-origin.obj"), sandbox.path("far.obj")).unwrap();
    sandbox.write("near.obj", "v 0 0 0\nv 0.2 0 0\nv 0.2 0.2 0\nv 0 0.2 0\nf 1 2 3 4\n");
    let pixels = |arguments: &str| {
        number(&sandbox.json(&format!("render {arguments} --size 200x200 --out a.png"))["pixels"])
    };
    assert!(pixels("far.obj") > 5000.0 && (pixels("far.obj") - pixels("near.obj")).abs() <= 2.0);
    assert!(
        (pixels("far.obj --eye 500000.1,5400000.1,1 --target 500000.1,5400000.1,0")
            - pixels("near.obj --eye 0.1,0.1,1"))
        .abs()
            <= 2.0
    );
    assert_eq!(
        (pixels("near.obj --eye 0,0,-1"), pixels("near.obj --eye 0,0,-1 --two-sided") > 0.0),
        (0.0, true)
    );
}

#[test]
fn check_gives_a_command_that_runs_and_a_status_for_a_gate() {
    let sandbox = Sandbox::new();
    let triangle = |z| format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 0 {z}\nf 1//1 2//1 3//1\n");
    sandbox.write("right.obj", triangle(1));
    sandbox.write("it's;wrong.obj", triangle(-1));
    let pass = sandbox.json("check right.obj --strict");
    assert_eq!(pass["findings"], json!([]));
    assert!(pass["checked"][0].is_string() && pass["untested"].to_string().contains("not closed"));
    assert_eq!(
        sandbox.command("check it's;wrong.obj --strict").output().unwrap().status.code(),
        Some(1)
    );
    let finding = &sandbox.json("check it's;wrong.obj")["findings"][0];
    assert_eq!(
        (&finding["kind"], &finding["severity"]),
        (&json!("inverted-normals"), &json!("error"))
    );
    let words = shlex::split(finding["show"].as_str().unwrap()).unwrap();
    let shown = sandbox.json(&format!("render {} --size 64x64 --out a.png", words[1..].join(" ")));
    assert!(number(&shown["pixels"]) > 1000.0);
    let is_red = |texel: &&image::Rgb<u8>| texel[0] > 2 * texel[1].min(100) + 20;
    assert!(sandbox.picture("a.png").pixels().filter(is_red).count() > 300);
}

#[test]
fn a_rough_ball_needs_16_bits_and_a_mirror_more() {
    let sandbox = Sandbox::new();
    let advice = |material: &str| {
        sandbox.json(&format!("advise --scene sphere --size 160x160 --out a.png {material}"))
    };
    let (rough, mirror) = (advice("--roughness 0.8"), advice("--roughness 0 --metallic 1"));
    assert_eq!(
        rough["recommended"],
        json!({ "encoding": "oct", "format": "rg8", "space": "world", "blends": false })
    );
    assert_eq!(
        rough["if_blended"],
        json!({ "encoding": "spheremap", "format": "rg8", "space": "ray", "blends": true })
    );
    // What the vertices lose is not the G-buffer's doing.
    let packed = advice("--roughness 0 --metallic 1 --vertex-storage snorm8");
    assert_eq!(packed["results"][3]["visible"], false);
    let [first, dithered, _, last, ..] = &mirror["results"].as_array().unwrap()[..] else {
        panic!()
    };
    assert!(
        first["visible"] == true
            && dithered["rounding"] == "dither"
            && dithered["visible"] == true
            && last["visible"] == false
            && mirror["recommended"] != rough["recommended"]
    );
    // Twice an error of about 0.75 degrees, at 3.4 pixels a degree.
    assert!(
        (3.5..6.0).contains(&number(&first["reflection_px"]))
            && number(&last["reflection_px"]) < 0.05
    );
    assert_eq!(image::open(sandbox.path("a.png")).unwrap().width(), 9 * 260);
}

#[test]
fn advise_knows_what_blends_and_judges_a_space_and_a_codec() {
    let sandbox = Sandbox::new();
    let recommended = |flags: &str| {
        let advice = sandbox.json(&format!("advise --scene sphere --size 96x96 {flags}"));
        ["encoding", "format", "space", "blends"]
            .map(|key| advice["recommended"][key].to_string())
            .join(" ")
            .replace('"', "")
    };
    let mirror = "--roughness 0 --metallic 1";
    assert_eq!(recommended(&format!("{mirror} --blend")), "spheremap rg16 ray true");
    assert_eq!(recommended(&format!("{mirror} --blend --space world")), "xyz rgba16f world true");
    sandbox.write("own.glsl", diagnose::SCALAR_STYLE);
    assert_eq!(
        recommended(&format!("{mirror} --codec own.glsl --format rg16")),
        "own.glsl rg16 world false"
    );
}

/// Most of this nearly flat metal panel mirrors an even wall, so a percentile misses the blocks in its highlight.
#[test]
fn advise_sees_blocks_in_a_small_highlight() {
    let sandbox = Sandbox::new();
    let mut obj = String::from("mtllib a.mtl\nusemtl steel\n");
    for (row, column) in (0..16).flat_map(|row| (0..16).map(move |column| (row, column))) {
        for (up, right) in [(0, 0), (0, 1), (1, 1), (1, 0)] {
            let [x, y] = [column + right, row + up].map(|it| it as f32 / 8.0 - 1.0);
            obj +=
                &format!("v {x} {y} {}\nvn {} {} 1\n", -0.03 * (x * x + y * y), 0.06 * x, 0.06 * y);
        }
        obj += "f -4//-4 -3//-3 -2//-2 -1//-1\n";
    }
    sandbox.write("a.obj", obj);
    sandbox.write("a.mtl", "newmtl steel\nKd 0.9 0.9 0.9\nPr 0.05\nPm 1\n");
    let advice = sandbox.json("advise a.obj --size 640x360");
    let result = &advice["results"][5];
    assert_eq!(
        json!([result["encoding"], result["format"], result["visible"]]),
        json!(["xyz", "rgb10a2", true])
    );
    assert!(number(&result["flip_p99"]) < 0.06 && number(&result["flip_p999"]) < 0.25, "{result}");
}

#[test]
fn advise_judges_each_material_and_layer_by_itself() {
    let sandbox = Sandbox::new();
    let point = |row: u32, column: u32| {
        let ((ring, y), (x, z)) =
            ((row as f32 / 16.0 * PI).sin_cos(), (column as f32 / 16.0 * PI).sin_cos());
        format!("{} {y} {}", ring * x, ring * z)
    };
    let mut obj = String::from("mtllib a.mtl\nusemtl chrome\n");
    for (row, column) in (0..16).flat_map(|row| (0..32).map(move |column| (row, column))) {
        for (down, right) in [(0, 0), (1, 0), (1, 1), (0, 1)] {
            obj += &format!("v {0}\nvn {0}\n", point(row + down, column + right));
        }
        obj += "f -4//-4 -3//-3 -2//-2 -1//-1\n";
    }
    // A speck of chrome far away, and a floor a hundred times as wide as the ball.
    obj += "v 400 0 0\nv 400.01 0 0\nv 400 0.01 0\nf -3 -2 -1\nusemtl matt\n";
    sandbox.write(
        "a.obj",
        obj + "v -100 -1 -100\nv -100 -1 100\nv 100 -1 100\nv 100 -1 -100\nf -4 -3 -2 -1\n",
    );
    sandbox.write("a.mtl", "newmtl chrome\nPr 0.05\nPm 1\nnewmtl matt\nPr 1\n");
    let advice = sandbox.json("advise a.obj --size 160x160");
    assert_eq!(advice["recommended"]["format"], "rg16");
    let verdict = |it: &Value| json!([it["name"], it["visible"]]);
    assert_eq!(
        Vec::from_iter(advice["materials"].as_array().unwrap().iter().map(verdict)),
        [json!(["chrome", true]), json!(["matt", false])]
    );
    let last = &advice["results"][6];
    assert_eq!(
        json!([last["format"], last["bytes"], last["spare_bits"]]),
        json!(["rgb10a2", 4, 12])
    );
}

#[test]
fn a_clear_coat_over_matt_paint_needs_the_bits_of_a_mirror() {
    let sandbox = Sandbox::new();
    let glb = fs::read(data("packed/plain.glb")).unwrap();
    let length = u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    let mut gltf: Value = serde_json::from_slice(&glb[20..20 + length]).unwrap();
    sandbox.write("a.bin", &glb[28 + length..]);
    gltf["buffers"][0]["uri"] = "a.bin".into();
    let formats = [0, 1].map(|coat| {
        gltf["materials"][0] = json!({
            "pbrMetallicRoughness": { "baseColorFactor": [0.1, 0.0, 0.0, 1.0], "metallicFactor": 0 },
            "extensions": { "KHR_materials_clearcoat": { "clearcoatFactor": coat } },
        });
        sandbox.write("a.gltf", gltf.to_string());
        sandbox.json("advise a.gltf --size 160x160")["recommended"]["format"].take()
    });
    assert_eq!(formats, ["rg8", "rg16"]);
}

fn bumps(green: f32) -> image::RgbImage {
    image::RgbImage::from_fn(64, 64, |x, y| {
        let ((sin_u, cos_u), (sin_v, cos_v)) =
            ((x as f32 * PI / 8.0).sin_cos(), (y as f32 * PI / 8.0).sin_cos());
        let n = [-0.5 * cos_u * sin_v, 0.5 * green * sin_u * cos_v, 1.0];
        image::Rgb(n.map(|it| (127.5 * it / n[0].hypot(n[1]).hypot(1.0) + 128.0) as u8))
    })
}

#[test]
fn a_folder_is_checked_whole_and_a_map_is_fixed_and_shown() {
    let sandbox = Sandbox::new();
    fs::create_dir_all(sandbox.path("art/maps")).unwrap();
    let photo =
        image::RgbImage::from_fn(32, 32, |x, y| image::Rgb([200, 4 * x as u8, 2 * y as u8]));
    for (name, image) in [
        ("used.bmp", &bumps(1.0)),
        ("down.tif", &bumps(-1.0)),
        ("wall.png", &photo),
        ("sky_n.png", &photo),
        ("sky_w.png", &photo),
        ("wall_normal.png", &photo),
    ] {
        image.save(sandbox.path(&format!("art/maps/{name}"))).unwrap();
    }
    let square = "usemtl a\nv 0 0 0\nv 1 0 0\nv 1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nf 1/1 2/2 3/3\n";
    for name in ["used", "lost", "wall"] {
        sandbox.write(&format!("art/{name}.obj"), format!("mtllib {name}.mtl\n{square}"));
    }
    sandbox.write("art/used.mtl", "newmtl a\nnorm maps/used.bmp\n");
    sandbox.write("art/wall.mtl", "newmtl a\nmap_Bump maps/wall_normal.png\n");
    let found = |flags: &str| {
        let report = sandbox.json(&format!("check art {flags}"));
        assert_eq!(report["files"].as_array().unwrap().len(), 5, "{report}");
        let line = |finding: &Value| {
            format!(
                "{} {}",
                Path::new(finding["file"].as_str().unwrap()).file_name().unwrap().display(),
                finding["kind"]
            )
        };
        Vec::from_iter(report["findings"].as_array().unwrap().iter().map(line))
            .join(", ")
            .replace('"', "")
    };
    assert_eq!(
        found(""),
        "lost.obj unread-map, wall.obj not-a-normal-map, down.tif green-flipped, sky_n.png not-a-normal-map"
    );
    assert_eq!(
        found("--directx-maps"),
        "lost.obj unread-map, used.obj green-flipped, wall.obj not-a-normal-map, sky_n.png not-a-normal-map"
    );
    assert!(sandbox.text("check art").contains("2 other image(s)"));
    let rendered =
        sandbox.command("render art/wall.obj --size 32x32 --out a.png").output().unwrap();
    let warnings = String::from_utf8_lossy(&rendered.stderr);
    assert!(warnings.contains("it is a colour"), "{warnings}");

    assert_eq!(
        sandbox.json("fix art/maps/down.tif --out up.png")["left"][0]["kind"],
        "green-flipped"
    );
    let outcome = sandbox.json("fix art/maps/down.tif --out up.png --flip green");
    assert!(
        outcome["fixed"][0]["kind"] == "green-flipped" && outcome["left"] == json!([]),
        "{outcome}"
    );
    assert!(
        sandbox.picture("up.png").iter().zip(bumps(1.0).iter()).all(|(a, b)| a.abs_diff(*b) <= 1)
    );
    assert!(number(&sandbox.json("render up.png --size 128x64 --out a.png")["pixels"]) > 1500.0);

    sandbox.refuses("fix up.png --out ./up.png --flip red", 1, "it is the input");
    sandbox.refuses("fix up.png --out up.jpg", 1, "without loss");
    sandbox.refuses("check a.stl", 1, "convert it");
    let refused = sandbox.command("fix art/used.obj --out a.obj").output().unwrap();
    assert!(refused.status.code() == Some(1) && !sandbox.path("a.obj").exists());
}

#[test]
fn a_gate_ignores_excludes_and_follows_links() {
    let sandbox = Sandbox::new();
    for folder in ["art/old", "elsewhere"] {
        fs::create_dir_all(sandbox.path(folder)).unwrap();
    }
    for name in ["art/old/a_normal.png", "elsewhere/b_normal.png"] {
        bumps(-1.0).save(sandbox.path(name)).unwrap();
    }
    image::RgbImage::from_pixel(8, 8, image::Rgb([200, 40, 40]))
        .save(sandbox.path("art/ui-normal.png"))
        .unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink("../elsewhere", sandbox.path("art/linked")).unwrap();
    let status = |flags: &str| {
        sandbox.command(&format!("check art --strict {flags}")).output().unwrap().status.code()
    };
    assert_eq!(status("--exclude old"), Some(i32::from(cfg!(unix))));
    assert_eq!(status("--exclude old --ignore green-flipped:b_*.png"), Some(0));
    assert_eq!(status("--exclude /old --exclude /linked"), Some(0));
    assert_eq!(status("--exclude /a_normal.png --exclude /linked"), Some(1));
    assert_eq!(status("--ignore green-flipped:b_*.png"), Some(1));
    let report = sandbox.json("check art --ignore green-flipped");
    assert!(
        report["ignored"][0]["kind"] == "green-flipped"
            && report["findings"][0]["severity"] == "note",
        "{report}"
    );
    let text = sandbox.text("check art --ignore green-flipped");
    assert!(text.contains("Notes: 1 not-a-normal-map") && !text.contains("ui-normal"), "{text}");
    sandbox.refuses("check art --ignore green", 2, "green-flipped");
}

#[test]
fn fix_repairs_what_is_asked_for_and_skips_what_is_not() {
    let sandbox = Sandbox::new();
    let mut map = bumps(-1.0);
    map.pixels_mut().for_each(|texel| texel[2] = 0);
    map.save(sandbox.path("a.png")).unwrap();
    let fixed = |flags: &str| {
        let outcome = sandbox.json(&format!("fix a.png --out b.png {flags}"));
        Vec::from_iter(
            outcome["fixed"].as_array().unwrap().iter().map(|it| it["kind"].as_str().unwrap()),
        )
        .join(" ")
    };
    assert_eq!(fixed(""), "not-a-normal-map");
    assert_eq!(fixed("--skip not-a-normal-map"), "");
    assert_eq!(fixed("--repair green-flipped"), "not-a-normal-map green-flipped");
    assert!(sandbox.text("fix a.png --out b.png").contains("--repair green-flipped"));
    sandbox.refuses("fix a.png --out b.png --repair faceted", 2, "no repair");
}
