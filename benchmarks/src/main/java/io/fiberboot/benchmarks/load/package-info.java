/** Whole workloads, each a program that prints its figures. */
@NullMarked
package io.fiberboot.benchmarks.load;

import org.jspecify.annotations.NullMarked;
