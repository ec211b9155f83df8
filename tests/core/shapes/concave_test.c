// Meshes, terrain, implicit surfaces and voxels as shapes: what they weigh, where they are, and what is refused.
#include <pthread.h>

#include "core/collision/mesh/samples.h"
#include "geometry/noise.h"
#include "shapes/concave.h"
#include "shapes/cooking/approximations.h"

static void check_refused(carom_shape_def def, carom_status code, const char *path)
{
    carom_error error = {0};
    cr_assert_null(carom_shape_create(&def, &error));
    cr_assert_str_eq(error.path, path);
    cr_assert_eq(error.code, code);
}

// Of the top of the shape, in its own frame; NAN if there is none.
static double height_at(const carom_shape *shape, double x, double z)
{
    RayHit hit;
    bool found = shape_raycast(shape, dvec3_sub((Dvec3){x, 50, z}, shape->mass.center), (Dvec3){0, -1, 0}, 100, &hit);
    return found ? 50 - hit.distance : NAN;
}

static carom_shape *shape_of_field(carom_field field)
{
    return shape_from((carom_shape_def){CAROM_SHAPE_IMPLICIT, .field = &field});
}

static double volume_of_field(carom_field field)
{
    carom_shape *shape = shape_of_field(field);
    double volume = shape->mass.volume;
    carom_shape_release(shape);
    return volume;
}

#define AT(x, y, z) .pose = {{x, y, z}, {0, 0, 0, 1}}

Test(concave_shapes, every_collider_weighs_as_the_mesh_and_all_but_the_hull_keep_its_hole)
{
    carom_mesh *mesh = grid_mesh(48, 16, on_torus);
    double volume = carom_mesh_measure(mesh, 0).volume / 8;
    for (carom_collider collider = CAROM_COLLIDER_EXACT; collider <= CAROM_COLLIDER_HULL; collider++) {
        carom_shape *ring = shape_of_mesh(carom_mesh_retain(mesh), 0.5, collider);
        assert_near(ring->mass.volume, volume, 1e-12);
        assert_near(ring->mass.inertia.y.y / volume, 0.25 + 0.75 * 0.125 * 0.125, 2e-3);
        cr_assert_eq(ring->surface.triangle_count, 2 * 48 * 16);
        for (int step = 0; step < 40; step++) {
            assert_near(height_at(ring, 0.5 * cos(step), 0.5 * sin(step)), 0.125, 0.015);
            cr_assert_eq(isnan(height_at(ring, 0.34 * cos(step), 0.34 * sin(step))) != 0,
                         collider != CAROM_COLLIDER_HULL);
        }
        carom_shape_release(ring);
    }
    carom_mesh_release(mesh);
}

Test(concave_shapes, every_collider_takes_a_flat_sheet)
{
    for (carom_collider collider = CAROM_COLLIDER_EXACT; collider <= CAROM_COLLIDER_HULL; collider++) {
        carom_shape *sheet = shape_of_mesh(grid_mesh(2, 2, on_floor), 0.05, collider);
        assert_near(sheet->mass.volume, 0.01, 1e-12);
        assert_near(height_at(sheet, 0.21, -0.13), 0, 0.06);
        carom_shape_release(sheet);
    }
}

Test(concave_shapes, convex_parts_fill_a_solid_and_add_little)
{
    carom_shape *elbow = elbow_shape(1);
    carom_mesh *meshes[] = {carom_mesh_retain(elbow->concave->mesh), grid_mesh(48, 24, on_blob),
                            grid_mesh(48, 16, on_torus)};
    for (size_t i = 0; i < count_of(meshes); i++) {
        const HullSet *parts = mesh_parts(meshes[i]);
        double volume = 0;
        for (uint32_t k = 0; k < parts->count; k++)
            volume += mass_of_surface(&parts->items[k]->surface).volume;
        assert_near(volume / meshes[i]->volume.amount, 1, i == 0 ? 1e-6 : 0.1);
        cr_assert(i > 0 || parts->count == 2);
        carom_mesh_release(meshes[i]);
    }
    carom_shape_release(elbow);
}

Test(concave_shapes, a_convex_mesh_collides_as_its_hull)
{
    carom_shape *cube = exact_shape(box_mesh((Dvec3){0, 0, 0}, (Dvec3){1, 2, 3}), 2);
    cr_assert_eq(cube->category, CATEGORY_CONVEX);
    assert_near(cube->mass.volume, 48, 1e-9);
    assert_near(height_at(cube, 1.9, 5.9), 4, 1e-5);
    carom_shape_release(cube);
}

static void *make_ring(void *mesh)
{
    return carom_shape_create(&(carom_shape_def){CAROM_SHAPE_MESH, .mesh = mesh, .scale = 3, .thickness = 1}, NULL);
}

