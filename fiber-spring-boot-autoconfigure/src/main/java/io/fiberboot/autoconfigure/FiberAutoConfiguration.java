package io.fiberboot.autoconfigure;

import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.internal.aop.FiberAsyncAspect;
import io.fiberboot.internal.aop.FiberAsyncPostProcessor;
import io.fiberboot.internal.aop.FiberPriorityAspect;
import io.fiberboot.internal.aop.InterfaceProxyCreator;
import io.fiberboot.internal.context.CallerContext;
import io.fiberboot.internal.messaging.Deliveries;
import io.fiberboot.internal.messaging.RabbitContainers;
import io.fiberboot.internal.support.Priorities;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskSchedulingAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.core.task.TaskDecorator;

/** Creates the configured schedulers, runs {@code @FiberAsync} methods on them, and drains them at shutdown. */
@AutoConfiguration(after = {TaskExecutionAutoConfiguration.class, TaskSchedulingAutoConfiguration.class})
@Conditional(OnFibersEnabled.class)
@Import(SchedulerRegistrar.class)
public final class FiberAutoConfiguration {

    FiberAutoConfiguration() {}

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static FiberAsyncAspect fiberAsyncAspect(ConfigurableListableBeanFactory beans) {
        return new FiberAsyncAspect(beans, () -> priorities(beans));
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static FiberPriorityAspect fiberPriorityAspect(ConfigurableListableBeanFactory beans) {
        return new FiberPriorityAspect(beans, () -> priorities(beans));
    }

    private static Priorities priorities(ConfigurableListableBeanFactory beans) {
        return new Priorities(beans.getBean(FiberConfigurationProperties.class).priorities());
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static FiberAsyncPostProcessor fiberAsyncPostProcessor(
            ConfigurableListableBeanFactory beans, FiberAsyncAspect aspect, FiberPriorityAspect priorities) {
        return new FiberAsyncPostProcessor(beans, aspect, priorities);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static InterfaceProxyCreator fiberInterfaceProxyCreator(FiberAsyncAspect aspect) {
        return new InterfaceProxyCreator(aspect);
    }

    @Bean
    FiberConfigurationProperties fiberConfigurationProperties(Environment environment) {
        return SettingsReader.read(environment);
    }

    @Bean
    CallerContext fiberCallerContext(ObjectProvider<TaskDecorator> decorators) {
        return new CallerContext(decorators);
    }

    @Bean(SchedulerFactory.BEAN_NAME)
    SchedulerFactory fiberSchedulerFactory(
            FiberConfigurationProperties properties,
            CallerContext callerContext,
            ConfigurableListableBeanFactory beans) {
        return new SchedulerFactory(properties, callerContext, beans);
    }

    @Bean
    FiberSchedulers fiberSchedulers(SchedulerFactory factory) {
        return factory.list();
    }

    @Bean
    @Lazy(false)
    LiveSettings fiberLiveSettings(
            FiberSchedulers schedulers, FiberConfigurationProperties properties, Environment environment) {
        return new LiveSettings(schedulers, properties, environment);
    }

    @Bean
    @Lazy(false)
    Deliveries fiberDeliveries(ConfigurableListableBeanFactory beans, FiberConfigurationProperties properties) {
        return new Deliveries(beans, properties.shutdownTimeout());
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    @ConditionalOnClass(name = {"org.springframework.amqp.rabbit.core.RabbitTemplate", "com.rabbitmq.client.Channel"})
    static RabbitContainers fiberRabbitContainers() {
        return new RabbitContainers();
    }

    @Bean
    FiberLifecycle fiberLifecycle(FiberSchedulers schedulers, FiberConfigurationProperties properties) {
        return new FiberLifecycle(schedulers.managers().values(), properties.shutdownTimeout());
    }
}
