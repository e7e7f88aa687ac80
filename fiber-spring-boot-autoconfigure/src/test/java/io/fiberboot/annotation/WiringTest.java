package io.fiberboot.annotation;

import static io.fiberboot.annotation.Contexts.fibers;
import static io.fiberboot.annotation.Contexts.here;
import static io.fiberboot.annotation.Contexts.where;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.aspectj.lang.JoinPoint;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.annotation.Before;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.context.event.EventListener;
import org.springframework.core.Ordered;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AliasFor;
import org.springframework.core.annotation.Order;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

class WiringTest {

    interface Locator {
        Fiber<String> locate();
    }

    static class Plain implements Locator {
        @Override
        @FiberAsync
        public Fiber<String> locate() {
            return here();
        }
    }

    interface AnnotatedMethod<T> {
        @FiberAsync(priorityExpression = "#declared.length()")
        Fiber<String> locate(T declared);
    }

    static class OfAnnotatedMethod implements AnnotatedMethod<String> {
        @Override
        public Fiber<String> locate(String renamed) {
            return here();
        }
    }

    @FiberAsync
    interface AnnotatedInterface extends Locator {}

    static class OfAnnotatedInterface implements AnnotatedInterface {
        @Override
        public Fiber<String> locate() {
            return here();
        }

        public String notInTheInterface() {
            return where();
        }
    }

    private static void assertOnFiber(Locator locator) {
        assertThat(locator.locate().join()).isEqualTo("default");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void bothProxyKindsFindTheAnnotationOnAClassOrAnInterface(boolean proxyTargetClass) {
        fibers().withPropertyValues("spring.aop.proxy-target-class=" + proxyTargetClass)
                .withBean("plain", Plain.class)
                .withBean(OfAnnotatedMethod.class)
                .withBean(OfAnnotatedInterface.class)
                .run(context -> {
                    assertThat(AopUtils.isCglibProxy(context.getBean("plain"))).isEqualTo(proxyTargetClass);
                    assertOnFiber(context.getBean("plain", Locator.class));
                    assertOnFiber(context.getBean(AnnotatedInterface.class));
                    AnnotatedMethod<String> generic = context.<AnnotatedMethod<String>>getBeanProvider(
                                    ResolvableType.forClass(AnnotatedMethod.class))
                            .getObject();
                    Fiber<String> fiber = generic.locate("abc");
                    assertThat(fiber.get()).isEqualTo("default");
                    assertThat(fiber.properties().getPriority()).isEqualTo(3);
                });
    }

    @Test
    void needsNoAutoProxyingFromSpringBoot() {
        fibers().withPropertyValues("spring.aop.auto=false")
                .withBean(Plain.class)
                .run(context -> assertOnFiber(context.getBean(Locator.class)));
    }

    @Retention(RetentionPolicy.RUNTIME)
    @FiberAsync(priority = -10)
    @interface Bulk {
        @AliasFor(annotation = FiberAsync.class)
        String scheduler() default "";
    }

    @Bulk
    static class AnnotatedClass {
        public Fiber<String> inherited() {
            return here();
        }

        @Bulk(scheduler = "batch")
        public Fiber<String> own() {
            return here();
        }

        String helper() {
            return where();
        }

        @Override
        public String toString() {
            return where();
        }
    }

    @Test
    void composedAnnotationCoversAClassButNotItsHelpers() {
        fibers().withPropertyValues("fiber.schedulers.batch.threads=1")
                .withBean(AnnotatedClass.class)
                .run(context -> {
                    AnnotatedClass bean = context.getBean(AnnotatedClass.class);
                    assertThat(bean.inherited().properties().getPriority()).isEqualTo(-10);
                    assertThat(List.of(bean.inherited().get(), bean.own().get(), bean.helper(), bean.toString()))
                            .containsExactly("default", "batch", "caller", "caller");
                });
    }

    static class Circular extends Plain {
        @Autowired
        Partner partner;
    }

    static class Partner {
        @Autowired
        Circular circular;
    }

    @Test
    void circularReferenceGetsTheProxy() {
        fibers().withAllowCircularReferences(true)
                .withBean(Circular.class)
                .withBean(Partner.class)
                .run(context -> assertOnFiber(context.getBean(Partner.class).circular));
    }

    @Configuration(proxyBeanMethods = false)
    static class Unusual {
        @Bean
        @Lazy
        Plain lazy() {
            return new Plain();
        }

        @Bean
        @Scope("prototype")
        Plain prototype() {
            return new Plain();
        }

        @Bean
        @Scope(value = "prototype", proxyMode = ScopedProxyMode.TARGET_CLASS)
        Plain scoped() {
            return new Plain();
        }

        @Bean
        Locator lazilyInjected(@Lazy @Qualifier("lazy") Locator target) {
            return target;
        }

        @Bean
        Locator republished(@Qualifier("lazy") Locator target) {
            return target;
        }

        @Bean
        FactoryBean<Locator> made() {
            return new FactoryBean<>() {
                @Override
                public Locator getObject() {
                    return new Plain();
                }

                @Override
                public Class<?> getObjectType() {
                    return Locator.class;
                }
            };
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"lazy", "prototype", "scoped", "lazilyInjected", "republished", "made"})
    void unusualWiringGivesOneFiberForEachCall(String bean) {
        AtomicInteger calls = new AtomicInteger();
        fibers().withUserConfiguration(Unusual.class)
                .withBean(TaskDecorator.class, () -> task -> {
                    calls.incrementAndGet();
                    return task;
                })
                .run(context -> assertOnFiber(context.getBean(bean, Locator.class)));
        assertThat(calls).hasValue(1);
    }

    @Test
    void lazyInitializationStillChecksAndRuns() {
        ApplicationContextRunner lazy = fibers().withInitializer(context ->
                context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()));
        lazy.withBean(Plain.class).run(context -> assertOnFiber(context.getBean(Locator.class)));
        lazy.withBean(MistakeTest.UnknownGroup.class)
                .run(context -> assertThat(context).hasFailed());
        lazy.withPropertyValues("fiber.schedulers.default.algorithm=none")
                .run(context -> assertThat(context).hasFailed());
    }

