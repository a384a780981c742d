//! A primitive's triangles, morphed and skinned.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail, ensure};
use glam::{DMat3, DMat4, DVec3, DVec4, Vec2, Vec3, Vec4Swizzles};
use gltf::{Accessor, Primitive, Semantic, mesh::Mode};

use super::{
    accessors::Values,
    draco::Draco,
    file::File,
    materials::{Unwrapping, UsedMaterial},
    nodes::{PlacedMesh, triangle_count},
};
use crate::{
    import::{
        check_triangle_count,
        face::{Face, Smoothing},
        raw_mesh::{GivenTangents, RawMesh},
    },
    scene::{Shape, numbered},
};

pub fn is_points_or_lines(primitive: &Primitive) -> bool {
    !matches!(primitive.mode(), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)
}

/// Reads the vertices that the triangles use, and no others.
struct Reader<'a> {
    file: &'a File,
    primitive: &'a Primitive<'a>,
    draco: Option<Draco>,
    used: Vec<usize>,
}

/// Also gives the shapes of a mesh that has a skin or morph targets.
pub fn read(
    file: &File,
    placed: &PlacedMesh,
    primitive: &Primitive,
    material: &UsedMaterial,
) -> Result<(RawMesh, Vec<Shape>)> {
    let json = &file.json["meshes"][placed.mesh.index()]["primitives"][primitive.index()];
    let draco = Draco::of(file, json)?;
    let corners = draco.as_ref().map_or_else(|| corners(file, primitive), |it| Ok(it.indices()))?;
    check_triangle_count(corners.len() / 3)?;
    let (renumbered, firsts) = numbered(corners.len(), |corner| corners[corner]);
    let used = firsts.into_iter().map(|first| corners[first as usize] as usize).collect();
    let reader = Reader { file, primitive, draco, used };

    let mut positions =
        reader.attribute(Semantic::Positions, 3..=3)?.context("it has no positions")?;
    let mut normals = reader.attribute(Semantic::Normals, 3..=3)?.unwrap_or_default();
    // Tangents without normals are to be ignored, says the specification.
    let given_tangents = primitive.get(&Semantic::Tangents).filter(|_| !normals.is_empty());
    let are_signed = given_tangents.as_ref().is_some_and(|it| it.dimensions().multiplicity() == 4);
    let mut tangents = Vec::new();
    if are_signed {
        tangents.extend(reader.attribute(Semantic::Tangents, 4..=4)?.into_iter().flatten());
    }

    let triangles = renumbered.as_chunks().0.to_vec();
    let is_posed = placed.pose.joints.is_some() || primitive.morph_targets().len() > 0;
    let shapes = match is_posed && !normals.is_empty() {
        true => reader.shapes(&triangles, &positions, &normals)?,
        false => Vec::new(),
    };

    // Posing changes a normal's length, and only the stored one can be wrong.
    let lengths: Vec<_> = normals.iter().map(|normal| normal.xyz().length()).collect();
    let targets = primitive.morph_targets().zip(placed.pose.weights);
    for (target, &weight) in targets.filter(|(_, weight)| **weight != 0.0) {
        let offsets = [target.positions(), target.normals(), target.tangents()];
        for (values, offsets) in
            [&mut positions, &mut normals, &mut tangents].into_iter().zip(offsets)
        {
            let Some(offsets) = offsets else { continue };
            let offsets = reader.picked(&offsets, &Values::of(file, &offsets, 3..=4)?)?;
            for (value, offset) in values.iter_mut().zip(offsets) {
                *value += f64::from(weight) * offset.with_w(0.0);
            }
        }
    }
    if let Some(joints) = &placed.pose.joints {
        for (index, blend) in reader.blends(joints)?.into_iter().enumerate() {
            positions[index] = blend * positions[index];
            let to_normal = DMat3::from_mat4(blend).inverse().transpose();
            if let Some(normal) = normals.get_mut(index) {
                *normal = (to_normal * normal.xyz()).extend(0.0);
            }
            if let Some(tangent) = tangents.get_mut(index) {
                *tangent = blend.transform_vector3(tangent.xyz()).extend(tangent.w);
            }
        }
    }

    let usable = |(normal, length): (DVec4, f64)| {
        let stored = normal.xyz().normalize_or_zero() * length;
        RawMesh::normal(if stored.is_nan() { DVec3::ZERO } else { stored })
    };
    let mut normals: Vec<_> = normals.into_iter().zip(lengths).map(usable).collect();
    normals.resize(positions.len(), Vec3::NAN);
    let colors = reader.attribute(Semantic::Colors(0), 3..=4)?.unwrap_or_default();
    let face = |place| Face { place, material: material.index, smoothing: Smoothing::Flat };
    let raw = RawMesh {
        positions: positions.into_iter().map(DVec4::truncate).collect(),
        normals,
        uvs: material.uv_sets.iter().map(|set| reader.uvs(set)).collect::<Result<_>>()?,
        colors: colors.into_iter().map(DVec4::as_vec4).collect(),
        tangents: match given_tangents {
            None => GivenTangents::None,
            Some(_) if !are_signed => GivenTangents::WithoutSigns,
            Some(_) => GivenTangents::Whole {
                values: tangents.into_iter().map(DVec4::as_vec4).collect(),
                follow_uvs: material.uv_sets[0].keeps_axes(),
            },
        },
        faces: (0..renumbered.len() as u32 / 3).map(face).collect(),
        triangles,
        objects: vec![(0, placed.label())],
    };
    Ok((raw, shapes))
}

