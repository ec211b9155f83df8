// Reads the input as a 3MF archive. A checksum stops most changes to an archive from reaching the XML reader, so the
// input is also split at its first zero byte, and packed as the parts "root" and "part".
#include <zip.h>

#include "mesh_file_checks.h"

static void add_part(zip_t *archive, const char *name, const void *bytes, size_t size)
{
    zip_int64_t index = zip_file_add(archive, name, zip_source_buffer(archive, bytes, size, 0), 0);
    if (index < 0 || zip_set_file_compression(archive, (zip_uint64_t)index, ZIP_CM_STORE, 0) != 0)
        abort();
}

static void check_packed(const uint8_t *bytes, size_t size)
{
    static const char relationships[] =
        "<Relationship Type='http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel' Target='/root'/>";
    size_t root_size = strnlen((const char *)bytes, size), part_start = root_size + (root_size < size);
    zip_source_t *source = zip_source_buffer_create(NULL, 0, 0, NULL);
    zip_source_keep(source);
    zip_t *archive = zip_open_from_source(source, ZIP_TRUNCATE, NULL);
    add_part(archive, "_rels/.rels", relationships, strlen(relationships));
    add_part(archive, "root", bytes, root_size);
    add_part(archive, "part", bytes + part_start, size - part_start);
    zip_stat_t status;
    if (zip_close(archive) != 0 || zip_source_stat(source, &status) != 0 || zip_source_open(source) != 0)
        abort();
    uint8_t *packed = malloc(status.size);
    check_mesh_file("a.3mf", packed, (size_t)zip_source_read(source, packed, status.size));
    free(packed);
    zip_source_close(source);
    zip_source_free(source);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    check_mesh_file("a.3mf", bytes, size);
    check_packed(bytes, size);
    return 0;
}
