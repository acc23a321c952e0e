// Lucerna's C API, for 64-bit hosts. Generated from renderer/capi by `.ci/header`: do not edit.
//
// Errors     Every call returns a status, and luc_error_message says why one failed. A failed edit changes nothing.
// Structs    One that starts with `size` may grow at its end. Start it with its init call, or, if the library fills
//            it, set `size` to its sizeof. A newer library gives the fields that the host lacks their defaults.
// Handles    They are numbers, and 0 is none. One whose item is gone is refused, and never leads to a newer item.
// Pointers   None is kept after the call. Null is refused unless the call says otherwise or its count is 0.
// Lists      A call with a `capacity` writes at most that many entries, and sets `count` to how many there are.
// Threads    Any thread may call. A scene takes one edit, or any number of readers, at a time: an open frame and a
//            query are readers. A view or a renderer takes one call at a time. No call waits for these; it gives
//            LUC_STATUS_BUSY.

#ifndef LUCERNA_H
#define LUCERNA_H

#include <stddef.h>
#include <stdint.h>
#include <vulkan/vulkan_core.h>

// How a call ended. `luc_error_message` says more about any but `LUC_STATUS_OK`.
typedef enum {
    // It did what was asked.
    LUC_STATUS_OK = 0,
    // A pointer that is needed is null or misaligned.
    LUC_STATUS_BAD_POINTER = 1,
    // A handle is null, or its item has been removed or destroyed.
    LUC_STATUS_STALE_HANDLE = 2,
    // A struct's `size` is not set, or is that of a newer header than the library's.
    LUC_STATUS_BAD_SIZE = 3,
    // A value is outside its range, or does not suit the item.
    LUC_STATUS_BAD_VALUE = 4,
    // An open frame or another thread is using the scene, view or renderer.
    LUC_STATUS_BUSY = 5,
    // The call is out of order, such as a stage before one that it reads from.
    LUC_STATUS_OUT_OF_ORDER = 6,
    // The device lacks something, or was made without it.
    LUC_STATUS_UNSUPPORTED = 7,
    // Something is larger than the device or the renderer takes.
    LUC_STATUS_TOO_LARGE = 8,
    // Device memory could not be had.
    LUC_STATUS_OUT_OF_MEMORY = 9,
    // The device is lost. The scene and its views can go on with a new renderer.
    LUC_STATUS_DEVICE_LOST = 10,
    // Another Vulkan call failed.
    LUC_STATUS_VULKAN_FAILED = 11,
    // A fault in Lucerna itself. Destroy what the call was given.
    LUC_STATUS_INTERNAL = 12,
} LucStatus;

// 0 is false, and any other value is true.
typedef uint32_t LucBool;

// What a mesh's indices describe. Lines and points are a pixel wide, cast no shadow, and cost as blending does.
typedef uint32_t LucTopology;

// A mesh. Every array but `positions` may be null, and has one entry a vertex. All are copied.
typedef struct {
    // The struct's size in bytes.
    size_t size;
    // Up to 2 to the 28th.
    size_t vertex_count;
    // 3 floats each, in the node's space.
    const float *positions;
    // 3 floats each. Without them, each triangle is flat.
    const float *normals;
    // 4 floats each: the direction of +U, and the sign that makes cross(normal, tangent) point up the image. Without
    // them, they are made from the first UV set.
    const float *tangents;
    // The two UV sets, 2 floats each; (0, 0) is a texture's top left corner.
    const float *uvs[2];
    // 4 floats each: linear colour and alpha, which multiply the base colour.
    const float *colors;
    // Without them, the vertices are taken in order.
    const uint32_t *indices;
    // How many there are.
    size_t index_count;
    // From its front, a triangle is counter-clockwise in a right-handed world and clockwise in a left-handed one.
    // True is for the other habit. Default: false.
    LucBool reverse_winding;
    // Lines and points with no normals need an unlit material. Default: triangles.
    LucTopology topology;
} LucMeshData;

// A mesh, an image or the like that is ready for any number of scenes, until `luc_prepared_destroy`.
typedef struct {
    // 0 is none.
    uint64_t bits;
} LucPrepared;

// How a texture's texels are stored. A device without `textureCompressionBC` gets blocks decoded as they are uploaded.
typedef uint32_t LucTextureFormat;

// An image, top row first, which is copied.
typedef struct {
    // The struct's size in bytes.
    size_t size;
    // One mipmap or more, largest first, with no gaps.
    const uint8_t *texels;
    // How many bytes there are.
    size_t byte_count;
    // In texels, from 1 to 16,384.
    uint32_t width;
    // In texels, from 1 to 16,384.
    uint32_t height;
    // True for colours, and false for normals, roughness and occlusion. Default: true.
    LucBool srgb;
    // Whether RGBA of one mipmap gets the others made, which take a third more memory. Default: true.
    LucBool make_mipmaps;
    // If above 0, the same share of each mipmap that is made passes this alpha, so leaves stay as dense. Default: 0.
    float alpha_cutoff;
    // Default: `LUC_FORMAT_RGBA8`.
    LucTextureFormat format;
} LucTextureData;

// A scene, from `luc_scene_create`.
typedef struct {
    // 0 is none.
    uint64_t bits;
} LucScene;

// A mesh of one scene.
typedef struct {
    // 0 is none.
    uint64_t bits;
} LucMeshId;

// A texture of one scene.
typedef struct {
    // 0 is none.
    uint64_t bits;
} LucTextureId;

// An affine transform.
typedef struct {
    // Where the origin goes, in world units.
    double translation[3];
    // Rotation, scale and shear: where X goes, then Y, then Z.
    float linear[9];
    // Ignored.
    uint32_t padding;
} LucTransform;

// A projection whose width follows from the picture's aspect.
typedef struct {
    // The whole vertical angle, in radians; 0 gives parallel rays. Default: 60 degrees.
    float vertical_fov;
    // With parallel rays, the picture's height in world units. Default: 1.
    float height;
    // The nearest depth drawn, in world units. Default: 0.1.
    float near_plane;
    // The farthest. It may be infinite unless rays are parallel. Default: infinite.
    float far_plane;
} LucLens;

// The depths that a host's projection gives to its near plane and its far plane.
typedef uint32_t LucDepthRange;

// Where a view looks from, and how it projects.
typedef struct {
    // The struct's size in bytes.
    size_t size;
    // It faces the scene's `forward`. Scale and shear are ignored. Default: the identity.
    LucTransform transform;
    // How it projects.
    LucLens lens;
    // If not null, 16 numbers with the translation in the 13th to the 15th. This and `clip_from_view` then take the
    // place of `transform` and `lens`, and view space may have any axes and hand. Default: null.
    const double *view_from_world;
    // 16 numbers in the same order. Default: null.
    const float *clip_from_view;
    // That of `clip_from_view`. Default: `LUC_DEPTH_ZERO_TO_ONE`.
    LucDepthRange depth_range;
    // Whether `clip_from_view` has +Y at the picture's top, as in Direct3D and OpenGL. Default: false.
    LucBool y_up;
    // A world plane (n, d) in place of the near plane: only what has dot(n, p) + d >= 0 is drawn. Default: 0, none.
    double clip_plane[4];
} LucCamera;

// What kind of thing a renderer needs or can use.
typedef uint32_t LucNeedKind;

// Something that a renderer needs or can use, beside Vulkan 1.3 and a graphics and compute queue.
typedef struct {
    // As the Vulkan specification spells it. The text is never freed.
    const char *name;
    // What it is.
    LucNeedKind kind;
    // The least value that it must have: 1 for a required feature or extension, and 0 for an optional one.
    uint32_t least;
} LucNeed;

// The memory that one buffer or image needs.
typedef struct {
    // The struct's size in bytes.
    size_t size;
    // How many bytes.
    uint64_t bytes;
    // What their offset must be a multiple of.
    uint64_t alignment;
    // The memory types that will do.
    uint32_t memory_type_bits;
    // True asks for host-visible, host-coherent memory that stays mapped. False prefers device-local memory.
    LucBool mapped;
    // True for a buffer and false for an image of optimal tiling, for `bufferImageGranularity`.
    LucBool linear;
    // What it is for.
    char purpose[44];
} LucMemoryRequest;

