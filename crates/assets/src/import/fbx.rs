//! FBX, through ufbx, in metres with Y up. A skinned mesh is shown as it is bound.

use std::{collections::hash_map::Entry, path::Path};

use anyhow::{Context, Result, anyhow, ensure};
use foldhash::HashMap;
use glam::{DAffine3, DMat4, DVec3, Vec2, Vec3, Vec4, dvec2, dvec3, dvec4};

use super::{
    Import, check_triangle_count,
    face::{Face, Smoothing},
    raw_mesh::{GivenTangents, RawMesh},
    textures::{Slot, Source},
};
use crate::{
    io::{limits, panics},
    scene::{Instance, Map, Material, ProblemKind, Unread, Wrap},
};

/// One of the import's materials.
#[derive(Clone)]
struct Used {
    index: u32,
    /// The name of the UV set that its maps take, and their transform.
    uv_set: String,
    to_texture: DMat4,
}

pub fn read(import: &mut Import, bytes: &[u8]) -> Result<()> {
    let name = import.path.display();
    panics::as_errors(|| read_scene(import, bytes)).with_context(|| name.to_string())
}

fn read_scene(import: &mut Import, bytes: &[u8]) -> Result<()> {
    let options = ufbx::LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        handedness_conversion_axis: ufbx::MirrorAxis::X,
        ignore_animation: true,
        use_blender_pbr_material: true,
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        result_allocator: ufbx::AllocatorOpts {
            memory_limit: 2 * limits::FILE_BYTES as usize,
            ..Default::default()
        },
        ..Default::default()
    };
    let file = ufbx::load_memory(bytes, options)
        .map_err(|error| anyhow!("it is not a whole FBX file: {}", error.description))?;
    if file.metadata.ascii && has_unclosed_brace(bytes) {
        let message = "it ends inside a section, so it was cut short, and parts of the model may be missing. Copy or export it again";
        import.report(
            ProblemKind::CutShort,
            import.path.display().to_string(),
            message.into(),
            None,
        );
    }
    file.textures.iter().for_each(|it| import.store.protect(import.path, file_name(it)));
    let shown = file
        .nodes
        .iter()
        .filter(|node| node.visible && matrix(&node.geometry_to_world).determinant().is_normal());
    let placed: Vec<_> = shown
        .filter_map(|node| Some((node, node.mesh.as_ref().filter(|it| it.num_triangles > 0)?)))
        .collect();
    ensure!(!placed.is_empty(), "it has no faces");
    ensure!(
        placed.len() <= limits::INSTANCES,
        "it places more meshes than the limit of {}",
        limits::INSTANCES
    );
    check_triangle_count(placed.iter().map(|(_, mesh)| mesh.num_triangles).sum())?;

    let (mut materials, mut meshes) = (HashMap::default(), HashMap::default());
    for (done, (node, mesh)) in placed.iter().enumerate() {
        import.progress.set(done as f32 / placed.len() as f32);
        let mut used: Vec<Used> = Vec::new();
        // Instances of one mesh may differ in their materials.
        for source in
            node.materials.iter().map(Some).chain(node.materials.is_empty().then_some(None))
        {
            used.push(match materials.entry(source.map(|it| it.element.element_id)) {
                Entry::Occupied(known) => Used::clone(known.get()),
                Entry::Vacant(unread) => {
                    unread.insert(material(import, source.map(|it| &**it))?).clone()
                }
            });
        }
        let key = (mesh.element.element_id, used.iter().map(|it| it.index).collect::<Vec<_>>());
        let (index, origin) = match meshes.entry(key) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(unread) => {
                if !mesh.blend_deformers.is_empty() {
                    import.unread.insert(Unread::BlendShapes);
                }
                let (model, place) =
                    (import.path.display(), format!("mesh '{}'", node.element.name));
                let locate = |face| format!("{model}: {place}, face {face}");
                let objects = vec![(0, format!("object '{}'", node.element.name))];
                let raw = RawMesh { objects, ..raw_mesh(mesh, &used) };
                let (mut finished, origin) = raw.finish(import, &locate)?;
                finished.name = place;
                import.meshes.push(finished);
                *unread.insert((import.meshes.len() - 1, origin))
            }
        };
        let to_world = matrix(&node.geometry_to_world) * DMat4::from_translation(origin);
        import.instances.push(Instance::of(index, to_world));
    }
    Ok(())
}

