#include <criterion/criterion.h>

#include "core/geometry/sample_meshes.h"

static void reverse_range(Draft *mesh, uint32_t first, uint32_t count)
{
    for (carom_triangle *face = mesh->triangles.items + first; count--; face++)
        *face = (carom_triangle){{face->corners[2], face->corners[1], face->corners[0]}};
}

static void reverse_at_random(Draft *mesh, uint64_t *seed)
{
    for (uint32_t i = 0; i < mesh->triangles.count; i++)
        reverse_range(mesh, i, random_bits(seed) & 1);
}

// Gives each triangle its own vertices, each moved by up to `noise`.
static void unweld(Draft *mesh, double noise, uint64_t *seed)
{
    array_each (carom_triangle, face, &mesh->triangles) {
        for (int k = 0; k < 3; k++) {
            Dvec3 moved =
                dvec3_add(mesh->vertices.items[face->corners[k]], dvec3_splat(random_between(seed, 0, noise)));
            face->corners[k] = mesh->vertices.count;
            array_push(&mesh->vertices, moved);
        }
    }
}

// Also checks that the mesh's own surface makes the same mesh again.
static carom_mesh_measures measure(Draft *given)
{
    carom_mesh *mesh = draft_finish(given);
    cr_assert_not_null(mesh);
    carom_surface surface = carom_mesh_surface(mesh);
    carom_mesh *again = carom_mesh_create(&surface, NULL);
    cr_assert_eq(again->vertex_count, mesh->vertex_count);
    cr_assert_eq(again->triangle_count, mesh->triangle_count);
    cr_assert_arr_eq(again->triangles, mesh->triangles, mesh->triangle_count * sizeof(carom_triangle));
    carom_mesh_measures measures = carom_mesh_measure(mesh, 0.01);
    carom_mesh_release(again);
    carom_mesh_release(mesh);
    return measures;
}

Test(mesh, a_far_box_has_the_textbook_inertia)
{
    Draft mesh = {0};
    draft_box(&mesh, (Dvec3){1e5, 0, 0}, (Dvec3){1e5 + 1, 2, 3});
    carom_mesh_measures box = measure(&mesh);
    cr_assert(box.closed);
    cr_assert_float_eq(box.area, 22, 1e-12);
    cr_assert_float_eq(box.volume, 6, 1e-12);
    cr_assert_lt(dvec3_distance(box.center_of_mass, (Dvec3){1e5 + 0.5, 1, 1.5}), 1e-9);
    cr_assert_float_eq(box.inertia[0][0], 6 * (4 + 9) / 12.0, 1e-12);
    cr_assert_float_eq(box.inertia[2][2], 6 * (1 + 4) / 12.0, 1e-12);
    cr_assert_float_eq(box.inertia[0][1], 0, 1e-12);
}

Test(mesh, a_soup_with_mixed_winding_and_rounded_seams_is_closed)
{
    for (uint64_t trial = 0, seed = 1; trial < 20; trial++) {
        Draft mesh = {0};
        draft_grid(&mesh, 64, 32, on_torus);
        reverse_at_random(&mesh, &seed);
        unweld(&mesh, trial % 2 ? 1e-6 : 0, &seed);
        carom_mesh_measures ring = measure(&mesh);
        cr_assert(ring.closed);
        cr_assert_float_eq(ring.volume, 2 * PI * PI / 16, 0.012);
    }
}

Test(mesh, a_cavity_stays_empty_however_the_whole_is_wound)
{
    for (uint64_t trial = 0, seed = 1; trial < 10; trial++) {
        Draft mesh = {0};
        draft_box(&mesh, dvec3_splat(-2), dvec3_splat(2));
        draft_box(&mesh, dvec3_splat(-3), dvec3_splat(3));
        draft_box(&mesh, dvec3_splat(-1), dvec3_splat(1));
        draft_box(&mesh, dvec3_splat(5), dvec3_splat(6));
        reverse_range(&mesh, 0, 12);
        reverse_range(&mesh, 0, trial == 1 ? 36 : 0);
        if (trial > 1)
            reverse_at_random(&mesh, &seed);
        double volume = measure(&mesh).volume;
        cr_assert_float_eq(volume, 216 - 64 + 8 + 1, 1e-9);
    }
}

Test(mesh, thousands_of_parts_count_whichever_way_each_is_wound)
{
    Draft mesh = {0};
    for (uint32_t i = 0; i < 10000; i++) {
        draft_box(&mesh, (Dvec3){2 * i, 0, 0}, (Dvec3){2 * i + 1, 1, 1});
        reverse_range(&mesh, 12 * i, i % 3 ? 12 : 0);
    }
    double volume = measure(&mesh).volume;
    cr_assert_float_eq(volume, 10000, 1e-6);
}

