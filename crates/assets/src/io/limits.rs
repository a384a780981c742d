//! The largest inputs that are accepted. Each is checked before memory is taken for it.

/// The width or height of a frame, in pixels.
pub const FRAME_SIDE: u32 = 8192;
/// A model, or any file that it names.
pub const FILE_BYTES: u64 = 2 << 30;
/// A model's triangles, with every instance counted.
pub const TRIANGLES: usize = 20_000_000;
/// A model's draws: its primitives, with every instance counted.
pub const INSTANCES: usize = 1_000_000;
/// The point and spot lights of a frame.
pub const LAMPS: usize = 4096;
/// The frames that temporal anti-aliasing averages.
pub const TAA_FRAMES: u32 = 1024;
/// The corners of a polygon that is not convex, whose ears take quadratic time to clip.
pub const CONCAVE_CORNERS: usize = 20_000;
/// The width or height of a texture, in texels.
pub const TEXTURE_SIDE: u32 = 16_384;
/// The directions in one measurement.
pub const SAMPLES: usize = 50_000_000;
/// The frames that a benchmark times for each mode.
pub const BENCH_FRAMES: usize = 100_000;
/// The rounds of all the loops in one call of a user's codec.
pub const LOOP_ROUNDS: u32 = 4096;
/// Each file of a codec.
pub const CODEC_BYTES: u64 = 1 << 20;
/// Any coordinate of a model or the camera. Past this, 32-bit products overflow.
pub const COORDINATE: f64 = 1e15;

pub fn check_frame(width: usize, height: usize) -> anyhow::Result<()> {
    anyhow::ensure!(
        width.max(height) <= FRAME_SIDE as usize,
        "it is {width}x{height}, wider or taller than the limit of {FRAME_SIDE}"
    );
    Ok(())
}
