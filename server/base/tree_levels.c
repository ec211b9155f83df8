#include "server/base/tree_levels.h"

#include <math.h>

const char *const tree_type_names[] = {
    [CAROM_TREE_OCTREE] = "octree", [CAROM_TREE_MEDIAL] = "medial", [CAROM_TREE_AABB] = "aabb",
    [CAROM_TREE_KDOP] = "kdop",     [CAROM_TREE_OBB] = "obb",       NULL,
};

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

// A box may be flat, or its axes left-handed, so its shortest axis is replaced by the cross product of the other two.
static void write_box(Writer *writer, carom_vector center, const carom_vector half_axes[3])
{
    double sizes[3] = {2 * length(half_axes[0]), 2 * length(half_axes[1]), 2 * length(half_axes[2])};
    size_t thin = sizes[0] < fmin(sizes[1], sizes[2]) ? 0 : sizes[1] < sizes[2] ? 1 : 2;
    carom_vector axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (size_t i = 0; i < 3; i++)
        axes[i] = unit(half_axes[i], axes[i]);
    axes[thin] = cross(axes[(thin + 1) % 3], axes[(thin + 2) % 3]);
    carom_rotation q = rotation_of(axes[0], axes[1], axes[2]);
    write_reals(writer,
                (const double[]){center.x, center.y, center.z, sizes[0], sizes[1], sizes[2], q.x, q.y, q.z, q.w}, 10);
}

static void write_volume(Writer *writer, const carom_tree_volume *volume, bool sphere)
{
    carom_vector center = volume->center;
    if (sphere)
        write_reals(writer, (const double[]){center.x, center.y, center.z, volume->radius}, 4);
    else
        write_box(writer, center, volume->half_axes);
}

bool tree_has_spheres(carom_tree_type type)
{
    return type == CAROM_TREE_OCTREE || type == CAROM_TREE_MEDIAL;
}

void write_tree_level(Writer *writer, const carom_tree *tree, carom_tree_type type, uint32_t level)
{
    bool spheres = tree_has_spheres(type);
    size_t count = carom_tree_level(tree, level, NULL, 0);
    carom_tree_volume *volumes = heap_new(carom_tree_volume, count);
    carom_tree_level(tree, level, volumes, count);
    write_array(write_key(writer, spheres ? "spheres" : "boxes"));
    for (size_t i = 0; i < count; i++)
        write_volume(writer, &volumes[i], spheres);
    write_end(writer);
    free(volumes);
}