// Memory that the host hands out. The renderer binds it, and never maps or frees it itself.
typedef struct {
    // The block that it lies in.
    VkDeviceMemory memory;
    // Where it starts in the block, in bytes.
    uint64_t offset;
    // Its first byte, if it was to be mapped.
    void *mapped;
    // Whatever the host needs to free it.
    uint64_t key;
} LucMemory;

// A device that the host lends to a renderer, which never destroys, submits to or waits on any of it.
//
// Callbacks run on the thread that calls the renderer. They must not throw, nor call that renderer.
typedef struct {
    // The struct's size in bytes.
    size_t size;
    // The loader's entry point. Lucerna does not link to Vulkan.
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    // Made for Vulkan 1.3 or later.
    VkInstance instance;
    // The physical device.
    VkPhysicalDevice physical_device;
    // The device.
    VkDevice device;
    // What the device was made from, which tells its features and extensions. Default: null.
    const VkDeviceCreateInfo *create_info;
    // Or else the names of those features and extensions. With neither, it has the required ones. Default: none.
    const char *const *enabled;
    // How many names there are.
    size_t enabled_count;
    // A cache for the renderer's pipelines. Default: null.
    VkPipelineCache pipeline_cache;
    // The family of the queue that will run the renderer's commands. Default: 0.
    uint32_t queue_family;
    // The family of a second queue, for `luc_frame_cull_lights_in`. Default: `VK_QUEUE_FAMILY_IGNORED`, none.
    uint32_t compute_queue_family;
    // Whether the instance has `VK_EXT_debug_utils`, for names and labels. Default: false.
    LucBool debug_utils;
    // With a count of n, the host promises that at most n - 1 of the renderer's frames still run when it begins
    // another, and older ones retire by themselves. Default: 0, and the host calls `luc_renderer_retire`.
    uint32_t frames_in_flight;
    // The most samples of a texture read; 1 is off. It needs `samplerAnisotropy`. Default: 0, which is 8 on a GPU.
    uint32_t anisotropy;
    // Ignored.
    uint32_t padding;
    // Passed to each callback. Default: null.
    void *user;
    // Gives all device and staging memory. Default: null, an allocator of the renderer's own.
    VkResult (*allocate)(void *user, const LucMemoryRequest *request, LucMemory *memory);
    // Takes it back, once the device has finished with it. Set both or neither.
    void (*release)(void *user, const LucMemory *memory);
    // Takes messages. `level` is 1 for an error, 2 for a warning, and up to 5 for less. Default: null.
    void (*log)(void *user, uint32_t level, const char *message);
} LucDevice;

// A part of a view's rendering. `luc_frame_render` records them in this order.
typedef uint32_t LucStage;

// A renderer, from `luc_renderer_create`.
typedef struct {
    // 0 is none.
    uint64_t bits;
} LucRenderer;

// A view, from `luc_view_create`.
typedef struct {
    // 0 is none.
    uint64_t bits;
} LucView;

// A host's image that takes a view's picture. The rest of the image is left as it is.
typedef struct {
    // The struct's size in bytes.
    size_t size;
    // It needs colour attachment usage, one mipmap, one layer and one sample.
    VkImage image;
    // A 2D view of it.
    VkImageView view;
    // The view's format. A float format gets linear values, and any other gets sRGB.
    VkFormat format;
    // Where the picture's top left corner goes, in pixels. Default: 0, 0.
    uint32_t offset[2];
    // The layout that it is in. Default: undefined, for contents that do not matter.
    VkImageLayout layout_in;
    // The layout to leave it in. Default: that of a colour attachment.
    VkImageLayout layout_out;
    // Ignored.
    uint32_t padding;
} LucTarget;

// Something that a stage hands to later ones, and to the host.
typedef uint32_t LucResource;

// One of the renderer's images, which lives until the frame has retired. It has one mipmap, and can be sampled.
typedef struct {
    // The struct's size in bytes.
    size_t size;
    // The image.
    VkImage image;
    // A view of all of it.
    VkImageView view;
    // Its format.
    VkFormat format;
    // The layout that it is in. A host that changes it puts it back before its next call.
    VkImageLayout layout;
    // Its width and height in texels. A view's pixels start at its top left corner.
    uint32_t extent[2];
} LucStageImage;

// A node of one scene.
typedef struct {
    // 0 is none.
    uint64_t bits;
} LucNode;

// A request to draw one object that has `drawn_by_host`. Depth is `D32_SFLOAT`, tested with `GREATER_OR_EQUAL`.
typedef struct {
    // The struct's size in bytes.
    size_t size;
    // It is in a render pass, with viewport and scissor set. Leave those two as they are.
    VkCommandBuffer commands;
    // The object's node.
    LucNode node;
    // True for a shadow map, which has only depth and takes both faces. False for the G-buffer, whose one colour
    // attachment is `R32G32B32A32_UINT`.
    LucBool is_shadow;
    // Whether the pipeline must clamp depth.
    LucBool clamp_depth;
    // How the G-buffer sees a triangle's front.
    VkFrontFace front_face;
    // For `Fragment::surface` in GLSL.
    uint32_t surface;
    // From the node's space to Vulkan's clip space, column by column.
    float clip_from_local[16];
    // From the node's space to the world's axes, with the origin at the camera or at the shadow map's anchor.
    float relative_from_local[16];
} LucHostDraw;

// Light from all around, which can also be the sky.
typedef struct {
    // The struct's size in bytes.
    size_t size;
    // From `luc_environment_prepare`. Default: none, no environment.
    LucPrepared map;
    // Multiplies the image, to give nits. Default: 1.
    float intensity;
    // A quaternion, X, Y, Z and W, that turns the image in the world. Default: the identity.
    float rotation[4];
    // Whether it is seen where nothing is drawn. Default: true.
    LucBool sky;
    // It lights an object only if their masks share a bit. Default: all bits.
    uint32_t light_mask;
    // Ignored.
    uint32_t padding;
} LucEnvironment;

// What shapes a light beside its cone. Either makes the view use its dearest resolve shader.
typedef struct {
    // The struct's size in bytes.
    size_t size;
    // From `luc_cookie_prepare`. Default: none.
    LucPrepared cookie;
    // From `luc_profile_prepare`. Default: none.
    LucPrepared profile;
    // The width and height of one repeat of a directional light's cookie, in world units. Default: 1 by 1.
    float cookie_size[2];
} LucLightPattern;

// A box along the world's axes, in world units. It is empty if `low` is above `high`.
typedef struct {
    // The least X, Y and Z.
    double low[3];
    // The greatest.
    double high[3];
} LucBounds;

// A run of values in a host's buffer, which has storage usage. A null buffer is none.
typedef struct {
    // The buffer.
    VkBuffer buffer;
    // Where the first value is, in bytes: a multiple of a component's size.
    uint64_t offset;
    // From one value to the next, in bytes: a multiple of a component's size, up to 2048.
    uint32_t stride;
    // For indices, `R16_UINT` or `R32_UINT`. For the rest, two to four components in RGBA order, of 32-bit `SFLOAT`,
    // 16-bit `SFLOAT`, `SNORM` or `UNORM`, or 8-bit `SNORM` or `UNORM`.
    VkFormat format;
} LucLentValues;

// Where an external mesh's triangles are. All but `size` is zero by default, and all but two may stay so.
typedef struct {
    // The struct's size in bytes.
    size_t size;
    // In the node's space.
    LucLentValues positions;
    // Three for each triangle.
    LucLentValues indices;
    // Without them, each triangle is flat.
    LucLentValues normals;
    // A normal texture needs them.
    LucLentValues tangents;
    // The two UV sets.
    LucLentValues uvs[2];
    // Linear colour and alpha.
    LucLentValues colors;
} LucLentMesh;

// A host's buffers or image that a renderer reads, until `luc_loan_destroy`.
typedef struct {
    // 0 is none.
    uint64_t bits;
} LucLoan;

// A light's kind.
typedef uint32_t LucLightKind;

// When a light or an object counts. All zero is the default.
typedef struct {
    // Whether `visibility_flags` takes the place of the scene's.
    LucBool has_visibility_flags;
    // Tested against a view's visibility mask, and an object's against a light's caster mask.
    uint32_t visibility_flags;
    // Whether `query_flags` takes the place of the scene's.
    LucBool has_query_flags;
    // Tested against a query's mask.
    uint32_t query_flags;
    // Hidden when farther from the camera than this plus its radius, in world units. 0 is off.
    float rendering_distance;
    // Hidden when the diameter of its bounding sphere covers fewer pixels than this. 0 is off.
    float min_pixel_size;
} LucRules;

