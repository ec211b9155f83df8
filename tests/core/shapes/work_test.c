// Preparing a shape within a budget.
#include "core/scene.h"

RIGID_SUITE(shape_work);

// Returns the work that it took.
static uint64_t expect_refusal(carom_shape_def def, uint64_t allowed)
{
    carom_work_budget budget = {.allowed = allowed};
    carom_error error;
    cr_assert_null(carom_shape_create_within(&def, &budget, &error));
    cr_assert(error.code == CAROM_ERROR_LIMIT && budget.exhausted);
    return budget.spent;
}

static carom_shape_def mesh_def(carom_mesh *mesh, carom_collider collider)
{
    carom_shape_def def = carom_shape_defaults(CAROM_SHAPE_MESH);
    def.mesh = mesh;
    def.collider = collider;
    return def;
}

// A search for the closest point tests every one of them, so unchecked this takes billions of units.
Test(shape_work, a_mesh_of_triangles_on_top_of_each_other_is_refused_in_linear_work)
{
    enum { COUNT = 20000 };
    static Dvec3 vertices[COUNT + 2] = {{1, 0, 0}, {0, 1, 0}};
    static carom_triangle triangles[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        vertices[i + 2] = XYZ(-1e-5 * i, -1e-5 * i, 0);
        triangles[i] = (carom_triangle){{0, 1, i + 2}};
    }
    carom_mesh *mesh = carom_mesh_create(&(carom_surface){vertices, COUNT + 2, triangles, COUNT}, NULL);
    assert_below(expect_refusal(mesh_def(mesh, CAROM_COLLIDER_EXACT), 10000000), 10000000 + 2000 * COUNT);
    carom_mesh_release(mesh);
}

Test(shape_work, a_field_stops_being_sampled_when_the_budget_ends)
{
    carom_field julia = carom_field_defaults(CAROM_FIELD_JULIA);
    julia.iterations = 64;
    assert_below(expect_refusal((carom_shape_def){CAROM_SHAPE_IMPLICIT, .field = &julia}, 1000000), 1010000);
}

static carom_mesh *elbow(void)
{
    carom_shape *cubes = shape_from((carom_shape_def){CAROM_SHAPE_VOXELS, .cell = 1, .filled_count = 3,
                                                      .filled = (carom_cell[]){{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}});
    carom_surface surface = carom_shape_surface(cubes);
    return carom_mesh_create(&surface, NULL);
}

// What is cooked for a mesh is kept with it, so what a refused call left half done must not be.
Test(shape_work, a_mesh_that_was_refused_later_makes_the_same_shape_as_a_fresh_one)
{
    for (carom_collider collider = CAROM_COLLIDER_EXACT; collider <= CAROM_COLLIDER_HULL; collider++) {
        carom_mesh *meshes[2] = {elbow(), elbow()};
        expect_refusal(mesh_def(meshes[0], collider), 0);
        expect_refusal(mesh_def(meshes[0], collider), 5000);
        Dvec3 rests[2];
        for (int i = 0; i < 2; i++) {
            start();
            spawn_floor();
            carom_id id = spawn(shape_from(mesh_def(meshes[i], collider)), .pose = {{0, 2, 0}, turn(XYZ(1, 2, 3), 1)});
            run(1);
            rests[i] = position(id);
            carom_mesh_release(meshes[i]);
        }
        assert_at(rests[0], rests[1], 0);
    }
}
