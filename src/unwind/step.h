/* From one frame to its caller. A step that is not done leaves the frame as it was. */
#pragma once
#include "unwind/arch.h"

Step step_by_rule(Frame *frame, const UnwindRule *rule);
Step step_by_frame_pointer(Frame *frame);

/* Whether the frame pointer points at the frame's own record, wherever `rule` holds. */
bool step_rule_keeps_record(const UnwindArch *arch, const UnwindRule *rule);
