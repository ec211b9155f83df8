#include "server/import/formats/ply_header.h"

static const PlyType types[] = {
    {"char", "int8", 1, PLY_SIGNED},       {"uchar", "uint8", 1, PLY_UNSIGNED},  {"short", "int16", 2, PLY_SIGNED},
    {"ushort", "uint16", 2, PLY_UNSIGNED}, {"int", "int32", 4, PLY_SIGNED},      {"uint", "uint32", 4, PLY_UNSIGNED},
    {"long", "int64", 8, PLY_SIGNED},      {"ulong", "uint64", 8, PLY_UNSIGNED}, {"float", "float32", 4, PLY_REAL},
    {"double", "float64", 8, PLY_REAL},
};

static const struct {
    const char *element, *property;
    PlyRole role;
} roles[] = {
    {"vertex", "x", PLY_X},
    {"vertex", "y", PLY_Y},
    {"vertex", "z", PLY_Z},
    {"face", "vertex_indices", PLY_CORNERS},
    {"face", "vertex_index", PLY_CORNERS},
    {"tristrips", "vertex_indices", PLY_STRIPS},
};

static bool read_type(Scanner *scanner, Word name, const PlyType **type)
{
    for (*type = types; *type < types + count_of(types); ++*type)
        if (word_is(name, (*type)->name) || word_is(name, (*type)->other_name))
            return true;
    return scan_unexpected(scanner, name, "a type, such as float or int");
}

static bool read_property(Scanner *scanner, PlyHeader *header)
{
    if (!header->elements.count)
        return soup_fail(scanner->soup, "a property comes before any element");
    PlyElement *element = &header->elements.items[header->elements.count - 1];
    PlyProperty property = {.role = PLY_UNUSED};
    Word first = scan_word(scanner);
    bool list = word_is(first, "list");
    if ((list && !read_type(scanner, scan_word(scanner), &property.count_type)) ||
        !read_type(scanner, list ? scan_word(scanner) : first, &property.type))
        return false;
    Word name = scan_word(scanner);
    for (size_t i = 0; i < count_of(roles); i++)
        if (word_is(element->name, roles[i].element) && word_is(name, roles[i].property) &&
            list == (roles[i].role > PLY_Z))
            property.role = roles[i].role;
    element->roles |= 1u << property.role;
    element->property_count++;
    array_push(&header->properties, property);
    return true;
}

static bool read_element(Scanner *scanner, PlyHeader *header)
{
    PlyElement element = {scan_word(scanner), .first_property = header->properties.count};
    if (!word_count(scanner, scan_word(scanner), &element.count))
        return false;
    array_push(&header->elements, element);
    return soup_check_size(scanner->soup, word_is(element.name, "vertex") ? element.count : 0,
                           word_is(element.name, "face") ? element.count : 0);
}

static bool read_format(Scanner *scanner, PlyHeader *header)
{
    Word name = scan_word(scanner);
    header->format = word_is(name, "binary_little_endian") ? PLY_LITTLE_ENDIAN
                     : word_is(name, "binary_big_endian")  ? PLY_BIG_ENDIAN
                                                           : PLY_TEXT;
    return header->format != PLY_TEXT || word_is(name, "ascii") ||
           scan_unexpected(scanner, name, "ascii, binary_little_endian or binary_big_endian");
}

static bool check_elements(Scanner *scanner, const PlyHeader *header)
{
    const unsigned position = 1u << PLY_X | 1u << PLY_Y | 1u << PLY_Z;
    array_each (const PlyElement, element, &header->elements) {
        if (word_is(element->name, "vertex") && (element->roles & position) != position)
            return soup_fail(scanner->soup, "the vertex element needs the properties x, y and z");
        if (word_is(element->name, "face") && element->count && !(element->roles & 1u << PLY_CORNERS))
            return soup_fail(scanner->soup, "the face element needs the list vertex_indices");
    }
    return true;
}

// A line with an unknown keyword is taken as a comment, because some programs write comments without the keyword.
bool read_ply_header(Scanner *scanner, PlyHeader *header)
{
    Word keyword = scan_any_word(scanner);
    if (!word_is(keyword, "ply"))
        return scan_unexpected(scanner, keyword, "ply");
    while (scan_next_line(scanner)) {
        keyword = scan_word(scanner);
        if (word_is(keyword, "end_header"))
            return check_elements(scanner, header);
        if ((word_is(keyword, "format") && !read_format(scanner, header)) ||
            (word_is(keyword, "element") && !read_element(scanner, header)) ||
            (word_is(keyword, "property") && !read_property(scanner, header)))
            return false;
    }
    return soup_fail(scanner->soup, "the file ends before end_header");
}
