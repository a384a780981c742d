//! Edits a glTF file by adding to it: new data gets new views and accessors, and the old stay as they are.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use base64::Engine;
use foldhash::{HashMap, HashSet};
use image::ImageFormat;
use serde_json::{Value, json};

use super::{Editor, geometry, map};
use crate::{
    check::Repair,
    import::gltf::{File, images_of},
    io::{
        files,
        glb::{self, GLB, Glb},
        outputs::FileType,
    },
    scene::Scene,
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
pub struct Container<'a> {
    /// Of a binary file: the chunks after the document, the first of which may be buffer 0.
    chunks: Option<Vec<&'a [u8]>>,
}

impl<'a> Container<'a> {
    pub fn of(bytes: &'a [u8]) -> Self {
        Self { chunks: bytes.starts_with(GLB.magic).then(|| glb::chunks(bytes).skip(1).collect()) }
    }

    /// Buffer 0, if it is in the file.
    fn buffer(&self, json: &Value) -> Option<&'a [u8]> {
        let first = self.chunks.as_ref()?.first().filter(|it| it[4..8] == *glb::BIN)?;
        (json["buffers"][0].is_object() && json["buffers"][0]["uri"].is_null()).then(|| &first[8..])
    }

    pub fn around(&self, json: &Value, buffer: Option<&[u8]>) -> Result<Vec<u8>> {
        let Some(chunks) = &self.chunks else { return Ok(format!("{json:#}\n").into()) };
        glb::assembled(json, buffer, &chunks[usize::from(buffer.is_some())..].concat())
    }
}

/// The document that is being written. Data that is added twice gets one accessor.
pub struct Additions {
    pub file: Glb,
    /// By their type and their bytes.
    accessors: HashMap<(String, Vec<u8>), usize>,
}

impl Additions {
    fn once(&mut self, kind: String, bytes: &[u8], add: impl FnOnce(&mut Glb) -> usize) -> usize {
        *self.accessors.entry((kind, bytes.into())).or_insert_with(|| add(&mut self.file))
    }

    pub fn floats<const N: usize>(&mut self, values: impl Iterator<Item = [f32; N]>) -> usize {
        let values = Vec::from_iter(values);
        self.once(N.to_string(), bytemuck::cast_slice(values.as_flattened()), |file| {
            file.accessor(&values)
        })
    }

    pub fn indices(&mut self, triangles: &[[u32; 3]]) -> usize {
        let indices = triangles.as_flattened();
        self.once("indices".into(), bytemuck::cast_slice(indices), |file| {
            file.accessor::<u32, 1>(indices.as_chunks().0)
        })
    }

    /// An accessor in the format of `old`, with these elements.
    pub fn copy(&mut self, old: usize, (bytes, stride): (Vec<u8>, usize)) -> usize {
        self.once(format!("like {old}"), &bytes, |file| {
            let view = file.view(&bytes);
            file.json["bufferViews"][view]["byteStride"] = stride.into();
            let mut accessor = file.json["accessors"][old].clone();
            accessor.as_object_mut().map(|members| members.shift_remove("sparse"));
            (accessor["bufferView"], accessor["byteOffset"], accessor["count"]) =
                (json!(view), json!(0), json!(bytes.len() / stride));
            file.push("accessors", accessor)
        })
    }
}

pub struct Document<'a> {
    file: File,
    container: Container<'a>,
    /// By each image that is a normal map: the format that it must keep, or why it cannot be replaced.
    formats: HashMap<usize, Result<ImageFormat, &'static str>>,
    /// By a texture's name: the images that it was read from.
    images: HashMap<String, Vec<usize>>,
}

impl<'a> Document<'a> {
    pub fn open(path: &Path, bytes: &'a [u8], scene: &Scene) -> Result<Self> {
        let (file, mut images) = (File::open(path, bytes)?, HashMap::<_, Vec<_>>::default());
        let (mut seen, maps) =
            (HashSet::default(), scene.materials.iter().filter_map(|it| it.normal_map.as_ref()));
        for map in maps.filter(|map| seen.insert(map.image)) {
            images.entry(map.texture.name.clone()).or_default().extend(map.image);
        }
        Ok(Self { formats: formats(&file.json), file, container: Container::of(bytes), images })
    }

    fn images_of(&self, texture: &str) -> Result<Vec<(usize, ImageFormat)>> {
        let with_format =
            |&image: &usize| Ok((image, self.formats[&image].map_err(anyhow::Error::msg)?));
        self.images[texture].iter().map(with_format).collect()
    }

