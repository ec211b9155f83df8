#include "simulation/fixture.h"

TestSuite(limits, .fini = close_world);

#define SPAWN_BALL "{'op': 'spawn', 'bodies': [{" BALL "}]}"
#define SPAWN_ROPE "{'op': 'spawn', 'soft': [{'type': 'rope', 'from': [0,0,0], 'to': [1,0,0], 'segments': 39}]}"

static void open_small_world(const char *scene)
{
    open_world_within(scene, (WorldLimits){.bodies = 3, .triangles = 10, .soft_points = 100}, 1 << 20);
}

static const char *upload(const char *name, const char *mesh, bool with_body)
{
    const char *body = json("{'shape': {'type': 'mesh', 'mesh': '%s', 'collider': 'hull'}}", name);
    return json("{'op': 'spawn', 'meshes': {'%s': %s}, 'bodies': [%s]}", name, mesh, with_body ? body : "");
}

Test(limits, a_full_world_refuses_more)
{
    open_small_world("{'bodies': [" FLOOR "]}");
    expect_error(ALICE, "{'op': 'spawn', 'bodies': [{" BALL ", 'repeat': {'count': [3,1,1], 'step': [2,0,0]}}]}",
                 "limit", "bodies[0].repeat");
    for (int i = 0; i < 2; i++) {
        expect_ok(ALICE, SPAWN_BALL);
        expect_ok(ALICE, SPAWN_ROPE);
    }
    expect_error(ALICE, SPAWN_BALL, "limit", "bodies[0]");
    expect_error(ALICE, SPAWN_ROPE, "limit", "soft");
}

Test(limits, a_scene_over_a_limit_is_refused)
{
    carom_error error;
    const char *scene = "{'meshes': {'a': " TETRAHEDRON(1) ", 'b': " TETRAHEDRON(2) "}}";
    cr_assert_null(load_scene(scene, (WorldLimits){.bodies = 1, .triangles = 7}, &error));
    cr_assert(error.code == CAROM_ERROR_LIMIT && strstr(error.message, "limit of 7"), "%s", error.message);
}

Test(limits, past_the_cap_the_oldest_spawned_goes_but_never_the_scene_or_a_fixture)
{
    open_world("{'max_spawned': 2, 'bodies': [{" BALL "}]}");
    expect_ok(ADMIN, "{'op': 'spawn', 'bodies': [" FLOOR "]}");
    expect_ok(ALICE, "{'op': 'spawn', 'bodies': [{'access': 'owner', " BALL "}]}");
    expect_ok(ALICE, SPAWN_BALL);
    expect_ok(BOB, SPAWN_BALL);
    cr_assert_str_eq(text_at(notice_at(0), "ids"), "[3]");
    expect_error(BOB, "{'op': 'spawn', 'bodies': [{" BALL "}, {" BALL "}, {" BALL "}]}", "limit", "bodies[2]");

    open_world(text_at(current_scene(), ""));
    expect_ok(BOB, SPAWN_BALL);
    cr_assert_str_eq(text_at(notice_at(0), "ids"), "[4]", "a saved scene remembers what was spawned");
}

Test(limits, a_capped_world_makes_room_under_every_limit)
{
    open_small_world("{'max_spawned': 100}");
    for (int i = 0; i < 5; i++) {
        expect_ok(ALICE, SPAWN_BALL);
        expect_ok(ALICE, SPAWN_ROPE);
        expect_ok(ALICE, upload(json("m%d", i), TETRAHEDRON(1), true));
    }
    const Value *scene = current_scene();
    cr_assert(at(scene, "bodies")->count == 3 && at(scene, "soft")->count == 2 && at(scene, "meshes")->count == 2);
}

Test(limits, unused_uploads_give_way_but_meshes_in_use_and_the_scenes_own_stay)
{
    open_small_world("{'meshes': {'own': " TETRAHEDRON(1) "}}");
    expect_ok(ALICE, upload("idle", TETRAHEDRON(2), false));
    expect_ok(ALICE, upload("used", TETRAHEDRON(3), true));
    cr_assert(at(current_scene(), "meshes.own") && !at(current_scene(), "meshes.idle"));
    expect_error(ALICE, upload("more", TETRAHEDRON(4), false), "limit", "meshes");
}

Test(limits, players_together_get_only_as_many_soft_points_as_step_in_real_time)
{
    const char *hair = "{'op': 'spawn', 'soft': [{'type': 'hair', 'body': 1, 'strands': 1000, 'segments': 9}]}";
    WorldLimits limits = {.bodies = 9, .soft_points = 250000};
    open_world_within("{'bodies': [{" BALL "}]}", limits, 1 << 20);
    expect_ok(ADMIN, hair);
    expect_ok(ALICE, hair);
    expect_error(BOB, hair, "limit", "soft");
    expect_ok(ADMIN, hair);

    open_world_within("{'max_spawned': 9, 'bodies': [{" BALL "}]}", limits, 1 << 20);
    expect_ok(ADMIN, hair);
    expect_ok(ALICE, hair);
    expect_ok(ALICE, hair);
    cr_assert_str_eq(text_at(notice_at(0), "ids"), "[3]");
}
