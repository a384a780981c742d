//! What an importer found wrong with a file's normals, and worked around so that it could be drawn.

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ProblemKind {
    CutShort,
    UnreadNormalMap,
    /// A material library or a bump map, which may or may not have given a normal map.
    UnreadMaterialFile,
    HeightMapAsNormalMap,
    HeightMapAsBumpMap,
    UnusableNormals,
    NonUnitNormals,
    UnusableTangents,
    MixedTangentSigns,
}

/// Of the whole file, of one that it names, or of a texture.
pub struct FileProblem {
    pub kind: ProblemKind,
    /// A file, with any place in it.
    pub place: String,
    pub message: String,
    /// The material that names the texture.
    pub material: Option<usize>,
}

#[derive(Clone)]
pub struct MeshProblem {
    pub kind: ProblemKind,
    pub triangles: Vec<usize>,
}
