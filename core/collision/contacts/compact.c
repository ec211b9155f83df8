// Gives back the slots that a passing flood of contacts left vacant. Every snapshot would otherwise copy them for ever.
#include "collision/contacts/contacts.h"

bool contacts_are_sparse(const ContactSet *contacts)
{
    uint64_t slots = (uint64_t)contacts->pairs.count + contacts->manifolds.count;
    uint64_t used = slots - contacts->free_slots.count - contacts->free_manifolds.count;
    return slots >= MIN_SLOTS_TO_COMPACT && used * SPARSE_RATIO < slots;
}

static uint32_t moved_edge(const IndexArray *new_slots, uint32_t edge)
{
    assert(edge == NONE || (new_slots->items && edge / 2 < new_slots->count));
    return edge == NONE ? NONE : 2 * new_slots->items[edge / 2] + edge % 2;
}

static void copy_contact(ContactSet *to, uint32_t slot, const ContactSet *from, uint32_t index)
{
    assert(slot < to->pairs.count && to->pairs.items);
    to->pairs.items[slot] = from->pairs.items[index];
    to->hints.items[slot] = from->hints.items[index];
    bitset_put(&to->awake, slot, bitset_has(&from->awake, index));
    bitset_put(&to->active, slot, bitset_has(&from->active, index));
    bitset_put(&to->touching, slot, bitset_has(&from->touching, index));
    if (from->pairs.items[index].first_manifold != NONE)
        to->pairs.items[slot].first_manifold = to->manifolds.count;
    manifolds_each (at, from, &from->pairs.items[index]) {
        Manifold manifold = from->manifolds.items[at];
        manifold.next = manifold.next == NONE ? NONE : to->manifolds.count + 1;
        array_push(&to->manifolds, manifold);
    }
}

void contacts_compact(ContactSet *contacts, BodySet *bodies)
{
    ContactSet compact = {0};
    IndexArray new_slots = {0};
    array_each (const Contact, contact, &contacts->pairs)
        array_push(&new_slots, contact->a == contact->b ? NONE : contacts_take_slot(&compact));
    for (uint32_t index = 0; index < new_slots.count; index++) {
        uint32_t slot = new_slots.items[index];
        if (slot == NONE)
            continue;
        copy_contact(&compact, slot, contacts, index);
        for (uint32_t side = 0; side < 2; side++) {
            Edge edge = contacts->edges.items[2 * index + side];
            compact.edges.items[2 * slot + side] =
                (Edge){moved_edge(&new_slots, edge.next), moved_edge(&new_slots, edge.previous)};
        }
    }
    array_reserve(&compact.free_manifolds, compact.manifolds.count);
    contacts_rebuild_table(&compact);
    for (uint32_t body = 0; body < bodies->adjacency.count; body++)
        if (body_id(bodies, body))
            bodies->adjacency.items[body].first_contact =
                moved_edge(&new_slots, bodies->adjacency.items[body].first_contact);
    bodies->stamps.of_blocks.count = 0;
    array_free(&new_slots);
    contacts_free(contacts);
    *contacts = compact;
}
