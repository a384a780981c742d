//! Each component in one signed byte: two `R8G8B8A8_SNORM` attributes.

use super::TangentFrame;
use crate::codec::{Channel, steps::normalize};

/// The normal with a spare byte, and the tangent with its sign.
pub fn encode(frame: TangentFrame) -> [[i8; 4]; 2] {
    [(frame.normal, 0.0), (frame.tangent, frame.sign)]
        .map(|([x, y, z], w)| [x, y, z, w].map(|value| Channel::SNORM8.pack(value) as i8))
}

/// Rounding changes the lengths too, so both vectors are normalised.
pub fn decode(codes: [[i8; 4]; 2]) -> TangentFrame {
    let [[nx, ny, nz, _], [x, y, z, sign]] =
        codes.map(|it| it.map(|code| Channel::SNORM8.unpack((code as u8).into())));
    TangentFrame { normal: normalize([nx, ny, nz]), tangent: normalize([x, y, z]), sign }
}
