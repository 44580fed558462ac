#include "record/launch/options.h"

#include "base/number.h"
#include "base/suggest.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

/* The kernel's limit on a stack copy: under 64 KiB, in whole words. */
enum { LARGEST_STACK_COPY = 65528 };
static const double LONGEST_S = 1e7, SHORTEST_WINDOW_S = 0.001;

#define PARSER(name)                                                                               \
    static bool name(G_GNUC_UNUSED const char *value, G_GNUC_UNUSED void *field,                   \
                     G_GNUC_UNUSED LaunchOptions *options, G_GNUC_UNUSED GError **error)

PARSER(parse_flag)
{
    *(bool *)field = true;
    return true;
}

PARSER(parse_text)
{
    if (!*value)
        return error_set_usage(error, "the value is empty");
    g_free(*(char **)field);
    *(char **)field = g_strdup(value);
    return true;
}

PARSER(parse_list)
{
    if (!*value)
        return error_set_usage(error, "the value is empty");
    g_ptr_array_add(*(GPtrArray **)field, g_strdup(value));
    return true;
}

PARSER(parse_pair)
{
    if (*value == '=' || !strchr(value, '='))
        return error_set_usage(error, "expected KEY=VALUE, not '%s'", value);
    return parse_list(value, field, options, error);
}

PARSER(parse_regex)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(GRegex) regex = g_regex_new(value, G_REGEX_RAW, 0, &fault);
    if (!regex)
        return error_set_usage(error, "bad regex: %s", fault->message);
    return parse_text(value, field, options, error);
}

static bool read_seconds(const char *value, double least, double *seconds, GError **error)
{
    double number = number_parse(value, "s");
    if (!(number >= least && number <= LONGEST_S))
        return error_set_usage(error, "expected seconds, from %g to %.0f, not '%s'", least,
                               LONGEST_S, value);
    *seconds = number;
    return true;
}

PARSER(parse_seconds)
{
    return read_seconds(value, 0, field, error);
}

PARSER(parse_length)
{
    return read_seconds(value, SHORTEST_WINDOW_S, field, error);
}

PARSER(parse_settle)
{
    options->settle_auto = g_ascii_strcasecmp(value, "auto") == 0;
    options->settle_s = NAN;
    if (options->settle_auto || read_seconds(value, 0, &options->settle_s, NULL))
        return true;
    return error_set_usage(error, "expected seconds or 'auto', not '%s'", value);
}

static bool read_whole(const char *value, uint64_t most, double *field, GError **error)
{
    guint64 number = 0;
    if (!g_ascii_string_to_unsigned(value, 10, 1, most, &number, NULL))
        return error_set_usage(error,
                               "expected a whole number from 1 to %" G_GUINT64_FORMAT ", not '%s'",
                               most, value);
    *field = (double)number;
    return true;
}

PARSER(parse_whole)
{
    return read_whole(value, INT32_MAX, field, error);
}

PARSER(parse_count)
{
    *(double *)field = number_parse(value, "");
    return *(double *)field > 0 ||
           error_set_usage(error, "expected a number above 0, not '%s'", value);
}

PARSER(parse_period)
{
    options->frequency = NAN;
    return read_whole(value, UINT64_C(1) << 53, field, error);
}

PARSER(parse_frequency)
{
    options->period = NAN;
    if (strcmp(value, "max") != 0)
        return read_whole(value, INT32_MAX, field, error);
    options->frequency = INT32_MAX;
    return true;
}

PARSER(parse_kind)
{
    if (strcmp(value, "native") != 0 && strcmp(value, "jit") != 0)
        return error_set_usage(error, "expected 'native' or 'jit', not '%s'", value);
    return parse_text(value, field, options, error);
}

PARSER(parse_keep)
{
    *(bool *)field = strcmp(value, "pages") == 0;
    return *(bool *)field || strcmp(value, "all") == 0 ||
           error_set_usage(error, "expected 'all' or 'pages', not '%s'", value);
}

PARSER(parse_call_graph)
{
    options->frame_pointers_only = strcmp(value, "fp") == 0;
    options->stack_bytes = NAN;
    if (options->frame_pointers_only || strcmp(value, "dwarf") == 0)
        return true;
    if (!g_str_has_prefix(value, "dwarf,"))
        return error_set_usage(error, "expected 'dwarf', 'dwarf,BYTES' or 'fp', not '%s'", value);
    if (!read_whole(value + strlen("dwarf,"), LARGEST_STACK_COPY, &options->stack_bytes, error))
        return false;
    options->stack_bytes = ceil(options->stack_bytes / 8) * 8;
    return true;
}

