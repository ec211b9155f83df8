// Problems of the IFToMM multibody benchmark library. The squeezer's geometry and reference are those of Hairer and
// Wanner, "Solving Ordinary Differential Equations II". The other references come from Lagrange's equations and RK4.
#include "core/scene.h"

RIGID_SUITE(mechanisms);

static const Dvec3 along_x = {1, 0, 0}, along_y = {0, 1, 0}, along_z = {0, 0, 1};

// It touches nothing.
#define spawn_rod(from, to, width, ...)                                                                                \
    spawn(block(dvec3_distance(from, to), width, width), .mask = 0,                                                    \
          .pose = {dvec3_lerp(from, to, 0.5), rotation_between(along_x, dvec3_unit(dvec3_sub(to, from)))},             \
          __VA_ARGS__)

static carom_joint_state reading(carom_id joint)
{
    carom_joint_state found;
    cr_assert_eq(carom_joint_get(world, joint, &found, NULL), CAROM_OK);
    return found;
}

static void run_until(double seconds)
{
    carom_world_def def = carom_world_definition(world);
    run(seconds - (double)def.tick / def.rate);
}

Test(mechanisms, the_double_four_bar_passes_its_singular_poses)
{
    start(.sleep = false);
    carom_id cranks[3];
    for (int i = 0; i < 3; i++) {
        cranks[i] = spawn_rod(XYZ(i, 0, 0), XYZ(i, 1, 0), 0.01, .mass = 1, .velocity = {0.5, 0, 0},
                              .angular_velocity = {0, 0, -1});
        join(CAROM_JOINT_HINGE, XYZ(i, 0, 0), along_z, .a = cranks[i]);
    }
    for (int i = 0; i < 2; i++) {
        carom_id bar = spawn_rod(XYZ(i, 1, 0), XYZ(i + 1, 1, 0), 0.01, .mass = 1, .velocity = {1, 0, 0});
        for (int end = i; end < i + 2; end++)
            join(CAROM_JOINT_HINGE, XYZ(end, 1, 0), along_z, .a = bar, .b = cranks[end]);
    }
    const double tips[][3] = {
        {1, -0.195020, -0.980799}, {2, 0.057816, 0.998327}, {5, -0.811310, -0.584616}, {10, 0.328458, 0.944519}};
    double energy = carom_world_energy(world);
    for (size_t i = 0; i < count_of(tips); i++) {
        run_until(tips[i][0]);
        assert_at(dvec3_scale(position(cranks[0]), 2), XYZ(tips[i][1], tips[i][2], 0), 0.02);
        assert_near(carom_world_energy(world), energy, 0.02);
    }
}

// It is over-constrained, and yet it moves.
Test(mechanisms, bricard_s_linkage_keeps_its_energy)
{
    const Dvec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {1, -1, 0}, {1, -1, 1}, {0, -1, 1}, {0, 0, 1}};
    const Dvec3 axes[] = {along_y, along_z, along_x};
    start(.sleep = false);
    carom_id last = 0;
    for (int i = 0; i < 5; i++) {
        carom_id rod = spawn_rod(corners[i], corners[i + 1], 0.1, .mass = 1);
        join(CAROM_JOINT_HINGE, corners[i], axes[i % 3], .a = rod, .b = last);
        last = rod;
    }
    join(CAROM_JOINT_HINGE, corners[5], along_x, .a = last);
    double energy = carom_world_energy(world), swing = 0;
    during (10) {
        assert_near(carom_world_energy(world), energy, 0.005);
        swing = maxd(swing, carom_world_energies(world).kinetic);
    }
    assert_near(swing, 4.55, 0.01);
}

// The point (x, y) of a plane frame at `base`, turned by `angle`.
static Dvec3 offset_by(Dvec3 base, double angle, double x, double y)
{
    return XYZ(base.x + x * cos(angle) - y * sin(angle), base.y + x * sin(angle) + y * cos(angle), 0);
}

static carom_id spawn_link(Dvec3 center, double mass, double inertia, double torque)
{
    return spawn(ball(sqrt(2.5 * inertia / mass)), .pose.position = center, .mass = mass, .mask = 0,
                 .torque = {0, 0, torque});
}

