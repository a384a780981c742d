// The rest of a fragment's material. Each factor multiplies its map, as in glTF.

#include "surface.glsl"

#if VERTEX_COLORS
layout(location = 2) in vec4 vertex_color;
#endif
#if COLOR_MAP
layout(binding = COLOR_MAP) uniform sampler2D color_map;
#endif
#if METALLIC_ROUGHNESS_MAP
layout(binding = METALLIC_ROUGHNESS_MAP) uniform sampler2D metallic_roughness_map;
#endif
#if EMISSIVE_MAP
layout(binding = EMISSIVE_MAP) uniform sampler2D emissive_map;
#endif
#if OCCLUSION_MAP
layout(binding = OCCLUSION_MAP) uniform sampler2D occlusion_map;
#endif

// By its winding or by its normal. At a silhouette, a smooth normal may point a little away.
bool is_turned_away() {
    vec3 to_eye_vs = -normalize(view_position(gl_FragCoord.xy, gl_FragCoord.z));
    return !gl_FrontFacing || dot(world_to_view(normalize(normal_ws)), to_eye_vs) < -0.3;
}

vec4 surface_color() {
    vec4 color = vec4(draw.base_color, 1.0);
#if COLOR_MAP
    color *= texture(color_map, uvs[COLOR_UVS]);
#endif
#if VERTEX_COLORS
    color *= vertex_color;
#endif
#if CLAY
    color.rgb = draw.base_color;
#endif
#if RED_BACK_FACES
    color.rgb = is_turned_away() ? vec3(0.9, 0.02, 0.02) : color.rgb;
#endif
    return color;
}

vec2 roughness_and_metallic() {
    vec2 material = vec2(draw.roughness, draw.metallic);
#if METALLIC_ROUGHNESS_MAP
    vec2 mapped = texture(metallic_roughness_map, uvs[METALLIC_ROUGHNESS_UVS]).gb;
    material *= mix(vec2(1.0), mapped, draw.material_map_weights);
#endif
    return material;
}

vec4 emission_and_occlusion() {
    vec4 both = vec4(draw.emissive, 1.0);
#if EMISSIVE_MAP
    both.rgb *= texture(emissive_map, uvs[EMISSIVE_UVS]).rgb;
#endif
#if OCCLUSION_MAP
    both.a = mix(1.0, texture(occlusion_map, uvs[OCCLUSION_UVS]).r, draw.occlusion_strength);
#endif
    return both;
}

// It comes last, since a sampler needs a fragment's neighbours to pick its mip level.
void cut_out() {
    if (surface_color().a < draw.alpha_cutoff) {
        discard;
    }
}
