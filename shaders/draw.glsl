// One instance of one mesh. Its twin is DrawUniform in src/render/resources/uniforms.rs.
layout(binding = 1) uniform Draw {
    mat4 model_to_clip;
    mat4 model_to_world;
    mat4 normal_to_world;
    vec3 emissive;
    float occlusion_strength;
    // 0 where the roughness or the metallic below stands in for its map.
    vec2 material_map_weights;
    float alpha_cutoff;
    // What normal_to_world was divided by, to keep it near 1.
    float normal_matrix_scale;
    vec3 base_color;
    float roughness;
    float metallic;
    float normal_scale;
    float green_sign;
    float determinant_sign;
} draw;
