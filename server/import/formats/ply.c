// Stanford PLY, in text and in binary of either byte order, with faces or triangle strips.
#include <math.h>

#include "server/import/common/binary.h"
#include "server/import/formats/formats.h"
#include "server/import/formats/ply_header.h"

typedef struct {
    Scanner *scanner;
    PlyHeader header;
    const PlyElement *element;
    uint32_t row;
} PlyReader;

static bool ends_early(const PlyReader *reader)
{
    const PlyElement *element = reader->element;
    const char *what = word_is(element->name, "vertex") ? "vertices"
                       : word_is(element->name, "face") ? "faces"
                                                        : "rows";
    return soup_fail(reader->scanner->soup, "the header promises %u %s, but the file ends after %u", element->count,
                     what, reader->row);
}

static bool read_value(PlyReader *reader, const PlyType *type, double *number)
{
    Scanner *scanner = reader->scanner;
    if (reader->header.format == PLY_TEXT)
        return scan_number(scanner, number);
    if ((size_t)(scanner->end - scanner->at) < type->size)
        return ends_early(reader);
    const uint8_t *bytes = (const uint8_t *)scanner->at;
    bool big_endian = reader->header.format == PLY_BIG_ENDIAN;
    scanner->at += type->size;
    *number = type->kind == PLY_REAL     ? load_real(bytes, type->size, big_endian)
              : type->kind == PLY_SIGNED ? load_signed(bytes, type->size, big_endian)
                                         : (double)load_bits(bytes, type->size, big_endian);
    return true;
}

// Each index makes a triangle with the two before it, and the winding alternates. A negative index starts a new strip.
typedef struct {
    double before[2];
    size_t length;
} Strip;

static bool extend_strip(Soup *soup, Strip *strip, double index)
{
    if (index < 0) {
        strip->length = 0;
        return true;
    }
    bool ok =
        strip->length < 2 || (soup_add_corner(soup, strip->before[0]) && soup_add_corner(soup, strip->before[1]) &&
                              soup_add_corner(soup, index) && soup_end_face(soup));
    strip->before[strip->length++ % 2] = index;
    return ok;
}

static bool read_list(PlyReader *reader, const PlyProperty *property)
{
    Soup *soup = reader->scanner->soup;
    double count = 0, item = 0;
    if (!read_value(reader, property->count_type, &count))
        return false;
    if (!(count >= 0 && count <= UINT32_MAX && count == floor(count)))
        return soup_fail(soup, "a list claims to have %g items", count);
    Strip strip = {0};
    for (uint32_t i = 0; i < (uint32_t)count; i++)
        if (!read_value(reader, property->type, &item) ||
            (property->role == PLY_CORNERS && !soup_add_corner(soup, item)) ||
            (property->role == PLY_STRIPS && !extend_strip(soup, &strip, item)))
            return false;
    return property->role != PLY_CORNERS || soup_end_face(soup);
}

static bool read_row(PlyReader *reader)
{
    if (reader->header.format == PLY_TEXT && !scan_next_line(reader->scanner))
        return ends_early(reader);
    const PlyProperty *properties = reader->header.properties.items + reader->element->first_property;
    double values[PLY_UNUSED + 1] = {0};
    for (const PlyProperty *property = properties; property < properties + reader->element->property_count; property++)
        if (!(property->count_type ? read_list(reader, property)
                                   : read_value(reader, property->type, &values[property->role])))
            return false;
    return !(reader->element->roles & 1u << PLY_X) ||
           soup_add_vertex(reader->scanner->soup, (carom_vector){values[PLY_X], values[PLY_Y], values[PLY_Z]});
}

static bool read_rows(PlyReader *reader)
{
    if (reader->header.format != PLY_TEXT) {
        scan_line_break(reader->scanner);
        reader->scanner->soup->line = 0;
    }
    array_each (const PlyElement, element, &reader->header.elements) {
        reader->element = element;
        for (reader->row = 0; element->property_count && reader->row < element->count; reader->row++)
            if (!read_row(reader))
                return false;
    }
    bool goes_on = reader->header.format == PLY_TEXT ? scan_next_line(reader->scanner)
                                                     : !scanner_only_padding_is_left(reader->scanner);
    return !goes_on ||
           soup_fail(reader->scanner->soup,
                     "the file holds more vertices or faces than its header says; correct the counts of its elements");
}

bool read_ply(Scanner *scanner)
{
    PlyReader reader = {.scanner = scanner};
    bool ok = read_ply_header(scanner, &reader.header) && read_rows(&reader);
    array_free(&reader.header.elements);
    array_free(&reader.header.properties);
    return ok;
}
