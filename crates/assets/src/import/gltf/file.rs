//! A glTF file's document and buffers.

use std::borrow::Cow;

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::Engine;
use foldhash::HashMap;
use gltf::{
    Document, buffer,
    json::{
        Path, Root,
        validation::{Checked, Error, Validate},
    },
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{Import, meshopt, part};
use crate::{
    import::{Progress, Store, Tangents},
    io::{files, glb, limits},
};

pub struct File {
    pub document: Document,
    /// For what the crate leaves out or rounds to 32 bits: extensions, and nodes' transforms.
    pub json: Value,
    buffers: Vec<Vec<u8>>,
    /// The views that meshopt had compressed, by index.
    expanded: HashMap<usize, Vec<u8>>,
}

impl File {
    /// The file at `path`, if it held `bytes`.
    pub fn open(path: &std::path::Path, bytes: &[u8]) -> Result<Self> {
        let ((mut file, blob), progress) = (Self::parse(bytes)?, Progress::default());
        file.read_buffers(
            &Import::new(path, Store::disk(), Tangents::WhereMapped, &progress),
            blob,
        )?;
        Ok(file)
    }

    /// Also gives any binary chunk.
    pub fn parse(bytes: &[u8]) -> Result<(Self, Option<Vec<u8>>)> {
        let invalid = |error: &dyn std::fmt::Display| anyhow!("it is not valid glTF: {error}");
        let (text, blob) = match bytes.strip_prefix(b"glTF") {
            Some(header) => {
                let length = header.get(4..8).map_or(0, bytemuck::pod_read_unaligned::<u32>);
                ensure!(
                    (12..=bytes.len()).contains(&(length as usize)),
                    "it is cut short: its header gives {length} bytes, and it has {}",
                    bytes.len()
                );
                ensure!(header[0] == 2, "it is glTF {}; export it as 2.0", header[0]);
                let chunk = |kind: &[u8]| {
                    glb::chunks(bytes).find(|it| it[4..8] == *kind).map(|it| &it[8..])
                };
                (
                    chunk(b"JSON").context("it is not valid glTF: it has no whole JSON chunk")?,
                    chunk(glb::BIN).map(Vec::from),
                )
            }
            None => (bytes, None),
        };
        let json: Value = serde_json::from_str(files::text(text).trim_end_matches('\0'))
            .map_err(|error| invalid(&error))?;
        let version = json["asset"]["version"].as_str().unwrap_or("2.0");
        ensure!(version.starts_with('2'), "it is glTF {version}; export it as 2.0");
        // The crate wants nodes in every scene, and glTF does not.
        let mut patched = Cow::Borrowed(&json);
        for (index, scene) in json["scenes"].as_array().into_iter().flatten().enumerate() {
            if scene.is_object() && scene.get("nodes").is_none() {
                patched.to_mut()["scenes"][index]["nodes"] = json!([]);
            }
        }
        let document = validated(Root::deserialize(&*patched).map_err(|error| invalid(&error))?)?;
        Ok((Self { document, json, buffers: Vec::new(), expanded: HashMap::default() }, blob))
    }

    pub(super) fn read_buffers(
        &mut self,
        import: &Import,
        mut blob: Option<Vec<u8>>,
    ) -> Result<()> {
        let mut room = 2 * limits::FILE_BYTES as usize;
        let mut take_room = |bytes: usize| {
            let left = room.checked_sub(bytes);
            left.map(|left| room = left).context("its buffers hold more than the limit of 4 GiB")
        };
        for buffer in self.document.buffers() {
            let json = &self.json["buffers"][buffer.index()];
            let bytes = match buffer.source() {
                _ if meshopt::extension_of(json)["fallback"] == true => Vec::new(),
                buffer::Source::Uri(uri) => read_uri(import, uri)?,
                buffer::Source::Bin if buffer.index() > 0 => Vec::new(),
                buffer::Source::Bin => blob.take().context("its binary chunk is missing")?,
            };
            take_room(bytes.len())?;
            self.buffers.push(bytes);
        }
        for index in 0..self.document.views().len() {
            let place = || format!("buffer view {index}");
            let json = meshopt::extension_of(&self.json["bufferViews"][index]);
            if let Some(view) = typed::<Option<meshopt::Meshopt>>(json).with_context(place)? {
                take_room(view.expanded_size())?;
                self.expanded.insert(index, view.expand(&self.buffers).with_context(place)?);
            }
        }
        Ok(())
    }

    pub fn view(&self, view: &buffer::View) -> Result<&[u8]> {
        match self.expanded.get(&view.index()) {
            Some(bytes) => Ok(bytes),
            None => part(&self.buffers[view.buffer().index()], view.offset(), view.length()),
        }
    }

    /// For an extension's own reference, which nothing has checked.
    pub fn view_numbered(&self, index: usize) -> Result<&[u8]> {
        let view = self.document.views().nth(index);
        self.view(&view.with_context(|| format!("buffer view {index} is out of range"))?)
    }
}

pub fn typed<T: DeserializeOwned>(json: &Value) -> Result<T> {
    T::deserialize(json).map_err(|error| anyhow!("it is not valid glTF: {error}"))
}

/// Refuses only what the crate would panic on. Valid files have things that it finds missing.
fn validated(mut root: Root) -> Result<Document> {
    for primitive in root.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        // An application's own attributes, such as `_BATCHID`.
        primitive.attributes.retain(|name, _| matches!(name, Checked::Valid(_)));
        for index in primitive.attributes.values() {
            ensure!(index.value() < root.accessors.len(), "accessor {index} is out of range");
        }
    }
    let mut first = None;
    root.validate(&root, Path::new, &mut |path, error| {
        let path = path().to_string();
        let is_unused = ["animations", "cameras"].iter().any(|start| path.starts_with(start))
            || [".min", ".max", ".byteStride"].iter().any(|end| path.ends_with(end));
        if matches!(error, Error::IndexOutOfBounds | Error::Invalid) && !is_unused {
            first.get_or_insert(format!("{path}: {error}"));
        }
    });
    match first {
        Some(error) => bail!("it is not valid glTF: {error}"),
        None => Ok(Document::from_json_without_validation(root)),
    }
}

/// Data in the URI itself, or a file beside the model. Nothing is fetched.
pub(super) fn read_uri(import: &Import, uri: &str) -> Result<Vec<u8>> {
    if let Some(data) = uri.strip_prefix("data:") {
        let (_, encoded) = data.split_once(";base64,").context("a data URI is not base64")?;
        return base64::engine::general_purpose::STANDARD
            .decode(encoded)
            .context("a data URI is not base64");
    }
    ensure!(
        !is_remote(uri),
        "'{uri}' is on a network, and nothing is fetched; put it beside the model"
    );
    let path = import.store.find(import.path, &unescaped(uri));
    import.store.read(&path.with_context(|| format!("'{uri}' is missing"))?)
}

/// Every file that is named anywhere, in extensions too.
pub(super) fn protect_uris(import: &Import, json: &Value) {
    if let Some(uri) = json["uri"].as_str().filter(|it| !it.starts_with("data:") && !is_remote(it))
    {
        import.store.protect(import.path, &unescaped(uri));
    }
    let members = json.as_object().into_iter().flat_map(|members| members.values());
    members.chain(json.as_array().into_iter().flatten()).for_each(|it| protect_uris(import, it));
}

pub fn is_remote(uri: &str) -> bool {
    uri.contains("://") && !uri.starts_with("file:")
}

pub fn unescaped(uri: &str) -> String {
    String::from_utf8_lossy(&urlencoding::decode_binary(uri.as_bytes())).into_owned()
}
