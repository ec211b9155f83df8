#include "core/scene.h"
#include "shapes/shape.h"

RIGID_SUITE(shape_mass);

static void assert_mass(const carom_shape *shape, double volume, Dvec3 center, Dmat3 inertia_over_mass)
{
    assert_near(shape->mass.volume, volume, 1e-12 * volume);
    assert_at(shape->mass.center, center, 1e-12);
    Dmat3 inertia = dmat3_scale(shape->mass.inertia, 1 / volume);
    for (int axis = 0; axis < 3; axis++)
        assert_at(dmat3_column(inertia, axis), dmat3_column(inertia_over_mass, axis), 1e-11);
}

static const Dvec3 origin;

Test(shape_mass, primitives_match_the_tables)
{
    assert_mass(ball(2), 32 * PI / 3, origin, dmat3_diagonal(dvec3_splat(1.6)));
    assert_mass(block(1, 2, 3), 6, origin, dmat3_diagonal(XYZ(13.0 / 12, 10.0 / 12, 5.0 / 12)));
    assert_mass(cylinder(2, 3), 12 * PI, origin, dmat3_diagonal(XYZ(1.75, 2, 1.75)));
}

Test(shape_mass, a_capsule_is_a_cylinder_and_two_hemispheres)
{
    // Unit radius and length 2: the cylinder holds 3/5 of the mass. A hemisphere's centre lies 3/8 from its face.
    double across = 0.6 * (0.25 + 4.0 / 12) + 0.4 * (83.0 / 320 + 1.375 * 1.375), along = 0.6 * 0.5 + 0.4 * 0.4;
    assert_mass(capsule(1, 2), 10 * PI / 3, origin, dmat3_diagonal(XYZ(across, along, across)));
}

Test(shape_mass, a_corner_tetrahedron_has_products_of_inertia)
{
    const Dvec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    Dmat3 inertia = dmat3_scale((Dmat3){{6, 1, 1}, {1, 6, 1}, {1, 1, 6}}, 1.0 / 80);
    assert_mass(hull_of(corners, 4), 1.0 / 6, dvec3_splat(0.25), inertia);
}

Test(shape_mass, turned_and_nested_parts_add_up_to_the_block_that_they_fill)
{
    carom_part turned = {block(2, 3, 1), .pose = {{0, 0, 0}, turn(XYZ(0, 0, 1), PI / 2)}};
    carom_part parts[] = {part_at(compound_of(&turned, 1), XYZ(1.5, 5, 0)), part_at(block(1, 2, 1), XYZ(3.5, 5, 0))};
    assert_mass(compound_of(parts, 2), 8, XYZ(2, 5, 0), dmat3_diagonal(XYZ(5.0 / 12, 17.0 / 12, 20.0 / 12)));
}

Test(shape_mass, a_body_weighs_its_density_unless_it_is_given_a_mass)
{
    start();
    assert_near(state(spawn(block(1, 2, 3), .density = 500)).mass, 3000, 1e-9);
    assert_near(state(spawn(block(1, 2, 3), .mass = 7)).mass, 7, 0);
    assert_near(state(spawn(block(1, 2, 3), KINEMATIC)).mass, 0, 0);
}

Test(shape_mass, a_shape_with_no_size_is_refused_by_name)
{
    const struct {
        carom_shape_def def;
        const char *path;
    } wrong[] = {{{CAROM_SHAPE_SPHERE, .radius = NAN}, "radius"},
                 {{CAROM_SHAPE_SPHERE, .radius = 1e30}, "radius"},
                 {{CAROM_SHAPE_BOX, .size = {1, 0, 1}}, "size"},
                 {{CAROM_SHAPE_CYLINDER, .radius = 1, .height = -1}, "height"},
                 {{CAROM_SHAPE_HULL, .points = (Dvec3[4]){{1, 2, 3}}, .point_count = 4}, "points"},
                 {{.type = CAROM_SHAPE_COMPOUND}, "parts"}};
    for (size_t i = 0; i < count_of(wrong); i++) {
        carom_error error = {0};
        cr_assert_null(carom_shape_create(&wrong[i].def, &error));
        cr_assert_eq(strncmp(error.path, wrong[i].path, strlen(wrong[i].path)), 0, "blames %s", error.path);
    }
}
