// The standard material's surface function.

SurfaceValues material_surface(SurfacePoint point) {
    return standard_surface(point);
}
