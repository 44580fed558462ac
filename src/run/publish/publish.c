#include "run/publish/publish.h"

#include "analyse/launch/analysis.h"
#include "analyse/launch/hot_lines.h"
#include "base/clock.h"
#include "base/folder.h"
#include "data/recording/file.h"
#include "data/result/facts.h"
#include "data/result/json.h"
#include "flame/folded.h"
#include "present/convert/output_placed.h"
#include "present/report/graph.h"
#include "present/report/lines/placing.h"
#include "present/report/report.h"
#include "present/store/store.h"
#include "record/launch/plan.h"
#include "record/proc/machine.h"
#include "record/symbols/source_text.h"
#include "run/publish/keep.h"

#include <stdio.h>
#include <unistd.h>

typedef struct {
    const char *path;
    Result *result;
    bool keep_pages;
    GError *failure; /* of the first file that could not be written */
} Folder;

static void save(Folder *folder, const char *name, const char *bytes, size_t length)
{
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    GError **error = folder->failure ? NULL : &folder->failure;
    if (folder->keep_pages)
        keep_write(folder->path, name, bytes, length, error);
    else
        g_file_set_contents(path, bytes, (gssize)length, error);
}

/* A file that could not be written fails the launch. */
static void close_folder(Folder *folder)
{
    if (folder->failure && folder->result->ok) {
        folder->result->ok = false;
        folder->result->err = g_strdup(folder->failure->message);
    }
    g_clear_error(&folder->failure);
}

static bool has_weight(AnalysedGraph graph)
{
    return graph.tree && flame_total(graph.tree, FLAME_AFTER) > 0;
}

static bool write_piece(const GString *piece, void *file)
{
    return fwrite(piece->str, 1, piece->len, file) == piece->len;
}

static void save_folded(Folder *folder, const char *name, const FlameTree *tree)
{
    if (folder->keep_pages) {
        g_autoptr(GString) text = g_string_new(NULL);
        flame_write_folded(tree, text);
        save(folder, name, text->str, text->len);
        return;
    }
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    unlink(path); /* the program can write in the folder, and may have left a link there */
    FILE *file = fopen(path, "wxe");
    bool is_written =
        file && setvbuf(file, NULL, _IONBF, 0) == 0 && flame_stream_folded(tree, write_piece, file);
    if (file && fclose(file) == 0 && is_written)
        return;
    error_set_errno(folder->failure ? NULL : &folder->failure, "cannot write %s", path);
    unlink(path);
}

static void save_graph(Folder *folder, GraphKind kind, AnalysedGraph graph)
{
    if (!has_weight(graph))
        return;
    const Result *result = folder->result;
    g_autofree char *folded = g_strconcat(graph_file_stem(kind), ".folded", NULL);
    g_autofree char *svg = g_strconcat(graph_file_stem(kind), ".svg", NULL);
    save_folded(folder, folded, graph.tree);
    size_t room = folder->keep_pages ? keep_room_for_image(result, kind) : 0;
    if (folder->keep_pages && !room)
        return;
    const char *event = result->profile.clock ? NULL : result->profile.event;
    g_autoptr(GString) text = g_string_new(NULL);
    graph_draw(
        graph.tree,
        &(GraphSubject){kind, result->label, event, graph.ops, result->unit, .most_bytes = room},
        text);
    save(folder, svg, text->str, text->len);
}

static void save_json(Folder *folder, const char *name, const cJSON *json)
{
    g_autofree char *text = json_to_line(json);
    save(folder, name, text, strlen(text));
}

/* The leading graph with its addresses and lines: for the page, and for pprof. */
static void save_lines(Folder *folder, const Recording *recording, GraphKind kind, FlameTree *tree)
{
    const Result *result = folder->result;
    g_autoptr(PlacedGraph) graph = placing_place(tree, kind, recording, result);
    g_autofree StackFrame *charges = line_charges_for_work(graph->table);
    g_autoptr(cJSON) lines = hot_lines_make(graph, charges, HOT_LINES_FOR_PEOPLE);
    json_set_text(lines, "graph", graph_file_stem(kind));
    save_json(folder, LINES_FILE, lines);
    if (folder->keep_pages)
        return;
    g_autoptr(GString) profile = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    if (output_placed_pprof(graph, result_counted_event(result), placing_seconds(kind, result),
                            profile, &error))
        save(folder, PPROF_FILE, profile->str, profile->len);
    else
        warnings_add(result->warnings, "There is no " PPROF_FILE ", as %s; lower -F.",
                     error->message);
}

