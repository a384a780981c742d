//! Small model files, which the importers' tests and the renderer's include.

use std::fs;

use anyhow::Result;
use base64::Engine;
use serde_json::{Value, json};

use crate::{
    import::{Progress, Tangents, model},
    io::files,
    scene::Scene,
};

/// Writes the files to a folder, and opens the first.
pub fn load(files: &[(&str, impl AsRef<[u8]>)]) -> Result<Scene> {
    let folder = tempfile::tempdir()?;
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(files::folder_of(&path))?;
        fs::write(path, bytes)?;
    }
    model(&folder.path().join(files[0].0), Tangents::Always, &Progress::default())
}

/// The triangle (0,0,0), (1,0,0), (0,1,0), whose second corner has this U.
pub fn triangle_as_gltf(second_u: f32, supplies_tangents: bool) -> Value {
    let tangents = [second_u, 0.0, 0.0, second_u].repeat(3);
    let floats = [
        &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0][..],
        &[0.0, 0.0, 1.0].repeat(3),
        &[0.0, 1.0, second_u, 1.0, 0.0, 0.0],
        &tangents,
    ]
    .concat();
    let data = base64::engine::general_purpose::STANDARD.encode(bytemuck::cast_slice(&floats));
    let accessor = |offset, kind| json!({ "bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 3, "type": kind, "min": [0, 0, 0], "max": [1, 1, 0] });
    let mut attributes = json!({ "POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2 });
    if supplies_tangents {
        attributes["TANGENT"] = json!(3);
    }
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": attributes }] }],
        "accessors": [accessor(0, "VEC3"), accessor(36, "VEC3"), accessor(72, "VEC2"), accessor(96, "VEC4")],
        "bufferViews": [{ "buffer": 0, "byteLength": 144 }],
        "buffers": [{ "byteLength": 144, "uri": format!("data:application/octet-stream;base64,{data}") }],
    })
}

/// A file of one primitive, with one material.
pub struct Gltf(pub Value);

impl Gltf {
    pub fn of_triangles(positions: impl IntoIterator<Item = [f32; 3]>) -> Self {
        let mut file = Self(json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": {}, "material": 0 }] }],
            "materials": [{}],
            "accessors": [], "bufferViews": [], "buffers": [],
        }));
        file.attribute("POSITION", positions);
        file
    }

    pub fn triangle() -> Self {
        let mut file = Self::of_triangles([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
        file.attribute("NORMAL", [[0.0, 0.0, 1.0]; 3]);
        file
    }

    pub fn accessor<const N: usize>(
        &mut self,
        values: impl IntoIterator<Item = [f32; N]>,
    ) -> usize {
        let values: Vec<_> = values.into_iter().collect();
        let bytes = bytemuck::cast_slice(values.as_flattened());
        let uri =
            format!("data:;base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes));
        let kind = if N == 16 {
            "MAT4".into()
        } else if N == 1 {
            "SCALAR".into()
        } else {
            format!("VEC{N}")
        };
        let index = self.0["accessors"].as_array().unwrap().len();
        for (list, entry) in [
            ("buffers", json!({ "byteLength": bytes.len(), "uri": uri })),
            ("bufferViews", json!({ "buffer": index, "byteLength": bytes.len() })),
            (
                "accessors",
                json!({ "bufferView": index, "componentType": 5126, "count": values.len(), "type": kind }),
            ),
        ] {
            self.0[list].as_array_mut().unwrap().push(entry);
        }
        index
    }

    pub fn attribute<const N: usize>(
        &mut self,
        name: &str,
        values: impl IntoIterator<Item = [f32; N]>,
    ) {
        self.0["meshes"][0]["primitives"][0]["attributes"][name] = self.accessor(values).into();
    }

    /// Gives the reference that a material holds.
    pub fn texture(&mut self, width: u32, texels: &[[u8; 4]]) -> Value {
        let image = image::RgbaImage::from_raw(width, texels.len() as u32 / width, texels.concat());
        let mut png = std::io::Cursor::new(Vec::new());
        image.unwrap().write_to(&mut png, image::ImageFormat::Png).unwrap();
        let uri = format!(
            "data:;base64,{}",
            base64::engine::general_purpose::STANDARD.encode(png.get_ref())
        );
        let index = self.0["images"].as_array().map_or(0, Vec::len);
        self.0["samplers"] = json!([{ "magFilter": 9728 }]);
        for (list, entry) in [
            ("images", json!({ "uri": uri })),
            ("textures", json!({ "source": index, "sampler": 0 })),
        ] {
            self.0[list] =
                self.0[list].as_array().into_iter().flatten().cloned().chain([entry]).collect();
        }
        json!({ "index": index })
    }

    pub fn scene(&self) -> Scene {
        load(&[("a.gltf", self.0.to_string())]).unwrap()
    }
}
