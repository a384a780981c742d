// The environment: an octahedral map for each roughness, side by side in one texture.
//
// The square's edges are cuts through the sphere, and each meets its own mirror image. So every
// map has a border of one texel that holds what lies across the cut, for the filter to find.

// The first LEVELS tiles run from roughness 0 to 1, and the last is the reflectance table.
const int LEVELS = 9;

// A tile's corner and side, within its border. The mirror's stands alone, and the others go down a column
// beside it, halving from 256 texels to 32. The whole is ATLAS in src/render/passes/prefilter.rs.
vec3 tile_at(int index) {
    int side = max(512 >> index, 32);
    int top = 511 - 2 * side + 32 * max(index - 4, 0) + 2 * index;
    return index == 0 ? vec3(1, 1, 1024) : vec3(1027, top, side);
}

// Radiance is stored divided by this, so that a sun fits in a 16-bit float.
const float RADIANCE_SCALE = 16.0;

// The octahedral fold, which is its own inverse.
vec2 mirror_lower_half(vec2 p, float z) {
    return z >= 0.0 ? p : (1.0 - abs(p.yx)) * mix(vec2(-1.0), vec2(1.0), greaterThanEqual(p, vec2(0.0)));
}

#if ENVIRONMENT
layout(binding = ENVIRONMENT) uniform sampler2D environment;

vec3 sample_tile(int index, vec2 uv) {
    vec3 tile = tile_at(index);
    vec2 texel = uv * tile.z;
#if NO_BORDER
    // FAULT: with no border, the sampler clamps at the edge, and the two sides of a cut disagree.
    texel = clamp(texel, 0.5, tile.z - 0.5);
#endif
    return textureLod(environment, (tile.xy + texel) / vec2(textureSize(environment, 0)), 0.0).rgb;
}

// The light around a direction, blurred as a surface of this roughness blurs it.
vec3 radiance(vec3 direction, float roughness) {
    vec3 p = direction / (abs(direction.x) + abs(direction.y) + abs(direction.z));
    vec2 uv = 0.5 * mirror_lower_half(p.xy, p.z) + 0.5;
    float level = roughness * float(LEVELS - 1);
    int sharper = min(int(level), LEVELS - 2);
    return RADIANCE_SCALE * mix(sample_tile(sharper, uv), sample_tile(sharper + 1, uv), level - float(sharper));
}

// How much of an even light GGX reflects. One bounce gives F0 * x + y of a table (Karis 2013, "Real Shading in
// Unreal Engine 4"). The light that bounces on between microfacets is put back, so that white loses none
// (Fdez-Aguera 2019, "A Multiple-Scattering Microfacet Model for Real-Time Image-based Lighting").
vec3 reflectance(float n_v, float roughness, vec3 f0) {
    vec2 table = sample_tile(LEVELS, vec2(clamp(n_v, 0.0, 1.0), roughness)).xy;
    vec3 bounces_on = (f0 + (1.0 - f0) / 21.0) * (1.0 - table.x - table.y);
    return (f0 * table.x + table.y) / (1.0 - bounces_on);
}
#endif
