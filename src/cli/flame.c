/* simmer flame: draws or converts stacks. */
#include "cli/choice.h"
#include "cli/command.h"
#include "cli/flame_style.h"
#include "cli/output.h"
#include "flame/folded.h"
#include "present/convert/difference.h"
#include "present/convert/output.h"

#include <unistd.h>

typedef enum { FORMAT_SVG, FORMAT_FOLDED, FORMAT_PPROF, FORMAT_SPEEDSCOPE } Format;
static const char *const FORMATS[] = {"svg", "folded", "pprof", "speedscope", NULL};
static const char *const INPUT_FORMATS[] = {"auto", "folded", "diff", "perf", NULL};

static StyleOptions looks;
static struct {
    char *format, *output, *input_format, *graph, *event;
    gboolean reverse, chart, normalize, strip_hex;
    gboolean pid, tid, kernel, jit, all, addresses, ignored;
} given;

// clang-format off
#define TEXT(name, letter, field, value, help) {name, letter, 0, G_OPTION_ARG_FILENAME, &(field), help, value}
#define FLAG(name, letter, field, help) {name, letter, 0, G_OPTION_ARG_NONE, &(field), help, NULL}
#define ALIAS(name, type, field) {name, 0, G_OPTION_FLAG_HIDDEN, type, &(field), "", NULL}
static const GOptionEntry OPTIONS[] = {
    TEXT("format", 0, given.format, "F", "svg, folded, pprof or speedscope (default: by -o's ending, else svg)"),
    TEXT("output", 'o', given.output, "FILE", "Write here, not to stdout"),
    TEXT("input-format", 0, given.input_format, "F", "folded, diff (two columns) or perf (default: detected)"),
    TEXT("graph", 0, given.graph, "NAME", "Of a launch: whole, settled, warmup, compile, methods or waiting (default: its main one)"),
    TEXT("title", 0, looks.title, "TEXT", "The heading"),
    TEXT("subtitle", 0, looks.subtitle, "TEXT", "A line under the heading"),
    TEXT("width", 0, looks.width, "PIXELS", "The picture's width (default: 1200, or the browser's window)"),
    TEXT("height", 0, looks.height, "PIXELS", "The height of a frame (default: 16)"),
    TEXT("minwidth", 0, looks.min_width, "PIXELS|N%", "Leave out narrower frames"),
    TEXT("countname", 0, looks.count_name, "TEXT", "What the weights count (default: samples)"),
    TEXT("factor", 0, looks.factor, "N", "Multiply the weights shown by this"),
    TEXT("total", 0, looks.total, "N", "The weight that the full width stands for"),
    TEXT("nametype", 0, looks.name_type, "TEXT", "What a frame is called in the status line"),
    TEXT("colors", 0, looks.colours, "PALETTE", "kind (the default), hot, mem, io, wakeup, chain, java, js, perl, or a colour"),
    TEXT("bgcolors", 0, looks.background, "COLOUR", "yellow, blue, green, grey or #rrggbb"),
    TEXT("fonttype", 0, looks.font, "FAMILY", "The font of the frames (default: monospace)"),
    TEXT("fontsize", 0, looks.font_size, "PIXELS", "Its size (default: 11)"),
    TEXT("fontwidth", 0, looks.font_width, "N", "Its letters' width over its size (default: 0.61)"),
    TEXT("notes", 0, looks.notes, "TEXT", "A remark to keep in the SVG file"),
    FLAG("reverse", 0, given.reverse, "Merge stacks from their innermost frame"),
    FLAG("inverted", 0, looks.inverted, "Draw the root at the top"),
    FLAG("flamechart", 0, given.chart, "Draw the stacks in their input order"),
    FLAG("negate", 0, looks.negate, "In a differential, swap red and blue"),
    FLAG("normalize", 'n', given.normalize, "In a differential, scale the old total to the new"),
    FLAG("strip-hex", 's', given.strip_hex, "With two inputs, ignore the 0x numbers in names"),
    FLAG("pid", 0, given.pid, "perf script: add the process id to a thread's name"),
    FLAG("tid", 0, given.tid, "perf script: add the process and thread ids"),
    FLAG("kernel", 0, given.kernel, "perf script: end kernel frames in _[k]"),
    FLAG("jit", 0, given.jit, "perf script: end JIT frames in _[j]"),
    FLAG("all", 0, given.all, "perf script: do both, and end inlined frames in _[i]"),
    FLAG("addrs", 0, given.addresses, "perf script: show the addresses of frames without a symbol"),
    TEXT("event-filter", 0, given.event, "EVENT", "perf script: keep this event, not the first"),
    ALIAS("color", G_OPTION_ARG_FILENAME, looks.colours),
    ALIAS("colours", G_OPTION_ARG_FILENAME, looks.colours),
    ALIAS("bgcolor", G_OPTION_ARG_FILENAME, looks.background),
    /* flamegraph.pl needs these for colours that are stable by name. */
    ALIAS("hash", G_OPTION_ARG_NONE, given.ignored),
    ALIAS("cp", G_OPTION_ARG_NONE, given.ignored),
    {NULL},
};
// clang-format on

