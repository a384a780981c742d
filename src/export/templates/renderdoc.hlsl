// Shows a packed normal target as normals, in RenderDoc's texture viewer: save it as a .hlsl file
// in the custom shader folder, then set Channels to Custom and choose it.

// RenderDoc does not tell a shader whether a target holds integers. For a UINT format set this to 1,
// and for a SINT format to 2.
#define INTEGER_TARGET 0

// THE DECODER

// RenderDoc binds the texture that is being viewed to one of these slots, and fills in these names.
#if INTEGER_TARGET == 1
Texture2DArray<uint4> viewed : register(t12);
Texture2DMSArray<uint4> viewed_samples : register(t19);
#elif INTEGER_TARGET == 2
Texture2DArray<int4> viewed : register(t22);
Texture2DMSArray<int4> viewed_samples : register(t29);
#else
Texture2DArray<float4> viewed : register(t2);
Texture2DMSArray<float4> viewed_samples : register(t9);
#endif
uint RENDERDOC_TextureType;
uint RENDERDOC_SelectedSliceFace;
int RENDERDOC_SelectedSample;

float4 main(float4 position : SV_Position, float4 uv : TEXCOORD0) : SV_Target0 {
    int3 pixel = int3(position.xy, RENDERDOC_SelectedSliceFace);
    float4 texel = viewed.Load(int4(pixel, 0));
    // An average of codes is no code, so one sample is shown.
    if (RENDERDOC_TextureType == 9) {
        texel = viewed_samples.Load(pixel, max(RENDERDOC_SelectedSample, 0));
    }
#if INTEGER_TARGET
    texel = max(texel / float4(CODE_MAX), -1.0);
#endif
    return float4(0.5 * decode_normal(texel) + 0.5, 1.0);
}
