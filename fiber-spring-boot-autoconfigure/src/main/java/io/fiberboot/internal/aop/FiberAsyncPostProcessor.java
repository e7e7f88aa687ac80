package io.fiberboot.internal.aop;

import io.fiberboot.internal.declaration.Declaration;
import io.fiberboot.internal.declaration.LifecycleMethods;
import io.fiberboot.internal.transaction.CancellationVeto;
import io.fiberboot.internal.transaction.Transactions;
import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.util.ClassUtils;

/**
 * Completes what the auto-proxy creator began: puts the advice of each proxy in its order, guards each transaction
 * manager, and stops start-up at a mistake in an annotated method. It has no order of its own, so it follows the
 * processors that add advice.
 */
public final class FiberAsyncPostProcessor
        implements SmartInstantiationAwareBeanPostProcessor, SmartInitializingSingleton {
    private final ConfigurableListableBeanFactory beans;
    private final FiberAsyncAspect aspect;
    private final FiberPriorityAspect priorities;
    private final Set<Class<?>> seen = ConcurrentHashMap.newKeySet();
    private final Set<Class<?>> checked = ConcurrentHashMap.newKeySet();
    private final Set<Class<?>> withPriorities = ConcurrentHashMap.newKeySet();
    private volatile boolean schedulersExist;

    /** Creates the processor of a context. */
    public FiberAsyncPostProcessor(
            ConfigurableListableBeanFactory beans, FiberAsyncAspect aspect, FiberPriorityAspect priorities) {
        this.beans = beans;
        this.aspect = aspect;
        this.priorities = priorities;
    }

    /** Names the cause before an attempt at a proxy fails with a message of its own. */
    @Override
    public Object postProcessBeforeInitialization(Object bean, String beanName) {
        if (withPriorities.add(bean.getClass())) {
            Declaration.allPrioritiesOf(bean.getClass()).forEach(Declaration::checkPrioritySignature);
        }
        return bean;
    }

    @Override
    public Object getEarlyBeanReference(Object bean, String beanName) {
        arrangeAdvice(bean);
        return bean;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        arrangeAdvice(bean);
        if (Transactions.PRESENT) {
            CancellationVeto.addTo(bean);
        }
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
        if (Transactions.PRESENT) {
            Transactions.guardExistingManagers(beans);
        }
        schedulersExist = true;
        seen.forEach(this::check);
        seen.clear();
        for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
            checkDefinition(name);
        }
    }

    private void arrangeAdvice(Object bean) {
        if (bean instanceof Advised proxy) {
            AdviceChain.arrange(proxy, aspect);
        }
    }

    private void checkDefinition(String name) {
        boolean created = beans.containsSingleton(name);
        Class<?> type = beans.getType(name, false);
        if (type != null && !created) {
            check(type);
        }
        if (type != null && beans.containsBeanDefinition(name)) {
            LifecycleMethods.check(beans.getBeanDefinition(name), type);
        }
    }

    private void check(Class<?> beanClass) {
        Class<?> type = ClassUtils.getUserClass(beanClass);
        if (!checked.contains(type)) {
            Declaration.allOf(type).forEach(aspect::prepare);
            for (Declaration declaration : Declaration.allPrioritiesOf(type)) {
                declaration.checkPrioritySignature();
                priorities.prepare(declaration);
            }
            checked.add(type);
        }
    }
}
