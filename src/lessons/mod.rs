//! The built-in scenes, what is on show, and the lessons that choose it.

mod arrows;
mod course;
pub mod explorer;
mod presentation;
mod scenes;
#[cfg(test)]
mod tests;
mod text;

pub use course::{Lesson, Place};
pub use presentation::{Lines, Placement, Presentation};
pub use scenes::BuiltIn;
