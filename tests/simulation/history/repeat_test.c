// Every way back into a world's past goes on just as the world that never stopped did.
#include "base/random.h"
#include "simulation/fixture.h"
#include "simulation/history/checkpoint.h"
#include "simulation/history/random_scene.h"
#include "simulation/history/replay.h"

TestSuite(repeat, .fini = close_world);

enum { SCENES = 3 };

static void live(uint64_t seed, unsigned rounds)
{
    for (unsigned round = 0; round < rounds; round++) {
        send_as(ADMIN, random_operation(&seed));
        advance(1 + (unsigned)(random_bits(&seed) % 6));
    }
}

// The state after living on, as text.
static const char *fate(uint64_t seed)
{
    live(seed, 8);
    return json("%llx %s", (unsigned long long)current_hash(), text_at(current_scene(), ""));
}

// Replaces the world by one made from bytes alone, with meshes read afresh.
static bool reopen_from_checkpoint(void (*spoil)(Arena *arena, Value *checkpoint))
{
    Simulation *simulation = history_simulation(tested);
    Snapshot *snapshot = snapshot_take(simulation);
    MeshList meshes = {0}, archive = {0};
    Buffer bytes = checkpoint_encode(snapshot, &meshes);
    Arena arena = {0};
    carom_error error = {0};
    Value *checkpoint = value_parse(&arena, bytes.items, bytes.count, ENCODING_MESSAGEPACK, &error);
    if (spoil)
        spoil(&arena, checkpoint);
    array_each (const NamedMesh, entry, &meshes) {
        carom_surface surface = carom_mesh_surface(entry->mesh);
        array_push(&archive, (NamedMesh){.content = entry->content, .mesh = carom_mesh_create(&surface, NULL)});
    }
    carom_error inexact = {0};
    EncodedValue origin = {simulation->origin.source.items, simulation->origin.source.count};
    Simulation *reopened =
        checkpoint_open_origin(origin, &archive, &(SimulationOptions){.limits = WIDEST_LIMITS}, &error);
    cr_assert(reopened && checkpoint_decode(reopened, encode_value(&arena, checkpoint), &archive, &inexact, &error),
              "%s: %s", error.path, error.message);
    history_destroy(tested);
    tested = history_create(reopened, 64 << 20);
    snapshot_release(snapshot);
    mesh_list_free(&meshes);
    mesh_list_free(&archive);
    array_free(&bytes);
    arena_free(&arena);
    return inexact.code == CAROM_OK;
}

Test(repeat, a_snapshot_and_a_checkpoint_go_on_to_the_bit)
{
    for (uint64_t number = 1, seed = 1; number <= SCENES; number++) {
        open_world(random_scene(&seed));
        live(number, 4 * (unsigned)number);
        Snapshot *snapshot = snapshot_take(history_simulation(tested));
        const char *never_stopped = fate(seed);

        snapshot_restore(history_simulation(tested), snapshot);
        cr_assert(strcmp(fate(seed), never_stopped) == 0, "scene %d, from a snapshot", (int)number);

        snapshot_restore(history_simulation(tested), snapshot);
        snapshot_release(snapshot);
        cr_assert(reopen_from_checkpoint(NULL), "scene %d: the serialised state was refused", (int)number);
        cr_assert(strcmp(fate(seed), never_stopped) == 0, "scene %d, from a checkpoint", (int)number);
    }
}

Test(repeat, a_rewind_and_a_replay_pass_through_the_same_states)
{
    uint64_t seed = 9, ticks[6], hashes[6];
    open_world(random_scene(&seed));
    for (size_t i = 0; i < count_of(ticks); i++) {
        live(i, 4);
        ticks[i] = current_tick();
        hashes[i] = current_hash();
        history_set_budget(tested, 500 + 900 * i);
        if (i == 3)
            history_leave(tested, ADMIN.client, &happened);
    }
    Buffer file = {0};
    history_write_replay(tested, &file);
    Replay replay = {0};
    carom_error error = {0};
    cr_assert(
        replay_open(&replay, file.items, file.count, &(SimulationOptions){WIDEST_LIMITS, .simd = "portable"}, &error),
        "%s: %s", error.path, error.message);
    while (!journal_has_ended(&replay.player))
        cr_assert(journal_play(&replay.player, replay.simulation, NULL, &happened, &error), "%s", error.message);
    cr_assert_eq(replay.player.first_difference, 0);
    cr_assert_eq(carom_world_hash(simulation_physics(replay.simulation)), current_hash());
    replay_close(&replay);
    array_free(&file);

    for (size_t i = count_of(ticks); i-- > 0;) {
        expect_ok(ADMIN, json("{'op': 'rewind', 'tick': %d, 'scrub': true}", (int)ticks[i]));
        cr_assert_eq(current_hash(), hashes[i], "at tick %d", (int)ticks[i]);
    }
}

static void make_foreign(Arena *arena, Value *checkpoint)
{
    Value *image = value_get(checkpoint, "image");
    char *bytes = arena_copy(arena, image->text, image->count);
    bytes[0] ^= 1; // of the digest of its layout
    image->text = bytes;
}

static void expect_alike(const Value *got, const Value *want, const char *path)
{
    if (value_is_number(got) && value_is_number(want)) {
        cr_expect_float_eq(value_number(got), value_number(want), 1e-4, "%s: %g, not %g", path, value_number(got),
                           value_number(want));
    } else if (want->type < VALUE_ARRAY || got->type != want->type || got->count != want->count) {
        cr_expect_str_eq(text_at(got, ""), text_at(want, ""), "%s: %.300s, not %.300s", path, text_at(got, ""),
                         text_at(want, ""));
    } else {
        for (uint32_t i = 0; i < want->count; i++)
            if (want->type == VALUE_ARRAY)
                expect_alike(&got->items[i], &want->items[i], json("%s[%u]", path, i));
            else
                expect_alike(&got->members[i].content, &want->members[i].content,
                             json("%s.%s", path, want->members[i].key));
    }
}

Test(repeat, a_world_opens_whole_from_a_saved_scene_and_from_another_builds_checkpoint)
{
    uint64_t seed = 5;
    open_world(random_scene(&seed));
    advance(30);
    const Value *before = current_scene();
    cr_assert_not(reopen_from_checkpoint(make_foreign));
    expect_alike(current_scene(), before, "checkpoint");
    open_world(text_at(before, ""));
    expect_alike(current_scene(), before, "scene");
}
