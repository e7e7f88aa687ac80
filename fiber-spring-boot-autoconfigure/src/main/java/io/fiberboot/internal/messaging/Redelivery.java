package io.fiberboot.internal.messaging;

import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.FiberRejectedException.Reason;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.messaging.ListenerMethod.Body;
import io.fiberboot.internal.support.Causes;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Decides when the message of a listener that has failed or was refused comes again.
 *
 * <p>A container would take a refusal for a bad message. Kafka's would skip the record after ten tries without a pause, and
 * RabbitMQ's would requeue it at full speed, or drop it. So a refused message is kept, unacknowledged, and offered again,
 * and the backlog stays in the broker.
 */
final class Redelivery {
    private static final Log log = LogFactory.getLog(Redelivery.class);

    private static final long LONGEST_PAUSE_MILLIS = 500;
    private static final Duration WARNING_INTERVAL = Duration.ofMinutes(1);

    /** By default RabbitMQ's container requeues a failed message, and gets it back at once. */
    private static final Duration PAUSE_BEFORE_REQUEUE = Duration.ofMillis(100);

    private static final String NO_REQUEUE = "org.springframework.amqp.AmqpRejectAndDontRequeueException";

    private static final String REQUEUE = "org.springframework.amqp.ImmediateRequeueAmqpException";

    private final String name;
    private final Broker broker;
    private final Deliveries deliveries;
    private volatile long nextWarning = Deadlines.after(Duration.ZERO);

    Redelivery(String name, Broker broker, Deliveries deliveries) {
        this.name = name;
        this.broker = broker;
        this.deliveries = deliveries;
    }

    @Nullable
    Object untilNotRefused(Body attempt) throws Throwable {
        for (long pause = 1; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
            try {
                return attempt.run();
            } catch (Exception failure) {
                FiberRejectedException refusal = refusalIn(failure);
                if (failure instanceof CancellationException
                        && Thread.currentThread().isInterrupted()) {
                    throw requeueing(failure);
                }
                if (refusal == null) {
                    pauseBeforeRequeue(failure);
                    throw failure;
                }
                // The containers stop before the schedulers do, so this consumer takes no further message.
                boolean isFinal = refusal.reason() == Reason.SHUTDOWN || refusal.reason() == Reason.ALGORITHM_FAILED;
                if (isFinal && deliveries.isClosing()) {
                    throw requeueing(failure);
                }
                if (pause == LONGEST_PAUSE_MILLIS) {
                    warn(refusal);
                }
                try {
                    Thread.sleep(pause);
                } catch (InterruptedException _) {
                    Thread.currentThread().interrupt();
                    throw requeueing(failure);
                }
            }
        }
    }

    /** A callee's refusal counts too. A deadlock does not, as waiting will not cure it. */
    static @Nullable FiberRejectedException refusalIn(Throwable failure) {
        return Causes.of(failure, FiberRejectedException.class)
                .filter(refusal -> refusal.reason() != Reason.DEADLOCK && !forbidsRequeue(failure))
                .findFirst()
                .orElse(null);
    }

    private static boolean forbidsRequeue(Throwable failure) {
        return Causes.of(failure, Throwable.class)
                .anyMatch(cause -> cause.getClass().getName().equals(NO_REQUEUE));
    }

    void pauseBeforeRequeue(Throwable failure) {
        if (broker == Broker.RABBIT && !forbidsRequeue(failure) && !deliveries.isClosing()) {
            try {
                Thread.sleep(PAUSE_BEFORE_REQUEUE);
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void warn(FiberRejectedException refusal) {
        if (Deadlines.hasPassed(nextWarning)) {
            nextWarning = Deadlines.after(WARNING_INTERVAL);
            log.warn(name + " keeps a message until there is room for it. " + refusal.getMessage());
        }
    }

    /** A consumer that is stopped gives its message back, even where the container drops those that fail. */
    private Throwable requeueing(Exception failure) throws ReflectiveOperationException {
        if (broker != Broker.RABBIT) {
            return failure;
        }
        return Class.forName(REQUEUE)
                .asSubclass(Throwable.class)
                .getConstructor(Throwable.class)
                .newInstance(failure);
    }

    /** Returns the failure of a call that cannot be repeated, after the pause that a repeat would have had. */
    Throwable afterPause(Throwable failure) {
        pauseBeforeRequeue(failure);
        if (refusalIn(failure) != null) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(LONGEST_PAUSE_MILLIS));
        }
        return failure;
    }
}
