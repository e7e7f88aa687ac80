package io.fiberboot.autoconfigure;

import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.jdbc.DataSourcePostProcessor;
import io.fiberboot.jdbc.RefreshExemptions;
import io.fiberboot.observe.ConnectionMeters;
import io.fiberboot.observe.ConnectionWaits;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/**
 * Has data sources serve in priority order, and stop the statements of cancelled fibers. A data source bean is not made
 * a condition: any later auto-configuration may define one, and without one nothing happens.
 */
@AutoConfiguration(after = FiberAutoConfiguration.class)
@ConditionalOnClass(DataSource.class)
@ConditionalOnBean(FiberSchedulers.class)
@Conditional(FiberJdbcAutoConfiguration.OnEnabled.class)
public final class FiberJdbcAutoConfiguration {
    FiberJdbcAutoConfiguration() {}

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static DataSourcePostProcessor fiberDataSourcePostProcessor(ConfigurableListableBeanFactory beans) {
        return new DataSourcePostProcessor(beans);
    }

    @Bean
    @ConditionalOnClass(name = RefreshExemptions.REFRESH)
    RefreshExemptions fiberRefreshExemptions(ConfigurableEnvironment environment) {
        return new RefreshExemptions(environment);
    }

    @Bean
    @Lazy(false)
    ConnectionWaits fiberConnectionWaits(
            DataSourcePostProcessor dataSources, ObjectProvider<ObservationRegistry> registries) {
        ObservationRegistry registry = registries.getIfUnique(() -> ObservationRegistry.NOOP);
        ConnectionWaits waits = new ConnectionWaits(registry);
        if (registry != ObservationRegistry.NOOP) {
            dataSources.addListener(waits);
        }
        return waits;
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterRegistry.class)
    static class Meters {

        @Bean
        @Lazy(false)
        ConnectionMeters fiberConnectionMeters(
                DataSourcePostProcessor dataSources, ObjectProvider<MeterRegistry> registries) {
            List<MeterRegistry> all = Registries.of(registries);
            ConnectionMeters meters = new ConnectionMeters(all);
            if (!all.isEmpty()) {
                dataSources.addListener(meters);
            }
            return meters;
        }
    }

    /** Matches unless the setting is false. Spring's own condition would take "yes" or "ture" for false. */
    static final class OnEnabled extends SpringBootCondition {
        @Override
        public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
            boolean enabled = Binder.get(context.getEnvironment())
                    .bind("fiber.jdbc.enabled", Boolean.class)
                    .orElse(true);
            return new ConditionOutcome(enabled, "fiber.jdbc.enabled is " + enabled);
        }
    }
}
