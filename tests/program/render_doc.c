// A stand-in for RenderDoc's in-application API, which prints the calls that it gets. The real one offers Vulkan 1.3
// only on devices with bufferDeviceAddressCaptureReplay, and lavapipe has none.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint32_t captures;

static uint32_t count(void) { return captures; }

static uint32_t describe(uint32_t index, char *path, uint32_t *length, uint64_t *time) {
    static const char name[] = "mock.rdc";
    if (path) memcpy(path, name, sizeof name);
    if (time) *time = 0;
    *length = sizeof name;
    return index < captures;
}

static void start(void *device, void *window) { puts("start"); }

static uint32_t end(void *device, void *window) {
    puts("end");
    captures++;
    return 1;
}

static uint32_t discard(void *device, void *window) { return puts("discard") >= 0; }

int RENDERDOC_GetAPI(int version, void **api) {
    static void *table[25] = {[13] = count, [14] = describe, [19] = start, [21] = end, [24] = discard};
    *api = table;
    return version <= 10400;
}
