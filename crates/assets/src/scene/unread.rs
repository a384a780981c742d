//! The parts of a model's file that bear on normals, and are not read.

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unread {
    OtherScenes,
    MaterialVariants,
    ClearCoats,
    UndefinedMaterials,
    BlendShapes,
}

impl Unread {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::OtherScenes => "the meshes that its first scene does not show",
            Self::MaterialVariants => {
                "the normal maps of its other material variants, which are not read"
            }
            Self::ClearCoats => "the normal maps of clear coats, which are not read",
            Self::UndefinedMaterials => "any normal map of the materials that no library defines",
            Self::BlendShapes => "its blend shapes, which are not read from FBX",
        }
    }

    pub fn may_have_normal_maps(self) -> bool {
        self != Self::BlendShapes
    }
}
