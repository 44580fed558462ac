/* Folders that simmer made. */
#pragma once

/* Removes as much of `path` as it can, with all in it. Follows no link and crosses no mount. */
void folder_remove(const char *path);
