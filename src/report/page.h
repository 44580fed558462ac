/* The frame that every page of a report directory shares: its head, style and footer. */
#pragma once
#include "base/error.h"

/* Begins a page with `title` as its heading. `root` leads from the page to the report directory:
 * "" or "../". Pages carry no inline style or script, which Jenkins forbids. */
GString *page_begin(const char *root, const char *title);

/* Ends the page and replaces the file `name` in `folder`, once it is whole. */
bool page_write(GString *page, const char *folder, const char *name, GError **error);

/* Replaces the file `name` in `folder` once it is whole, unless it holds `text` already. */
bool page_write_file(const char *folder, const char *name, const char *text, GError **error);

/* Writes the style sheet and the scripts that pages link to. */
bool page_write_assets(const char *reports, GError **error);
