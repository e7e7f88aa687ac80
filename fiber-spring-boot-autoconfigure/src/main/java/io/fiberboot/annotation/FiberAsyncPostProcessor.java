package io.fiberboot.annotation;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Completes what the auto-proxy creator began: puts the advice of each proxy in its order, and stops start-up at a
 * mistake in a {@link FiberAsync} method. It has no order of its own, so it follows the processors that add advice.
 */
public final class FiberAsyncPostProcessor
        implements SmartInstantiationAwareBeanPostProcessor, SmartInitializingSingleton {
    static final boolean TRANSACTIONS_PRESENT = ClassUtils.isPresent(
            "org.springframework.transaction.interceptor.TransactionInterceptor", FiberAsync.class.getClassLoader());

    private final ConfigurableListableBeanFactory beans;
    private final FiberAsyncAspect aspect;
    private final Set<Class<?>> seen = ConcurrentHashMap.newKeySet();
    private final Set<Class<?>> checked = ConcurrentHashMap.newKeySet();
    private volatile boolean schedulersExist;

    /** Creates the processor of a context. */
    public FiberAsyncPostProcessor(ConfigurableListableBeanFactory beans, FiberAsyncAspect aspect) {
        this.beans = beans;
        this.aspect = aspect;
    }

    @Override
    public Object getEarlyBeanReference(Object bean, String beanName) {
        arrangeAdvice(bean);
        return bean;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        arrangeAdvice(bean);
        Consumer<Class<?>> checker = schedulersExist ? this::check : seen::add;
        checker.accept(AopProxyUtils.ultimateTargetClass(bean));
        if (AopProxyUtils.getSingletonTarget(bean) instanceof Proxy inner) {
            // A repository's methods are declared by the interfaces of its proxy, not by the class behind that.
            checker.accept(inner.getClass());
        }
        return bean;
    }

    /** Checks the beans so far, and by their declared types those that are lazy, prototypes or scoped. */
    @Override
    public void afterSingletonsInstantiated() {
        aspect.lookUpBeans();
        schedulersExist = true;
        seen.forEach(this::check);
        seen.clear();
        for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
            if (!beans.containsSingleton(name)) {
                Class<?> type = beans.getType(name, false);
                if (type != null) {
                    check(type);
                }
            }
        }
    }

    private void arrangeAdvice(Object bean) {
        if (!(bean instanceof Advised proxy)) {
            return;
        }
        int position = proxy.indexOf((Advisor) aspect);
        if (position > 0) {
            // Some processors, such as that of Spring 7's @Retryable, put their advice before all that they find.
            proxy.removeAdvisor(position);
            proxy.addAdvisor(0, aspect);
        }
        if (position >= 0 && TRANSACTIONS_PRESENT) {
            // The transaction may belong to a proxy within this one, as that of a Spring Data repository does.
            for (Object layer = proxy;
                    layer instanceof Advised advised;
                    layer = AopProxyUtils.getSingletonTarget(layer)) {
                CommitSeal.addTo(advised, aspect.getPointcut());
            }
        }
    }

    private void check(Class<?> beanClass) {
        Class<?> type = ClassUtils.getUserClass(beanClass);
        if (checked.contains(type) || !AnnotationUtils.isCandidateClass(type, FiberAsync.class)) {
            return;
        }
        for (Method method : methodsOf(type)) {
            Declaration.find(method, type).ifPresent(aspect::prepare);
        }
        checked.add(type);
    }

    private static List<Method> methodsOf(Class<?> type) {
        try {
            return List.of(ReflectionUtils.getAllDeclaredMethods(type));
        } catch (IllegalStateException _) {
            // A signature names a class that is absent. Libraries have such beans, and they cannot be proxied anyway.
            return List.of();
        }
    }
}
