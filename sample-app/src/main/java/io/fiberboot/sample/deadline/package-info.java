/** The application's own scheduling algorithm. */
@NullMarked
package io.fiberboot.sample.deadline;

import org.jspecify.annotations.NullMarked;
