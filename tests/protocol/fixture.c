#include "protocol/fixture.h"

#include <stdarg.h>
#include <stdio.h>

history *tested;
outcome happened;
static arena memory;

static char *swapped(const void *text, size_t size, char from, char to)
{
    char *copy = arena_copy(&memory, text, size);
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
    char *text = arena_new(&memory, char, size);
    va_start(arguments, format);
    (void)vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

static const value *parsed(buffer bytes)
{
    problem why = {0};
    const value *root = value_parse(&memory, bytes.items, bytes.count, ENCODING_MESSAGEPACK, &why);
    cr_assert_not_null(root, "%s", why.message);
    return root;
}

static const value *taken(writer *out)
{
    const value *root = parsed(out->bytes);
    list_free(&out->bytes);
    return root;
}

simulation *load_scene(const char *scene, world_limits limits, problem *why)
{
    return simulation_load(quoted(scene), strlen(scene), ENCODING_JSON, &(simulation_options){.limits = limits}, why);
}

void open_world_within(const char *scene, world_limits limits, size_t memory_cap)
{
    problem why = {0};
    simulation *world = load_scene(scene, limits, &why);
    cr_assert_not_null(world, "%s: %s", why.path, why.message);
    history_destroy(tested);
    tested = history_create(world, memory_cap);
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
    arena_free(&memory);
}

const value *send_as(actor sender, const char *message)
{
    outcome_clear(&happened);
    operation *request = operation_read(quoted(message), strlen(message), ENCODING_JSON, sender);
    while (!history_apply(tested, request, NULL, &happened))
        ;
    writer out = {.format = ENCODING_MESSAGEPACK};
    operation_write_reply(request, &out);
    operation_destroy(request);
    return taken(&out);
}

const value *expect_ok(actor sender, const char *message)
{
    const value *reply = send_as(sender, message);
    cr_assert_str_eq(text_at(reply, "type"), "'ok'", "%s got %s", message, text_at(reply, ""));
    return reply;
}

void expect_refusal(actor sender, const char *message, const char *code, const char *path)
{
    const char *scene = text_at(current_scene(), "");
    uint64_t hash = current_hash();
    const value *reply = send_as(sender, message);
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

const value *scene_of(simulation *world)
{
    writer out = {.format = ENCODING_MESSAGEPACK};
    simulation_write_scene(world, &out);
    return taken(&out);
}

const value *current_scene(void)
{
    return scene_of(history_simulation(tested));
}

const value *current_hello(void)
{
    writer out = {.format = ENCODING_MESSAGEPACK};
    write_map(&out);
    simulation_write_hello(history_simulation(tested), &out);
    write_end(&out);
    return taken(&out);
}

const value *notice_at(size_t index)
{
    cr_assert_lt(index, happened.notices.count);
    return parsed(happened.notices.items[index].message);
}

const value *script_reply_at(size_t index)
{
    cr_assert_lt(index, happened.script_replies.count);
    return parsed(happened.script_replies.items[index]);
}

const value *current_events(void)
{
    writer out = {.format = ENCODING_MESSAGEPACK};
    outcome_write_events(&happened, EVERY_EVENT, &out);
    return taken(&out);
}

const value *at(const value *root, const char *path)
{
    char *rest = NULL;
    for (char *step = strtok_r(arena_copy(&memory, path, strlen(path)), ".", &rest); step && root;
         step = strtok_r(NULL, ".", &rest)) {
        unsigned long index = strtoul(step, NULL, 10);
        if (root->type == VALUE_ARRAY)
            root = index < root->count ? &root->items[index] : NULL;
        else
            root = value_get(root, step);
    }
    return root;
}

double number_at(const value *root, const char *path)
{
    const value *number = at(root, path);
    cr_assert(number && value_is_number(number), "no number at %s in %s", path, text_at(root, ""));
    return value_number(number);
}

const char *text_at(const value *root, const char *path)
{
    const value *item = at(root, path);
    if (!item)
        return "absent";
    writer out = {.format = ENCODING_JSON};
    write_value(&out, item);
    const char *text = swapped(out.bytes.items, out.bytes.count, '"', '\'');
    list_free(&out.bytes);
    return text;
}
