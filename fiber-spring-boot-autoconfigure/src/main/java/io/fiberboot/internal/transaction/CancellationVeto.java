package io.fiberboot.internal.transaction;

import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.support.Body;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Keeps a cancelled fiber from committing, whoever began the transaction. A commit under way holds a cancellation off,
 * and afterwards the fiber can be cancelled again.
 */
public final class CancellationVeto implements TransactionExecutionListener {
    private static final CancellationVeto INSTANCE = new CancellationVeto();

    /** The name of the running method's own transaction, if that is woven into it and so has no {@link SealingInterceptor}. */
    private static final ScopedValue<String> WOVEN = ScopedValue.newInstance();

    /** A fiber's transactions that are completing. One may complete in the callback of another. */
    private static final ThreadLocal<Map<TransactionExecution, Ending>> ENDINGS =
            ThreadLocal.withInitial(() -> new IdentityHashMap<>(2));

    /** What is due when a transaction has completed. */
    private enum Ending {
        END_COMMIT,
        UNSEAL_IF_ROLLED_BACK,
        RESTORE_INTERRUPT
    }

    private CancellationVeto() {}

    /** Listens to a bean that is a transaction manager, or a template of one. A reactive one commits on no fiber. */
    public static void addTo(@Nullable Object bean) {
        if (bean instanceof TransactionTemplate template) {
            addTo(template.getTransactionManager());
        } else if (bean instanceof PlatformTransactionManager
                && bean instanceof ConfigurableTransactionManager manager
                && !manager.getTransactionExecutionListeners().contains(INSTANCE)) {
            // A copy, as the application's collection may be immutable or in use.
            List<TransactionExecutionListener> listeners = new ArrayList<>(manager.getTransactionExecutionListeners());
            listeners.add(INSTANCE);
            manager.setTransactionExecutionListeners(listeners);
        }
    }

    /** Runs a body for which the commit of the named transaction is the point of no return. */
    public static @Nullable Object sealingAt(String transaction, Body body) throws Throwable {
        return ScopedValue.where(WOVEN, transaction).call(body::run);
    }

    @Override
    public void beforeBegin(TransactionExecution transaction) {
        SealingInterceptor.throwIfCancelled();
    }

    @Override
    public void beforeCommit(TransactionExecution transaction) {
        if (!transaction.isNewTransaction()) {
            return; // Releasing a savepoint commits nothing.
        }
        if (WOVEN.isBound() && WOVEN.get().equals(transaction.getTransactionName())) {
            if (ThisFiber.seal()) {
                ENDINGS.get().put(transaction, Ending.UNSEAL_IF_ROLLED_BACK);
            }
        } else if (Caller.beginCommit(transaction.isReadOnly())) {
            ENDINGS.get().put(transaction, Ending.END_COMMIT);
            if (TransactionSynchronizationManager.isSynchronizationActive()) {
                TransactionSynchronizationManager.registerSynchronization(new EndAtCommit(transaction));
            }
        }
    }

    /** A listener hears of the commit only after the application's own callbacks, which a cancellation must reach. */
    private record EndAtCommit(TransactionExecution transaction) implements TransactionSynchronization {
        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE;
        }

        @Override
        public void afterCommit() {
            end(transaction, false);
        }
    }

    @Override
    public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
        end(transaction, false);
    }

    /** On a virtual thread, an interrupt closes the socket that the rollback is about to use. */
    @Override
    public void beforeRollback(TransactionExecution transaction) {
        if (ThisFiber.isCancelled() && Thread.interrupted()) {
            ENDINGS.get().put(transaction, Ending.RESTORE_INTERRUPT);
        }
    }

    @Override
    public void afterRollback(TransactionExecution transaction, @Nullable Throwable failure) {
        end(transaction, failure == null);
    }

    private static void end(TransactionExecution transaction, boolean rolledBack) {
        Ending ending = ThisFiber.current().isPresent() ? ENDINGS.get().remove(transaction) : null;
        if (ending == Ending.END_COMMIT) {
            Caller.endCommit();
        } else if (ending == Ending.UNSEAL_IF_ROLLED_BACK && rolledBack) {
            ThisFiber.unseal();
        } else if (ending == Ending.RESTORE_INTERRUPT) {
            Thread.currentThread().interrupt();
        }
    }
}