Test(concave_shapes, threads_and_scales_share_one_model_of_a_mesh)
{
    carom_mesh *mesh = grid_mesh(48, 16, on_torus);
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, make_ring, mesh), 0);
    carom_shape *small = exact_shape(carom_mesh_retain(mesh), 0.5);
    void *large;
    pthread_join(thread, &large);
    carom_mesh_release(mesh);
    cr_assert_eq(small->concave->model, ((carom_shape *)large)->concave->model);
    assert_near(height_at(large, 3, 0), 0.75, 1e-6);
    carom_shape_release(small);
    carom_shape_release(large);
}

Test(concave_shapes, a_mesh_of_absurd_size_is_refused)
{
    carom_shape_def def = carom_shape_defaults(CAROM_SHAPE_MESH);
    check_refused(def, CAROM_ERROR_INVALID, "mesh");
    def.mesh = grid_mesh(8, 4, on_torus);
    const double scales[] = {0, -1, 1e-9, 1e9, NAN};
    for (size_t i = 0; i < count_of(scales); i++) {
        def.scale = scales[i];
        check_refused(def, CAROM_ERROR_INVALID, "scale");
    }
    carom_mesh_release(def.mesh);
}

Test(concave_shapes, voxels_weigh_as_their_cubes_with_cavities_repeats_and_corners_that_only_touch)
{
    carom_cell cells[32] = {{3, 3, 1}, {4, 4, 2}, {3, 3, 1}};
    size_t count = 3;
    for (int i = 0; i < 27; i++)
        if (i != 13)
            cells[count++] = (carom_cell){i % 3, i / 3 % 3, i / 9};
    carom_shape *shape =
        shape_from((carom_shape_def){CAROM_SHAPE_VOXELS, .cell = 0.5, .filled = cells, .filled_count = count});
    assert_near(shape->mass.volume, 28 * 0.125, 1e-12);
    assert_near(shape->mass.center.x, 0.5 * (26 * 1.5 + 3.5 + 4.5) / 28, 1e-12);
    assert_near(height_at(shape, 2.2, 1.2), 2.5, 1e-9);
    SurfaceDistance in_cavity;
    cr_assert(shape_nearest(shape, dvec3_sub(dvec3_splat(0.75), shape->mass.center), 1, &in_cavity));
    assert_near(in_cavity.distance, 0.25, 1e-6);
    carom_shape_release(shape);

    cells[1].j = INT32_MIN;
    check_refused((carom_shape_def){CAROM_SHAPE_VOXELS, .cell = 1, .filled = cells, .filled_count = 2},
                  CAROM_ERROR_INVALID, "filled[1]");
    check_refused((carom_shape_def){CAROM_SHAPE_VOXELS, .cell = 1}, CAROM_ERROR_INVALID, "filled");
}

Test(concave_shapes, heights_run_along_x_in_rows_along_z_and_are_solid_below)
{
    double heights[] = {0, 1, 2, 3, 4, 5};
    carom_shape_def def = {CAROM_SHAPE_HEIGHTFIELD, .size = {8, 0, 2}, .heights = heights, .rows = 2, .columns = 3};
    carom_shape *land = shape_from(def);
    assert_near(height_at(land, 2, -0.5), 1.5 + 0.75, 1e-9);
    cr_assert(isnan(height_at(land, 4.1, 0)));
    cr_assert_eq(land->mass.volume, 0);
    cr_assert_eq(land->surface.triangle_count, 4);
    cr_assert(land->concave->mesh->closed);
    SurfaceDistance under;
    cr_assert(shape_nearest(land, (Dvec3){0, 2, 0}, 0, &under));
    cr_assert(under.distance < 0 && under.normal.y > 0);
    carom_shape_release(land);

    heights[4] = NAN;
    check_refused(def, CAROM_ERROR_INVALID, "heights[1][1]");
    def.rows = 1;
    check_refused(def, CAROM_ERROR_INVALID, "heights");
    def.rows = def.columns = 5000;
    check_refused(def, CAROM_ERROR_LIMIT, "heights");
}

// The figures are from the formula in docs/concave.md, worked out by a separate program.
Test(concave_shapes, the_noise_is_the_documented_function)
{
    carom_noise noise = {.seed = 1, .octaves = 4, .resolution = 9, .amplitude = 2, .wavelength = 24};
    cr_assert_eq(noise_height(&noise, 8, -16), -0.5911191807810763);
    cr_assert_eq(noise_height(&(carom_noise){UINT32_MAX, 1, 2, 0.5, 3}, -100.25, 7.5), 0.317849555586014);
    carom_shape *land = shape_from((carom_shape_def){CAROM_SHAPE_HEIGHTFIELD, .size = {64, 0, 64}, .noise = noise});
    assert_near(height_at(land, 8, -16), noise_height(&noise, 8, -16), 1e-9);
    carom_shape_release(land);
}

