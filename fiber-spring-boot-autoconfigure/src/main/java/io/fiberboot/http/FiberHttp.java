package io.fiberboot.http;

import static java.util.Objects.requireNonNull;

import io.fiberboot.internal.http.GatedPool;
import org.apache.hc.client5.http.io.HttpClientConnectionManager;

/** Has a connection pool of Apache HttpClient serve in priority order. */
public final class FiberHttp {
    private FiberHttp() {}

    /**
     * Returns a connection manager that hands out the given one's connections in priority order. Give the client that in
     * its place. Sizes and timeouts keep their meaning, and can be set through either.
     *
     * <p>A manager that is a bean, or that Spring Boot builds, does not need this. One that has no pool, or is in order
     * already, is returned as it is.
     *
     * @param <T> the manager's type
     * @param manager the manager, typically a {@code PoolingHttpClientConnectionManager}
     * @throws IllegalArgumentException if its class is final
     */
    public static <T extends HttpClientConnectionManager> T prioritize(T manager) {
        if (!GatedPool.canKeepClass(requireNonNull(manager, "manager"))) {
            throw new IllegalArgumentException(
                    manager.getClass().getName()
                            + " is final, so nothing can stand in for it. Make it open, or prioritize the pool that it delegates to.");
        }
        @SuppressWarnings("unchecked") // It is a subclass.
        T gated = (T) GatedPool.proxy(manager);
        return gated;
    }
}
