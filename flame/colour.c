#include "flame/colour.h"

#include <math.h>
#include <string.h>

static const uint32_t HOT[] = {0xf2794f, 0xfbd25a}, RED[] = {0xee6f64, 0xf8a595},
                      ORANGE[] = {0xef9234, 0xf9bd72}, YELLOW[] = {0xdcc23c, 0xf3e582},
                      GREEN[] = {0x62bd6e, 0xb5dd78}, AQUA[] = {0x58bfc4, 0xa0e0d8},
                      BLUE[] = {0x749fee, 0xaac8f7}, PURPLE[] = {0xad8fe6, 0xd5b8f2},
                      GREY[] = {0xc3c6cb, 0xd8dade};

static const uint32_t *const HUES_OF_KINDS[FLAME_KINDS] = {
    [FLAME_NATIVE] = HOT,    [FLAME_INLINED] = AQUA, [FLAME_JIT] = GREEN,
    [FLAME_KERNEL] = PURPLE, [FLAME_WAKER] = BLUE,   [FLAME_MARKER] = GREY,
};

static const struct {
    const char *palette;
    const uint32_t *hue;
} SINGLE_HUES[] = {
    {"hot", HOT},   {"mem", GREEN},     {"io", BLUE},       {"wakeup", AQUA},
    {"red", RED},   {"green", GREEN},   {"blue", BLUE},     {"chain", BLUE},
    {"aqua", AQUA}, {"yellow", YELLOW}, {"purple", PURPLE}, {"orange", ORANGE},
};

const char *const FLAME_PALETTES[] = {"kind", "hot",    "mem",    "io",     "wakeup", "chain",
                                      "java", "js",     "perl",   "red",    "green",  "blue",
                                      "aqua", "yellow", "purple", "orange", NULL};

/* Many collapsers mark no JIT code, so a runtime's frames are also told by their spelling. */
static FlameSwatch runtime_swatch(const char *palette, const char *label, FlameKind kind)
{
    if (kind == FLAME_KERNEL)
        return (FlameSwatch){"kernel", ORANGE};
    if (kind == FLAME_INLINED)
        return (FlameSwatch){"inlined", AQUA};
    if (g_str_equal(palette, "perl") && (strstr(label, "Perl") || strstr(label, ".pl")))
        return (FlameSwatch){"Perl", GREEN};
    if (g_str_equal(palette, "java") && (kind == FLAME_JIT || strchr(label, '/')))
        return (FlameSwatch){"Java", GREEN};
    if (g_str_equal(palette, "js") && (kind == FLAME_JIT || strstr(label, ".js")))
        return (FlameSwatch){"JavaScript", GREEN};
    return strstr(label, "::") ? (FlameSwatch){"C++", YELLOW} : (FlameSwatch){"system", RED};
}

FlameSwatch flame_swatch(const char *palette, const char *label, FlameKind kind)
{
    if (!palette || g_str_equal(palette, "kind") || kind == FLAME_MARKER)
        return (FlameSwatch){flame_kind_title(kind), HUES_OF_KINDS[kind]};
    if (g_str_equal(palette, "chain") && kind == FLAME_WAKER)
        return (FlameSwatch){flame_kind_title(kind), AQUA};
    for (size_t i = 0; i < G_N_ELEMENTS(SINGLE_HUES); i++)
        if (g_str_equal(palette, SINGLE_HUES[i].palette))
            return (FlameSwatch){NULL, SINGLE_HUES[i].hue};
    return runtime_swatch(palette, label, kind);
}

static uint32_t blend(uint32_t from, uint32_t to, double part)
{
    uint32_t colour = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        double level = (from >> shift & 0xff) * (1 - part) + (to >> shift & 0xff) * part;
        colour |= (uint32_t)lround(level) << shift;
    }
    return colour;
}

uint32_t flame_shade(FlameSwatch swatch, const char *label)
{
    /* The product moves names that differ only in their last letter far apart. */
    double part = label ? (uint32_t)(g_str_hash(label) * 0x9E3779B1U) / (double)UINT32_MAX : 0.5;
    return blend(swatch.ends[0], swatch.ends[1], part);
}

uint32_t flame_colour(const char *label, FlameKind kind)
{
    return flame_shade(flame_swatch(NULL, label, kind), label);
}

uint32_t flame_change_colour(double change)
{
    return blend(0xe4e4e4, change > 0 ? 0xf4574a : 0x4f8ff0, fabs(change));
}
