#include "simulation/fixture.h"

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
