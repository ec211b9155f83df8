#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>

#include "base/random.h"
#include "protocol/base/buffer.h"
#include "server/import/mesh_file.h"

// A tetrahedron of volume 4, in the pieces of each format.
#define POINTS(v, end) v "0 0 0" end v "2 0 0" end v "0 3 0" end v "0 0 4" end
#define OBJ_FACES(end) "f 1 3 2" end "f 1 2 4" end "f 1 4 3" end "f 2 3 4" end
#define OFF_FACES "3 0 2 1\n3 0 1 3\n3 0 3 2\n3 1 2 3\n"
#define PLY_VERTEX "element vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
#define PLY_FACE "element face 4\nproperty list uchar int vertex_indices\n"
#define PLY_TEXT "ply\nformat ascii 1.0\n"
#define FACET(a, b, c)                                                                                                 \
    "facet normal nan -1.#IND 0\nouter loop\nvertex " a "\nvertex " b "\nvertex " c "\nendloop\nendfacet\n"
#define FLAT_FACET(a, b, c) "facet normal 0 0 0 outer loop vertex " a " vertex " b " vertex " c " endloop endfacet "
#define STL_HALF FACET("0 0 0", "0 3 0", "2 0 0") FACET("0 0 0", "2 0 0", "0 0 4")
#define STL_REST FACET("0 0 0", "0 0 4", "0 3 0") FACET("2e+000 0 0", "0 3 0", "0 0 4")

static const float corners[4][3] = {{0, 0, 0}, {2, 0, 0}, {0, 3, 0}, {0, 0, 4}};
static const int32_t faces[4][3] = {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}};

static carom_mesh *parse(const char *name, const void *bytes, size_t size, carom_error *error)
{
    return mesh_file_parse(&(NamedBytes){name, bytes, size}, 1, CAROM_MAX_MESH_TRIANGLES, error);
}

static carom_mesh_measures measure(const char *name, const void *bytes, size_t size)
{
    carom_error error = {0};
    carom_mesh *mesh = parse(name, bytes, size, &error);
    cr_assert_not_null(mesh, "%s", error.message);
    carom_mesh_measures measures = carom_mesh_measure(mesh, 1);
    carom_mesh_release(mesh);
    return measures;
}

static void assert_tetrahedron(const char *name, const void *bytes, size_t size)
{
    carom_mesh_measures measures = measure(name, bytes, size);
    cr_assert(measures.closed && fabs(measures.volume - 4) < 1e-12 && measures.bounds[1].z == 4, "%s", name);
}

static void assert_refused(const char *name, const void *bytes, size_t size, const char *start)
{
    carom_error error;
    cr_assert_null(parse(name, bytes, size, &error), "%s", start);
    cr_assert_eq(strncmp(error.message, start, strlen(start)), 0, "%s", error.message);
}

Test(mesh_file, text_reads_alike_however_it_was_saved)
{
    static const char *const files[][2] = {
        {"windows.OBJ", "\xef\xbb\xbf" POINTS("v ", " \r\n") OBJ_FACES("\r\n") "\x1a"},
        {"mac.obj", POINTS("\tv\t", " 1 0.5 0.5\r") OBJ_FACES(" # face\r")},
        {"faces_first", OBJ_FACES("\n") "g \xe9t\xe9\nl 1 \\\n2\n" POINTS("v ", "\n")},
        {"relative.obj", POINTS("v ", "\n") "f -4/1/1 -2//1 -3/7\nf 1 \\\r\n 2\\\n4\nf 1 4 3\nf 2 3 4"},
        {"commas.obj", "v 0,0 0 -0\nv +2,000 0 0\nv 0 .3e1 0\nv 0 0\xc2\xa0"
                       "4.\n" OBJ_FACES("\n")},
        {"glued.off", "# made by hand\n COFF4 4 0\n\n" POINTS("", " 255 0 0 255\n") OFF_FACES},
        {"bare.off", "4 4 6\n" POINTS("", "\n") OFF_FACES},
        {"misnamed.obj", PLY_TEXT "Made by a program\n" PLY_FACE PLY_VERTEX "end_header\n" OFF_FACES POINTS("", "\n")},
        {"strips.ply",
         PLY_TEXT PLY_VERTEX "element tristrips 1\nproperty list int int vertex_indices\nend_header\n" POINTS(
             "", "\n") "9 0 2 1 3 -1 1 3 0 2\n"},
        {"one_line.stl", "solid a " FLAT_FACET("0 0 0", "0 3 0", "2 0 0") FLAT_FACET(
                             "0 0 0", "2 0 0", "0 0 4") "endsolid a solid b " FLAT_FACET("0 0 0", "0 0 4", "0 3 0")
                             FLAT_FACET("2 0 0", "0 3 0", "0 0 4") "endsolid b"},
        {"undeclared.ply", PLY_TEXT PLY_VERTEX PLY_FACE
         "end_header\n" POINTS("", " 7\n") "3 0 2 1 9 9\n3 0 1 3 9 9\n3 0 3 2\n3 1 2 3 9\n"},
        {"edges.off", "OFF\n4 4 2\n" POINTS("", "\n") OFF_FACES "0 1\n2 1 2\n# the end\n"},
        {"two.stl", "solid a b\n" STL_HALF "endsolid a b\nSOLID\n" STL_REST "ENDSOLID"},
    };
    for (size_t i = 0; i < count_of(files); i++) {
        size_t length = strlen(files[i][1]);
        assert_tetrahedron(files[i][0], files[i][1], length);
        Buffer wide = {0};
        buffer_append(&wide, "\xff\xfe", 2);
        for (const char *at = files[i][1] + (i == 0 ? 3 : 0); *at; at++)
            if (*at != '\xc2')
                buffer_append(&wide, (char[]){*at, 0}, 2);
        assert_tetrahedron(files[i][0], wide.items, wide.count);
        array_free(&wide);
    }
}

