//! Labelled arrows over the picture: the axes, some normals, and a ring round a place.

use egui::{Align2, Color32, FontId, Painter, Pos2, Stroke, vec2};
use glam::{DMat3, DVec3, dvec3};

use crate::{inspect::check::Mark, render::labels, scene::Camera};

/// How far the axes and their labels reach from their origin, in points.
pub const AXES_REACH: f32 = 74.0;
const ORANGE: Color32 = Color32::from_rgb(255, 170, 40);

/// Where a point of the world lies in the picture, which fills `area`.
pub fn on_screen(camera: &Camera, area: egui::Rect, point: DVec3) -> Option<Pos2> {
    let clip = camera.view_to_clip(area.aspect_ratio().into())
        * camera.world_to_view()
        * point.extend(1.0);
    let fraction = 0.5 * clip / clip.w + 0.5;
    (clip.w > 0.0).then(|| area.min + vec2(fraction.x as f32, fraction.y as f32) * area.size())
}

pub fn axes(painter: &Painter, origin: Pos2, to_view: DMat3) {
    const COLORS: [Color32; 3] = [
        Color32::from_rgb(255, 120, 110),
        Color32::from_rgb(130, 220, 120),
        Color32::from_rgb(120, 175, 255),
    ];
    painter.circle_filled(origin, AXES_REACH, labels::BACKING);
    for ((axis, name), color) in DVec3::AXES.into_iter().zip(["+x", "+y", "+z"]).zip(COLORS) {
        let (seen, font) = (to_view * axis, FontId::proportional(15.0));
        let across = vec2(seen.x as f32, -seen.y as f32);
        if across.length() < 0.4 {
            painter.circle_filled(origin, 4.0, color);
            let way = if seen.z > 0.0 { "towards you" } else { "away from you" };
            painter.text(
                origin + vec2(0.0, 12.0),
                Align2::CENTER_TOP,
                format!("{name} {way}"),
                FontId::proportional(13.0),
                color,
            );
        } else {
            painter.arrow(origin, 46.0 * across, Stroke::new(2.0, color));
            painter.text(
                origin + 46.0 * across + 13.0 * across.normalized(),
                Align2::CENTER_CENTER,
                name,
                font,
                color,
            );
        }
    }
}

pub fn ring(painter: &Painter, camera: &Camera, mark: Mark) {
    const MIN_RADIUS: f32 = 24.0;
    let right = camera.world_to_view().row(0).truncate();
    let [centre, edge] = [mark.centre, mark.centre + mark.radius * right]
        .map(|point| on_screen(camera, painter.clip_rect(), point));
    if let Some((centre, edge)) = centre.zip(edge) {
        let radius = centre
            .distance(edge)
            .clamp(MIN_RADIUS, painter.clip_rect().size().length().max(MIN_RADIUS));
        painter.circle_stroke(centre, radius, Stroke::new(5.0, labels::BACKING));
        painter.circle_stroke(centre, radius, Stroke::new(2.5, ORANGE));
    }
}

/// On the unit sphere, where a point is its own normal.
pub fn normals(painter: &Painter, camera: &Camera) {
    let (area, stroke) = (painter.clip_rect(), Stroke::new(3.0, ORANGE));
    for n in
        [DVec3::Y, DVec3::X, dvec3(-0.6, 0.0, 0.8), dvec3(0.6, 0.8, 0.0), dvec3(0.0, -0.6, 0.8)]
    {
        if n.dot(camera.eye - n) > 0.0
            && let (Some(foot), Some(tip)) =
                (on_screen(camera, area, n), on_screen(camera, area, 1.45 * n))
        {
            painter.arrow(foot, tip - foot, stroke);
            let beyond = tip + (tip - foot).normalized() * vec2(54.0, 20.0);
            labels::tag(
                painter,
                beyond,
                Align2::CENTER_CENTER,
                &format!("({}, {}, {})", n.x, n.y, n.z),
                14.0,
                f32::INFINITY,
            );
        }
    }
}
