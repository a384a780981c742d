//! Everything that `check` can find: its kind, its severity, and whether `fix` may repair it unasked.

use crate::{registry::choices, scene::ProblemKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
    Note,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

choices! {
    RepairPolicy, "repair" {
        Safe = "safe": "No intended design contradicts the repair, so `fix` makes it by default.",
        OnRequest = "on-request": "An artist may have meant it, so it needs `--repair KIND`.",
        Manual = "manual": "`fix` has no repair for it.",
    }
}

choices! {
    /// The names by which scripts, `--ignore`, `--repair` and `--skip` know a finding.
    FindingKind, "kind" {
        CutShort = "cut-short": "The file ends too early.",
        UnreadMap = "unread-map": "A normal map, or a file that may name one, cannot be read.",
        NormalsOffSurface = "normals-off-surface": "Vertex normals do not fit their triangles.",
        NonUnitNormals = "non-unit-normals": "Vertex normals are not of unit length.",
        UnusableNormals = "unusable-normals": "Vertex normals are zero or not finite.",
        InvertedNormals = "inverted-normals": "Normals and winding disagree on which side is the front.",
        InsideOut = "inside-out": "A closed shell faces inwards.",
        SmoothedEdges = "smoothed-edges": "Normals are averaged across hard edges.",
        Faceted = "faceted": "A curved surface has flat normals.",
        TangentSign = "tangent-sign": "Tangent signs disagree with the UVs.",
        TangentsDiffer = "tangents-differ": "Stored tangents are not MikkTSpace's.",
        UnusableTangents = "unusable-tangents": "Tangents are zero, not finite, or lack a sign.",
        DegenerateUv = "degenerate-uv": "A normal map lies on UVs with no area.",
        GreenFlipped = "green-flipped": "A normal map has the other convention for green.",
        GreenUnknown = "green-unknown": "A normal map does not show its convention for green.",
        SwizzledMap = "swizzled-map": "A normal map has x and y in other channels.",
        GammaMap = "gamma-map": "A normal map went through sRGB's curve.",
        NotANormalMap = "not-a-normal-map": "An image does not hold tangent-space normals.",
        JpegBlocks = "jpeg-blocks": "JPEG's blocks show in a normal map.",
    }
}

macro_rules! causes {
    ($($cause:ident: $kind:ident, $severity:ident, $policy:ident, $text:literal;)+) => {
        /// One row of the table. A kind may have several, which differ in how sure the evidence is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Cause {
            $($cause,)+
        }

        impl Cause {
            pub const ALL: &[Self] = &[$(Self::$cause),+];

            pub fn kind(self) -> FindingKind {
                match self { $(Self::$cause => FindingKind::$kind,)+ }
            }

            /// Unless it covers only a tiny part of the model, which makes it a note.
            pub fn severity(self) -> Severity {
                match self { $(Self::$cause => Severity::$severity,)+ }
            }

            pub fn policy(self) -> RepairPolicy {
                match self { $(Self::$cause => RepairPolicy::$policy,)+ }
            }

            /// `{}` stands for the defect's detail, and `{triangles}` for how many there are.
            pub fn text(self) -> &'static str {
                match self { $(Self::$cause => $text,)+ }
            }
        }
    };
}

