package io.fiberboot.internal.web;

import static io.fiberboot.testing.Managers.eventually;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.fiber.FiberRejectedException.Reason;
import io.fiberboot.internal.concurrent.Deadlines;
import io.fiberboot.testing.Managers;
import jakarta.servlet.Filter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockHttpServletResponse;

class TarpitTest {
    @RegisterExtension
    final Managers managers = new Managers();

    private final RequestLimit limit = new RequestLimit(40, 1000, 40);
    private final List<Long> pauses = new ArrayList<>();
    private final Tarpit tarpit = new Tarpit(limit, 1, this::now, this::pause);
    private long now;
    private Runnable meanwhile = () -> {};

    private long now() {
        return now;
    }

    private void pause(long nanos) {
        pauses.add(nanos);
        meanwhile.run();
    }

    private void refuse(int perSecond, int seconds) {
        for (int count = 0; count < perSecond * seconds; count++) {
            now += SECONDS.toNanos(1) / perSecond;
            tarpit.pass(Deadlines.NONE);
        }
    }

    private void beginStorm() {
        refuse(5_000, 1);
        pauses.clear();
    }

    @Test
    void steadyRefusalsAndABurstGoOutAtOnce() {
        refuse(100, 60);
        refuse(400, 1);

        assertThat(pauses).isEmpty();
    }

    @Test
    void stormIsSlowedUntilASecondAfterItsEnd() {
        beginStorm();
        refuse(200, 30);
        assertThat(pauses).hasSize(6_000).containsOnly(Tarpit.PAUSE_NANOS);

        now += SECONDS.toNanos(1);
        refuse(50, 10);
        assertThat(pauses).hasSize(6_000);
    }

    @Test
    void callerKeepsMostOfItsTime() {
        beginStorm();

        tarpit.pass(now + MILLISECONDS.toNanos(100));
        tarpit.pass(now - 1);
        tarpit.pass(now + SECONDS.toNanos(30));

        assertThat(pauses).containsExactly(MILLISECONDS.toNanos(25), 0L, Tarpit.PAUSE_NANOS);
    }

    @Test
    void thoseHeldKeepToHalfOfTheRoomThatIsLeftAndTakeNobodysPlace() {
        RouteTable routes = new RouteTable();
        RouteUsage flood = routes.named("flood");
        RouteUsage quiet = routes.named("quiet");
        while (limit.tryEnter(new Object(), flood, flood.attributes, true)) {
            assertThat(limit.inProgress()).isLessThanOrEqualTo(30);
        }
        beginStorm();
        meanwhile = () -> {
            tarpit.pass(Deadlines.NONE);
            assertThat(limit.tryEnter(quiet, quiet, quiet.attributes, true)).isTrue();
            limit.leave(quiet);
        };

        tarpit.pass(Deadlines.NONE);
        assertThat(pauses).hasSize(5);

        meanwhile = () -> {};
        refuse(1_000, 29);
        assertThat(pauses).as("It rests once it has been full").hasSize(5);
        refuse(1_000, 2);
        assertThat(pauses).hasSize(5 + 1_001);
    }

    private Filter filterOn(FiberManager manager) {
        Requests requests =
                new Requests(manager, limit, true, new Routes(List.of(), List.of()), null, null, CorsHeaders.NONE);
        return FirstFilter.registration(() -> requests).getFilter();
    }

    private static int statusOf(Filter filter, MockHttpServletRequest request, Reason reason) throws Exception {
        MockHttpServletResponse response = new MockHttpServletResponse();
        filter.doFilter(request, response, (_, _) -> {
            throw new FiberRejectedException(reason, "There is no room.");
        });
        return response.getStatus();
    }

    @ParameterizedTest
    @EnumSource(names = {"CAPACITY", "QUEUE_FULL"})
    void clientThatComesBackAtOnceIsSoonHeldAsATaskOfTheServerWithNoPlace(Reason reason) {
        FiberManager manager = managers.start(SharedWork.factory(), 1);
        Filter filter = filterOn(manager);
        AtomicReference<Thread> thread = new AtomicReference<>();
        AtomicBoolean isHeld = new AtomicBoolean();
        Fiber<Integer> client = manager.spawn(() -> {
            thread.set(Thread.currentThread());
            int status;
            do {
                status = statusOf(filter, new MockHttpServletRequest("GET", "/"), reason);
            } while (!isHeld.get());
            return status;
        });

        try {
            eventually()
                    .until(() -> isSleeping(thread.get())
                            && limit.inProgress() == 0
                            && client.name().equals("web")
                            && isSleeping(thread.get()));
        } finally {
            isHeld.set(true);
        }

        assertThat(client.join()).isEqualTo(503);
    }

    private static boolean isSleeping(Thread thread) {
        return thread != null && thread.getState() == Thread.State.TIMED_WAITING;
    }

    /** If these were held, the test would run into its timeout. */
    @ParameterizedTest
    @CsvSource({"WAIT_EXPIRED, 60", "CAPACITY, 0.000001"})
    void requestThatHasWaitedOrHasNoTimeIsNotHeld(Reason reason, String seconds) {
        FiberManager manager = managers.start(SharedWork.factory(), 1);
        Filter filter = filterOn(manager);

        manager.spawn(() -> {
                    for (int count = 0; count < 3_000; count++) {
                        MockHttpServletRequest request = new MockHttpServletRequest("GET", "/");
                        request.addHeader("Expect-Within", seconds);
                        assertThat(statusOf(filter, request, reason)).isEqualTo(503);
                    }
                    return null;
                })
                .join();
    }
}
