#include "flame/colour.h"

uint32_t flame_colour(const char *label, FlameKind kind)
{
    static const uint32_t BASES[FLAME_KINDS] = {0xf09050, 0x70c0d0, 0x80c070,
                                                0xc0a0e0, 0x90a0e0, 0xc0c0c0};
    return BASES[kind] + (g_str_hash(label) & 0x0f1f0f);
}
