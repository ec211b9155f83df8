#include "character/ground.h"

// Takes a manifold's lowest point that touches.
static bool read_character_contact(const carom_world *world, uint32_t at, const Manifold *contact_manifold,
                                   CharacterContact *found)
{
    const BodySet *bodies = &world->bodies;
    const Contact *pair = &world->contacts.pairs.items[at / 2];
    float reach = pair_margin(body_traits_of(bodies, pair->a), body_traits_of(bodies, pair->b)) / 2;
    uint32_t lowest = NONE;
    for (uint32_t i = 0; i < contact_manifold->count; i++)
        if (contact_manifold->separations[i] < reach &&
            (lowest == NONE || contact_manifold->anchors[i].offset.y < contact_manifold->anchors[lowest].offset.y))
            lowest = i;
    if (lowest == NONE)
        return false;
    Vec3 from_b = contact_manifold->anchors[lowest].offset;
    *found = (CharacterContact){contact_partner(&world->contacts, at),
                                at % 2 ? contact_manifold->normal : vec3_negate(contact_manifold->normal),
                                at % 2 ? from_b : vec3_add(from_b, contact_manifold->offset),
                                maxf(contact_manifold->separations[lowest], 0)};
    return true;
}

void find_character_contacts(carom_world *world, uint32_t body, GroundState *around)
{
    const BodySet *bodies = &world->bodies;
    const BodySettings *settings = &bodies->settings.items[body];
    *around = (GroundState){.world = world,
                            .body = body,
                            .feet = shape_bounds(body_shape(bodies, body), bodies->motions.items[body].rotation).low.y,
                            .step_height = (float)settings->step_height + body_traits_of(bodies, body)->margin / 4,
                            .steepest_ground = maxf((float)cosine(settings->max_slope), 0.01f)};
    edges_each (at, &world->contacts.edges, bodies->adjacency.items[body].first_contact)
        manifolds_each (index, &world->contacts, &world->contacts.pairs.items[at / 2])
            around->count += around->count < MAX_CHARACTER_CONTACTS &&
                             read_character_contact(world, at, &world->contacts.manifolds.items[index],
                                                    &around->holds[around->count]);
    for (const CharacterContact *hold = around->holds; hold < around->holds + around->count; hold++)
        if (hold->normal.y >= (around->ground ? around->ground->normal.y : around->steepest_ground))
            around->ground = hold;
}

static bool look(const GroundState *around, Dvec3 origin, Vec3 direction, float reach, carom_hit *hit)
{
    const BodySet *bodies = &around->world->bodies;
    carom_filter others = {bodies->adjacency.items[around->body].mask, &body_traits_of(bodies, around->body)->id, 1,
                           NULL};
    return carom_world_raycast(around->world, origin, widen(direction), reach, &others, hit);
}

static const Vec3 down = {0, -1, 0};

bool is_step(const GroundState *around, Dvec3 center, const CharacterContact *block)
{
    float margin = body_traits_of(&around->world->bodies, around->body)->margin;
    Vec3 above = {block->arm.x, around->feet + around->step_height, block->arm.z};
    Vec3 inwards = vec3_unit_or((Vec3){-block->normal.x, 0, -block->normal.z}, (Vec3){0});
    Dvec3 before = dvec3_add(center, widen(vec3_add_scaled(above, inwards, -2 * margin)));
    // The top of a thin sill is found just past its edge, and that of a round kerb well in.
    const float depths[] = {margin / 8, margin, around->step_height / 3};
    for (size_t i = 0; i < count_of(depths) && block->arm.y <= above.y; i++) {
        float reach = 2 * margin + block->gap + depths[i];
        carom_hit hit;
        // The way in at that height must be clear, or the ray down would start inside a wall.
        if (look(around, before, inwards, reach, &hit))
            return false;
        if (look(around, dvec3_add_scaled(before, widen(inwards), reach), down, above.y - block->arm.y + margin,
                 &hit) &&
            hit.normal.y >= around->steepest_ground)
            return true;
    }
    return false;
}

bool probe_ground(const GroundState *around, Dvec3 center, float reach, CharacterContact *ground, float *drop)
{
    carom_hit hit = sweep_body_from(around->world, around->body, center, (Dvec3){0, -reach, 0}), tread;
    if (!hit.body)
        return false;
    *drop = (float)hit.time * reach;
    center.y -= *drop;
    *ground = (CharacterContact){find_body(around->world, hit.body, "", NULL), narrow(hit.normal),
                                 narrow(dvec3_sub(hit.point, center)), 0};
    // A round foot meets an edge at any slant. It stands there if that is a stair's edge, and not a cliff's.
    return ground->normal.y >= around->steepest_ground ||
           (ground->normal.y > 0 && is_step(around, center, ground) &&
            look(around, center, down, 2 * around->step_height - around->feet, &tread));
}

Vec3 ground_velocity(const GroundState *around, const CharacterContact *ground)
{
    const BodySet *bodies = &around->world->bodies;
    BodyMotion under = bodies->motions.items[ground->other];
    // What the walker itself shoves or tips must not carry it, or each would speed the other up without end.
    if (body_has(bodies, ground->other, BODY_DYNAMIC)) {
        if (ground->normal.y < 0.999f &&
            body_traits_of(bodies, ground->other)->mass < 4 * body_traits_of(bodies, around->body)->mass)
            return (Vec3){0};
        under.angular_velocity.x = under.angular_velocity.z = 0;
    }
    Vec3 arm = narrow(dvec3_sub(bodies->motions.items[around->body].center, under.center));
    arm.y += around->feet;
    // Along the chord, if the ground turns.
    arm = vec3_add_scaled(arm, vec3_cross(under.angular_velocity, arm), tick_duration(around->world) / 2);
    return velocity_at(&under, arm);
}
