/* A recording, as a file and as what that holds once it is inflated, down to its graphs. A checksum
 * stops almost every changed file, so it is the second form that reaches the analysis. */
#include "analyse/launch/analysis.h"
#include "analyse/launch/hot_lines.h"
#include "data/recording/file.h"
#include "data/recording/pack.h"
#include "data/result/json.h"
#include "flame/folded.h"
#include "fuzz.h"
#include "present/convert/output_placed.h"
#include "present/report/lines/placing.h"

static void use(const Recording *recording)
{
    g_autoptr(Analysis) analysis = analyse(recording);
    g_free(result_to_line(analysis->result, RESULT_FILE));
    g_autoptr(GString) folded = g_string_new(NULL);
    if (analysis->whole.tree)
        flame_write_folded(analysis->whole.tree, folded);
    FlameTree *tree = analysis->whole.tree;
    if (tree && flame_total(tree, FLAME_AFTER) > 0) {
        g_autoptr(PlacedGraph) graph =
            placing_place(tree, GRAPH_WHOLE, recording, analysis->result);
        g_autofree StackFrame *charges = line_charges_for_work(graph->table);
        cJSON_Delete(hot_lines_make(graph, charges, HOT_LINES_FOR_PEOPLE));
        g_autofree StackFrame *waits = line_charges_for_waits(graph->table);
        cJSON_Delete(hot_lines_make(graph, waits, (HotLineLimits){0}));
        g_assert(output_placed_pprof(graph, NULL, 1, g_string_truncate(folded, 0), NULL));
    }
    g_autoptr(GBytes) file = recording_encode(recording);
    g_autoptr(Recording) again = recording_decode(file, NULL);
    g_assert_nonnull(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    g_autoptr(GVariant) packed =
        g_variant_new_from_bytes(G_VARIANT_TYPE(RECORDING_VARIANT_TYPE), bytes, false);
    g_autoptr(Recording) recording =
        recording_decode(bytes, NULL) ?: recording_unpack(packed, NULL);
    if (recording)
        use(recording);
    return 0;
}
