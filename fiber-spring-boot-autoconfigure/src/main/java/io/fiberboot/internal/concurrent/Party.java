package io.fiberboot.internal.concurrent;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One of those who share a priority: a tenant's work for one route.
 *
 * @param tenant null for all work that has none
 * @param route null for all work that no request has started
 */
public record Party(@Nullable Tenant tenant, @Nullable Route route) {
    public static final Party NONE = new Party(null, null);

    public boolean isNone() {
        return tenant == null && route == null;
    }

    /** Returns the tenant's party where routes do not count. */
    public Party withoutRoute() {
        return route == null ? this : new Party(tenant, null);
    }

    // A record's own two methods are linked at their first call, which a full heap would break for good.

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Party party && route == party.route && Objects.equals(tenant, party.tenant);
    }

    @Override
    public int hashCode() {
        return (tenant == null ? 0 : 31 * tenant.hashCode()) + System.identityHashCode(route);
    }
}