// A light of any kind. Its place and direction are its node's.
typedef struct {
    // The struct's size in bytes.
    size_t size;
    // Default: a point.
    LucLightKind kind;
    // The linear colour of diffuse light. Default: white.
    float diffuse[3];
    // The linear colour of highlights. Default: white.
    float specular[3];
    // Multiplies both colours. With the default coefficients, a point's or a spot's is in candela. Default: 1.
    float power;
    // In world units. A local light costs the pixels within it. Default: infinite.
    float range;
    // c, l and q in 1 / (c + l d + q d d), with d in metres. Default: 0, 0, 1; for a rect 1, 0, 0.
    float attenuation[3];
    // Whether the light fades to nothing at its range. Default: true.
    LucBool smooth_range;
    // A spot has full strength inside this whole angle, in radians. Default: 30 degrees.
    float spot_inner;
    // A spot gives no light outside this whole angle, in radians. Default: 40 degrees.
    float spot_outer;
    // The exponent of the fade between them; 0 gives a hard cone. Default: 2, which costs the least.
    float spot_falloff;
    // What is nearer than this along a spot's axis is unlit, in world units. Default: 0, off.
    float spot_near_clip;
    // A rect's width and height, in world units. Default: 1 by 1.
    float rect_size[2];
    // The light reaches an object only if their masks share a bit. Default: all bits.
    uint32_t light_mask;
    // Whether it has shadow maps. Default: true for a directional light, else false.
    LucBool cast_shadows;
    // An object casts its shadow only if its visibility flags share a bit with this. Default: all bits.
    uint32_t caster_mask;
    // Who sees it.
    LucRules rules;
} LucLight;

// How one light's shadows are drawn. Lengths are in world units; a negative one, or a count of 0, is derived.
typedef struct {
    // The struct's size in bytes.
    size_t size;
    // Shadows are at full strength up to this distance from the camera. Default: -1, the scene's.
    float far_distance;
    // What is nearer to the light than this casts no shadow. Default: -1.
    float near_clip;
    // What is farther from the light than this casts no shadow. Default: -1.
    float far_clip;
    // How far a surface moves toward the light before the test, in shadow texels. Default: 0.5.
    float depth_bias;
    // How far a surface moves along its normal before the test, in shadow texels. Default: 0.25.
    float normal_bias;
    // Multiplies the resolution that a local light asks of the atlas. Default: 1.
    float priority;
    // The side of a cascade, or the most for a local light's face: a power of two from 16 to 8192. Default: 0.
    uint32_t resolution;
    // How many cascades a directional light has, up to 8. Default: 0.
    uint32_t cascade_count;
    // The distances from the camera at which each cascade but the last ends. Default: none, a constant ratio apart.
    const float *splits;
    // How many there are.
    size_t split_count;
} LucShadowSettings;

// Which of a light's two lists a node is on.
typedef uint32_t LucListing;

// How a surface answers light.
typedef uint32_t LucShading;

// What a surface does with its alpha.
typedef uint32_t LucAlphaMode;

// How texels, or mipmaps, are blended.
typedef uint32_t LucFilter;

// What lies outside a texture's edges.
typedef uint32_t LucWrap;

// A texture as one material uses it.
typedef struct {
    // Default: none.
    LucTextureId texture;
    // When a texel is larger than a pixel. Default: linear.
    LucFilter magnify;
    // When a texel is smaller than a pixel. Default: linear.
    LucFilter minify;
    // Between mipmaps. Default: linear.
    LucFilter mipmaps;
    // Along U and V. Default: repeat.
    LucWrap wrap[2];
    // Which of the mesh's UV sets, 0 or 1. Default: 0.
    uint32_t uv_set;
    // Applied to the UVs: where U goes, where V goes, and an offset. Default: the identity.
    float transform[6];
} LucTextureRef;

// A surface's look. Colours are linear, and each texture multiplies its factor.
typedef struct {
    // The struct's size in bytes.
    size_t size;
    // Default: physical.
    LucShading shading;
    // Colour and alpha. Default: white.
    float base_color[4];
    // Physical: 0 is a dielectric and 1 a metal. Default: 0.
    float metallic;
    // Physical: from 0 to 1. Default: 0.5.
    float roughness;
    // Classic: the colour of the highlight. Default: black.
    float specular[3];
    // Classic: the highlight's exponent; 0 turns it off. Default: 0.
    float shininess;
    // Whether ambient lights multiply `ambient`, and not the base colour. Default: false.
    LucBool has_ambient;
    // Default: black.
    float ambient[3];
    // Radiance added on top of the lit colour. Default: black.
    float emissive[3];
    // Multiplies the normal texture's X and Y. Default: 1.
    float normal_scale;
    // How much of the occlusion texture applies, from 0 to 1. Default: 1.
    float occlusion_strength;
    // Default: opaque.
    LucAlphaMode alpha_mode;
    // For `LUC_ALPHA_MASK`. Default: 0.5.
    float alpha_cutoff;
    // Whether back faces are drawn. Both faces always cast shadows. Default: false.
    LucBool double_sided;
    // The share of diffuse light that goes straight through, from 0 to 1. Any costs as blending does. Default: 0.
    float transmission;
    // Colour and alpha.
    LucTextureRef base_color_texture;
    // Roughness in green and metallic in blue.
    LucTextureRef metallic_roughness_texture;
    // Tangent-space normals, green up.
    LucTextureRef normal_texture;
    // In red, the share of ambient light that arrives.
    LucTextureRef occlusion_texture;
    // Emitted colour.
    LucTextureRef emissive_texture;
    // Transmission, in red. With it, the occlusion texture is not used.
    LucTextureRef transmission_texture;
    // Custom code, from `luc_material_shader_prepare`. Default: none, and the fields below are ignored.
    LucPrepared shader;
    // What `material_parameter` gives, 4 floats each. Default: none.
    const float *parameters;
    // How many there are, at most 256.
    size_t parameter_count;
    // How far the vertex code moves a vertex, in the mesh's own units. Bounds grow by it. Default: 0.
    float reach;
    // Whether the code follows the scene's time. Shadows that depend on it are then redrawn with it. Default: false.
    LucBool animated;
} LucMaterial;

// A material of one scene.
typedef struct {
    // 0 is none.
    uint64_t bits;
} LucMaterialId;

// A position, in world units.
typedef struct {
    // X, Y and Z.
    double xyz[3];
} LucPoint;

// One mesh drawn with one material.
typedef struct {
    // The triangles.
    LucMeshId mesh;
    // Their look.
    LucMaterialId material;
} LucPart;

// What an object draws in place of its own parts while it is small on screen.
typedef struct {
    // The meshes and their materials.
    const LucPart *parts;
    // How many there are.
    uint32_t part_count;
    // It takes over once the diameter of the object's bounding sphere covers fewer pixels than this.
    float below_pixels;
} LucDetailLevel;

// Which view an object shows in place of its materials' emission. It costs a view of its part of the screen.
typedef uint32_t LucSecondaryKind;

// What a node draws.
typedef struct {
    // The struct's size in bytes.
    size_t size;
    // The meshes and their materials. Default: none.
    const LucPart *parts;
    // How many there are.
    size_t part_count;
    // Ever coarser stand-ins, with falling sizes. Default: none.
    const LucDetailLevel *detail_levels;
    // How many there are.
    size_t detail_level_count;
    // A light reaches the object only if their masks share a bit. Default: all bits.
    uint32_t light_mask;
    // Whether it casts shadows and blocks probes. Default: true.
    LucBool cast_shadows;
    // Whether shadows fall on it. Default: true.
    LucBool receive_shadows;
    // The render queue, 0 to 105. Where surfaces coincide, the higher queue shows. Default: 50.
    uint16_t queue;
    // Orders objects within a queue in the same way. Default: 100.
    uint16_t priority;
    // Who sees it.
    LucRules rules;
    // Default: none.
    LucSecondaryKind secondary;
    // Multiplies the secondary view's radiance. Default: white.
    float secondary_tint[3];
    // A portal's exit, or a widget's camera. Once it is removed, the surface shows black.
    LucNode secondary_node;
    // How a widget's camera projects.
    LucLens widget_lens;
    // The most pixels of a widget's picture, across and down. Default: 512 by 512.
    uint32_t widget_size[2];
    // Whether the host draws it, through `luc_renderer_set_host_draws`. Its parts then stand in for its bounds and
    // for queries. Default: false.
    LucBool drawn_by_host;
    // Ignored.
    uint32_t padding;
} LucObject;

