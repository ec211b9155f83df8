#include "protocol/scene/mesh_form.h"

#include <stdio.h>
#include <string.h>

#include "protocol/base/suggest.h"
#include "protocol/mesh_file/mesh_file.h"
#include "protocol/scene/reading.h"
#include "protocol/scene/writing.h"

enum { PATH_LIMIT = 4096 };

typedef struct {
    const char *file;
    carom_surface surface;
} mesh_source;

static bool finish_mesh(form_reader *in, value *map, void *record)
{
    const carom_surface *surface = &((mesh_source *)record)->surface;
    if (!require_one_of(in, map, (const char *const[]){"vertices", "file", NULL}) ||
        !require_one_of(in, map, (const char *const[]){"triangles", "file", NULL}))
        return false;
    for (size_t i = 0; i < 3 * surface->triangle_count; i++) {
        uint32_t corner = surface->triangles[i / 3].corners[i % 3];
        if (corner >= surface->vertex_count) {
            refuse(in->why, PROBLEM_INVALID, "", "names vertex %u, but the vertices are 0 to %zu", corner,
                   surface->vertex_count - 1);
            return refuse_within(in->why, "triangles[%zu]", i / 3);
        }
    }
    return true;
}

#define AT(member) offsetof(mesh_source, member)

static const form mesh_form = {
    "mesh",
    sizeof(mesh_source),
    KEYS({"file", &text_key, AT(file), "An OBJ, STL, PLY, OFF, glTF or GLB file, relative to the scene file.",
          .high = PATH_LIMIT},
         {"vertices", &list_key, AT(surface.vertices), "Points [x, y, z].", RANGE(3, CAROM_MAX_MESH_VERTICES),
          LIST_OF(&real_key, VECTOR(FARTHEST)), .count_offset = AT(surface.vertex_count)},
         {"triangles", &list_key, AT(surface.triangles), "Vertex indices [i, j, k], from 0.",
          RANGE(1, CAROM_MAX_MESH_TRIANGLES), LIST_OF(&whole_key, .count = 3, BITS),
          .count_offset = AT(surface.triangle_count)}),
    .finish = finish_mesh,
};

static carom_mesh *mesh_from_surface(carom_surface surface, problem *why)
{
    carom_error error;
    carom_mesh *mesh = carom_mesh_create(&surface, &error);
    if (!mesh)
        refuse_as_core(why, &error);
    return mesh;
}

// A scene written on Windows parts its folders by backslashes.
static carom_mesh *mesh_from_file(form_reader *in, const char *file)
{
    if (!in->reading || !in->reading->folder) {
        refuse(in->why, PROBLEM_FORBIDDEN, "file", "is never accepted from the network; send vertices and triangles");
        return NULL;
    }
    char path[2 * PATH_LIMIT + 2];
    int folder_length = file[0] == '/' ? 0 : snprintf(path, PATH_LIMIT, "%.4000s/", in->reading->folder);
    (void)snprintf(path + folder_length, PATH_LIMIT + 1, "%s", file);
    for (char *backslash = path + folder_length; (backslash = strchr(backslash, '\\'));)
        *backslash = '/';
    carom_error error;
    carom_mesh *mesh = mesh_file_read(path, &error);
    if (!mesh)
        refuse(in->why, PROBLEM_INVALID, "file", "%s", error.message);
    return mesh;
}

static carom_mesh *make_mesh(form_reader in, value *map)
{
    arena scratch = {0};
    in.memory = &scratch;
    mesh_source source;
    carom_mesh *mesh = NULL;
    if (form_read(&in, &mesh_form, map, &source))
        mesh = source.file ? mesh_from_file(&in, source.file) : mesh_from_surface(source.surface, in.why);
    arena_free(&scratch);
    return mesh;
}

carom_mesh *mesh_from_value(value *map, problem *why)
{
    return make_mesh((form_reader){.why = why, .trusted = true}, map);
}

// A shape finds its mesh's name by address, so two names may not share one copy.
static carom_mesh *fetch_archived(form_reader *in, const char *name, const char *content)
{
    mesh_list *archive = in->reading->archive;
    const named_mesh *same = mesh_list_find(archive, name, content);
    if (same)
        return carom_mesh_retain(same->mesh);
    const named_mesh *other = mesh_list_find(archive, NULL, content);
    if (!other) {
        refuse(in->why, PROBLEM_NOT_FOUND, "digest", "names a mesh that was not kept");
        return NULL;
    }
    named_mesh copy = *other;
    (void)snprintf(copy.name, sizeof copy.name, "%s", name);
    copy.mesh =
        other->name[0] ? mesh_from_surface(carom_mesh_surface(other->mesh), in->why) : carom_mesh_retain(other->mesh);
    if (copy.mesh)
        mesh_list_add(archive, copy);
    return copy.mesh;
}

