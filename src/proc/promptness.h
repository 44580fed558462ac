/* Gets simmer a CPU in time, when the program keeps them all busy. */
#pragma once

/* Asks that this thread run soon after it wakes, in short turns. That needs no privilege, and gives
 * it no larger share. Linux heeds it from 6.12, and before 6.6 favours a waking thread anyway. */
void proc_ask_for_prompt_turns(void);
