//! What a sound file asks of an engine. Each is a tile of the test card.

use glam::DMat3;

use crate::{
    registry::{Choice, choices},
    scene::{Mesh, Scene},
};

choices! {
    Need, "need" {
        MirroredNode = "mirrored-node": "a node mirrors its mesh, so the front face and the tangent's sign must be reversed there",
        NonUniformScale = "non-uniform-scale": "a node stretches its mesh, so normals need the inverse transpose",
        MirroredUv = "mirrored-uv": "a normal map lies on mirrored UVs, so the bitangent needs the tangent's sign",
        GeneratedTangents = "generated-tangents": "a mesh has a normal map and no tangents, so MikkTSpace's must be built",
        TwoSided = "two-sided": "a material is two-sided, so normals must be flipped on back faces",
    }
}

impl Need {
    pub(super) fn of(scene: &Scene) -> Vec<Self> {
        let transforms = || scene.instances.iter().map(|it| DMat3::from_mat4(it.model_to_world));
        let stretches = |matrix: DMat3| {
            let squared = matrix.transpose() * matrix;
            !(squared / squared.x_axis.x).abs_diff_eq(DMat3::IDENTITY, 0.02)
        };
        let any_mapped = |is: &dyn Fn(&Mesh, &[u32; 3]) -> bool| {
            scene.meshes.iter().any(|mesh| {
                let mapped = mesh
                    .submeshes
                    .iter()
                    .filter(|it| scene.materials[it.material].normal_map.is_some());
                mapped.flat_map(|it| &mesh.triangles[it.triangles.clone()]).any(|it| is(mesh, it))
            })
        };
        let is_needed = |need: &Self| match need {
            _ if scene.is_lone_map => false,
            Self::MirroredNode => transforms().any(|it| it.determinant() < 0.0),
            Self::NonUniformScale => transforms().any(stretches),
            Self::MirroredUv => {
                any_mapped(&|mesh, triangle| mesh.handedness(triangle) == Some(-1.0))
            }
            Self::GeneratedTangents => any_mapped(&|mesh, _| !mesh.has_given_tangents),
            Self::TwoSided => scene.materials.iter().any(|it| it.two_sided),
        };
        Self::all().filter(is_needed).collect()
    }
}
