//! Meshes that Draco compressed.

use std::{collections::BTreeMap, ops::RangeInclusive};

use anyhow::{Context, Result, anyhow};
use draco_core::{DecoderBuffer, MeshDecoder};
use gltf::{Accessor, Semantic};
use serde::Deserialize;
use serde_json::Value;

use super::{
    accessors::Values,
    file::{File, typed},
};

pub struct Draco {
    mesh: draco_core::Mesh,
    ids: BTreeMap<String, u32>,
}

impl Draco {
    pub fn of(file: &File, primitive: &Value) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Extension {
            buffer_view: usize,
            attributes: BTreeMap<String, u32>,
        }
        let decode = |extension: Extension| {
            let mut mesh = draco_core::Mesh::new();
            MeshDecoder::new()
                .decode(
                    &mut DecoderBuffer::new(file.view_numbered(extension.buffer_view)?),
                    &mut mesh,
                )
                .map_err(|error| anyhow!("its Draco data is damaged: {error}"))?;
            Ok(Self { mesh, ids: extension.attributes })
        };
        let extension = &primitive["extensions"]["KHR_draco_mesh_compression"];
        typed::<Option<_>>(extension)?.map(decode).transpose()
    }

    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().as_flattened().iter().map(|point| point.0).collect()
    }

    /// `None` for an attribute that is stored plainly.
    pub fn values(
        &self,
        semantic: &Semantic,
        accessor: &Accessor,
        widths: RangeInclusive<usize>,
    ) -> Option<Result<Values<'static>>> {
        let name = semantic.to_string();
        let attribute = self.mesh.attribute_by_unique_id(*self.ids.get(&name)?);
        Some(attribute.with_context(|| format!("its Draco data lacks {name}")).and_then(
            |attribute| {
                let width = accessor.dimensions().multiplicity();
                Values::decoded(
                    accessor,
                    widths,
                    &attribute.read_f32s(self.mesh.num_points(), width),
                )
            },
        ))
    }
}
