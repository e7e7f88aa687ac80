package io.fiberboot.internal.messaging;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.FiberRejectedException.Reason;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.declaration.Declaration;
import io.fiberboot.internal.support.Body;
import io.fiberboot.internal.support.Causes;
import io.fiberboot.internal.task.CompletedFiber;
import io.fiberboot.internal.transaction.Transactions;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.beans.factory.BeanFactory;

/**
 * Has the caller of one message listener learn the outcome of its body. The caller waits for that, unless its container
 * is known to follow a future. Nothing tells a container's call from any other, so all are treated alike.
 */
public final class ListenerMethod {
    private final Declaration declaration;
    private final boolean followed;
    private final Deliveries deliveries;
    private final Redelivery redelivery;

    private ListenerMethod(Declaration declaration, Set<Broker> brokers, Deliveries deliveries) {
        this.declaration = declaration;
        this.followed =
                CompletableFuture.class.isAssignableFrom(declaration.method().getReturnType())
                        && brokers.stream().allMatch(Broker::followsFuture);
        this.deliveries = deliveries;
        this.redelivery = new Redelivery(declaration, brokers.stream().anyMatch(Broker::isAmqp), deliveries);
        if (declaration.isAsync()) {
            check(brokers);
        }
    }

    /** Returns null if the method is no listener. Throws if even waiting for its fiber would lose messages. */
    public static @Nullable ListenerMethod of(Declaration declaration, BeanFactory beans) {
        Set<Broker> brokers = Broker.of(declaration);
        return brokers.isEmpty() ? null : new ListenerMethod(declaration, brokers, beans.getBean(Deliveries.class));
    }

    private void check(Set<Broker> brokers) {
        Method method = declaration.method();
        if (declaration.annotation().getBoolean("afterCommit")) {
            throw declaration.mistake(
                    "is a message listener with afterCommit, whose container commits only after the method has ended",
                    "Remove afterCommit.");
        }
        if (!Declaration.isVoid(method) && !followed && brokers.stream().anyMatch(Broker::actsOnResult)) {
            throw declaration.mistake(
                    "is a message listener that returns "
                            + method.getReturnType().getSimpleName()
                            + ", so its container would acknowledge a message whose handling fails",
                    brokers.stream().allMatch(Broker::followsFuture)
                            ? "Return CompletableFuture or Fiber."
                            : "Return void: the consumer then waits for the fiber. To send a reply, use @FiberPriority.");
        }
        boolean settles = Arrays.stream(method.getParameterTypes())
                .anyMatch(type -> type.getSimpleName().matches("AmqpAcknowledgment|Delivery"));
        if (Declaration.isVoid(method) && brokers.contains(Broker.AMQP) && !settles) {
            throw declaration.mistake(
                    "is a void @AmqpListener, whose container accepts a message before the method runs",
                    "Return CompletableFuture or Fiber: the message is then accepted when the body has ended well.");
        }
    }

    /**
     * Makes a {@code @FiberPriority} call on the consumer, until it is not refused.
     *
     * @param withPriority runs the body that it is given, once it has its permit
     */
    public @Nullable Object call(MethodInvocation invocation, UnaryOperator<Body> withPriority) throws Throwable {
        // In the container's transaction a second run would commit the work of the first too.
        boolean inTransaction = Transactions.PRESENT && Transactions.isAnyOpen();
        AtomicBoolean begun = new AtomicBoolean();
        Body attempt = withPriority.apply(() -> {
            begun.set(true);
            return copyOf(invocation).proceed();
        });
        return redelivery.untilNotRefused(attempt, () -> !(inTransaction && begun.get()));
    }

    /**
     * Runs a {@code @FiberAsync} call. Returns once it has ended well, or if the future is followed, has been accepted.
     *
     * @param spawner offers a call, whose fiber runs the given action first
     * @param callerContext gives a task the context of the calling thread
     */
    public Fiber<?> deliver(
            MethodInvocation invocation,
            BiFunction<MethodInvocation, Runnable, Fiber<?>> spawner,
            UnaryOperator<Runnable> callerContext)
            throws Throwable {
        Delivery delivery = new Delivery(invocation, spawner);
        return followed ? delivery.start(callerContext) : Fiber.<@Nullable Object>completed(delivery.run());
    }

