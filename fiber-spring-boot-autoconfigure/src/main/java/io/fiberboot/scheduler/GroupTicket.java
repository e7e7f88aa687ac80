package io.fiberboot.scheduler;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.FiberRejectedException.Reason;
import io.fiberboot.internal.carrier.RuntimeManager;
import io.fiberboot.internal.concurrent.Alarm;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.concurrent.Memory;
import io.fiberboot.internal.gate.Ticket;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** A call's ticket for a group. The call is either a fiber that has yet to start, or code that is running. */
abstract class GroupTicket extends Ticket {
    final GroupGate group;

    private GroupTicket(GroupGate group, FiberContext context) {
        super(context, false);
        this.group = group;
    }

    /** Tells whether the call has a limit of its own on the wait, and may well have something else to do then. */
    boolean hasOwnTimeout() {
        return false;
    }

    /** Fails the call if it is still waiting, and runs none of the application's code on the calling thread. */
    abstract void giveUp(Reason reason, String why);

    private static String tooLong(Duration maxWait) {
        return "had no permit for it within its max-wait of " + maxWait.toMillis() + " ms.";
    }

    /** Holds no thread while it waits. */
    static final class OfNewFiber extends GroupTicket {
        private final Fiber<?> fiber;
        private volatile @Nullable Alarm expiry;

        OfNewFiber(GroupGate group, FiberContext context) {
            super(group, context);
            this.fiber = context.fiber().orElseThrow();
        }

        void expireAfter(Duration maxWait) {
            expiry = RuntimeManager.of(group.manager)
                    .control()
                    .schedule(maxWait, () -> refuse(Reason.WAIT_EXPIRED, tooLong(maxWait)));
            // It may have been admitted or cancelled meanwhile, by someone who found no alarm to call off.
            if (!isWaiting()) {
                endWait();
            }
        }

        void endWait() {
            Alarm alarm = expiry;
            if (alarm != null) {
                alarm.cancel();
            }
        }

        @Override
        protected void granted() {
            endWait();
            RuntimeManager.of(group.manager).control().startAdmitted(fiber.context());
        }

        @Override
        void giveUp(Reason reason, String why) {
            // On a thread each, since a dependent stage of one may wait for the next.
            RuntimeManager.of(group.manager).control().schedule(Duration.ZERO, () -> refuse(reason, why));
        }

        private void refuse(Reason reason, String why) {
            FiberRejectedException rejection =
                    new FiberRejectedException(reason, fiber.context() + " was not started. " + group + " " + why);
            // A second try would find the fiber gone from the queue, so all that needs memory comes first or persists.
            Runnable fail = Memory.persistent(() -> fiber.completeExceptionally(rejection));
            if (group.gate.refuse(this)) {
                fail.run();
            }
        }
    }

    /** Blocks its fiber or thread. */
    static final class OfRunningCode extends GroupTicket {
        private final String caller;
        private final @Nullable Duration patience;
        private volatile @Nullable FiberRejectedException refusal;

        OfRunningCode(GroupGate group, FiberContext context, String caller, @Nullable Duration patience) {
            super(group, context);
            this.caller = caller;
            this.patience = patience;
        }

        @Override
        boolean hasOwnTimeout() {
            return patience != null;
        }

        /** Returns when the ticket has its permit. */
        void awaitGrant() {
            Duration maxWait = group.limits().maxWait();
            if (patience != null && (maxWait == null || patience.compareTo(maxWait) < 0)) {
                maxWait = patience;
            }
            try {
                if (!await(maxWait == null ? Deadlines.NONE : Deadlines.after(maxWait))) {
                    giveUp(Reason.WAIT_EXPIRED, tooLong(requireNonNull(maxWait)));
                }
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
                throw new CancellationException(caller + " was interrupted while it waited for a permit of " + group);
            }
            if (!isGranted()) {
                FiberRejectedException why = refusal;
                throw why != null ? why : new CancellationException(caller + " has stopped waiting for " + group);
            }
        }

        @Override
        void giveUp(Reason reason, String why) {
            refusal = new FiberRejectedException(reason, caller + " was refused. " + group + " " + why);
            group.gate.refuse(this);
        }
    }
}
