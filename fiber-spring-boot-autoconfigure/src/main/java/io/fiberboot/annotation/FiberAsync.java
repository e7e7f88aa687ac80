package io.fiberboot.annotation;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.core.annotation.AliasFor;

/**
 * Runs a bean's method on a fiber. The call returns at once, or throws a
 * {@link java.util.concurrent.RejectedExecutionException} if there is no room for it. Only the container
 * of a {@code void} message listener waits for the fiber.
 *
 * <p>The method returns {@code void}, {@code Future}, {@code CompletionStage}, {@code CompletableFuture} or
 * {@link io.fiberboot.fiber.Fiber}, and the caller always receives a {@code Fiber}. All other advice, a transaction
 * included, runs on the fiber. If {@code cancel} returns true, no transaction commits there from then on.
 *
 * <p>On a type, the annotation covers each method that has none of its own. A call through {@code this} does not pass
 * the proxy, and so runs on the caller. Text attributes may hold {@code ${...}} placeholders.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface FiberAsync {

    /** Stands for a {@link #priority} that is not given. It is not the lowest number, which is a priority like any other. */
    int INHERITED = Integer.MIN_VALUE + 7;

    /** Alias for {@link #scheduler}. */
    @AliasFor("scheduler")
    String value() default "";

    /** The scheduler's name. By default the caller's current scheduler, and without one {@code default}. */
    @AliasFor("value")
    String scheduler() default "";

    /**
     * The group that admits the call. If no scheduler is named and the caller's has no such group, the call goes to
     * the scheduler that has it.
     */
    String group() default "";

    /** The priority. Higher runs first. By default it is that of the caller, which is 0 unless it has been given one. */
    int priority() default INHERITED;

    /**
     * SpEL over the arguments ({@code #name}, {@code #p0}) that gives a number, or a name from
     * {@code fiber.priorities}. It is evaluated on the caller, and takes the place of {@link #priority}.
     */
    String priorityExpression() default "";

    /**
     * SpEL over the arguments that gives the tenant, whose name is the value's text. Within a priority, tenants share
     * carriers, groups and connections by weight. Without one, or if it gives null, the tenant is the caller's.
     */
    String tenantExpression() default "";

    /** The time allowed from the call, waiting included, such as {@code 2s}. Then the call is cancelled, and its future
     * fails with a {@link java.util.concurrent.TimeoutException}. There is no limit by default.
     */
    String timeout() default "";

    /**
     * Whether the fiber waits for the caller's transaction to commit, and is cancelled if that rolls back. Outside a
     * transaction it starts at once.
     */
    boolean afterCommit() default false;
}
