#include "launch/graphs.h"

#include "flame/folded.h"
#include "flame/functions.h"
#include "flame/svg.h"
#include "launch/attribution.h"
#include "launch/inner.h"
#include "launch/tier_notes.h"
#include "score/ticks.h"

#include <math.h>
#include <string.h>

enum { TOP_FUNCTIONS = 10 };
/* Narrower boxes cannot be seen, and would be most of the file. Zooming still shows them. */
static const double NARROWEST_BOX_PX = 0.3;
/* A part of the CPU that no stack explains is worth a warning above both of these. */
static const double NOTABLE_SHARE = 0.1, NOTABLE_CPU_S = 0.05;

double graph_folded_scale(const Launch *launch)
{
    return launch_samples_time(launch) ? 1e-3 : 1;
}

typedef struct {
    const Threads *threads;
    GArray *by_thread;
} ThreadQuery;

static void add_thread_cpu(const Charge *charge, size_t span, double share, void *context)
{
    ThreadQuery *query = context;
    const ThreadName *name = query->threads->names->pdata[charge->account.name];
    g_array_append_val(query->by_thread,
                       ((ThreadCpu){span, name->text, charge->amounts[COLUMN_CPU] * share}));
}

static double cpu_by_ticks(const GArray *all, const Span *spans, size_t count)
{
    const Tick *ticks = (const Tick *)all->data;
    double cpu_s = 0;
    for (size_t i = 0; i < count; i++)
        cpu_s += ticks_at(ticks, all->len, spans[i].t1).cpu_s -
                 ticks_at(ticks, all->len, spans[i].t0).cpu_s;
    return cpu_s;
}

GArray *graph_weigh(Launch *launch, const Span *spans, size_t count, double cpu_s)
{
    if (!launch_samples_time(launch))
        return attribute_cpu(launch->profile, spans, count, NULL);
    const Meter *meter = launch->inner->meter;
    g_autoptr(GArray) by_thread = g_array_new(false, false, sizeof(ThreadCpu));
    ledger_visit(meter->threads->ledger, spans, count, add_thread_cpu,
                 &(ThreadQuery){meter->threads, by_thread});
    double totals[COLUMNS_MOST];
    ledger_sum(meter->totals, spans, count, totals);
    MeasuredCpu measured = {
        .cpu_s = isnan(cpu_s) ? cpu_by_ticks(launch->ticks, spans, count) : cpu_s,
        .hidden_system_s = launch->inner->sampled.sees_kernel ? 0 : totals[COLUMN_SYSTEM],
        .by_thread = by_thread,
    };
    return attribute_cpu(launch->profile, spans, count, &measured);
}

static double *weigh_stacks(Launch *launch, const Span *spans, size_t count, double cpu_s)
{
    g_autoptr(GArray) sparse = graph_weigh(launch, spans, count, cpu_s);
    double *weights = g_new0(double, launch->profile->stacks->len);
    for (guint i = 0; i < sparse->len; i++) {
        const StackWeight *each = &g_array_index(sparse, StackWeight, i);
        weights[each->stack] += each->weight;
    }
    return weights;
}

uint32_t graph_intern_frame(FlameTree *tree, const ProfileFrame *frame)
{
    FlameKind kind = frame->kind == FRAME_INLINED  ? FLAME_INLINED
                     : frame->kind == FRAME_JIT    ? FLAME_JIT
                     : frame->kind == FRAME_KERNEL ? FLAME_KERNEL
                                                   : FLAME_NATIVE;
    return flame_intern_kind(tree, frame->name, kind);
}

static FlameTree *build_tree(const Launch *launch, const double *weights)
{
    const Profile *profile = launch->profile;
    g_autofree double *totals = g_memdup2(weights, profile->stacks->len * sizeof(double));
    for (uint32_t stack = profile->stacks->len; stack-- > 1;)
        totals[profile_stack(profile, stack)->parent] += totals[stack];

    FlameTree *tree = flame_tree_new();
    g_autofree uint32_t *node_of = g_new0(uint32_t, profile->stacks->len);
    g_autofree uint32_t *name_after = g_new0(uint32_t, profile->frames->len); /* 0: not yet known */
    for (uint32_t stack = 1; stack < profile->stacks->len; stack++) {
        const ProfileStack *link = profile_stack(profile, stack);
        if (totals[stack] <= 0)
            continue;
        if (!name_after[link->frame])
            name_after[link->frame] = graph_intern_frame(tree, profile_leaf(profile, stack)) + 1;
        node_of[stack] = flame_child(tree, node_of[link->parent], name_after[link->frame] - 1);
        flame_add(tree, node_of[stack], FLAME_AFTER,
                  round(weights[stack] * graph_folded_scale(launch)));
    }
    tier_notes_add(tree, profile, totals);
    return tree;
}

