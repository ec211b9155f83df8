// Debug drawing of a world.
#include "base/error.h"
#include "query/placed_shape.h"
#include "shapes/wireframe.h"
#include "world/world.h"

enum {
    COLOR_STATIC = 0x8a8f98,
    COLOR_KINEMATIC = 0x4c9be8,
    COLOR_AWAKE = 0xf2a93b,
    COLOR_ASLEEP = 0x7a6a4f,
    COLOR_SENSOR = 0x3fd0c9,
    COLOR_BOUNDS = 0xc678dd,
    COLOR_JOINT = 0xf5f5f5,
    COLOR_CONTACT = 0xff4d4d,
    COLOR_VELOCITY = 0xf7e85b,
};

static const uint32_t AXIS_COLORS[3] = {0xff0000, 0x00ff00, 0x0000ff};

enum { ALL_LAYERS = 2 * CAROM_DRAW_VELOCITIES - 1 };

typedef struct {
    const carom_world *world;
    const carom_draw_def *def;
    Dvec3 low, high; // of what is drawn
    carom_line line; // has the style of those to come
    Pen pen;
} Drawing;

carom_draw_def carom_draw_defaults(void)
{
    return (carom_draw_def){
        .layers = CAROM_DRAW_SHAPES | CAROM_DRAW_JOINTS, .reach = 1e9, .marker_size = 0.2, .velocity_time = 0.1};
}

static bool is_in_view(const Drawing *drawing, Dvec3 low, Dvec3 high)
{
    return gap_between_boxes(drawing->low, drawing->high, low, high) <= 0;
}

static void draw_line(void *context, Dvec3 from, Dvec3 to)
{
    Drawing *drawing = context;
    drawing->line.from = from;
    drawing->line.to = to;
    if (is_in_view(drawing, dvec3_min(from, to), dvec3_max(from, to)))
        drawing->def->line(drawing->def->context, &drawing->line);
}

// Sets the style of the next lines, and returns whether their layer is wanted.
static bool begin(Drawing *drawing, carom_draw_layer layer, carom_id id, uint32_t color)
{
    drawing->line = (carom_line){.color = color, .layer = layer, .id = id};
    return drawing->def->layers & layer;
}

static void draw_marker(Drawing *drawing, Dvec3 from, Dvec3 direction)
{
    draw_line(drawing, from, dvec3_add_scaled(from, direction, drawing->def->marker_size));
}

static uint32_t color_of_body(const BodySet *bodies, uint32_t body)
{
    if (body_has(bodies, body, BODY_SENSOR))
        return COLOR_SENSOR;
    if (body_has(bodies, body, BODY_DYNAMIC))
        return bitset_has(&bodies->awake, body) ? COLOR_AWAKE : COLOR_ASLEEP;
    return body_has(bodies, body, BODY_KINEMATIC) ? COLOR_KINEMATIC : COLOR_STATIC;
}

// Each is its rim and one spoke. A vehicle drives along +z with +y up, so its right is −x.
static void draw_wheels(Drawing *drawing, uint32_t body)
{
    const BodySet *bodies = &drawing->world->bodies;
    const WheelArray *wheels = &drawing->world->vehicles.wheels;
    for (uint32_t i = 0; i < wheel_count(bodies, body); i++) {
        const carom_wheel_def *def = &vehicle_model(bodies, body)->def.wheels[i];
        const Wheel *wheel = &wheels->items[first_wheel(wheels, body) + i];
        Pose frame = body_pose(bodies, body);
        Dvec3 hub = dvec3_add_scaled(def->position, dvec3_axis(1), wheel->compression), up = {0, def->radius, 0};
        Dvec3 ahead = {-def->radius * sine(wheel->steer), 0, def->radius * cosine(wheel->steer)};
        Dvec3 spoke = dvec3_add_scaled(dvec3_scale(up, cosine(wheel->angle)), ahead, sine(wheel->angle));
        draw_arc(&drawing->pen, frame, hub, up, ahead, 1);
        draw_line(drawing, pose_apply(frame, hub), pose_apply(frame, dvec3_add(hub, spoke)));
    }
}

