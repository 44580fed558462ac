/* The options of a launch. One table serves the command line, suite files and other hosts. */
#pragma once
#include "base/error.h"

#include <stdint.h>

enum { LAUNCH_DEFAULT_FREQUENCY = 997 };

/* A number that was not given is NaN, and a text NULL; launch_new() then picks the default. */
typedef struct {
    char **command; /* NULL with --wl or --pid */
    char *label, *reports, *out, *cwd, *input;
    GPtrArray *env, *meta; /* of "KEY=VALUE", in the order given */
    bool show_output, pty, wait_tree, no_index;
    bool keep_pages; /* store only what the pages and `compare` need */
    double pid;

    char *op, *unit, *ready;
    bool settle_auto;
    double settle_s, window_s, windows, cap_s, grace_s, idle_span_s, idle_wait_s;

    char *kind, *runtime, *compile_threads;
    GPtrArray *runtime_files;

    char *event;
    double frequency, period;
    bool frame_pointers_only, no_profile, perf_data, off_cpu, source;
    double stack_bytes;
    GPtrArray *count; /* of comma-separated lists */
    GPtrArray *symbols;
    char *latency;

    char *load;
    double ops;

    char *wl, *bin, *src, *home, *loader, *det, *driver, *adapters;
    GPtrArray *workload_files;

    char *host, *ssh_config;
    GPtrArray *copy, *fetch;

    char *pair_as;    /* the result's `wl`, where that is not the label */
    char *bench_case; /* the command is a Google Benchmark binary: run this case of it */
    double bench_min_s;
    char *discard;       /* store nothing: "always", or "if-ok" */
    double hang_limit_s; /* in place of the cap: a launch that lasts this long has failed */
    /* What a suite's earlier launches of the same command showed. */
    double usual_cpu_s; /* the most CPU that any of them took */
    char *known_commit; /* or "-" if there was none */
    double together_fd; /* it is one side of a round of --together: see features/together.h */
    GPtrArray *together_cpus;

    GPtrArray *given; /* each option that was set, as "--name" or "--name=value" */
} LaunchOptions;

typedef struct LaunchOption LaunchOption;
struct LaunchOption {
    const char *name;
    char letter;            /* 0 if it has no short form */
    const char *value_name; /* NULL for a flag */
    const char *help;       /* NULL for an option that only simmer itself passes */
    bool (*parse)(const char *value, void *field, LaunchOptions *options, GError **error);
    size_t offset;
};

/* Ends with an entry that has no name. */
const LaunchOption *launch_option_table(void);
/* Finds an option by its long name or its letter. */
const LaunchOption *launch_option_find(const char *name);
/* Whether each use of the option adds to a list, as --env does. */
bool launch_option_repeats(const LaunchOption *option);

LaunchOptions *launch_options_new(void);
void launch_options_free(LaunchOptions *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LaunchOptions, launch_options_free)

/* Sets one option by long name or letter; `value` is NULL for a flag. A later value overrides an
 * earlier one. The error says what was expected, and leaves naming the option to the caller. */
bool launch_options_set(LaunchOptions *options, const char *name, const char *value,
                        GError **error);

/* Fails on options that contradict each other, or that say nothing to launch. */
bool launch_options_check(const LaunchOptions *options, GError **error);

/* Whether nothing is to be stored of a launch that has ended so. */
bool launch_options_discard(const LaunchOptions *options, bool ok);

/* Whether they say that the program has a JIT, by --kind or --compile-threads. */
bool launch_options_say_jit(const LaunchOptions *options);

/* The arguments of `simmer run` that give these options and command again, less the options named
 * in `left_out` (NULL-ended, or NULL). */
GStrv launch_options_to_arguments(const LaunchOptions *options, const char *const *left_out);
