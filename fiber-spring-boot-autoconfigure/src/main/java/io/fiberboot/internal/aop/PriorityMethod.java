package io.fiberboot.internal.aop;

import io.fiberboot.annotation.FiberPriority;
import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.carrier.RuntimeManager;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.TenantWeights;
import io.fiberboot.internal.declaration.Declaration;
import io.fiberboot.internal.declaration.SchedulerLookup;
import io.fiberboot.internal.gate.Permit;
import io.fiberboot.internal.messaging.ListenerMethod;
import io.fiberboot.internal.support.Body;
import io.fiberboot.internal.support.FiberSetupException;
import io.fiberboot.internal.support.Priorities;
import io.fiberboot.internal.task.AttributeScope;
import io.fiberboot.scheduler.ScheduleGroup;
import java.lang.reflect.Method;
import java.time.Duration;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;

/** One {@link FiberPriority} method, checked and with all that its calls have in common worked out. */
public final class PriorityMethod {
    private final Declaration declaration;
    private final String name;
    private final PriorityAndTenant source;
    private final @Nullable ScheduleGroup group;
    private final @Nullable Duration maxWait;
    private final @Nullable Duration timeout;
    private final boolean cancelOnDisconnect;
    private final TenantWeights weights;
    private final @Nullable PriorityScope scope;
    private final @Nullable ListenerMethod listener;

    /** Throws a {@link FiberSetupException} if the declaration has a mistake. */
    PriorityMethod(
            Declaration declaration, FiberSchedulers schedulers, Priorities priorities, ConfigurableBeanFactory beans) {
        this.declaration = declaration;
        this.name = declaration.fiberName();
        this.source = new PriorityAndTenant(declaration, priorities, beans);
        SchedulerLookup.Found named = declaration.lookupIn(schedulers).find(null, declaration.name("group", beans));
        this.group = named.group();
        this.maxWait = declaration.duration("maxWait", beans);
        this.timeout = declaration.duration("timeout", beans);
        this.cancelOnDisconnect = declaration.flag("cancelOnDisconnect");
        this.scope = beans.getBeanProvider(PriorityScope.class).getIfAvailable();
        this.listener = ListenerMethod.of(declaration, beans);
        this.weights = RuntimeManager.of(named.manager()).weights();
        if (group != null && (scope == null || !scope.mayCover(declaration.method()))) {
            AsyncResults.check(declaration);
        }
        if (timeout != null || cancelOnDisconnect) {
            requireRequest();
        }
    }

    /** Only a warning for a handler, as the setting must be safe to turn off. */
    private void requireRequest() {
        if (scope == null) {
            LogFactory.getLog(PriorityMethod.class)
                    .warn(declaration
                            + " has a timeout or cancelOnDisconnect, which need fiber.web.enabled to have any effect.");
        } else if (!declaration.isFromType() && !scope.mayCover(declaration.method())) {
            throw declaration.mistake(
                    "has a timeout or cancelOnDisconnect, and handles no web request",
                    "Move that to the controller's method, or use @FiberAsync(timeout).");
        }
    }

    /** Returns the names of the class and the method. */
    public String name() {
        return name;
    }

    /** Returns the implementation that runs. */
    public Method method() {
        return declaration.method();
    }

    /** Returns the priority of a call. */
    public int priority(@Nullable Object[] arguments) {
        return source.priority(arguments);
    }

    /** Returns the tenant of a call. */
    public @Nullable String tenant(@Nullable Object[] arguments) {
        return source.tenant(arguments);
    }

    /** Returns the priority if the annotation gives all calls the same. */
    public @Nullable Integer fixedPriority() {
        return source.fixedPriority();
    }

    /** Tells whether the priority or the tenant comes from the arguments. */
    public boolean needsArguments() {
        return source.needsArguments();
    }

    /** Returns the group, if the annotation names one. */
    public @Nullable ScheduleGroup group() {
        return group;
    }

    /** Returns the longest wait, if the annotation gives one. */
    public @Nullable Duration maxWait() {
        return maxWait;
    }

    /** Returns the timeout of a handler's requests, if the annotation gives one. */
    public @Nullable Duration timeout() {
        return timeout;
    }

    /** Tells whether a handler's work is cancelled when its client leaves. */
    public boolean cancelOnDisconnect() {
        return cancelOnDisconnect;
    }

    /** Runs the call with its priority, and then gives the caller its own back. */
    @Nullable
    Object call(MethodInvocation invocation) throws Throwable {
        if (scope != null && scope.covers(this, invocation.getArguments())) {
            return invocation.proceed();
        }
        return listener != null
                ? listener.call(invocation, body -> () -> callOnce(invocation, body))
                : callOnce(invocation, invocation::proceed);
    }

    private @Nullable Object callOnce(MethodInvocation invocation, Body body) throws Throwable {
        CallAttributes attributes = Caller.attributes()
                .withPriority(source.priority(invocation.getArguments()))
                .withTenant(weights.tenant(source.tenant(invocation.getArguments())));
        try (AttributeScope _ = Caller.push(attributes)) {
            return group == null ? body.run() : callIn(group, body);
        }
    }

    private @Nullable Object callIn(ScheduleGroup group, Body body) throws Throwable {
        Permit permit = group.acquire(name, maxWait);
        boolean heldByResult = false;
        try {
            Object result = body.run();
            if (result != null && AsyncResults.needsPermit(result, group)) {
                result = AsyncResults.releasing(result, permit::release);
                heldByResult = true;
            }
            return result;
        } finally {
            if (heldByResult) {
                permit.leaveThread();
            } else {
                permit.close();
            }
        }
    }

    /** Tells whether this is the given method, or has its annotation from the class of that one. */
    public boolean sharesAnnotationWith(PriorityMethod other) {
        return other.declaration.targetClass() == declaration.targetClass()
                && (other.method().equals(method()) || declaration.isFromType());
    }
}
