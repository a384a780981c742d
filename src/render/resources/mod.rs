//! What the passes draw with: shaders, pipelines, targets, and the scene's buffers and textures.

pub mod draws;
pub mod environment;
pub mod history;
pub mod jobs;
pub mod listing;
pub mod maps;
pub mod pipelines;
pub mod resident;
pub mod shaders;
pub mod sources;
pub mod targets;
pub mod uniforms;
