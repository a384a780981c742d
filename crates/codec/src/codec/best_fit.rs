//! The decoder normalises, so the encoder may store any length: it takes the one that rounds best.
//! Kaplanyan 2010, "CryENGINE 3: Reaching the Speed of Light". Engines look it up in a table.

use super::{
    Real,
    channel::{Channel, Math},
    steps::{nearest, normalize},
};

/// The three values that `channel` can hold which point nearest to a unit vector.
/// It tries one length for each code of the channel. A float has no grid, and gets the vector itself.
pub fn encode(n: [Real; 3], channel: Channel) -> [Real; 3] {
    let Some(per_unit) = channel.codes_per_unit else { return n };
    let largest = n[0].abs().max(n[1].abs()).max(n[2].abs());
    let at_length = |step: u16| {
        let length = per_unit - Real::from(step);
        n.map(|t| round(t / largest * length + per_unit) - per_unit)
    };
    nearest(n, (0..Math::ceil(per_unit) as u16).map(at_length), |e| e).map(|code| code / per_unit)
}

/// The unit vector that three values stand for.
pub fn decode(e: [Real; 3]) -> [Real; 3] {
    normalize(e)
}

/// `rint` of a small positive number, without a call: a sum this large has no bits for a fraction.
fn round(value: Real) -> Real {
    (value + 1.0 / Real::EPSILON) - 1.0 / Real::EPSILON
}
