package io.fiberboot.internal.http;

import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.gate.Gate;
import io.fiberboot.internal.gate.Ticket;

/** A lease's wait at one of its two gates, and then its permit. */
final class PoolTicket extends Ticket {
    final Lease lease;
    final Gate<PoolTicket> gate;
    /** Whether the caller has another response open. */
    final boolean isNested;

    // What the gate's review has seen of a holder. Only that uses them.
    long received;
    long movedAt;

    PoolTicket(Lease lease, PoolGate gate, boolean isNested) {
        super(Caller.contextIfAny(), true);
        this.lease = lease;
        this.gate = gate.gate;
        this.isNested = isNested;
    }
}
