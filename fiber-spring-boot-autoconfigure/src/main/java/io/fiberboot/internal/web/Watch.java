package io.fiberboot.internal.web;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.FiberRejectedException.Reason;
import io.fiberboot.fiber.ThisFiber.Action;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.gate.RequestWaits;
import io.fiberboot.internal.support.Causes;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Follows whether one request is still of use to its caller, and otherwise ends its wait or cancels its work. The
 * request's own threads say what it is doing, and the {@link Watcher} has it {@link #check}ed from time to time.
 *
 * <p>Its lock is the lease on the client's socket. The request cannot leave a wait or end, and so go on to read, while
 * the watcher is looking.
 */
final class Watch extends RequestWaits {
    /** A shorter wait is no sign of a queue, and no reason to look at a socket. */
    static final long LONG_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    // A client is looked at again after a quarter of its request's age, but no later than this.
    private static final long LOOK_WHILE_WAITING_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long LOOK_TO_CANCEL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    final long arrivedAt = System.nanoTime();

    private final Watcher watcher;
    private final Client client;
    private final ServletResponse response;
    private final long callersDeadline;
    private final boolean isSafeToDrop;
    private final boolean isMultiplexed;

    private RouteSettings route = RouteSettings.UNMARKED;
    private CallAttributes attributes = CallAttributes.DEFAULT;
    private long timeoutAt = Deadlines.NONE;
    private @Nullable RequestWork work;

    private @Nullable Wait wait;
    private long waitedNanos;
    private boolean hasPassedFilters;
    private boolean isAtWork;
    private boolean isDispatching;
    private boolean isResponding;
    private boolean isClosed;

    private long nextLookAt = arrivedAt;
    private boolean hasLeft;
    /** How old the request was when its caller turned out to have left or run out of time with no answer, or -1. */
    private long gaveUpAfter = -1;

    private @Nullable FiberRejectedException refusal;
    private boolean isWaitEnded;
    private boolean isRefused;

    private record Wait(Resource resource, Runnable wake, long since) {}

    /**
     * What a {@link Backlog} needs to know.
     *
     * @param gaveUpAfter the request's age when its caller gave up, or -1
     */
    record State(CallAttributes attributes, boolean isWaiting, long gaveUpAfter, boolean isOver) {}

    Watch(Watcher watcher, HttpServletRequest request, ServletResponse response, long callersDeadline) {
        this.watcher = watcher;
        this.client = Client.of(request);
        this.response = response;
        this.callersDeadline = callersDeadline;
        this.isSafeToDrop =
                request.getMethod().equals("GET") || request.getMethod().equals("HEAD");
        this.isMultiplexed = !request.getProtocol().startsWith("HTTP/1");
    }

    // What the request does.

    /** Begins the first dispatch. */
    void open() {
        attach();
        isDispatching = true;
        watcher.add(this);
    }

    /**
     * Takes what is now known of the request, and returns its attributes with its deadline. A route that says nothing,
     * as that of a forward may, leaves the timeout as it is.
     */
    synchronized CallAttributes follow(RouteSettings next, CallAttributes nextAttributes) {
        if (!isAtWork || next.cutoff().mayCancel()) {
            route = next;
            Duration timeout = next.cutoff().timeout();
            timeoutAt = timeout == null
                    ? Deadlines.NONE
                    : Deadlines.after(timeout.minusNanos(System.nanoTime() - arrivedAt));
        }
        if (work == null && isDispatching && route.cutoff().mayCancel()) {
            work = new RequestWork();
            work.enter();
        }
        attributes = nextAttributes.withDeadline(Deadlines.earlier(callersDeadline, timeoutAt));
        return attributes;
    }

    /** A connection that a filter has used, as for a session, is not the handler's first, nor is its commit the handler's. */
    synchronized void filtersPassed() {
        hasPassedFilters = true;
        isAtWork = false;
        if (work != null) {
            work.forgetCommits();
        }
    }

    @Override
    public synchronized void workBegan() {
        isAtWork = true;
    }

    @Override
    public <E extends Throwable> void await(Resource resource, Runnable wake, Action<E> waiting) throws E {
        Wait begun = new Wait(resource, wake, System.nanoTime());
        synchronized (this) {
            isAtWork |= resource == Resource.CONNECTION && needsItsConnection();
            if (isWaitEnded && mayEndWait(resource)) {
                throw requireNonNull(refusal); // The application has caught it, and tries again.
            }
            wait = begun;
        }
        try {
            waiting.run();
        } finally {
            endWait(begun);
        }
    }