Test(concave_shapes, implicit_primitives_have_their_volumes)
{
    carom_field box = {CAROM_FIELD_BOX, {{5, 0, 0}, {1, 2, 3, 4}}, .size = {1, 2, 3}};
    assert_near(volume_of_field(box), 6, 0.01);
    assert_near(volume_of_field((carom_field){CAROM_FIELD_SPHERE, AT(0, 0, 0), .radius = 0.01}) / 1e-6, 4 * PI / 3,
                0.01);
    assert_near(volume_of_field((carom_field){CAROM_FIELD_CYLINDER, AT(0, 0, 0), .radius = 1, .height = 0.02}),
                0.02 * PI, 2e-4);
    assert_near(volume_of_field((carom_field){CAROM_FIELD_TORUS, AT(0, 0, 0), .radius = 1, .tube = 0.1}),
                0.02 * PI * PI, 2e-3);
    // With c = 0, n squarings leave within 2 what began within its 2^n-th root.
    assert_near(volume_of_field((carom_field){CAROM_FIELD_JULIA, AT(0, 0, 0), .iterations = 3}),
                4 * PI / 3 * pow(2, 3.0 / 8), 0.02);
}

Test(concave_shapes, implicit_combinations_have_their_volumes)
{
    // Two unit balls, each with its centre on the other, share a lens of 5π/12.
    carom_field balls[] = {{CAROM_FIELD_SPHERE, AT(0, 0, 0), .radius = 1},
                           {CAROM_FIELD_SPHERE, AT(1, 0, 0), .radius = 1}};
    carom_field both = {CAROM_FIELD_INTERSECT, AT(0, 3, 0), .of = balls, .of_count = 2};
    assert_near(volume_of_field(both), 5 * PI / 12, 0.01);
    both.type = CAROM_FIELD_SUBTRACT;
    assert_near(volume_of_field(both), 11 * PI / 12, 0.02);
    both.type = CAROM_FIELD_UNION;
    assert_near(volume_of_field(both), 27 * PI / 12, 0.02);

    // Midway the two distances are equal, so a blend grows the union by a quarter of its width.
    both.blend = 0.4;
    carom_shape *blended = shape_of_field(both);
    assert_near(height_at(blended, 0.5, 0), 3 + sqrt(1.1 * 1.1 - 0.25), 0.005);
    carom_shape_release(blended);

    balls[1] = (carom_field){CAROM_FIELD_SPHERE, AT(0, 0, 0), .radius = 0.95};
    assert_near(volume_of_field((carom_field){CAROM_FIELD_SUBTRACT, AT(0, 0, 0), .of = balls, .of_count = 2}),
                4 * PI / 3 * (1 - 0.95 * 0.95 * 0.95), 0.01);
}

Test(concave_shapes, a_julia_set_is_solid_and_its_definition_makes_it_again)
{
    carom_shape *first = shape_of_field(
        (carom_field){CAROM_FIELD_JULIA, {{0, 0, 0}, {1, 0, 0, 3}}, .c = {-0.2, 0.6, 0.2, 0.2}, .iterations = 7});
    carom_shape *again = shape_from(*carom_shape_definition(first));
    cr_assert(first->concave->mesh->closed);
    cr_assert_lt(dvec3_length(first->mass.center), 0.02); // q and -q have one orbit
    cr_assert_eq(first->surface.vertex_count, again->surface.vertex_count);
    cr_assert_arr_eq(first->surface.vertices, again->surface.vertices, first->surface.vertex_count * sizeof(Dvec3));
    carom_shape_release(first);
    carom_shape_release(again);
}

Test(concave_shapes, a_bad_field_is_refused_by_its_place)
{
    carom_field balls[] = {{CAROM_FIELD_SPHERE, AT(0, 0, 0), .radius = 1},
                           {CAROM_FIELD_SPHERE, AT(5, 0, 0), .radius = -1}};
    carom_field both = {CAROM_FIELD_INTERSECT, AT(0, 0, 0), .of = balls, .of_count = 2};
    carom_shape_def def = {CAROM_SHAPE_IMPLICIT, .field = &both};
    check_refused(def, CAROM_ERROR_INVALID, "field.of[1].radius");
    balls[1].radius = 1;
    check_refused(def, CAROM_ERROR_INVALID, "field");
    both.of_count = 0;
    check_refused(def, CAROM_ERROR_INVALID, "field.of");
    both = (carom_field){CAROM_FIELD_UNION, AT(0, 0, 0), .of = &both, .of_count = 1};
    cr_assert_null(carom_shape_create(&def, NULL));
}
