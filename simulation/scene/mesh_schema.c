#include "simulation/scene/mesh_schema.h"

#include <stdio.h>
#include <string.h>

#include "protocol/base/suggest.h"
#include "simulation/scene/footprint.h"
#include "simulation/scene/mesh_upload.h"
#include "simulation/scene/reading.h"
#include "simulation/scene/writing.h"

enum { PATH_LIMIT = 4096 };

typedef struct {
    const char *file;
    const Value *upload;
    double fit;
    carom_surface surface;
} MeshSource;

static bool finish_mesh(SchemaReader *in, Value *map, void *record)
{
    const carom_surface *surface = &((MeshSource *)record)->surface;
    if (!require_one_of(in, map, (const char *const[]){"vertices", "file", "upload", NULL}) ||
        !require_one_of(in, map, (const char *const[]){"triangles", "file", "upload", NULL}))
        return false;
    if (value_get(map, "fit") && !value_get(map, "upload"))
        return fail(in->error, CAROM_ERROR_INVALID, "fit", "needs `upload`; a mesh shape has `scale`");
    for (size_t i = 0; i < 3 * surface->triangle_count; i++) {
        uint32_t corner = surface->triangles[i / 3].corners[i % 3];
        if (corner >= surface->vertex_count) {
            fail(in->error, CAROM_ERROR_INVALID, "", "names vertex %u, but the vertices are 0 to %zu", corner,
                 surface->vertex_count - 1);
            return error_within(in->error, "triangles[%zu]", i / 3);
        }
    }
    return true;
}

#define AT(member) offsetof(MeshSource, member)

static const Schema mesh_schema = {
    "mesh",
    sizeof(MeshSource),
    KEYS({"file", &text_key, AT(file), "An OBJ, STL, PLY, OFF, glTF, GLB or 3MF file, relative to the scene file.",
          .high = PATH_LIMIT},
         {"upload", &upload_key, AT(upload),
          .help = "File names and their bytes: a model, then the files that it names."},
         {"fit", &real_key, AT(fit), "Centres an upload, and scales its longest side to this length.", LENGTH,
          .no_default = true},
         {"vertices", &list_key, AT(surface.vertices), "Points [x, y, z].", RANGE(3, CAROM_MAX_MESH_VERTICES),
          LIST_OF(&real_key, VECTOR(POSITION_LIMIT)), .count_offset = AT(surface.vertex_count)},
         {"triangles", &list_key, AT(surface.triangles), "Vertex indices [i, j, k], from 0.",
          RANGE(1, CAROM_MAX_MESH_TRIANGLES), LIST_OF(&whole_key, .count = 3, BITS),
          .count_offset = AT(surface.triangle_count)}),
    .finish = finish_mesh,
};

static carom_mesh *mesh_from_surface(carom_surface surface, carom_error *error)
{
    return carom_mesh_create(&surface, error);
}

// Backslashes count as separators, since a scene may have been written on Windows.
static carom_mesh *mesh_from_file(SchemaReader *in, const char *file)
{
    if (!in->reading || !in->reading->folder || !in->reading->library->readers) {
        fail(in->error, CAROM_ERROR_FORBIDDEN, "file",
             "is never accepted from the network; send `upload`, or vertices and triangles");
        return NULL;
    }
    char path[2 * PATH_LIMIT + 2];
    int folder_length = file[0] == '/' ? 0 : snprintf(path, PATH_LIMIT, "%.4000s/", in->reading->folder);
    (void)snprintf(path + folder_length, PATH_LIMIT + 1, "%s", file);
    for (char *backslash = path + folder_length; (backslash = strchr(backslash, '\\'));)
        *backslash = '/';
    carom_error error;
    carom_mesh *mesh = in->reading->library->readers->read_file(path, &error);
    if (!mesh)
        fail(in->error, CAROM_ERROR_INVALID, "file", "%s", error.message);
    return mesh;
}

static carom_mesh *make_mesh(SchemaReader in, Value *map)
{
    Arena scratch = {0};
    in.memory = &scratch;
    MeshSource source;
    carom_mesh *mesh = NULL;
    if (schema_read(&in, &mesh_schema, map, &source))
        mesh = source.file     ? mesh_from_file(&in, source.file)
               : source.upload ? mesh_from_upload(&in, source.upload, source.fit)
                               : mesh_from_surface(source.surface, in.error);
    arena_free(&scratch);
    return mesh;
}

carom_mesh *mesh_from_value(Value *map, carom_error *error)
{
    return make_mesh((SchemaReader){.error = error, .trusted = true}, map);
}

// Returns a new reference to a stored mesh. A shape finds its mesh's name by the mesh's address, so equal content under
// a second name gets a copy of its own.
static carom_mesh *fetch_archived(SchemaReader *in, const char *name, const char *content)
{
    MeshList *archive = in->reading->archive;
    const NamedMesh *same = mesh_list_find(archive, name, content);
    if (same)
        return carom_mesh_retain(same->mesh);
    const NamedMesh *other = mesh_list_find(archive, NULL, content);
    if (!other) {
        fail(in->error, CAROM_ERROR_NOT_FOUND, "digest", "names a mesh that was not kept");
        return NULL;
    }
    NamedMesh copy = *other;
    (void)snprintf(copy.name, sizeof copy.name, "%s", name);
    copy.mesh =
        other->name[0] ? mesh_from_surface(carom_mesh_surface(other->mesh), in->error) : carom_mesh_retain(other->mesh);
    if (copy.mesh)
        mesh_list_add(archive, copy);
    return copy.mesh;
}

