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
    sandbox.refuses("diagnose none.jpg", 1, "none was found");
}
