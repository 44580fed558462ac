/* The part of a launch that is a role of a scenario. It reads edges on the scenario's grid and
 * notes when ops were done; the windows and the settled span come from the other side. */
#pragma once
#include "launch/launch.h"
#include "remote/channel.h"

typedef struct Role Role;

/* The launch owns the part. */
Role *role_add(Launch *launch, Channel *channel);

/* Sends the edges and ops that are new. `last` says that no more will come. */
void role_post_marks(Role *role, bool last);

void role_start_grid(Role *role, const Message *grid);
/* Returns how many of the earlier windows stay. */
guint32 role_set_windows(Role *role, const Message *windows);
