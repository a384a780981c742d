
inline void PREFIX_world_to_ray(const float n[3], const float to_eye[3], float result[3]) {
    const auto v = PREFIX_normal_codec::PREFIX_world_to_ray({n[0], n[1], n[2]}, {to_eye[0], to_eye[1], to_eye[2]});
    result[0] = v.x, result[1] = v.y, result[2] = v.z;
}

inline void PREFIX_ray_to_world(const float n[3], const float to_eye[3], float result[3]) {
    const auto v = PREFIX_normal_codec::PREFIX_ray_to_world({n[0], n[1], n[2]}, {to_eye[0], to_eye[1], to_eye[2]});
    result[0] = v.x, result[1] = v.y, result[2] = v.z;
}
