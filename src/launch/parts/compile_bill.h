/* What compiling and collecting cost a launch. The launch counts compile threads by itself; the
 * bill adds the work that only a stack reveals. */
#pragma once
#include "launch/launch.h"
#include "workload/runtime.h"

typedef struct CompileBill CompileBill;

CompileBill *compile_bill_new(Launch *launch);
void compile_bill_free(CompileBill *bill);

/* Counts this runtime's work too. */
void compile_bill_add_runtime(CompileBill *bill, const Runtime *runtime);

/* Counts the samples since the last call, so that live settling waits for compile work. */
void compile_bill_follow(CompileBill *bill);
/* Adds to every tick the compile work that the named profile shows. */
void compile_bill_settle(CompileBill *bill);
/* Adds `gc_cpu_s`, withdraws the figures that could not be measured, and draws the graph. */
void compile_bill_describe(CompileBill *bill, cJSON *result);
