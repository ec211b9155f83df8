// Reads a 3MF file: adds every item of the build to the soup, with all its components.
#include <assert.h>

#include "server/import/3mf/package.h"
#include "server/import/3mf/read.h"

enum { NESTING_LIMIT = 64 }; // levels of components; it bounds the recursion

static int compare_objects(const void *first, const void *second)
{
    const Object *a = first, *b = second;
    return a->part != b->part ? (a->part > b->part) - (a->part < b->part) : (a->id > b->id) - (a->id < b->id);
}

static Object *find_object(const Package *package, const Component *component)
{
    const Object key = {.part = component->part, .id = component->id};
    return package->objects.count
               ? bsearch(&key, package->objects.items, package->objects.count, sizeof key, compare_objects)
               : NULL;
}

static bool sort_objects(Package *package)
{
    Object *objects = package->objects.items;
    if (!objects)
        return true;
    qsort(objects, package->objects.count, sizeof *objects, compare_objects);
    for (uint32_t i = 1; i < package->objects.count; i++)
        if (compare_objects(&objects[i - 1], &objects[i]) == 0)
            return soup_fail(package->soup, "two objects have the id %u", objects[i].id);
    return true;
}

// Components can double an object at each level. Counting visits each object once, so a file that would make too many
// triangles fails before any is placed. Returns NULL on failure.
static const Object *count_triangles(Package *package, const Component *component, unsigned depth)
{
    Object *object = find_object(package, component);
    if (!object)
        soup_fail(package->soup, "object %u is used, but the file has no such object", component->id);
    else if (object->progress == BEING_COUNTED)
        soup_fail(package->soup, "object %u is a component of itself", component->id);
    else if (depth + object->height > NESTING_LIMIT)
        soup_fail(package->soup, "components are nested over the limit of %d levels", NESTING_LIMIT);
    else if (object->progress == COUNTED)
        return object;
    else {
        object->progress = BEING_COUNTED;
        object->total_triangles = object->triangles.count;
        for (uint32_t i = 0; i < object->components.count; i++) {
            const Object *child =
                count_triangles(package, &package->components.items[object->components.start + i], depth + 1);
            if (!child)
                return NULL;
            object->total_triangles += child->total_triangles;
            object->height = child->height >= object->height ? child->height + 1 : object->height;
        }
        object->progress = COUNTED;
        return object;
    }
    return NULL;
}

static bool add_component(Package *package, const Component *component, const Affine *parent)
{
    const Object *object = find_object(package, component);
    assert(object && object->progress == COUNTED);
    if (object->total_triangles == 0)
        return true;
    Affine transform = affine_compose(parent, &component->transform);
    if (object->triangles.count) {
        carom_surface surface = {package->vertices.items + object->vertices.start, object->vertices.count,
                                 package->triangles.items + object->triangles.start, object->triangles.count};
        if (!soup_add_instance(package->soup, surface, &transform))
            return false;
    }
    for (uint32_t i = 0; i < object->components.count; i++)
        if (!add_component(package, &package->components.items[object->components.start + i], &transform))
            return false;
    return true;
}

static bool add_build(Package *package)
{
    double total_triangles = 0;
    array_each (const Component, item, &package->build) {
        const Object *object = count_triangles(package, item, 0);
        if (!object)
            return false;
        total_triangles += object->total_triangles;
    }
    if (!soup_check_size(package->soup, 0, total_triangles))
        return false;
    array_each (const Component, item, &package->build)
        if (!add_component(package, item, &AFFINE_IDENTITY))
            return false;
    return package->build.count || soup_fail(package->soup, "the model's build has no items");
}

bool read_3mf(const void *bytes, size_t size, Soup *soup)
{
    Package package = {.soup = soup};
    bool ok = package_open(&package, bytes, size);
    for (uint32_t i = 0; ok && i < package.parts.count; i++) // reading a part may list more
        ok = package_read_model(&package, package.parts.items[i]);
    soup->line = 0;
    ok = ok && sort_objects(&package) && add_build(&package);
    package_close(&package);
    return ok;
}
