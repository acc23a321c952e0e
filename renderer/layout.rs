// Every constant and struct that Rust and GLSL share. Shaders get them from `#include "layout.glsl"`.
//
// "Relative" space has the world's axes, and its origin at the camera or at a shadow map's anchor.

shared! {
    const NONE: u32 = u32::MAX;

    // One binding number for each resource, the same in every shader.
    const BIND_VIEW: u32 = 0;
    const BIND_SURFACES: u32 = 1;
    const BIND_WORDS: u32 = 2;
    const BIND_LIGHTS: u32 = 3;
    const BIND_LIGHT_POSITIONS: u32 = 4;
    const BIND_VIEW_LIGHTS: u32 = 5;
    const BIND_GLOBAL_LIGHTS: u32 = 6;
    const BIND_TILE_DEPTHS: u32 = 7;
    const BIND_TILE_LISTS: u32 = 8;
    const BIND_LIST_POOL: u32 = 9;
    const BIND_BLOCK_OWNERS: u32 = 10;
    const BIND_COUNTERS: u32 = 11;
    const BIND_SHADOWS: u32 = 12;
    const BIND_CASCADES: u32 = 13;
    const BIND_SHADOW_ATLAS: u32 = 14;
    const BIND_GBUFFER: u32 = 15;
    const BIND_DEPTH: u32 = 16;
    const BIND_EMISSION: u32 = 17;
    const BIND_HDR: u32 = 18;
    const BIND_HDR_OUT: u32 = 19;
    const BIND_LTC: u32 = 20;
    const BIND_CULL_RECORDS: u32 = 21;
    const BIND_REGIONS: u32 = 22;
    const BIND_JOBS: u32 = 23;
    const BIND_JOB_MASKS: u32 = 24;
    const BIND_DRAW_LISTS: u32 = 25;
    const BIND_DRAWS: u32 = 26;
    const BIND_DRAW_COUNTS: u32 = 27;
    const BIND_HISTORY: u32 = 28;
    const BIND_PYRAMID: u32 = 29;
    const BIND_LIGHTMAP: u32 = 30;
    const BIND_FINE_LISTS: u32 = 31;
    const BIND_LIGHT_BOUNDS: u32 = 32;
    const BIND_TILE_PLANES: u32 = 33;
    const BIND_LIGHT_GROUPS: u32 = 34;
    const BIND_SHADOW_SUMMARIES: u32 = 35;
    const BIND_SUMMARY_JOBS: u32 = 36;
    const BIND_RECEIVERS: u32 = 37;
    const BIND_LIGHT_AXES: u32 = 38;
    const BIND_BLENDED_RANGE: u32 = 39;
    const BIND_CENSUS: u32 = 40;
    const BIND_OVERDRAW: u32 = 41;
    const BIND_ATLAS_PATCHES: u32 = 42;
    const BIND_ENVIRONMENT: u32 = 43;
    const BIND_ENVIRONMENT_LAYERS: u32 = 44;
    const BIND_ENVIRONMENT_PATCHES: u32 = 45;
    const BIND_RIGS: u32 = 46;
    const BIND_POSES: u32 = 47;
    const BIND_DEFORM_JOBS: u32 = 48;
    const BIND_DEFORMED: u32 = 49;
    const BIND_MOTION_VIEW: u32 = 50;
    const BIND_MOTION: u32 = 51;
    const BIND_PAST_INSTANCES: u32 = 52;
    /// The first of the three images that anti-aliasing reads, and of those that it writes.
    const BIND_PAST_IMAGES: u32 = 53;
    const BIND_NEXT_IMAGES: u32 = 56;
    const BIND_EXPOSURE: u32 = 59;
    const BIND_METERED: u32 = 60;
    /// The first of a material's textures.
    const BIND_TEXTURES: u32 = 61;

    const TEXTURE_BASE_COLOR: u32 = 0;
    const TEXTURE_METALLIC_ROUGHNESS: u32 = 1;
    const TEXTURE_NORMAL: u32 = 2;
    const TEXTURE_OCCLUSION: u32 = 3;
    const TEXTURE_EMISSIVE: u32 = 4;
    const TEXTURE_COUNT: u32 = 5;

    const UV_FROM_SCREEN: u32 = 1 << TEXTURE_COUNT;
    const HAS_NO_FACES: u32 = 1 << TEXTURE_COUNT;

    // A host's vertices are repacked before any pass binds these numbers.
    const BIND_LENT: u32 = BIND_DRAWS;
    const BIND_REPACKED: u32 = BIND_DRAW_COUNTS;
    const LENT_FLOAT: u32 = 0;
    const LENT_SNORM: u32 = 1;
    const LENT_UNORM: u32 = 2;
    const LENT_UINT: u32 = 3;
    const PACK_POSITION: u32 = 0;
    const PACK_DIRECTION: u32 = 1;
    const PACK_UV: u32 = 2;
    const PACK_COLOR: u32 = 3;
    const PACK_INDEX: u32 = 4;

    /// Instances are culled in chunks, with one bit of a word for each.
    const CHUNK_SIZE: u32 = 32;
    /// Dispatches wider than this wrap into rows: Vulkan promises only 65,535 groups along an axis.
    const GROUPS_PER_ROW: u32 = 256;
    /// The threads of a group in passes that give each thread an item of its own.
    const GROUP_SIZE: u32 = 64;

    /// Bits of `CullRecord::exclusion` above those of the perspectives.
    const EXCLUDE_NON_STATIC: u32 = 1 << 29;
    const EXCLUDE_NON_CASTER: u32 = 1 << 30;
    const EXCLUDE_STATIC: u32 = 1 << 31;

    /// What was visible in the last frame.
    const PHASE_EARLY: u32 = 0;
    /// What the early phase left out, tested against its depth.
    const PHASE_LATE: u32 = 1;
    /// Everything in the region.
    const PHASE_SHADOW: u32 = 2;

    /// Where surfaces coincide the last drawn shows, so queues below the main one are drawn early and those above late.
    const ORDER_ANY: u32 = 0;
    const ORDER_EARLY: u32 = 1;
    const ORDER_LATE: u32 = 2;

    /// The depth pyramid's finest cell is this many pixels wide, and each level's cells are 4 times as wide.
    const PYRAMID_CELL: u32 = 8;
    const PYRAMID_LEVELS: u32 = 4;

    /// A fine tile is one 32-lane wave, and each larger tile is 32 smaller ones. From the right, each digit is the
    /// log2 of a level's width.
    const TILE_WIDTHS_LOG2: u32 = 0xA853;
    const TILE_WIDTH: u32 = 1 << (TILE_WIDTHS_LOG2 & 15);
    const TILE_HEIGHT: u32 = 32 / TILE_WIDTH;
    const TILE_LEVELS: u32 = 4;
    /// Lists come in blocks of 32 light indices and 32 words, one for each child tile, that say which of them reach it.
    const BLOCK_WORDS: u32 = 64;
    /// A list's entry is the index of a `ViewLight`, under the lowest bits of its flags. 0 is no light.
    const ENTRY_INDEX_BITS: u32 = 22;
    /// The resolve takes simple lights this many at a time, so lists are padded to a multiple of it.
    const LIGHTS_PER_TURN: u32 = 4;
    /// On a software device, one resolve walks this many entries of a list: lavapipe 22 ends a thread's loops after
    /// 65,535 turns in all.
    const SOFTWARE_ROUND: u32 = 4096;
    const MAX_ROUNDS: u32 = (1 << ENTRY_INDEX_BITS) / SOFTWARE_ROUND;
    /// The resolve takes bands of this many rows of tiles, which share lights in the cache.
    const BAND_ROWS: u32 = 5;
    /// Neighbouring bands go to distant groups, which evens the load where a device splits a dispatch in runs.
    const BAND_INTERLEAVE: u32 = 4;

    /// Each resolve shader also does all that the ones before it do.
    const RESOLVE_PLAIN: u32 = 0;
    const RESOLVE_SCOPES_AND_CLASSIC: u32 = 1;
    const RESOLVE_LOCAL_SHADOWS: u32 = 2;
    const RESOLVE_RECTS: u32 = 3;
    /// Cookies, profiles and the environment.
    const RESOLVE_IMAGES: u32 = 4;
    /// Out of that order: the plain one and the environment, which is all that most models need.
    const RESOLVE_PLAIN_AND_ENVIRONMENT: u32 = 5;

    /// No layer of a prefiltered environment has fewer steps along a side.
    const LEAST_ENVIRONMENT_STEPS: u32 = 32;
    const ENVIRONMENT_GROUP_SIDE: u32 = 8;

    /// The words of a cookie or a profile: these as floats, and then its values, row by row. Angles are in degrees.
    const PATTERN_WIDTH: u32 = 0;
    const PATTERN_HEIGHT: u32 = 1;
    const PATTERN_FIRST_ANGLE: u32 = 2;
    const PATTERN_LAST_ANGLE: u32 = 3;
    const PATTERN_VALUES: u32 = 4;

    const LIGHT_SPOT: u32 = 1;
    const LIGHT_RECT: u32 = 2;
    /// It is like a glTF light: one colour, inverse square, a smooth range, a squared cone and no shadow.
    const LIGHT_SIMPLE: u32 = 4;
    /// The spot's falloff is neither 1 nor 2.
    const LIGHT_ANY_FALLOFF: u32 = 8;
    const LIGHT_SCOPED: u32 = 16;
    /// It lights only what its scope lists.
    const LIGHT_CONFINED: u32 = 32;
    const LIGHT_SHADOWED: u32 = 64;
    const LIGHT_LIMITED: u32 = 128;
    /// Its light mask lacks a bit, or its lists are more than one node in its scope.
    const LIGHT_INTRICATE: u32 = 256;
    /// It has a cookie or a profile.
    const LIGHT_PATTERNED: u32 = 512;
    // A list's entries have no room for the rest, which only global lights have.
    const LIGHT_AMBIENT: u32 = 1024;
    /// The terrain's lightmap holds it.
    const LIGHT_BAKED: u32 = 2048;
    /// It is the baked light again, for the terrain alone, with the shadows of what is not static.
    const LIGHT_OVER_LIGHTMAP: u32 = 4096;

    const BAKE_NONE: u32 = 0;
    const BAKE_MINIMAP: u32 = 1;
    const BAKE_LIGHTMAP: u32 = 2;

    /// A light's extra words: these, then its scope entries, then its parameters.
    const EXTRA_SHADOW: u32 = 0;
    const EXTRA_RENDERING_DISTANCE: u32 = 1;
    const EXTRA_MIN_PIXEL_SIZE: u32 = 2;
    const EXTRA_PARAMETER_COUNT: u32 = 3;
    const EXTRA_SCOPE_COUNT: u32 = 4;
    /// The first word of each, or 0.
    const EXTRA_COOKIE: u32 = 5;
    const EXTRA_PROFILE: u32 = 6;
    /// Sorted; each is a node's slot times two, plus one if the node is in the scope rather than excluded.
    const EXTRA_SCOPE_ENTRIES: u32 = 7;

    /// The resolve has to read this surface's record. Other surfaces are index 0 in the G-buffer.
    const SURFACE_SPECIAL: u32 = 1;
    const SURFACE_CLASSIC: u32 = 2;
    const SURFACE_UNLIT: u32 = 4;
    const SURFACE_OWN_AMBIENT: u32 = 8;
    const SURFACE_EMISSIVE_TEXTURE: u32 = 16;
    const SURFACE_UNSHADOWED: u32 = 32;
    /// It needs more of its record than its light mask and scopes.
    const SURFACE_OWN_COLORS: u32 = 64;
    /// Its emissive texture is another view's picture, which is already exposed.
    const SURFACE_PICTURE: u32 = 128;
    const SURFACE_TERRAIN: u32 = 256;
    const SURFACE_BLENDED: u32 = 512;
    /// Its transmission texture is bound as its occlusion texture.
    const SURFACE_TRANSMISSION_TEXTURE: u32 = 1024;
    const SURFACE_INDEX_BITS: u32 = 20;

    /// A custom material's words, which follow its surface's scopes: a `TextureUse`, three values, and the parameters.
    const CUSTOM_UV_LINEAR: u32 = 0;
    const CUSTOM_UV_OFFSET: u32 = 4 * TEXTURE_COUNT;
    const CUSTOM_PRESENT_TEXTURES: u32 = 6 * TEXTURE_COUNT;
    const CUSTOM_SECOND_UV_TEXTURES: u32 = CUSTOM_PRESENT_TEXTURES + 1;
    const CUSTOM_REACH: u32 = CUSTOM_PRESENT_TEXTURES + 2;
    const CUSTOM_IS_ANIMATED: u32 = CUSTOM_PRESENT_TEXTURES + 3;
    const CUSTOM_PARAMETER_COUNT: u32 = CUSTOM_PRESENT_TEXTURES + 4;
    const CUSTOM_PARAMETERS: u32 = CUSTOM_PRESENT_TEXTURES + 5;

    /// The 5x5 filter needs this many texels around what a map serves.
    const SHADOW_GUARD: u32 = 3;
    /// The side of the squares of texels that have a `ShadowSummary`.
    const SHADOW_CELL: u32 = 8;
    /// A cascade blends into the next over the outer twelfth of its radius.
    const CASCADE_BLEND_PARTS: u32 = 12;

    const HISTOGRAM_BINS: u32 = 16;

    // The debug views.
    const SHOW_BASE_COLOR: u32 = 0;
    const SHOW_NORMAL: u32 = 1;
    const SHOW_FACE_NORMAL: u32 = 2;
    const SHOW_ROUGHNESS: u32 = 3;
    const SHOW_METALLIC: u32 = 4;
    const SHOW_OCCLUSION: u32 = 5;
    const SHOW_EMISSION: u32 = 6;
    const SHOW_SURFACE: u32 = 7;
    const SHOW_DEPTH: u32 = 8;
    const SHOW_LIGHTS_PER_TILE: u32 = 9;
    const SHOW_CASCADES: u32 = 10;
    const SHOW_SHADOW_ATLAS: u32 = 11;
    const SHOW_OVERDRAW: u32 = 12;
    const SHOW_MOTION: u32 = 13;

    /// Anti-aliasing blends this many frames of a still picture, each with a jitter of its own.
    const ACCUMULATED_FRAMES: u32 = 16;

    const DEBUG_CIRCLE_SEGMENTS: u32 = 32;
    const DEBUG_LIGHT_VERTICES: u32 = 2 * 3 * DEBUG_CIRCLE_SEGMENTS;
    const DEBUG_BOX_VERTICES: u32 = 24;

    @structs

    /// The environment, as a view has it.
    struct Surroundings {
        /// The image's X, Y and Z in the world.
        axes: [Vec4; 3],
        /// Multiplies its texels, for light and for the sky. Each is 0 where there is none.
        scale: f32,
        sky_scale: f32,
        light_mask: u32,
        texels_per_radian: f32,
        /// One over the side of the prefiltered layers.
        layer_texel: f32,
        last_layer: f32,
        unused: UVec2,
    }

    /// A part of the sphere, and the environment's light in it.
    struct Patch {
        /// Where its light is centred.
        direction: Vec3,
        /// Of the sphere.
        share: f32,
        /// The mean radiance, times that share.
        light: Vec3,
        unused: u32,
    }

    struct ViewUniforms {
        environment: Surroundings,
        clip_from_relative: Mat4,
        relative_from_clip: Mat4,
        /// Maps (x * w, y * w, depth, 1), where x, y and w are clip space's.
        relative_from_ray: Mat4,
        /// A plane whose value is the depth: the distance along the view's axis.
        depth_plane: Vec4,
        /// Homogeneous, so that it is a direction for an orthographic view.
        eye: Vec4,
        /// For each level: its cells along X and Y, and its first cell.
        pyramid: [UVec4; 4],
        /// For each level: its tiles along X and Y, and its first tile.
        tiles: [UVec4; 4],
        camera_high: Vec3,
        exposure: f32,
        camera_low: Vec3,
        /// The largest value that the HDR image holds.
        hdr_max: f32,
        size: UVec2,
        /// Clip space's w is x + y * depth.
        w_from_depth: Vec2,
        /// One over the size of the view's images, of which it may use only a part.
        texel: Vec2,
        /// The coordinates past which a gather would read outside that part.
        last_gather: Vec2,
        /// A pixel is x + y * distance wide.
        pixel_size: Vec2,
        visibility_mask: u32,
        draw_bit: u32,
        /// Places in the groups of lights that reach the view.
        light_count: u32,
        global_light_count: u32,
        /// Blocks of 32 of those places.
        root_blocks: u32,
        /// The pool starts with every light's index and the largest tiles' words; its blocks start here.
        pool_start: u32,
        pool_blocks: u32,
        cull_lights: u32,
        count: u32,
        bake: u32,
        /// The lightmap's coordinates are xy * (X, Z) + zw.
        lightmap_from_relative: Vec4,
        /// Multiplies the lightmap's texels; 0 where there is none.
        lightmap_scale: f32,
        /// The pool's words for the fine tiles' lists end here. They start after its blocks.
        pool_end: u32,
        /// One over the shadow atlas's size.
        shadow_texel: Vec2,
        /// Cells along a side of the shadow atlas.
        shadow_cells: u32,
        /// Whether fine tiles have their `TilePlanes`.
        has_planes: u32,
        has_tile_depths: u32,
        lights_per_round: u32,
        resolve_groups: UVec3,
        /// The scene's, in seconds.
        time: f32,
    }

    /// Where one cluster of one object is. Vertex shaders get it as attributes.
    struct Instance {
        /// The rows of `world_from_local`, with the translation's high part.
        rows: [Vec4; 3],
        translation_low: Vec3,
        surface: u32,
    }

    /// What decides whether the instance in the same slot is drawn, and its triangles.
    struct CullRecord {
        center_high: Vec3,
        first_index: u32,
        center_low: Vec3,
        index_count: u32,
        extent: Vec3,
        vertex_offset: u32,
        /// The whole object's bounding sphere, from this cluster's centre.
        object_sphere: Vec4,
        /// The rendering distance, and the least and the most size in pixels. Each is 0 when off.
        limits: Vec3,
        visibility_flags: u32,
        exclusion: u32,
        unused: [u32; 3],
    }

    /// A material, with the object's values that the resolve needs.
    struct Surface {
        base_color: Vec4,
        /// Metallic, roughness, normal scale and occlusion strength.
        factors: Vec4,
        emissive: Vec3,
        alpha_cutoff: f32,
        specular: Vec3,
        shininess: f32,
        ambient: Vec3,
        /// The G-buffer holds colours up to 1; brighter ones are divided by this.
        color_scale: f32,
        flags: u32,
        light_mask: u32,
        /// Words with the slots of the listed nodes above the object, nearest first.
        first_scope: u32,
        scope_count: u32,
        transmission: f32,
        unused: [u32; 3],
    }

    /// Which textures a batch has, and where they are read.
    struct TextureUse {
        linear: [Vec4; 5],
        offset: [Vec2; 5],
        /// A bit for each texture, and a bit above those for lines and points.
        present: u32,
        /// A bit for each texture, and a bit above those if the emissive one is read by the pixel's place on screen.
        second_uv: u32,
    }

    /// A volume that instances are culled against: a view, or a part of a shadow map.
    struct Region {
        planes: [Vec4; 6],
        origin_high: Vec3,
        visibility_mask: u32,
        origin_low: Vec3,
        exclusion: u32,
        /// What is farther from the origin is left out.
        radius: f32,
        /// A fleeting cascade, or NONE. What is over none of its receivers is left out.
        cascade: u32,
        /// Which columns and rows of its squares the region has.
        squares: UVec2,
    }

    /// One chunk to cull against one region.
    struct Job {
        chunk: u32,
        count: u32,
        region: u32,
        order: u32,
    }

    /// Jobs whose instances go into one indirect draw call.
    struct DrawList {
        first_job: u32,
        job_count: u32,
        first_draw: u32,
        max_draws: u32,
    }

    /// `VkDrawIndexedIndirectCommand`.
    struct Draw {
        index_count: u32,
        instance_count: u32,
        first_index: u32,
        vertex_offset: u32,
        first_instance: u32,
    }

    struct CullConstants {
        job_count: u32,
        list_count: u32,
        phase: u32,
        /// 0 draws everything early; 1 uses the history; 2 has none, and starts from what is large on screen.
        occlusion: u32,
    }

    struct ShadowConstants {
        clip_from_relative: Mat4,
        origin_high: Vec3,
        uv_offset_x: f32,
        origin_low: Vec3,
        uv_offset_y: f32,
        uv_linear: Vec4,
        has_texture: u32,
        second_uv: u32,
        /// The map's, in texels.
        side: f32,
        unused: u32,
    }

    /// Where a local light is: the sum of both parts.
    struct LightPosition {
        high: Vec3,
        /// How far from there it reaches.
        reach: f32,
        low: Vec3,
        unused: u32,
    }

    /// How a light is turned. A point light has none unless it has a pattern.
    struct LightAxes {
        forward: Vec3,
        /// Up is right times forward, times this: -1 on a mirrored node.
        up_sign: f32,
        right: Vec3,
        unused: u32,
    }

    /// A point, spot or rect light. Colours include its power.
    struct LightRecord {
        diffuse: Vec3,
        flags: u32,
        specular: Vec3,
        light_mask: u32,
        /// Constant, linear, quadratic, and 1 / range² if the range is smooth.
        attenuation: Vec4,
        /// A cone's cos(outer / 2), 1 / (cos(inner / 2) - cos(outer / 2)), falloff and near clip; a rect's half size.
        shape: Vec4,
        range: f32,
        visibility_flags: u32,
        exclusion: u32,
        /// Its first extra word.
        extra: u32,
    }

    /// A local light as one view sees it: all that the resolve needs of a simple one. Entry 0 is all zeros.
    struct ViewLight {
        position: Vec3,
        /// 1 / range⁴ if the range is smooth.
        per_range_fourth: f32,
        forward: Vec3,
        /// The first two values of `LightRecord::shape`.
        shape_x: f32,
        color: Vec3,
        shape_y: f32,
        /// How far it reaches from its position, and how far its shape does. Both leave room for rounding.
        reach: f32,
        extent: f32,
        /// The slot of the one node in its scope. NONE if it has no lists, or is intricate.
        scope_node: u32,
        /// In the scene's tables.
        index: u32,
    }

    /// Where a local light is on screen.
    struct LightBounds {
        /// The first and last pixel that it can touch, with Y in the high half.
        first_pixel: u32,
        last_pixel: u32,
        depths: Vec2,
    }

    /// What a light's shadows have in common, whatever its kind.
    struct ShadowRules {
        depth_bias: f32,
        normal_bias: f32,
        far_distance: f32,
        /// How far rounding can move a point of the largest triangle.
        position_error: f32,
    }

    /// A directional or ambient light that shines in the view.
    struct GlobalLight {
        diffuse: Vec3,
        flags: u32,
        specular: Vec3,
        light_mask: u32,
        to_light: Vec3,
        extra: u32,
        shadow: ShadowRules,
        first_cascade: u32,
        cascade_count: u32,
        /// The depths in the view past which its first cascade, and its first two, hold nothing.
        cascade_ends: Vec2,
        /// Their values are the coordinates in its cookie.
        cookie_planes: [Vec4; 2],
    }

    struct Cascade {
        /// The surfaces that it serves.
        sphere: Vec4,
        /// Planes whose values are the texel's X and Y, before wrapping, and the stored depth.
        texel_x: Vec4,
        texel_y: Vec4,
        depth: Vec4,
        /// X, Y, layer and side in the atlas.
        tile: Vec4,
        texel_size: f32,
        /// Casters with a stored depth under this are past the far clip.
        least_depth: f32,
        /// It lasts one frame, so it is drawn only where the view reads it, and has no summaries.
        is_fleeting: u32,
        /// One over the sphere's radius, squared.
        per_radius_squared: f32,
    }

    /// Two parallel planes around all the texels that a filter can read from within one cell.
    struct ShadowSummary {
        slope: Vec2,
        /// Their stored depths at the cell's middle.
        low: f32,
        high: f32,
    }

    /// One group's share of a rectangle of cells to summarize. Cells wrap within the tile.
    struct SummaryJob {
        /// X, Y, layer and side in the atlas.
        tile: UVec4,
        first: UVec2,
        size: UVec2,
        /// The cells that earlier groups take.
        skipped: u32,
        unused: [u32; 3],
    }

    /// The maps of one local light: one along `forward`, or a cube of them.
    struct LocalShadow {
        right: Vec3,
        /// Texels for each unit of a direction's tangent.
        focal: f32,
        forward: Vec3,
        near: f32,
        rules: ShadowRules,
        /// X / 16, Y / 16 and layer in the atlas, 10 bits each, or NONE. The order is +Z, -Z, +X, -X, +Y, -Y.
        faces: [u32; 6],
        face_count: u32,
        side: u32,
        least_depth: f32,
        /// The atlas could not give it the texels that it asked for.
        starved: u32,
        unused: UVec2,
    }

    /// The depths of a tile's pixels. `nearest` exceeds `farthest` if it has none.
    struct TileDepth {
        nearest: f32,
        farthest: f32,
        /// Which of 32 equal steps between those hold a pixel. Only fine tiles have it.
        steps: u32,
        /// Which eighths of an octave hold a pixel, wrapped around.
        octaves: u32,
    }

    /// Bounds the tangent planes of a fine tile's pixels, so that a light below all of them can be left out.
    struct TilePlanes {
        anchor: Vec3,
        /// The most that the anchor is above any plane.
        height: f32,
        /// The box around the normals, which are not of unit length.
        normal: Vec3,
        unused: u32,
        spread: Vec3,
        unused_too: u32,
    }

    /// The lights of a tile's children: light indices, and for each child a bit for each of them.
    struct TileList {
        indices: u32,
        masks: u32,
        /// Entries. The words have a bit for each.
        count: u32,
        /// From one child's words to the next's. It is 0 where the pool had no room, and all share the tile's own.
        mask_stride: u32,
    }

    /// The entries in the pool that a fine tile's two light loops walk, each as first and one past the last.
    struct FineList {
        simple: UVec2,
        general: UVec2,
    }

    /// `VkDispatchIndirectCommand`, and how many of its groups have work.
    struct Dispatch {
        groups: UVec3,
        count: u32,
    }

    /// What the passes of one view count for the CPU.
    struct Totals {
        /// By level.
        blocks_wanted: [u32; 4],
        lights_in_view: u32,
        instances_drawn: u32,
        triangles_drawn: u32,
        shadow_triangles_drawn: u32,
        fine_words_wanted: u32,
        unused: [u32; 3],
    }

    struct WideCount {
        low: u32,
        high: u32,
    }

    /// What the passes that run only for a counted view add up.
    struct Census {
        tiles_by_lights: [u32; 16],
        most_lights: u32,
        pixels_drawn: u32,
        /// The lists' lengths, summed over tiles, over pixels, and over the pixels that show a surface.
        listed_in_tiles: WideCount,
        listed_in_pixels: WideCount,
        evaluations: WideCount,
        /// In the view's chunks, in its frustum, within their limits, and drawn late.
        instances: [u32; 4],
        triangles: [WideCount; 4],
    }

    /// Up to a group's columns of a part of the shadow atlas, in the pixels of its debug view.
    struct AtlasPatch {
        /// A stored depth d is shown as (x + y d) / (z + w d).
        grey: Vec4,
        first: UVec2,
        end: UVec2,
        layer_corner: UVec2,
        layer_side: u32,
        layer: u32,
    }

    /// How a view has changed since its last frame.
    struct MotionUniforms {
        /// From clip space, with jitter, to what the last frame's adds to it, without.
        change_from_clip: Mat4,
        /// Relative to the last camera, and without jitter.
        past_clip_from_relative: Mat4,
        past_camera_high: Vec3,
        /// This frame's exposure over the last one's.
        exposure_ratio: f32,
        past_camera_low: Vec3,
        has_past_picture: u32,
        /// Adding it takes the jitter out of clip space.
        clip_jitter: Vec2,
        past_size: Vec2,
    }

    struct MotionConstants {
        /// Added to an instance's slot, it gives its `PastInstance`.
        past_from_instance: u32,
        /// Whether occlusion culling has left a bit for each visible instance.
        knows_visible: u32,
        /// The scene's, in the view's last frame.
        past_time: f32,
    }

    struct MeterConstants {
        /// Samples along X and Y.
        grid: UVec2,
        range: Vec2,
        compensation: f32,
        /// The share of the gap to close.
        step: f32,
        has_past: u32,
        unused: u32,
    }

    struct Metered {
        exposure: f32,
        /// It has had a picture that was neither black nor burnt out, and adapts slowly from then on.
        is_settled: u32,
    }

    /// A vertex of a rigged mesh, at rest.
    struct RigVertex {
        position: Vec3,
        /// Its first `MorphOffset`, and below one past its last.
        first_offset: u32,
        /// As the vertex streams hold them.
        surface: UVec4,
        detail: [u32; 6],
        end_offset: u32,
        unused: u32,
    }

    /// Four joints and their weights, in 16 bits each.
    struct PackedInfluences {
        joints: UVec2,
        weights: UVec2,
    }

    /// What one morph target adds to one vertex. The directions are half floats.
    struct MorphOffset {
        position: Vec3,
        target: u32,
        normal: UVec2,
        tangent: UVec2,
    }

    /// Where a rig's three lists start, each in its own items.
    struct RigPlace {
        first_vertex: u32,
        first_influences: u32,
        first_offset: u32,
        /// `PackedInfluences` for each vertex.
        sets: u32,
    }

    /// A run of vectors: three rows for each joint, and then one for each weight.
    struct PosePlace {
        first: u32,
        joint_count: u32,
        weight_count: u32,
    }

    /// An instance as a view's last frame had it.
    struct PastInstance {
        instance: Instance,
        rig: RigPlace,
        pose: PosePlace,
        /// Its vertex offset, or NONE if its pose is the same.
        posed_from: u32,
    }

    /// Some vertices of one mesh to pose.
    struct DeformJob {
        rig: RigPlace,
        pose: PosePlace,
        first_group: u32,
        first_vertex: u32,
        count: u32,
        /// Where they go in the vertex streams.
        destination: u32,
        is_flat: u32,
    }

    struct DeformConstants {
        job_count: u32,
        group_count: u32,
    }

    struct OutputConstants {
        /// The share of the image that the view uses.
        uv_scale: Vec2,
        is_metered: u32,
        unused: u32,
        tone_map: u32,
        encode_srgb: u32,
    }

    /// Where `count` of a host's values are, and where they go.
    struct Repacking {
        count: u32,
        first_byte: u32,
        stride: u32,
        kind: u32,
        component_bytes: u32,
        /// 0 writes the attribute's default.
        components: u32,
        packing: u32,
        first_word: u32,
        words_apart: u32,
        last_vertex: u32,
    }
}
