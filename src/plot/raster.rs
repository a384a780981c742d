//! A rasteriser for egui's triangles, by edge functions (Pineda 1988). It shades as `overlay.frag` does.

use egui::{
    ColorImage, Painter, Pos2, Rect,
    epaint::{Primitive, Vertex},
};
use glam::{DVec2, Vec2, Vec4, dvec2};
use image::{Rgba, RgbaImage};

use crate::render::Size;

/// What `paint` draws, over black. One point is one pixel.
pub fn painting(size: Size, paint: impl Fn(&Painter)) -> RgbaImage {
    painting_over(RgbaImage::from_pixel(size.width, size.height, Rgba([0, 0, 0, 255])), paint)
}

pub fn painting_over(mut image: RgbaImage, paint: impl Fn(&Painter)) -> RgbaImage {
    let page =
        Rect::from_min_size(Pos2::ZERO, egui::vec2(image.width() as f32, image.height() as f32));
    let context = egui::Context::default();
    let input = egui::RawInput { screen_rect: Some(page), ..Default::default() };
    let mut output = context.run_ui(input, |ui| paint(&ui.painter().with_clip_rect(page)));
    // The font atlas is the only texture, and it is read whole.
    output.textures_delta.clear();
    let atlas = context.fonts(|fonts| fonts.image());

    for clipped in context.tessellate(std::mem::take(&mut output.shapes), 1.0) {
        let Primitive::Mesh(mesh) = clipped.primitive else { continue };
        let clip = clipped.clip_rect.intersect(page);
        for triangle in mesh.indices.as_chunks().0 {
            fill(&mut image, triangle.map(|index| mesh.vertices[index as usize]), clip, &atlas);
        }
    }
    image
}

fn fill(image: &mut RgbaImage, vertices: [Vertex; 3], clip: Rect, atlas: &ColorImage) {
    let point = |at: Pos2| dvec2(at.x.into(), at.y.into());
    let corners @ [a, b, c] = vertices.map(|vertex| point(vertex.pos));
    let low = a.min(b).min(c).floor().max(point(clip.min).round()).as_uvec2();
    let high = a.max(b).max(c).ceil().min(point(clip.max).round()).as_uvec2();
    let uvs = vertices.map(|vertex| Vec2::new(vertex.uv.x, vertex.uv.y));
    let tints = vertices.map(|vertex| floats(vertex.color.to_array()));
    for (x, y) in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| (x, y))) {
        let Some([u, v, w]) = weights(corners, dvec2(x.into(), y.into()) + 0.5) else { continue };
        let tint = u * tints[0] + v * tints[1] + w * tints[2];
        let source = tint * bilinear(atlas, u * uvs[0] + v * uvs[1] + w * uvs[2]);
        // egui's colours are premultiplied.
        let blended = source + (1.0 - source.w) * floats(image[(x, y)].0);
        image[(x, y)].0 = (255.0 * blended + 0.5).to_array().map(|code| code as u8);
    }
}

/// The barycentric coordinates of a point, if the triangle covers it.
fn weights([a, b, c]: [DVec2; 3], point: DVec2) -> Option<[f32; 3]> {
    let area = (b - a).perp_dot(c - a);
    let weight = |from: DVec2, to: DVec2| {
        let weight = (from - point).perp_dot(to - point) / area;
        // The top-left rule: a point on a shared edge belongs to one triangle, and is blended once.
        let edge = (to - from) / area;
        let is_top_left = edge.y < 0.0 || edge.y == 0.0 && edge.x > 0.0;
        (area != 0.0 && (weight > 0.0 || weight == 0.0 && is_top_left)).then_some(weight as f32)
    };
    Some([weight(b, c)?, weight(c, a)?, weight(a, b)?])
}

fn bilinear(atlas: &ColorImage, uv: Vec2) -> Vec4 {
    let [width, height] = atlas.size;
    let at = (uv * Vec2::new(width as f32, height as f32) - 0.5).max(Vec2::ZERO);
    let texel = |right: usize, down: usize| {
        let x = (at.x as usize + right).min(width - 1);
        let y = (at.y as usize + down).min(height - 1);
        floats(atlas.pixels[y * width + x].to_array())
    };
    let row = |down| texel(0, down).lerp(texel(1, down), at.x.fract());
    row(0).lerp(row(1), at.y.fract())
}

fn floats(color: [u8; 4]) -> Vec4 {
    Vec4::from(color.map(f32::from)) / 255.0
}
