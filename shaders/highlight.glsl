// The highlight of a small light, cheap enough to compute for many: GGX (Walter et al. 2007), with
// Hammon's approximation of Smith's masking (2017).

// It is multiplied by pi, since an illuminance of 1 makes white show as 1. All vectors are in one space.
vec3 highlight(vec3 n, vec3 v, vec3 l, vec3 f0, float roughness) {
    // A real light has a size, so even a mirror shows it as more than a point.
    float alpha = max(roughness * roughness, 0.012);
    float n_l = max(dot(n, l), 0.0);
    float n_v = max(dot(n, v), 1e-3);
    // Both cosines of the half vector follow from these, so it is never built.
    float v_h_squared = max(0.5 + 0.5 * dot(v, l), 1e-6);
    float n_h_squared = min(0.25 * (n_l + n_v) * (n_l + n_v) / v_h_squared, 1.0);

    float spread = 1.0 + n_h_squared * (alpha * alpha - 1.0);
    float masking = mix(2.0 * n_l * n_v, n_l + n_v, alpha);
    return fresnel(f0, sqrt(v_h_squared)) * (0.5 * alpha * alpha / (spread * spread * masking));
}
