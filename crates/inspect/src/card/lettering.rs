//! Capitals as strokes, so that labels are geometry and show in any view.

use glam::{DVec2, dvec2};

/// A letter, and then its polylines. A point is two digits, on a grid that is 4 wide and 6 high.
const LETTERS: [&str; 21] = [
    "A 000516364540 0242",
    "B 00063645443303 3342413000",
    "C 4536160501103041",
    "D 00062644422000",
    "E 46060040 0333",
    "F 460600 0333",
    "G 4536160501104043 2343",
    "H 0006 4046 0343",
    "I 1636 2620 1030",
    "K 0006 461303 1340",
    "L 060040",
    "M 0006234640",
    "N 00064046",
    "O 100105163645413010",
    "P 00063645443303",
    "R 00063645443303 2340",
    "S 453616050413334241301001",
    "T 0646 2620",
    "U 060110304146",
    "V 062046",
    "Y 062346 2320",
];
const TWO: &str = "2 05163645440040";
const ADVANCE: f64 = 5.8;
const STROKE: f64 = 1.0;

pub fn width(text: &str, height: f64) -> f64 {
    (ADVANCE * (text.len() - 1) as f64 + 4.0) * scale(height).x
}

/// A quad for each stroke. `start` is the bottom left.
pub fn quads(text: &str, start: DVec2, height: f64) -> Vec<[DVec2; 4]> {
    let mut quads = Vec::new();
    for (place, letter) in text.to_uppercase().chars().enumerate() {
        let strokes = LETTERS.iter().chain([&TWO]).find_map(|it| it.strip_prefix(letter));
        for line in strokes.unwrap_or_default().split_whitespace() {
            let point = |digits: &[u8; 2]| {
                let [x, y] = digits.map(|it| f64::from(it - b'0'));
                start + dvec2(x + ADVANCE * place as f64, y) * scale(height)
            };
            for ends in Vec::from_iter(line.as_bytes().as_chunks().0.iter().map(point)).windows(2) {
                let along = (ends[1] - ends[0]).normalize() * STROKE / 2.0 * scale(height).y;
                let (from, to, across) =
                    (ends[0] - 0.8 * along, ends[1] + 0.8 * along, along.perp());
                quads.push([from - across, to - across, to + across, from + across]);
            }
        }
    }
    quads
}

/// The letters are condensed.
fn scale(height: f64) -> DVec2 {
    dvec2(0.85, 1.0) * height / 6.0
}
