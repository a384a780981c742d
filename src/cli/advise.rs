//! `octalab advise`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Args;
use serde_json::json;

use super::{
    arguments::{FrameFlags, Show},
    findings,
    output::{Progress, Table, print, print_json},
    usage, values,
};
use crate::{
    gpu::GpuOptions,
    io::outputs::{self, PNG},
    measure::{
        advice::{self, Advice, Trial},
        contact_sheet::contact_sheet,
    },
    registry::Choice,
    render::{Settings, Shading},
    scene::Stretch,
};

#[derive(Args)]
pub struct Advise {
    /// An .obj, .gltf, .glb or .fbx model, in place of a built-in scene
    model: Option<PathBuf>,
    /// Draw the place where each format differs most from true normals
    #[arg(long, value_name = "FILE.png", value_parser = values::png)]
    out: Option<PathBuf>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    frame: FrameFlags,
}

impl Advise {
    pub fn run(self, options: &GpuOptions) -> Result<()> {
        let shading = self.frame.shading.unwrap_or(Shading::Studio);
        let factor = self.frame.stretch.unwrap_or(1.0);
        if self.frame.view.is_some_and(|view| !view.is_lit()) {
            return Err(usage(anyhow!("advise judges the lit picture, so it takes no --view")));
        }
        let show = Show::of_frame(self.model, self.frame);
        let (presentation, mut renderer) = show.open(options, Choice::first())?;
        self.out.iter().try_for_each(|path| outputs::check(path, PNG))?;
        let staged = presentation.settings;
        let stretch = Stretch { factor, ..staged.stretch };
        let settings = Settings { shading, stretch, view: Choice::first(), ..staged };

        let progress = Progress::new("comparing", advice::steps(&renderer));
        let keeps_camera = show.model.is_none() || show.placement().eye.is_some();
        let Advice { trials, materials, unseen } =
            advice::advise(&mut renderer, &settings, show.size(), keeps_camera, || {
                progress.advance(1)
            })?;
        drop(progress);
        if let Some(path) = &self.out {
            outputs::write_png(path, contact_sheet(&trials))?;
        }
        let best = advice::recommended(&trials);
        if self.json {
            let as_json = |trial: &Trial| {
                json!({
                    "encoding": trial.mode.codec().to_string(),
                    "format": trial.mode.format().name,
                    "rounding": trial.mode.rounding().name(),
                    "bits": trial.mode.bits(),
                    "bytes": trial.bytes(),
                    "spare_bits": trial.spare_bits(),
                    "material": trial.material,
                    "flip_mean": trial.flip_mean,
                    "flip_p99": trial.flip_p99,
                    "flip_p999": trial.flip_p999,
                    "visible": trial.is_visible(),
                    "reflection_px": trial.reflection_px,
                })
            };
            let mut recommended = json!({ "encoding": best.mode.codec().to_string(), "format": best.mode.format().name });
            if best.mode.is_dithered() {
                recommended["rounding"] = best.mode.rounding().name().into();
            }
            return print_json(&json!({
                "recommended": recommended,
                "visible_from": { "flip_p99": advice::VISIBLE_P99, "flip_p999": advice::VISIBLE_P999 },
                "device": renderer.gpu.adapter.name,
                "results": trials.iter().map(as_json).collect::<Vec<_>>(),
                "materials": materials.iter().map(|it| json!({ "name": it.material, "flip_p99": it.flip_p99, "visible": it.is_visible() })).collect::<Vec<_>>(),
                "untested": unseen,
            }));
        }
        let mut table = Table::default();
        table.row([
            "encoding",
            "format",
            "bytes",
            "spare bits",
            "FLIP mean",
            "p99",
            "p99.9",
            "visible",
            "a mirror's image moves",
            "worst material",
        ]);
        for trial in &trials {
            table.row([
                trial.mode.codec().to_string(),
                stored_as(trial),
                trial.bytes().to_string(),
                trial.spare_bits().to_string(),
                format!("{:.4}", trial.flip_mean),
                format!("{:.4}", trial.flip_p99),
                format!("{:.4}", trial.flip_p999),
                if trial.is_visible() { "yes" } else { "no" }.into(),
                format!("{:.2} pixels", trial.reflection_px),
                trial.material.clone(),
            ]);
        }
        let answer = match best.is_visible() {
            false => "is enough: it looks as true normals do, and no smaller target does",
            true => "is the best of these, but even it can be told from true normals",
        };
        let mut lines = vec![format!("{} ({} bytes) {answer}.", in_words(best), best.bytes())];
        let roomy = trials
            .iter()
            .filter(|it| !it.is_visible() && it.bytes() == best.bytes() && it.spare_bits() > 0);
        lines.extend(roomy.map(|result| {
            format!(
                "{} is enough too, in the same bytes, and leaves {} for other data.",
                in_words(result),
                spare_channels(result)
            )
        }));
        let hard: Vec<_> =
            materials.iter().filter(|it| it.is_visible()).map(|it| it.material.as_str()).collect();
        if !hard.is_empty() {
            lines.push(format!(
                "{} shows on {} of {} material(s): {}.",
                in_words(&trials[0]),
                hard.len(),
                materials.len(),
                hard.join(", ")
            ));
        }
        if !unseen.is_empty() {
            lines.push(format!(
                "Not judged, as too little of them is in view from any side: {}.",
                unseen.join(", ")
            ));
        }
        print(&format!(
            "{}\n{}\nEach material is drawn by itself, from several sides, under {shading} light. A difference counts as visible from\na FLIP of {} at p99, or {} at p99.9. A closer view can need more: try --eye and --target.\n",
            findings::text(&lines),
            table.text(),
            advice::VISIBLE_P99,
            advice::VISIBLE_P999
        ))
    }
}

fn in_words(trial: &Trial) -> String {
    format!("{} in {}", trial.mode.codec(), stored_as(trial))
}

fn stored_as(trial: &Trial) -> String {
    format!("{}{}", trial.mode.format(), if trial.mode.is_dithered() { " with dither" } else { "" })
}

fn spare_channels(trial: &Trial) -> String {
    let channels = ["red", "green", "blue", "alpha"]
        .iter()
        .zip(trial.mode.format().bits)
        .skip(trial.mode.channels());
    channels.map(|(name, bits)| format!("{bits} bits in {name}")).collect::<Vec<_>>().join(" and ")
}