    /** An invocation can proceed only once. */
    private static MethodInvocation copyOf(MethodInvocation invocation) {
        return ((ProxyMethodInvocation) invocation).invocableClone();
    }

    /** One message of a {@code @FiberAsync} method. It has one fiber at a time, and a new one after a refusal. */
    private final class Delivery {
        private final boolean endsBeforeClose = followed && Deliveries.ON_CONSUMER.isBound();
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
            return redelivery.untilNotRefused(() -> await(offer()), () -> true);
        }

        /**
         * Holds the consumer only until the call is accepted. A thread of its own then completes the outcome, as the
         * container writes to its socket there, and the interrupt of a cancelled fiber would close that.
         */
        @SuppressWarnings("FutureReturnValueIgnored") // The offer keeps its fiber in a field.
        Fiber<?> start(UnaryOperator<Runnable> callerContext) {
            try {
                Runnable again = callerContext.apply(this::settle);
                var _ = redelivery.untilNotRefused(this::offer, () -> true);
                Thread.ofVirtual().name(declaration.fiberName() + "-delivery").start(() -> follow(again));
            } catch (Throwable failure) {
                // A container that gets no future leaves the message unsettled, or ends its consumer.
                fail(failure);
            }
            return outcome;
        }

        private void follow(Runnable again) {
            try {
                outcome.complete(await(requireNonNull(fiber)));
            } catch (Throwable failure) {
                if (Redelivery.refusalIn(failure) == null) {
                    fail(redelivery.afterPause(failure));
                } else {
                    again.run();
                }
            } finally {
                deliveries.end(fiber);
            }
        }

        private void settle() {
            try {
                outcome.complete(run());
            } catch (Throwable failure) {
                fail(failure);
            }
        }

        /** A rejection may drop the message. One that a close cuts short goes back when its channel closes. */
        private void fail(Throwable failure) {
            boolean cutShort =
                    Causes.of(failure, CancellationException.class).findAny().isPresent()
                            || Redelivery.refusalIn(failure) != null;
            if (!(cutShort && isClosing())) {
                outcome.completeExceptionally(failure);
            }
        }

        private Fiber<?> offer() {
            deliveries.end(fiber);
            refuseIfClosing();
            Fiber<?> accepted = spawner.apply(copyOf(invocation), this::begin);
            fiber = accepted;
            var _ = outcome.exceptionally(_ -> accepted.cancel(true)); // Whoever has the outcome may cancel it.
            return accepted;
        }

        /** The fiber is added first, so a close sees it or it sees the close. */
        private void begin() {
            if (endsBeforeClose) {
                deliveries.begin(ThisFiber.current().orElseThrow());
                refuseIfClosing();
            }
        }

        private boolean isClosing() {
            return endsBeforeClose && deliveries.isClosing();
        }

        private void refuseIfClosing() {
            if (isClosing()) {
                throw new FiberRejectedException(
                        Reason.SHUTDOWN,
                        declaration + " leaves a message to the broker, as the application is closing.");
            }
        }

        private @Nullable Object await(Fiber<?> accepted) throws Throwable {
            try {
                try {
                    return accepted.get();
                } finally {
                    // A body may outlast its timeout, and must not run beside the next message or its own redelivery.
                    if (accepted.isDone()) {
                        var _ = accepted.terminated().get();
                    }
                }
            } catch (InterruptedException _) {
                accepted.cancel(true);
                Thread.currentThread().interrupt();
                throw new CancellationException("The consumer of " + declaration + " was interrupted");
            } catch (ExecutionException e) {
                throw requireNonNullElse(e.getCause(), e);
            }
        }
    }
}
