#include "cli/console.h"

#include <errno.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool progress_shown;

bool cli_is_terminal(void)
{
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static bool wants_colour(void)
{
    const char *refusal = g_getenv("NO_COLOR");
    return cli_is_terminal() && !(refusal && *refusal);
}

/* Names and logs come from the measured program, which must not get to drive the terminal. */
static char *make_harmless(const char *bytes)
{
    g_autofree char *text = g_utf8_make_valid(bytes, -1);
    GString *harmless = g_string_new(NULL);
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        g_string_append_unichar(harmless, g_unichar_iscntrl(c) && c != '\n' && c != '\t' ? '?' : c);
    }
    return g_string_free(harmless, false);
}

static void print_line(const char *colour, const char *prefix, const char *bytes)
{
    cli_show_progress(NULL);
    g_autofree char *text = make_harmless(bytes);
    if (*prefix && wants_colour())
        fprintf(stderr, "\033[%sm%s\033[0m%s\n", colour, prefix, text);
    else
        fprintf(stderr, "%s%s\n", prefix, text);
}

int cli_fail(const GError *error)
{
    print_line("1;31", "simmer: ", error->message);
    bool usage = g_error_matches(error, SIMMER_ERROR, SIMMER_ERROR_USAGE);
    return usage || error->domain == G_OPTION_ERROR ? EXIT_USAGE : EXIT_FAILED;
}

int cli_fail_usage(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(GError) error =
        g_error_new_valist(SIMMER_ERROR, SIMMER_ERROR_USAGE, format, arguments);
    va_end(arguments);
    return cli_fail(error);
}

void cli_warn(const Warnings *warnings)
{
    for (guint i = 0; i < warnings->len; i++)
        print_line("1;33", "warning: ", warnings->pdata[i]);
}

void cli_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    print_line("", "", line);
}

void cli_show_output(const char *bytes, size_t length)
{
    cli_show_progress(NULL);
    g_autoptr(GString) line = g_string_new_len(bytes, (gssize)length);
    fwrite(g_string_append_c(line, '\n')->str, 1, length + 1, stderr);
}

int cli_print(const char *bytes, size_t length)
{
    cli_show_progress(NULL);
    if (fwrite(bytes, 1, length, stdout) == length && fflush(stdout) == 0)
        return EXIT_DONE;
    g_autoptr(GError) error = NULL;
    error_set_errno(&error, "cannot write to stdout");
    return cli_fail(error);
}

void cli_show_progress(const char *line)
{
    if (!(line || progress_shown) || !cli_is_terminal())
        return;
    progress_shown = line != NULL;
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    g_autofree char *text = g_strdelimit(make_harmless(line ? line : ""), "\n\t", ' ');
    /* A line that wraps cannot be redrawn. */
    if (size.ws_col > 0 && g_utf8_strlen(text, -1) >= size.ws_col)
        *g_utf8_offset_to_pointer(text, size.ws_col - 1) = '\0';
    fprintf(stderr, "\r%s\033[K", text);
}
