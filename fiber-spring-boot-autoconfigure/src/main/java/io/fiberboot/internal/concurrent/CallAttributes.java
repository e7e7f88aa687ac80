package io.fiberboot.internal.concurrent;

import org.jspecify.annotations.Nullable;

/**
 * What a call is scheduled by wherever it waits, on a fiber or on a plain thread. Pass it on whole.
 *
 * @param priority higher goes first
 * @param tenant on whose behalf the call runs, or null
 */
public record CallAttributes(int priority, @Nullable Tenant tenant) {
    /** The attributes of work that nobody has marked. */
    public static final CallAttributes DEFAULT = new CallAttributes(0, null);

    public CallAttributes withPriority(int priority) {
        return priority == this.priority ? this : new CallAttributes(priority, tenant);
    }

    @SuppressWarnings("ReferenceEquality") // Equal tenants may have the weights of different managers.
    public CallAttributes withTenant(@Nullable Tenant tenant) {
        return tenant == this.tenant ? this : new CallAttributes(priority, tenant);
    }

    public @Nullable String tenantName() {
        return tenant == null ? null : tenant.name();
    }
}
