package io.fiberboot.internal.task;

import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.concurrent.Parker;
import io.fiberboot.internal.platform.StackSpace;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * Decides how a fiber ends: by its body, or from outside by a cancellation, a timeout or a shutdown. One
 * compare-and-set on the state picks the winner, so a commit and a cancellation never both succeed.
 *
 * <pre>
 * NEW -> PENDING -> STARTED -> [CHAINED] -> COMPLETED     decided by the body, or by the stage that it returned
 *           |          |           |
 *        DROPPED   CANCELLED   UNCHAINED                  decided from outside
 * </pre>
 *
 * The body can keep outsiders off: for good with a seal, and for a moment while it commits. The state also says who
 * sends the one interrupt that a cancelled body gets, and when.
 */
public final class CompletionState {
    /** The fiber whose outcome this is. */
    interface Owner {
        /** Frees what a body that will never start has taken, and ends the fiber. */
        void drop(@Nullable Object value, @Nullable Throwable failure);

        /** Completes the future of a body that still runs. */
        void publish(@Nullable Object value, @Nullable Throwable failure);

        /** Ends a fiber that was following a stage. */
        void unchain(@Nullable Object value, @Nullable Throwable failure);

        boolean isDone();

        void interruptThread();

        /** Stops an operation from which the interrupt is withheld, such as a query. */
        void stopOperation();

        /** Runs an action that includes other people's callbacks, on a thread of its own. */
        void runCallback(Runnable action);

        /** Lets the calling thread wait for a moment. */
        void pause();

        CancellationException cancellation();

        /** Returns the outcome of the call that this fiber continues, if any. */
        @Nullable
        CompletionState call();
    }

    /** How long {@link #cancel} waits for a commit to end. */
    private static final Duration COMMIT_PATIENCE = Duration.ofSeconds(2);

    /** A VarHandle would link each call at its first use, which takes memory that a fiber's end may not find. */
    private static final AtomicIntegerFieldUpdater<CompletionState> STATE =
            AtomicIntegerFieldUpdater.newUpdater(CompletionState.class, "state");

    // The phases. NEW is zero, the field's initial value.
    private static final int PENDING = 1;
    private static final int STARTED = 2;
    private static final int CHAINED = 3;
    private static final int COMPLETED = 4;
    private static final int DROPPED = 5;
    private static final int CANCELLED = 6;
    private static final int UNCHAINED = 7;
    private static final int PHASE = 7;

    private static final int SEALED = 1 << 3;
    /** A canceller waits for a commit to end, and the next must not begin before it has had its turn. */
    private static final int CANCELLER_WAITS = 1 << 4;
    /** The interrupt has been sent, is owed or is no longer needed. No other follows. */
    private static final int INTERRUPT_USED = 1 << 5;

    private static final int INTERRUPT_IN_FLIGHT = 1 << 6;
    /** The body is to interrupt itself when it stops withholding. */
    private static final int INTERRUPT_OWED = 1 << 7;

    private static final int WITHHOLDING = 1 << 8;
    private static final int SHIELDED = 1 << 9;
    /** The seal is that of a fiber which continues this one. Being chained to that fiber then lets no timeout in. */
    private static final int SEALED_BY_CONTINUATION = 1 << 10;

    /** Only a part of the body is cancelled, and the future stays open. */
    private static final int PART_CANCELLED = 1 << 11;

    private static final int HAS_COMMITTED = 1 << 12;

    /** The bits from here up count the commits under way, as one may run in the callback of another. */
    private static final int COMMIT = 1 << 13;

    private record Result(@Nullable Object value, @Nullable Throwable failure) {}

    private final Owner owner;
    private volatile int state;
    private volatile @Nullable Result postponed;

    CompletionState(Owner owner) {
        this.owner = owner;
    }

    /** A volatile store, as the spawner then reads the gate, and a sweep closes the gate and then reads the phase. */
    public void accept() {
        state = PENDING;
    }

