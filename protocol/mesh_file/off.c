// Geomview's OFF, with any normals, colours and texture coordinates left aside.
#include <ctype.h>
#include <string.h>

#include "protocol/mesh_file/readers.h"

// The length of "OFF" with its prefixes, to which the first count may be glued; 0 if the word is something else.
static size_t keyword_length(word first)
{
    size_t length = 0;
    while (length < first.length && strchr("STCNstcn4", first.start[length]))
        length++;
    if (first.length < length + 3 || !word_is((word){first.start + length, 3}, "off"))
        return 0;
    length += 3;
    return length == first.length || isdigit((unsigned char)first.start[length]) ? length : 0;
}

bool is_off_keyword(word first)
{
    return keyword_length(first) > 0;
}

static bool read_counts(scanner *text, uint32_t *vertex_count, uint32_t *face_count)
{
    word first = scan_any_word(text);
    size_t skipped = keyword_length(first); // the keyword is optional
    if (skipped && (memchr(first.start, '4', skipped) || memchr(first.start, 'n', skipped)))
        return scan_unexpected(text, first, "an OFF file in three dimensions");
    first = skipped < first.length ? (word){first.start + skipped, first.length - skipped} : scan_any_word(text);
    if (word_is(first, "binary"))
        return scan_unexpected(text, first, "an OFF file in text");
    if (!word_count(text, first, vertex_count) || !word_count(text, scan_any_word(text), face_count))
        return false;
    return soup_check_size(text->found, *vertex_count, *face_count);
}

static bool read_face(scanner *text)
{
    uint32_t count;
    if (!word_count(text, scan_word(text), &count))
        return false;
    for (double index; count > 0; count--)
        if (!scan_number(text, &index) || !soup_add_corner(text->found, index))
            return false;
    return soup_end_face(text->found);
}

bool read_off(scanner *text)
{
    uint32_t vertex_count = 0, face_count = 0;
    if (!read_counts(text, &vertex_count, &face_count))
        return false;
    for (uint32_t i = 0; i < vertex_count + face_count; i++) {
        if (!scan_next_line(text))
            return soup_refuse(text->found, "the file ends before its %u vertices and %u faces do", vertex_count,
                               face_count);
        if (!(i < vertex_count ? scan_vertex(text) : read_face(text)))
            return false;
    }
    return true;
}
