// Part of shade.glsl: reads a pixel's surface, and says which lights may reach it.

// What the light loops need of a pixel.
struct Pixel {
    Receiver receiver;
    Lobe lobe;
    RectLobe rect_lobe;
    ScopeChain scopes;
    uint light_mask;
    bool receives_shadows;
    bool is_lightmapped;
};

// The material's colours that the lobe does not hold.
struct Colors {
    vec3 rect_diffuse;
    vec3 ambient;
    vec3 emitted;
    float occlusion;
};

// `diffuse_share` is the part of the light that the surface does not let through.
void load_pixel(vec2 at, vec3 position, uvec4 stored, float diffuse_share, out Pixel pixel, out Colors colors) {
    vec3 normal = gbuffer_normal(stored), base = gbuffer_color(stored);
    vec3 to_eye = normalize_or(view.eye.xyz - position * view.eye.w, normal), specular = vec3(0.0);
    float metallic = gbuffer_metallic(stored), roughness = max(gbuffer_roughness(stored), LEAST_ROUGHNESS), shininess = 0.0;
    uint index = gbuffer_surface(stored), flags = 0u;

    pixel.light_mask = 0xFFFFFFFFu;
    pixel.scopes = ScopeChain(uvec4(NONE), 0u, 0u);
    colors.ambient = base;
    colors.emitted = vec3(0.0);
    [[dont_flatten]] if (index != 0u) {
        flags = surfaces[index].flags;
        pixel.light_mask = surfaces[index].light_mask;
        if (SCOPES_AND_CLASSIC) pixel.scopes = load_scope_chain(surfaces[index].first_scope, surfaces[index].scope_count);
        [[dont_flatten]] if ((flags & SURFACE_OWN_COLORS) != 0u) {
            base *= surfaces[index].color_scale;
            specular = surfaces[index].specular;
            shininess = surfaces[index].shininess;
            colors.ambient = (flags & SURFACE_OWN_AMBIENT) != 0u ? surfaces[index].ambient : base;
            colors.emitted = surfaces[index].emissive;
            [[dont_flatten]] if ((flags & SURFACE_EMISSIVE_TEXTURE) != 0u) colors.emitted *= emission_at(at);
            if ((flags & SURFACE_PICTURE) != 0u) colors.emitted /= max(view.exposure, 1e-30);
            if ((flags & SURFACE_UNLIT) != 0u) colors.emitted += base;
        }
    }
    bool classic = SCOPES_AND_CLASSIC && (flags & SURFACE_CLASSIC) != 0u;
    vec3 f0 = mix(vec3(DIELECTRIC_F0), base, metallic);
    colors.rect_diffuse = (classic ? base : base * (1.0 - metallic)) * diffuse_share;
    vec3 diffuse = classic ? colors.rect_diffuse : colors.rect_diffuse * (1.0 - f0) * (1.0 / PI);
    specular = classic ? specular : f0;
    colors.occlusion = gbuffer_occlusion(stored);
    colors.ambient *= colors.occlusion * diffuse_share;
    if (SCOPES_AND_CLASSIC && view.bake == BAKE_LIGHTMAP) {
        colors = Colors(vec3(0.0), vec3(1.0), vec3(0.0), 0.0);
        diffuse = vec3(1.0);
        specular = vec3(0.0);
        classic = true;
        shininess = 1.0;
    }
    pixel.is_lightmapped = SCOPES_AND_CLASSIC && (flags & SURFACE_TERRAIN) != 0u && view.lightmap_scale != 0.0;

    pixel.receiver = Receiver(position, gbuffer_face_normal(stored), length(position));
    pixel.receives_shadows = (flags & SURFACE_UNSHADOWED) == 0u;
    pixel.lobe = make_lobe(normal, to_eye, diffuse, specular, roughness, classic, shininess);
    if (FEATURES >= RESOLVE_RECTS) {
        [[dont_flatten]] if (classic) {
            pixel.rect_lobe = classic_rect_lobe(normal, to_eye, shininess, specular);
        } else {
            pixel.rect_lobe = physical_rect_lobe(normal, to_eye, roughness, f0);
        }
    }
}

bool may_light(Pixel pixel, uint light_mask, uint flags, uint extra) {
    bool may = (light_mask & pixel.light_mask) != 0u;
    if (SCOPES_AND_CLASSIC) {
        [[dont_flatten]] if ((flags & LIGHT_SCOPED) != 0u) may = all(bvec2(may, is_in_scope(pixel.scopes, flags, extra)));
    }
    return may;
}

// Whether a local light's mask and lists let it light a pixel.
bool may_light(Pixel pixel, uint entry) {
    bool may = true;
    [[dont_flatten]] if (SCOPES_AND_CLASSIC && entry_has(entry, LIGHT_SCOPED | LIGHT_INTRICATE)) {
        uint index = view_lights[entry_index(entry)].index;
        may = may_light(pixel, lights[index].light_mask, entry >> ENTRY_INDEX_BITS, lights[index].extra);
    }
    return may;
}
