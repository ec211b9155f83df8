#include "server/runner/tree_view.h"

#include "carom/body.h"
#include "carom/mesh.h"
#include "carom/shape.h"
#include "protocol/base/suggest.h"
#include "server/base/tree_levels.h"

// Each level has up to eight times the nodes of the one before, and a medial tree takes seconds to fit.
enum { DEFAULT_DEPTH = 3, MAX_DEPTH = 5, MAX_MEDIAL_DEPTH = 4 };

static bool read_whole(const char *text, unsigned long most, unsigned long *number)
{
    char *end = NULL;
    *number = strtoul(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end && *number <= most;
}

bool tree_query_read(TreeQuery *query, const char *body, const char *kind, const char *depth, carom_error *error)
{
    unsigned long id = 0, levels = DEFAULT_DEPTH;
    if (!body || !read_whole(body, UINT32_MAX, &id))
        return fail(error, CAROM_ERROR_INVALID, "body", "must be a body's id");
    int chosen = kind ? word_index(tree_type_names, kind) : CAROM_TREE_OBB;
    if (chosen < 0)
        return fail(error, CAROM_ERROR_INVALID, "tree", "must be octree, medial, aabb, kdop or obb");
    unsigned most = chosen == CAROM_TREE_MEDIAL ? MAX_MEDIAL_DEPTH : MAX_DEPTH;
    if (depth && !read_whole(depth, most, &levels))
        return fail(error, CAROM_ERROR_INVALID, "depth", "must be a whole number from 0 to %u", most);
    *query = (TreeQuery){(carom_id)id, (carom_tree_type)chosen, (unsigned)levels};
    return true;
}

carom_shape *tree_view_find(const Sight *sight, const TreeQuery *query, carom_error *error)
{
    carom_body_def body;
    if (carom_body_definition(sight->simulation->physics, query->body, &body) != CAROM_OK ||
        !sight_sees(sight, query->body))
        fail(error, CAROM_ERROR_NOT_FOUND, "body", "there is no body %u", query->body);
    else if (carom_shape_surface(body.shape).triangle_count == 0)
        fail(error, CAROM_ERROR_INVALID, "body", "is not made of triangles, so it has no tree");
    else
        return carom_shape_retain(body.shape);
    return NULL;
}

bool tree_view_write(const carom_shape *shape, const TreeQuery *query, Writer *out, carom_error *error)
{
    carom_surface surface = carom_shape_surface(shape);
    carom_mesh *mesh = carom_mesh_create(&surface, error);
    if (!mesh)
        return false;
    carom_tree *tree = carom_tree_create(mesh, query->kind, query->depth, error);
    carom_mesh_release(mesh);
    if (!tree)
        return false;

    write_map(out);
    write_array(write_key(out, "levels"));
    for (uint32_t level = 0; level <= query->depth; level++) {
        write_map(out);
        write_tree_level(out, tree, query->kind, level);
        write_end(out);
    }
    write_end(out);
    write_end(out);
    carom_tree_destroy(tree);
    return true;
}
