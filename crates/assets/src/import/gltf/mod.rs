//! glTF 2.0, as exporters write it.

mod accessors;
mod draco;
mod file;
mod materials;
mod meshopt;
mod nodes;
mod primitives;
mod staging;
mod stored;
#[cfg(test)]
mod tests;

use std::collections::hash_map::Entry;

use anyhow::{Context, Result, ensure};
use foldhash::{HashMap, HashSet};
use glam::DMat4;

pub use self::{
    file::{File, is_remote, unescaped},
    materials::images_of,
    stored::Stored,
};
use super::Import;
use crate::{
    io::panics,
    scene::{Instance, Unread},
};

/// Those that are drawn, and those that change nothing in a still picture.
const READ: [&str; 17] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_variants",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_xmp",
    "KHR_xmp_json_ld",
    "MSFT_lod",
    "MSFT_texture_dds",
];

pub(super) fn read(import: &mut Import, bytes: &[u8]) -> Result<()> {
    let name = import.path.display();
    panics::as_errors(|| read_scene(import, bytes)).with_context(|| name.to_string())
}

fn read_scene(import: &mut Import, bytes: &[u8]) -> Result<()> {
    let (mut file, blob) = File::parse(bytes)?;
    file::protect_uris(import, &file.json);
    check_extensions(import, &file)?;
    nodes::check_size(&file)?;
    file.read_buffers(import, blob)?;
    let placed = nodes::placed_meshes(&file)?;
    let is_off_specification = |stride: usize| !stride.is_multiple_of(4) || stride > 252;
    if let Some(view) =
        file.document.views().find(|it| it.stride().is_some_and(is_off_specification))
    {
        import.warn_once(&format!("buffer view {}: glTF wants a byteStride that is a multiple of 4, up to 252. It was read, but other programs may refuse it", view.index()));
    }
    let shown: HashSet<_> = placed.iter().map(|it| it.mesh.index()).collect();
    if shown.len() < file.document.meshes().len() {
        import.unread.insert(Unread::OtherScenes);
    }
    if file.json["extensions"]["KHR_materials_variants"].is_object() {
        import.unread.insert(Unread::MaterialVariants);
    }

    let (mut materials, mut meshes) = (HashMap::default(), HashMap::default());
    for (done, placed_mesh) in placed.iter().enumerate() {
        import.progress.set(done as f32 / placed.len() as f32);
        let mesh = &placed_mesh.mesh;
        for primitive in mesh.primitives() {
            if nodes::triangle_count(&primitive) == 0 {
                if primitives::is_points_or_lines(&primitive) {
                    import.warn_once("points and lines were left out, as they have no surface");
                }
                continue;
            }
            let key = (mesh.index(), primitive.index(), placed_mesh.pose.key());
            let (index, origin) = match meshes.entry(key) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(unread) => {
                    let source = primitive.material();
                    let material = match materials.entry(source.index()) {
                        Entry::Occupied(known) => known.into_mut(),
                        Entry::Vacant(unread) => {
                            unread.insert(materials::read(import, &file, &source)?)
                        }
                    };
                    let place = format!("mesh {}, primitive {}", mesh.index(), primitive.index());
                    let (name, model) = (mesh.name(), import.path.display());
                    let (raw, shapes) = primitives::read(&file, placed_mesh, &primitive, material)
                        .context(place.clone())?;
                    let locate = |triangle| format!("{model}: {place}, triangle {triangle}");
                    let (mut finished, origin) = raw.finish(import, &locate)?;
                    finished.name =
                        name.map_or(place.clone(), |name| format!("{place} ('{name}')"));
                    (finished.primitive, finished.shapes) =
                        (Some([mesh.index(), primitive.index()]), shapes);
                    import.meshes.push(finished);
                    *unread.insert((import.meshes.len() - 1, origin))
                }
            };
            let instance =
                |to_world: &DMat4| Instance::of(index, *to_world * DMat4::from_translation(origin));
            import.instances.extend(placed_mesh.to_world.iter().map(instance));
        }
    }
    ensure!(
        !import.instances.is_empty(),
        "it has no faces in its scene, or only under a scale of zero"
    );
    staging::read(import, &file)
}

/// An extension of light or material leaves the surface as it is. Any other may hold the surface itself.
fn check_extensions(import: &mut Import, file: &File) -> Result<()> {
    let is_unread = |name: &&str| !READ.contains(name);
    for name in file.document.extensions_required().filter(is_unread) {
        ensure!(
            ["_materials_", "_lights_", "_texture_"].iter().any(|kind| name.contains(kind)),
            "it requires the extension {name}, which octalab lacks; export it without"
        );
    }
    for name in file.document.extensions_used().filter(is_unread) {
        import.warn_once(&match name {
            "KHR_materials_transmission" => "a G-buffer holds one surface a pixel, so transmissive materials (KHR_materials_transmission) are drawn opaque".into(),
            "KHR_materials_pbrSpecularGlossiness" => "specular-glossiness materials (KHR_materials_pbrSpecularGlossiness) keep only their diffuse colour and their glossiness factor; export it as metallic-roughness".into(),
            _ => format!("the extension {name} was left out"),
        });
    }
    Ok(())
}

fn part(bytes: &[u8], offset: usize, length: usize) -> Result<&[u8]> {
    let part = bytes.get(offset..).and_then(|rest| rest.get(..length));
    part.context("it runs past the end of its buffer")
}
