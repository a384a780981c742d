//! Direct3D captures, as `tests/mock-renderdoc` answers for them.

use serde_json::json;

use super::*;

fn diagnosis(options: Value, flags: &str) -> (Sandbox, Command) {
    let sandbox = Sandbox::new();
    sandbox.write("a.rdc", options.to_string());
    let mut command = sandbox.command(&format!("diagnose a.rdc --json {flags}"));
    command
        .env("OCTALAB_RENDERDOC", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mock-renderdoc"))
        .env("PYTHONDONTWRITEBYTECODE", "1");
    (sandbox, command)
}

fn report(options: Value, flags: &str) -> Value {
    let (_sandbox, mut command) = diagnosis(options, flags);
    serde_json::from_str(&succeeded(command.output().unwrap())).unwrap()
}

#[test]
#[cfg_attr(not(feature = "desktop-tests"), ignore = "needs --features desktop-tests")]
fn each_kind_of_frame_is_cleared_and_its_fault_named() {
    for (mut options, flags) in [
        (json!({}), ""),
        (json!({"dxil": true, "bits": 8}), ""),
        (json!({"viewport": [30, 10, 120, 80], "between": "CopyDst"}), ""),
        (json!({"dxil": true, "writer": "MeshDispatch", "between": "ResolveDst"}), ""),
        (json!({"writer": "Dispatch"}), ""),
        (json!({"dxil": true, "writer": "Dispatch", "bindless": true}), "--event 40"),
    ] {
        let bits = options["bits"].as_u64().unwrap_or(16);
        let healthy = report(options.clone(), flags);
        assert_eq!(
            diagnose::verdict(&healthy),
            format!("healthy: oct rg{bits} none"),
            "{options}: {healthy}"
        );
        assert_eq!(healthy["capture"]["format"], format!("R{bits}G{bits}_UNORM"));
        options["no_unfold"] = true.into();
        let faulty = report(options.clone(), flags);
        assert_eq!(
            diagnose::verdict(&faulty),
            format!("fault: oct rg{bits} no-unfold"),
            "{options}: {faulty}"
        );
    }
}

#[test]
#[cfg_attr(not(feature = "desktop-tests"), ignore = "needs --features desktop-tests")]
fn only_advice_that_can_help_is_given() {
    for (options, words, advises_event) in [
        (
            json!({"dxil": true, "not_debuggable": 20}),
            "event 20: Debugging DXIL is not supported",
            false,
        ),
        (
            json!({"dxil": true, "not_debuggable": 40}),
            "event 40: Debugging DXIL is not supported",
            false,
        ),
        (json!({"bindless": true}), "bindless", true),
    ] {
        let report = report(options, "");
        let text = report["report"].to_string();
        assert!(report["verdict"] == "insufficient" && text.contains(words), "{report}");
        assert_eq!(text.contains("--event"), advises_event, "{text}");
    }
}

#[test]
#[cfg_attr(not(feature = "desktop-tests"), ignore = "needs --features desktop-tests")]
fn a_replay_that_fails_says_why_and_gives_no_verdict() {
    for (options, flags, words) in [
        (json!({"stall": 1000}), "--timeout 5", "no answer in 5 seconds"),
        (json!({"crash": true}), "", "The device was removed"),
        (json!({"raise": true}), "", "TypeError: in method 'SetFrameEvent'"),
    ] {
        let (_sandbox, mut command) = diagnosis(options, flags);
        refused(command.output().unwrap(), 1, words);
    }
    let (sandbox, mut command) = diagnosis(json!({}), "");
    let output = command.env("MOCK_IMPORT_ERROR", "DLL load failed").output().unwrap();
    assert!(!String::from_utf8_lossy(&output.stderr).contains("needs RenderDoc"));
    refused(output, 1, "ImportError: DLL load failed");
    refused(
        command.env("OCTALAB_RENDERDOC", sandbox.path("")).output().unwrap(),
        1,
        "holds neither",
    );
}

#[test]
#[cfg_attr(not(feature = "desktop-tests"), ignore = "needs --features desktop-tests")]
fn the_script_is_python_3_6_and_ends_its_process_on_any_input() {
    let script =
        concat!(env!("CARGO_MANIFEST_DIR"), "/crates/inspect/src/diagnose/load/capture/replay.py");
    let python = |code: &str| {
        Sandbox::new()
            .program("/usr/bin/python3")
            .current_dir(data(""))
            .args(["-c", code, script])
            .output()
            .unwrap()
    };
    succeeded(python(
        "import ast, sys; ast.parse(open(sys.argv[1]).read(), feature_version=(3, 6))",
    ));
    // qrenderdoc goes on to open its window if the script returns or raises.
    let said = succeeded(python(
        "import os, sys\nos.close(0)\ntry: exec(open(sys.argv[1]).read())\nfinally: print('went on')",
    ));
    assert!(said.contains("@octalab") && !said.contains("went on"), "{said}");
}
