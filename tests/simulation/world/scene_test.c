#include "carom/body.h"
#include "simulation/fixture.h"

TestSuite(scene, .fini = close_world);

#define BODY(keys) "{'bodies': [{" BALL ", " keys "}]}"
#define SHAPE(keys) "{'bodies': [{'motion': 'static', 'shape': {" keys "}}]}"
#define JOINT(keys) "{'bodies': [{'name': 'a', " BALL "}], 'joints': [{" keys "}]}"
#define SOFT(keys) "{'soft': [{" keys "}]}"
#define ROPE "'type': 'rope', 'from': [0,0,0], 'to': [1,0,0], 'segments': 4, "

static const struct {
    const char *scene, *path, *word;
} mistakes[] = {
    {"[]", "", "map"},
    {"{'version': 99, 'warp': 1}", "version", "99"},
    {"{'gravty': [0,0,0]}", "gravty", "\"gravity\""},
    {"{'rate': 0}", "rate", "at least 1"},
    {"{'rate': 30, 'rate': 60}", "rate", "twice"},
    {"{'substeps': 1.5}", "substeps", "whole"},
    {"{'integrator': 'implicit'}", "integrator", "rk4"},
    {"{'bounds': [[1,0,0], [0,1,1]]}", "bounds", "below"},
    {"{'bounds': [[1,1,1], [2,2,2]], 'bodies': [{" BALL "}]}", "bodies[0].position", "bounds"},
    {"{'bodies': 3}", "bodies", "list"},
    {"{'bodies': [{}]}", "bodies[0].shape", "missing"},
    {BODY("'pos': [0,0,0]"), "bodies[0].pos", "\"position\""},
    {BODY("'position': [1,2]"), "bodies[0].position", "3 numbers"},
    {BODY("'position': [0,NaN,0]"), "bodies[0].position", "NaN"},
    {BODY("'velocity': [1e999,0,0]"), "bodies[0].velocity", "infinite"},
    {BODY("'rotation': [0,0,0,0]"), "bodies[0].rotation", "zero"},
    {BODY("'mass': '2'"), "bodies[0].mass", "string"},
    {BODY("'mass': 2, 'density': 3"), "bodies[0].mass", "density"},
    {BODY("'restitution': 1.5"), "bodies[0].restitution", "limit of 1"},
    {BODY("'color': 'red'"), "bodies[0].color", "#rrggbb"},
    {BODY("'lock': ['x', 'w']"), "bodies[0].lock[1]", "rz"},
    {BODY("'motion': 'Static'"), "bodies[0].motion", "did you mean \"static\""},
    {BODY("'walk': [1,0]"), "bodies[0].walk", "walker"},
    {BODY("'data': [NaN]"), "bodies[0].data", "NaN"},
    {BODY("'path': {'keys': [{'time': 0}]}"), "bodies[0].path", "kinematic"},
    {BODY("'motion': 'kinematic', 'path': {'keys': [{'time': 1}, {'time': 1}]}"), "bodies[0].path.keys[1].time",
     "later"},
    {BODY("'repeat': {'count': [99999,99999,99999], 'step': [1,1,1]}"), "bodies[0].repeat", "limit"},
    {BODY("'repeat': {'count': [3,1,1], 'step': [90000,0,0]}"), "bodies[0].repeat", "bounds"},
    {"{'bodies': [{'name': 'a', " BALL "}, {'name': 'a', " BALL "}]}", "bodies[1].name", "taken"},
    {"{'bodies': [{'id': 7, " BALL "}, {'id': 7, " BALL "}]}", "bodies[1].id", "taken"},
    {"{'bodies': [{'shape': {'type': 'plane'}}]}", "bodies[0].motion", "static"},
    {SHAPE("'radius': 1"), "bodies[0].shape.type", "missing"},
    {SHAPE("'type': 'box', 'radius': 1"), "bodies[0].shape.radius", "size"},
    {SHAPE("'type': 'sphere', 'radius': 0"), "bodies[0].shape.radius", "at least"},
    {SHAPE("'type': 'hull', 'points': [[0,0,0], [1,0,0], [0,0,1], [1,0,1]]"), "bodies[0].shape.points", "volume"},
    {SHAPE("'type': 'compound', 'parts': [{'shape': {'type': 'box'}}]"), "bodies[0].shape.parts[0].shape.size",
     "missing"},
    {SHAPE("'type': 'mesh', 'mesh': 'cow'"), "bodies[0].shape.mesh", "cow"},
    {SHAPE("'type': 'heightfield', 'size': [1,1]"), "bodies[0].shape.heights", "noise"},
    {SHAPE("'type': 'heightfield', 'size': [1,1], 'heights': [[0,0], [0]]"), "bodies[0].shape.heights[1]", "2 numbers"},
    {SHAPE("'type': 'implicit', 'field': {'type': 'union', 'of': [{'type': 'torus', 'radius': 1}]}"),
     "bodies[0].shape.field.of[0].tube", "missing"},
    {SHAPE("'type': 'voxels', 'cell': 1, 'filled': [[0,0.5,0]]"), "bodies[0].shape.filled[0]", "whole"},
    {"{'meshes': {'m': {'file': 'm.obj'}}}", "meshes.m.file", "network"},
    {"{'meshes': {'m': {'digest': 'ab'}}}", "meshes.m.digest", "unknown"},
    {"{'meshes': {'m': {'vertices': [[0,0,0], [1,0,0], [0,1,0]], 'triangles': [[0,1,3]]}}}", "meshes.m.triangles[0]",
     "0 to 2"},
    {JOINT("'type': 'hinge', 'a': 'b'"), "joints[0].a", "did you mean \"a\""},
    {JOINT("'type': 'ball', 'a': 'a', 'b': 1"), "joints[0].b", "same"},
    {JOINT("'type': 'hinge', 'a': 'a', 'axis': [0,0,0]"), "joints[0].axis", "zero"},
    {JOINT("'type': 'hinge', 'a': 'a', 'limits': [1,0]"), "joints[0].limits", "low"},
    {JOINT("'type': 'hinge', 'a': 'a', 'motor': {'speed': 1}"), "joints[0].motor.max_force", "missing"},
    {JOINT("'type': 'fixed', 'a': 'a', 'motor': {}"), "joints[0].motor", "unknown"},
    {JOINT("'type': 'fixed', 'a': 'a', 'anchor': [0,0,0], 'frame_a': {}"), "joints[0].anchor", "frame_a"},
    {JOINT("'type': 'distance', 'a': 'a'"), "joints[0].anchor_b", "missing"},
    {SOFT("'type': 'springs'"), "soft[0].points", "missing"},
    {SOFT(ROPE "'pins': [{'point': 0, 'body': 'hook'}]"), "soft[0].pins[0].body", "hook"},
    {SOFT("'type': 'cloth', 'origin': [0,0,0], 'u': [1,0,0], 'v': [0,0,1], 'resolution': [99999, 99999]"),
     "soft[0].resolution", "limit"},
    {"{'script': [{'op': 'ping'}]}", "script[0].time", "missing"},
    {"{'script': [{'op': 'step', 'time': 1}]}", "script[0].op", "step"},
};