/* All but the leading graph. A user is waiting, so a second thread draws these. */
typedef struct {
    Folder folder;
    AnalysedGraph *graphs[GRAPH_KINDS];
    cJSON **timeline;
} Others;

/* Frees each as soon as it is saved. */
static void *save_others(void *context)
{
    Others *others = context;
    if (*others->timeline)
        save_json(&others->folder, "timeline.json", *others->timeline);
    g_clear_pointer(others->timeline, cJSON_Delete);
    for (GraphKind kind = GRAPH_KINDS; kind-- > 0;) {
        if (others->graphs[kind]) {
            save_graph(&others->folder, kind, *others->graphs[kind]);
            g_clear_pointer(&others->graphs[kind]->tree, flame_tree_free);
        }
    }
    return NULL;
}

/* Takes the analysis, and returns its result. */
static Result *draw(Analysis *taken, const Recording *recording, const char *path, bool keep_pages)
{
    enum { MOST_NODES_IN_PARALLEL = 150000 }; /* past this, memory matters more than the wait */
    g_autoptr(Analysis) analysis = taken;
    Folder folder = {path, analysis->result, keep_pages};
    Others others = {folder,
                     {[GRAPH_WHOLE] = &analysis->whole,
                      [GRAPH_SETTLED] = &analysis->settled,
                      [GRAPH_WARMUP] = &analysis->warmup,
                      [GRAPH_COMPILE] = &analysis->compile,
                      [GRAPH_METHODS] = &analysis->methods,
                      [GRAPH_WAITING] = &analysis->waiting},
                     &analysis->timeline};
    GraphKind kind = placing_leading_graph(folder.result);
    AnalysedGraph leading = *others.graphs[kind];
    others.graphs[kind] = NULL;
    GThread *thread = has_weight(leading) && leading.tree->nodes->len <= MOST_NODES_IN_PARALLEL
                          ? g_thread_try_new("drawing", save_others, &others, NULL)
                          : NULL;
    if (!thread)
        save_others(&others);
    if (has_weight(leading)) {
        save_graph(&folder, kind, leading);
        save_lines(&folder, recording, kind, leading.tree);
    }
    if (thread)
        g_thread_join(thread);
    close_folder(&folder);
    close_folder(&others.folder);
    return g_steal_pointer(&analysis->result);
}

Result *publish_recording(Recording *recording, const LaunchOptions *options, bool counts_own_cost,
                          Warnings *warnings, GError **error)
{
    double cpu_before_s = clock_own_cpu_s();
    g_autofree char *reports = plan_reports_path(options);
    g_autofree char *path = g_build_filename(reports, recording->facts->dir, NULL);
    g_autoptr(Analysis) analysis = analyse(recording);
    if (launch_options_discard(options, analysis->result->ok)) {
        folder_remove(path);
        return g_steal_pointer(&analysis->result);
    }
    /* A program that ran on another host was often built here. */
    if (options->source)
        source_text_read(&recording->stacks, options->cwd, options->symbols);
    g_autoptr(Result) result =
        draw(g_steal_pointer(&analysis), recording, path, options->keep_pages);
    if (options->keep_pages)
        keep_shorten_log(path);
    ResultSelf *self = &recording->facts->self;
    if (counts_own_cost && recording->is_whole)
        result->self = *self = (ResultSelf){self->cpu_s + clock_own_cpu_s() - cpu_before_s,
                                            fmax(self->rss, machine_read_own_peak_rss())};
    GBytes *bytes = recording_encode(recording);
    Folder folder = {path, result, options->keep_pages};
    save(&folder, RECORDING_FILE, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    g_bytes_unref(bytes);
    close_folder(&folder);
    /* The pages are made from what is stored, so that they come out the same when made again. */
    Result *rounded = result_from_json(result_to_json(result, RESULT_FILE));
    publish_result(rounded, options, warnings, error);
    return rounded;
}

bool publish_result(const Result *result, const LaunchOptions *options, Warnings *warnings,
                    GError **error)
{
    g_autofree char *reports = plan_reports_path(options);
    g_autoptr(GError) first = NULL;
    if (store_add(reports, result, &first)) {
        report_write_launch(reports, result, &first);
        if (!options->no_index)
            report_write_index(reports, warnings, first ? NULL : &first);
    }
    if (options->out)
        store_append(options->out, result, first ? NULL : &first);
    if (!first)
        return true;
    g_propagate_error(error, g_steal_pointer(&first));
    return false;
}
