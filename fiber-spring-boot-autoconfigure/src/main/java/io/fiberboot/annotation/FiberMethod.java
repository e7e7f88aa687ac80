package io.fiberboot.annotation;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberBuilder;
import io.fiberboot.internal.support.Spelling;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToIntFunction;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;

/** One annotated method, checked and with all that its calls have in common worked out. */
final class FiberMethod {
    private final Declaration declaration;
    private final Collaborators collaborators;
    private final String fiberName;
    private final Router router;
    private final ToIntFunction<@Nullable Object[]> priority;
    private final @Nullable Duration timeout;
    private final boolean afterCommit;

    /** Throws a {@link FiberSetupException} if the declaration has a mistake. */
    FiberMethod(
            Declaration declaration,
            Collaborators collaborators,
            Map<String, Integer> priorities,
            ConfigurableBeanFactory beans) {
        declaration.checkSignature();
        FiberAsync annotation = declaration.annotation();
        this.declaration = declaration;
        this.collaborators = collaborators;
        this.fiberName = declaration.fiberName();
        this.router = new Router(
                declaration,
                resolve(annotation.scheduler(), beans),
                resolve(annotation.group(), beans),
                collaborators.schedulers(),
                collaborators.callerContext());
        this.priority =
                PriorityExpression.of(declaration, resolve(annotation.priorityExpression(), beans), priorities, beans);
        this.timeout = parseTimeout(resolve(annotation.timeout(), beans));
        this.afterCommit = annotation.afterCommit() && FiberAsyncPostProcessor.TRANSACTIONS_PRESENT;
    }

    /** Offers the call to its scheduler. Returns its fiber, or null for a {@code void} method. */
    @Nullable
    Fiber<?> call(MethodInvocation invocation) {
        Route route = router.route();
        int chosen = priority.applyAsInt(invocation.getArguments());
        FiberBuilder fiber = route.fiber().name(fiberName).priority(chosen);
        if (timeout != null) {
            fiber = fiber.timeout(timeout);
        }
        if (!collaborators.customizers().isEmpty()) {
            fiber = fiber.properties(properties ->
                    collaborators.customizers().forEach(customizer -> customizer.customize(properties, invocation)));
        }
        FiberCall call = new FiberCall(invocation, declaration.method(), collaborators.exceptionHandler());
        if (afterCommit) {
            fiber = call.deferUntilCommit(fiber);
        }
        if (!collaborators.observers().isEmpty()) {
            call.show(
                    new FiberAsyncObserver.Call(
                            declaration.method(),
                            declaration.targetClass(),
                            route.scheduler(),
                            route.groupName(),
                            chosen),
                    collaborators.observers());
        }
        return call.spawn(fiber);
    }

    private String resolve(String attribute, ConfigurableBeanFactory beans) {
        try {
            return Objects.toString(beans.resolveEmbeddedValue(attribute), "").strip();
        } catch (IllegalArgumentException e) {
            throw declaration.mistake(
                    "has a placeholder without a value: " + e.getMessage(),
                    "Set the property, or give a default after a colon.");
        }
    }

    private @Nullable Duration parseTimeout(String text) {
        if (text.isEmpty()) {
            return null;
        }
        return Spelling.duration(text)
                .filter(Duration::isPositive)
                .orElseThrow(() -> declaration.mistake(
                        "has the timeout '" + text + "'",
                        "Give a positive duration with its unit, such as 500ms, 30s or 2m."));
    }
}