Test(mechanisms, andrews_squeezer_matches_its_reference_at_a_rate_of_10000)
{
    const double beta = -0.06171389, gamma = 0.45527982, phi = 0.22266839, delta = 0.48736498, omega = -0.22266839,
                 epsilon = 1.23054744;
    const Dvec3 o = {0, 0, 0}, a = {-0.06934, -0.00227, 0}, b = {-0.03635, 0.03273, 0}, c = {0.014, 0.072, 0};
    Dvec3 pin = offset_by(o, beta, 0.007, 0), hub = offset_by(pin, beta, -0.028, 0);
    Dvec3 upper = offset_by(a, delta, 0.04, 0), lower = offset_by(a, epsilon, 0, -0.04);
    start(WEIGHTLESS, .rate = 10000, .substeps = 8, .sleep = false);
    carom_id links[] = {
        0,
        spawn_link(offset_by(o, beta, 0.00092, 0), 0.04325, 2.194e-6, 0.033),
        spawn_link(offset_by(pin, beta, -0.0115, 0), 0.00365, 4.410e-7, 0),
        spawn_link(offset_by(b, gamma, 0.01043, -0.01874), 0.02373, 5.255e-6, 0),
        spawn_link(offset_by(upper, phi + delta, 0, 0.01421 - 0.02), 0.00706, 5.667e-7, 0),
        spawn_link(offset_by(a, delta, 0.02308, 0.00916), 0.07050, 1.169e-5, 0),
        spawn_link(offset_by(lower, omega + epsilon, 0.02 - 0.01421, 0), 0.00706, 5.667e-7, 0),
        spawn_link(offset_by(a, epsilon, -0.00449, -0.01228), 0.05498, 1.912e-5, 0),
    };
#define PIN(one, other, place) join(CAROM_JOINT_HINGE, place, along_z, .a = links[one], .b = links[other])
    carom_id pins[7] = {PIN(1, 0, o)};
    pins[1] = PIN(2, 1, pin);
    pins[2] = PIN(3, 0, b);
    pins[3] = PIN(4, 5, upper);
    pins[4] = PIN(5, 0, a);
    pins[5] = PIN(6, 7, lower);
    pins[6] = PIN(7, 0, a);
    PIN(3, 2, hub);
    PIN(4, 2, hub);
    PIN(6, 2, hub);
    tie(offset_by(b, gamma, 0.02, -0.018), c, .a = links[3], .stiffness = 4530, .length = 0.07785);
    run(0.03);
    const double starts[] = {beta, 0, gamma, phi, delta, omega, epsilon};
    const double ends[] = {15.810771, -15.756371, 0.040822, -0.534730, 0.524410, 0.534730, 1.048081};
    for (size_t i = 0; i < count_of(pins); i++)
        assert_near(starts[i] + reading(pins[i]).position, ends[i], 0.02);
    assert_near(reading(pins[0]).speed, 1139.92, 10);
}

Test(mechanisms, the_stiff_flyball_governor_matches_its_reference)
{
    const double rate = 2 * PI, slope = PI / 6;
    start(.gravity = {0, 0, -GRAVITY}, .sleep = false);
    carom_id shaft =
        spawn(block(0.01, 0.01, 1), AT(0, 0, 0.5), .density = 3000, .mask = 0, .angular_velocity = {0, 0, rate});
    carom_id slider = spawn(cube(0.1), AT(0, 0, 0.5), .density = 3000, .mask = 0, .angular_velocity = {0, 0, rate});
    join(CAROM_JOINT_HINGE, XYZ(0, 0, 0), along_z, .a = shaft);
    join(CAROM_JOINT_SLIDER, position(slider), along_z, .a = slider, .b = shaft);
    for (int side = -1; side <= 1; side += 2) {
        // The arm, of 0.3 kg, and the 5 kg at its tip are one body.
        const double mass = 5.3, center = (0.3 * 0.5 + 5) / mass;
        const double across = 0.3 / 3 + 5 - mass * center * center + 0.3 * 1e-4 / 12;
        Dvec3 root = {0.05 * side, 0, 1}, along = {side * cos(slope), 0, -sin(slope)};
        Dvec3 place = dvec3_add_scaled(root, along, center);
        carom_id arm = spawn(block(1, 0.01, 0.01), .pose = {place, rotation_between(along_x, along)}, .mass = mass,
                             .mask = 0, .inertia = {{0.3 * 2e-4 / 12, 0, 0}, {0, across, 0}, {0, 0, across}},
                             .velocity = {0, rate * place.x, 0}, .angular_velocity = {0, 0, rate});
        join(CAROM_JOINT_HINGE, root, along_y, .a = arm, .b = shaft);
        tie(dvec3_add_scaled(root, along, 0.5), XYZ(0.05 * side, 0, 0.5), .a = arm, .b = slider, .stiffness = 8e5,
            .damping = 4e4, .length = 0.5);
    }
    const double heights[][2] = {{1, 0.501421}, {2, 0.505909}, {5, 0.535563}, {10, 0.619623}};
    for (size_t i = 0; i < count_of(heights); i++) {
        run_until(heights[i][0]);
        assert_near(position(slider).z, heights[i][1], 0.002);
    }
}

