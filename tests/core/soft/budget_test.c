// Small definitions must not buy unbounded work. Each scene here made the work or the memory of a step grow with the
// square of its size, or multiplied the steps of every point. The bounds are those that docs/soft-bodies.md states.
#include "base/random.h"
#include "core/soft/soft_scenes.h"
#include "world/world.h"

enum { SUBSTEPS = 4 };

typedef struct {
    SoftWork most, total; // in one tick, and in all
    uint64_t most_kept;   // pairs and crossings
} Usage;

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static Usage measure(carom_world *world, int ticks)
{
    cr_assert(carom_world_definition(world).substeps == SUBSTEPS);
    Usage usage = {0};
    for (int tick = 0; tick < ticks; tick++) {
        cr_assert(carom_world_step(world, NULL) == CAROM_OK);
        SoftWork work = world->soft.work;
        usage.most.solver_work = larger(usage.most.solver_work, work.solver_work);
        usage.most.pair_tests = larger(usage.most.pair_tests, work.pair_tests);
        usage.most.obstacle_tests = larger(usage.most.obstacle_tests, work.obstacle_tests);
        usage.total.pair_tests += work.pair_tests;
        usage.total.solver_work += work.solver_work;
        usage.most_kept = larger(usage.most_kept, world->soft.pairs.count + world->soft.untangling_contacts.count);
    }
    return usage;
}

// A search may finish the pair of leaves that it is in, so it gets a twentieth more.
static void expect_pairs_within_budget(carom_world *world, double points)
{
    enum { TICKS = 8 };
    Usage usage = measure(world, TICKS);
    expect_below(1, usage.total.pair_tests);
    expect_below(usage.total.pair_tests, 1.05 * TICKS * (1e6 + 192 * points));
    expect_below(usage.most_kept, 131072 + 4 * points);
    carom_world_destroy(world);
}

static carom_world *world_with_floor(void)
{
    carom_world *world = world_with_gravity(GRAVITY);
    put_floor(world);
    return world;
}

static carom_id put_thick_hair(carom_world *world, uint32_t strands)
{
    carom_soft_def hair = carom_soft_defaults(CAROM_SOFT_HAIR);
    hair.body = put_body(world, body_at(ball_shape(0.1), (Dvec3){0, 0.2, 0}, 1));
    hair.strands = strands;
    hair.radius = 0.1;
    return put_soft(world, hair);
}

static Dvec3 near_origin(uint64_t *seed, double side)
{
    double x = random_between(seed, 0, side), y = random_between(seed, 0, side);
    return (Dvec3){x, y + side, random_between(seed, 0, side)};
}

Test(soft_budget, thick_hair_costs_in_proportion_to_its_points)
{
    carom_world *world = world_with_floor();
    put_thick_hair(world, 1000);
    expect_pairs_within_budget(world, 9000);
}

Test(soft_budget, an_upright_rope_of_tiny_segments_costs_in_proportion_to_its_points)
{
    carom_world *world = world_with_floor();
    put_soft(world, rope_between((Dvec3){0}, (Dvec3){0, 2, 0}, 8000));
    expect_pairs_within_budget(world, 8001);
}

Test(soft_budget, many_small_bodies_in_one_place_share_one_budget)
{
    carom_world *world = world_with_floor();
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        Dvec3 from = near_origin(&seed, 0.05);
        put_soft(world, rope_between(from, dvec3_add(from, near_origin(&seed, 0.05)), 1));
    }
    expect_pairs_within_budget(world, 4000);
}

Test(soft_budget, a_cloth_crumpled_into_a_point_costs_in_proportion_to_its_points)
{
    enum { SIDE = 50 };
    static Dvec3 points[SIDE * SIDE];
    uint64_t seed = 2;
    for (size_t i = 0; i < count_of(points); i++)
        points[i] = near_origin(&seed, 0.01);
    carom_world *world = world_with_floor();
    carom_soft_def cloth = level_cloth(0, 1, SIDE);
    cloth.points = points;
    cloth.point_count = count_of(points);
    put_soft(world, cloth);
    expect_pairs_within_budget(world, SIDE * SIDE);
}