    /** Takes back an acceptance. Returns false if someone has cancelled the fiber first. */
    public boolean revoke() {
        return movePhase(PENDING, DROPPED);
    }

    /** Returns true if the body may run. */
    boolean start() {
        return STATE.compareAndSet(this, PENDING, STARTED);
    }

    /** Returns true if the body's own result counts. */
    boolean complete() {
        return movePhase(STARTED, COMPLETED);
    }

    /** Returns true if the fiber is now to follow the stage that its body has returned. */
    boolean chain() {
        return movePhase(STARTED, CHAINED);
    }

    /** Returns true if the result of that stage counts. */
    boolean completeChained() {
        return movePhase(CHAINED, COMPLETED);
    }

    // Deciding from outside.

    /** Returns true if this call has cancelled the fiber. If it may wait, it lets a commit under way end first. */
    boolean cancel(boolean interrupt, boolean mayWait) {
        Result result = new Result(null, owner.cancellation());
        long deadline = Deadlines.NONE;
        Runnable rest;
        // Unlike a timeout, this never ends a sealed body's stage: true would say that nothing was committed.
        while ((rest = decide(result, interrupt, false)) == null && mayWait && isOpen(state) && !isSealed()) {
            if (deadline == Deadlines.NONE) {
                deadline = Deadlines.after(COMMIT_PATIENCE);
            } else if (Deadlines.hasPassed(deadline)) {
                break;
            }
            set(CANCELLER_WAITS);
            owner.pause();
        }
        if (deadline != Deadlines.NONE) {
            clear(CANCELLER_WAITS);
        }
        return runIfWon(rest);
    }

    /**
     * Gives the fiber a result from outside. Returns what the winner must then run, which includes other people's
     * callbacks, or null if it is too late.
     *
     * @param comesOnce whether this is a timeout or a shutdown. If a seal refuses it, it is applied when the seal
     *     is taken back or the body returns a stage. Any result that a commit holds up is applied after that commit.
     */
    @Nullable
    Runnable abort(@Nullable Object value, @Nullable Throwable failure, boolean comesOnce) {
        Result result = new Result(value, failure);
        Runnable rest = decide(result, true, true);
        if (rest != null || !isOpen(state) || (isSealed() && !comesOnce)) {
            return rest;
        }
        // The body lets go and then reads this field; this writes the field and then tries again.
        postponed = result;
        return decide(result, true, true);
    }

    static boolean runIfWon(@Nullable Runnable rest) {
        if (rest != null) {
            rest.run();
        }
        return rest != null;
    }

    /** Says that the body has returned a stage. A timeout may end the wait for that, whatever has been sealed. */
    void followsStage() {
        applyPostponed();
        CompletionState call = owner.call();
        if (call != null && isSealed()) {
            call.letGo(SEALED_BY_CONTINUATION);
        }
    }

    /** Applies a result that a seal or a commit has held up. */
    private void applyPostponed() {
        Result result = postponed;
        Runnable rest = result == null ? null : decide(result, true, true);
        if (rest != null) {
            owner.runCallback(rest);
        }
    }

    private @Nullable Runnable decide(Result result, boolean interrupt, boolean evenIfChainedAndSealed) {
        StackSpace.require();
        while (true) {
            int present = state;
            int phase = present & PHASE;
            boolean refusedBySeal = (present & SEALED_BY_CONTINUATION) != 0
                    || ((present & SEALED) != 0 && !(phase == CHAINED && evenIfChainedAndSealed));
            if (!isOpen(present) || refusedBySeal || present >= COMMIT) {
                return null;
            }
            int next = phase == PENDING ? DROPPED : phase == STARTED ? CANCELLED : UNCHAINED;
            Runnable rest = new Consequence(this, next, result, interrupt); // Allocated first: a winner must not fail.
            if (STATE.compareAndSet(this, present, present - phase + next)) {
                return rest;
            }
        }
    }

