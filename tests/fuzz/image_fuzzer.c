// The core's reader of snapshot images. The input says how to damage a sound image, since a seed that held one would go
// stale with the next change of layout. Whatever was changed must be refused, with the world as it was.
#include <string.h>

#include "carom/snapshot.h"
#include "protocol/simulation/state.h"
#include "world_checks.h"

static const char SCENE[] =
    "{\"bodies\": [{\"motion\": \"static\", \"shape\": {\"type\": \"plane\"}},"
    "{\"shape\": {\"type\": \"box\", \"size\": [1, 1, 1]}}],"
    "\"joints\": [{\"type\": \"ball\", \"a\": 2}],"
    "\"soft\": [{\"type\": \"rope\", \"from\": [0, 1, 0], \"to\": [1, 1, 0], \"segments\": 2}]}";

// Each three bytes are an offset and a mask; those left over cut the end off.
static size_t damage(uint8_t *image, size_t size, const uint8_t *edits, size_t count)
{
    for (; count >= 3; edits += 3, count -= 3)
        image[(size_t)(edits[0] << 8 | edits[1]) % size] ^= edits[2];
    return count ? size - (size_t)edits[0] * size / 256 : size;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    problem why;
    outcome result = {0};
    simulation *world =
        simulation_load(SCENE, sizeof SCENE - 1, ENCODING_JSON, &(simulation_options){.limits = FUZZ_LIMITS}, &why);
    carom_snapshot *saved = carom_snapshot_create(world->physics);
    uint64_t then = carom_world_hash(world->physics);
    simulation_step(world, NULL, &result);
    uint64_t now = carom_world_hash(world->physics);

    size_t whole = 0;
    const void *sound = carom_snapshot_image(saved, &whole);
    uint8_t *image = memcpy(heap_allocate(whole, 1), sound, whole);
    size_t left = damage(image, whole, bytes, size);
    bool intact = left == whole && memcmp(image, sound, whole) == 0;
    image = heap_resize(image, left, 1);
    if ((carom_world_restore_image(world->physics, image, left, NULL) == CAROM_OK) != intact ||
        carom_world_hash(world->physics) != (intact ? then : now))
        abort();
    free(image);
    carom_snapshot_destroy(saved);
    outcome_clear(&result);
    simulation_destroy(world);
    return 0;
}
