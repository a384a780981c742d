//! A normal map as it lies on its triangles.

use std::sync::Arc;

use foldhash::HashMap;
use glam::{DMat2, DVec2, DVec3, DVec4, IVec2, UVec2, Vec4Swizzles, dvec2};
use image::GenericImageView;

use super::{Cause, Defect, Model, PlacedMesh, Recode, Repair, Triangle};
use crate::{
    import::images,
    scene::{Map, Mesh, Texture, Wrap, area_vector, seed_of, tangents},
};

/// How many places of a large map are looked at.
const MAX_SAMPLES: f64 = 12_000.0;

/// What a map's red and green may mean: x and y, with y flipped, exchanged, and both.
pub const READINGS: [fn(DVec2) -> DVec2; 4] =
    [|it| it, |it| dvec2(it.x, -it.y), |it| dvec2(it.y, it.x), |it| dvec2(it.y, -it.x)];

/// All that one normal map covers.
#[derive(Clone)]
pub struct MappedSurface<'a> {
    pub texture: &'a Arc<Texture>,
    /// The first material that has it.
    pub material: usize,
    /// Each mesh with its triangles, in order.
    pub parts: Vec<(&'a PlacedMesh<'a>, Vec<usize>)>,
    /// What is done to each texel as it is read.
    pub recode: Option<Recode>,
}

/// A triangle that has a frame. That follows its UVs, so that wrong tangents do not pass for a wrong map.
#[derive(Clone, Copy)]
pub struct Patch<'a> {
    mesh: &'a Mesh,
    map: &'a Map,
    recode: Option<Recode>,
    vertices: [u32; 3],
    pub uvs: [DVec2; 3],
    tangents: [DVec3; 3],
    sign: f64,
    /// Its stored tangents are far from U, and the map may have been baked for either.
    has_authored_tangents: bool,
}

impl<'a> MappedSurface<'a> {
    pub fn all(model: &'a Model) -> Vec<Self> {
        let (mut all, mut places) = (Vec::new(), HashMap::default());
        for placed in &model.meshes {
            for submesh in &placed.mesh.submeshes {
                let material = submesh.material;
                let Some(map) = &model.scene.materials[material].normal_map else { continue };
                let place = *places.entry(Arc::as_ptr(&map.texture)).or_insert_with(|| {
                    all.push(Self {
                        texture: &map.texture,
                        material,
                        parts: Vec::new(),
                        recode: None,
                    });
                    all.len() - 1
                });
                all[place].parts.push((placed, submesh.triangles.clone().collect()));
            }
        }
        all
    }

    pub fn only(&self, keeps: impl Fn(Triangle) -> bool) -> Self {
        let mut kept = self.clone();
        kept.parts.retain_mut(|(placed, indices)| {
            indices.retain(|&index| keeps(placed.triangle(index)));
            !indices.is_empty()
        });
        kept
    }

    pub fn triangles(&self) -> impl Iterator<Item = Triangle<'a>> {
        self.parts
            .iter()
            .flat_map(|&(placed, ref indices)| indices.iter().map(|&it| placed.triangle(it)))
    }

    /// By its number in the model, if the surface has it.
    pub fn triangle(&self, number: usize) -> Option<Triangle<'a>> {
        let started =
            self.parts.partition_point(|(placed, indices)| placed.first + indices[0] <= number);
        let (placed, indices) = self.parts[..started].last()?;
        indices.binary_search(&(number - placed.first)).ok().map(|at| placed.triangle(indices[at]))
    }

    pub fn patch(&self, triangle: Triangle<'a>) -> Option<Patch<'a>> {
        let (mesh, vertices) = (triangle.placed.mesh, triangle.vertices());
        let (uvs, normals) = (mesh.corner_uvs(&vertices), triangle.normals());
        let own = tangents::frame(triangle.corners(), uvs, triangle.front()).ok()?;
        let stored = vertices
            .map(|it| mesh.tangents.get(it as usize).map_or(DVec3::ZERO, |it| it.xyz().as_dvec3()));
        let follows_u = |tangent: &DVec3| tangent.dot(own.xyz()) > 0.8;
        let tangents = [0, 1, 2].map(|corner| match follows_u(&stored[corner]) {
            true => stored[corner],
            false => own.xyz().reject_from_normalized(normals[corner]).normalize_or_zero(),
        });
        Some(Patch {
            mesh,
            map: triangle.material().normal_map.as_ref()?,
            recode: self.recode,
            vertices,
            uvs,
            tangents,
            sign: own.w,
            has_authored_tangents: mesh.has_given_tangents && !stored.iter().any(follows_u),
        })
    }

    /// Points spread evenly over the texels that are used, each with its triangle.
    pub fn samples(&self) -> Vec<(Patch<'a>, DVec2)> {
        let uvs = |triangle: Triangle| triangle.placed.mesh.corner_uvs(&triangle.vertices());
        let uv_area = |[a, b, c]: [DVec2; 3]| (b - a).perp_dot(c - a).abs() / 2.0;
        let whole: f64 = self.triangles().map(uvs).map(uv_area).sum();
        // Samples of the same few texels would pass for more evidence than there is.
        let texels = f64::from(self.texture.pixels.width() * self.texture.pixels.height());
        let density = (texels * whole.min(1.0) / 4.0).clamp(16.0, MAX_SAMPLES) / whole;
        let mut points = Vec::new();
        for triangle in self.triangles() {
            let (mut random, mut corners) =
                (fastrand::Rng::with_seed(seed_of(triangle.corners())), uvs(triangle));
            let count = (density * uv_area(corners) + random.f64()) as usize;
            let Some(patch) = (count > 0).then(|| self.patch(triangle)).flatten() else { continue };
            corners.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
            points.extend((0..count).map(|_| {
                let ([a, b, c], along) = (corners, dvec2(random.f64(), random.f64()));
                let along = if along.element_sum() > 1.0 { 1.0 - along } else { along };
                (patch, a + along.x * (b - a) + along.y * (c - a))
            }));
        }
        points
    }

    pub fn defect(&self, cause: Cause) -> Defect {
        let parts = self.parts.iter().map(|(placed, indices)| (placed.index, indices.clone()));
        Defect::in_file(&self.texture.name, parts.collect(), cause)
    }

    pub fn repaired_by(&self, cause: Cause, recode: Recode) -> Defect {
        Defect { repair: Some(Repair::Map(self.material, recode)), ..self.defect(cause) }
    }
}

