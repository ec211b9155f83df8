#include "character/ground.h"

#include "character/tuning.h"
#include "collision/contacts/body_pair.h"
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
    *found = (CharacterContact){contact_partner(scene->graph.contacts, at),
                                at % 2 ? manifold->normal : vec3_negate(manifold->normal),
                                at % 2 ? from_b : vec3_add(from_b, manifold->offset),
                                maxf(manifold->separations[lowest], 0), manifold->impulse > 0};
    return true;
}

// The direction nearest to straight up in which two contacts can push together, or zero if one of them would pull. It
// is the normal of the groove between them.
static Vec3 groove_normal(Vec3 a, Vec3 b)
{
    float cosine = vec3_dot(a, b), of_a = a.y - cosine * b.y, of_b = b.y - cosine * a.y;
    return of_a > 0 && of_b > 0 ? vec3_unit_or(vec3_add_scaled(vec3_scale(a, of_a), b, of_b), (Vec3){0}) : (Vec3){0};
}

// Whether three contacts can push straight up together: by Cramer's rule, each one's share is positive.
static bool is_pit(Vec3 a, Vec3 b, Vec3 c)
{
    Vec3 shares = {vec3_cross(b, c).y, vec3_cross(c, a).y, vec3_cross(a, b).y};
    return vec3_smallest(vec3_scale(shares, vec3_dot(a, vec3_cross(b, c)))) > LEAST_PIT_SHARE;
}

// Faces that are each too steep may still bear it between them.
static void find_wedge(GroundState *state)
{
    const CharacterContact *end = state->contacts + state->count;
    for (const CharacterContact *a = state->contacts; a < end; a++)
        for (const CharacterContact *b = a + 1; b < end; b++) {
            if (maxf(a->normal.y, b->normal.y) <= WALL_NORMAL_Y)
                continue;
            Vec3 normal = groove_normal(a->normal, b->normal);
            for (const CharacterContact *c = state->contacts; c < end; c++)
                normal = is_pit(a->normal, b->normal, c->normal) ? (Vec3){0, 1, 0} : normal;
            if (normal.y < (state->ground ? state->wedge.normal.y : state->min_ground_normal_y))
                continue;
            state->wedge = a->normal.y >= b->normal.y ? *a : *b;
            state->wedge.normal = normal;
            state->ground = &state->wedge;
        }
}

static float height_of_feet(const BodySet *bodies, uint32_t body)
{
    float feet = body_traits_of(bodies, body)->radius;
    for (uint32_t i = 0; i < body_section_count(bodies, body); i++) {
        BodySection section = body_section(bodies, body, i);
        if (!section.material.sensor || body_has(bodies, body, BODY_SENSOR))
            feet = minf(feet, shape_bounds(section.shape, bodies->motions.items[body].rotation).low.y);
    }
    return feet;
}

void find_character_contacts(const CharacterScene *scene, uint32_t body, GroundState *state)
{
    assert(body_has(scene->graph.bodies, body, BODY_DYNAMIC));
    const BodySet *bodies = scene->graph.bodies;
    const BodySettings *settings = &bodies->settings.items[body];
    *state = (GroundState){.scene = scene,
                           .body = body,
                           .feet = height_of_feet(bodies, body),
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
    if (!state->ground)
        find_wedge(state);
}

static bool cast_ray(const GroundState *state, Dvec3 origin, Vec3 direction, float reach, carom_hit *hit)
{
    const BodySet *bodies = state->scene->graph.bodies;
    carom_filter others = {bodies->adjacency.items[state->body].mask, &body_traits_of(bodies, state->body)->id,
                           .ignore_count = 1};
    QueryScene scene = {bodies, state->scene->graph.broad_phase, .filter = &others};
    Dvec3 unit = dvec3_unit_or(widen(direction), (Dvec3){0});
    if (dvec3_length_squared(unit) == 0 || reach < 0)
        return false;
    *hit = query_raycast(&scene, origin, unit, reach);
    return hit->body != 0;
}

carom_hit cast_character(const GroundState *state, Dvec3 center, Dvec3 move)
{
    const BodyGraph *graph = &state->scene->graph;
    QueryScene scene = {graph->bodies, graph->broad_phase, .filter = NULL};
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
                                 narrow(dvec3_sub(hit.point, center)), 0, false};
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
        bool rolls = body_shape(bodies, ground->other)->round_radius > 0;
        if ((ground->normal.y < LEVEL_NORMAL_Y || rolls) &&
            body_traits_of(bodies, ground->other)->mass <
                CARRYING_MASS_RATIO * body_traits_of(bodies, state->body)->mass)
            return (Vec3){0};
        under.angular_velocity.x = under.angular_velocity.z = 0;
    }
    Vec3 arm = narrow(dvec3_sub(bodies->motions.items[state->body].center, under.center));
    arm.y += state->feet;
    // Ground that turns carries it along the chord, which is the tangent at the middle of the tick.
    arm = vec3_add_scaled(arm, vec3_cross(under.angular_velocity, arm), state->scene->tick.duration / 2);
    Vec3 belt = body_surface_velocity(bodies, ground->other);
    return vec3_add(velocity_at(&under, arm), vec3_add_scaled(belt, ground->normal, -vec3_dot(belt, ground->normal)));
}

float ground_friction(const GroundState *state, const CharacterContact *ground)
{
    const BodySet *bodies = state->scene->graph.bodies;
    Dvec3 point = dvec3_add(bodies->motions.items[state->body].center, widen(ground->arm));
    return sqrtf(friction_near(bodies, state->body, point) * friction_near(bodies, ground->other, point));
}
