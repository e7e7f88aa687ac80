/** Runs each contender in a fresh process, and turns the figures into tables and a chart. */
@NullMarked
package io.fiberboot.benchmarks.harness;

import org.jspecify.annotations.NullMarked;
