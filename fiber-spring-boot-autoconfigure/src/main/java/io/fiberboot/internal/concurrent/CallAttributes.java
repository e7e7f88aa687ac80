package io.fiberboot.internal.concurrent;

import org.jspecify.annotations.Nullable;

/**
 * What a call is scheduled by wherever it waits, on a fiber or on a plain thread. Pass it on whole.
 *
 * @param priority higher goes first
 * @param party whose share of the priority the call uses
 * @param deadline when its caller will stop waiting, as a {@link System#nanoTime} value, or {@link Deadlines#NONE}
 * @param isRequest whether it is a web request itself, and not work that one has started
 */
public record CallAttributes(int priority, Party party, long deadline, boolean isRequest) {
    /** The attributes of work that nobody has marked. */
    public static final CallAttributes DEFAULT = new CallAttributes(0, Party.NONE, Deadlines.NONE, false);

    /** Returns those of a request of the route. */
    public static CallAttributes ofRequest(Route route) {
        return new CallAttributes(0, new Party(null, route), Deadlines.NONE, true);
    }

    public CallAttributes withPriority(int priority) {
        return priority == this.priority ? this : new CallAttributes(priority, party, deadline, isRequest);
    }

    @SuppressWarnings("ReferenceEquality") // Equal tenants may have the weights of different managers.
    public CallAttributes withTenant(@Nullable Tenant tenant) {
        return tenant == tenant()
                ? this
                : new CallAttributes(priority, new Party(tenant, route()), deadline, isRequest);
    }

    /** Returns these with the given deadline, if that is the earlier. */
    public CallAttributes withDeadline(long deadline) {
        return Deadlines.isBefore(deadline, this.deadline)
                ? new CallAttributes(priority, party, deadline, isRequest)
                : this;
    }

    /** Returns what new work starts with. It has no deadline, as a mail that was queued must still go out. */
    public CallAttributes forChild() {
        return party.isNone() ? DEFAULT : new CallAttributes(0, party, Deadlines.NONE, false);
    }

    /** Tells whether later requests of the same route go before this one. */
    public boolean yieldsToNewer() {
        Route route = route();
        return isRequest && route != null && route.isNewestFirst();
    }

    public @Nullable Tenant tenant() {
        return party.tenant();
    }

    public @Nullable Route route() {
        return party.route();
    }

    public @Nullable String tenantName() {
        Tenant tenant = tenant();
        return tenant == null ? null : tenant.name();
    }
}
