// The laws of mechanics, on seeded random machines of every joint and every shape, with loose bodies thrown at them.
#include <stdlib.h>

#include "core/scene.h"

RIGID_SUITE(joint_laws);

enum { MAX_LINKS = 12, THROWN = 12 };

typedef struct {
    carom_id joints[MAX_LINKS], first, last; // the last two of its bodies
    uint32_t joint_count;
} Machine;

static carom_id spawn_any(uint64_t *seed, Dvec3 place, Dvec3 launch, double spread)
{
    carom_shape *shape = solid_shape((SolidKind)random_between(seed, 0, SOLIDS), random_between(seed, 0.15, 0.3));
    Dquat turned = random_rotation(seed);
    double mass = pow(spread, random_between(seed, 0, 1)), restitution = fmax(random_between(seed, -1, 0.8), 0);
    return spawn(shape, .pose = {place, turned}, .velocity = launch, .mass = mass, .restitution = restitution);
}

// A tree of links along x. Brakes and friction only take energy, and a spring's is counted.
static Machine spawn_machine(uint64_t seed, double pace)
{
    const carom_joint_type types[] = {CAROM_JOINT_FIXED,  CAROM_JOINT_BALL,     CAROM_JOINT_HINGE,
                                      CAROM_JOINT_SLIDER, CAROM_JOINT_DISTANCE, CAROM_JOINT_UNIVERSAL};
    double spread = pow(10, random_between(&seed, 0, 3));
    Machine machine = {.joint_count = (uint32_t)random_between(&seed, 2, MAX_LINKS)};
    machine.first = machine.last = spawn_any(&seed, XYZ(-2, 3, 0), XYZ(0, 0, 0), spread);
    for (uint32_t i = 0; i < machine.joint_count; i++) {
        carom_id before = machine.last;
        machine.last = spawn_any(&seed, XYZ(-1.5 + 0.5 * i, 3, 0), XYZ(0, 0, 0), spread);
        carom_joint_def def = JOINT(types[(int)random_between(&seed, 0, 6)], .a = machine.last, .b = before);
        bool has_axis = def.type == CAROM_JOINT_HINGE || def.type == CAROM_JOINT_SLIDER;
        double choice = random_between(&seed, 0, 1);
        def.limits = (carom_limits){def.type == CAROM_JOINT_SLIDER || (has_axis && choice < 0.4), -0.2, 0.2};
        def.cone = choice < 0.5 ? 0.8 : -1;
        def.motor.max_force = has_axis && choice > 0.7 ? 20 : 0;
        def.friction = def.type != CAROM_JOINT_FIXED && choice > 0.85 ? 1 : 0;
        Dvec3 axis = random_vector(&seed, 1), middle = XYZ(-1.75 + 0.5 * i, 3, 0);
        machine.joints[i] = def.type == CAROM_JOINT_DISTANCE ? join_from(def, position(def.a), position(def.b), axis)
                                                             : join_from(def, middle, middle, axis);
    }
    for (int i = 0; i < THROWN; i++) {
        Dvec3 place = XYZ(0.6 * i - 3, 3 + 1.5 * cos(i), 1.5 * sin(i));
        Dvec3 aim = dvec3_sub(dvec3_add(XYZ(-1, 3, 0), random_vector(&seed, 0.5)), place);
        machine.last = spawn_any(&seed, place, dvec3_scale(dvec3_unit(aim), pace), spread);
    }
    return machine;
}

static void assert_closed(const Machine *machine, uint64_t seed)
{
    for (uint32_t i = 0; i < machine->joint_count; i++) {
        carom_joint_def def;
        Dvec3 on_a, on_b, axis;
        carom_joint_definition(world, machine->joints[i], &def);
        carom_joint_anchors(world, def.id, &on_a, &on_b, &axis, NULL);
        Dvec3 gap = dvec3_sub(on_a, on_b);
        if (def.type == CAROM_JOINT_SLIDER)
            gap = dvec3_add_scaled(gap, axis, -clampd(dvec3_dot(gap, axis), -0.2, 0.2));
        double error = fabs(dvec3_length(gap) - def.length);
        cr_assert_lt(error, 0.003, "seed %d: a joint of type %d is open by %g", (int)seed, def.type, error);
    }
}

static uint64_t trials(void)
{
    return getenv("CAROM_LONG") ? 300 : 30;
}

Test(joint_laws, energy_never_grows_and_joints_stay_closed)
{
    for (uint64_t seed = 0; seed < trials(); seed++) {
        start();
        spawn_floor();
        Machine machine = spawn_machine(seed, seed % 2 ? 3 : 15);
        double first = carom_world_energy(world), least = first;
        during (1.5) {
            double energy = carom_world_energy(world);
            cr_assert_lt(energy - least, 0.005 * first, "seed %d gains %g", (int)seed, (energy - least) / first);
            least = mind(least, energy);
            assert_closed(&machine, seed);
        }
    }
}

