//! The frame as a rotation, in one `R16G16B16A16_SNORM` attribute. A quaternion and its negative are the
//! same rotation, which leaves the sign of w free to hold the frame's own.
//! Frey and Herzeg 2011, "Spherical Skinning with Dual Quaternions and QTangents".

use super::TangentFrame;
use crate::codec::{
    Channel,
    channel::Math,
    steps::{cross, normalize, sgn},
};

/// x, y, z and w. An integer has no -0, so w is never 0.
pub fn encode(frame: TangentFrame) -> [i16; 4] {
    let [x, y, z, w] = rotation(frame);
    signed([x, y, z, w.max(1)], frame.sign)
}

// These two are public only so that the renderer can leave out the step between them, as a fault.
#[doc(hidden)]
pub fn signed(codes: [i16; 4], sign: f32) -> [i16; 4] {
    codes.map(|code| if sign < 0.0 { -code } else { code })
}

/// The codes of the quaternion that turns +X to the tangent and +Z to the normal, with w >= 0.
#[doc(hidden)]
pub fn rotation(TangentFrame { normal: n, tangent, .. }: TangentFrame) -> [i16; 4] {
    let b = normalize(cross(n, tangent));
    let t = cross(b, n);
    // Row i is the quaternion times four of its component i. The longest has the most digits (Shepperd 1978).
    let rows = [
        [1.0 + t[0] - b[1] - n[2], t[1] + b[0], t[2] + n[0], b[2] - n[1]],
        [t[1] + b[0], 1.0 - t[0] + b[1] - n[2], b[2] + n[1], n[0] - t[2]],
        [t[2] + n[0], b[2] + n[1], 1.0 - t[0] - b[1] + n[2], t[1] - b[0]],
        [b[2] - n[1], n[0] - t[2], t[1] - b[0], 1.0 + t[0] + b[1] + n[2]],
    ];
    let row = rows[(0..4).max_by(|&i, &j| rows[i][i].total_cmp(&rows[j][j])).unwrap_or(3)];
    let scale = sgn(row[3]) / Math::sqrt(row.iter().map(|it| it * it).sum());
    row.map(|value| Channel::SNORM16.pack(scale * value) as i16)
}

/// The first and the last column of the rotation's matrix.
pub fn decode(codes: [i16; 4]) -> TangentFrame {
    let [x, y, z, w] = codes.map(|code| Channel::SNORM16.unpack(code as u16));
    let normal = [2.0 * (x * z + w * y), 2.0 * (y * z - w * x), w * w - x * x - y * y + z * z];
    let tangent = [w * w + x * x - y * y - z * z, 2.0 * (x * y + w * z), 2.0 * (x * z - w * y)];
    TangentFrame { normal: normalize(normal), tangent: normalize(tangent), sign: sgn(w) }
}
