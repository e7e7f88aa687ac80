package io.fiberboot.internal.aop;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.carrier.Spawner;
import io.fiberboot.internal.declaration.Declaration;
import io.fiberboot.internal.messaging.ListenerMethod;
import io.fiberboot.internal.support.FiberSetupException;
import io.fiberboot.internal.support.Priorities;
import io.fiberboot.internal.transaction.Transactions;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.interceptor.AsyncUncaughtExceptionHandler;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;

/** One annotated method, checked and with all that its calls have in common worked out. */
final class FiberMethod {
    private final Declaration declaration;
    private final FiberAsyncBeans asyncBeans;
    private final String fiberName;
    private final DestinationChooser destinations;
    private final PriorityAndTenant source;
    private final @Nullable Duration timeout;
    private final boolean afterCommit;
    private final boolean callerMayBeReactive;
    private final @Nullable String wovenTransaction;
    private final @Nullable ScheduledRuns scheduledRuns;
    private final @Nullable ListenerMethod listener;
    private final boolean isVoid;

    /** Throws a {@link FiberSetupException} if the declaration has a mistake. */
    FiberMethod(
            Declaration declaration,
            FiberAsyncBeans asyncBeans,
            Priorities priorities,
            ConfigurableListableBeanFactory beans) {
        declaration.checkSignature();

        this.declaration = declaration;
        this.asyncBeans = asyncBeans;
        this.fiberName = declaration.fiberName();
        this.destinations = new DestinationChooser(
                declaration,
                declaration.name("scheduler", beans),
                declaration.name("group", beans),
                asyncBeans.schedulers(),
                asyncBeans.callerContext());
        this.source = new PriorityAndTenant(declaration, priorities, beans);
        this.timeout = declaration.duration("timeout", beans);
        this.afterCommit = declaration.annotation().getBoolean("afterCommit") && Transactions.PRESENT;
        this.callerMayBeReactive = afterCommit && Transactions.mayBeReactive(declaration, beans);
        this.wovenTransaction = Transactions.PRESENT ? Transactions.wovenInto(declaration, beans) : null;
        this.scheduledRuns = ScheduledRuns.of(declaration, new EmbeddedValueResolver(beans));
        this.listener = ListenerMethod.of(declaration, beans);
        this.isVoid = Declaration.isVoid(declaration.method());
    }

    /** Offers the call to its scheduler. Returns its fiber, or null if the caller has no use for that. */
    @Nullable
    Fiber<?> call(MethodInvocation invocation) throws Throwable {
        if (scheduledRuns != null && ScheduledRuns.isTick(invocation)) {
            scheduledRuns.tick(invocation.getThis(), () -> spawn(invocation, true, null));
            return null;
        }
        if (listener != null) {
            Fiber<?> outcome = listener.deliver(
                    invocation,
                    (copy, first) -> spawn(copy, false, withTimeout(first)),
                    destinations.choose().decorator());
            return isVoid ? null : outcome;
        }
        Fiber<?> fiber = spawn(invocation, isVoid, null);
        return isVoid ? null : fiber;
    }

    /** A message's time counts from the start of its body. Under a backlog each would otherwise start with none left. */
    private Runnable withTimeout(Runnable first) {
        Duration limit = timeout;
        return limit == null
                ? first
                : () -> {
                    first.run();
                    var _ = ThisFiber.current()
                            .orElseThrow()
                            .orTimeout(TimeUnit.NANOSECONDS.convert(limit), TimeUnit.NANOSECONDS);
                };
    }

    private Fiber<?> spawn(MethodInvocation invocation, boolean unwatched, @Nullable Runnable first) {
        Destination destination = destinations.choose();
        int chosen = source.priority(invocation.getArguments());
        FiberBuilder fiber =
                destination.fiber().name(fiberName).priority(chosen).tenant(source.tenant(invocation.getArguments()));
        if (timeout != null && first == null) {
            fiber = fiber.timeout(timeout);
        }
        if (!asyncBeans.customizers().isEmpty()) {
            fiber = fiber.properties(properties -> customize(properties, invocation));
        }
        FiberCall call = new FiberCall(this, invocation, unwatched, first);
        if (CallGuard.isIn(invocation)) {
            Continuations continuations =
                    new Continuations(call, destination, properties -> customize(properties, invocation));
            CallGuard.attach(invocation, continuations);
            fiber = Spawner.of(fiber).continuable().decorator(continuations::decorateFirst);
        }
        if (afterCommit) {
            fiber = deferUntilCommit(call, fiber);
        }
        if (!asyncBeans.observers().isEmpty()) {
            call.show(
                    new FiberAsyncObserver.Call(
                            declaration.method(),
                            declaration.targetClass(),
                            destination.scheduler(),
                            destination.groupName(),
                            chosen),
                    asyncBeans.observers());
        }
        return call.spawn(fiber);
    }

    private void customize(FiberProperties properties, MethodInvocation invocation) {
        asyncBeans.customizers().forEach(customizer -> customizer.customize(properties, invocation));
    }

    private FiberBuilder deferUntilCommit(FiberCall call, FiberBuilder fiber) {
        Optional<CompletionStage<?>> commit = call.callersCommit();
        if (commit.isEmpty() && callerMayBeReactive) {
            Transactions.refuseReactiveCaller(declaration);
        }
        return commit.map(fiber::deferUntil).orElse(fiber);
    }

    void close() {
        if (scheduledRuns != null) {
            scheduledRuns.close();
        }
    }

    Method method() {
        return declaration.method();
    }

    boolean isVoid() {
        return isVoid;
    }

    /** Returns the name of the transaction that AspectJ has woven into the method, if any. */
    @Nullable
    String wovenTransaction() {
        return wovenTransaction;
    }

    AsyncUncaughtExceptionHandler exceptionHandler() {
        return asyncBeans.exceptionHandler();
    }
}
