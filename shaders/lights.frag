#version 450

// Point and spot lights, in three steps. The first finds the box round what each tile of the screen shows. The
// second marks the lamps that reach that box, with one bit each, so no list can overflow. The third shades each
// pixel with the lamps of its tile (Andersson 2009; Drobot 2017, "Improved Culling for Tiled and Clustered Rendering").

#include "frame.glsl"

#if LAMPS
// One row for each lamp, in view space: its position and range, its intensity, and its cone.
layout(binding = LAMPS) uniform sampler2D lamps;

// A texel holds the bits of 128 lamps, and each tile has a block of texels that is this large.
ivec2 block_size() {
    int texels = (textureSize(lamps, 0).y + 127) / 128;
    return ivec2(min(texels, 8), (texels + 7) / 8);
}
#endif

#if TILE_BOUNDS
layout(binding = DEPTH) uniform sampler2D depth_target;
layout(location = 0) out vec4 low;
layout(location = 1) out vec4 high;

void main() {
    ivec2 first = TILE * ivec2(gl_FragCoord.xy);
    ivec2 end = min(first + TILE, ivec2(frame.size));
    low = vec4(1e30);
    high = vec4(-1e30);
    for (int y = first.y; y < end.y; y++) {
        for (int x = first.x; x < end.x; x++) {
            float depth = texelFetch(depth_target, ivec2(x, y), 0).r;
            vec3 position = view_position(vec2(x, y) + 0.5, depth);
            low.xyz = depth > 0.0 ? min(low.xyz, position) : low.xyz;
            high.xyz = depth > 0.0 ? max(high.xyz, position) : high.xyz;
        }
    }
}

#elif TILE_LOW
layout(binding = TILE_LOW) uniform sampler2D tile_low;
layout(binding = TILE_HIGH) uniform sampler2D tile_high;
layout(location = 0) out uvec4 bits;

uint lamps_that_reach(vec3 low, vec3 high, int first) {
    uint word = 0u;
    for (int lamp = first; lamp < min(first + 32, textureSize(lamps, 0).y); lamp++) {
        vec4 sphere = texelFetch(lamps, ivec2(0, lamp), 0);
        vec3 gap = max(max(low - sphere.xyz, sphere.xyz - high), 0.0);
        word |= uint(dot(gap, gap) < sphere.w * sphere.w) << (lamp - first);
    }
    return word;
}

void main() {
    ivec2 tile = ivec2(gl_FragCoord.xy) / block_size();
    ivec2 in_block = ivec2(gl_FragCoord.xy) - tile * block_size();
    int first = 128 * (8 * in_block.y + in_block.x);
    vec3 low = texelFetch(tile_low, tile, 0).xyz;
    vec3 high = texelFetch(tile_high, tile, 0).xyz;
    for (int word = 0; word < 4; word++) {
        bits[word] = lamps_that_reach(low, high, first + 32 * word);
    }
}

#else
#include "gbuffer.glsl"
#include "highlight.glsl"
#include "display.glsl"

layout(binding = TILE_BITS) uniform usampler2D tile_bits;
layout(location = 0) out vec4 light;

// The fade towards the range, and the cone, are those of glTF's KHR_lights_punctual.
vec3 light_of(int lamp, Surface surface, vec3 n, vec3 v) {
    vec4 sphere = texelFetch(lamps, ivec2(0, lamp), 0);
    vec4 intensity = texelFetch(lamps, ivec2(1, lamp), 0);
    vec3 offset = sphere.xyz - surface.position_vs;
    float squared = dot(offset, offset);
    float nearness = inversesqrt(squared);
    vec3 l = offset * nearness;
    float reached = squared * intensity.w;
    float strength = max(1.0 - reached * reached, 0.0) * max(dot(n, l), 0.0) * nearness * nearness;
#if SPOTS
    vec4 cone = texelFetch(lamps, ivec2(2, lamp), 0);
    float in_cone = clamp(dot(cone.xyz, -l) + cone.w, 0.0, 1.0);
    strength *= in_cone * in_cone;
#endif
    vec3 albedo = surface.base_color * (1.0 - surface.metallic);
    return intensity.rgb * strength * (albedo + highlight(n, v, l, f0_of(surface), surface.roughness));
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    Surface surface = read_surface(pixel, read_normal(pixel));
    vec3 n = world_to_view(surface.normal_ws);
    vec3 v = normalize(-surface.position_vs);
    vec3 sum = vec3(0.0);
    for (int texel = 0; 128 * texel < textureSize(lamps, 0).y; texel++) {
        uvec4 bits = texelFetch(tile_bits, pixel / TILE * block_size() + ivec2(texel & 7, texel >> 3), 0);
        for (int first = 128 * texel; bits != uvec4(0); first += 32) {
            for (uint word = bits.x; word != 0u; word &= word - 1u) {
                sum += light_of(first + findLSB(word), surface, n, v);
            }
            bits = uvec4(bits.yzw, 0u);
        }
    }
    light = vec4(storable(sum), 1.0);
}
#endif
