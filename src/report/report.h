/* The pages of a report directory, made from what is stored there and nothing else. */
#pragma once
#include "base/json.h"
#include "base/warnings.h"

/* Writes the page of the launch whose stored result this is. */
bool report_write_launch(const char *reports, const cJSON *result, GError **error);

/* Writes index.html and summary.md. */
bool report_write_index(const char *reports, Warnings *warnings, GError **error);
