//! `octalab advise`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Args;
use serde_json::json;

use super::{
    arguments::{CodecFlags, FrameFlags, Show},
    diagnose::narrowest_trip,
    findings,
    output::{Progress, Table, print, print_json},
    usage, values,
};
use crate::{
    catalogue::{Fault, Format},
    gpu::GpuOptions,
    io::outputs::{self, PNG},
    measure::{
        advice::{self, Advice, Trial},
        contact_sheet::contact_sheet,
    },
    registry::Choice,
    render::{Codec, Mode, Settings, Shading, Space},
    scene::Stretch,
};

#[derive(Args)]
pub struct Advise {
    /// An .obj, .gltf, .glb or .fbx model, in place of a built-in scene
    model: Option<PathBuf>,
    /// Draw the place where each format differs most from true normals
    #[arg(long, value_name = "FILE.png", value_parser = values::png)]
    out: Option<PathBuf>,
    /// Recommend only a mode whose codes can be blended and filtered, as decals and MSAA need
    #[arg(long)]
    blend: bool,
    /// Judge every mode in this space [default: world, but ray for spheremap]
    #[arg(long, value_parser = values::choice::<Space>())]
    space: Option<Space>,
    /// The format of --codec [default: the narrowest that holds what it returns]
    #[arg(long, value_name = "NAME", requires = "codec", value_parser = values::choice::<&Format>())]
    format: Option<&'static Format>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    frame: FrameFlags,
    #[command(flatten)]
    codec: CodecFlags,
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

        let own = |codec: Codec| {
            let format = narrowest_trip(&renderer.gpu, &codec, self.format)?.format;
            Mode::new(codec, format, Fault::none())
        };
        let modes = advice::candidates(
            &renderer.gpu,
            self.space,
            self.codec.read(None)?.map(own).transpose()?,
        )?;
        let progress = Progress::new("comparing", advice::steps(&renderer, &modes));
        let keeps_camera = show.model.is_none() || show.placement().eye.is_some();
        let Advice { trials, materials, unseen } =
            advice::advise(&mut renderer, &settings, &modes, show.size(), keeps_camera, || {
                progress.advance(1)
            })?;
        drop(progress);
        let [best, blendable] =
            [self.blend, true].map(|must_blend| advice::recommended(&trials, must_blend));
        if let Some(path) = &self.out {
            outputs::write_png(path, contact_sheet(&trials, best))?;
        }
        if self.json {
            let as_json = |trial: &Trial| {
                json!({
                    "encoding": trial.mode.codec().to_string(),
                    "format": trial.mode.format().name,
                    "rounding": trial.mode.rounding().name(),
                "space": trial.mode.space.name(), "blends": trial.blends(),
                    "bits": trial.mode.bits(),
                    "bytes": trial.bytes(),
                    "spare_bits": trial.spare_bits(),
                    "material": trial.material,
                    "flip_mean": trial.flip_mean,
                    "flip_p99": trial.flip_p99,
                    "flip_p999": trial.flip_p999,
                "flip_local": trial.flip_local,
                    "visible": trial.is_visible(),
                    "reflection_px": trial.reflection_px,
                })
            };
            let named = |trial: &Trial| {
                let mode = &trial.mode;
                let mut named = json!({ "encoding": mode.codec().to_string(), "format": mode.format().name, "space": mode.space.name(), "blends": trial.blends() });
                if mode.is_dithered() {
                    named["rounding"] = mode.rounding().name().into();
                }
                named
            };
            return print_json(&json!({
                "recommended": named(best),
                "if_blended": named(blendable),
                "visible_from": { "flip_p99": advice::VISIBLE_P99, "flip_p999": advice::VISIBLE_P999, "flip_local": advice::VISIBLE_LOCAL },
            "device": renderer.gpu.adapter.name,
                "results": trials.iter().map(as_json).collect::<Vec<_>>(),
                "materials": materials.iter().map(|it| json!({ "name": it.material, "flip_p99": it.flip_p99, "visible": it.is_visible() })).collect::<Vec<_>>(),
                "untested": unseen,
            }));
        }
        let lines =
            [answer(&trials, best, blendable), of_materials(&trials[0], &materials, &unseen)]
                .concat();
        print(&format!(
            "{}\n{}\nEach material is drawn by itself, from several sides, under {shading} light. A difference counts as visible from\na FLIP of {} at p99, {} at p99.9, or {} in the worst tile. A closer view can need more: try --eye and --target.\n",
            findings::text(&lines),
            table(&trials).text(),
            advice::VISIBLE_P99,
            advice::VISIBLE_P999,
            advice::VISIBLE_LOCAL
        ))
    }
}