static void save(Launch *launch, const char *name, const char *extension, const GString *contents)
{
    g_autofree char *path = g_strdup_printf("%s/%s.%s", launch->folder, name, extension);
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents(path, contents->str, (gssize)contents->len, &error))
        launch_fail(launch, "%s", error->message);
}

static void draw(Launch *launch, const char *name, const char *title, const FlameTree *tree,
                 double ops)
{
    double total = flame_total(tree, FLAME_AFTER);
    if (total <= 0)
        return;
    bool time = launch_samples_time(launch);
    const char *quantity = time ? "ms" : launch->inner->event.name;
    g_autofree char *unit =
        ops > 0 ? g_strdup_printf("%s/%s", quantity, launch->plan.unit) : g_strdup(quantity);
    g_autofree char *heading = g_strdup_printf("%s: %s", launch->plan.label, title);
    double scale = (time ? 1e-3 : 1) / (ops > 0 ? ops : 1);
    g_autofree char *amount = time ? g_strdup_printf("%.3f s of CPU", total * 1e-6)
                                   : g_strdup_printf("%.0f %s", total, quantity);
    g_autofree char *subtitle =
        ops > 0 ? g_strdup_printf("%s, %.4g %s", amount, total * scale, unit) : g_strdup(amount);

    g_autoptr(GString) text = g_string_new(NULL);
    flame_write_folded(tree, text);
    save(launch, name, "folded", text);
    g_string_truncate(text, 0);
    flame_write_svg(tree,
                    &(FlameStyle){.title = heading,
                                  .subtitle = subtitle,
                                  .scale = scale,
                                  .unit = unit,
                                  .zoom_width = NARROWEST_BOX_PX},
                    text);
    save(launch, name, "svg", text);
}

void graph_write(Launch *launch, const char *name, const char *title, const double *weights,
                 double ops)
{
    g_autoptr(FlameTree) tree = build_tree(launch, weights);
    draw(launch, name, title, tree, ops);
}

static cJSON *describe_functions(const Launch *launch, const FlameTree *tree, double ops)
{
    cJSON *list = cJSON_CreateArray();
    g_autoptr(GArray) functions = flame_functions(tree);
    double total = flame_total(tree, FLAME_AFTER);
    for (guint i = 0; i < MIN(functions->len, TOP_FUNCTIONS); i++) {
        const FlameFunction *function = &g_array_index(functions, FlameFunction, i);
        double self = function->self[FLAME_AFTER];
        if (self <= 0)
            break;
        cJSON *entry = cJSON_CreateObject();
        json_set_text(entry, "name", function->name->label);
        json_set_number(entry, "share", self / total, 4);
        json_set_figure(entry, "ms",
                        launch_samples_time(launch) && ops > 0 ? self * 1e-3 / ops : NAN);
        cJSON_AddItemToArray(list, entry);
    }
    return list;
}

typedef struct {
    double all, truncated, unnamed, unsampled, kernel;
} Gaps;

static bool is_marker(const ProfileFrame *frame, const char *name)
{
    return frame->kind == FRAME_MARKER && strcmp(frame->name, name) == 0;
}

static Gaps sum_gaps(const Profile *profile, const double *weights)
{
    Gaps gaps = {0};
    g_autofree bool *truncated = g_new0(bool, profile->stacks->len);
    for (uint32_t stack = 1; stack < profile->stacks->len; stack++) {
        const ProfileFrame *leaf = profile_leaf(profile, stack);
        truncated[stack] =
            truncated[profile_stack(profile, stack)->parent] || is_marker(leaf, MARKER_TRUNCATED);
        gaps.all += weights[stack];
        gaps.truncated += truncated[stack] ? weights[stack] : 0;
        gaps.unnamed += leaf->unnamed ? weights[stack] : 0;
        gaps.unsampled += is_marker(leaf, MARKER_UNSAMPLED) ? weights[stack] : 0;
        gaps.kernel += is_marker(leaf, MARKER_KERNEL) ? weights[stack] : 0;
    }
    return gaps;
}