/// Three vertices for each triangle.
pub fn corners(file: &File, primitive: &Primitive) -> Result<Vec<u32>> {
    let indices = primitive.indices().map(|it| Values::of(file, &it, 1..=1)).transpose()?;
    let triangle = |number: usize| match primitive.mode() {
        Mode::TriangleStrip => [number, number + 1 + number % 2, number + 2 - number % 2],
        Mode::TriangleFan => [number + 1, number + 2, 0],
        _ => [3 * number, 3 * number + 1, 3 * number + 2],
    };
    let vertex = |at| indices.as_ref().map_or(at as u32, |indices| indices.vector(at).x as u32);
    Ok((0..triangle_count(primitive)).flat_map(triangle).map(vertex).collect())
}

impl Reader<'_> {
    fn attribute(
        &self,
        semantic: Semantic,
        widths: RangeInclusive<usize>,
    ) -> Result<Option<Vec<DVec4>>> {
        let Some(accessor) = self.primitive.get(&semantic) else { return Ok(None) };
        let decoded =
            self.draco.as_ref().and_then(|it| it.values(&semantic, &accessor, widths.clone()));
        let values = decoded.unwrap_or_else(|| Values::of(self.file, &accessor, widths))?;
        self.picked(&accessor, &values).map(Some)
    }

    fn picked(&self, accessor: &Accessor, values: &Values) -> Result<Vec<DVec4>> {
        if let Some(index) = self.used.iter().find(|&&index| index >= values.count) {
            bail!(
                "index {index} is out of range: accessor {} has {} vertices",
                accessor.index(),
                values.count
            );
        }
        Ok(self.used.iter().map(|&index| values.vector(index)).collect())
    }

    /// The mesh as it is stored, and then the triangles that each morph target moves.
    fn shapes(
        &self,
        triangles: &[[u32; 3]],
        positions: &[DVec4],
        normals: &[DVec4],
    ) -> Result<Vec<Shape>> {
        let at = |values: &[DVec4], triangle: usize| {
            triangles[triangle].map(|it| values.get(it as usize).map_or(DVec3::ZERO, |it| it.xyz()))
        };
        let all: Vec<_> = (0..triangles.len()).collect();
        let stored = |triangle| [at(normals, triangle), [DVec3::ZERO; 3]];
        let mut shapes = vec![Shape::sampled(&all, |triangle| at(positions, triangle), stored)];
        let offsets = |accessor: Option<Accessor>| {
            accessor
                .map_or(Ok(Vec::new()), |it| self.picked(&it, &Values::of(self.file, &it, 3..=4)?))
        };
        for target in self.primitive.morph_targets() {
            let (moves, turns) = (offsets(target.positions())?, offsets(target.normals())?);
            let is_changed =
                |it: &usize| [at(&moves, *it), at(&turns, *it)] != [[DVec3::ZERO; 3]; 2];
            let changed: Vec<_> = all.iter().copied().filter(is_changed).collect();
            shapes.push(Shape::sampled(
                &changed,
                |triangle| {
                    [0, 1, 2].map(|it| at(positions, triangle)[it] + at(&moves, triangle)[it])
                },
                |triangle| [at(&turns, triangle), at(normals, triangle)],
            ));
        }
        Ok(shapes)
    }

    fn uvs(&self, set: &Unwrapping) -> Result<Vec<Vec2>> {
        Ok(match self.attribute(Semantic::TexCoords(set.tex_coord), 2..=2)? {
            Some(uvs) => uvs.iter().map(|uv| set.with_v_up(uv.xy())).collect(),
            None => vec![Vec2::NAN; self.used.len()],
        })
    }

    /// Each vertex's mix of the joints' matrices.
    fn blends(&self, matrices: &[DMat4]) -> Result<Vec<DMat4>> {
        let mut sums = vec![DMat4::ZERO; self.used.len()];
        for set in 0.. {
            let joints = self.attribute(Semantic::Joints(set), 4..=4)?;
            let Some((joints, weights)) =
                joints.zip(self.attribute(Semantic::Weights(set), 4..=4)?)
            else {
                break;
            };
            for (sum, (joints, weights)) in sums.iter_mut().zip(joints.iter().zip(weights)) {
                for (joint, weight) in joints.to_array().into_iter().zip(weights.to_array()) {
                    if weight != 0.0 {
                        ensure!((joint as usize) < matrices.len(), "joint {joint} is out of range");
                        *sum += matrices[joint as usize] * weight;
                    }
                }
            }
        }
        // The last element is the weights' sum, which rounding has moved from 1.
        let first = matrices.first().copied().unwrap_or(DMat4::IDENTITY);
        Ok(sums
            .into_iter()
            .map(|sum| if sum.w_axis.w > 0.0 { sum / sum.w_axis.w } else { first })
            .collect())
    }
}
