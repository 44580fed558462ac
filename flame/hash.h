/* Hashes names eight bytes at a time. g_str_hash() takes one at a time, and a name from C++ often
 * has hundreds. */
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t hash_word(uint64_t word)
{
    word = (word ^ word >> 32) * 0x9E3779B97F4A7C15U;
    return word ^ word >> 32;
}

static inline uint64_t hash_bytes(const void *start, size_t length)
{
    const unsigned char *bytes = start;
    uint64_t hash = length, word = 0;
    if (length < sizeof word) {
        for (size_t i = 0; i < length; i++)
            word = word << 8 | bytes[i];
        return hash_word(word);
    }
    for (size_t at = 0; at < length; at += sizeof word) {
        memcpy(&word, bytes + (at < length - sizeof word ? at : length - sizeof word), sizeof word);
        hash = hash_word(hash ^ word);
    }
    return hash;
}

/* For a GHashTable of strings. */
static inline unsigned hash_text(const void *text)
{
    return (unsigned)hash_bytes(text, strlen(text));
}