static Dvec3 momentum_of(const Machine *machine, double *scale)
{
    Dvec3 sum = {0};
    for (carom_id id = machine->first; id <= machine->last; id++)
        if (carom_world_kind(world, id) == CAROM_KIND_BODY) {
            sum = dvec3_add_scaled(sum, velocity(id), state(id).mass);
            *scale += state(id).mass * speed(id);
        }
    return sum;
}

Test(joint_laws, momentum_is_kept)
{
    for (uint64_t seed = 0; seed < trials(); seed++) {
        start(WEIGHTLESS);
        Machine machine = spawn_machine(seed, 10);
        double scale = 0;
        Dvec3 before = momentum_of(&machine, &scale);
        run(1);
        double drift = dvec3_distance(momentum_of(&machine, &(double){0}), before) / scale;
        cr_assert_lt(drift, 0.005, "seed %d drifts by %g", (int)seed, drift);
    }
}

typedef struct {
    Dvec3 center, angular_momentum; // about the point `middle`, which moves at `flight`
    double scale;                   // the sum of the sizes of the bodies' own
} Totals;

// For boxes of equal edges and balls, whose moment of inertia is `moments` times their mass.
static Totals totals_of(carom_id count, const double *moments, Dvec3 middle, Dvec3 flight)
{
    Totals totals = {0};
    double mass = 0;
    for (carom_id id = 1; id <= count; id++) {
        double own = state(id).mass;
        Dvec3 orbit = dvec3_cross(dvec3_sub(position(id), middle), dvec3_sub(velocity(id), flight));
        Dvec3 momentum = dvec3_scale(dvec3_add_scaled(orbit, spin(id), moments[id - 1]), own);
        totals.angular_momentum = dvec3_add(totals.angular_momentum, momentum);
        totals.scale += dvec3_length(momentum);
        totals.center = dvec3_add_scaled(totals.center, dvec3_sub(position(id), middle), own);
        mass += own;
    }
    totals.center = dvec3_scale(totals.center, 1 / mass);
    return totals;
}

// A chain is pelted from all sides, at rest and while all of it flies at 60 m/s.
Test(joint_laws, a_violent_crash_in_flight_keeps_its_angular_momentum_and_its_centre_of_mass_and_gains_no_energy)
{
    enum { LINKS = 8, COUNT = 40 };
    for (uint64_t trial = 0; trial < trials(); trial++) {
        start(WEIGHTLESS);
        uint64_t seed = trial;
        Dvec3 flight = XYZ(0, 0, trial % 2 ? 60 : 0), drift = {0};
        double moments[COUNT], mass = 0;
        for (int i = 0; i < COUNT; i++) {
            double size = i < LINKS ? 0.15 : random_between(&seed, 0.1, 0.45),
                   own = pow(100, random_between(&seed, 0, 1));
            int cell = i - LINKS;
            Dvec3 place =
                i < LINKS ? XYZ(0.25 * i - 1, 0, 0) : XYZ(cell % 4 - 1.5, cell & 16 ? 2 : -2, cell / 4 % 4 - 1.5);
            Dvec3 aim = dvec3_unit(dvec3_sub(random_vector(&seed, 0.5), place));
            Dvec3 launch = dvec3_scale(aim, i < LINKS ? 0 : random_between(&seed, 15, 40));
            moments[i] = size * size * (i % 2 ? 0.1 : 1.0 / 6);
            spawn(i % 2 ? ball(size / 2) : cube(size), .pose.position = place, .velocity = dvec3_add(flight, launch),
                  .mass = own, .restitution = fmax(random_between(&seed, -1, 0.9), 0));
            drift = dvec3_add_scaled(drift, launch, own);
            mass += own;
        }
        for (carom_id link = 2; link <= LINKS; link++)
            join(CAROM_JOINT_BALL, XYZ(0.25 * link - 1.375, 0, 0), XYZ(0, 0, 1), .a = link, .b = link - 1);
        Totals before = totals_of(COUNT, moments, XYZ(0, 0, 0), flight);
        double of_flight = mass * dvec3_length_squared(flight) / 2 + dvec3_dot(drift, flight);
        double energy = carom_world_energy(world) - of_flight, first = energy;
        during (0.5) {
            double now = carom_world_energy(world) - of_flight;
            cr_assert_lt(now - energy, 0.005 * first, "trial %d gains %g", (int)trial, (now - energy) / first);
            energy = mind(energy, now);
        }
        Totals after = totals_of(COUNT, moments, dvec3_scale(flight, 0.5), flight);
        assert_at(after.center, dvec3_add_scaled(before.center, drift, 0.5 / mass), 0.001);
        assert_at(after.angular_momentum, before.angular_momentum, 0.002 * before.scale);
    }
}
