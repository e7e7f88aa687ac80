/** What is compared with what, and the targets. */
@NullMarked
package io.fiberboot.benchmarks;

import org.jspecify.annotations.NullMarked;
