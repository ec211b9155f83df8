#include "simulation/fixture.h"
#include "simulation/operations/request.h"

static void open_shared_world(void)
{
    open_world("{'bodies': [" FLOOR ", {'name': 'toy', " BALL "}]}");
    expect_ok(ALICE, "{'op': 'spawn', 'bodies': [{'name': 'hers', 'access': 'owner', 'transient': true, " BALL "}]}");
}

TestSuite(access, .init = open_shared_world, .fini = close_world);

Test(access, each_operation_needs_its_role_inside_a_batch_too)
{
    expect_ok(WATCHER, "{'op': 'batch', 'ops': [{'op': 'ping'}, {'op': 'get', 'body': 'hers'}]}");
    expect_error(WATCHER, "{'op': 'remove', 'body': 'toy'}", "forbidden", "op");
    expect_error(ALICE, "{'op': 'reset'}", "forbidden", "op");
    expect_error(ALICE, "{'op': 'batch', 'ops': [{'op': 'ping'}, {'op': 'configure', 'paused': true}]}", "forbidden",
                 "ops[1].op");
    expect_error(WATCHER, "{'op': 'batch', 'ops': [{'op': 'batch', 'ops': [{'op': 'reset'}]}]}", "invalid",
                 "ops[0].op");
}

Test(access, only_the_owner_and_admins_may_touch_an_owned_body_in_any_way)
{
    static const struct {
        const char *message, *path;
    } attempts[] = {
        {"{'op': 'set', 'body': 'hers', 'color': '#000000'}", "body"},
        {"{'op': 'impulse', 'body': 'hers', 'impulse': [1,0,0]}", "body"},
        {"{'op': 'grab', 'body': 'hers'}", "body"},
        {"{'op': 'spawn', 'joints': [{'type': 'ball', 'a': 'toy', 'b': 'hers'}]}", "joints[0].b"},
        {"{'op': 'spawn', 'soft': [{'type': 'hair', 'body': 'hers', 'strands': 2}]}", "soft[0].body"},
        {"{'op': 'spawn', 'soft': [{'type': 'rope', 'from': [0,0,0], 'to': [1,0,0], 'pins': [{'point': 0, 'body': "
         "'hers'}]}]}",
         "soft[0].pins[0].body"},
    };
    for (size_t i = 0; i < count_of(attempts); i++) {
        expect_error(BOB, attempts[i].message, "forbidden", attempts[i].path);
        expect_ok(ALICE, attempts[i].message);
    }
    expect_error(BOB, "{'op': 'remove', 'body': 'hers'}", "forbidden", "body");
    expect_ok(ADMIN, "{'op': 'remove', 'body': 'hers'}");
}

Test(access, static_bodies_are_the_admins_but_anyone_may_tie_things_to_them)
{
    expect_error(BOB, "{'op': 'remove', 'body': 'floor'}", "forbidden", "body");
    expect_error(BOB, "{'op': 'spawn', 'bodies': [{'motion': 'kinematic', 'access': 'all', " BALL "}]}", "forbidden",
                 "bodies[0].motion");
    expect_ok(
        BOB, "{'op': 'spawn', 'joints': [{'name': 'j', 'type': 'ball', 'a': 'toy', 'b': 'floor', 'access': 'owner'}]}");
    expect_error(ALICE, "{'op': 'remove', 'joint': 'j'}", "forbidden", "joint");
}

Test(access, nobody_can_spawn_in_anothers_name)
{
    expect_error(BOB, "{'op': 'spawn', 'bodies': [{'owner': 2, " BALL "}]}", "invalid", "bodies[0].owner");
    cr_assert_eq(number_at(current_hello(), "bodies.2.owner"), ALICE.client);
    open_world(text_at(current_scene(), ""));
    expect_error(ALICE, "{'op': 'remove', 'body': 'hers'}", "forbidden", "body");
}

Test(access, a_client_that_leaves_lets_go_and_takes_only_what_is_transient)
{
    expect_ok(ALICE,
              "{'op': 'batch', 'ops': [{'op': 'spawn', 'bodies': [{" BALL "}]}, {'op': 'grab', 'body': 'toy'}]}");
    outcome_clear(&happened);
    history_leave(tested, ALICE.client, &happened);
    size_t holds = 1;
    simulation_holds(history_simulation(tested), &holds);
    cr_assert_eq(holds, 0);
    cr_assert_str_eq(text_at(notice_at(0), "ids"), "[3]");
}

Test(access, a_joint_is_as_protected_as_the_bodies_that_it_moves)
{
    expect_ok(ADMIN, "{'op': 'spawn', 'bodies': [{'name': 'door', 'access': 'admin', " BALL "}], 'joints': ["
                     "{'name': 'pin', 'type': 'hinge', 'a': 'door'},"
                     "{'name': 'wheel', 'type': 'hinge', 'a': 'door', 'access': 'all'}]}");
    expect_ok(ALICE, "{'op': 'spawn', 'joints': [{'name': 'axle', 'type': 'hinge', 'a': 'toy', 'b': 'hers'},"
                     "{'name': 'peg', 'type': 'hinge', 'a': 'toy', 'b': 'floor'}]}");
    static const char *const changes[] = {"'op': 'set', 'motor': {'speed': 1, 'max_force': 9}",
                                          "'op': 'set', 'limits': [0, 1]", "'op': 'set', 'data': 1", "'op': 'remove'"};
    for (size_t i = 0; i < count_of(changes); i++) {
        expect_error(ALICE, json("{%s, 'joint': 'pin'}", changes[i]), "forbidden", "joint");
        expect_error(BOB, json("{%s, 'joint': 'axle'}", changes[i]), "forbidden", "joint");
        expect_error(BOB, json("{'op': 'batch', 'ops': [{%s, 'joint': 'axle'}]}", changes[i]), "forbidden",
                     "ops[0].joint");
        expect_ok(ALICE, json("{%s, 'joint': 'axle'}", changes[i]));
        expect_ok(BOB, json("{%s, 'joint': 'peg'}", changes[i]));
        expect_ok(BOB, json("{%s, 'joint': 'wheel'}", changes[i]));
    }
}