    private synchronized void endWait(Wait ended) {
        long now = System.nanoTime();
        wait = null;
        waitedNanos += now - ended.since;
        if (isClosed) {
            return;
        }
        // A reset stream can be seen at no cost, and may have waited in the server.
        if (watcher.dropsAbandoned && (isMultiplexed || waitedNanos >= LONG_WAIT_NANOS)) {
            look(now, hasPassedFilters);
        }
        FiberRejectedException due = refusalOfWait(ended.resource, waitedNanos);
        if (due != null) {
            noteGivingUp(now);
            throw due;
        }
    }

    @Override
    protected synchronized long deadlineOfConnection() {
        if (needsItsConnection() || !mayEndWait(Resource.CONNECTION)) {
            return Deadlines.NONE;
        }
        long longWait = Deadlines.after(LONG_WAIT_NANOS);
        long callers = Deadlines.isBefore(callersDeadline, longWait) ? longWait : callersDeadline;
        Duration maxWait = route.maxWait();
        return Deadlines.earlier(
                Deadlines.earlier(timeoutAt, callers),
                maxWait == null ? Deadlines.NONE : Deadlines.after(maxWait.minusNanos(waitedNanos)));
    }

    @Override
    protected synchronized FiberRejectedException connectionCameTooLate() {
        isWaitEnded = true;
        return refusal(isOutOfTime() ? Reason.TIMED_OUT : Reason.WAIT_EXPIRED);
    }

    synchronized void returned(Future<?> future) {
        if (work != null) {
            work.returned(future);
        }
    }

    synchronized void deferred(Consumer<FiberRejectedException> failResult) {
        if (work != null) {
            work.deferred(failResult);
        }
    }

    /** Lets a cancellation reach the calling thread, which runs the request's {@code Callable}. */
    synchronized void enterCallable() {
        if (work != null) {
            work.enterCallable();
        }
    }

    /** Keeps a cancellation from what the calling fiber does next, such as a filter that saves the session. */
    synchronized void leaveWork() {
        if (work != null) {
            work.leave();
        }
    }

    synchronized boolean mayCancel() {
        return work != null;
    }

    /** Tells whether the request should be given a {@link WatchedResponse}. */
    synchronized boolean needsResponse() {
        return work != null || watcher.isBackedUp(attributes.route());
    }

    /**
     * Comes before each use of the response. The first is the last chance to learn that the client has left in vain,
     * as afterwards it may have left with its answer.
     *
     * @throws FiberRejectedException if the work has been cancelled, and the handler has gone on as if it had not
     */
    synchronized void beforeResponse() {
        if (isResponding || isRefused || isClosed) {
            return;
        }
        long now = System.nanoTime();
        if (watcher.dropsAbandoned && waitedNanos >= LONG_WAIT_NANOS) {
            look(now, true);
        }
        noteGivingUp(now);
        FiberRejectedException due = unanswered();
        if (due != null) {
            throw due;
        }
        isResponding = true;
        if (work != null && reasonToCancel() != null && work.mayHaveCommitted()) {
            work.leave();
        }
    }

    /** Returns the refusal of a request that was cancelled and has not had it. One that has committed answers itself. */
    synchronized @Nullable FiberRejectedException unanswered() {
        return work != null && work.isCancelled() && !work.mayHaveCommitted() && !isRefused && !isResponding
                ? refusal
                : null;
    }

    /** Returns the refusal that has caused a failure, however that has been wrapped or replaced on its way, or null. */
    synchronized @Nullable FiberRejectedException refusalBehind(Throwable failure) {
        // A 503 asks the client to send the request again, and some do so by themselves.
        if (work != null && work.isCancelled() && work.hasCommitted() && !isSafeToDrop && !hasLeft) {
            return null;
        }
        if (isWaitEnded || (work != null && work.isCancelled())) {
            return refusal;
        }
        if (isClosed && hasLeft && route.cutoff().onDisconnect()) {
            return refusal(Reason.ABANDONED); // The server has noticed first.
        }
        boolean isOfResult = work != null
                && work.isResultCancelled()
                && Causes.of(failure, RuntimeException.class)
                        .anyMatch(cause -> cause == refusal || cause instanceof CancellationException);
        return isOfResult ? refusal : null;
    }

    /** Says that the request is being refused. Returns false if it has been before. */
    synchronized boolean markRefused() {
        leaveWork();
        boolean isFirst = !isRefused;
        isRefused = true;
        return isFirst;
    }

    /** Ends the first dispatch. Returns true if the request goes on and may be cancelled, so that {@link #close} is due. */
    synchronized boolean endDispatch(boolean isAsync) {
        if (isDispatching) {
            detach();
            leaveWork();
            isDispatching = false;
            isAtWork = true;
        }
        if (!isAsync || work == null) {
            close();
        }
        return !isClosed;
    }

    /** Ends the lease on the socket. Work that outlasts its response has no client, and stays watched until it ends. */
    synchronized void close() {
        if (!isClosed && work != null) {
            hasLeft |= work.isRunning() || (isMultiplexed && client.hasLeft(false));
        }
        isClosed = true;
        leaveWatcherIfDone();
    }

