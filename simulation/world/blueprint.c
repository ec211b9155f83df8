#include "simulation/world/blueprint.h"

#include <stdatomic.h>

#include "simulation/state/state.h"
#include "simulation/world/load.h"

Blueprint *blueprint_of(const Simulation *simulation)
{
    Blueprint *blueprint = heap_new(Blueprint, 1);
    atomic_init(&blueprint->references, 1);
    buffer_append(&blueprint->source, simulation->origin.source.items, simulation->origin.source.count);
    mesh_list_include_all(&blueprint->meshes, &simulation->origin.meshes);
    blueprint->rules = rules_source_retain(simulation->rules.source);
    return blueprint;
}

bool blueprint_is_current(const Blueprint *blueprint, const Simulation *simulation)
{
    return blueprint->rules == simulation->rules.source;
}

Blueprint *blueprint_retain(Blueprint *blueprint)
{
    atomic_fetch_add(&blueprint->references, 1);
    return blueprint;
}

void blueprint_release(Blueprint *blueprint)
{
    if (!blueprint || atomic_fetch_sub(&blueprint->references, 1) > 1)
        return;
    array_free(&blueprint->source);
    mesh_list_free(&blueprint->meshes);
    rules_source_release(blueprint->rules);
    free(blueprint);
}

static Value text_value(const char *text)
{
    return (Value){VALUE_STRING, (uint32_t)strlen(text), .text = text};
}

// The scene's first `state` stays.
static void put_rules(Arena *values, Value *scene, const RulesSource *source)
{
    Value *rules = value_put(values, scene, "rules");
    if (rules->type != VALUE_MAP)
        *rules = (Value){.type = VALUE_MAP};
    *value_put(values, rules, "name") = text_value(source->name);
    *value_put(values, rules, "source") = text_value(source->text);
}

Simulation *simulation_load_blueprint(const Blueprint *blueprint, const SimulationOptions *options, carom_error *error)
{
    Arena values = {0};
    MeshList archive = {0};
    mesh_list_include_all(&archive, &blueprint->meshes);
    Value *root = value_parse(&values, blueprint->source.items, blueprint->source.count, ENCODING_MESSAGEPACK, error);
    if (root && blueprint->rules)
        put_rules(&values, root, blueprint->rules);
    Simulation *simulation = simulation_load_values(&values, root, &archive, options, error);
    mesh_list_free(&archive);
    return simulation;
}
