// A world's limit in bytes: what it refuses, and that its estimates are not too low.
#include <malloc.h>
#include <math.h>

#include "simulation/fixture.h"
#include "simulation/history/checkpoint.h"
#include "simulation/scene/footprint.h"
#include "simulation/state/capacity.h"

TestSuite(size, .fini = close_world);

enum { WORLD_BYTES = 128 << 20, REPEAT_BYTES = WORLD_BYTES / SHARE_REPEATS };

static WorldLimits limits_of(uint64_t bytes)
{
    WorldLimits limits = WIDEST_LIMITS;
    limits.bytes = bytes;
    return limits;
}

// Joins `count` items with commas, each its index between two texts.
static const char *list_of(int count, const char *before, const char *after)
{
    Buffer text = {0};
    for (int i = 0; i < count; i++) {
        const char *item = json("%s%s%d%s", i ? ", " : "", before, i, after);
        buffer_append(&text, item, strlen(item));
    }
    const char *list = json("%.*s", (int)text.count, text.items);
    array_free(&text);
    return list;
}

static const char *large_data(int seed)
{
    return json("'data': '%4000d'", seed);
}

static const char *grid(const char *keys, int count)
{
    return json("{'op': 'spawn', 'bodies': [{%s, 'repeat': {'count': [%d,1,1], 'step': [3,0,0]}}]}", keys, count);
}

static size_t hello_size(void)
{
    Writer out = {.format = ENCODING_MESSAGEPACK};
    write_map(&out);
    simulation_write_hello(history_simulation(tested), &out);
    size_t size = out.bytes.count;
    array_free(&out.bytes);
    return size;
}

static const char *heavy_keys(size_t index)
{
    const char *keys[] = {
        json(BALL ", %s", large_data(0)),
        json("'shape': {'type': 'compound', 'parts': [%s]}", list_of(60, "{" BALL ", 'position': [0,0,", "]}")),
        json("'shape': {'type': 'hull', 'points': [[1,0,0], [0,1,0], %s]}", list_of(150, "[0,0,", "]")),
        json("'shape': {'type': 'voxels', 'cell': 0.01, 'filled': [%s]}", list_of(900, "[0,0,", "]")),
        json("'motion': 'static', 'shape': {'type': 'heightfield', 'size': [2,2], 'heights': [%s]}",
             list_of(200, "[0,", "]")),
        json("'motion': 'kinematic', " BALL ", 'path': {'keys': [%s]}", list_of(50, "{'time': ", "}")),
    };
    return index < count_of(keys) ? keys[index] : NULL;
}

Test(size, repeat_cannot_multiply_a_shape_a_path_or_data_past_the_limit)
{
    for (size_t i = 0; heavy_keys(i); i++) {
        open_world_within("{}", limits_of(WORLD_BYTES), 1 << 20);
        expect_error(ADMIN, grid(heavy_keys(i), 1000), "limit", "bodies[0].repeat");
        expect_ok(ADMIN, grid(heavy_keys(i), 100));

        carom_error error;
        const char *scene = json("{%s", strstr(grid(heavy_keys(i), 1000), "'bodies'"));
        cr_assert_null(load_scene(scene, limits_of(WORLD_BYTES), &error));
        cr_assert(error.code == CAROM_ERROR_LIMIT && strstr(error.message, "--max-world-size"), "%s", error.message);
    }
}

Test(size, equal_things_that_are_sent_apart_count_as_repeated_too)
{
    open_world_within("{}", limits_of(WORLD_BYTES), 1 << 20);
    int accepted = 0;
    while (accepted < 100 && strcmp(text_at(send_as(ALICE, grid(heavy_keys(1), 20)), "type"), "'ok'") == 0)
        accepted++;
    cr_assert(accepted > 5 && accepted < 100);
    cr_assert_lt(hello_size(), 1.1 * REPEAT_BYTES);
}

