#include "collision/contacts/contacts.h"

#include "base/random.h"
#include "base/sort.h"

bool bodies_meet_so(const BodySet *bodies, uint32_t a, uint32_t b, Meeting meeting)
{
    const BodyTraits *of_a = body_traits_of(bodies, a), *of_b = body_traits_of(bodies, b);
    if (meeting == MEET_SOLIDS)
        return ((of_a->flags | of_b->flags) & (BODY_SENSOR | BODY_DYNAMIC)) == BODY_DYNAMIC;
    // A sensor sees what can move, and no other sensor. Two planes always meet, and have no contact to find.
    const BodyTraits *sensor = meeting == MEET_SENSOR_A ? of_a : of_b, *seen = meeting == MEET_SENSOR_A ? of_b : of_a;
    return sensor->flags & BODY_SENSES && !(seen->flags & BODY_SENSOR) &&
           seen->flags & (BODY_DYNAMIC | BODY_KINEMATIC) && minf(of_a->radius, of_b->radius) < PLANE_REACH;
}

static bool either_senses(const BodySet *bodies, uint32_t a, uint32_t b)
{
    return bodies_meet_so(bodies, a, b, MEET_SENSOR_A) || bodies_meet_so(bodies, a, b, MEET_SENSOR_B);
}

bool bodies_may_meet(const BodySet *bodies, uint32_t a, uint32_t b)
{
    const BodyAdjacency *of_a = &bodies->adjacency.items[a], *of_b = &bodies->adjacency.items[b];
    return of_a->group & of_b->mask && of_b->group & of_a->mask &&
           (bodies_meet_so(bodies, a, b, MEET_SOLIDS) || either_senses(bodies, a, b));
}

bool takes_side_b(const BodySet *bodies, uint32_t body, uint32_t other)
{
    const BodyTraits *mine = &bodies->traits.items[body], *theirs = &bodies->traits.items[other];
    if ((mine->flags ^ theirs->flags) & BODY_DYNAMIC)
        return mine->flags & BODY_DYNAMIC;
    return mine->radius != theirs->radius ? mine->radius < theirs->radius : body > other;
}

// The pairs of two blocks of bodies share a window of buckets, which stays in the cache however many others sleep.
static uint32_t *bucket_of(const ContactSet *contacts, uint32_t one, uint32_t other)
{
    enum { BLOCK = 1 << 10, WINDOW = 1 << 14 };
    uint32_t low = minu(one, other), high = maxu(one, other);
    uint64_t place = mix_bits(make_key(low / BLOCK, high / BLOCK)) + mix_bits(make_key(low, high)) % WINDOW;
    return &contacts->buckets.items[place & (contacts->buckets.count - 1)];
}

// What holds the contact's index, or the NONE that ends its chain.
static uint32_t *link_to(const ContactSet *contacts, uint32_t one, uint32_t other)
{
    uint32_t *constraint = bucket_of(contacts, one, other);
    for (; *constraint != NONE; constraint = &contacts->chains.items[*constraint]) {
        const Contact *contact = &contacts->pairs.items[*constraint];
        if ((contact->a == one && contact->b == other) || (contact->a == other && contact->b == one))
            break;
    }
    return constraint;
}

uint32_t contacts_find(const ContactSet *contacts, uint32_t one, uint32_t other)
{
    return contacts->buckets.count ? *link_to(contacts, one, other) : NONE;
}

static void chain_in(ContactSet *contacts, uint32_t index)
{
    uint32_t *bucket = bucket_of(contacts, contacts->pairs.items[index].a, contacts->pairs.items[index].b);
    contacts->chains.items[index] = *bucket;
    *bucket = index;
}

void contacts_rebuild_table(ContactSet *contacts)
{
    size_t size = 64;
    while (size < contacts->pairs.count)
        size *= 2;
    array_resize(&contacts->chains, contacts->pairs.count);
    array_resize(&contacts->buckets, size);
    memset(contacts->buckets.items, 0xff, size * sizeof *contacts->buckets.items);
    for (uint32_t block = 0; block < blocks_for(contacts->pairs.count); block++)
        contacts_list_block(contacts, block);
}

