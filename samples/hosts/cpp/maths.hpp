// The engine's conventions: X forward, Y right and Z up, which is left-handed; centimetres; depth from 0 to 1.
#pragma once

#include <array>
#include <cmath>

struct Vector {
    float x, y, z;
};

// Column by column.
using Matrix = std::array<float, 16>;

inline float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

inline Vector cross(Vector a, Vector b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

inline Vector scaled(Vector a, float factor) { return {a.x * factor, a.y * factor, a.z * factor}; }

inline Vector unit(Vector a) { return scaled(a, 1 / std::sqrt(dot(a, a))); }

inline Matrix columns(Vector x, Vector y, Vector z, Vector origin) {
    return {x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, origin.x, origin.y, origin.z, 1};
}

inline Matrix product(const Matrix &a, const Matrix &b) {
    Matrix result{};
    for (int i = 0; i < 16; i++) {
        for (int k = 0; k < 4; k++) result[i] += a[4 * k + i % 4] * b[i / 4 * 4 + k];
    }
    return result;
}

inline Matrix box_at(Vector center, Vector size) {
    return columns({size.x, 0, 0}, {0, size.y, 0}, {0, 0, size.z}, center);
}

struct Pose {
    Vector position, forward, right, up;

    static Pose facing_origin(Vector position) {
        Vector forward = unit(scaled(position, -1)), right = unit(cross({0, 0, 1}, forward));
        return {position, forward, right, cross(forward, right)};
    }

    Matrix world_from_local() const { return columns(forward, right, up, position); }

    // View space has X right, Y up and Z forward.
    Matrix view_from_world() const {
        return columns({right.x, up.x, forward.x}, {right.y, up.y, forward.y}, {right.z, up.z, forward.z},
                       {-dot(right, position), -dot(up, position), -dot(forward, position)});
    }
};

inline Matrix perspective(float vertical_fov, float aspect, float nearest, float farthest) {
    float focal = 1 / std::tan(vertical_fov / 2), slope = farthest / (farthest - nearest);
    return {focal / aspect, 0, 0, 0, 0, -focal, 0, 0, 0, 0, slope, 1, 0, 0, -nearest * slope, 0};
}
