/** Scheduler instances: a policy, a counted lifetime and groups that limit admission. */
@NullMarked
package io.fiberboot.scheduler;

import org.jspecify.annotations.NullMarked;
