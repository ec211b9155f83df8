// What several things in a world may share: a shape that is no primitive, a mesh, or a `data` value. Assets are
// immutable and counted by reference, so snapshots on any thread may hold them.
#pragma once

#include <stdatomic.h>

#include "carom/shape.h"
#include "protocol/base/buffer.h"
#include "protocol/base/digest.h"
#include "protocol/encoding/value.h"

typedef enum { ASSET_SHAPE, ASSET_MESH, ASSET_DATA } AssetType;

typedef struct SharedAsset {
    atomic_uint references;
    AssetType type;
    Digest key;                // equal for equal content, so that sharing does not depend on how a thing arrived
    uint64_t bytes, triangles; // its own footprint and triangles, without its children's
    uint64_t text;             // the bytes that a hello spends on it for each thing that uses it, children included
    bool has_triangles;        // itself or in a child

    carom_shape *shape;                   // retained
    ARRAY(struct SharedAsset *) children; // a mesh shape's mesh, or a compound's parts that are no primitives
    EncodedValue data;                    // a copy
} SharedAsset;

// Returns a world's asset with that key, or NULL.
typedef SharedAsset *AssetFinder(const void *context, const Digest *key);

typedef struct {
    AssetFinder *find;
    const void *context;
} AssetSource;

// Each returns a new reference to the source's asset with equal content, or else to a new asset. A body should be given
// the asset's shape, so that equal shapes are one in memory. They return NULL for a primitive and for no data.
SharedAsset *asset_of_shape(AssetSource source, carom_shape *shape);
SharedAsset *asset_of_data(AssetSource source, EncodedValue data);

// It does not retain the mesh.
SharedAsset *asset_of_mesh(const carom_mesh *mesh);

// A world has one copy of a mesh for each name, so the key is its address.
Digest asset_key_of_mesh(const carom_mesh *mesh);

// Both accept NULL.
SharedAsset *asset_retain(SharedAsset *asset);
void asset_release(SharedAsset *asset);
