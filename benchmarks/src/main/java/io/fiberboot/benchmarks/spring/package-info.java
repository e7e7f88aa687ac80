/** Annotated calls in a Spring Boot application. */
@NullMarked
package io.fiberboot.benchmarks.spring;

import org.jspecify.annotations.NullMarked;
