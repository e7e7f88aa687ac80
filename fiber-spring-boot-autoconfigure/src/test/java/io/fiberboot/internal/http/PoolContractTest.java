package io.fiberboot.internal.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.gate.GateContract;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class PoolContractTest {
    abstract static class OfPool extends GateContract {
        final Pool pool = new Pool(1, 1);

        abstract void resize(int connections);

        OfPool() {
            resize(1);
        }

        @Override
        protected int waiting() {
            return pool.waiting();
        }

        @Override
        protected boolean sharesByRoute() {
            return true;
        }

        @Test
        @Override
        protected void whoeverHasMostLeavesRoomOrIsRefusedFirst() throws Exception {
            resize(2);
            hold(-10);
            enqueue("export", -10, null);

            assertThat(call(attributes(0, null), this::waiting).get()).isEqualTo(1);
        }
    }

    abstract static class OfHost extends OfPool {
        @Override
        void resize(int connections) {
            pool.resize(connections, 25);
        }
    }

    @Nested
    class Fibers extends OfHost {
        @Override
        protected Future<?> call(CallAttributes attributes, Callable<?> body) {
            return onFiber(attributes, pool.with(1, body));
        }
    }

    @Nested
    class Threads extends OfHost {
        @Override
        protected Future<?> call(CallAttributes attributes, Callable<?> body) {
            return onThread(attributes, pool.with(1, body));
        }
    }

    /** Each call is for another host. */
    @Nested
    class Total extends OfPool {
        private int port;

        @Override
        void resize(int connections) {
            pool.resize(5, connections);
        }

        @Override
        protected Future<?> call(CallAttributes attributes, Callable<?> body) {
            return onFiber(attributes, pool.with(++port, body));
        }
    }
}
