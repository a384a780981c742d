//! An octahedral normal, the tangent's angle about it, and the sign, in one `A2B10G10R10_UNORM_PACK32`
//! attribute. Jeremy Ong 2023, "Tangent Spaces and Diamond Encoding".

use super::TangentFrame;
use crate::codec::{
    Channel, oct,
    steps::{cross, dot, normalize, sgn},
};

const CHANNEL: Channel = Channel::UNORM10;

/// From the lowest bit: 10 + 10 for the normal, 10 for the tangent, and 2 for the sign.
pub fn encode(frame: TangentFrame) -> u32 {
    let codes = oct::encode(frame.normal).map(|e| CHANNEL.pack(e));
    // The decoder has only the rounded normal, so the axes must come from that.
    let normal = oct::decode(codes.map(|code| CHANNEL.unpack(code)));
    let [x, y] = axes_about(normal).map(|axis| dot(axis, frame.tangent));
    // How far round the diamond |x| + |y| = 1 it lies: the octahedral map, in one dimension less.
    let way_round = 0.5 * sgn(y) * (1.0 - x / (x.abs() + y.abs()));
    let [u, v, angle] = [codes[0], codes[1], CHANNEL.pack(way_round)].map(u32::from);
    u | v << 10 | angle << 20 | if frame.sign < 0.0 { 0 } else { 3 << 30 }
}

/// The frame that a word stands for.
pub fn decode(word: u32) -> TangentFrame {
    let [u, v, way_round] = [0, 10, 20].map(|at| CHANNEL.unpack((word >> at & 1023) as u16));
    let normal = oct::decode([u, v]);
    let x = 1.0 - 2.0 * way_round.abs();
    let (y, [first, second]) = (sgn(way_round) * (1.0 - x.abs()), axes_about(normal));
    let tangent = normalize([0, 1, 2].map(|i| x * first[i] + y * second[i]));
    TangentFrame { normal, tangent, sign: if word >> 31 == 0 { -1.0 } else { 1.0 } }
}

/// Where +X and +Y go as the nearer pole turns to `n` (Duff et al. 2017, "Building an Orthonormal Basis,
/// Revisited"). No UNORM code has z = 0, so every device picks the same pole.
fn axes_about(n @ [x, y, z]: [f32; 3]) -> [[f32; 3]; 2] {
    let tilt = x / (1.0 + z.abs());
    let first = [1.0 - tilt * x, -tilt * y, -sgn(z) * x];
    [first, cross(n, first)]
}
