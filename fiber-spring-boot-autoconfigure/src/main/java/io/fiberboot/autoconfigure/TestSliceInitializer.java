package io.fiberboot.autoconfigure;

import io.fiberboot.internal.aop.FiberAsyncAspect;
import io.fiberboot.internal.support.FiberSetupException;
import java.util.Arrays;
import java.util.Objects;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.ConfigurationClassPostProcessor;
import org.springframework.core.Ordered;
import org.springframework.util.ClassUtils;

/**
 * Adds the starter to a test slice, such as {@code @WebMvcTest}, that has a {@code @FiberAsync} bean.
 *
 * <p>An import file for each slice would add it to all of them. A slice that needs no fibers would then fail on a
 * setting that names a bean which it leaves out, such as an algorithm.
 */
final class TestSliceInitializer implements ApplicationContextInitializer<ConfigurableApplicationContext> {
    private static final String SLICE_ANNOTATION =
            "org.springframework.boot.test.autoconfigure.OverrideAutoConfiguration";

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        if ("false".equals(context.getEnvironment().getProperty(EnableAutoConfiguration.ENABLED_OVERRIDE_PROPERTY))
                && ClassUtils.isPresent(SLICE_ANNOTATION, context.getClassLoader())
                && context.getBeanFactory() instanceof BeanDefinitionRegistry registry) {
            // A bean, as only then does it follow the reading of the slice's own configuration.
            RootBeanDefinition importer = new RootBeanDefinition(Importer.class, () -> new Importer(context));
            importer.setRole(RootBeanDefinition.ROLE_INFRASTRUCTURE);
            registry.registerBeanDefinition(Importer.class.getName(), importer);
        }
    }

    /** Without the first, a bean with an interface could not be injected by its class, as it is in the application. */
    @ImportAutoConfiguration({AopAutoConfiguration.class, FiberAutoConfiguration.class})
    static final class Imports {}

    private record Importer(ConfigurableApplicationContext context)
            implements BeanDefinitionRegistryPostProcessor, Ordered {

        @Override
        public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
            // It has done its work, and its supplier could not be processed ahead of time.
            registry.removeBeanDefinition(Importer.class.getName());
            ConfigurableListableBeanFactory beans = context.getBeanFactory();
            if (!SettingsReader.isEnabled(context.getEnvironment())
                    || beans.getBeanNamesForType(FiberAsyncAspect.class, true, false).length > 0) {
                return;
            }
            if (Arrays.stream(beans.getBeanDefinitionNames())
                    .map(name -> beans.getType(name, false))
                    .filter(Objects::nonNull)
                    .anyMatch(FiberAsyncAspect::appliesTo)) {
                importStarter(registry);
            } else {
                beans.addBeanPostProcessor(new HiddenBeanCheck());
            }
        }

        private void importStarter(BeanDefinitionRegistry registry) {
            registry.registerBeanDefinition(Imports.class.getName(), new RootBeanDefinition(Imports.class));
            ConfigurationClassPostProcessor reader = new ConfigurationClassPostProcessor();
            reader.setEnvironment(context.getEnvironment());
            reader.setResourceLoader(context);
            reader.setBeanClassLoader(
                    Objects.requireNonNull(context.getBeanFactory().getBeanClassLoader()));
            reader.processConfigBeanDefinitions(registry);
        }

        @Override
        public int getOrder() {
            return LOWEST_PRECEDENCE;
        }
    }

    /** Finds an annotated bean whose declared type did not show it. */
    private static final class HiddenBeanCheck implements BeanPostProcessor {
        @Override
        public Object postProcessBeforeInitialization(Object bean, String beanName) {
            if (FiberAsyncAspect.appliesTo(bean.getClass())) {
                throw new FiberSetupException(
                        "The bean '" + beanName + "' has @FiberAsync methods that its declared type does not show, so "
                                + "this test slice was set up without fibers.",
                        "Add @ImportAutoConfiguration(FiberAutoConfiguration.class) to the test, or set "
                                + "fiber.enabled=false to run them on the caller.");
            }
            return bean;
        }
    }
}
