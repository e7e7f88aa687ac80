package io.fiberboot.internal.web;

import io.fiberboot.internal.aop.PriorityMethod;
import io.fiberboot.internal.aop.PriorityScope;
import io.fiberboot.internal.carrier.Caller;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;

/** Lets the annotation of a handler hold for its whole request, and not just for the call. */
public final class HandlerScope implements PriorityScope {
    private static final ThreadLocal<@Nullable Exchange> HANDLING = new ThreadLocal<>();

    /** Creates the scope, which serves any number of servers. */
    public HandlerScope() {}

    /** Says that the calling thread is about to call the handler of a request. */
    static void enter(Exchange exchange) {
        HANDLING.set(exchange);
    }

    static @Nullable Exchange current() {
        return HANDLING.get();
    }

    /** Takes what {@link #current} returned before the dispatch that has now ended. */
    static void leave(@Nullable Exchange outer) {
        if (outer == null) {
            HANDLING.remove();
        } else {
            HANDLING.set(outer);
        }
    }

    /** Besides the mappings, that finds the exception handlers which an annotation on the controller covers. */
    @Override
    public boolean mayCover(Method method) {
        return MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY).stream()
                .anyMatch(found -> found.getType().getName().startsWith("org.springframework.web."));
    }

    @Override
    public boolean covers(PriorityMethod method, @Nullable Object[] arguments) {
        Exchange exchange = HANDLING.get();
        PriorityMethod handler = exchange == null ? null : exchange.handler();
        if (exchange == null || handler == null || !method.sharesAnnotationWith(handler)) {
            return false;
        }
        if (method.needsArguments() && method.method().equals(handler.method())) {
            // A fixed priority has been applied, and perhaps overruled by a classifier.
            int priority = method.fixedPriority() == null
                    ? method.priority(arguments)
                    : Caller.attributes().priority();
            exchange.argumentsBound(priority, method.tenant(arguments));
        }
        return true;
    }
}
