#include "query/mesh_tree/traversal.h"

#include "base/error.h"
#include "base/random.h"
#include "base/sort.h"
#include "bvh/cost_model.h"

// Volumes are stored and tested in single precision, so gaps are padded by this share of the largest coordinate.
static const double ROUNDING = 16 * FLT_EPSILON;
static const double MAX_PLACEMENT = 1e12;
enum { RECENT_PAIRS = 512 };

// Pending work on two volumes that are within reach: to open the larger, or to test two triangles.
typedef struct {
    uint32_t side;    // the tree whose child this is
    uint32_t child;   // a node, or TREE_LEAF with a triangle
    uint32_t against; // in the other tree: a slot, or a triangle
    float rank;       // the gap if it is positive, and otherwise minus the expected work; the least goes first
} Task;

typedef struct {
    const carom_tree *trees[2];
    TreeView views[2]; // of the other tree, from each
    Dmat3 rotation;
    Dvec3 translation;
    float padding;
    bool has_cut_triangles;
    uint64_t recent[RECENT_PAIRS]; // the pairs tested lately, by hash; used only with cut triangles
} TraversalFrame;

static void set_view(TreeView *view, const VolumeKind *kind, Dmat3 rotation, Dvec3 translation)
{
    view->rotation = (Mat3){narrow(rotation.x), narrow(rotation.y), narrow(rotation.z)};
    view->translation = narrow(translation);
    if (kind->prepare)
        kind->prepare(view);
}

static void begin_frame(TraversalFrame *frame, const carom_tree *a, const carom_tree *b, Pose placement)
{
    Dvec3 offset = dvec3_sub(pose_apply(placement, mesh_middle(b->mesh)), mesh_middle(a->mesh));
    frame->trees[0] = a;
    frame->trees[1] = b;
    frame->rotation = dmat3_from_rotation(placement.rotation);
    frame->translation = placement.position;
    frame->padding = (float)(ROUNDING * (dvec3_length(offset) + (mesh_size(a->mesh) + mesh_size(b->mesh)) / 2));
    frame->has_cut_triangles = a->has_cut_triangles || b->has_cut_triangles;
    if (frame->has_cut_triangles)
        memset(frame->recent, 0, sizeof frame->recent);
    Dmat3 inverse = dmat3_transpose(frame->rotation);
    set_view(&frame->views[0], a->kind, frame->rotation, offset);
    set_view(&frame->views[1], a->kind, inverse, dvec3_negate(dmat3_apply(inverse, offset)));
}

static uint64_t pair_key(Task leaves)
{
    return leaves.side ? make_key(leaves.against, leaves.child) : make_key(leaves.child, leaves.against);
}

// Two large triangles that were cut into many pieces come up as a pair again and again, so a small cache skips most
// repeats.
static bool is_repeat(TraversalFrame *frame, uint64_t key)
{
    uint64_t *entry = &frame->recent[mix_bits(key) % RECENT_PAIRS];
    bool repeat = *entry == key;
    *entry = key;
    return repeat;
}

static TrianglePair place_triangles(const TraversalFrame *frame, uint64_t key)
{
    uint32_t a = (uint32_t)(key >> 32) & ~TREE_LEAF, b = (uint32_t)key & ~TREE_LEAF;
    TrianglePair pair = {{a, b}, {mesh_triangle(frame->trees[0]->mesh, a), mesh_triangle(frame->trees[1]->mesh, b)}};
    for (Dvec3 *corner = pair.faces[1].corners; corner < pair.faces[1].corners + 3; corner++)
        *corner = dvec3_add(dmat3_apply(frame->rotation, *corner), frame->translation);
    return pair;
}

// Returns how many of the keys are greater. Ranking by counting sorts a few keys with no branch to mispredict.
static inline int count_above(const int32_t *keys, int32_t key)
{
    int count = 0;
    for (int lane = 0; lane < TREE_WIDTH; lane++)
        count += keys[lane] > key;
    return count;
}

// A large tree does not fit in the cache, so a child is fetched as soon as it is stacked.
static inline __attribute__((always_inline)) void prefetch(const carom_tree *tree, uint32_t child)
{
    enum { LINE = 64 };
    if (child & TREE_LEAF) {
        __builtin_prefetch(&tree->mesh->triangles[child & ~TREE_LEAF]);
        return;
    }
    __builtin_prefetch(&tree->nodes[child]);
    __builtin_prefetch(&tree->nodes[child].count);
    for (size_t offset = 0; offset < tree->kind->size; offset += LINE)
        __builtin_prefetch((const char *)tree_volumes(tree, child) + offset);
}

