package io.fiberboot.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.fiber.SpinLock;
import io.fiberboot.jdbc.Claim.Kind;
import io.fiberboot.jdbc.Claim.State;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides who may ask a pool for a connection. It lets no more callers through than the pool has connections, so the
 * waiting happens here, in priority order. No method blocks, and the time is always an argument.
 *
 * <p>Until a fiber or a thread with a priority has come, the gate only counts, and callers wait in the pool as they
 * would without it.
 */
@SuppressWarnings("EnumOrdinal") // An ordinal only indexes what was made from values().
final class ConnectionGate {
    /** As in a group's queue, one grant in this many goes to the longest waiter, so that no priority starves. */
    static final int FAIR_TURN = 16;

    /** How long holders may stand still before what is kept for their nested claims goes to others. */
    static final long PATIENCE = TimeUnit.SECONDS.toNanos(1);

    private static final List<Kind> KINDS = List.of(Kind.values());

    /**
     * Why a claim gets no connection.
     *
     * @param holders what those who had the connections were doing
     * @param outage what the pool threw at its latest attempt, or null if that succeeded
     */
    record Refusal(String holders, @Nullable SQLException outage) {}

    private final IntSupplier poolSize;
    private final SpinLock lock = new SpinLock();

    private volatile int highestWaiting = Integer.MIN_VALUE;

    @SuppressWarnings("UnnecessaryLambda") // It is taken back by identity.
    private final IntSupplier donor = () -> highestWaiting;

    private volatile int waiting;
    private volatile @Nullable SQLException outage;

    /** When the pool last handed a connection out or got one back. */
    private volatile long servedAt;

    @GuardedBy("lock")
    private final List<WaitingLine> lines =
            Stream.generate(WaitingLine::new).limit(KINDS.size()).toList();

    @GuardedBy("lock")
    private final List<Claim> granted = new ArrayList<>();

    @GuardedBy("lock")
    private final int[] grantedOfKind = new int[KINDS.size()];

    @GuardedBy("lock")
    private final Reserve reserve;

    /** Wake-ups and notices, which must wait until the lock is free. */
    private final Queue<Runnable> afterUnlock = new ConcurrentLinkedQueue<>();

    @GuardedBy("lock")
    private boolean engaged;

    @GuardedBy("lock")
    private long tickets;

    @GuardedBy("lock")
    private long turns;

    @GuardedBy("lock")
    private final Nesting nesting;

    /** Whether a nested claim has been refused to end a stall, and no connection has come back since. */
    @GuardedBy("lock")
    private boolean victimFreedNothing;

    @GuardedBy("lock")
    private long backgroundGrantedAt;

    @GuardedBy("lock")
    private int stuck;

    ConnectionGate(IntSupplier poolSize, long now) {
        this.poolSize = poolSize;
        reserve = new Reserve(now);
        servedAt = now;
        nesting = new Nesting(lines.get(Kind.NESTED.ordinal()), now);
        backgroundGrantedAt = now;
    }

    // What a caller does.

    /** Grants a new claim, or has it wait. */
    void request(Claim claim, long now) {
        lock.lock();
        try {
            claim.classify();
            engaged |= claim.isFiber || claim.priority != 0 || claim.tenant != null;
            int depth = engaged ? depthOf(claim) : 0;
            if (depth > 0) {
                markNested(claim, depth, now);
            }
            if (!engaged || (waiting == 0 && mayTake(claim, now))) {
                line(claim.kind).beginHold(claim, now);
                grant(claim, now);
            } else {
                enqueue(claim);
                dispatch(now);
            }
        } finally {
            lock.unlock();
            runWhatIsDue();
        }
    }

    /** Records that the pool has handed a connection to a granted claim. */
    void served(Claim claim, Connection connection, long now) {
        // The time comes first, as a review reads the connections and then the time.
        servedAt = now;
        claim.connection = connection;
        if (outage != null) {
            outage = null;
        }
    }

