package io.fiberboot.internal.carrier;

import static io.fiberboot.fiber.Algorithm.NO_DEADLINE;
import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.Algorithm;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.ManagerStatistics;
import io.fiberboot.fiber.Ranking;
import io.fiberboot.internal.concurrent.BusyTime;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.concurrent.IdleCarriers;
import io.fiberboot.internal.concurrent.Inbox;
import io.fiberboot.internal.concurrent.Message;
import io.fiberboot.internal.concurrent.PaddedLong;
import io.fiberboot.internal.concurrent.Timers;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * An algorithm with its inbox and timers. One {@link CarrierLoop} at a time holds the carrier and makes every call to the
 * algorithm but {@code wakeUp}. Nothing here logs, completes a future or calls other user code, as that could block
 * on a lock whose owner has yet to run.
 */
final class Carrier {

    private static final int TURNS_PER_STEAL = 16;
    private static final long OUT_OF_WORK = 0;
    /** A turn on top of so many does not lose rank with age. Each is a thread that competes with urgent ones for a core. */
    private static final int MOST_OVERTAKEN_EQUALS = 3;

    final CarrierGroup carriers;
    final int index;
    final String name;
    final Algorithm algorithm;

    /** The algorithm again, if it ranks its fibers. */
    final @Nullable Ranking ranking;

    final TakeoverWatch takeover;
    final Inbox inbox = new Inbox();

    /** What this carrier's fibers have made ready. Siblings steal from it, so that nothing waits there for a long turn. */
    final Inbox nearbyInbox = new Inbox();

    final Timers timers = new Timers();
    final DispatcherContext dispatcher;
    final BusyTime busyTime = new BusyTime();
    final CarrierThreadState threadState = new CarrierThreadState();

    volatile @Nullable CarrierLoop loop;
    volatile long idleUntil = NO_DEADLINE;
    long migrations;

    /** While turns that this carrier has overtaken go on, it runs only fibers above the highest of their ranks. */
    private long overtakenRank = Ranking.NONE;

    /** The loop of the latest of those turns, which links to the others. */
    private @Nullable CarrierLoop overtaken;

    /** How many of them there were at the last count. */
    private int overtakenTurns;
    /** Whether a fiber has run beside that turn yet. Only then does it count as an overtaking. */
    private boolean hasOvertaken;

    /** The highest rank that the present turn has had. A race with a promoter can only cost or waste one overtaking. */
    long highestRankOfTurn;

    /** When the present turn began, once any fiber has outranked a turn. */
    private volatile long turnBegan = System.nanoTime();

    /** Odd during a turn. Whoever makes it even again holds the carrier: its loop, or a spare thread. */
    private final PaddedLong turn = new PaddedLong();

    /** Whether there may be work for a sibling since this carrier last looked. Pinned fibers make none. */
    private boolean mayHaveSurplus;

    /** The value of {@link #turn} at which this carrier next looks at its siblings' nearby inboxes. */
    private long nextSteal;

    private final long[] turnsAtLastSteal;

    Carrier(CarrierGroup carriers, int index, Algorithm algorithm) {
        this.carriers = carriers;
        this.index = index;
        this.name = "fiber-" + carriers.settings.name() + "-" + index;
        this.algorithm = algorithm;
        this.ranking = algorithm instanceof Ranking ranks ? ranks : null;
        this.takeover = new TakeoverWatch(this);
        this.dispatcher = new DispatcherContext(this);
        this.turnsAtLastSteal = new long[carriers.keepsWorkNearby ? carriers.settings.threads() : 0];
    }

    long turn() {
        return turn.get();
    }

    long beginTurn() {
        long begun = turn.getPlain() + 1;
        turn.setRelease(begun);
        if (carriers.overtakings != null && carriers.overtakings.isContested()) {
            VarHandle.fullFence();
            takeover.turnBegan();
        }
        return begun;
    }

    /** Ends a turn, and returns false if someone else already has. */
    boolean endTurn(long begun) {
        return turn.compareAndSet(begun, begun + 1);
    }

    /** Returns the rank of the fiber whose turn it is, or {@link Ranking#NONE} between turns. Any thread may ask. */
    long runningRank() {
        CarrierLoop present = turn() % 2 == 1 ? loop : null;
        VirtualThreadContext fiber = present == null ? null : present.running;
        return fiber == null
                ? Ranking.NONE
                : rankOf(fiber, requireNonNull(present).age.ranked());
    }

    /** Any thread may call this, and it does not throw. */
    long rankOf(ScheduledContext context) {
        return rankOf(context, 0);
    }