#define FIELD(name) offsetof(LaunchOptions, name)

/* clang-format off */
static const LaunchOption TABLE[] = {
    {"label", 0, "NAME", "Name of this launch (default: the command's base name)", parse_text, FIELD(label)},
    {"reports", 0, "DIR", "Report directory, added to (default: reports)", parse_text, FIELD(reports)},
    {"out", 0, "FILE", "Also append the result's JSON to this file", parse_text, FIELD(out)},
    {"keep", 0, "all|pages", "Store every file, or only what the pages and compare need (default: all)", parse_keep, FIELD(keep_pages)},
    {"op", 0, "RE", "An output line that matches is one op, or as many as its first group says", parse_regex, FIELD(op)},
    {"unit", 0, "NAME", "What an op is called (default: op)", parse_text, FIELD(unit)},
    {"ready", 0, "RE", "The output line that marks first useful work", parse_regex, FIELD(ready)},
    {"settle", 0, "S|auto", "Windows that start earlier are warm-up, the rest settled (default: auto; 60 with --wl)", parse_settle, FIELD(settle_s)},
    {"window", 0, "S", "Window length (default: 0.5)", parse_length, FIELD(window_s)},
    {"windows", 0, "N", "Stop the launch after N settled windows", parse_whole, FIELD(windows)},
    {"cap", 0, "S", "Stop the launch after S seconds (default: none; 900 with --wl)", parse_length, FIELD(cap_s)},
    {"grace", 0, "S", "The wait from SIGTERM to SIGKILL (default: 30)", parse_seconds, FIELD(grace_s)},
    {"wait-tree", 0, NULL, "End when the last descendant exits, not the command", parse_flag, FIELD(wait_tree)},
    {"pid", 0, "PID", "Measure this running process and its descendants, and leave them running", parse_whole, FIELD(pid)},
    {"env", 0, "K=V", "Set a variable for the program", parse_pair, FIELD(env)},
    {"meta", 0, "K=V", "Add a key to the result", parse_pair, FIELD(meta)},
    {"cwd", 0, "DIR", "Run the program there", parse_text, FIELD(cwd)},
    {"input", 0, "FILE", "The program's stdin (default: simmer's own under 'run', else empty)", parse_text, FIELD(input)},
    {"show-output", 0, NULL, "Copy the program's output to stderr", parse_flag, FIELD(show_output)},
    {"pty", 0, NULL, "Give the program a terminal, so that it has /dev/tty and does not buffer its output", parse_flag, FIELD(pty)},
    {"load", 0, "COMMAND", "A load generator, started once the program is ready; --op reads its output", parse_text, FIELD(load)},
    {"ops", 0, "N", "How many ops the load makes in all", parse_count, FIELD(ops)},
    {"driver", 0, "COMMAND", "A program that drives the launch and reports its windows", parse_text, FIELD(driver)},
    {"kind", 0, "native|jit", "Whether a JIT runs (default: detected)", parse_kind, FIELD(kind)},
    {"runtime", 0, "NAME|auto|none", "Which JIT runs (default: auto)", parse_text, FIELD(runtime)},
    {"runtimes", 0, "FILE", "Read more runtime definitions", parse_list, FIELD(runtime_files)},
    {"compile-threads", 0, "RE", "Names of compile threads; implies --kind jit", parse_regex, FIELD(compile_threads)},
    {"idle-span", 0, "S", "How long compile work must stay idle (default: 2; 10 with --wl)", parse_length, FIELD(idle_span_s)},
    {"idle-wait", 0, "S", "How long to wait for that (default: 240)", parse_seconds, FIELD(idle_wait_s)},
    {"event", 'e', "EVENT", "The event to sample (default: cpu-clock)", parse_text, FIELD(event)},
    {"freq", 'F', "HZ", "Samples per second of CPU (default: 997)", parse_frequency, FIELD(frequency)},
    {"period", 'c', "N", "Take a sample every N events, or N ns of a clock", parse_period, FIELD(period)},
    {"frame-pointers", 'g', NULL, "The same as --call-graph fp", parse_flag, FIELD(frame_pointers_only)},
    {"call-graph", 0, "MODE", "dwarf[,BYTES] or fp (default: dwarf,32768)", parse_call_graph, FIELD(stack_bytes)},
    {"count", 0, "EVENT,...", "Counters per thread; 'simmer events' lists them", parse_list, FIELD(count)},
    {"no-profile", 0, NULL, "Take no samples: measure the cost and memory, but draw no flamegraph", parse_flag, FIELD(no_profile)},
    {"perf-data", 0, NULL, "Also write the samples as perf.data", parse_flag, FIELD(perf_data)},
    {"off-cpu", 0, NULL, "Also record where threads wait", parse_flag, FIELD(off_cpu)},
    {"source", 0, NULL, "Put the hot lines' source text in the page", parse_flag, FIELD(source)},
    {"symbols", 0, "DIR", "Unstripped copies of binaries, matched by build id", parse_list, FIELD(symbols)},
    {"latency", 0, "FILE", "A latency trace that the program writes, analysed after it ends", parse_text, FIELD(latency)},
    {"wl", 0, "FAMILY:NAME", "Launch a defined workload", parse_text, FIELD(wl)},
    {"workloads", 0, "FILE", "Read more workload families", parse_list, FIELD(workload_files)},
    {"adapters", 0, "FILE.py", "A module of adapters for Makepad's sb.py, for families that are not defined", parse_text, FIELD(adapters)},
    {"bin", 0, "EXE", "The workload's program", parse_text, FIELD(bin)},
    {"src", 0, "DIR", "The workload's source tree", parse_text, FIELD(src)},
    {"home", 0, "DIR", "The workload's home; reports go to DIR/reports", parse_text, FIELD(home)},
    {"loader", 0, "EXE", "The workload's loader (default: --bin)", parse_text, FIELD(loader)},
    {"det", 0, "TEXT", "The workload's settings for a deterministic run", parse_text, FIELD(det)},
    {"host", 0, "[USER@]HOST", "Run on another machine, over ssh", parse_text, FIELD(host)},
    {"ssh-config", 0, "FILE", "The ssh configuration to use", parse_text, FIELD(ssh_config)},
    {"copy", 0, "PATH", "Send this file or folder to the host first", parse_list, FIELD(copy)},
    {"fetch", 0, "GLOB", "Bring these files back into the launch's folder", parse_list, FIELD(fetch)},
    {"pair-as", 0, "NAME", NULL, parse_text, FIELD(pair_as)},
    {"bench-case", 0, "NAME", NULL, parse_text, FIELD(bench_case)},
    {"bench-min-time", 0, "S", NULL, parse_length, FIELD(bench_min_s)},
    {"discard", 0, "WHEN", NULL, parse_text, FIELD(discard)},
    {"hang-limit", 0, "S", NULL, parse_length, FIELD(hang_limit_s)},
    {"usual-cpu", 0, "S", NULL, parse_length, FIELD(usual_cpu_s)},
    {"known-commit", 0, "HASH", NULL, parse_text, FIELD(known_commit)},
    {"together-fd", 0, "FD", NULL, parse_whole, FIELD(together_fd)},
    {"together-cpu", 0, "CPU", NULL, parse_list, FIELD(together_cpus)},
    {"no-index", 0, NULL, NULL, parse_flag, FIELD(no_index)},
    {NULL},
};
/* clang-format on */

