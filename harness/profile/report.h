/* Turns a session whose threads have retired into its profile. */
#ifndef ERT_PROFILE_REPORT_H
#define ERT_PROFILE_REPORT_H

#include "profile/session.h"

bool report_session(struct session *session, struct error *error);

/* Charges the profile's regions, which are still in the order of the paths, and adds a row for the
 * time outside them. False when memory runs out. */
bool report_energy(struct session *session);

/* A plain region takes every sensor's joules; anything else only those of its own device, and
 * leaves the rest to its parent. */
bool sensor_charges(const struct energy *energy, size_t sensor, const struct path *path);

#endif
