#include "simulation/fixture.h"

TestSuite(eviction, .fini = close_world);

#define CAROL ((Actor){5, ROLE_PLAY})

static const char *balls(const char *name, int count)
{
    return json("{'op': 'spawn', 'bodies': [{'name': '%s', 'access': 'owner', " BALL
                ", 'repeat': {'count': [%d,1,1], 'step': [2,0,0]}}]}",
                name, count);
}

// How many things in the list have a name that starts so.
static int count_named(const char *list, const char *start)
{
    const Value *things = at(current_scene(), list);
    int count = 0;
    for (uint32_t i = 0; i < things->count; i++) {
        const char *name = value_text(at(&things->items[i], "name"));
        count += name && strncmp(name, start, strlen(start)) == 0;
    }
    return count;
}

Test(eviction, a_flood_pushes_out_the_flooders_own_oldest_things)
{
    open_world("{'max_spawned': 20}");
    expect_ok(ALICE, balls("alice", 3));
    for (int i = 0; i < 6; i++)
        expect_ok(BOB, balls(json("bob%d", i), 10));
    cr_assert_eq(count_named("bodies", "alice"), 3);
    cr_assert(count_named("bodies", "bob5") == 10 && count_named("bodies", "bob4") == 7);
}

Test(eviction, a_newcomer_to_a_flooded_world_takes_room_from_the_flooder_up_to_an_equal_share)
{
    open_world("{'max_spawned': 20}");
    expect_ok(BOB, balls("bob", 20));
    expect_ok(ALICE, balls("avatar", 1));
    expect_ok(ALICE, balls("shot", 1));
    cr_assert(count_named("bodies", "avatar") == 1 && count_named("bodies", "bob") == 18);
    for (int i = 0; i < 30; i++)
        expect_ok(ALICE, balls(json("more%d", i), 1));
    cr_assert_eq(count_named("bodies", "bob"), 10);
}

Test(eviction, one_spawn_cannot_take_the_room_of_a_player_who_has_less)
{
    open_world("{'max_spawned': 20}");
    expect_ok(ALICE, balls("alice", 1));
    expect_error(BOB, balls("bob", 20), "limit", "bodies");
    expect_ok(BOB, balls("bob", 19));
    expect_ok(ADMIN, balls("admin", 20));
}

Test(eviction, clients_that_come_and_go_count_as_one_owner)
{
    open_world("{'max_spawned': 10}");
    expect_ok(ALICE, balls("alice", 2));
    for (uint32_t client = 100; client < 140; client++) {
        expect_ok((Actor){client, ROLE_PLAY}, balls(json("guest%u", client), 1));
        history_leave(tested, client, &happened);
    }
    cr_assert(count_named("bodies", "alice") == 2 && count_named("bodies", "guest13") == 8);
}

Test(eviction, a_flood_of_pieces_pushes_out_nobody_elses_things)
{
    open_world("{'max_spawned': 10, 'bodies': [" FLOOR "]}");
    expect_ok(ALICE, "{'op': 'spawn', 'bodies': [{'name': 'alice', 'position': [9,0.5,0], " BALL "}]}");
    expect_ok(BOB, balls("bob", 1));
    expect_ok(BOB, "{'op': 'spawn', 'bodies': [{'shape': {'type': 'box', 'size': [1,1,1]}, 'position': [-9,1,0], "
                   "'velocity': [0,-20,0], 'break_impulse': 1, 'pieces': 20}]}");
    advance(10);
    cr_assert_gt(at(current_scene(), "bodies")->count, 12);
    cr_assert(count_named("bodies", "alice") == 1 && count_named("bodies", "bob") == 0);
}

Test(eviction, a_flood_of_any_resource_spares_those_who_use_less_of_it)
{
    static const struct {
        const char *list, *before, *after; // with a number between the last two, so that no two things are equal
        WorldLimits limits;
    } floods[] = {
        {"bodies", BALL ", 'data': ", "", {.bodies = 6}},
        {"joints", "'type': 'ball', 'a': 'toy', 'data': ", "", {.bodies = 2}},
        {"soft", "'type': 'rope', 'from': [0,0,0], 'to': [1,0,0], 'data': ", "", {.bodies = 1, .soft_points = 150}},
        {"bodies", "'shape': {'type': 'voxels', 'cell': 1, 'filled': [[0,0,", "]]}", {.bodies = 99, .triangles = 50}},
        {"bodies",
         "'shape': {'type': 'voxels', 'cell': 1, 'filled': [[0,0,",
         "]]}",
         {.bodies = 99, .triangles = 999, .bytes = 1 << 20}},
    };
    for (size_t i = 0; i < count_of(floods); i++) {
        open_world_within("{'max_spawned': 1000, 'bodies': [{'name': 'toy', " BALL "}]}", floods[i].limits, 1 << 20);
        for (int n = 0; n < 30; n++)
            expect_ok(n ? BOB : ALICE, json("{'op': 'spawn', '%s': [{'name': '%s%d', %s%d%s}]}", floods[i].list,
                                            n ? "bob" : "alice", n, floods[i].before, n, floods[i].after));
        cr_assert(count_named(floods[i].list, "alice") == 1 && count_named(floods[i].list, "bob") < 29, "flood %zu", i);
    }
}

Test(eviction, an_upload_that_nothing_uses_counts_as_its_senders)
{
    open_world_within("{'max_spawned': 9}", (WorldLimits){.bodies = 9, .triangles = 8}, 1 << 20);
    expect_ok(ALICE, "{'op': 'spawn', 'meshes': {'a': " TETRAHEDRON(
                         1) "}, 'bodies': [{'shape': {'type': 'mesh', 'mesh': 'a'}}]}");
    expect_error(BOB, "{'op': 'spawn', 'meshes': {'b': " TETRAHEDRON(2) ", 'c': " TETRAHEDRON(3) "}}", "limit",
                 "meshes");
}

Test(eviction, a_history_stored_by_the_first_release_still_evicts_by_age)
{
    WorldLimits limits = WIDEST_LIMITS;
    limits.oldest_first = true;
    open_world_within("{'max_spawned': 5}", limits, 1 << 20);
    expect_ok(ALICE, balls("alice", 1));
    expect_ok(CAROL, balls("carol", 1));
    expect_ok(BOB, balls("bob", 4));
    cr_assert(count_named("bodies", "alice") == 0 && count_named("bodies", "carol") == 1);
}
