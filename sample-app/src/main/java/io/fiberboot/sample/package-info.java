/** An order service whose urgent quotes overtake its bulk exports. */
@NullMarked
package io.fiberboot.sample;

import org.jspecify.annotations.NullMarked;