    /** Records that the pool could give a granted claim no connection. */
    void failed(SQLException failure) {
        outage = failure;
    }

    /** Ends a claim in whichever state it is. Any thread may call this, and more than once. */
    void release(Claim claim, long now) {
        lock.lock();
        try {
            boolean wasWaiting = claim.state == State.WAITING;
            if (wasWaiting) {
                dequeue(claim);
            } else if (claim.state == State.GRANTED) {
                takeBack(claim, now);
            }
            claim.state = State.ENDED;
            if (waiting > 0 || wasWaiting) {
                dispatch(now);
            }
        } finally {
            lock.unlock();
            runWhatIsDue();
        }
    }

    /** Decides a claim whose caller will wait no longer. It gets a connection that is set aside, rather than none. */
    void expire(Claim claim, long now) {
        lock.lock();
        try {
            if (claim.state == State.WAITING) {
                if (granted.size() < size()) {
                    admit(claim, now);
                } else {
                    refuse(claim, refusal());
                }
                dispatch(now);
            }
        } finally {
            lock.unlock();
            runWhatIsDue();
        }
    }

    /** Moves a waiting claim whose caller's priority has changed. */
    void reconsider(Claim claim, long now) {
        lock.lock();
        try {
            if (claim.state == State.WAITING && claim.priority != claim.presentPriority()) {
                dequeue(claim);
                claim.classify();
                enqueue(claim);
                dispatch(now);
            }
        } finally {
            lock.unlock();
            runWhatIsDue();
        }
    }

    /** Moves a waiting claim for which a holder has turned out to wait. */
    void markAwaited(Claim claim, Claim holder, long now) {
        lock.lock();
        try {
            if (claim.state == State.WAITING && claim.depth <= holder.depth) {
                dequeue(claim);
                markNested(claim, holder.depth + 1, now);
                enqueue(claim);
                dispatch(now);
            }
        } finally {
            lock.unlock();
            runWhatIsDue();
        }
    }

    /**
     * Does what no event prompts: follows the pool's size and the reserve, and ends a stall.
     *
     * @param timeout the pool's connection timeout, in nanoseconds
     */
    void review(long timeout, long now) {
        lock.lock();
        try {
            for (Claim holder : granted) {
                if (holder.used || holder.connection == null) {
                    holder.used = false;
                    holder.usedAt = now;
                }
            }
            passStuckBackground(timeout, now);
            passUnseenChildren(now);
            dispatch(now);
            if (hasStalled(timeout, now)) {
                endStall(timeout, now);
                dispatch(now);
            }
        } finally {
            lock.unlock();
            runWhatIsDue();
        }
    }

    // What can be read.

    List<Claim> holders() {
        lock.lock();
        try {
            return List.copyOf(granted);
        } finally {
            lock.unlock();
        }
    }

    int reserve(long now) {
        lock.lock();
        try {
            return reserve.size(size(), now);
        } finally {
            lock.unlock();
        }
    }

    int waiting() {
        return waiting;
    }

    long servedAt() {
        return servedAt;
    }

    boolean hasOutage() {
        return outage != null;
    }

    // Who goes next.

    @GuardedBy("lock")
    private boolean mayTake(Claim claim, long now) {
        int size = size();
        if (granted.size() >= size || !nesting.leavesRoom(claim, granted, size, now)) {
            return false;
        }
        Kind kind = claim.kind;
        return size == 1
                || switch (kind) {
                    case NESTED, FOREGROUND -> true;
                    // A burst would otherwise fill the pool before any of them could show that it needs two.
                    case DEFAULT -> count(kind) < size - 1 || isAnyHolderIdleFor(PATIENCE, now);
                    case BACKGROUND ->
                        count(kind) == stuck || count(kind) < size - nesting.levels(now) - reserve.size(size, now);
                };
    }

    @GuardedBy("lock")
    private boolean isAnyHolderIdleFor(long nanos, long now) {
        return granted.stream().anyMatch(holder -> !holder.executing && !holder.used && now - holder.usedAt >= nanos);
    }

