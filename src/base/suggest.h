/* Finds what a misspelt name was meant to be. */
#pragma once

/* Returns the nearest of the NULL-ended `names`, ignoring case, or NULL if none is near. */
const char *suggest_nearest(const char *word, const char *const *names);

/* Returns "; did you mean 'NAME'?", or "" if no name is near. The caller frees it. */
char *suggest_hint(const char *word, const char *const *names);
