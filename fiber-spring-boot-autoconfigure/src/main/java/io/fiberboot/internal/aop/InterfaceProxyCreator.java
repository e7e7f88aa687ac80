package io.fiberboot.internal.aop;

import io.fiberboot.internal.declaration.Declaration;
import io.fiberboot.internal.declaration.Subclassing;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.TargetSource;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.autoproxy.AbstractAutoProxyCreator;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.DefaultPointcutAdvisor;

/**
 * Proxies the interfaces of a bean whose class no proxy can extend, such as a record. Spring Boot's auto-proxy creator
 * always extends the class. This one follows it directly, so that whoever keeps a bean to call it later, as for
 * {@code @Scheduled}, gets the proxy.
 */
@SuppressWarnings("serial") // Spring's class is serializable, and no bean factory is.
public final class InterfaceProxyCreator extends AbstractAutoProxyCreator {
    private final Advisor advisor;

    /** Creates the processor of a context. */
    public InterfaceProxyCreator(FiberAsyncAspect aspect) {
        this.advisor = new DefaultPointcutAdvisor(FiberMethods.ALL, aspect);
        setProxyTargetClass(false);
        setOrder(HIGHEST_PRECEDENCE + 1);
    }

    /** Names the cause before an attempt at a proxy fails with a message of its own. */
    @Override
    public Object postProcessBeforeInitialization(Object bean, String beanName) {
        if (Subclassing.needsInterfaceProxy(bean.getClass())) {
            Declaration.allOf(bean.getClass()).forEach(Declaration::checkSignature);
        }
        return bean;
    }

    @Override
    protected Object wrapIfNecessary(Object bean, String beanName, Object cacheKey) {
        if (!(bean instanceof Advised proxy)) {
            return super.wrapIfNecessary(bean, beanName, cacheKey);
        }
        Object target = AopProxyUtils.getSingletonTarget(proxy);
        if (target != null
                && !(target instanceof Advised)
                && Subclassing.needsInterfaceProxy(target.getClass())
                && proxy.indexOf(advisor) < 0) {
            if (AopUtils.isCglibProxy(proxy)) {
                Declaration.allOf(target.getClass()).forEach(Subclassing::checkOverridable);
            }
            proxy.addAdvisor(0, advisor);
        }
        return bean;
    }

    @Override
    protected Object @Nullable [] getAdvicesAndAdvisorsForBean(
            Class<?> beanClass, String beanName, @Nullable TargetSource targetSource) {
        return Subclassing.needsInterfaceProxy(beanClass) ? new Object[] {advisor} : DO_NOT_PROXY;
    }
}
