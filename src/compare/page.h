/* The page that shows a comparison. */
#pragma once
#include "compare/comparison.h"

/* For page_write() in the folder compare/ of `reports`. It shows the graph of the Nth workload as
 * wN.svg, and links to the launches that `reports` holds. */
GString *comparison_page(const Comparison *comparison, const char *reports);
