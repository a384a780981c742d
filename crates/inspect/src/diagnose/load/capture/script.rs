//! `replay.py` in a child process, since RenderDoc's replay has only a Python interface.

use std::{
    ffi::OsString,
    fs,
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::io::{files, renderdoc};

pub struct Script {
    child: Child,
    answers: Receiver<Vec<u8>>,
    /// For one answer. Running out of it is an error, so no verdict depends on the machine's speed.
    timeout: Duration,
    stderr: PathBuf,
}

/// A program, and its flags before the script's name.
type Interpreter = (OsString, &'static [&'static str]);

impl Script {
    /// In the first interpreter that has RenderDoc's module.
    pub fn start(folder: &Path, timeout: Duration) -> Result<Self> {
        fs::write(folder.join("replay.py"), include_str!("replay.py"))?;
        let mut failures = Vec::new();
        for interpreter in interpreters()? {
            let Ok(mut script) = Self::spawn(&interpreter, folder, timeout) else { continue };
            match script.answer() {
                Ok(true) => return Ok(script),
                Ok(false) => {}
                Err(error) => failures.push(format!("{}: {error}", interpreter.0.display())),
            }
        }
        ensure!(failures.is_empty(), "RenderDoc's replay did not start.\n{}", failures.join("\n"));
        bail!(
            "reading a capture needs RenderDoc's Python module (Debian: python3-renderdoc), or qrenderdoc and a display for it. If RenderDoc is not on the PATH, set {} to its folder. Or save the normal target and its depth as DDS, and pass --depth",
            renderdoc::VARIABLE
        )
    }

    fn spawn((program, flags): &Interpreter, folder: &Path, timeout: Duration) -> Result<Self> {
        let stderr = folder.join("stderr");
        let mut child = Command::new(program)
            .args(*flags)
            .arg(folder.join("replay.py"))
            .env("OCTALAB_RENDERDOC_FOLDERS", serde_json::to_string(&renderdoc::folders())?)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(fs::File::create(&stderr)?)
            .spawn()?;
        if !flags.is_empty() {
            log::info!("starting qrenderdoc; answer any dialog that it opens");
        }
        let lines = BufReader::new(child.stdout.take().context("it has no output")?).split(b'\n');
        let (sender, answers) = mpsc::channel();
        std::thread::spawn(move || {
            // RenderDoc and drivers print lines of their own.
            let ours = |line: Vec<u8>| line.strip_prefix(b"@octalab ").map(<[u8]>::to_vec);
            lines.map_while(Result::ok).filter_map(ours).try_for_each(|it| sender.send(it))
        });
        Ok(Self { child, answers, timeout, stderr })
    }

    /// Calls a method of the script's `Replay`.
    pub fn ask<T: DeserializeOwned>(&mut self, name: &str, arguments: Value) -> Result<T> {
        // If it has gone, reading says so.
        self.child.stdin.as_ref().map(|mut it| writeln!(it, "{}", json!([name, arguments])));
        self.answer()
    }

    fn answer<T: DeserializeOwned>(&mut self) -> Result<T> {
        let line = self.answers.recv_timeout(self.timeout).map_err(|error| self.stopped(error))?;
        let mut answer: Value = serde_json::from_slice(&line)?;
        if let Some(error) = answer["error"].as_str() {
            bail!("{error}");
        }
        Ok(serde_json::from_value(answer["result"].take())?)
    }

    fn stopped(&mut self, error: RecvTimeoutError) -> anyhow::Error {
        // A late answer must not be taken for the next one's.
        self.answers = mpsc::channel().1;
        self.child.kill().ok();
        let what = match error {
            RecvTimeoutError::Timeout => format!(
                "RenderDoc gave no answer in {} seconds; --timeout allows it more",
                self.timeout.as_secs()
            ),
            RecvTimeoutError::Disconnected => "RenderDoc's replay stopped".into(),
        };
        let said = fs::read(&self.stderr).unwrap_or_default();
        let said = files::text(&said);
        let lines = Vec::from_iter(said.trim().lines());
        let last = lines.rchunks(8).next().unwrap_or_default();
        anyhow!([&[what.as_str()], last].concat().join("\n"))
    }
}

impl Drop for Script {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

/// A RenderDoc that the user has named is the only one that is tried.
fn interpreters() -> Result<Vec<Interpreter>> {
    let existing = |names: &[&str]| {
        let paths = renderdoc::folders()
            .into_iter()
            .flat_map(|it| names.iter().map(move |name| it.join(name)));
        Vec::from_iter(paths.filter(|it| it.is_file()).map(OsString::from))
    };
    // Debian's module is for the system's Python, which need not be the first on the path.
    let mut pythons = Vec::from(["python3", "/usr/bin/python3", "python"].map(OsString::from));
    let mut viewers = existing(&["qrenderdoc", "qrenderdoc.exe"]);
    match renderdoc::chosen_folder() {
        None => viewers.insert(0, "qrenderdoc".into()),
        Some(_) if !existing(&["renderdoc.py", "renderdoc.so", "renderdoc.pyd"]).is_empty() => {}
        Some(folder) => {
            let (variable, folder) = (renderdoc::VARIABLE, folder.display());
            ensure!(
                !viewers.is_empty(),
                "{variable} names {folder}, which holds neither qrenderdoc nor RenderDoc's Python module"
            );
            pythons.clear();
        }
    }
    let viewers = viewers.into_iter().map(|it| (it, &["--python"][..]));
    Ok(pythons.into_iter().map(|it| (it, &[][..])).chain(viewers).collect())
}
