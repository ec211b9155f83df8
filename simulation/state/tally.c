#include "simulation/state/tally.h"

#include <assert.h>

#include "simulation/scene/footprint.h"

enum { ADD = 1, REMOVE = -1 };

static void change(uint64_t *total, int sign, uint64_t amount)
{
    assert(sign == ADD || *total >= amount);
    *total = sign == ADD ? *total + amount : *total - amount;
}

static AssetUse *find_use(const Tally *tally, const Digest *key)
{
    size_t index = 0;
    return table_find(&tally->use_indices, key, sizeof *key, &index) ? &tally->uses.items[index] : NULL;
}

const AssetUse *tally_find(const Tally *tally, const Digest *key)
{
    return find_use(tally, key);
}

static SharedAsset *find_asset(const void *tally, const Digest *key)
{
    const AssetUse *use = find_use(tally, key);
    return use ? use->asset : NULL;
}

AssetSource tally_asset_source(const Tally *tally)
{
    return (AssetSource){find_asset, tally};
}

static void count_asset(Tally *tally, const SharedAsset *asset, int sign)
{
    uint64_t *totals = asset->type == ASSET_MESH ? tally->mesh_totals : tally->totals;
    change(&totals[RESOURCE_MESHES], sign, asset->type == ASSET_MESH);
    change(&totals[RESOURCE_TRIANGLES], sign, asset->triangles);
    change(&totals[RESOURCE_BYTES], sign, asset->bytes);
    change(&tally->asset_bytes, sign, asset->type == ASSET_MESH ? 0 : asset->bytes);
}

void tally_add_asset(Tally *tally, SharedAsset *asset)
{
    AssetUse *use = find_use(tally, &asset->key);
    if (use) {
        use->users++;
        return;
    }
    table_insert(&tally->use_indices, &asset->key, sizeof asset->key, tally->uses.count);
    array_push(&tally->uses, (AssetUse){asset_retain(asset), .users = 1});
    count_asset(tally, asset, ADD);
    array_each (SharedAsset *, child, &asset->children)
        tally_add_asset(tally, *child);
}

void tally_remove_asset(Tally *tally, const SharedAsset *asset)
{
    AssetUse *use = find_use(tally, &asset->key);
    assert(use && use->users > use->direct);
    if (--use->users > 0)
        return;
    SharedAsset *kept = use->asset; // equal to `asset`, but perhaps another copy
    table_remove(&tally->use_indices, &kept->key, sizeof kept->key);
    AssetUse last = array_pop(&tally->uses);
    if (last.asset != kept) {
        *use = last;
        table_remove(&tally->use_indices, &last.asset->key, sizeof last.asset->key);
        table_insert(&tally->use_indices, &last.asset->key, sizeof last.asset->key, (size_t)(use - tally->uses.items));
    }
    count_asset(tally, kept, REMOVE);
    array_each (SharedAsset *, child, &kept->children)
        tally_remove_asset(tally, *child);
    asset_release(kept);
}

// The text that the fixed footprint of a thing does not cover.
static uint64_t extra_text(const SharedAsset *asset)
{
    return asset && asset->text > FREE_TEXT ? asset->text - FREE_TEXT : 0;
}

static void count_use(Tally *tally, SharedAsset *asset, int sign)
{
    if (!asset)
        return;
    if (sign == ADD)
        tally_add_asset(tally, asset);
    AssetUse *use = find_use(tally, &asset->key);
    assert(use);
    uint32_t others = sign == ADD ? use->direct++ : --use->direct;
    change(&tally->totals[RESOURCE_BYTES], sign, TEXT_WEIGHT * extra_text(asset));
    change(&tally->totals[RESOURCE_REPEATS], sign, others ? extra_text(asset) : 0);
    if (sign == REMOVE)
        tally_remove_asset(tally, asset);
}

static void count_entity(Tally *tally, const Entity *entity, int sign)
{
    assert(entity->kind != CAROM_KIND_NONE);
    // A step cannot refuse to shatter a body for the data that its pieces inherit, so that is counted beforehand.
    uint64_t inherited = entity->pieces * extra_text(entity->data);
    uint64_t *totals = tally->totals;
    change(&totals[RESOURCE_SPAWNED], sign, entity_uses(entity, RESOURCE_SPAWNED));
    change(&totals[RESOURCE_BODIES], sign, entity->kind == CAROM_KIND_BODY);
    change(&totals[RESOURCE_JOINTS], sign, entity->kind == CAROM_KIND_JOINT);
    change(&totals[RESOURCE_SOFT_POINTS], sign, entity->soft_points);
    change(&totals[RESOURCE_PLAYERS_SOFT_POINTS], sign, entity->label.by_player ? entity->soft_points : 0);
    change(&totals[RESOURCE_REPEATS], sign, inherited);
    change(&totals[RESOURCE_BYTES], sign, entity->bytes + TEXT_WEIGHT * inherited);
    change(&tally->own_pieces, sign, entity->label.spawned ? 0 : entity->pieces);
    count_use(tally, entity->shape, sign);
    count_use(tally, entity->data, sign);
}

void tally_add(Tally *tally, const Entity *entity)
{
    count_entity(tally, entity, ADD);
}

void tally_remove(Tally *tally, const Entity *entity)
{
    count_entity(tally, entity, REMOVE);
}

bool entity_uses(const Entity *entity, Resource resource)
{
    switch (resource) {
    case RESOURCE_SPAWNED:
        return entity->label.spawned && entity->kind != CAROM_KIND_JOINT;
    case RESOURCE_BODIES:
        return entity->kind == CAROM_KIND_BODY;
    case RESOURCE_JOINTS:
        return entity->kind == CAROM_KIND_JOINT;
    case RESOURCE_SOFT_POINTS:
        return entity->kind == CAROM_KIND_SOFT;
    case RESOURCE_PLAYERS_SOFT_POINTS:
        return entity->kind == CAROM_KIND_SOFT && entity->label.by_player;
    case RESOURCE_MESHES:
    case RESOURCE_TRIANGLES:
        return entity->shape && entity->shape->has_triangles;
    case RESOURCE_REPEATS:
        return extra_text(entity->shape) || extra_text(entity->data);
    default:
        return true;
    }
}

void tally_free(Tally *tally)
{
    array_each (AssetUse, use, &tally->uses)
        asset_release(use->asset);
    array_free(&tally->uses);
    table_free(&tally->use_indices);
    *tally = (Tally){0};
}
