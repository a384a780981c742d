//! The card as OBJ, MTL and PNG files, for engines that read nothing else.

use std::{fmt::Write, io::Cursor, path::Path};

use anyhow::Result;
use image::ImageFormat;

use super::{Version, model::glb_of};
use crate::{
    import,
    io::outputs::{FileType, PNG},
    scene::Map,
};

const HEADING: &str = "# octalab test card";
const TEXT: FileType = FileType { name: "a test card", magic: HEADING.as_bytes() };

/// Each file's name, type and bytes. The OBJ is the first.
pub fn obj_files(stem: &str) -> Result<Vec<(String, FileType, Vec<u8>)>> {
    let scene = import::model_from(Path::new("card.glb"), &glb_of(Version::Obj)?)?;
    let (mut mtl, mut pictures) = (format!("{HEADING}\n"), Vec::new());
    for material in &scene.materials {
        let [red, green, blue] = material.base_color.to_array();
        writeln!(mtl, "\nnewmtl {}\nKd {red} {green} {blue}\nKs 0 0 0\nNs 1\nPr 1", material.name)?;
        // Most tutorials take a normal map from the bump slot.
        for (map, kind, slot) in
            [(&material.color_map, "bars", "map_Kd"), (&material.normal_map, "normals", "map_Bump")]
        {
            let Some(Map { texture, .. }) = map else { continue };
            let (file, mut png) = (format!("{stem}-{kind}.png"), Cursor::new(Vec::new()));
            texture.pixels.write_to(&mut png, ImageFormat::Png)?;
            writeln!(mtl, "{slot} {file}")?;
            pictures.push((file, PNG, png.into_inner()));
        }
    }

    let (mut obj, mut first) = (format!("{HEADING}\nmtllib {stem}.mtl\n"), 1);
    for (index, (mesh, to_world)) in scene.placed_meshes().enumerate() {
        writeln!(obj, "o part-{index}\nusemtl {}", scene.materials[mesh.material_of(0)].name)?;
        for (at, vertex) in mesh.vertices.iter().enumerate() {
            let [x, y, z] =
                to_world.transform_point3(vertex.position.as_dvec3()).as_vec3().to_array();
            let [u, v] = mesh.uvs.get(at).map_or([x, y], |uv| uv.to_array());
            let normal = vertex.normal;
            writeln!(obj, "v {x} {y} {z}\nvt {u} {v}\nvn {} {} {}", normal.x, normal.y, normal.z)?;
        }
        for [a, b, c] in mesh.triangles.iter().map(|it| it.map(|index| first + index as usize)) {
            writeln!(obj, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}")?;
        }
        first += mesh.vertices.len();
    }
    let texts = [
        (format!("{stem}.obj"), TEXT, obj.into_bytes()),
        (format!("{stem}.mtl"), TEXT, mtl.into_bytes()),
    ];
    Ok(texts.into_iter().chain(pictures).collect())
}