// Tests a node's children against the other volume, and stacks a task for each within reach, the best on top.
static Task *open_node(const TraversalFrame *frame, Task opening, float reach, Task *top)
{
    assert(opening.side <= 1 && !(opening.child & TREE_LEAF));
    const carom_tree *own = frame->trees[opening.side], *other = frame->trees[!opening.side];
    uint32_t their_index = opening.against / TREE_WIDTH, their_lane = opening.against % TREE_WIDTH;
    const TreeNode *node = &own->nodes[opening.child], *theirs = &other->nodes[their_index];
    float gaps[TREE_WIDTH], ranks[TREE_WIDTH];
    own->kind->gaps(tree_volumes(own, opening.child), tree_volumes(other, their_index), (int)their_lane,
                    &frame->views[opening.side], gaps);
    uint32_t mask = lanes_within(gaps, node->count, reach), their_child = theirs->children[their_lane];
    if (!mask)
        return top;
    float their_size = theirs->size[their_lane], their_work = theirs->work[their_lane];
    int32_t keys[TREE_WIDTH];
    for (int lane = 0; lane < TREE_WIDTH; lane++) {
        float overlap = maxf(-gaps[lane], 0) / (node->size[lane] + their_size + frame->padding);
        ranks[lane] = maxf(gaps[lane], 0) - pair_work(node->work[lane], their_work, overlap);
        int32_t key = (int32_t)(float_key(ranks[lane]) / 2 / TREE_WIDTH * TREE_WIDTH) + lane;
        keys[lane] = ((gaps[lane] <= reach) & (lane < (int)node->count)) ? key : -1;
    }
    Task *siblings = top;
    for (; mask; top++) {
        int lane = take_lane(&mask);
        uint32_t child = node->children[lane];
        bool open_theirs = (their_child < TREE_LEAF) & ((child >= TREE_LEAF) | (their_size > node->size[lane]));
        uint32_t against = child < TREE_LEAF ? opening.against : their_child;
        siblings[count_above(keys, keys[lane])] =
            (Task){opening.side ^ open_theirs, open_theirs ? their_child : child,
                   open_theirs ? TREE_WIDTH * opening.child + lane : against, ranks[lane]};
        prefetch(own, child);
    }
    return top;
}

static float expected_work(const Task *tasks, const Task *last)
{
    float work = 0;
    for (; tasks <= last; tasks++)
        work -= minf(tasks->rank, 0);
    return work;
}

static uint32_t some_leaf(const carom_tree *tree, uint32_t child)
{
    while (!(child & TREE_LEAF))
        child = tree->nodes[child].children[tree->nodes[child].count / 2];
    return child;
}

// Picks two triangles from under a task, with no test.
static Task skip_to_leaves(const TraversalFrame *frame, Task opening)
{
    const carom_tree *other = frame->trees[!opening.side];
    uint32_t theirs = other->nodes[opening.against / TREE_WIDTH].children[opening.against % TREE_WIDTH];
    return (Task){opening.side, some_leaf(frame->trees[opening.side], opening.child), some_leaf(other, theirs), 0};
}

static float padded(const TraversalFrame *frame, double reach)
{
    return (float)mind(reach * (1 + ROUNDING), FLT_MAX / 2) + frame->padding;
}

WIDE_CLONES bool traverse(Traversal *traversal, Pose placement, double reach, PairVisitor *visit, void *context)
{
    TraversalFrame frame;
    begin_frame(&frame, traversal->trees[0], traversal->trees[1], placement);
    carom_tree_answer *counts = traversal->counts;
    float limit = padded(&frame, reach);
    Task stack[2 * TREE_DEPTH * TREE_WIDTH];
    stack[0] = (Task){0}; // which tests the roots
    for (Task *top = stack + 1; top > stack;) {
        assert(top <= stack + count_of(stack));
        Task next = *--top;
        if (next.rank > limit)
            continue;
        uint32_t tests = next.child & TREE_LEAF ? 0 : frame.trees[next.side]->nodes[next.child].count;
        bool spent = traversal->budget && counts->volume_tests + tests > traversal->budget;
        if (tests && !spent) {
            counts->volume_tests += tests;
            counts->volume_updates++;
            top = open_node(&frame, next, limit, top);
            continue;
        }
        uint64_t key = pair_key(spent ? skip_to_leaves(&frame, next) : next);
        if (frame.has_cut_triangles && !spent && is_repeat(&frame, key))
            continue;
        TrianglePair triangles = place_triangles(&frame, key);
        counts->triangle_tests++;
        reach = visit(context, &triangles, reach);
        if (reach < 0)
            break;
        if (spent) {
            traversal->work_left = expected_work(stack, top);
            return false;
        }
        limit = padded(&frame, reach);
    }
    return true;
}

bool check_placement(const Traversal *traversal, Pose *placement, carom_error *error)
{
    if (traversal->trees[0]->kind != traversal->trees[1]->kind) {
        error_set(error, CAROM_ERROR_INVALID, "tree", "must have the same kind of volume for both meshes");
        return false;
    }
    if (!check_pose(*placement, MAX_PLACEMENT, error))
        return false;
    placement->rotation = dquat_unit(placement->rotation);
    return true;
}
