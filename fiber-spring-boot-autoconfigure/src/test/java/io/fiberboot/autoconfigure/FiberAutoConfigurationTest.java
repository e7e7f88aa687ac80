package io.fiberboot.autoconfigure;

import static io.fiberboot.annotation.Contexts.fibers;
import static io.fiberboot.annotation.Contexts.here;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.annotation.Contexts;
import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.fiber.Algorithm;
import io.fiberboot.fiber.AlgorithmFactory;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.fiber.ThreadPriority;
import io.fiberboot.scheduler.GroupLimits;
import io.fiberboot.scheduler.ScheduleGroup;
import io.fiberboot.scheduler.Scheduler;
import io.fiberboot.scheduler.SchedulerPolicy;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Scope;
import org.springframework.core.io.support.SpringFactoriesLoader;
import org.springframework.core.task.AsyncTaskExecutor;

class FiberAutoConfigurationTest {

    static class Service {
        @FiberAsync
        public Fiber<String> locate() {
            return here();
        }
    }

    private static Scheduler ownScheduler() {
        return Scheduler.create(SchedulerPolicy.builder().name("own").threads(1).build());
    }

    @Test
    void defaultSchedulerExistsWithNoSettings() {
        fibers().run(context -> {
            SchedulerPolicy policy =
                    context.getBean("defaultFiberScheduler", Scheduler.class).policy();
            assertThat(policy.threads()).isEqualTo(Runtime.getRuntime().availableProcessors());
            assertThat(policy.capacity()).isEqualTo(100_000);
            assertThat(policy.algorithm().create(1)).singleElement().isInstanceOf(SharedWork.class);
            assertThat(context.getBean("defaultFiberManager"))
                    .isSameAs(context.getBean(Scheduler.class).manager());
            assertThat(context.getBean("defaultFiberExecutor")).isInstanceOf(AsyncTaskExecutor.class);
        });
    }

    @Test
    void everySettingReachesThePolicyAndTheDefaultIsPrimary() {
        String batch = "fiber.schedulers.night-batch.";
        fibers().withPropertyValues(
                        batch + "threads=3",
                        batch + "spare-threads=0",
                        batch + "capacity=7",
                        batch + "time-slice=5ms",
                        batch + "thread-priority=low",
                        batch + "groups.exports.max-concurrency=8",
                        batch + "groups.exports.queue-capacity=50",
                        batch + "groups.exports.max-wait=2m",
                        batch + "groups.free=")
                .run(context -> {
                    Scheduler scheduler = context.getBean("nightBatchFiberScheduler", Scheduler.class);
                    assertThat(scheduler.policy())
                            .extracting(
                                    SchedulerPolicy::threads,
                                    SchedulerPolicy::spareThreads,
                                    SchedulerPolicy::capacity,
                                    SchedulerPolicy::timeSlice,
                                    SchedulerPolicy::threadPriority)
                            .containsExactly(3, 0, 7, Duration.ofMillis(5), ThreadPriority.LOW);
                    assertThat(scheduler.groups())
                            .extracting(ScheduleGroup::limits)
                            .containsExactlyInAnyOrder(new GroupLimits(8, 50, Duration.ofMinutes(2)), GroupLimits.NONE);
                    assertThat(context.getBean("night-batchFiberManager")).isSameAs(scheduler.manager());
                    assertThat(context.getBean(FiberManager.class).name()).isEqualTo("default");
                    assertThat(context.getBean(FiberSchedulers.class).schedulers())
                            .containsOnlyKeys("default", "night-batch");
                });
    }

    @ParameterizedTest
    @CsvSource({
        "RoundRobin,RoundRobin",
        "round_robin,RoundRobin",
        "ROUND-ROBIN,RoundRobin",
        "sharedWork,SharedWork",
        "Work Stealing,WorkStealing"
    })
    void algorithmMayBeSpeltAnyWay(String spelling, String type) {
        fibers().withPropertyValues("fiber.schedulers.default.algorithm=" + spelling)
                .run(context -> assertThat(context.getBean(Scheduler.class)
                                .policy()
                                .algorithm()
                                .create(1)
                                .getFirst()
                                .getClass()
                                .getSimpleName())
                        .isEqualTo(type));
    }

    @Configuration(proxyBeanMethods = false)
    static class OwnAlgorithms {
        final AtomicInteger prototypes = new AtomicInteger();

        @Bean
        AlgorithmFactory myFactory() {
            return RoundRobin.factory();
        }

        @Bean
        @Scope("prototype")
        Algorithm myPrototype() {
            prototypes.incrementAndGet();
            return new RoundRobin();
        }

        @Bean
        Algorithm mySingleton() {
            return new RoundRobin();
        }
    }

