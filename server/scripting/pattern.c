// A pattern is compiled to a list of items, each character class as a set of bytes. It has no alternatives and no
// repeated groups, so the matcher goes through the list in order, and keeps a stack of the items that could still take
// more or fewer bytes.
#include "server/scripting/pattern.h"

#include <ctype.h>

typedef enum { ITEM_BYTES, ITEM_OPEN, ITEM_CLOSE, ITEM_COPY, ITEM_BALANCE, ITEM_FRONTIER, ITEM_END } ItemKind;

typedef struct {
    uint64_t words[4];
} ByteSet;

typedef struct PatternItem {
    ItemKind kind;
    char repeat; // '*', '+', '-', '?', or 0 for once
    unsigned char capture, first, last;
    ByteSet set;
} PatternItem;

// An item that has taken the bytes up to `end`. A greedy one may give them back as far as `least`.
typedef struct PatternChoice {
    size_t item, least, end;
} PatternChoice;

enum { CLASS_WORK = 64, LAST_ASCII = 0x7f };

static void set_add(ByteSet *set, unsigned byte)
{
    set->words[byte / 64] |= 1ULL << byte % 64;
}

static bool set_has(const ByteSet *set, char byte)
{
    return set->words[(unsigned char)byte / 64] >> (unsigned char)byte % 64 & 1;
}

static void set_include(ByteSet *set, ByteSet other, bool complement)
{
    for (size_t i = 0; i < count_of(set->words); i++)
        set->words[i] |= complement ? ~other.words[i] : other.words[i];
}

typedef struct {
    Pattern *pattern;
    const unsigned char *at, *end;
    unsigned char open[MAX_CAPTURES]; // a stack of the captures that are not closed yet
    unsigned open_count;
    uint32_t closed; // a bit for each capture
} Compiler;

static unsigned char next_byte(Compiler *compiler, const char *missing)
{
    if (compiler->at == compiler->end)
        luaL_error(compiler->pattern->lua, "malformed pattern: it ends without %s", missing);
    return *compiler->at++;
}

static bool skip_byte(Compiler *compiler, unsigned char byte)
{
    bool found = compiler->at < compiler->end && *compiler->at == byte;
    compiler->at += found;
    return found;
}

// Adds what "%" and that byte stand for.
static void add_escape(const Compiler *compiler, unsigned char byte, ByteSet *set)
{
    static const char letters[] = "acdglpsuwx";
    static int (*const tests[])(int) = {isalpha, iscntrl, isdigit, isgraph, islower,
                                        ispunct, isspace, isupper, isalnum, isxdigit};
    const char *letter = memchr(letters, tolower(byte), count_of(tests));
    if (!letter) {
        set_add(set, byte);
        return;
    }
    sandbox_charge(compiler->pattern->lua, CLASS_WORK);
    ByteSet members = {0};
    for (unsigned each = 0; each <= LAST_ASCII; each++)
        if (tests[letter - letters]((int)each))
            set_add(&members, each);
    set_include(set, members, isupper(byte));
}

// From just after the "[". A "]" that comes first is a member.
static void read_set(Compiler *compiler, ByteSet *set)
{
    bool complement = skip_byte(compiler, '^');
    ByteSet members = {0};
    do {
        unsigned char first = next_byte(compiler, "the ']' of a set"), last = first;
        if (first == '%') {
            add_escape(compiler, next_byte(compiler, "the ']' of a set"), &members);
            continue;
        }
        if (compiler->end - compiler->at >= 2 && compiler->at[1] != ']' && skip_byte(compiler, '-'))
            last = *compiler->at++;
        for (unsigned byte = first; byte <= last; byte++)
            set_add(&members, byte);
    } while (!skip_byte(compiler, ']'));
    set_include(set, members, complement);
}

static void read_open(Compiler *compiler, PatternItem *item)
{
    Pattern *pattern = compiler->pattern;
    if (pattern->capture_count == MAX_CAPTURES)
        luaL_error(pattern->lua, "the pattern has more captures than the limit of %d", MAX_CAPTURES);
    assert(pattern->capture_count < MAX_CAPTURES);
    *item = (PatternItem){ITEM_OPEN, .capture = (unsigned char)pattern->capture_count++};
    pattern->captures[item->capture].is_position = skip_byte(compiler, ')');
    if (pattern->captures[item->capture].is_position)
        compiler->closed |= 1U << item->capture;
    else
        compiler->open[compiler->open_count++] = item->capture;
}

static void read_close(Compiler *compiler, PatternItem *item)
{
    if (!compiler->open_count) {
        luaL_error(compiler->pattern->lua, "malformed pattern: a ')' has no '('");
        return;
    }
    *item = (PatternItem){ITEM_CLOSE, .capture = compiler->open[--compiler->open_count]};
    compiler->closed |= 1U << item->capture;
}

// From just after the "%".
static void read_escape(Compiler *compiler, PatternItem *item)
{
    unsigned char byte = next_byte(compiler, "a character after its last '%'");
    if (byte == 'b') {
        item->kind = ITEM_BALANCE;
        item->first = next_byte(compiler, "the two characters of '%b'");
        item->last = next_byte(compiler, "the two characters of '%b'");
    } else if (byte == 'f') {
        if (!skip_byte(compiler, '['))
            luaL_error(compiler->pattern->lua, "malformed pattern: '%%f' needs a set");
        item->kind = ITEM_FRONTIER;
        read_set(compiler, &item->set);
    } else if (isdigit(byte)) {
        if (byte == '0' || !(compiler->closed & 1U << (byte - '1')))
            luaL_error(compiler->pattern->lua, "malformed pattern: '%%%c' names no finished capture", byte);
        *item = (PatternItem){ITEM_COPY, .capture = byte - '1'};
    } else {
        add_escape(compiler, byte, &item->set);
    }
}

