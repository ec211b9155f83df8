// The adjacency lists that lead from a body to its contacts or joints. An edge is one end of a contact or a joint, and
// its index is twice the slot, plus 1 at body b's end.
#pragma once

#include <assert.h>

#include "base/array.h"

typedef struct {
    uint32_t next, previous;
} Edge;

typedef ARRAY(Edge) EdgeArray;

static inline void edge_attach(EdgeArray *edges, uint32_t index, uint32_t *first)
{
    assert(index < edges->count && index != *first);
    edges->items[index] = (Edge){*first, NONE};
    if (*first != NONE)
        edges->items[*first].previous = index;
    *first = index;
}

static inline void edge_detach(EdgeArray *edges, uint32_t index, uint32_t *first)
{
    assert(index < edges->count);
    assert((edges->items[index].previous == NONE) == (*first == index));
    Edge gone = edges->items[index];
    *(gone.previous == NONE ? first : &edges->items[gone.previous].next) = gone.next;
    if (gone.next != NONE)
        edges->items[gone.next].previous = gone.previous;
}

// `at / 2` is the contact's or the joint's slot. The loop's body must not detach anything.
#define edges_each(at, edges, first) for (uint32_t at = (first); (at) != NONE; (at) = (edges)->items[at].next)
