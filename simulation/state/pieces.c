#include "simulation/state/pieces.h"

#include <assert.h>

void add_piece(Simulation *simulation, carom_id parent, carom_id piece)
{
    carom_body_def def;
    if (carom_body_definition(simulation->physics, piece, &def) != CAROM_OK)
        return;
    EntityTable *entities = &simulation->entities;
    const Entity *whole = entities_find(entities, parent);
    assert(whole && whole->kind == CAROM_KIND_BODY);
    Label label = whole->label;
    label.id = piece;
    label.name = label.controller = NULL;
    label.private_data = (EncodedValue){0};
    label.spawned = true;
    SharedAsset *shape = asset_of_shape(tally_asset_source(&entities->tally), def.shape);
    entities_add(entities, entity_create(simulation->physics, label, shape, whole->data));
    asset_release(shape);
}
