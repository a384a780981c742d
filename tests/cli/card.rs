//! The test card, from `card` to `diagnose`.

use serde_json::json;

use super::*;

#[test]
fn the_card_is_a_model_whose_screenshot_is_read_among_an_editors_panels() {
    let sandbox = Sandbox::new();
    sandbox.text("card --out card.glb");
    sandbox.text("render card.glb --size 800x640 --eye 0.9,0.7,2.3 --light -1,0.6,1 --fault flip-red --out a.png");
    let mut editor = image::RgbImage::from_fn(1500, 900, |x, y| {
        image::Rgb([((x / 40 + y / 12) % 3 * 110) as u8; 3])
    });
    image::imageops::replace(&mut editor, &sandbox.picture("a.png"), 520, 130);
    editor.save(sandbox.path("editor.png")).unwrap();
    let report = sandbox.json("diagnose editor.png --out marked.png");
    assert_eq!(
        (&report["verdict"], &report["tested"]),
        (&json!("fault"), &json!(["card"])),
        "{report}"
    );
    assert_eq!(report["findings"].as_array().unwrap().len(), 1);
    assert_eq!(report["findings"][0]["kind"], "flip-red");
    assert_eq!(
        report["card"]["tiles"][0],
        json!({ "name": "normal-map", "verdict": "fault", "seen": "left for right" })
    );
    assert!(report["report"].to_string().contains("octalab --scene card --fault flip-red"));
    assert_eq!(sandbox.picture("marked.png").width(), 1120);
}

#[test]
fn a_screenshot_of_version_1_is_read_with_no_device() {
    let sandbox = Sandbox::new();
    fs::copy(data("card-v1.jpg"), sandbox.path("a.jpg")).unwrap();
    let output = sandbox
        .command("diagnose a.jpg --json")
        .env("VK_ICD_FILENAMES", "none.json")
        .output()
        .unwrap();
    let report: Value = serde_json::from_str(&succeeded(output)).unwrap();
    assert!(
        report["card"]["version"] == 1 && report["findings"][0]["kind"] == "no-tangent-sign",
        "{report}"
    );
    image::RgbImage::new(64, 64).save(sandbox.path("none.jpg")).unwrap();
    let report = sandbox.json("diagnose none.jpg");
    let advice = report["report"][0].as_str().unwrap();
    assert!(
        report["verdict"] == "insufficient" && advice.contains("four square markers"),
        "{report}"
    );
}

const FROM_A_CORNER: &str = "--size 800x640 --eye 0.5,0.7,2.4 --light -1,0.6,1 --no-labels";

#[test]
fn the_card_as_an_obj_has_its_own_tiles_and_is_read_in_every_picture_format() {
    let sandbox = Sandbox::new();
    sandbox.text("card --out card.obj");
    assert!(fs::read_to_string(sandbox.path("card.obj")).unwrap().contains("mtllib card.mtl"));
    sandbox.text(&format!("render card.obj {FROM_A_CORNER} --fault flip-green --out a.png"));
    for name in ["a.webp", "a.bmp", "a.tga"] {
        sandbox.picture("a.png").save(sandbox.path(name)).unwrap();
        let report = sandbox.json(&format!("diagnose {name}"));
        assert_eq!(report["findings"][0]["kind"], "flip-green", "{report}");
        assert_eq!(report["card"]["tiles"].as_array().unwrap().len(), 4);
    }
}

#[test]
fn notes_and_ignored_kinds_pass_a_strict_run_and_a_second_card_does_not() {
    let sandbox = Sandbox::new();
    let shoot = |fault: &str| {
        sandbox
            .text(&format!("render --scene card {FROM_A_CORNER} --fault {fault} --out {fault}.png"))
    };
    shoot("ignore-negative-scale");
    let report = sandbox.json("diagnose ignore-negative-scale.png --strict");
    let finding = &report["findings"][0];
    assert!(
        finding["kind"] == "ignore-negative-scale" && finding["severity"] == "note",
        "{report}"
    );

    shoot("flip-red");
    assert_eq!(
        sandbox.command("diagnose flip-red.png --strict").output().unwrap().status.code(),
        Some(1)
    );
    let report = sandbox.json("diagnose flip-red.png --strict --ignore flip-red");
    assert_eq!(report["findings"], json!([]), "{report}");

    let mut both = image::RgbImage::new(1600, 640);
    image::imageops::replace(&mut both, &sandbox.picture("ignore-negative-scale.png"), 0, 0);
    image::imageops::replace(&mut both, &sandbox.picture("flip-red.png"), 800, 0);
    both.save(sandbox.path("both.png")).unwrap();
    let report = sandbox.json("diagnose both.png");
    assert!(
        report["verdict"] == "insufficient"
            && report["report"].to_string().contains("more than one")
    );
}