Test(size, data_that_is_set_or_will_be_inherited_by_pieces_counts)
{
    open_world_within("{}", limits_of(WORLD_BYTES), 1 << 20);
    const char *breakable = json(BALL ", 'break_impulse': 1, 'pieces': 200, %s", large_data(0));
    expect_error(ALICE, grid(breakable, 2), "limit", "bodies[0].repeat");
    expect_ok(ALICE, grid(BALL, 300));
    int id = 1;
    while (strcmp(text_at(send_as(ALICE, json("{'op': 'set', 'body': %d, %s}", id, large_data(0))), "type"), "'ok'") ==
           0)
        id++;
    cr_assert(id > REPEAT_BYTES / 4000 && id < 300);
    expect_error(ALICE, json("{'op': 'set', 'body': %d, 'velocity': [1,0,0], %s}", id, large_data(0)), "limit", "data");
    expect_error(
        ALICE,
        json("{'op': 'batch', 'ops': [{'op': 'set', 'body': 1, 'velocity': [1,0,0]}, {'op': 'set', 'body': %d, %s}]}",
             id, large_data(0)),
        "limit", "ops[1].data");
    expect_ok(ALICE, json("{'op': 'set', 'body': %d, 'data': {'health': 3}}", id));
    expect_ok(ALICE, "{'op': 'remove', 'body': 1}");
    expect_ok(ALICE, json("{'op': 'set', 'body': %d, %s}", id, large_data(0)));
}

Test(size, bodies_stop_shattering_when_there_is_no_room_for_pieces)
{
    open_world_within("{'bodies': [" FLOOR "]}", limits_of(1 << 20), 1 << 20);
    expect_ok(ALICE, grid("'shape': {'type': 'box', 'size': [1,1,1]}, 'position': [0,1,0], 'velocity': [0,-20,0], "
                          "'break_impulse': 1, 'pieces': 100",
                          20));
    advance(30);
    Simulation *simulation = history_simulation(tested);
    cr_assert_gt(simulation_get_status(simulation).bodies, 21);
    cr_assert_leq(resource_usage(simulation, RESOURCE_BYTES), 1 << 20);
}

Test(size, what_is_repeated_is_kept_once_in_memory_and_in_a_checkpoint)
{
    open_world("{}");
    const char *keys = json("%s, %s", heavy_keys(1), large_data(0));
    expect_ok(ALICE, grid(keys, 1));
    size_t one = hello_size();
    expect_ok(ALICE, grid(keys, 50));
    expect_ok(BOB, grid(keys, 50));
    Simulation *simulation = history_simulation(tested);
    carom_body_def first, last;
    carom_body_definition(simulation->physics, 1, &first);
    carom_body_definition(simulation->physics, 101, &last);
    cr_assert_eq(first.shape, last.shape);
    cr_assert_eq(entities_find(&simulation->entities, 1)->label.data.bytes,
                 entities_find(&simulation->entities, 101)->label.data.bytes);

    Snapshot *snapshot = snapshot_take(simulation);
    MeshList meshes = {0};
    Buffer checkpoint = checkpoint_encode(snapshot, &meshes);
    cr_assert_lt(checkpoint.count, snapshot->bytes + 5 * one);
    array_free(&checkpoint);
    snapshot_release(snapshot);
}

Test(size, a_batch_is_refused_when_its_replies_or_notices_grow_too_large)
{
    open_world_within("{}", limits_of(WORLD_BYTES), 1 << 20);
    expect_ok(ALICE, grid(heavy_keys(0), 1));
    const Value *reply =
        send_as(WATCHER, json("{'op': 'batch', 'ops': [%s]}", list_of(1000, "{'op': 'get', 'body': 1, 'seq': ", "}")));
    cr_assert_str_eq(text_at(reply, "code"), "'limit'");

    open_world_within("{'max_spawned': 200}", limits_of(WORLD_BYTES), 1 << 20);
    const char *spawn = grid(heavy_keys(0), 200);
    const char *spawns = list_of(30, "{'seq': ", json(", %s", spawn + 1));
    reply = send_as(ALICE, json("{'op': 'batch', 'ops': [%s]}", spawns));
    cr_assert(strstr(text_at(reply, "message"), "bytes of output"), "%s", text_at(reply, ""));
    cr_assert_eq(simulation_get_status(history_simulation(tested)).bodies, 0);
}

