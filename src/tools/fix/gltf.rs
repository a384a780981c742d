//! Edits a glTF file by adding to it: new data gets new views and accessors, and the old stay as they are.

use std::{fs, path::Path, sync::Arc};

use anyhow::{Context, Result, bail, ensure};
use base64::Engine;
use foldhash::HashSet;
use image::ImageFormat;
use serde_json::{Value, json};

use super::{Cure, Editor, geometry, map};
use crate::{
    import::gltf::{File, Stored, images_of, is_remote},
    io::{
        files,
        glb::{self, GLB, Glb},
        outputs::FileType,
    },
    scene::{Scene, Texture},
    tools::check::MeshCure,
};

pub fn file_type(bytes: &[u8], out: &Path) -> Result<FileType> {
    let (extension, kind) = match bytes.starts_with(GLB.magic) {
        true => ("glb", GLB),
        false => ("gltf", FileType { name: "a glTF", magic: b"{" }),
    };
    ensure!(
        files::extension(out) == extension,
        "{}: the model keeps its format, so name it .{extension}",
        out.display()
    );
    Ok(kind)
}

/// What surrounds a document in its file.
struct Container<'a> {
    /// Of a binary file: the chunks after the document, the first of which may be buffer 0.
    chunks: Option<Vec<&'a [u8]>>,
}

impl<'a> Container<'a> {
    fn of(bytes: &'a [u8]) -> Self {
        Self { chunks: bytes.starts_with(GLB.magic).then(|| glb::chunks(bytes).skip(1).collect()) }
    }

    /// Buffer 0, if it is in the file.
    fn buffer(&self, json: &Value) -> Option<&'a [u8]> {
        let first = self.chunks.as_ref()?.first().filter(|it| it[4..8] == *glb::BIN)?;
        (json["buffers"][0].is_object() && json["buffers"][0]["uri"].is_null()).then(|| &first[8..])
    }

    fn around(&self, json: &Value, buffer: Option<&[u8]>) -> Result<Vec<u8>> {
        let Some(chunks) = &self.chunks else { return Ok(format!("{json:#}\n").into()) };
        glb::assembled(json, buffer, &chunks[usize::from(buffer.is_some())..].concat())
    }
}

pub struct Document<'a> {
    scene: &'a Scene,
    file: File,
    container: Container<'a>,
    edited: Glb,
    /// A primitive is read once for each pose that it is drawn in, and must be cured only once.
    cured: HashSet<([usize; 2], Option<usize>)>,
}

impl<'a> Document<'a> {
    pub fn open(path: &Path, bytes: &'a [u8], scene: &'a Scene) -> Result<Self> {
        let (file, container) = (File::open(path, bytes)?, Container::of(bytes));
        let json = file.json.clone();
        let edited = match container.buffer(&json) {
            Some(buffer) => Glb { buffer: buffer.into(), index: 0, json },
            None => Glb {
                buffer: Vec::new(),
                index: json["buffers"].as_array().map_or(0, Vec::len),
                json,
            },
        };
        Ok(Self { scene, file, container, edited, cured: HashSet::default() })
    }

    /// The images that a texture was read from, and the format that each must keep.
    fn images(&self, texture: &Arc<Texture>) -> Result<Vec<(usize, ImageFormat)>> {
        let maps = self.scene.materials.iter().filter_map(|it| it.normal_map.as_ref());
        let mut images: Vec<_> =
            maps.filter(|it| Arc::ptr_eq(&it.texture, texture)).filter_map(|it| it.image).collect();
        images.sort_unstable();
        images.dedup();
        images.into_iter().map(|image| Ok((image, self.format_for(image)?))).collect()
    }

    fn format_for(&self, image: usize) -> Result<ImageFormat> {
        let (json, mut format) = (&self.file.json, ImageFormat::Png);
        let textures = json["textures"].as_array().into_iter().flatten().enumerate();
        for (index, texture) in textures.filter(|(_, it)| images_of(it).any(|it| it == image)) {
            ensure!(
                !has_other_use(&json["materials"], index),
                "its image is also used in another slot: give the normal map an image of its own"
            );
            match (images_of(texture).count(), texture["source"].is_null()) {
                (1, false) => {}
                (1, true) if texture["extensions"]["EXT_texture_webp"].is_object() => {
                    format = ImageFormat::WebP
                }
                _ => bail!(
                    "its image is compressed for the GPU, or has a second form: fix the map that it was made from, and compress that again"
                ),
            }
        }
        Ok(format)
    }