/// ufbx takes the end of an ASCII file for the end of every section that is still open.
fn has_unclosed_brace(text: &[u8]) -> bool {
    let (mut depth, mut skips_until) = (0_isize, None);
    for &byte in text {
        match (skips_until, byte) {
            (Some(end), _) => skips_until = (byte != end && byte != b'\n').then_some(end),
            (None, b'"') => skips_until = Some(b'"'),
            (None, b';') => skips_until = Some(b'\r'),
            (None, b'{') => depth += 1,
            (None, b'}') => depth -= 1,
            _ => {}
        }
    }
    depth > 0
}

/// One vertex for each corner of each face. They are welded later.
fn raw_mesh(mesh: &ufbx::Mesh, materials: &[Used]) -> RawMesh {
    let mut raw = RawMesh { uvs: vec![Vec::new()], ..RawMesh::default() };
    let (mut tangents, mut corners) = (Vec::new(), Vec::new());
    let at = |attribute: &ufbx::VertexVec3, corner| {
        let value = pick(&attribute.values, &attribute.indices, corner);
        value.map_or(DVec3::NAN, |it| dvec3(it.x, it.y, it.z))
    };
    for (place, &face) in mesh.faces.iter().enumerate().filter(|(_, face)| face.num_indices > 2) {
        let slot = mesh.face_material.get(place).map_or(0, |&it| it as usize);
        let material = materials.get(slot).unwrap_or(&materials[0]);
        let set =
            mesh.uv_sets.iter().find(|it| it.name == &*material.uv_set).or(mesh.uv_sets.first());
        let first = raw.positions.len() as u32;
        for corner in (face.index_begin..face.index_begin + face.num_indices).map(|it| it as usize)
        {
            let normal = at(&mesh.vertex_normal, corner);
            raw.positions.push(at(&mesh.vertex_position, corner));
            raw.normals.push(RawMesh::normal(normal));
            let uv = set.and_then(|it| pick(&it.vertex_uv.values, &it.vertex_uv.indices, corner));
            let placed = |uv: &ufbx::Vec2| {
                material.to_texture.transform_point3(dvec2(uv.x, uv.y).extend(0.0))
            };
            raw.uvs[0].push(uv.map_or(Vec2::NAN, |uv| placed(uv).truncate().as_vec2()));
            if mesh.vertex_color.exists {
                let color = pick(&mesh.vertex_color.values, &mesh.vertex_color.indices, corner);
                raw.colors
                    .push(color.map_or(Vec4::ONE, |it| dvec4(it.x, it.y, it.z, it.w).as_vec4()));
            }
            // FBX stores the bitangent, where glTF stores its sign.
            if let Some(set) =
                set.filter(|it| it.vertex_tangent.exists && it.vertex_bitangent.exists)
            {
                let tangent = at(&set.vertex_tangent, corner);
                let sign = normal.cross(tangent).dot(at(&set.vertex_bitangent, corner)).signum();
                tangents.push(tangent.extend(sign).as_vec4());
            }
        }
        ufbx::triangulate_face_vec(&mut corners, mesh, face);
        for triangle in corners.as_chunks::<3>().0 {
            raw.triangles.push(triangle.map(|corner| first + corner - face.index_begin));
            raw.faces.push(Face {
                place: place as u32,
                material: material.index,
                smoothing: Smoothing::UpToCrease,
            });
        }
    }
    if tangents.len() == raw.positions.len() && mesh.vertex_normal.exists {
        let follow_uvs = materials.iter().all(|it| it.to_texture == DMat4::IDENTITY);
        raw.tangents = GivenTangents::Whole { values: tangents, follow_uvs };
    }
    raw
}

fn pick<'a, T>(values: &'a [T], indices: &[u32], corner: usize) -> Option<&'a T> {
    values.get(*indices.get(corner)? as usize)
}