fn answer(trials: &[Trial], best: &Trial, blendable: &Trial) -> Vec<String> {
    let (name, bytes) = (in_words(best), best.bytes());
    let mut lines = vec![match best.is_visible() {
        false => format!("{name} ({bytes} bytes) is enough: it looks the same as true normals."),
        true => format!(
            "{name} ({bytes} bytes) is the best of these, but even it can be told from true normals."
        ),
    }];
    let or_else = format!(
        "If decals, terrain layers, MSAA or a filter mix your normals, decode them first, or store {} ({} bytes){}.",
        in_words(blendable),
        blendable.bytes(),
        if blendable.is_visible() { ", whose rounding shows on this model" } else { "" }
    );
    lines.push(match best.blend_deg {
        Some(error) if best.blends() => format!("Its codes can be blended and filtered: a blend is at most {error:.2} degrees off."),
        Some(error) => format!("Its codes cannot be blended or filtered: a blend is up to {error:.0} degrees off. {or_else}"),
        None => format!("Its target cannot be blended. {or_else}"),
    });
    let is_roomy = |it: &&Trial| {
        !it.is_visible() && it.mode != best.mode && it.bytes() == bytes && it.spare_bits() > 0
    };
    lines.extend(trials.iter().filter(is_roomy).filter(|it| it.blends() || !best.blends()).map(
        |it| {
            let caveat = if it.blends() { "" } else { " It cannot be blended either." };
            format!(
                "{} is enough too, in the same bytes, and leaves {} for other data.{caveat}",
                in_words(it),
                spare_channels(it)
            )
        },
    ));
    lines
}

/// `first` is the mode in which every material was judged.
fn of_materials(first: &Trial, materials: &[Trial], unseen: &[String]) -> Vec<String> {
    const NAMED: usize = 5;
    let few = |names: &[&str]| match names.split_at_checked(NAMED) {
        Some((worst, rest @ [_, ..])) => format!("{}, and {} more", worst.join(", "), rest.len()),
        _ => names.join(", "),
    };
    let hard =
        Vec::from_iter(materials.iter().filter(|it| it.is_visible()).map(|it| &*it.material));
    let unseen = Vec::from_iter(unseen.iter().map(String::as_str));
    let lines = [
        (!hard.is_empty()).then(|| {
            format!(
                "{} shows on {} of {} material(s), the worst first: {}.",
                in_words(first),
                hard.len(),
                materials.len(),
                few(&hard)
            )
        }),
        (!unseen.is_empty()).then(|| {
            format!("Not judged, as too little of them is in view from any side: {}.", few(&unseen))
        }),
    ];
    lines.into_iter().flatten().collect()
}

fn table(trials: &[Trial]) -> Table {
    let (mut table, yes_or_no) = (Table::default(), |it| if it { "yes" } else { "no" }.to_owned());
    table.row([
        "encoding",
        "format",
        "space",
        "bytes",
        "spare bits",
        "blends",
        "FLIP p99",
        "p99.9",
        "worst tile",
        "visible",
        "a mirror's image moves",
        "worst material",
    ]);
    for trial in trials {
        table.row([
            trial.mode.codec().to_string(),
            stored_as(trial),
            trial.mode.space.to_string(),
            trial.bytes().to_string(),
            trial.spare_bits().to_string(),
            yes_or_no(trial.blends()),
            format!("{:.4}", trial.flip_p99),
            format!("{:.4}", trial.flip_p999),
            format!("{:.4}", trial.flip_local),
            yes_or_no(trial.is_visible()),
            format!("{:.2} pixels", trial.reflection_px),
            trial.material.clone(),
        ]);
    }
    table
}

fn in_words(trial: &Trial) -> String {
    let space = if trial.mode.space == Space::World {
        String::new()
    } else {
        format!(", in {} space", trial.mode.space)
    };
    format!("{} in {}{space}", trial.mode.codec(), stored_as(trial))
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
