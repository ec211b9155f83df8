#include "simulation/state/crowding.h"

#include <math.h>

#include "base/error.h"
#include "carom/body.h"
#include "carom/query.h"
#include "carom/soft.h"

// The bodies of a spawn that are tested. They stand for the rest.
enum { SAMPLES = 32 };

// A message may add a fixed amount of each, and more for each body. The fixed pairs are those of 256 bodies in one
// place, and a cube in a lattice adds 13. The fixed work is about a tick's.
enum { PAIRS_BASE = 1 << 15, PAIRS_PER_BODY = 32, WORK_BASE = 2000000, WORK_PER_BODY = 4000 };

static const double PI = 3.14159265358979323846;

// Hair may have this many times the volume of the box that holds it.
static const double MAX_HAIR_PACKING = 2;

static bool check_hair(carom_world *trial, carom_id id, carom_error *error)
{
    carom_soft_def def;
    if (carom_soft_definition(trial, id, &def) != CAROM_OK)
        heap_exhausted();
    if (def.type != CAROM_SOFT_HAIR)
        return true;
    carom_vector low = def.points[0], high = low;
    for (const carom_vector *point = def.points; point < def.points + def.point_count; point++) {
        low = (carom_vector){fmin(low.x, point->x), fmin(low.y, point->y), fmin(low.z, point->z)};
        high = (carom_vector){fmax(high.x, point->x), fmax(high.y, point->y), fmax(high.z, point->z)};
    }
    double width = 2 * def.radius, volume = def.strands * PI * def.radius * def.radius * def.length;
    double space = (high.x - low.x + width) * (high.y - low.y + width) * (high.z - low.z + width);
    return volume <= MAX_HAIR_PACKING * space ||
           fail(error, CAROM_ERROR_LIMIT, "soft",
                "has hair of %.0f times the volume of the space that it is in; use fewer or thinner strands",
                volume / space);
}

// Adds what a body that stands for `weight` of them overlaps. The query stops once it passes `work_limit`.
static void add_overlaps(Crowding *crowding, const carom_world *world, const carom_body_def *def, carom_id self,
                         double weight, double work_limit)
{
    double left = crowding->limits_work ? fmax(0, work_limit - crowding->work) / weight : work_limit / SAMPLES;
    carom_work_budget budget = {.allowed = (uint64_t)left};
    carom_filter filter = carom_filter_defaults();
    filter.mask = def->mask;
    filter.ignore = &self;
    filter.ignore_count = 1;
    filter.budget = &budget;
    double count = (double)carom_world_overlap(world, def->shape, def->pose, &filter, NULL, 0);
    crowding->pairs += weight * count;
    crowding->work += weight * (double)budget.spent;
}

static bool check_bodies(Crowding *crowding, const carom_world *world, const carom_world *trial, const Entity *bodies,
                         size_t count, carom_error *error)
{
    crowding->bodies += (double)count;
    double pair_limit = PAIRS_BASE + PAIRS_PER_BODY * crowding->bodies;
    double work_limit = WORK_BASE + WORK_PER_BODY * crowding->bodies;
    size_t samples = count < SAMPLES ? count : SAMPLES;
    for (size_t i = 0; i < samples; i++) {
        carom_id id = bodies[(2 * i + 1) * count / (2 * samples)].label.id;
        double weight = (double)count / (double)samples;
        carom_body_def def;
        carom_body_definition(trial, id, &def);
        if (def.motion == CAROM_MOTION_STATIC || def.motion == CAROM_MOTION_KINEMATIC)
            continue;
        add_overlaps(crowding, trial, &def, id, weight / 2, work_limit); // each pair has two bodies to find it
        if (crowding->limits_work)
            add_overlaps(crowding, world, &def, 0, weight, work_limit);
        if (crowding->pairs > pair_limit || (crowding->limits_work && crowding->work > work_limit))
            return fail(error, CAROM_ERROR_LIMIT, "bodies",
                        "overlap each other or the world's bodies too much to step in time; spread them out");
    }
    return true;
}

bool check_crowding(Crowding *crowding, const carom_world *world, carom_world *trial, const EntityList *entities,
                    carom_error *error)
{
    size_t body_count = 0; // they come first
    array_each (const Entity, entity, entities) {
        body_count += entity->kind == CAROM_KIND_BODY;
        if (entity->kind == CAROM_KIND_SOFT && !check_hair(trial, entity->label.id, error))
            return false;
    }
    return check_bodies(crowding, world, trial, entities->items, body_count, error);
}
