// The XML of a model part: objects, their meshes and components, and the build.
#include <stdio.h>
#include <string.h>

#include "server/import/3mf/package.h"
#include "server/import/common/scanner.h"

#define SCHEMAS "http://schemas.microsoft.com/3dmanufacturing/"

enum { PREFIX_LIMIT = 64 }; // bytes

// The production extension puts objects in other parts. The other two leave the geometry as it is.
static const char *const supported_extensions[] = {SCHEMAS "production/2015/06", SCHEMAS "material/2015/02",
                                                   SCHEMAS "trianglesets/2021/07"};

typedef struct {
    Package *package;
    uint32_t part;
    uint32_t object;         // the index of the latest in this part, or NONE
    const char *core_prefix; // with its colon; NULL before the first element
} ModelReader;

static Scanner scan_text(const ModelReader *reader, const char *text)
{
    return (Scanner){text, text + strlen(text), reader->package->soup};
}

static bool read_numbers(ModelReader *reader, const char **attributes, const char *name, size_t count, double *numbers)
{
    const char *text = xml_attribute(attributes, name);
    if (!text)
        return soup_fail(reader->package->soup, "the attribute %s is missing", name);
    Scanner scanner = scan_text(reader, text);
    for (size_t i = 0; i < count; i++)
        if (!word_number(&scanner, scan_any_word(&scanner), &numbers[i]))
            return false;
    Word extra = scan_any_word(&scanner);
    return !extra.length || scan_unexpected(&scanner, extra, "the end of the attribute");
}

static bool read_index(ModelReader *reader, const char **attributes, const char *name, uint32_t *index)
{
    const char *text = xml_attribute(attributes, name);
    if (!text)
        return soup_fail(reader->package->soup, "the attribute %s is missing", name);
    Scanner scanner = scan_text(reader, text);
    return word_count(&scanner, scan_any_word(&scanner), index);
}

// `attributes` are those of the model element, which declares the prefix as xmlns:PREFIX="URI".
static bool check_extension(ModelReader *reader, const char **attributes, Word prefix)
{
    char declaration[PREFIX_LIMIT + sizeof "xmlns:"];
    (void)snprintf(declaration, sizeof declaration, "xmlns:%.*s", (int)prefix.length, prefix.start);
    const char *declared = xml_attribute(attributes, declaration), *uri = declared ? declared : "undeclared";
    for (size_t i = 0; i < count_of(supported_extensions); i++)
        if (strcmp(uri, supported_extensions[i]) == 0)
            return true;
    return soup_fail(reader->package->soup, "the file requires the extension %.*s (%.120s), which Carom does not read",
                     (int)prefix.length, prefix.start, uri);
}

static bool read_model(ModelReader *reader, const char **attributes)
{
    const char *required = xml_attribute(attributes, "requiredextensions");
    Scanner scanner = scan_text(reader, required ? required : "");
    for (Word prefix; (prefix = scan_any_word(&scanner)).length;)
        if (!check_extension(reader, attributes, prefix))
            return false;
    return true;
}

static bool read_object(ModelReader *reader, const char **attributes)
{
    Package *package = reader->package;
    Object object = {.part = reader->part,
                     .vertices.start = package->vertices.count,
                     .triangles.start = package->triangles.count,
                     .components.start = package->components.count};
    if (!read_index(reader, attributes, "id", &object.id) || !soup_expand(package->soup, sizeof object))
        return false;
    reader->object = package->objects.count;
    array_push(&package->objects, object);
    return true;
}

static Object *current_object(const ModelReader *reader)
{
    if (reader->object != NONE)
        return &reader->package->objects.items[reader->object];
    soup_fail(reader->package->soup, "the element lies outside any object");
    return NULL;
}

static bool read_vertex(ModelReader *reader, const char **attributes)
{
    Object *object = current_object(reader);
    carom_vector vertex = {0};
    if (!object || !read_numbers(reader, attributes, "x", 1, &vertex.x) ||
        !read_numbers(reader, attributes, "y", 1, &vertex.y) || !read_numbers(reader, attributes, "z", 1, &vertex.z))
        return false;
    array_push(&reader->package->vertices, vertex);
    object->vertices.count++;
    return true;
}

static bool read_triangle(ModelReader *reader, const char **attributes)
{
    static const char *const names[] = {"v1", "v2", "v3"};
    Object *object = current_object(reader);
    carom_triangle triangle = {0};
    for (size_t k = 0; k < 3; k++) {
        if (!object || !read_index(reader, attributes, names[k], &triangle.corners[k]))
            return false;
        if (triangle.corners[k] >= object->vertices.count)
            return soup_fail(reader->package->soup, "a triangle names vertex %u, but there are only %u, counted from 0",
                             triangle.corners[k], object->vertices.count);
    }
    array_push(&reader->package->triangles, triangle);
    object->triangles.count++;
    return true;
}

// The production extension's attribute, which is p:path by custom.
static const char *find_path(const char **attributes)
{
    for (; *attributes; attributes += 2) {
        const char *colon = strchr(attributes[0], ':');
        if (colon && strcmp(colon, ":path") == 0)
            return attributes[1];
    }
    return NULL;
}

// A transform is the images of the three axes, and then the translation.
static bool read_reference(ModelReader *reader, const char **attributes, Component *component)
{
    double columns[12] = {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0};
    const char *path = find_path(attributes);
    component->part = reader->part;
    if (!read_index(reader, attributes, "objectid", &component->id) ||
        (path && !package_refer_to(reader->package, path, &component->part)) ||
        (xml_attribute(attributes, "transform") && !read_numbers(reader, attributes, "transform", 12, columns)))
        return false;
    component->transform = affine_from_columns(columns, 3);
    return soup_expand(reader->package->soup, sizeof *component);
}

static bool read_component(ModelReader *reader, const char **attributes)
{
    Object *object = current_object(reader);
    Component component;
    if (!object || !read_reference(reader, attributes, &component))
        return false;
    array_push(&reader->package->components, component);
    object->components.count++;
    return true;
}

// Only the build of the root part counts.
static bool read_item(ModelReader *reader, const char **attributes)
{
    Component item;
    if (reader->part != reader->package->root)
        return true;
    if (!read_reference(reader, attributes, &item))
        return false;
    array_push(&reader->package->build, item);
    return true;
}

static const struct {
    const char *name;
    bool (*read)(ModelReader *reader, const char **attributes);
} elements[] = {{"triangle", read_triangle}, {"vertex", read_vertex}, {"component", read_component},
                {"object", read_object},     {"item", read_item},     {"model", read_model}};

// The elements that we read are in the core namespace, so they have the same prefix as the first element: usually none.
static bool on_element(void *context, const char *name, const char **attributes)
{
    ModelReader *reader = context;
    const char *colon = strchr(name, ':');
    size_t prefix_length = colon ? (size_t)(colon + 1 - name) : 0;
    if (!reader->core_prefix)
        reader->core_prefix = arena_copy(&reader->package->arena, name, prefix_length);
    if (strncmp(name, reader->core_prefix, prefix_length) != 0 || reader->core_prefix[prefix_length])
        return true;
    for (size_t i = 0; i < count_of(elements); i++)
        if (strcmp(name + prefix_length, elements[i].name) == 0)
            return elements[i].read(reader, attributes);
    return true;
}

bool package_read_model(Package *package, uint32_t part)
{
    ModelReader reader = {package, part, .object = NONE};
    return package_visit_xml(package, part, on_element, &reader);
}
