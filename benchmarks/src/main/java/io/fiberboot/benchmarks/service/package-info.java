/** A real Spring Boot service on PostgreSQL, and the load that another process puts on it. */
@NullMarked
package io.fiberboot.benchmarks.service;

import org.jspecify.annotations.NullMarked;
