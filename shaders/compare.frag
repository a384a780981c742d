#version 450

// Composes the pictures of two modes: each on its side of a divider, or their amplified difference.

layout(binding = FIRST) uniform sampler2D first;
layout(binding = SECOND) uniform sampler2D second;
layout(binding = COLUMNS) uniform Columns {
    int divider;
    // How far each picture is moved outwards.
    int shift;
} columns;
layout(location = 0) out vec4 color;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    bool is_first = pixel.x < columns.divider;
    ivec2 source = pixel + ivec2(is_first ? columns.shift : -columns.shift, 0);
    vec3 of_first = texelFetch(first, source, 0).rgb;
    vec3 of_second = texelFetch(second, source, 0).rgb;
#if DIFFERENCE_GAIN
    color = vec4(DIFFERENCE_GAIN * abs(of_first - of_second), 1.0);
#else
    color = vec4(is_first ? of_first : of_second, 1.0);
#endif
}
