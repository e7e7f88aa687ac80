package io.fiberboot.annotation;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.core.annotation.AliasFor;

/**
 * Gives an ordinary, synchronous call a priority. On a controller, with {@code fiber.web.enabled}, it holds for the whole
 * request. On any other bean it holds until the method returns.
 *
 * <p>On a fiber it orders every wait. On a plain thread it orders the waits for a connection and for a group, and the
 * {@link FiberAsync} calls that are made inherit it.
 *
 * <p>On a type, the annotation covers each method that has none of its own and is not {@code @FiberAsync}. A call through
 * {@code this} does not pass the proxy. Text attributes may hold {@code ${...}} placeholders.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface FiberPriority {
    /** Alias for {@link #priority}. */
    @AliasFor("priority")
    int value() default FiberAsync.INHERITED;

    /** The priority. Higher runs first, and below zero is background work. By default it stays as it is. */
    @AliasFor("value")
    int priority() default FiberAsync.INHERITED;

    /** Takes the place of {@link #priority}, as {@link FiberAsync#priorityExpression} does. */
    String priorityExpression() default "";

    /** Names the tenant, as {@link FiberAsync#tenantExpression} does. */
    String tenantExpression() default "";

    /**
     * The group whose permit the call waits for. If the group refuses it, the caller gets a
     * {@link io.fiberboot.fiber.FiberRejectedException}, and a request a 503.
     *
     * <p>If the method returns a future, the permit is held until that is complete. A reactive or {@code suspend} method
     * can have a group only if it is a handler and {@code fiber.web.enabled} is set.
     */
    String group() default "";

    /**
     * How long the call may wait for its permit, such as {@code 2s}, before it is refused. For a request the waits for a
     * carrier and for its first database connection count too. There is no limit by default.
     */
    String maxWait() default "";

    /**
     * For a handler: how long after its request's arrival the work is cancelled, such as {@code 30s}. A statement stops,
     * nothing commits afterwards, and the client gets a 503 unless the response has begun. There is no limit by default.
     */
    String timeout() default "";

    /** For a handler: whether its work is cancelled in the same way when its client leaves, or the client's deadline passes. */
    boolean cancelOnDisconnect() default false;
}
