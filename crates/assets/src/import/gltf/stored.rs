//! A primitive as its accessors store it: not posed, welded or renumbered.

use anyhow::{Context, Result, ensure};
use glam::DVec4;
use serde_json::Value;

use super::{accessors::Values, file::File, primitives};

pub struct Stored<'a> {
    file: &'a File,
    pub triangles: Vec<[u32; 3]>,
    pub vertex_count: usize,
}

impl<'a> Stored<'a> {
    pub fn of(file: &'a File, [mesh, primitive]: [usize; 2]) -> Result<Self> {
        let primitive =
            file.document.meshes().nth(mesh).and_then(|it| it.primitives().nth(primitive));
        let primitive = primitive.context("it has no such primitive")?;
        let positions = primitive.get(&gltf::Semantic::Positions).context("it has no positions")?;
        let triangles = primitives::corners(file, &primitive)?.as_chunks().0.to_vec();
        Ok(Self { file, triangles, vertex_count: positions.count() })
    }

    /// Empty if there is no accessor.
    pub fn vectors(
        &self,
        accessor: &Value,
        vertices: impl IntoIterator<Item = usize>,
    ) -> Result<Vec<DVec4>> {
        let Some(accessor) = accessor.as_u64() else { return Ok(Vec::new()) };
        let values = self.values(accessor as usize)?;
        Ok(vertices.into_iter().map(|vertex| values.vector(vertex)).collect())
    }

    /// These vertices' elements, each padded to four bytes as glTF wants, and their stride.
    pub fn elements(&self, accessor: usize, vertices: &[usize]) -> Result<(Vec<u8>, usize)> {
        let values = self.values(accessor)?;
        let stride = self.accessor(accessor)?.size().next_multiple_of(4);
        let mut bytes = vec![0; stride * vertices.len()];
        for (element, &vertex) in bytes.chunks_mut(stride).zip(vertices) {
            let stored = values.bytes(vertex);
            element[..stored.len()].copy_from_slice(stored);
        }
        Ok((bytes, stride))
    }

    fn accessor(&self, index: usize) -> Result<gltf::Accessor<'a>> {
        self.file
            .document
            .accessors()
            .nth(index)
            .with_context(|| format!("accessor {index} is out of range"))
    }

    fn values(&self, index: usize) -> Result<Values<'a>> {
        let values = Values::of(self.file, &self.accessor(index)?, 1..=4)?;
        ensure!(
            values.count == self.vertex_count,
            "accessor {index} does not have one element for each vertex"
        );
        Ok(values)
    }
}
