/* The short arrays of a result: intervals, spans and the rows of `series`. */
#pragma once
#include "base/json.h"

/* NaN if `array` is NULL, too short, or holds no number there. */
static inline double array_number(const cJSON *array, int index)
{
    return cJSON_GetNumberValue(cJSON_GetArrayItem(array, index));
}
