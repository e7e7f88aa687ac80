package io.fiberboot.internal.web;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.timeout;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.internal.concurrent.CallAttributes;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.internal.gate.RequestWaits.Resource;
import jakarta.servlet.ServletResponse;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockHttpServletResponse;

class WatcherTest {
    private final Watcher watcher = new Watcher(true);

    private Watch outOfTime(ServletResponse response) {
        Watch watch = new Watch(watcher, new MockHttpServletRequest("GET", "/"), response, Deadlines.after(0));
        watch.follow(RouteSettings.UNMARKED, CallAttributes.DEFAULT);
        watcher.add(watch);
        return watch;
    }

    @Test
    void requestThatCannotBeCheckedIsDroppedAndOthersStillAre() {
        ServletResponse recycled = mock();
        when(recycled.isCommitted()).thenThrow(new IllegalStateException("recycled"));
        outOfTime(recycled);
        verify(recycled, timeout(30_000)).isCommitted();

        Watch waiting = outOfTime(new MockHttpServletResponse());
        CountDownLatch woken = new CountDownLatch(1);
        assertThatThrownBy(() -> waiting.await(Resource.PERMIT, woken::countDown, () -> woken.await(30, SECONDS)))
                .isInstanceOf(FiberRejectedException.class);
        waiting.close();

        assertThat(woken.getCount()).isZero();
        verify(recycled).isCommitted();
    }
}
