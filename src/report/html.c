#include "report/html.h"

#include <math.h>
#include <string.h>

#define UNKNOWN "–"

typedef void Escape(GString *out, const char *valid_text);

static void escape_html(GString *out, const char *text)
{
    g_autofree char *escaped = g_markup_escape_text(text, -1);
    g_string_append(out, escaped);
}

static void escape_markdown(GString *out, const char *text)
{
    for (; *text; text++) {
        if (strchr("<>&", *text))
            g_string_append(out, *text == '<' ? "&lt;" : *text == '>' ? "&gt;" : "&amp;");
        else if (strchr("\\`*_[]|~$!", *text))
            g_string_append_c(g_string_append_c(out, '\\'), *text);
        else if (strchr("@#", *text)) /* A word joiner keeps GitHub from notifying anyone. */
            g_string_append(g_string_append_c(out, *text), "&#8288;");
        else
            g_string_append_c(out, g_ascii_iscntrl(*text) ? ' ' : *text);
    }
}

static void add_text(GString *out, const char *bytes, Escape *escape)
{
    g_autofree char *text = g_utf8_make_valid(bytes ?: UNKNOWN, -1);
    escape(out, text);
}

static void add_number(GString *out, double value, int decimals)
{
    if (isfinite(value))
        g_string_append_printf(out, "%.*f", decimals, value);
    else
        g_string_append(out, UNKNOWN);
}

static void add_figure(GString *out, double value)
{
    int whole_digits = isnormal(value) ? (int)floor(log10(fabs(value))) + 1 : 4;
    add_number(out, value, CLAMP(4 - whole_digits, 0, 12));
}

static void fill(GString *out, Escape *escape, const char *template, va_list arguments)
{
    for (const char *mark; (mark = strchr(template, '%')); template = mark + 2) {
        g_string_append_len(out, template, mark - template);
        switch (mark[1]) {
        case 's':
            add_text(out, va_arg(arguments, const char *), escape);
            break;
        case 'p':
            g_string_append_uri_escaped(out, va_arg(arguments, const char *), "/", FALSE);
            break;
        case 'g':
            add_figure(out, va_arg(arguments, double));
            break;
        case '.':
            add_number(out, va_arg(arguments, double), g_ascii_digit_value(mark[2]));
            mark += 2;
            break;
        case 'u':
            g_string_append_printf(out, "%u", va_arg(arguments, unsigned));
            break;
        default:
            g_assert(mark[1] == '%');
            g_string_append_c(out, '%');
        }
    }
    g_string_append(out, template);
}

void html_add(GString *out, const char *template, ...)
{
    va_list arguments;
    va_start(arguments, template);
    fill(out, escape_html, template, arguments);
    va_end(arguments);
}

void markdown_add(GString *out, const char *template, ...)
{
    va_list arguments;
    va_start(arguments, template);
    fill(out, escape_markdown, template, arguments);
    va_end(arguments);
}
