package io.fiberboot.annotation;

import static io.fiberboot.annotation.Contexts.fibers;
import static io.fiberboot.annotation.Contexts.here;
import static io.fiberboot.annotation.Contexts.where;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Beans for which no subclass can stand in. */
class InterfaceProxyTest {

    interface Locator {
        Fiber<String> locate();
    }

    record Recorded() implements Locator {
        @Override
        @FiberAsync
        public Fiber<String> locate() {
            return here();
        }
    }

    @FiberAsync
    record AnnotatedRecord(FiberManager dependency) implements Locator {
        @Override
        public Fiber<String> locate() {
            return here();
        }
    }

    static sealed class Sealed implements Locator {
        @Override
        @FiberAsync
        public Fiber<String> locate() {
            return here();
        }
    }

    static final class Final extends Sealed {}

    static class FinalMethod implements Locator {
        @Override
        @FiberAsync
        public final Fiber<String> locate() {
            return here();
        }
    }

    static class PrivateConstructor implements Locator {
        private PrivateConstructor() {}

        @Override
        @FiberAsync
        public Fiber<String> locate() {
            return here();
        }
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                Recorded.class,
                AnnotatedRecord.class,
                Sealed.class,
                Final.class,
                FinalMethod.class,
                PrivateConstructor.class
            })
    void beanRunsOnAFiberBehindItsInterface(Class<?> type) {
        fibers().withBean(type)
                .run(context -> assertThat(
                                context.getBean(Locator.class).locate().get())
                        .isEqualTo("default"));
    }

    static class FinalGetter implements Locator, Supplier<String> {
        private final String name = String.valueOf("set");

        @Override
        @FiberAsync
        public Fiber<String> locate() {
            return here();
        }

        @Override
        public final String get() {
            return name;
        }
    }

    @Test
    void finalMethodWithoutTheAnnotationStillSeesItsFields() {
        fibers().withBean(FinalGetter.class).run(context -> {
            Locator locator = context.getBean(Locator.class);
            assertThat(locator.locate().get()).isEqualTo("default");
            assertThat(((Supplier<?>) locator).get()).isEqualTo("set");
        });
    }

    record TransactionalRecord() implements Locator {
        @Override
        @FiberAsync
        @Transactional
        public Fiber<String> locate() {
            return Fiber.completed(where() + " " + TransactionSynchronizationManager.isActualTransactionActive());
        }
    }

    @Test
    void proxyThatOtherAdviceHasMadeIsShared() {
        fibers().withPropertyValues("spring.aop.proxy-target-class=false")
                .withUserConfiguration(Contexts.Database.class)
                .withBean(TransactionalRecord.class)
                .run(context -> assertThat(
                                context.getBean(Locator.class).locate().get())
                        .isEqualTo("default true"));
    }

    record Ticking(CompletableFuture<String> place) implements Runnable {
        @Override
        @FiberAsync
        @Scheduled(initialDelay = 0)
        public void run() {
            place.complete(where());
        }
    }

    @Test
    void schedulerCallsTheProxy() {
        CompletableFuture<String> place = new CompletableFuture<>();
        fibers().withUserConfiguration(WiringTest.Scheduling.class)
                .withBean(Ticking.class, place)
                .run(_ -> assertThat(place.get()).isEqualTo("default"));
    }
}
