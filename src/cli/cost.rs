//! `octalab cost`.

use anyhow::{Result, anyhow};
use clap::Args;
use serde_json::{Map, Value, json};

use super::{
    arguments::ModeFlags,
    output::{Progress, Table, print, print_json},
    usage,
};
use crate::{
    catalogue::Fault,
    gpu::{DeviceCompiler, GpuOptions, Statistic},
    registry::Choice,
    render::cost::{self, costs},
};

#[derive(Args)]
pub struct Cost {
    /// Every encoding in every format that it can use; --encoding and --format narrow it
    #[arg(long, conflicts_with = "preset")]
    all: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    mode: ModeFlags,
}

impl Cost {
    pub fn run(self, options: &GpuOptions) -> Result<()> {
        let modes = if self.all { self.mode.all_modes(|_| true)? } else { vec![self.mode.mode()?] };
        if modes.iter().any(|it| it.is_dithered() || it.fault() != Fault::none()) {
            return Err(usage(anyhow!(
                "cost counts a codec alone, so it takes no fault and no dither"
            )));
        }
        let compiler = DeviceCompiler::open(options).map_err(|error| {
            anyhow!(
                "{error:#}.\ncost needs a driver that reports its compiler's statistics. With no such GPU, the AMD driver of \
                 Mesa 22 can compile for one: run `RADV_FORCE_FAMILY=navi21 octalab cost`. Recent versions of Mesa have removed \
                 that variable; docs/choosing-a-format.md says what replaces it"
)
        })?;
        let progress = Progress::new("compiling", modes.len());
        let costs = costs(&compiler, &modes, || progress.advance(1))?;
        drop(progress);
        let counts_instructions = |name: &str| name.to_lowercase().contains("instr");
        if !costs
            .iter()
            .flat_map(|cost| &cost.decode)
            .any(|statistic| counts_instructions(&statistic.name))
        {
            log::warn!(
                "this driver gives no count of instructions, so its statistics may not tell the codecs apart"
            );
        }
        if self.json {
            let results: Vec<_> = costs.iter().map(as_json).collect();
            return print_json(&json!({ "device": compiler.name(), "results": results }));
        }
        print(&format!(
            "What each half adds to an empty fragment shader, by the compiler of {}.\n\
             These are counts, not times, and a loop that is not unrolled counts once.\n\n{}",
            compiler.name(),
            table(&costs).text()
        ))
    }
}

fn halves(cost: &cost::Cost) -> [(&'static str, &[Statistic]); 2] {
    [("encode", &cost.encode), ("decode", &cost.decode)]
}

/// With a column for each statistic that any codec changes.
fn table(costs: &[cost::Cost]) -> Table {
    let (mut table, mut names) = (Table::default(), Vec::new());
    for statistic in costs.iter().flat_map(halves).flat_map(|it| it.1) {
        if statistic.value != 0.0 && !names.contains(&&*statistic.name) {
            names.push(&*statistic.name);
        }
    }
    table.row(["encoding", "format", "half"].iter().chain(&names));
    for cost in costs {
        for (half, statistics) in halves(cost) {
            let value = |name: &&str| {
                statistics.iter().find(|it| it.name == *name).map(|it| it.value.to_string())
            };
            let start =
                [cost.mode.codec().to_string(), cost.mode.format().to_string(), half.into()];
            table
                .row(start.into_iter().chain(names.iter().map(|it| value(it).unwrap_or_default())));
        }
    }
    table
}

fn as_json(cost: &cost::Cost) -> Value {
    let number = |value: f64| if value.fract() == 0.0 { json!(value as i64) } else { json!(value) };
    let [encode, decode] = halves(cost)
        .map(|(_, all)| Map::from_iter(all.iter().map(|it| (it.name.clone(), number(it.value)))));
    json!({ "encoding": cost.mode.codec().to_string(), "format": cost.mode.format().name, "space": cost.mode.space.name(), "encode": encode, "decode": decode })
}
