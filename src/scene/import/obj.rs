//! Wavefront OBJ, through tobj.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use glam::{DMat4, DVec2, DVec3};

use super::{
    Import, check_triangle_count,
    draft::{Draft, Face, Smoothing},
    mtl, names,
    obj_tidy::{Notes, tidy},
    polygon,
    statements::{number, values},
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
    let mut tidied = tidy(text, import.progress);
    let options = tobj::LoadOptions { single_index: true, ..Default::default() };
    let loaded =
        tobj::load_obj_buf(&mut tidied, &options, |_| Err(tobj::LoadError::OpenFileFailed));
    let (line, arguments) =
        tidied.current.as_ref().map_or((0, ""), |current| (current.line, current.split().1));
    use tobj::LoadError::{FaceNormalOutOfBounds, FaceTexCoordOutOfBounds, FaceVertexOutOfBounds};
    match (loaded, tidied.index_past_the_end()) {
        (
            Ok(_) | Err(FaceVertexOutOfBounds | FaceTexCoordOutOfBounds | FaceNormalOutOfBounds),
            Some((line, why)),
        ) => {
            bail!("{file}:{line}: {why}")
        }
        (Ok(_), _)
            if tidied.notes.short_faces.last() == Some(&line) && !text.ends_with(['\n', '\r']) =>
        {
            bail!("{file}:{line}: the file ends in the middle of a face")
        }
        (Ok((groups, _)), _) => Ok((groups, tidied.notes)),
        (Err(error), _) => {
            let why = tidied.failure.unwrap_or_else(|| {
                match values(arguments).find(|word| number(word).is_none()) {
                    Some(word) => anyhow!("'{word}' is not a number"),
                    None => anyhow!("{error} in '{arguments}'"),
                }
            });
            Err(why.context(format!("{file}:{line}")))
        }
    }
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