void contacts_unlist_block(ContactSet *contacts, uint32_t block)
{
    for (uint32_t index = block * SLOTS_A_BLOCK; index < minu((block + 1) * SLOTS_A_BLOCK, contacts->pairs.count);
         index++) {
        const Contact *contact = &contacts->pairs.items[index];
        if (contact->a != contact->b)
            *link_to(contacts, contact->a, contact->b) = contacts->chains.items[index];
    }
}

void contacts_list_block(ContactSet *contacts, uint32_t block)
{
    for (uint32_t index = block * SLOTS_A_BLOCK; index < minu((block + 1) * SLOTS_A_BLOCK, contacts->pairs.count);
         index++)
        if (contacts->pairs.items[index].a != contacts->pairs.items[index].b)
            chain_in(contacts, index);
}

void touch_body(BodySet *bodies, ContactSet *contacts, uint32_t body)
{
    block_stamps_touch(&bodies->stamps, body);
    edges_each (at, &contacts->edges, bodies->adjacency.items[body].first_contact)
        block_stamps_touch(&contacts->stamps, at / 2);
}

// The contact, its bodies, and its neighbours in their lists. NONE is past every block.
static void touch_links(ContactSet *contacts, BodySet *bodies, uint32_t index)
{
    block_stamps_touch(&contacts->stamps, index);
    block_stamps_touch(&bodies->stamps, contacts->pairs.items[index].a);
    block_stamps_touch(&bodies->stamps, contacts->pairs.items[index].b);
    for (uint32_t at = 2 * index; at < 2 * index + 2; at++) {
        block_stamps_touch(&contacts->stamps, contacts->edges.items[at].next / 2);
        block_stamps_touch(&contacts->stamps, contacts->edges.items[at].previous / 2);
    }
}

static void add_word_of_slots(ContactSet *contacts)
{
    uint32_t count = contacts->pairs.count + 64;
    array_reserve(&contacts->free_slots, count);
    bitset_cover(&contacts->awake, count);
    bitset_cover(&contacts->active, count);
    bitset_cover(&contacts->touching, count);
    for (uint32_t i = 1; i <= 64; i++) {
        array_push(&contacts->pairs, (Contact){.first_manifold = NONE});
        array_add_zero(&contacts->hints);
        array_add_zero(&contacts->edges);
        array_add_zero(&contacts->edges);
        array_push(&contacts->free_slots, count - i);
    }
    array_resize(&contacts->chains, count);
    if (count > contacts->buckets.count)
        contacts_rebuild_table(contacts);
}

uint32_t contacts_take_slot(ContactSet *contacts)
{
    if (contacts->free_slots.count == 0)
        add_word_of_slots(contacts);
    return array_pop(&contacts->free_slots);
}

uint32_t contact_flags(const BodySet *bodies, uint32_t a, uint32_t b)
{
    uint32_t either = bodies->traits.items[a].flags | bodies->traits.items[b].flags;
    bool solids =
        body_shape(bodies, a)->category == CATEGORY_CONVEX && body_shape(bodies, b)->category == CATEGORY_CONVEX;
    return (bodies_meet_so(bodies, a, b, MEET_SOLIDS) ? 0 : CONTACT_SENSOR) |
           (either_senses(bodies, a, b) ? CONTACT_SENSES : 0) | (either & BODY_SECTIONED ? CONTACT_SECTIONED : 0) |
           (either & BODY_COMPLIANT ? CONTACT_COMPLIANT : 0) | (solids ? 0 : CONTACT_CONCAVE) |
           (body_shape(bodies, a)->has_concave || body_shape(bodies, b)->has_concave ? CONTACT_MESH : 0);
}