Test(soft_budget, solids_inside_each_other_cost_in_proportion_to_their_points)
{
    carom_world *world = world_with_floor();
    double points = 0;
    for (int i = 0; i < 12; i++) {
        carom_id solid = put_soft(world, solid_at(ball_shape(0.5), (Dvec3){0.01 * i, 0.6, 0}, 1e5, i % 4 ? 0 : 12));
        points += (double)surface_of(world, solid).vertex_count;
    }
    expect_pairs_within_budget(world, points);
}

Test(soft_budget, a_hopeless_body_pauses_and_spoils_nothing_for_the_others)
{
    carom_world *world = world_with_floor();
    carom_id hair = put_thick_hair(world, 200);
    carom_soft_def net = cloth_from((Dvec3){20, 1, 0}, (Dvec3){1, 0, 0}, (Dvec3){0, 0, 1}, 8);
    with_pins(&net, {.point = 0}, {.point = 7}, {.point = 56}, {.point = 63});
    put_soft(world, net);
    carom_id rope = put_soft(world, rope_between((Dvec3){20.2, 1.1, 0.45}, (Dvec3){20.8, 1.1, 0.55}, 10));
    Usage usage = measure(world, 60);
    expect_below(usage.total.pair_tests, 1e6);
    expect_below(0.7, lowest_corner(world, rope).y);
    expect_below(0, lowest_corner(world, hair).y);
    carom_world_destroy(world);
}

Test(soft_budget, a_paused_body_lets_soft_ones_through_and_then_collides_again)
{
    carom_world *world = world_with_gravity(GRAVITY);
    carom_soft_def net = level_cloth(0, 1, 8);
    with_pins(&net, {.point = 0}, {.point = 7}, {.point = 56}, {.point = 63});
    put_soft(world, net);
    world->soft.state.records.items[0].over_budget_ticks = OVER_BUDGET_PATIENCE;
    carom_soft_def rope = rope_between((Dvec3){-0.3, 0.1, -0.05}, (Dvec3){0.3, 0.1, 0.05}, 10);
    carom_id early = put_soft(world, rope);
    run_for(world, 1.2);
    expect_below(highest_corner(world, early).y, -2);
    carom_id late = put_soft(world, rope);
    run_for(world, 1);
    expect_below(-0.4, lowest_corner(world, late).y);
    carom_world_destroy(world);
}

// Attempts that are taken again grow by half each time, so together they cost at most 2.5 times the last.
static void expect_solver_within_budget(carom_world *world)
{
    enum { TICKS = 10 };
    Usage usage = measure(world, TICKS);
    expect_below(SUBSTEPS * 100000, usage.most.solver_work);
    expect_below(usage.most.solver_work, 2.5 * SUBSTEPS * 200000);
    expect_below(usage.total.solver_work, 1.2 * TICKS * SUBSTEPS * 200000);
    carom_world_destroy(world);
}

static void hang_load(carom_world *world, double x, double mass)
{
    carom_body_def load = body_at(ball_shape(0.1), (Dvec3){x, -1.1, 0}, mass);
    carom_soft_def rope = rope_between((Dvec3){x, 0, 0}, (Dvec3){x, -1, 0}, 39);
    rope.mass = 0.001;
    rope.radius = 0.005;
    with_pins(&rope, {.point = 0}, {.point = 39, .body = put_body(world, load)});
    put_soft(world, rope);
}

Test(soft_budget, heavy_loads_on_many_light_ropes_share_one_budget_of_steps)
{
    carom_world *world = world_with_gravity(GRAVITY);
    for (int i = 0; i < 100; i++)
        hang_load(world, i, 1e4);
    expect_solver_within_budget(world);
}

Test(soft_budget, stiff_solids_share_one_budget_of_steps_and_keep_their_shape)
{
    carom_world *world = world_with_floor();
    carom_id solid = 0;
    for (int i = 0; i < 20; i++)
        solid = put_soft(world, solid_at(block_shape(dvec3_splat(1)), (Dvec3){2 * i, 0.51, 0}, 1e14, 0));
    run_for(world, 0.2);
    expect_near(highest_corner(world, solid).y, 1, 0.01);
    expect_solver_within_budget(world);
}

