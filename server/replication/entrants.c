#include "server/replication/entrants.h"

#include <assert.h>
#include <math.h>
#include <string.h>

// A position is rounded to 2^-(this + fineness) m, and a quaternion's parts to 2^-this: by 0.5 mm, and by 0.12 degrees.
enum { ROUNDING_BITS = 10 };

typedef struct {
    carom_id id;
    carom_pose pose;
    Buffer keys; // a map of all the rest
} Entrant;

static double rounded(double number, unsigned bits)
{
    return ldexp(round(ldexp(number, (int)bits)), -(int)bits);
}

static carom_pose rounded_pose(carom_pose pose, unsigned fineness)
{
    carom_vector p = pose.position;
    carom_rotation q = pose.rotation;
    unsigned bits = ROUNDING_BITS + fineness;
    return (carom_pose){{rounded(p.x, bits), rounded(p.y, bits), rounded(p.z, bits)},
                        {rounded(q.x, ROUNDING_BITS), rounded(q.y, ROUNDING_BITS), rounded(q.z, ROUNDING_BITS),
                         rounded(q.w, ROUNDING_BITS)}};
}

static Entrant entrant_of(const Simulation *simulation, const Entity *entity, unsigned fineness, SceneWriting *writing)
{
    BodyItem body = body_item_of(simulation->physics, label_to_write(entity, writing));
    bool is_static = body.def.motion == CAROM_MOTION_STATIC;
    Entrant entrant = {entity->label.id, .pose = is_static ? body.def.pose : rounded_pose(body.def.pose, fineness)};
    body.label.id = 0;
    body.def.pose = carom_body_defaults().pose;
    body.def.velocity = body.def.angular_velocity = (carom_vector){0};
    Writer out = {.format = ENCODING_MESSAGEPACK};
    write_map(&out);
    schema_write_keys(&(SchemaWriter){&out, .writing = writing}, &body_schema, &body);
    write_end(&out);
    entrant.keys = out.bytes;
    return entrant;
}

static int compare_keys(const Entrant *a, const Entrant *b)
{
    if (a->keys.count != b->keys.count)
        return a->keys.count < b->keys.count ? -1 : 1;
    return memcmp(a->keys.items, b->keys.items, a->keys.count);
}

static int compare_entrants(const void *left, const void *right)
{
    const Entrant *a = left, *b = right;
    int order = compare_keys(a, b);
    return order ? order : (a->id > b->id) - (a->id < b->id);
}

static void write_row(const Entrant *entrant, Writer *out)
{
    carom_vector p = entrant->pose.position;
    carom_rotation q = entrant->pose.rotation;
    const double numbers[] = {p.x, p.y, p.z, q.x, q.y, q.z, q.w};
    write_array(out);
    write_integer(out, entrant->id);
    for (size_t i = 0; i < count_of(numbers); i++)
        write_shortest_real(out, numbers[i]);
    write_end(out);
}

// Writes the run of like bodies that starts at `first`, and returns its end.
static const Entrant *write_copies(const Entrant *first, const Entrant *end, Writer *out)
{
    const Entrant *next = first;
    write_map(out);
    write_encoded(write_key(out, "body"), first->keys.items, first->keys.count);
    write_array(write_key(out, "rows"));
    for (; next < end && compare_keys(first, next) == 0; next++)
        write_row(next, out);
    write_end(out);
    write_end(out);
    return next;
}

void write_entrants(Simulation *simulation, const IdList *ids, unsigned fineness, SceneWriting *writing, Writer *out)
{
    assert(out->format == ENCODING_MESSAGEPACK);
    IdList others = {0}, bodies = {0};
    array_each (const carom_id, id, ids) {
        IdList *list = carom_world_kind(simulation->physics, *id) == CAROM_KIND_BODY ? &bodies : &others;
        array_push(list, *id);
    }
    write_selection(simulation, &others, writing, out);

    Entrant *entrants = heap_new(Entrant, bodies.count), *end = entrants;
    array_each (const carom_id, id, &bodies)
        *end++ = entrant_of(simulation, entities_find(&simulation->entities, *id), fineness, writing);
    qsort(entrants, bodies.count, sizeof *entrants, compare_entrants);
    write_array(write_key(out, "copies"));
    for (const Entrant *next = entrants; next < end;)
        next = write_copies(next, end, out);
    write_end(out);

    for (Entrant *entrant = entrants; entrant < end; entrant++)
        array_free(&entrant->keys);
    free(entrants);
    array_free(&bodies);
    array_free(&others);
}