uint32_t contacts_add(ContactSet *contacts, BodySet *bodies, uint32_t one, uint32_t other, bool joined)
{
    assert(one != other && bodies_may_meet(bodies, one, other));
    assert(contacts_find(contacts, one, other) == NONE);
    uint32_t b = takes_side_b(bodies, one, other) ? one : other, a = one ^ other ^ b;
    uint32_t flags = contact_flags(bodies, a, b) | (joined ? CONTACT_JOINED : 0);
    uint32_t index = contacts_take_slot(contacts);
    contacts->hints.items[index] = (SimplexCache){0};
    contacts->pairs.items[index] = (Contact){.a = a, .b = b, .first_manifold = NONE, .flags = (uint16_t)flags};
    chain_in(contacts, index);
    edge_attach(&contacts->edges, 2 * index, &bodies->adjacency.items[a].first_contact);
    edge_attach(&contacts->edges, 2 * index + 1, &bodies->adjacency.items[b].first_contact);
    touch_links(contacts, bodies, index);
    bitset_put(&contacts->awake, index, bitset_has(&bodies->awake, a) || bitset_has(&bodies->awake, b));
    return index;
}

void contacts_remove(ContactSet *contacts, BodySet *bodies, uint32_t index)
{
    assert(contacts->pairs.items[index].a != contacts->pairs.items[index].b);
    Contact *contact = &contacts->pairs.items[index];
    touch_links(contacts, bodies, index);
    contacts_set_manifolds(contacts, index, NULL, 0);
    *link_to(contacts, contact->a, contact->b) = contacts->chains.items[index];
    edge_detach(&contacts->edges, 2 * index, &bodies->adjacency.items[contact->a].first_contact);
    edge_detach(&contacts->edges, 2 * index + 1, &bodies->adjacency.items[contact->b].first_contact);
    *contact = (Contact){.first_manifold = NONE};
    bitset_remove(&contacts->awake, index);
    bitset_remove(&contacts->touching, index);
    array_push(&contacts->free_slots, index);
}

static uint32_t take_manifold(ContactSet *contacts)
{
    if (contacts->free_manifolds.count)
        return array_pop(&contacts->free_manifolds);
    (void)array_add(&contacts->manifolds);
    array_reserve(&contacts->free_manifolds, contacts->manifolds.count);
    return contacts->manifolds.count - 1;
}

void contacts_set_manifolds(ContactSet *contacts, uint32_t index, const Manifold *manifolds, uint32_t count)
{
    Contact *contact = &contacts->pairs.items[index];
    manifolds_each (at, contacts, contact) {
        block_stamps_touch(&contacts->manifold_stamps, at);
        array_push(&contacts->free_manifolds, at);
    }
    contact->first_manifold = NONE;
    for (uint32_t i = count; i-- > 0;) {
        assert(manifolds[i].count >= 1 && manifolds[i].count <= MAX_MANIFOLD_POINTS);
        uint32_t slot = take_manifold(contacts);
        block_stamps_touch(&contacts->manifold_stamps, slot);
        contacts->manifolds.items[slot] = manifolds[i];
        contacts->manifolds.items[slot].next = contact->first_manifold;
        contact->first_manifold = slot;
    }
    contact->points = count == 1 ? (uint16_t)manifolds->count : 0;
    bitset_put(&contacts->active, index, count > 0);
}

void contacts_free(ContactSet *contacts)
{
    array_free(&contacts->pairs);
    array_free(&contacts->hints);
    array_free(&contacts->edges);
    array_free(&contacts->manifolds);
    array_free(&contacts->free_slots);
    array_free(&contacts->free_manifolds);
    array_free(&contacts->awake);
    array_free(&contacts->active);
    array_free(&contacts->touching);
    array_free(&contacts->stamps.of_blocks);
    array_free(&contacts->manifold_stamps.of_blocks);
    array_free(&contacts->buckets);
    array_free(&contacts->chains);
}