static bool is_notable(double weight_ns, const Gaps *gaps)
{
    return weight_ns > NOTABLE_SHARE * gaps->all && weight_ns > NOTABLE_CPU_S * 1e9;
}

static void warn_of_gaps(Launch *launch, const Gaps *gaps)
{
    if (is_notable(gaps->unsampled, gaps) && !launch->inner->meter->threads->escaped)
        warnings_add(launch->warnings,
                     "%.0f%% of the CPU is [unsampled]: no sample saw it, mostly "
                     "because threads or processes ended within a sampling period; raise -F to see "
                     "more of it.",
                     100 * gaps->unsampled / gaps->all);
    if (is_notable(gaps->kernel, gaps))
        warnings_add(launch->warnings,
                     "%.0f%% of the CPU is [kernel] time without stacks, as the "
                     "kernel was not sampled; an ordinary user needs 'sudo sysctl "
                     "kernel.perf_event_paranoid=1' for that.",
                     100 * gaps->kernel / gaps->all);
    if (gaps->all == 0 && launch_samples_time(launch))
        warnings_add(launch->warnings, "There are no flamegraphs, as the tree used no CPU; give it "
                                       "work to do while it is measured.");
    else if (gaps->all == 0)
        warnings_add(launch->warnings,
                     "There are no flamegraphs, as no sample of %s was taken; "
                     "lower -c or raise -F.",
                     launch->inner->event.name);
}

static cJSON *describe_profile(Launch *launch, const double *weights)
{
    Gaps gaps = sum_gaps(launch->profile, weights);
    warn_of_gaps(launch, &gaps);
    const SamplerTotals *sampled = &launch->inner->sampled;
    cJSON *profile = cJSON_CreateObject();
    json_set_text(profile, "event", launch->inner->event.name);
    json_set_bool(profile, "clock", launch_samples_time(launch));
    json_set_number(profile, "samples", (double)sampled->samples, 0);
    json_set_number(profile, "lost",
                    (double)sampled->lost / (double)MAX(sampled->samples + sampled->lost, 1), 5);
    json_set_number(profile, "truncated", gaps.truncated / gaps.all, 5);
    json_set_number(profile, "unnamed", gaps.unnamed / gaps.all, 5);
    json_set_number(profile, "unsampled",
                    launch_samples_time(launch) ? gaps.unsampled / gaps.all : NAN, 5);
    json_set_number(profile, "kernel", launch_samples_time(launch) ? gaps.kernel / gaps.all : NAN,
                    5);
    return profile;
}

static void draw_warmup(Launch *launch, double settled_t)
{
    if (settled_t <= 0)
        return;
    /* Ops are known by window, so the cost per op is given only if windows fill the span. */
    double ops = 0, covered_s = 0;
    for (size_t i = 0; i < launch->windows->len; i++) {
        const Window *window = &g_array_index(launch->windows, Window, i);
        if (window->t1 <= settled_t) {
            ops += window->ops;
            covered_s += window->t1 - window->t0;
        }
    }
    g_autofree double *weights = weigh_stacks(launch, &(Span){-1, settled_t}, 1, NAN);
    graph_write(launch, "warmup", "warm-up", weights, covered_s > 0.999 * settled_t ? ops : 0);
}

void graphs_write_all(Launch *launch, cJSON *result)
{
    g_autoptr(GArray) settled = launch_settled_spans(launch);
    g_autofree double *whole = weigh_stacks(launch, &(Span){-1, launch_now(launch)}, 1, NAN);
    json_set(result, "profile", describe_profile(launch, whole));
    g_autoptr(FlameTree) tree = build_tree(launch, whole);
    draw(launch, "whole", "the whole launch", tree, launch->ops);

    double ops = 0;
    if (settled->len > 0) {
        g_autofree double *weights = weigh_stacks(launch, (const Span *)settled->data, settled->len,
                                                  launch->score.settled_cpu_s);
        flame_tree_free(tree);
        tree = build_tree(launch, weights);
        ops = launch->score.settled_ops;
        draw(launch, "settled", "settled", tree, ops);
        draw_warmup(launch, g_array_index(settled, Span, 0).t0);
    }
    json_set(result, "functions", describe_functions(launch, tree, ops));
}