Test(mechanisms, the_spatial_slider_crank_matches_its_reference_at_a_rate_of_240)
{
    const Dvec3 pivot = {0, 0.1, 0.12}, pin = {0, 0.1, 0.2}, end = {0.2, 0, 0}, pin_velocity = {0, -0.48, 0};
    Dvec3 along = dvec3_unit(dvec3_sub(end, pin)), across = dvec3_unit(dvec3_cross(along_x, along));
    Dvec3 end_velocity = {dvec3_dot(pin_velocity, along) / along.x, 0, 0};
    // The rod turns about x and about its own y, and so not about the normal of those two.
    Dvec3 swing = dvec3_scale(dvec3_cross(along, dvec3_sub(end_velocity, pin_velocity)), 1 / 0.3),
          normal = dvec3_cross(along_x, across);
    Dvec3 turning = dvec3_add_scaled(swing, along, -dvec3_dot(swing, normal) / dvec3_dot(along, normal));
    start(.gravity = {0, 0, -GRAVITY}, .rate = 240, .sleep = false);
    carom_id crank = spawn(ball(sqrt(2.5 * 1e-4 / 0.12)), AT(0, 0.1, 0.16), .mass = 0.12, .mask = 0,
                           .velocity = {0, -0.24, 0}, .angular_velocity = {6, 0, 0});
    carom_id rod = spawn_rod(pin, end, 0.02, .mass = 0.5, .inertia = {{4e-4, 0, 0}, {0, 4e-3, 0}, {0, 0, 4e-3}},
                             .velocity = dvec3_lerp(pin_velocity, end_velocity, 0.5), .angular_velocity = turning);
    carom_id slider = spawn(cube(0.05), .pose.position = end, .mass = 2, .mask = 0, .velocity = end_velocity);
    carom_id bearing = join(CAROM_JOINT_HINGE, pivot, along_x, .a = crank);
    join(CAROM_JOINT_BALL, pin, along_x, .a = rod, .b = crank);
    join(CAROM_JOINT_SLIDER, end, along_x, .a = slider);
    carom_joint_def cross = JOINT(CAROM_JOINT_UNIVERSAL, .a = rod, .b = slider);
    cr_assert_eq(carom_joint_place_cross(world, &cross, end, across, along_x, NULL), CAROM_OK);
    cr_assert(carom_joint_create(world, &cross, NULL));
    const double references[][3] = {
        {0.5, 0.184953, 5.58376}, {1, 0.211722, 10.91359}, {2, 0.289085, 21.07274}, {5, 0.240720, 54.33333}};
    for (size_t i = 0; i < count_of(references); i++) {
        run_until(references[i][0]);
        assert_near(position(slider).x, references[i][1], 0.001);
        assert_near(reading(bearing).position, references[i][2], 0.01);
    }
}

// From ETH Zurich's SimBenchmark. Rolling balls add 2/7 of their mass to the box's.
Test(mechanisms, a_box_that_is_pushed_under_25_balls_rolls_them_along)
{
    start(.sleep = false);
    spawn_floor(.friction = 0.4 * 0.4 / 0.8);
    carom_id box = spawn(block(20, 1, 20), AT(0, 0.5, 0), .mass = 10, .friction = 0.8, .force = {75, 0, 129.9}), it = 0;
    for (int i = 0; i < 25; i++)
        it = spawn(ball(0.5), AT(2 * (i % 5 - 2), 1.5, 2 * (floor(i / 5.0) - 2)), .mass = 1, .friction = 0.8);
    run(4);
    assert_near(speed(box), 4 * 0.7385, 0.03);
    assert_near(speed(it), 4 * 0.211, 0.01);
}
