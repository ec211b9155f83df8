#include "core/soft/soft_scenes.h"

// A kilogram on a spring of length 10 along x, leaving its rest at 10 m/s.
static carom_id put_oscillator(carom_world *world, carom_integrator integrator, double stiffness, double damping)
{
    carom_soft_def def = carom_soft_defaults(CAROM_SOFT_SPRINGS);
    def.points = (Dvec3[]){{0, 0, 0}, {10, 0, 0}};
    def.velocities = (Dvec3[]){{0, 0, 0}, {10, 0, 0}};
    def.point_count = 2;
    def.mass = 2;
    def.springs = &(carom_spring){0, 1, stiffness, damping, -1};
    def.spring_count = 1;
    def.integrator = integrator;
    with_pins(&def, {.point = 0});
    return put_soft(world, def);
}

static carom_world *weightless_world(double rate)
{
    carom_world_def def = carom_world_defaults();
    def.gravity = (Dvec3){0};
    def.rate = rate;
    def.substeps = 1;
    def.sleep = false;
    return carom_world_create(&def, NULL);
}

static double oscillator_error(carom_integrator integrator, double rate, double damping)
{
    carom_world *world = weightless_world(rate);
    carom_id spring = put_oscillator(world, integrator, 25, damping);
    double worst = 0, frequency = sqrt(25 - damping * damping / 4);
    for (int tick = 1; tick <= rate; tick++) {
        carom_world_step(world, NULL);
        double time = tick / rate, exact = 10 / frequency * exp(-damping * time / 2) * sin(frequency * time);
        worst = maxd(worst, fabs(point_of(world, spring, 1).x - 10 - exact));
    }
    carom_world_destroy(world);
    return worst;
}

Test(soft_springs, each_integrator_has_its_order)
{
    const double orders[] = {[CAROM_INTEGRATOR_EULER] = 1,
                             [CAROM_INTEGRATOR_FORWARD_EULER] = 1,
                             [CAROM_INTEGRATOR_MIDPOINT] = 2,
                             [CAROM_INTEGRATOR_RK4] = 4,
                             [CAROM_INTEGRATOR_IMPLICIT] = 1};
    for (carom_integrator method = CAROM_INTEGRATOR_EULER; method <= CAROM_INTEGRATOR_IMPLICIT; method++)
        expect_near(log2(oscillator_error(method, 200, 2) / oscillator_error(method, 400, 2)), orders[method], 0.1);
}

Test(soft_springs, implicit_is_exactly_backward_euler)
{
    carom_world *world = weightless_world(60);
    carom_id spring = put_oscillator(world, CAROM_INTEGRATOR_IMPLICIT, 400, 3);
    double stretch = 0, speed = 10, step = 1.0 / 60;
    for (int tick = 0; tick < 30; tick++) {
        carom_world_step(world, NULL);
        speed = (speed - step * 400 * stretch) / (1 + step * 3 + step * step * 400);
        stretch += step * speed;
        expect_near(point_of(world, spring, 1).x - 10, stretch, 1e-6);
    }
    carom_world_destroy(world);
}

Test(soft_springs, an_explicit_body_that_blows_up_is_removed_and_the_world_goes_on)
{
    for (carom_integrator method = CAROM_INTEGRATOR_EULER; method < CAROM_INTEGRATOR_IMPLICIT; method++) {
        carom_world *world = weightless_world(60);
        carom_id stiff = put_oscillator(world, method, 1e6, 0),
                 sound = put_oscillator(world, CAROM_INTEGRATOR_IMPLICIT, 1e15, 0);
        size_t count = 0;
        const carom_event *events = NULL;
        for (int tick = 0; tick < 60 && !count; tick++) {
            carom_world_step(world, NULL);
            events = carom_world_events(world, &count);
        }
        cr_assert(count == 2 && events[0].type == CAROM_EVENT_UNSTABLE && events[1].type == CAROM_EVENT_REMOVED);
        cr_expect(events[0].a == stiff && carom_world_kind(world, stiff) == CAROM_KIND_NONE);
        run_for(world, 1);
        expect_near(point_of(world, sound, 1).x, 10, 1e-6);
        carom_world_destroy(world);
    }
}

Test(soft_springs, a_stiff_spring_swings_as_a_pendulum)
{
    carom_world *world = world_with_gravity(GRAVITY);
    carom_soft_def def = carom_soft_defaults(CAROM_SOFT_SPRINGS);
    def.points = (Dvec3[]){{0, 0, 0}, {sin(0.2), -cos(0.2), 0}};
    def.point_count = 2;
    def.springs = &(carom_spring){0, 1, 1e10, 0, -1};
    def.spring_count = 1;
    with_pins(&def, {.point = 0});
    carom_id pendulum = put_soft(world, def);
    run_for(world, PI / sqrt(GRAVITY));
    expect_near(point_of(world, pendulum, 1).x, -sin(0.2), 0.008);
    carom_world_destroy(world);
}

Test(soft_springs, a_spring_holds_a_heavy_body_by_hookes_law)
{
    carom_world *world = world_with_gravity(GRAVITY);
    carom_id load = put_body(world, body_at(ball_shape(0.1), (Dvec3){0, -1.1, 0}, 100));
    carom_soft_def def = carom_soft_defaults(CAROM_SOFT_SPRINGS);
    def.points = (Dvec3[]){{0, 0, 0}, {0, -1, 0}};
    def.point_count = 2;
    def.mass = 0.02;
    def.springs = &(carom_spring){0, 1, 1e4, 1500, -1};
    def.spring_count = 1;
    with_pins(&def, {.point = 0}, {.point = 1, .body = load});
    put_soft(world, def);
    run_for(world, 3);
    expect_near(state_of(world, load).pose.position.y, -1.1 - 100 * GRAVITY / 1e4, 0.002);
    carom_world_destroy(world);
}

Test(soft_springs, a_braced_cube_of_any_stiffness_lands_and_keeps_its_shape)
{
    for (int power = 4; power <= 12; power += 4) {
        Dvec3 corners[8];
        carom_spring springs[28];
        carom_soft_def def = carom_soft_defaults(CAROM_SOFT_SPRINGS);
        for (uint32_t i = 0; i < 8; i++) {
            corners[i] = (Dvec3){i & 1, 1 + (i >> 1 & 1), i >> 2};
            for (uint32_t j = 0; j < i; j++)
                springs[def.spring_count++] = (carom_spring){j, i, pow(10, power), 5, -1};
        }
        def.points = corners;
        def.point_count = 8;
        def.springs = springs;
        carom_world *world = world_with_gravity(GRAVITY);
        put_floor(world);
        carom_id cube = put_soft(world, def);
        run_for(world, 0.3);
        expect_near(mean_velocity(world, cube).y, -0.3 * GRAVITY, 1e-6);
        run_for(world, 3);
        expect_near(lowest_corner(world, cube).y, def.radius, 1e-3);
        expect_near(highest_corner(world, cube).y, 1 + def.radius, 3e-3);
        carom_world_destroy(world);
    }
}
