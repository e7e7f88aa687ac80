package io.fiberboot.internal.http;

import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.concurrent.Log;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hc.client5.http.HttpRoute;
import org.apache.hc.client5.http.io.ConnectionEndpoint;
import org.apache.hc.client5.http.io.LeaseRequest;
import org.apache.hc.core5.util.Timeout;
import org.apache.hc.core5.util.TimeoutValueException;
import org.jspecify.annotations.Nullable;

/** One caller's way to a connection: through its host's gate, through that of the total, and to the pool. */
final class Lease implements LeaseRequest {
    final GatedPool pool;
    final HttpRoute route;
    final Thread thread = Thread.currentThread();
    final long askedAt = System.nanoTime();

    /** Set once the pool has handed it out. */
    volatile @Nullable GatedEndpoint endpoint;

    private final @Nullable String id;
    private final @Nullable Object state;
    private final @Nullable HostPattern peer;
    private final List<PoolTicket> tickets = new CopyOnWriteArrayList<>();
    private volatile @Nullable LeaseRequest atPool;
    private volatile boolean cancelled;

    Lease(GatedPool pool, @Nullable String id, HttpRoute route, @Nullable Object state) {
        this.pool = pool;
        this.id = id;
        this.route = route;
        this.state = state;
        this.peer = pool.peers.patternOf(route.getTargetHost().getHostName());
    }

    @Override
    public ConnectionEndpoint get(Timeout timeout) throws InterruptedException, ExecutionException, TimeoutException {
        GatedEndpoint leased = endpoint;
        if (leased != null) {
            return leased;
        }
        long deadline = Deadlines.after(timeout.toNanoseconds());
        if (peer != null) {
            deadline = Deadlines.earlier(deadline, PeerHeaders.deadline());
        }
        try {
            boolean isNested = pool.total.isHeldBy(thread);
            pass(pool.gateOf(route), isNested, deadline);
            pass(pool.total, isNested, deadline);
            leased = new GatedEndpoint(leaseFromPool(deadline), pool.peers, this::releasePermits);
            endpoint = leased;
            return leased;
        } catch (TimeoutException late) {
            pool.listeners.forEach(listener -> listener.timedOut(peer));
            throw late;
        } finally {
            if (leased == null) {
                releasePermits();
            }
            report();
        }
    }

    /** If this threw, nobody would get the connection, and so nobody would return it. */
    private void report() {
        try {
            for (PoolListener listener : pool.listeners) {
                listener.waited(peer, Caller.attributes().priority(), System.nanoTime() - askedAt);
            }
        } catch (RuntimeException failure) {
            Log.failed("Recording a wait for an HTTP connection", failure);
        }
    }

    private void pass(PoolGate gate, boolean isNested, long deadline) throws InterruptedException, TimeoutException {
        PoolTicket ticket = new PoolTicket(this, gate, isNested);
        // This stores the ticket and then reads the flag; a canceller stores the flag and then reads the tickets.
        tickets.add(ticket);
        if (!gate.offer(ticket) && !cancelled) {
            pool.listeners.forEach(listener -> listener.waiting(peer, 1));
            try {
                gate.await(ticket, deadline);
            } finally {
                pool.listeners.forEach(listener -> listener.waiting(peer, -1));
            }
        }
        if (cancelled) {
            throw new CancellationException();
        }
        if (!ticket.isGranted()) {
            throw TimeoutValueException.fromMilliseconds(
                    TimeUnit.NANOSECONDS.toMillis(deadline - askedAt),
                    TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - askedAt));
        }
    }

    /** The pool has a connection free, unless it has shrunk or somebody uses it without the gate. */
    private ConnectionEndpoint leaseFromPool(long deadline)
            throws InterruptedException, ExecutionException, TimeoutException {
        Timeout left = Timeout.ofMilliseconds(Math.max(1, TimeUnit.NANOSECONDS.toMillis(deadline - System.nanoTime())));
        // With a timeout here, a pause of the JVM could expire the request before the pool has looked at it.
        LeaseRequest request = pool.manager.lease(id, route, Timeout.DISABLED, state);
        atPool = request;
        if (cancelled) {
            request.cancel();
        }
        return request.get(left);
    }

    /** As in the pool, this takes no connection away that has been handed out. */
    @Override
    public boolean cancel() {
        cancelled = true;
        tickets.forEach(ticket -> ticket.gate.refuse(ticket));
        LeaseRequest request = atPool;
        return request == null || request.cancel();
    }

    /** Any thread may call this, and more than once. */
    private void releasePermits() {
        for (int index = tickets.size() - 1; index >= 0; index--) {
            PoolTicket ticket = tickets.get(index);
            ticket.gate.release(ticket);
        }
    }
}
