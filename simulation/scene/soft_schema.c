#include "simulation/scene/soft_schema.h"

#include <assert.h>
#include <inttypes.h>

#include "carom/world.h"
#include "simulation/scene/footprint.h"
#include "simulation/scene/reading.h"
#include "simulation/scene/shape_schema.h"

static const char *const integrator_names[] = {"euler", "forward_euler", "midpoint", "rk4", "implicit", NULL};

// The modal solids of one message from a client may take a few seconds to prepare.
enum { MOST_MODAL_WORK = 8 * CAROM_MAX_SOFT_MODES * CAROM_MAX_SOFT_MODES };

#define SOFT_SPEED_LIMIT 1e4 // m/s
#define THICKNESS RANGE(1e-5, 1e3)
#define AT(member) offsetof(SoftItem, member)
#define MASS ROW("mass", &real_key, AT(def.mass), "Of the whole, in kg.", RANGE(1e-9, 1e12), .always = true)
#define SEGMENTS                                                                                                       \
    ROW("segments", &whole_key, AT(def.segments), "How many bars.", RANGE(1, CAROM_MAX_SOFT_POINTS), .always = true)
#define STIFFNESS ROW("stiffness", &real_key, AT(def.stiffness), "Lets it stretch, in N/m.", RANGE(0, FORCE_LIMIT))
#define BEND ROW("bend", &real_key, AT(def.bend), "In N·m², or for cloth N·m.", RANGE(0, 1e9))
#define RADIUS ROW("radius", &real_key, AT(def.radius), "Half its thickness, in metres.", THICKNESS)
#define PLACE(name, member, help) ROW(name, &real_key, AT(def.member), help, VECTOR(POSITION_LIMIT), .required = true)

static const SchemaVariant *const soft_bodies[] = {
    [CAROM_SOFT_SPRINGS] = VARIANT(
        "springs", "Point masses joined by springs.",
        KEYS(MASS, {"springs", &list_key, AT(def.springs), "Each [i, j, stiffness, damping], at rest as given.",
                    RANGE(0, 16 * CAROM_MAX_SOFT_POINTS), LIST_OF(&spring_key), .count_offset = AT(def.spring_count)})),
    [CAROM_SOFT_ROPE] =
        VARIANT("rope", "A line of bars.",
                KEYS(PLACE("from", from, "Where point 0 lies at rest."), PLACE("to", to, "Where the last point lies."),
                     SEGMENTS, MASS, RADIUS, STIFFNESS, BEND)),
    [CAROM_SOFT_HAIR] = VARIANT(
        "hair", "Strands that grow from a body's surface.",
        KEYS({"body", &reference_key, AT(body), "The body that it grows on.", .required = true},
             {"strands", &whole_key, AT(def.strands), "How many.", RANGE(1, CAROM_MAX_SOFT_POINTS), .always = true},
             {"length", &real_key, AT(def.length), "Of a strand, in metres.", LENGTH, .always = true}, SEGMENTS, MASS,
             RADIUS, BEND)),
    [CAROM_SOFT_CLOTH] =
        VARIANT("cloth", "A sheet.",
                KEYS(PLACE("origin", origin, "Where point 0 lies at rest."),
                     PLACE("u", u, "One edge, from the origin."), PLACE("v", v, "The other edge, from the origin."),
                     {"resolution", &whole_key, AT(def.resolution), "Points along u and v.", .count = 2,
                      RANGE(2, CAROM_MAX_SOFT_POINTS), .always = true},
                     MASS, {"thickness", &real_key, AT(def.thickness), "In metres.", THICKNESS}, STIFFNESS, BEND)),
    [CAROM_SOFT_SOLID] = VARIANT(
        "solid", "An elastic volume.",
        KEYS({"shape", &shape_key, AT(def.shape), "Any closed shape.", .required = true},
             POSE_KEYS(AT(def.pose), .always = true),
             {"density", &real_key, AT(def.density), "In kg/m³.", RANGE(1e-6, 1e9)},
             {"young", &real_key, AT(def.young), "Young's modulus, in Pa.", RANGE(1e-3, FORCE_LIMIT), .always = true},
             {"poisson", &real_key, AT(def.poisson), "Poisson's ratio.", RANGE(-0.9, 0.499)},
             {"modes", &whole_key, AT(def.modes), "Simulate only this many vibration modes.",
              RANGE(1, CAROM_MAX_SOFT_MODES)})),
    NULL,
};

static const SchemaKey soft_keys[] = {
    LABEL_KEYS,
    {"friction", &real_key, AT(def.friction), "A pair uses the geometric mean.", RANGE(0, 1000)},
    {"velocity", &real_key, AT(def.velocity), "Of every point at the start, in m/s.", VECTOR(SOFT_SPEED_LIMIT)},
    {"integrator", &choice_key, AT(def.integrator), "How it is stepped.", .choices = integrator_names},
    {"points", &list_key, AT(def.points), "Where its points are now.", RANGE(1, CAROM_MAX_SOFT_POINTS),
     LIST_OF(&real_key, VECTOR(POSITION_LIMIT)), .count_offset = AT(def.point_count)},
    {"velocities", &list_key, AT(def.velocities), "Of each point now.", RANGE(1, CAROM_MAX_SOFT_POINTS),
     LIST_OF(&real_key, VECTOR(SOFT_SPEED_LIMIT)), .count_offset = AT(velocity_count)},
    {"pins", &list_key, AT(pins), "Points held in place, or to a body.", RANGE(0, CAROM_MAX_SOFT_POINTS),
     LIST_OF(&pin_key), .count_offset = AT(pin_count)},
    {0},
};

