//! `octalab info`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::output::{Table, print, print_json};
use crate::{
    import::{self, Progress, Tangents},
    inspect::check::{self, Finding, FindingKind},
    scene::{Map, Material, Mesh},
};

#[derive(Args)]
pub struct Info {
    /// An .obj, .gltf, .glb or .fbx model
    model: PathBuf,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

impl Info {
    pub fn run(self) -> Result<()> {
        let mut scene = import::model(&self.model, Tangents::Always, &Progress::default())?;
        // Smoothing is read as the file asks for it, so only `check` questions it.
        let is_news = |finding: &Finding| {
            let of_meshes =
                scene.meshes.iter().flat_map(|mesh| &mesh.problems).map(|problem| problem.kind);
            let mut known = scene.problems.iter().map(|problem| problem.kind).chain(of_meshes);
            finding.is_fault()
                && finding.kind() != FindingKind::SmoothedEdges
                && known.all(|problem| finding.cause != problem.into())
        };
        let faults: Vec<_> =
            check::report(&scene, false).findings.into_iter().filter(is_news).collect();
        scene.warnings.extend(faults.iter().map(|it| format!("{}: {}", it.place(), it.message)));
        scene.warnings.iter().for_each(|warning| log::warn!("{warning}"));
        let total =
            |of: fn(&Mesh) -> usize| scene.placed_meshes().map(|(mesh, _)| of(mesh)).sum::<usize>();
        let (vertices, mirrored) =
            (total(|mesh| mesh.vertices.len()), total(Mesh::mirrored_triangles));
        let path = |map: &Option<Map>| map.as_ref().map(|map| map.texture.name.clone());
        if self.json {
            // By way of text, so that 0.8 does not come out as 0.800000011920929.
            let as_written = |value: f32| value.to_string().parse::<f64>().ok();
            let material = |material: &Material| {
                json!({
                    "name": material.name,
                    "base_color": material.base_color.to_array().map(as_written),
                    "base_color_texture": path(&material.color_map),
                    "normal_texture": path(&material.normal_map),
                    "metallic_roughness_texture": path(&material.metallic_roughness_map),
                    "emissive_texture": path(&material.emissive_map),
                    "occlusion_texture": path(&material.occlusion_map),
                    "alpha_mode": material.alpha.name(),
                })
            };
            return print_json(&json!({
                "triangles": scene.triangle_count(),
                "vertices": vertices,
                "area": scene.area(),
                "mirrored_triangles": mirrored,
                "warnings": scene.warnings,
                "materials": scene.materials.iter().map(material).collect::<Vec<_>>(),
            }));
        }
        let mut table = Table::default();
        table.row(["triangles", &scene.triangle_count().to_string()]);
        table.row(["vertices", &vertices.to_string()]);
        table.row(["area", &(scene.area() as f32).to_string()]);
        table.row(["mirrored triangles", &mirrored.to_string()]);
        table.row(["warnings", &scene.warnings.len().to_string()]);
        for material in &scene.materials {
            table.row(["material", &format!("{}, colour {}", material.name, material.base_color)]);
            for (name, map) in [
                ("  colour texture", &material.color_map),
                ("  normal map", &material.normal_map),
                ("  metallic and roughness", &material.metallic_roughness_map),
                ("  emissive", &material.emissive_map),
                ("  occlusion", &material.occlusion_map),
            ] {
                path(map).inspect(|path| table.row([name, path]));
            }
        }
        print(&table.text())
    }
}
