//! What well-known engines store.

use crate::registry::table;

pub struct Preset {
    pub name: &'static str,
    pub summary: &'static str,
    /// The mode, as `ENCODING:FORMAT`.
    pub spec: &'static str,
    pub in_view_space: bool,
    pub read_from: &'static str,
    /// Where octalab's version is not the engine's.
    pub differs: &'static str,
}

static PRESETS: &[Preset] = &[
    Preset {
        name: "unity",
        summary: "Unity URP's default: xyz in rgba8-snorm.",
        spec: "xyz:rgba8-snorm",
        in_view_space: false,
        read_from: "URP's deferred G-buffer with its default settings.",
        differs: "URP keeps smoothness in the alpha channel; here it holds metallic.",
    },
    Preset {
        name: "unity-accurate",
        summary: "Unity URP's \"Accurate G-buffer normals\": 12 + 12 octahedral bits in rgba8.",
        spec: "oct-unity:rgba8",
        in_view_space: false,
        read_from: "The octahedral and 888 packing functions of Unity's Packing.hlsl.",
        differs: "The three normal bytes are Unity's; alpha holds metallic, not smoothness.",
    },
    Preset {
        name: "bevy",
        summary: "Bevy's deferred pass: 12 + 12 rounded octahedral bits.",
        spec: "oct-packed:rgba8",
        in_view_space: false,
        read_from: "Bevy's deferred G-buffer packing.",
        differs: "The codes are the same, but Bevy keeps them in one channel of a uint target.",
    },
    Preset {
        name: "godot",
        summary: "Godot 4's normal-roughness buffer: best-fit xyz in rgba8, in view space.",
        spec: "best-fit:rgba8",
        in_view_space: true,
        read_from: "Godot 4's normal-roughness buffer, which feeds its screen-space effects.",
        differs: "Godot looks the length up in a table, which is a little less exact than this search.",
    },
    Preset {
        name: "unreal",
        summary: "Unreal's default: xyz in rgb10a2.",
        spec: "xyz:rgb10a2",
        in_view_space: false,
        read_from: "Second-hand accounts of Unreal's default G-buffer, not its source.",
        differs: "Only the normal's three channels follow Unreal; here alpha holds metallic.",
    },
];
table!(Preset, "preset", PRESETS);
