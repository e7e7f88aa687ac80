package io.fiberboot.fiber;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lets several managers finish together. They refuse work from outside but take it from each other's fibers, as an
 * accepted fiber may need a child elsewhere. Unlike {@link FiberManager#shutdown}, a drain can be called off.
 */
public final class Drain {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(2);

    private final Set<FiberManager> managers;

    /**
     * What {@link #cancelRemaining} cancelled.
     *
     * @param notStarted fibers whose body will never run
     * @param interrupted fibers that had started
     */
    public record Cancelled(int notStarted, int interrupted) {}

    private Drain(Set<FiberManager> managers) {
        this.managers = managers;
    }

    /** Closes the managers to outside work. */
    public static Drain begin(Collection<FiberManager> managers) {
        Drain drain = new Drain(Set.copyOf(managers));
        drain.admitOnly(drain.managers);
        return drain;
    }

    /** Waits until no manager has unfinished work, and returns false if the time ran out first. */
    public boolean await(Duration timeout) throws InterruptedException {
        long deadline = Deadlines.after(timeout);
        while (!isIdle()) {
            if (Deadlines.hasPassed(deadline)) {
                return false;
            }
            ThisFiber.sleep(POLL_INTERVAL);
        }
        return true;
    }

    /** Refuses all work, cancels what has not started and interrupts the rest. A sealed fiber is left to finish. */
    public Cancelled cancelRemaining() {
        admitOnly(Set.of());
        List<Task<?>> aborted = new ArrayList<>();
        for (FiberManager manager : managers) {
            aborted.addAll(manager.abortAll(manager.cancellationAtShutdown()));
        }
        int notStarted = (int) aborted.stream().filter(Task::isDropped).count();
        return new Cancelled(notStarted, aborted.size() - notStarted);
    }

    /** Opens the managers to everyone again. */
    public void reopen() {
        admitOnly(null);
    }

    private void admitOnly(@Nullable Set<FiberManager> insiders) {
        for (FiberManager manager : managers) {
            if (!manager.isTerminated()) {
                manager.intake.insiders = insiders;
            }
        }
    }

    /** Work can hop from a manager not yet looked at to one that has been, but not without being counted. */
    private boolean isIdle() {
        long before = everAccepted();
        return managers.stream().allMatch(manager -> manager.ledger.unfinished() == 0) && everAccepted() == before;
    }

    private long everAccepted() {
        return managers.stream()
                .mapToLong(manager -> manager.ledger.everEntered())
                .sum();
    }
}
