//! `octalab render`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use serde_json::json;

use super::{
    arguments::Show,
    output::{Table, figure, print, print_json},
    values,
};
use crate::{
    gpu::{GpuOptions, RenderDoc},
    io::{
        self,
        outputs::{self, CAPTURE, PNG},
    },
    registry::Choice,
    render::{Effect, dump},
};

#[derive(Args)]
pub struct Render {
    /// Where to write the picture
    #[arg(long, value_name = "FILE.png", value_parser = values::png)]
    out: PathBuf,
    /// Also write the stored codes and the decoded and true normals, as NumPy files
    #[arg(long, value_name = "DIR")]
    dump: Option<PathBuf>,
    /// Also capture the frame with RenderDoc
    #[arg(long, value_name = "FILE.rdc", value_parser = values::named(&["rdc"]))]
    capture: Option<PathBuf>,
    /// How many frames the effect taa averages
    #[arg(long, value_name = "N", default_value_t = 16, allow_hyphen_values = true, value_parser = values::within(1..=io::limits::TAA_FRAMES))]
    frames: u32,
    /// Leave out the labels, the legend and the caption
    #[arg(long)]
    no_labels: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    show: Show,
}

impl Render {
    pub fn run(self, options: &GpuOptions) -> Result<()> {
        let mut paths = Vec::from_iter(self.dump.iter().flat_map(|it| io::dump::paths(it)));
        paths.extend(self.capture.iter().chain([&self.out]).cloned());
        outputs::check_distinct(&paths)?;
        let capture = self
            .capture
            .as_deref()
            .map(|path| anyhow::Ok((RenderDoc::load()?, path)))
            .transpose()?;
        let (mut presentation, mut renderer) = self.show.open(options, Choice::first())?;
        presentation.settings.taa_frames = self.frames;
        // If one output is refused, none is written.
        outputs::check(&self.out, PNG)?;
        self.capture.iter().try_for_each(|path| outputs::check(path, CAPTURE))?;
        self.dump.iter().try_for_each(|folder| io::dump::check_replaceable(folder))?;
        let (settings, size) = (&presentation.settings, self.show.size());
        if capture.is_some() && settings.effects_in(&presentation.scene).has(Effect::Taa) {
            // The capture then holds one frame, in which TAA is at rest.
            renderer.still(settings, size, |_| {})?;
        }
        let mut draw = || match self.no_labels {
            true => renderer.still(settings, size, |_| {}),
            false => presentation.picture(&mut renderer, size),
        };
        let picture = match capture {
            Some((renderdoc, path)) => captured(&renderdoc, path, draw)?,
            None => draw()?,
        };
        outputs::write_png(&self.out, picture)?;

        let snapshot = renderer.snapshot(settings, size)?;
        if let Some(folder) = &self.dump {
            dump::write(folder, settings, &snapshot)?;
        }
        let (mode, device) = (&settings.mode, &renderer.gpu.adapter.name);
        let (error, light) = (snapshot.error()?, snapshot.light_error()?);
        if error.count == 0 {
            log::warn!(
                "no geometry is in view; move --eye, or pass --two-sided if only back faces are"
            );
        }
        if mode.fault().is_of_tangent_frame()
            && self.show.model.is_none()
            && !presentation.scene.has_normal_maps()
        {
            log::warn!(
                "this scene has nothing for {} to break; try --scene {}",
                mode.fault(),
                mode.fault().scene
            );
        }
        if self.json {
            return print_json(&json!({
                "encoding": mode.codec().to_string(),
                "format": mode.format().name,
                "fault": mode.fault().name,
                "rounding": mode.rounding().name(),
                "space": mode.space.name(),
                "device": device,
                "pixels": error.count,
                "error": error,
                "light_error": light,
            }));
        }
        let mut table = Table::default();
        table.row(["picture", &self.out.display().to_string()]);
        table.row(["mode", &format!("{mode}, in {} space", mode.space)]);
        table.row(["device", device]);
        table.row(["pixels", &error.count.to_string()]);
        let [mean, rms, p99, max] =
            [error.mean_deg, error.rms_deg, error.p99_deg, error.max_deg].map(figure);
        table.row(["error", &format!("mean {mean}, RMS {rms}, p99 {p99}, max {max} degrees")]);
        table.row(["length", &format!("up to {:.4} from 1", error.max_length_error)]);
        table.row([
            "light",
            &format!(
                "mean {:.2}, max {:.2} levels of 255 off, with no stretch and no effects",
                light.mean_levels, light.max_levels
            ),
        ]);
        print(&table.text())
    }
}

/// RenderDoc picks its own file name, so the capture is made aside and then copied.
fn captured<T>(renderdoc: &RenderDoc, path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let aside = tempfile::tempdir().context("cannot make a temporary folder for the capture")?;
    renderdoc.set_path_prefix(&aside.path().join("frame"))?;
    let (result, made) = renderdoc.capture(work)?;
    outputs::write(path, CAPTURE, |file| {
        Ok(std::io::copy(&mut std::fs::File::open(made)?, file).map(drop)?)
    })?;
    Ok(result)
}