static void replace_by_digest(Arena *arena, Value *map, Digest content)
{
    Member *only = arena_new(arena, Member, 1);
    uint32_t length = sizeof content.text - 1;
    *only = (Member){"digest", {VALUE_STRING, length, .text = arena_copy(arena, content.text, length)}};
    *map = (Value){VALUE_MAP, 1, .members = only};
}

static bool read_mesh(SchemaReader *in, Member *source, NamedMesh *entry)
{
    SceneReading *reading = in->reading;
    if (!source->key[0] || strlen(source->key) > NAME_LIMIT || (reading->in_operation && source->key[0] == '#'))
        return fail(in->error, CAROM_ERROR_INVALID, "",
                    "a mesh's name has from 1 to the limit of %d bytes, and no # first", NAME_LIMIT);
    const Value *triangles = value_get(&source->content, "triangles");
    size_t declared = value_is_list(triangles) ? triangles->count : 0;
    if (!spend_triangles(in, declared))
        return false;

    const char *archived = reading->archive ? value_text(value_get(&source->content, "digest")) : NULL;
    carom_mesh *mesh = archived ? fetch_archived(in, source->key, archived) : make_mesh(*in, &source->content);
    if (!mesh)
        return false;
    (void)snprintf(entry->name, sizeof entry->name, "%s", source->key);
    entry->content = archived ? mesh_list_find(reading->archive, NULL, archived)->content
                              : digest_of_surface(carom_mesh_surface(mesh));
    const NamedMesh *same = find_world_mesh(reading, entry->name, entry->content.text);
    same = same ? same : mesh_list_find(&reading->meshes, entry->name, entry->content.text);
    entry->mesh = same ? same->mesh : mesh;
    mesh_list_add(&reading->meshes, *entry);
    carom_mesh_release(mesh);
    replace_by_digest(reading->memory, &source->content, entry->content);
    return (declared || spend_triangles(in, mesh_triangles(entry->mesh))) &&
           spend_bytes(in, mesh_footprint(entry->mesh));
}

static bool read_meshes(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    (void)key;
    if (item->type != VALUE_MAP)
        return fail_type(in, item, "a map from names to meshes");
    if (item->count > MESH_LIMIT)
        return fail(in->error, CAROM_ERROR_LIMIT, "", "has %u meshes, over the limit of %d", item->count, MESH_LIMIT);
    MeshSet *meshes = target;
    *meshes = (MeshSet){arena_new(in->memory, NamedMesh, item->count), item->count};
    for (uint32_t i = 0; i < item->count; i++) {
        Member *source = &item->members[i];
        if (value_get(item, source->key) != &source->content)
            return fail(in->error, CAROM_ERROR_INVALID, source->key, "is given twice; keep one");
        if (!read_mesh(in, source, &meshes->items[i]))
            return error_within(in->error, "%s", source->key);
    }
    return true;
}

static void describe_meshes(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    (void)key;
    write_string(write_key(json_schema->out, "type"), "object");
    write_map(write_key(json_schema->out, "additionalProperties"));
    describe_schema(json_schema, &mesh_schema);
    write_end(json_schema->out);
}

const KeyType meshes_key = {sizeof(MeshSet), read_meshes, NULL, describe_meshes};

static bool read_mesh_name(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    (void)key;
    SceneReading *reading = in->reading;
    if (item->type != VALUE_STRING)
        return fail_type(in, item, "the name of a mesh in `meshes`");
    const NamedMesh *found = mesh_list_find(&reading->meshes, item->text, NULL);
    if (!found && (found = find_world_mesh(reading, item->text, NULL))) {
        NamedMesh used = *found;
        used.borrowed = true;
        mesh_list_add(&reading->meshes, used);
    }
    if (found) {
        *(carom_mesh **)target = found->mesh;
        return true;
    }
    Suggestion suggestion = {.word = item->text};
    array_each (const NamedMesh, entry, &reading->meshes)
        suggestion_offer(&suggestion, entry->name);
    array_each (const NamedMesh, entry, &reading->world_meshes)
        suggestion_offer(&suggestion, entry->name);
    if (!suggestion.nearest)
        return fail(in->error, CAROM_ERROR_NOT_FOUND, "", "no mesh is named \"%.128s\"; add it to `meshes`",
                    item->text);
    return fail(in->error, CAROM_ERROR_NOT_FOUND, "", "no mesh is named \"%.128s\"; did you mean \"%s\"?", item->text,
                suggestion.nearest);
}

static void write_mesh_name(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    (void)key;
    if (to->writing->purpose == FOR_MATCHING)
        write_bytes(to->out, source, sizeof(carom_mesh *));
    else
        write_string(to->out, name_mesh(to->writing, *(carom_mesh *const *)source));
}

static void describe_mesh_name(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    (void)key;
    describe_as(json_schema, "{\"type\": \"string\"}");
}

const KeyType mesh_name_key = {sizeof(carom_mesh *), read_mesh_name, write_mesh_name, describe_mesh_name};