    static class EarlyCaller {
        final String place;

        EarlyCaller(Locator locator) {
            place = locator.locate().join();
        }
    }

    @Test
    void methodMayBeCalledAndAwaitedWhileTheContextStarts() {
        fibers().withBean(Plain.class)
                .withBean(EarlyCaller.class)
                .run(context ->
                        assertThat(context.getBean(EarlyCaller.class).place).isEqualTo("default"));
    }

    @Aspect
    @Order(Ordered.HIGHEST_PRECEDENCE + 2)
    static class Auditor {
        final CompletableFuture<String> place = new CompletableFuture<>();

        @Before("execution(* locate()) && @annotation(annotation)")
        void audit(JoinPoint call, FiberAsync annotation) {
            place.complete(call.getSignature().getName() + " on " + where());
        }
    }

    @Test
    void earlyAspectJAdviceRunsOnTheFiber() {
        fibers().withBean(Plain.class).withBean(Auditor.class).run(context -> {
            assertOnFiber(context.getBean(Locator.class));
            assertThat(context.getBean(Auditor.class).place).isCompletedWithValue("locate on default");
        });
    }

    @Configuration(proxyBeanMethods = false)
    @EnableScheduling
    static class Scheduling {}

    static class Triggered {
        private final CompletableFuture<String> tick;

        Triggered(CompletableFuture<String> tick) {
            this.tick = tick;
        }

        @FiberAsync
        @EventListener
        public void on(Ping ping) {
            ping.place().complete(where());
        }

        @FiberAsync
        @Scheduled(initialDelay = 0)
        public void tick() {
            tick.complete(where());
        }
    }

    record Ping(CompletableFuture<String> place) {}

    @Test
    void eventListenersAndScheduledMethodsRunOnFibers() {
        CompletableFuture<String> tick = new CompletableFuture<>();
        fibers().withUserConfiguration(Scheduling.class)
                .withBean(Triggered.class, tick)
                .run(context -> {
                    Ping ping = new Ping(new CompletableFuture<>());
                    context.publishEvent(ping);
                    assertThat(ping.place().get()).isEqualTo("default");
                    assertThat(tick.get()).isEqualTo("default");
                });
    }

    @Test
    void childContextHasSchedulersOfItsOwn() {
        fibers().run(parent -> {
            fibers().withParent(parent).withBean(Plain.class).run(child -> {
                assertThat(child.getBean(FiberManager.class)).isNotSameAs(parent.getBean(FiberManager.class));
                assertOnFiber(child.getBean(Locator.class));
            });
            assertThat(parent.getBean(FiberManager.class).spawn(Contexts::where).get())
                    .isEqualTo("default");
        });
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void startUpWarnsOfNothing(CapturedOutput output) {
        fibers().withUserConfiguration(Contexts.Database.class, Scheduling.class)
                .withBean(Plain.class)
                .run(context -> assertThat(context).hasNotFailed());
        assertThat(output).doesNotContain("WARN", "not eligible");
    }
}
