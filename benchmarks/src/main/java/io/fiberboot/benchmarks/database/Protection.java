package io.fiberboot.benchmarks.database;

/** How urgent queries are protected from bulk calls. */
public enum Protection {
    /** The starter's defaults. All the others switch its database support off. */
    GATE,
    NONE,
    GROUP,
    TWO_POOLS
}