    private long rankOf(ScheduledContext context, long turnNanos) {
        try {
            return ranking == null
                    ? Ranking.NONE
                    : turnNanos == 0 ? ranking.rank(context) : ranking.rank(context, turnNanos);
        } catch (StackOverflowError | OutOfMemoryError callersFault) {
            return Ranking.NONE;
        } catch (Throwable failure) {
            carriers.fail(failure);
            return Ranking.NONE;
        }
    }

    long turnAge() {
        return System.nanoTime() - turnBegan;
    }

    /**
     * Makes the calling spare thread the holder, unless the turn has ended.
     *
     * @param rank that of an overtaken turn, or {@link Ranking#NONE} for a blocked one
     */
    boolean takeOver(long ofTurn, CarrierLoop holder, CarrierLoop successor, long rank) {
        // Counted first, as the displaced thread takes it off the count as soon as it finds out.
        carriers.spares.displaced.incrementAndGet();
        if (!endTurn(ofTurn)) {
            carriers.spares.displaced.decrementAndGet();
            return false;
        }

        loop = successor;
        nextSteal = OUT_OF_WORK;
        if (rank == Ranking.NONE) {
            holder.handedOff();
        } else {
            holder.highestRankOfTurn = highestRankOfTurn;
            holder.earlierOvertaken = overtaken;
            overtaken = holder;
            overtakenRank = Math.max(overtakenRank, rank);
            hasOvertaken = false;
        }
        return true;
    }

    /** Follows the ranks of the overtaken turns, and forgets those that have ended or are blocked. */
    private void updateOvertakenRank() {
        long highest = Ranking.NONE;
        overtakenTurns = 0;
        CarrierLoop later = null;
        for (CarrierLoop turn = overtaken; turn != null; turn = turn.earlierOvertaken) {
            VirtualThreadContext fiber = turn.running;
            if (fiber != null && !turn.isBlocked()) {
                highest = Math.max(highest, Math.max(rankOf(fiber, turn.age.ranked()), Ranking.NONE + 1));
                overtakenTurns++;
                later = turn;
                continue;
            }
            if (fiber != null) {
                turn.handedOff();
            }
            if (later == null) {
                overtaken = turn.earlierOvertaken;
            } else {
                later.earlierOvertaken = turn.earlierOvertaken;
            }
        }
        overtakenRank = highest;
    }

    boolean isOvertaking() {
        return overtakenRank != Ranking.NONE;
    }

    /**
     * Returns the carrier to the latest turn that it has overtaken, as nothing above that is left to run. Returns false if
     * that turn has ended meanwhile, and the caller still holds the carrier.
     */
    boolean giveBack() {
        mayHaveSurplus = true;
        shareSurplus();
        challengeForWaiting(requireNonNull(carriers.overtakings), overtakenRank);
        CarrierLoop former = requireNonNull(overtaken);
        overtaken = former.earlierOvertaken;
        if (!former.resumeAs(turn() + 1)) {
            return false;
        }
        carriers.spares.displaced.decrementAndGet();
        if (overtaken == null) {
            overtakenRank = Ranking.NONE;
        }
        mayHaveSurplus = true;
        highestRankOfTurn = former.highestRankOfTurn;
        turnBegan = System.nanoTime() - TakeoverWatch.OVERTAKE_AFTER_NANOS;
        loop = former;
        beginTurn();
        if (former.isBlocked() || carriers.spares.expectsBlocking()) {
            takeover.summon();
        }
        return true;
    }

    /** Hands the algorithm all that has become ready or has changed. */
    void collect() {
        if (carriers.overtakings != null) {
            takeover.clearChallenge();
            if (overtakenRank != Ranking.NONE) {
                updateOvertakenRank();
            }
        }
        receiveMail();
    }

    private void receiveMail() {
        timers.expire();
        receive(inbox.takeAll());
        if (carriers.sharesWork) {
            carriers.sharedTimers.expire();
            receive(carriers.sharedInbox.takeAll());
        }
        if (carriers.keepsWorkNearby) {
            receive(nearbyInbox.takeAll());
            if (turn.get() >= nextSteal) {
                stealFromSiblings();
            }
        }
    }

    /** Takes what a sibling's fiber has made ready if this carrier is out of work, or that turn is a long one. */
    private void stealFromSiblings() {
        for (Carrier sibling : carriers.members) {
            long present = sibling.turn();
            if (nextSteal == OUT_OF_WORK || present == turnsAtLastSteal[sibling.index]) {
                receive(sibling.nearbyInbox.takeAll());
            }
            turnsAtLastSteal[sibling.index] = present;
        }
        nextSteal = turn.get() + 2 * TURNS_PER_STEAL;
    }

