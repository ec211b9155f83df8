#include "base/random.h"
#include "core/soft/soft_scenes.h"
#include "soft/model/model.h"

static double height_of(const carom_world *world, carom_id solid)
{
    return highest_corner(world, solid).y - lowest_corner(world, solid).y;
}

static double volume_of(const carom_world *world, carom_id solid)
{
    carom_surface surface = surface_of(world, solid);
    double volume = 0;
    for (size_t i = 0; i < surface.triangle_count; i++) {
        const uint32_t *at = surface.triangles[i].corners;
        volume +=
            dmat3_determinant((Dmat3){surface.vertices[at[0]], surface.vertices[at[1]], surface.vertices[at[2]]}) / 6;
    }
    return volume;
}

Test(soft_solid, settles_under_its_weight_by_its_youngs_modulus)
{
    for (int power = 5; power <= 8; power++) {
        carom_world *world = world_with_gravity(GRAVITY);
        put_floor(world);
        carom_soft_def def = solid_at(block_shape((Dvec3){0.6, 0.8, 0.6}), (Dvec3){0, 0.4, 0}, pow(10, power), 0);
        def.poisson = 0;
        carom_id solid = put_soft(world, def);
        double squash = 0, want = 1000 * GRAVITY * 0.8 * 0.8 / (2 * def.young);
        run_for(world, 0.2);
        for (int tick = 0; tick < 90; tick++) {
            carom_world_step(world, NULL);
            squash += (0.8 - height_of(world, solid)) / 90;
        }
        expect_near(squash, want, 0.08 * want);
        carom_world_destroy(world);
    }
}

Test(soft_solid, under_a_load_shortens_and_widens_by_its_poissons_ratio)
{
    carom_world *world = world_with_gravity(GRAVITY);
    put_floor(world);
    carom_soft_def def = solid_at(block_shape(dvec3_splat(1)), (Dvec3){0, 0.5, 0}, 2e5, 0);
    def.density = 20;
    def.poisson = 0.4;
    def.friction = 0;
    carom_id solid = put_soft(world, def);
    carom_body_def plate = body_at(block_shape((Dvec3){1.4, 0.1, 1.4}), (Dvec3){0, 1.05, 0}, 500);
    plate.linear_damping = 10;
    plate.lock = CAROM_LOCK_RX | CAROM_LOCK_RY | CAROM_LOCK_RZ;
    put_body(world, plate);
    run_for(world, 2);
    double strain = 510 * GRAVITY / 2e5;
    expect_near(1 - height_of(world, solid), strain, 0.08 * strain);
    expect_near(highest_corner(world, solid).x - lowest_corner(world, solid).x - 1, 0.4 * strain, 0.08 * strain);
    carom_world_destroy(world);
}

Test(soft_solid, sags_as_a_cantilever)
{
    carom_world *world = world_with_gravity(GRAVITY);
    carom_soft_def def = solid_at(block_shape((Dvec3){1, 0.1, 0.1}), (Dvec3){0.5, 0, 0}, 3e7, 0);
    carom_soft_model *model = carom_soft_model_create(&def, NULL);
    carom_pin pins[64];
    for (uint32_t i = 0; i < model->point_count; i++)
        if (model->rest[i].x < -0.499)
            pins[def.pin_count++] = (carom_pin){.point = i};
    carom_soft_model_release(model);
    def.pins = pins;
    carom_id beam = put_soft(world, def);
    run_for(world, 1);
    double sag = 0, want = 1.5 * 1000 * GRAVITY / (3e7 * 0.1 * 0.1);
    for (int tick = 0; tick < 120; tick++) {
        carom_world_step(world, NULL);
        sag += (-0.05 - lowest_corner(world, beam).y) / 120;
    }
    expect_near(sag, want, 0.08 * want);
    carom_world_destroy(world);
}