// Four joints that pull on a vertex.
typedef struct {
    // Places in the list of `luc_node_set_joint_transforms`.
    uint16_t joints[4];
    // From 0 up. A vertex's weights are scaled to sum to 1.
    float weights[4];
} LucInfluences;

// What a morph target adds to each vertex at a weight of 1. Each array is null, or has 3 floats a vertex.
typedef struct {
    // In the node's space.
    const float *positions;
    // Added to unit normals.
    const float *normals;
    // Added to unit tangents.
    const float *tangents;
} LucMorphTarget;

// How a mesh can be deformed. All but `size` is zero by default. All is copied.
typedef struct {
    // The struct's size in bytes.
    size_t size;
    // Up to eight joints a vertex. Each array is null, or has one entry a vertex.
    const LucInfluences *influences[2];
    // The morph targets.
    const LucMorphTarget *targets;
    // How many there are, at most 4,096.
    size_t target_count;
} LucRig;

// Which lights and objects a query counts. Null stands for the defaults in every call.
//
// The first query after a change to the scene pays for that change. Any number of threads can ask at once.
typedef struct {
    // The struct's size in bytes.
    size_t size;
    // Only those whose query flags share a bit with this. In a probe, it picks the blockers. Default: all bits.
    uint32_t query_mask;
    // Only those whose visibility flags share a bit with this, as in a view. Default: all bits.
    uint32_t visibility_mask;
    // The perspective whose exclusions apply, such as "direct.primary". Default: null, none.
    const char *perspective;
    // In a probe, local lights farther than this do not count, in world units. Default: infinite.
    double radius;
    // In a probe, a surface this near to either end of a line does not block it, in world units. Default: 0.001.
    double tolerance;
    // In a probe, a node whose subtree does not block. Default: none.
    LucNode owner;
    // A probe counts only the lights whose scopes and masks let them light this node. Default: none, all count.
    LucNode lit_as;
    // Whether a probe counts directional lights. Default: false.
    LucBool sun;
    // Whether a probe counts ambient lights. Default: false.
    LucBool ambient;
} LucQuery;

// What one light gives at a point.
typedef struct {
    // The light's node.
    LucNode light;
    // Its part of the total, in lux for physical lights: 0 if it is occluded.
    double illuminance;
    // What it would give with nothing in the way.
    double unoccluded;
    // In world units; 0 for a directional or an ambient light.
    double distance;
} LucLightShare;

// A light that a query found.
typedef struct {
    // The light's node.
    LucNode light;
    // From the centre of what was asked about, in world units; 0 for a directional or an ambient light.
    double distance;
} LucNearLight;

// What applies to all of a renderer's views.
typedef struct {
    // The struct's size in bytes.
    size_t size;
    // The bytes of new meshes and textures that one frame copies. Larger ones take several frames. Default: 4 MiB.
    uint64_t upload_budget;
    // A view's local lights share this many shadow texels squared, at 4 bytes each. Default: 4096.
    uint32_t shadow_atlas_size;
    // False redraws every shadow in every frame: the same picture, slowly. Default: true.
    LucBool shadow_cache;
    // Whether each pass is timed. That costs a software device up to a tenth. Default: false.
    LucBool time_passes;
    // Whether the device gathers the counters that cost time. Default: false.
    LucBool count;
    // How many of each view's dearest lights are named. Any but 0 costs a walk over all tiles. Default: 0.
    uint32_t rank_lights;
    // Whether the device counts each pass's work. It needs the feature `pipelineStatisticsQuery`. Default: false.
    LucBool pipeline_statistics;
} LucRendererSettings;

// What the newest retired frame did, and how many entries each of its lists has.
typedef struct {
    // The struct's size in bytes.
    size_t size;
    // Bytes of the scene that were copied to the device.
    uint64_t bytes_uploaded;
    // Bytes of device and staging memory that the renderer holds.
    uint64_t memory_bytes;
    // Pipelines built since the renderer was made.
    uint32_t pipelines_built;
    // For `luc_report_pass`. It is 0 without `time_passes`, and where the queue has no timestamps.
    uint32_t pass_count;
    // For `luc_report_view`. Secondary views come before the one that sees them.
    uint32_t view_count;
    // For `luc_report_memory`.
    uint32_t memory_count;
    // For `luc_report_light`. It is 0 without `rank_lights`.
    uint32_t light_count;
    // For `luc_report_statistics`. It is 0 without `pipeline_statistics`.
    uint32_t statistics_count;
    // How long before this call the first pass started, in milliseconds, for the host's own timeline. It is close only
    // with `VK_EXT_calibrated_timestamps`, and 0 where no pass was timed.
    double started_ms_ago;
} LucReport;

// How long the device took for one pass.
typedef struct {
    // The struct's size in bytes.
    size_t size;
    // The pass, as its debug label names it.
    char name[32];
    // Which of the frame's views it belongs to.
    size_t view;
    // When it started, in milliseconds after the frame's first pass did.
    double start_ms;
    // How long it took, in milliseconds.
    double ms;
} LucPassTime;

// What the device counted in one pass.
typedef struct {
    // The struct's size in bytes.
    size_t size;
    // The pass, as its debug label names it.
    char name[32];
    // Which of the frame's views it belongs to.
    size_t view;
    // Triangles, lines and points that were read.
    uint64_t primitives;
    // Runs of a vertex shader.
    uint64_t vertex_invocations;
    // Primitives that clipping left.
    uint64_t clipped_primitives;
    // Runs of a fragment shader.
    uint64_t fragment_invocations;
    // Threads of compute shaders.
    uint64_t compute_invocations;
} LucPassStatistics;

// What one view did. The fields from `listed_per_pixel` on are 0 without the setting `count`.
typedef struct {
    // The struct's size in bytes.
    size_t size;
    // Its width times its height.
    uint64_t pixels;
    // The scene's point, spot and rect lights that are shown.
    uint32_t lights_in_scene;
    // The directional and ambient lights that shine in the view.
    uint32_t global_lights;
    // Shadow texels that were redrawn.
    uint64_t shadow_texels_redrawn;
    // The same by cause: new map, light moved, refitted, caster changed, limit crossed, scrolled, cache off.
    uint64_t shadow_causes[7];
    // Local lights' maps, or cube faces, that had any texel redrawn.
    uint64_t shadow_faces_drawn;
    // The mean number of local lights in a pixel's list.
    double listed_per_pixel;
    // The mean number of lights that a pixel evaluates.
    double evaluations_per_pixel;
    // Pixels that show a surface of the G-buffer.
    uint64_t pixels_drawn;
    // Local lights whose bounds touch the view.
    uint32_t lights_in_view;
    // The length of the longest list of a tile.
    uint32_t most_lights_in_a_tile;
    // How many tiles have 0 lights, 1, 2 or 3, 4 to 7, and so on.
    uint32_t tile_histogram[16];
    // Instances in the scene, in chunks in view, in the frustum, within limits, drawn, and drawn late.
    uint32_t instances_by_stage[6];
    // Their triangles.
    uint64_t triangles_by_stage[6];
    // Triangles drawn to shadow maps.
    uint64_t shadow_triangles_drawn;
} LucViewCounters;

// The memory that the renderer holds for one purpose.
typedef struct {
    // The struct's size in bytes.
    size_t size;
    // What it is for.
    char purpose[32];
    // How many bytes.
    uint64_t bytes;
} LucMemoryUse;

// What one light cost in one view.
typedef struct {
    // The struct's size in bytes.
    size_t size;
    // Its node.
    LucNode light;
    // Which of the frame's views.
    size_t view;
    // The pixels that evaluate it.
    uint64_t evaluations;
    // The texels of its shadow maps that were redrawn.
    uint64_t shadow_texels_redrawn;
    // Its part of the cost of all the view's lights, from 0 to 1.
    double share;
} LucLightCost;