    fn primitive(&self, mesh: usize) -> Result<[usize; 2]> {
        let at @ [mesh, primitive] =
            self.scene.meshes[mesh].primitive.context("it is not from the file")?;
        let extensions = &self.file.json["meshes"][mesh]["primitives"][primitive]["extensions"];
        ensure!(
            extensions["KHR_draco_mesh_compression"].is_null(),
            "the mesh is compressed with Draco: export it without, fix that, and compress it again"
        );
        Ok(at)
    }
}

/// Whether any material takes this texture as something other than a normal map.
fn has_other_use(json: &Value, texture: usize) -> bool {
    let is_use = |(key, value): (&String, &Value)| {
        key.ends_with("Texture") && !key.ends_with("ormalTexture") && value["index"] == texture
            || has_other_use(value, texture)
    };
    json.as_object().into_iter().flatten().any(is_use)
        || json.as_array().into_iter().flatten().any(|it| has_other_use(it, texture))
}

impl Editor for Document<'_> {
    fn permits(&self, cure: &Cure) -> Result<()> {
        match cure {
            Cure::Map(texture, _) => self.images(texture).map(drop),
            Cure::Mesh(mesh, _) => self.primitive(*mesh).map(drop),
        }
    }

    fn apply(&mut self, cure: &Cure) -> Result<()> {
        match cure {
            Cure::Map(texture, recode) => {
                for (image, format) in self.images(texture)? {
                    let view = self
                        .edited
                        .view(&map::encoded(&map::recoded(&texture.pixels, *recode), format)?);
                    let json = &mut self.edited.json["images"][image];
                    json.as_object_mut().map(|it| it.shift_remove("uri"));
                    (json["bufferView"], json["mimeType"]) =
                        (view.into(), format.to_mime_type().into());
                }
            }
            Cure::Mesh(mesh, cure) => {
                let at = self.primitive(*mesh)?;
                let target =
                    if let MeshCure::Transform { target, .. } = cure { *target } else { None };
                if self.cured.insert((at, target)) {
                    geometry::apply(&mut self.edited, &Stored::of(&self.file, at)?, at, cure)
                        .with_context(|| self.scene.meshes[*mesh].name.clone())?;
                }
            }
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<Vec<u8>> {
        let length = self.edited.buffer.len();
        if self.container.buffer(&self.file.json).is_some() {
            self.edited.json["buffers"][0]["byteLength"] = length.into();
            return self.container.around(&self.edited.json, Some(&self.edited.buffer));
        }
        // In the file itself, so that no other file is made or replaced.
        let data = base64::engine::general_purpose::STANDARD.encode(&self.edited.buffer);
        self.edited.push("buffers", json!({ "byteLength": length, "uri": format!("data:application/octet-stream;base64,{data}") }));
        self.container.around(&self.edited.json, None)
    }
}

/// The file, with the names of other files changed so that they are still found from `to`.
pub fn moved(bytes: &[u8], from: &Path, to: &Path) -> Result<Vec<u8>> {
    let [from, to] = [from, to].map(|it| {
        let folder = files::folder_of(it);
        fs::canonicalize(folder).with_context(|| format!("there is no folder {}", folder.display()))
    });
    let way = pathdiff::diff_paths(from?, to?)
        .filter(|it| it.is_relative())
        .context("the result must be on the same drive as the files that it names")?;
    let prefix: String =
        way.iter().map(|step| urlencoding::encode_binary(step.as_encoded_bytes()) + "/").collect();
    let mut json = File::parse(bytes)?.0.json;
    match !prefix.is_empty() && prefix_uris(&mut json, &prefix) {
        true => Container::of(bytes).around(&json, None),
        false => Ok(bytes.into()),
    }
}

/// Says whether there were any.
fn prefix_uris(json: &mut Value, prefix: &str) -> bool {
    let is_relative = |uri: &str| !uri.starts_with('/') && !uri.contains(':') && !is_remote(uri);
    let mut any = false;
    match json {
        Value::Object(members) => {
            for (key, value) in members.iter_mut().filter(|(key, _)| *key != "extras") {
                match value {
                    Value::String(uri) if key == "uri" && is_relative(uri) => {
                        uri.insert_str(0, prefix);
                        any = true;
                    }
                    _ => any |= prefix_uris(value, prefix),
                }
            }
        }
        Value::Array(elements) => elements.iter_mut().for_each(|it| any |= prefix_uris(it, prefix)),
        _ => {}
    }
    any
}
