//! Completes shaderc's link on Debian, and rebuilds when an embedded file changes.

use std::{env, path::Path};

/// What Debian's `libshaderc_combined.a` leaves out, in link order. (Its shared library crashes.)
const GLSLANG_ARCHIVES: [&str; 8] = [
    "glslang",
    "MachineIndependent",
    "OSDependent",
    "OGLCompiler",
    "GenericCodeGen",
    "SPIRV",
    "SPIRV-Tools-opt",
    "SPIRV-Tools",
];

/// Either of these names a complete shaderc, which needs no help.
const SDK_VARIABLES: [&str; 2] = ["SHADERC_LIB_DIR", "VULKAN_SDK"];

fn main() {
    println!("cargo::rerun-if-changed=shaders");
    println!("cargo::rerun-if-changed=assets");
    for variable in SDK_VARIABLES {
        println!("cargo::rerun-if-env-changed={variable}");
    }

    let target = |key: &str| env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    let folder = format!("/usr/lib/{}-linux-gnu", target("ARCH"));
    let exists = |name: &str| Path::new(&format!("{folder}/lib{name}.a")).exists();
    let has_sdk = SDK_VARIABLES.iter().any(|name| env::var_os(name).is_some());
    let has_renderer = env::var_os("CARGO_FEATURE_RENDERER").is_some();
    if !has_renderer || target("OS") != "linux" || has_sdk || !exists("shaderc_combined") {
        return;
    }
    // No `static=` kind: that would bundle them ahead of shaderc, which is what needs them.
    for archive in GLSLANG_ARCHIVES.into_iter().filter(|name| exists(name)) {
        println!("cargo::rustc-link-lib={archive}");
    }
    println!("cargo::rustc-link-lib=stdc++");
}
