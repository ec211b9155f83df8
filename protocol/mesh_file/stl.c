// STL, in text and in binary. Its normals are often wrong or not numbers, and are left aside.
#include "protocol/mesh_file/readers.h"

enum { COUNT_AT = 80, HEADER_SIZE = 84, NORMAL_SIZE = 12, FACET_SIZE = 50 };

static bool add_corner(soup *found)
{
    return soup_add_corner(found, (double)found->vertices.count - 1);
}

// After "facet", up to and including "endfacet".
static bool read_facet(scanner *text)
{
    word next = scan_any_word(text);
    for (int skipped = 0; next.length && !word_is(next, "vertex") && skipped < 6; skipped++) // normal X Y Z outer loop
        next = scan_any_word(text);
    for (; word_is(next, "vertex"); next = scan_any_word(text))
        if (!scan_vertex(text) || !add_corner(text->found))
            return false;
    if (!word_is(next, "endloop"))
        return scan_unexpected(text, next, "vertex or endloop");
    if (!soup_end_face(text->found))
        return false;
    next = scan_any_word(text);
    return word_is(next, "endfacet") || scan_unexpected(text, next, "endfacet");
}

// Leaves a solid's name, which may have spaces or be missing, and returns the word after it.
static word after_name(scanner *text)
{
    word next = scan_word(text);
    for (; next.length; next = scan_word(text)) {
        scanner ahead = *text;
        if (word_is(next, "facet") && word_is(scan_word(&ahead), "normal")) // the whole file is on one line
            return next;
    }
    return scan_any_word(text);
}

bool read_text_stl(scanner *text)
{
    word next = scan_any_word(text);
    do {
        if (!word_is(next, "solid"))
            return scan_unexpected(text, next, "solid");
        for (next = after_name(text); word_is(next, "facet"); next = scan_any_word(text))
            if (!read_facet(text))
                return false;
        if (!word_is(next, "endsolid") && !word_is(next, "end"))
            return scan_unexpected(text, next, "facet or endsolid");
        scan_next_line(text);
        next = scan_any_word(text);
    } while (next.length);
    return true;
}

bool fits_binary_stl(const uint8_t *bytes, size_t size)
{
    return size >= HEADER_SIZE && size == HEADER_SIZE + FACET_SIZE * load_bits(bytes + COUNT_AT, 4, false);
}

bool read_binary_stl(const uint8_t *bytes, size_t size, soup *found)
{
    if (size < HEADER_SIZE)
        return soup_refuse(found, "the file ends at byte %zu, inside the header of a binary STL", size);
    size_t count = load_bits(bytes + COUNT_AT, 4, false), held = (size - HEADER_SIZE) / FACET_SIZE;
    if (count > held)
        return soup_refuse(found, "the header promises %zu triangles, but the file ends at byte %zu, after %zu", count,
                           size, held);
    if (count == 0) // a program that streams its output cannot go back to write the count
        count = held;
    if (!soup_check_size(found, 0, (double)count))
        return false;
    for (size_t i = 0; i < 3 * count; i++) {
        const uint8_t *at = bytes + HEADER_SIZE + i / 3 * FACET_SIZE + NORMAL_SIZE + i % 3 * 12;
        carom_vector vertex = {load_real(at, 4, false), load_real(at + 4, 4, false), load_real(at + 8, 4, false)};
        if (!soup_add_vertex(found, vertex) || !add_corner(found) || (i % 3 == 2 && !soup_end_face(found)))
            return false;
    }
    return true;
}
