#include "simulation/fixture.h"

static void open_shelf(void)
{
    open_world("{'bodies': [" FLOOR ", {'name': 'pair', 'mass': 3, 'position': [0,0.5,0], 'shape': {'type': 'compound',"
               "'parts': [{" BALL ", 'position': [-1,0,0]}, {" BALL ", 'position': [1,0,0]}]}},"
               "{'name': 'post', 'position': [9,3,0], " BALL "}],"
               "'joints': [{'name': 'j', 'type': 'fixed', 'a': 'post'}],"
               "'soft': [{'name': 'rope', 'type': 'rope', 'from': [0,3,0], 'to': [9,3,0], 'segments': 9, 'radius': 0.1,"
               "'pins': [{'point': 9, 'body': 'post'}]}]}");
}

TestSuite(query, .init = open_shelf, .fini = close_world);

#define DOWN "'op': 'raycast', 'origin': [1,9,0], 'direction': [0,-1,0]"

Test(query, a_ray_lists_all_hits_with_their_parts_and_vertices)
{
    const Value *reply = expect_ok(WATCHER, "{" DOWN ", 'all': true}");
    cr_assert_eq(at(reply, "hits")->count, 3);
    cr_assert(number_at(reply, "body") == 5 && number_at(reply, "hits.0.vertex") == 1);
    cr_assert_str_eq(text_at(reply, "soft"), "true");
    cr_assert_float_eq(number_at(reply, "hits.0.distance"), 5.9, 1e-5);
    cr_assert(number_at(reply, "hits.1.part") == 1 && number_at(reply, "hits.2.body") == 1);
    cr_assert_null(at(reply, "hits.2.part"));

    cr_assert_eq(number_at(expect_ok(WATCHER, "{" DOWN ", 'rigid_only': true}"), "body"), 2);
    cr_assert_eq(number_at(expect_ok(WATCHER, "{" DOWN ", 'ignore': ['rope', 'pair']}"), "body"), 1);
    expect_error(WATCHER, "{" DOWN ", 'ignore': ['j']}", "not_found", "ignore[0]");
    reply = expect_ok(WATCHER, "{" DOWN ", 'all': true, 'max_distance': 1}");
    cr_assert_str_eq(text_at(reply, "hit"), "false");
    cr_assert_str_eq(text_at(reply, "hits"), "[]");
}

Test(query, sweeps_overlaps_and_closest_points_answer)
{
    const Value *reply = expect_ok(WATCHER, "{'op': 'sweep', " BALL ", 'from': {'position': [1,9,0]},"
                                            "'to': {'position': [1,-1,0]}, 'all': true}");
    cr_assert_float_eq(number_at(reply, "hits.0.time"), 0.75, 1e-3);
    cr_assert_float_eq(number_at(reply, "hits.1.time"), 0.85, 1e-3);
    reply = expect_ok(WATCHER, "{'op': 'overlap', " BALL ", 'position': [8.5,3,0]}");
    cr_assert_str_eq(text_at(reply, "ids"), "[3]");
    cr_assert_str_eq(text_at(reply, "soft"), "[5]");
    reply = expect_ok(WATCHER, "{'op': 'closest', 'position': [-1,1.25,0]}");
    cr_assert(number_at(reply, "body") == 2 && number_at(reply, "part") == 0);
    cr_assert_float_eq(number_at(reply, "distance"), 0.25, 1e-5);
    reply = expect_ok(WATCHER, "{'op': 'closest', 'position': [-1,1.25,0], 'max_distance': 0.2}");
    cr_assert_str_eq(text_at(reply, "hit"), "false");
}

Test(query, get_lists_contacts_joints_and_defaults_when_asked)
{
    advance(20);
    const Value *reply = expect_ok(WATCHER, "{'op': 'get', 'body': 'pair', 'contacts': true}");
    double borne = 0;
    for (uint32_t i = 0; i < at(reply, "body.contacts")->count; i++)
        borne += number_at(reply, json("body.contacts.%u.force.1", i));
    cr_assert_float_eq(borne, 3 * 9.81, 0.3);
    cr_assert(!at(reply, "body.joints") && !at(reply, "body.restitution"));
    reply = expect_ok(WATCHER, "{'op': 'get', 'body': 'post', 'joints': true, 'defaults': true}");
    cr_assert_str_eq(text_at(reply, "body.joints"), "[4]");
    cr_assert_str_eq(text_at(reply, "body.soft"), "[5]");
    cr_assert_float_eq(number_at(reply, "body.mass"), 523.6, 0.1);
    cr_assert_eq(number_at(reply, "body.friction"), 0.5);
    expect_error(WATCHER, "{'op': 'get', 'joint': 'j', 'contacts': true}", "invalid", "contacts");
}

Test(query, lists_draw_on_the_work_of_one_message)
{
    expect_ok(ADMIN, "{'op': 'spawn', 'bodies': [{" BALL ", 'position': [0,0.5,9],"
                     "'repeat': {'count': [400,1,1], 'step': [2,0,0]}}]}");
    advance(1);
    const char *asks[] = {"{'op': 'get', 'body': 'floor', 'contacts': true}",
                          "{'op': 'raycast', 'origin': [-5,0.5,9], 'direction': [1,0,0], 'all': true}"};
    for (size_t i = 0; i < count_of(asks); i++) {
        expect_ok(WATCHER, asks[i]);
        Buffer list = {0};
        for (int copy = 0; copy < 1000; copy++) {
            buffer_append(&list, asks[i], strlen(asks[i]));
            array_push(&list, ',');
        }
        const Value *reply = send_as(WATCHER, json("{'op': 'batch', 'ops': [%.*s]}", (int)list.count, list.items));
        cr_assert_str_eq(text_at(reply, "code"), "'limit'");
        array_free(&list);
    }
}
