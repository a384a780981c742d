//! Mistakes in one effect's pass. The other passes still treat the normals correctly.

use super::fault::{Fault, Injection, Need, Stage};

pub(super) static OF_EFFECTS: &[Fault] = &[
    Fault {
        name: "ssao-wrong-space",
        summary: "The ambient occlusion pass compares view-space positions with a normal that is in world space.",
        symptom: "Flat, open surfaces turn dark, and the darkness changes when the camera turns. Direct light is correct.",
        fix: "Rotate the normal into view space after it is decoded.",
        right: "vec3 normal = world_to_view(read_normal(pixel));",
        wrong: "vec3 normal = read_normal(pixel);",
        scene: "showroom",
        look: "Look at the teapot's flat side, which nothing hides, and orbit the camera.",
        in_renderdoc: "The normal target is correct. In the ambient occlusion target, open walls and floors are not white.",
        stage: Some(Stage::Read),
        injection: Injection::Effect("ssao"),
        needs: &[],
    },
    Fault {
        name: "ssr-wrong-decoder",
        summary: "The reflection pass reads the target as x, y and z, although it holds encoded normals.",
        symptom: "Reflections of the scene are missing, or lie in the wrong place. Direct light and the environment's reflection are correct.",
        fix: "Call the same decoder in every pass that reads the normals.",
        right: "return read_normal(pixel);",
        wrong: "return normalize(2.0 * fetch_normal_code(pixel).xyz - 1.0);",
        scene: "hall",
        look: "Look at the floor, which should mirror the columns and the window.",
        in_renderdoc: "Debug the same pixel in the lighting draw and in the reflection draw. They get different normals from the same code.",
        stage: Some(Stage::Read),
        injection: Injection::Effect("ssr"),
        needs: &[Need::Encoded],
    },
    Fault {
        name: "blended-codes",
        summary: "A decal is blended into the normal target by the device's blender, which mixes the codes and not the normals.",
        symptom: "Decals look correct on some walls and broken on others, with any number of bits. With oct, the worst wall faces -Z.",
        fix: "Decode, blend and encode again. Or store something whose codes can be blended: xyz, or spheremap in ray space.",
        right: "code = encode_normal(normalize(mix(decode_normal(code), decal, opacity)));",
        wrong: "code = mix(code, encode_normal(decal), opacity);",
        scene: "decals",
        look: "Compare the decal on the right wall, which faces -Z, with the one on the left.",
        in_renderdoc: "The decal's draw has the normal target bound, with blending on. In the pixel history, a code moves far across the square.",
        stage: Some(Stage::Write),
        injection: Injection::Effect("decals"),
        needs: &[Need::Blendable],
    },
];
