//! How a vertex buffer holds normals and tangents.

use ash::vk;
use glam::{Vec3, Vec4Swizzles};

use crate::{
    catalogue::{Fault, Injection},
    codec::vertex::{TangentFrame, oct_diamond, qtangent, snorm8},
    gpu::VertexStream,
    registry::choices,
    scene::Vertex,
};

choices! {
    /// Each but the first is a file of `shaders/vertex/`.
    VertexStorage, "vertex storage" {
        Float = "float": "Seven floats: 28 bytes, or 12 with no tangent.",
        Snorm8 = "snorm8": "A signed byte for each component: 8 bytes.",
        QTangent = "qtangent": "A 16-bit quaternion, whose sign holds the handedness: 8 bytes.",
        OctDiamond = "oct-diamond": "An octahedral normal and the tangent's angle about it, in 10 bits each: 4 bytes.",
    }
}

impl VertexStorage {
    /// The one in which a fault is made, if it needs one.
    pub fn of_fault(fault: &Fault) -> Option<Self> {
        match fault.injection {
            Injection::UnbiasedQTangent => Some(Self::QTangent),
            Injection::UndecodedFrame => Some(Self::OctDiamond),
            _ => None,
        }
    }
}

/// How frames are packed on their way to the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Packing {
    Snorm8,
    QTangent,
    UnbiasedQTangent,
    OctDiamond,
}

impl Packing {
    pub fn of(storage: VertexStorage, fault: &Fault) -> Option<Self> {
        match storage {
            VertexStorage::Float => None,
            VertexStorage::Snorm8 => Some(Self::Snorm8),
            VertexStorage::QTangent => Some(match fault.injection {
                Injection::UnbiasedQTangent => Self::UnbiasedQTangent,
                _ => Self::QTangent,
            }),
            VertexStorage::OctDiamond => Some(Self::OctDiamond),
        }
    }

    /// As `vertex_frame.glsl` reads it.
    pub fn layout(self) -> VertexStream {
        use vk::Format as F;
        let (stride, attributes): (_, &[_]) = match self {
            Self::Snorm8 => (8, &[(F::R8G8B8A8_SNORM, 0), (F::R8G8B8A8_SNORM, 4)]),
            Self::QTangent | Self::UnbiasedQTangent => (8, &[(F::R16G16B16A16_SNORM, 0)]),
            Self::OctDiamond => (4, &[(F::A2B10G10R10_UNORM_PACK32, 0)]),
        };
        VertexStream { location: 1, stride, attributes }
    }

    /// A packed frame is always whole, so a vertex with no tangent gets any that is perpendicular to its normal.
    pub fn bytes(self, vertices: &[Vertex], tangents: &[glam::Vec4]) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(vertices.len() * self.layout().stride);
        for (index, &Vertex { normal, .. }) in vertices.iter().enumerate() {
            let given = tangents.get(index).copied().unwrap_or_default();
            let is_usable = normal.cross(given.xyz()) != Vec3::ZERO;
            let tangent =
                if is_usable { given.xyz().normalize() } else { normal.any_orthonormal_vector() };
            let frame =
                TangentFrame { normal: normal.into(), tangent: tangent.into(), sign: given.w };
            match self {
                Self::Snorm8 => bytes.extend(bytemuck::bytes_of(&snorm8::encode(frame))),
                Self::QTangent => bytes.extend(bytemuck::bytes_of(&qtangent::encode(frame))),
                // FAULT: w may be 0, which has no sign.
                Self::UnbiasedQTangent => bytes.extend(bytemuck::bytes_of(&qtangent::signed(
                    qtangent::rotation(frame),
                    frame.sign,
                ))),
                Self::OctDiamond => bytes.extend(oct_diamond::encode(frame).to_ne_bytes()),
            }
        }
        bytes
    }
}
