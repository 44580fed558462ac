#include "record/launch/start.h"

#include "base/folder.h"
#include "present/store/store.h"
#include "record/launch/facts.h"
#include "record/launch/inner.h"
#include "record/launch/input.h"
#include "record/proc/procfs.h"

#include <errno.h>
#include <math.h>
#include <sys/resource.h>
#include <unistd.h>

static void on_bytes(const char *bytes, size_t length, void *context)
{
    log_write(((Launch *)context)->inner->log, bytes, length);
}

static void on_line(const char *text, size_t length, void *context)
{
    Launch *launch = context;
    struct LaunchInner *inner = launch->inner;
    LineMeaning line =
        op_reader_read(inner->op_reader, text, length, isnan(launch->recording->first));
    if (!isnan(line.ops) && !launch->plan.ignores_own_ops)
        cutter_count_ops(&inner->cutter, line.ops);
    if (line.is_ready)
        cutter_mark_ready(&inner->cutter);
    CALL_FEATURES(launch, line, text, length);
}

static void on_caught_up(void *context)
{
    Launch *launch = context;
    op_reader_catch_up(launch->inner->op_reader, launch_now(launch));
    launch_catch_up_ops(launch);
}

static bool check_out_file(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return error_set(error, "--out %s: it is a directory", path);
    if (access(path, W_OK) == 0 || (errno == ENOENT && access(folder, W_OK) == 0))
        return true;
    return error_set_errno(error, "--out %s: cannot write there", path);
}

static bool make_folder(Launch *launch, GError **error)
{
    char *dir = store_reserve_folder(launch->plan.reports, launch->plan.label, error);
    if (!dir)
        return false;
    g_autofree char *reports = realpath(launch->plan.reports, NULL);
    launch->folder = g_build_filename(reports, dir, NULL);
    launch->recording->facts->dir = dir;
    return true;
}

static bool prepare(Launch *launch, GError **error)
{
    EACH_POINTER (Feature, feature, launch->inner->features)
        if (feature->prepare && !feature->prepare(feature, launch, error))
            return false;
    /* Only now, as it may be in the report directory or a workload's home. */
    if (launch->options->out && !check_out_file(launch->options->out, error))
        return false;
    struct LaunchInner *inner = launch->inner;
    g_autofree char *log_path = g_build_filename(launch->folder, "log.txt", NULL);
    const char *op = launch->plan.ignores_own_ops ? NULL : launch->plan.op;
    inner->log = log_new(launch->warnings);
    return log_add_file(inner->log, log_path, error) &&
           (!launch->plan.log_copy || log_add_file(inner->log, launch->plan.log_copy, error)) &&
           (inner->op_reader = op_reader_new(op, launch->plan.ready, error));
}

static bool hold_child(Launch *launch, GError **error)
{
    struct LaunchInner *inner = launch->inner;
    OutputListener listener = {on_bytes, on_line, on_caught_up, launch,
                               launch->plan.foreign_output};
    if (!(inner->output = output_open(launch->options->pty, listener, error)))
        return false;
    KeeperSpec spec = {
        .program = launch->plan.program,
        .command = launch->plan.command,
        .environment = launch->plan.environment,
        .cwd = launch->plan.cwd,
        .output_fd = output_program_fd(inner->output),
        .error_fd = output_program_fd(inner->output),
        .owns_terminal = launch->options->pty,
    };
    if (!launch_input_open(launch->options, &spec.input_fd, error))
        return false;
    inner->keeper = keeper_start(&spec, error);
    if (spec.input_fd >= 0)
        close(spec.input_fd);
    if (!inner->keeper)
        return false;
    output_follow(inner->output);
    inner->pid = keeper_child(inner->keeper);
    inner->tree = keeper_new_tree(inner->keeper);
    return true;
}

/* After the fork, so that the program keeps the limit that it would have had. */
static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

/* Samples per second, or 0 if a period was asked for. */
static uint64_t find_frequency(const LaunchOptions *options)
{
    if (!isnan(options->period))
        return 0;
    return isnan(options->frequency) ? LAUNCH_DEFAULT_FREQUENCY : (uint64_t)options->frequency;
}

