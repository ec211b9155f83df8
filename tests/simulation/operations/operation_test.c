#include "simulation/fixture.h"

static void open_still_world(void)
{
    open_world("{'gravity': [0,0,0], 'bodies': [{'name': 'a', 'mass': 2, " BALL
               "}, {'name': 'b', 'position': [5,0,0], 'group': 2, " BALL "}],"
               "'joints': [{'name': 'j', 'type': 'hinge', 'a': 'b', 'motor': {'speed': 0, 'max_force': 70}}]}");
}

TestSuite(operation, .init = open_still_world, .fini = close_world);

Test(operation, malformed_messages_are_refused_with_their_seq)
{
    expect_error(ADMIN, "{", "syntax", "");
    expect_error(ADMIN, "[]", "invalid", "");
    expect_error(ADMIN, "{}", "invalid", "op");
    expect_error(ADMIN, "{'op': 'dance'}", "unknown_op", "op");
    expect_error(ADMIN, "{'op': 'ping', 'time': 1}", "unknown_key", "time");
    expect_error(ADMIN, "{'op': 'ping', 'seq': NaN}", "invalid", "seq");
    expect_error(ADMIN, "{'op': 'remove'}", "invalid", "body");
    expect_error(ADMIN, "{'op': 'remove', 'body': 'a', 'joint': 'j'}", "invalid", "joint");
    expect_error(ADMIN, "{'op': 'remove', 'body': 'j'}", "not_found", "body");
    expect_error(ADMIN, "{'op': 'subscribe', 'events': ['contacts']}", "invalid", "events[0]");
    cr_assert_str_eq(text_at(send_as(ADMIN, "{'op': 'dance', 'seq': 'x7'}"), "seq"), "'x7'");
}

Test(operation, a_spawn_that_fails_late_leaves_nothing_behind)
{
    expect_error(
        ALICE,
        "{'op': 'spawn', 'meshes': {'m': " TETRAHEDRON(1) "}, 'bodies': [{'name': 'c', " BALL "}],"
                                                          "'joints': [{'type': 'ball', 'a': 'c', 'b': 'nobody'}]}",
        "not_found", "joints[0].b");
    expect_error(ALICE, "{'op': 'spawn', 'bodies': [{'name': 'c', " BALL "}, {'name': 'a', " BALL "}]}", "conflict",
                 "bodies[1].name");
    expect_error(ALICE, "{'op': 'spawn', 'bodies': [{" BALL "}, {'mass': 1e-14, " BALL "}]}", "invalid",
                 "bodies[1].mass");
    cr_assert_str_eq(text_at(expect_ok(ALICE, "{'op': 'spawn', 'bodies': [{'name': 'c', " BALL "}]}"), "ids"), "[4]");
}

Test(operation, a_batch_applies_whole_or_not_at_all)
{
    const char *changes = "{'op': 'spawn', 'bodies': [{'name': 'c', " BALL "}]}, {'op': 'set', 'body': 'c', 'data': 1},"
                          "{'op': 'remove', 'body': 'b'}, {'op': 'grab', 'body': 'a'}, {'op': 'configure', 'paused': "
                          "true, 'gravity': [0,1,0]}";
    expect_error(ADMIN, json("{'op': 'batch', 'ops': [%s, {'op': 'reset'}, {'op': 'get', 'body': 'c'}]}", changes),
                 "not_found", "ops[6].body");
    cr_assert_not(simulation_get_status(history_simulation(tested)).paused);
    expect_error(ADMIN, "{'op': 'drag', 'target': [0,0,0]}", "conflict", "");
    const Value *reply = expect_ok(ADMIN, json("{'op': 'batch', 'ops': [%s]}", changes));
    cr_assert_eq(at(reply, "replies")->count, 5);
    cr_assert_str_eq(text_at(reply, "replies.0.ids"), "[4]");
}

