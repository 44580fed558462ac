#include "base/folder.h"

#include <ftw.h>
#include <glib.h>
#include <stdio.h>

enum { OPEN_FOLDERS = 32 };

/* Programs leave read-only folders behind: Go's module cache does. */
static int make_writable(const char *path, G_GNUC_UNUSED const struct stat *status, int type,
                         G_GNUC_UNUSED struct FTW *walk)
{
    if (type == FTW_D)
        chmod(path, 0700);
    return 0;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *walk)
{
    remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    nftw(path, make_writable, OPEN_FOLDERS, FTW_PHYS | FTW_MOUNT);
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_PHYS | FTW_MOUNT | FTW_DEPTH);
}