static void start_soft(void *record, int variant)
{
    SoftItem *soft = record;
    soft->label = NO_LABEL;
    soft->def = carom_soft_defaults((carom_soft_type)variant);
}

// A solid has no known count until it is made, so it counts as the points that its definition gives, if any.
static double soft_points(const carom_soft_def *def)
{
    switch (def->type) {
    case CAROM_SOFT_ROPE:
        return def->segments + 1.0;
    case CAROM_SOFT_HAIR:
        return (def->segments + 1.0) * def->strands;
    case CAROM_SOFT_CLOTH:
        return (double)def->resolution[0] * def->resolution[1];
    default:
        return (double)def->point_count;
    }
}

static void release_model(void *model)
{
    carom_soft_model_release(model);
}

static bool check_points(SchemaReader *in, SoftItem *soft)
{
    static const char *const deciding_key[] = {[CAROM_SOFT_SPRINGS] = "points",
                                               [CAROM_SOFT_ROPE] = "segments",
                                               [CAROM_SOFT_HAIR] = "strands",
                                               [CAROM_SOFT_CLOTH] = "resolution",
                                               [CAROM_SOFT_SOLID] = "points"};
    carom_soft_def *def = &soft->def;
    if (def->type == CAROM_SOFT_SPRINGS && !def->points)
        return fail(in->error, CAROM_ERROR_INVALID, "points", "is missing; give where each mass is");
    if (def->points && def->velocities && def->point_count != soft->velocity_count)
        return fail(in->error, CAROM_ERROR_INVALID, "velocities", "has %zu items, but there are %zu points",
                    soft->velocity_count, def->point_count);
    def->point_count = def->points ? def->point_count : soft->velocity_count;
    SceneReading *reading = in->reading;
    reading->soft_points += soft_points(def);
    return reading->soft_points <= (double)reading->limits.soft_points ||
           fail(in->error, CAROM_ERROR_LIMIT, deciding_key[def->type],
                "makes %.0f soft points, over the limit of %" PRIu64 " a world", reading->soft_points,
                reading->limits.soft_points);
}

static bool finish_soft(SchemaReader *in, Value *map, void *record)
{
    (void)map;
    SoftItem *soft = record;
    if (!check_points(in, soft))
        return false;
    carom_pin *pins = arena_new(in->memory, carom_pin, soft->pin_count);
    for (size_t i = 0; i < soft->pin_count; i++)
        pins[i] = soft->pins[i].def;
    soft->def.pins = pins;
    soft->def.pin_count = soft->pin_count;
    // A solid's points are known only once it is in a world. They are about the vertices of its shape.
    uint64_t points = (uint64_t)soft_points(&soft->def);
    if (soft->def.type == CAROM_SOFT_SOLID && !points)
        points = carom_shape_surface(soft->def.shape).vertex_count;
    if (!spend_bytes(in, soft_footprint(&soft->def, points)))
        return false;
    in->reading->modal_work += (uint64_t)soft->def.modes * soft->def.modes;
    if (in->reading->shape_budget && in->reading->modal_work > MOST_MODAL_WORK)
        return fail(
            in->error, CAROM_ERROR_LIMIT, "modes",
            "takes the sum of the squares of this message's modes over the limit of %d; send fewer solids at once",
            MOST_MODAL_WORK);
    soft->model = carom_soft_model_create(&soft->def, in->error);
    if (!soft->model)
        return false;
    arena_defer(in->reading->memory, release_model, soft->model);
    return true;
}

const Schema soft_schema = {
    "soft_body", sizeof(SoftItem), soft_keys, "type", AT(def.type), soft_bodies, start_soft, finish_soft,
};

static const carom_vector *all_within_range(const carom_vector *vectors, size_t count, double limit, Arena *arena)
{
    carom_vector *copy = vectors ? arena_new(arena, carom_vector, count) : NULL;
    for (size_t i = 0; copy && i < count; i++)
        copy[i] = within_range(vectors[i], limit);
    return copy;
}

SoftItem soft_item_of(carom_world *physics, Label label, Arena *arena)
{
    assert(carom_world_kind(physics, label.id) == CAROM_KIND_SOFT);
    SoftItem soft = {.label = label};
    carom_soft_definition(physics, label.id, &soft.def);
    soft.def.points = all_within_range(soft.def.points, soft.def.point_count, POSITION_LIMIT, arena);
    soft.def.velocities = all_within_range(soft.def.velocities, soft.def.point_count, SOFT_SPEED_LIMIT, arena);
    soft.body.id = soft.def.body;
    soft.velocity_count = soft.def.point_count;
    soft.pin_count = soft.def.pin_count;
    soft.pins = soft.pin_count ? arena_new(arena, PinItem, soft.pin_count) : NULL;
    for (size_t i = 0; i < soft.pin_count; i++) {
        carom_pin pin = soft.def.pins[i];
        carom_vector at = soft.def.points[pin.point];
        if (!pin.body && at.x == pin.anchor.x && at.y == pin.anchor.y && at.z == pin.anchor.z)
            pin.anchored = false;
        pin.anchor = within_range(pin.anchor, DERIVED_POSITION_LIMIT);
        soft.pins[i] = (PinItem){pin, {.id = pin.body}};
    }
    return soft;
}
