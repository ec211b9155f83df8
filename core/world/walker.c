// Walkers: dynamic bodies that cannot turn and have no friction, whose velocity is set before each tick.
#include "state/inertia.h"
#include "world/world.h"

static const float climbing_pace = 1.5f; // the speed up a step, over the walking speed

// Where a walker touches something, seen from the walker.
typedef struct {
    uint32_t other;
    vec3 normal; // towards the walker
    vec3 arm;    // from its centre to the lowest point
    vec3 other_velocity;
} foothold;

static bool read_foothold(const carom_world *world, uint32_t at, const manifold *touch, foothold *found)
{
    const body_set *bodies = &world->bodies;
    const contact *pair = &world->contacts.pairs.items[at / 2];
    float reach = pair_margin(body_traits_of(bodies, pair->a), body_traits_of(bodies, pair->b)) / 2;
    uint32_t lowest = NONE;
    for (uint32_t i = 0; i < touch->count; i++)
        if (touch->separations[i] < reach &&
            (lowest == NONE || touch->anchors[i].offset.y < touch->anchors[lowest].offset.y))
            lowest = i;
    if (lowest == NONE)
        return false;
    vec3 from_b = touch->anchors[lowest].offset, from_a = vec3_add(from_b, touch->offset);
    uint32_t other = contact_partner(&world->contacts, at);
    *found = (foothold){other, at % 2 ? touch->normal : vec3_negate(touch->normal), at % 2 ? from_b : from_a,
                        velocity_at(&bodies->motions.items[other], at % 2 ? from_a : from_b)};
    return true;
}

enum { MAX_FOOTHOLDS = 16 };

typedef struct {
    foothold holds[MAX_FOOTHOLDS];
    uint32_t count;
    const foothold *ground; // the flattest that is walkable, or NULL
    float flattest_slope;   // the least that a walkable normal points up
} surroundings;

static void feel_around(const carom_world *world, uint32_t body, surroundings *around)
{
    around->count = 0;
    around->ground = NULL;
    around->flattest_slope = (float)cosine(world->bodies.settings.items[body].max_slope);
    edges_each (at, &world->contacts.edges, world->bodies.links.items[body].first_contact)
        manifolds_each (index, &world->contacts, &world->contacts.pairs.items[at / 2])
            around->count +=
                around->count < MAX_FOOTHOLDS &&
                read_foothold(world, at, &world->contacts.manifolds.items[index], &around->holds[around->count]);
    for (const foothold *hold = around->holds; hold < around->holds + around->count; hold++)
        if (hold->normal.y >= (around->ground ? around->ground->normal.y : around->flattest_slope))
            around->ground = hold;
}

void find_footing(carom_world *world, uint32_t body)
{
    surroundings around;
    feel_around(world, body, &around);
    body_traits *traits = &world->bodies.traits.items[body];
    body_motion *motion = &world->bodies.motions.items[body];
    bool was_grounded = traits->flags & BODY_GROUNDED;
    bool lands = around.ground && (was_grounded || vec3_dot(vec3_sub(motion->velocity, around.ground->other_velocity),
                                                            around.ground->normal) < 0.1f);
    bool grounded = lands || traits->flags & BODY_CLIMBING;
    // Walking off the top of a slope or a step is no jump.
    if (was_grounded && !grounded)
        motion->velocity.y = minf(motion->velocity.y, 0);
    traits->flags = (traits->flags & ~BODY_GROUNDED) | (grounded ? BODY_GROUNDED : 0);
}

// Whether what blocks the way has a walkable top no more than a step above the walker's feet.
static bool is_step(const carom_world *world, uint32_t body, const foothold *block, vec3 inwards, float flattest_slope)
{
    const body_set *bodies = &world->bodies;
    const body_traits *traits = body_traits_of(bodies, body);
    const body_motion *motion = &bodies->motions.items[body];
    float feet = shape_bounds(body_shape(bodies, body), motion->rotation).low.y;
    float height = (float)bodies->settings.items[body].step_height + traits->margin / 4;
    if (block->arm.y > feet + height)
        return false;
    vec3 above = vec3_add_scaled((vec3){block->arm.x, feet + height, block->arm.z}, inwards, traits->margin);
    carom_filter others = {bodies->links.items[body].mask, &traits->id, 1};
    dvec3 origin = dvec3_add(motion->center, widen(above));
    carom_hit wall, top;
    // The way in at that height must be clear, or the ray down would start inside a wall.
    return !carom_raycast(world, dvec3_add_scaled(origin, widen(inwards), -3 * traits->margin), widen(inwards),
                          3 * traits->margin, &others, &wall) &&
           carom_raycast(world, origin, (dvec3){0, -1, 0}, height, &others, &top) && top.normal.y >= flattest_slope;
}

// Returns the speed at which to climb a step, if there is one. Anything else that is too steep turns `walk` along it.
static float meet_obstacles(const carom_world *world, uint32_t body, const surroundings *around, vec3 *walk)
{
    float climb = 0, speed = vec3_length(*walk);
    for (const foothold *hold = around->holds; hold < around->holds + around->count; hold++) {
        vec3 outwards = vec3_unit_or((vec3){hold->normal.x, 0, hold->normal.z}, (vec3){0});
        float into = -vec3_dot(*walk, outwards);
        if (hold->normal.y >= around->flattest_slope || into <= 0.01f * speed)
            continue;
        if (body_has(&world->bodies, body, BODY_GROUNDED) &&
            is_step(world, body, hold, vec3_negate(outwards), around->flattest_slope))
            climb =
                maxf(climb, minf(climbing_pace * speed, -vec3_dot(*walk, hold->normal) / maxf(hold->normal.y, 0.01f)));
        else if (!body_has(&world->bodies, hold->other, BODY_DYNAMIC) || hold->normal.y > 0.1f)
            *walk = vec3_add_scaled(*walk, outwards, into);
    }
    return climb;
}

void steer_walker(carom_world *world, uint32_t body)
{
    body_set *bodies = &world->bodies;
    body_settings *settings = &bodies->settings.items[body];
    body_traits *traits = &bodies->traits.items[body];
    surroundings around;
    feel_around(world, body, &around);
    vec3 walk = {(float)settings->walk[0], 0, (float)settings->walk[1]},
         velocity = bodies->motions.items[body].velocity;
    bool walks = vec3_length_squared(walk) > 0;
    float climb = meet_obstacles(world, body, &around, &walk), still_time = traits->still_time;
    const foothold *ground = traits->flags & BODY_GROUNDED ? around.ground : NULL;
    vec3 gravity = vec3_scale(narrow(world->settings.gravity), traits->gravity_scale), held_up = {0};
    walk.y = traits->flags & BODY_CLIMBING ? 0 : velocity.y;
    if (ground) {
        walk.y = -(walk.x * ground->normal.x + walk.z * ground->normal.z) / ground->normal.y;
        walk = vec3_add(walk, ground->other_velocity);
        held_up = vec3_add_scaled(gravity, ground->normal, -vec3_dot(gravity, ground->normal));
    }
    if (climb > 0) {
        walk.y = maxf(walk.y, climb);
        held_up = gravity;
    }
    traits->flags = (traits->flags & ~BODY_CLIMBING) | (climb > 0 ? BODY_CLIMBING : 0);
    settings->pull_force = vec3_scale(held_up, -traits->mass);
    set_body_velocities(bodies, body, widen(walk), (dvec3){0});
    body_redirected(world, body);
    traits->still_time = walks ? 0 : still_time;
}
