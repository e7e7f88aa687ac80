package io.fiberboot.internal.messaging;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.FiberRejectedException.Reason;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.task.CompletedFiber;
import java.lang.reflect.Method;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.beans.factory.BeanFactory;

/**
 * Makes the calls that a broker's container makes to one annotated method end as that container expects.
 *
 * <p>The container learns the outcome of the body: its consumer waits for the fiber, or it gets a future.
 * A {@link Redelivery} keeps refusals from it.
 */
public final class ListenerMethod {
    /** A call that may throw anything. */
    public interface Body {
        /** Makes the call. */
        @Nullable
        Object run() throws Throwable;
    }

    private final String name;
    private final boolean consumerWaits;
    private final Broker broker;
    private final Deliveries deliveries;
    private final Redelivery redelivery;

    private ListenerMethod(String name, boolean consumerWaits, Broker broker, Deliveries deliveries) {
        this.name = name;
        this.consumerWaits = consumerWaits;
        this.broker = broker;
        this.deliveries = deliveries;
        this.redelivery = new Redelivery(name, broker, deliveries);
    }

    /** Returns null if the method is no listener. */
    public static @Nullable ListenerMethod of(Method method, String name, BeanFactory beans) {
        Broker broker = Broker.of(method);
        return broker == null ? null : new ListenerMethod(name, !Listeners.returnsFuture(method), broker, beans.getBean(Deliveries.class));
    }

    /** Tells whether the container makes this call. One that the application makes is an ordinary call. */
    public boolean isDelivery() {
        return broker.isCalling();
    }

    /**
     * Makes a {@code @FiberPriority} call on the consumer, until it is not refused.
     *
     * @param withPriority runs the body that it is given, once it has its permit
     */
    public @Nullable Object call(MethodInvocation invocation, boolean inTransaction, UnaryOperator<Body> withPriority) throws Throwable {
        if (!inTransaction) {
            return redelivery.untilNotRefused(
                    withPriority.apply(() -> copyOf(invocation).proceed()));
        }
        // In the container's transaction a second run would commit the work of the first too, so the body runs once.
        CompletableFuture<@Nullable Object> outcome = new CompletableFuture<>();
        var _ = redelivery.untilNotRefused(withPriority.apply(() -> {
            try {
                return outcome.complete(invocation.proceed());
            } catch (Exception failure) {
                return outcome.completeExceptionally(failure);
            }
        }));
        if (outcome.isCompletedExceptionally()) {
            throw redelivery.afterPause(
                    outcome.handle((_, failure) -> requireNonNull(failure)).join());
        }
        return outcome.join();
    }

    /**
     * Runs a {@code @FiberAsync} call, and returns null when it has ended or a future at once.
     *
     * @param spawner offers a call, whose fiber runs the given action first
     * @param callerContext gives a task the context of the calling thread
     */
    public @Nullable Fiber<?> deliver(
            MethodInvocation invocation,
            BiFunction<MethodInvocation, Runnable, Fiber<?>> spawner,
            UnaryOperator<Runnable> callerContext)
            throws Throwable {
        Delivery delivery = new Delivery(invocation, spawner);
        if (consumerWaits) {
            var _ = redelivery.untilNotRefused(delivery::run);
            return null;
        }
        delivery.start(callerContext);
        return delivery.outcome;
    }

    /** An invocation can proceed only once. */
    private static MethodInvocation copyOf(MethodInvocation invocation) {
        return ((ProxyMethodInvocation) invocation).invocableClone();
    }

    /** One message of a {@code @FiberAsync} method. It has one fiber at a time, and a new one after a refusal. */
    private final class Delivery {
        private final Fiber<@Nullable Object> outcome = new CompletedFiber<>();
        private final MethodInvocation invocation;
        private final BiFunction<MethodInvocation, Runnable, Fiber<?>> spawner;
        private volatile @Nullable Fiber<?> fiber;

        Delivery(MethodInvocation invocation, BiFunction<MethodInvocation, Runnable, Fiber<?>> spawner) {
            this.invocation = invocation;
            this.spawner = spawner;
        }

        @Nullable
        Object run() throws Throwable {
            return await(offer());
        }

        /**
         * Holds the consumer only until the call is accepted. A thread of its own then completes the outcome, as the
         * container writes to its socket there, and the interrupt of a cancelled fiber would close that.
         */
        @SuppressWarnings("FutureReturnValueIgnored") // The accepted fiber is kept in a field.
        void start(UnaryOperator<Runnable> callerContext) {
            Runnable again;
            try {
                again = callerContext.apply(() -> settle(() -> redelivery.untilNotRefused(this::run)));
                var _ = redelivery.untilNotRefused(this::offer);
            } catch (Throwable failure) {
                // The container would neither acknowledge nor reject a message for which it gets no future.
                fail(failure);
                return;
            }
            Thread.ofVirtual().name(name + "-delivery").start(() -> follow(again));
        }

        private void follow(Runnable again) {
            try {
                outcome.complete(await(requireNonNull(fiber)));
            } catch (Throwable failure) {
                if (Redelivery.refusalIn(failure) == null) {
                    redelivery.pauseBeforeRequeue(failure);
                    fail(failure);
                } else {
                    again.run();
                }
            } finally {
                forgetFiber();
            }
        }

        private void settle(Body rest) {
            try {
                outcome.complete(rest.run());
            } catch (Throwable failure) {
                fail(failure);
            }
        }

        /** A rejection may drop the message. One that a close cuts short goes back when its channel closes. */
        private void fail(Throwable failure) {
            boolean cutShort = failure instanceof CancellationException || Redelivery.refusalIn(failure) != null;
            if (!(cutShort && deliveries.isClosing())) {
                outcome.completeExceptionally(failure);
            }
        }

        private Fiber<?> offer() {
            forgetFiber();
            if (!consumerWaits && deliveries.isClosing()) {
                throw closing();
            }

            Fiber<?> accepted = spawner.apply(copyOf(invocation), this::begin);
            fiber = accepted;
            return accepted;
        }

        private void begin() {
            if (!consumerWaits && !deliveries.tryBegin(ThisFiber.current().orElseThrow())) {
                throw closing();
            }
        }

        private FiberRejectedException closing() {
            return new FiberRejectedException(
                    Reason.SHUTDOWN, name + " leaves a message to the broker, as the application is closing.");
        }

        private void forgetFiber() {
            Fiber<?> last = fiber;
            if (last != null) {
                deliveries.end(last);
            }
        }

        private @Nullable Object await(Fiber<?> accepted) throws Throwable {
            try {
                // A body may outlast its timeout, and must not run beside the next message or its own redelivery.
                var _ = accepted.terminated().get();
                return accepted.get();
            } catch (InterruptedException _) {
                accepted.cancel(true);
                Thread.currentThread().interrupt();
                throw new CancellationException("The consumer of " + name + " was interrupted");
            } catch (ExecutionException e) {
                throw requireNonNullElse(e.getCause(), e);
            }
        }
    }
}
