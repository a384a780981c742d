//! The plots' pixels, against known colours.

use egui::{Color32, pos2, vec2};

use super::*;
use crate::render::{ErrorScale, Size};

#[test]
fn a_translucent_square_is_blended_once_and_clipped() {
    let image = painting(Size { width: 8, height: 8 }, |painter| {
        let mut mesh = egui::Mesh::default();
        // Its edges and its diagonal pass through the centres of pixels.
        let square = egui::Rect::from_min_size(pos2(1.5, 1.5), vec2(4.0, 4.0));
        mesh.add_colored_rect(square, Color32::from_rgba_premultiplied(100, 0, 0, 100));
        painter.with_clip_rect(egui::Rect::everything_left_of(4.0)).add(mesh);
    });
    for (x, y, pixel) in image.enumerate_pixels() {
        let red = if (1..4).contains(&x) && (1..5).contains(&y) { 100 } else { 0 };
        assert_eq!(pixel.0, [red, 0, 0, 255], "{x}, {y}");
    }
}

#[test]
fn error_maps_keep_a_lone_bad_pixel_and_leave_the_rest_blank() {
    let lone = 500 * 2000 + 1000;
    let image =
        error_maps("", ["", ""], [2000, 1000], &[(lone, [180.0, 0.0]), (lone + 1, [0.0; 2])]);
    let color = |x| [0, 1, 2].map(|channel| image[(x, 76 + 161)][channel]);
    assert_eq!(image.dimensions(), (1328, 476));
    assert_eq!([color(337), color(993)], [1.0, 0.0].map(ErrorScale::color));
    assert_eq!(color(100), PAPER.to_array()[..3]);
}
