//! The node tree: where each mesh stands, and in what pose.

use std::{collections::BTreeMap, rc::Rc};

use anyhow::{Context, Result, ensure};
use foldhash::{HashMap, HashSet};
use glam::{DMat3, DMat4, DQuat, DVec3, DVec4, dvec3};
use gltf::{Node, Primitive, Semantic, Skin, mesh::Mode};
use serde::Deserialize;

use super::{
    accessors::Values,
    file::{File, typed},
};
use crate::{import::check_triangle_count, io::limits};

pub struct PlacedMesh<'a> {
    pub node: Node<'a>,
    pub mesh: gltf::Mesh<'a>,
    pub pose: Pose<'a>,
    /// One for each instance.
    pub to_world: Vec<DMat4>,
}

impl PlacedMesh<'_> {
    /// A modelling tool names an object after its node. Some exporters name only the mesh.
    pub fn label(&self) -> String {
        match (self.node.name(), self.mesh.name()) {
            (Some(node), Some(mesh)) if node != mesh => format!("object '{node}' (mesh '{mesh}')"),
            (Some(name), _) | (_, Some(name)) => format!("object '{name}'"),
            (None, None) => format!("mesh {}", self.mesh.index()),
        }
    }
}

pub struct Pose<'a> {
    /// Of each morph target.
    pub weights: &'a [f32],
    /// Where each joint takes a vertex that it alone holds.
    pub joints: Option<Rc<[DMat4]>>,
}

impl Pose<'_> {
    pub fn key(&self) -> (*const f32, Option<*const [DMat4]>) {
        (self.weights.as_ptr(), self.joints.as_ref().map(Rc::as_ptr))
    }
}

/// Refuses a scene past the limits, before any buffer is read.
pub fn check_size(file: &File) -> Result<()> {
    let triangles_of = |mesh: gltf::Mesh| {
        mesh.primitives().map(|it| triangle_count(&it)).fold(0, usize::saturating_add)
    };
    let of_mesh: Vec<_> = file.document.meshes().map(triangles_of).collect();
    let (mut triangles, mut draws) = (0_usize, 0_usize);
    for node in shown_nodes(file)? {
        let Some(mesh) = node.mesh() else { continue };
        let copies =
            instancing(file, &node)?.values().map(gltf::Accessor::count).min().unwrap_or(1);
        triangles = triangles.saturating_add(copies.saturating_mul(of_mesh[mesh.index()]));
        draws = draws.saturating_add(copies.saturating_mul(mesh.primitives().len().max(1)));
    }
    check_triangle_count(triangles)?;
    ensure!(
        draws <= limits::INSTANCES,
        "it places more primitives than the limit of {}",
        limits::INSTANCES
    );
    Ok(())
}

/// In the order of the meshes.
pub fn placed_meshes(file: &File) -> Result<Vec<PlacedMesh<'_>>> {
    let (worlds, mut skins) = (world_transforms(file)?, HashMap::default());
    let mut placed = Vec::new();
    for node in shown_nodes(file)? {
        let Some(mesh) = node.mesh() else { continue };
        let mut place = || {
            let is_skinned =
                mesh.primitives().all(|it| it.get(&gltf::Semantic::Joints(0)).is_some());
            // A skinned mesh goes where its joints are, whatever its own node says.
            let (to_world, joints) = match node.skin().filter(|_| is_skinned) {
                Some(skin) => {
                    if let std::collections::hash_map::Entry::Vacant(unread) =
                        skins.entry(skin.index())
                    {
                        unread.insert(rest_pose(file, &skin, &worlds)?);
                    }
                    let (mirror, joints) = &skins[&skin.index()];
                    (*mirror, Some(joints.clone()))
                }
                None => (worlds[node.index()], None),
            };
            let to_world: Vec<_> =
                copies(file, &node)?.iter().map(|copy| to_world * *copy).collect();
            to_world.iter().try_for_each(check_transform)?;
            anyhow::Ok((
                to_world.into_iter().filter_map(with_thickness).collect::<Vec<_>>(),
                joints,
            ))
        };
        let (to_world, joints) = place().with_context(|| format!("node {}", node.index()))?;
        let pose = Pose { weights: node.weights().or(mesh.weights()).unwrap_or(&[]), joints };
        if !to_world.is_empty() {
            placed.push(PlacedMesh { node, mesh, pose, to_world });
        }
    }
    placed.sort_by_key(|placed| (placed.mesh.index(), placed.node.index()));
    Ok(placed)
}

fn roots(file: &File) -> Vec<Node<'_>> {
    let children = file.document.nodes().flat_map(|node| node.children());
    let children: HashSet<_> = children.map(|child| child.index()).collect();
    file.document.nodes().filter(|node| !children.contains(&node.index())).collect()
}

/// Parents come before their children.
fn descendants<'a>(
    mut waiting: Vec<Node<'a>>,
    enters: impl Fn(&Node) -> bool,
) -> Result<Vec<Node<'a>>> {
    let (mut found, mut seen) = (Vec::new(), HashSet::default());
    while let Some(node) = waiting.pop() {
        let index = node.index();
        ensure!(seen.insert(index), "node {index} is its own ancestor, or has two parents");
        if enters(&node) {
            waiting.extend(node.children());
            found.push(node);
        }
    }
    Ok(found)
}

pub fn shown_nodes(file: &File) -> Result<Vec<Node<'_>>> {
    let scene = file.document.default_scene().or_else(|| file.document.scenes().next());
    descendants(scene.map_or_else(|| roots(file), |scene| scene.nodes().collect()), |node| {
        file.json["nodes"][node.index()]["extensions"]["KHR_node_visibility"]["visible"] != false
    })
}

