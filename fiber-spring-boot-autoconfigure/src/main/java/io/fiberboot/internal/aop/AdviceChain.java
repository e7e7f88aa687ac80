package io.fiberboot.internal.aop;

import io.fiberboot.internal.transaction.QuietRollback;
import io.fiberboot.internal.transaction.SealingInterceptor;
import io.fiberboot.internal.transaction.Transactions;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.aopalliance.aop.Advice;
import org.springframework.aop.Advisor;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.aop.support.ComposablePointcut;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.MethodMatchers;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;

/**
 * Puts the advice of a finished proxy in order: the aspect first, and a guard directly behind each of the others. Order
 * values could not do that, as a transaction's is the lowest, and some processors heed none.
 */
final class AdviceChain {
    private AdviceChain() {}

    /** May be called again for the same proxy. */
    static void arrange(Advised proxy, FiberAsyncAspect aspect) {
        boolean hasFiberMethods = proxy.indexOf((Advice) aspect) >= 0;
        if (Transactions.PRESENT) {
            // A caller must not hold a connection while it waits for its permit, whatever order transactions were
            // given.
            moveAhead(proxy, FiberPriorityAspect.class::isInstance, Transactions::isAdvice);
        }
        if (hasFiberMethods) {
            // Some processors, such as that of Spring 7's @Retryable, put their advice before all that they find.
            moveAhead(proxy, aspect::equals, _ -> true);
            guardCalls(proxy);
        }
        // A transaction may belong to a proxy within this one, as that of a Spring Data repository does.
        for (Object layer = proxy; layer instanceof Advised advised; layer = AopProxyUtils.getSingletonTarget(layer)) {
            if (hasFiberMethods && Transactions.PRESENT) {
                SealingInterceptor.addTo(advised, FiberMethods.ALL);
            }
            if (Transactions.PRESENT) {
                QuietRollback.addTo(advised);
            }
            RetryStop.addTo(advised);
        }
    }

    private static void moveAhead(Advised proxy, Predicate<Advice> moved, Predicate<Advice> overtaken) {
        Advisor[] advisors = proxy.getAdvisors();
        int from = indexOf(advisors, moved);
        int to = indexOf(advisors, overtaken);
        if (to >= 0 && from > to) {
            proxy.removeAdvisor(from);
            proxy.addAdvisor(to, advisors[from]);
        }
    }

    private static int indexOf(Advisor[] advisors, Predicate<Advice> matches) {
        return IntStream.range(0, advisors.length)
                .filter(index -> matches.test(advisors[index].getAdvice()))
                .findFirst()
                .orElse(-1);
    }

    private static void guardCalls(Advised proxy) {
        Advisor[] advisors = proxy.getAdvisors();
        for (int index = advisors.length - 1; index > 0; index--) {
            Advisor advisor = advisors[index];
            if (advisor instanceof AsyncAnnotationAdvisor async) {
                // An annotation such as Modulith's listener brings an @Async that nobody can remove.
                proxy.removeAdvisor(index);
                proxy.addAdvisor(index, new ExceptFiberMethods(async));
            } else if (needsGuard(advisor) && !isGuarded(advisors, index)) {
                proxy.addAdvisor(index + 1, new DefaultPointcutAdvisor(FiberMethods.ALL, CallGuard.INSTANCE));
            }
        }
    }

    private static boolean needsGuard(Advisor advisor) {
        Advice advice = advisor.getAdvice();
        return !(advisor instanceof ExceptFiberMethods
                || advice instanceof CallGuard
                || advice instanceof FiberPriorityAspect
                || advice instanceof RetryStop
                || advice instanceof ExposeInvocationInterceptor
                || (Transactions.PRESENT && SealingInterceptor.isSealOrTransaction(advice)));
    }

    private static boolean isGuarded(Advisor[] advisors, int index) {
        int next = index + 1;
        while (next < advisors.length && advisors[next].getAdvice() instanceof RetryStop) {
            next++;
        }
        return next < advisors.length && advisors[next].getAdvice() instanceof CallGuard;
    }

    @SuppressWarnings("serial") // As serializable as the advisor that it replaces.
    private static final class ExceptFiberMethods extends DefaultPointcutAdvisor {
        ExceptFiberMethods(PointcutAdvisor advisor) {
            super(withoutFiberMethods(advisor.getPointcut()), advisor.getAdvice());
        }

        private static Pointcut withoutFiberMethods(Pointcut pointcut) {
            return new ComposablePointcut(pointcut)
                    .intersection(MethodMatchers.negate(FiberMethods.ALL.getMethodMatcher()));
        }
    }
}