    @GuardedBy("lock")
    private void dispatch(long now) {
        for (Claim next; waiting > 0 && (next = next(now)) != null; ) {
            turns++;
            admit(next, now);
        }

        lendPriority();
    }

    @GuardedBy("lock")
    private @Nullable Claim next(long now) {
        boolean fairTurn = turns % FAIR_TURN == FAIR_TURN - 1;
        Claim best = null;
        for (Kind kind : KINDS) {
            WaitingLine line = line(kind);
            if (!line.isEmpty() && mayTake(line.highest(), now)) {
                Claim head = fairTurn && mayTake(line.oldest(), now) ? line.oldest() : line.highest();
                if (best == null || (fairTurn ? head.ticket < best.ticket : head.priority > best.priority)) {
                    best = head;
                }
            }
        }
        return best == null ? null : line(best.kind).firstBeside(best);
    }

    /** Keeps each holding fiber at or above the highest waiter's priority. */
    @GuardedBy("lock")
    private void lendPriority() {
        int before = highestWaiting;
        if (waiting == 0 && before == Integer.MIN_VALUE) {
            return;
        }
        int highest = Integer.MIN_VALUE;
        for (WaitingLine line : lines) {
            highest = line.isEmpty() ? highest : Math.max(highest, line.highestPriority());
        }
        highestWaiting = highest;
        for (Claim holder : granted) {
            if (holder.isFiber && (highest != before || !holder.inherits)) {
                FiberProperties properties = requireNonNull(holder.context).properties();
                // A notice sends a ready fiber behind its equals, so there is none without a change.
                if (Math.max(highest, holder.inherits ? before : highest) > properties.getPriority()) {
                    if (!holder.inherits) {
                        holder.inherits = true;
                        properties.inheritFrom(donor);
                    }
                    afterUnlock.add(properties::notifyInheritanceChanged);
                }
            }
        }
    }

    // Stalls.

    /**
     * A holder that has long done nothing may have leaked its connection, or wait for a background caller in a way that
     * cannot be seen. Without the reserve that caller would be served, so one at a time may use it.
     */
    @GuardedBy("lock")
    private void passStuckBackground(long timeout, long now) {
        if (line(Kind.BACKGROUND).isEmpty() || now - backgroundGrantedAt < timeout) {
            return;
        }
        if (isAnyHolderIdleFor(timeout, now)) {
            granted.forEach(holder -> holder.stuck = holder.kind == Kind.BACKGROUND);
            stuck = count(Kind.BACKGROUND);
        }
    }

    /** A holder that waits for a future which cannot be seen into may need what is set aside for nested claims. */
    @GuardedBy("lock")
    private void passUnseenChildren(long now) {
        if (nesting.levels(now) > 0
                && now - servedAt >= PATIENCE
                && count(Kind.NESTED) == 0
                && granted.stream().anyMatch(Holders::isJoining)) {
            nesting.forget(now);
        }
    }

    /** Tells whether the pool has served nobody for the timeout and, unless it is failing, is not about to. */
    @GuardedBy("lock")
    private boolean hasStalled(long timeout, long now) {
        boolean isHandingOut = outage == null && granted.stream().anyMatch(holder -> holder.connection == null);
        return !isHandingOut && now - servedAt >= timeout;
    }

    /** Refuses fibers, which have no timeout of their own here. */
    @GuardedBy("lock")
    private void endStall(long timeout, long now) {
        if (outage == null) {
            boolean inUse = granted.stream().allMatch(holder -> now - holder.usedAt < timeout);
            if (granted.size() < size() || inUse) {
                return;
            }
            WaitingLine nested = line(Kind.NESTED);
            if (!nested.isEmpty() && size() > 1 && !victimFreedNothing) {
                // One holder that gives up frees a connection, with which all the others can finish in turn.
                Claim victim = nested.oldest();
                if (victim.isFiber && now - victim.askedAt >= timeout) {
                    refuse(victim, refusal());
                    victimFreedNothing = true;
                    servedAt = now;
                }
                return;
            }
        }
        List<Claim> overdue = new ArrayList<>();
        for (WaitingLine line : lines) {
            for (Claim claim : line.oldestFirst()) {
                if (now - claim.askedAt < timeout) {
                    break;
                } else if (claim.isFiber) {
                    overdue.add(claim);
                }
            }
        }
        Refusal refusal = refusal();
        overdue.forEach(claim -> refuse(claim, refusal));
    }

