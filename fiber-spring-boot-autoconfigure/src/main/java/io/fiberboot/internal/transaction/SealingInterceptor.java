package io.fiberboot.internal.transaction;

import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.support.Advisors;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Pointcut;
import org.springframework.aop.framework.Advised;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Advice just inside a method's transaction that lets either the commit or a cancellation win, never both.
 *
 * <p>It seals the fiber only when Spring is about to commit. So an attempt that rolls back and is retried by outer
 * advice can still be cancelled.
 */
public final class SealingInterceptor implements MethodInterceptor {
    private static final SealingInterceptor INSTANCE = new SealingInterceptor();

    private SealingInterceptor() {}

    public static void addTo(Advised proxy, Pointcut fiberMethods) {
        Advisors.addBehind(proxy, Transactions::isAdvice, fiberMethods, INSTANCE);
    }

    /** Tells whether the advice is a seal, or is always followed by one. */
    public static boolean isSealOrTransaction(Advice advice) {
        return advice == INSTANCE || advice instanceof QuietRollback || advice instanceof TransactionInterceptor;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        throwIfCancelled();
        boolean toldOfCommit = TransactionSynchronizationManager.isSynchronizationActive();
        if (toldOfCommit && TransactionSynchronizationManager.isActualTransactionActive()) {
            TransactionSynchronizationManager.registerSynchronization(new SealAtCommit());
        }
        try {
            return invocation.proceed();
        } finally {
            if (toldOfCommit) {
                throwIfCancelled();
            } else {
                ThisFiber.seal();
            }
        }
    }

    /** Seals for one transaction, and takes that back if the commit fails and rolls back, as a late flush may. */
    private static final class SealAtCommit implements TransactionSynchronization {
        private boolean sealed;

        @Override
        public void beforeCommit(boolean readOnly) {
            sealed = ThisFiber.seal();
        }

        @Override
        public void afterCompletion(int status) {
            if (sealed && status == STATUS_ROLLED_BACK) {
                ThisFiber.unseal();
            }
        }
    }

    /** Sealing a cancelled fiber clears its interrupt, which would break the rollback's I/O, and throws. */
    static void throwIfCancelled() {
        if (ThisFiber.isCancelled()) {
            ThisFiber.seal();
        }
    }
}
