//! Writing binary glTF: a document, and the buffer that its new views lie in.

use anyhow::{Context, Result};
use bytemuck::Pod;
use serde_json::{Value, json};

use super::outputs::FileType;

pub const GLB: FileType = FileType { name: "a binary glTF", magic: b"glTF" };

pub const BIN: &[u8] = b"BIN\0";

pub struct Glb {
    pub json: Value,
    pub buffer: Vec<u8>,
    /// Among the document's buffers.
    pub index: usize,
}

/// A type of number that an accessor can hold.
pub trait Component: Pod {
    const CODE: u32;
}

impl Component for u16 {
    const CODE: u32 = 5123;
}

impl Component for u32 {
    const CODE: u32 = 5125;
}

impl Component for f32 {
    const CODE: u32 = 5126;
}

impl Glb {
    /// Adds to one of the document's arrays, and gives the new element's index.
    pub fn push(&mut self, array: &str, element: Value) -> usize {
        let mut all =
            if let Value::Array(all) = self.json[array].take() { all } else { Vec::new() };
        all.push(element);
        let index = all.len() - 1;
        self.json[array] = all.into();
        index
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let offset = self.buffer.len().next_multiple_of(4);
        self.buffer.resize(offset, 0);
        self.buffer.extend(bytes);
        self.push(
            "bufferViews",
            json!({ "buffer": self.index, "byteOffset": offset, "byteLength": bytes.len() }),
        )
    }

    pub fn accessor<T: Component, const N: usize>(&mut self, values: &[[T; N]]) -> usize {
        let view = self.view(bytemuck::cast_slice(values.as_flattened()));
        let kind = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        let accessor = json!({ "bufferView": view, "componentType": T::CODE, "count": values.len(), "type": kind });
        self.push("accessors", accessor)
    }

    /// Positions must state their bounds.
    pub fn positions(&mut self, points: &[[f32; 3]]) -> usize {
        let index = self.accessor(points);
        for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            let bound = [0, 1, 2].map(|axis| points.iter().map(|it| it[axis]).reduce(pick));
            self.json["accessors"][index][key] = json!(bound);
        }
        index
    }

    pub fn into_bytes(mut self) -> Result<Vec<u8>> {
        self.json["buffers"] = json!([{ "byteLength": self.buffer.len() }]);
        assembled(&self.json, Some(&self.buffer), &[])
    }
}

/// A whole file. `others` are chunks of unknown types, which come last.
pub fn assembled(json: &Value, buffer: Option<&[u8]>, others: &[u8]) -> Result<Vec<u8>> {
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    let (json, bin) = (serde_json::to_vec(json)?.into(), buffer.map(Into::into));
    let mut bytes = gltf::Glb { header, json, bin }.to_vec()?;
    bytes.extend(others);
    let length = u32::try_from(bytes.len()).context("a .glb cannot hold 4 GiB")?;
    bytes[8..12].copy_from_slice(&length.to_le_bytes());
    Ok(bytes)
}

/// A file's chunks, each with its length and type.
pub fn chunks(file: &[u8]) -> impl Iterator<Item = &[u8]> {
    let length = |bytes: &[u8]| Some(u32::from_le_bytes(*bytes.first_chunk()?) as usize);
    let mut rest =
        file.get(8..).and_then(length).and_then(|end| file.get(12..end)).unwrap_or_default();
    std::iter::from_fn(move || rest.split_off(..8 + length(rest)?))
}
