package io.fiberboot.internal.aop;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.internal.declaration.Declaration;
import java.lang.StackWalker.StackFrame;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.format.annotation.DurationFormat;
import org.springframework.format.datetime.standard.DurationFormatterUtils;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.Schedules;
import org.springframework.scheduling.support.ScheduledMethodRunnable;
import org.springframework.util.StringValueResolver;

/**
 * Keeps the runs of one {@code @Scheduled} method apart, although Spring takes each for finished as soon as it has been
 * accepted. Spring's thread does not wait, as by default it is the only one for all scheduled methods.
 */
final class ScheduledRuns {
    private static final Log log = LogFactory.getLog(FiberAsync.class);
    private static final StackWalker STACK = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

    private final Declaration declaration;
    private final long pauseNanos;

    /** By bean, as several may share the method. */
    @GuardedBy("this")
    private final IdentityHashMap<@Nullable Object, Run> latest = new IdentityHashMap<>(1);

    /** Is due at once or after a pause, and then ends at a time by {@link System#nanoTime}. */
    private record Run(CompletableFuture<Boolean> due, CompletableFuture<Long> ended) {}

    private ScheduledRuns(Declaration declaration, Duration pause) {
        this.declaration = declaration;
        this.pauseNanos = TimeUnit.NANOSECONDS.convert(pause); // It saturates: "never again" is written Long.MAX_VALUE.
    }

    /** Returns null if the method is not scheduled. */
    static @Nullable ScheduledRuns of(Declaration declaration, StringValueResolver placeholders) {
        Set<Scheduled> schedules = AnnotatedElementUtils.getMergedRepeatableAnnotations(
                declaration.method(), Scheduled.class, Schedules.class);
        if (schedules.isEmpty()) {
            return null;
        }
        return new ScheduledRuns(
                declaration,
                schedules.size() == 1 ? fixedDelay(schedules.iterator().next(), placeholders) : Duration.ZERO);
    }

    private static Duration fixedDelay(Scheduled schedule, StringValueResolver placeholders) {
        String text = placeholders.resolveStringValue(schedule.fixedDelayString());
        return text == null || text.isEmpty()
                ? Duration.of(
                        Math.max(0, schedule.fixedDelay()), schedule.timeUnit().toChronoUnit())
                : DurationFormatterUtils.detectAndParse(
                        text,
                        DurationFormat.Unit.fromChronoUnit(schedule.timeUnit().toChronoUnit()));
    }

    /** Tells whether Spring's scheduler made this very call. One that the application makes is never left out. */
    static boolean isTick(MethodInvocation invocation) {
        Method method = invocation.getMethod();
        return STACK.walk(frames -> {
            StackFrame callee = null;
            for (StackFrame frame : (Iterable<StackFrame>) frames::iterator) {
                if (frame.getDeclaringClass() == ScheduledMethodRunnable.class) {
                    return callee != null
                            && callee.getMethodName().equals(method.getName())
                            && method.getDeclaringClass().isAssignableFrom(callee.getDeclaringClass());
                }
                callee = frame;
            }
            return false;
        });
    }

    /** Leaves the tick out if the last run is not over. Otherwise starts one, once a fixed delay has passed since. */
    void tick(@Nullable Object bean, Supplier<Fiber<?>> start) {
        Run run = new Run(new CompletableFuture<>(), new CompletableFuture<>());
        long wait;
        synchronized (this) {
            Run last = latest.get(bean);
            if (last != null && !last.ended().isDone()) {
                log.debug("Left out a run of " + declaration + ", as the last has not ended");
                return;
            }
            wait = last == null
                    ? 0
                    : pauseNanos - (System.nanoTime() - last.ended().join());
            latest.put(bean, run);
        }
        if (wait <= 0) {
            start(run, start);
        } else {
            var _ = run.due()
                    .completeOnTimeout(true, wait, TimeUnit.NANOSECONDS)
                    .thenRunAsync(() -> startLate(run, start), Thread::startVirtualThread);
        }
    }

    /** Drops the runs that wait for their pause, so that no timer keeps a closed context. */
    synchronized void close() {
        latest.values().forEach(run -> run.due().cancel(false));
    }

    private static void start(Run run, Supplier<Fiber<?>> start) {
        Fiber<?> fiber;
        try {
            fiber = start.get();
        } catch (RuntimeException | Error refusal) {
            run.ended().complete(System.nanoTime());
            throw refusal;
        }
        // A cancelled body may outlast its future, and a returned future may outlast the body.
        var _ = fiber.handle((_, _) -> true)
                .thenCompose(_ -> fiber.terminated())
                .thenRun(() -> run.ended().complete(System.nanoTime()));
    }

    private void startLate(Run run, Supplier<Fiber<?>> start) {
        try {
            start(run, start);
        } catch (RuntimeException e) {
            if (!(e instanceof FiberRejectedException refusal
                    && refusal.reason() == FiberRejectedException.Reason.SHUTDOWN)) {
                log.error("A scheduled run of " + declaration + " did not start", e);
            }
        }
    }
}