    private void receive(@Nullable Message first) {
        Message message = first;
        while (message != null) {
            Message next = Inbox.unchain(message);
            if (message instanceof Notice notice) {
                try {
                    reconsider(notice);
                } catch (OutOfMemoryError full) {
                    // The fiber stays where it is, which is better than losing the messages that follow.
                }
            } else {
                awaken((ScheduledContext) message);
            }
            message = next;
        }
    }

    /** Gives the algorithm a context that the caller owns. */
    void awaken(ScheduledContext context) {
        if (context.home != this) {
            context.home = this;
        }
        // READY comes first: a canceller stores its mark and then reads the state, to see if it must send a notice.
        context.setState(ScheduledContext.READY);
        if (context instanceof VirtualThreadContext fiber && !fiber.hasThread() && fiber.future.outcome.isDropped()) {
            fiber.discard();
            return;
        }
        noteSurplus(context);
        try {
            algorithm.awakened(context);
        } catch (OutOfMemoryError full) {
            if (!context.readyIsLinked()) {
                context.detached = false;
                context.setState(ScheduledContext.INBOX);
                inbox.push(context);
            }
        }
    }

    private void reconsider(Notice notice) {
        ScheduledContext context = notice.subject;
        if (!notice.cancelled) {
            context.noticeReceived();
        }
        if (context.state() != ScheduledContext.READY) {
            return;
        }
        if (context.home != this && !(carriers.sharesWork && context.detached)) {
            context.postNotice(notice.cancelled);
        } else if (!notice.cancelled) {
            algorithm.propertiesChanged(context);
        } else if (algorithm.remove(context) && context.moveState(ScheduledContext.READY, ScheduledContext.RUNNING)) {
            ((VirtualThreadContext) context).discard();
        }
    }

    /** Asks the algorithm who is next, and takes ownership of the answer. */
    @Nullable
    ScheduledContext pick() {
        long above = overtakenRank;
        FiberContext picked = above == Ranking.NONE
                ? algorithm.pickNext()
                : requireNonNull(ranking).pickAbove(above);
        if (picked == null) {
            return null;
        }
        if (picked instanceof ScheduledContext context
                && context.home == this
                && !context.detached
                && !context.readyIsLinked()
                && claim(context)) {
            noteSurplus(context);
            return context;
        }
        throw new IllegalStateException(picked + " was returned by pickNext, but " + whyNotPickable(picked));
    }

    /** With siblings, a faulty algorithm could give the same fiber to two carriers at once. */
    private boolean claim(ScheduledContext context) {
        if (carriers.members.length > 1) {
            return context.moveState(ScheduledContext.READY, ScheduledContext.RUNNING);
        }
        boolean ready = context.state() == ScheduledContext.READY;
        if (ready) {
            context.setState(ScheduledContext.RUNNING);
        }
        return ready;
    }

    private String whyNotPickable(FiberContext picked) {
        if (!(picked instanceof ScheduledContext context) || context.carriers() != carriers) {
            return "does not belong to this manager";
        } else if (context.state() != ScheduledContext.READY) {
            return "is " + context.describeState() + ", not ready. Return a fiber once for each call of awakened";
        } else if (context.readyIsLinked()) {
            return "is still linked to a ready queue. Unlink it first";
        } else if (context.detached) {
            return "is detached. Call FiberContext.active().attach(fiber) first";
        }
        return "is attached to another carrier. Detach it in awakened and attach it in pickNext";
    }

    /** Writes only a change, as every spawning thread reads this object. */
    private void noteSurplus(ScheduledContext context) {
        if (!mayHaveSurplus && !context.pinned) {
            mayHaveSurplus = true;
        }
    }

    /** Before a turn of unknown length, sees that nothing waits for its end that need not. */
    void beforeTurn(VirtualThreadContext fiber, CarrierLoop holder) {
        Overtakings overtakings = carriers.overtakings;
        if (overtakings == null) {
            shareSurplus();
            return;
        }
        long rank = rankOf(fiber);
        if (highestRankOfTurn != rank) {
            highestRankOfTurn = rank;
        }
        long oldest = rankOf(fiber, Long.MAX_VALUE);
        if (oldest < rank) {
            holder.age.start(!isOvertaking() || overtakenTurns < MOST_OVERTAKEN_EQUALS);
        }
        if (overtakings.lowersTheLowest(oldest)) {
            receiveMail();
        }
        shareSurplus();
        if (overtakings.isContested()) {
            turnBegan = System.nanoTime();
        }
        if (overtakenRank != Ranking.NONE && !hasOvertaken) {
            hasOvertaken = true;
            overtakings.count.incrementAndGet();
        }
        challengeForWaiting(overtakings, rank);
        if (carriers.spares.expectsBlocking()) {
            takeover.summon();
        }
    }