Test(soft_budget, a_small_stiff_body_does_not_multiply_the_steps_of_a_large_one_that_it_touches)
{
    carom_world *world = world_with_floor();
    put_soft(world, level_cloth(0.005, 3, 100));
    put_soft(world, solid_at(block_shape(dvec3_splat(0.2)), (Dvec3){0, 0.111, 0}, 1e14, 0));
    expect_solver_within_budget(world);
}

Test(soft_budget, a_long_chain_of_stiff_springs_has_its_iterations_bounded)
{
    enum { POINTS = 1000 };
    static Dvec3 points[POINTS];
    static carom_spring springs[POINTS - 1];
    for (uint32_t i = 0; i < POINTS; i++) {
        points[i] = (Dvec3){0, -0.05 * i, 0};
        if (i > 0)
            springs[i - 1] = (carom_spring){i - 1, i, 1e12, 0, -1};
    }
    carom_soft_def chain = carom_soft_defaults(CAROM_SOFT_SPRINGS);
    chain.points = points;
    chain.point_count = POINTS;
    chain.springs = springs;
    chain.spring_count = POINTS - 1;
    chain.velocity.x = 1;
    with_pins(&chain, {.point = 0});
    carom_world *world = world_with_gravity(GRAVITY);
    put_soft(world, chain);
    expect_solver_within_budget(world);
}

Test(soft_budget, a_greedy_group_takes_no_steps_from_a_modest_one)
{
    Dvec3 ends[2];
    for (int greedy = 0; greedy < 2; greedy++) {
        carom_world *world = world_with_gravity(GRAVITY);
        carom_soft_def rope = rope_between((Dvec3){-5, 0, 0}, (Dvec3){-4, 0, 0}, 20);
        with_pins(&rope, {.point = 0});
        carom_id modest = put_soft(world, rope);
        for (int i = 0; i < 20 * greedy; i++)
            hang_load(world, i, 1e4);
        run_for(world, 0.3);
        ends[greedy] = point_of(world, modest, 20);
        carom_world_destroy(world);
    }
    expect_near(dvec3_distance(ends[0], ends[1]), 0, 1e-9);
}

Test(soft_budget, thick_ropes_among_many_rigid_bodies_cost_the_sum_and_not_the_product)
{
    enum { ROCKS = 900, POINTS = 2000 };
    for (int ropes = 1; ropes <= 1000; ropes *= 10) {
        carom_world *world = world_with_gravity(GRAVITY);
        for (int row = 0; row < 30; row++)
            for (int column = 0; column < 30; column++)
                put_body(world, body_at(ball_shape(0.1), (Dvec3){0.3 * row, 0, 0.3 * column}, 0));
        carom_soft_def rope = rope_between((Dvec3){0, 1, 0}, (Dvec3){9, 1, 9}, POINTS / ropes - 1);
        rope.radius = 50;
        for (int i = 0; i < ropes; i++)
            put_soft(world, rope);
        Usage usage = measure(world, 3);
        expect_below(usage.most.obstacle_tests, SUBSTEPS * (16384 + 32 * POINTS + 128 * ROCKS));
        uint64_t neighbours = 0, contacts = 0;
        array_each (const SoftBody, body, &world->soft.bodies) {
            neighbours += body->neighbours.count;
            contacts += body->contacts.count;
        }
        // The last obstacle of each body is searched in full, which may add a contact for each point and each edge.
        expect_below(contacts, 4096 + (4 + 2) * POINTS + 8 * ROCKS);
        expect_below(neighbours, 8192 + 4 * POINTS + 4 * ROCKS);
        carom_world_destroy(world);
    }
}

static double log_between(uint64_t *seed, double least_power, double greatest_power)
{
    return pow(10, random_between(seed, least_power, greatest_power));
}

