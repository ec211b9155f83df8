// The archive, by libzip, and the XML in it, by Expat.
#include "server/import/3mf/package.h"

#include <assert.h>
#include <string.h>

#include "server/import/common/uri.h"

// Bytes decompressed at a time. The chunks grow, because Expat scans an unfinished token again with each one.
enum { FIRST_CHUNK_SIZE = 4 << 10, LARGEST_CHUNK_SIZE = 16 << 20 };

typedef struct {
    Package *package;
    XmlVisitor *visit;
    void *context;
    XML_Parser parser;
    bool failed;
} XmlReader;

const char *xml_attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    return NULL;
}

static void stop(XmlReader *reader)
{
    reader->failed = true;
    XML_StopParser(reader->parser, XML_FALSE);
}

static void on_element(void *context, const char *name, const char **attributes)
{
    XmlReader *reader = context;
    if (!reader->failed && !reader->visit(reader->context, name, attributes))
        stop(reader);
}

// 3MF forbids a document type. Without one there are no entities, which could expand or name other files.
static void on_doctype(void *context, const char *name, const char *system_id, const char *public_id, int has_subset)
{
    (void)name, (void)system_id, (void)public_id, (void)has_subset;
    XmlReader *reader = context;
    soup_fail(reader->package->soup, "3MF does not allow a DOCTYPE");
    stop(reader);
}

static bool parse_chunks(XmlReader *reader, zip_file_t *file)
{
    Soup *soup = reader->package->soup;
    int chunk_size = FIRST_CHUNK_SIZE;
    for (zip_int64_t size = 1; size > 0; chunk_size *= chunk_size < LARGEST_CHUNK_SIZE ? 2 : 1) {
        void *chunk = XML_GetBuffer(reader->parser, chunk_size);
        if (!chunk)
            heap_exhausted();
        if ((size = zip_fread(file, chunk, (zip_uint64_t)chunk_size)) < 0)
            return soup_fail(soup, "the part cannot be unpacked: %s", zip_file_strerror(file));
        if (!soup_expand(soup, (double)size))
            return false;
        if (XML_ParseBuffer(reader->parser, (int)size, size == 0) != XML_STATUS_OK)
            return !reader->failed &&
                   soup_fail(soup, "the XML is damaged: %s", XML_ErrorString(XML_GetErrorCode(reader->parser)));
    }
    return true;
}

bool package_visit_xml(Package *package, uint32_t part, XmlVisitor *visit, void *context)
{
    XmlReader reader = {package, visit, context, .parser = XML_ParserCreate(NULL)};
    if (!reader.parser)
        heap_exhausted();
    XML_SetUserData(reader.parser, &reader);
    XML_SetStartElementHandler(reader.parser, on_element);
    XML_SetStartDoctypeDeclHandler(reader.parser, on_doctype);
    zip_file_t *file = zip_fopen_index(package->archive, part, 0);
    bool ok = file ? parse_chunks(&reader, file)
                   : soup_fail(package->soup, "the part cannot be unpacked: %s", zip_strerror(package->archive));
    if (!ok) {
        const char *name = zip_get_name(package->archive, part, 0);
        package->soup->error.line = 0;
        error_within(&package->soup->error, "%.100s:%lu", name ? name : "",
                     (unsigned long)XML_GetCurrentLineNumber(reader.parser));
    }
    if (file)
        zip_fclose(file);
    XML_ParserFree(reader.parser);
    return ok;
}

// A part's name is compared without regard to case. Some programs keep its percent-escapes in the archive, as the
// standard says, and some do not.
static zip_int64_t locate(Package *package, const char *uri)
{
    const char *name = uri + (uri[0] == '/');
    zip_int64_t index = zip_name_locate(package->archive, name, 0); // this uses a hash table, and the others search
    if (index < 0)
        index = zip_name_locate(package->archive, name, ZIP_FL_NOCASE);
    return index < 0 ? zip_name_locate(package->archive, uri_decode(&package->arena, name), ZIP_FL_NOCASE) : index;
}

bool package_refer_to(Package *package, const char *uri, uint32_t *part)
{
    zip_int64_t index = locate(package, uri);
    if (index < 0)
        return soup_fail(package->soup, "the archive has no part \"%.100s\"", uri);
    *part = (uint32_t)index;
    if (!package->is_listed[index])
        array_push(&package->parts, *part);
    package->is_listed[index] = true;
    return true;
}

static bool on_relationship(void *context, const char *name, const char **attributes)
{
    (void)name;
    Package *package = context;
    const char *type = xml_attribute(attributes, "Type"), *target = xml_attribute(attributes, "Target");
    if (package->parts.count || !type || !target ||
        strcmp(type, "http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel") != 0)
        return true;
    return package_refer_to(package, target, &package->root);
}

static bool open_archive(Package *package, const void *bytes, size_t size)
{
    zip_error_t error;
    zip_error_init(&error);
    zip_source_t *source = zip_source_buffer_create(bytes, size, 0, &error);
    package->archive = source ? zip_open_from_source(source, ZIP_RDONLY, &error) : NULL;
    if (!package->archive) {
        soup_fail(package->soup, "the file is cut short, or is not a 3MF archive: %s", zip_error_strerror(&error));
        zip_source_free(source);
    }
    zip_error_fini(&error);
    return package->archive != NULL;
}

bool package_open(Package *package, const void *bytes, size_t size)
{
    assert(!package->archive);
    if (!open_archive(package, bytes, size))
        return false;
    package->is_listed = arena_new(&package->arena, bool, (size_t)zip_get_num_entries(package->archive, 0));
    zip_int64_t relationships = locate(package, "_rels/.rels");
    if (relationships >= 0 && !package_visit_xml(package, (uint32_t)relationships, on_relationship, package))
        return false;
    return package->parts.count || soup_fail(package->soup, "the archive has no _rels/.rels that names a 3D model");
}

void package_close(Package *package)
{
    if (package->archive)
        zip_discard(package->archive);
    array_free(&package->parts);
    array_free(&package->objects);
    array_free(&package->vertices);
    array_free(&package->triangles);
    array_free(&package->components);
    array_free(&package->build);
    arena_free(&package->arena);
}
