// The parts of the glTF 2.0 reader: the JSON document, its buffers, accessors and primitives. Binary data is decoded
// when first used, so textures, normals and animations cost nothing. A function that fails sets the soup's error.
#pragma once

#include "protocol/encoding/value.h"
#include "server/import/gltf/draco.h"
#include "server/import/gltf/read.h"

typedef struct {
    const uint8_t *bytes; // NULL until it is loaded
    size_t size;
} GltfSpan;

// `count` elements of `width` numbers each.
typedef struct {
    double *numbers; // NULL until it is decoded
    uint32_t count, width;
} GltfAccessor;

enum { GLTF_JOINTS_PER_SET = 4, GLTF_JOINT_SET_LIMIT = 8 };

// Primitives often share one large accessor, so each keeps only the vertices that its triangles use.
typedef struct {
    const Value *json;
    carom_triangle *triangles; // of indices into `elements`
    uint32_t *elements;        // for each vertex, its index in the attributes' accessors
    uint32_t triangle_count, vertex_count;
    GltfAccessor positions, joints[GLTF_JOINT_SET_LIMIT], weights[GLTF_JOINT_SET_LIMIT];
    unsigned joint_set_count;
} GltfPrimitive;

typedef struct {
    GltfPrimitive *primitives; // NULL until it is loaded
    uint32_t primitive_count;  // of those that have triangles
} GltfMesh;

typedef struct {
    const MeshInput *input;
    Soup *soup;
    Arena arena;
    bool is_version_1; // which is a different format, so nothing below is set
    const Value *root;
    GltfSpan binary_chunk; // of a GLB file

    // These have an item for each in the document's list of the same name.
    GltfSpan *buffers, *views;
    GltfAccessor *accessors;
    GltfMesh *meshes;

    ARRAY(uint32_t) vertex_of_element; // scratch; all NONE between uses
} Gltf;

// document.c

// Parses the JSON or GLB container.
bool gltf_open(Gltf *gltf);

// Fails by name if the file requires an extension that could change its geometry and that we do not read.
bool gltf_check_extensions(Gltf *gltf);

// 0 unless `list` is an array.
uint32_t gltf_length(const Value *list);

// NULL if the object has no such extension.
const Value *gltf_extension(const Value *object, const char *name);

// Reads a whole number below NONE. With a `fallback` of NONE the key is required.
bool gltf_read_integer(Gltf *gltf, const Value *object, const char *key, uint32_t fallback, uint32_t *integer);

// Reads a list of exactly `count` numbers. If the key is absent, `numbers` stay as they are.
bool gltf_read_numbers(Gltf *gltf, const Value *object, const char *key, uint32_t count, double *numbers);

// Returns the object that `reference` indexes in the top-level list, or NULL.
const Value *gltf_follow(Gltf *gltf, const char *list, const Value *reference, uint32_t *index);

// Says where the error lies, such as "accessors[3]", unless an inner place is known. Returns false.
bool gltf_fail_in(Gltf *gltf, const char *list, uint32_t index);

// Returns zeroed memory that counts against the limit on expansion, or NULL.
void *gltf_allocate(Gltf *gltf, size_t count, size_t size);

// buffers.c

// Loads a buffer view, and decompresses it if it has meshopt compression.
bool gltf_load_view(Gltf *gltf, const Value *reference, GltfSpan *span, uint32_t *stride);

// accessors.c

// Decodes an accessor whose elements must have `width` numbers.
bool gltf_load_accessor(Gltf *gltf, const Value *reference, uint32_t width, GltfAccessor *accessor);

// The same for an accessor whose data is the attribute `id` of a Draco mesh.
bool gltf_load_draco_accessor(Gltf *gltf, const Value *reference, uint32_t width, DracoMesh *draco, uint32_t id,
                              GltfAccessor *accessor);

// primitives.c

// Loads the triangles of a mesh. Points and lines are left out.
const GltfMesh *gltf_load_mesh(Gltf *gltf, const Value *json, uint32_t index);

// deform.c

// The joint matrices of a skin, which take a vertex to the scene's frame. `count` is 0 for no skin.
typedef struct {
    Affine *matrices;
    uint32_t count;
} GltfPalette;

// Writes the primitive's vertices, after its morph targets at `weights` (a list, or NULL) and then its skin.
bool gltf_deform(Gltf *gltf, const GltfPrimitive *primitive, const Value *weights, GltfPalette palette,
                 carom_vector *vertices);