// What a scene's coordinates mean. Every position and length, in and out, is in the host's own axes and unit.
typedef struct {
    // The struct's size in bytes.
    size_t size;
    // The unit vector, in a node's own space, that lights and cameras face. Default: -Z.
    float forward[3];
    // The unit vector, across `forward`, that is a camera's top and a rect light's height. Default: +Y.
    float up[3];
    // Default: false.
    LucBool left_handed;
    // From 1 to 1000: 100 for centimetres. Attenuation coefficients, candela and lux stay in metres. Default: 1.
    float units_per_metre;
} LucConventions;

// What objects and lights use where they set no value of their own.
typedef struct {
    // The struct's size in bytes.
    size_t size;
    // Tested against a view's visibility mask and a light's caster mask. Default: all bits.
    uint32_t visibility_flags;
    // Tested against a query's mask. Default: all bits.
    uint32_t query_flags;
    // How far from the camera shadows are at full strength, in world units. Default: infinite.
    float shadow_far_distance;
    // Ignored.
    uint32_t padding;
} LucSceneDefaults;

// How exposed radiance becomes a colour for a display.
typedef uint32_t LucToneMap;

// What a view shows, and how. It may change in every frame.
typedef struct {
    // The struct's size in bytes.
    size_t size;
    // In pixels, at most 16,384. Memory is about 40 bytes a pixel. With 0, nothing is drawn. Default: 0.
    uint32_t width;
    // The same.
    uint32_t height;
    // Whose exclusions apply, such as "widget.primary". Default: null, which is "direct.primary".
    const char *perspective;
    // A bit for each render queue that is drawn, from queue 0 up. The others still cast shadows. Default: all.
    uint64_t queues[2];
    // Objects and lights show only if their visibility flags share a bit with this. Default: all bits.
    uint32_t visibility_mask;
    // Where in each pixel the sample is taken, in pixels from its centre. Default: 0.
    float jitter[2];
    // Multiplies radiance before it is stored: an upscaler's pre-exposure. Default: 1.
    float exposure;
    // Applied by `luc_frame_output`. Default: Khronos PBR Neutral.
    LucToneMap tone_map;
    // Whether radiance is stored in 32 bits a channel, and not 16. Costs 8 bytes a pixel. Default: false.
    LucBool full_precision;
    // False puts every light on every pixel: the same picture, slowly. Default: true.
    LucBool light_culling;
    // False also draws what is hidden behind other objects: the same picture. Default: true.
    LucBool occlusion_culling;
    // How deep mirrors, portals and screens nest; 0 turns them off. Default: 2.
    uint32_t secondary_depth;
    // Whether each local light's shape is drawn over the output. Default: false.
    LucBool show_lights;
    // Whether the boxes that instances are culled by are drawn over the output. Default: false.
    LucBool show_bounds;
    // After the transparents stage, the tiles list every light up to this depth, in world units, for the host's
    // particles and fog. It costs a second light culling. Default: 0.
    float air_depth;
    // What is shown in place of the picture, by a name that `lucerna render --debug-view` takes. Default: null, none.
    const char *debug_view;
    // The targets' width and height, up to which the size can change with no allocation. Default: 0, the size.
    uint32_t largest_size[2];
    // Added to the mipmap level of materials' textures, in steps of 0.25. Default: 0.
    float mip_bias;
    // Whether it has motion vectors. They cost 4 bytes a pixel, and a second drawing of what moved. Default: false.
    LucBool motion_vectors;
    // Whether the post stage blends frames over time, and sets the jitter. Costs 52 bytes a pixel. Default: false.
    LucBool anti_aliasing;
    // Whether the post stage meters the exposure. `exposure` then counts only as a start. Default: false.
    LucBool auto_exposure;
    // Stops to add to the metered exposure. Default: 0.
    float exposure_compensation;
    // The least and the most that it may be. Default: 1e-12 and 1e12.
    float exposure_range[2];
    // Seconds in which it closes all but 1/e of the gap to what it meters. Default: 0.4.
    float exposure_adaptation;
    // Seconds since the view's last frame. Default: 1/60.
    float elapsed;
    // Ignored.
    uint32_t padding;
} LucViewSettings;

// Three for each.
#define LUC_TOPOLOGY_TRIANGLES 0

// Two for each.
#define LUC_TOPOLOGY_LINES 1

// One for each.
#define LUC_TOPOLOGY_POINTS 2

// Red, green, blue and alpha, a byte each.
#define LUC_FORMAT_RGBA8 0

// Colour and one bit of alpha.
#define LUC_FORMAT_BC1 1

// Colour and alpha.
#define LUC_FORMAT_BC3 2

// Linear red alone.
#define LUC_FORMAT_BC4 3

// Linear red and green, for normals.
#define LUC_FORMAT_BC5 4

// Colour and alpha at high quality.
#define LUC_FORMAT_BC7 5

// 0 and 1, the ordinary depth of Vulkan and Direct3D.
#define LUC_DEPTH_ZERO_TO_ONE 0

// -1 and 1, as in OpenGL.
#define LUC_DEPTH_MINUS_ONE_TO_ONE 1

// 1 and 0, as Lucerna stores it.
#define LUC_DEPTH_REVERSED 2

// A member of one of Vulkan's feature structs.
#define LUC_NEED_FEATURE 0

// A device extension.
#define LUC_NEED_EXTENSION 1

// A member of `VkPhysicalDeviceLimits`.
#define LUC_NEED_LIMIT 2

// Culls and draws the opaque objects.
#define LUC_STAGE_GBUFFER 0

// Bins the lights into tiles. It has only compute work.
#define LUC_STAGE_LIGHT_CULLING 1

// Redraws the stale parts of shadow maps. It may come first.
#define LUC_STAGE_SHADOWS 2

// Lights the G-buffer.
#define LUC_STAGE_RESOLVE 3

// Draws blended surfaces, lines and points. It may be left out.
#define LUC_STAGE_TRANSPARENTS 4

// Anti-aliasing and exposure. It may be left out.
#define LUC_STAGE_POST 5

// Reversed depth, 0 where nothing was drawn.
#define LUC_RESOURCE_DEPTH 0

// Colours, normals and materials, as `gbuffer.glsl` packs them.
#define LUC_RESOURCE_GBUFFER 1

// The lights of each tile, in buffers.
#define LUC_RESOURCE_TILE_LISTS 2

// The atlas of all shadow maps.
#define LUC_RESOURCE_SHADOW_MAPS 3

// Exposed radiance.
#define LUC_RESOURCE_HDR 4

// From each pixel to where its surface was in the view's last frame, in pixels with +Y down, free of jitter.
#define LUC_RESOURCE_MOTION_VECTORS 5

// One pixel with the metered exposure.
#define LUC_RESOURCE_EXPOSURE 6

// Shines from its node in all directions.
#define LUC_LIGHT_POINT 0

// Shines from its node in a cone about the scene's `forward`.
#define LUC_LIGHT_SPOT 1

// Shines along its node's `forward` everywhere. Its power is in lux.
#define LUC_LIGHT_DIRECTIONAL 2

// A rectangle that shines from its `forward` side. Its power is in nits.
#define LUC_LIGHT_RECT 3

// Adds its diffuse colour, times power, times the material's ambient colour, everywhere.
#define LUC_LIGHT_AMBIENT 4

// Neither, which is the default.
#define LUC_LISTING_NONE 0

// The scope: the node's subtree is lit, and whatever is under no listed node is not.
#define LUC_LISTING_SCOPE 1

// The exclusion scope: the node's subtree is not lit.
#define LUC_LISTING_EXCLUSION 2

// glTF's metallic-roughness model.
#define LUC_SHADING_PHYSICAL 0

// Blinn-Phong. The base colour is its diffuse colour.
#define LUC_SHADING_CLASSIC 1

// The base colour, whatever the light.
#define LUC_SHADING_UNLIT 2

// Ignores it.
#define LUC_ALPHA_OPAQUE 0

// Has holes, in views and shadows, where it is under the cut-off.
#define LUC_ALPHA_MASK 1

// Covers that share of what is behind it. Each such layer costs more than an opaque picture.
#define LUC_ALPHA_BLEND 2

// The nearest two.
#define LUC_FILTER_LINEAR 0

// The nearest one.
#define LUC_FILTER_NEAREST 1

// For mipmaps alone: only the full size is read.
#define LUC_FILTER_NONE 2

// The texture again.
#define LUC_WRAP_REPEAT 0

// The texture, flipped each time.
#define LUC_WRAP_MIRROR 1

// The edge's texels.
#define LUC_WRAP_CLAMP 2

