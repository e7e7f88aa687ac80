package io.fiberboot.annotation;

import static io.fiberboot.annotation.Contexts.fibers;
import static io.fiberboot.annotation.Contexts.here;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.scheduler.CurrentScheduler;
import io.fiberboot.scheduler.GroupLimits;
import io.fiberboot.scheduler.ScheduleGroup;
import io.fiberboot.scheduler.Scheduler;
import io.fiberboot.scheduler.SchedulerPolicy;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;

class RoutingTest {
    private final ApplicationContextRunner runner = fibers().withBean(Service.class)
            .withPropertyValues(
                    "fiber.schedulers.night-batch.threads=1",
                    "fiber.schedulers.night-batch.groups.reports.max-concurrency=1",
                    "fiber.schedulers.night-batch.groups.exports.max-concurrency=1",
                    "fiber.schedulers.default.groups.exports.max-concurrency=1",
                    "fiber.schedulers.default.groups.exports.queue-capacity=2",
                    "fiber.schedulers.default.groups.mail.max-concurrency=1",
                    "fiber.schedulers.default.groups.mail.max-wait=20ms");

    static class Service {
        @FiberAsync
        public Fiber<String> anywhere() {
            return here();
        }

        @FiberAsync("NightBatch")
        public Fiber<String> inBatch(Callable<String> work) throws Exception {
            return Fiber.completed(work.call());
        }

        @FiberAsync(scheduler = "${target:default}")
        public Fiber<String> named() {
            return here();
        }

        @FiberAsync(group = "exports", priorityExpression = "#priority")
        public Fiber<String> export(int priority, Runnable work) {
            work.run();
            return here();
        }

        @FiberAsync(group = "Reports")
        public Fiber<String> report() {
            return here();
        }

        @FiberAsync(group = "mail")
        public void mail(Runnable work) {
            work.run();
        }
    }

    @Test
    void callThatNamesNoSchedulerFollowsTheCallingFiber() {
        runner.run(context -> {
            Service service = context.getBean(Service.class);
            assertThat(service.inBatch(() -> service.anywhere().get()).get()).isEqualTo("night-batch");
            assertThat(service.inBatch(() -> service.named().get()).get()).isEqualTo("default");
        });
    }

    @Test
    void callFollowsAnAttachedSchedulerAndAttachesNothingItself() {
        runner.run(context -> {
            Service service = context.getBean(Service.class);
            try (var _ =
                    context.getBean("nightBatchFiberScheduler", Scheduler.class).attach()) {
                assertThat(service.anywhere().get()).isEqualTo("night-batch");
            }
            assertThat(service.anywhere().get()).isEqualTo("default");
            assertThat(CurrentScheduler.find()).isEmpty();
        });
    }

    @Test
    void groupOfTheCallersSchedulerIsPreferred() {
        runner.run(context -> {
            Service service = context.getBean(Service.class);
            assertThat(service.export(0, () -> {}).get()).isEqualTo("default");
            assertThat(service.inBatch(() -> service.export(0, () -> {}).get()).get())
                    .isEqualTo("night-batch");
        });
    }

    @Test
    void callLeavesASchedulerThatLacksItsGroup() {
        runner.run(context -> {
            Service service = context.getBean(Service.class);
            CurrentScheduler.create(
                    SchedulerPolicy.builder().name("own").threads(1).build());
            try {
                assertThat(service.anywhere().get()).isEqualTo("own");
                Fiber<String> report = service.report();
                assertThat(report.get()).isEqualTo("night-batch");
                assertThat(report.group()).isEqualTo("reports");
            } finally {
                CurrentScheduler.detach();
            }
        });
    }

    @Test
    void groupAdmitsByPriorityAndRefusesBeyondItsQueueUnlessTheCallOutranksIt() {
        runner.run(context -> {
            Service service = context.getBean(Service.class);
            List<String> order = new CopyOnWriteArrayList<>();
            CompletableFuture<Void> gate = new CompletableFuture<>();
            service.export(0, gate::join);
            Fiber<String> low = service.export(1, () -> order.add("low"));
            service.export(2, () -> order.add("high"));

            assertThatExceptionOfType(RejectedExecutionException.class)
                    .isThrownBy(() -> service.export(1, () -> {}))
                    .withMessageContaining("exports");
            service.export(3, () -> order.add("highest"));
            gate.complete(null);
            low.get();
            assertThat(order).containsExactly("highest", "high", "low");
        });
    }

    @Test
    void cancelRemovesAWaitingCall() {
        runner.run(context -> {
            Service service = context.getBean(Service.class);
            AtomicBoolean ran = new AtomicBoolean();
            CompletableFuture<Void> gate = new CompletableFuture<>();
            service.export(0, gate::join);

            assertThat(service.export(1, () -> ran.set(true)).cancel(true)).isTrue();
            assertThat(context.getBean(Scheduler.class)
                            .group("exports")
                            .orElseThrow()
                            .waiting())
                    .isZero();
            gate.complete(null);
            service.export(0, () -> {}).get();
            assertThat(ran).isFalse();
        });
    }

    @Test
    void expiredVoidCallReachesTheHandler() {
        runner.withBean(RecordingHandler.class).run(context -> {
            Service service = context.getBean(Service.class);
            CompletableFuture<Void> gate = new CompletableFuture<>();
            service.mail(gate::join);
            service.mail(() -> {});

            assertThat(context.getBean(RecordingHandler.class).next().failure())
                    .isInstanceOf(FiberRejectedException.class)
                    .hasMessageContaining("mail");
            gate.complete(null);
        });
    }

    static class Importer {
        @FiberAsync(group = "imports")
        public Fiber<String> run() {
            return here();
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class GroupFromCode {
        @Bean
        @Lazy
        ScheduleGroup imports(Scheduler scheduler) {
            return scheduler.createScheduleGroup("imports", GroupLimits.of(2));
        }
    }

    @Test
    void groupMayComeFromALazyBean() {
        fibers().withUserConfiguration(GroupFromCode.class)
                .withBean(Importer.class)
                .run(context -> assertThat(context.getBean(Importer.class).run().group())
                        .isEqualTo("imports"));
    }

    @Test
    void groupOfSeveralSchedulersButNotTheDefaultIsAmbiguous() {
        fibers().withPropertyValues("fiber.schedulers.a.groups.imports=", "fiber.schedulers.b.groups.imports=")
                .withBean(Importer.class)
                .run(context ->
                        assertThat(context).getFailure().hasMessageContainingAll("Importer.run()", "several", "a, b"));
    }
}