    /// A primitive is read once for each pose that it is drawn in, and takes only the first one's repairs.
    fn repair_meshes(
        &self,
        scene: &Scene,
        repairs: &[&Repair],
        additions: &mut Additions,
    ) -> Result<()> {
        let (mut jobs, mut first_poses) = (geometry::Repairs::new(), HashMap::default());
        for repair in repairs {
            if let Repair::Mesh(mesh, repair) = repair
                && let Some(at) = scene.meshes[*mesh].primitive
                && *first_poses.entry(at).or_insert(mesh) == mesh
            {
                jobs.entry(at).or_default().push(repair);
            }
        }
        geometry::apply(&self.file, &jobs, additions)
    }
}

fn formats(json: &Value) -> HashMap<usize, Result<ImageFormat, &'static str>> {
    let (mut formats, mut in_other_slots) = (HashMap::default(), HashSet::default());
    find_other_uses(&json["materials"], &mut in_other_slots);
    for (index, texture) in (0..).zip(json["textures"].as_array().into_iter().flatten()) {
        let format = match (images_of(texture).count(), texture["source"].is_null()) {
            _ if in_other_slots.contains(&index) => Err(
                "its image is also used in another slot: give the normal map an image of its own",
            ),
            (1, false) => Ok(ImageFormat::Png),
            (1, true) if texture["extensions"]["EXT_texture_webp"].is_object() => {
                Ok(ImageFormat::WebP)
            }
            _ => Err(
                "its image is compressed for the GPU, or has a second form: fix the map that it was made from, and compress that again",
            ),
        };
        for image in images_of(texture) {
            let known = formats.entry(image).or_insert(format);
            *known = known.and(format);
        }
    }
    formats
}

/// Collects the textures that a material takes as something other than a normal map.
fn find_other_uses(json: &Value, textures: &mut HashSet<u64>) {
    for (key, value) in json.as_object().into_iter().flatten() {
        textures.extend(
            value["index"]
                .as_u64()
                .filter(|_| key.ends_with("Texture") && !key.ends_with("ormalTexture")),
        );
        find_other_uses(value, textures);
    }
    json.as_array().into_iter().flatten().for_each(|element| find_other_uses(element, textures));
}

impl Editor for Document<'_> {
    fn permits(&self, scene: &Scene, repair: &Repair) -> Result<()> {
        match *repair {
            Repair::Map(material, _) => {
                let texture = map::texture_of(scene, material)?;
                ensure!(
                    texture.omitted.is_none(),
                    "its image holds other channels or layers, which would be lost"
                );
                self.images_of(&texture.name).map(drop)
            }
            Repair::Mesh(mesh, _) => {
                let at = scene.meshes[mesh].primitive.context("it is not from the file")?;
                if geometry::json_of(&self.file, at)["extensions"]["KHR_draco_mesh_compression"]
                    .is_object()
                {
                    bail!(
                        "the mesh is compressed with Draco: export it without, fix that, and compress it again"
                    );
                }
                Ok(())
            }
        }
    }

    fn edited(self: Box<Self>, scene: Scene, repairs: &[&Repair]) -> Result<Vec<u8>> {
        let json = self.file.json.clone();
        let own_buffer = self.container.buffer(&json);
        let index =
            if own_buffer.is_some() { 0 } else { json["buffers"].as_array().map_or(0, Vec::len) };
        let file = Glb { buffer: own_buffer.unwrap_or_default().into(), index, json };
        let mut additions = Additions { file, accessors: HashMap::default() };
        self.repair_meshes(&scene, repairs, &mut additions)?;
        let Additions { mut file, .. } = additions;
        for texture in map::recoded(scene, repairs)? {
            for (image, format) in self.images_of(&texture.name)? {
                let view = file.view(&map::encoded(&texture.pixels, format)?);
                let json = &mut file.json["images"][image];
                json.as_object_mut().map(|members| members.shift_remove("uri"));
                (json["bufferView"], json["mimeType"]) =
                    (view.into(), format.to_mime_type().into());
            }
        }

        let length = file.buffer.len();
        if own_buffer.is_some() {
            file.json["buffers"][0]["byteLength"] = length.into();
            return self.container.around(&file.json, Some(&file.buffer));
        }
        // In the file itself, so that no other file is made or replaced.
        let data = base64::engine::general_purpose::STANDARD.encode(&file.buffer);
        let buffer = json!({ "byteLength": length, "uri": format!("data:application/octet-stream;base64,{data}") });
        (length > 0).then(|| file.push("buffers", buffer));
        self.container.around(&file.json, None)
    }
}