Test(soft_solid, of_any_shape_recovers_from_being_crushed_flat_or_turned_inside_out)
{
    const Dvec3 corners[] = {{0.5, 0, 0}, {-0.5, 0, 0}, {0, 0.6, 0}, {0, -0.3, 0}, {0, 0, 0.4}, {0, 0, -0.4}};
    const carom_shape_def shapes[] = {
        {.type = CAROM_SHAPE_BOX, .size = {1, 0.6, 0.8}},
        {.type = CAROM_SHAPE_SPHERE, .radius = 0.5},
        {.type = CAROM_SHAPE_CAPSULE, .radius = 0.3, .length = 0.5},
        {.type = CAROM_SHAPE_CYLINDER, .radius = 0.4, .height = 0.7},
        {.type = CAROM_SHAPE_HULL, .points = corners, .point_count = 6},
    };
    for (size_t i = 0; i < 2 * count_of(shapes); i++) {
        carom_world *world = world_with_gravity(0);
        carom_id whole = put_soft(world, solid_at(carom_shape_create(&shapes[i / 2], NULL), (Dvec3){0}, 1e5, 0));
        double volume = volume_of(world, whole);
        carom_surface surface = surface_of(world, whole);
        Dvec3 *points = calloc(surface.vertex_count, sizeof *points);
        for (size_t k = 0; k < surface.vertex_count; k++)
            points[k] = dvec3_multiply(surface.vertices[k], (Dvec3){1, i % 2 ? -0.2 : 0, 1});
        carom_soft_def def = solid_at(carom_shape_create(&shapes[i / 2], NULL), (Dvec3){0}, 1e5, 0);
        def.points = points;
        def.point_count = surface.vertex_count;
        carom_world_remove(world, whole);
        carom_id crushed = put_soft(world, def);
        run_for(world, 5);
        cr_expect(fabs(volume_of(world, crushed) / volume - 1) < 0.04, "case %zu: %g", i,
                  volume_of(world, crushed) / volume);
        free(points);
        carom_world_destroy(world);
    }
}

Test(soft_solid, springs_back_after_a_press)
{
    carom_world *world = world_with_gravity(GRAVITY);
    put_floor(world);
    carom_id solid = put_soft(world, solid_at(block_shape(dvec3_splat(0.5)), (Dvec3){0, 0.25, 0}, 3e5, 0));
    carom_body_def def = body_at(block_shape((Dvec3){4, 0.2, 4}), (Dvec3){0, 0.6, 0}, 0);
    def.motion = CAROM_MOTION_KINEMATIC;
    def.velocity.y = -0.495;
    carom_id press = put_body(world, def);
    run_for(world, 1);
    expect_below(height_of(world, solid), 0.03);
    def.velocity.y = 0.5;
    carom_body_set(world, press, CAROM_SET_VELOCITY, &def, NULL);
    run_for(world, 5);
    expect_near(height_of(world, solid), 0.5, 0.015);
    expect_near(volume_of(world, solid), 0.125, 0.004);
    carom_world_destroy(world);
}

Test(soft_solid, stacks_on_another_and_lies_in_a_hammock)
{
    for (uint32_t modes = 0; modes <= 12; modes += 12) {
        carom_world *world = world_with_gravity(GRAVITY);
        put_floor(world);
        put_soft(world, solid_at(block_shape(dvec3_splat(0.5)), (Dvec3){0, 0.25, 0}, 1e6, modes));
        carom_id upper = put_soft(world, solid_at(block_shape(dvec3_splat(0.5)), (Dvec3){0, 0.9, 0}, 1e6, modes));
        carom_soft_def hammock = cloth_from((Dvec3){3, 1, -1}, (Dvec3){2, 0, 0}, (Dvec3){0, 0, 2}, 10);
        with_pins(&hammock, {.point = 0}, {.point = 9}, {.point = 90}, {.point = 99});
        carom_id cloth = put_soft(world, hammock);
        carom_id guest = put_soft(world, solid_at(ball_shape(0.15), (Dvec3){4, 1.4, 0}, 1e5, modes));
        run_for(world, 4);
        expect_near(mean_point(world, upper).y, 0.75, 0.02);
        expect_near(mean_point(world, guest).y, 0.85, 0.3);
        cr_expect_eq(crossings_between(world, cloth, guest), 0);
        carom_world_destroy(world);
    }
}

Test(soft_solid, and_a_body_that_strikes_it_keep_their_momentum)
{
    for (uint32_t modes = 0; modes <= 18; modes += 18) {
        carom_world *world = world_with_gravity(0);
        carom_id solid = put_soft(world, solid_at(block_shape(dvec3_splat(0.5)), (Dvec3){0}, 3e5, modes));
        carom_body_def def = body_at(ball_shape(0.03), (Dvec3){-1, 0.11, 0.02}, 5);
        def.velocity.x = 10;
        carom_id ball = put_body(world, def);
        run_for(world, 3);
        expect_near(125 * mean_velocity(world, solid).x + 5 * state_of(world, ball).velocity.x, 50, 0.5);
        expect_below(state_of(world, ball).velocity.x, 2);
        carom_world_destroy(world);
    }
}