static void append_word(Buffer *file, const void *word, bool reversed)
{
    for (int i = 0; i < 4; i++)
        buffer_append(file, (const char *)word + (reversed ? 3 - i : i), 1);
}

Test(mesh_file, binary_stl_may_start_with_solid_and_may_not_be_cut_short)
{
    Buffer file = {0};
    buffer_append(&file, (char[80]){"solid made in binary"}, 80);
    append_word(&file, &(uint32_t){4}, false);
    for (int i = 0; i < 4; i++) {
        buffer_append(&file, (float[3]){NAN}, 12);
        for (int k = 0; k < 3; k++)
            buffer_append(&file, corners[faces[i][k]], 12);
        buffer_append(&file, "\0\0\n", i < 3 ? 2 : 3);
    }
    assert_tetrahedron("exact", file.items, file.count - 1);
    assert_tetrahedron("padded.stl", file.items, file.count);
    assert_refused("cut.stl", file.items, 200,
                   "cut.stl: the header promises 4 triangles, but the file ends at byte 200");
    file.items[80] = 3;
    assert_refused("more.stl", file.items, file.count,
                   "more.stl: the header says 3 triangles, but the file is long enough for 4");
    file.items[80] = 0; // as a program that streams its output leaves it
    assert_tetrahedron("uncounted.stl", file.items, file.count);
    file.items[80] = 4;
    buffer_append(&file, (char[200]){0}, 200);
    assert_tetrahedron("zeros.stl", file.items, file.count);
    array_free(&file);
}

Test(mesh_file, binary_ply_reads_in_both_byte_orders)
{
    for (int big = 0; big < 2; big++) {
        char header[300];
        int length =
            snprintf(header, sizeof header,
                     "ply\nformat binary_%s_endian 1.0\n" PLY_VERTEX "property uchar red\n" PLY_FACE "end_header\n",
                     big ? "big" : "little");
        Buffer file = {0};
        buffer_append(&file, header, (size_t)length);
        for (int i = 0; i < 24; i++) {
            if (i >= 12 && i % 3 == 0)
                buffer_append(&file, "\3", 1);
            append_word(&file, i < 12 ? (const void *)&corners[i / 3][i % 3] : &faces[i / 3 - 4][i % 3], big);
            if (i < 12 && i % 3 == 2)
                buffer_append(&file, "\n", 1);
        }
        assert_tetrahedron("a.ply", file.items, file.count);
        assert_refused("a.ply", file.items, file.count - 1,
                       "a.ply: the header promises 4 faces, but the file ends after 3");
        file.items[strstr(header, "face 4") - header + 5] = '3';
        assert_refused("a.ply", file.items, file.count, "a.ply: the file holds more vertices or faces than its header");
        array_free(&file);
    }
}

