#include "server/scripting/rules_fixture.h"

#include "server/scripting/engine.h"

const char *quote_lua(const char *source)
{
    Buffer quoted = {0};
    for (; *source; source++)
        if (strchr("\"'\\\n", *source))
            buffer_append(&quoted, json("\\u%04x", *source), strlen("\\u0000"));
        else
            array_push(&quoted, (uint8_t)*source);
    array_push(&quoted, '\0');
    const char *text = json("'%s'", (const char *)quoted.items);
    array_free(&quoted);
    return text;
}

Simulation *load_rules(const char *keys, const char *source, carom_error *error)
{
    char *scene = (char *)json("{%s 'rules': {'name': 'game.lua', 'source': %s}}", keys, quote_lua(source));
    for (char *quote = scene; (quote = strchr(quote, '\''));)
        *quote = '"';
    return simulation_load(scene, strlen(scene), ENCODING_JSON,
                           &(SimulationOptions){WIDEST_LIMITS, .rules_engine = &lua_engine}, error);
}

void open_rules(const char *keys, const char *source)
{
    carom_error error = {0};
    Simulation *simulation = load_rules(keys, source, &error);
    cr_assert_not_null(simulation, "%s: %s", error.path, error.message);
    history_destroy(tested);
    tested = history_create(simulation, 64 << 20);
}

const char *state_at(const char *path)
{
    return text_at(at(current_scene(), "rules.state"), path);
}

const char *rules_error(void)
{
    array_each (const RulesReport, report, &happened.reports)
        if (report->code)
            return report->text;
    return "none";
}

void play(unsigned ticks)
{
    advance(ticks);
    cr_assert_str_eq(rules_error(), "none", "%s", rules_error());
}

const char *error_of(const char *statements)
{
    open_rules("", json("function on_tick() %s\nworld.state.ended = true end", statements));
    advance(1);
    cr_assert_eq(strcmp(state_at("ended"), "true") == 0, strcmp(rules_error(), "none") == 0);
    return rules_error();
}