static Sampler *open_sampler_of(Launch *launch, const PerfEvent *event, const GArray *pids,
                                GError **error)
{
    const LaunchOptions *options = launch->options;
    g_autofree char *perf_data = g_build_filename(launch->folder, "perf.data", NULL);
    SamplerConfig config = {
        .event = event,
        .frequency = find_frequency(options),
        .period = isnan(options->period) ? 0 : (uint64_t)options->period,
        .frame_pointers_only = options->frame_pointers_only,
        /* Under --runtime cpython, Python names its functions itself. */
        .reads_python =
            !g_strv_contains((const char *[]){"none", "cpython", NULL}, options->runtime ?: ""),
        .records_waits = event && options->off_cpu,
        .stack_bytes = isnan(options->stack_bytes) ? 0 : (uint32_t)options->stack_bytes,
        .perf_data_path = event && options->perf_data ? perf_data : NULL,
        .symbol_folders = options->symbols,
        .jit = launch->jit,
        .usual_cpu_s = options->usual_cpu_s,
    };
    if (launch->inner->keeper)
        return sampler_open(&config, launch->inner->pid, launch->warnings, error);
    return sampler_attach(&config, (const pid_t *)pids->data, pids->len, launch->warnings, error);
}

static void open_sampler(Launch *launch, const GArray *pids)
{
    struct LaunchInner *inner = launch->inner;
    g_autoptr(GError) error = NULL;
    if (!launch->options->no_profile) {
        if (!inner->event.absent)
            inner->sampler = open_sampler_of(launch, &inner->event, pids, &error);
        inner->sampling = inner->sampler != NULL;
        if (!inner->sampling)
            warnings_add(launch->warnings,
                         "There are no flamegraphs, as %s could not be sampled: %s.",
                         inner->event.name, error ? error->message : inner->event.absent);
    }
    /* Even without samples, it tells of threads' births, names and exits. */
    if (!inner->sampler)
        inner->sampler = open_sampler_of(launch, NULL, pids, NULL);
}

static void open_events(Launch *launch)
{
    struct LaunchInner *inner = launch->inner;
    raise_descriptor_limit();
    g_autoptr(GArray) pids = proc_tree_list(inner->tree),
                      tids = g_array_new(false, false, sizeof(pid_t));
    for (guint i = 0; i < pids->len; i++) {
        g_autoptr(GArray) own = proc_list_threads(g_array_index(pids, pid_t, i));
        g_array_append_vals(tids, own->data, own->len);
    }
    inner->meter = meter_new(inner->tree, inner->counters, launch->recording);
    inner->cutter = cutter_make(&launch->plan, inner->meter);
    int failure =
        counters_open(inner->counters, tids, inner->keeper != NULL, launch->warnings) ? 0 : errno;
    /* Short of descriptors, the sampler still follows as many threads as it can. */
    if (failure == 0 || failure == EMFILE)
        open_sampler(launch, pids);
    if (failure == 0)
        return;
    g_autofree char *cause = perf_explain_failure(failure);
    warnings_add(launch->warnings, "There are no %s, but the scoreboard's figures hold: %s.",
                 launch->options->no_profile || failure == EMFILE ? "counters"
                                                                  : "flamegraphs or counters",
                 cause);
}

static void describe_sampling(const Launch *launch, ResultSettings *settings)
{
    const LaunchOptions *options = launch->options;
    settings->event = g_strdup(launch->inner->event.name);
    settings->frequency = find_frequency(options) ? (double)find_frequency(options) : NAN;
    settings->period = options->period;
    settings->call_graph = g_strdup(options->frame_pointers_only ? "fp" : "dwarf");
}

static bool start_in_folder(Launch *launch, GError **error)
{
    struct LaunchInner *inner = launch->inner;
    bool attaches = !launch->plan.program;
    Result *facts = launch->recording->facts;
    if (attaches) {
        inner->pid = (pid_t)launch->options->pid;
        inner->tree = proc_tree_new_from(inner->pid);
    }
    /* Before a workload notes the time of its start, since this takes some milliseconds. */
    facts_add_commit(facts, &launch->plan, launch->options);
    if (!prepare(launch, error) || (!attaches && !hold_child(launch, error)))
        return false;
    facts_add_options(facts, launch->options);
    facts_add_plan(facts, &launch->plan);
    open_events(launch);
    if (inner->keeper && inner->sampler && !counters_are_per_thread(inner->counters)) {
        keeper_replace_child(inner->keeper);
        inner->pid = keeper_child(inner->keeper);
        proc_tree_note_birth(inner->tree, inner->pid, 0);
    }
    facts->pid = inner->pid;
    if (inner->sampling)
        describe_sampling(launch, &facts->settings);
    CALL_FEATURES(launch, starting);
    g_autofree char *name = g_path_get_basename(launch->plan.program ?: "");
    launch->origin_ns = meter_begin(inner->meter, inner->sampler, attaches ? 0 : inner->pid, name);
    if (inner->sampler)
        sampler_set_origin(inner->sampler, launch->origin_ns);
    return !inner->keeper || keeper_release(inner->keeper, error);
}

bool launch_start(Launch *launch, GError **error)
{
    if (!make_folder(launch, error))
        return false;
    if (start_in_folder(launch, error))
        return true;
    folder_remove(launch->folder);
    return false;
}
