package io.fiberboot.algorithm;

import io.fiberboot.fiber.SpinLock;
import io.fiberboot.internal.concurrent.FairShares;
import org.jspecify.annotations.Nullable;

/** A carrier's present turn, for as long as a party has yet to be charged for it. It lasts until the next pick. */
final class PartyTurn {
    private FairShares<?>.@Nullable Account account;
    private @Nullable SpinLock accountLock;
    private double estimate;
    private long began;

    /** The caller holds the lock, which guards the account. */
    void begin(FairShares<?>.Account account, SpinLock lock) {
        this.estimate = account.begin();
        this.account = account;
        this.accountLock = lock;
        this.began = System.nanoTime();
    }

    void end() {
        SpinLock lock = accountLock;
        if (account == null || lock == null) {
            return;
        }
        long nanos = System.nanoTime() - began;
        lock.lock();
        try {
            account.end(estimate, nanos);
        } finally {
            account = null;
            lock.unlock();
        }
    }
}
