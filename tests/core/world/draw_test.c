#include "core/geometry/sample_meshes.h"
#include "core/scene.h"

static ARRAY(carom_line) lines;

static void end_drawing(void)
{
    array_free(&lines);
    end_scene();
}

TestSuite(draw, .fini = end_drawing);

static void keep_line(void *context, const carom_line *line)
{
    cr_assert_eq(context, &lines);
    array_push(&lines, *line);
}

static carom_draw_def drawing_of(uint32_t layers)
{
    carom_draw_def def = carom_draw_defaults();
    def.line = keep_line;
    def.context = &lines;
    def.layers = layers;
    return def;
}

static uint32_t draw(carom_draw_def def)
{
    lines.count = 0;
    cr_assert_eq(carom_world_draw(world, &def, NULL), CAROM_OK);
    return lines.count;
}

Test(draw, the_lines_of_every_shape_lie_on_it_and_span_it)
{
    carom_mesh *mesh = grid_mesh(8, 4, on_torus);
    carom_shape *ring = shape_from((carom_shape_def){CAROM_SHAPE_MESH, .mesh = mesh, .scale = 4, .thickness = 0.01});
    carom_mesh_release(mesh);
    const uint32_t edges[SOLIDS + 1] = {[CUBE] = 12, [HULL_CUBE] = 12, [TWO_HALVES] = 24, [SOLIDS] = 3 * 8 * 4};
    for (SolidKind kind = BALL; kind <= SOLIDS; kind++) {
        start();
        Pose place = {{5, 6, 7}, turn(XYZ(1, 2, 3), 1)};
        carom_id id = spawn(kind == SOLIDS ? ring : solid_shape(kind, 2), .pose = place);
        uint32_t count = draw(drawing_of(CAROM_DRAW_SHAPES));
        cr_assert(!edges[kind] || count == edges[kind], "kind %d has %u lines", kind, count);
        double low = INFINITY, high = -INFINITY;
        array_each (const carom_line, line, &lines) {
            cr_assert(line->id == id && line->layer == CAROM_DRAW_SHAPES);
            carom_hit hit;
            carom_world_closest(world, line->to, 1, NULL, &hit, NULL);
            cr_assert(hit.body && fabs(hit.distance) < 1e-4, "kind %d is off by %g", kind, hit.distance);
            double heights[] = {pose_unapply(place, line->from).y, pose_unapply(place, line->to).y};
            low = mind(low, mind(heights[0], heights[1]));
            high = maxd(high, maxd(heights[0], heights[1]));
        }
        assert_near(low, -1, 1e-4);
        assert_near(high, 1, 1e-4);
    }
}

Test(draw, each_layer_shows_its_own_things)
{
    start();
    carom_id floor = spawn_floor(), box = spawn(cube(1), AT(0, 0.5, 0), .velocity = {2, 0, 0}, .friction = 0);
    carom_id bob = spawn(ball(0.1), AT(5, 2, 0)), hinge = join(CAROM_JOINT_HINGE, XYZ(5, 3, 0), XYZ(0, 0, 1), .a = bob);
    cr_assert_eq(draw(drawing_of(CAROM_DRAW_VELOCITIES)), 1);
    assert_at(lines.items[0].to, XYZ(0.2, 0.5, 0), 1e-6);
    cr_assert_eq(draw(drawing_of(CAROM_DRAW_CENTERS)), 6);
    cr_assert_eq(draw(drawing_of(CAROM_DRAW_BOUNDS)), 24);
    cr_assert_eq(draw(drawing_of(CAROM_DRAW_JOINTS)), 3);
    cr_assert_eq(lines.items[2].id, hinge);
    assert_at(lines.items[2].to, XYZ(5, 3, 0.2), 1e-6);
    step();
    cr_assert_eq(draw(drawing_of(CAROM_DRAW_CONTACTS)), 4);
    cr_assert_eq(lines.items[0].id, box);
    assert_at(dvec3_sub(lines.items[0].to, lines.items[0].from), XYZ(0, 0.2, 0), 1e-4);

    carom_draw_def far_off = drawing_of(UINT32_MAX);
    carom_error error;
    cr_assert_eq(carom_world_draw(world, &far_off, &error), CAROM_ERROR_INVALID);
    cr_assert_str_eq(error.path, "layers");
    far_off.layers = CAROM_DRAW_SHAPES | CAROM_DRAW_JOINTS;
    far_off.center = XYZ(500, 0, 0);
    far_off.reach = 3;
    cr_assert_eq(draw(far_off), 14, "seven lines of the plane's grid each way");
    array_each (const carom_line, line, &lines)
        cr_assert_eq(line->id, floor);
}

Test(draw, a_soft_body_is_its_edges_and_a_wheel_its_rim)
{
    start();
    carom_soft_def cloth = carom_soft_defaults(CAROM_SOFT_CLOTH);
    cloth.u = XYZ(1, 0, 0);
    cloth.v = XYZ(0, 0, 1);
    cloth.resolution[0] = cloth.resolution[1] = 3;
    carom_soft_create(world, &cloth, NULL, NULL);
    cr_assert_eq(draw(drawing_of(CAROM_DRAW_SHAPES)), 12 + 4);

    start();
    carom_wheel_def wheel = carom_wheel_defaults();
    wheel.position = XYZ(3, -1, 0);
    wheel.radius = 0.4;
    carom_body_def car = carom_body_defaults();
    car.shape = cube(1);
    car.vehicle.wheels = &wheel;
    car.vehicle.wheel_count = 1;
    spawn_from(car);
    cr_assert_gt(draw(drawing_of(CAROM_DRAW_SHAPES)), 12 + 8);
    for (uint32_t i = 12; i < lines.count; i++) {
        assert_near(lines.items[i].to.x, 3, 1e-6);
        assert_near(dvec3_distance(lines.items[i].to, wheel.position), 0.4, 1e-6);
    }
}
