package io.fiberboot.autoconfigure;

import io.fiberboot.fiber.FiberManager;
import io.fiberboot.internal.support.Spelling;
import io.fiberboot.scheduler.Scheduler;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.util.StringUtils;

/** The three beans of a scheduler, and how their names follow from its name. */
enum BeanKind {
    SCHEDULER("FiberScheduler", Scheduler.class, "createScheduler"),
    MANAGER("FiberManager", FiberManager.class, "managerOf"),
    EXECUTOR("FiberExecutor", AsyncTaskExecutor.class, "createExecutor");

    final String suffix;
    final Class<?> type;

    /** The method of {@link SchedulerFactory} that makes the bean. */
    final String factoryMethod;

    BeanKind(String suffix, Class<?> type, String factoryMethod) {
        this.suffix = suffix;
        this.type = type;
        this.factoryMethod = factoryMethod;
    }

    /** Returns, for example, {@code nightBatchFiberManager} for {@code night-batch}. */
    String beanName(String scheduler) {
        String camelCase = Arrays.stream(scheduler.split("[^\\p{L}\\p{N}]+"))
                .map(word -> word.equals(word.toUpperCase(Locale.ROOT)) ? word.toLowerCase(Locale.ROOT) : word)
                .map(StringUtils::capitalize)
                .collect(Collectors.joining());
        return StringUtils.uncapitalize(camelCase) + suffix;
    }

    /** Tells whether the bean's name is that of a scheduler followed by the suffix. */
    boolean followsConvention(String beanName) {
        return beanName.endsWith(suffix) && beanName.length() > suffix.length();
    }

    /** Returns the name by which annotations refer to the bean. */
    String schedulerName(String beanName) {
        return followsConvention(beanName) ? beanName.substring(0, beanName.length() - suffix.length()) : beanName;
    }

    /** Returns the names of the context's singletons of this kind, without creating any. */
    List<String> beanNames(ListableBeanFactory beans) {
        return List.of(beans.getBeanNamesForType(type, false, false));
    }

    /** Returns the name of the scheduler's bean of this kind, however it is spelt. */
    Optional<String> find(String scheduler, ListableBeanFactory beans) {
        return Spelling.find(beanName(scheduler), beanNames(beans));
    }
}