    private void leaveWatcherIfDone() {
        if (isClosed && (work == null || !work.isRunning())) {
            watcher.remove(this);
        }
    }

    // What the watcher does.

    synchronized State check(long now) {
        Wait present = wait;
        if (!isClosed) {
            lookIfDue(now);
            noteGivingUp(now);
            long waited = present == null ? 0 : waitedNanos + now - present.since;
            if (present != null && !isWaitEnded && refusalOfWait(present.resource, waited) != null) {
                present.wake.run();
            }
        }
        cancelIfDue();
        leaveWatcherIfDone();
        return new State(attributes, present != null && !isWaitEnded, gaveUpAfter, isClosed);
    }

    private void lookIfDue(long now) {
        Wait present = wait;
        boolean cancels = route.cutoff().onDisconnect();
        boolean hasWaited = present != null && waitedNanos + now - present.since >= LONG_WAIT_NANOS;
        if (now - nextLookAt >= 0 && (cancels || (hasWaited && watcher.dropsAbandoned))) {
            look(now, present == null || hasPassedFilters);
            nextLookAt =
                    now + Math.min((now - arrivedAt) / 4, cancels ? LOOK_TO_CANCEL_NANOS : LOOK_WHILE_WAITING_NANOS);
        }
    }

    private void look(long now, boolean mayBeReading) {
        if (!hasLeft && client.hasLeft(mayBeReading)) {
            hasLeft = true;
            noteGivingUp(now);
        }
    }

    /** A write that runs without its client does not count. Under newest first it would run after its own retry. */
    private void noteGivingUp(long now) {
        if (gaveUpAfter < 0 && (isAbandoned() || isOutOfTime()) && !isResponding && !response.isCommitted()) {
            gaveUpAfter = now - arrivedAt;
        }
    }

    private void cancelIfDue() {
        Reason reason = reasonToCancel();
        if (work != null && reason != null && (wait == null || !isWaitEnded)) {
            Runnable rest = work.cancel(refusal(reason));
            if (rest != null) {
                watcher.runApart(rest);
            }
        }
    }

    // The rules.

    /** Returns what ends a wait, if anything does, and remembers that. */
    private @Nullable FiberRejectedException refusalOfWait(Resource resource, long waited) {
        Reason reason = isWaitEnded ? requireNonNull(refusal).reason() : reasonToEndWait(resource, waited);
        if (reason == null || !mayEndWait(resource)) {
            return null;
        }
        isWaitEnded = true;
        return refusal(reason);
    }

    /** A client that leaves with its answer has not given up, and what follows, such as an audit record, must be done. */
    private boolean mayEndWait(Resource resource) {
        boolean isBeforeHandler = isDispatching && !hasPassedFilters && resource != Resource.CONNECTION;
        return (!isAtWork || isBeforeHandler) && !response.isCommitted();
    }

    /** A write whose caller's time has run out in the handler may have charged a card there, and has yet to record that. */
    private boolean needsItsConnection() {
        return Caller.isShielded() || (!isSafeToDrop && hasPassedFilters && Deadlines.hasPassed(callersDeadline));
    }

    private @Nullable Reason reasonToEndWait(Resource resource, long waited) {
        Duration maxWait = route.maxWait();
        // A header alone must not get a 503 out of an idle server, which a proxy would then take for a broken one.
        if (waited >= LONG_WAIT_NANOS ? isOutOfTime() : Deadlines.hasPassed(timeoutAt)) {
            return Reason.TIMED_OUT;
        } else if (isAbandoned()) {
            return Reason.ABANDONED;
        } else if (resource == Resource.CONNECTION
                && maxWait != null
                && Duration.ofNanos(waited).compareTo(maxWait) >= 0) {
            return Reason.WAIT_EXPIRED; // The other waits keep this limit themselves.
        }
        return null;
    }

    private @Nullable Reason reasonToCancel() {
        if (route.cutoff().onDisconnect() ? isOutOfTime() : Deadlines.hasPassed(timeoutAt)) {
            return Reason.TIMED_OUT;
        }
        return route.cutoff().onDisconnect() && hasLeft ? Reason.ABANDONED : null;
    }

    private boolean isAbandoned() {
        return hasLeft && (isSafeToDrop || route.cutoff().onDisconnect());
    }

    private boolean isOutOfTime() {
        return Deadlines.hasPassed(attributes.deadline());
    }

    private FiberRejectedException refusal(Reason reason) {
        if (refusal == null) {
            String why = switch (reason) {
                case ABANDONED -> " has lost its client.";
                case TIMED_OUT -> " has run out of time.";
                default -> " did not get a connection within its max-wait.";
            };
            refusal = new FiberRejectedException(reason, "A request of " + route.name() + why);
        }
        return refusal;
    }
}
