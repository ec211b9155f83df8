// Stanford PLY, in text and in binary of either byte order, with faces or triangle strips.
#include <math.h>

#include "protocol/mesh_file/ply_header.h"
#include "protocol/mesh_file/readers.h"

typedef struct {
    scanner *text;
    ply_header header;
    const ply_element *element;
    uint32_t row;
} ply_reader;

static bool ends_early(const ply_reader *file)
{
    const ply_element *element = file->element;
    const char *what = word_is(element->name, "vertex") ? "vertices"
                       : word_is(element->name, "face") ? "faces"
                                                        : "rows";
    return soup_refuse(file->text->found, "the header promises %u %s, but the file ends after %u", element->count, what,
                       file->row);
}

static bool read_value(ply_reader *file, const ply_type *type, double *number)
{
    scanner *text = file->text;
    if (file->header.format == PLY_TEXT)
        return scan_number(text, number);
    if ((size_t)(text->end - text->at) < type->size)
        return ends_early(file);
    const uint8_t *bytes = (const uint8_t *)text->at;
    bool big_endian = file->header.format == PLY_BIG_ENDIAN;
    text->at += type->size;
    if (type->form == PLY_REAL) {
        *number = load_real(bytes, type->size, big_endian);
        return true;
    }
    uint64_t bits = load_bits(bytes, type->size, big_endian);
    bool negative = type->form == PLY_SIGNED && bytes[big_endian ? 0 : type->size - 1] & 0x80;
    for (size_t i = type->size; negative && i < sizeof bits; i++)
        bits |= (uint64_t)0xff << 8 * i;
    *number = negative ? -(double)-bits : (double)bits;
    return true;
}

// Each index makes a triangle with the two before it, wound the other way from the last; a negative one starts anew.
typedef struct {
    double before[2];
    size_t length;
} strip;

static bool extend_strip(soup *found, strip *run, double index)
{
    if (index < 0) {
        run->length = 0;
        return true;
    }
    bool sound = run->length < 2 || (soup_add_corner(found, run->before[0]) && soup_add_corner(found, run->before[1]) &&
                                     soup_add_corner(found, index) && soup_end_face(found));
    run->before[run->length++ % 2] = index;
    return sound;
}

static bool read_list(ply_reader *file, const ply_property *property)
{
    soup *found = file->text->found;
    double count = 0, item = 0;
    if (!read_value(file, property->count_type, &count))
        return false;
    if (!(count >= 0 && count <= UINT32_MAX && count == floor(count)))
        return soup_refuse(found, "a list claims to have %g items", count);
    strip run = {0};
    for (uint32_t i = 0; i < (uint32_t)count; i++)
        if (!read_value(file, property->type, &item) ||
            (property->role == PLY_CORNERS && !soup_add_corner(found, item)) ||
            (property->role == PLY_STRIPS && !extend_strip(found, &run, item)))
            return false;
    return property->role != PLY_CORNERS || soup_end_face(found);
}

static bool read_row(ply_reader *file)
{
    if (file->header.format == PLY_TEXT && !scan_next_line(file->text))
        return ends_early(file);
    const ply_property *properties = file->header.properties.items + file->element->first_property;
    double values[PLY_UNUSED + 1] = {0};
    for (const ply_property *next = properties; next < properties + file->element->property_count; next++)
        if (!(next->count_type ? read_list(file, next) : read_value(file, next->type, &values[next->role])))
            return false;
    return !(file->element->roles & 1u << PLY_X) ||
           soup_add_vertex(file->text->found, (carom_vector){values[PLY_X], values[PLY_Y], values[PLY_Z]});
}

static bool read_rows(ply_reader *file)
{
    if (file->header.format != PLY_TEXT) {
        scan_line_break(file->text);
        file->text->found->line = 0;
    }
    list_each (const ply_element, element, &file->header.elements) {
        file->element = element;
        for (file->row = 0; element->property_count && file->row < element->count; file->row++)
            if (!read_row(file))
                return false;
    }
    return true;
}

bool read_ply(scanner *text)
{
    ply_reader file = {.text = text};
    bool sound = read_ply_header(text, &file.header) && read_rows(&file);
    list_free(&file.header.elements);
    list_free(&file.header.properties);
    return sound;
}
