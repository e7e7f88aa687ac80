package io.fiberboot.annotation;

import static io.fiberboot.annotation.Contexts.fibers;
import static io.fiberboot.annotation.Contexts.where;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.scheduler.CurrentScheduler;
import io.fiberboot.scheduler.SchedulerPolicy;
import io.fiberboot.testing.Gate;
import io.micrometer.context.ContextRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.slf4j.MDC;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.core.Ordered;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.ContextPropagatingTaskDecorator;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.concurrent.DelegatingSecurityContextRunnable;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextImpl;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

class CallerContextTest {
    private final ApplicationContextRunner runner =
            fibers().withBean(Service.class).withPropertyValues("fiber.schedulers.default.threads=1");
    private final List<String> events = new CopyOnWriteArrayList<>();

    static class Service {
        @FiberAsync
        public <T> Fiber<T> ask(Callable<T> question) throws Exception {
            return Fiber.completed(question.call());
        }
    }

    @AfterEach
    void clear() {
        MDC.clear();
        LocaleContextHolder.resetLocaleContext();
        SecurityContextHolder.clearContext();
        RequestContextHolder.resetRequestAttributes();
    }

    @Test
    void mdcIsCapturedAtTheCall() {
        runner.run(context -> {
            Gate busy = Gate.hold(context.getBean(FiberManager.class));
            MDC.put("request", "first");
            Fiber<String> seen = context.getBean(Service.class).ask(() -> MDC.get("request"));
            MDC.put("request", "second");
            busy.close();
            assertThat(seen.get()).isEqualTo("first");
        });
    }

    @Test
    void authenticationArrivesInANewContextAndSurvivesALogout() {
        runner.run(context -> {
            Gate busy = Gate.hold(context.getBean(FiberManager.class));
            Authentication alice = new TestingAuthenticationToken("alice", "");
            SecurityContext callers = SecurityContextHolder.getContext();
            callers.setAuthentication(alice);
            Fiber<SecurityContext> seen = context.getBean(Service.class).ask(SecurityContextHolder::getContext);
            callers.setAuthentication(null);
            busy.close();

            assertThat(seen.get()).isNotSameAs(callers);
            assertThat(seen.get().getAuthentication()).isSameAs(alice);
        });
    }

    static Stream<TaskDecorator> decoratorsThatCarryTheCallersOwnContext() {
        return Stream.of(new ContextPropagatingTaskDecorator(), DelegatingSecurityContextRunnable::new);
    }

    @ParameterizedTest
    @MethodSource("decoratorsThatCarryTheCallersOwnContext")
    void decoratorCannotShareTheCallersSecurityContext(TaskDecorator decorator) {
        runner.withBean(TaskDecorator.class, () -> decorator).run(context -> {
            Gate busy = Gate.hold(context.getBean(FiberManager.class));
            Authentication alice = new TestingAuthenticationToken("alice", "");
            SecurityContext callers = SecurityContextHolder.getContext();
            callers.setAuthentication(alice);
            List<Future<SecurityContext>> seen = askEveryWay(context, SecurityContextHolder::getContext);
            assertThat(SecurityContextHolder.getContext()).isSameAs(callers);
            callers.setAuthentication(null);
            busy.close();

            assertThat(seen).allSatisfy(answer -> {
                assertThat(answer.get()).isNotSameAs(callers);
                assertThat(answer.get().getAuthentication()).isSameAs(alice);
            });
        });
    }

