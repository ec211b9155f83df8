#include "simulation/fixture.h"

#include <stdarg.h>
#include <stdio.h>

History *tested;
Outcome happened;
static Arena arena;

static char *swapped(const void *text, size_t size, char from, char to)
{
    char *copy = arena_copy(&arena, text, size);
    for (char *letter = copy; (letter = strchr(letter, from));)
        *letter = to;
    return copy;
}

static const char *quoted(const char *text)
{
    return swapped(text, strlen(text), '\'', '"');
}

const char *json(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_new(&arena, char, size);
    va_start(arguments, format);
    (void)vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

static const Value *parsed(Buffer bytes)
{
    carom_error error = {0};
    const Value *root = value_parse(&arena, bytes.items, bytes.count, ENCODING_MESSAGEPACK, &error);
    cr_assert_not_null(root, "%s", error.message);
    return root;
}

static const Value *taken(Writer *out)
{
    const Value *root = parsed(out->bytes);
    array_free(&out->bytes);
    return root;
}

Simulation *load_scene(const char *scene, WorldLimits limits, carom_error *error)
{
    return simulation_load(quoted(scene), strlen(scene), ENCODING_JSON, &(SimulationOptions){.limits = limits}, error);
}

void open_world_within(const char *scene, WorldLimits limits, size_t memory_cap)
{
    carom_error error = {0};
    Simulation *simulation = load_scene(scene, limits, &error);
    cr_assert_not_null(simulation, "%s: %s", error.path, error.message);
    history_destroy(tested);
    tested = history_create(simulation, memory_cap);
}

void open_world(const char *scene)
{
    open_world_within(scene, WIDEST_LIMITS, 64 << 20);
}

void close_world(void)
{
    history_destroy(tested);
    tested = NULL;
    outcome_clear(&happened);
    arena_free(&arena);
}

Actor connect_as(uint32_t connection, const char *name, const char *team)
{
    Identity identity = {0};
    carom_error error = {0};
    (void)snprintf(identity.name, sizeof identity.name, "%s", name);
    (void)snprintf(identity.team, sizeof identity.team, "%s", team);
    outcome_clear(&happened);
    cr_assert(history_connect(tested, connection, &identity, JOINS_AT_ONCE, &happened, &error), "%s", error.message);
    return (Actor){connection, ROLE_PLAY};
}

Operation *read_operation(Actor sender, const char *message)
{
    return operation_read(quoted(message), strlen(message), ENCODING_JSON, sender);
}

const Value *send_as(Actor sender, const char *message)
{
    outcome_clear(&happened);
    Operation *operation = read_operation(sender, message);
    while (!history_apply(tested, operation, NULL, &happened))
        ;
    Writer out = {.format = ENCODING_MESSAGEPACK};
    operation_write_reply(operation, &out);
    operation_destroy(operation);
    return taken(&out);
}

const Value *expect_ok(Actor sender, const char *message)
{
    const Value *reply = send_as(sender, message);
    cr_assert_str_eq(text_at(reply, "type"), "'ok'", "%s got %s", message, text_at(reply, ""));
    return reply;
}

void expect_error(Actor sender, const char *message, const char *code, const char *path)
{
    const char *scene = text_at(current_scene(), "");
    uint64_t hash = current_hash();
    const Value *reply = send_as(sender, message);
    cr_assert_str_eq(json("%s %s", text_at(reply, "code"), text_at(reply, "path")), json("'%s' '%s'", code, path),
                     "%s got %s", message, text_at(reply, ""));
    cr_assert_str_eq(text_at(current_scene(), ""), scene);
    cr_assert(current_hash() == hash && happened.notices.count == 0, "%s left a trace", message);
}

void advance(unsigned ticks)
{
    outcome_clear(&happened);
    for (unsigned i = 0; i < ticks; i++)
        if (!history_step(tested, NULL, &happened))
            cr_assert_fail("a step failed");
}

uint64_t current_tick(void)
{
    return simulation_get_status(history_simulation(tested)).tick;
}

uint64_t current_hash(void)
{
    return carom_world_hash(simulation_physics(history_simulation(tested)));
}

const Value *scene_of(Simulation *simulation)
{
    Writer out = {.format = ENCODING_MESSAGEPACK};
    simulation_write_scene(simulation, &out);
    return taken(&out);
}

const Value *current_scene(void)
{
    return scene_of(history_simulation(tested));
}

const Value *current_hello(void)
{
    Writer out = {.format = ENCODING_MESSAGEPACK};
    write_map(&out);
    simulation_write_hello(history_simulation(tested), &out);
    write_end(&out);
    return taken(&out);
}

const Value *notice_at(size_t index)
{
    cr_assert_lt(index, happened.notices.count);
    return parsed(happened.notices.items[index].message);
}

const Value *script_reply_at(size_t index)
{
    cr_assert_lt(index, happened.script_replies.count);
    return parsed(happened.script_replies.items[index]);
}

const Value *current_events(void)
{
    Writer out = {.format = ENCODING_MESSAGEPACK};
    outcome_write_events(&happened, EVERY_EVENT, &out);
    return taken(&out);
}

const Value *at(const Value *root, const char *path)
{
    char *rest = NULL;
    for (char *step = strtok_r(arena_copy(&arena, path, strlen(path)), ".", &rest); step && root;
         step = strtok_r(NULL, ".", &rest)) {
        unsigned long index = strtoul(step, NULL, 10);
        if (root->type == VALUE_ARRAY)
            root = index < root->count ? &root->items[index] : NULL;
        else
            root = value_get(root, step);
    }
    return root;
}

double number_at(const Value *root, const char *path)
{
    const Value *number = at(root, path);
    cr_assert(number && value_is_number(number), "no number at %s in %s", path, text_at(root, ""));
    return value_number(number);
}

const char *text_at(const Value *root, const char *path)
{
    const Value *item = at(root, path);
    if (!item)
        return "absent";
    Writer out = {.format = ENCODING_JSON};
    write_value(&out, item);
    const char *text = swapped(out.bytes.items, out.bytes.count, '"', '\'');
    array_free(&out.bytes);
    return text;
}
