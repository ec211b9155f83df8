// The laws that every scene keeps, on seeded random scenes. Each starts undeformed and nothing drives it, so its
// kinetic and gravitational energy can never pass what it began with.
#include <stdlib.h>

#include "base/random.h"
#include "core/soft/soft_scenes.h"
#include "shapes/shape.h"
#include "soft/model/linear.h"
#include "soft/state/placement.h"

enum { MAX_SEGMENTS = 80, MAX_SIDE = 20 };

typedef struct {
    carom_world *world;
    uint64_t seed;
    double mass;   // of all that moves
    carom_id soft; // the light body, which must not flail
    carom_id load;
} Trial;

static double between(Trial *trial, double low, double high)
{
    return random_between(&trial->seed, low, high);
}

// Every order of magnitude is as likely as any other.
static double scale_between(Trial *trial, double low, double high)
{
    return low * pow(high / low, between(trial, 0, 1));
}

static uint32_t count_between(Trial *trial, uint32_t low, uint32_t high)
{
    return (uint32_t)between(trial, low, high + 0.999);
}

static Dvec3 near_axis(Trial *trial, double spread, double height)
{
    double x = between(trial, -spread, spread);
    return (Dvec3){x, height, between(trial, -spread, spread)};
}

// A ball, a block, a capsule or a cylinder, which holds a ball of this radius.
static carom_shape *any_shape(Trial *trial, double radius)
{
    const carom_shape_type types[] = {CAROM_SHAPE_SPHERE, CAROM_SHAPE_BOX, CAROM_SHAPE_CAPSULE, CAROM_SHAPE_CYLINDER};
    return carom_shape_create(&(carom_shape_def){.type = types[count_between(trial, 0, 3)],
                                                 .radius = radius,
                                                 .height = 2 * radius,
                                                 .size = dvec3_splat(2 * radius)},
                              NULL);
}

static carom_id put_load(Trial *trial, carom_shape *shape, Dvec3 position, double mass)
{
    carom_body_def def = body_at(shape, position, mass);
    def.pose.rotation = rotated_by(dquat_identity(), random_vector(&trial->seed));
    trial->mass += mass;
    return trial->load = put_body(trial->world, def);
}

static void put_light(Trial *trial, carom_soft_def def, double lightest, double heaviest)
{
    def.mass = scale_between(trial, lightest, heaviest);
    def.friction = maxd(between(trial, -0.3, 1), 0);
    trial->mass += def.mass;
    trial->soft = put_soft(trial->world, def);
}

static void put_bar(Trial *trial, double radius, Dvec3 position)
{
    carom_shape_def shape = {.type = count_between(trial, 0, 2) ? CAROM_SHAPE_CYLINDER : CAROM_SHAPE_BOX,
                             .radius = radius,
                             .height = 4,
                             .size = {sqrt(2) * radius, 4, sqrt(2) * radius}};
    carom_body_def bar = body_at(carom_shape_create(&shape, NULL), position, 0);
    bar.pose.rotation = (Dquat){sqrt(0.5), 0, 0, sqrt(0.5)};
    put_body(trial->world, bar);
}

static void rope_over_a_bar(Trial *trial)
{
    double bar = between(trial, 0.05, 0.3), radius = bar + 0.02 + scale_between(trial, 0.002, 0.1);
    double arc = PI * radius, length = 3 + arc, mass = scale_between(trial, 0.5, 50);
    uint32_t segments = count_between(trial, 40, MAX_SEGMENTS);
    put_bar(trial, bar, (Dvec3){0});
    Dvec3 points[MAX_SEGMENTS + 1];
    for (uint32_t i = 0; i <= segments; i++) {
        double along = length * i / segments - 1.5, round = clampd(along, 0, arc);
        points[i] = (Dvec3){-radius * cos(round / radius), radius * sin(round / radius) - fabs(along - round), 0};
    }
    carom_id left = put_load(trial, ball_shape(0.05), points[0], mass);
    carom_id right = put_load(trial, ball_shape(0.05), points[segments], mass * between(trial, 1, 1.1));
    carom_soft_def rope = rope_between((Dvec3){0}, (Dvec3){length, 0, 0}, segments);
    rope.points = points;
    rope.point_count = segments + 1;
    with_pins(&rope, {.point = 0, .body = left}, {.point = segments, .body = right});
    put_light(trial, rope, 0.05, 1);
}

