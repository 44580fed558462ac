/* Turns a name as a runtime wrote it into a function's name and a tier. */
#pragma once
#include "symbols/jit/jit.h"

typedef struct JitRules JitRules;

JitRules *jit_rules_new(void);
void jit_rules_free(JitRules *rules);
void jit_rules_add(JitRules *rules, const JitNameRule *rule);

/* The answer is cached by the address of `written`, which must outlive `rules`. */
JitName jit_rules_apply(JitRules *rules, const char *written);
