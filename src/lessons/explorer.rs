//! The fold explorer: one normal followed over the morphing figure, and an encoding's code points.

use egui::{Align2, Color32, Painter, Pos2, Stroke, vec2};
use glam::{DVec3, dvec3};

use crate::{
    catalogue::{Domain, Fault, Format, Kind, Reference, Trace, directions},
    render::{Mode, labels},
    scene::{Camera, Scene, fold},
};

/// Okabe and Ito's yellow.
pub const DECODED_COLOR: Color32 = Color32::from_rgb(240, 228, 66);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Explorer {
    /// From 0 to [`fold::SQUARE`].
    pub morph: f64,
    /// Not zero, but of any length, so that one slider does not move the others.
    pub direction: DVec3,
    /// Shows every code that the encoding has at this many bits a channel.
    pub code_bits: Option<u32>,
}

impl Default for Explorer {
    /// It opens on (2, -4, -9), which `rg8` stores with no rounding at all.
    fn default() -> Self {
        Self { morph: 0.0, direction: dvec3(0.199007, -0.398015, -0.895533), code_bits: None }
    }
}

impl Explorer {
    /// The codec on the CPU, with any fault that a lone direction can show.
    pub fn reference(mode: &Mode) -> Option<Reference> {
        let mode = mode.without_dither();
        mode.reference().or_else(|_| mode.without_fault().reference()).ok()
    }

    pub fn trace(&self, mode: &Mode) -> Option<Trace> {
        Self::reference(mode)?.trace(self.direction).ok()
    }

    /// Only an encoding of two channels has code points.
    pub fn code_points(mode: &Mode, bits: u32) -> Option<Reference> {
        let kind = if mode.format().kind == Kind::Unorm { Kind::Unorm } else { Kind::Snorm };
        let (encoding, format) = (mode.encoding()?, Format::with_bits(kind, &[bits; 2]));
        let fits = encoding.rejection_reason(format).is_none();
        fits.then(|| Reference::new(encoding, format, Fault::none()))
    }

    pub fn scene(&self, mode: &Mode) -> Scene {
        let codes = self.code_bits.and_then(|bits| Self::code_points(mode, bits));
        let dots: Vec<_> = codes.iter().flat_map(Reference::code_points).collect();
        let dot_radius = (0.5 / (dots.len() as f64).sqrt()).min(0.04);
        fold::scene(&fold::Figure { morph: self.morph, dots, dot_radius })
    }

    /// Marks the normal and, with a fault on, where the broken decoder lands.
    pub fn paint(&self, painter: &Painter, camera: &Camera, mode: &Mode) {
        let screen = Screen { camera, area: painter.clip_rect(), morph: self.morph };
        let normal = self.direction.normalize();
        let Some(at) = screen.place(normal) else { return };
        let broken = self
            .trace(mode)
            .filter(|trace| mode.fault() != Fault::none() && trace.decoded != DVec3::ZERO);
        if let Some(trace) = broken
            && let Some(landed) = screen.place(trace.decoded)
        {
            painter.extend(egui::Shape::dashed_line(
                &[at, landed],
                Stroke::new(2.0, DECODED_COLOR),
                6.0,
                4.0,
            ));
            let square = egui::Rect::from_center_size(landed, vec2(13.0, 13.0));
            let fill =
                if screen.shows(trace.decoded) { DECODED_COLOR } else { Color32::TRANSPARENT };
            painter.rect(
                square,
                0.0,
                fill,
                Stroke::new(2.0, DECODED_COLOR),
                egui::StrokeKind::Middle,
            );
            let text = format!("decoded: {:.1}° off", trace.error_deg);
            labels::tag(
                painter,
                landed + vec2(0.0, 14.0),
                Align2::CENTER_TOP,
                &text,
                14.0,
                f32::INFINITY,
            );
        }
        let (fill, text) = if screen.shows(normal) {
            (Color32::WHITE, "normal")
        } else {
            (Color32::TRANSPARENT, "normal (behind)")
        };
        painter.circle(at, 9.0, Color32::TRANSPARENT, Stroke::new(2.0, Color32::BLACK));
        painter.circle(at, 7.0, fill, Stroke::new(2.0, Color32::WHITE));
        labels::tag(
            painter,
            at - vec2(0.0, 14.0),
            Align2::CENTER_BOTTOM,
            text,
            14.0,
            f32::INFINITY,
        );
    }
}

/// The figure as the camera sees it.
pub struct Screen<'a> {
    pub camera: &'a Camera,
    pub area: egui::Rect,
    pub morph: f64,
}

impl Screen<'_> {
    pub fn place(&self, n: DVec3) -> Option<Pos2> {
        super::arrows::on_screen(self.camera, self.area, fold::place(n, self.morph))
    }

    /// Once the figure has opened, both sides of it can be seen.
    fn shows(&self, n: DVec3) -> bool {
        self.morph > 1.5
            || fold::normal_at(n, self.morph).dot(self.camera.eye - fold::place(n, self.morph))
                > 0.0
    }

    /// The visible direction nearest to the pointer, by a search that narrows in on it.
    pub fn pick(&self, pointer: Pos2) -> DVec3 {
        let spread = directions::uniform(600, Domain::Sphere);
        let distance = |n: &DVec3| {
            self.place(*n)
                .filter(|_| self.shows(*n))
                .map_or(f32::INFINITY, |at| at.distance(pointer))
        };
        [100.0, 0.4, 0.15, 0.05, 0.01].into_iter().fold(DVec3::Z, |best, radius| {
            let near = spread.iter().map(|step| (best + radius * step).normalize()).chain([best]);
            near.map(|n| (distance(&n), n))
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .map_or(best, |(_, n)| n)
        })
    }
}
