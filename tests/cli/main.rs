//! The program as users and scripts run it.

mod buffers;
mod card;
mod commands;
mod cost;
mod diagnose;
mod direct3d;
mod engines;
mod errors;
mod models;
mod outputs;
mod renderdoc;
mod window;
mod x11;

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use serde_json::Value;

/// An empty folder to run in.
struct Sandbox(tempfile::TempDir);

impl Sandbox {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.0)
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .env("XDG_RUNTIME_DIR", self.0.path());
        command
    }

    /// octalab under validation, with arguments that hold no spaces.
    fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_octalab"));
        command.args(arguments.split_whitespace()).arg("--validate");
        command
    }

    fn text(&self, arguments: &str) -> String {
        succeeded(self.command(arguments).output().unwrap())
    }

    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{arguments} --json"))).unwrap()
    }

    fn refuses(&self, arguments: &str, status: i32, word: &str) {
        refused(self.command(arguments).output().unwrap(), status, word);
    }

    fn picture(&self, name: &str) -> image::RgbImage {
        image::open(self.path(name)).unwrap().into_rgb8()
    }

    fn array<T: npyz::Deserialize>(&self, name: &str) -> (Vec<u64>, Vec<T>) {
        let file =
            npyz::NpyFile::new(std::io::BufReader::new(fs::File::open(self.path(name)).unwrap()))
                .unwrap();
        (file.shape().into(), file.into_vec().unwrap())
    }
}

fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn refused(output: Output, status: i32, word: &str) {
    let said = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(status), "{word}: {said}");
    assert!(
        said.contains(word) && !said.contains("panicked") && output.stdout.is_empty(),
        "{word}: {said}"
    );
}

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)
}

/// Whether the device can draw to the format that these flags name. SNORM targets are optional.
fn can_draw(flags: &str) -> bool {
    static HAS_SNORM: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        let formats = Sandbox::new().json("list")["formats"].take();
        formats.as_array().unwrap().iter().all(|it| it["available"] == true)
    });
    !flags.contains("snorm") || *HAS_SNORM
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn has_keys(value: &Value, keys: &str) {
    keys.split(' ').for_each(|key| assert!(value.get(key).is_some(), "{key} is not in {value}"));
}

const ERROR_KEYS: &str = "mean_deg rms_deg p99_deg max_deg max_length_error";