Test(mesh_file, damage_is_refused_by_name_and_line)
{
    static const char *const files[][3] = {
        {"a.obj", "", "a.obj: the file is empty"},
        {"a.obj", POINTS("v ", "\n"), "a.obj: the file has points but no faces"},
        {"a.obj", POINTS("v ", "\r\n") "f 1 2 9\r\nf 1 2 3\r\n", "a.obj:5: face 1 names vertex 9"},
        {"a.obj", POINTS("v ", "\n") "f 0 1 2\n", "a.obj:5: face 1 names vertex 0"},
        {"a.obj", POINTS("v ", "\n") "f 1 2 -5\n", "a.obj:5: face 1 names vertex -5"},
        {"a.obj", POINTS("v ", "\n") "\nf 1 2", "a.obj:6: face 1 has 2 corners"},
        {"a.obj", "v 0 0 0\nv 1 nan 0\n", "a.obj:2: vertex 2 has the coordinate nan"},
        {"a.obj", "v 0 0\nv 1 0 0\n", "a.obj:1: expected a number, but the line ends"},
        {"a.obj", "v 0 0 0 v 1 0 0\n", "a.obj:1: expected a number, but found \"v\""},
        {"a.obj", "v 0 0 0\nv 1 1 1\nv 2 2 2\nf 1 2 3\n", "a.obj: the mesh has no triangle with any area"},
        {"a.obj", "<html>", "a.obj:1: expected an OBJ keyword"},
        {"a.obj", "\x1f\x8b\x08...", "a.obj: the file is compressed"},
        {"a.off", "OFF\n4 5 0\n" POINTS("", "\n") OFF_FACES, "a.off:10: the file ends before"},
        {"a.off", "OFF\n4 2 0\n" POINTS("", "\n") OFF_FACES, "a.off:9: the file holds more than the 2 faces"},
        {"a.ply", PLY_TEXT PLY_VERTEX PLY_FACE "end_header\n" POINTS("", "\n") OFF_FACES "3 0 1 2\n",
         "a.ply:18: the file holds more vertices or faces"},
        {"a.off", "OFF\n4 4000001 0\n", "a.off:2: the mesh is over the limit of 4000000 triangles"},
        {"a.ply", PLY_TEXT PLY_VERTEX, "a.ply:6: the file ends before end_header"},
        {"a.ply", PLY_TEXT "element vertex 1\nproperty half x\n", "a.ply:4: expected a type"},
        {"a.ply", PLY_TEXT PLY_VERTEX PLY_FACE "end_header\n0 0 0\n1 0\n", "a.ply:11: expected a number"},
        {"a.stl", "solid\n" STL_HALF, "a.stl:15: expected facet or endsolid, but the file ends"},
        {"a.stl", "solid\n" FACET("0 0 0", "1 0 0", "0 1e999 0"), "a.stl:6: vertex 2 has the coordinate inf"},
    };
    for (size_t i = 0; i < count_of(files); i++)
        assert_refused(files[i][0], files[i][1], strlen(files[i][1]), files[i][2]);
}

// Two wavy rings, joined by a doubled edge; the area is the difference of theirs.
Test(mesh_file, a_concave_face_with_a_hole_keeps_its_area)
{
    for (uint64_t count = 6, seed = 1; count < 60; count++) {
        Buffer file = {0};
        char line[100];
        double area = 0, step = 2 * acos(-1) / (double)count, radii[2][60];
        for (size_t i = 0; i < 2 * count; i++) {
            double radius = radii[i / count][i % count] = (i < count ? 4 : 1) * random_between(&seed, 1, 3);
            double angle = step * (double)(i % count);
            int length = snprintf(line, sizeof line, "v %.17g 1 %.17g\n", radius * cos(angle), radius * sin(angle));
            buffer_append(&file, line, (size_t)length);
        }
        for (size_t i = 0; i < count; i++)
            area += sin(step) / 2 * (radii[0][i] * radii[0][(i + 1) % count] - radii[1][i] * radii[1][(i + 1) % count]);
        buffer_append(&file, "f", 1);
        for (size_t i = 0; i < 2 * count + 2; i++) {
            size_t corner = i <= count ? i % count : count + (2 * count + 1 - i) % count;
            buffer_append(&file, line, (size_t)snprintf(line, sizeof line, " %zu", corner + 1));
        }
        double found = measure("ring.obj", file.items, file.count).area;
        cr_assert_float_eq(found, area, 1e-9);
        array_free(&file);
    }
}