    @Test
    void decoratorMayChooseAnotherAuthentication() {
        SecurityContext system = new SecurityContextImpl(new TestingAuthenticationToken("system", ""));
        runner.withBean(TaskDecorator.class, () -> task -> new DelegatingSecurityContextRunnable(task, system))
                .run(context -> {
                    SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken("alice", ""));
                    assertThat(askEveryWay(context, SecurityContextHolder::getContext))
                            .allSatisfy(answer -> assertThat(answer.get()).isSameAs(system));
                });
    }

    @Test
    void localeIsReadAtTheCallAndNotFromARecycledRequest() {
        runner.run(context -> {
            Gate busy = Gate.hold(context.getBean(FiberManager.class));
            MockHttpServletRequest request = new MockHttpServletRequest();
            request.addPreferredLocale(Locale.ITALY);
            LocaleContextHolder.setLocaleContext(request::getLocale);
            List<Future<Locale>> seen = askEveryWay(context, LocaleContextHolder::getLocale);
            request.addPreferredLocale(Locale.KOREA);
            busy.close();
            assertThat(seen).allSatisfy(answer -> assertThat(answer.get()).isEqualTo(Locale.ITALY));
        });
    }

    @Test
    void timeZoneTravelsWithTheLocale() {
        runner.run(context -> {
            TimeZone zone = TimeZone.getTimeZone("Pacific/Chatham");
            LocaleContextHolder.setTimeZone(zone);
            assertThat(askEveryWay(context, LocaleContextHolder::getTimeZone))
                    .allSatisfy(answer -> assertThat(answer.get()).isEqualTo(zone));
        });
    }

    private static <T> List<Future<T>> askEveryWay(ApplicationContext context, Supplier<T> question) throws Exception {
        AsyncTaskExecutor executor = context.getBean("defaultFiberExecutor", AsyncTaskExecutor.class);
        return List.of(
                context.getBean(Service.class).ask(question::get),
                executor.submit(question::get),
                CompletableFuture.supplyAsync(question, executor));
    }

    @Test
    void currentObservationReachesTheFiber() {
        runner.run(context -> {
            ObservationRegistry registry = ObservationRegistry.create();
            registry.observationConfig().observationHandler(_ -> true);
            Observation request = Observation.start("request", registry);
            try (var _ = request.openScope()) {
                assertThat(context.getBean(Service.class)
                                .ask(registry::getCurrentObservation)
                                .get())
                        .isSameAs(request);
            }
        });
    }

    @Test
    void accessorThatTheApplicationRegistersApplies() {
        runner.run(context -> {
            ContextRegistry.getInstance().registerThreadLocalAccessor("tenant", TENANT);
            try {
                TENANT.set("acme");
                assertThat(context.getBean(Service.class).ask(TENANT::get).get())
                        .isEqualTo("acme");
            } finally {
                TENANT.remove();
                ContextRegistry.getInstance().removeThreadLocalAccessor("tenant");
            }
        });
    }

    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();

    @Test
    void nothingLeaksToTheNextFiber() {
        runner.run(context -> {
            Service service = context.getBean(Service.class);
            service.ask(() -> {
                        MDC.put("request", "stale");
                        SecurityContextHolder.getContext()
                                .setAuthentication(new TestingAuthenticationToken("mallory", ""));
                        return null;
                    })
                    .get();
            assertThat(service.ask(() -> MDC.get("request")).get()).isNull();
            assertThat(service.ask(() -> SecurityContextHolder.getContext().getAuthentication())
                            .get())
                    .isNull();
        });
    }

    @Test
    void requestScopeDoesNotTravel() {
        runner.run(context -> {
            RequestContextHolder.setRequestAttributes(new ServletRequestAttributes(new MockHttpServletRequest()), true);
            assertThat(context.getBean(Service.class)
                            .ask(RequestContextHolder::getRequestAttributes)
                            .get())
                    .isNull();
        });
    }

    private record Recording(String name, int order, List<String> events) implements TaskDecorator, Ordered {
        @Override
        public Runnable decorate(Runnable task) {
            events.add(name + " decorates on " + where());
            return () -> {
                events.add(name + " runs in " + MDC.get("request"));
                task.run();
            };
        }

        @Override
        public int getOrder() {
            return order;
        }
    }

    @Test
    void everyDecoratorAppliesOnceInTheOrderOfACompositeAndInsideTheContext() {
        runner.withBean("second", TaskDecorator.class, () -> new Recording("second", 2, events))
                .withBean("first", TaskDecorator.class, () -> new Recording("first", 1, events))
                .run(context -> {
                    MDC.put("request", "r1");
                    context.getBean(Service.class)
                            .ask(() -> {
                                ThisFiber.yieldNow();
                                return events.add("body");
                            })
                            .get();
                    assertThat(events)
                            .containsExactly(
                                    "first decorates on caller",
                                    "second decorates on caller",
                                    "second runs in r1",
                                    "first runs in r1",
                                    "body");
                    assertThat(context.getBeansOfType(TaskDecorator.class)).containsOnlyKeys("first", "second");
                });
    }

    @Test
    void schedulerThatTheApplicationCreatedGetsTheContextOnceAndKeepsItsDecorator() {
        runner.withBean(TaskDecorator.class, () -> new Recording("bean", 0, events))
                .run(context -> {
                    CurrentScheduler.create(SchedulerPolicy.builder()
                            .name("own")
                            .threads(1)
                            .decorator(new Recording("policy", 0, events)::decorate)
                            .build());
                    try {
                        MDC.put("request", "r1");
                        assertThat(context.getBean(Service.class)
                                        .ask(Contexts::where)
                                        .get())
                                .isEqualTo("own");
                    } finally {
                        CurrentScheduler.detach();
                    }
                    assertThat(events)
                            .filteredOn(event -> event.contains("runs"))
                            .containsExactly("bean runs in r1", "policy runs in r1");
                });
    }

    @Test
    void managerAndExecutorBeansCarryTheContextOnce() {
        runner.withBean(TaskDecorator.class, () -> new Recording("bean", 0, events))
                .run(context -> {
                    AsyncTaskExecutor executor = context.getBean("defaultFiberExecutor", AsyncTaskExecutor.class);
                    MDC.put("request", "r1");
                    context.getBean(FiberManager.class).spawn(() -> {}).get();
                    executor.submit(() -> {}).get();
                    CompletableFuture.runAsync(() -> {}, executor).get();
                    assertThat(events)
                            .filteredOn(event -> event.contains("runs"))
                            .hasSize(3)
                            .containsOnly("bean runs in r1");
                });
    }
}
