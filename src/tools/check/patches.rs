//! A normal map as it lies on its triangles.

use std::{ops::Range, sync::Arc};

use foldhash::HashMap;
use glam::{DMat2, DVec2, DVec3, DVec4, IVec2, UVec2, Vec4Swizzles, dvec2};
use image::GenericImageView;

use super::{Cure, Flaw, MeshInstance, Recode, Severity};
use crate::{
    import::images,
    scene::{Map, Mesh, Texture, Wrap, area_vector, tangents},
};

/// How many places of a large map are looked at.
const MOST_SAMPLES: u32 = 12_000;

/// What a map's red and green may mean: x and y, with y flipped, exchanged, and both.
pub const READINGS: [fn(DVec2) -> DVec2; 4] =
    [|it| it, |it| dvec2(it.x, -it.y), |it| dvec2(it.y, it.x), |it| dvec2(it.y, -it.x)];

/// All that one normal map covers.
#[derive(Clone)]
pub struct MappedSurface<'a> {
    pub texture: &'a Arc<Texture>,
    pub parts: Vec<Part<'a>>,
    /// What is done to each texel as it is read.
    pub recode: Option<Recode>,
}

#[derive(Clone)]
pub struct Part<'a> {
    pub instance: MeshInstance<'a>,
    map: &'a Map,
    pub triangles: Range<usize>,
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
}

impl<'a> MappedSurface<'a> {
    pub fn all(instances: &[MeshInstance<'a>]) -> Vec<Self> {
        let (mut all, mut places) = (Vec::new(), HashMap::default());
        for &instance in instances {
            for submesh in &instance.mesh.submeshes {
                let Some(map) = &instance.scene.materials[submesh.material].normal_map else {
                    continue;
                };
                let place = *places.entry(Arc::as_ptr(&map.texture)).or_insert_with(|| {
                    all.push(Self { texture: &map.texture, parts: Vec::new(), recode: None });
                    all.len() - 1
                });
                all[place].parts.push(Part { instance, map, triangles: submesh.triangles.clone() });
            }
        }
        all
    }

    pub fn patch(&self, part: &Part<'a>, triangle: usize) -> Option<Patch<'a>> {
        let (mesh, vertices) = (part.instance.mesh, part.instance.mesh.triangles[triangle]);
        let (uvs, normals) = (mesh.corner_uvs(&vertices), part.instance.normals(triangle));
        let own =
            tangents::frame(mesh.corners(&vertices), uvs, part.instance.front(triangle)).ok()?;
        let tangents = [0, 1, 2].map(|corner| {
            let stored = mesh
                .tangents
                .get(vertices[corner] as usize)
                .map_or(DVec3::ZERO, |it| it.xyz().as_dvec3());
            if stored.dot(own.xyz()) > 0.8 {
                stored
            } else {
                own.xyz().reject_from_normalized(normals[corner]).normalize_or_zero()
            }
        });
        Some(Patch {
            mesh,
            map: part.map,
            recode: self.recode,
            vertices,
            uvs,
            tangents,
            sign: own.w,
        })
    }

    /// Points spread evenly over the texels that are used, each with its triangle.
    pub fn samples(&self) -> Vec<(Patch<'a>, DVec2)> {
        let triangles =
            || self.parts.iter().flat_map(|part| part.triangles.clone().map(move |it| (part, it)));
        let uv_area = |(part, triangle): (&Part, usize)| {
            let [a, b, c] = part.instance.mesh.corner_uvs(&part.instance.mesh.triangles[triangle]);
            (b - a).perp_dot(c - a).abs() / 2.0
        };
        let texels = self.texture.pixels.width() * self.texture.pixels.height();
        let spacing =
            triangles().map(uv_area).sum::<f64>() / f64::from((texels / 4).clamp(16, MOST_SAMPLES));
        let (mut due, mut random, mut points) = (0.5, fastrand::Rng::with_seed(1), Vec::new());
        for (part, triangle) in triangles() {
            due += uv_area((part, triangle)) / spacing;
            if due >= 1.0
                && let Some(patch) = self.patch(part, triangle)
            {
                points.extend((0..due as usize).map(|_| {
                    let ([a, b, c], along) = (patch.uvs, dvec2(random.f64(), random.f64()));
                    let along = if along.element_sum() > 1.0 { 1.0 - along } else { along };
                    (patch, a + along.x * (b - a) + along.y * (c - a))
                }));
            }
            due = due.fract();
        }
        points
    }

    pub fn flaw(&self, kind: &'static str, severity: Severity, text: impl Into<String>) -> Flaw {
        let largest =
            self.parts.iter().max_by(|a, b| a.instance.weight.total_cmp(&b.instance.weight));
        let part = largest.map(|it| (it.instance.index, it.triangles.clone().collect()));
        Flaw { part, ..Flaw::at(&self.texture.name, kind, severity, text) }
    }

    pub fn cured_by(&self, flaw: Flaw, recode: Recode) -> Flaw {
        Flaw { cure: Some(Cure::Map(self.texture.clone(), recode)), ..flaw }
    }
}

impl Patch<'_> {
    fn to_uv(self) -> DMat2 {
        DMat2::from_cols(self.uvs[1] - self.uvs[0], self.uvs[2] - self.uvs[0])
    }

    fn normal(&self, corner: usize) -> DVec3 {
        self.mesh.vertices[self.vertices[corner] as usize].normal.as_dvec3()
    }

    /// Normals against the winding mirror the frame, which would pass for a flipped green.
    pub fn faces_front(&self) -> bool {
        let front = area_vector(self.mesh.corners(&self.vertices)).normalize();
        (0..3).all(|corner| self.normal(corner).dot(front) > 0.3)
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