const LaunchOption *launch_option_table(void)
{
    return TABLE;
}

const LaunchOption *launch_option_find(const char *name)
{
    for (const LaunchOption *option = TABLE; option->name; option++) {
        if (strcmp(name, option->name) == 0 || (*name && *name == option->letter && !name[1]))
            return option;
    }
    return NULL;
}

bool launch_option_repeats(const LaunchOption *option)
{
    return option->parse == parse_list || option->parse == parse_pair;
}

static bool holds_text(const LaunchOption *option)
{
    return option->parse == parse_text || option->parse == parse_regex ||
           option->parse == parse_kind;
}

static void *field_of(LaunchOptions *options, const LaunchOption *option)
{
    return (char *)options + option->offset;
}

LaunchOptions *launch_options_new(void)
{
    LaunchOptions *options = g_new0(LaunchOptions, 1);
    options->given = g_ptr_array_new_with_free_func(g_free);
    for (const LaunchOption *option = TABLE; option->name; option++) {
        if (launch_option_repeats(option))
            *(GPtrArray **)field_of(options, option) = g_ptr_array_new_with_free_func(g_free);
        else if (option->value_name && !holds_text(option) && option->parse != parse_keep)
            *(double *)field_of(options, option) = NAN;
    }
    return options;
}

void launch_options_free(LaunchOptions *options)
{
    for (const LaunchOption *option = TABLE; option->name; option++) {
        if (launch_option_repeats(option))
            g_ptr_array_unref(*(GPtrArray **)field_of(options, option));
        else if (holds_text(option))
            g_free(*(char **)field_of(options, option));
    }
    g_ptr_array_unref(options->given);
    g_strfreev(options->command);
    g_free(options);
}