    @Test
    void algorithmMayBeAFactoryAPrototypeOrASingleton() {
        fibers().withUserConfiguration(OwnAlgorithms.class)
                .withPropertyValues(
                        "fiber.schedulers.a.algorithm=myFactory",
                        "fiber.schedulers.b.algorithm=my-prototype",
                        "fiber.schedulers.b.threads=3",
                        "fiber.schedulers.c.algorithm=mySingleton")
                .run(context -> {
                    Map<String, Scheduler> schedulers =
                            context.getBean(FiberSchedulers.class).schedulers();
                    assertThat(schedulers.get("a").policy().algorithm()).isSameAs(context.getBean("myFactory"));
                    assertThat(context.getBean(OwnAlgorithms.class).prototypes).hasValue(3);
                    assertThat(schedulers.get("c").policy().threads()).isOne();
                    schedulers.forEach((name, scheduler) -> assertThat(
                                    scheduler.manager().spawn(Contexts::where).join())
                            .isEqualTo(name));
                });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            a.algorithm=fifo                                 | fiber.schedulers.a.algorithm = 'fifo'        | round-robin, shared-work, work-stealing, myFactory
            a.algorithm=mySingleton a.threads=2              | fiber.schedulers.a.threads = '2'             | prototype
            a.algorithm=mySingleton b.algorithm=mySingleton  | already serves the scheduler                 | prototype
            a.threads=0                                      | fiber.schedulers.a.threads = '0'             | 1 or more
            a.treads=2                                       | fiber.schedulers.a.treads = '2'              | spare-threads, thread-priority, threads
            """)
    void badSettingGivesAFailureAnalysis(String settings, String problem, String cure) {
        fibers().withUserConfiguration(OwnAlgorithms.class)
                .withPropertyValues(Pattern.compile(" ")
                        .splitAsStream(settings)
                        .map("fiber.schedulers."::concat)
                        .toArray(String[]::new))
                .run(context -> {
                    FailureAnalysis analysis = new FiberSetupFailureAnalyzer().analyze(context.getStartupFailure());
                    assertThat(analysis.getDescription()).contains(problem);
                    assertThat(analysis.getAction()).contains(cure);
                });
    }

    @Test
    void springBootFindsTheAutoConfigurationAndTheAnalyzer() {
        assertThat(ImportCandidates.load(AutoConfiguration.class, null).getCandidates())
                .contains(FiberAutoConfiguration.class.getName());
        assertThat(SpringFactoriesLoader.forDefaultResourceLocation()
                        .load(FailureAnalyzer.class, null, (_, _, _) -> {}))
                .hasAtLeastOneElementOfType(FiberSetupFailureAnalyzer.class);
    }

    @Test
    void ownSchedulerBeanReplacesOursAndEndsWithTheContext() {
        Scheduler own = ownScheduler();
        fibers().withBean("defaultFiberScheduler", Scheduler.class, () -> own)
                .withBean(Service.class)
                .run(context -> {
                    assertThat(context).getBean(Scheduler.class).isSameAs(own);
                    assertThat(context).getBean(FiberManager.class).isSameAs(own.manager());
                    assertThat(context.getBean(Service.class).locate().get()).isEqualTo("own");
                });
        assertThat(own.manager().isTerminated()).isTrue();
    }

    @Test
    void ownManagerBeanReplacesOurManagerAndScheduler() {
        fibers().withBean(
                        "defaultFiberManager",
                        FiberManager.class,
                        () -> FiberManager.builder(RoundRobin.factory())
                                .name("own")
                                .threads(1)
                                .build())
                .withBean(Service.class)
                .run(context -> {
                    assertThat(context).hasSingleBean(FiberManager.class).doesNotHaveBean(Scheduler.class);
                    assertThat(context.getBean(Service.class).locate().get()).isEqualTo("own");
                    assertThat(context.getBean("defaultFiberExecutor", AsyncTaskExecutor.class)
                                    .submit(Contexts::where)
                                    .get())
                            .isEqualTo("own");
                });
    }

    @Test
    void ownExecutorBeanReplacesOurs() {
        Executor own = Runnable::run;
        fibers().withBean("defaultFiberExecutor", Executor.class, () -> own)
                .run(context ->
                        assertThat(context).getBean("defaultFiberExecutor").isSameAs(own));
    }

    @Test
    void ownBeanOfAnotherNameWinsInjectionByTypeAndIsListed() {
        fibers().withBean("special", Scheduler.class, FiberAutoConfigurationTest::ownScheduler)
                .withBean(Service.class)
                .run(context -> {
                    assertThat(context.getBean(Scheduler.class)).isSameAs(context.getBean("special"));
                    assertThat(context.getBean(FiberSchedulers.class).schedulers())
                            .containsOnlyKeys("default", "special");
                    assertThat(context.getBean(Service.class).locate().get()).isEqualTo("default");
                });
    }

    @Test
    void ownBeanWithAConventionalNameAddsAScheduler() {
        fibers().withBean("mailFiberScheduler", Scheduler.class, FiberAutoConfigurationTest::ownScheduler)
                .run(context -> {
                    assertThat(context).hasBean("mailFiberManager").hasBean("mailFiberExecutor");
                    assertThat(context.getBean(Scheduler.class)).isSameAs(context.getBean("defaultFiberScheduler"));
                    assertThat(context.getBean(FiberSchedulers.class).schedulers())
                            .containsOnlyKeys("default", "mail");
                });
    }

    @Test
    void librariesThatAreOptionalMayBeAbsent() throws Exception {
        try (ForkedApplication application = ForkedApplication.startWithout(
                Pattern.compile("spring-(tx|jdbc|security)|slf4j|logback|aspectj|micrometer-core|actuator"),
                Bare.class)) {
            assertThat(application.awaitExit()).as(application.output()).isZero();
            assertThat(application.output()).contains("ran on default");
        }
    }

    static class Bare {
        @FiberAsync(afterCommit = true)
        public void run() {
            System.out.println("ran on " + ThisFiber.manager().orElseThrow().name());
        }

        public static void main(String[] arguments) {
            try (var context = new AnnotationConfigApplicationContext(Bare.class, FiberAutoConfiguration.class)) {
                context.getBean(Bare.class).run();
            }
        }
    }
}
