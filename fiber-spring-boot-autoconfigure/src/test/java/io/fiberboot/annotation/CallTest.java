package io.fiberboot.annotation;

import static io.fiberboot.annotation.Contexts.PATIENCE;
import static io.fiberboot.annotation.Contexts.fibers;
import static io.fiberboot.annotation.Contexts.here;
import static io.fiberboot.annotation.Contexts.sleepForEver;
import static io.fiberboot.annotation.Contexts.where;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.internal.aop.FiberAsyncAspect;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.slf4j.MDC;
import org.springframework.aop.interceptor.AsyncUncaughtExceptionHandler;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.scheduling.annotation.AsyncConfigurer;

class CallTest {
    private final ApplicationContextRunner runner = fibers().withBean(Service.class);

    static class Service {
        @FiberAsync
        public void nothing(CompletableFuture<String> place) {
            place.complete(where());
        }

        @FiberAsync
        public Future<String> future() {
            return here();
        }

        @FiberAsync
        public CompletionStage<String> stage() {
            return CompletableFuture.completedStage(where());
        }

        @FiberAsync
        public CompletableFuture<String> completable() {
            return here();
        }

        @FiberAsync
        public Fiber<String> fiber() {
            return here();
        }

        @FiberAsync
        public Future<String> relay(Future<String> inner) {
            return inner;
        }

        @FiberAsync
        public Fiber<String> returning(Supplier<Fiber<String>> child) {
            return child.get();
        }

        @FiberAsync
        public Fiber<String> fail(Throwable failure) throws Throwable {
            throw failure;
        }

        @FiberAsync
        public void failQuietly(Throwable failure, String secret) throws Throwable {
            throw failure;
        }

        @FiberAsync(timeout = "${slow.timeout:20ms}")
        public Fiber<String> slow() throws InterruptedException {
            sleepForEver();
            return here();
        }

        @FiberAsync(timeout = "20ms")
        public void slowQuietly() throws InterruptedException {
            sleepForEver();
        }

        @FiberAsync
        public CompletableFuture<String> after(CompletableFuture<?> gate) {
            gate.join();
            return here();
        }
    }

    static Stream<Throwable> failures() {
        return Stream.of(
                new IOException("checked"), new IllegalStateException("unchecked"), new StackOverflowError("error"));
    }

    @Test
    void everyReturnTypeRunsOnTheDefaultScheduler() {
        runner.run(context -> {
            Service service = context.getBean(Service.class);
            CompletableFuture<String> place = new CompletableFuture<>();
            service.nothing(place);
            assertThat(List.of(
                            place,
                            service.future(),
                            service.stage().toCompletableFuture(),
                            service.completable(),
                            service.fiber()))
                    .allSatisfy(future -> assertThat(future.get()).isEqualTo("default"));
        });
    }

    @Test
    void fiberIsNamedAfterItsMethod() {
        runner.run(context ->
                assertThat(context.getBean(Service.class).fiber().name()).isEqualTo("Service.fiber"));
    }

    @Test
    void nullFutureGivesNull() {
        runner.run(context ->
                assertThat(context.getBean(Service.class).relay(null).get()).isNull());
    }

    @ParameterizedTest
    @MethodSource("failures")
    void futureFailsWithTheOriginalCause(Throwable failure) {
        runner.run(context -> {
            Service service = context.getBean(Service.class);
            assertThatThrownBy(service.fail(failure)::get).cause().isSameAs(failure);
            Future<String> dependent =
                    CompletableFuture.<String>failedFuture(failure).thenApply(text -> text);
            assertThatThrownBy(service.relay(dependent)::get).cause().isSameAs(failure);
        });
    }

    @Test
    void unfinishedFutureIsChainedAndHoldsNoFiber() {
        runner.withPropertyValues("fiber.schedulers.default.capacity=1").run(context -> {
            Service service = context.getBean(Service.class);
            CompletableFuture<String> inner = new CompletableFuture<>();
            Fiber<String> outer = (Fiber<String>) service.relay(inner);
            outer.terminated().get();

            assertThat(service.fiber().get()).isEqualTo("default");
            assertThat(outer.isDone()).isFalse();
            inner.complete("late");
            assertThat(outer.get()).isEqualTo("late");
        });
    }

    @Test
    void cancellationLeavesAReturnedFutureThatOthersMayShare() {
        runner.run(context -> {
            Service service = context.getBean(Service.class);
            CompletableFuture<String> shared = new CompletableFuture<>();
            Fiber<String> cancelled = (Fiber<String>) service.relay(shared);
            Future<String> other = service.relay(shared);
            cancelled.terminated().get();

            assertThat(cancelled.cancel(true)).isTrue();
            assertThat(shared.complete("late")).isTrue();
            assertThat(other.get()).isEqualTo("late");
        });
    }

    @Test
    void cancellationReachesAReturnedCallThatTheBodyMade() {
        runner.run(context -> {
            Service service = context.getBean(Service.class);
            CompletableFuture<Fiber<String>> child = new CompletableFuture<>();
            Fiber<String> parent = service.returning(() -> {
                child.complete((Fiber<String>) service.relay(new CompletableFuture<>()));
                return child.join();
            });
            parent.terminated().get();

            assertThat(parent.cancel(true)).isTrue();
            assertThat(child.get().isCancelled()).isTrue();
        });
    }

