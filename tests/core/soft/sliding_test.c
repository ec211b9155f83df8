// Whatever slides on a soft body, or under one, is slowed by Coulomb's law and trips on nothing.
#include "core/soft/soft_scenes.h"

static const double friction = 0.25;

static double stopping_distance(double speed)
{
    return speed * speed / (2 * friction * GRAVITY);
}

static carom_id put_rough(carom_world *world, carom_body_def def)
{
    def.friction = friction;
    return put_body(world, def);
}

static void put_tiles(carom_world *world, bool as_one_body)
{
    carom_part tiles[16];
    for (int i = 0; i < 16; i++)
        tiles[i] =
            (carom_part){block_shape((Dvec3){0.37, 0.2, 4}), .pose = {{0.37 * i - 1, -0.1, 0}, dquat_identity()}};
    if (as_one_body) {
        carom_shape_def all = {.type = CAROM_SHAPE_COMPOUND, .parts = tiles, .part_count = 16};
        put_rough(world, body_at(carom_shape_create(&all, NULL), (Dvec3){0}, 0));
    }
    for (int i = 0; i < 16; i++) {
        if (as_one_body)
            carom_shape_release(tiles[i].shape);
        else
            put_rough(world, body_at(tiles[i].shape, tiles[i].pose.position, 0));
    }
}

enum { ROPE, CLOTH, LATTICE, MODAL, KINDS };

// It lies on the plane at `level`.
static carom_soft_def slider(int kind, double level, double speed)
{
    carom_soft_def def =
        kind == ROPE ? rope_between((Dvec3){-0.1, level + 0.02, -0.4}, (Dvec3){0.1, level + 0.02, 0.4}, 10)
        : kind == CLOTH
            ? level_cloth(level + 0.005, 0.5, 8)
            : solid_at(block_shape((Dvec3){0.6, 0.2, 0.6}), (Dvec3){0, level + 0.101, 0}, 1e6, kind == MODAL ? 12 : 0);
    def.friction = friction;
    def.velocity.x = speed;
    return def;
}

static void expect_slide(carom_world *world, carom_soft_def def)
{
    carom_id soft = put_soft(world, def);
    double start = mean_point(world, soft).x, want = stopping_distance(def.velocity.x);
    run_for(world, 1.8);
    expect_near(mean_point(world, soft).x - start, want, 0.03 * want);
    carom_world_destroy(world);
}

Test(soft_sliding, every_kind_glides_over_the_seams_of_a_tiled_floor)
{
    for (int trial = 0; trial < 2 * KINDS; trial++) {
        carom_world *world = world_with_gravity(GRAVITY);
        put_tiles(world, trial % 2);
        expect_slide(world, slider(trial / 2, 0, 3.5));
    }
}

Test(soft_sliding, every_kind_is_stopped_by_a_kerb)
{
    for (int kind = 0; kind < KINDS; kind++) {
        carom_world *world = world_with_gravity(GRAVITY);
        put_tiles(world, false);
        put_rough(world, body_at(block_shape((Dvec3){1, 0.1, 4}), (Dvec3){1, 0, 0}, 0));
        carom_id soft = put_soft(world, slider(kind, 0, 1.5));
        run_for(world, 1.5);
        expect_below(highest_corner(world, soft).x, 0.51);
        carom_world_destroy(world);
    }
}

// On a floor, held at its corners. Its cells are longer than a cup is wide.
static void put_carpet(carom_world *world)
{
    put_floor(world);
    carom_soft_def carpet = cloth_from((Dvec3){-0.5, 0.005, -0.5}, (Dvec3){4, 0, 0}, (Dvec3){0, 0, 1}, 24);
    carpet.friction = friction;
    with_pins(&carpet, {.point = 0}, {.point = 23}, {.point = 24 * 23}, {.point = 24 * 24 - 1});
    put_soft(world, carpet);
}

static void put_mat(carom_world *world, uint32_t modes)
{
    put_floor(world);
    carom_soft_def mat = solid_at(block_shape((Dvec3){3, 0.3, 1}), (Dvec3){1, 0.15, 0}, 1e7, modes);
    mat.friction = friction;
    put_soft(world, mat);
}

Test(soft_sliding, rope_and_cloth_glide_on_a_carpet_and_on_a_firm_mat)
{
    for (int kind = ROPE; kind <= CLOTH; kind++) {
        carom_world *world = world_with_gravity(GRAVITY);
        put_carpet(world);
        expect_slide(world, slider(kind, 0.01, 3));
        world = world_with_gravity(GRAVITY);
        put_mat(world, 0);
        expect_slide(world, slider(kind, 0.302, 3));
    }
}

static void expect_cup_to_slide(carom_world *world, double level)
{
    carom_body_def cup = body_at(block_shape(dvec3_splat(0.15)), (Dvec3){0, level + 0.075, 0}, 0.4);
    cup.velocity.x = 3;
    carom_id id = put_rough(world, cup);
    run_for(world, 1.6);
    expect_near(state_of(world, id).pose.position.x, stopping_distance(3), 0.03 * stopping_distance(3));
    carom_world_destroy(world);
}

Test(soft_sliding, a_cup_glides_on_a_carpet_and_on_a_firm_mat)
{
    carom_world *world = world_with_gravity(GRAVITY);
    put_carpet(world);
    expect_cup_to_slide(world, 0.01);
    for (uint32_t modes = 0; modes <= 12; modes += 12) {
        world = world_with_gravity(GRAVITY);
        put_mat(world, modes);
        expect_cup_to_slide(world, 0.302);
    }
}

Test(soft_sliding, a_tablecloth_that_is_snatched_leaves_its_cup)
{
    const double speed = 5, under_cup = 0.5 + 0.075;
    carom_world *world = world_with_gravity(GRAVITY);
    put_floor(world);
    carom_body_def hand = body_at(ball_shape(0.01), (Dvec3){0, 1, 0}, 0);
    hand.motion = CAROM_MOTION_KINEMATIC;
    hand.velocity.x = speed;
    carom_pin hem[16];
    carom_id holder = put_body(world, hand);
    for (uint32_t row = 0; row < 16; row++)
        hem[row] = (carom_pin){.point = 16 * row + 15, .body = holder};
    carom_soft_def cloth = level_cloth(0.005, 1, 16);
    cloth.friction = friction;
    cloth.pins = hem;
    cloth.pin_count = 16;
    put_soft(world, cloth);
    carom_id cup = put_rough(world, body_at(block_shape(dvec3_splat(0.15)), (Dvec3){0, 0.085, 0}, 0.4));
    double fastest = 0;
    for (int tick = 0; tick < 30; tick++) {
        run_for(world, 1.0 / 60);
        fastest = maxd(fastest, dvec3_length(state_of(world, cup).velocity));
    }
    // Friction speeds it up for as long as any cloth is under it, and it then drops by the cloth's thickness.
    double dragged = speed - sqrt(speed * speed - 2 * friction * GRAVITY * under_cup);
    expect_below(dragged / 2, fastest);
    expect_below(fastest, dragged + sqrt(2 * GRAVITY * 0.01));
    carom_world_destroy(world);
}
