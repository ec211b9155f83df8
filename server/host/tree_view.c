#include "server/host/tree_view.h"

#include <math.h>

#include "carom/body.h"
#include "carom/mesh.h"
#include "carom/shape.h"
#include "protocol/base/suggest.h"
#include "server/cli/mesh_tools.h"

enum { DEFAULT_DEPTH = 3, MOST_DEPTH = 5, MOST_MEDIAL_DEPTH = 4 };

static bool read_whole(const char *text, unsigned long most, unsigned long *number)
{
    char *end = NULL;
    *number = strtoul(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end && *number <= most;
}

bool tree_query_read(tree_query *query, const char *body, const char *kind, const char *depth, problem *why)
{
    unsigned long id = 0, levels = DEFAULT_DEPTH;
    if (!body || !read_whole(body, UINT32_MAX, &id))
        return refuse(why, PROBLEM_INVALID, "body", "must be a body's id");
    int chosen = kind ? word_index(tree_kind_names, kind) : CAROM_TREE_OBB;
    if (chosen < 0)
        return refuse(why, PROBLEM_INVALID, "tree", "must be octree, medial, aabb, kdop or obb");
    unsigned most = chosen == CAROM_TREE_MEDIAL ? MOST_MEDIAL_DEPTH : MOST_DEPTH;
    if (depth && !read_whole(depth, most, &levels))
        return refuse(why, PROBLEM_INVALID, "depth", "must be a whole number from 0 to %u", most);
    *query = (tree_query){(carom_id)id, (carom_tree_type)chosen, (unsigned)levels};
    return true;
}

carom_shape *tree_view_find(const carom_world *world, const tree_query *query, problem *why)
{
    carom_body_def body;
    if (carom_body_definition(world, query->body, &body) != CAROM_OK)
        refuse(why, PROBLEM_NOT_FOUND, "body", "there is no body %u", query->body);
    else if (carom_shape_surface(body.shape).triangle_count == 0)
        refuse(why, PROBLEM_INVALID, "body", "is not made of triangles, so it has no tree");
    else
        return carom_shape_retain(body.shape);
    return NULL;
}

static double length(carom_vector v)
{
    return sqrt(v.x * v.x + v.y * v.y + v.z * v.z);
}

static carom_vector cross(carom_vector a, carom_vector b)
{
    return (carom_vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static carom_vector unit(carom_vector v, carom_vector otherwise)
{
    double size = length(v);
    return size > 0 ? (carom_vector){v.x / size, v.y / size, v.z / size} : otherwise;
}

// The rotation whose matrix has these columns, by Shepperd's method: the largest row of 4·q·qᵀ is parallel to q.
static carom_rotation rotation_of(carom_vector x, carom_vector y, carom_vector z)
{
    const double rows[4][4] = {{1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y},
                               {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                               {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
                               {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}};
    size_t best = 0;
    for (size_t i = 1; i < 4; i++)
        best = rows[i][i] > rows[best][best] ? i : best;
    double scale = 0.5 / sqrt(rows[best][best]);
    return (carom_rotation){scale * rows[best][0], scale * rows[best][1], scale * rows[best][2], scale * rows[best][3]};
}

// A box may be flat, or left-handed, so its shortest axis is made from the other two.
static void write_box(writer *out, carom_vector at, const carom_vector half_axes[3])
{
    double sizes[3] = {2 * length(half_axes[0]), 2 * length(half_axes[1]), 2 * length(half_axes[2])};
    size_t thin = sizes[0] < fmin(sizes[1], sizes[2]) ? 0 : sizes[1] < sizes[2] ? 1 : 2;
    carom_vector axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (size_t i = 0; i < 3; i++)
        axes[i] = unit(half_axes[i], axes[i]);
    axes[thin] = cross(axes[(thin + 1) % 3], axes[(thin + 2) % 3]);
    carom_rotation q = rotation_of(axes[0], axes[1], axes[2]);
    write_reals(out, (const double[]){at.x, at.y, at.z, sizes[0], sizes[1], sizes[2], q.x, q.y, q.z, q.w}, 10);
}

static void write_volume(writer *out, const carom_tree_volume *volume, bool sphere)
{
    carom_vector at = volume->center;
    if (sphere)
        write_reals(out, (const double[]){at.x, at.y, at.z, volume->radius}, 4);
    else
        write_box(out, at, volume->half_axes);
}

static void write_level(writer *out, const carom_tree *tree, uint32_t level, bool spheres)
{
    size_t count = carom_tree_level(tree, level, NULL, 0);
    carom_tree_volume *volumes = heap_new(carom_tree_volume, count);
    carom_tree_level(tree, level, volumes, count);
    write_map(out);
    write_array(write_key(out, spheres ? "spheres" : "boxes"));
    for (size_t i = 0; i < count; i++)
        write_volume(out, &volumes[i], spheres);
    write_end(out);
    write_end(out);
    free(volumes);
}

bool tree_view_write(const carom_shape *shape, const tree_query *query, writer *out, problem *why)
{
    carom_error error;
    carom_surface surface = carom_shape_surface(shape);
    carom_mesh *mesh = carom_mesh_create(&surface, &error);
    if (!mesh)
        return refuse_as_core(why, &error);
    carom_tree *tree = carom_tree_create(mesh, query->kind, query->depth, &error);
    carom_mesh_release(mesh);
    if (!tree)
        return refuse_as_core(why, &error);

    write_map(out);
    write_array(write_key(out, "levels"));
    for (uint32_t level = 0; level <= query->depth; level++)
        write_level(out, tree, level, query->kind == CAROM_TREE_OCTREE || query->kind == CAROM_TREE_MEDIAL);
    write_end(out);
    write_end(out);
    carom_tree_destroy(tree);
    return true;
}