fn material(import: &mut Import, source: Option<&ufbx::Material>) -> Result<Used> {
    let index = import.materials.len() as u32;
    let Some(source) = source else {
        import.materials.push(Material::grey("default"));
        return Ok(Used { index, uv_set: String::new(), to_texture: DMat4::IDENTITY });
    };
    let (pbr, plain) = (&source.pbr, Material::grey(&source.element.name));
    let place = format!("{}: material '{}'", import.path.display(), source.element.name);
    let candidates = normal_map_candidates(source);
    let sources = candidates.iter().map(|&(slot, image)| (slot, source_of(import.path, image)));
    let (normal, normal_map) = import
        .normal_map(sources.collect(), &place)?
        .map(|(index, texture)| {
            let (slot, image) = candidates[index];
            (image, Map { is_in_bump_slot: slot == Slot::Bump, ..Map::of(texture, wrap_of(image)) })
        })
        .unzip();
    let color = images_of(&pbr.base_color).next();
    let color_map = match color {
        Some(image) => import
            .texture(Slot::Other, source_of(import.path, image), &place)?
            .map(|texture| Map::of(texture, wrap_of(image))),
        None => None,
    };
    let fraction =
        |it: &ufbx::MaterialMap| it.has_value.then_some((it.value_vec4.x as f32).clamp(0.0, 1.0));
    let ufbx::Vec4 { x, y, z, .. } = pbr.base_color.value_vec4;
    import.materials.push(Material {
        // A texture takes the colour's place.
        base_color: match (&color_map, pbr.base_color.has_value) {
            (Some(_), _) => Vec3::ONE,
            (None, true) => dvec3(x, y, z).as_vec3(),
            (None, false) => plain.base_color,
        },
        roughness: fraction(&pbr.roughness).unwrap_or(plain.roughness),
        metallic: fraction(&pbr.metalness).unwrap_or(plain.metallic),
        coat_roughness: (fraction(&pbr.coat_factor) > Some(0.0))
            .then(|| fraction(&pbr.coat_roughness).unwrap_or(0.0)),
        color_map,
        normal_map,
        ..plain
    });
    let placed_by = normal.or(color);
    Ok(Used {
        index,
        uv_set: placed_by.map(|it| it.uv_set.to_string()).unwrap_or_default(),
        to_texture: placed_by.map_or(DMat4::IDENTITY, |it| matrix(&it.uv_to_texture)),
    })
}

/// The images behind any layers and shader nodes.
fn images_of(slot: &ufbx::MaterialMap) -> impl Iterator<Item = &ufbx::Texture> {
    slot.texture.iter().flat_map(|texture| texture.file_textures.iter()).map(|image| &**image)
}

/// A slot that is named for bumps takes a height map too, as do Maya's `normalCamera` and a shader
/// node with several images.
fn normal_map_candidates(material: &ufbx::Material) -> Vec<(Slot, &ufbx::Texture)> {
    let mut candidates = Vec::new();
    for map in [&material.pbr.normal_map, &material.fbx.normal_map, &material.fbx.bump] {
        let Some(texture) = &map.texture else { continue };
        let is_in_normal_slot = |link: &ufbx::MaterialTexture| {
            let property = link.material_prop.to_lowercase();
            link.texture.element.element_id == texture.element.element_id
                && property.contains("norm")
                && !property.contains("camera")
        };
        let is_normal =
            texture.file_textures.len() == 1 && material.textures.iter().any(is_in_normal_slot);
        let slot = if is_normal { Slot::Normal } else { Slot::Bump };
        candidates.extend(images_of(map).map(|image| (slot, image)));
    }
    candidates.dedup_by_key(|(_, image)| image.element.element_id);
    candidates
}

fn file_name(texture: &ufbx::Texture) -> &str {
    let names = [&texture.relative_filename, &texture.absolute_filename, &texture.filename];
    names.into_iter().find(|it| !it.is_empty()).map_or("", |it| it)
}

fn source_of<'a>(model: &Path, texture: &'a ufbx::Texture) -> Source<'a> {
    match texture.content.is_empty() {
        true => Source::file(model, file_name(texture)),
        false => Source::Embedded {
            name: format!("{}#{}", model.display(), file_name(texture)),
            bytes: Box::new(|_| Ok(texture.content.to_vec())),
        },
    }
}

fn wrap_of(texture: &ufbx::Texture) -> Wrap {
    if texture.wrap_u == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat }
}

fn matrix(it: &ufbx::Matrix) -> DMat4 {
    let columns = [
        [it.m00, it.m10, it.m20],
        [it.m01, it.m11, it.m21],
        [it.m02, it.m12, it.m22],
        [it.m03, it.m13, it.m23],
    ];
    DAffine3::from_cols_array_2d(&columns).into()
}