/// In f64, since a node on a map of the Earth needs more digits than f32 has.
pub fn world_transforms(file: &File) -> Result<Vec<DMat4>> {
    #[derive(Deserialize)]
    struct Transform {
        matrix: Option<[f64; 16]>,
        translation: Option<[f64; 3]>,
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
    }
    let local = |node: Node| {
        let given: Transform = typed(&file.json["nodes"][node.index()])?;
        Ok(given.matrix.as_ref().map(DMat4::from_cols_array).unwrap_or_else(|| {
            composed(
                given.scale.map(DVec3::from),
                given.rotation.map(DVec4::from),
                given.translation.map(DVec3::from),
            )
        }))
    };
    let mut worlds: Vec<_> = file.document.nodes().map(local).collect::<Result<_>>()?;
    for node in descendants(roots(file), |_| true)? {
        for child in node.children() {
            worlds[child.index()] = worlds[node.index()] * worlds[child.index()];
        }
    }
    Ok(worlds)
}

fn composed(scale: Option<DVec3>, rotation: Option<DVec4>, translation: Option<DVec3>) -> DMat4 {
    DMat4::from_scale_rotation_translation(
        scale.unwrap_or(DVec3::ONE),
        DQuat::from_vec4(rotation.and_then(DVec4::try_normalize).unwrap_or(DVec4::W)),
        translation.unwrap_or_default(),
    )
}

fn check_transform(to_world: &DMat4) -> Result<()> {
    ensure!(
        to_world.to_cols_array().iter().all(|value| value.abs() < limits::COORDINATE),
        "its transform is not finite, or reaches past {:e}",
        limits::COORDINATE
    );
    ensure!(to_world.row(3).abs_diff_eq(DVec4::W, 1e-5), "its matrix's last row is not 0, 0, 0, 1");
    Ok(())
}

/// A scale of zero hides a node, but on one axis it only flattens it. A trace of thickness then gives
/// the transform the inverse that normals need.
fn with_thickness(to_world: DMat4) -> Option<DMat4> {
    let length =
        |matrix: DMat3| matrix.to_cols_array().iter().map(|it| it * it).sum::<f64>().sqrt();
    let linear = DMat3::from_mat4(to_world);
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = linear;
    let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    // Estimates of the three singular values, falling.
    let (long, wide) = (length(linear), length(cofactors) / length(linear));
    let thick = linear.determinant().abs() / length(cofactors);
    let added = if thick < 1e-9 * wide { cofactors * (1e-6 / long) } else { DMat3::ZERO };
    (wide > 1e-12 * long)
        .then(|| DMat4::from_mat3_translation(linear + added, to_world.w_axis.truncate()))
}

fn instancing<'a>(file: &'a File, node: &Node) -> Result<BTreeMap<String, gltf::Accessor<'a>>> {
    let json = &file.json["nodes"][node.index()]["extensions"]["EXT_mesh_gpu_instancing"];
    let accessor = |(name, index): (String, usize)| {
        let accessor = file.document.accessors().nth(index);
        Ok((name, accessor.with_context(|| format!("accessor {index} is out of range"))?))
    };
    let attributes: Option<BTreeMap<_, _>> = typed(&json["attributes"])?;
    attributes.into_iter().flatten().map(accessor).collect()
}

/// Each instance's transform within its node.
fn copies(file: &File, node: &Node) -> Result<Vec<DMat4>> {
    let attributes = instancing(file, node)?;
    let values = |name, width| {
        attributes.get(name).map(|it| Values::of(file, it, width..=width)).transpose()
    };
    let parts = [values("SCALE", 3)?, values("ROTATION", 4)?, values("TRANSLATION", 3)?];
    let copy = |index| {
        let [scale, rotation, translation] =
            parts.each_ref().map(|part| Some(part.as_ref()?.vector(index)));
        composed(scale.map(DVec4::truncate), rotation, translation.map(DVec4::truncate))
    };
    Ok((0..attributes.values().map(gltf::Accessor::count).min().unwrap_or(1)).map(copy).collect())
}

/// The joints' matrices. If they mirror, that is taken out of them and given first, since an instance's
/// transform is what turns the winding round.
fn rest_pose(file: &File, skin: &Skin, worlds: &[DMat4]) -> Result<(DMat4, Rc<[DMat4]>)> {
    let unbind =
        skin.inverse_bind_matrices().map(|it| Values::of(file, &it, 16..=16)).transpose()?;
    ensure!(
        unbind.as_ref().is_none_or(|unbind| unbind.count >= skin.joints().len()),
        "its skin has fewer inverse bind matrices than joints"
    );
    let matrix = |(index, joint): (usize, Node)| {
        worlds[joint.index()]
            * unbind.as_ref().map_or(DMat4::IDENTITY, |unbind| unbind.matrix(index))
    };
    let joints: Vec<_> = skin.joints().enumerate().map(matrix).collect();
    let mirrors = joints.iter().all(|joint| joint.determinant() < 0.0);
    let mirror = DMat4::from_scale(dvec3(if mirrors { -1.0 } else { 1.0 }, 1.0, 1.0));
    Ok((mirror, joints.iter().map(|joint| mirror * *joint).collect()))
}

pub fn triangle_count(primitive: &Primitive) -> usize {
    let positions = primitive.get(&Semantic::Positions);
    let corners = positions.map_or(0, |all| primitive.indices().unwrap_or(all).count());
    match primitive.mode() {
        Mode::Triangles => corners / 3,
        Mode::TriangleStrip | Mode::TriangleFan => corners.saturating_sub(2),
        _ => 0,
    }
}
