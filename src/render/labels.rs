//! What a picture must say about itself: which side is which, any stretch, and the error's legend.
//! The window and the PNGs share these. A plain, unstretched frame gets none.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, pos2, vec2};

use super::{
    Compare, CompareStyle, Effect, Environment, ErrorScale, Mode, Settings, Shading, Space,
};

pub const MARGIN: f32 = 12.0;
pub const BACKING: Color32 = Color32::from_rgba_premultiplied(13, 14, 18, 225);
const PADDING: egui::Vec2 = vec2(8.0, 4.0);

/// `free` is the part of the picture that nothing else covers.
pub fn paint(painter: &Painter, settings: &Settings, free: Rect) {
    if let Some(compare) = &settings.compare {
        sides(painter, &settings.mode, compare, free);
    }
    if settings.shows_environment() {
        inset(painter, Environment::inset(painter.clip_rect()));
    }
    let corner = free.right_bottom() - egui::Vec2::splat(MARGIN);
    if settings.view.is_tiled() {
        tiles(painter);
    } else if settings.view.is_error() {
        let size = vec2((free.width() - 2.0 * MARGIN).min(360.0), 58.0);
        legend(painter, Rect::from_min_max(corner - size, corner), settings.error_scale);
    } else if settings.view.is_lit() && settings.stretch.factor != 1.0 {
        let is_studio = settings.shading == Shading::Studio;
        let what = if is_studio { "matt surfaces:" } else { "diffuse" };
        let rest = match (settings.effects.has(Effect::Ssr), is_studio) {
            (true, _) => {
                format!("; mirror images: up to ×{}", settings.stretch.factor.midpoint(1.0))
            }
            (false, true) => "; glossy ones: as they are".into(),
            (false, false) => String::new(),
        };
        tag(
            painter,
            corner,
            Align2::RIGHT_BOTTOM,
            &format!("{what} contrast stretched ×{}{rest}", settings.stretch.factor),
            14.0,
            f32::INFINITY,
        );
    }
}

/// Text on a dark backing, wrapped to `width`. Returns where it went.
pub fn tag(painter: &Painter, at: Pos2, anchor: Align2, text: &str, size: f32, width: f32) -> Rect {
    let galley = painter.layout(
        text.into(),
        FontId::proportional(size),
        Color32::WHITE,
        width - 2.0 * PADDING.x,
    );
    let area = anchor.anchor_size(at, galley.size() + 2.0 * PADDING);
    painter.rect_filled(area, 4.0, BACKING);
    painter.galley(area.min + PADDING, galley, Color32::WHITE);
    area
}

/// Marks the fold on the environment's square.
fn inset(painter: &Painter, area: Rect) {
    let diamond =
        [area.center_top(), area.right_center(), area.center_bottom(), area.left_center()];
    painter.add(egui::Shape::closed_line(
        diamond.into(),
        Stroke::new(1.0, Color32::from_white_alpha(110)),
    ));
    let text = "The map that the ball reads. Inside the diamond z > 0.";
    tag(
        painter,
        area.center_top() - vec2(0.0, 6.0),
        Align2::CENTER_BOTTOM,
        text,
        14.0,
        area.width(),
    );
}

/// Names the tiles of the `targets` view, which `shown_pixel` in `view.frag` lays out.
fn tiles(painter: &Painter) {
    let whole = painter.clip_rect();
    let tile = vec2((whole.width() / 2.0).min(whole.height() * 2.0 / 3.0), whole.height() / 2.0);
    let names = [
        "G-buffer: normal, as stored",
        "G-buffer: base colour",
        "G-buffer: depth",
        "The frame, lit from those three",
    ];
    for (name, corner) in
        names.into_iter().zip([vec2(-1.0, -1.0), vec2(0.0, -1.0), vec2(-1.0, 0.0), vec2(0.0, 0.0)])
    {
        tag(
            painter,
            whole.center() + corner * tile + vec2(8.0, 8.0),
            Align2::LEFT_TOP,
            name,
            15.0,
            tile.x,
        );
    }
}

