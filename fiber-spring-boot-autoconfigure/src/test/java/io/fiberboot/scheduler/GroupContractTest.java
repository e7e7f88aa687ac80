package io.fiberboot.scheduler;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.gate.GateContract;
import io.fiberboot.internal.gate.Permit;
import io.fiberboot.internal.task.AttributeScope;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class GroupContractTest {
    abstract static class OfGroup extends GateContract {
        final ScheduleGroup group = scheduler.createScheduleGroup("one", GroupLimits.of(1));

        @Override
        protected int waiting() {
            return group.waiting();
        }

        @Override
        protected boolean sharesByRoute() {
            return false;
        }

        @Test
        @Override
        protected void whoeverHasMostLeavesRoomOrIsRefusedFirst() throws Exception {
            group.setLimits(GroupLimits.of(1).withQueueCapacity(4));
            hold(0);
            for (int count = 0; count < 4; count++) {
                enqueue("flood", 0, "flood");
            }

            assertThatThrownBy(call(attributes(0, "flood"), () -> true)::get)
                    .hasCauseInstanceOf(FiberRejectedException.class);
            enqueue("quiet", 0, "quiet");
            enqueue("urgent", 1, "flood");
        }

        Callable<Object> withPermit(Callable<?> body) {
            return () -> {
                try (Permit _ = group.acquire("caller", null)) {
                    return body.call();
                }
            };
        }
    }

    @Nested
    class NewFibers extends OfGroup {
        @Override
        protected boolean hasRequests() {
            return false;
        }

        @Override
        protected Future<?> call(CallAttributes attributes, Callable<?> body) {
            try (AttributeScope _ = Caller.push(attributes)) {
                return group.fiber().priority(attributes.priority()).spawn(body);
            } catch (FiberRejectedException refusal) {
                return CompletableFuture.failedFuture(refusal);
            }
        }
    }

    @Nested
    class RunningFibers extends OfGroup {
        @Override
        protected Future<?> call(CallAttributes attributes, Callable<?> body) {
            return onFiber(attributes, withPermit(body));
        }
    }

    @Nested
    class Threads extends OfGroup {
        @Override
        protected Future<?> call(CallAttributes attributes, Callable<?> body) {
            return onThread(attributes, withPermit(body));
        }
    }
}
