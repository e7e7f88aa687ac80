package io.fiberboot.autoconfigure;

import static io.fiberboot.annotation.Contexts.PATIENCE;
import static io.fiberboot.annotation.Contexts.fibers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.fiber.Fiber;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.core.OverridingClassLoader;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.util.ClassUtils;

/** Opens and closes contexts, each with a class loader of its own, and ends once nothing of them is left. */
public final class Redeployments {
    private Redeployments() {}

    /** Loaded again for each context. */
    public static class Service implements Supplier<Fiber<ClassLoader>> {
        @Override
        @FiberAsync(group = "one", timeout = "1h", priorityExpression = "1 + 1")
        public Fiber<ClassLoader> get() {
            return Fiber.completed(Thread.currentThread().getContextClassLoader());
        }
    }

    public static void main(String[] arguments) {
        // Spring Boot's binder keeps the loader that first used it, in a static converter.
        new Binder(new MapConfigurationPropertySource(Map.of("any", "1"))).bind("any", Integer.class);
        List<WeakReference<ClassLoader>> loaders =
                Stream.generate(Redeployments::deployOnce).limit(50).toList();
        await().pollInSameThread().atMost(PATIENCE).untilAsserted(() -> {
            System.gc();
            assertThat(threadNames()).noneMatch(name -> name.startsWith("fiber") || name.contains("redeployed"));
            assertThat(IntStream.range(0, loaders.size())
                            .filter(index -> !loaders.get(index).refersTo(null)))
                    .as("contexts whose loader is left")
                    .isEmpty();
        });
        System.out.println("collected " + loaders.size());
    }

    private static WeakReference<ClassLoader> deployOnce() {
        ClassLoader loader = new OverridingClassLoader(Redeployments.class.getClassLoader()) {
            @Override
            protected boolean isEligibleForOverriding(String name) {
                return name.equals(Service.class.getName()) || name.equals(Redeployments.class.getName());
            }
        };
        Class<?> service = ClassUtils.resolveClassName(Service.class.getName(), loader);
        fibers().withClassLoader(loader)
                .withPropertyValues("fiber.schedulers.redeployed.groups.one.max-concurrency=1")
                .withBean(service)
                .run(context -> {
                    Fiber<?> call = (Fiber<?>) ((Supplier<?>) context.getBean(service)).get();
                    assertThat(call.get()).isSameAs(loader).isSameAs(service.getClassLoader());
                    context.getBean("defaultFiberExecutor", AsyncTaskExecutor.class)
                            .submit(() -> {})
                            .get();
                    assertThat(threadNames()).anyMatch(name -> name.contains("redeployed"));
                });
        return new WeakReference<>(loader);
    }

    private static Stream<String> threadNames() {
        return Thread.getAllStackTraces().keySet().stream().map(Thread::getName);
    }
}
