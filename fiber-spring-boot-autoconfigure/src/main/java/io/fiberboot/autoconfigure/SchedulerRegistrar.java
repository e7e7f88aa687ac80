package io.fiberboot.autoconfigure;

import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.internal.support.FiberSetupException;
import io.fiberboot.internal.support.Spelling;
import java.util.ArrayList;
import java.util.List;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.Environment;
import org.springframework.core.task.TaskExecutor;
import org.springframework.core.type.AnnotationMetadata;

/**
 * Defines the declared executors, and each scheduler's beans but for those that the application has defined.
 * The definitions name factory
 * methods and hold no supplier, so that ahead-of-time processing can turn them into code.
 */
final class SchedulerRegistrar implements ImportBeanDefinitionRegistrar {
    private final Environment environment;
    private final ConfigurableListableBeanFactory beans;

    SchedulerRegistrar(Environment environment, BeanFactory beans) {
        this.environment = environment;
        this.beans = (ConfigurableListableBeanFactory) beans;
    }

    @Override
    public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
        AopConfigUtils.registerAutoProxyCreatorIfNecessary(registry);
        List<BeanKind> yielding = List.of(BeanKind.SCHEDULER, BeanKind.MANAGER).stream()
                .filter(this::applicationHasItsOwn)
                .toList();
        for (String name : schedulerNames()) {
            boolean ownManager = BeanKind.MANAGER.find(name, beans).isPresent();
            for (BeanKind kind : BeanKind.values()) {
                boolean replaced = kind.find(name, beans).isPresent()
                        || registry.isBeanNameInUse(kind.beanName(name))
                        || (kind == BeanKind.SCHEDULER && ownManager);
                if (!replaced) {
                    register(registry, kind, name, yielding.contains(kind));
                }
            }
        }
        SettingsReader.read(environment).executors().keySet().forEach(name -> registerExecutor(registry, name));
        keepAsyncOffFibers(registry);
        destroyManagersWithoutWaiting();
    }

    /** Returns the configured names, and those that the application's beans add. */
    private List<String> schedulerNames() {
        List<String> names =
                new ArrayList<>(SettingsReader.read(environment).schedulers().keySet());
        for (BeanKind kind : List.of(BeanKind.SCHEDULER, BeanKind.MANAGER)) {
            kind.beanNames(beans).stream()
                    .filter(kind::followsConvention)
                    .map(kind::schedulerName)
                    .filter(name -> Spelling.find(name, names).isEmpty())
                    .toList()
                    .forEach(names::add);
        }
        return names;
    }

    /** Tells whether the application has a bean that injection by type should find before ours. */
    private boolean applicationHasItsOwn(BeanKind kind) {
        return kind.beanNames(beans).stream()
                .anyMatch(name -> !kind.followsConvention(name)
                        || name.equals(kind.beanName(FiberSchedulers.DEFAULT))
                        || (beans.containsBeanDefinition(name)
                                && beans.getBeanDefinition(name).isPrimary()));
    }

    private static void register(BeanDefinitionRegistry registry, BeanKind kind, String name, boolean yields) {
        RootBeanDefinition definition = define(kind, name);
        definition.setFallback(yields);
        definition.setPrimary(!yields && kind != BeanKind.EXECUTOR && name.equals(FiberSchedulers.DEFAULT));
        registerWithAlias(registry, kind, name, definition);
    }

    private static void registerWithAlias(
            BeanDefinitionRegistry registry, BeanKind kind, String name, BeanDefinition definition) {
        registry.registerBeanDefinition(kind.beanName(name), definition);
        if (!registry.isBeanNameInUse(name + kind.suffix)) {
            registry.registerAlias(kind.beanName(name), name + kind.suffix);
        }
    }

    private void registerExecutor(BeanDefinitionRegistry registry, String name) {
        String bean = BeanKind.EXECUTOR.beanName(name);
        if (BeanKind.EXECUTOR.find(name, beans).isPresent() || registry.isBeanNameInUse(bean)) {
            throw new FiberSetupException(
                    "The setting fiber.executors." + name + " declares the bean '" + bean + "', which exists already.",
                    "Choose another name. Each scheduler has an executor under its own.");
        }
        RootBeanDefinition definition = define(BeanKind.EXECUTOR, name);
        definition.setUniqueFactoryMethodName("createDeclaredExecutor");
        definition.setLazyInit(false);
        registerWithAlias(registry, BeanKind.EXECUTOR, name, definition);
    }

    /** A plain {@code @Async} method takes the context's only {@code TaskExecutor}, even one that is no default
     * candidate. Where ours would be the only one, a twin makes Spring go on to what it chose without us.
     */
    private void keepAsyncOffFibers(BeanDefinitionRegistry registry) {
        String[] executors = beans.getBeanNamesForType(TaskExecutor.class, true, false);
        if (executors.length == 1
                && beans.containsBeanDefinition(executors[0])
                && SchedulerFactory.BEAN_NAME.equals(
                        beans.getBeanDefinition(executors[0]).getFactoryBeanName())) {
            RootBeanDefinition twin = define(BeanKind.EXECUTOR, FiberSchedulers.DEFAULT);
            twin.setRole(BeanDefinition.ROLE_INFRASTRUCTURE);
            registry.registerBeanDefinition("io.fiberboot.autoconfigure.internalExecutorTwin", twin);
        }
    }

    /** Spring would infer {@code close()}, which waits without limit for a fiber that ignored the shutdown. */
    private void destroyManagersWithoutWaiting() {
        for (String name : BeanKind.MANAGER.beanNames(beans)) {
            if (beans.containsBeanDefinition(name)) {
                BeanDefinition definition = beans.getBeanDefinition(name);
                String method = definition.getDestroyMethodName();
                boolean inferred = method == null || method.equals(AbstractBeanDefinition.INFER_METHOD);
                if (inferred && !beans.isFactoryBean(name)) {
                    definition.setDestroyMethodName("closeNow");
                }
            }
        }
    }

    private static RootBeanDefinition define(BeanKind kind, String name) {
        RootBeanDefinition definition = new RootBeanDefinition();
        definition.setTargetType(kind.type);
        definition.setFactoryBeanName(SchedulerFactory.BEAN_NAME);
        definition.setUniqueFactoryMethodName(kind.factoryMethod);
        definition.getConstructorArgumentValues().addIndexedArgumentValue(0, name);
        // Any other Executor bean would switch off Spring Boot's applicationTaskExecutor.
        definition.setDefaultCandidate(kind != BeanKind.EXECUTOR);
        return definition;
    }
}
