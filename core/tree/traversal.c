#include "tree/traversal.h"

#include "base/error.h"
#include "tree/cost_model.h"

// Volumes are kept and tested in single precision; this share of the largest coordinate makes up for it.
static const double rounding = 16 * FLT_EPSILON;
static const double farthest_position = 1e12;

typedef struct {
    uint32_t slots[2];
    float rank; // the gap if it is positive, and otherwise minus the expected work; the least goes first
} volume_pair;

typedef struct {
    const carom_tree *trees[2];
    tree_view views[2]; // of the other tree, from each
    dmat3 rotation;
    dvec3 translation;
    float slack;
} setting;

static tree_view view_of(const volume_kind *kind, dmat3 rotation, dvec3 translation)
{
    tree_view view = {{narrow(rotation.x), narrow(rotation.y), narrow(rotation.z)}, .translation = narrow(translation)};
    if (kind->prepare)
        kind->prepare(&view);
    return view;
}

static setting set_up(const carom_tree *a, const carom_tree *b, pose placement)
{
    dmat3 rotation = dmat3_from_rotation(placement.rotation), inverse = dmat3_transpose(rotation);
    dvec3 offset = dvec3_sub(pose_apply(placement, mesh_middle(b->mesh)), mesh_middle(a->mesh));
    return (setting){
        {a, b},
        {view_of(a->kind, rotation, offset), view_of(a->kind, inverse, dvec3_negate(dmat3_apply(inverse, offset)))},
        rotation,
        placement.position,
        (float)(rounding * (dvec3_length(offset) + (mesh_size(a->mesh) + mesh_size(b->mesh)) / 2)),
    };
}

static triangle_pair place_triangles(const setting *scene, uint32_t a, uint32_t b)
{
    triangle_pair pair = {{a, b}, {mesh_triangle(scene->trees[0]->mesh, a), mesh_triangle(scene->trees[1]->mesh, b)}};
    for (int k = 0; k < 3; k++)
        pair.faces[1].corners[k] =
            dvec3_add(dmat3_apply(scene->rotation, pair.faces[1].corners[k]), scene->translation);
    return pair;
}

// Tests a node of one side against the pair's volume of the other, and stacks the close ones, best on top.
static inline volume_pair *open_node(const setting *scene, volume_pair pair, int side, uint32_t index, float reach,
                                     volume_pair *top)
{
    const carom_tree *own = scene->trees[side], *other = scene->trees[!side];
    const tree_node *node = &own->nodes[index];
    uint32_t their_index = pair.slots[!side] / TREE_WIDTH, their_lane = pair.slots[!side] % TREE_WIDTH;
    const tree_node *theirs = &other->nodes[their_index];
    float gaps[TREE_WIDTH];
    own->kind->gaps(tree_volumes(own, index), tree_volumes(other, their_index), (int)their_lane, &scene->views[side],
                    gaps);
    const volume_pair *siblings = top;
    for (uint32_t mask = lanes_within(gaps, node->count, reach); mask;) {
        int lane = take_lane(&mask);
        float overlap = -gaps[lane] / (node->size[lane] + theirs->size[their_lane] + scene->slack);
        pair.slots[side] = TREE_WIDTH * index + lane;
        pair.rank = gaps[lane] > 0 ? gaps[lane] : -pair_work(node->work[lane], theirs->work[their_lane], overlap);
        volume_pair *place = top++;
        for (; place > siblings && place[-1].rank < pair.rank; place--)
            *place = place[-1];
        *place = pair;
    }
    return top;
}

static void note_what_is_left(traversal *walk, const volume_pair *pairs, const volume_pair *end)
{
    walk->work_left = 0;
    walk->gap_left = maxf(end[-1].rank, 0);
    for (; pairs < end; pairs++)
        walk->work_left -= minf(pairs->rank, 0);
}

static float padded(const setting *scene, double reach)
{
    return (float)mind(reach * (1 + rounding), FLT_MAX / 2) + scene->slack;
}

bool traverse(traversal *walk, pose placement, double reach, pair_visitor *visit, void *context)
{
    const setting scene = set_up(walk->trees[0], walk->trees[1], placement);
    carom_tree_answer *counts = walk->counts;
    uint64_t budget = walk->budget ? walk->budget : UINT64_MAX;
    float limit = padded(&scene, reach);
    volume_pair stack[2 * TREE_DEPTH * TREE_WIDTH], *top = stack;
    // The first step opens node 0, and so tests the roots.
    volume_pair pair = {0};
    uint32_t children[2] = {0, 0};
    for (int side = 0;;) {
        uint32_t tests = scene.trees[side]->nodes[children[side]].count;
        if (counts->volume_tests + tests > budget) {
            *top++ = pair;
            note_what_is_left(walk, stack, top);
            return false;
        }
        counts->volume_tests += tests;
        counts->volume_updates++;
        top = open_node(&scene, pair, side, children[side], limit, top);
        for (;;) {
            if (top == stack)
                return true;
            pair = *--top;
            if (pair.rank > limit)
                continue;
            float sizes[2];
            for (int i = 0; i < 2; i++) {
                const tree_node *node = &scene.trees[i]->nodes[pair.slots[i] / TREE_WIDTH];
                children[i] = node->children[pair.slots[i] % TREE_WIDTH];
                sizes[i] = children[i] & TREE_LEAF ? -1 : node->size[pair.slots[i] % TREE_WIDTH];
            }
            side = sizes[1] > sizes[0];
            if (!(children[side] & TREE_LEAF))
                break;
            triangle_pair triangles = place_triangles(&scene, children[0] & ~TREE_LEAF, children[1] & ~TREE_LEAF);
            counts->triangle_tests++;
            reach = visit(context, &triangles, reach);
            if (reach < 0)
                return true;
            limit = padded(&scene, reach);
        }
    }
}

bool check_placement(const traversal *walk, pose *placement, carom_error *error)
{
    if (walk->trees[0]->kind != walk->trees[1]->kind) {
        fail(error, CAROM_ERROR_INVALID, "tree", "must have the same kind of volume for both meshes");
        return false;
    }
    if (!check_vector(placement->position, farthest_position, "position", error) ||
        !check_rotation(placement->rotation, "rotation", error))
        return false;
    placement->rotation = dquat_unit(placement->rotation);
    return true;
}
