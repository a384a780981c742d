//! The lessons, in an order in which none needs a later one. Each term is defined where it is first used.

mod codes;
mod frame;
mod other_uses;
mod staging;

use super::course::Lesson;
use crate::registry::table;

table!(Lesson, "lesson", LESSONS);

static LESSONS: &[Lesson] = &[
    codes::BASICS,
    codes::BANDING,
    codes::THE_FOLD,
    codes::MISSING_UNFOLD,
    codes::REMAP,
    codes::SIGN_ZERO,
    codes::WHY_OCTAHEDRAL,
    codes::UNITY,
    codes::MIRRORED_SEAM,
    codes::BETTER_SPENT,
    codes::DITHER,
    frame::WHY_DEFERRED,
    frame::EVERY_READER,
    frame::DITHER_WITH_TAA,
    frame::BLENDING,
    frame::MOTION,
    other_uses::VERTEX_FRAMES,
    other_uses::ENVIRONMENT,
];
