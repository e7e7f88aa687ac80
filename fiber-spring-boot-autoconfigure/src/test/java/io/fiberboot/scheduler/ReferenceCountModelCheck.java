package io.fiberboot.scheduler;

import static io.fiberboot.scheduler.ReferenceCount.Kind.ATTACHED;
import static io.fiberboot.scheduler.ReferenceCount.Kind.OWNED;
import static io.fiberboot.scheduler.ReferenceCount.REFUSED;

import io.fiberboot.testing.ModelCheck;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ReferenceCountModelCheck extends ModelCheck {
    @Test
    void schedulerIsOpenExactlyWhileItIsReferenced() {
        explore(() -> {
            AtomicBoolean open = new AtomicBoolean(true);
            ReferenceCount count = new ReferenceCount(
                    OWNED,
                    () -> check(open.getAndSet(false), "only an open scheduler is shut down"),
                    () -> check(!open.getAndSet(true), "only a closing scheduler is reopened"));
            Runnable outsider = () -> {
                if (count.acquire(ATTACHED, false) != REFUSED) {
                    check(open.get(), "an attached scheduler is open");
                    count.release(ATTACHED);
                }
            };
            Runnable ownTask = () -> {
                check(count.acquire(OWNED, true) > 0 && open.get(), "its own task can always keep it open");
                count.release(OWNED);
            };

            return inParallel(() -> count.release(OWNED), outsider, ownTask).then(() -> {
                check(count.isZero() && !open.get(), "the last release shuts it down");
                check(count.acquire(OWNED, false) == REFUSED, "nobody else revives it");
            });
        });
    }

    @Test
    void surplusReleaseCannotUseUpAnAttachment() {
        explore(() -> {
            AtomicInteger shutdowns = new AtomicInteger();
            AtomicInteger refusals = new AtomicInteger();
            ReferenceCount count = new ReferenceCount(OWNED, shutdowns::incrementAndGet, () -> {});
            count.acquire(ATTACHED, false);
            Runnable release = () -> refusals.addAndGet(count.release(OWNED) == REFUSED ? 1 : 0);

            return inParallel(release, release, () -> check(count.release(ATTACHED) != REFUSED, "the detach succeeds"))
                    .then(() -> {
                        check(
                                refusals.get() == 1 && shutdowns.get() == 1,
                                "one release is refused, and it shuts down once");
                    });
        });
    }
}
