//! Ray space, whose +Z is each pixel's direction to the eye. Visible normals lie in or near its upper
//! hemisphere, where the codes of [`spheremap`](super::spheremap) can be blended.

use super::{Real, channel::Math};

/// Ray space's x, y and z, for a unit direction to the eye. They are +Z, +X and +Y of the world, after the
/// shortest rotation that takes +Y to that direction. They twist round -Y, where the camera looks straight up.
pub fn axes(to_eye: [Real; 3]) -> [[Real; 3]; 3] {
    let [x, y, z] = to_eye;
    let ring = Math::sqrt(x * x + z * z);
    let (u, v) = if ring > 1e-5 { (x / ring, z / ring) } else { (1.0, 0.0) };
    let drop = 1.0 - y;
    [[-drop * u * v, -z, 1.0 - drop * v * v], [1.0 - drop * u * u, -x, -drop * u * v], to_eye]
}

/// A world-space normal in ray space, which is what to encode.
pub fn from_world(n: [Real; 3], to_eye: [Real; 3]) -> [Real; 3] {
    axes(to_eye).map(|axis| axis[0] * n[0] + axis[1] * n[1] + axis[2] * n[2])
}

/// A decoded normal in world space.
pub fn to_world(n: [Real; 3], to_eye: [Real; 3]) -> [Real; 3] {
    let [x, y, z] = axes(to_eye);
    [0, 1, 2].map(|k| n[0] * x[k] + n[1] * y[k] + n[2] * z[k])
}
