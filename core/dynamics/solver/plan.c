#include "dynamics/solver/plan.h"

// A link's bucket is (colour * LEVELS + level) * LINK_KINDS + kind.
enum { BUCKETS_A_COLOR = LEVELS * LINK_KINDS, COLORS_A_ROUND = 64 };

static uint32_t guest_for(solve_plan *plan, island_set *found, uint32_t end, uint8_t level)
{
    uint32_t body = (end & ~IMMOVABLE) - 1, *latest = &plan->guests.items[body];
    const member *known = *latest < found->members.count ? &found->members.items[*latest] : NULL;
    if (!known || !known->guest || known->body != body || known->level != level) {
        *latest = found->members.count;
        array_push(&found->members, (member){.body = body, .level = level, .guest = true});
    }
    return IMMOVABLE | (*latest + 1);
}

// From here on, an immovable end holds one more than its guest's member.
static void invite_guests(solve_plan *plan, island_set *found)
{
    while (plan->guests.count < found->ends.count)
        array_push(&plan->guests, NONE);
    array_each (found_link, link, &found->links) {
        uint8_t level = found->members.items[minu(link->a, link->b)].level;
        link->bucket += level * LINK_KINDS;
        if (link->a > IMMOVABLE)
            link->a = guest_for(plan, found, link->a, level);
        if (link->b > IMMOVABLE)
            link->b = guest_for(plan, found, link->b, level);
    }
}

static range take_slots(uint32_t *next, uint32_t count)
{
    range taken = {*next, *next + (count + MAX_LANES - 1) / MAX_LANES * MAX_LANES};
    *next = taken.end;
    return taken;
}

static void assign_slots(solve_plan *plan, island_set *found)
{
    uint32_t counts[LEVELS][2] = {0}, next = MAX_LANES;
    array_each (member, entry, &found->members)
        entry->slot = counts[entry->level][entry->tumbles]++;
    for (int level = 0; level < LEVELS; level++) {
        plan->levels[level] = (level_plan){.steady = take_slots(&next, counts[level][0])};
        plan->levels[level].tumbling = take_slots(&next, counts[level][1]);
    }
    array_resize(&plan->members, next);
    memset(plan->members.items, 0xff, next * sizeof(uint32_t));
    for (uint32_t index = 0; index < found->members.count; index++) {
        member *entry = &found->members.items[index];
        entry->slot +=
            entry->tumbles ? plan->levels[entry->level].tumbling.begin : plan->levels[entry->level].steady.begin;
        plan->members.items[entry->slot] = index;
    }
}

// Gives the link the first of a round's colours that neither end has, or returns false if there is none. `spare` is a
// member that stands for every immovable end.
static inline bool color_link(found_link *link, uint64_t *used, uint32_t spare, uint32_t first_color, uint64_t *given)
{
    uint32_t a = minu(link->a, spare), b = minu(link->b, spare);
    uint64_t taken = used[a] | used[b], color = ~taken & (taken + 1);
    if (!color)
        return false;
    used[a] |= color;
    used[b] |= color;
    used[spare] = 0;
    *given |= color;
    link->bucket += (first_color + (uint32_t)__builtin_ctzll(color)) * BUCKETS_A_COLOR;
    return true;
}

// Returns how many colours there are. Only a body with very many links needs more than one round.
static uint32_t color_links(solve_plan *plan, island_set *found)
{
    uint32_t spare = found->members.count, first_color = 0;
    uint64_t given = 0;
    array_resize(&plan->colors_used, spare + 1);
    array_zero(&plan->colors_used);
    uint64_t *used = plan->colors_used.items;
    plan->uncolored.count = 0;
    for (uint32_t index = 0; index < found->links.count; index++)
        if (!color_link(&found->links.items[index], used, spare, 0, &given))
            array_push(&plan->uncolored, index);
    while (plan->uncolored.count) {
        first_color += COLORS_A_ROUND;
        given = 0;
        array_zero(&plan->colors_used);
        uint32_t left = 0;
        array_each (const uint32_t, index, &plan->uncolored)
            if (!color_link(&found->links.items[*index], used, spare, first_color, &given))
                plan->uncolored.items[left++] = *index;
        plan->uncolored.count = left;
    }
    return first_color + (uint32_t)__builtin_popcountll(given);
}

// Cuts a bucket's links into blocks, and turns its count into where they start.
static void add_blocks(solve_plan *plan, uint32_t *bucket, uint8_t level, uint8_t kind, const kernel_set *kernels)
{
    uint32_t count = *bucket, first = plan->links.count;
    size_t size = kernels->block_size(kind);
    for (uint32_t done = 0; done < count; done += kernels->lanes, plan->memory += size)
        array_push(&plan->blocks,
                   (link_block){first + done, (uint8_t)minu(kernels->lanes, count - done), kind, level, plan->memory});
    *bucket = first;
    plan->links.count += count;
    plan->levels[level].has_joints |= kind < LINK_ONE_POINT;
}

static void lay_out_level(solve_plan *plan, uint8_t level, uint32_t colors, const kernel_set *kernels)
{
    level_plan *layout = &plan->levels[level];
    layout->colors.begin = plan->colors.count;
    for (uint32_t color = 0; color < colors && layout->steady.begin < layout->tumbling.end; color++) {
        uint32_t *buckets = plan->buckets.items + (size_t)(color * LEVELS + level) * LINK_KINDS,
                 begin = plan->blocks.count;
        for (int kind = 0; kind < LINK_KINDS; kind++)
            if (buckets[kind])
                add_blocks(plan, &buckets[kind], level, (uint8_t)kind, kernels);
        if (begin < plan->blocks.count)
            array_push(&plan->colors, (range){begin, plan->blocks.count});
    }
    layout->colors.end = plan->colors.count;
}

static inline uint32_t slot_of_end(const member *members, uint32_t end)
{
    if (end < IMMOVABLE)
        return members[end].slot;
    return end == IMMOVABLE ? IMMOVABLE : IMMOVABLE | members[(end & ~IMMOVABLE) - 1].slot;
}

void plan_solve(solve_plan *plan, island_set *found, const kernel_set *kernels)
{
    invite_guests(plan, found);
    assign_slots(plan, found);
    uint32_t colors = color_links(plan, found);

    array_resize(&plan->buckets, (size_t)colors * BUCKETS_A_COLOR);
    array_zero(&plan->buckets);
    array_each (const found_link, link, &found->links)
        plan->buckets.items[link->bucket]++;
    plan->colors.count = plan->blocks.count = plan->links.count = 0;
    plan->memory = 0;
    array_reserve(&plan->links, found->links.count);
    for (int level = 0; level < LEVELS; level++)
        lay_out_level(plan, (uint8_t)level, colors, kernels);

    const member *members = found->members.items;
    array_each (const found_link, link, &found->links)
        plan->links.items[plan->buckets.items[link->bucket]++] =
            (planned_link){slot_of_end(members, link->a), slot_of_end(members, link->b), link->source};
}

void solve_plan_free(solve_plan *plan)
{
    array_free(&plan->colors);
    array_free(&plan->blocks);
    array_free(&plan->links);
    array_free(&plan->members);
    array_free(&plan->colors_used);
    array_free(&plan->guests);
    array_free(&plan->buckets);
    array_free(&plan->uncolored);
}