Test(scene, each_mistake_is_named_with_its_place_and_cause)
{
    for (size_t i = 0; i < count_of(mistakes); i++) {
        carom_error error = {0};
        Simulation *simulation = load_scene(mistakes[i].scene, WIDEST_LIMITS, &error);
        cr_expect(!simulation && strcmp(error.path, mistakes[i].path) == 0 && strstr(error.message, mistakes[i].word),
                  "%s got %s: %s", mistakes[i].scene, error.path, error.message);
        simulation_destroy(simulation);
    }
}

Test(scene, repeat_makes_a_numbered_grid_with_x_fastest)
{
    open_world(BODY("'name': 'b', 'position': [1,2,3], 'repeat': {'count': [2,3,2], 'step': [10,20,30]}"));
    const Value *bodies = at(current_scene(), "bodies");
    cr_assert_eq(bodies->count, 12);
    cr_assert_str_eq(text_at(bodies, "1.position"), "[11.0,2.0,3.0]");
    cr_assert_str_eq(text_at(bodies, "10.position"), "[1.0,42.0,33.0]");
    cr_assert_str_eq(text_at(bodies, "10.name"), "'b.10'");
}

Test(scene, things_without_ids_count_on_from_those_with)
{
    open_world("{'bodies': [{'name': 'new', " BALL "}, {'id': 9, " BALL "}, {'id': 4, " BALL "}]}");
    const Value *bodies = at(current_scene(), "bodies");
    cr_assert(number_at(bodies, "0.id") == 4 && number_at(bodies, "1.id") == 9 && number_at(bodies, "2.id") == 10);
    cr_assert_str_eq(text_at(bodies, "2.name"), "'new'");
}

