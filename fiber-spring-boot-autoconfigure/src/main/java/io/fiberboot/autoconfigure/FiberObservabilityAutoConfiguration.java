package io.fiberboot.autoconfigure;

import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.internal.web.RouteTable;
import io.fiberboot.observe.FiberCallConvention;
import io.fiberboot.observe.FiberCallObserver;
import io.fiberboot.observe.FiberEvents;
import io.fiberboot.observe.FiberMeters;
import io.fiberboot.observe.FiberMonitoring;
import io.fiberboot.observe.FibersEndpoint;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;

/**
 * Adds observations, meters, Flight Recorder events and the endpoint, each if the application has what it needs. The
 * registries are looked up and not made conditions, as the classes that define them differ between Boot 3.5 and 4.
 */
@AutoConfiguration(after = FiberAutoConfiguration.class)
@ConditionalOnBean(FiberSchedulers.class)
public final class FiberObservabilityAutoConfiguration {
    FiberObservabilityAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    FiberCallObserver fiberCallObserver(
            ObjectProvider<ObservationRegistry> registries,
            ObjectProvider<FiberCallConvention> convention,
            FiberSchedulers schedulers) {
        ObservationRegistry registry = registries.getIfUnique(() -> ObservationRegistry.NOOP);
        if (registry != ObservationRegistry.NOOP) {
            schedulers.managers().values().forEach(FiberManager::keepTimings);
        }
        return new FiberCallObserver(registry, convention.getIfAvailable());
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterRegistry.class)
    static class Meters {

        @Bean
        @Lazy(false)
        FiberMonitoring fiberMeters(FiberSchedulers schedulers, ObjectProvider<MeterRegistry> registries) {
            return FiberMeters.publish(schedulers, Registries.of(registries));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "jdk.jfr.Event")
    static class Events {
        @Bean
        @Lazy(false)
        FiberMonitoring fiberEvents(FiberSchedulers schedulers) {
            return FiberEvents.publish(schedulers);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static class Actuator {
        /** Only this endpoint's own setting allows writes. A default for all endpoints was not made with it in mind. */
        @Bean
        @ConditionalOnMissingBean
        @ConditionalOnAvailableEndpoint
        FibersEndpoint fibersEndpoint(
                FiberSchedulers schedulers, ObjectProvider<RouteTable> routes, Environment environment) {
            Access access = Binder.get(environment)
                    .bind(FibersEndpoint.ACCESS_PROPERTY, Access.class)
                    .orElse(Access.READ_ONLY);
            return new FibersEndpoint(
                    schedulers,
                    () -> routes.stream().flatMap(table -> table.all().stream()).toList(),
                    access == Access.UNRESTRICTED);
        }
    }
}
