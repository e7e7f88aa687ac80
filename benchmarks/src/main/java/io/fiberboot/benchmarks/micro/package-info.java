/** The cost of single operations, in time and memory. */
@NullMarked
package io.fiberboot.benchmarks.micro;

import org.jspecify.annotations.NullMarked;
