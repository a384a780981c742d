//! `octalab cost`, on Mesa's null AMD device.

use super::*;

fn on_rdna2(sandbox: &Sandbox, arguments: &str) -> Value {
    let mut command = sandbox.command(&format!("cost {arguments} --json --device NAVI21"));
    // The other tests may have been pointed at one driver.
    command.env_remove("VK_ICD_FILENAMES").env_remove("VK_DRIVER_FILES");
    serde_json::from_str(&succeeded(command.env("RADV_FORCE_FAMILY", "navi21").output().unwrap()))
        .unwrap()
}

#[test]
#[cfg_attr(not(feature = "desktop-tests"), ignore = "needs Mesa's AMD driver")]
fn the_warped_encoder_takes_at_most_two_fifths_more_than_the_precise_one() {
    let sandbox = Sandbox::new();
    let report = on_rdna2(&sandbox, "--all --format rg8-snorm");
    let count = |encoding: &str, half: &str| {
        let mut results = report["results"].as_array().unwrap().iter();
        number(&results.find(|it| it["encoding"] == encoding).unwrap()[half]["Instructions"])
    };
    assert!(
        count("oct", "encode") > 5.0
            && count("oct-precise", "encode") > 3.0 * count("oct", "encode")
    );
    assert_eq!(count("oct", "decode"), count("oct-precise", "decode"));
    assert!(count("oct-warped", "encode") <= 1.4 * count("oct-precise", "encode"), "{report}");

    // Half of a codec that does nothing costs nothing, once the empty shader is taken off.
    sandbox.write("a.glsl", "vec4 encode_normal(vec3 n) { return n.xyzz; }\nvec3 decode_normal(vec4 t) { return t.xyz; }\n");
    assert_eq!(on_rdna2(&sandbox, "--codec a.glsl")["results"][0]["decode"]["Instructions"], 0);
}

#[test]
fn a_device_gives_statistics_or_is_said_to_lack_them() {
    let sandbox = Sandbox::new();
    let output = sandbox.command("cost").output().unwrap();
    match output.status.success() {
        true => assert!(succeeded(output).contains("counts, not times")),
        false => refused(output, 1, "lacks VK_KHR_pipeline_executable_properties"),
    }
    sandbox.refuses("cost --fault no-swap", 2, "no fault");
}
