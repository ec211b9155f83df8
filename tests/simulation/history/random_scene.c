#include "simulation/history/random_scene.h"

#include "base/random.h"
#include "simulation/fixture.h"

static const char *const shapes[] = {
    "'type': 'sphere', 'radius': 0.4",
    "'type': 'box', 'size': [0.8, 0.5, 0.6]",
    "'type': 'capsule', 'radius': 0.2, 'length': 0.5",
    "'type': 'cylinder', 'radius': 0.3, 'height': 0.5",
    "'type': 'hull', 'points': [[0,0,0], [0.7,0,0], [0,0.7,0], [0,0,0.7], [0.4,0.4,0.4]]",
    ("'type': 'compound', 'parts': [{" BALL
     "}, {'shape': {'type': 'box', 'size': [1, 0.2, 0.2]}, 'rotation': [1,2,3,4]}]"),
    "'type': 'mesh', 'mesh': 'm'",
    "'type': 'mesh', 'mesh': 'm', 'collider': 'hull', 'scale': 0.7",
    "'type': 'mesh', 'mesh': 'm', 'collider': 'parts'",
    "'type': 'mesh', 'mesh': 'm', 'collider': 'spheres'",
    "'type': 'mesh', 'mesh': 'm', 'collider': 'voxels'",
    "'type': 'implicit', 'field': {'type': 'torus', 'radius': 0.3, 'tube': 0.15}",
    "'type': 'voxels', 'cell': 0.3, 'filled': [[0,0,0], [1,0,0], [1,1,0]]",
    ("'type': 'compound', 'parts': [{" BALL ", 'sensor': true, 'density': 0}, {'shape': {'type': 'box', 'size': "
     "[0.3, 0.3, 0.3]}, 'friction': 0, 'restitution': 0.5, 'group': 3}, {'shape': {'type': 'sphere', 'radius': 0.2}, "
     "'position': [0.3,0,0], 'density': 5000, 'mask': 1}]"),
};

static const char *const quirks[] = {
    "'restitution': 0.6",
    "'rolling_resistance': 0.1",
    "'stiffness': 50000",
    "'lock': ['z', 'rx']",
    "'linear_damping': 0.5",
    "'force': [90, 0, 0]",
    "'data': {'score': 3}",
    "'mass': 2",
    "'mass': 50, 'inertia': [[3,1,0], [1,4,0], [0,0,5]]",
    "'center_of_mass': [0.1,0,0.05]",
    "'local_force': [0,50,0], 'local_torque': [1,0,0]",
    "'surface_velocity': [1,0,0]",
    ("'throttle': 1, 'steer': 0.5, 'vehicle': {'wheels': [{'position': [0,-0.5,0.4], 'radius': 0.2, 'steer': 0.4}, "
     "{'position': [0,-0.5,-0.4], 'radius': 0.2, 'drive': true}]}"),
};

static const char *const revisions[] = {
    "'motion': 'static'",
    "'motion': 'kinematic'",
    "'motion': 'dynamic'",
    "'motion': 'walker'",
    "'sensor': true",
    "'sensor': null",
    "'mask': 2",
    "'position': [0,5,0], 'connected': true",
    "'vehicle': null, 'throttle': null, 'steer': null",
};

#define PICK(seed, choices) (choices)[random_bits(seed) % count_of(choices)]

// In turn, as the order in which arguments are evaluated is open.
static const char *random_vector(uint64_t *seed, double spread, double y)
{
    double x = random_between(seed, -spread, spread);
    y += random_between(seed, -spread, spread);
    return json("[%.17g, %.17g, %.17g]", x, y, random_between(seed, -spread, spread));
}

static const char *random_body(uint64_t *seed, const char *name, const char *shape)
{
    const char *position = random_vector(seed, 1.5, 2.5), *velocity = random_vector(seed, 3, -2);
    const char *spin = random_vector(seed, 4, 0);
    return json(
        "{%s 'shape': {%s}, 'position': %s, 'rotation': [1, %g, 0, 2], 'velocity': %s, 'angular_velocity': %s, %s}",
        name, shape, position, (double)(*seed % 7), velocity, spin, quirks[*seed % count_of(quirks)]);
}

static const char *random_joints(uint64_t *seed)
{
    static const char *const kinds[] = {
        "'type': 'fixed', 'break_force': 9000",
        "'type': 'ball', 'cone': 0.7, 'twist': [-1, 1]",
        "'type': 'hinge', 'axis': [1,1,0], 'motor': {'speed': 9, 'max_force': 900}",
        "'type': 'slider', 'axis': [0,1,1], 'limits': [-0.5, 0.5]",
        "'type': 'distance'",
        "'type': 'distance', 'stiffness': 500, 'damping': 5",
    };
    const char *joints = "";
    for (size_t i = 0; i < count_of(kinds); i++)
        joints = json("%s{'name': 'j%zu', %s, 'a': 'b%zu', 'b': 'b%zu'},", joints, i, kinds[i], i,
                      i + 1 + (size_t)(random_bits(seed) % 7));
    return joints;
}

