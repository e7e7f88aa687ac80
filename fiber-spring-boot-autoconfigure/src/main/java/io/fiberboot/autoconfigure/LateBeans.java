package io.fiberboot.autoconfigure;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;

/** Finds the beans whose tasks end only when the bean is destroyed, and destroys them ahead of the others. */
record LateBeans(DefaultListableBeanFactory beans) {

    /** Has the step run when the lifecycle phases are over, before any bean is destroyed. */
    void beforeDestruction(DisposableBean step) {
        // What is registered last is destroyed first.
        beans.registerDisposableBean(LateBeans.class.getName(), step);
    }

    /** With {@code await-termination}, one of Spring's pools skips its lifecycle phase. Other executors have none. */
    List<String> runningExecutors() {
        return singletons(bean -> switch (bean) {
            case ExecutorConfigurationSupport pool -> pool.isRunning();
            case SimpleAsyncTaskExecutor executor -> executor.isActive();
            case ExecutorService executor -> !executor.isShutdown();
            case null, default -> false;
        });
    }

    /** Returns the beans that stop before the phase and have more to end when destroyed, as listener containers do. */
    List<String> stoppedBefore(int phase) {
        return singletons(bean ->
                bean instanceof DisposableBean && bean instanceof SmartLifecycle owner && owner.getPhase() > phase);
    }

    /** Destroys each bean as Spring would: after those that depend on it, and once. */
    void destroy(List<String> names) {
        names.reversed().forEach(beans::destroySingleton);
    }

    private List<String> singletons(Predicate<@Nullable Object> test) {
        return Arrays.stream(beans.getSingletonNames())
                .filter(name -> test.test(beans.getSingleton(name)))
                .toList();
    }
}
