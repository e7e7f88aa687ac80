package io.fiberboot.internal.support;

import java.util.function.Predicate;
import org.aopalliance.aop.Advice;
import org.springframework.aop.Advisor;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.Pointcuts;

/** Adds advice to a finished proxy where no order value could put it: a transaction's own is the lowest. */
public final class Advisors {
    private Advisors() {}

    /**
     * Puts an advice directly behind each that matches, unless the proxy is frozen or has it.
     *
     * @param methods narrows the methods of the advice in front
     */
    public static void addBehind(Advised proxy, Predicate<Advice> matches, Pointcut methods, Advice added) {
        if (proxy.isFrozen() || proxy.indexOf(added) >= 0) {
            return;
        }
        Advisor[] advisors = proxy.getAdvisors();
        for (int index = advisors.length - 1; index >= 0; index--) {
            if (advisors[index] instanceof PointcutAdvisor advisor && matches.test(advisor.getAdvice())) {
                Pointcut both = Pointcuts.intersection(methods, advisor.getPointcut());
                proxy.addAdvisor(index + 1, new DefaultPointcutAdvisor(both, added));
            }
        }
    }
}