Test(soft_solid, and_cloth_and_rope_stay_in_a_bowl_that_is_only_a_shell)
{
    const Dvec3 corners[] = {{0, 0, 0}, {2, 1, 0}, {0, 1, 2}, {-2, 1, 0}, {0, 1, -2}};
    const carom_triangle faces[] = {{{0, 2, 1}}, {{0, 3, 2}}, {{0, 4, 3}}, {{0, 1, 4}}};
    carom_shape_def bowl = carom_shape_defaults(CAROM_SHAPE_MESH);
    bowl.mesh = carom_mesh_create(&(carom_surface){corners, 5, faces, 4}, NULL);
    for (int kind = 0; kind < 4; kind++) {
        carom_world *world = world_with_gravity(GRAVITY);
        put_body(world, body_at(carom_shape_create(&bowl, NULL), (Dvec3){0}, 0));
        carom_soft_def def = kind == 0 ? level_cloth(1, 0.6, 8)
                             : kind == 1
                                 ? rope_between((Dvec3){0, 1, 0.1}, (Dvec3){0.5, 1, 0}, 10)
                                 : solid_at(block_shape(dvec3_splat(0.4)), (Dvec3){0.1, 1, 0}, 2e5, 12 * (kind - 2));
        def.velocity.y = -5;
        carom_id soft = put_soft(world, def);
        run_for(world, 1.5);
        cr_expect(lowest_corner(world, soft).y > 0, "kind %d", kind);
        carom_world_destroy(world);
    }
    carom_mesh_release(bowl.mesh);
}

Test(soft_modes, of_a_free_beam_have_euler_and_bernoullis_frequencies)
{
    carom_soft_def def = solid_at(block_shape((Dvec3){2, 0.06, 0.1}), (Dvec3){0}, 1e8, 6);
    carom_soft_model *model = carom_soft_model_create(&def, NULL);
    double wave = 22.373 / (2 * 2) * sqrt(1e8 / 1000 / 12);
    expect_near(sqrt(model->modes.stiffnesses[0]), wave * 0.06, 0.03 * wave * 0.06);
    expect_near(sqrt(model->modes.stiffnesses[1]), wave * 0.1, 0.03 * wave * 0.1);
    carom_soft_model_release(model);
    carom_shape_release(def.shape);
}

Test(soft_modes, spheres_always_contain_the_deformed_surface)
{
    carom_shape *shapes[] = {ball_shape(0.4), block_shape((Dvec3){1, 0.2, 0.5})};
    uint64_t seed = 3;
    for (size_t i = 0; i < count_of(shapes); i++) {
        carom_soft_def def = solid_at(shapes[i], (Dvec3){0}, 1e5, 20);
        carom_soft_model *model = carom_soft_model_create(&def, NULL);
        const SoftModes *modes = &model->modes;
        for (int trial = 0; trial < 40; trial++) {
            double amounts[24] = {0}, size = pow(10, random_between(&seed, -3, 2));
            for (uint32_t k = 0; k < modes->count; k++)
                amounts[k] = trial % 2 || k == (uint32_t)trial / 2 ? random_between(&seed, -size, size) : 0;
            for (uint32_t node = 0; node < model->tree.nodes.count; node++) {
                SoftSphere sphere = modes_sphere(modes, node, amounts);
                IndexRun below = model->tree.nodes.items[node].points;
                for (uint32_t k = below.first; k < below.first + below.count; k++) {
                    uint32_t point = model->tree.points.items[k];
                    Dvec3 moved = dvec3_add(model->rest[point], modes_combine(modes, modes->shapes, point, amounts));
                    if (dvec3_distance(moved, sphere.center) > sphere.radius)
                        cr_assert_fail("point %u is outside node %u", point, node);
                }
            }
        }
        carom_soft_model_release(model);
        carom_shape_release(shapes[i]);
    }
}

Test(soft_solid, that_is_lifted_by_a_point_is_not_drawn_into_a_spike)
{
    carom_world *world = world_with_gravity(GRAVITY);
    carom_id jelly = put_soft(world, solid_at(block_shape(dvec3_splat(0.6)), (Dvec3){0}, 5e4, 0));
    cr_assert_eq(carom_world_grab(world, 1, jelly, (Dvec3){0, 0.3, 0}, NULL), CAROM_OK);
    cr_assert_eq(carom_world_drag(world, 1, (Dvec3){0, 1, 0}, NULL), CAROM_OK);
    run_for(world, 4);
    expect_near(highest_corner(world, jelly).y, 1, 0.05);
    // Hung by its whole top, it would stretch by density × g × height² / 2E = 3.5 cm.
    expect_below(highest_corner(world, jelly).y - lowest_corner(world, jelly).y, 0.6 + 4 * 0.035);
    carom_world_destroy(world);
}
