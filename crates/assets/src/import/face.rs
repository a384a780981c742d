//! The face of a file that a triangle came from.

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Smoothing {
    Flat,
    Group(u32),
    #[default]
    UpToCrease,
}

/// What a triangle knows of the face that it came from.
#[derive(Clone, Copy)]
pub struct Face {
    /// Its line or its number in the file. The triangles of one polygon share it.
    pub place: u32,
    pub material: u32,
    pub smoothing: Smoothing,
}
