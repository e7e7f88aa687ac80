package io.fiberboot.autoconfigure;

import io.fiberboot.algorithm.RoundRobin;
import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.algorithm.WorkStealing;
import io.fiberboot.autoconfigure.FiberConfigurationProperties.SchedulerProperties;
import io.fiberboot.fiber.Algorithm;
import io.fiberboot.fiber.AlgorithmFactory;
import io.fiberboot.internal.support.FiberSetupException;
import io.fiberboot.internal.support.Spelling;
import io.fiberboot.scheduler.SchedulerPolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;

/** Finds the algorithm that a setting names: one of the application's beans, or else a built-in one. */
final class Algorithms {
    static final String DEFAULT = "shared-work";
    static final Map<String, Supplier<AlgorithmFactory>> BUILT_IN = Map.of(
            DEFAULT, SharedWork::factory, "round-robin", RoundRobin::factory, "work-stealing", WorkStealing::factory);

    private final ListableBeanFactory beans;

    /** The scheduler that each singleton algorithm serves, by bean name. */
    private final Map<String, String> singletonUsers = new ConcurrentHashMap<>();

    Algorithms(ListableBeanFactory beans) {
        this.beans = beans;
    }

    /** Sets the algorithm and, if that implies one, the number of threads. */
    void configure(SchedulerPolicy.Builder policy, String scheduler, SchedulerProperties settings) {
        String wanted = settings.algorithm();
        List<String> beanNames = new ArrayList<>(namesOf(AlgorithmFactory.class));
        beanNames.addAll(namesOf(Algorithm.class));
        Optional<String> found = Spelling.find(wanted, beanNames);
        if (found.isEmpty()) {
            policy.algorithm(builtIn(scheduler, wanted, beanNames));
            return;
        }
        String bean = found.get();
        if (beans.isTypeMatch(bean, AlgorithmFactory.class)) {
            policy.algorithm(beans.getBean(bean, AlgorithmFactory.class));
            return;
        }
        policy.algorithm(AlgorithmFactory.perThread(() -> beans.getBean(bean, Algorithm.class)));
        if (!beans.isPrototype(bean)) {
            claimSingleton(bean, scheduler, settings);
            policy.threads(1);
        }
    }

    private static AlgorithmFactory builtIn(String scheduler, String wanted, List<String> beanNames) {
        return Spelling.find(wanted, BUILT_IN.keySet())
                .map(BUILT_IN::get)
                .orElseThrow(() -> {
                    List<String> choices = new ArrayList<>(new TreeSet<>(BUILT_IN.keySet()));
                    choices.addAll(beanNames);
                    return new FiberSetupException(
                            "The setting fiber.schedulers." + scheduler + ".algorithm = '" + wanted
                                    + "' names no algorithm.",
                            "Use one of: " + String.join(", ", choices)
                                    + ". To add your own, declare an AlgorithmFactory bean or a prototype Algorithm bean.");
                })
                .get();
    }

    private void claimSingleton(String bean, String scheduler, SchedulerProperties settings) {
        String cure = "Give the bean @Scope(\"prototype\"), or declare an AlgorithmFactory bean instead";
        if (settings.threads() != null && settings.threads() > 1) {
            throw new FiberSetupException(
                    "The setting fiber.schedulers." + scheduler + ".threads = '" + settings.threads()
                            + "' needs an algorithm for each thread, but the bean '" + bean + "' is a singleton.",
                    cure + ", or set threads to 1.");
        }
        String other = singletonUsers.putIfAbsent(bean, scheduler);
        if (other != null && !other.equals(scheduler)) {
            throw new FiberSetupException(
                    "The setting fiber.schedulers." + scheduler + ".algorithm = '" + settings.algorithm()
                            + "' names a singleton bean that already serves the scheduler '" + other + "'.",
                    cure + ".");
        }
    }

    private List<String> namesOf(Class<?> type) {
        return List.of(BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type));
    }
}
