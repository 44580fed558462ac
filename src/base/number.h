/* Numbers as people type them in options and variables. */
#pragma once

/* The finite number that all of `text` spells, with or without `unit` after it. NaN if it spells
 * none, or is NULL; so a test of its range, such as `>= 0`, also tests that. */
double number_parse(const char *text, const char *unit);
