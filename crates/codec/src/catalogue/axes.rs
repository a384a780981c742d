//! The changes of axes by which two programs' conventions can differ.

use glam::{DMat3, DVec3};

/// The six ways to reorder the axes, the identity first.
pub fn reorderings() -> impl Iterator<Item = DMat3> + Clone {
    let orders = [[0, 1, 2], [0, 2, 1], [2, 0, 1], [1, 2, 0], [2, 1, 0], [1, 0, 2]];
    orders.into_iter().map(|order| {
        DMat3::from_cols_array_2d(&order.map(|axis| DVec3::AXES[axis].to_array())).transpose()
    })
}

/// All 48 ways to reorder and negate them.
pub fn axis_changes() -> impl Iterator<Item = DMat3> + Clone {
    let signs = (0..8)
        .map(|bits| DVec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { 1.0 } else { -1.0 })));
    signs.flat_map(|signs| reorderings().map(move |order| DMat3::from_diagonal(signs) * order))
}

/// As in `(x, -z, y)`.
pub fn spelt(matrix: DMat3) -> String {
    format!("({})", [0, 1, 2].map(|row| axis_name(matrix.row(row))).join(", "))
}

pub fn axis_name(axis: DVec3) -> String {
    let index = axis.abs().max_position();
    format!("{}{}", if axis[index] < 0.0 { "-" } else { "" }, ["x", "y", "z"][index])
}
