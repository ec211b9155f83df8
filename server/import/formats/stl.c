// STL, in text and in binary. Its normals are often wrong or not numbers, so they are ignored.
#include "server/import/common/binary.h"
#include "server/import/formats/formats.h"

enum { COUNT_AT = 80, HEADER_SIZE = 84, VECTOR_SIZE = 12, FACET_SIZE = 50 }; // bytes, in a binary file
enum { WORDS_BEFORE_VERTEX = 6 };                                            // normal X Y Z outer loop

static bool add_corner(Soup *soup)
{
    return soup_add_corner(soup, (double)soup->vertices.count - 1);
}

// Reads from after "facet" up to and including "endfacet".
static bool read_facet(Scanner *scanner)
{
    Word next = scan_any_word(scanner);
    for (int skipped = 0; next.length && !word_is(next, "vertex") && skipped < WORDS_BEFORE_VERTEX; skipped++)
        next = scan_any_word(scanner);
    for (; word_is(next, "vertex"); next = scan_any_word(scanner))
        if (!scan_vertex(scanner) || !add_corner(scanner->soup))
            return false;
    if (!word_is(next, "endloop"))
        return scan_unexpected(scanner, next, "vertex or endloop");
    if (!soup_end_face(scanner->soup))
        return false;
    next = scan_any_word(scanner);
    return word_is(next, "endfacet") || scan_unexpected(scanner, next, "endfacet");
}

// Skips a solid's name, which may have spaces or be missing, and returns the word after it.
static Word after_name(Scanner *scanner)
{
    Word next = scan_word(scanner);
    for (; next.length; next = scan_word(scanner)) {
        Scanner ahead = *scanner;
        if (word_is(next, "facet") && word_is(scan_word(&ahead), "normal")) // the whole file is on one line
            return next;
    }
    return scan_any_word(scanner);
}

// Skips the name after "endsolid". Returns "solid" if the same line goes on with the facets of another solid.
static Word after_end_name(Scanner *scanner)
{
    Scanner ahead = *scanner;
    Word previous = {0};
    for (Word word; (word = scan_word(&ahead)).length; previous = word)
        if (word_is(previous, "facet") && word_is(word, "normal"))
            return (Word){"solid", sizeof "solid" - 1};
    scan_next_line(scanner);
    return scan_any_word(scanner);
}

bool read_text_stl(Scanner *scanner)
{
    Word next = scan_any_word(scanner);
    do {
        if (!word_is(next, "solid"))
            return scan_unexpected(scanner, next, "solid");
        for (next = after_name(scanner); word_is(next, "facet"); next = scan_any_word(scanner))
            if (!read_facet(scanner))
                return false;
        if (!word_is(next, "endsolid") && !word_is(next, "end"))
            return scan_unexpected(scanner, next, "facet or endsolid");
        next = after_end_name(scanner);
    } while (next.length);
    return true;
}

bool fits_binary_stl(const uint8_t *bytes, size_t size)
{
    return size >= HEADER_SIZE && size == HEADER_SIZE + FACET_SIZE * load_bits(bytes + COUNT_AT, 4, false);
}

bool read_binary_stl(const uint8_t *bytes, size_t size, Soup *soup)
{
    if (size < HEADER_SIZE)
        return soup_fail(soup, "the file ends at byte %zu, inside the header of a binary STL", size);
    size_t count = load_bits(bytes + COUNT_AT, 4, false), held = (size - HEADER_SIZE) / FACET_SIZE;
    if (count > held)
        return soup_fail(soup, "the header promises %zu triangles, but the file ends at byte %zu, after %zu", count,
                         size, held);
    if (count == 0) // a program that streams its output cannot go back to write the count
        count = held;
    Scanner rest = {(const char *)bytes + HEADER_SIZE + count * FACET_SIZE, (const char *)bytes + size, soup};
    if (count < held && !scanner_only_padding_is_left(&rest))
        return soup_fail(soup, "the header says %zu triangles, but the file is long enough for %zu; correct the count",
                         count, held);
    if (!soup_check_size(soup, 0, (double)count))
        return false;
    for (size_t i = 0; i < 3 * count; i++) {
        const uint8_t *at = bytes + HEADER_SIZE + i / 3 * FACET_SIZE + (1 + i % 3) * VECTOR_SIZE;
        carom_vector vertex = {load_real(at, 4, false), load_real(at + 4, 4, false), load_real(at + 8, 4, false)};
        if (!soup_add_vertex(soup, vertex) || !add_corner(soup) || (i % 3 == 2 && !soup_end_face(soup)))
            return false;
    }
    return true;
}
