#include "core/scene.h"

RIGID_SUITE(energy);

static carom_id add_soft(carom_soft_def def)
{
    carom_error error = {0};
    carom_id id = carom_soft_create(world, &def, NULL, &error);
    cr_assert(id, "%s %s", error.path, error.message);
    return id;
}

// The sum stays within `tolerance` of itself, while most of it goes from the springs into motion and back.
static void assert_exchanged(double seconds, double tolerance)
{
    double total = carom_world_energy(world), least = INFINITY, most = 0;
    during (seconds) {
        assert_near(carom_world_energy(world), total, tolerance * total);
        least = mind(least, carom_world_energies(world).elastic);
        most = maxd(most, carom_world_energies(world).elastic);
    }
    assert_below(least, 0.3 * total);
    assert_below(0.7 * total, most);
}

Test(energy, the_kinds_of_a_thrown_ball_are_those_of_the_textbook)
{
    start();
    spawn(ball(0.5), AT(0, 3, 0), .mass = 2, .velocity = {4, 0, 0}, .angular_velocity = {0, 10, 0});
    carom_energy energy = carom_world_energies(world);
    assert_near(energy.kinetic, 2 * 16 / 2.0 + 0.4 * 2 * 0.25 * 100 / 2, 1e-4);
    assert_near(energy.gravitational, 2 * GRAVITY * 3, 1e-4);
    assert_near(energy.elastic, 0, 0);
}

Test(energy, a_spring_between_two_bodies_counts)
{
    start(WEIGHTLESS);
    carom_id a = spawn(ball(0.1), .mass = 1), b = spawn(ball(0.1), AT(1.7, 0, 0), .mass = 1);
    tie(XYZ(0.1, 0, 0), XYZ(1.6, 0, 0), .a = a, .b = b, .length = 1, .stiffness = 10);
    assert_near(carom_world_energies(world).elastic, 10 * 0.25 / 2, 1e-6);
    assert_exchanged(1.5, 0.05);
}

Test(energy, a_contact_with_a_stiffness_holds_that_of_its_sag)
{
    start();
    spawn_floor();
    spawn(cube(1), AT(0, 0.5, 0), .mass = 10, .stiffness = 2000);
    run(5);
    double weight = 10 * GRAVITY;
    assert_near(carom_world_energies(world).elastic, weight * weight / (2 * 2000), 0.1);
}

Test(energy, the_springs_of_a_soft_body_count)
{
    start(WEIGHTLESS);
    carom_soft_def def = carom_soft_defaults(CAROM_SOFT_SPRINGS);
    def.integrator = CAROM_INTEGRATOR_RK4;
    def.points = (Dvec3[]){{0, 0, 0}, {1.4, 0, 0}};
    def.point_count = 2;
    def.springs = &(carom_spring){0, 1, 50, 0, 1};
    def.spring_count = 1;
    add_soft(def);
    assert_near(carom_world_energy(world), 50 * 0.16 / 2, 1e-9);
    assert_exchanged(1, 1e-3);
}

// A beam of length L and stiffness B that is bent to a radius R holds B·L / (2·R²).
Test(energy, a_bent_rope_holds_that_of_a_beam)
{
    enum { SEGMENTS = 100 };
    Dvec3 points[SEGMENTS + 1];
    for (int i = 0; i <= SEGMENTS; i++)
        points[i] = XYZ(2 * sin(0.5 * i / SEGMENTS), 2 * cos(0.5 * i / SEGMENTS), 0);
    start(WEIGHTLESS);
    carom_soft_def def = carom_soft_defaults(CAROM_SOFT_ROPE);
    def.to = XYZ(1, 0, 0);
    def.segments = SEGMENTS;
    def.radius = 0.001;
    def.bend = 8;
    def.points = points;
    def.point_count = SEGMENTS + 1;
    add_soft(def);
    assert_near(carom_world_energies(world).elastic, 8 * 1.0 / (2 * 4), 0.02);
}

