package io.fiberboot.internal.concurrent;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** On whose behalf some work is done. Two are the same tenant if their names are the same. */
public final class Tenant {
    /** In characters. A name may be a client's text, and is kept for as long as the tenant has work or a debt. */
    public static final int LONGEST_NAME = 256;

    private final String name;
    final TenantWeights weights;
    private @Nullable Lookup latest;

    private record Lookup(Map<String, Integer> table, int weight) {}

    Tenant(String name, TenantWeights weights) {
        this.name = name;
        this.weights = weights;
    }

    public String name() {
        return name;
    }

    /** Returns the weight that it has now. Any thread may ask. */
    public int weight() {
        Map<String, Integer> table = weights.table();
        if (table.isEmpty()) {
            return 1;
        }
        Lookup known = latest;
        if (known == null || known.table != table) {
            known = new Lookup(table, table.getOrDefault(TenantWeights.keyOf(name), 1));
            latest = known;
        }
        return known.weight;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Tenant tenant && name.equals(tenant.name);
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }
}
