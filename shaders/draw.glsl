// One instance of one mesh. Its twin is DrawUniform in src/render/uniforms.rs.
layout(binding = 1) uniform Draw {
    mat4 model_to_clip;
    mat4 model_to_world;
    mat4 normal_to_world;
    vec4 uv_rows[2];
    vec3 base_color;
    float roughness;
    float metallic;
    float normal_scale;
    float green_sign;
    float determinant_sign;
} draw;