Test(operation, a_batch_of_sets_and_impulses_that_fails_late_leaves_nothing_behind)
{
    static const char *const cases[][3] = {
        {"{'op': 'set', 'body': 'nobody'}", "not_found", "ops[1].body"},
        {"{'op': 'set', 'body': 'b', 'walk': [1,0]}", "invalid", "ops[1].walk"},
        {"{'op': 'set', 'body': 'b', 'position': [200000,0,0]}", "invalid", "ops[1].position"},
        {"{'op': 'impulse', 'body': 'a', 'impulse': [1e7,0,0]}", "invalid", "ops[1].impulse"},
        {"{'op': 'impulse', 'body': 'a', 'impulse': [99,0,0], 'point': [0,1e5,0]}", "invalid", "ops[1].impulse"},
        {"{'op': 'set', 'body': 'a', 'velocity': [1e6,0,0]}, {'op': 'impulse', 'body': 'a', 'impulse': [9,0,0]}",
         "invalid", "ops[2].impulse"},
    };
    for (size_t i = 0; i < count_of(cases); i++)
        expect_error(ALICE,
                     json("{'op': 'batch', 'ops': [{'op': 'set', 'body': 'a', 'force': [1,0,0]}, %s]}", cases[i][0]),
                     cases[i][1], cases[i][2]);
}

Test(operation, a_set_with_one_bad_key_sets_none)
{
    expect_error(ALICE, "{'op': 'set', 'body': 'a', 'color': '#000000', 'position': [200000,0,0]}", "invalid",
                 "position");
    expect_error(ALICE, "{'op': 'set', 'body': 'a', 'velocity': [1,0,0], 'walk': [1,0]}", "invalid", "walk");
    expect_error(ALICE, "{'op': 'set', 'body': 'a', 'limits': [0,1]}", "invalid", "limits");
    expect_error(ALICE, "{'op': 'set', 'joint': 'j', 'force': [0,1,0]}", "invalid", "force");
}

Test(operation, steering_a_motor_keeps_its_strength_and_null_turns_it_off)
{
    expect_ok(ALICE, "{'op': 'set', 'joint': 'j', 'motor': {'speed': 2}, 'limits': [-1,1]}");
    cr_assert_str_eq(text_at(notice_at(0), "motor"), "{'speed':2.0,'max_force':70.0}");
    cr_assert_str_eq(text_at(current_scene(), "joints.0.limits"), "[-1.0,1.0]");
    expect_ok(ALICE, "{'op': 'set', 'joint': 'j', 'motor': null, 'limits': null}");
    cr_assert(!at(current_scene(), "joints.0.motor") && !at(current_scene(), "joints.0.limits"));
}

Test(operation, an_impulse_changes_velocity_by_impulse_over_mass)
{
    expect_ok(ALICE, "{'op': 'impulse', 'body': 1, 'impulse': [6,0,0]}");
    const Value *body = at(expect_ok(WATCHER, "{'op': 'get', 'body': 'a'}"), "body");
    cr_assert_float_eq(number_at(body, "velocity.0"), 3, 1e-6);
    cr_assert_eq(number_at(body, "mass"), 2);
}

Test(operation, queries_heed_mask_and_ignore)
{
    const char *ray = "{'op': 'raycast', 'origin': [-5,0,0], 'direction': [3,0,0]";
    cr_assert_float_eq(number_at(expect_ok(WATCHER, json("%s}", ray)), "distance"), 4.5, 1e-5);
    cr_assert_eq(number_at(expect_ok(WATCHER, json("%s, 'ignore': ['a']}", ray)), "body"), 2);
    cr_assert_eq(number_at(expect_ok(WATCHER, json("%s, 'mask': 2}", ray)), "body"), 2);
    cr_assert_str_eq(text_at(expect_ok(WATCHER, json("%s, 'max_distance': 4}", ray)), "hit"), "false");
    expect_error(WATCHER, json("%s, 'ignore': ['z']}", ray), "not_found", "ignore[0]");
    const char *sweep =
        "{'op': 'sweep', " BALL ", 'from': {'position': [0,0,0]}, 'to': {'position': [8,0,0]}, 'ignore': [1]}";
    cr_assert_float_eq(number_at(expect_ok(WATCHER, sweep), "time"), 0.5, 1e-3);
}

