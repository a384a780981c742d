#version 420 core

// Shows a packed normal target as normals, in RenderDoc's texture viewer: save it as a .glsl file
// in the custom shader folder, then set Channels to Custom and choose it.

// RenderDoc does not tell a shader whether a target holds integers. For a UINT format set this to 1,
// and for a SINT format to 2.
#define INTEGER_TARGET 0

// THE DECODER

#if INTEGER_TARGET == 1
#define TYPED(sampler) u##sampler
#define SLOT 12
#define SAMPLES_SLOT 14
#elif INTEGER_TARGET == 2
#define TYPED(sampler) i##sampler
#define SLOT 17
#define SAMPLES_SLOT 19
#else
#define TYPED(sampler) sampler
#define SLOT 7
#define SAMPLES_SLOT 9
#endif

// RenderDoc binds the texture that is being viewed to one of these slots, and fills in these names.
#ifdef VULKAN
layout(binding = 0, std140) uniform RENDERDOC_Uniforms {
    uvec4 TexDim;
    uint SelectedMip;
    uint TextureType;
    uint SelectedSliceFace;
    int SelectedSample;
} RENDERDOC;
layout(binding = SLOT) uniform TYPED(sampler2DArray) viewed;
layout(binding = SAMPLES_SLOT) uniform TYPED(sampler2DMSArray) viewed_samples;
#define IS_MULTISAMPLED (RENDERDOC.TextureType == 4u)
#define SAMPLE max(RENDERDOC.SelectedSample, 0)
#define PIXEL ivec3(gl_FragCoord.xy, RENDERDOC.SelectedSliceFace)
#else
uniform uint RENDERDOC_TextureType;
uniform int RENDERDOC_SelectedSample;
layout(binding = 2) uniform TYPED(sampler2D) viewed;
layout(binding = 10) uniform TYPED(sampler2DMS) viewed_samples;
#define IS_MULTISAMPLED (RENDERDOC_TextureType == 10u)
#define SAMPLE max(RENDERDOC_SelectedSample, 0)
#define PIXEL ivec2(gl_FragCoord.xy)
#endif

layout(location = 0) out vec4 color;

void main() {
    // An average of codes is no code, so one sample is shown.
    vec4 texel = vec4(IS_MULTISAMPLED ? texelFetch(viewed_samples, PIXEL, SAMPLE) : texelFetch(viewed, PIXEL, 0));
#if INTEGER_TARGET
    texel = max(texel / vec4(CODE_MAX), -1.0);
#endif
    color = vec4(0.5 * decode_normal(texel) + 0.5, 1.0);
}
