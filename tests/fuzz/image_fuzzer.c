// The core's reader of snapshot images. The input says how to damage a sound image, since a seed that held one would go
// stale with the next change of layout. The checksum is then put right. The image must be refused with the world as it
// was, or else be safe to step, to query and to take apart.
#include <string.h>

#include "carom/carom.h"
#include "simulation/state/state.h"
#include "snapshot/serialize.h"
#include "world/world.h"
#include "world_checks.h"

// clang-format off
#define JSON(...) #__VA_ARGS__
static const char SCENE[] = JSON({
    "bodies": [
        {"motion": "static", "shape": {"type": "plane"}},
        {"name": "gone", "shape": {"type": "sphere", "radius": 0.2}, "position": [0, 0.2, 9]},
        {"name": "crate", "shape": {"type": "box", "size": [1, 1, 1]}, "position": [0, 0.5, 0]},
        {"shape": {"type": "hull", "points": [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]}, "position": [-0.3, 1, -0.3]},
        {"shape": {"type": "voxels", "cell": 0.3, "filled": [[0, 0, 0], [1, 0, 0], [0, 1, 0]]}, "position": [0.5, 0, 0]},
        {"shape": {"type": "sphere", "radius": 0.3}, "position": [5, 0.3, 0], "break_impulse": 500, "pieces": 2},
        {"name": "bob", "shape": {"type": "cylinder", "radius": 0.2, "height": 0.4}, "position": [-3, 1, 0], "stiffness": 1e5},
        {"motion": "walker", "shape": {"type": "capsule", "radius": 0.3, "length": 1}, "position": [0, 0.8, 3], "walk": [1, 0]},
        {"motion": "static", "sensor": true, "shape": {"type": "box", "size": [3, 1, 1]}, "position": [0, 1, 3]},
        {"motion": "kinematic", "shape": {"type": "sphere", "radius": 0.2},
         "path": {"keys": [{"time": 0, "position": [-3, 0.5, 1]}, {"time": 1, "position": [-3, 0.5, -1]}], "loop": true}}],
    "joints": [
        {"type": "ball", "a": "gone"},
        {"type": "hinge", "a": "bob", "anchor": [-3.5, 1.5, 0], "axis": [0, 0, 1], "limits": [-1, 1], "break_force": 1e6},
        {"type": "distance", "a": "bob", "b": "crate", "stiffness": 10}],
    "soft": [
        {"type": "rope", "from": [-3, 1, 0], "to": [-3, 1, 1], "segments": 3, "pins": [{"point": 0, "body": "bob"}]},
        {"type": "hair", "body": "bob", "strands": 2, "segments": 2},
        {"type": "cloth", "origin": [0, 0.6, 6], "u": [1, 0, 0], "v": [0, 0, 1], "resolution": [3, 3], "pins": [0]}],
    "script": [
        {"time": 0.5, "op": "grab", "body": "crate"},
        {"time": 0.7, "op": "remove", "body": "gone"}]
});
// clang-format on

static Simulation *simulation; // of every input
static carom_snapshot *sound;

static void set_the_scene(void)
{
    carom_error error;
    simulation =
        simulation_load(SCENE, sizeof SCENE - 1, ENCODING_JSON, &(SimulationOptions){.limits = FUZZ_LIMITS}, &error);
    Outcome outcome = {0};
    simulation_report_contacts(simulation, true);
    for (int tick = 0; tick < 45; tick++)
        simulation_step(simulation, NULL, &outcome);
    outcome_clear(&outcome);
    carom_world_grab(simulation->physics, 1, carom_world_definition(simulation->physics).next_id - 1, (carom_vector){0},
                     NULL);
    sound = carom_snapshot_create(simulation->physics);
}

typedef struct {
    uint8_t entry, way;
    uint16_t word;
    uint32_t value;
} edit;

static void damage_state(carom_world *physics, edit change)
{
    ByteSpan span = state_bytes(&physics->state, &state_table[change.entry % state_table_count]);
    size_t count = span.size / sizeof(uint32_t);
    if (count == 0)
        return;
    char *words = (char *)span.bytes, *at = words + change.word % count * sizeof(uint32_t);
    uint32_t word, other;
    memcpy(&word, at, sizeof word);
    memcpy(&other, words + change.value % count * sizeof other, sizeof other);
    const uint32_t ways[] = {change.value, other, word + change.value % 9 - 4, word ^ 1U << change.value % 32};
    memcpy(at, &ways[change.way % count_of(ways)], sizeof word);
}

// Whole edits change words of the state. Three bytes left over change one of the image, which may be of its frame.
static ByteSpan damaged_image(const uint8_t *bytes, size_t size)
{
    for (edit change; size >= sizeof change; bytes += sizeof change, size -= sizeof change)
        damage_state(simulation->physics, *(edit *)memcpy(&change, bytes, sizeof change));
    const WorldState *state = &simulation->physics->state;
    ByteSpan image = serialize_state(state, memory_reserve(serialized_size(state), 1));
    if (size == 3)
        ((uint8_t *)image.bytes)[(size_t)(bytes[0] << 8 | bytes[1]) % image.size] ^= bytes[2];
    serialized_state_seal((char *)image.bytes, image.size);
    return image;
}

static void use(carom_world *physics)
{
    carom_world_def def = carom_world_definition(physics);
    // More substeps are sound, but only slow.
    for (int tick = 0; tick < 2 && def.substeps <= 8; tick++)
        carom_world_step(physics, NULL);
    carom_world_raycast(physics, (carom_vector){0, 9, 0}, (carom_vector){0, -1, 0}, 99, NULL, &(carom_hit){0});
    carom_world_contact_points(physics, NULL, 0);
    carom_world_energy(physics);
    for (carom_id id = 1; id < 32; id++) {
        carom_soft_definition(physics, id, &(carom_soft_def){0});
        carom_world_remove(physics, id);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (!simulation)
        set_the_scene();
    carom_world *physics = simulation->physics;
    carom_world_restore(physics, sound);
    uint64_t hash = carom_world_hash(physics);
    ByteSpan image = damaged_image(bytes, size);
    carom_world_restore(physics, sound);
    if (carom_world_restore_image(physics, image.bytes, image.size, NULL) == CAROM_OK)
        use(physics);
    else if (size == 0 || carom_world_hash(physics) != hash)
        abort();
    memory_free(image.bytes);
    return 0;
}