    @Test
    void cancellationEndsTheWaitForAPlainFutureButNotThatFuture() {
        CompletableFuture<Thread> waiter = new CompletableFuture<>();
        FutureTask<String> shared = new FutureTask<>(() -> "late") {
            @Override
            public String get() throws InterruptedException, ExecutionException {
                waiter.complete(Thread.currentThread());
                return super.get();
            }
        };
        runner.run(context -> {
            Future<String> call = context.getBean(Service.class).relay(shared);
            Thread waiting = waiter.get();

            assertThat(call.cancel(true)).isTrue();
            assertThat(waiting.join(PATIENCE)).isTrue();
            assertThat(shared.isDone()).isFalse();
        });
    }

    @Test
    void plainFutureIsAwaited() {
        runner.run(context -> {
            Service service = context.getBean(Service.class);
            IOException failure = new IOException();
            FutureTask<String> good = new FutureTask<>(() -> "plain");
            FutureTask<String> bad = new FutureTask<>(() -> {
                throw failure;
            });
            Future<String> succeeding = service.relay(good);
            Future<String> failing = service.relay(bad);
            good.run();
            bad.run();

            assertThat(succeeding.get()).isEqualTo("plain");
            assertThatThrownBy(failing::get).cause().isSameAs(failure);
        });
    }

    @ParameterizedTest
    @MethodSource("failures")
    void failureOfAVoidMethodReachesTheHandlerOnceInTheCallersContext(Throwable failure) {
        RecordingHandler handler = new RecordingHandler();
        runner.withBean(RecordingHandler.class, () -> handler).run(context -> {
            try (var _ = MDC.putCloseable("request", "r1")) {
                context.getBean(Service.class).failQuietly(failure, "x");
            }
        });
        assertThat(handler.reports)
                .containsExactly(new RecordingHandler.Report(failure, "failQuietly", List.of(failure, "x"), "r1"));
    }

    @Test
    void handlerOfAnAsyncConfigurerIsUsed() {
        RecordingHandler handler = new RecordingHandler();
        runner.withBean(AsyncConfigurer.class, () -> new AsyncConfigurer() {
                    @Override
                    public AsyncUncaughtExceptionHandler getAsyncUncaughtExceptionHandler() {
                        return handler;
                    }
                })
                .run(context -> {
                    context.getBean(Service.class).failQuietly(new IOException(), "x");
                    assertThat(handler.next().method()).isEqualTo("failQuietly");
                });
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void defaultHandlerLogsTheMethodButNotItsArguments(CapturedOutput output) {
        runner.run(context -> context.getBean(Service.class).failQuietly(new IOException("disk full"), "hunter2"));
        assertThat(output).contains("Service.failQuietly failed", "disk full").doesNotContain("hunter2");
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void handlerThatThrowsDoesNotHideTheFailure(CapturedOutput output) {
        runner.withBean(AsyncUncaughtExceptionHandler.class, () -> (_, _, _) -> {
                    throw new IllegalStateException("broken handler");
                })
                .run(context -> context.getBean(Service.class).failQuietly(new IOException("disk full"), "x"));
        assertThat(output).contains("broken handler", "disk full");
    }

    @Test
    void timeoutFailsTheFutureAndEndsTheBody() {
        runner.run(context -> {
            Fiber<String> slow = context.getBean(Service.class).slow();
            assertThatThrownBy(slow::get).hasCauseInstanceOf(TimeoutException.class);
            assertThat(slow.terminated()).succeedsWithin(PATIENCE);
        });
    }

    @Test
    void timeoutOfAVoidMethodIsReportedAsSuch() {
        RecordingHandler handler = new RecordingHandler();
        runner.withBean(RecordingHandler.class, () -> handler)
                .run(context -> context.getBean(Service.class).slowQuietly());
        assertThat(handler.reports)
                .singleElement()
                .satisfies(report -> assertThat(report.failure()).isInstanceOf(TimeoutException.class));
    }

    @Test
    void callBeyondCapacityThrowsAtTheCallerAndAcceptedCallsFinish() {
        runner.withPropertyValues("fiber.schedulers.default.capacity=2").run(context -> {
            Service service = context.getBean(Service.class);
            CompletableFuture<Void> gate = new CompletableFuture<>();
            List<CompletableFuture<String>> accepted = List.of(service.after(gate), service.after(gate));

            assertThatExceptionOfType(RejectedExecutionException.class).isThrownBy(service::fiber);
            gate.complete(null);
            assertThat(accepted).extracting(CompletableFuture::join).containsExactly("default", "default");
        });
    }

    @Test
    void disabledStarterLeavesTheCallOnTheCaller() {
        runner.withPropertyValues("fiber.enabled=false", "fiber.nonsense=1").run(context -> {
            assertThat(context).doesNotHaveBean(FiberManager.class).doesNotHaveBean(FiberAsyncAspect.class);
            assertThat(context.getBean(Service.class).fiber().get()).isEqualTo("caller");
        });
    }
}
