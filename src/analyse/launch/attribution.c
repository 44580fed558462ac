#include "analyse/launch/attribution.h"

#include "base/each.h"
#include "data/profile/id_map.h"

#include <math.h>

/* Lets CPU that no thread is known to have spent follow the CPU that they did. */
static const double SHARE_OF_KNOWN = 1e-4;

/* One thread name, in one span or in all. */
typedef struct {
    uint32_t span, thread; /* the stack that is only the thread's name */
    double measured_ns, sampled_ns;
} Cell;

typedef struct {
    GArray *all; /* of Cell */
    IdMap positions;
    Profile *profile;
    const GPtrArray *names;
    uint32_t *thread_of_name; /* 0: not yet known */
} Cells;

/* Valid until another is added. */
static Cell *find_cell(Cells *cells, uint32_t span, uint32_t thread)
{
    uint32_t *position = id_map_slot(&cells->positions, id_map_pair(span, thread));
    if (*position == 0)
        *position = g_array_append_vals(cells->all, &(Cell){span, thread}, 1)->len;
    return &g_array_index(cells->all, Cell, *position - 1);
}

static double lack_of(const Cell *cell)
{
    return fmax(cell->measured_ns - cell->sampled_ns, 0) +
           SHARE_OF_KNOWN * (cell->measured_ns + cell->sampled_ns);
}

static uint32_t child_stack(Profile *profile, uint32_t parent, const char *name, FrameKind kind)
{
    return profile_intern_stack(profile, parent,
                                profile_intern_frame(profile, (ProfileFrame){name, kind}));
}

static GArray *weigh_samples(const Profile *profile, const Span *spans, size_t count)
{
    GArray *weights = g_array_new(false, false, sizeof(StackWeight));
    for (size_t span = 0; span < count; span++) {
        size_t length = 0, first = weights->len;
        const ProfileSample *samples = profile_samples_in(profile, spans[span], &length);
        g_array_set_size(weights, first + length);
        for (size_t i = 0; i < length; i++)
            g_array_index(weights, StackWeight, first + i) =
                (StackWeight){span, samples[i].stack, (double)samples[i].weight};
    }
    return weights;
}

static void add_measured(const Charge *charge, size_t span, double share, void *context)
{
    Cells *cells = context;
    uint32_t name = charge->account.name, *thread = &cells->thread_of_name[name];
    *thread = *thread ?: child_stack(cells->profile, 0, cells->names->pdata[name], FRAME_THREAD);
    find_cell(cells, span, *thread)->measured_ns += charge->amounts[COLUMN_CPU] * share * 1e9;
}

static GArray *list_cells(Profile *profile, const Span *spans, size_t count, const GArray *weights,
                          const Accounts *accounts)
{
    g_autofree uint32_t *thread_of = g_new0(uint32_t, profile->stacks->len);
    for (uint32_t stack = 1; stack < profile->stacks->len; stack++) {
        uint32_t parent = profile_stack(profile, stack)->parent;
        thread_of[stack] = parent ? thread_of[parent] : stack;
    }
    g_autofree uint32_t *thread_of_name = g_new0(uint32_t, accounts->names->len);
    Cells cells = {g_array_new(false, false, sizeof(Cell)), .profile = profile,
                   .names = accounts->names, .thread_of_name = thread_of_name};
    EACH (const StackWeight, sample, weights)
        find_cell(&cells, sample->span, thread_of[sample->stack])->sampled_ns += sample->weight;
    ledger_visit(accounts->by_thread, spans, count, add_measured, &cells);
    id_map_clear(&cells.positions);
    return cells.all;
}

static void add_marker(GArray *weights, Profile *profile, const Cell *cell, const char *name,
                       double weight)
{
    if (weight <= 0)
        return;
    uint32_t stack = child_stack(profile, cell->thread, name, FRAME_MARKER);
    g_array_append_val(weights, ((StackWeight){cell->span, stack, weight}));
}

/* Shares the rest among threads by what each lacks over all spans, where the noise of single spans
 * cancels, and only then among each thread's spans. */
static void add_markers(GArray *weights, Profile *profile, const GArray *cells, double kernel_ns,
                        double unsampled_ns)
{
    Cells threads = {g_array_new(false, false, sizeof(Cell))};
    g_autofree double *cells_lack_ns = g_new0(double, profile->stacks->len);
    EACH (const Cell, cell, cells) {
        Cell *thread = find_cell(&threads, 0, cell->thread);
        thread->measured_ns += cell->measured_ns;
        thread->sampled_ns += cell->sampled_ns;
        cells_lack_ns[cell->thread] += lack_of(cell);
    }
    double all_lack_ns = 0;
    EACH (const Cell, thread, threads.all)
        all_lack_ns += lack_of(thread);

    EACH (const Cell, cell, cells) {
        if (lack_of(cell) == 0)
            continue;
        double share = lack_of(find_cell(&threads, 0, cell->thread)) / all_lack_ns * lack_of(cell) /
                       cells_lack_ns[cell->thread];
        add_marker(weights, profile, cell, MARKER_KERNEL, kernel_ns * share);
        add_marker(weights, profile, cell, MARKER_UNSAMPLED, unsampled_ns * share);
    }
    id_map_clear(&threads.positions);
    g_array_unref(threads.all);
}

GArray *attribute_cpu(Profile *profile, const Span *spans, size_t count,
                      const MeasuredCpu *measured)
{
    GArray *weights = weigh_samples(profile, spans, count);
    if (!measured)
        return weights;
    double sampled_ns = 0;
    EACH (const StackWeight, sample, weights)
        sampled_ns += sample->weight;
    double rest_ns = measured->cpu_s * 1e9 - sampled_ns;
    if (rest_ns > 0) {
        double kernel_ns = fmin(rest_ns, measured->hidden_system_s * 1e9);
        g_autoptr(GArray) cells = list_cells(profile, spans, count, weights, measured->accounts);
        add_markers(weights, profile, cells, kernel_ns, rest_ns - kernel_ns);
    } else if (sampled_ns > 0) {
        EACH (StackWeight, sample, weights)
            sample->weight *= measured->cpu_s * 1e9 / sampled_ns;
    }
    return weights;
}