static const char *random_soft_bodies(uint64_t *seed)
{
    static const char *const kinds[] = {
        "'type': 'springs', 'points': [[2,1,0], [2,2,0], [3,1,0]], 'mass': 3, 'springs': [[0,1,90,1], [1,2,90,1]], "
        "'integrator': 'rk4'",
        "'type': 'rope', 'from': [-2,4,0], 'to': [0,4,0], 'segments': 6, 'mass': 1, 'pins': [0, {'point': 6, 'body': "
        "'b0'}]",
        "'type': 'hair', 'body': 'b0', 'strands': 5, 'length': 0.4, 'segments': 3",
        "'type': 'cloth', 'origin': [-1,0.7,-1], 'u': [2,0,0], 'v': [0,0,2], 'resolution': [6,6], 'mass': 2, 'pins': "
        "[0, 5]",
        "'type': 'solid', 'shape': {'type': 'box', 'size': [0.5,0.5,0.5]}, 'position': [-3,0.5,0], 'young': 50000",
        "'type': 'solid', 'shape': {'type': 'box', 'size': [0.5,0.5,0.5]}, 'position': [0,0.5,3], 'young': 50000, "
        "'modes': 4",
    };
    const char *soft = "";
    for (size_t i = 0; i < count_of(kinds); i++)
        soft = json("%s{%s, 'velocity': %s},", soft, kinds[i], random_vector(seed, 1, 0));
    return soft;
}

const char *random_scene(uint64_t *seed)
{
    static const char *const integrators[] = {"euler", "forward_euler", "midpoint", "rk4"};
    const char *bodies = FLOOR
        ", {'motion': 'static', 'shape': {'type': 'heightfield', 'size': [6,6], 'noise': {'amplitude': 0.2, "
        "'resolution': 9}}},"
        "{'motion': 'static', 'sensor': true, 'shape': {'type': 'box', 'size': [2,2,2]}},"
        "{'motion': 'static', 'water': {'drag': 2}, 'position': [2,0,0], 'shape': {'type': 'box', 'size': [4,3,4]}},"
        "{'motion': 'walker', 'position': [3,1,3], 'walk': [-2,-2], " BALL "},"
        "{'position': [5,1,-5], 'velocity': [0,-4,0], 'break_impulse': 99, 'pieces': 4, 'shape': {'type': 'box', "
        "'size': [1,1,1]}},"
        "{'motion': 'kinematic', " BALL ", 'path': {'loop': true, 'keys': [{'time': 0}, {'time': 0.4, "
        "'position': [1,0,0]}, {'time': 0.8, 'position': [0,0,0]}]}},";
    for (size_t i = 0; i < count_of(shapes); i++)
        bodies = json("%s%s,", bodies, random_body(seed, json("'name': 'b%zu',", i), shapes[i]));
    const char *joints = random_joints(seed), *soft = random_soft_bodies(seed);
    return json("{'wind': [2,0,0], 'integrator': '%s', 'max_spawned': 8, 'meshes': {'m': " TETRAHEDRON(
                    1) "}, 'bodies': [%s], 'joints': [%s], 'soft': [%s],"
                       "'script': [{'time': 0.1, 'every': 0.3, 'op': 'spawn', 'bodies': [{'position': [0,6,0], " BALL
                       "}]}]}",
                PICK(seed, integrators), bodies, joints, soft);
}

const char *random_operation(uint64_t *seed)
{
    unsigned body = (unsigned)(random_bits(seed) % count_of(shapes));
    const char *vector = random_vector(seed, 2, 2);
    switch (random_bits(seed) % 14) {
    case 0:
        return json("{'op': 'spawn', 'bodies': [%s]}", random_body(seed, "'transient': true,", shapes[body]));
    case 1:
        return json("{'op': 'spawn', 'meshes': {'n%u': " TETRAHEDRON(
                        0.5) "}, 'bodies': [{'position': %s, 'shape': {'type': 'mesh', 'mesh': 'n%u'}}]}",
                    body, vector, body);
    case 2:
        return json("{'op': 'remove', 'body': 'b%u'}", body + 1);
    case 3:
        return json("{'op': 'set', 'body': 'b%u', 'velocity': %s, 'data': %u}", body, vector, body);
    case 4:
        return json("{'op': 'batch', 'ops': [{'op': 'grab', 'body': 'b%u'}, {'op': 'drag', 'target': %s}]}", body,
                    vector);
    case 5:
        return json("{'op': 'batch', 'ops': [{'op': 'remove', 'body': 'b%u'}, {'op': 'remove', 'body': 'nobody'}]}",
                    body);
    case 6:
        return json("{'op': 'configure', 'wind': %s}", vector);
    case 7:
        return json("{'op': 'set', 'body': 'b%u', %s}", body, PICK(seed, quirks));
    case 8:
        return json("{'op': 'set', 'body': 'b%u', %s}", body, PICK(seed, revisions));
    case 9:
        return json("{'op': 'set', 'body': 'b%u', 'shape': {%s}}", body, PICK(seed, shapes));
    case 10:
        return json("{'op': 'set', 'joint': 'j%u', 'type': '%s', 'anchor': %s}", body % 6, body % 2 ? "ball" : "hinge",
                    vector);
    case 11:
        return json("{'op': 'configure', 'rate': %u, 'substeps': %u, 'speed': 0.5, 'data': %u}", 50 + 5 * body,
                    3 + body % 3, body);
    case 12:
        return json("{'op': 'explode', 'position': %s, 'radius': 3, 'impulse': 20}", vector);
    default:
        return json("{'op': 'impulse', 'body': 'b%u', 'impulse': %s}", body, vector);
    }
}
