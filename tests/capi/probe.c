// Plain C against the installed package, with a struct as an older header would have it. Exits with 0 if all is well.
#include <lucerna.h>
#include <stdio.h>

#define EXPECT(condition) \
    if (!(condition)) return fprintf(stderr, "not so: %s (%s)\n", #condition, luc_error_message()), 1

int main(void) {
    struct {
        size_t size;
        LucLightKind kind;
        float diffuse[3], specular[3], power;
    } older = {sizeof older, LUC_LIGHT_POINT, {1, 1, 1}, {1, 1, 1}, 100};
    LucScene scene;
    LucNode root = {0}, lamp;
    LucPoint point = {{0, 2, 0}};
    double lux;

    EXPECT(luc_scene_create(NULL, &scene) == LUC_STATUS_OK);
    EXPECT(luc_node_add(scene, root, NULL, &lamp) == LUC_STATUS_OK);
    EXPECT(luc_nodes_set_lights(scene, &lamp, (const LucLight *)&older, 1) == LUC_STATUS_OK);
    EXPECT(luc_query_illuminance(scene, NULL, &point, &lux, 1) == LUC_STATUS_OK);
    EXPECT(lux > 24.999 && lux < 25.001);
    EXPECT(luc_scene_destroy(scene) == LUC_STATUS_OK);
    EXPECT(luc_node_remove(scene, lamp) == LUC_STATUS_STALE_HANDLE && *luc_error_message());
    return 0;
}
