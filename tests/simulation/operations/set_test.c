// `set` and `configure` of any key.
#include "simulation/fixture.h"

TestSuite(set, .fini = close_world);

#define SCENE                                                                                                          \
    "{'bodies': [" FLOOR ", {'name': 'a', " BALL ", 'position': [0,2,0], 'density': 10},"                              \
    "{'name': 'b', " BALL ", 'position': [2,2,0]}], 'joints': [{'name': 'j', 'type': 'hinge', 'a': 'a', 'b': 'b',"     \
    "'limits': [-1,1]}], 'script': [{'time': 2, 'op': 'set', 'body': 'b', 'color': '#010203'}]}"

// Whole numbers are written as 3, whether they are integers or not.
static const char *plain_at(const Value *root, const char *path)
{
    char *text = (char *)json("%s", text_at(root, path)), *end = text;
    for (const char *at = text; *at; at++)
        if (at[0] == '.' && at[1] == '0' && (at[2] < '0' || at[2] > '9'))
            at++;
        else
            *end++ = *at;
    *end = 0;
    return text;
}

static const char *key_of(const char *kind, const char *name, const char *key)
{
    return plain_at(expect_ok(ADMIN, json("{'op': 'get', '%s': '%s'}", kind, name)), json("%s.%s", kind, key));
}

Test(set, every_key_of_a_body_is_set_told_saved_and_taken_away_again)
{
    static const char *const keys[][2] = {
        {"mass", "3"},
        {"friction", "0.25"},
        {"restitution", "0.5"},
        {"gravity_scale", "2"},
        {"lock", "['x','rz']"},
        {"group", "6"},
        {"mask", "5"},
        {"stiffness", "900"},
        {"sensor", "true"},
        {"break_impulse", "70"},
        {"center_of_mass", "[0,1,0]"},
        {"surface_velocity", "[1,0,0]"},
        {"local_force", "[0,0,4]"},
        {"local_torque", "[0,2,0]"},
        {"access", "'owner'"},
        {"motion", "'kinematic'"},
    };
    for (size_t i = 0; i < count_of(keys); i++) {
        const char *key = keys[i][0], *value = keys[i][1];
        bool is_always_written = strcmp(key, "motion") == 0;
        open_world(SCENE);
        expect_ok(ADMIN, json("{'op': 'set', 'body': 'b', '%s': %s}", key, value));
        cr_assert_str_eq(plain_at(notice_at(0), key), value, "%s", plain_at(notice_at(0), ""));
        advance(2);
        open_world(plain_at(current_scene(), ""));
        cr_assert_str_eq(plain_at(current_scene(), json("bodies.2.%s", key)), value, "%s", key);
        cr_assert_str_eq(key_of("joint", "j", "b"), "3");
        expect_ok(ADMIN, json("{'op': 'set', 'body': 'b', '%s': null}", key));
        cr_assert_str_eq(plain_at(notice_at(0), key), is_always_written ? "'dynamic'" : "null", "%s", key);
        cr_assert_str_eq(plain_at(current_scene(), json("bodies.2.%s", key)),
                         is_always_written ? "'dynamic'" : "absent", "%s", key);
    }
}

Test(set, mass_and_density_take_each_other_s_place)
{
    open_world(SCENE);
    expect_ok(ALICE, "{'op': 'set', 'body': 'a', 'mass': 7}");
    cr_assert_str_eq(key_of("body", "a", "density"), "absent");
    expect_ok(ALICE, "{'op': 'set', 'body': 'a', 'density': 6}");
    cr_assert_float_eq(number_at(expect_ok(ALICE, "{'op': 'get', 'body': 'a'}"), "body.mass"), 3.14159265, 1e-6);
}

Test(set, a_map_is_merged_into_the_one_that_is_there)
{
    open_world("{'bodies': [{'name': 'car', " BALL
               ", 'vehicle': {'top_speed': 9, 'wheels': [{'position': [0,0,0], 'radius': 1}]}}]}");
    expect_ok(ALICE, "{'op': 'set', 'body': 'car', 'vehicle': {'drag': 2}, 'throttle': 0.5}");
    cr_assert_str_eq(key_of("body", "car", "vehicle"),
                     "{'wheels':[{'position':[0,0,0],'radius':1}],'top_speed':9,'drag':2}");
    cr_assert_str_eq(key_of("body", "car", "throttle"), "0.5");
}

Test(set, a_new_name_frees_the_old_one)
{
    open_world(SCENE);
    expect_error(ADMIN, "{'op': 'set', 'body': 'a', 'name': 'j'}", "conflict", "name");
    expect_ok(ADMIN, "{'op': 'set', 'body': 'a', 'name': 'c'}");
    cr_assert_str_eq(key_of("body", "c", "id"), "2");
    expect_ok(ALICE, "{'op': 'spawn', 'bodies': [{'name': 'a', " BALL "}]}");
}

Test(set, a_joint_drops_the_keys_that_its_new_type_has_not)
{
    open_world(SCENE);
    expect_ok(ALICE, "{'op': 'set', 'joint': 'j', 'type': 'fixed', 'break_force': 50}");
    cr_assert_str_eq(plain_at(notice_at(0), "limits"), "null");
    cr_assert_str_eq(plain_at(notice_at(0), "joint_type"), "'fixed'");
    cr_assert_str_eq(key_of("joint", "j", "id"), "4");
    cr_assert_str_eq(key_of("joint", "j", "break_force"), "50");
    expect_error(ALICE, "{'op': 'set', 'joint': 'j', 'limits': [0,1]}", "unknown_key", "limits");
}

