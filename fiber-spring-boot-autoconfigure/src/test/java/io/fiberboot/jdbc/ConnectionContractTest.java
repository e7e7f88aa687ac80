package io.fiberboot.jdbc;

import static io.fiberboot.testing.Managers.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.gate.GateContract;
import java.sql.Connection;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class ConnectionContractTest {
    private static Application app;

    @BeforeAll
    static void start() {
        app = new Application("jdbc:h2:mem:contract;DB_CLOSE_DELAY=-1", 1, Application.NEVER);
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    abstract static class OfPool extends GateContract {
        @Override
        protected int waiting() {
            return app.gauge("fiber.jdbc.waiting");
        }

        @Override
        protected boolean sharesByRoute() {
            return true;
        }

        @Test
        @Override
        protected void whoeverHasMostLeavesRoomOrIsRefusedFirst() throws Exception {
            app.pool.setMaximumPoolSize(2);
            try {
                hold(-10);
                enqueue("export", -10, null);

                assertThat(call(attributes(0, null), this::waiting).get()).isEqualTo(1);
            } finally {
                release.complete(true);
                eventually().until(() -> waiting() + app.active() == 0);
                app.pool.setMaximumPoolSize(1);
            }
        }

        static Callable<Object> withConnection(Callable<?> body) {
            return () -> {
                try (Connection _ = app.pool.getConnection()) {
                    return body.call();
                }
            };
        }
    }

    @Nested
    class Fibers extends OfPool {
        @Override
        protected Future<?> call(CallAttributes attributes, Callable<?> body) {
            return onFiber(attributes, withConnection(body));
        }
    }

    @Nested
    class Threads extends OfPool {
        @Override
        protected Future<?> call(CallAttributes attributes, Callable<?> body) {
            return onThread(attributes, withConnection(body));
        }
    }
}