causes! {
    CutShort: CutShort, Warning, Manual, "{}";
    UnreadNormalMap: UnreadMap, Error, Manual, "{}";
    UnreadMaterialFile: UnreadMap, Warning, Manual, "{}";
    UnflippedMaps: UnreadMap, Warning, Manual,
        "The flip did not reach {}. Run `octalab fix --flip` on the image of each normal map that it missed.";

    OtherAxes: NormalsOffSurface, Error, Safe,
        "{triangles} have normals in other axes than the positions: they fit the surface as {}. Convert normals with the same matrix as positions.";
    OtherAxesInPart: NormalsOffSurface, Warning, OnRequest,
        "{triangles} have normals that fit the surface as {}, unlike the rest of their object. Unless an artist bent them, convert them with the same matrix as the positions.";
    OtherTransform: NormalsOffSurface, Warning, OnRequest,
        "{triangles} have normals that fit the surface once {}. Either an artist bent them, or a transform was applied to the positions or to the normals alone: normals need its inverse transpose.";
    ShuffledNormals: NormalsOffSurface, Error, OnRequest,
        "{triangles} have normals that fit the surface no better than if they were shuffled. They belong to other vertices: check the exporter's indices and strides, or compute them again.";
    BlotchyNormals: NormalsOffSurface, Warning, OnRequest,
        "{triangles} have a normal that is far off a smooth surface while its neighbours fit, which shows as blotches. Compute the normals again.";
    FarOnSolid: NormalsOffSurface, Warning, OnRequest,
        "{triangles} have normals far from the surface, and no one change of axes or scale explains them all. Unless they were bent on purpose, compute them again.";
    FarOnCards: NormalsOffSurface, Note, OnRequest,
        "{triangles} have normals far from the surface, and no change of axes or scale explains it. Foliage, hair and toon shading bend them so on purpose; otherwise compute them again.";
    MorphInOtherAxes: NormalsOffSurface, Error, Safe,
        "Morph targets have offsets of normals in other axes than the positions: they fit the surface as {}. Convert normals with the same matrix as positions.";
    MorphWithWholeNormals: NormalsOffSurface, Error, Manual,
        "Morph targets hold whole normals, where glTF wants their offsets. Subtract the mesh's own.";
    MorphWithoutNormals: NormalsOffSurface, Note, Manual,
        "Morph targets turn the surface and leave its normals as they were. If that shows, export the targets' normals too.";
    MorphFarFromSurface: NormalsOffSurface, Note, Manual,
        "Morph targets have normals far from their surface, and no change of axes explains it. Unless they fold the mesh away, export them again.";

    NonUnitInGltf: NonUnitNormals, Warning, OnRequest,
        "{triangles} have normals that are not of unit length, which glTF forbids. A shader that does not normalise them lights them too dark or too bright. Unless their length carries data, normalise them.";
    NonUnitInOtherFormat: NonUnitNormals, Note, Manual,
        "{triangles} have normals that are not of unit length. This format allows that, but an engine must normalise them.";
    UnusableNormals: UnusableNormals, Warning, OnRequest,
        "{triangles} have zero or non-finite normals, which an engine may draw black. Compute them again.";

    InvertedOnSolid: InvertedNormals, Error, Safe,
        "{triangles} have normals that point behind their winding's front, so they are culled or lit from the wrong side. Their closed shell shows which of the two is wrong. Recalculate the normals outside.";
    InvertedUndecided: InvertedNormals, Error, OnRequest,
        "{triangles} have normals that point behind their winding's front, so they are culled or lit from the wrong side. The shape does not prove which side is meant: it is open, or could be a sky, an outline or a cavity. Recalculate the normals outside, and apply any negative scale.";
    InvertedByBending: InvertedNormals, Note, Manual,
        "{triangles} have normals that point behind their winding's front. Foliage with bent normals has such triangles, and so does a surface that folds over itself.";
    InsideOut: InsideOut, Warning, OnRequest,
        "{triangles} face into the closed shell that they are part of, so it is culled from outside. Unless it is a room or a sky, flip those faces. Open parts cannot be judged, and may need it too.";
    InwardByDesign: InsideOut, Note, OnRequest,
        "{triangles} face into the closed shell that they are part of. That is right for a room or a sky with other things in it, and does not show on a two-sided material.";

    SmoothedEdges: SmoothedEdges, Warning, Manual,
        "{triangles} have normals that are averaged across hard corners, and no normal map to make up for it, so flat faces look curved. Split the normals by a crease angle, or use weighted normals.";
    FewSmoothedEdges: SmoothedEdges, Note, Manual,
        "{triangles} have normals that are averaged across hard corners, so flat faces look curved. Small parts are often smoothed like this to save vertices.";
    Faceted: Faceted, Note, Manual,
        "{triangles} have one normal a face, though their edges are gentle, so a curved surface looks faceted. Unless that is the style, shade it smooth and export its normals.";

    WrongSign: TangentSign, Error, Safe,
        "{triangles} have a tangent sign that disagrees with the winding of their UVs, and their map was not made for that. {}";
    WrongSignUnconfirmed: TangentSign, Error, OnRequest,
        "{triangles} have a tangent sign that disagrees with the winding of their UVs, and their map cannot tell whether it was made for that. {}";
    SignCancelsGreen: TangentSign, Note, Manual,
        "{triangles} have a tangent sign that disagrees with the winding of their UVs. That makes up for a map with its green the other way up, so they are drawn right. An engine that computes its own tangents will need the map's green flipped.";
    SignMayCancelGreen: TangentSign, Note, OnRequest,
        "{triangles} have a tangent sign that disagrees with the winding of their UVs. That is right for a map with +Y down and wrong for one with +Y up, and the map cannot tell which it is.";
    MixedSigns: TangentSign, Warning, Safe,
        "{triangles} have tangent signs that are not all +1 or all -1, which leaves their tangent frames undefined. They are drawn with MikkTSpace's tangents. Export the tangents again.";
    UnusableTangents: UnusableTangents, Warning, Safe,
        "{triangles} have tangents that are zero, not finite, parallel to the normal, or VEC3 with no sign. They are drawn with MikkTSpace's tangents. Export the tangents again.";
    TangentsReversed: TangentsDiffer, Error, OnRequest,
        "{triangles} have tangents that point against U, so their relief is mirrored left to right. Unless the map was baked with these, export the tangents again.";
    TangentsFar: TangentsDiffer, Warning, OnRequest,
        "{triangles} have tangents over 15 degrees from MikkTSpace's, which bakers assume. Unless the map was baked with these, or they give an anisotropic material its direction, export MikkTSpace's, or none.";
    TangentsNear: TangentsDiffer, Note, OnRequest,
        "{triangles} have tangents over 3 degrees from MikkTSpace's, which bakers assume. Unless the map was baked with these, export MikkTSpace's, or none.";
    DegenerateUv: DegenerateUv, Warning, Manual,
        "{triangles} have a normal map but UVs with no area, so the map has no directions there. Unwrap them again.";

    GreenDown: GreenFlipped, Error, OnRequest,
        "One axis is flipped, so bumps and dents swap along it. Nearly always that is green, pointing down as in DirectX: run `octalab fix --flip green`, or pass --directx-maps if your engine expects that. A flipped red gives the same evidence, so look at the result: if bumps have become dents, use `--flip red` instead.";
    GreenUp: GreenFlipped, Error, OnRequest,
        "One axis is flipped for an engine that expects +Y down. Nearly always that is green, pointing up as in OpenGL: run `octalab fix --flip green --directx-maps`. A flipped red gives the same evidence, so look at the result: if bumps have become dents, use `--flip red` instead.";
    FlipRequested: GreenFlipped, Error, OnRequest, "--flip asked for its {} to be inverted.";
    GreenUnknown: GreenUnknown, Note, Manual,
        "Its slopes and seams cannot tell which way its green points. Compare both by eye: bumps should be bright on the side that faces the light.";
    Swizzled: SwizzledMap, Error, Safe,
        "It is a normal map with {}. Move x to red, y to green and z to blue.";
    SwizzledUndecided: SwizzledMap, Error, Manual,
        "It is a normal map with one of x and y in its colour and the other in alpha: x is in alpha if it came from DXT5nm, and y if from Basis. Move x to red and y to green, and rebuild z in blue.";
    AxesExchanged: SwizzledMap, Error, OnRequest,
        "Its x and y are exchanged: its slopes make a surface only when red is read as y and green as x. A map that was turned by 90 degrees gives the same evidence. Exchange the two channels.";
    SavedAsSrgb: GammaMap, Error, Safe,
        "It was saved with sRGB's curve, which tilts every normal. Save it again as non-colour data.";
    ReadAsSrgb: GammaMap, Error, Safe,
        "It was read as sRGB and saved as linear, which tilts every normal. Save it again as non-colour data.";
    EmptyBlue: NotANormalMap, Error, Safe,
        "Its blue is empty, so it holds two channels, and a reader that expects three turns the surface inside out. Save it with z in blue.";
    SwizzledUnconfirmed: SwizzledMap, Error, OnRequest,
        "If it is a normal map, it has {}, and x must move to red, y to green and z to blue. But its slopes do not show that it is one.";
    CurveUnconfirmed: GammaMap, Error, OnRequest,
        "If it is a normal map, it went through sRGB's curve, and must be saved again as non-colour data. But its slopes do not show that it is one.";
    EmptyBlueUnconfirmed: NotANormalMap, Error, OnRequest,
        "Its blue is empty. If it is a normal map, save it with z in blue. But its slopes do not show that it is one: a flow map has such texels too.";
    PackedInNormalSlot: NotANormalMap, Error, Manual,
        "It seems to hold x and y beside other data, such as roughness or height, and an engine will read its blue as z. Save the normals as an image of their own, with z in blue.";
    PackedAlone: NotANormalMap, Note, Manual,
        "It seems to hold x and y beside other data, such as roughness or height. That works only with a shader that unpacks it and rebuilds z.";
    Unbaked: NotANormalMap, Error, Manual, "It is black or white wherever it is used. Bake it again.";
    ObjectSpace: NotANormalMap, Error, Manual,
        "{} of its vectors point into the surface, so it is in object or world space. Bake it again in tangent space.";
    NotUnitVectors: NotANormalMap, Error, Manual,
        "Its texels are not unit vectors about the surface's own normal, so it is a colour, height or object-space map. Put a tangent-space normal map in this slot.";
    HeightMapAsNormalMap: NotANormalMap, Error, Manual, "{}";
    HeightMapAsBumpMap: NotANormalMap, Note, Manual, "{}";
    ColorAsBumpMap: NotANormalMap, Note, Manual,
        "Its texels are not unit vectors, so it is a colour or height map, which a bump slot may hold. An engine that reads this slot as a normal map will tilt the surface.";
    JpegBlocks: JpegBlocks, Warning, Manual,
        "JPEG's blocks bend its normals, and show as a grid in highlights. Save it again from its source, as PNG.";
}

