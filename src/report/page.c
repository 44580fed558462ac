#include "report/page.h"

#include "report/html.h"

#include <string.h>

extern const char src_report_assets_report_css[];

GString *page_begin(const char *root, const char *title)
{
    GString *page = g_string_sized_new(1 << 16);
    html_add(page,
             "<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n"
             "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
             "<title>%s · simmer</title>\n<link rel='stylesheet' href='%sreport.css'>\n"
             "</head>\n<body>\n<header><a href='%sindex.html'>simmer</a><h1>%s</h1></header>\n"
             "<main>\n",
             title, root, root, title);
    return page;
}

bool page_write(GString *page, const char *folder, const char *name, GError **error)
{
    html_add(page,
             "</main>\n<footer>Made by simmer " SIMMER_VERSION "</footer>\n</body>\n</html>\n");
    return page_write_file(folder, name, page->str, error);
}

bool page_write_file(const char *folder, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *old = NULL;
    /* Replacing a file waits for the disk, which costs more than reading it. */
    if (g_file_get_contents(path, &old, NULL, NULL) && strcmp(old, text) == 0)
        return true;
    return g_file_set_contents(path, text, -1, error);
}

bool page_write_assets(const char *reports, GError **error)
{
    return page_write_file(reports, "report.css", src_report_assets_report_css, error);
}
