// Bounding-volume trees over meshes, for exact queries between two of them outside any world.
// A tree never changes, so threads may share it.
#ifndef CAROM_TREE_H
#define CAROM_TREE_H

#include "carom/types.h"

CAROM_BEGIN_DECLARATIONS

typedef struct carom_tree carom_tree;

typedef enum {
    CAROM_TREE_OCTREE, // spheres
    CAROM_TREE_MEDIAL, // spheres
    CAROM_TREE_AABB,
    CAROM_TREE_KDOP,
    CAROM_TREE_OBB, // the fastest to query
} carom_tree_type;

// A sphere tree has `depth` levels under its root by its own method (at most 6 by octree and 4 from the medial axis)
// and plain bounding spheres from there down; a box tree ignores it. Retains the mesh. Returns NULL on failure.
carom_tree *carom_tree_create(carom_mesh *mesh, carom_tree_type type, uint32_t depth, carom_error *error);
void carom_tree_destroy(carom_tree *tree);

// The mean size of a half's box over its parent's, on each axis. Tests grow as triangles^lg(4·x·y·z).
carom_vector carom_tree_alpha(const carom_tree *tree);

// A k-DOP's slabs lie across x, y, z; x+y, x−y, y+z, y−z, z+x, z−x; and x+y+z, x+y−z, x−y+z, x−y−z.
#define CAROM_KDOP_SLABS 13

// In the mesh's coordinates. What does not apply to the tree's type is zero.
typedef struct {
    carom_vector center;
    double radius;                     // of a sphere
    carom_vector half_axes[3];         // of a box, or of a k-DOP's first three slabs
    double slabs[CAROM_KDOP_SLABS][2]; // the least and the greatest value of each sum in a k-DOP
} carom_tree_volume;

// The volumes of a level, which cover the surface: at most 8^level, as a node has up to 8 children and a leaf stands
// for itself on all deeper levels. Returns their number, and writes the first `capacity` of them.
size_t carom_tree_level(const carom_tree *tree, uint32_t level, carom_tree_volume *volumes, size_t capacity);

typedef enum { CAROM_QUERY_HIT, CAROM_QUERY_PAIRS, CAROM_QUERY_DISTANCE } carom_tree_query;

typedef struct {
    bool hit;        // the surfaces meet
    bool certain;    // false if the budget ran out, and the answer is a guess
    uint64_t pairs;  // of triangles that meet
    double distance; // between the surfaces
    double time;     // of a sweep's first touch, from 0 to 1; 1 if there is none
    uint64_t volume_tests, triangle_tests;
    uint64_t volume_updates; // volumes that were moved to the other tree's frame
} carom_tree_answer;

// Asks about b at a pose in a's frame, in at most `budget` volume tests (0 for no limit). The trees are of one type.
carom_status carom_tree_collide(const carom_tree *a, const carom_tree *b, carom_pose placement, carom_tree_query query,
                                uint64_t budget, carom_tree_answer *answer, carom_error *error);

// The same for the first touch as b moves along the shortest screw between two poses.
carom_status carom_tree_sweep(const carom_tree *a, const carom_tree *b, carom_pose from, carom_pose to, uint64_t budget,
                              carom_tree_answer *answer, carom_error *error);

CAROM_END_DECLARATIONS

#endif