// By Clapeyron's theorem, a linear body at rest holds half of the work that its load has done.
static void assert_holds_half_its_fall(double seconds, double tolerance)
{
    double before = carom_world_energies(world).gravitational;
    run(seconds);
    carom_energy energy = carom_world_energies(world);
    double work = before - energy.gravitational;
    assert_below(energy.kinetic, 0.01 * work);
    assert_near(energy.elastic / work, 0.5, tolerance);
}

static carom_soft_def jelly_cube(uint32_t modes, carom_surface *surface)
{
    carom_soft_def def = carom_soft_defaults(CAROM_SOFT_SOLID);
    def.shape = cube(0.5);
    def.young = 5e4;
    def.modes = modes;
    carom_soft_state soft;
    carom_soft_get(world, add_soft(def), &soft);
    *surface = soft.surface;
    return def;
}

Test(energy, a_solid_that_sags_holds_half_the_work_of_its_weight)
{
    start();
    carom_surface surface;
    carom_soft_def def = jelly_cube(0, &surface);
    carom_pin pins[4096];
    for (uint32_t i = 0; i < surface.vertex_count && def.pin_count < count_of(pins); i++)
        if (surface.vertices[i].y > 0.249)
            pins[def.pin_count++] = (carom_pin){.point = i};
    def.pins = pins;
    start();
    add_soft(def);
    assert_holds_half_its_fall(8, 0.1);
}

// A twist is among a cube's lowest modes. At the end of its swing, all that damping has left is elastic.
Test(energy, a_modal_solid_that_is_set_twisting_stores_its_motion)
{
    start(WEIGHTLESS);
    carom_surface surface;
    carom_soft_def def = jelly_cube(12, &surface);
    static Dvec3 points[4096], velocities[4096];
    def.point_count = surface.vertex_count;
    cr_assert_leq(def.point_count, count_of(points));
    for (size_t i = 0; i < def.point_count; i++) {
        points[i] = surface.vertices[i];
        velocities[i] = dvec3_cross(XYZ(0, 8 * points[i].y, 0), points[i]);
    }
    def.points = points;
    def.velocities = velocities;
    start(WEIGHTLESS, .substeps = 32);
    add_soft(def);
    double given = carom_world_energies(world).kinetic, stored = 0;
    during (0.1)
        stored = maxd(stored, carom_world_energies(world).elastic);
    assert_near(stored / given, 0.9, 0.1);
}

Test(energy, a_cloth_that_hangs_holds_half_the_work_of_its_weight)
{
    start();
    carom_soft_def def = carom_soft_defaults(CAROM_SOFT_CLOTH);
    def.u = XYZ(1, 0, 0);
    def.v = XYZ(0, -1, 0);
    def.resolution[0] = def.resolution[1] = 5;
    def.stiffness = 100;
    def.pins = (carom_pin[]){{.point = 0}, {.point = 1}, {.point = 2}, {.point = 3}, {.point = 4}};
    def.pin_count = 5;
    add_soft(def);
    assert_holds_half_its_fall(8, 0.1);
}

Test(energy, stiff_hair_holds_half_the_work_of_its_weight)
{
    start();
    carom_soft_def def = carom_soft_defaults(CAROM_SOFT_HAIR);
    def.body = spawn(ball(0.1), STATIC, .pose.rotation = turn(XYZ(0, 1, 0), 1));
    def.strands = 1; // it grows level
    def.length = 0.3;
    def.segments = 3;
    def.mass = 0.01;
    def.bend = 0.01;
    add_soft(def);
    assert_holds_half_its_fall(8, 0.05);
}

Test(energy, a_solid_that_only_turns_holds_none)
{
    start(WEIGHTLESS);
    carom_soft_def def = carom_soft_defaults(CAROM_SOFT_SOLID);
    def.shape = block(0.5, 0.3, 0.2);
    def.pose.rotation = turn(XYZ(1, 2, 3), 2);
    add_soft(def);
    assert_near(carom_world_energies(world).elastic, 0, 1e-6);
}
