//! What temporal anti-aliasing keeps from one frame to the next, and when it starts again.

use std::rc::Rc;

use glam::{DVec2, dvec2};

use crate::{
    gpu::Image,
    render::{Settings, Size},
    scene::Camera,
};

/// While something moves, a new frame has at least this share of the average.
const MOVING_SHARE: f32 = 0.2;

/// One of the frames that are averaged. The first has no jitter, so it is the frame with no TAA.
#[derive(Clone, Copy, Default)]
pub struct TaaSample(u32);

impl TaaSample {
    /// How far the picture is moved, in pixels. The points are Halton's, in the bases 2 and 3.
    pub fn jitter(self) -> DVec2 {
        let halton = |base: u32| {
            let digits = std::iter::successors(Some(self.0), |rest| Some(rest / base))
                .take_while(|rest| *rest > 0);
            digits
                .zip(1..)
                .map(|(rest, place)| f64::from(rest % base) / f64::from(base).powi(place))
                .sum::<f64>()
        };
        (dvec2(halton(2), halton(3)) + 0.5).fract() - 0.5
    }

    /// Steps of the golden ratio cover 0 to 1 evenly, however many are taken.
    pub fn noise_phase(self) -> f32 {
        (f64::from(self.0) * 0.618_033_988_749_895).fract() as f32
    }
}

/// Of one mode of the frame.
pub struct History {
    settings: Settings,
    size: Size,
    pub sample: TaaSample,
    /// The new frame's share of the average. At zero the picture has settled.
    pub share: f32,
    /// The last frame's camera, if it or the lamps have moved since.
    pub moved_from: Option<Camera>,
    /// The last frame's average, and a target for the next. The pass swaps them.
    pub targets: Option<[Rc<Image>; 2]>,
    /// How many frames have been averaged since the start, or since the last motion.
    still_frames: u32,
    has_moved: bool,
}

impl History {
    /// For the frame after `last`. A changed setting must show at once, so it starts a new history.
    pub fn after(last: Option<Self>, settings: &Settings, size: Size) -> Self {
        let new = Self {
            settings: settings.clone(),
            size,
            sample: TaaSample(0),
            share: 1.0,
            moved_from: None,
            targets: None,
            still_frames: 1,
            has_moved: false,
        };
        let Some(last) = last.filter(|last| last.leads_to(settings, size)) else { return new };
        let sample = TaaSample((last.sample.0 + 1) % settings.taa_frames);
        if last.settings != *settings {
            let share = MOVING_SHARE.max(last.share / (1.0 + last.share));
            let moved_from = Some(last.settings.camera);
            Self { sample, share, moved_from, targets: last.targets, has_moved: true, ..new }
        } else if last.frames_left() == 0 {
            // At rest the new frame is not used. It has no jitter, so that a capture's G-buffer equals a dump's.
            Self { sample: new.sample, share: 0.0, moved_from: None, ..last }
        } else {
            // What motion left behind counts as two frames, so that the picture does not jump when it stops.
            let still_frames = last.still_frames + 1;
            let share = 1.0 / (still_frames + u32::from(last.has_moved)) as f32;
            Self { sample, share, moved_from: None, still_frames, ..last }
        }
    }

    /// Whether only the time has passed, and the camera has moved no more than a hand moves it in one frame.
    fn leads_to(&self, settings: &Settings, size: Size) -> bool {
        let Settings { camera, frame_number, .. } = self.settings;
        let step = camera.eye.distance(settings.camera.eye)
            + camera.target.distance(settings.camera.target);
        self.size == size
            && step < 0.25 * camera.distance()
            && self.settings == Settings { camera, frame_number, ..settings.clone() }
    }

    pub fn frames_left(&self) -> u32 {
        self.settings.taa_frames - self.still_frames
    }

    /// Whether it has only ever seen this one picture.
    pub fn is_only_of(&self, settings: &Settings, size: Size) -> bool {
        !self.has_moved && self.size == size && self.settings == *settings
    }
}
