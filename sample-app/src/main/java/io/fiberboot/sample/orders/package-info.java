/** The order service: ordinary blocking code, the annotations that schedule it, and its HTTP interface. */
@NullMarked
package io.fiberboot.sample.orders;

import org.jspecify.annotations.NullMarked;
