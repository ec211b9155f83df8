// Stanford PLY, in text and in binary of either byte order, with faces or triangle strips.
#include <math.h>

#include "server/import/ply_header.h"
#include "server/import/readers.h"

typedef struct {
    Scanner *text;
    PlyHeader header;
    const PlyElement *element;
    uint32_t row;
} PlyReader;

static bool ends_early(const PlyReader *file)
{
    const PlyElement *element = file->element;
    const char *what = word_is(element->name, "vertex") ? "vertices"
                       : word_is(element->name, "face") ? "faces"
                                                        : "rows";
    return soup_fail(file->text->found, "the header promises %u %s, but the file ends after %u", element->count, what,
                     file->row);
}

static bool read_value(PlyReader *file, const PlyType *type, double *number)
{
    Scanner *scanner = file->text;
    if (file->header.format == PLY_TEXT)
        return scan_number(scanner, number);
    if ((size_t)(scanner->end - scanner->at) < type->size)
        return ends_early(file);
    const uint8_t *bytes = (const uint8_t *)scanner->at;
    bool big_endian = file->header.format == PLY_BIG_ENDIAN;
    scanner->at += type->size;
    if (type->schema == PLY_REAL) {
        *number = load_real(bytes, type->size, big_endian);
        return true;
    }
    uint64_t bits = load_bits(bytes, type->size, big_endian);
    bool negative = type->schema == PLY_SIGNED && bytes[big_endian ? 0 : type->size - 1] & 0x80;
    for (size_t i = type->size; negative && i < sizeof bits; i++)
        bits |= (uint64_t)0xff << 8 * i;
    *number = negative ? -(double)-bits : (double)bits;
    return true;
}

// Each index makes a triangle with the two before it, wound the other way from the last; a negative one starts anew.
typedef struct {
    double before[2];
    size_t length;
} Strip;

static bool extend_strip(Soup *soup, Strip *run, double index)
{
    if (index < 0) {
        run->length = 0;
        return true;
    }
    bool sound = run->length < 2 || (soup_add_corner(soup, run->before[0]) && soup_add_corner(soup, run->before[1]) &&
                                     soup_add_corner(soup, index) && soup_end_face(soup));
    run->before[run->length++ % 2] = index;
    return sound;
}

static bool read_list(PlyReader *file, const PlyProperty *property)
{
    Soup *soup = file->text->found;
    double count = 0, item = 0;
    if (!read_value(file, property->count_type, &count))
        return false;
    if (!(count >= 0 && count <= UINT32_MAX && count == floor(count)))
        return soup_fail(soup, "a list claims to have %g items", count);
    Strip run = {0};
    for (uint32_t i = 0; i < (uint32_t)count; i++)
        if (!read_value(file, property->type, &item) ||
            (property->role == PLY_CORNERS && !soup_add_corner(soup, item)) ||
            (property->role == PLY_STRIPS && !extend_strip(soup, &run, item)))
            return false;
    return property->role != PLY_CORNERS || soup_end_face(soup);
}

static bool read_row(PlyReader *file)
{
    if (file->header.format == PLY_TEXT && !scan_next_line(file->text))
        return ends_early(file);
    const PlyProperty *properties = file->header.properties.items + file->element->first_property;
    double values[PLY_UNUSED + 1] = {0};
    for (const PlyProperty *next = properties; next < properties + file->element->property_count; next++)
        if (!(next->count_type ? read_list(file, next) : read_value(file, next->type, &values[next->role])))
            return false;
    return !(file->element->roles & 1u << PLY_X) ||
           soup_add_vertex(file->text->found, (carom_vector){values[PLY_X], values[PLY_Y], values[PLY_Z]});
}

static bool read_rows(PlyReader *file)
{
    if (file->header.format != PLY_TEXT) {
        scan_line_break(file->text);
        file->text->found->line = 0;
    }
    array_each (const PlyElement, element, &file->header.elements) {
        file->element = element;
        for (file->row = 0; element->property_count && file->row < element->count; file->row++)
            if (!read_row(file))
                return false;
    }
    return true;
}

bool read_ply(Scanner *scanner)
{
    PlyReader file = {.text = scanner};
    bool sound = read_ply_header(scanner, &file.header) && read_rows(&file);
    array_free(&file.header.elements);
    array_free(&file.header.properties);
    return sound;
}