impl Patch<'_> {
    fn to_uv(self) -> DMat2 {
        DMat2::from_cols(self.uvs[1] - self.uvs[0], self.uvs[2] - self.uvs[0])
    }

    fn normal(&self, corner: usize) -> DVec3 {
        self.mesh.vertices[self.vertices[corner] as usize].normal.as_dvec3()
    }

    /// Normals against the winding mirror the frame, which would pass for a flipped green. So would
    /// a map that was baked for tangents which do not follow the UVs.
    pub fn shows_axes(&self) -> bool {
        let front = area_vector(self.mesh.corners(&self.vertices)).normalize();
        !self.has_authored_tangents && (0..3).all(|corner| self.normal(corner).dot(front) > 0.3)
    }

    fn size(&self) -> UVec2 {
        self.map.texture.pixels.dimensions().into()
    }

    /// A texel's width and height, in UVs.
    pub fn texel_size(&self) -> DVec2 {
        1.0 / self.size().as_dvec2()
    }

    /// How the position changes with U, and with V.
    pub fn axes(&self) -> [DVec3; 2] {
        let ([a, b, c], from_uv) = (self.mesh.corners(&self.vertices), self.to_uv().inverse());
        [from_uv.x_axis, from_uv.y_axis].map(|along| along.x * (b - a) + along.y * (c - a))
    }

    /// In texels from the image's corner, and well within what an integer holds.
    pub fn place(&self, uv: DVec2) -> DVec2 {
        (dvec2(uv.x, 1.0 - uv.y) * self.size().as_dvec2()).clamp_length_max(1e9)
    }

    /// From 0 to 1.
    pub fn fetch(&self, texel: IVec2) -> DVec4 {
        let [x, y] = [0, 1].map(|axis| {
            match (self.map.sampling.wrap[axis], texel[axis], self.size()[axis] as i32) {
                (Wrap::Repeat, at, side) => at.rem_euclid(side),
                (Wrap::Mirror, at, side) => {
                    at.rem_euclid(2 * side).min(2 * side - 1 - at.rem_euclid(2 * side))
                }
                (Wrap::Clamp, at, side) => at.clamp(0, side - 1),
            }
        });
        images::texel(&self.map.texture.pixels, x as u32, y as u32)
    }

    /// The nearest texel, since filtering would shorten its vector.
    pub fn texel(&self, uv: DVec2) -> DVec4 {
        self.fetch(self.place(uv).floor().as_ivec2())
    }

    /// The mapped normal, by each of [`READINGS`].
    pub fn normals(&self, uv: DVec2) -> [DVec3; READINGS.len()] {
        let at = self.place(uv) - 0.5;
        let (corner, fraction) = (at.floor().as_ivec2(), at - at.floor());
        let row = |y| {
            self.fetch(corner + IVec2::new(0, y))
                .lerp(self.fetch(corner + IVec2::new(1, y)), fraction.x)
        };
        let texel = row(0).lerp(row(1), fraction.y);
        let n = 2.0 * self.recode.map_or(texel, |it| it.apply(texel)) - 1.0;

        let along = self.to_uv().inverse() * (uv - self.uvs[0]);
        let (mut normal, mut tangent) = (DVec3::ZERO, DVec3::ZERO);
        for (corner, weight) in
            [1.0 - along.element_sum(), along.x, along.y].into_iter().enumerate()
        {
            (normal, tangent) =
                (normal + weight * self.normal(corner), tangent + weight * self.tangents[corner]);
        }
        let bitangent = self.sign * normal.cross(tangent);
        READINGS
            .map(|read| read(n.xy()))
            .map(|it| (it.x * tangent + it.y * bitangent + n.z * normal).normalize_or_zero())
    }
}