static void read_item(Compiler *compiler, PatternItem *item)
{
    unsigned char byte = *compiler->at++;
    if (byte == '(')
        read_open(compiler, item);
    else if (byte == ')')
        read_close(compiler, item);
    else if (byte == '$' && compiler->at == compiler->end)
        item->kind = ITEM_END;
    else if (byte == '%')
        read_escape(compiler, item);
    else if (byte == '[')
        read_set(compiler, &item->set);
    else if (byte == '.')
        set_include(&item->set, (ByteSet){0}, true);
    else
        set_add(&item->set, byte);
    if (item->kind == ITEM_BYTES && compiler->at < compiler->end && *compiler->at && strchr("*+-?", *compiler->at))
        item->repeat = (char)*compiler->at++;
}

void pattern_compile(lua_State *lua, const char *text, size_t length, bool may_anchor, Pattern *pattern)
{
    sandbox_charge(lua, 2 * length);
    *pattern = (Pattern){lua, .items = sandbox_new(lua, PatternItem, length)};
    Compiler compiler = {pattern, (const unsigned char *)text, .end = (const unsigned char *)text + length};
    pattern->is_anchored = may_anchor && skip_byte(&compiler, '^');
    while (compiler.at < compiler.end)
        read_item(&compiler, &pattern->items[pattern->item_count++]);
    if (compiler.open_count)
        luaL_error(lua, "malformed pattern: a '(' has no ')'");
    pattern->choices = sandbox_new(lua, PatternChoice, pattern->item_count);
}

typedef struct {
    Pattern *pattern;
    const char *subject;
    size_t length, at;
    size_t item, choice_count;
} Matcher;

static bool match_bytes(Matcher *matcher, const PatternItem *item)
{
    size_t start = matcher->at, least = start + (!item->repeat || item->repeat == '+');
    size_t most = item->repeat == '-' ? start : !item->repeat || item->repeat == '?' ? start + 1 : matcher->length;
    while (matcher->at < most && matcher->at < matcher->length && set_has(&item->set, matcher->subject[matcher->at]))
        matcher->at++;
    sandbox_charge(matcher->pattern->lua, (matcher->at - start) / BYTES_PER_INSTRUCTION);
    if (matcher->at > least || item->repeat == '-')
        matcher->pattern->choices[matcher->choice_count++] = (PatternChoice){matcher->item, least, matcher->at};
    return matcher->at >= least;
}

static bool match_balance(Matcher *matcher, const PatternItem *item)
{
    const unsigned char *subject = (const unsigned char *)matcher->subject;
    size_t start = matcher->at, depth = 1;
    if (start == matcher->length || subject[start] != item->first)
        return false;
    for (matcher->at++; depth && matcher->at < matcher->length; matcher->at++)
        depth = subject[matcher->at] == item->last ? depth - 1 : depth + (subject[matcher->at] == item->first);
    sandbox_charge(matcher->pattern->lua, (matcher->at - start) / BYTES_PER_INSTRUCTION);
    return !depth;
}

static bool match_copy(Matcher *matcher, const PatternItem *item)
{
    const Pattern *pattern = matcher->pattern;
    size_t start = pattern->captures[item->capture].start, size = pattern->captures[item->capture].end - start;
    if (pattern->captures[item->capture].is_position || size > matcher->length - matcher->at)
        return false;
    sandbox_charge(pattern->lua, size / BYTES_PER_INSTRUCTION);
    matcher->at += size;
    return memcmp(matcher->subject + start, matcher->subject + matcher->at - size, size) == 0;
}

static bool match_item(Matcher *matcher, const PatternItem *item)
{
    size_t at = matcher->at;
    switch (item->kind) {
    case ITEM_BYTES:
        return match_bytes(matcher, item);
    case ITEM_OPEN:
        matcher->pattern->captures[item->capture].start = at;
        return true;
    case ITEM_CLOSE:
        matcher->pattern->captures[item->capture].end = at;
        return true;
    case ITEM_COPY:
        return match_copy(matcher, item);
    case ITEM_BALANCE:
        return match_balance(matcher, item);
    case ITEM_FRONTIER: // the subject counts as having a zero at each end, and a Lua string has the last
        return !set_has(&item->set, at ? matcher->subject[at - 1] : '\0') && set_has(&item->set, matcher->subject[at]);
    default:
        return at == matcher->length;
    }
}

// Goes back to the last item that has another way to match, and takes that way.
static bool backtrack(Matcher *matcher)
{
    for (; matcher->choice_count; matcher->choice_count--) {
        PatternChoice *choice = &matcher->pattern->choices[matcher->choice_count - 1];
        const PatternItem *item = &matcher->pattern->items[choice->item];
        bool is_lazy = item->repeat == '-';
        if (is_lazy ? choice->end < matcher->length && set_has(&item->set, matcher->subject[choice->end])
                    : choice->end > choice->least) {
            matcher->at = is_lazy ? ++choice->end : --choice->end;
            matcher->item = choice->item;
            return true;
        }
    }
    return false;
}

bool pattern_match(Pattern *pattern, const char *subject, size_t length, size_t start, size_t *end)
{
    assert(start <= length && subject[length] == '\0');
    Matcher matcher = {pattern, subject, length, .at = start};
    sandbox_charge(pattern->lua, 1);
    for (; matcher.item < pattern->item_count; matcher.item++) {
        sandbox_charge(pattern->lua, 1);
        if (!match_item(&matcher, &pattern->items[matcher.item]) && !backtrack(&matcher))
            return false;
    }
    *end = matcher.at;
    return true;
}