static const char *guess_format(const char *path)
{
    static const char *const ENDINGS[][2] = {
        {".folded", "folded"}, {".collapsed", "folded"}, {".pb.gz", "pprof"},
        {".pprof", "pprof"},   {".json", "speedscope"},
    };
    for (size_t i = 0; path && i < G_N_ELEMENTS(ENDINGS); i++)
        if (g_str_has_suffix(path, ENDINGS[i][0]))
            return ENDINGS[i][1];
    return "svg";
}

static bool choose_input(Format format, InputOptions *input, GError **error)
{
    int choice = cli_choose("--input-format", given.input_format ?: "auto", INPUT_FORMATS, error);
    /* A picture hides the suffixes, and needs them for its colours. */
    bool mark_all = given.all || format == FORMAT_SVG;
    *input = (InputOptions){
        .format = choice,
        .perf = {.naming = {given.pid, given.tid, given.addresses, given.kernel || mark_all,
                            given.jit || mark_all, mark_all},
                 .event = given.event},
        .reverse = given.reverse,
        .chart = given.chart && format == FORMAT_SVG,
        .graph = given.graph,
    };
    return choice >= 0;
}

static Stacks *read_stacks(char **paths, const InputOptions *input, Warnings *warnings,
                           GError **error)
{
    g_autoptr(Stacks) first = input_read(paths[0], input, warnings, error);
    if (!first || !paths[0] || !paths[1])
        return g_steal_pointer(&first);
    g_autoptr(Stacks) second = input_read(paths[1], input, warnings, error);
    return second ? difference_new(first, second, given.strip_hex, warnings, error) : NULL;
}

static const char *default_title(const Stacks *stacks)
{
    if (stacks->title)
        return stacks->title;
    if (stacks->tree->differential)
        return "Differential Flame Graph";
    return given.chart ? "Flame Chart" : looks.inverted ? "Icicle Graph" : "Flame Graph";
}

static void draw(const Stacks *stacks, FlameStyle style, GString *out)
{
    g_autofree char *unit = NULL;
    if (!style.unit && !style.scale) {
        unit = g_strconcat(stacks->ns ? "ms" : stacks->counted ?: "samples",
                           stacks->ops ? "/" : NULL, stacks->op, NULL);
        style.scale = (stacks->ns ? stacks->ns / 1e6 : 1) / (stacks->ops ?: 1);
        style.unit = unit;
    }
    flame_write_svg(stacks->tree, &style, out);
}

static int write_stacks(const Stacks *stacks, Format format, FlameStyle style)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    style.title = style.title ?: default_title(stacks);
    if (format == FORMAT_SVG)
        draw(stacks, style, out);
    else if (format == FORMAT_FOLDED)
        flame_write_folded(stacks->tree, out);
    else if (format == FORMAT_SPEEDSCOPE)
        output_speedscope(stacks, style.title, out);
    else if (!output_pprof(stacks, out, &error))
        return cli_fail(error);
    return cli_write_output(given.output, out);
}

static int run(int count, char **paths)
{
    g_autoptr(GError) error = NULL;
    FlameStyle style;
    InputOptions input;
    int format =
        cli_choose("--format", given.format ?: guess_format(given.output), FORMATS, &error);
    if (format < 0 || !style_from_options(&looks, &style, &error) ||
        !choose_input(format, &input, &error))
        return cli_fail(error);
    if (count > 2)
        return cli_fail_usage("flame reads one input, or two for a differential, not %d; to add "
                              "files up, pipe them in with cat",
                              count);
    if (count == 0 && isatty(STDIN_FILENO))
        return cli_fail_usage("name a file or a launch's folder, or pipe stacks in");
    if (format == FORMAT_PPROF && !given.output && isatty(STDOUT_FILENO))
        return cli_fail_usage("a pprof profile is binary; write it to a file with -o");

    g_autoptr(Warnings) warnings = warnings_new();
    g_autoptr(Stacks) stacks = read_stacks(paths, &input, warnings, &error);
    if (stacks && looks.total && style.total < flame_total(stacks->tree, FLAME_AFTER))
        warnings_add(warnings,
                     "--total is less than the stacks weigh, so it is ignored; raise it.");
    cli_warn(warnings);
    if (!stacks)
        return cli_fail(error);
    if (input.chart && stacks->tree->differential)
        return cli_fail_usage("--flamechart cannot draw a differential");
    if (given.normalize)
        difference_normalize(stacks->tree, format == FORMAT_FOLDED);
    return write_stacks(stacks, format, style);
}

const Command command_flame = {
    .name = "flame",
    .arguments = "[OPTIONS] [FILE | BEFORE AFTER]",
    .summary = "Draw or convert folded stacks, perf script text or a launch's folder",
    .example = "perf script | simmer flame -o profile.svg",
    .options = OPTIONS,
    .run = run,
};