Test(set, a_mistake_names_its_key_and_leaves_no_trace)
{
    open_world(SCENE);
    advance(3);
    expect_error(ADMIN, "{'op': 'set', 'body': 'a', 'id': 9}", "invalid", "id");
    expect_error(ADMIN, "{'op': 'set', 'body': 'a', 'mass': 2, 'frction': 1}", "unknown_key", "frction");
    expect_error(ADMIN, "{'op': 'set', 'body': 'a', 'velocity': [1,0,0], 'restitution': 2}", "invalid", "restitution");
    expect_error(ADMIN, "{'op': 'set', 'body': 'a', 'inertia': [1,1,1]}", "invalid", "inertia");
    expect_error(ADMIN, "{'op': 'set', 'body': 'a', 'mass': 1, 'inertia': [[1,5,0],[5,1,0],[0,0,1]]}", "invalid",
                 "inertia");
    expect_error(ADMIN, "{'op': 'set', 'body': 'a', 'water': {}}", "invalid", "water");
    expect_error(ADMIN, "{'op': 'set', 'body': 'a', 'throttle': 1}", "invalid", "throttle");
    expect_error(ADMIN, "{'op': 'set', 'joint': 'j', 'b': 'a'}", "invalid", "b");
    expect_error(ADMIN, "{'op': 'configure', 'gravity': [0,0,0], 'rate': 0}", "invalid", "rate");
    expect_error(
        ADMIN,
        "{'op': 'batch', 'ops': [{'op': 'set', 'body': 'a', 'name': 'z', 'shape': {'type': 'box', 'size': [1,1,1]}},"
        "{'op': 'configure', 'rate': 90, 'data': 1}, {'op': 'remove', 'body': 'a'}]}",
        "not_found", "ops[2].body");
}

Test(set, a_player_can_do_no_more_than_by_spawning)
{
    open_world("{'bodies': [" FLOOR ", {'name': 'a', " BALL ", 'position': [0,2,0]}, {'name': 'safe', " BALL
               ", 'position': [2,2,0], 'access': 'admin'}, {'name': 'loose', " BALL ", 'position': [0,2,2]}],"
               "'joints': [{'name': 'j', 'type': 'ball', 'a': 'a', 'b': 'safe'}, {'name': 'k', 'type': 'ball', 'a': "
               "'loose'}]}");
    expect_error(ALICE, "{'op': 'set', 'body': 'floor', 'friction': 0}", "forbidden", "body");
    expect_error(ALICE, "{'op': 'set', 'body': 'loose', 'motion': 'static'}", "forbidden", "motion");
    expect_error(ALICE, "{'op': 'set', 'body': 'loose', 'access': 'owner'}", "forbidden", "access");
    expect_error(ALICE, "{'op': 'set', 'body': 'a', 'velocity': [9,0,0], 'connected': true}", "forbidden", "connected");
    expect_error(ALICE, "{'op': 'set', 'joint': 'k', 'b': 'safe'}", "forbidden", "b");
    expect_ok(ALICE, "{'op': 'explode', 'position': [1,2,0], 'radius': 9, 'impulse': 1000}");
    cr_assert_str_eq(key_of("body", "safe", "velocity"), "[0,0,0]");
    cr_assert_str_neq(key_of("body", "loose", "velocity"), "[0,0,0]");
}

Test(set, viewers_hear_of_every_body_that_a_teleport_moves)
{
    open_world(SCENE);
    expect_ok(ALICE, "{'op': 'set', 'body': 'a', 'position': [10,2,0], 'connected': true}");
    cr_assert(happened.teleported.count == 2 && happened.teleported.items[1] == 3);
    cr_assert_str_eq(key_of("body", "b", "position"), "[12,2,0]");
}

Test(set, a_script_keeps_its_times_through_a_change_of_rate_and_a_save)
{
    open_world(SCENE);
    advance(60);
    expect_ok(ADMIN, "{'op': 'configure', 'rate': 20, 'speed': 0.5, 'data': 'slow'}");
    cr_assert_str_eq(plain_at(notice_at(0), "speed"), "0.5");
    advance(10);
    open_world(plain_at(current_scene(), ""));
    cr_assert_str_eq(plain_at(current_scene(), "data"), "'slow'");
    advance(10);
    cr_assert_str_eq(key_of("body", "b", "color"), "absent");
    advance(1);
    cr_assert_str_eq(key_of("body", "b", "color"), "'#010203'");
}

Test(set, a_rewind_and_a_reset_undo_a_configure_but_keep_the_speed)
{
    open_world(SCENE);
    advance(10);
    for (int resets = 0; resets < 2; resets++) {
        expect_ok(ADMIN, "{'op': 'configure', 'rate': 20, 'speed': 0.5, 'data': 1, 'max_spawned': 3}");
        advance(5);
        expect_ok(ADMIN, resets ? "{'op': 'reset'}" : "{'op': 'rewind', 'tick': 5}");
        const Value *hello = current_hello();
        cr_assert_str_eq(json("%s %s %s", plain_at(hello, "rate"), plain_at(hello, "speed"), plain_at(hello, "data")),
                         "60 0.5 absent");
        cr_assert_str_eq(plain_at(current_scene(), "max_spawned"), "absent");
    }
}
