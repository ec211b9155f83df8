// Wavefront OBJ. Only vertices and faces matter; all objects and groups make one mesh.
#include <ctype.h>
#include <string.h>

#include "protocol/mesh_file/readers.h"

// A corner is "vertex/texture/normal", and a negative vertex counts back from the latest.
static bool read_face(scanner *text)
{
    soup *found = text->found;
    for (word corner; (corner = scan_word(text)).length;) {
        const char *slash = memchr(corner.start + 1, '/', corner.length - 1);
        double index, count = (double)found->vertices.count;
        if (!word_number(text, slash ? (word){corner.start, (size_t)(slash - corner.start)} : corner, &index))
            return false;
        if (!soup_add_corner(found, index < 0 && -index <= count ? count + 1 + index : index))
            return false;
    }
    return soup_end_face(found);
}

// A vertex whose line has run into the one before would shift every later index.
static bool read_vertex(scanner *text)
{
    if (!scan_vertex(text))
        return false;
    double weight_or_color;
    for (word extra; (extra = scan_word(text)).length;)
        if (!word_number(text, extra, &weight_or_color))
            return false;
    return true;
}

bool read_obj(scanner *text)
{
    text->found->first_index = 1;
    for (word keyword; (keyword = scan_any_word(text)).length;) {
        bool sound = true;
        if (word_is(keyword, "v"))
            sound = read_vertex(text);
        else if (word_is(keyword, "f") || word_is(keyword, "fo"))
            sound = read_face(text);
        else if (!isalpha((unsigned char)*keyword.start))
            sound = scan_unexpected(text, keyword, "an OBJ keyword, such as v or f");
        else if (word_is(keyword, "l") || word_is(keyword, "p"))
            while (scan_word(text).length) // these may continue over many lines
                continue;
        if (!sound)
            return false;
        scan_next_line(text);
    }
    return true;
}
