package io.fiberboot.internal.carrier;

import static io.fiberboot.testing.Managers.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.internal.concurrent.LiveSet;
import io.fiberboot.testing.Gate;
import io.fiberboot.testing.Managers;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SubmissionsTest {
    @RegisterExtension
    final Managers managers = new Managers();

    @Test
    void anIdleManagerGivesBackTheRoomThatABurstTook() {
        RuntimeManager manager = RuntimeManager.of(managers.start(SharedWork.factory(), 1));
        int atRest = manager.submissions.live.pageCount();
        CompletableFuture<Void> end = new CompletableFuture<>();
        manager.spawn(end::join);
        try (Gate _ = Gate.hold(manager)) {
            for (int i = 0; i < 100 * LiveSet.SLOTS; i++) {
                manager.spawn(() -> {});
            }
            assertThat(manager.submissions.live.pageCount()).isGreaterThanOrEqualTo(atRest + 99);
        }

        eventually().until(() -> manager.submissions.live.pageCount() == atRest + 1);
        end.complete(null);
        eventually().until(() -> manager.submissions.live.pageCount() == atRest);
    }
}
