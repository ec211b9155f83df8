// The state of writing one scene or fragment. It collects the meshes that shapes name, which are written last.
#pragma once

#include "carom/shape.h"
#include "protocol/base/table.h"
#include "simulation/scene/mesh_list.h"

typedef enum {
    FOR_VIEWERS,  // shapes come with triangles to draw
    FOR_SAVING,   // a scene that stands alone
    FOR_REPLYING, // one thing, whose meshes are named but not written
    FOR_STORING,  // meshes are given by digest, and a shape or data that comes again by its index
    FOR_MATCHING, // what a shape refers to is given by address, so that equal shapes have equal bytes
} WritingPurpose;

typedef struct {
    const carom_shape *source;
    char name[sizeof(Digest) + 1];
    carom_surface surface;
    bool is_known; // the viewers have it, so it is not sent
} Drawing;

// Gives each address an index, in the order of writing.
typedef struct {
    Table indices;
    Arena keys;
} WrittenSet;

bool written_find(const WrittenSet *set, const void *address, size_t *index);
void written_add(WrittenSet *set, const void *address);

typedef struct SceneWriting {
    WritingPurpose purpose;
    const struct Sight *sight; // of its reader; NULL sees all
    bool lists_named;          // the named meshes that shapes use are added to those to write
    const MeshList *named;     // the world's meshes
    MeshList meshes;           // those to write
    bool shape_is_known;       // the viewers have the drawings of the shape being written
    ARRAY(Drawing *) drawings;
    Table drawing_index; // by source, and by name
    WrittenSet stored_shapes, stored_data;
} SceneWriting;

// Returns a mesh's name. A mesh that has none in the world is named by its digest, and added to those to write.
const char *name_mesh(SceneWriting *writing, carom_mesh *mesh);

// Returns the name under which viewers get the triangles that draw a shape.
const char *name_drawing(SceneWriting *writing, const carom_shape *shape);

void write_triangles(Writer *out, carom_surface surface);
void write_mesh(Writer *out, const NamedMesh *entry, WritingPurpose purpose);

// Writes the key `meshes` into an open map.
void write_meshes(SceneWriting *writing, Writer *out);

void scene_writing_free(SceneWriting *writing);
