package io.fiberboot.annotation;

import static io.fiberboot.annotation.Contexts.fibers;
import static io.fiberboot.testing.Managers.awaitState;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberState;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.interceptor.AsyncUncaughtExceptionHandler;

/** Beans of the application's own that the starter has to live with. */
class ApplicationBeansTest {
    public interface Repository {
        @FiberAsync
        CompletableFuture<String> find();
    }

    public interface MistakenRepository {
        @FiberAsync(scheduler = "nowhere")
        CompletableFuture<String> find();
    }

    /** As Spring Data makes them: advice implements the interface, and the target knows nothing of it. */
    private static <T> T adviceOnly(Class<T> type) {
        ProxyFactory factory = new ProxyFactory(new ArrayList<String>());
        factory.setInterfaces(type);
        factory.addAdvice((MethodInterceptor)
                call -> call.getMethod().getName().equals("find") ? Contexts.here() : call.proceed());
        return type.cast(factory.getProxy());
    }

    @Test
    void interfaceThatOnlyAProxyImplementsRunsOnAFiber() {
        Repository bare = (Repository) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Repository.class},
                (_, method, arguments) ->
                        method.getName().equals("find") ? Contexts.here() : method.invoke(this, arguments));
        for (Repository repository : List.of(bare, adviceOnly(Repository.class))) {
            fibers().withBean(Repository.class, () -> repository)
                    .run(context -> assertThat(
                                    context.getBean(Repository.class).find().get())
                            .isEqualTo("default"));
        }
    }

    @Test
    void mistakeOnSuchAnInterfaceStopsStartUp() {
        fibers().withBean(MistakenRepository.class, () -> adviceOnly(MistakenRepository.class))
                .run(context -> assertThat(context).getFailure().hasMessageContaining("nowhere"));
    }

    @Test
    void twoExceptionHandlersDoNotStopStartUp() {
        fibers().withBean("first", AsyncUncaughtExceptionHandler.class, RecordingHandler::new)
                .withBean("second", AsyncUncaughtExceptionHandler.class, RecordingHandler::new)
                .run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void ownManagerKeepsItsDecoratorAndCannotHangTheShutdown() {
        AtomicInteger decorated = new AtomicInteger();
        CompletableFuture<Void> release = new CompletableFuture<>();
        FiberManager manager = FiberManager.builder(RoundRobin.factory())
                .decorator(body -> {
                    decorated.incrementAndGet();
                    return body;
                })
                .build();
        fibers().withPropertyValues("fiber.shutdown-timeout=1ms")
                .withBean("defaultFiberManager", FiberManager.class, () -> manager)
                .withBean(Repository.class, () -> adviceOnly(Repository.class))
                .run(context -> {
                    context.getBean(Repository.class).find().get();
                    assertThat(decorated).hasValue(1);
                    awaitState(manager.spawn(release::join), FiberState.BLOCKED);
                });
        assertThat(manager.isTerminated()).isTrue();
        release.complete(null);
    }
}
