package io.fiberboot.internal.carrier;

import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.Ranking;
import io.fiberboot.fiber.Stall;
import io.fiberboot.internal.concurrent.Supervisor;
import io.fiberboot.internal.platform.FallbackPool;
import io.fiberboot.internal.platform.Watchdog;
import java.time.Duration;
import java.util.concurrent.CompletionException;

/** What the {@link Supervisor} does for a manager's carriers: starts their threads, and acts on their watchdogs. */
final class CarrierSupervision implements Supervisor.Duties {

    private final CarrierGroup carriers;
    private final boolean hosted;
    private final long[] turnsAtLastTick;

    CarrierSupervision(CarrierGroup carriers, boolean hosted) {
        this.carriers = carriers;
        this.hosted = hosted;
        this.turnsAtLastTick = new long[carriers.settings.threads()];
    }

    @Override
    public void startSupervisor(Runnable run) {
        // A thread that lends itself as the carrier keeps the JVM alive by itself, for as long as it cares to.
        Thread thread = Thread.ofPlatform()
                .name("fiber-" + carriers.settings.name() + "-supervisor")
                .daemon(hosted)
                .inheritInheritableThreadLocals(false)
                .unstarted(run);
        try {
            carriers.threads.start(thread);
        } catch (CompletionException noThread) {
            FiberRejectedException rejection = new FiberRejectedException(
                    FiberRejectedException.Reason.CAPACITY,
                    carriers.manager + " cannot start a thread now. Try again later, or raise the process's limit.");
            rejection.initCause(noThread.getCause());
            throw rejection;
        }
    }

    @Override
    public void runCallback(Runnable action) {
        carriers.runCallback(action);
    }

    @Override
    public boolean hasWork() {
        return carriers.manager.submissions.unfinished() > 0;
    }

    @Override
    public void startThreads() {
        if (carriers.settings.onDemand()) {
            carriers.startThreads();
        }
        carriers.spares.startMissing();
    }

    @Override
    public void fellQuiet() {
        carriers.manager.submissions.trim();
    }

    @Override
    public void workEnded() {
        fellQuiet();
        if (carriers.settings.onDemand()) {
            carriers.retire();
        }
    }

    @Override
    public boolean isQuiet() {
        if (carriers.wakeUpLost || FallbackPool.retry()) {
            return false;
        }
        for (Carrier carrier : carriers.members) {
            if (!carriers.isAbandoned()
                    && !(carrier.busyTime.isResting() && carrier.turn() == turnsAtLastTick[carrier.index])) {
                return false;
            }
        }
        return true;
    }

    @Override
    public boolean tick() {
        boolean busy = !isQuiet();
        if (carriers.wakeUpLost) {
            carriers.wakeUpLost = false;
            for (Carrier carrier : carriers.members) {
                carrier.wakeUp();
            }
        }
        carriers.spares.tick();
        long lowestLasting = Long.MAX_VALUE;
        for (Carrier carrier : carriers.members) {
            long turn = carrier.turn();
            boolean isLasting = turn % 2 == 1 && turn == turnsAtLastTick[carrier.index];
            lowestLasting = Math.min(lowestLasting, isLasting ? carrier.runningRank() : Ranking.NONE);
            if (isLasting) {
                // A fiber that cannot be switched out sleeps on its carrier, which then cannot wake it.
                carrier.timers.expire();
                carriers.sharedTimers.expire();
            }
            turnsAtLastTick[carrier.index] = turn;
        }
        if (!carriers.isAbandoned()) {
            for (CarrierLoop loop : carriers.loops) {
                examine(loop);
                loop.followAge(lowestLasting);
            }
        }
        return busy;
    }

    private void examine(CarrierLoop loop) {
        long turn = loop.progress();
        Watchdog.Verdict verdict = loop.watchdog.tick(turn);
        VirtualThreadContext fiber = loop.running;
        if (verdict == Watchdog.Verdict.WAS_BLOCKED) {
            carriers.spares.turnBlocked();
            if (carriers.spares.expectsBlocking()) {
                loop.carrier.takeover.summon();
            }
        } else if (fiber != null && loop.progress() == turn) {
            if (verdict == Watchdog.Verdict.COMPUTING) {
                carriers.stalls.report(stall(Stall.Kind.COMPUTING, loop, turn, fiber));
            } else if (verdict == Watchdog.Verdict.BLOCKED) {
                relieve(loop, turn, fiber);
            }
        }
    }

    private void relieve(CarrierLoop loop, long turn, VirtualThreadContext fiber) {
        if (loop.isHandedOff(turn)) {
            if (loop.mayReport(turn, Stall.Kind.HANDED_OFF)) {
                carriers.stalls.report(stall(Stall.Kind.HANDED_OFF, loop, turn, fiber));
            }
        } else if (!carriers.spares.mayHandOff()) {
            if (loop.mayReport(turn, Stall.Kind.NO_SPARE_THREAD)) {
                carriers.stalls.report(stall(Stall.Kind.NO_SPARE_THREAD, loop, turn, fiber));
            }
        } else if (loop.mayReport(turn, Stall.Kind.HANDED_OFF)) {
            // The stack is taken first: the spare thread may at once run the fiber that unblocks this one.
            loop.markBlocked(turn, stall(Stall.Kind.HANDED_OFF, loop, turn, fiber));
        }
    }

    private static Stall stall(Stall.Kind kind, CarrierLoop loop, long turn, VirtualThreadContext fiber) {
        Duration held = Duration.ofNanos(loop.watchdog.watchedNanos(turn));
        return new Stall(kind, loop.carrier.name, fiber.future, held, fiber.future.stackTrace());
    }
}
