/** Outgoing HTTP calls. An application needs {@link io.fiberboot.http.FiberHttp} only for a connection pool that is no bean. */
@NullMarked
package io.fiberboot.http;

import org.jspecify.annotations.NullMarked;
