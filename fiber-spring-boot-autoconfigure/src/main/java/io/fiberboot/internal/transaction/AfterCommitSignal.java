package io.fiberboot.internal.transaction;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Opens when the caller's transaction has committed what was written before the call, and fails if it never will. */
public final class AfterCommitSignal implements TransactionSynchronization {
    private final CompletableFuture<Void> committed = new CompletableFuture<>();
    private final Set<Object> laterSavepoints = Collections.newSetFromMap(new IdentityHashMap<>(1));
    private final Runnable onRollback;

    private AfterCommitSignal(Runnable onRollback) {
        this.onRollback = onRollback;
    }

    /** Returns nothing outside a transaction. The callback runs before a rollback fails the stage. */
    public static Optional<CompletionStage<?>> ofCurrentTransaction(Runnable onRollback) {
        if (!TransactionSynchronizationManager.isSynchronizationActive()
                || !TransactionSynchronizationManager.isActualTransactionActive()) {
            return Optional.empty();
        }
        AfterCommitSignal gate = new AfterCommitSignal(onRollback);
        TransactionSynchronizationManager.registerSynchronization(gate);
        return Optional.of(gate.committed);
    }

    @Override
    public void savepoint(Object savepoint) {
        laterSavepoints.add(savepoint);
    }

    @Override
    public void savepointRollback(Object savepoint) {
        if (!laterSavepoints.contains(savepoint)) {
            afterCompletion(STATUS_ROLLED_BACK);
        }
    }

    // Not afterCommit(), which Spring skips when an earlier synchronization throws there.
    @Override
    public void afterCompletion(int status) {
        switch (status) {
            case STATUS_COMMITTED -> committed.complete(null);
            case STATUS_ROLLED_BACK -> {
                onRollback.run();
                committed.completeExceptionally(new CancellationException("The caller's transaction rolled back"));
            }
            default ->
                committed.completeExceptionally(
                        new CancellationException("It is not known whether the caller's transaction committed"));
        }
    }
}
