//! Buffer views that meshoptimizer compressed.

use anyhow::{Context, Result, bail, ensure};
use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde::Deserialize;
use serde_json::Value;

use super::part;

/// The extension of a buffer or a view, under either of its names.
pub fn extension_of(json: &Value) -> &Value {
    let extensions = &json["extensions"];
    extensions.get("KHR_meshopt_compression").unwrap_or(&extensions["EXT_meshopt_compression"])
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Meshopt {
    buffer: usize,
    #[serde(default)]
    byte_offset: usize,
    byte_length: usize,
    byte_stride: usize,
    count: usize,
    mode: String,
    filter: Option<String>,
}

impl Meshopt {
    pub fn expanded_size(&self) -> usize {
        self.count.saturating_mul(self.byte_stride)
    }

    pub fn expand(&self, buffers: &[Vec<u8>]) -> Result<Vec<u8>> {
        let buffer = buffers.get(self.buffer).context("its buffer is out of range")?;
        let packed = part(buffer, self.byte_offset, self.byte_length)?;
        let (mut bytes, stride) = (vec![0; self.expanded_size()], self.byte_stride);
        let is_whole = match (self.mode.as_str(), stride) {
            ("ATTRIBUTES", 4..=256) if stride.is_multiple_of(4) => {
                vertexcodec::decode_vertex_buffer(&mut bytes, self.count, stride, packed).is_ok()
            }
            ("TRIANGLES", 2) if self.count.is_multiple_of(3) => {
                recast(&mut bytes, |to| indexcodec::decode_index_buffer::<u16>(to, packed)).is_ok()
            }
            ("TRIANGLES", 4) if self.count.is_multiple_of(3) => {
                recast(&mut bytes, |to| indexcodec::decode_index_buffer::<u32>(to, packed)).is_ok()
            }
            ("INDICES", 2) => {
                recast(&mut bytes, |to| indexcodec::decode_index_sequence::<u16>(to, packed))
                    .is_ok()
            }
            ("INDICES", 4) => {
                recast(&mut bytes, |to| indexcodec::decode_index_sequence::<u32>(to, packed))
                    .is_ok()
            }
            _ => false,
        };
        ensure!(is_whole, "its meshopt data is damaged");
        match (self.filter.as_deref().unwrap_or("NONE"), stride) {
            ("NONE", _) => {}
            ("OCTAHEDRAL", 4) => recast(&mut bytes, vertexfilter::decode_filter_oct8),
            ("OCTAHEDRAL", 8) => recast(&mut bytes, vertexfilter::decode_filter_oct16),
            ("QUATERNION", 8) => recast(&mut bytes, vertexfilter::decode_filter_quat),
            ("EXPONENTIAL", 4..) => recast(&mut bytes, vertexfilter::decode_filter_exp),
            ("COLOR", 4) => vertexfilter::decode_filter_color8(&mut bytes),
            ("COLOR", 8) => recast(&mut bytes, vertexfilter::decode_filter_color16),
            (filter, _) => bail!("meshopt has no filter {filter} for elements of {stride} bytes"),
        }
        Ok(bytes)
    }
}

/// Works on bytes as wider numbers, however they are aligned.
fn recast<T: Pod, R>(bytes: &mut [u8], work: impl FnOnce(&mut [T]) -> R) -> R {
    let mut numbers = pod_collect_to_vec(bytes);
    let result = work(&mut numbers);
    bytes.copy_from_slice(cast_slice(&numbers));
    result
}
