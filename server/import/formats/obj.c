// Wavefront OBJ. Only vertices and faces matter; all objects and groups make one mesh.
#include <ctype.h>
#include <string.h>

#include "server/import/formats/formats.h"

// A corner is "vertex/texture/normal", and a negative vertex counts back from the latest.
static bool read_face(Scanner *scanner)
{
    Soup *soup = scanner->soup;
    for (Word corner; (corner = scan_word(scanner)).length;) {
        const char *slash = memchr(corner.start + 1, '/', corner.length - 1);
        double index, count = (double)soup->vertices.count;
        if (!word_number(scanner, slash ? (Word){corner.start, (size_t)(slash - corner.start)} : corner, &index))
            return false;
        if (!soup_add_corner(soup, index < 0 && -index <= count ? count + 1 + index : index))
            return false;
    }
    return soup_end_face(soup);
}

// Only numbers may follow the position. Skipping a second vertex on the same line would shift every later index.
static bool read_vertex(Scanner *scanner)
{
    if (!scan_vertex(scanner))
        return false;
    double weight_or_color;
    for (Word extra; (extra = scan_word(scanner)).length;)
        if (!word_number(scanner, extra, &weight_or_color))
            return false;
    return true;
}

bool read_obj(Scanner *scanner)
{
    scanner->soup->first_index = 1;
    for (Word keyword; (keyword = scan_any_word(scanner)).length;) {
        bool ok = true;
        if (word_is(keyword, "v"))
            ok = read_vertex(scanner);
        else if (word_is(keyword, "f") || word_is(keyword, "fo"))
            ok = read_face(scanner);
        else if (!isalpha((unsigned char)*keyword.start))
            ok = scan_unexpected(scanner, keyword, "an OBJ keyword, such as v or f");
        else if (word_is(keyword, "l") || word_is(keyword, "p"))
            while (scan_word(scanner).length) // these may continue over many lines
                continue;
        if (!ok)
            return false;
        scan_next_line(scanner);
    }
    return true;
}
