/** Tenants that share one priority. */
@NullMarked
package io.fiberboot.benchmarks.tenants;

import org.jspecify.annotations.NullMarked;
