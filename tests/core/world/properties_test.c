// What must hold for any shapes, poses and speeds.
#include "world/world.h"
// After the world's own header, whose parameters would hide its `world`.
#include "core/scene.h"

RIGID_SUITE(properties);

enum { SWARM = 27 };

// Bodies on a grid a metre apart, about the origin. Their ids follow the one returned.
static carom_id spawn_swarm(uint64_t *seed, double pace, double restitution)
{
    carom_id last = 0;
    for (int i = 0; i < SWARM; i++) {
        carom_shape *shape = solid_shape(random_bits(seed) % SOLIDS, random_between(seed, 0.15, 0.55));
        Dvec3 place = {i % 3 - 1, i % 9 / 3 - 1, i / 9 - 1}; // NOLINT(bugprone-integer-division): cells of a grid
        carom_body_def def = BODY(.shape = shape, .pose = {place, random_rotation(seed)}, .restitution = restitution);
        def.velocity = dvec3_scale(dvec3_sub(random_vector(seed, 0.4), place), pace);
        def.angular_velocity = random_vector(seed, 2 * pace);
        def.friction = random_between(seed, 0, 1);
        last = spawn_from(def);
    }
    return last + 1 - SWARM;
}

static void spawn_thin_room(void)
{
    for (int axis = 0; axis < 3; axis++)
        for (int side = -1; side <= 1; side += 2) {
            Dvec3 size = dvec3_add_scaled(dvec3_splat(4.02), dvec3_axis(axis), -4);
            spawn(block(size.x, size.y, size.z), STATIC, .pose.position = dvec3_scale(dvec3_axis(axis), 2 * side));
        }
}

static Dvec3 momentum_from(carom_id first)
{
    Dvec3 total = {0};
    for (carom_id id = first; id < first + SWARM; id++)
        total = dvec3_add_scaled(total, velocity(id), state(id).mass);
    return total;
}

static const double paces[] = {1, 8, 90}, restitutions[] = {0, 0.5, 1};

Test(properties, momentum_is_conserved)
{
    for (uint64_t trial = 0; trial < 18; trial++) {
        uint64_t seed = trial;
        double pace = paces[trial % 3];
        start(WEIGHTLESS, .sleep = false);
        carom_world_report_contacts(world, true);
        carom_id first = spawn_swarm(&seed, pace, restitutions[trial / 3 % 3]);
        Dvec3 before = momentum_from(first);
        run(1.5);
        assert_below(5, count_events(CAROM_EVENT_CONTACT));
        // The swarm weighs about a tonne.
        assert_at(momentum_from(first), before, 1000 * pace * 1e-3);
    }
}

Test(properties, energy_never_grows)
{
    for (uint64_t trial = 0; trial < 18; trial++) {
        uint64_t seed = 100 + trial;
        start(.gravity = {0, trial % 2 ? -GRAVITY : 0, 0});
        spawn_thin_room();
        carom_id first = spawn_swarm(&seed, paces[trial % 3], restitutions[trial / 3 % 3]);
        // The solver is iterative, so a hard impact may give back a little: up to 0.2% of the energy at the start.
        double least = carom_world_energy(world), above_floor = least;
        for (carom_id id = first; id < first + SWARM && trial % 2; id++)
            above_floor += state(id).mass * GRAVITY * 2;
        during (1) {
            assert_below(carom_world_energy(world), least + 0.002 * above_floor);
            least = mind(least, carom_world_energy(world));
        }
    }
}

Test(properties, nothing_leaves_a_closed_box)
{
    for (uint64_t trial = 0; trial < 9; trial++) {
        uint64_t seed = 200 + trial;
        start();
        spawn_thin_room();
        carom_id first = spawn_swarm(&seed, 4 * paces[trial % 3], 0.9 * restitutions[trial / 3]);
        run(1.5);
        for (carom_id id = first; id < first + SWARM; id++)
            assert_below(dvec3_largest(dvec3_abs(position(id))), 2);
    }
}

static bool have_contact(uint32_t a, uint32_t b)
{
    edges_each (at, &world->contacts.edges, world->bodies.adjacency.items[a].first_contact)
        if (contact_partner(&world->contacts, at) == b)
            return true;
    return false;
}

// Counts the pairs whose boxes overlap as a step begins; each must have a contact once pairs have been found.
static uint32_t check_pairs(void)
{
    const BodySet *bodies = &world->bodies;
    uint32_t overlapping = 0, missed = 0;
    for (uint32_t a = 0; a < bodies->traits.count; a++)
        for (uint32_t b = 0; b < a; b++)
            if (body_id(&world->bodies, a) && body_id(&world->bodies, b) && bodies_may_meet(bodies, a, b) &&
                aabb_overlaps(bodies->adjacency.items[a].box, bodies->adjacency.items[b].box)) {
                overlapping++;
                missed += !have_contact(a, b);
            }
    cr_assert_eq(missed, 0);
    return overlapping;
}

Test(properties, the_broad_phase_finds_what_brute_force_finds)
{
    uint64_t seed = 300;
    uint32_t overlapping = 0;
    start();
    spawn_thin_room();
    carom_id first = spawn_swarm(&seed, 8, 0.5);
    during (4) {
        carom_id id = first + random_bits(&seed) % SWARM;
        if (ticks_left % 20 == 0 && carom_world_remove(world, id) == CAROM_OK)
            spawn(ball(0.2), .pose.position = random_vector(&seed, 1.5));
        if (ticks_left % 7 == 0 && carom_world_kind(world, id) == CAROM_KIND_BODY)
            set_body(id, CAROM_SET_POSITION, .pose.position = random_vector(&seed, 1.5));
        const KeyArray *pairs =
            find_pairs(&world->broad_phase, &world->bodies, &world->contacts, world->settings.tick, NULL);
        array_each (const uint64_t, key, pairs)
            add_contact(&world->graph, (uint32_t)(*key >> 32), (uint32_t)*key);
        overlapping += check_pairs();
    }
    assert_below(1000, overlapping);
}
