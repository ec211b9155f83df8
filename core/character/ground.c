#include "character/ground.h"

#include "character/tuning.h"
#include "query/query.h"

// Takes a manifold's lowest point that touches.
static bool read_character_contact(const CharacterScene *scene, uint32_t at, const Manifold *manifold,
                                   CharacterContact *found)
{
    const BodySet *bodies = scene->graph.bodies;
    const Contact *contact = &scene->graph.contacts->pairs.items[at / 2];
    float reach = pair_margin(body_traits_of(bodies, contact->a), body_traits_of(bodies, contact->b)) / 2;
    uint32_t lowest = NONE;
    for (uint32_t i = 0; i < manifold->count; i++)
        if (manifold->separations[i] < reach &&
            (lowest == NONE || manifold->anchors[i].offset.y < manifold->anchors[lowest].offset.y))
            lowest = i;
    if (lowest == NONE)
        return false;
    Vec3 from_b = manifold->anchors[lowest].offset;
    *found = (CharacterContact){
        contact_partner(scene->graph.contacts, at), at % 2 ? manifold->normal : vec3_negate(manifold->normal),
        at % 2 ? from_b : vec3_add(from_b, manifold->offset), maxf(manifold->separations[lowest], 0)};
    return true;
}

void find_character_contacts(const CharacterScene *scene, uint32_t body, GroundState *state)
{
    assert(body_has(scene->graph.bodies, body, BODY_CHARACTER));
    const BodySet *bodies = scene->graph.bodies;
    const BodySettings *settings = &bodies->settings.items[body];
    *state = (GroundState){.scene = scene,
                           .body = body,
                           .feet = shape_bounds(body_shape(bodies, body), bodies->motions.items[body].rotation).low.y,
                           .step_height = (float)settings->step_height + body_traits_of(bodies, body)->margin / 4,
                           .min_ground_normal_y = maxf((float)cosine(settings->max_slope), 0.01f)};
    edges_each (at, &scene->graph.contacts->edges, bodies->adjacency.items[body].first_contact)
        manifolds_each (index, scene->graph.contacts, &scene->graph.contacts->pairs.items[at / 2])
            state->count += state->count < MAX_CHARACTER_CONTACTS &&
                            read_character_contact(scene, at, &scene->graph.contacts->manifolds.items[index],
                                                   &state->contacts[state->count]);
    for (const CharacterContact *touch = state->contacts; touch < state->contacts + state->count; touch++)
        if (touch->normal.y >= (state->ground ? state->ground->normal.y : state->min_ground_normal_y))
            state->ground = touch;
}

static bool cast_ray(const GroundState *state, Dvec3 origin, Vec3 direction, float reach, carom_hit *hit)
{
    const BodySet *bodies = state->scene->graph.bodies;
    carom_filter others = {bodies->adjacency.items[state->body].mask, &body_traits_of(bodies, state->body)->id, 1,
                           NULL};
    QueryScene scene = {bodies, state->scene->graph.broad_phase, &others};
    Dvec3 unit = dvec3_unit_or(widen(direction), (Dvec3){0});
    if (dvec3_length_squared(unit) == 0 || reach < 0)
        return false;
    *hit = query_raycast(&scene, origin, unit, reach);
    return hit->body != 0;
}

carom_hit cast_character(const GroundState *state, Dvec3 center, Dvec3 move)
{
    const BodyGraph *graph = &state->scene->graph;
    QueryScene scene = {graph->bodies, graph->broad_phase, NULL};
    return query_sweep_body(&scene, graph->joints, state->body, center, move, state->scene->scratch);
}

static const Vec3 down = {0, -1, 0};

bool is_step(const GroundState *state, Dvec3 center, const CharacterContact *obstacle)
{
    float margin = body_traits_of(state->scene->graph.bodies, state->body)->margin;
    Vec3 above = {obstacle->arm.x, state->feet + state->step_height, obstacle->arm.z};
    Vec3 inwards = vec3_unit_or((Vec3){-obstacle->normal.x, 0, -obstacle->normal.z}, (Vec3){0});
    Dvec3 before = dvec3_add(center, widen(vec3_add_scaled(above, inwards, -2 * margin)));
    // The top of a thin sill is found just past its edge, and that of a round kerb well in.
    const float depths[] = {margin / 8, margin, state->step_height / 3};
    for (size_t i = 0; i < count_of(depths) && obstacle->arm.y <= above.y; i++) {
        float reach = 2 * margin + obstacle->gap + depths[i];
        carom_hit hit;
        // The way in at that height must be clear, or the ray down would start inside a wall.
        if (cast_ray(state, before, inwards, reach, &hit))
            return false;
        if (cast_ray(state, dvec3_add_scaled(before, widen(inwards), reach), down, above.y - obstacle->arm.y + margin,
                     &hit) &&
            hit.normal.y >= state->min_ground_normal_y)
            return true;
    }
    return false;
}

bool probe_ground(const GroundState *state, Dvec3 center, float reach, CharacterContact *ground, float *drop)
{
    carom_hit hit = cast_character(state, center, (Dvec3){0, -reach, 0}), tread;
    if (!hit.body)
        return false;
    *drop = (float)hit.time * reach;
    center.y -= *drop;
    *ground = (CharacterContact){id_map_find(state->scene->ids, hit.body, CAROM_KIND_BODY), narrow(hit.normal),
                                 narrow(dvec3_sub(hit.point, center)), 0};
    // A round foot meets an edge at any slant. It stands there if that is a stair's edge, and not a cliff's.
    return ground->normal.y >= state->min_ground_normal_y ||
           (ground->normal.y > 0 && is_step(state, center, ground) &&
            cast_ray(state, center, down, 2 * state->step_height - state->feet, &tread));
}

Vec3 ground_velocity(const GroundState *state, const CharacterContact *ground)
{
    assert(ground->other != NONE);
    const BodySet *bodies = state->scene->graph.bodies;
    BodyMotion under = bodies->motions.items[ground->other];
    // What the character itself shoves or tips must not carry it, or each would speed the other up without end.
    if (body_has(bodies, ground->other, BODY_DYNAMIC)) {
        if (ground->normal.y < LEVEL_NORMAL_Y && body_traits_of(bodies, ground->other)->mass <
                                                     CARRYING_MASS_RATIO * body_traits_of(bodies, state->body)->mass)
            return (Vec3){0};
        under.angular_velocity.x = under.angular_velocity.z = 0;
    }
    Vec3 arm = narrow(dvec3_sub(bodies->motions.items[state->body].center, under.center));
    arm.y += state->feet;
    // Ground that turns carries it along the chord, which is the tangent at the middle of the tick.
    arm = vec3_add_scaled(arm, vec3_cross(under.angular_velocity, arm), state->scene->tick.duration / 2);
    return velocity_at(&under, arm);
}
