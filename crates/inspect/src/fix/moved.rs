//! Keeps the files that a glTF names in reach when it is written to another folder.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use serde_json::Value;

use super::gltf::Container;
use crate::{
    import::{
        Store,
        gltf::{File, is_remote, unescaped},
    },
    io::files,
};

/// The file with its URIs changed, or `None` if they lead to the same files from `to`.
pub fn moved(bytes: &[u8], from: &Path, to: &Path) -> Result<Option<Vec<u8>>> {
    let folder_of = |path: &Path| {
        let folder = files::folder_of(path);
        fs::canonicalize(folder).with_context(|| format!("there is no folder {}", folder.display()))
    };
    let (old_folder, new_folder) = (folder_of(from)?, folder_of(to)?);
    let (mut json, store, mut is_changed) = (File::parse(bytes)?.0.json, Store::disk(), false);
    let referrer = old_folder.join(from.file_name().unwrap_or_default());
    for uri in uris(&mut json)
        .into_iter()
        .filter(|it| old_folder != new_folder && !it.starts_with("data:") && !is_remote(it))
    {
        // The lookup is loose, and may find a file by a name that would not lead to it from elsewhere.
        let written = unescaped(uri);
        let file = match store.find_texture(&referrer, &written) {
            Some(found) if found == Path::new(&written) => continue,
            None if written.starts_with('/') || written.contains(':') => continue,
            found => found.unwrap_or(old_folder.join(&written)),
        };
        let way = pathdiff::diff_paths(file, &new_folder).filter(|way| way.is_relative());
        let way = way.context("the result must be on the same drive as the files that it names")?;
        *uri = Vec::from_iter(
            way.iter().map(|step| urlencoding::encode_binary(step.as_encoded_bytes())),
        )
        .join("/");
        is_changed = true;
    }
    is_changed.then(|| Container::of(bytes).around(&json, None)).transpose()
}

/// In extensions too.
fn uris(json: &mut Value) -> Vec<&mut String> {
    match json {
        Value::Object(members) => {
            let members = members.iter_mut().filter(|(key, _)| *key != "extras");
            let found = members.flat_map(|(key, value)| match value {
                Value::String(uri) => Vec::from_iter((key == "uri").then_some(uri)),
                other => uris(other),
            });
            found.collect()
        }
        Value::Array(elements) => elements.iter_mut().flat_map(uris).collect(),
        _ => Vec::new(),
    }
}
