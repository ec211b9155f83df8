// Checks of the contacts, their manifolds, and the lists that lead to them from their bodies.
#include "snapshot/validation/lists.h"
#include "snapshot/validation/numbers.h"
#include "snapshot/validation/validation.h"

static bool is_vacant(const void *contacts, uint32_t index)
{
    const Contact *contact = &((const ContactSet *)contacts)->pairs.items[index];
    return contact->a == contact->b;
}

static uint32_t body_at(const void *contacts, uint32_t at)
{
    return is_vacant(contacts, at / 2) ? NONE : contact_partner(contacts, at ^ 1);
}

static bool arrays_agree(const ContactSet *contacts)
{
    uint32_t slots = contacts->pairs.count;
    return slots % 64 == 0 && contacts->hints.count == slots && contacts->edges.count == 2 * (uint64_t)slots &&
           set_fits(&contacts->awake, slots) && set_fits(&contacts->active, slots) &&
           set_fits(&contacts->touching, slots) && lists_vacancies(&contacts->free_slots, slots, is_vacant, contacts);
}

// The kernels read the travel of a vacant pair's bodies too, so those must be the first.
static bool vacancy_is_clear(const ContactSet *contacts, uint32_t index)
{
    const Contact *contact = &contacts->pairs.items[index];
    return contact->a == 0 && contact->first_manifold == NONE && !bitset_has(&contacts->awake, index) &&
           !bitset_has(&contacts->active, index) && !bitset_has(&contacts->touching, index);
}

static bool names_vertices_of(const Convex *solid, const uint8_t *vertices, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (vertices[i] >= (solid->kind == CONVEX_HULL ? solid->hull->vertex_count : 8))
            return false;
    return true;
}

// A hint has the solid of the later kind first.
static bool hint_is_valid(const SimplexCache *hint, const Convex *a, const Convex *b)
{
    bool swapped = a->kind < b->kind;
    return hint->count <= count_of(hint->of_a) && names_vertices_of(swapped ? b : a, hint->of_a, hint->count) &&
           names_vertices_of(swapped ? a : b, hint->of_b, hint->count);
}

static bool pair_is_valid(const BodySet *bodies, const ContactSet *contacts, uint32_t index)
{
    const Contact *contact = &contacts->pairs.items[index];
    uint32_t a = contact->a, b = contact->b;
    if (!is_live_body(bodies, a) || !is_live_body(bodies, b) || !bodies_may_meet(bodies, a, b) ||
        !takes_side_b(bodies, b, a) || isnan(contact->motion_bound) ||
        (contact->flags & ~(CONTACT_INSIDE | CONTACT_JOINED | CONTACT_TRACKED)) != contact_flags(bodies, a, b) ||
        !overlaps_are_possible(bodies, contact) ||
        bitset_has(&contacts->awake, index) != (is_awake_body(bodies, a) || is_awake_body(bodies, b)))
        return false;
    return contact->flags & CONTACT_CONCAVE ||
           ((is_zeroed(&contact->axis, sizeof contact->axis) || is_unit(vec3_length_squared(contact->axis))) &&
            hint_is_valid(&contacts->hints.items[index], &body_shape(bodies, a)->solid, &body_shape(bodies, b)->solid));
}

static bool manifold_is_valid(const Manifold *manifold)
{
    return manifold->count >= 1 && manifold->count <= MAX_MANIFOLD_POINTS &&
           are_finite(manifold, offsetof(Manifold, count)) && are_finite(&manifold->surface_velocity, sizeof(Vec3)) &&
           is_unit(vec3_length_squared(manifold->normal));
}

static bool chain_is_valid(const ContactSet *contacts, uint32_t index, Bitset *seen)
{
    const Contact *contact = &contacts->pairs.items[index];
    uint32_t length = 0;
    manifolds_each (at, contacts, contact) {
        if (!mark_once(seen, contacts->manifolds.count, at) || !manifold_is_valid(&contacts->manifolds.items[at]))
            return false;
        length++;
    }
    return bitset_has(&contacts->active, index) == (length > 0) && !(length && contact->flags & CONTACT_SENSOR) &&
           contact->points == (length == 1 ? contacts->manifolds.items[contact->first_manifold].count : 0);
}

// Each belongs to one pair, or is free.
static bool manifolds_are_valid(const ContactSet *contacts)
{
    Bitset seen = {0};
    bool sound = true;
    for (uint32_t index = 0; sound && index < contacts->pairs.count; index++)
        sound = chain_is_valid(contacts, index, &seen);
    array_each (const uint32_t, at, &contacts->free_manifolds)
        sound = sound && mark_once(&seen, contacts->manifolds.count, *at);
    sound = sound && bitset_count(&seen) == contacts->manifolds.count;
    array_free(&seen);
    return sound;
}

static bool pairs_are_distinct(ContactSet *contacts)
{
    contacts_rebuild_table(contacts);
    for (uint32_t index = 0; index < contacts->pairs.count; index++) {
        const Contact *contact = &contacts->pairs.items[index];
        if (!is_vacant(contacts, index) && contacts_find(contacts, contact->a, contact->b) != index)
            return false;
    }
    return true;
}

bool contacts_are_valid(const WorldState *state)
{
    const BodySet *bodies = state->bodies;
    ContactSet *contacts = state->contacts;
    if (!arrays_agree(contacts))
        return false;
    for (uint32_t index = 0; index < contacts->pairs.count; index++)
        if (!(is_vacant(contacts, index) ? vacancy_is_clear(contacts, index) : pair_is_valid(bodies, contacts, index)))
            return false;
    size_t listed = 0;
    for (uint32_t body = 0; body < bodies->traits.count; body++)
        if (is_live_body(bodies, body) && !edges_hold(&contacts->edges, bodies->adjacency.items[body].first_contact,
                                                      body, body_at, contacts, &listed))
            return false;
    return listed == 2 * (size_t)(contacts->pairs.count - contacts->free_slots.count) &&
           manifolds_are_valid(contacts) && pairs_are_distinct(contacts);
}
