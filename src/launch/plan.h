/* Turns options into a plan. A workload has its say between the two steps. */
#pragma once
#include "launch/launch.h"

/* The report directory that these options mean. The caller frees it. */
char *plan_reports_path(const LaunchOptions *options);

void plan_set_defaults(LaunchPlan *plan, const LaunchOptions *options);
/* Applies only the options that a workload may set too: how the launch is scored and stopped. */
void plan_apply_settings(LaunchPlan *plan, const LaunchOptions *options);
/* Applies what the user asked for, over the defaults and the workload. */
bool plan_apply_options(LaunchPlan *plan, const LaunchOptions *options, GError **error);
void plan_clear(LaunchPlan *plan);
