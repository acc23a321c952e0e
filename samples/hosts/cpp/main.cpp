// An engine in small: it makes its own device, keeps its own conventions, and draws its own pass between two of
// Lucerna's stages. It runs under the validation layer, and fails if that says anything.
// Usage: host_shared PICTURE.ppm
#include <algorithm>
#include <cstdint>
#include <fstream>

#include "banner.hpp"

// The engine's own idea of a thing in the world. Lucerna reads the matrices where they lie.
struct Entity {
    const char *name;
    Matrix world;
};

static LucMeshId add_cube(LucScene scene) {
    std::vector<Vector> corners;
    for (int i = 0; i < 8; i++) corners.push_back({(i & 1) - 0.5f, (i >> 1 & 1) - 0.5f, (i >> 2) - 0.5f});
    // Clockwise from outside.
    const uint32_t faces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    std::vector<uint32_t> indices;
    for (auto [a, b, c, d] : faces) indices.insert(indices.end(), {a, b, c, a, c, d});

    LucMeshData data;
    check(luc_mesh_data_init(&data, sizeof data));
    data.vertex_count = corners.size();
    data.positions = &corners[0].x;
    data.index_count = indices.size();
    data.indices = indices.data();
    LucPrepared prepared;
    LucMeshId mesh;
    check(luc_mesh_prepare(&data, &prepared));
    check(luc_mesh_add(scene, prepared, &mesh));
    check(luc_prepared_destroy(prepared));
    return mesh;
}

static LucLight light(LucLightKind kind, std::array<float, 3> color, float power, float range) {
    LucLight light;
    check(luc_light_init(&light, sizeof light, kind));
    std::ranges::copy(color, light.diffuse);
    std::ranges::copy(color, light.specular);
    light.power = power;
    light.range = range;
    return light;
}

static LucScene make_scene() {
    LucConventions conventions{sizeof conventions, {1, 0, 0}, {0, 0, 1}, true, 100};
    LucScene scene;
    check(luc_scene_create(&conventions, &scene));

    const Entity entities[] = {{"floor", box_at({0, 0, -10}, {800, 1000, 20})},
                               {"box", box_at({-50, -100, 75}, {100, 120, 150})},
                               {"sun", Pose::facing_origin({-100, -300, 400}).world_from_local()},
                               {"fire", Pose::facing_origin({-250, -250, 100}).world_from_local()},
                               {"torch", Pose::facing_origin({-200, 300, 300}).world_from_local()}};
    LucNode nodes[std::size(entities)];
    for (auto &node : nodes) check(luc_node_add(scene, {}, nullptr, &node));
    check(luc_nodes_set_matrices(scene, nodes, entities[0].world.data(), sizeof(Entity), std::size(entities)));

    LucMaterial gray;
    check(luc_material_init(&gray, sizeof gray));
    std::fill_n(gray.base_color, 3, 0.7f);
    LucPart part{add_cube(scene)};
    check(luc_material_add(scene, &gray, &part.material));
    LucObject block;
    check(luc_object_init(&block, sizeof block));
    block.parts = &part;
    block.part_count = 1;
    check(luc_nodes_set_object(scene, nodes, &block, 2));

    const LucLight lights[] = {light(LUC_LIGHT_DIRECTIONAL, {1, 1, 1}, 1.5f, INFINITY),
                               light(LUC_LIGHT_POINT, {1, 0.3f, 0.1f}, 8, 600),
                               light(LUC_LIGHT_SPOT, {0.2f, 1, 0.3f}, 80, 1200)};
    check(luc_nodes_set_lights(scene, nodes + 2, lights, std::size(lights)));
    return scene;
}

static LucView make_view(LucScene scene, const Matrix &view_from_world, const Matrix &clip_from_view) {
    LucViewSettings settings;
    check(luc_view_settings_init(&settings, sizeof settings));
    settings.width = Engine::width;
    settings.height = Engine::height;
    settings.exposure = 0.8f;
    LucView view;
    check(luc_view_create(scene, &settings, &view));

    std::vector<double> wide(view_from_world.begin(), view_from_world.end());
    LucCamera camera;
    check(luc_camera_init(&camera, sizeof camera));
    camera.view_from_world = wide.data();
    camera.clip_from_view = clip_from_view.data();
    check(luc_view_set_camera(view, &camera));
    return view;
}

static LucRenderer make_renderer(const Engine &engine) {
    LucDevice device;
    check(luc_device_init(&device, sizeof device));
    device.get_instance_proc_addr = vkGetInstanceProcAddr;
    device.instance = engine.instance;
    device.physical_device = engine.physical_device;
    device.device = engine.device;
    device.queue_family = engine.family;
    device.debug_utils = true;
    LucRendererSettings settings;
    check(luc_renderer_settings_init(&settings, sizeof settings));
    settings.time_passes = true;
    LucRenderer renderer;
    check(luc_renderer_create(&device, &settings, &renderer));
    return renderer;
}

static void print_times(LucRenderer renderer) {
    LucReport report{sizeof report};
    check(luc_report(renderer, &report));
    for (uint32_t i = 0; i < report.pass_count; i++) {
        LucPassTime pass{sizeof pass};
        check(luc_report_pass(renderer, i, &pass));
        std::printf("%-24s %8.3f ms\n", pass.name, pass.ms);
    }
}

static std::string render() {
    Engine engine;
    Matrix view_from_world = Pose::facing_origin({-600, 100, 300}).view_from_world();
    Matrix clip_from_view = perspective(0.9f, float(Engine::width) / Engine::height, 10, 10000);
    Matrix world_from_banner = columns({0, 200, 0}, {0, 0, 100}, {1, 0, 0}, {100, -50, 150});
    Banner banner(engine, product(clip_from_view, product(view_from_world, world_from_banner)));

    LucScene scene = make_scene();
    LucView view = make_view(scene, view_from_world, clip_from_view);
    LucRenderer renderer = make_renderer(engine);
    LucTarget target;
    check(luc_target_init(&target, sizeof target));
    target.image = engine.image;
    target.view = engine.image_view;
    target.format = Engine::format;
    target.layout_out = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;

    for (int i = 0; i < 3; i++) {
        engine.begin();
        check(luc_frame_begin(renderer, scene, engine.commands));
        check(luc_frame_begin_view(renderer, view));
        for (LucStage stage = LUC_STAGE_GBUFFER; stage <= LUC_STAGE_POST; stage++) {
            check(luc_frame_record(renderer, stage));
            if (stage == LUC_STAGE_RESOLVE) check(luc_frame_draw_over(renderer, Banner::draw, &banner));
        }
        check(luc_frame_output(renderer, view, &target));
        uint64_t frame;
        check(luc_frame_finish(renderer, &frame));
        engine.submit_and_wait();
        check(luc_renderer_retire(renderer, frame));
    }
    print_times(renderer);
    check(luc_renderer_destroy(renderer));
    check(luc_view_destroy(view));
    check(luc_scene_destroy(scene));
    return engine.picture();
}

int main(int count, char **arguments) try {
    if (count != 2) throw std::runtime_error("name the picture to write");
    std::string picture = render();
    if (Engine::layer_spoke) throw std::runtime_error("the validation layer found a fault");
    if (!(std::ofstream(arguments[1], std::ios::binary) << picture << std::flush)) {
        throw std::runtime_error(std::string("cannot write ") + arguments[1]);
    }
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
