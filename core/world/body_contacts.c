// Lists what touches one body, and with what force.
#include "base/error.h"
#include "world/world.h"

typedef struct {
    const carom_world *world;
    uint32_t body;
    KeyArray others; // each one's id, and its contact or NONE for a soft body
    carom_contact *contacts;
    size_t capacity, count;
} ContactListing;

static void add(ContactListing *listing, carom_contact contact)
{
    if (listing->count++ < listing->capacity)
        listing->contacts[listing->count - 1] = contact;
}

// A speculative manifold, whose points are all apart and bear nothing, is left out.
static void add_manifold(ContactListing *listing, carom_id other, const Contact *pair, const Manifold *manifold)
{
    const BodySet *bodies = &listing->world->bodies;
    float slop = pair_slop(body_traits_of(bodies, pair->a), body_traits_of(bodies, pair->b));
    double least = INFINITY, load = 0, total = 0;
    for (uint32_t i = 0; i < manifold->count; i++) {
        least = mind(least, manifold->separations[i]);
        load += manifold->forces[i];
    }
    if (least > slop && manifold->impulse <= 0)
        return;
    Dvec3 moment = {0};
    for (uint32_t i = 0; i < manifold->count; i++) {
        double weight = load > 0 ? (double)manifold->forces[i] : manifold->separations[i] <= maxd(least, 0) + slop;
        moment = dvec3_add_scaled(moment, widen(manifold->anchors[i].offset), weight);
        total += weight;
    }
    assert(total > 0);
    Dvec3 normal = widen(manifold->normal);
    Dvec3 force_on_b =
        dvec3_add_scaled(widen(manifold->friction_force), normal, manifold->impulse * listing->world->settings.rate);
    double side = pair->b == listing->body ? 1 : -1;
    add(listing,
        (carom_contact){other, false, dvec3_add_scaled(bodies->motions.items[pair->b].center, moment, 1 / total),
                        dvec3_scale(normal, side), -least, dvec3_scale(force_on_b, side)});
}

static carom_status list_contacts(void *context)
{
    ContactListing *listing = context;
    const BodySet *bodies = &listing->world->bodies;
    const ContactSet *contacts = &listing->world->contacts;
    const SoftState *soft = &listing->world->soft.state;
    edges_each (at, &contacts->edges, bodies->adjacency.items[listing->body].first_contact)
        array_push(&listing->others, make_key(body_id(bodies, contact_partner(contacts, at)), at / 2));
    array_each (const uint64_t, pair, &soft->sensed)
        if ((carom_id)*pair == body_id(bodies, listing->body) && soft_find(soft, (carom_id)(*pair >> 32)) != NONE)
            array_push(&listing->others, make_key((carom_id)(*pair >> 32), NONE));
    sort_keys(listing->others.items, listing->others.count);
    array_each (const uint64_t, key, &listing->others) {
        carom_id other = (carom_id)(*key >> 32);
        const Contact *pair = (uint32_t)*key == NONE ? NULL : &contacts->pairs.items[(uint32_t)*key];
        if (!pair || pair->flags & CONTACT_INSIDE)
            add(listing, (carom_contact){other, .sensor = true});
        if (pair)
            manifolds_each (at, contacts, pair)
                add_manifold(listing, other, pair, &contacts->manifolds.items[at]);
    }
    return CAROM_OK;
}

carom_status carom_body_contacts(const carom_world *world, carom_id id, carom_contact *contacts, size_t capacity,
                                 size_t *count, carom_error *error)
{
    ContactListing listing = {world, find_body(world, id, "id", error), .contacts = contacts, .capacity = capacity};
    carom_status status = listing.body == NONE ? CAROM_ERROR_NOT_FOUND : guarded(list_contacts, &listing, error);
    *count = listing.count;
    array_free(&listing.others);
    return status;
}