static bool fail_unknown(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(TABLE)];
    for (size_t i = 0; i < G_N_ELEMENTS(TABLE); i++)
        names[i] = TABLE[i].name;
    g_autofree char *hint = suggest_hint(name, names);
    return error_set_usage(error, "unknown option '%s'%s", name, hint);
}

bool launch_options_set(LaunchOptions *options, const char *name, const char *value, GError **error)
{
    const LaunchOption *option = launch_option_find(name);
    if (!option)
        return fail_unknown(name, error);
    if (option->value_name && !value)
        return error_set_usage(error, "expected a value (%s)", option->value_name);
    if (!option->value_name && value)
        return error_set_usage(error, "it is a flag, and takes no value");
    if (!option->parse(value, field_of(options, option), options, error))
        return false;
    g_ptr_array_add(options->given,
                    g_strconcat("--", option->name, value ? "=" : NULL, value, NULL));
    return true;
}

static bool check_total_ops(const LaunchOptions *options, GError **error)
{
    if (isnan(options->ops))
        return true;
    if (!options->load)
        return error_set_usage(error, "--ops is the total of a --load; to count a program's own "
                                      "ops, use --op RE");
    if (options->op)
        return error_set_usage(error, "give only one of --op and --ops");
    return isnan(options->windows) ||
           error_set_usage(error, "--ops needs the whole load, which --windows would cut short");
}

bool launch_options_check(const LaunchOptions *options, GError **error)
{
    bool has_command = options->command && *options->command, attaches = !isnan(options->pid);
    int targets = has_command + (options->wl != NULL) + attaches;
    if (targets == 0)
        return error_set_usage(error,
                               "nothing to launch: give a command after '--', --wl or --pid");
    if (targets > 1)
        return error_set_usage(error, "give only one of a command, --wl and --pid");
    bool reads_program = !options->load && (options->op || options->pty);
    if (attaches && (reads_program || options->ready || options->show_output))
        return error_set_usage(error, "--pid cannot see a running program's output, so --op, "
                                      "--ready, --pty and --show-output do not apply");
    if (attaches && (options->env->len || options->cwd))
        return error_set_usage(error,
                               "--env and --cwd cannot change a program that --pid finds running");
    if (attaches && options->input)
        return error_set_usage(error, "--input cannot reach a program that --pid finds running");
    if (options->adapters && (!options->wl || options->driver))
        return error_set_usage(error, "--adapters needs --wl, and takes the place of --driver");
    if (options->no_profile && options->perf_data)
        return error_set_usage(error, "--perf-data needs the samples that --no-profile turns off");
    if (options->no_profile && options->off_cpu)
        return error_set_usage(error, "--off-cpu needs the stacks that --no-profile turns off");
    if (options->compile_threads && g_strcmp0(options->kind, "native") == 0)
        return error_set_usage(error, "--compile-threads implies --kind jit, not native");
    return check_total_ops(options, error);
}

bool launch_options_discard(const LaunchOptions *options, bool ok)
{
    return options->discard && (ok || g_str_equal(options->discard, "always"));
}

bool launch_options_say_jit(const LaunchOptions *options)
{
    return g_strcmp0(options->kind, "jit") == 0 || options->compile_threads;
}

GStrv launch_options_to_arguments(const LaunchOptions *options, const char *const *left_out)
{
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    for (guint i = 0; i < options->given->len; i++) {
        const char *given = options->given->pdata[i];
        g_autofree char *name = g_strndup(given + 2, strcspn(given + 2, "="));
        if (!left_out || !g_strv_contains(left_out, name))
            g_strv_builder_add(arguments, given);
    }
    if (options->command) {
        g_strv_builder_add(arguments, "--");
        g_strv_builder_addv(arguments, (const char **)options->command);
    }
    return g_strv_builder_end(arguments);
}