Test(size, a_script_counts_towards_the_size_and_its_output_in_a_tick_is_bounded)
{
    carom_error error;
    const char *spawns = list_of(20,
                                 "{'time': 9, 'op': 'spawn', 'bodies': [{'motion': 'static', 'shape': {'type': "
                                 "'heightfield', 'size': [9,9], 'noise': {'resolution': 3, 'seed': ",
                                 "}}}]}");
    cr_assert_null(load_scene(json("{'script': [%s]}", spawns), limits_of(1 << 20), &error));
    cr_assert(error.code == CAROM_ERROR_LIMIT && strstr(error.path, "script["), "%s", error.path);

    const char *pings = list_of(50, "{'time': 0, 'every': 0.0001, 'op': 'ping', 'seq': ", "}");
    open_world_within(json("{'rate': 1, 'script': [%s]}", pings), limits_of(1 << 20), 1 << 20);
    advance(1);
    advance(1);
    cr_assert_lt(happened.script_replies.count, 1000);
    cr_assert_str_eq(text_at(script_reply_at(happened.script_replies.count - 1), "code"), "'limit'");
}

Test(size, worlds_share_the_total_and_give_it_back)
{
    TotalSize total = {.limit = 1 << 20};
    SimulationOptions options = {limits_of(WORLD_BYTES), .total_size = &total};
    carom_error error;
    History *first = tested = history_create(simulation_load("{}", 2, ENCODING_JSON, &options, &error), 1 << 20);
    expect_ok(ALICE, grid(BALL, 150));
    tested = history_create(simulation_load("{}", 2, ENCODING_JSON, &options, &error), 1 << 20);
    expect_error(ALICE, grid(BALL, 150), "limit", "bodies");
    history_destroy(first);
    expect_ok(ALICE, grid(BALL, 150));
    expect_ok(ADMIN, "{'op': 'reset'}");
    expect_ok(ALICE, grid(BALL, 150));
    history_destroy(tested);
    tested = NULL;
    cr_assert_eq(total.used, 0);
}

Test(size, the_past_does_not_keep_more_removed_shapes_alive_than_its_memory_allows)
{
    open_world_within("{'max_spawned': 1}", WIDEST_LIMITS, 1 << 20);
    for (int i = 0; i < 20; i++) {
        expect_ok(
            ALICE,
            json("{'op': 'spawn', 'bodies': [{'shape': {'type': 'voxels', 'cell': 1, 'filled': [[%d,0,0]]}}]}", i));
        advance(60);
    }
    cr_assert_gt(history_oldest_tick(tested), 10 * 60);
}

static const char *torus(int around, int across)
{
    Buffer text = {0};
    for (int pass = 0; pass < 2; pass++) {
        const char *key = pass ? "], 'triangles': [" : "{'vertices': [";
        buffer_append(&text, key, strlen(key));
        for (int i = 0; i < around * across; i++) {
            int u = i / across, v = i % across, next_u = (u + 1) % around * across, next_v = (v + 1) % across;
            double a = 2 * HALF_TURN * u / around, b = 2 * HALF_TURN * v / across, radius = 1 + 0.3 * cos(b);
            const char *item = pass ? json("[%d,%d,%d], [%d,%d,%d],", i, next_u + v, next_u + next_v, i,
                                           next_u + next_v, u * across + next_v)
                                    : json("[%.4f,%.4f,%.4f],", radius * cos(a), 0.3 * sin(b), radius * sin(a));
            buffer_append(&text, item, strlen(item));
        }
    }
    const char *mesh = json("%.*s]}", (int)text.count, text.items);
    array_free(&text);
    return mesh;
}

static size_t allocated(void)
{
    struct mallinfo2 info = mallinfo2();
    return info.uordblks + info.hblkhd;
}