// The load falls freely until the rope jerks it, and then swings the rope against a peg.
static void load_on_a_slack_rope(Trial *trial)
{
    uint32_t segments = count_between(trial, 8, 50);
    Dvec3 end = dvec3_scale(dvec3_unit((Dvec3){1, between(trial, 0, 2), 0}), 2);
    double radius = between(trial, 0.05, 0.2);
    put_bar(trial, radius, (Dvec3){0, -between(trial, 0.5, 1.5), 0});
    carom_shape *shape = any_shape(trial, 0.1);
    carom_id load = put_load(trial, shape, dvec3_scale(end, 1.1), scale_between(trial, 0.1, 200));
    carom_soft_def rope = rope_between((Dvec3){0}, end, segments);
    with_pins(&rope, {.point = 0}, {.point = segments, .body = load});
    put_light(trial, rope, 0.1, 1);
}

static void cloth_with_weights_over_a_bar(Trial *trial)
{
    uint32_t side = count_between(trial, 8, 16);
    double radius = between(trial, 0.05, 0.3), mass = scale_between(trial, 0.05, 10);
    put_bar(trial, radius, (Dvec3){0, -radius - between(trial, 0.01, 0.3), 0});
    carom_pin pins[4];
    for (uint32_t k = 0; k < 4; k++)
        pins[k] = (carom_pin){
            .point = (k % 2 + k / 2 * side) * (side - 1),
            .body = put_load(trial, ball_shape(0.05), (Dvec3){k % 2 ? 1.05 : -1.05, 0, k / 2 ? 1 : -1}, mass)};
    carom_soft_def cloth = level_cloth(0, 2, side);
    cloth.pins = pins;
    cloth.pin_count = 4;
    put_light(trial, cloth, 0.2, 2);
}

static void put_net(Trial *trial, uint32_t side, double stiffness)
{
    carom_pin rim[4 * MAX_SIDE];
    carom_soft_def cloth = level_cloth(0, 2, side);
    for (uint32_t point = 0; point < side * side; point++)
        if (point % side % (side - 1) == 0 || point / side % (side - 1) == 0)
            rim[cloth.pin_count++] = (carom_pin){.point = point};
    cloth.pins = rim;
    cloth.stiffness = stiffness;
    put_light(trial, cloth, 0.3, 3);
}

static void load_in_a_taut_net(Trial *trial)
{
    put_net(trial, count_between(trial, 6, 16), 0);
    carom_shape *shape = any_shape(trial, between(trial, 0.05, 0.3));
    Dvec3 position = near_axis(trial, 0.4, 1);
    put_load(trial, shape, position, scale_between(trial, 0.5, 200));
}

// The load is heavy enough to draw the net out to many times its width.
static void load_in_an_elastic_net(Trial *trial)
{
    double stiffness = scale_between(trial, 20, 2000);
    put_net(trial, count_between(trial, 5, 16), stiffness);
    carom_shape *shape = any_shape(trial, between(trial, 0.05, 0.3));
    Dvec3 position = near_axis(trial, 0.4, 1);
    put_load(trial, shape, position, stiffness * scale_between(trial, 0.05, 1));
}

static void put_cloth_over_a_hump(Trial *trial)
{
    put_floor(trial->world);
    carom_shape *shape = any_shape(trial, 0.25);
    put_body(trial->world, body_at(shape, near_axis(trial, 0.2, 0.2), 0));
    put_light(trial, level_cloth(0.8, 1.4, count_between(trial, 10, MAX_SIDE)), 0.05, 0.5);
}

