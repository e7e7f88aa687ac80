/** What a measuring process shares with the harness that starts it. */
@NullMarked
package io.fiberboot.benchmarks.trial;

import org.jspecify.annotations.NullMarked;
