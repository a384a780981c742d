//! The cameras, and the lights of KHR_lights_punctual.

use std::f64::consts::FRAC_PI_4;

use anyhow::{Context, Result, ensure};
use glam::{DMat4, DVec3, Vec3};
use gltf::{Node, camera::Projection};
use serde::Deserialize;

use super::{
    file::{File, typed},
    nodes::{shown_nodes, world_transforms},
};
use crate::{
    import::Import,
    scene::{Camera, Cone, Instance, Lamp, Lamps, Lights, NamedCamera, Sun, bounds},
};

/// Of the scene's typical illuminance.
const AMBIENT: f32 = 0.2;
/// A lamp with no range gets the one at which its light has fallen to this.
const NEGLIGIBLE: f64 = 1.0 / 1024.0;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum LightKind {
    Directional,
    Point,
    Spot,
}

#[derive(Deserialize)]
struct Light {
    r#type: LightKind,
    color: Option<[f32; 3]>,
    intensity: Option<f32>,
    range: Option<f64>,
    #[serde(default)]
    spot: Spot,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spot {
    inner_cone_angle: Option<f64>,
    outer_cone_angle: Option<f64>,
}

/// Call it once the meshes are placed. A light that cannot be read is left out with a warning.
pub fn read(import: &mut Import, file: &File) -> Result<()> {
    let (worlds, mut nodes) = (world_transforms(file)?, shown_nodes(file)?);
    nodes.sort_by_key(Node::index);
    let (points, mut suns, mut lamps) = (some_points(import), Vec::new(), Vec::new());
    let (low, high) = bounds(points.iter().copied());
    let (centre, size) = (low.midpoint(high), low.distance(high).max(1e-9));
    for node in nodes {
        let to_world = worlds[node.index()];
        import.cameras.extend(camera(&node, to_world, centre, size));
        if let Err(error) = light(file, &node, to_world, &mut suns, &mut lamps) {
            let (name, index) = (import.path.display(), node.index());
            import
                .warnings
                .push(format!("{name}: the light of node {index} was left out: {error:#}"));
        }
    }
    if suns.is_empty() && lamps.is_empty() {
        return Ok(());
    }

    // Only the brightest sun casts shadows. The others become lamps that are too far away to fall off.
    suns.sort_by(|a, b| a.illuminance.max_element().total_cmp(&b.illuminance.max_element()));
    let (sun, far) = (suns.pop(), 1000.0 * size);
    lamps.extend(suns.iter().map(|other| Lamp {
        position: centre + far * other.to_light,
        intensity: other.illuminance * (far * far) as f32,
        range: 100.0 * far,
        cone: None,
        bulb_radius: 0.0,
    }));
    import.lights = Some(exposed(sun, lamps, &points));
    Ok(())
}

/// A file's lights are in lux and candela, and may be of any strength. This scales them as a camera's
/// automatic exposure would.
fn exposed(sun: Option<Sun>, mut lamps: Vec<Lamp>, points: &[DVec3]) -> Lights {
    // So few points would miss the middle of a narrow cone.
    let of_lamps = |point: &DVec3| {
        lamps
            .iter()
            .map(|it| Lamp { cone: None, ..*it }.illuminance_at(*point))
            .sum::<Vec3>()
            .max_element()
    };
    let mut lit = Vec::from_iter(points.iter().map(of_lamps).filter(|it| it.is_normal()));
    lit.sort_by(f32::total_cmp);
    // The brightest parts may pass 1, since the tone map eases them towards white.
    let typical = sun.map_or(0.0, |it| it.illuminance.max_element())
        + lit.get(lit.len() * 9 / 10).map_or(0.0, |bright| 0.6 * bright);
    let scale = if typical.is_normal() { 1.0 / typical } else { 1.0 };
    for lamp in &mut lamps {
        lamp.intensity *= scale;
        if lamp.range.is_infinite() {
            lamp.range = (f64::from(lamp.intensity.max_element()) / NEGLIGIBLE).sqrt();
        }
    }
    Lights {
        sun: sun.map(|it| Sun { illuminance: it.illuminance * scale, ..it }),
        ambient: Vec3::splat(AMBIENT),
        lamps: Lamps::Fixed(lamps),
    }
}

/// About a thousand points from all over the scene. They lie inside the triangles, since the vertices of a wall are
/// its darkest places.
fn some_points(import: &Import) -> Vec<DVec3> {
    let instances = import.instances.iter().step_by(import.instances.len().div_ceil(64));
    let (each, mut random) = (1024 / instances.len(), fastrand::Rng::with_seed(0));
    let point_on = |instance: &Instance| {
        let mesh = &import.meshes[instance.mesh];
        let corners = random.choice(&mesh.triangles)?.map(|it| mesh.vertices[it as usize].position);
        let inside =
            corners[0].lerp(corners[1].lerp(corners[2], random.f32()), random.f32().sqrt());
        Some(instance.model_to_world.transform_point3(inside.as_dvec3()))
    };
    instances.flat_map(|it| std::iter::repeat_n(it, each)).filter_map(point_on).collect()
}

fn light(
    file: &File,
    node: &Node,
    to_world: DMat4,
    suns: &mut Vec<Sun>,
    lamps: &mut Vec<Lamp>,
) -> Result<()> {
    const NAME: &str = "KHR_lights_punctual";
    let index =
        typed::<Option<usize>>(&file.json["nodes"][node.index()]["extensions"][NAME]["light"])?;
    let Some(index) = index else { return Ok(()) };
    let json = file.json["extensions"][NAME]["lights"].get(index);
    let light: Light = typed(json.with_context(|| format!("there is no light {index}"))?)?;
    let intensity = light.color.map_or(Vec3::ONE, Vec3::from) * light.intensity.unwrap_or(1.0);
    ensure!(
        intensity.is_finite() && intensity.min_element() >= 0.0 && to_world.is_finite(),
        "its colour, intensity or place is negative or not finite"
    );
    // A light shines along its node's -Z. Some exporters write a range of 0 for none.
    let axis = (-to_world.z_axis.truncate()).normalize_or(DVec3::NEG_Z);
    let range = light.range.filter(|it| *it > 0.0).unwrap_or(f64::INFINITY);
    let lamp = Lamp {
        position: to_world.w_axis.truncate(),
        intensity,
        range,
        cone: None,
        bulb_radius: 0.0,
    };
    let (inner, outer) = (
        light.spot.inner_cone_angle.unwrap_or(0.0),
        light.spot.outer_cone_angle.unwrap_or(FRAC_PI_4),
    );
    match light.r#type {
        _ if intensity == Vec3::ZERO => {}
        LightKind::Directional => suns.push(Sun { to_light: -axis, illuminance: intensity }),
        LightKind::Point => lamps.push(lamp),
        LightKind::Spot => lamps.push(Lamp { cone: Some(Cone { axis, inner, outer }), ..lamp }),
    }
    Ok(())
}

/// It orbits a point about as far away as the scene's centre.
fn camera(node: &Node, to_world: DMat4, centre: DVec3, size: f64) -> Option<NamedCamera> {
    let given = node.camera()?;
    let names = [given.name(), node.name()].into_iter().flatten().map(String::from);
    let (eye, forwards) =
        (to_world.w_axis.truncate(), (-to_world.z_axis.truncate()).try_normalize()?);
    let camera = match given.projection() {
        Projection::Orthographic(_) => None,
        Projection::Perspective(lens) => {
            let forwards = forwards * eye.distance(centre).max(size / 4.0);
            let fov_deg = f64::from(lens.yfov()).to_degrees().clamp(0.01, 179.0);
            // Its own X would turn a mirrored camera upside down.
            let right = forwards.cross(to_world.y_axis.truncate());
            Some(Camera { fov_deg, ..Camera::oriented(eye, forwards, right) })
        }
    };
    Some(NamedCamera {
        names: [given.index().to_string()].into_iter().chain(names).collect(),
        camera,
    })
}