static void replace_by_digest(arena *memory, value *map, digest content)
{
    member *only = arena_new(memory, member, 1);
    uint32_t length = sizeof content.text - 1;
    *only = (member){"digest", {VALUE_STRING, length, .text = arena_copy(memory, content.text, length)}};
    *map = (value){VALUE_MAP, 1, .members = only};
}

static bool read_mesh(form_reader *in, member *source, named_mesh *entry)
{
    scene_reading *reading = in->reading;
    if (!source->key[0] || strlen(source->key) > NAME_LIMIT || (reading->in_operation && source->key[0] == '#'))
        return refuse(in->why, PROBLEM_INVALID, "", "a mesh's name has from 1 to the limit of %d bytes, and no # first",
                      NAME_LIMIT);
    const value *triangles = value_get(&source->content, "triangles");
    size_t declared = triangles && triangles->type == VALUE_ARRAY ? triangles->count : 0;
    if (!spend_triangles(in, declared))
        return false;

    const char *archived = reading->archive ? value_text(value_get(&source->content, "digest")) : NULL;
    carom_mesh *made = archived ? fetch_archived(in, source->key, archived) : make_mesh(*in, &source->content);
    if (!made)
        return false;
    (void)snprintf(entry->name, sizeof entry->name, "%s", source->key);
    entry->content = archived ? mesh_list_find(reading->archive, NULL, archived)->content
                              : digest_of_surface(carom_mesh_surface(made));
    const named_mesh *same = find_world_mesh(reading, entry->name, entry->content.text);
    same = same ? same : mesh_list_find(&reading->meshes, entry->name, entry->content.text);
    entry->mesh = same ? same->mesh : made;
    mesh_list_add(&reading->meshes, *entry);
    carom_mesh_release(made);
    replace_by_digest(reading->memory, &source->content, entry->content);
    return declared || spend_triangles(in, mesh_triangles(entry->mesh));
}

static bool read_meshes(form_reader *in, const form_key *key, value *item, void *target)
{
    (void)key;
    if (item->type != VALUE_MAP)
        return refuse_type(in, item, "a map from names to meshes");
    if (item->count > MESH_LIMIT)
        return refuse(in->why, PROBLEM_LIMIT, "", "has %u meshes, over the limit of %d", item->count, MESH_LIMIT);
    mesh_set *meshes = target;
    *meshes = (mesh_set){arena_new(in->memory, named_mesh, item->count), item->count};
    for (uint32_t i = 0; i < item->count; i++) {
        member *source = &item->members[i];
        if (value_get(item, source->key) != &source->content)
            return refuse(in->why, PROBLEM_INVALID, source->key, "is given twice; keep one");
        if (!read_mesh(in, source, &meshes->items[i]))
            return refuse_within(in->why, "%s", source->key);
    }
    return true;
}

static void describe_meshes(form_schema *schema, const form_key *key)
{
    (void)key;
    write_string(write_key(schema->out, "type"), "object");
    write_map(write_key(schema->out, "additionalProperties"));
    describe_form(schema, &mesh_form);
    write_end(schema->out);
}

const key_type meshes_key = {sizeof(mesh_set), read_meshes, NULL, describe_meshes};

static bool read_mesh_name(form_reader *in, const form_key *key, value *item, void *target)
{
    (void)key;
    scene_reading *reading = in->reading;
    if (item->type != VALUE_STRING)
        return refuse_type(in, item, "the name of a mesh in `meshes`");
    const named_mesh *found = mesh_list_find(&reading->meshes, item->text, NULL);
    if (!found && (found = find_world_mesh(reading, item->text, NULL))) {
        named_mesh used = *found;
        used.borrowed = true;
        mesh_list_add(&reading->meshes, used);
    }
    if (found) {
        *(carom_mesh **)target = found->mesh;
        return true;
    }
    suggestion best = {.word = item->text};
    list_each (const named_mesh, entry, &reading->meshes)
        suggestion_offer(&best, entry->name);
    list_each (const named_mesh, entry, &reading->world_meshes)
        suggestion_offer(&best, entry->name);
    if (!best.nearest)
        return refuse(in->why, PROBLEM_NOT_FOUND, "", "no mesh is named \"%.128s\"; add it to `meshes`", item->text);
    return refuse(in->why, PROBLEM_NOT_FOUND, "", "no mesh is named \"%.128s\"; did you mean \"%s\"?", item->text,
                  best.nearest);
}

static void write_mesh_name(form_writer *to, const form_key *key, const void *source)
{
    (void)key;
    if (to->writing->purpose == FOR_MATCHING)
        write_bytes(to->out, source, sizeof(carom_mesh *));
    else
        write_string(to->out, name_mesh(to->writing, *(carom_mesh *const *)source));
}

static void describe_mesh_name(form_schema *schema, const form_key *key)
{
    (void)key;
    describe_as(schema, "{\"type\": \"string\"}");
}

const key_type mesh_name_key = {sizeof(carom_mesh *), read_mesh_name, write_mesh_name, describe_mesh_name};