// None.
#define LUC_SECONDARY_NONE 0

// The reflection in the object's plane.
#define LUC_SECONDARY_MIRROR 1

// What lies behind the object's plane, as through water.
#define LUC_SECONDARY_REFRACTION 2

// That of a camera which stands to `secondary_node` as the viewer stands to the object's node.
#define LUC_SECONDARY_PORTAL 3

// That of a camera on `secondary_node`, laid on the mesh's first UV set.
#define LUC_SECONDARY_WIDGET 4

// Khronos PBR Neutral.
#define LUC_TONE_MAP_PBR_NEUTRAL 0

// The values as they are.
#define LUC_TONE_MAP_NONE 1

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Sets a struct of `size` bytes to the defaults.
LucStatus luc_mesh_data_init(LucMeshData *data, size_t size);

// Checks a mesh and orders it for drawing, on any thread. Costs n log n in triangles.
LucStatus luc_mesh_prepare(const LucMeshData *data, LucPrepared *prepared);

// Sets a struct of `size` bytes to the defaults.
LucStatus luc_texture_data_init(LucTextureData *data, size_t size);

// Copies a texture and makes its mipmaps, on any thread. Costs n in texels.
LucStatus luc_texture_prepare(const LucTextureData *data, LucPrepared *prepared);

// Lets go of what was prepared. Scenes that use it share it, and keep it for as long as they need.
LucStatus luc_prepared_destroy(LucPrepared prepared);

// Adds a prepared mesh, which any number of objects can use.
LucStatus luc_mesh_add(LucScene scene, LucPrepared prepared, LucMeshId *id);

// Replaces a mesh in every object that uses it.
LucStatus luc_mesh_replace(LucScene scene, LucMeshId id, LucPrepared prepared);

// Removes a mesh. Parts that use it are no longer drawn.
LucStatus luc_mesh_remove(LucScene scene, LucMeshId id);

// Adds a prepared texture, which any number of materials can use.
LucStatus luc_texture_add(LucScene scene, LucPrepared prepared, LucTextureId *id);

// Replaces a texture in every material that uses it.
LucStatus luc_texture_replace(LucScene scene, LucTextureId id, LucPrepared prepared);

// Removes a texture. Materials that use it are drawn as if they had none there.
LucStatus luc_texture_remove(LucScene scene, LucTextureId id);

// Sets a struct of `size` bytes to the defaults.
LucStatus luc_camera_init(LucCamera *camera, size_t size);

// Lists all that a renderer needs or can use. It needs no device.
LucStatus luc_needs(LucNeed *needs, size_t capacity, size_t *count);

// Turns the required features on in the host's own structs, and leaves the rest as it is.
LucStatus luc_enable_features(VkPhysicalDeviceFeatures *features,
                              VkPhysicalDeviceVulkan12Features *features_12,
                              VkPhysicalDeviceVulkan13Features *features_13);

// Gives `LUC_STATUS_UNSUPPORTED`, and a message that names what is missing, unless a renderer can run on that device.
LucStatus luc_check_physical_device(PFN_vkGetInstanceProcAddr get_instance_proc_addr,
                                    VkInstance instance,
                                    VkPhysicalDevice physical_device);

// Sets a struct of `size` bytes to the defaults.
LucStatus luc_device_init(LucDevice *device, size_t size);

// What a stage reads and writes, for the host's render graph. Each mask has bit `1 << resource` for each.
LucStatus luc_stage_uses(LucStage stage, uint32_t *reads, uint32_t *writes);

// Opens a frame, and records the upload of what changed in `scene`, which cannot be edited until the frame ends.
//
// `commands` is recording, outside a render pass, and stays so until then. A call on the frame that fails with a bad
// pointer, handle, size or order leaves it open. Other failures may abandon it, as `luc_frame_finish` then tells.
LucStatus luc_frame_begin(LucRenderer renderer, LucScene scene, VkCommandBuffer commands);

// Records all stages of a view into its own HDR image, after its secondary views. A frame can have any number.
LucStatus luc_frame_render(LucRenderer renderer, LucView view);

// Renders a view's secondary views, and makes it the one that `luc_frame_record` works on.
LucStatus luc_frame_begin_view(LucRenderer renderer, LucView view);

// Records one stage of the view that was begun.
//
// The host's commands can go between stages with no barrier of their own. Stages leave all bound state undefined.
LucStatus luc_frame_record(LucRenderer renderer, LucStage stage);

// Records all that follows into another command buffer, which is submitted after the one before it.
LucStatus luc_frame_continue_in(LucRenderer renderer, VkCommandBuffer commands);

// Records the light culling stage for a compute queue, where it can run beside the shadow stage.
//
// The host's semaphores make it run after the G-buffer stage, and before all that follows but the shadow stage.
LucStatus luc_frame_cull_lights_in(LucRenderer renderer, VkCommandBuffer commands);

// Sets a struct of `size` bytes to the defaults.
LucStatus luc_target_init(LucTarget *target, size_t size);

// Tone-maps a view that this frame has rendered into the host's image, which must live until the frame has retired.
LucStatus luc_frame_output(LucRenderer renderer, LucView view, const LucTarget *target);

// Ends the frame, and gives its number for `luc_renderer_retire`. Submit each such frame once, in order, to one queue.
LucStatus luc_frame_finish(LucRenderer renderer, uint64_t *frame);

// Ends any open frame, whose commands must then not be submitted. The next frame makes up for it.
LucStatus luc_frame_abandon(LucRenderer renderer);

// The source of "lucerna.glsl" or of another include, for a shader compiler's callback.
//
// The text is never freed, and has no zero at its end. The same files are installed in share/lucerna/glsl.
LucStatus luc_glsl_include(const char *name, const char **source, size_t *length);

// Lists the bindings that "lucerna.glsl" reads in set 0. There are at most 32, so they can be pushed.
LucStatus luc_host_bindings(VkDescriptorSetLayoutBinding *bindings, size_t capacity, size_t *count);

// Lists a write for each of those that the view's stages have given a resource so far.
//
// Push them, or give each a set. What they point to holds until the next call on the frame.
LucStatus luc_frame_descriptor_writes(LucRenderer renderer,
                                      VkWriteDescriptorSet *writes,
                                      size_t capacity,
                                      size_t *count);

// Fills `image`, whose size is set, with an image of the view that was begun, once a stage has written it.
LucStatus luc_frame_image(LucRenderer renderer, LucResource resource, LucStageImage *image);

// Calls `draw` in a render pass over the resolved view, unless that has no pixels, with the descriptor writes.
//
// The attachments are the HDR image and, read-only, the depth. Viewport and scissor are set. `draw` must not throw,
// nor call this renderer.
LucStatus luc_frame_draw_over(LucRenderer renderer, void (*draw)(void *user,
                                                                 const VkWriteDescriptorSet *writes,
                                                                 uint32_t count), void *user);

// Where shaders find a shown light, until it is edited.
//
// `index` is that in the light tables, or `UINT32_MAX` for a directional or an ambient light. `extra` is what
// `light_parameter` takes.
LucStatus luc_frame_light_location(LucRenderer renderer, LucNode light, uint32_t *index, uint32_t *extra);

// Has later frames call `draw` for each of the host's objects that is in a view or in a stale part of a shadow map.
//
// It must not throw, nor call this renderer; it may read the scene. With null, the default, they are not drawn.
LucStatus luc_renderer_set_host_draws(LucRenderer renderer,
                                      void (*draw)(void *user, const LucHostDraw *draw),
                                      void *user);

// Prepares an equirectangular image, of 3 floats of radiance a texel, on any thread. Costs n in texels.
//
// The top row comes first, and is the scene's `up`. The middle column is its right.
LucStatus luc_environment_prepare(uint32_t width, uint32_t height, const float *radiance, LucPrepared *prepared);

// Sets a struct of `size` bytes to the defaults.
LucStatus luc_environment_init(LucEnvironment *environment, size_t size);

// Lights the scene with an environment, or takes it away. A new map is filtered on the device once.
LucStatus luc_scene_set_environment(LucScene scene, const LucEnvironment *environment);

// Prepares an image for lights to project, of 4 sRGB bytes a texel, top row first. A side has at most 4,096 texels.
LucStatus luc_cookie_prepare(uint32_t width, uint32_t height, const uint8_t *rgba, LucPrepared *prepared);