static void put_jelly(Trial *trial, Dvec3 position)
{
    carom_shape *shape = any_shape(trial, between(trial, 0.12, 0.25));
    double young = scale_between(trial, 3e4, 1e6);
    trial->mass += 1000 * shape->mass.volume;
    put_soft(trial->world, solid_at(shape, position, young, 8 * count_between(trial, 0, 1)));
}

static void jelly_on_light_cloth(Trial *trial)
{
    put_cloth_over_a_hump(trial);
    put_jelly(trial, near_axis(trial, 0.2, 1.6));
}

static void load_on_light_cloth(Trial *trial)
{
    put_cloth_over_a_hump(trial);
    carom_shape *shape = any_shape(trial, between(trial, 0.1, 0.25));
    Dvec3 position = near_axis(trial, 0.2, 1.6);
    put_load(trial, shape, position, scale_between(trial, 1, 200));
}

static void load_on_jelly(Trial *trial)
{
    put_floor(trial->world);
    put_jelly(trial, near_axis(trial, 0.1, 0.6));
    carom_shape *shape = any_shape(trial, between(trial, 0.1, 0.25));
    Dvec3 position = near_axis(trial, 0.2, 1.6);
    put_load(trial, shape, position, scale_between(trial, 1, 100));
}

static void hairy_body(Trial *trial)
{
    put_floor(trial->world);
    carom_soft_def hair = carom_soft_defaults(CAROM_SOFT_HAIR);
    carom_shape *shape = any_shape(trial, between(trial, 0.1, 0.25));
    hair.body = put_load(trial, shape, (Dvec3){0, 0.9, 0}, scale_between(trial, 0.5, 20));
    hair.strands = count_between(trial, 20, 100);
    hair.segments = count_between(trial, 3, 8);
    put_light(trial, hair, 0.02, 0.2);
}

static double mechanical_energy(const carom_world *world)
{
    carom_energy energy = carom_world_energies(world);
    return energy.kinetic + energy.gravitational;
}

// The gain is measured as a height: how far it could lift all that moves. `lowest` is where the load has escaped.
static void assert_lawful(void (*build)(Trial *trial), double lowest)
{
    for (uint64_t seed = 1; seed <= (getenv("CAROM_LONG") ? 40 : 4); seed++) {
        carom_world_def def = carom_world_defaults();
        Trial trial = {carom_world_create(&def, NULL), .seed = mix_bits(seed)};
        build(&trial);
        double start = mechanical_energy(trial.world), gain = 0;
        for (int tick = 0; tick < 90; tick++) {
            carom_world_step(trial.world, NULL);
            gain = maxd(gain, (mechanical_energy(trial.world) - start) / (trial.mass * -def.gravity.y));
        }
        cr_expect(gain < 0.02, "seed %d gains %g m", (int)seed, gain);
        carom_body_state load;
        if (carom_body_get(trial.world, trial.load, &load) == CAROM_OK)
            cr_expect(load.pose.position.y > lowest, "seed %d lets its load down to %g", (int)seed,
                      load.pose.position.y);
        carom_world_destroy(trial.world);
    }
}

Test(soft_laws, a_rope_over_a_bar_gains_no_energy)
{
    assert_lawful(rope_over_a_bar, -4);
}

Test(soft_laws, a_slack_rope_catches_its_load)
{
    assert_lawful(load_on_a_slack_rope, -2.5);
}

Test(soft_laws, weighted_cloth_over_a_bar_gains_no_energy)
{
    assert_lawful(cloth_with_weights_over_a_bar, -INFINITY);
}

Test(soft_laws, a_taut_net_holds_its_load)
{
    assert_lawful(load_in_a_taut_net, -1);
}

// In free fall it would be at -10 m.
Test(soft_laws, an_elastic_net_holds_its_load)
{
    assert_lawful(load_in_an_elastic_net, -8);
}

Test(soft_laws, light_cloth_under_a_load_gains_no_energy)
{
    assert_lawful(jelly_on_light_cloth, 0);
    assert_lawful(load_on_light_cloth, 0);
}

Test(soft_laws, jelly_and_hair_gain_no_energy)
{
    assert_lawful(load_on_jelly, 0);
    assert_lawful(hairy_body, 0);
}