pub fn describe(mode: &Mode) -> String {
    let preset = mode.preset().map(|preset| format!(" ({preset})")).unwrap_or_default();
    let space =
        if mode.space == Space::World { String::new() } else { format!(", {} space", mode.space) };
    format!("{mode}{space}{preset}")
}

fn sides(painter: &Painter, main: &Mode, compare: &Compare, free: Rect) {
    let (left, right) = (describe(main), describe(&compare.mode));
    let whole = painter.clip_rect();
    let width = (whole.width() * painter.pixels_per_point()).round() as u32;
    let divider = whole.left() + compare.first_column(width) as f32 / painter.pixels_per_point();
    let top = free.top() + MARGIN;
    let centred = |text: &str| {
        tag(painter, pos2(free.center().x, top), Align2::CENTER_TOP, text, 17.0, free.width());
    };
    match compare.style {
        CompareStyle::Split | CompareStyle::SideBySide => {
            painter.vline(divider, free.y_range(), Stroke::new(2.0, Color32::WHITE));
            let room = |space: f32| (space - MARGIN).max(120.0);
            tag(
                painter,
                pos2(divider - 8.0, top),
                Align2::RIGHT_TOP,
                &left,
                17.0,
                room(divider - free.left()),
            );
            tag(
                painter,
                pos2(divider + 8.0, top),
                Align2::LEFT_TOP,
                &right,
                17.0,
                room(free.right() - divider),
            );
        }
        CompareStyle::Flicker => centred(if divider > whole.left() { &left } else { &right }),
        CompareStyle::Difference => {
            centred(&format!("difference ×{}: {left} against {right}", Compare::GAIN))
        }
    }
}

pub fn legend(painter: &Painter, area: Rect, scale: ErrorScale) {
    const STRIPS: u16 = 96;
    let font = FontId::proportional(12.0);
    painter.rect_filled(area, 4.0, BACKING);
    painter.text(
        area.center_top() + vec2(0.0, 4.0),
        Align2::CENTER_TOP,
        "error in degrees",
        font.clone(),
        Color32::WHITE,
    );
    let bar = area.shrink2(vec2(22.0, 22.0));
    let across = |place: f32| bar.left() + place * bar.width();
    let mut strips = egui::Mesh::default();
    for strip in 0..STRIPS {
        let [from, to] = [strip, strip + 1].map(|edge| f32::from(edge) / f32::from(STRIPS));
        strips.add_colored_rect(
            Rect::from_x_y_ranges(across(from)..=across(to), bar.y_range()),
            color_at((from + to) / 2.0),
        );
    }
    painter.add(strips);
    for angle in ticks(scale) {
        let at = pos2(across(scale.place(angle)), bar.bottom());
        painter.line_segment([at, at + vec2(0.0, 4.0)], Stroke::new(1.0, Color32::WHITE));
        painter.text(
            at + vec2(0.0, 4.0),
            Align2::CENTER_TOP,
            short(angle),
            font.clone(),
            Color32::WHITE,
        );
    }
}

pub fn color_at(place: f32) -> Color32 {
    let [r, g, b] = ErrorScale::color(place);
    Color32::from_rgb(r, g, b)
}

pub fn ticks(scale: ErrorScale) -> Vec<f32> {
    let (low, high) = scale.range_deg();
    match scale {
        ErrorScale::Logarithmic => vec![low, 0.01, 0.1, 1.0, 10.0, high],
        ErrorScale::UpTo(_) => (0..=4_u8).map(|quarter| high * f32::from(quarter) / 4.0).collect(),
    }
}

/// Three significant digits at most.
pub fn short(value: f32) -> String {
    format!("{value:.2e}").parse().unwrap_or(value).to_string()
}
