//! Wavefront OBJ.

use std::borrow::Cow;

use anyhow::{Context, Result, anyhow, ensure};
use foldhash::{HashMap, HashSet};
use glam::{Affine2, DMat4, Vec2, Vec3};

use super::{
    Import, check_triangle_count,
    face::Smoothing,
    mtl,
    names::Names,
    obj_parser::{self, Parsed},
    polygon,
    raw_mesh::RawMesh,
};
use crate::{
    io::{files, limits},
    scene::{Instance, Material, ProblemKind, Unread},
};

pub fn read(import: &mut Import, bytes: Cow<[u8]>) -> Result<()> {
    let file = import.path.display();
    let parsed = parse(import, &files::text(&bytes))?;
    drop(bytes);
    ensure!(!parsed.faces.is_empty(), "{file}: it has no faces");
    if let Some(line) = parsed.short_faces.first() {
        let count = parsed.short_faces.len();
        import.warnings.push(format!("{file}:{line}: {count} face(s) with fewer than three corners were left out; this is the first"));
    }
    for (keyword, line) in &parsed.absent {
        import.warnings.push(format!("{file}:{line}: its faces have '{keyword}' indices, but it has no '{keyword}' lines, so the indices were left out"));
    }
    let uv_transforms = read_materials(import, &parsed)?;

    let place = |line| format!("{file}:{line}");
    let (mut mesh, origin) =
        triangulated(parsed, &uv_transforms, &place)?.finish(import, &place)?;
    mesh.name = file.to_string();
    import.meshes.push(mesh);
    import.instances.push(Instance::of(0, DMat4::from_translation(origin)));
    Ok(())
}

fn parse(import: &Import, text: &str) -> Result<Parsed> {
    let file = import.path.display();
    // An OBJ has no header, but a quick count of its faces can refuse it before any is stored.
    if text.len() > "f 1 2 3\n".len() * limits::TRIANGLES {
        let faces =
            text.as_bytes().windows(2).filter(|pair| pair[0] == b'\n' && pair[1] == b'f').count();
        check_triangle_count(faces).with_context(|| file.to_string())?;
    }
    obj_parser::parse(text, &file.to_string(), import.progress)
}

/// One material for each name that the faces use, in that order. Gives each one's transform of UVs.
fn read_materials(import: &mut Import, parsed: &Parsed) -> Result<Vec<Affine2>> {
    let file = import.path.display();
    let mut defined = Vec::new();
    let mut all_found = true;
    let mut seen = HashSet::default();
    for (written, line) in &parsed.libraries {
        for name in library_names(written) {
            let read = match import.store.find(import.path, name) {
                Some(path) if !seen.insert(path.clone()) => continue,
                Some(path) => mtl::read(import, &path),
                None => Err(anyhow!(
                    "the material library '{name}' is missing; put it beside the model"
                )),
            };
            match read {
                Ok(definitions) => defined.extend(definitions),
                Err(error) => {
                    let (place, why) = (format!("{file}:{line}"), format!("{error:#}"));
                    import.report(ProblemKind::UnreadMaterialFile, place, why, None);
                    all_found = false;
                }
            }
        }
    }
    let known = Names::of(defined.iter().map(|definition| &definition.name));
    let mut uv_transforms = Vec::new();
    for (name, line) in &parsed.material_names {
        let found = known.find(name);
        uv_transforms.push(found.map_or(Affine2::IDENTITY, |index| defined[index].uv_transform()));
        let material = match found {
            Some(index) => defined[index].material(import)?,
            None if name.is_empty() => Material::grey("default"),
            None => {
                if all_found {
                    import.warnings.push(format!(
                        "{file}:{line}: no material library defines '{name}', so it is drawn grey"
                    ));
                    import.unread.insert(Unread::UndefinedMaterials);
                }
                Material::grey(name)
            }
        };
        import.materials.push(material);
    }
    Ok(uv_transforms)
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

/// Corners with the same three indices and material become one vertex.
fn triangulated(
    parsed: Parsed,
    uv_transforms: &[Affine2],
    place: &dyn Fn(u32) -> String,
) -> Result<RawMesh> {
    let mut raw = RawMesh { uvs: vec![Vec::new()], objects: parsed.objects, ..RawMesh::default() };
    let (given, mut corners) = (&parsed.vertices, parsed.corners.iter());
    // Most positions have one vertex, which a table finds faster than a hash does.
    let mut first_at = vec![None; given.positions.len()];
    let (mut others, mut vertices) = (HashMap::default(), Vec::new());
    for (mut face, count) in parsed.faces {
        vertices.clear();
        for corner in corners.by_ref().take(count as usize) {
            let (key, next) = ([corner[1], corner[2], face.material], raw.positions.len() as u32);
            let [position, uv, normal] = corner.map(|index| (index as usize).wrapping_sub(1));
            let vertex = match *first_at[position].get_or_insert((key, next)) {
                (first, vertex) if first == key => vertex,
                _ => *others.entry((corner[0], key)).or_insert(next),
            };
            vertices.push(vertex);
            if vertex == next {
                let transform = uv_transforms[face.material as usize];
                let placed =
                    |uv: &Vec2| if uv.is_finite() { transform.transform_point2(*uv) } else { *uv };
                raw.positions.push(given.positions[position]);
                raw.colors.extend(given.colors.get(position));
                raw.uvs[0].push(given.uvs.get(uv).map_or(Vec2::NAN, placed));
                raw.normals.push(given.normals.get(normal).copied().unwrap_or(Vec3::NAN));
            }
        }
        // Until its first `s`, a file that has smoothing groups is flat.
        if face.smoothing == Smoothing::UpToCrease && parsed.has_smoothing_groups {
            face.smoothing = Smoothing::Flat;
        }
        polygon::triangulate(
            vertices.len(),
            |corner| raw.positions[vertices[corner] as usize],
            |triangle| {
                raw.triangles.push(triangle.map(|corner| vertices[corner]));
                raw.faces.push(face);
            },
        )
        .with_context(|| place(face.place))?;
    }
    Ok(raw)
}