// The sanitizers replace the allocator, and then it reports nothing, which leaves the size of the hello to check.
Test(size, the_estimate_covers_the_memory_and_the_hello_of_every_kind_of_thing)
{
    const char *ring = json("'meshes': {'ring': %s}, 'bodies'", torus(16, 8));
    const char *pegs = "'bodies': [{" BALL "}], 'joints'";
    const struct {
        int count;
        const char *list, *before, *after; // with each thing's index between the last two
    } cases[] = {
        {2100, "'bodies'", "{'mask': 0, " BALL ", 'data': [1,2,3], 'name': 'a name of some length ", "'}"},
        {300, "'bodies'", "{'mask': 0, 'shape': {'type': 'sphere', 'radius': 1.", "1}}"},
        {300, "'bodies'", "{'mask': 0, " BALL ", 'data': [", json(", '%3000d']}", 0)},
        {50, "'bodies'", "{'shape': {'type': 'hull', 'points': [[0,0,0], [1,0,0], [0,1,0], [0,0,1", "]]}, 'mask': 0}"},
        {20, "'bodies'",
         json("{'mask': 0, 'shape': {'type': 'compound', 'parts': [%s, {" BALL ", 'position': [0,0,",
              list_of(70, "{'shape': {'type': 'sphere', 'radius': 1.", "1}}")),
         "]}]}}"},
        {5, "'bodies'", "{'mask': 0, 'break_impulse': 9, 'shape': {'type': 'voxels', 'cell': 1, 'filled': [[0,9,",
         json("], %s]}}", list_of(60, "[0,0,2", "0]"))},
        {3, "'bodies'",
         "{'motion': 'static', 'shape': {'type': 'heightfield', 'size': [9,9], 'noise': {'resolution': 65, 'seed': ",
         "}}}"},
        {2, "'bodies'", "{'mask': 0, 'shape': {'type': 'implicit', 'field': {'type': 'sphere', 'radius': 1.", "}}}"},
        {9, "'bodies'",
         json("{'motion': 'kinematic', " BALL ", 'path': {'keys': [%s]}, 'data': ", list_of(500, "{'time': ", "}")),
         "}"},
        {9, ring, "{'mask': 0, 'shape': {'type': 'mesh', 'mesh': 'ring', 'scale': 1.", "}}"},
        {9, ring, "{'mask': 0, 'shape': {'type': 'mesh', 'mesh': 'ring', 'collider': 'parts', 'scale': 1.", "}}"},
        {9, ring, "{'mask': 0, 'shape': {'type': 'mesh', 'mesh': 'ring', 'collider': 'spheres', 'scale': 1.", "}}"},
        {2, ring, "{'mask': 0, 'shape': {'type': 'mesh', 'mesh': 'ring', 'collider': 'voxels', 'scale': 1.", "}}"},
        {90, ring, "{'mask': 0, 'shape': {'type': 'mesh', 'mesh': 'ring', 'collider': 'hull', 'scale': 1.", "}}"},
        {1100, pegs, "{'type': 'hinge', 'a': 1, 'name': 'hinge ", "'}"},
        {70, "'soft'", "{'type': 'rope', 'segments': 1, 'to': [900,0,0], 'from': [0,9,", "0]}"},
        {3, "'soft'", "{'type': 'cloth', 'u': [1,0,0], 'v': [0,0,1], 'resolution': [30,30], 'origin': [0,", ",0]}"},
        {3, "'soft'", "{'type': 'solid', " BALL ", 'position': [0,0,", "0]}"},
        {2, "'soft'", "{'type': 'solid', 'modes': 40, " BALL ", 'position': [0,0,", "0]}"},
    };
    for (size_t i = 0; i < count_of(cases); i++) {
        const char *spawn =
            json("{'op': 'spawn', %s: [%s]}", cases[i].list, list_of(cases[i].count, cases[i].before, cases[i].after));
        open_world("{}");
        Simulation *simulation = history_simulation(tested);
        char *text = heap_copy_text(spawn);
        for (char *quote = text; (quote = strchr(quote, '\''));)
            *quote = '"';
        size_t before = allocated();
        Outcome outcome = {.silent = true};
        Operation *operation = operation_read(text, strlen(text), ENCODING_JSON, ADMIN);
        operation_apply(operation, simulation, &outcome);
        cr_assert_eq(operation_error(operation)->code, CAROM_OK, "case %zu: %s", i,
                     operation_error(operation)->message);
        operation_destroy(operation);
        cr_assert(simulation_step(simulation, NULL, &outcome));
        outcome_clear(&outcome);
        double memory = fmax((double)allocated() - (double)before, 0);
        free(text);
        double actual = memory + TEXT_WEIGHT * (double)hello_size();
        double estimate = (double)resource_usage(simulation, RESOURCE_BYTES);
        cr_expect_geq(estimate, actual, "case %zu takes %.0f bytes, but is estimated at %.0f", i, actual, estimate);
    }
}