static carom_soft_def extreme_soft_body(uint64_t *seed, carom_soft_type type, carom_id body)
{
    static Dvec3 points[3];
    static carom_spring springs[2];
    double size = log_between(seed, -3, 2);
    carom_soft_def def = carom_soft_defaults(type);
    def.mass = log_between(seed, -9, 12);
    def.stiffness = random_between(seed, 0, 1) < 0.5 ? 0 : log_between(seed, -3, 15);
    def.bend = log_between(seed, -12, 9);
    def.radius = def.thickness = log_between(seed, -5, 1);
    def.young = log_between(seed, -3, 15);
    def.density = log_between(seed, -6, 9);
    def.velocity = near_origin(seed, log_between(seed, -2, 3));
    def.to = def.u = (Dvec3){size, 0, 0};
    def.v = (Dvec3){0, size, size};
    def.segments = def.strands = def.resolution[0] = def.resolution[1] = 4;
    def.length = size;
    def.body = body;
    if (type == CAROM_SOFT_SOLID) {
        def.shape = block_shape((Dvec3){size, size / 8, size / 8});
        def.modes = random_between(seed, 0, 1) < 0.8 ? 0 : 3;
    } else if (type == CAROM_SOFT_SPRINGS) {
        points[2] = def.to;
        springs[0] = (carom_spring){0, 1, def.stiffness, 0, -1};
        springs[1] = (carom_spring){1, 2, def.stiffness, def.bend, -1};
        def.points = points;
        def.point_count = count_of(points);
        def.springs = springs;
        def.spring_count = count_of(springs);
    }
    return def;
}

// This also runs the assertions on the ends of every range that the API accepts.
Test(soft_budget, bodies_of_any_accepted_size_mass_and_stiffness_stay_within_budget)
{
    uint64_t seed = 3;
    for (int scene = 0; scene < 40; scene++) {
        carom_world *world = world_with_floor();
        double size = log_between(&seed, -2, 1), mass = log_between(&seed, -3, 6);
        carom_shape *shape = scene % 2 ? ball_shape(size) : block_shape(dvec3_splat(size));
        carom_id body = put_body(world, body_at(shape, (Dvec3){0}, mass));
        double points = 0;
        for (int i = 0; i < 3; i++) {
            carom_soft_def def = extreme_soft_body(&seed, (carom_soft_type)((scene + i * (scene / 5)) % 5), body);
            def.pins = &(carom_pin){.point = 1, .body = i ? body : 0};
            def.pin_count = scene % 3 > 0;
            points += (double)surface_of(world, put_soft(world, def)).vertex_count;
        }
        Usage usage = measure(world, 3);
        expect_below(usage.total.pair_tests, 1.05 * 3 * (1e6 + 192 * points));
        expect_below(usage.most.solver_work, 2.5 * SUBSTEPS * 200000);
        carom_world_destroy(world);
    }
}

Test(soft_budget, a_body_weighs_its_points_unless_something_else_sets_its_cost)
{
    carom_world *world = world_with_gravity(GRAVITY);
    Dvec3 end = {10, 0, 0};
    cr_expect(carom_soft_weight(world, put_soft(world, level_cloth(0, 1, 20))) == 400);
    cr_expect(carom_soft_weight(world, put_soft(world, rope_between((Dvec3){0}, end, 1))) == 32);
    cr_expect(carom_soft_weight(world, put_soft(world, rope_between((Dvec3){0}, end, 1024))) == 1025);
    cr_expect(carom_soft_weight(world, put_soft(world, rope_between((Dvec3){0}, end, 4096))) == 4 * 4097);
    carom_id modal = put_soft(world, solid_at(ball_shape(1), end, 1e5, 32));
    cr_expect(carom_soft_weight(world, modal) == 2 * surface_of(world, modal).vertex_count);
    static const carom_pin pins[100] = {0};
    carom_soft_def pinned = rope_between((Dvec3){0}, end, 1);
    pinned.pins = pins;
    pinned.pin_count = count_of(pins);
    cr_expect(carom_soft_weight(world, put_soft(world, pinned)) == 100);
    cr_expect(carom_soft_weight(world, 999) == 0);
    carom_world_destroy(world);
}