Test(operation, overlap_lists_every_body_however_many)
{
    expect_ok(ALICE, "{'op': 'spawn', 'bodies': [{" BALL
                     ", 'position': [0,9,0], 'repeat': {'count': [20,1,10], 'step': [2,0,2]}}]}");
    const char *overlap = "{'op': 'overlap', 'shape': {'type': 'box', 'size': [99,1,99]}, 'position': [0,9,0]}";
    cr_assert_eq(at(expect_ok(WATCHER, overlap), "ids")->count, 200);
}

Test(operation, reset_goes_back_to_the_scene_and_its_ids_but_stays_paused)
{
    uint64_t start = current_hash();
    expect_ok(ADMIN, "{'op': 'configure', 'paused': true, 'gravity': [0,-1,0]}");
    expect_ok(ADMIN, "{'op': 'spawn', 'bodies': [{" BALL "}]}");
    cr_assert_eq(number_at(expect_ok(ADMIN, "{'op': 'step', 'ticks': 9}"), "tick"), 9);
    cr_assert_eq(number_at(expect_ok(ADMIN, "{'op': 'reset'}"), "tick"), 0);
    cr_assert(current_hash() == start && happened.notices.items[0].type == NOTICE_AFRESH);
    cr_assert_eq(number_at(expect_ok(ADMIN, "{'op': 'step'}"), "tick"), 1);
    cr_assert_str_eq(text_at(expect_ok(ADMIN, "{'op': 'spawn', 'bodies': [{" BALL "}]}"), "ids"), "[4]");
}

Test(operation, a_step_needs_a_pause_and_can_be_cut_short)
{
    static const char step[] = "{\"op\": \"step\", \"ticks\": 100000}";
    expect_error(ADMIN, step, "conflict", "op");
    expect_ok(ADMIN, "{'op': 'configure', 'paused': true}");
    Operation *operation = operation_read(step, sizeof step - 1, ENCODING_JSON, ADMIN);
    cr_assert_not(history_apply(tested, operation, NULL, &happened));
    expect_error(ADMIN, "{'op': 'rewind', 'tick': 0}", "conflict", "op");
    history_interrupt(tested);
    cr_assert(history_apply(tested, operation, NULL, &happened));
    cr_assert_eq(current_tick(), 1);
    operation_destroy(operation);
}

static Operation *prepared(const char *message)
{
    char *text = heap_copy_text(message);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    Operation *operation = operation_read(text, strlen(text), ENCODING_JSON, ALICE);
    operation_prepare(operation, history_simulation(tested));
    free(text);
    return operation;
}

Test(operation, what_changes_between_preparing_and_applying_is_taken_into_account)
{
    const char *body = "'bodies': [{'shape': {'type': 'mesh', 'mesh': 'm', 'collider': 'hull'}}]";
    const char *upload = json("{'op': 'spawn', 'meshes': {'m': " TETRAHEDRON(1) "}, %s}", body);
    Operation *twin = prepared(upload);
    cr_assert(operation_is_slow(twin));
    expect_ok(BOB, upload);
    history_apply(tested, twin, NULL, &happened);
    cr_assert_str_eq(text_at(current_scene(), "bodies.3.shape.mesh"), "'m'");
    expect_error(BOB, "{'op': 'spawn', 'meshes': {'m': " TETRAHEDRON(2) "}}", "conflict", "meshes.m");

    Operation *late = prepared(json("{'op': 'spawn', %s}", body));
    expect_ok(ADMIN, "{'op': 'reset'}");
    history_apply(tested, late, NULL, &happened);
    cr_assert_eq(operation_error(late)->code, CAROM_ERROR_NOT_FOUND);
    operation_destroy(twin);
    operation_destroy(late);
}