// Prepares a lamp's measured shape, as an IES file has it: rising angles in degrees, and for each horizontal angle in
// turn the candela at each vertical one. It scales a light by 1 in its brightest direction.
LucStatus luc_profile_prepare(const float *vertical,
                              size_t vertical_count,
                              const float *horizontal,
                              size_t horizontal_count,
                              const float *candela,
                              LucPrepared *prepared);

// Sets a struct of `size` bytes to the defaults.
LucStatus luc_light_pattern_init(LucLightPattern *pattern, size_t size);

// Gives a light a cookie, a profile, both or neither.
LucStatus luc_light_set_pattern(LucScene scene, LucNode light, const LucLightPattern *pattern);

// Prepares a mesh that is drawn from what `luc_renderer_lend_mesh` gives. It is culled whole, and blocks no query.
LucStatus luc_mesh_prepare_external(uint32_t vertex_count,
                                    uint32_t index_count,
                                    const LucBounds *bounds,
                                    LucBool has_colors,
                                    LucPrepared *prepared);

// Prepares a texture that shows what `luc_renderer_lend_image` gives.
LucStatus luc_texture_prepare_external(LucPrepared *prepared);

// Gives an external mesh its vertices, between frames. Call it again when they have changed.
//
// The next frames copy them on the device, into 52 bytes a vertex. The buffers must stay until the loan is free. It
// ends when the mesh is lent anew or removed, and when the renderer turns to another scene or is destroyed.
LucStatus luc_renderer_lend_mesh(LucRenderer renderer,
                                 LucScene scene,
                                 LucMeshId id,
                                 const LucLentMesh *mesh,
                                 LucLoan *loan);

// Gives an external texture a 2D view that can be sampled, between frames. Nothing is copied.
//
// The image is in `layout` whenever a frame runs, until the loan is free. That ends as a mesh's does.
LucStatus luc_renderer_lend_image(LucRenderer renderer,
                                  LucScene scene,
                                  LucTextureId id,
                                  VkImageView view,
                                  VkImageLayout layout,
                                  LucLoan *loan);

// Whether a loan has ended, and every frame that could read it has retired.
LucStatus luc_loan_is_free(LucLoan loan, LucBool *is_free);

// Lets go of the handle. That does not end the loan.
LucStatus luc_loan_destroy(LucLoan loan);

// Whether a mesh was on the device in the last frame. A part is drawn once its mesh and its textures are.
LucStatus luc_renderer_is_mesh_resident(LucRenderer renderer, LucMeshId id, LucBool *is_resident);

// The same of a texture.
LucStatus luc_renderer_is_texture_resident(LucRenderer renderer, LucTextureId id, LucBool *is_resident);

// Sets a struct of `size` bytes to the defaults for a kind of light.
LucStatus luc_light_init(LucLight *light, size_t size, LucLightKind light_kind);

// Gives each of `count` nodes a light, in place of any that it had: all of them or, on an error, none.
//
// Scopes and shadow settings are kept. To move lights, set their nodes' translations, which costs far less.
LucStatus luc_nodes_set_lights(LucScene scene, const LucNode *nodes, const LucLight *lights, size_t count);

// Fills `light`, whose size is set.
LucStatus luc_node_get_light(LucScene scene, LucNode node, LucLight *light);

// Takes any light off a node, with its scopes, shadow settings and parameters. The node stays.
LucStatus luc_node_remove_light(LucScene scene, LucNode node);

// Sets up to 256 values, of 4 floats each, that shaders read with `light_parameter`. Default: none.
LucStatus luc_light_set_parameters(LucScene scene, LucNode light, const float *values, size_t count);

// Sets a struct of `size` bytes to the defaults.
LucStatus luc_shadow_settings_init(LucShadowSettings *settings, size_t size);

// Sets how a light's shadows are drawn, when it casts them.
LucStatus luc_light_set_shadow_settings(LucScene scene, LucNode light, const LucShadowSettings *settings);

// Puts `count` nodes on one of a light's lists and takes them off the other: all of them or, on an error, none.
LucStatus luc_light_set_listings(LucScene scene, LucNode light, const LucNode *nodes, LucListing listing, size_t count);

// Empties both of a light's lists.
LucStatus luc_light_clear_scope(LucScene scene, LucNode light);

// Sets a struct of `size` bytes to the defaults.
LucStatus luc_material_init(LucMaterial *material, size_t size);

// Adds a material, which any number of objects can use.
LucStatus luc_material_add(LucScene scene, const LucMaterial *material, LucMaterialId *id);

// Replaces a material in every object that uses it.
LucStatus luc_material_replace(LucScene scene, LucMaterialId id, const LucMaterial *material);

// Removes a material. Parts that use it are drawn with the default one.
LucStatus luc_material_remove(LucScene scene, LucMaterialId id);

// Adds an empty node under `parent`, or as a root if that is none. A null `local` is the identity.
LucStatus luc_node_add(LucScene scene, LucNode parent, const LucTransform *local, LucNode *node);

// Removes a node and everything under it.
LucStatus luc_node_remove(LucScene scene, LucNode node);

// Puts a node under `parent`, or makes it a root if that is none. It keeps its local transform. Costs its subtree.
LucStatus luc_node_attach(LucScene scene, LucNode node, LucNode parent);

// Takes a node off its parent. Its subtree is not shown until it is attached again.
LucStatus luc_node_detach(LucScene scene, LucNode node);

// Sets `count` transforms, relative to each node's parent: all of them or, on an error, none. Costs their subtrees.
//
// A root's transform is its world transform, so a host with a hierarchy of its own adds only roots.
LucStatus luc_nodes_set_transforms(LucScene scene, const LucNode *nodes, const LucTransform *transforms, size_t count);

// The same from 4x4 matrices that lie `stride` bytes apart, as in the host's own structs.
//
// Each is 16 floats, with the translation in the 13th to the 15th. Every fourth float is ignored.
LucStatus luc_nodes_set_matrices(LucScene scene,
                                 const LucNode *nodes,
                                 const float *matrices,
                                 size_t stride,
                                 size_t count);

// The same for positions alone, which costs less.
LucStatus luc_nodes_set_translations(LucScene scene, const LucNode *nodes, const LucPoint *translations, size_t count);

// A node's transform relative to the world.
LucStatus luc_node_get_world_transform(LucScene scene, LucNode node, LucTransform *world);

// Shows or hides `count` nodes and their subtrees: all of them or, on an error, none. Default: visible.
LucStatus luc_nodes_set_visible(LucScene scene, const LucNode *nodes, LucBool visible, size_t count);

// Sets the perspectives that a node and its subtree are left out of. Default: none, which is an empty list.
//
// `perspectives` has names with spaces between them, such as "direct.primary widget.shadow". A part that is left out
// means all of them, and ".shadow" stops the casting of shadows in place of the drawing or shining.
LucStatus luc_node_set_exclusion(LucScene scene, LucNode node, const char *perspectives);

// Stores a number for the host, such as its own entity. Default: 0.
LucStatus luc_node_set_user_data(LucScene scene, LucNode node, uint64_t user_data);

// What `luc_node_set_user_data` stored.
LucStatus luc_node_get_user_data(LucScene scene, LucNode node, uint64_t *user_data);

// Sets a struct of `size` bytes to the defaults.
LucStatus luc_object_init(LucObject *object, size_t size);

// Gives each of `count` nodes the same object, in place of any that it had. A failure changes none.
LucStatus luc_nodes_set_object(LucScene scene, const LucNode *nodes, const LucObject *object, size_t count);

// Takes any object off a node, which stays.
LucStatus luc_node_remove_object(LucScene scene, LucNode node);

// The world bounds of a node's object; empty if it has none.
LucStatus luc_node_get_bounds(LucScene scene, LucNode node, LucBounds *bounds);

// As `luc_mesh_prepare`, for a mesh that takes the pose of each node that shows it. It keeps 64 bytes more a vertex.
LucStatus luc_mesh_prepare_rigged(const LucMeshData *data, const LucRig *rig, LucPrepared *prepared);

// Sets where each of up to 65,536 joints takes a node's rigged meshes from rest, in the node's space.
//
// A posed node takes 52 bytes a vertex on the device, which deforms them in each frame where the pose changed. A
// count of 0 takes the joints away.
LucStatus luc_node_set_joint_transforms(LucScene scene, LucNode node, const LucTransform *joints, size_t count);

