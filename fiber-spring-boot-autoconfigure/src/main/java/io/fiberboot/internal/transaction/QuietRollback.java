package io.fiberboot.internal.transaction;

import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.support.Advisors;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Pointcut;
import org.springframework.aop.framework.Advised;
import org.springframework.transaction.NoTransactionException;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.interceptor.TransactionAspectSupport;

/**
 * Stands inside the transactions of any bean, and has one roll back that fails on a cancelled fiber. After a checked
 * exception, such as that of the interrupt, Spring would try to commit, and log an error when {@link CancellationVeto} refuses.
 */
public final class QuietRollback implements MethodInterceptor {
    private static final QuietRollback INSTANCE = new QuietRollback();

    private QuietRollback() {}

    public static void addTo(Advised proxy) {
        Advisors.addBehind(proxy, Transactions::isAdvice, Pointcut.TRUE, INSTANCE);
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        try {
            return invocation.proceed();
        } catch (Throwable failure) {
            if (ThisFiber.isCancelled()) {
                markRollbackOnly();
            }
            throw failure;
        }
    }

    private static void markRollbackOnly() {
        try {
            TransactionStatus transaction = TransactionAspectSupport.currentTransactionStatus();
            if (transaction.isNewTransaction()) {
                transaction.setRollbackOnly();
            }
        } catch (NoTransactionException reactive) {
            // Such a transaction commits on no fiber.
        }
    }
}
