// Replacing the bodies that broke with their pieces.
#include "base/error.h"
#include "base/random.h"
#include "world/world.h"

// A piece takes up to a third of a millisecond to cut. Once a tick has cut this many, other bodies wait for the next.
enum { PIECES_PER_TICK = 256 };

static void add_pieces(carom_world *world)
{
    array_each (const carom_body_def, def, &world->piece_defs) {
        if (id_map_reserve(&world->ids, 0, NULL) != CAROM_OK)
            memory_exhausted();
        uint32_t added = add_body(world, def);
        array_push(&world->events.pieces, body_id(&world->bodies, added));
    }
}

static uint32_t capacity_for_pieces(const carom_world *world)
{
    uint32_t limit = world->settings.max_bodies, others = body_count(&world->bodies) - 1;
    uint32_t ids_left = UINT32_MAX - 1 - minu(world->ids.next_id, UINT32_MAX - 1);
    return minu(limit ? limit - minu(others, limit) : UINT32_MAX, ids_left);
}

// Takes back all but a share of what the tick did to the velocities of a body and of all that is jointed to it. A mean
// of two states has no more energy than the larger.
static void undo_impact(carom_world *world, uint32_t body, float share)
{
    BodySet *bodies = &world->bodies;
    if (!body_has(bodies, body, BODY_DYNAMIC))
        return;
    TickSettings tick = tick_settings_of(world);
    find_connected(world, body);
    array_each (const uint32_t, each, &world->found) {
        if (body_has(bodies, *each, BODY_CHARACTER)) // its legs take up its pace again
            continue;
        const BodyMotion *before = motion_before(&world->solver.island_set, bodies, *each),
                         *after = &bodies->motions.items[*each];
        set_body_velocities(bodies, *each, dvec3_lerp(widen(before->velocity), widen(after->velocity), share),
                            dvec3_lerp(widen(before->angular_velocity), widen(after->angular_velocity), share));
        body_redirected(&world->graph, *each, &tick);
    }
}

// The solver took a body that is held as unbreakable. In truth it gave way once it had taken its `break_impulse`, and
// what hit it goes on to meet the pieces.
static void give_way(carom_world *world, uint32_t body)
{
    TickSettings tick = tick_settings_of(world);
    double least = 1;
    edges_each (at, &world->contacts.edges, world->bodies.adjacency.items[body].first_contact) {
        double impulse = impact_of(&world->graph, &world->solver.island_set, &world->ccd, &tick, at / 2).impulse;
        double strength = strength_against(&world->bodies, body, contact_partner(&world->contacts, at));
        if (impulse <= strength)
            continue;
        undo_impact(world, contact_partner(&world->contacts, at), (float)(strength / impulse));
        least = mind(least, strength / impulse);
    }
    if (least < 1)
        undo_impact(world, body, (float)least);
}

static void shatter(carom_world *world, const Breakage *breakage)
{
    block_stamps_touch(&world->bodies.stamps, breakage->body);
    world->bodies.settings.items[breakage->body].crack_energy = 0;
    carom_body_def whole;
    carom_body_definition(world, body_id(&world->bodies, breakage->body), &whole);
    uint32_t count = minu(whole.pieces, capacity_for_pieces(world));
    if (count < 2)
        return;
    Dvec3 impact = dvec3_sub(pose_unapply(whole.pose, breakage->point), whole.shape->mass.center);
    ShardArray shards = shape_fracture(whole.shape, impact, count, mix_bits(world->settings.tick << 32 ^ whole.id));
    if (shards.count >= 2) {
        add_event(&world->events, (carom_event){.type = CAROM_EVENT_BREAK, .a = whole.id, .id_count = shards.count});
        if (breakage->gives_way) {
            give_way(world, breakage->body);
            carom_body_definition(world, whole.id, &whole);
        }
        MassProperties balance = body_shape(&world->bodies, breakage->body)->mass;
        carom_shape_retain(whole.shape);
        remove_body(world, breakage->body, true);
        define_pieces(&whole, balance, &shards, breakage->energy, &world->piece_defs);
        add_pieces(world);
        carom_shape_release(whole.shape);
    }
    array_each (Shard, piece, &shards)
        carom_shape_release(piece->shape);
    array_free(&shards);
}

void shatter_bodies(carom_world *world)
{
    TickSettings tick = tick_settings_of(world);
    find_breakages(&world->breakages, &world->graph, &world->solver.island_set, &world->ccd, &tick);
    world->events.pieces.count = 0;
    uint32_t pieces = 0;
    array_each (const Breakage, broken, &world->breakages) {
        if (pieces < PIECES_PER_TICK) {
            pieces += world->bodies.settings.items[broken->body].pieces;
            shatter(world, broken);
            continue;
        }
        put_off_breakage(&world->bodies, broken);
        wake_body(&world->graph, broken->body);
        if (broken->gives_way)
            give_way(world, broken->body);
    }
    // Only now have the ids stopped moving in memory.
    for (uint32_t i = 0, used = 0; used < world->events.pieces.count; i++) {
        carom_event *event = &world->events.list.items[i];
        event->ids = event->id_count ? world->events.pieces.items + used : NULL;
        used += (uint32_t)event->id_count;
    }
}

typedef struct {
    carom_world *world;
    uint32_t body;
} Shattering;

static carom_status shatter_now(void *context)
{
    const Shattering *shattering = context;
    carom_world *world = shattering->world;
    shatter(world, &(Breakage){shattering->body, .point = world->bodies.motions.items[shattering->body].center});
    world->events.list.count = world->events.pieces.count = 0;
    return CAROM_OK;
}

carom_status carom_body_shatter(carom_world *world, carom_id id, carom_error *error)
{
    uint32_t body = find_body(world, id, "body", error);
    if (body == NONE)
        return CAROM_ERROR_NOT_FOUND;
    if (!bitset_has(&world->bodies.breakable, body))
        return error_set(error, CAROM_ERROR_INVALID, "body", "has no break_impulse, so it cannot break");
    carom_status status = guarded(shatter_now, &(Shattering){world, body}, error);
    if (status == CAROM_OK && carom_world_kind(world, id) != CAROM_KIND_NONE)
        return error_set(error, CAROM_ERROR_LIMIT, "body", "cannot be split, or the world has no capacity for pieces");
    return status;
}