    /** What the winner of {@link #decide} has left to do. */
    private record Consequence(CompletionState outcome, int phase, Result result, boolean interrupt)
            implements Runnable {
        @Override
        public void run() {
            Owner owner = outcome.owner;
            switch (phase) {
                case DROPPED -> owner.drop(result.value, result.failure);
                case UNCHAINED -> owner.unchain(result.value, result.failure);
                default -> {
                    try {
                        if (interrupt) {
                            outcome.interruptOnce();
                        }
                    } finally {
                        owner.publish(result.value, result.failure);
                    }
                }
            }
        }
    }

    // Cancelling a part of the body, as one request is of a web server's task. The caller keeps these three from
    // overlapping.

    /** For the body: forgets the commits of what it has done before. */
    public void forgetCommits() {
        clear(HAS_COMMITTED);
    }

    /**
     * Cancels and interrupts the body until {@link #endPart}. Returns false if it cannot. If that is for a commit
     * under way, the next waits until the caller has tried again.
     */
    public boolean cancelPart() {
        int present;
        int next;
        do {
            present = state;
            if ((present & PHASE) != STARTED || (present & SEALED) != 0) {
                clear(CANCELLER_WAITS);
                return false;
            }
            next = present >= COMMIT
                    ? present | CANCELLER_WAITS
                    : ((present - STARTED + CANCELLED) | PART_CANCELLED) & ~CANCELLER_WAITS;
        } while (!STATE.compareAndSet(this, present, next));
        interruptOnce();
        return present < COMMIT;
    }

    /** For the body: goes on as if no part of it had been cancelled. */
    public void endPart() {
        if ((clear(CANCELLER_WAITS) & PART_CANCELLED) != 0) {
            acknowledge();
            change(STARTED, PHASE - STARTED + PART_CANCELLED + INTERRUPT_USED);
        }
    }

    /** Tells whether a commit that may write has begun since {@link #forgetCommits}. */
    public boolean hasCommitted() {
        return (state & HAS_COMMITTED) != 0;
    }

    // Keeping outsiders off. Only the body calls these.

    /** Makes the body's outcome final, and returns false if it already was. */
    public boolean seal() {
        return !isSealed() && hold(SEALED);
    }

    public void unseal() {
        if (isSealed()) {
            release(SEALED);
        }
    }

    /** Holds cancellation off until {@link #endCommit}, which is due if this returns true. */
    public boolean beginCommit(boolean isReadOnly) {
        if (isShielded()) {
            return false;
        }
        awaitWaitingCanceller();
        CompletionState call = owner.call();
        if (call != null) {
            call.awaitWaitingCanceller();
        }
        boolean isOutermost = state < COMMIT; // A connection commits inside its transaction, which knows better.
        boolean holds = hold(COMMIT);
        if (isOutermost && !isReadOnly) {
            set(HAS_COMMITTED);
        }
        return holds;
    }

    public void endCommit() {
        release(COMMIT);
    }

    private void awaitWaitingCanceller() {
        for (int present = state; (present & CANCELLER_WAITS) != 0 && present < COMMIT; present = state) {
            owner.pause();
        }
    }

    private boolean hold(int mark) {
        if (tryHold(mark)) {
            CompletionState call = owner.call();
            if (call == null || call.tryHold(forCall(mark))) {
                return true;
            }
            letGo(mark);
            cancel(false, false);
        }
        if (isShielded()) {
            return false;
        }
        acknowledge();
        throw owner.cancellation();
    }

    private boolean tryHold(int mark) {
        int present;
        do {
            present = state;
            if ((present & PHASE) >= DROPPED) {
                return false;
            }
        } while (!STATE.compareAndSet(this, present, mark == COMMIT ? present + COMMIT : present | mark));
        return true;
    }

    private void release(int mark) {
        letGo(mark);
        CompletionState call = owner.call();
        if (call != null) {
            call.letGo(forCall(mark));
        }
    }

    private static int forCall(int mark) {
        return mark == SEALED ? SEALED | SEALED_BY_CONTINUATION : mark;
    }

