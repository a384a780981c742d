//! `octalab list`.

use anyhow::Result;
use clap::Args;
use serde_json::{Map, Value, json};

use super::output::{Table, print, print_json};
use crate::{
    catalogue::{Encoding, Fault, Format, Preset},
    gpu::{Adapter, Gpu, GpuOptions, Instance},
    lessons::{BuiltIn, Lesson},
    registry::Choice,
    render::{Codec, Effect, MapStorage, Shading, VertexStorage, View, is_available},
};

#[derive(Args)]
pub struct List {
    /// Print one JSON document, with more about each row
    #[arg(long)]
    json: bool,
}

impl List {
    pub fn run(self, options: &GpuOptions) -> Result<()> {
        // The names are of use without Vulkan too, unless a device was asked for.
        let gpu = match Gpu::headless(options) {
            Err(error) if options.device.is_some() || options.validation.is_some() => {
                return Err(error);
            }
            opened => opened.inspect_err(|error| log::warn!("{error:#}")).ok(),
        };
        let adapters = Instance::new(None, None)
            .and_then(|instance| Adapter::all(&instance))
            .unwrap_or_default();
        let device = |(index, adapter): (usize, &Adapter)| json!({ "name": adapter.name, "summary": format!("{} (--device {index})", adapter.kind()) });
        let format = |format: &'static Format| {
            let available = gpu.as_ref().map(|gpu| is_available(gpu, format));
            let note = if available == Some(false) { ", unavailable on this device" } else { "" };
            let bytes = format.bytes_per_pixel();
            json!({ "summary": format!("{}, {bytes} bytes{note}", format.summary), "bytes_per_pixel": bytes, "available": available })
        };
        let sections = [
            ("encodings", rows(encoding)),
            ("formats", rows(format)),
            ("faults", rows(fault)),
            (
                "presets",
                rows(|it: &Preset| json!({ "read_from": it.read_from, "differs": it.differs })),
            ),
            ("scenes", rows(|_: &BuiltIn| json!({}))),
            ("views", rows(|_: &View| json!({}))),
            ("effects", rows(|_: Effect| json!({}))),
            ("shadings", rows(|_: Shading| json!({}))),
            ("vertex_storages", rows(|_: VertexStorage| json!({}))),
            ("map_storages", rows(|_: MapStorage| json!({}))),
            (
                "lessons",
                rows(
                    |it: &Lesson| json!({ "key": it.key.parse::<u8>().map_or(json!(it.key), Value::from), "steps": it.step_count() }),
                ),
            ),
            ("devices", adapters.iter().enumerate().map(device).collect()),
        ];
        if self.json {
            return print_json(
                &sections
                    .into_iter()
                    .map(|(name, rows)| (name.into(), rows.into()))
                    .collect::<Map<_, _>>()
                    .into(),
            );
        }
        let section = |(name, rows): &(&str, Vec<Value>)| {
            let mut table = Table::default();
            for row in rows {
                let text = |key: &str| row[key].as_str();
                table.row([
                    "",
                    text("name").unwrap_or_default(),
                    text("summary").unwrap_or_default(),
                ]);
                if let (Some(read_from), Some(differs)) = (text("read_from"), text("differs")) {
                    table.row(["", "", &format!("  Read from: {read_from}")]);
                    table.row(["", "", &format!("  {differs}")]);
                }
            }
            format!("{}\n{}", name.replace('_', " "), table.text())
        };
        print(&sections.iter().map(section).collect::<Vec<_>>().join("\n"))
    }
}

/// Each row's name and summary, with the keys that `more` gives.
fn rows<T: Choice>(more: impl Fn(T) -> Value) -> Vec<Value> {
    let row = |choice: T| {
        let mut row = json!({ "name": choice.name(), "summary": choice.summary() });
        more(choice)
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(key, value)| row[key] = value.clone());
        row
    };
    T::all().map(row).collect()
}

fn encoding(encoding: &'static Encoding) -> Value {
    json!({
        "source": encoding.source,
        "domain": encoding.domain.name(),
        "default_format": encoding.default_format,
        "formats": Codec::BuiltIn(encoding).formats().map(Choice::name).collect::<Vec<_>>(),
    })
}

fn fault(fault: &Fault) -> Value {
    json!({
        "mistake": fault.summary,
        "symptom": fault.symptom,
        "fix": fault.fix,
        "stage": fault.stage.map(Choice::name),
        "right": fault.right,
        "wrong": fault.wrong,
        "scene": fault.scene,
        "look": fault.look,
        "in_renderdoc": fault.in_renderdoc,
    })
}