static void draw_body(Drawing *drawing, uint32_t body)
{
    const BodySet *bodies = &drawing->world->bodies;
    carom_id id = body_id(bodies, body);
    PlacedShape placed = placed_body(bodies, body);
    Dvec3 center = placed.frame.position;
    Aabb box = bodies->adjacency.items[body].box;
    if (begin(drawing, CAROM_DRAW_SHAPES, id, color_of_body(bodies, body))) {
        if (is_in_view(drawing, widen(box.low), widen(box.high)))
            draw_shape(&drawing->pen, placed.shape, placed.frame);
        draw_wheels(drawing, body);
    }
    if (begin(drawing, CAROM_DRAW_BOUNDS, id, COLOR_BOUNDS) && placed.shape->radius < PLANE_REACH)
        draw_box(&drawing->pen, (Pose){widen(aabb_center(box)), dquat_identity()}, widen(aabb_half(box)));
    for (int axis = 0; axis < 3 && body_has(bodies, body, BODY_DYNAMIC); axis++)
        if (begin(drawing, CAROM_DRAW_CENTERS, id, AXIS_COLORS[axis]))
            draw_marker(drawing, center, dquat_rotate(placed.frame.rotation, dvec3_axis(axis)));
    Dvec3 velocity = widen(bodies->motions.items[body].velocity);
    if (begin(drawing, CAROM_DRAW_VELOCITIES, id, COLOR_VELOCITY) && dvec3_length_squared(velocity) > 0)
        draw_line(drawing, center, dvec3_add_scaled(center, velocity, drawing->def->velocity_time));
}

static void draw_soft_body(Drawing *drawing, uint32_t index)
{
    SoftView view = soft_view_at(&drawing->world->soft.state, index);
    if (!begin(drawing, CAROM_DRAW_SHAPES, view.record->id, view.record->asleep ? COLOR_ASLEEP : COLOR_AWAKE))
        return;
    array_each (const SoftFeature, edge, &view.model->tree.edges) {
        Dvec3 from = view.points[edge->points[0]];
        if (edge->points[0] != edge->points[1])
            draw_line(drawing, from, view.points[edge->points[1]]);
        else
            draw_box(&drawing->pen, (Pose){from, dquat_identity()}, dvec3_splat(view.model->radius));
    }
}

static void draw_joint(Drawing *drawing, uint32_t index)
{
    const BodySet *bodies = &drawing->world->bodies;
    const Joint *joint = &drawing->world->joints.records.items[index];
    const JointSettings *settings = &drawing->world->joints.settings.items[index];
    if (!joint->id || !begin(drawing, CAROM_DRAW_JOINTS, joint->id, COLOR_JOINT))
        return;
    Pose on_a = pose_multiply(body_pose(bodies, joint->a), settings->frame_a);
    Pose on_b = joint->b == NONE ? settings->frame_b : pose_multiply(body_pose(bodies, joint->b), settings->frame_b);
    draw_line(drawing, bodies->motions.items[joint->a].center, on_a.position);
    draw_line(drawing, on_a.position, on_b.position);
    if (joint->b != NONE)
        draw_line(drawing, on_b.position, bodies->motions.items[joint->b].center);
    drawing->line.color = AXIS_COLORS[0];
    draw_marker(drawing, on_a.position, dquat_rotate(on_a.rotation, dvec3_axis(0)));
}

static void draw_contact_point(void *context, const carom_contact_point *point)
{
    begin(context, CAROM_DRAW_CONTACTS, point->b, COLOR_CONTACT);
    draw_marker(context, point->point, point->normal);
}

carom_status carom_world_draw(const carom_world *world, const carom_draw_def *def, carom_error *error)
{
    if (!def->line)
        return error_set(error, CAROM_ERROR_INVALID, "line", "is missing");
    if (!check_range(def->layers, 0, ALL_LAYERS, "layers", error) ||
        !check_vector(def->center, MAX_POSITION, "center", error) ||
        !check_range(def->reach, 0, DBL_MAX, "reach", error) ||
        !check_range(def->marker_size, 0, LARGEST_SIZE, "marker_size", error) ||
        !check_range(def->velocity_time, 0, LARGEST_SIZE, "velocity_time", error))
        return CAROM_ERROR_INVALID;
    Dvec3 reach = dvec3_splat(def->reach);
    Drawing drawing = {world, def, dvec3_sub(def->center, reach), dvec3_add(def->center, reach),
                       .pen = {draw_line, &drawing, def->center}};
    for (uint32_t body = 0; body < world->bodies.traits.count; body++)
        if (body_id(&world->bodies, body))
            draw_body(&drawing, body);
    for (uint32_t i = 0; i < world->soft.state.records.count; i++)
        draw_soft_body(&drawing, i);
    for (uint32_t i = 0; i < world->joints.records.count; i++)
        draw_joint(&drawing, i);
    if (def->layers & CAROM_DRAW_CONTACTS)
        visit_contact_points(world, draw_contact_point, &drawing);
    return CAROM_OK;
}
