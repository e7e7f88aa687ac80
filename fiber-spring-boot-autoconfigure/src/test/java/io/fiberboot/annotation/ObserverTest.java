package io.fiberboot.annotation;

import static io.fiberboot.annotation.Contexts.fibers;
import static io.fiberboot.annotation.Contexts.here;
import static io.fiberboot.annotation.Contexts.where;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.internal.aop.FiberAsyncObserver;
import io.fiberboot.internal.support.Body;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class ObserverTest {
    private final List<String> events = new CopyOnWriteArrayList<>();
    private final ApplicationContextRunner runner = fibers().withBean(Service.class)
            .withBean(FiberAsyncObserver.class, () -> this::watch)
            .withPropertyValues(
                    "fiber.schedulers.default.groups.one.max-concurrency=1",
                    "fiber.schedulers.default.groups.one.queue-capacity=1");

    static class Service {
        @FiberAsync(group = "one", priority = 3)
        public Fiber<String> work(Runnable work) {
            work.run();
            return here();
        }
    }

    private FiberAsyncObserver.Watch watch(FiberAsyncObserver.Call call) {
        events.add(String.join(
                " ",
                where(),
                call.targetClass().getSimpleName(),
                call.method().getName(),
                call.scheduler(),
                call.group(),
                "" + call.priority()));
        return new FiberAsyncObserver.Watch() {
            @Override
            public Object around(Body body) throws Throwable {
                events.add("around on " + where() + " in " + MDC.get("request"));
                return body.run();
            }

            @Override
            public void ended(Throwable failure) {
                events.add("ended "
                        + (failure == null ? "well" : failure.getClass().getSimpleName()));
            }
        };
    }

    @Test
    void observerIsToldOnTheCallerAndWrapsTheBodyInsideTheContext() {
        runner.run(context -> {
            try (var _ = MDC.putCloseable("request", "r1")) {
                context.getBean(Service.class).work(() -> events.add("body")).get();
            }
        });
        assertThat(events)
                .containsExactly("caller Service work default one 3", "around on default in r1", "body", "ended well");
    }

    @Test
    void everyCallEndsOnceEvenIfRefusedOrCancelled() {
        runner.run(context -> {
            Service service = context.getBean(Service.class);
            CompletableFuture<Void> gate = new CompletableFuture<>();
            service.work(gate::join);
            Fiber<String> waiting = service.work(() -> {});
            assertThatExceptionOfType(RejectedExecutionException.class).isThrownBy(() -> service.work(() -> {}));
            waiting.cancel(true);
            gate.completeExceptionally(new IOException());
        });
        assertThat(events)
                .filteredOn(event -> event.startsWith("ended"))
                .containsExactly(
                        "ended FiberRejectedException", "ended CancellationException", "ended CompletionException");
    }

    @Test
    void observerThatThrowsDoesNotLoseTheCall() {
        runner.withBean("broken", FiberAsyncObserver.class, () -> _ -> {
                    throw new IllegalStateException("broken observer");
                })
                .run(context -> assertThat(
                                context.getBean(Service.class).work(() -> {}).get())
                        .isEqualTo("default"));
    }
}