// Sets how much of each morph target a node's rigged meshes take, at the same cost. Missing weights are 0.
LucStatus luc_node_set_morph_weights(LucScene scene, LucNode node, const float *weights, size_t count);

// Sets a struct of `size` bytes to the defaults.
LucStatus luc_query_init(LucQuery *query, size_t size);

// The illuminance at each of `count` points, in lux for physical lights. Costs a ray for each light in range.
LucStatus luc_query_illuminance(LucScene scene,
                                const LucQuery *query,
                                const LucPoint *points,
                                double *totals,
                                size_t count);

// Each light's part of the illuminance at a point, nearest first.
LucStatus luc_query_light_shares(LucScene scene,
                                 const LucQuery *query,
                                 LucPoint point,
                                 LucLightShare *shares,
                                 size_t capacity,
                                 size_t *count);

// Whether one light, of any kind, gives a point any light. Costs one line of sight.
LucStatus luc_query_is_lit_by(LucScene scene, const LucQuery *query, LucPoint point, LucNode light, LucBool *is_lit);

// The lights whose range touches a sphere and whose light mask shares a bit with `light_mask`, nearest first.
LucStatus luc_query_lights_near(LucScene scene,
                                const LucQuery *query,
                                LucPoint center,
                                double radius,
                                uint32_t light_mask,
                                LucNearLight *lights,
                                size_t capacity,
                                size_t *count);

// The lights that reach an object's bounds, with masks and scopes applied, nearest first.
LucStatus luc_query_lights_reaching(LucScene scene,
                                    const LucQuery *query,
                                    LucNode object,
                                    LucNearLight *lights,
                                    size_t capacity,
                                    size_t *count);

// The objects whose bounds a light reaches, with masks and scopes applied.
LucStatus luc_query_objects_reached(LucScene scene,
                                    const LucQuery *query,
                                    LucNode light,
                                    LucNode *objects,
                                    size_t capacity,
                                    size_t *count);

// The objects that can cast a light's shadow onto what a camera sees. `aspect` is its width over its height.
LucStatus luc_query_shadow_casters(LucScene scene,
                                   const LucQuery *query,
                                   LucNode light,
                                   const LucCamera *camera,
                                   double aspect,
                                   LucNode *objects,
                                   size_t capacity,
                                   size_t *count);

// Sets a struct of `size` bytes to the defaults.
LucStatus luc_renderer_settings_init(LucRendererSettings *settings, size_t size);

// Makes a renderer, and builds its pipelines. Null `settings` are the defaults. The device must outlive it.
LucStatus luc_renderer_create(const LucDevice *device, const LucRendererSettings *settings, LucRenderer *renderer);

// Destroys a renderer, and abandons any open frame. The device must have finished its frames.
LucStatus luc_renderer_destroy(LucRenderer renderer);

// Changes the settings, between frames.
LucStatus luc_renderer_set_settings(LucRenderer renderer, const LucRendererSettings *settings);

// Builds every pipeline that a frame could need, but those of custom materials, for targets of this format.
LucStatus luc_renderer_prepare_all(LucRenderer renderer, VkFormat format);

// Builds the pipelines that write to targets of this format. Otherwise the first `luc_frame_output` does.
LucStatus luc_renderer_prepare_output(LucRenderer renderer, VkFormat format);

// Builds the pipelines of blended surfaces, lines and points. Otherwise the first frame does whose scene has any.
LucStatus luc_renderer_prepare_transparents(LucRenderer renderer, LucBool full_precision);

// Builds the pipelines of environments, cookies and profiles. Otherwise the first frame does whose scene has any.
LucStatus luc_renderer_prepare_image_lighting(LucRenderer renderer);

// Builds the pipelines of motion vectors, anti-aliasing, metering and poses. Otherwise their first use does.
LucStatus luc_renderer_prepare_temporal(LucRenderer renderer);

// Frees or reuses what that frame and those before it held, and reads its report. The device must have finished it.
LucStatus luc_renderer_retire(LucRenderer renderer, uint64_t frame);

// Lets go of the staging memory that no frame holds. Otherwise that happens a few frames after its last use.
LucStatus luc_renderer_trim(LucRenderer renderer);

// Whether meshes or textures still wait for the upload budget. Objects appear once theirs are resident.
LucStatus luc_renderer_is_loading(LucRenderer renderer, LucBool *is_loading);

// Fills `report`, whose size is set. This and the calls for its lists go between frames, and allocate nothing.
LucStatus luc_report(LucRenderer renderer, LucReport *report);

// Fills `time`, whose size is set.
LucStatus luc_report_pass(LucRenderer renderer, uint32_t index, LucPassTime *time);

// Fills `statistics`, whose size is set.
LucStatus luc_report_statistics(LucRenderer renderer, uint32_t index, LucPassStatistics *statistics);

// Fills `counters`, whose size is set.
LucStatus luc_report_view(LucRenderer renderer, uint32_t index, LucViewCounters *counters);

// Fills `memory`, whose size is set.
LucStatus luc_report_memory(LucRenderer renderer, uint32_t index, LucMemoryUse *memory);

// Fills `cost`, whose size is set. Lights come by view, and then from the dearest down.
LucStatus luc_report_light(LucRenderer renderer, uint32_t index, LucLightCost *cost);

// Sets a struct of `size` bytes to the defaults.
LucStatus luc_conventions_init(LucConventions *conventions, size_t size);

// Makes an empty scene, which needs no device. Null `conventions` are the defaults.
LucStatus luc_scene_create(const LucConventions *conventions, LucScene *scene);

// Destroys a scene. Frames in flight do not need it.
LucStatus luc_scene_destroy(LucScene scene);

// Fills `defaults`, whose size is set.
LucStatus luc_scene_get_defaults(LucScene scene, LucSceneDefaults *defaults);

// Sets the defaults, also for what exists already. Costs a walk over all nodes.
LucStatus luc_scene_set_defaults(LucScene scene, const LucSceneDefaults *defaults);

// The world bounds of all shown objects. Costs a walk over all nodes.
LucStatus luc_scene_get_bounds(LucScene scene, LucBounds *bounds);

// Prepares a custom material's shader, from what `lucerna compile` of the same version wrote.
//
// Damaged bytes are refused. But they are code for the device, so take them only from a source that you trust.
LucStatus luc_material_shader_prepare(const uint8_t *bytes, size_t count, LucPrepared *prepared);

// Builds the pipelines of a material's shader. Otherwise the first frame does that draws with it.
LucStatus luc_renderer_prepare_material(LucRenderer renderer, LucPrepared shader);

// Gives a renderer the passes that `lucerna compile` wrote for a light function, or with no bytes the built-in ones.
//
// The next frame rebuilds the pipelines that differ.
LucStatus luc_renderer_set_shaders(LucRenderer renderer, const uint8_t *bytes, size_t count);

// Sets the time that animated materials and the light function see, in seconds. Default: 0.
LucStatus luc_scene_set_time(LucScene scene, float seconds);

// Why this thread's last failed call failed, in UTF-8. It is never null, and lasts until the thread's next failure.
const char *luc_error_message(void);

// Sets a struct of `size` bytes to the defaults.
LucStatus luc_view_settings_init(LucViewSettings *settings, size_t size);

// Makes a view with the default camera. It needs no device, and takes only the conventions from `scene`.
LucStatus luc_view_create(LucScene scene, const LucViewSettings *settings, LucView *view);

// Destroys a view. A renderer frees its targets once its frames have retired.
LucStatus luc_view_destroy(LucView view);

// Changes all of a view's settings. A new size or precision costs new targets.
LucStatus luc_view_set_settings(LucView view, const LucViewSettings *settings);

// Moves a view's camera, which uploads nothing.
LucStatus luc_view_set_camera(LucView view, const LucCamera *camera);

// Says that the camera has cut: the next frame has no motion, blends with no earlier one, and is metered afresh.
LucStatus luc_view_reset_history(LucView view);

// Writes the two floats of a frame's jitter: Halton's points, which repeat after `phases` frames.
LucStatus luc_jitter_sequence(uint64_t frame, uint32_t phases, float *jitter);

// The exposure that was metered for a view in its newest retired frame, or 0 if none was.
LucStatus luc_renderer_metered_exposure(LucRenderer renderer, LucView view, float *exposure);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* LUCERNA_H */