impl FindingKind {
    pub fn has_a_repair(self) -> bool {
        Cause::ALL
            .iter()
            .any(|cause| cause.kind() == self && cause.policy() != RepairPolicy::Manual)
    }
}

impl Cause {
    /// The same cause, for an image that may not be a normal map at all.
    pub fn unconfirmed(self) -> Self {
        match self {
            Self::Swizzled => Self::SwizzledUnconfirmed,
            Self::SavedAsSrgb | Self::ReadAsSrgb => Self::CurveUnconfirmed,
            Self::EmptyBlue => Self::EmptyBlueUnconfirmed,
            other => other,
        }
    }
}

impl From<ProblemKind> for Cause {
    fn from(problem: ProblemKind) -> Self {
        match problem {
            ProblemKind::CutShort => Self::CutShort,
            ProblemKind::UnreadNormalMap => Self::UnreadNormalMap,
            ProblemKind::UnreadMaterialFile => Self::UnreadMaterialFile,
            ProblemKind::HeightMapAsNormalMap => Self::HeightMapAsNormalMap,
            ProblemKind::HeightMapAsBumpMap => Self::HeightMapAsBumpMap,
            ProblemKind::UnusableNormals => Self::UnusableNormals,
            ProblemKind::NonUnitNormals => Self::NonUnitInGltf,
            ProblemKind::UnusableTangents => Self::UnusableTangents,
            ProblemKind::MixedTangentSigns => Self::MixedSigns,
        }
    }
}
