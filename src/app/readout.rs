//! The error of the whole frame, for each side.

use anyhow::Result;

use crate::{
    catalogue::{ErrorSummary, Fault, angle_deg},
    render::{LightError, Mode, Renderer, Settings, Size},
};

pub const BINS: usize = 48;

pub struct Readout {
    pub mode: Mode,
    pub error: ErrorSummary,
    pub light: LightError,
    /// `None` with no fault, or with one that lies in an effect's own pass.
    pub fraction_affected: Option<f64>,
    /// Pixels, over the error view's scale.
    pub histogram: [u32; BINS],
}

impl Readout {
    pub fn of_each_side(
        renderer: &mut Renderer,
        settings: &Settings,
        size: Size,
    ) -> Result<Vec<Self>> {
        let read = |mode: &Mode| {
            let mut snapshot_of = |mode| renderer.snapshot(&settings.with_only(mode), size);
            let snapshot = snapshot_of(mode.clone())?;
            let clean = (mode.fault() != Fault::none() && !mode.fault().is_of_effect())
                .then(|| snapshot_of(mode.without_fault()))
                .transpose()?;
            let mut histogram = [0; BINS];
            for (truth, decoded) in snapshot.pairs()? {
                let place = settings.error_scale.place(angle_deg(truth, decoded) as f32);
                histogram[((place * BINS as f32) as usize).min(BINS - 1)] += 1;
            }
            Ok(Self {
                mode: mode.clone(),
                error: snapshot.error()?,
                light: snapshot.light_error()?,
                fraction_affected: clean
                    .map(|clean| snapshot.fraction_affected(&clean))
                    .transpose()?,
                histogram,
            })
        };
        settings.modes().map(read).collect()
    }
}
