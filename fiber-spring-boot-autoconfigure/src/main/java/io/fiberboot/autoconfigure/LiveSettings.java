package io.fiberboot.autoconfigure;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.autoconfigure.FiberConfigurationProperties.GroupProperties;
import io.fiberboot.autoconfigure.FiberConfigurationProperties.SchedulerProperties;
import io.fiberboot.autoconfigure.FiberConfigurationProperties.TenantProperties;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.internal.carrier.RuntimeManager;
import io.fiberboot.internal.concurrent.TenantWeights;
import io.fiberboot.internal.support.FiberSetupException;
import io.fiberboot.internal.support.Spelling;
import io.fiberboot.scheduler.ScheduleGroup;
import io.fiberboot.scheduler.Scheduler;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.event.SmartApplicationListener;
import org.springframework.core.env.Environment;

/**
 * Gives the schedulers their tenants' weights, and follows a Spring Cloud refresh with those, the capacities and the
 * groups' limits. Only what the refresh has changed is applied, so that it does not undo an operator's other changes.
 */
final class LiveSettings implements SmartApplicationListener {
    private static final Log log = LogFactory.getLog(LiveSettings.class);
    private static final String REFRESH = "org.springframework.cloud.context.environment.EnvironmentChangeEvent";

    private final FiberSchedulers schedulers;
    private final Environment environment;

    @GuardedBy("this")
    private FiberConfigurationProperties applied;

    LiveSettings(FiberSchedulers schedulers, FiberConfigurationProperties properties, Environment environment) {
        this.schedulers = schedulers;
        this.environment = environment;
        this.applied = properties;
        changeWeights(Map.of(), properties.tenants());
    }

    @Override
    public boolean supportsEventType(Class<? extends ApplicationEvent> type) {
        return type.getName().equals(REFRESH);
    }

    @Override
    public synchronized void onApplicationEvent(ApplicationEvent event) {
        FiberConfigurationProperties next;
        try {
            next = SettingsReader.read(environment);
        } catch (FiberSetupException mistake) {
            log.error("No fiber setting was changed by the refresh. " + mistake.getMessage());
            return;
        }
        for (Map.Entry<String, Scheduler> scheduler : schedulers.schedulers().entrySet()) {
            change(
                    scheduler.getValue(),
                    find(scheduler.getKey(), applied.schedulers()),
                    find(scheduler.getKey(), next.schedulers()));
        }
        changeWeights(applied.tenants(), next.tenants());
        applied = next;
    }

    private static void change(
            Scheduler scheduler, Optional<SchedulerProperties> before, Optional<SchedulerProperties> after) {
        Optional<Integer> capacity = after.map(SchedulerProperties::capacity);
        if (!capacity.equals(before.map(SchedulerProperties::capacity))) {
            scheduler.manager().setCapacity(capacity.orElse(FiberManager.Builder.DEFAULT_CAPACITY));
        }
        for (ScheduleGroup group : scheduler.groups()) {
            Optional<GroupProperties> limits = after.flatMap(settings -> find(group.name(), settings.groups()));
            if (!limits.equals(before.flatMap(settings -> find(group.name(), settings.groups())))) {
                // A group that is no longer declared is still in use, and keeps its limits.
                limits.map(SchedulerFactory::limits).ifPresent(group::setLimits);
            }
        }
    }

    private void changeWeights(Map<String, TenantProperties> before, Map<String, TenantProperties> after) {
        Map<String, Integer> changed = TenantWeights.difference(weightsOf(before), weightsOf(after));
        schedulers
                .managers()
                .values()
                .forEach(manager -> RuntimeManager.of(manager).weights().change(changed));
    }

    private static Map<String, Integer> weightsOf(Map<String, TenantProperties> tenants) {
        return tenants.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, tenant -> tenant.getValue().weight()));
    }

    private static <T> Optional<T> find(String name, Map<String, T> named) {
        return Spelling.find(name, named.keySet()).map(key -> Objects.requireNonNull(named.get(key)));
    }
}