Test(scene, equal_shapes_are_one_shape_however_they_are_spelled)
{
    open_world(
        "{'bodies': [{'shape': {'type': 'box', 'size': [1,2,3]}}, {'shape': {'size': [1.0,2e0,3], 'type': 'box'}},"
        "{'shape': {'type': 'box', 'size': [3,2,1]}}]}");
    carom_body_def defs[3];
    for (carom_id id = 1; id <= 3; id++)
        carom_body_definition(simulation_physics(history_simulation(tested)), id, &defs[id - 1]);
    cr_assert(defs[0].shape == defs[1].shape && defs[0].shape != defs[2].shape);
}

Test(scene, a_path_key_keeps_what_it_leaves_out)
{
    open_world(BODY("'motion': 'kinematic', 'rotation': [0,1,0,0], 'path': {'keys': [{'time': 0, 'position': [1,0,0]}, "
                    "{'time': 1}]}"));
    cr_assert_str_eq(text_at(current_scene(), "bodies.0.path.keys.1"),
                     "{'time':1.0,'position':[1.0,0.0,0.0],'rotation':[0.0,1.0,0.0,0.0]}");
}

Test(scene, a_saved_scene_keeps_every_key)
{
    static const char world_keys[] = "'data':{'title':'t'},'gravity':[0.0,-1.0,0.0],'wind':[1.0,0.0,0.0],'rate':30.0,'"
                                     "substeps':2,"
                                     "'bounce_threshold':0.5,'sleep':false,'integrator':'rk4','budget':900,'bounds':[[-"
                                     "9.0,-9.0,-9.0],[9.0,9.0,9.0]],'max_spawned':5,'tick':7,'next_id':50";
    static const char body[] = "{'id':3,'name':'b','color':'#A0b1c2','data':[1,{}],'access':'admin','motion':'dynamic',"
                               "'shape':{'type':'capsule','radius':0.5,'length':2.0},"
                               "'position':[1.0,2.0,3.0],'rotation':[0.0,1.0,0.0,0.0],'velocity':[1.0,0.0,0.0],'"
                               "angular_velocity':[0.0,2.0,0.0],'mass':4.0,'friction':0.25,'restitution':0.5,"
                               "'rolling_resistance':0.125,'linear_damping':1.0,'angular_damping':2.0,'gravity_scale':"
                               "3.0,'force':[1.0,0.0,0.0],'torque':[0.0,1.0,0.0],"
                               "'lock':['z','rx'],'group':2,'mask':5,'stiffness':64.0,'break_impulse':8.0,'pieces':5}";
    static const char script[] = "[{'time':3,'op':'remove','body':'b'}]";
    open_world(json("{%s, 'bodies': [%s], 'script': %s}", world_keys, body, script));
    cr_assert_str_eq(
        text_at(current_scene(), ""),
        json("{'version':1,%s,'bodies':[%s],'joints':[],'soft':[],'meshes':{},'script':%s}", world_keys, body, script));
}

Test(scene, a_saved_script_carries_its_meshes)
{
    open_world(
        "{'script': [{'time': 1, 'op': 'batch', 'ops': [{'op': 'spawn', 'meshes': {'m': " TETRAHEDRON(1) "}}]}]}");
    cr_assert_eq(at(current_scene(), "script.0.ops.0.meshes.m.triangles")->count, 4);
}

Test(scene, a_world_driven_out_of_range_still_saves_as_a_scene_that_loads)
{
    open_world(BODY("'motion': 'kinematic', 'velocity': [1000000,0,0]"));
    advance(700);
    open_world(text_at(current_scene(), ""));
    cr_assert_eq(number_at(current_scene(), "bodies.0.position.0"), 1e7);
}
