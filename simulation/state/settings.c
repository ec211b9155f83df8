#include "simulation/state/settings.h"

#include "simulation/state/state.h"

void settings_take(SceneSettings *settings, const SceneItem *item)
{
    Buffer data = {0}; // the item's may be the old one
    buffer_append(&data, item->data.bytes, item->data.size);
    array_free(&settings->data);
    *settings = (SceneSettings){item->max_spawned, item->def.budget, data};
}

void settings_assign(SceneSettings *settings, const SceneSettings *from)
{
    settings_take(settings, &(SceneItem){.def.budget = from->budget,
                                         .max_spawned = from->max_spawned,
                                         .data = {from->data.items, from->data.count}});
}

SceneItem settings_as_scene(const Simulation *simulation)
{
    const SceneSettings *settings = &simulation->settings;
    SceneItem item = {.def = carom_world_definition(simulation->physics),
                      .max_spawned = settings->max_spawned,
                      .data = {settings->data.items, settings->data.count}};
    item.def.budget = settings->budget;
    return item;
}

void settings_write_for_viewers(const Simulation *simulation, Writer *out)
{
    carom_world_def def = carom_world_definition(simulation->physics);
    write_real(write_key(out, "rate"), def.rate);
    write_real(write_key(out, "speed"), simulation->speed);
    write_real(write_key(out, "time_offset"), def.clock.offset);
    write_integer(write_key(out, "substeps"), def.substeps);
    write_real(write_key(out, "bounce_threshold"), def.bounce_threshold);
    write_boolean(write_key(out, "sleep"), def.sleep);
    write_vector(write_key(out, "gravity"), def.gravity);
    write_vector(write_key(out, "wind"), def.wind);
    if (simulation->settings.data.count)
        write_encoded(write_key(out, "data"), simulation->settings.data.items, simulation->settings.data.count);
}
