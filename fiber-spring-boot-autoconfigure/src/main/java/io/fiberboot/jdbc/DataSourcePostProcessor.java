package io.fiberboot.jdbc;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.scope.ScopedObject;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.DestructionAwareBeanPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.PriorityOrdered;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.SmartDataSource;
import org.springframework.util.ClassUtils;

/**
 * Replaces each data source bean by a proxy of the same class. It comes first, so that whatever else decorates a data
 * source, such as a tracer, finds the proxy.
 *
 * @hidden
 */
public final class DataSourcePostProcessor implements DestructionAwareBeanPostProcessor, PriorityOrdered {
    private static final Log log = LogFactory.getLog(DataSourcePostProcessor.class);
    private static final boolean HIKARI = isPresent("com.zaxxer.hikari.HikariDataSource");
    private static final boolean SPRING_JDBC = isPresent("org.springframework.jdbc.datasource.DelegatingDataSource");

    /** The name of the class behind each proxy. Of all contexts, as a child's bean may be its parent's. */
    private static final Map<DataSource, String> PROXIES = Collections.synchronizedMap(new WeakHashMap<>());

    private record Wrapped(DataSource target, DataSource proxy, ConnectionSource source) {}

    private final ConfigurableListableBeanFactory beans;
    private final List<ConnectionListener> listeners = new CopyOnWriteArrayList<>();

    @GuardedBy("this")
    private final List<Wrapped> wrapped = new ArrayList<>();

    /** Creates the processor for the beans of a factory. */
    public DataSourcePostProcessor(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    private static boolean isPresent(String className) {
        return ClassUtils.isPresent(className, DataSourcePostProcessor.class.getClassLoader());
    }

    /** Takes and returns the names of classes. */
    static List<String> proxyClassesOf(Set<String> targetClasses) {
        List<String> found = new ArrayList<>();
        PROXIES.forEach((proxy, targetClass) -> {
            if (targetClasses.contains(targetClass)) {
                found.add(proxy.getClass().getName());
            }
        });
        return found;
    }

    /** Has a listener hear of the data sources that exist, and of those to come. */
    public synchronized void addListener(ConnectionListener listener) {
        listeners.add(listener);
        wrapped.forEach(one -> one.source.introduceTo(listener));
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        // The target of a scoped proxy comes here by itself.
        return bean instanceof DataSource dataSource && !(bean instanceof ScopedObject)
                ? wrap(dataSource, name, isDeclaredAsInterface(name))
                : bean;
    }

    @Override
    public boolean requiresDestruction(Object bean) {
        return bean instanceof DataSource;
    }

    @Override
    public synchronized void postProcessBeforeDestruction(Object bean, String name) {
        wrapped.removeIf(one -> one.source.name.equals(name));
    }

    private synchronized DataSource wrap(DataSource target, String name, boolean interfacesSuffice) {
        if (PROXIES.containsKey(target)) {
            return target;
        }
        // A pool that is two beans, or is also inside a wrapper, must still have one gate.
        for (Wrapped one : wrapped) {
            if (one.target == target) {
                return one.proxy;
            }
        }
        if (SPRING_JDBC && target instanceof SmartDataSource) {
            return target; // It knows its one connection by identity, and would let a proxy of that be closed.
        }
        if (SPRING_JDBC && target instanceof DelegatingDataSource wrapper && wrapper.getTargetDataSource() != null) {
            // A lazy wrapper hands out connections that are none yet, so the gate belongs behind it.
            wrapper.setTargetDataSource(wrap(wrapper.getTargetDataSource(), name, true));
            return target;
        }
        boolean subclass = canBeSubclassed(ClassUtils.getUserClass(target));
        if (!subclass && !interfacesSuffice) {
            log.warn("Cancelling a fiber will not stop its statements on the data source '" + name + "', because "
                    + target.getClass().getName() + " cannot be subclassed. Declare the bean as a DataSource.");
            return target;
        }
        ConnectionSource source =
                HIKARI ? HikariSource.of(name, target, listeners) : new ConnectionSource(name, listeners);
        ProxyFactory factory = new ProxyFactory(target);
        factory.setProxyTargetClass(subclass);
        factory.addAdvice(source);
        factory.setFrozen(true); // Spring then looks the advice up once, and not at each call.
        // DataSourceBuilder.derivedFrom makes a bare instance of the proxy's class, which must not pass for a proxy.
        factory.setOpaque(true);
        DataSource proxy = (DataSource) factory.getProxy(beans.getBeanClassLoader());
        PROXIES.put(proxy, ClassUtils.getUserClass(target).getName());
        source.showThrough(proxy);
        // A prototype is never destroyed, and would stay in the list for ever.
        if (!beans.containsBeanDefinition(name)
                || !beans.getBeanDefinition(name).isPrototype()) {
            wrapped.add(new Wrapped(target, proxy, source));
            listeners.forEach(source::introduceTo);
        }
        return proxy;
    }

    /** A final method would run on the proxy's own fields, which are empty. */
    private static boolean canBeSubclassed(Class<?> type) {
        return !Modifier.isFinal(type.getModifiers())
                && !type.isSealed()
                && Stream.of(type.getDeclaredConstructors()).anyMatch(one -> !Modifier.isPrivate(one.getModifiers()))
                && Stream.of(type.getMethods()).noneMatch(DataSourcePostProcessor::isOwnFinalMethod);
    }

    private static boolean isOwnFinalMethod(Method method) {
        return Modifier.isFinal(method.getModifiers())
                && !Modifier.isStatic(method.getModifiers())
                && method.getDeclaringClass() != Object.class;
    }

    /** Tells whether the bean promises no more than an interface, so that nobody should inject it by its class. */
    private boolean isDeclaredAsInterface(String name) {
        if (!beans.containsBeanDefinition(name)
                || !(beans.getMergedBeanDefinition(name) instanceof RootBeanDefinition definition)) {
            return false;
        }
        Method factoryMethod = definition.getResolvedFactoryMethod();
        return factoryMethod != null
                ? factoryMethod.getReturnType().isInterface()
                : definition.hasBeanClass() && definition.getBeanClass().isInterface();
    }
}
