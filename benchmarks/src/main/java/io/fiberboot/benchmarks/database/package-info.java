/** Trials of an application with HikariCP on PostgreSQL. */
@NullMarked
package io.fiberboot.benchmarks.database;

import org.jspecify.annotations.NullMarked;
