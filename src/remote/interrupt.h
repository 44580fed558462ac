/* Turns SIGINT, SIGTERM and SIGHUP into something that a blocking wait can notice. */
#pragma once

/* Catches those of them that are not ignored, until interrupt_release(). Does not nest. */
void interrupt_catch(void);
/* Puts the former handlers back. Returns the first signal that was caught, or 0. */
int interrupt_release(void);

/* That same signal, so far. */
int interrupt_first(void);
/* The signal that was caught since the last interrupt_take(), or 0. */
int interrupt_pending(void);
int interrupt_take(void);
