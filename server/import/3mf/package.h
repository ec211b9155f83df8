// A 3MF file: a ZIP archive of XML parts. A function that fails sets the soup's error.
#pragma once

#include <expat.h>
#include <zip.h>

#include "protocol/base/arena.h"
#include "server/import/common/soup.h"

// A use of an object, as an item of the build or as a component of another object.
typedef struct {
    uint32_t part, id; // of the object
    Affine transform;
} Component;

typedef struct {
    uint32_t start, count;
} Range;

// An object holds a mesh, or components. Its ranges are in the package's arrays.
typedef struct {
    uint32_t part, id;
    Range vertices, triangles, components;
    enum { NOT_COUNTED, BEING_COUNTED, COUNTED } progress;
    double total_triangles; // with those of all its components
    unsigned height;        // the levels of components below it
} Object;

typedef struct {
    Soup *soup;
    zip_t *archive;
    Arena arena;
    uint32_t root;         // a part is known by its index in the archive
    bool *is_listed;       // for each part, whether it is in `parts`
    ARRAY(uint32_t) parts; // the model parts that something refers to
    ARRAY(Object) objects;
    ARRAY(carom_vector) vertices;
    ARRAY(carom_triangle) triangles;
    ARRAY(Component) components, build;
} Package;

// package.c

bool package_open(Package *package, const void *bytes, size_t size);
void package_close(Package *package);

// Finds the part with this URI, and lists it in `parts`.
bool package_refer_to(Package *package, const char *uri, uint32_t *part);

// Is called for each element of an XML part. Names keep their prefixes: real files use prefixes that they never
// declare, which a parser that resolves namespaces would refuse.
typedef bool XmlVisitor(void *context, const char *name, const char **attributes);

bool package_visit_xml(Package *package, uint32_t part, XmlVisitor *visit, void *context);

// NULL if the attribute is absent.
const char *xml_attribute(const char **attributes, const char *name);

// model.c

// Adds the objects of a model part, and for the root part also the build.
bool package_read_model(Package *package, uint32_t part);
