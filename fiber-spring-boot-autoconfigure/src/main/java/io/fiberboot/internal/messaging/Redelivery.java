package io.fiberboot.internal.messaging;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.FiberRejectedException.Reason;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.declaration.Declaration;
import io.fiberboot.internal.support.Body;
import io.fiberboot.internal.support.Causes;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.ImmediateRequeueAmqpException;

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
    private static final long REQUEUE_PAUSE_MILLIS = 100;

    private static final String NO_REQUEUE = "org.springframework.amqp.AmqpRejectAndDontRequeueException";

    private final Declaration declaration;
    private final boolean isAmqp;
    private final Deliveries deliveries;
    private volatile long nextWarning = Deadlines.after(Duration.ZERO);

    Redelivery(Declaration declaration, boolean isAmqp, Deliveries deliveries) {
        this.declaration = declaration;
        this.isAmqp = isAmqp;
        this.deliveries = deliveries;
    }

    /** Repeats an attempt for as long as it is refused and may be repeated. */
    @Nullable
    Object untilNotRefused(Body attempt, BooleanSupplier mayRepeat) throws Throwable {
        for (long pause = 1; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
            try {
                return attempt.run();
            } catch (Exception failure) {
                FiberRejectedException refusal = refusalIn(failure);
                if (refusal == null || !mayRepeat.getAsBoolean()) {
                    throw afterPause(failure);
                }
                if (pause == LONGEST_PAUSE_MILLIS) {
                    warn(refusal);
                }
                // The containers stop before the schedulers do, so this consumer takes no further message.
                boolean isFinal = refusal.reason() == Reason.SHUTDOWN || refusal.reason() == Reason.ALGORITHM_FAILED;
                if ((isFinal && deliveries.isClosing()) || !sleep(pause)) {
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

    /** Returns what to tell the container of a failure, after a pause if the message would come back at once. */
    Throwable afterPause(Throwable failure) {
        if (failure instanceof CancellationException
                && (Thread.currentThread().isInterrupted() || deliveries.isClosing())) {
            return requeueing(failure);
        }
        if (refusalIn(failure) != null) {
            sleep(LONGEST_PAUSE_MILLIS);
        } else if (isAmqp && !forbidsRequeue(failure) && !deliveries.isClosing()) {
            sleep(REQUEUE_PAUSE_MILLIS);
        }
        return failure;
    }

    /** Returns false if the thread was interrupted. */
    @CanIgnoreReturnValue
    private static boolean sleep(long millis) {
        try {
            Thread.sleep(millis);
            return true;
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private void warn(FiberRejectedException refusal) {
        if (Deadlines.hasPassed(nextWarning)) {
            nextWarning = Deadlines.after(WARNING_INTERVAL);
            log.warn(declaration + " keeps a message until there is room for it. " + refusal.getMessage());
        }
    }

    /** A consumer that is stopped gives its message back, even where the container drops those that fail. */
    private Throwable requeueing(Throwable failure) {
        return isAmqp ? Amqp.requeueing(failure) : failure;
    }

    /** Keeps Spring AMQP, which is optional, from being loaded for other listeners. */
    private static final class Amqp {
        static Throwable requeueing(Throwable failure) {
            return new ImmediateRequeueAmqpException(failure);
        }
    }
}
