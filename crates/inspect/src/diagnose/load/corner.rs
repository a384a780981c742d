//! A second reading of a buffer with depth as the reference, for a picture that may fill only a corner of it.

use glam::{DVec2, dvec2};

use crate::diagnose::model::{Observations, Source};

/// An empty margin narrower than this fraction of the texture moves no normal by a degree.
const MARGIN: f64 = 0.02;

/// The same samples, under cameras whose centre is fitted. `None` if the surfaces leave no room for that.
/// The viewport starts at the left, and at the top or, as in OpenGL, at the bottom.
pub fn off_centre(data: &Observations) -> Option<Observations> {
    let Source::Depth { cameras, is_surface } = &data.source else { return None };
    let half = dvec2(data.texture.width as f64, data.texture.height as f64) / 2.0;
    let surfaces =
        (0..is_surface.len()).filter(|&it| is_surface[it]).map(|it| data.texture.position(it));
    let (low, high) = surfaces.fold((half, -half), |(low, high), it| (low.min(it), high.max(it)));
    if high.x > (1.0 - 2.0 * MARGIN) * half.x && -low.y > (1.0 - 2.0 * MARGIN) * half.y {
        return None;
    }
    // The centres of the smallest viewports that hold every surface.
    let bounds =
        [((high - half) / 2.0).min(DVec2::ZERO), dvec2(0.0, ((low.y + half.y) / 2.0).max(0.0))];
    let start = low.midpoint(high).clamp(bounds[0], bounds[1]);
    let height = 2.0 * (half.y - start.y.abs());
    let cameras = cameras.iter().map(|it| it.off_centre(start, bounds, height)).collect();
    let source = Source::Depth { cameras, is_surface: is_surface.clone() };
    let (texture, known) = (data.texture.clone(), data.known.clone());
    Some(Observations::new(texture, data.samples.clone(), source, data.noise, known))
}
