//! Wavefront OBJ, through tobj.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use glam::{DMat4, DVec2, DVec3};

use super::{
    Import, check_triangle_count,
    draft::{Draft, Face, Smoothing},
    feed::Feed,
    mtl, names,
    obj_tidy::{Failure, Notes, tidy},
    polygon,
};
use crate::{
    files, limits,
    scene::{Instance, Material},
};

pub fn read(import: &mut Import, bytes: Vec<u8>) -> Result<()> {
    let file = import.path.display();
    let (groups, notes) = parse(import, &files::text(&bytes))?;
    drop(bytes);
    ensure!(!notes.faces.is_empty(), "{file}: it has no faces");
    if let Some(line) = notes.short_faces.first() {
        let count = notes.short_faces.len();
        import.warnings.push(format!("{file}:{line}: {count} face(s) with fewer than three corners were left out; this is the first"));
    }
    read_materials(import, &notes)?;

    let mut draft = Draft::default();
    let mut faces = notes.faces.iter().map(|&face| match face.smoothing {
        // Until its first `s`, a file that has smoothing groups is flat.
        Smoothing::UpToCrease if notes.has_smoothing_groups => {
            Face { smoothing: Smoothing::Flat, ..face }
        }
        _ => face,
    });
    for group in groups {
        append(&mut draft, group.mesh, &mut faces);
    }
    let (mesh, origin) = draft.finish(import, &|line| format!("{file}:{line}"))?;
    import.meshes.push(mesh);
    import.instances.push(Instance::of(0, DMat4::from_translation(origin)));
    Ok(())
}

fn parse(import: &Import, text: &str) -> Result<(Vec<tobj::Model>, Notes)> {
    let file = import.path.display();
    // An OBJ has no header, but a quick count of its faces can refuse it before any is stored.
    if text.len() > "f 1 2 3\n".len() * limits::TRIANGLES {
        let faces =
            text.as_bytes().windows(2).filter(|pair| pair[0] == b'\n' && pair[1] == b'f').count();
        check_triangle_count(faces).with_context(|| file.to_string())?;
    }
    let (sender, chunks) = std::sync::mpsc::sync_channel(8);
    let (progress, mut tidied) = (import.progress, Ok(Notes::default()));
    let loaded = std::thread::scope(|scope| {
        let tidied = &mut tidied;
        scope.spawn(move || *tidied = tidy(text, progress, |chunk| sender.send(chunk).is_ok()));
        load(Feed::new(chunks))
    });
    // tobj finds a bad index only at the end, so of two failures the earlier is the cause.
    match (tidied, loaded) {
        (Ok(notes), Ok(groups)) => Ok((groups, notes)),
        (Err((first, why)), Err((second, _))) if first <= second => bail!("{file}:{first}: {why}"),
        (_, Err((line, why))) | (Err((line, why)), _) => bail!("{file}:{line}: {why}"),
    }
}

fn load(mut feed: Feed) -> Result<Vec<tobj::Model>, Failure> {
    use tobj::LoadError::*;
    let options = tobj::LoadOptions { single_index: true, ..Default::default() };
    let error = match tobj::load_obj_buf(&mut feed, &options, |_| Err(OpenFileFailed)) {
        Ok((groups, _)) => return Ok(groups),
        Err(error @ (FaceVertexOutOfBounds | FaceTexCoordOutOfBounds | FaceNormalOutOfBounds)) => {
            return Err((u32::MAX, error.to_string()));
        }
        Err(error) => error,
    };
    let (line, text) = feed.last_line();
    Err(match text.split(' ').skip(1).find(|word| word.parse::<f64>().is_err()) {
        Some(word) => (line, format!("'{word}' is not a number")),
        None => (line, format!("{error} in '{text}'")),
    })
}

/// One material for each name that the faces use, in that order.
fn read_materials(import: &mut Import, notes: &Notes) -> Result<()> {
    let file = import.path.display();
    let mut defined = Vec::new();
    let mut all_found = true;
    let mut seen: Vec<PathBuf> = Vec::new();
    for (written, line) in &notes.libraries {
        for name in library_names(written) {
            match import.store.find(import.path, name) {
                Some(path) if seen.contains(&path) => {}
                Some(path) => {
                    defined.extend(mtl::read(import, &path));
                    seen.push(path);
                }
                None => {
                    import.warnings.push(format!("{file}:{line}: the material library '{name}' is missing; put it beside the model"));
                    all_found = false;
                }
            }
        }
    }
    let known: Vec<_> = defined.iter().map(|definition| definition.name.as_str()).collect();
    for (name, line) in &notes.material_names {
        let material = match names::find(name, &known) {
            Some(index) => defined[index].material(import)?,
            None if name.is_empty() => Material::grey("default"),
            None => {
                if all_found {
                    import.warnings.push(format!(
                        "{file}:{line}: no material library defines '{name}', so it is drawn grey"
                    ));
                }
                Material::grey(name)
            }
        };
        import.materials.push(material);
    }
    Ok(())
}

/// `mtllib` may list several files, and each may have spaces in its name, quoted or not.
fn library_names<'a>(written: &'a str) -> Vec<&'a str> {
    let trim =
        |name: &'a str| name.trim_matches(|c: char| c.is_whitespace() || c == '"' || c == '\'');
    let lower = written.to_ascii_lowercase();
    let ends = lower.match_indices(".mtl").map(|(at, suffix)| at + suffix.len());
    let ends: Vec<_> = ends
        .filter(|&end| {
            !written[end..].starts_with(|c: char| c.is_alphanumeric() || "./\\".contains(c))
        })
        .collect();
    if ends.is_empty() {
        return [trim(written)].into_iter().filter(|name| !name.is_empty()).collect();
    }
    let starts = [0].into_iter().chain(ends.clone());
    starts.zip(ends).map(|(start, end)| trim(&written[start..end])).collect()
}

fn append(draft: &mut Draft, group: tobj::Mesh, faces: &mut impl Iterator<Item = Face>) {
    let base = draft.positions.len() as u32;
    draft.positions.extend(group.positions.chunks(3).map(DVec3::from_slice));
    draft
        .normals
        .extend(group.normals.chunks(3).map(|normal| Draft::normal(DVec3::from_slice(normal))));
    draft.uvs.extend(group.texcoords.chunks(2).map(|uv| DVec2::from_slice(uv).as_vec2()));
    let mut indices = &group.indices[..];
    // tobj lists no arities when all are triangles.
    let mut arities = group.face_arities.iter().map(|&arity| arity as usize);
    while let Some(corners) = indices.split_off(..arities.next().unwrap_or(3))
        && let Some(face) = faces.next()
    {
        let point = |corner: usize| draft.positions[(base + corners[corner]) as usize];
        polygon::triangulate(corners.len(), point, |triangle| {
            draft.triangles.push(triangle.map(|corner| base + corners[corner]));
            draft.faces.push(face);
        });
    }
}
