// Geomview's OFF, whose normals, colours and texture coordinates are ignored.
#include <ctype.h>
#include <string.h>

#include "server/import/formats/formats.h"

// The length of "OFF" with its prefixes, or 0 if the word is something else. The first count may follow with no space.
static size_t keyword_length(Word first)
{
    size_t length = 0;
    while (length < first.length && strchr("STCNstcn4", first.start[length]))
        length++;
    if (first.length < length + 3 || !word_is((Word){first.start + length, 3}, "off"))
        return 0;
    length += 3;
    return length == first.length || isdigit((unsigned char)first.start[length]) ? length : 0;
}

bool is_off_keyword(Word first)
{
    return keyword_length(first) > 0;
}

static bool read_counts(Scanner *scanner, uint32_t *vertex_count, uint32_t *face_count)
{
    Word first = scan_any_word(scanner);
    size_t skipped = keyword_length(first); // the keyword is optional
    if (skipped && (memchr(first.start, '4', skipped) || memchr(first.start, 'n', skipped)))
        return scan_unexpected(scanner, first, "an OFF file in three dimensions");
    first = skipped < first.length ? (Word){first.start + skipped, first.length - skipped} : scan_any_word(scanner);
    if (word_is(first, "binary"))
        return scan_unexpected(scanner, first, "an OFF file in text");
    if (!word_count(scanner, first, vertex_count) || !word_count(scanner, scan_any_word(scanner), face_count))
        return false;
    return soup_check_size(scanner->soup, *vertex_count, *face_count);
}

static bool read_face(Scanner *scanner)
{
    uint32_t count;
    if (!word_count(scanner, scan_word(scanner), &count))
        return false;
    for (double index; count > 0; count--)
        if (!scan_number(scanner, &index) || !soup_add_corner(scanner->soup, index))
            return false;
    return soup_end_face(scanner->soup);
}

// Some programs list the edges after the faces, as "A B" or "2 A B". A face needs four numbers, so none is skipped.
static bool skip_edges(Scanner *scanner, uint32_t face_count)
{
    while (scan_next_line(scanner)) {
        for (int i = 0; i < 3; i++)
            scan_word(scanner);
        if (scan_word(scanner).length)
            return soup_fail(scanner->soup,
                             "the file holds more than the %u faces that its header says; correct the count",
                             face_count);
    }
    return true;
}

bool read_off(Scanner *scanner)
{
    uint32_t vertex_count = 0, face_count = 0;
    if (!read_counts(scanner, &vertex_count, &face_count))
        return false;
    for (uint32_t i = 0; i < vertex_count + face_count; i++) {
        if (!scan_next_line(scanner))
            return soup_fail(scanner->soup, "the file ends before its %u vertices and %u faces do", vertex_count,
                             face_count);
        if (!(i < vertex_count ? scan_vertex(scanner) : read_face(scanner)))
            return false;
    }
    return skip_edges(scanner, face_count);
}
