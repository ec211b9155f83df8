#include "protocol/mesh_file/ply_header.h"

static const ply_type types[] = {
    {"char", "int8", 1, PLY_SIGNED},       {"uchar", "uint8", 1, PLY_UNSIGNED},  {"short", "int16", 2, PLY_SIGNED},
    {"ushort", "uint16", 2, PLY_UNSIGNED}, {"int", "int32", 4, PLY_SIGNED},      {"uint", "uint32", 4, PLY_UNSIGNED},
    {"long", "int64", 8, PLY_SIGNED},      {"ulong", "uint64", 8, PLY_UNSIGNED}, {"float", "float32", 4, PLY_REAL},
    {"double", "float64", 8, PLY_REAL},
};

static const struct {
    const char *element, *property;
    ply_role role;
} roles[] = {
    {"vertex", "x", PLY_X},
    {"vertex", "y", PLY_Y},
    {"vertex", "z", PLY_Z},
    {"face", "vertex_indices", PLY_CORNERS},
    {"face", "vertex_index", PLY_CORNERS},
    {"tristrips", "vertex_indices", PLY_STRIPS},
};

static bool read_type(scanner *text, word name, const ply_type **type)
{
    for (*type = types; *type < types + length_of(types); ++*type)
        if (word_is(name, (*type)->name) || word_is(name, (*type)->other_name))
            return true;
    return scan_unexpected(text, name, "a type, such as float or int");
}

static bool read_property(scanner *text, ply_header *header)
{
    if (!header->elements.count)
        return soup_refuse(text->found, "a property comes before any element");
    ply_element *element = &header->elements.items[header->elements.count - 1];
    ply_property property = {.role = PLY_UNUSED};
    word first = scan_word(text);
    bool list = word_is(first, "list");
    if ((list && !read_type(text, scan_word(text), &property.count_type)) ||
        !read_type(text, list ? scan_word(text) : first, &property.type))
        return false;
    word name = scan_word(text);
    for (size_t i = 0; i < length_of(roles); i++)
        if (word_is(element->name, roles[i].element) && word_is(name, roles[i].property) &&
            list == (roles[i].role > PLY_Z))
            property.role = roles[i].role;
    element->roles |= 1u << property.role;
    element->property_count++;
    list_push(&header->properties, property);
    return true;
}

static bool read_element(scanner *text, ply_header *header)
{
    ply_element element = {scan_word(text), .first_property = header->properties.count};
    if (!word_count(text, scan_word(text), &element.count))
        return false;
    list_push(&header->elements, element);
    return soup_check_size(text->found, word_is(element.name, "vertex") ? element.count : 0,
                           word_is(element.name, "face") ? element.count : 0);
}

static bool read_format(scanner *text, ply_header *header)
{
    word name = scan_word(text);
    header->format = word_is(name, "binary_little_endian") ? PLY_LITTLE_ENDIAN
                     : word_is(name, "binary_big_endian")  ? PLY_BIG_ENDIAN
                                                           : PLY_TEXT;
    return header->format != PLY_TEXT || word_is(name, "ascii") ||
           scan_unexpected(text, name, "ascii, binary_little_endian or binary_big_endian");
}

static bool check_elements(scanner *text, const ply_header *header)
{
    const unsigned position = 1u << PLY_X | 1u << PLY_Y | 1u << PLY_Z;
    list_each (const ply_element, element, &header->elements) {
        if (word_is(element->name, "vertex") && (element->roles & position) != position)
            return soup_refuse(text->found, "the vertex element needs the properties x, y and z");
        if (word_is(element->name, "face") && element->count && !(element->roles & 1u << PLY_CORNERS))
            return soup_refuse(text->found, "the face element needs the list vertex_indices");
    }
    return true;
}

// Any other line is a comment: some programs write theirs without the keyword.
bool read_ply_header(scanner *text, ply_header *header)
{
    word keyword = scan_any_word(text);
    if (!word_is(keyword, "ply"))
        return scan_unexpected(text, keyword, "ply");
    while (scan_next_line(text)) {
        keyword = scan_word(text);
        if (word_is(keyword, "end_header"))
            return check_elements(text, header);
        if ((word_is(keyword, "format") && !read_format(text, header)) ||
            (word_is(keyword, "element") && !read_element(text, header)) ||
            (word_is(keyword, "property") && !read_property(text, header)))
            return false;
    }
    return soup_refuse(text->found, "the file ends before end_header");
}
