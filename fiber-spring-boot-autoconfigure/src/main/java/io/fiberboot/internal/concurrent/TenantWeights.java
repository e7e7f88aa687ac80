package io.fiberboot.internal.concurrent;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The weights of tenants, which may be replaced at any time. A tenant that is not listed has 1. */
public final class TenantWeights {
    private record Version(Map<String, Integer> given, Map<String, Integer> byKey) {}

    private volatile Version present = new Version(Map.of(), Map.of());

    /** Returns the tenant of that name, or null for no name or an empty one. */
    public @Nullable Tenant tenant(@Nullable String name) {
        if (name != null && name.length() > Tenant.LONGEST_NAME) {
            throw new IllegalArgumentException(
                    "A tenant's name has " + name.length() + " characters. Use at most " + Tenant.LONGEST_NAME + ".");
        }
        return name == null || name.isEmpty() ? null : new Tenant(name, this);
    }

    /** Returns the attributes with their tenant weighed by this table, and not by that of the manager they came from. */
    public CallAttributes weigh(CallAttributes attributes) {
        Tenant tenant = attributes.tenant();
        return tenant == null || tenant.weights == this ? attributes : attributes.withTenant(tenant(tenant.name()));
    }

    public Map<String, Integer> get() {
        return present.given;
    }

    /** Replaces all weights, or throws an {@link IllegalArgumentException} and replaces none. */
    public synchronized void set(Map<String, Integer> weights) {
        Map<String, Integer> given = Map.copyOf(weights);
        Map<String, Integer> table = new HashMap<>();
        given.forEach((name, weight) -> {
            if (weight < 1) {
                throw new IllegalArgumentException("weight must be 1 or more, but is " + weight);
            }
            if (table.put(keyOf(name), weight) != null) {
                throw new IllegalArgumentException("There are two weights for spellings of one tenant");
            }
        });
        present = new Version(given, table);
    }

    /** Replaces some weights, under whichever spelling they were given, and keeps the others. */
    public synchronized void change(Map<String, Integer> weights) {
        Set<String> replaced =
                weights.keySet().stream().map(TenantWeights::keyOf).collect(Collectors.toSet());
        Map<String, Integer> all = new HashMap<>(present.given);
        all.keySet().removeIf(name -> replaced.contains(keyOf(name)));
        all.putAll(weights);
        all.values().removeIf(weight -> weight == 1);
        set(all);
    }

    /** Returns what {@link #change} takes to get from one set of weights to another. */
    public static Map<String, Integer> difference(Map<String, Integer> before, Map<String, Integer> after) {
        Map<String, Integer> gone = new HashMap<>();
        before.forEach((name, weight) -> gone.put(keyOf(name), weight));
        Map<String, Integer> changed = new HashMap<>();
        after.forEach((name, weight) -> {
            if (!weight.equals(gone.remove(keyOf(name)))) {
                changed.put(name, weight);
            }
        });
        gone.keySet().forEach(key -> changed.put(key, 1));
        return changed;
    }

    /** Only as lenient as an environment variable needs, as a customer may be able to choose a name like another's. */
    static String keyOf(String name) {
        return name.toLowerCase(Locale.ROOT).replace('_', '-');
    }

    Map<String, Integer> table() {
        return present.byKey;
    }
}
