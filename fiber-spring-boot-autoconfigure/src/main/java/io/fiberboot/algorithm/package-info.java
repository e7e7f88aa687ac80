/** The built-in policies for who runs next, written against the public API as a user's own would be. */
@NullMarked
package io.fiberboot.algorithm;

import org.jspecify.annotations.NullMarked;