    /** Finds a carrier for the most urgent fiber that is left in the algorithm, if this one runs the given rank. */
    private void challengeForWaiting(Overtakings overtakings, long ownRank) {
        long waiting = requireNonNull(ranking).highestReadyRank();
        if (overtakings.mayOutrankATurn(waiting)) {
            if (waiting > ownRank) {
                overtakings.challenge(waiting, this);
            } else if (carriers.sharesWork && !carriers.idle.any()) {
                overtakings.challengeAny(waiting, this);
            }
        }
    }

    /** Wakes an idle sibling if there is anything for it. */
    private void shareSurplus() {
        if (carriers.sharesWork && carriers.idle.any()) {
            if ((mayHaveSurplus && algorithm.hasReadyFibers()) || carriers.hasSharedMail() || isTimerUnwatched()) {
                carriers.wakeAny();
            }
            mayHaveSurplus = false;
        }
    }

    private boolean isTimerUnwatched() {
        long next = carriers.sharedTimers.nextDeadline();
        if (next == NO_DEADLINE) {
            return false;
        }
        for (Carrier sibling : carriers.members) {
            if (carriers.idle.isIdle(sibling.index) && !Deadlines.isBefore(next, sibling.idleUntil)) {
                return false;
            }
        }
        return true;
    }

    /** Waits for work. Returns a context if a last look finds one, and otherwise null for the loop to go round. */
    @Nullable
    ScheduledContext awaitWork() {
        nextSteal = OUT_OF_WORK;

        for (int spins = 0; spins < carriers.spinsBeforeIdle; spins++) {
            if (hasMail()) {
                mayHaveSurplus = true;
                return null;
            }
            Thread.onSpinWait();
        }
        return sleepUntilWork();
    }

    /** The carrier's side of the handshake that {@link IdleCarriers} describes. */
    private @Nullable ScheduledContext sleepUntilWork() {
        mayHaveSurplus = true;
        idleUntil = NO_DEADLINE;
        carriers.idle.announce(index);
        try {
            ScheduledContext found = algorithm.hasReadyFibers() ? pick() : null;
            if (found == null && !hasMail()) {
                long deadline = Deadlines.earlier(timers.nextDeadline(), carriers.sharedTimers.nextDeadline());
                idleUntil = deadline;
                busyTime.rest();
                try {
                    algorithm.suspendUntil(deadline);
                } finally {
                    resumeWork();
                }
            }
            return found;
        } finally {
            carriers.idle.claim(index);
        }
    }

    /** Returns true if the loop has been asked to leave, and has now let go of the carrier. */
    boolean retire() {
        if (!threadState.isRetiring()) {
            return false;
        }
        busyTime.rest();
        if (threadState.retire()) {
            return true;
        }
        resumeWork();
        return false;
    }

    void resumeWork() {
        busyTime.work();
        carriers.supervisor.wakeIfDormant();
    }

    private boolean hasMail() {
        return !inbox.isEmpty() || carriers.hasSharedMail();
    }

    /** Ends the algorithm's wait. Any thread may call this, and it does not throw. */
    void wakeUp() {
        try {
            algorithm.wakeUp();
        } catch (StackOverflowError | OutOfMemoryError e) {
            // The caller's stack or the heap is at fault, not the algorithm. The supervisor repeats the wake-up.
            carriers.wakeUpLost = true;
            carriers.repeatLostWakeUp();
        } catch (Throwable failure) {
            carriers.fail(failure);
        }
    }

    /** Gets the loop out of {@code suspendUntil} without relying on an algorithm that has failed. */
    void interruptWait() {
        CarrierLoop present = loop;
        if (present != null) {
            present.interruptLoop();
        }
        wakeUp();
    }

    ManagerStatistics.CarrierStatistics statistics() {
        CarrierLoop present = loop;
        long turns = turn.get();
        VirtualThreadContext running = present == null || turns % 2 == 0 ? null : present.running;
        return new ManagerStatistics.CarrierStatistics(
                name, (turns + 1) / 2, migrations, busyTime.total(), running == null ? null : running.future);
    }
}
