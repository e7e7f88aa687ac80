package io.fiberboot.jdbc;

import java.util.function.IntSupplier;

/**
 * Hears what happens in front of the data sources, each of which it knows by its bean's name.
 *
 * @hidden
 */
public interface ConnectionListener {
    /** Says, once, that a pool serves its callers in priority order, and where to read its reserve and its waiters. */
    default void ordered(String dataSource, IntSupplier reserve, IntSupplier waiting) {}

    /** Says, on the caller's thread, how long {@code getConnection} took, whether or not it succeeded. */
    void waited(String dataSource, int priority, long nanos);
}
