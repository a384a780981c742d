#version 450

// Rectangles on the screen, for passes that touch only small parts of it. Each corner knows its rectangle's number.

layout(location = 0) in vec3 corner;
layout(location = 0) flat out int rectangle;

void main() {
    gl_Position = vec4(corner.xy, 0.0, 1.0);
    rectangle = int(corner.z);
}
