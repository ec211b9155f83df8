// The state of writing one scene or fragment. Shapes name their meshes as they are written, and the meshes follow.
#pragma once

#include "carom/shape.h"
#include "protocol/base/table.h"
#include "protocol/scene/mesh_list.h"

typedef enum {
    FOR_VIEWERS,  // shapes come with triangles to draw
    FOR_SAVING,   // a scene that stands alone
    FOR_STORING,  // meshes are given by digest
    FOR_MATCHING, // what a shape refers to is given by address, so that equal shapes have equal bytes
} writing_purpose;

typedef struct {
    const carom_shape *source;
    char name[sizeof(digest) + 1];
    carom_surface surface;
    bool is_known; // to the viewers, so it need not be sent
} drawing;

typedef struct scene_writing {
    writing_purpose purpose;
    const mesh_list *named; // the world's meshes
    mesh_list meshes;       // those to write
    bool shape_is_known;    // the viewers have the drawings of the shape being written
    LIST(drawing *) drawings;
    table drawing_index; // by source, and by name
} scene_writing;

// The name of a mesh; one that the world has no name for is given one, and is written with the others.
const char *name_mesh(scene_writing *writing, carom_mesh *mesh);

// The name of the triangles that draw a shape.
const char *name_drawing(scene_writing *writing, const carom_shape *shape);

void write_triangles(writer *out, carom_surface surface);
void write_mesh(writer *out, const named_mesh *entry, writing_purpose purpose);

// Writes the key `meshes` into an open map.
void write_meshes(scene_writing *writing, writer *out);

void scene_writing_free(scene_writing *writing);