    // The transitions.

    @GuardedBy("lock")
    private void markNested(Claim claim, int depth, long now) {
        claim.depth = depth;
        claim.classify();
        nesting.saw(claim, now);
    }

    @GuardedBy("lock")
    @SuppressWarnings("NonAtomicVolatileUpdate") // Written under the lock, and volatile only for readers.
    private void enqueue(Claim claim) {
        claim.beginWait();
        claim.ticket = tickets++;
        claim.state = State.WAITING;
        line(claim.kind).add(claim);
        waiting++;
    }

    @GuardedBy("lock")
    @SuppressWarnings("NonAtomicVolatileUpdate")
    private void dequeue(Claim claim) {
        line(claim.kind).remove(claim);
        waiting--;
    }

    @GuardedBy("lock")
    private void admit(Claim claim, long now) {
        line(claim.kind).beginHold(claim, now);
        dequeue(claim);
        grant(claim, now);
        afterUnlock.add(claim.decided()::countDown);
    }

    @GuardedBy("lock")
    private void refuse(Claim claim, Refusal refusal) {
        dequeue(claim);
        claim.refusal = refusal;
        claim.state = State.REFUSED;
        afterUnlock.add(claim.decided()::countDown);
    }

    @GuardedBy("lock")
    private void grant(Claim claim, long now) {
        claim.index = granted.size();
        claim.usedAt = now;
        granted.add(claim);
        grantedOfKind[claim.kind.ordinal()]++;
        if (claim.priority >= 0) {
            reserve.change(1, now);
        } else if (claim.kind == Kind.BACKGROUND) {
            backgroundGrantedAt = now;
        }
        claim.state = State.GRANTED;
    }

    @GuardedBy("lock")
    private void takeBack(Claim claim, long now) {
        Claim last = granted.removeLast();
        if (last != claim) {
            last.index = claim.index;
            granted.set(claim.index, last);
        }
        grantedOfKind[claim.kind.ordinal()]--;
        line(claim.kind).endHold(claim, now);
        if (claim.priority >= 0) {
            reserve.change(-1, now);
        }
        if (claim.stuck) {
            stuck--;
        }
        if (claim.connection != null) {
            servedAt = now;
            victimFreedNothing = false;
        }
        if (claim.inherits) {
            FiberProperties properties = requireNonNull(claim.context).properties();
            properties.stopInheritingFrom(donor);
            afterUnlock.add(properties::notifyInheritanceChanged);
        }
    }

    private void runWhatIsDue() {
        for (Runnable due = afterUnlock.poll(); due != null; due = afterUnlock.poll()) {
            due.run();
        }
    }

    @GuardedBy("lock")
    private int depthOf(Claim claim) {
        int depth = 0;
        for (Claim holder : granted) {
            if (holder.thread == claim.thread) {
                depth = Math.max(depth, holder.depth + 1);
            }
        }
        // A pooled thread may only seem to hold the connections of asynchronous requests that it has left.
        return claim.isFiber ? depth : Math.min(depth, 1);
    }

    @GuardedBy("lock")
    private Refusal refusal() {
        return new Refusal(Holders.describe(granted, line(Kind.NESTED).oldestFirst()), outage);
    }

    @GuardedBy("lock")
    private WaitingLine line(Kind kind) {
        return lines.get(kind.ordinal());
    }

    @GuardedBy("lock")
    private int count(Kind kind) {
        return grantedOfKind[kind.ordinal()];
    }

    private int size() {
        return Math.max(1, poolSize.getAsInt());
    }
}
