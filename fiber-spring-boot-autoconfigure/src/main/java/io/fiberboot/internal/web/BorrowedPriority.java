package io.fiberboot.internal.web;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.carrier.RuntimeManager;
import io.fiberboot.internal.concurrent.Alarm;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.task.Runner;
import io.fiberboot.internal.task.RuntimeContext;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Has a server's task rank with the highest priority that is running, until it is known what the task is. Its own priority
 * stays 0, so nothing that it starts inherits this one.
 */
final class BorrowedPriority implements IntSupplier {
    /** A little more than the supervisor's tick, so that setting the alarm need not wake it. */
    private static final Duration FIRST_REVIEW = Duration.ofMillis(25);

    private static final Duration LONGEST_BETWEEN_REVIEWS = Duration.ofMillis(400);

    /** Enough to reach the first filter. What takes longer, such as a WebSocket message, goes on at 0. */
    private static final long LONGEST_USE_NANOS = TimeUnit.MILLISECONDS.toNanos(4);

    private final RuntimeManager manager;
    private volatile @Nullable FiberProperties task;
    private volatile @Nullable Alarm review;
    private volatile int priority;
    private volatile long beganAt;

    /** Null until the task has begun. */
    private volatile @Nullable Thread own;

    BorrowedPriority(RuntimeManager manager) {
        this.manager = manager;
    }

    /** Makes the calling fiber a task of the server's again. It waits for its turn as one, and then for the pause. */
    static void waitAsServerTask(RuntimeManager manager, CallAttributes serverTask, long pauseNanos) {
        BorrowedPriority borrowed = new BorrowedPriority(manager);
        FiberProperties properties = FiberContext.active().properties();
        borrowed.lendTo(properties, FIRST_REVIEW.plusNanos(pauseNanos));
        try {
            Caller.rename("web");
            Caller.requeueWith(serverTask, false);
            TimeUnit.NANOSECONDS.sleep(pauseNanos);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        } finally {
            borrowed.taskBegins();
            properties.stopInheritingFrom(borrowed);
        }
    }

    void lendTo(FiberProperties properties) {
        lendTo(properties, FIRST_REVIEW);
    }

    private void lendTo(FiberProperties properties, Duration firstReview) {
        task = properties;
        priority = highestRunning();
        properties.inheritFrom(this);
        reviewAfter(firstReview);
    }

    /** Probes have a budget of their own, which noise must not share. */
    private int highestRunning() {
        return manager.highestRunningPriority(running -> running.priority() != RouteSettings.PROBE.priority());
    }

    /** What runs may change while the task waits. */
    private void reviewAfter(Duration pause) {
        review = manager.control().schedule(pause, () -> {
            FiberProperties waiting = requireNonNull(task);
            if (own != null || waiting.context().isTerminated() || manager.isTerminated()) {
                return;
            }
            // An algorithm that does not share by route would keep the task behind a whole flood of its equals.
            boolean shares = waiting.context() instanceof Runner fiber && fiber.isRanked();
            int next = highestRunning() + (shares ? 0 : 1);
            if (next != priority) {
                priority = next;
                waiting.notifyInheritanceChanged();
            }
            reviewAfter(pause.compareTo(LONGEST_BETWEEN_REVIEWS) < 0 ? pause.multipliedBy(2) : pause);
        });
    }

    /** The task's own fiber calls this. */
    void taskBegins() {
        if (priority > 0) {
            beganAt = System.nanoTime();
        }
        own = Thread.currentThread();
        requireNonNull(review).cancel();
    }

    /** This is for a carrier alone. The fiber does not see it, and so cannot pass it on to what it waits for. */
    @Override
    public int getAsInt() {
        Thread begun = own;
        boolean holds = priority > 0
                && (begun == null
                        || (begun != Thread.currentThread()
                                && !RuntimeContext.attributesOf(
                                                requireNonNull(task).context())
                                        .isRequest()
                                && System.nanoTime() - beganAt < LONGEST_USE_NANOS));
        return holds ? priority : Integer.MIN_VALUE;
    }
}
