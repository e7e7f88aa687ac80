package io.fiberboot.autoconfigure;

import static java.util.Objects.requireNonNullElse;

import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.autoconfigure.FiberConfigurationProperties.ExecutorProperties;
import io.fiberboot.autoconfigure.FiberConfigurationProperties.GroupProperties;
import io.fiberboot.autoconfigure.FiberConfigurationProperties.SchedulerProperties;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.internal.context.CallerContext;
import io.fiberboot.internal.declaration.SchedulerLookup;
import io.fiberboot.internal.support.FiberSetupException;
import io.fiberboot.internal.support.Spelling;
import io.fiberboot.scheduler.GroupLimits;
import io.fiberboot.scheduler.Scheduler;
import io.fiberboot.scheduler.SchedulerPolicy;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.task.AsyncTaskExecutor;

/** Makes the beans that {@link SchedulerRegistrar} defines, and releases its schedulers when the context is destroyed. */
final class SchedulerFactory implements DisposableBean {
    static final String BEAN_NAME = "fiberSchedulerFactory";

    private final FiberConfigurationProperties properties;
    private final CallerContext callerContext;
    private final ConfigurableListableBeanFactory beans;
    private final Algorithms algorithms;
    private final LongLivedTasks longLivedTasks = new LongLivedTasks();
    private final List<Scheduler> created = new CopyOnWriteArrayList<>();
    private final List<Scheduler> listed = new CopyOnWriteArrayList<>();

    SchedulerFactory(
            FiberConfigurationProperties properties,
            CallerContext callerContext,
            ConfigurableListableBeanFactory beans) {
        this.properties = properties;
        this.callerContext = callerContext;
        this.beans = beans;
        this.algorithms = new Algorithms(beans);
    }

    Scheduler createScheduler(String name) {
        SchedulerProperties settings = Spelling.find(
                        name, properties.schedulers().keySet())
                .map(properties.schedulers()::get)
                .orElseThrow(() -> changedSinceBuild("scheduler", name));
        Scheduler scheduler;
        try {
            scheduler = Scheduler.create(policy(name, settings));
        } catch (FiberSetupException e) {
            throw e;
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw new FiberSetupException(
                    "The scheduler '" + name + "' cannot start: " + e.getMessage(),
                    "See to that, or change the settings under fiber.schedulers." + name + ".",
                    e);
        }
        created.add(scheduler);
        settings.groups().forEach((group, limits) -> scheduler.createScheduleGroup(group, limits(limits)));
        return scheduler;
    }

    FiberManager managerOf(String name) {
        return scheduler(name)
                .map(Scheduler::manager)
                .or(() -> BeanKind.MANAGER.find(name, beans).map(bean -> beans.getBean(bean, FiberManager.class)))
                .orElseThrow(() -> changedSinceBuild("scheduler", name));
    }

    AsyncTaskExecutor createExecutor(String name) {
        FiberManager manager = managerOf(name);
        return new FiberTaskExecutor(manager, null, null, callerContext.decoratorFor(manager), longLivedTasks);
    }

    AsyncTaskExecutor createDeclaredExecutor(String name) {
        ExecutorProperties settings = Spelling.find(name, properties.executors().keySet())
                .map(properties.executors()::get)
                .orElseThrow(() -> changedSinceBuild("executor", name));
        References references = new References(beans.getBean(FiberSchedulers.class), properties);
        String key = "fiber.executors." + name;
        SchedulerLookup.Found named = references.find(key, settings.scheduler(), settings.group());
        Integer priority = settings.priority() == null ? null : references.priority(key, settings.priority());
        return new FiberTaskExecutor(
                named.manager(), named.group(), priority, callerContext.decoratorFor(named.manager()), longLivedTasks);
    }

    LongLivedTasks longLivedTasks() {
        return longLivedTasks;
    }

    /** Lists the configured schedulers, then any other scheduler or manager that is a bean. */
    FiberSchedulers list() {
        Map<String, Scheduler> schedulers = new LinkedHashMap<>();
        Map<String, FiberManager> managers = new LinkedHashMap<>();
        for (String name : properties.schedulers().keySet()) {
            scheduler(name).ifPresent(scheduler -> schedulers.put(name, scheduler));
            managers.put(name, managerOf(name));
        }
        for (String bean : BeanKind.SCHEDULER.beanNames(beans)) {
            Scheduler scheduler = beans.getBean(bean, Scheduler.class);
            if (!schedulers.containsValue(scheduler)) {
                schedulers.putIfAbsent(BeanKind.SCHEDULER.schedulerName(bean), scheduler);
                managers.putIfAbsent(BeanKind.SCHEDULER.schedulerName(bean), scheduler.manager());
            }
        }
        for (String bean : BeanKind.MANAGER.beanNames(beans)) {
            FiberManager manager = beans.getBean(bean, FiberManager.class);
            if (!managers.containsValue(manager)) {
                managers.putIfAbsent(BeanKind.MANAGER.schedulerName(bean), manager);
            }
        }
        listed.addAll(schedulers.values());
        return new FiberSchedulers(schedulers, managers);
    }

    /** Ends the threads of every scheduler that is a bean, even if the application has leaked a reference to it. */
    @Override
    public void destroy() {
        Stream.concat(created.stream(), listed.stream())
                .forEach(scheduler -> scheduler.manager().closeNow());
        created.forEach(Scheduler::release);
    }

    private Optional<Scheduler> scheduler(String name) {
        return BeanKind.SCHEDULER.find(name, beans).map(bean -> beans.getBean(bean, Scheduler.class));
    }

    private SchedulerPolicy policy(String name, SchedulerProperties settings) {
        SchedulerPolicy.Builder policy = SchedulerPolicy.builder().name(name).decorator(callerContext);
        Optional.ofNullable(beans.getBeanClassLoader()).ifPresent(policy::classLoader);
        Optional.ofNullable(settings.threads()).ifPresent(policy::threads);
        Optional.ofNullable(settings.spareThreads()).ifPresent(policy::spareThreads);
        Optional.ofNullable(settings.capacity()).ifPresent(policy::capacity);
        Optional.ofNullable(settings.threadPriority()).ifPresent(policy::threadPriority);
        Optional.ofNullable(settings.timeSlice()).ifPresent(policy::timeSlice);
        algorithms.configure(policy, name, settings);
        return policy.build();
    }

    static GroupLimits limits(GroupProperties group) {
        int maxConcurrency = requireNonNullElse(group.maxConcurrency(), GroupLimits.NONE.maxConcurrency());
        return new GroupLimits(maxConcurrency, group.queueCapacity(), group.maxWait());
    }

    private static FiberSetupException changedSinceBuild(String kind, String name) {
        return new FiberSetupException(
                "The settings and the beans disagree on whether there is " + (kind.equals("executor") ? "an " : "a ")
                        + kind + " '" + name + "'.",
                "Ahead-of-time processing fixes the names under fiber." + kind
                        + "s: build with the names that you run with.");
    }
}