    private void letGo(int mark) {
        if (mark == COMMIT) {
            STATE.getAndAdd(this, -COMMIT);
        } else {
            clear(mark);
        }
        applyPostponed();
    }

    // The interrupt.

    /** Interrupts a cancelled body, unless that has been done. A second interrupt would break its rollback. */
    void interruptOnce() {
        int present;
        int how;
        do {
            present = state;
            if ((present & PHASE) != CANCELLED || (present & INTERRUPT_USED) != 0) {
                return;
            }
            how = (present & WITHHOLDING) == 0 ? INTERRUPT_IN_FLIGHT : INTERRUPT_OWED;
        } while (!STATE.compareAndSet(this, present, present | INTERRUPT_USED | how));
        if (how == INTERRUPT_IN_FLIGHT) {
            try {
                owner.interruptThread();
            } finally {
                clear(INTERRUPT_IN_FLIGHT);
            }
        } else {
            owner.stopOperation();
        }
    }

    /** For a body that knows that it is cancelled: afterwards its future is done, and no interrupt is set or due. */
    void acknowledge() {
        set(INTERRUPT_USED);
        clear(INTERRUPT_OWED);
        while ((state & INTERRUPT_IN_FLIGHT) != 0
                || ((state & (PHASE | PART_CANCELLED)) == CANCELLED && !owner.isDone())) {
            Parker.tryYield();
        }
        Thread.interrupted();
    }

    /** Keeps the interrupt from the body and, for a shield, the cancellation too. Returns what {@link #restore} takes. */
    public int withholdInterrupt(boolean shield) {
        int marks = shield ? WITHHOLDING | SHIELDED : WITHHOLDING;
        int before = set(marks);
        while ((state & INTERRUPT_IN_FLIGHT) != 0) {
            Parker.tryYield();
        }
        if ((before & INTERRUPT_USED) != 0 && Thread.interrupted()) {
            set(INTERRUPT_OWED);
        }
        return marks & ~before;
    }

    public void restore(int marks) {
        int before = clear((marks & WITHHOLDING) == 0 ? marks : marks | INTERRUPT_OWED);
        if ((marks & WITHHOLDING) != 0 && (before & INTERRUPT_OWED) != 0) {
            Thread.currentThread().interrupt();
        }
    }

    public boolean isAccepted() {
        return state != 0;
    }

    public boolean isPending() {
        return state == PENDING;
    }

    public boolean isChained() {
        return (state & PHASE) == CHAINED;
    }

    boolean isDecided() {
        return (state & PHASE) >= COMPLETED;
    }

    boolean isAborted() {
        return (state & PHASE) >= DROPPED;
    }

    public boolean isDropped() {
        return (state & PHASE) == DROPPED;
    }

    boolean isCancelledWhileStarted() {
        return (state & PHASE) == CANCELLED;
    }

    /** Tells whether the body is cancelled in a way that ends its waits, even if it has swallowed the interrupt. */
    boolean isInterrupted() {
        return (state & (INTERRUPT_USED | WITHHOLDING)) == INTERRUPT_USED;
    }

    boolean isSealed() {
        return (state & SEALED) != 0;
    }

    public boolean isShielded() {
        return (state & SHIELDED) != 0;
    }

    private static boolean isOpen(int state) {
        return (state & PHASE) >= PENDING && (state & PHASE) <= CHAINED;
    }

    private boolean movePhase(int expected, int next) {
        int present;
        do {
            present = state;
            if ((present & PHASE) != expected) {
                return false;
            }
        } while (!STATE.compareAndSet(this, present, present - expected + next));
        return true;
    }

    private int set(int marks) {
        return change(marks, 0);
    }

    private int clear(int marks) {
        return change(0, marks);
    }

    /** Returns the state before. */
    private int change(int set, int cleared) {
        int present;
        do {
            present = state;
        } while (!STATE.compareAndSet(this, present, (present | set) & ~cleared));
        return present;
    }
}
