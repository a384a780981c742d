#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

namespace PREFIX_normal_codec {

// As much of GLSL as the codec needs. Components past the Nth are carried along, and never read.
using std::atan2; using std::cos; using std::fabs; using std::floor; using std::fmax; using std::fmin;
using std::rint; using std::sin; using std::sqrt; using std::uint32_t;

inline float sign(float t) { return t > 0.0f ? 1.0f : t < 0.0f ? -1.0f : 0.0f; }
inline int clamp(int t, int low, int high) { return t < low ? low : t > high ? high : t; }
inline uint32_t floatBitsToUint(float t) { uint32_t bits; std::memcpy(&bits, &t, 4); return bits; }
inline float uintBitsToFloat(uint32_t bits) { float t; std::memcpy(&t, &bits, 4); return t; }

template <int N> struct vec {
    float x, y, z, w;

    vec(float all) : x(all), y(all), z(all), w(all) {}
    vec(float a, float b, float c = 1.0f, float d = 1.0f) : x(a), y(b), z(c), w(d) {}
    vec(const vec<2>& ab, float c, float d = 1.0f) : x(ab.x), y(ab.y), z(c), w(d) {}
    vec(const vec<2>& ab, const vec<2>& cd) : x(ab.x), y(ab.y), z(cd.x), w(cd.y) {}
    vec(const vec<3>& abc, float d) : x(abc.x), y(abc.y), z(abc.z), w(d) {}
    vec<2> xy() const { return {x, y}; }
    vec<2> yx() const { return {y, x}; }
    vec<3> xyz() const { return {x, y, z}; }
    vec each(float (*f)(float)) const { return {f(x), f(y), f(z), f(w)}; }

    friend vec operator+(vec a, vec b) { return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }
    friend vec operator-(vec a, vec b) { return {a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w}; }
    friend vec operator*(vec a, vec b) { return {a.x * b.x, a.y * b.y, a.z * b.z, a.w * b.w}; }
    friend vec operator/(vec a, vec b) { return {a.x / b.x, a.y / b.y, a.z / b.z, a.w / b.w}; }
    friend void operator+=(vec& a, vec b) { a = a + b; }
    friend vec fabs(vec a) { return a.each([](float t) { return std::fabs(t); }); }
    friend vec floor(vec a) { return a.each([](float t) { return std::floor(t); }); }
    friend vec rint(vec a) { return a.each([](float t) { return std::rint(t); }); }
    friend vec sign(vec a) { return a.each([](float t) { return sign(t); }); }
    friend vec clamp(vec a, vec low, vec high) {
        return {fmin(fmax(a.x, low.x), high.x), fmin(fmax(a.y, low.y), high.y),
                fmin(fmax(a.z, low.z), high.z), fmin(fmax(a.w, low.w), high.w)};
    }
    friend float dot(vec a, vec b) { return a.x * b.x + a.y * b.y + (N > 2 ? a.z * b.z : 0.0f); }
    friend float length(vec a) { return sqrt(dot(a, a)); }
    friend vec normalize(vec a) { return a / length(a); }
    friend vec cross(vec a, vec b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
};

using vec2 = vec<2>;
using vec3 = vec<3>;
using vec4 = vec<4>;

// THE CODEC

}  // namespace PREFIX_normal_codec

inline void PREFIX_encode_normal(const float n[3], float texel[4]) {
    const auto t = PREFIX_normal_codec::PREFIX_encode_normal({n[0], n[1], n[2]});
    texel[0] = t.x, texel[1] = t.y, texel[2] = t.z, texel[3] = t.w;
}

inline void PREFIX_decode_normal(const float texel[4], float n[3]) {
    const auto v = PREFIX_normal_codec::PREFIX_decode_normal({texel[0], texel[1], texel[2], texel[3]});
    n[0] = v.x, n[1] = v.y, n[2] = v.z;
}
