#include "common.glsl"
#include CODEC