Test(access, a_soft_body_is_as_protected_as_the_bodies_that_it_pulls_on)
{
    expect_ok(ALICE, "{'op': 'spawn', 'soft': [{'name': 'hair', 'type': 'hair', 'body': 'hers', 'strands': 2},"
                     "{'name': 'rope', 'type': 'rope', 'from': [0,0,0], 'to': [1,0,0], 'pins': [0, {'point': 20, "
                     "'body': 'hers'}]}]}");
    static const char *const names[] = {"hair", "rope"};
    for (size_t i = 0; i < count_of(names); i++) {
        expect_error(BOB, json("{'op': 'grab', 'soft': '%s', 'point': [0,0,0]}", names[i]), "forbidden", "soft");
        expect_error(BOB, json("{'op': 'remove', 'soft': '%s'}", names[i]), "forbidden", "soft");
        expect_ok(ALICE, json("{'op': 'remove', 'soft': '%s'}", names[i]));
    }
}

Test(access, a_stranger_cannot_remove_or_move_the_open_body_that_something_protected_hangs_on)
{
    static const char *const ties[] = {
        "'joints': [{'name': 'tie', 'type': 'ball', 'a': 'hers', 'b': 'toy'}]",
        "'soft': [{'name': 'tie', 'type': 'hair', 'body': 'toy', 'strands': 2, 'access': 'owner'}]",
        ("'soft': [{'name': 'tie', 'type': 'rope', 'from': [0,0,0], 'to': [1,0,0], 'pins': [{'point': 0, 'body': "
         "'toy'}, {'point': 20, 'body': 'hers'}]}]"),
    };
    for (size_t i = 0; i < count_of(ties); i++) {
        expect_ok(ALICE, json("{'op': 'spawn', %s}", ties[i]));
        expect_error(BOB, "{'op': 'remove', 'body': 'toy'}", "forbidden", "body");
        expect_error(BOB, "{'op': 'set', 'body': 'toy', 'position': [50,1,0]}", "forbidden", "body");
        expect_ok(BOB, "{'op': 'set', 'body': 'toy', 'color': '#ff0000'}");
        expect_ok(ALICE, json("{'op': 'remove', '%s': 'tie'}", i ? "soft" : "joint"));
    }
    expect_ok(BOB, "{'op': 'remove', 'body': 'toy'}");
}

Test(access, tying_something_protected_to_a_body_does_not_take_it_from_whoever_spawned_it)
{
    expect_ok(BOB, "{'op': 'spawn', 'bodies': [{'name': 'his', " BALL "}]}");
    expect_ok(ALICE, "{'op': 'spawn', 'joints': [{'type': 'ball', 'a': 'hers', 'b': 'his'}]}");
    expect_ok(BOB, "{'op': 'remove', 'body': 'his'}");
}

Test(access, only_an_admin_may_give_the_access_admin)
{
    static const struct {
        const char *list, *keys;
    } things[] = {{"bodies", BALL},
                  {"joints", "'type': 'ball', 'a': 'toy'"},
                  {"soft", "'type': 'rope', 'from': [0,0,0], 'to': [1,0,0]"}};
    for (size_t i = 0; i < count_of(things); i++) {
        const char *spawn = json("{'op': 'spawn', '%s': [{'access': 'admin', %s}]}", things[i].list, things[i].keys);
        expect_error(BOB, spawn, "forbidden", json("%s[0].access", things[i].list));
        expect_error(BOB, json("{'op': 'batch', 'ops': [%s]}", spawn), "forbidden",
                     json("ops[0].%s[0].access", things[i].list));
        expect_ok(ADMIN, spawn);
    }
    expect_error(BOB, "{'op': 'set', 'body': 'toy', 'access': 'admin'}", "forbidden", "access");
}

Test(access, a_journal_replays_what_was_allowed_when_it_was_written)
{
    static const char spawn[] = "{\"op\": \"spawn\", \"bodies\": [{\"access\": \"admin\", \"shape\": "
                                "{\"type\": \"sphere\", \"radius\": 1}}]}";
    Arena arena = {0};
    carom_error error;
    Operation *operation = operation_read_stored(
        encode_value(&arena, value_parse(&arena, spawn, strlen(spawn), ENCODING_JSON, &error)), BOB);
    operation_prepare_archived(operation, history_simulation(tested), &(MeshList){0});
    operation_apply(operation, history_simulation(tested), &happened);
    cr_assert_eq(operation_error(operation)->code, CAROM_OK);
    cr_assert_str_eq(text_at(current_hello(), "bodies.3.spawned"), "true");
    operation_destroy(operation);
    arena_free(&arena);
}
