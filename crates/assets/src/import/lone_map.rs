//! A normal map with no model, which is shown on a plate and a sphere.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use glam::{DMat4, DVec3, dvec3, vec2};

use super::{Import, images, textures::Slot};
use crate::scene::{Instance, Map, Material, Mesh, Wrap, shapes, tangents};

pub fn read(import: &mut Import, bytes: &[u8]) -> Result<()> {
    let name = import.path.to_string_lossy();
    let texture = images::decode(&name, bytes).map_err(|error| {
        anyhow!("{name}: {}. It must be a whole {}", error.root_cause(), images::FORMATS)
    })?;
    // The plate is 2 high, and its texels are square.
    let width = 2.0 * f64::from(texture.pixels.width()) / f64::from(texture.pixels.height());
    let map = import
        .accepts_as_normal_map(Slot::Normal, &texture)
        .then(|| Map::of(Arc::new(texture), Wrap::Repeat));
    let plain = Material::plain("the map", Material::CLAY);
    import.materials.push(Material { normal_map: map, ..plain });

    let plate = shapes::sheet(1, 1, |uv| {
        shapes::vertex(dvec3(width * (uv.x - 1.0), 2.0 * uv.y - 1.0, 0.0), DVec3::Z)
    });
    let mut sphere = shapes::sphere(dvec3(1.2, 0.0, 0.0), 1.0, 32);
    // Twice round, with the seams at the sides.
    sphere.uvs.iter_mut().for_each(|uv| *uv = vec2(2.0 * uv.x + 0.5, uv.y));
    for shape in [plate, sphere] {
        let mut mesh = Mesh { name: name.to_string(), ..Mesh::default() };
        mesh.append(shape, 0);
        tangents::build(&mut mesh, |_| false);
        import.instances.push(Instance::of(import.meshes.len(), DMat4::IDENTITY));
        import.meshes.push(mesh);
    }
    Ok(())
}
