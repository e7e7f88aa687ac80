/** Behind the page: puts the same load on threads and on fibers, and measures both. */
@NullMarked
package io.fiberboot.sample.race;

import org.jspecify.annotations.NullMarked;
