#include "simulation/fixture.h"

TestSuite(notices, .fini = close_world);

#define HULL "'shape': {'type': 'hull', 'points': [[0,0,0], [1,0,0], [0,1,0], [0,0,1]]}"

Test(notices, hello_draws_what_is_not_a_primitive_with_one_mesh_for_equal_shapes)
{
    open_world("{'bodies': [{" BALL "}, {" HULL "}, {'shape': {'type': 'compound', 'parts': [{" HULL "}]}}]}");
    const Value *hello = current_hello(), *meshes = at(hello, "meshes");
    cr_assert_eq(meshes->count, 1);
    cr_assert_eq(at(&meshes->members[0].content, "triangles")->count, 4);
    cr_assert_str_eq(text_at(hello, "bodies.0.shape.mesh"), "absent");
    cr_assert_str_eq(text_at(hello, "bodies.1.shape.mesh"), json("'%s'", meshes->members[0].key));
    cr_assert_str_eq(text_at(hello, "bodies.2.shape.parts.0.shape.mesh"), text_at(hello, "bodies.1.shape.mesh"));
}

Test(notices, a_mesh_is_sent_only_to_viewers_that_lack_it)
{
    const char *upload = "{'op': 'spawn', 'meshes': {'m': " TETRAHEDRON(1) "}, 'bodies': [{" HULL "}]}";
    open_world("{}");
    expect_ok(ALICE, upload);
    cr_assert_eq(at(notice_at(0), "meshes")->count, 2);
    expect_ok(ALICE, upload);
    cr_assert_eq(at(notice_at(0), "meshes")->count, 0);
    expect_ok(ALICE, "{'op': 'batch', 'ops': [{'op': 'remove', 'body': 1}, {'op': 'remove', 'body': 2}]}");
    expect_ok(ALICE, upload);
    cr_assert_eq(at(notice_at(0), "meshes")->count, 1, "a viewer that came meanwhile has not seen the hull");
}

Test(notices, a_removed_body_takes_its_joints_along)
{
    open_world("{'bodies': [{'name': 'a', " BALL "}], 'joints': [{'name': 'j', 'type': 'ball', 'a': 'a'}]}");
    expect_ok(ALICE, "{'op': 'remove', 'body': 'a'}");
    cr_assert_str_eq(text_at(notice_at(0), ""), "{'type':'removed','tick':0,'ids':[1,2]}");
    cr_assert_str_eq(text_at(expect_ok(ALICE, "{'op': 'spawn', 'bodies': [{'name': 'j', " BALL "}]}"), "ids"), "[3]");
}

Test(notices, a_body_that_leaves_the_bounds_is_announced_and_frees_its_name)
{
    open_world("{'bounds': [[-2,-2,-2], [2,2,2]], 'bodies': [{'name': 'a', " BALL "}]}");
    advance(60);
    cr_assert_str_eq(text_at(notice_at(0), "ids"), "[1]");
    expect_error(ALICE, "{'op': 'remove', 'body': 'a'}", "not_found", "body");
}

Test(notices, changed_has_only_what_frames_do_not_carry)
{
    open_world("{'bodies': [" FLOOR ", {'name': 'a', 'data': 1, " BALL "}]}");
    expect_ok(ALICE, "{'op': 'set', 'body': 'a', 'position': [0,5,0], 'velocity': [1,0,0]}");
    cr_assert_eq(happened.notices.count, 0);
    expect_ok(ALICE, "{'op': 'set', 'body': 'a', 'position': [0,6,0], 'color': '#102030', 'data': null}");
    cr_assert_str_eq(text_at(notice_at(0), ""), "{'type':'changed','tick':0,'id':2,'color':'#102030','data':null}");
    expect_ok(ADMIN, "{'op': 'set', 'body': 'floor', 'position': [0,-1,0]}");
    cr_assert_str_eq(text_at(notice_at(0), "position"), "[0.0,-1.0,0.0]");
}

Test(notices, pieces_are_announced_and_take_after_their_parent)
{
    open_world("{'bodies': [" FLOOR ", {'name': 'vase', 'color': '#ff0000', 'shape': {'type': 'box', 'size': [1,1,1]},"
               "'position': [0,0.6,0], 'velocity': [0,-9,0], 'break_impulse': 10, 'pieces': 5}]}");
    advance(5);
    const Value *added = notice_at(1), *events = current_events();
    cr_assert_str_eq(text_at(notice_at(0), "ids"), "[2]");
    cr_assert_str_eq(text_at(added, "bodies.0.color"), "'#ff0000'");
    cr_assert_str_eq(text_at(added, "bodies.0.name"), "absent");
    cr_assert_eq(at(added, "meshes")->count, at(added, "bodies")->count);
    cr_assert(number_at(events, "0.body") == 2 && at(events, "0.ids")->count == at(added, "bodies")->count);
}

Test(notices, a_soft_body_that_blows_up_is_removed_with_an_error_event)
{
    open_world("{'soft': [{'type': 'springs', 'name': 's', 'points': [[0,0,0], [0,-1,0]], 'mass': 1,"
               "'springs': [[0,1,1e9,0]], 'pins': [0], 'integrator': 'forward_euler'}]}");
    advance(30);
    cr_assert_str_eq(text_at(current_events(), "0.code"), "'unstable'");
    cr_assert_str_eq(text_at(notice_at(0), "ids"), "[1]");
    cr_assert(happened.fault.code == CAROM_ERROR_UNSTABLE && strstr(happened.fault.message, "implicit"));
}