Test(mesh, boxes_that_share_an_edge_or_a_face_are_closed)
{
    for (uint64_t shift = 0, seed = 1; shift < 2; shift++) {
        Draft mesh = {0};
        draft_box(&mesh, dvec3_splat(0), dvec3_splat(1));
        draft_box(&mesh, (Dvec3){1, (double)shift, 0}, (Dvec3){2, (double)shift + 1, 1});
        reverse_range(&mesh, 0, 24);
        unweld(&mesh, 0, &seed);
        carom_mesh_measures pair = measure(&mesh);
        cr_assert(pair.closed);
        cr_assert_float_eq(pair.volume, 2, 1e-12);
    }
}

static Dvec3 on_ball_with_a_hole(double u, double v)
{
    return on_sphere(-u, 0.95 * v);
}

static Dvec3 on_bowl(double u, double v)
{
    return on_sphere(u, 0.5 + 0.5 * v);
}

Test(mesh, a_small_hole_leaves_a_solid_and_a_bowl_is_a_shell)
{
    Draft mesh = {0};
    draft_grid(&mesh, 128, 64, on_ball_with_a_hole);
    carom_mesh_measures ball = measure(&mesh);
    cr_assert(ball.solid && !ball.closed);
    cr_assert_float_eq(ball.volume, 4 * PI / 3, 0.01);

    draft_grid(&mesh, 128, 64, on_bowl);
    carom_mesh_measures bowl = measure(&mesh);
    cr_assert(!bowl.solid);
    cr_assert_float_eq(bowl.volume, 2 * PI * 0.01, 1e-4);
    cr_assert_float_eq(bowl.center_of_mass.y, -0.5, 1e-3);
    cr_assert_float_eq(bowl.inertia[1][1], 2 * bowl.volume / 3, 1e-4);
}

static Dvec3 on_moebius_strip(double u, double v)
{
    double radius = 1 + (v - 0.5) * cos(PI * u);
    return (Dvec3){radius * cos(2 * PI * u), (v - 0.5) * sin(PI * u), radius * sin(2 * PI * u)};
}

Test(mesh, one_sided_and_doubled_sheets_are_shells)
{
    Draft mesh = {0};
    draft_grid(&mesh, 32, 4, on_moebius_strip);
    cr_assert(!measure(&mesh).solid);
    draft_grid(&mesh, 8, 4, on_bowl);
    draft_grid(&mesh, 8, 4, on_bowl);
    reverse_range(&mesh, 0, 64);
    cr_assert(!measure(&mesh).solid);
}

Test(mesh, a_box_saved_with_both_sides_of_its_faces_is_one_box)
{
    for (uint64_t soup = 0, seed = 1; soup < 2; soup++) {
        Draft mesh = {0};
        draft_box(&mesh, dvec3_splat(0), dvec3_splat(2));
        for (uint32_t i = 0; i < 12; i++) {
            carom_triangle copy = mesh.triangles.items[i];
            array_push(&mesh.triangles, copy);
        }
        reverse_range(&mesh, 12, 12);
        if (soup)
            unweld(&mesh, 1e-7, &seed);
        carom_mesh_measures box = measure(&mesh);
        cr_assert(box.closed);
        cr_assert_float_eq(box.volume, 8, 1e-5);
        cr_assert_float_eq(box.area, 24, 1e-5);
    }
}

Test(mesh, twins_run_the_other_way)
{
    carom_mesh *mesh = grid_mesh(12, 7, on_sphere);
    cr_assert_eq(mesh->vertex_count - 3 * mesh->triangle_count / 2 + mesh->triangle_count, 2);
    for (uint32_t half_edge = 0; half_edge < 3 * mesh->triangle_count; half_edge++) {
        cr_assert_eq(mesh->twins[mesh->twins[half_edge]], half_edge);
        cr_assert_eq(half_edge_start(mesh, mesh->twins[half_edge]), half_edge_end(mesh, half_edge));
    }
    carom_mesh_release(mesh);
}

Test(mesh, bad_input_is_refused_by_place)
{
    Dvec3 vertices[] = {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {0, NAN, 0}};
    carom_triangle triangles[] = {{{0, 1, 2}}, {{0, 1, 3}}};
    const struct {
        carom_surface surface;
        carom_status code;
        const char *path;
    } cases[] = {
        {{vertices, 4, triangles, 1}, CAROM_ERROR_INVALID, "vertices[3]"},
        {{vertices, 3, triangles, 2}, CAROM_ERROR_INVALID, "triangles[1]"},
        {{vertices, 3, triangles, 1}, CAROM_ERROR_INVALID, "triangles"},
        {{vertices, 3, triangles, 0}, CAROM_ERROR_INVALID, "triangles"},
        {{vertices, 3, triangles, CAROM_MAX_MESH_TRIANGLES + 1}, CAROM_ERROR_LIMIT, "triangles"},
    };
    for (size_t i = 0; i < count_of(cases); i++) {
        carom_error error;
        cr_assert_null(carom_mesh_create(&cases[i].surface, &error));
        cr_assert_eq(error.code, cases[i].code);
        cr_assert_str_eq(error.path, cases[i].path);
    }
}
