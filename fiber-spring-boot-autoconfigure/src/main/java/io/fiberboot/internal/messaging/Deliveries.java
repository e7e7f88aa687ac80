package io.fiberboot.internal.messaging;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.internal.concurrent.Deadlines;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.Ordered;

/**
 * The messages whose body has begun and whose consumer has gone on without waiting. RabbitMQ's container would close
 * their channel under them, and they would be delivered again. It stops in the first lifecycle phase, so they are
 * waited for at the event that comes before all phases.
 */
public final class Deliveries implements ApplicationListener<ContextClosedEvent>, Ordered {
    /** Is bound while such a container calls its listener. Others wait for their messages when they stop. */
    static final ScopedValue<Boolean> ON_CONSUMER = ScopedValue.newInstance();

    private static final Log log = LogFactory.getLog(Deliveries.class);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(2);

    private final Set<Fiber<?>> begun = ConcurrentHashMap.newKeySet();
    private final BeanFactory beans;
    private final Duration timeout;
    private volatile boolean closing;

    /** Creates those of a context, whose close waits for them no longer than the timeout. */
    public Deliveries(BeanFactory beans, Duration timeout) {
        this.beans = beans;
        this.timeout = timeout;
    }

    void begin(Fiber<?> fiber) {
        begun.add(fiber);
    }

    /** Says that the container has been told all that it will be told of this fiber. */
    void end(@Nullable Fiber<?> fiber) {
        if (fiber != null) {
            begun.remove(fiber);
        }
    }

    boolean isClosing() {
        return closing;
    }

    @Override
    public void onApplicationEvent(ContextClosedEvent event) {
        // A child context's events arrive here too.
        if (event.getApplicationContext().getAutowireCapableBeanFactory() != beans) {
            return;
        }
        closing = true;
        awaitBegun();
        if (!begun.isEmpty()) {
            log.warn("%d messages were not handled within fiber.shutdown-timeout (%d ms), and go back to the broker"
                    .formatted(begun.size(), timeout.toMillis()));
            begun.forEach(fiber -> fiber.cancel(true));
        }
    }

    private void awaitBegun() {
        long deadline = Deadlines.after(timeout);
        // An interrupt from before the shutdown is no request to give up.
        boolean interrupted = Thread.interrupted();
        try {
            while (!begun.isEmpty() && !Deadlines.hasPassed(deadline)) {
                Thread.sleep(POLL_INTERVAL);
            }
        } catch (InterruptedException _) {
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Comes before Spring's executors, which refuse tasks from this event on. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }
}
